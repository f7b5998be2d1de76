"""What each motor should be doing at each moment. It has no clock or device of its own."""

import math
from collections import deque
from itertools import takewhile

from footwise.output.patterns import Levels, pattern_of, vibrating_s
from footwise.output.pulses import TICK_REST_S, Pulser
from footwise.output.signals import ALARMS, TICKS, WARNINGS, Pulse, Signal

CHIME_REST_S = 0.1
"""Stillness before a chime, so that its rhythm does not run on from a cue's."""
SPIN_DOWN_S = 0.03
LONGEST_RUN_S = 0.76
"""Without a rest, even when one pattern cuts another short. A motor that runs for longer is stuck."""
BREAK_S = 0.05
_MOST_WAITING = 6
_PATIENT = TICKS | {Signal.STEER}  # they come again, so they can wait for a chime


class Vibrator:
    """Every pattern is short and ends at rest, so no cue can leave a motor running."""

    def __init__(self, motor_count: int) -> None:
        self.pulser = Pulser(lambda pulse: vibrating_s(pulse) + SPIN_DOWN_S)
        self._motor_count = motor_count
        self._still: Levels = (0.0,) * motor_count
        self._steps: deque[tuple[float, Levels]] = deque()  # each with the time that it ends
        self._signal: Signal | None = None
        self._chimes: deque[Pulse] = deque(maxlen=_MOST_WAITING)
        self._chime_ends_s = -math.inf
        self.running_since_s = math.inf
        """Since when some motor has been running, as of the last call of `levels`."""

    def announcing(self, now_s: float) -> bool:
        return bool(self._chimes) or now_s < self._chime_ends_s

    def announce(self, pulse: Pulse, interrupts: bool = False) -> None:
        """Play it after the chimes before it, or in their place."""
        if interrupts:
            alarms = dict.fromkeys(chime for chime in self._chimes if chime.signal in ALARMS)
            self._chimes = deque(alarms, _MOST_WAITING)
            self._chime_ends_s = -math.inf
        self._chimes.append(pulse)

    def levels(self, now_s: float) -> Levels:
        while self._steps and self._steps[0][0] <= now_s:
            self._steps.popleft()
        is_warning = self._steps and (self._signal in WARNINGS or self._signal in ALARMS)
        if self._chimes and now_s >= self._chime_ends_s and not is_warning:
            self._start(self._chimes.popleft(), now_s, CHIME_REST_S if self._steps else 0.0)
            self._chime_ends_s = self._steps[-1][0] + TICK_REST_S
        waits = self.announcing(now_s) and self.pulser.signal in _PATIENT
        if not waits and (pulse := self.pulser.take(now_s)):
            self._start(pulse, now_s)
        levels = self._steps[0][1] if self._steps else self._still
        self.running_since_s = min(self.running_since_s, now_s) if any(levels) else math.inf
        return levels

    def next_change_s(self) -> float:
        return self._steps[0][0] if self._steps else math.inf

    def _start(self, pulse: Pulse, now_s: float, rest_s: float = 0.0) -> None:
        pattern = pattern_of(pulse, self._motor_count)
        first_run_s = sum(each_s for each_s, _ in takewhile(lambda step: any(step[1]), pattern))
        if now_s + first_run_s - self.running_since_s > LONGEST_RUN_S:
            rest_s = max(rest_s, BREAK_S)
        self._signal, ends_s = pulse.signal, now_s + rest_s
        self._steps = deque([(ends_s, self._still)] if rest_s else [])
        for each_s, levels in pattern:
            ends_s += each_s
            self._steps.append((ends_s, levels))
