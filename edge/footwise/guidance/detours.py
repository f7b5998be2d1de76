"""Ways past a trouble. Each is proven, so no steer leads onto ground that was not seen to be walkable."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from footwise.cues import Reason
from footwise.guidance.ways import DOUBTFUL, LIKELY, SURE, Lookout, Trouble
from footwise.mapping.edges import LANE
from footwise.motion.geometry import Floats
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg

PROOF_S = 2.0  # "on course" and a steer need this much of the walk proven
_TURNS_DEG = np.linspace(-48, 48, 33)
_PAST_M = 0.8  # beyond the trouble, or a way only runs along its face
_REJOIN_M = 1.5  # a way back to the path may begin with a shoulder over its edge for this far
_BERTH_WAYS = 3  # to either side; people follow a steer only roughly
_BENDS_DEG, _BENDS_BEFORE_M = np.array([-85.0, -60, 60, 85]), (0.6, 0.9, 1.2)
_BEND_SEEN_M, _BEND_CLEAR_M = 0.6, 2.2  # little shows round a corner, but the side of a dead end does
_WORTH_DEG_PER_M = 12.0  # the further turn that a metre of proven way, or a way of berth, is worth

WayWorth = Callable[[Floats], Floats]
"""What the way along each bearing gains, in metres. It orders the proven ways, and can add none."""


def detour_deg(
    lookout: Lookout, walk: Walk, bearing_deg: float, trouble: Trouble, aimed_deg: float, worth_m: WayWorth
) -> float | None:
    """The best straight way past the trouble on a bearing. Those near `aimed_deg` are preferred."""
    bearings_deg = bearing_deg + _TURNS_DEG
    proven_m = lookout.reach_m(walk.pose, bearings_deg, DOUBTFUL, _REJOIN_M).min(axis=0)
    past_m = proven_m * np.cos(np.radians(_TURNS_DEG)) - trouble.ahead_m
    is_open = (past_m > _PAST_M) & (proven_m >= PROOF_S * walk.pace_mps)
    berth = np.convolve(is_open, np.ones(2 * _BERTH_WAYS + 1), "same") / _BERTH_WAYS
    if trouble.reason in (Reason.DROP, Reason.HEAD_HEIGHT):  # these may run on past what was found of them
        is_open &= (berth > 2) & (np.abs(_TURNS_DEG) < math.degrees(math.atan(LANE)))
    gain_deg = _WORTH_DEG_PER_M * (2 * berth + np.minimum(past_m, 2) / 2 + worth_m(bearings_deg))
    cost_deg = np.abs(_TURNS_DEG) + np.abs(wrap_deg(bearings_deg - aimed_deg)) / 2 - gain_deg
    return float(bearings_deg[np.where(is_open, cost_deg, math.inf).argmin()]) if is_open.any() else None


def bend_deg(lookout: Lookout, walk: Walk, trouble: Trouble) -> float | None:
    """The bearing in which the way goes on, if it bends just short of the trouble, as at a corner."""
    bearings_deg, best_m = walk.bearing_deg + _BENDS_DEG, np.zeros(len(_BENDS_DEG))
    for before_m in _BENDS_BEFORE_M:
        x_m, z_m = walk.pose.place_m(walk.bearing_deg, 0.0, max(trouble.ahead_m - before_m, 0.0))
        seen_m, clear_m = lookout.reach_m(replace(walk.pose, x_m=x_m, z_m=z_m), bearings_deg, SURE)
        best_m = np.maximum(best_m, seen_m * (clear_m > _BEND_CLEAR_M))
    return float(bearings_deg[best_m.argmax()]) if best_m.max() > _BEND_SEEN_M else None


def goal_way_deg(
    lookout: Lookout, walk: Walk, goal_deg: float, near_m: float, aimed_deg: float, worth_m: WayWorth
) -> float | None:
    """A goal only chooses among ways that the risk allows. A taught walk may have crossed grass or gravel."""
    troubles = lookout.way(walk.pose, goal_deg).troubles(LIKELY, near_m)
    way_deg = detour_deg(lookout, walk, goal_deg, troubles[0], aimed_deg, worth_m) if troubles else None
    return (
        goal_deg if way_deg is None and all(one.reason is Reason.PATH_ENDS for one in troubles) else way_deg
    )
