"""The sound of each signal, before it is given a direction."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from footwise.output.signals import Signal

RATE_HZ = 48_000
EDGE_S = 0.004
"""Every sound rises and falls over at least this long, so that it does not click."""

Samples = NDArray[np.float32]

# The levels of a note's harmonics. Street noise is mostly below 1 kHz, and bone conduction is weak there.
_PURE = (1.0,)
_SOFT = (1.0, 0.3, 0.1)
_HOLLOW = (1.0, 0.0, 0.5, 0.0, 0.3, 0.0, 0.2)
_HARSH = tuple(1 / harmonic for harmonic in range(1, 9))
_PLUCKED = (1.0, 0.7, 0.5, 0.35, 0.25, 0.15)
_WIDE = (1.0,) * 20  # low harmonics carry the time difference between the ears, and high ones the level


def samples_in(duration_s: float) -> int:
    return round(duration_s * RATE_HZ)


def rest(duration_s: float) -> Samples:
    return np.zeros(samples_in(duration_s), np.float32)


FADE_OUT: Samples = np.cos(np.linspace(0, np.pi / 2, samples_in(EDGE_S), dtype=np.float32)) ** 2


def with_soft_edges(wave: NDArray[np.float64]) -> Samples:
    sound = wave.astype(np.float32)
    sound[: len(FADE_OUT)] *= FADE_OUT[::-1]
    sound[-len(FADE_OUT) :] *= FADE_OUT
    return sound


def _note(
    pitch_hz: float,
    duration_s: float,
    level: float,
    timbre: tuple[float, ...] = _SOFT,
    *,
    to_hz: float | None = None,
    decay: float = 0.0,
    flutter_hz: float = 0.0,
) -> Samples:
    t_s = np.arange(samples_in(duration_s)) / RATE_HZ
    phase = 2 * np.pi * np.cumsum(np.geomspace(pitch_hz, to_hz or pitch_hz, len(t_s))) / RATE_HZ
    wave = np.zeros(len(t_s))
    for harmonic, share in enumerate(timbre, 1):
        # Schroeder's phases spread the harmonics' peaks, which gives more loudness under one ceiling.
        wave += share * np.sin(harmonic * phase + np.pi * harmonic**2 / len(timbre))
    wave *= np.exp(-decay * t_s / duration_s) * np.cos(np.pi * flutter_hz * t_s) ** 2
    note = with_soft_edges(wave)
    return note * np.float32(level / np.abs(note).max())


def _tune(
    *pitches_hz: float, each_s: float, level: float, timbre: tuple[float, ...] = _SOFT
) -> list[Samples]:
    return [_note(pitch_hz, each_s, level, timbre) for pitch_hz in pitches_hz]


_SCORES: dict[Signal, Callable[[], list[Samples]]] = {
    Signal.ON_COURSE: lambda: [_note(1800, 0.025, 0.25, decay=3)],
    Signal.NEUTRAL: lambda: [knock := _note(420, 0.035, 0.3, _HOLLOW, decay=3), rest(0.08), knock],
    Signal.STEER: lambda: [_note(350, 0.06, 0.6, _WIDE, decay=1.5)],
    Signal.NOTICE: lambda: [_note(520, 0.16, 0.8, _PLUCKED, decay=4)],
    Signal.CLEAR: lambda: _tune(784, 1175, each_s=0.11, level=0.5),
    Signal.UNSURE: lambda: [_note(620, 0.27, 0.7, to_hz=330, flutter_hz=11)],
    Signal.STOP: lambda: [_note(880, 0.2, 1.0, _HARSH)],
    Signal.DROP: lambda: [fall := _note(2000, 0.1, 1.0, _HARSH, to_hz=500), fall],
    Signal.HEAD_STOP: lambda: [_note(1950, 0.24, 1.0, _HOLLOW, flutter_hz=16.7)],
    Signal.FAULT: lambda: _tune(1400, 990, 1400, 990, each_s=0.1, level=0.8, timbre=_HOLLOW),
    Signal.READY: lambda: _tune(523, 659, 784, 1047, each_s=0.09, level=0.4),
    Signal.GOODBYE: lambda: _tune(1047, 784, 659, 523, each_s=0.14, level=0.4),
    Signal.ON: lambda: [_note(1320, 0.09, 0.3, _PURE)],
    Signal.OFF: lambda: [_note(660, 0.09, 0.3, _PURE)],
    Signal.ATTENTION: lambda: [bell := _note(1050, 0.16, 0.5, decay=3), bell, bell],
    Signal.NO_SOUND: lambda: [buzz := _note(150, 0.3, 0.5, _HARSH), rest(0.1), buzz],
    Signal.SYNC: lambda: [_note(1000, 0.5, 0.7, _PURE)],
}


@cache
def tone(signal: Signal) -> Samples:
    return np.concatenate(_SCORES[signal]())


@cache
def side_tone(side: int) -> Samples:
    """The mono code. Both the pitch and the count differ, so it needs no ear for pitch."""
    if side > 0:
        return np.concatenate([high := _note(1250, 0.035, 0.6, _HARSH), rest(0.03), high])
    return _note(260 if side < 0 else 600, 0.08, 0.6, _HARSH)


def make_every_tone() -> None:
    """Ahead of need, since making one on the sound thread would break the stream."""
    for signal in Signal:
        tone(signal)
    for side in -1, 0, 1:
        side_tone(side)
