"""`footwise doctor --try`: what only a person can confirm, such as that left is left."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from footwise.device.controls.buttons import open_buttons
from footwise.device.doctor.runner import Finding
from footwise.device.sensors.gyro import IioGyro
from footwise.errors import DeviceError
from footwise.output.mixer import limit
from footwise.output.motors import open_motors
from footwise.output.signals import Pulse, Signal
from footwise.output.spatial import place, sound_of
from footwise.output.speaker import Speaker
from footwise.output.speech import speak
from footwise.output.tones import RATE_HZ, Samples, rest
from footwise.settings import Settings
from footwise.settings.sensors import GyroSettings

PATIENCE_S = 15.0
PAUSE_S = 1.0
_POLL_S = 0.02
_STOP_VOLUMES = 0.1, 0.3, 1.0
_DELIBERATE_TURN_DPS = 50.0

Say = Callable[[str], None]
_Answer = TypeVar("_Answer")


def sound(settings: Settings, say: Say) -> Finding | None:
    if not settings.sound.enabled:
        return None
    sound, waiting = settings.sound, _Waiting()

    def play(*parts: Samples, volume: float = sound.volume) -> None:
        samples = limit(np.concatenate(parts) * np.float32(volume), sound.peak)
        waiting.samples = samples
        time.sleep(len(samples) / RATE_HZ + PAUSE_S)

    with closing(Speaker(sound, waiting.render)):
        say("Listen for the word left in your left ear, then right in your right.")
        play(speak("left", sound, -90), speak("right", sound, 90))
        say("Count three soft ticks.")
        play(*[place(rest(2 * PAUSE_S), None), sound_of(Pulse(Signal.ON_COURSE))] * 3)
        say("Now three stop warnings, up to the loudest. Lift the headphones off if it gets too loud.")
        for volume in _STOP_VOLUMES:
            play(sound_of(Pulse(Signal.STOP)), volume=volume)
    return Finding(
        "Note",
        "If the sides were swapped, turn the headphones round. If a tick was missing, raise sound.floor_db. "
        "If the last stop hurt, lower sound.card_db.",
    )


class _Waiting:
    """What is left to play."""

    samples: Samples = np.zeros((0, 2), np.float32)

    def render(self, count: int, now_s: float) -> Samples | None:
        if not len(self.samples):
            return None
        block, self.samples = self.samples[:count], self.samples[count:]
        return np.pad(block, ((0, count - len(block)), (0, 0)))


def motors(settings: Settings, say: Say) -> Finding | None:
    opened, pins = open_motors(settings.haptics), settings.haptics.motors
    if opened is None:
        return None
    with closing(opened):
        for number, pin in enumerate(pins, 1):
            say(f"Feel for motor {number} of {len(pins)}, counted from your left.")
            opened.set(tuple(float(other == pin) for other in pins))
            time.sleep(PAUSE_S)
            opened.set((0.0,) * len(pins))
            time.sleep(PAUSE_S)
    return Finding("Note", "If they did not run from left to right, reorder haptics.motors.")


def buttons(settings: Settings, say: Say) -> Finding | None:
    names = settings.device.buttons.fitted
    if not names:
        return None
    with closing(open_buttons(settings.device.buttons)) as opened:
        _wait_for(lambda: not opened.down(), "A button stays down; check for a short to ground.")
        for name in names:
            say(f"Press the {name} button.")
            down = _wait_for(opened.down, f"The {name} button was not felt; check its two wires.")
            if down != {name}:
                return Finding(
                    "Problem", f"That was set as {' and '.join(sorted(down))}; correct [device.buttons]."
                )
            _wait_for(
                lambda: not opened.down(), f"The {name} button stays down; on a Jetson, fit a 1 kΩ pull-up."
            )
    return Finding("OK", "Each one answered.")


def gyro(settings: Settings, say: Say) -> Finding | None:
    mount = settings.device.gyro
    if not mount.enabled:
        return None
    with closing(IioGyro(GyroSettings(right_axis="+x", forward_axis="+z"))) as chip:
        say("Face forward, then turn your head briskly to the right.")
        down = _axis_of_next_turn(chip)
        say("Face forward again, and keep still.")
        time.sleep(4 * PAUSE_S)
        say("Now look up briskly.")
        right = _axis_of_next_turn(chip)
    forward = np.cross(right, down)
    if not forward.any():
        return Finding("Problem", "Both turns were about one axis; fix the chip square to the camera.")
    found = _axis_name(right), _axis_name(forward)
    if found != (mount.right_axis, mount.forward_axis):
        remedy = 'set right_axis = "{}" and forward_axis = "{}" under [device.gyro]'.format(*found)
        return Finding("Problem", f"Its axes are not as set; {remedy}.")
    return Finding("OK", "Its axes are as set.")


HANDS_ON_CHECKS = {check.__name__: check for check in (sound, motors, buttons, gyro)}


def _axis_of_next_turn(chip: IioGyro) -> NDArray[np.float64]:
    """A unit vector along the chip's x, y or z. Mounted right = x and forward = z, its yaw is about y."""

    def brisk_rates_dps() -> list[float]:
        y, x, z = chip.read_dps()
        return [x, y, z] if max(abs(x), abs(y), abs(z)) > _DELIBERATE_TURN_DPS else []

    rates_dps = np.array(_wait_for(brisk_rates_dps, "No turn was felt; check that the gyro is on the head."))
    return np.where(np.arange(3) == abs(rates_dps).argmax(), np.sign(rates_dps), 0.0)


def _axis_name(unit: NDArray[np.float64]) -> str:
    return "+-"[int(unit.sum() < 0)] + "xyz"[abs(unit).argmax()]


def _wait_for(answer: Callable[[], _Answer], otherwise: str) -> _Answer:
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        if given := answer():
            return given
        time.sleep(_POLL_S)
    raise DeviceError(otherwise)
