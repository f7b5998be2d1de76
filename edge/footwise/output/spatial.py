"""Gives a sound its direction: by time and level differences between the ears, or by the mono code."""

import math

import numpy as np

from footwise.output.signals import POINTERS, STOPS, Pulse, Signal, side_of
from footwise.output.tones import RATE_HZ, Samples, rest, samples_in, side_tone, tone

HEAD_RADIUS_S = 0.0875 / 343
"""The time that sound takes to travel the radius of a head."""
SHADOW_DB = 20.0
"""How much quieter the far ear is at 90 degrees. More than a head gives, as bone conduction leaks."""
SIDE_GAP_S = 0.05
"""Between a signal and the pulse after it that gives the side."""
WIDEST_STOP_DEG = 30.0
"""A stop leans no further than this towards the thing, so that it stays loud in both ears."""
SOFT_LEVEL = 0.35
"""Of a soft pulse, against the same signal in full."""


def place(sound: Samples, direction_deg: float | None) -> Samples:
    """N x 2, left then right. What lies behind is put at the side, as two ears cannot tell it from ahead."""
    angle = math.radians(min(abs(direction_deg or 0.0), 90.0))
    delay = samples_in(HEAD_RADIUS_S * (angle + math.sin(angle)))  # Woodworth's formula
    near = int((direction_deg or 0.0) > 0)
    ears = np.zeros((len(sound) + delay, 2), np.float32)
    ears[: len(sound), near] = sound
    ears[delay:, 1 - near] = sound * 10 ** (-SHADOW_DB * math.sin(angle) / 20)
    return ears


def sound_of(pulse: Pulse, mono: bool = False) -> Samples:
    sound = np.concatenate([place(part, direction_deg) for part, direction_deg in _parts(pulse, mono)])
    return sound * np.float32(SOFT_LEVEL) if pulse.soft else sound


def sounding_s(pulse: Pulse, mono: bool = False) -> float:
    """How long the pulse covers the street."""
    return sum(len(part) for part, _ in _parts(pulse, mono)) / RATE_HZ


def _parts(pulse: Pulse, mono: bool) -> list[tuple[Samples, float | None]]:
    signal, direction_deg = pulse.signal, pulse.direction_deg
    lean_deg = None
    if signal in STOPS and pulse.hazard_deg is not None and not mono:
        lean_deg = min(max(pulse.hazard_deg, -WIDEST_STOP_DEG), WIDEST_STOP_DEG)
    if direction_deg is None or signal not in POINTERS | STOPS:
        return [(tone(signal), lean_deg)]
    side = (side_tone(side_of(direction_deg)), None) if mono else (tone(Signal.STEER), direction_deg)
    if signal is Signal.STEER:
        return [side]
    if mono or signal in STOPS:
        return [(tone(signal), lean_deg), (rest(SIDE_GAP_S), None), side]
    return [(tone(signal), direction_deg)]
