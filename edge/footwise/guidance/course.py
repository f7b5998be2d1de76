"""Where the wearer means to go: straight on, unless the path bends or they choose otherwise."""

import math
from dataclasses import dataclass

import numpy as np

from footwise.guidance.ways import RANGES_M, Ways
from footwise.pose import wrap_deg

_AIM_AHEAD_S = 2.2
_NEAREST_AIM_M = 2.4
_TURN_COST_PER_DEG = 0.003  # in a way's worth: higher goes straighter, lower keeps nearer the middle
_DITHER_COST_PER_DEG = 0.001  # keeps to one side of an obstacle once that side is chosen
_ENDING_TURN_COST_PER_DEG = 0.015
_LEADS_PAST_M = 3.7
_LEADS_ON_M = 4.8
_LEAST_REACH_M = 2.1  # a shorter way is no way on
_FOLLOW_S = 1.5  # how quickly a bend becomes the new straight on
_TURNED_DEG = 22.0  # twice as far as walkers turn their heads to listen
_TURNED_AWAY_DEG = 50.0  # nobody veers this far by accident
_GAZE_HELD_S = 1.8
_WALK_HELD_S = 2.5
_BRANCH_REACH_M = 5.0


@dataclass(frozen=True, slots=True)
class Aim:
    """A spot of seen path in the world's frame."""

    x_m: float
    z_m: float
    bearing_deg: float
    reach_m: float  # as far as this way has been seen to be path; what is unseen is never called free


class Course:
    def __init__(self, bearing_deg: float) -> None:
        self.bearing_deg = bearing_deg
        self._aimed_deg = bearing_deg
        self._gaze_turned_s = 0.0
        self._walk_turned_s = 0.0

    def heed(self, ways: Ways, elapsed_s: float, walk_deg: float, gaze_deg: float | None) -> None:
        """Take up a branch that the wearer keeps looking or walking along."""
        gazes_along_branch = gaze_deg is not None and self._is_branch(ways, gaze_deg)
        self._gaze_turned_s = self._gaze_turned_s + elapsed_s if gazes_along_branch else 0.0
        self._walk_turned_s = self._walk_turned_s + elapsed_s if self._is_branch(ways, walk_deg) else 0.0
        has_turned_away = abs(wrap_deg(walk_deg - self.bearing_deg)) > _TURNED_AWAY_DEG
        if gaze_deg is not None and self._gaze_turned_s > _GAZE_HELD_S:
            self.bearing_deg = gaze_deg
        elif has_turned_away or self._walk_turned_s > _WALK_HELD_S:
            self.bearing_deg = walk_deg

    def aim(self, ways: Ways, elapsed_s: float, speed_mps: float, is_passing: bool) -> Aim | None:
        """The best way that has been seen to be path, or None. The course bends after it."""
        usable = ways.seen_beyond(_LEAST_REACH_M)
        if not usable.any():
            return None
        if is_passing and (leads_past := ways.seen_beyond(_LEADS_PAST_M)).any():
            usable = leads_past
        turn_deg = (ways.bearings_deg - self.bearing_deg + 180) % 360 - 180
        dither_deg = turn_deg - wrap_deg(self._aimed_deg - self.bearing_deg)
        # Before an end, the longest way leads only to a corner: worth no turn, unless to pass an obstacle.
        leads_on = is_passing or bool((ways.edge_m[usable] > _LEADS_ON_M).any())
        turn_cost_per_deg = _TURN_COST_PER_DEG if leads_on else _ENDING_TURN_COST_PER_DEG
        cost = turn_cost_per_deg * np.abs(turn_deg) + _DITHER_COST_PER_DEG * np.abs(dither_deg)
        way = int(np.where(usable, ways.worth - cost, -np.inf).argmax())
        straight_on = ways.index_of(self.bearing_deg)
        if usable[straight_on] and not is_passing and ways.is_ample(straight_on):
            way = straight_on
        if not leads_on and abs(turn_deg[way]) > _TURNED_DEG:
            return None
        self._aimed_deg = float(ways.bearings_deg[way])
        if not is_passing:  # a detour is not the new straight on
            self.bearing_deg += float(turn_deg[way]) * -math.expm1(-elapsed_s / _FOLLOW_S)

        seen_m = RANGES_M[ways.on_path[way]]
        range_m = float(seen_m[np.abs(seen_m - max(_AIM_AHEAD_S * speed_mps, _NEAREST_AIM_M)).argmin()])
        return Aim(*ways.place_m(way, range_m), self._aimed_deg, float(seen_m[-1]))

    def _is_branch(self, ways: Ways, bearing_deg: float) -> bool:
        if abs(wrap_deg(bearing_deg - self.bearing_deg)) < _TURNED_DEG:
            return False
        return bool(ways.seen_beyond(_BRANCH_REACH_M)[ways.index_of(bearing_deg)])
