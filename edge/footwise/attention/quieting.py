"""A stop that the wearer has acknowledged becomes a soft reminder, until something changes."""

import math
from dataclasses import replace

from footwise.cues import FALLS, Cue, CueKind, Reason
from footwise.guidance.corridor import Hit
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg

HEARD_S = 1.0  # a press that comes sooner was begun before the stop, and meant something else
_MOVED_M = 0.4  # by the wearer, or by the thing towards them
_TURNED_DEG = 45.0
LONGEST_S = 30.0  # close to a plain wall, a step forward cannot be measured


class Quieting:
    def __init__(self) -> None:
        self._acknowledged: tuple[Walk, Hit | None] | None = None
        self._playing: tuple[int, Reason | None] | None = None
        self._since_s = -math.inf

    def apply(self, cue: Cue, acknowledges: bool, walk: Walk, hit: Hit | None) -> Cue:
        """Call on every frame. The cue stays a stop: only its sound changes."""
        if cue.kind is not CueKind.STOP:
            return cue
        if (cue.serial, cue.reason) != self._playing:
            self._playing, self._since_s, self._acknowledged = (cue.serial, cue.reason), cue.t_s, None
        if acknowledges and cue.can_be_quieted and cue.t_s - self._since_s >= HEARD_S:
            self._acknowledged = walk, hit
        if self._acknowledged and _has_changed(*self._acknowledged, walk, hit):
            self._acknowledged = None
        return replace(cue, quiet=True) if self._acknowledged else cue


def _has_changed(old_walk: Walk, old_hit: Hit | None, walk: Walk, hit: Hit | None) -> bool:
    return (
        (hit is not None and (old_hit is None or hit.ahead_m < old_hit.ahead_m - _MOVED_M))
        or (hit is not None and hit.reason in FALLS)
        or walk.walked_m - old_walk.walked_m > _MOVED_M
        or abs(wrap_deg(walk.pose.yaw_deg - old_walk.pose.yaw_deg)) > _TURNED_DEG
        or walk.t_s - old_walk.t_s > LONGEST_S
    )
