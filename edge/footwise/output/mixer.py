"""The one mixer, for the headphones and for files. It has no clock or device of its own."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from footwise.cues import CUE_LIFETIME_S
from footwise.output.pulses import Pulser
from footwise.output.signals import ALARMS, WARNINGS, Pulse, Signal
from footwise.output.spatial import place, sound_of, sounding_s
from footwise.output.tones import FADE_OUT, RATE_HZ, Samples, rest, samples_in
from footwise.settings.sound import SoundSettings

ALARM_VOLUME = 0.3
"""A fault is never quieter than this, wherever the volume stands."""
QUIETEST_SPEECH = 0.1
CHIME_GAP_S = 0.3
KNEE = 0.7
"""The share of the ceiling below which the limiter changes nothing."""

_SILENCE: Samples = np.zeros((0, 2), np.float32)
_VOLUME_SETTING = {
    Signal.ON_COURSE: "tick",
    Signal.NEUTRAL: "tick",
    Signal.STILL_UNSURE: "unsure",
    Signal.HEAD_NOTICE: "notice",
    Signal.DROP: "stop",
    Signal.HEAD_STOP: "stop",
    Signal.STILL_STOPPED: "stop",
}


def limit(samples: Samples, ceiling: float) -> Samples:
    """Bend what is over the knee smoothly towards the ceiling."""
    knee, size = KNEE * ceiling, np.abs(samples)
    if size.max(initial=0) <= knee:
        return samples
    bent = knee + (ceiling - knee) * np.tanh((size - knee) / (ceiling - knee))
    return np.where(size > knee, np.copysign(bent, samples), samples)


class _Phrase(NamedTuple):
    samples: Samples
    firm: bool = False
    seen_s: float = math.inf  # for an answer about the way ahead, the time of the frame that it tells of


class _Lane:
    """What is left to play of one sound."""

    def __init__(self) -> None:
        self.left = _SILENCE
        self._is_paused = False

    def __bool__(self) -> bool:
        return len(self.left) > 0

    def replace(self, sound: Samples) -> None:
        """Fade out what is playing, then start the sound."""
        tail = _SILENCE if self._is_paused else self.left[: len(FADE_OUT)]
        self.left = np.concatenate([tail * FADE_OUT[: len(tail), None], sound])

    def add_to(self, block: Samples, level: float = 1.0, pauses: bool = False) -> None:
        """A lane that pauses fades out, keeps its place, and fades in again."""
        was_paused, self._is_paused = self._is_paused, pauses and bool(self)
        if pauses and was_paused:
            return
        count = min(len(block), len(FADE_OUT)) if pauses else len(block)
        part, self.left = self.left[:count] * np.float32(level), self.left[count:]
        if pauses or was_paused:
            fade = (FADE_OUT if pauses else FADE_OUT[::-1])[: len(part), None]
            part[: len(fade)] *= fade
        block[: len(part)] += part


class Mixer:
    """Three lanes: cues, where the new replaces the old, and chimes and speech, which wait their turn.

    A warning is never held back or covered. Chimes and speech pause while it sounds, and then go on.
    """

    def __init__(self, settings: SoundSettings) -> None:
        self.volume = settings.volume
        self.pulser = Pulser(partial(sounding_s, mono=settings.mono))
        self._settings = settings
        self._cue, self._chime, self._speech = _Lane(), _Lane(), _Lane()
        self._signal: Signal | None = None
        self._cue_stale_s = math.inf
        self._after_alarm = math.inf  # how many samples of chimes wait behind the last alarm among them
        self._phrases: deque[_Phrase] = deque()
        self._phrase = _Phrase(_SILENCE)

    @property
    def announcing(self) -> bool:
        return bool(self._chime or self._speech or self._phrases)

    def chime(self, pulse: Pulse) -> None:
        """Play a pulse beside the cues, after any other chime. Speech waits for it."""
        gap = place(rest(CHIME_GAP_S), None) if len(self._chime.left) > len(FADE_OUT) else _SILENCE
        sound = np.concatenate([gap, self._at_volume(pulse)])
        self._chime.left = np.concatenate([self._chime.left, sound])
        self._after_alarm = 0 if pulse.signal in ALARMS else self._after_alarm + len(sound)

    def say(self, phrase: Samples, firm: bool = False, seen_s: float | None = None) -> None:
        """Queue N x 2 samples of speech. `hush` spares a firm phrase, and `outdate` ends an answer."""
        self._phrases.append(_Phrase(phrase, firm, math.inf if seen_s is None else seen_s))

    def hush(self) -> None:
        if (kept := len(self._chime.left) - self._after_alarm) > 0:
            self._chime.left, self._after_alarm = self._chime.left[: int(kept)], 0
        else:
            self._chime.replace(_SILENCE)
            self._after_alarm = math.inf
        self._drop_phrases(lambda phrase: not phrase.firm)

    def outdate(self, warned_s: float) -> None:
        """End every answer from before this warning, whether it is being spoken or has yet to begin."""
        self._drop_phrases(lambda phrase: phrase.seen_s < warned_s)

    def render(self, count: int, now_s: float) -> Samples | None:
        """The `count` samples from `now_s` on, or None for silence, which is usual and costs least."""
        if now_s > self._cue_stale_s:  # the stream has stalled, so the rest of the cue is no longer true
            self._cue.left, self._cue_stale_s = _SILENCE, math.inf
        start_s = max(now_s, self.pulser.next_s())
        pulse = self.pulser.take(start_s) if start_s < now_s + count / RATE_HZ else None
        if not (pulse or self._cue or self.announcing):
            return None
        block = np.zeros((count, 2), np.float32)
        warns = (bool(self._cue) and self._signal in WARNINGS) or (
            pulse is not None and pulse.signal in WARNINGS
        )
        split = samples_in(start_s - now_s) if pulse else count
        self._cue.add_to(block[:split])
        if pulse:
            self._cue.replace(self._at_volume(pulse))
            self._cue_stale_s = start_s + len(self._cue.left) / RATE_HZ + CUE_LIFETIME_S
            self._cue.add_to(block[split:])
            self._signal = pulse.signal
        if self.announcing:
            self._add_announcements(block, warns)
        return limit(block, self._settings.peak)

    def _drop_phrases(self, is_dropped: Callable[[_Phrase], bool]) -> None:
        if any(map(is_dropped, self._phrases)):
            self._phrases = deque(filterfalse(is_dropped, self._phrases))
        if self._speech and is_dropped(self._phrase):
            self._speech.replace(_SILENCE)
            self._phrase = _Phrase(_SILENCE)

    def _at_volume(self, pulse: Pulse) -> Samples:
        volumes, signal = self._settings.volumes, pulse.signal
        level: float = getattr(volumes, _VOLUME_SETTING.get(signal, signal.value), volumes.speech)
        volume = max(self.volume, ALARM_VOLUME) if signal is Signal.FAULT else self.volume
        return sound_of(pulse, self._settings.mono) * np.float32(level * volume)

    def _add_announcements(self, block: Samples, warns: bool) -> None:
        if self._phrases and not (self._speech or self._chime or warns):
            self._phrase = self._phrases.popleft()
            self._speech.left = self._phrase.samples
        level = self._settings.volumes.speech * max(self.volume, QUIETEST_SPEECH)
        self._speech.add_to(block, level, pauses=warns or bool(self._chime))
        self._chime.add_to(block, pauses=warns)
