"""Each thing is told once."""

import math
from dataclasses import dataclass, replace

from footwise.cues import CueKind, Reason

_SAME_THING_M = 1.5
_LOST_S = 4.0  # a thing that has been out of mind for longer is news again
_SAME_KIND_S, _BETWEEN_S = 2.5, 0.6  # the least time between two sounds, of one kind and of any


@dataclass(frozen=True, slots=True)
class Thing:
    cue: CueKind
    reason: Reason
    x_m: float
    z_m: float
    words: str | None = None
    has_side: bool = False  # which is worth telling, if it was not known the first time

    def is_same(self, other: "Thing") -> bool:
        is_near = math.hypot(self.x_m - other.x_m, self.z_m - other.z_m) < _SAME_THING_M
        return is_near and self.cue is other.cue and self.reason in (other.reason, Reason.PASSING)


class News:
    def __init__(self) -> None:
        self._told: list[tuple[Thing, float, float]] = []  # with when it was told, and when last seen

    def follow(self, things: list[Thing], t_s: float) -> None:
        """A wall that runs on, or someone who walks ahead, is not news again with every step."""
        self._told = [
            next(
                ((replace(old, x_m=new.x_m, z_m=new.z_m), told_s, t_s) for new in things if old.is_same(new)),
                (old, told_s, seen_s),
            )
            for old, told_s, seen_s in self._told
            if t_s - seen_s < _LOST_S
        ]

    def is_news(self, thing: Thing, t_s: float) -> bool:
        return not any(
            thing.is_same(old) or t_s - told_s < (_SAME_KIND_S if thing.reason is old.reason else _BETWEEN_S)
            for old, told_s, _ in self._told
            if old.has_side or not thing.has_side or t_s - told_s < _BETWEEN_S
        )

    def tell(self, thing: Thing, t_s: float) -> None:
        self._told.append((thing, t_s, t_s))
