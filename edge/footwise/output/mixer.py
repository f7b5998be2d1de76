"""The one mixer, for the headphones and for files. It has no clock or device of its own."""

import math
from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np

from footwise.cues import CUE_LIFETIME_S
from footwise.output.pulses import Pulser
from footwise.output.signals import STOPS, URGENT, Pulse, Signal
from footwise.output.spatial import place, sound_of, sounding_s
from footwise.output.tones import FADE_OUT, RATE_HZ, Samples, rest, samples_in
from footwise.settings.sound import SoundSettings

ALARM_VOLUME = 0.3
"""A fault is never quieter than this, wherever the volume stands."""
QUIETEST_SPEECH = 0.1
CHIME_GAP_S = 0.3
KNEE = 0.7
"""The share of the ceiling below which the limiter changes nothing."""
UNDER_A_WARNING = 0.2
"""What is left of speech while a stop or the alarm sounds."""
STALE_ANSWER_S = 0.7
"""An answer that is ready this soon after a stop began may have been worked out before it."""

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
    is_answer: bool = False


class _Lane:
    """What is left to play of one sound."""

    def __init__(self) -> None:
        self.left = _SILENCE

    def __bool__(self) -> bool:
        return len(self.left) > 0

    def replace(self, sound: Samples) -> None:
        """Fade out what is playing, then start the sound."""
        tail = self.left[: len(FADE_OUT)]
        self.left = np.concatenate([tail * FADE_OUT[: len(tail), None], sound])

    def add_to(self, block: Samples, gain: Samples | None = None) -> None:
        part, self.left = self.left[: len(block)], self.left[len(block) :]
        block[: len(part)] += part if gain is None else part * gain[: len(part)]


class Mixer:
    """Three lanes: cues, where the new replaces the old, and chimes and speech, which wait their turn."""

    def __init__(self, settings: SoundSettings) -> None:
        self.volume = settings.volume
        self.pulser = Pulser(partial(sounding_s, mono=settings.mono))
        self._settings = settings
        self._cue, self._chime, self._speech = _Lane(), _Lane(), _Lane()
        self._signal: Signal | None = None
        self._cue_stale_s = math.inf
        self._has_alarmed = False  # for the present fault
        self._phrases: deque[_Phrase] = deque()
        self._speech_is_firm = self._speech_is_answer = False
        self._speech_gain = 1.0
        self._answers_from_s = -math.inf

    @property
    def announcing(self) -> bool:
        return bool(self._chime or self._speech or self._phrases)

    def chime(self, pulse: Pulse) -> None:
        """Play a pulse beside the cues, after any other chime. Speech waits for it."""
        gap = place(rest(CHIME_GAP_S), None) if len(self._chime.left) > len(FADE_OUT) else _SILENCE
        self._chime.left = np.concatenate([self._chime.left, gap, self._at_volume(pulse)])

    def say(self, phrase: Samples, firm: bool = False, is_answer: bool = False) -> None:
        """Queue N x 2 samples of speech. `hush` spares a firm phrase, and a new stop ends an answer."""
        self._phrases.append(_Phrase(phrase, firm, is_answer))

    def hush(self) -> None:
        self._chime.replace(_SILENCE)
        self._phrases = deque(phrase for phrase in self._phrases if phrase.firm)
        if not self._speech_is_firm:
            self._speech.replace(_SILENCE)

    def render(self, count: int, now_s: float) -> Samples | None:
        """The `count` samples from `now_s` on, or None for silence, which is usual and costs least."""
        if now_s > self._cue_stale_s:  # the stream has stalled, so the rest of the cue is no longer true
            self._cue.left, self._cue_stale_s = _SILENCE, math.inf
        self._has_alarmed &= self.pulser.signal is Signal.FAULT
        start_s = max(now_s, self.pulser.next_s())
        pulse = self._take(start_s) if start_s < now_s + count / RATE_HZ else None
        if now_s < self._answers_from_s:
            self._phrases = deque(phrase for phrase in self._phrases if not phrase.is_answer)
        if not (pulse or self._cue or self.announcing):
            return None
        block = np.zeros((count, 2), np.float32)
        split = samples_in(start_s - now_s) if pulse else count
        self._cue.add_to(block[:split])
        if pulse:
            self._cue.replace(self._at_volume(pulse))
            self._cue_stale_s = start_s + len(self._cue.left) / RATE_HZ + CUE_LIFETIME_S
            self._cue.add_to(block[split:])
            self._signal = pulse.signal
        if self.announcing:
            self._add_speech(block)
            self._chime.add_to(block)
        return limit(block, self._settings.peak)

    def _take(self, start_s: float) -> Pulse | None:
        is_new, pulse = self.pulser.is_new, self.pulser.take(start_s)
        if pulse and pulse.signal in STOPS and is_new:  # "clear for 6 metres" is no longer true
            self._answers_from_s = start_s + STALE_ANSWER_S
            if self._speech_is_answer:
                self._speech.replace(_SILENCE)
        if pulse and pulse.signal is Signal.FAULT:
            repeats, self._has_alarmed = self._has_alarmed, True
            if repeats and self.announcing:
                return None  # it would drown the spoken reason
        return pulse

    def _at_volume(self, pulse: Pulse) -> Samples:
        volumes, signal = self._settings.volumes, pulse.signal
        level: float = getattr(volumes, _VOLUME_SETTING.get(signal, signal.value), volumes.speech)
        volume = max(self.volume, ALARM_VOLUME) if signal is Signal.FAULT else self.volume
        return sound_of(pulse, self._settings.mono) * np.float32(level * volume)

    def _add_speech(self, block: Samples) -> None:
        gain = self._settings.volumes.speech * max(self.volume, QUIETEST_SPEECH)
        if self._cue and self._signal in URGENT:
            gain *= UNDER_A_WARNING
        if self._phrases and not (self._speech or self._chime):
            self._speech.left, self._speech_is_firm, self._speech_is_answer = self._phrases.popleft()
            self._speech_gain = gain
        self._speech.add_to(
            block, np.linspace(self._speech_gain, gain, len(block), dtype=np.float32)[:, None]
        )
        self._speech_gain = gain
