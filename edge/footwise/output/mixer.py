"""The one mixer, for the headphones and for files. It has no clock or device of its own."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from footwise.cues import CUE_LIFETIME_S, CUE_RULES, CueKind
from footwise.output.pulses import Pulser
from footwise.output.signals import ALARMS, STOPS, TICKS, Pulse, Signal
from footwise.output.spatial import place, sound_of, sounding_s
from footwise.output.tones import FADE_OUT, RATE_HZ, Samples, rest, samples_in
from footwise.settings.sound import SoundSettings

ALARM_VOLUME = 0.3
"""A fault is never quieter than this, wherever the volume stands."""
QUIETEST_SPEECH = 0.1
CHIME_GAP_S = 0.3
KNEE = 0.7
"""The share of the ceiling below which the limiter changes nothing."""
WORDS_STALE_S = 2.0
"""A cue's words are dropped once they run this far behind its first pulse."""
LONGEST_STOP_GAP_S = 1.2
"""A stop's repeats make room for its words, but never come further apart than at its least urgent."""

SILENCE: Samples = np.zeros((0, 2), np.float32)
_VOLUME_SETTING = dict.fromkeys(TICKS, "tick") | dict.fromkeys(STOPS, "stop")

WordsSource = Callable[[str], Samples | None]
"""Gives the N x 2 samples of a cue's words, or None while they are being made. It must never wait."""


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


class _CueWords(NamedTuple):
    text: str
    priority: int
    stale_s: float


class _Lane:
    """What is left to play of one sound."""

    def __init__(self) -> None:
        self.left = SILENCE
        self._is_paused = False

    def __bool__(self) -> bool:
        return len(self.left) > 0

    def replace(self, sound: Samples) -> None:
        """Fade out what is playing, then start the sound."""
        tail = SILENCE if self._is_paused else self.left[: len(FADE_OUT)]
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


class _WordsLane(_Lane):
    """The words of cues, each after its own pulse and in their order."""

    def __init__(self, source: WordsSource) -> None:
        super().__init__()
        self.waiting: deque[_CueWords] = deque()
        self._source = source
        self._spoken: _CueWords | None = None

    def follow(self, pulse: Pulse, start_s: float) -> None:
        """A graver cue cuts words off. So does the all-clear, or a stop with words of its own."""
        priority = CUE_RULES[pulse.kind or CueKind.NONE].priority
        ends_all = pulse.signal is Signal.CLEAR or (pulse.signal in STOPS and bool(pulse.words))
        self._drop(lambda words: ends_all or (pulse.is_warning and words.priority < priority))
        if pulse.words:
            self.waiting.append(_CueWords(pulse.words, priority, start_s + WORDS_STALE_S))

    def advance(self, now_s: float) -> None:
        self._drop(lambda words: now_s > words.stale_s)
        if self.waiting and not self and (samples := self._source(self.waiting[0].text)) is not None:
            words = self.waiting.popleft()
            self._spoken = words._replace(stale_s=words.stale_s + len(samples) / RATE_HZ)
            self.left, self._is_paused = samples, True

    def _drop(self, is_dropped: Callable[[_CueWords], bool]) -> None:
        if self.waiting:
            self.waiting = deque(filterfalse(is_dropped, self.waiting))
        if self._spoken and is_dropped(self._spoken):
            self._spoken = None
            self.replace(SILENCE)


