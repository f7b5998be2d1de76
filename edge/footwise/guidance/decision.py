"""The state machine. It has three fields: the phase, when that began, and the stops that were given."""

import math
from dataclasses import dataclass

from footwise.cues import CUE_RULES, CueKind, Reason
from footwise.guidance.ways import STEPS_M, Trouble, Way
from footwise.motion.walk import Walk

_HALT_S = 0.5  # a shorter one may be a slip of the tracker
_LEAST_S = CUE_RULES[CueKind.STOP].minimum_s
_HEARD_S = 1.5  # a stop that the wearer walks on through has then had its say
_SAME_M = 1.5  # from one plan to the next, a trouble's place moves by less
_LAPSES_M = 2.0  # walked with the trouble gone from the way, after which it is news again
_WARNED_TWICE = (Reason.DROP, Reason.HEAD_HEIGHT)


@dataclass(slots=True)
class Stop:
    trouble: Trouble
    met_m: float  # how far the walk had gone when the trouble was last in the way
    has_halted: bool = False
    is_repeated: bool = False  # after a halt
    has_consent: bool = False


class Decision:
    def __init__(self) -> None:
        self.phase = CueKind.NEUTRAL
        self._since_s = -math.inf
        self.stops: dict[Reason, Stop] = {}

    def follow(self, troubles: tuple[Trouble, ...], walk: Walk) -> None:
        """Call with each plan. Consent is for one trouble, and lasts while that is in the way."""
        for trouble in troubles:
            if stop := self._stop_for(trouble):
                stop.trouble, stop.met_m = trouble, walk.walked_m
        self.stops = {key: old for key, old in self.stops.items() if walk.walked_m - old.met_m < _LAPSES_M}

    def has_consent(self, trouble: Trouble) -> bool:
        return bool((stop := self._stop_for(trouble)) and stop.has_consent)

    def has_gone(self, way: Way, half_width_m: float) -> bool:
        """Whether the way is proven right through the place of something that caused a stop."""
        if (stop := self.stops.get(Reason.OBSTACLE)) is None:
            return False
        right_m, ahead_m = way.start.relative_m(way.bearing_deg, stop.trouble.x_m, stop.trouble.z_m)
        return abs(right_m) < half_width_m and 0 < ahead_m < min(way.seen_m, way.clear_m()) - 1

    def step(self, wanted: CueKind, danger: Trouble | None, walk: Walk) -> CueKind:
        """A stop is heard out. Halting ends it, and walking on is consent, after one more for the gravest."""
        is_being_heard = self.phase is CueKind.STOP and walk.t_s - self._since_s < _LEAST_S
        if is_being_heard and wanted is not CueKind.FAULT:
            return self.phase
        if wanted is not self.phase:
            self.phase, self._since_s = wanted, walk.t_s
        if wanted is CueKind.CLEAR:
            del self.stops[Reason.OBSTACLE]
        if wanted is CueKind.STOP and danger:
            if (stop := self._stop_for(danger)) is None:
                stop = self.stops[danger.reason] = Stop(danger, walk.walked_m)
                self._since_s = walk.t_s
            stop.is_repeated = stop.has_halted
            is_heard = walk.t_s - self._since_s > _HEARD_S
            stop.has_consent = is_heard and (stop.has_halted or danger.ahead_m <= STEPS_M[1])
        if walk.standing_s > _HALT_S:
            for reason, stop in self.stops.items():
                stop.has_halted = True
                stop.has_consent |= stop.is_repeated or reason not in _WARNED_TWICE
        return self.phase

    def _stop_for(self, trouble: Trouble) -> Stop | None:
        stop = self.stops.get(trouble.reason)
        is_it = stop and math.hypot(stop.trouble.x_m - trouble.x_m, stop.trouble.z_m - trouble.z_m) < _SAME_M
        return stop if is_it else None
