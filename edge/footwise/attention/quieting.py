"""A stop that the wearer has acknowledged becomes a soft reminder, until something changes."""

from dataclasses import replace

from footwise.cues import Cue
from footwise.guidance.corridor import Hit
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg

_MOVED_M = 0.4  # by the wearer, or by the thing towards them
_TURNED_DEG = 45.0
LONGEST_S = 30.0  # close to a plain wall, a step forward cannot be measured


class Quieting:
    def __init__(self) -> None:
        self._acknowledged: tuple[Cue, Walk, Hit | None] | None = None

    def apply(self, cue: Cue, acknowledges: bool, walk: Walk, hit: Hit | None) -> Cue:
        """Call on every frame. The cue stays a stop: only its sound changes."""
        if acknowledges and cue.can_be_quieted:
            self._acknowledged = cue, walk, hit
        if self._acknowledged and _has_changed(*self._acknowledged, cue, walk, hit):
            self._acknowledged = None
        return replace(cue, quiet=True) if self._acknowledged else cue


def _has_changed(
    old_cue: Cue, old_walk: Walk, old_hit: Hit | None, cue: Cue, walk: Walk, hit: Hit | None
) -> bool:
    return (
        (cue.serial, cue.reason) != (old_cue.serial, old_cue.reason)
        or (hit is not None and (old_hit is None or hit.ahead_m < old_hit.ahead_m - _MOVED_M))
        or walk.walked_m - old_walk.walked_m > _MOVED_M
        or abs(wrap_deg(walk.bearing_deg - old_walk.bearing_deg)) > _TURNED_DEG
        or walk.t_s - old_walk.t_s > LONGEST_S
    )
