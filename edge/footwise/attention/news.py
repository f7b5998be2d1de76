"""Each thing is told once."""

import math
from collections import deque
from dataclasses import dataclass

from footwise.cues import CueKind, Reason

SAME_THING_M = 1.0
_MEMORY_S = 6.0
_SAME_KIND_S = 2.5  # people move and edges run on, so one sound covers all of a kind for this long
_BETWEEN_S = 0.6
_FOLLOWED_FOR_S = 1.0  # someone lost from sight for longer may be someone else


@dataclass(frozen=True, slots=True)
class Thing:
    cue: CueKind
    reason: Reason | None
    x_m: float
    z_m: float

    def is_like(self, other: "Thing") -> bool:
        return (self.cue, self.reason) == (other.cue, other.reason)

    def is_near(self, other: "Thing") -> bool:
        return math.hypot(self.x_m - other.x_m, self.z_m - other.z_m) < SAME_THING_M


@dataclass(slots=True)
class _Telling:
    thing: Thing
    told_s: float
    seen_s: float


class Told:
    def __init__(self) -> None:
        self._tellings: deque[_Telling] = deque(maxlen=16)

    def add(self, thing: Thing, t_s: float) -> None:
        self._tellings.append(_Telling(thing, t_s, t_s))

    def follow(self, person: Thing, t_s: float) -> None:
        """Someone who walks on ahead, or beside the wearer, is not news again with every step."""
        for old in self._tellings:
            if person.is_like(old.thing) and t_s - old.seen_s < _FOLLOWED_FOR_S and person.is_near(old.thing):
                old.thing, old.seen_s = person, t_s

    def covers(self, thing: Thing, t_s: float) -> bool:
        for old in reversed(self._tellings):
            if t_s - old.seen_s >= _MEMORY_S:
                continue
            is_same_kind = thing.is_like(old.thing)
            gap_s = _SAME_KIND_S if is_same_kind and thing.cue is not CueKind.LOOK else _BETWEEN_S
            if t_s - old.told_s < gap_s:
                return True
            if (is_same_kind or thing.reason is Reason.PASSING) and thing.is_near(old.thing):
                return True
        return False
