"""The fakes that run inside the aid's own processes. The core, the sound and all supervision are real."""

import json
import math
import os
import sys
import time
import types
from collections import deque
from functools import cache
from pathlib import Path

from tests.rig.fake_lgpio import FakeLgpio

RIG = Path(os.environ["RIG"])


def switch(name):
    try:
        return (RIG / name).read_text()
    except FileNotFoundError:
        return ""


@cache
def _history():
    return (RIG / "motors").open("ab", buffering=0)


def motor_ran(motor, level, for_s=math.inf):
    """The last line stands after the process has died, as a Pi's pin does."""
    _history().write(f"{time.monotonic()} {motor} {float(level)} {for_s}\n".encode())


def fit_header():
    if os.environ["RIG_MOTORS"] == "drv2605l":
        from tests.rig.fake_i2c import FakeBus

        def bus(number):
            return FakeBus(motor_ran, lambda channel: str(channel) in switch("loose"))

        sys.modules["smbus2"] = types.SimpleNamespace(SMBus=bus)

    FakeLgpio(RIG, motor_ran).fit()


def fit_camera():
    import dataclasses

    import numpy as np

    from footwise.capture import usb
    from footwise.core import Core
    from footwise.cues import CueKind, State
    from footwise.errors import SourceError

    class Camera:
        """Loops a file of raw frames, and lends them from a ring of four buffers as a Pi's camera does."""

        name = "fake camera"
        fps = 30

        def __init__(self, device, settings):
            if switch("camera") == "unplugged":
                raise SourceError("No camera could be opened; plug one in.")
            if switch("camera") == "daemon dead":
                raise SourceError("Failed to create CameraProvider")
            self._shape = json.loads(switch("shape"))
            self._frames = (RIG / "frames").open("rb", buffering=0)
            self._count = (RIG / "frames").stat().st_size // math.prod(self._shape)
            self._index, self._due_s, self._jumps = 0, time.monotonic(), False
            self._state = ""
            self._buffers = deque(np.empty((4, *self._shape), np.uint8))
            for _ in range(len(self._buffers)):
                self._fill_oldest()

        def grab(self, timeout_s):
            self._due_s = max(self._due_s + 1 / float(switch("camera fps") or self.fps), time.monotonic())
            time.sleep(max(self._due_s - time.monotonic(), 0))
            return self._due_s - 3600 * (self.expose() == "stamps jump" and self._jumps)

        def expose(self):
            """The sensor's part. It fills the buffer that is lent last, so none is lent warm in the cache."""
            state = switch("camera")
            if state == "hung":
                time.sleep(3600)
            if state in ("unplugged", "hangs on close", "daemon dead"):
                raise OSError("No such device")
            self._jumps |= state != "stamps jump"  # opening it afresh mends its clock
            if "frozen" not in (state, self._state):  # this frame's stamp may be from before the thaw
                self._fill_oldest()
            self._state = state
            return state

        def _fill_oldest(self):
            oldest = self._buffers[0]
            os.preadv(self._frames.fileno(), [oldest], self._index % self._count * oldest.size)
            self._buffers.rotate(-1)
            self._index += 1

        def picture(self, copy):
            return copy(self._buffers[0])

        def lens(self):
            return None

        def close(self):
            if switch("camera") == "hangs on close":
                time.sleep(3600)

    usb.UsbCamera = Camera
    if forced := os.environ["RIG_CUE"]:
        real_step, (kind, direction_deg) = Core.step, json.loads(forced)

        def step(core, frame):
            done_s = time.monotonic() + 1 / float(switch("vision fps") or math.inf)
            result = real_step(core, frame)
            time.sleep(max(done_s - time.monotonic(), 0))
            if result.state is State.FAULT:
                return result
            cue = type(result.cue)(CueKind(kind), frame.t_s, 0, direction_deg, 1.0)
            return dataclasses.replace(result, cue=cue, state=State.GUIDING)

        Core.step = step
