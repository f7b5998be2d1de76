"""Turns the cue that every frame renews into the moments at which an output plays it."""

import math
from collections.abc import Callable
from dataclasses import replace

from footwise.cues import CUE_RULES, Cue, CueKind
from footwise.output.signals import STOPS, TICKS, URGENT, Pulse, Signal, news_of, pulse_of, signal_of

UNSURE_AGAIN_S = 10.0
"""Doubt that returns sooner than this is the same doubt, and is played softly."""
REST_S = 0.05
"""The least silence between two pulses of one cue, so that they do not run together."""
TICK_REST_S = 0.4
"""A tick waits this long after any other pulse, so that it is not heard as a part of it."""
_TICK_REPEAT_S = CUE_RULES[CueKind.NONE].repeat_s


class Pulser:
    """Has no clock of its own: sound, vibration, files and the simulator each pass theirs."""

    def __init__(self, duration_s: Callable[[Pulse], float]) -> None:
        self._duration_s = duration_s
        self._cue: Cue | None = None
        self._signal = Signal.NEUTRAL
        self._is_new = False
        self._doubt_is_new = False
        self._doubted_s = -math.inf
        self._played_s: dict[Signal, float] = {}
        self._last = Pulse(Signal.NEUTRAL)
        self._ends_s = -math.inf

    def offer(self, cue: Cue) -> None:
        signal, old = signal_of(cue), self._cue
        if old is None or news_of(cue) != news_of(old):
            self._is_new = True
        if signal is Signal.UNSURE:
            self._doubt_is_new |= cue.t_s - self._doubted_s > UNSURE_AGAIN_S
            self._doubted_s = cue.t_s
        self._cue, self._signal = cue, signal

    @property
    def signal(self) -> Signal:
        """Of the latest cue."""
        return self._signal

    @property
    def is_repeating(self) -> bool:
        """Whether the latest cue has been played already."""
        return not self._is_new

    def withdraw(self) -> None:
        """Play nothing more of the latest cue, though it has not expired."""
        self._cue, self._signal = None, Signal.NEUTRAL

    def next_s(self) -> float:
        """When the cue is next to be played, which may be past; infinity if it has had its say."""
        cue, signal = self._cue, self._signal
        if cue is None:
            return math.inf
        repeat_s = _TICK_REPEAT_S if signal in TICKS else cue.repeat_s
        if repeat_s is None:
            return -math.inf if self._is_new else math.inf
        due_s = self._played_s.get(signal, -math.inf) + repeat_s
        if signal in TICKS or cue.quiet:
            return max(due_s, self._ends_s + TICK_REST_S)
        if signal is Signal.STEER and self._last.signal is Signal.NOTICE:  # only the steer will come again
            return max(due_s, self._ends_s + REST_S)
        if signal is self._last.signal and not (signal in STOPS and self._last.soft):
            return max(-math.inf if self._is_new and signal in STOPS else due_s, self._ends_s + REST_S)
        return -math.inf if signal in URGENT else due_s

    def take(self, now_s: float) -> Pulse | None:
        """The pulse to start now, if one is due. It replaces whatever cue is still playing."""
        cue, signal = self._cue, self._signal
        if cue is None or now_s >= cue.expires_s or now_s < self.next_s():
            return None
        pulse = pulse_of(cue) if self._is_new else replace(pulse_of(cue), words=None)
        if signal is Signal.UNSURE:
            pulse = replace(pulse, soft=not self._doubt_is_new)
            self._doubt_is_new = False
        self._is_new, self._last = False, pulse
        self._played_s[signal] = now_s
        self._ends_s = now_s + self._duration_s(pulse)
        return pulse
