"""Telling the path's end from a poor view of it: a real end stays put as the wearer nears it."""

import math

from footwise.guidance.course import Aim
from footwise.guidance.walk import Walk
from footwise.guidance.ways import Ways

_SAME_END_M = 0.6
_WALKED_TOWARDS_M = 0.5
_FIRST_SEEN_M = 3.0  # one that appears nearer, all at once, is the path lost from sight
_FORGET_S = 0.5


class PathEnd:
    def __init__(self) -> None:
        self._place_m = (math.inf, math.inf)
        self._first_seen_m = 0.0
        self._seen_at_s = -math.inf

    def distance_m(self, t_s: float, walk: Walk, ways: Ways, aim: Aim | None) -> float:
        """To where both the wearer's way and the best way leave the path; infinite until confirmed."""
        way = ways.index_of(walk.bearing_deg)
        if aim is not None:
            way = max(way, ways.index_of(aim.bearing_deg), key=lambda index: ways.edge_m[index])
        edge_m = float(ways.edge_m[way])
        if edge_m == math.inf:
            return edge_m
        expected_m = math.dist(self._place_m, (ways.x_m, ways.z_m))
        if abs(edge_m - expected_m) > _SAME_END_M or t_s - self._seen_at_s > _FORGET_S:
            self._first_seen_m = expected_m = edge_m
        # Mostly the old place, so that an edge that keeps its distance is never confirmed.
        self._place_m, self._seen_at_s = ways.place_m(way, 0.8 * expected_m + 0.2 * edge_m), t_s
        is_confirmed = self._first_seen_m >= max(edge_m + _WALKED_TOWARDS_M, _FIRST_SEEN_M)
        return edge_m if is_confirmed else math.inf
