"""The one mixer, for the headphones and for files. It has no clock or device of its own."""

from collections import deque
from functools import partial

import numpy as np

from footwise.cues import Cue
from footwise.output.pulses import Pulser
from footwise.output.signals import STOPS, Pulse, Signal
from footwise.output.spatial import sound_of, sounding_s
from footwise.output.tones import EDGE_S, RATE_HZ, Samples, samples_in
from footwise.settings.sound import SoundSettings

ALARM_VOLUME = 0.3
"""A fault is never quieter than this, wherever the volume stands."""
KNEE = 0.7
"""The share of the ceiling below which the limiter changes nothing."""
UNDER_A_STOP = 0.2
"""What is left of speech while a stop sounds."""

_SILENCE: Samples = np.zeros((0, 2), np.float32)
_FADE = np.cos(np.linspace(0, np.pi / 2, samples_in(EDGE_S), dtype=np.float32))[:, None] ** 2
_VOLUME_SETTING = {
    Signal.ON_COURSE: "tick",
    Signal.NEUTRAL: "tick",
    Signal.STILL_UNSURE: "unsure",
    Signal.DROP: "stop",
}


def limit(samples: Samples, ceiling: float) -> Samples:
    """Bend what is over the knee smoothly towards the ceiling."""
    knee, size = KNEE * ceiling, np.abs(samples)
    if size.max(initial=0) <= knee:
        return samples
    bent = knee + (ceiling - knee) * np.tanh((size - knee) / (ceiling - knee))
    return np.where(size > knee, np.copysign(bent, samples), samples)


def _replace(playing: Samples, sound: Samples) -> Samples:
    """Fade out what is playing, then start the sound."""
    tail = playing[: len(_FADE)]
    return np.concatenate([tail * _FADE[: len(tail)], sound])


class Mixer:
    """Two lanes: the cue, which each new pulse replaces, and notices, which wait their turn."""

    def __init__(self, settings: SoundSettings) -> None:
        self.volume = settings.volume
        self._settings = settings
        self._pulser = Pulser(partial(sounding_s, mono=settings.mono))
        self._cue = _SILENCE
        self._signal: Signal | None = None
        self._notice = _SILENCE
        self._notices: deque[Samples] = deque()
        self._notice_gain = 1.0

    @property
    def speaking(self) -> bool:
        return bool(len(self._notice) or self._notices)

    def offer(self, cue: Cue) -> None:
        self._pulser.offer(cue)

    def sound(self, pulse: Pulse) -> Samples:
        """The pulse at the wearer's volume."""
        volumes, signal = self._settings.volumes, pulse.signal
        level: float = getattr(volumes, _VOLUME_SETTING.get(signal, signal.value), volumes.speech)
        volume = max(self.volume, ALARM_VOLUME) if signal is Signal.FAULT else self.volume
        return sound_of(pulse, self._settings.mono) * np.float32(level * volume)

    def announce(self, notice: Samples) -> None:
        """Queue N x 2 samples behind the other notices."""
        self._notices.append(notice)

    def hush(self) -> None:
        self._notices.clear()
        self._notice = _replace(self._notice, _SILENCE)

    def render(self, count: int, now_s: float) -> Samples | None:
        """The `count` samples from `now_s` on, or None for silence, which is usual and costs least."""
        block = None
        start_s = max(now_s, self._pulser.next_s())
        split = count
        pulse = None
        if start_s < now_s + count / RATE_HZ:
            pulse = self._pulser.take(start_s)
            # The first alarm always sounds; its repeats would drown the spoken reason.
            if pulse and pulse.signal is self._signal is Signal.FAULT and self.speaking:
                pulse = None
        if pulse or len(self._cue) or self.speaking:
            block = np.zeros((count, 2), np.float32)
            if pulse:
                split = samples_in(start_s - now_s)
            self._add_cue(block[:split])
            if pulse:
                self._cue, self._signal = _replace(self._cue, self.sound(pulse)), pulse.signal
                self._add_cue(block[split:])
            self._add_notices(block)
            block = limit(block, self._settings.peak)
        return block

    def _add_cue(self, block: Samples) -> None:
        part, self._cue = self._cue[: len(block)], self._cue[len(block) :]
        block[: len(part)] += part

    def _add_notices(self, block: Samples) -> None:
        if not len(self._notice) and self._notices:
            self._notice = self._notices.popleft()
        part, self._notice = self._notice[: len(block)], self._notice[len(block) :]
        gain = UNDER_A_STOP if len(self._cue) and self._signal in STOPS else 1.0
        if len(part) and (gain, self._notice_gain) != (1.0, 1.0):
            part = part * np.linspace(self._notice_gain, gain, len(part), dtype=np.float32)[:, None]
        block[: len(part)] += part
        self._notice_gain = gain
