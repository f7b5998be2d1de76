"""Instruments for the measurements, fitted inside the aid's processes when $RIG_PROBES names them."""

import dataclasses
import os
import threading
import time
from pathlib import Path

PILOT_HZ, PILOT_LEVEL = 100, 0.05
FAST_FPS = 240


def _noting(name):
    file = Path(os.environ["RIG"], name).open("a", buffering=1)  # noqa: SIM115
    return lambda *numbers: print(*numbers, file=file)


def fit_steering_probe(output):
    """Notes each steering pulse as it starts, and when the frame behind it was captured."""
    from footwise.output.pulses import Pulser
    from footwise.output.signals import Signal

    take, note = Pulser.take, _noting(f"{output} steers")

    def noting_take(pulser, now_s):
        pulse = take(pulser, now_s)
        if pulse and pulse.signal is Signal.STEER:
            note(now_s, pulser._cue.t_s)
        return pulse

    Pulser.take = noting_take


def fit_listening_probes():
    """Notes each cue's age in the callback and each pulse's start, and hums steadily in the right ear."""
    import numpy as np

    from footwise.device.processes.gate import Gate
    from footwise.output import speaker
    from footwise.output.mixer import Mixer
    from footwise.output.pulses import Pulser
    from footwise.output.speaker import Speaker
    from footwise.output.tones import RATE_HZ

    note_age, note_pulse, note_block = _noting("ages"), _noting("pulses"), _noting("underflows")
    admit, take, render, fill = Gate.admit, Pulser.take, Mixer.render, Speaker._fill
    pilot = PILOT_LEVEL * np.sin(2 * np.pi * PILOT_HZ * np.arange(2 * RATE_HZ) / RATE_HZ)
    played = 0

    def noting_admit(gate, cue):
        now_s = time.monotonic()
        note_age(now_s, now_s - cue.t_s)
        admit(gate, cue)

    def noting_take(pulser, start_s):
        if pulse := take(pulser, start_s):
            note_pulse(start_s)
        return pulse

    def render_with_pilot(mixer, count, now_s):
        nonlocal played
        block = render(mixer, count, now_s)
        block = np.zeros((count, 2), np.float32) if block is None else block
        block[:, 1] = pilot[played : played + count]
        played = (played + count) % RATE_HZ
        return block

    def noting_fill(stream, out, count, times, status):
        if status.output_underflow:
            note_block(time.monotonic())
        fill(stream, out, count, times, status)

    floor = speaker.noise_floor
    speaker.noise_floor = lambda level_db: (
        floor(level_db) * np.float32([1, 0])
    )  # it would hide a break in the hum
    Gate.admit, Pulser.take = noting_admit, noting_take
    Mixer.render, Speaker._fill = render_with_pilot, noting_fill


def fit_scene_probe():
    """Notes the age, as each cue leaves, of the picture from which the path was last read."""
    from footwise.core import Core

    step, note = Core.step, _noting("scene ages")

    def noting_step(core, frame):
        result = step(core, frame)
        if result.scene:
            note(frame.t_s, time.monotonic() - result.scene.t_s)
        return result

    Core.step = noting_step


def fit_cpu_timers():
    """Notes, each second, the CPU time spent so far in the core, and in playing the camera's sensor."""
    from footwise.capture.usb import UsbCamera
    from footwise.core import Core

    note, spent_s = _noting("cpu seconds"), {"step": 0.0, "expose": 0.0}

    def timed(method):
        def run(*arguments):
            began_s = time.thread_time()
            result = method(*arguments)
            spent_s[method.__name__] += time.thread_time() - began_s
            return result

        return run

    def keep_noting():
        while True:
            note(time.monotonic(), time.process_time(), *spent_s.values())
            time.sleep(1)

    Core.step, UsbCamera.expose = timed(Core.step), timed(UsbCamera.expose)
    threading.Thread(target=keep_noting, daemon=True).start()


def fit_fast_camera():
    """Frames come eight times as fast, and the core takes them for 30 a second. Notes each hundredth."""
    from footwise.capture import live, usb
    from footwise.core import Core
    from footwise.device.processes import pace

    step, start, note, count = Core.step, live.LiveSource.__init__, _noting("frame count"), 0

    def fast_step(core, frame):
        nonlocal count
        count += 1
        if count % 100 == 0:
            note(count)
        result = step(core, dataclasses.replace(frame, t_s=count / 30, scene_interval_s=0.1))
        return dataclasses.replace(result, cue=dataclasses.replace(result.cue, t_s=frame.t_s))

    usb.UsbCamera.fps, pace.RESTING_FPS = FAST_FPS, FAST_FPS
    live.LiveSource.__init__ = lambda source, driver, settings, fps: start(source, driver, settings, FAST_FPS)
    Core.step = fast_step