class Mixer:
    """Four lanes, of which the earlier has the right of way: cues, their words, chimes and other speech.

    A new cue replaces the old, and a new warning is never held back or covered. The other lanes pause while
    it sounds, and then go on.
    """

    def __init__(self, settings: SoundSettings, words_source: WordsSource = lambda words: SILENCE) -> None:
        self.volume = settings.volume
        self.pulser = Pulser(partial(sounding_s, mono=settings.mono))
        self._settings = settings
        self._cue, self._words, self._chime, self._speech = (
            _Lane(),
            _WordsLane(words_source),
            _Lane(),
            _Lane(),
        )
        self._pulse, self._pulse_s = Pulse(Signal.NEUTRAL), -math.inf
        self._cue_stale_s = math.inf
        self._after_alarm = math.inf  # how many samples of chimes wait behind the last alarm among them
        self._phrases: deque[_Phrase] = deque()
        self._phrase = _Phrase(SILENCE)

    @property
    def announcing(self) -> bool:
        return bool(self._words or self._words.waiting or self._chime or self._speech or self._phrases)

    def chime(self, pulse: Pulse) -> None:
        """Play a pulse beside the cues, after any other chime. Speech waits for it."""
        gap = place(rest(CHIME_GAP_S), None) if len(self._chime.left) > len(FADE_OUT) else SILENCE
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
            self._chime.replace(SILENCE)
            self._after_alarm = math.inf
        self._drop_phrases(lambda phrase: not phrase.firm)

    def outdate(self, warned_s: float) -> None:
        """End every answer from before this warning, whether it is being spoken or has yet to begin."""
        self._drop_phrases(lambda phrase: phrase.seen_s < warned_s)

    def render(self, count: int, now_s: float) -> Samples | None:
        """The `count` samples from `now_s` on, or None for silence, which is usual and costs least."""
        if now_s > self._cue_stale_s:  # the stream has stalled, so the rest of the cue is no longer true
            self._cue.left, self._cue_stale_s = SILENCE, math.inf
        self._words.advance(now_s)
        start_s = max(now_s, self._next_pulse_s())
        pulse = self.pulser.take(start_s) if start_s < now_s + count / RATE_HZ else None
        if not (pulse or self._cue or self.announcing):
            return None
        block = np.zeros((count, 2), np.float32)
        warns = (bool(self._cue) and self._pulse.is_warning) or (pulse is not None and pulse.is_warning)
        split = samples_in(start_s - now_s) if pulse else count
        self._cue.add_to(block[:split])
        if pulse:
            self._cue.replace(self._at_volume(pulse))
            self._cue_stale_s = start_s + len(self._cue.left) / RATE_HZ + CUE_LIFETIME_S
            self._cue.add_to(block[split:])
            self._pulse, self._pulse_s = pulse, start_s
            self._words.follow(pulse, start_s)
        if self.announcing:
            self._add_announcements(block, warns)
        return limit(block, self._settings.peak)

    def _next_pulse_s(self) -> float:
        """An urgent stop leaves gaps of a twentieth of a second, in which no word could be understood."""
        due_s = self.pulser.next_s()
        if self._words and self.pulser.signal in STOPS and self.pulser.is_repeating:
            return max(due_s, self._pulse_s + LONGEST_STOP_GAP_S)
        return due_s

    def _drop_phrases(self, is_dropped: Callable[[_Phrase], bool]) -> None:
        if any(map(is_dropped, self._phrases)):
            self._phrases = deque(filterfalse(is_dropped, self._phrases))
        if self._speech and is_dropped(self._phrase):
            self._speech.replace(SILENCE)
            self._phrase = _Phrase(SILENCE)

    def _at_volume(self, pulse: Pulse) -> Samples:
        volumes, signal = self._settings.volumes, pulse.signal
        named = pulse.kind if signal is Signal.NOTICE and pulse.kind else signal  # a look or an edge
        level: float = getattr(volumes, _VOLUME_SETTING.get(signal, named.value), volumes.speech)
        volume = max(self.volume, ALARM_VOLUME) if signal is Signal.FAULT else self.volume
        return sound_of(pulse, self._settings.mono) * np.float32(level * volume)

    def _add_announcements(self, block: Samples, warns: bool) -> None:
        level = self._settings.volumes.speech * max(self.volume, QUIETEST_SPEECH)
        waits = warns or bool(self._words or self._words.waiting)
        self._words.add_to(block, level, pauses=warns)
        if self._phrases and not (self._speech or self._chime or waits):
            self._phrase = self._phrases.popleft()
            self._speech.left = self._phrase.samples
        self._speech.add_to(block, level, pauses=waits or bool(self._chime))
        self._chime.add_to(block, pauses=waits)
