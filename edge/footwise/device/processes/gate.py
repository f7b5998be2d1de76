"""Which cue reaches the wearer.

Sound and vibration each hold a gate, so each alarms without the other. What one finds, it shares, so that
neither steers while the other alarms.
"""

import math
from dataclasses import replace

from footwise.cues import CUE_LIFETIME_S, Cue, CueKind
from footwise.device.faults import SETTLE_S
from footwise.device.processes.messages import Orders
from footwise.device.processes.shared import SharedState
from footwise.fieldlog.trial import given_cue
from footwise.output.pulses import Pulser
from footwise.output.signals import TICKS, URGENT, Signal, news_of, pulse_of, signal_of

LATE_S = CUE_LIFETIME_S + 0.03
"""With no frame newer than this, the alarm sounds. The rest of half a second is for reaching the ear."""
STEERS_AFTER_S = SETTLE_S + 0.2
"""From the last sign of a fault. By then its last alarm has ended, and "working again" has cut its words."""


def _is_silenced(cue: Cue, orders: Orders) -> bool:
    signal = signal_of(cue)
    if signal in URGENT:  # the supervisor ends the tutorial for a stop, and the stop does not wait for that
        return False
    return orders.teaching or (orders.muted and signal is not Signal.CLEAR)


def _says_go(cue: Cue) -> bool:
    return signal_of(cue) in TICKS or cue.kind in (CueKind.STEER, CueKind.LOOK)


class Gate:
    def __init__(self, pulser: Pulser, shared: SharedState, now_s: float) -> None:
        self._pulser, self._shared = pulser, shared
        self._fresh_s = now_s
        self._has_had_cues = False
        self._admitted: list[Cue] = []
        self._news: tuple[object, ...] | None = None
        self.warned_s = -math.inf
        """When the latest warning began, even one that mute or a trial held back."""
        self.given: Cue | None = None
        """The latest cue as the wearer gets it, or None if it was held back."""

    def admit(self, cue: Cue) -> None:
        if cue.t_s < self._fresh_s:
            return  # it waited in the socket while nobody was reading
        self._fresh_s, self._has_had_cues = cue.t_s, True
        self._admitted.append(cue)
        news, self._news = self._news, news_of(cue)
        if news != self._news and pulse_of(cue).is_warning:
            self.warned_s = cue.t_s

    @property
    def late_s(self) -> float:
        """When the alarm is due, unless another cue comes."""
        return self._fresh_s + LATE_S

    def is_late(self, orders: Orders, now_s: float) -> bool:
        return (orders.expects_cues or self._has_had_cues) and now_s > self.late_s

    def hold_steering(self, now_s: float) -> None:
        """On every output, for an alarm that begins now."""
        self._shared.steers_from_s = now_s + STEERS_AFTER_S

    def watch(self, orders: Orders, now_s: float, failed: bool = False) -> None:
        """Call it often, and after `admit`."""
        shared, cues, self._admitted = self._shared, self._admitted, []
        if orders.closing:
            self._give(None)
            return
        if failed or self.is_late(orders, now_s) or (cues and cues[-1].kind is CueKind.FAULT):
            self.hold_steering(now_s)
            shared.failed_s = now_s
        if now_s < shared.failed_s + CUE_LIFETIME_S:
            self.warned_s = now_s
            self._give(Cue(CueKind.FAULT, shared.failed_s))
            return
        holds = now_s < shared.steers_from_s
        for cue in cues:
            self._pass_on(cue, orders, holds)
        if holds and self.given and _says_go(self.given):
            self._give(None)

    def _pass_on(self, cue: Cue, orders: Orders, holds: bool) -> None:
        if _is_silenced(cue, orders):
            self._give(None)
        elif holds and cue.kind is CueKind.STOP:
            self._give(replace(cue, direction_deg=None))  # its free side is a steering pulse
        else:
            self._give(given_cue(cue, orders.trial))

    def _give(self, cue: Cue | None) -> None:
        self.given = cue
        if cue:
            self._pulser.offer(cue)
        else:
            self._pulser.withdraw()
