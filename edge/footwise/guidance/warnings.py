"""When to stop, which side is free, and when the way has cleared."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from footwise.cues import CueKind, Reason
from footwise.guidance.arbiter import Call
from footwise.guidance.course import Aim
from footwise.guidance.ways import Ways, keep_off_m
from footwise.pose import Pose, wrap_deg
from footwise.records import Hazard

_SETTING_OFF_MPS = 0.7  # someone standing may start at any moment, so they are warned as if walking slowly
_HOLD_MARGIN = 1.15  # a stop lasts until the way is this much clearer than what began it
_CLEAR_AFTER_S = 0.3
_GLANCING_DEG = 30.0  # a kerb met at less than this is steered away from
_GLANCING_S = 0.8
_FREE_REACH_M = 3.0
_EDGE_AHEAD_S = 3.2
_END_AHEAD_S = 1.9
_END_HELD_S = 0.3
_EDGE_AGAIN_S = 4.0


@dataclass(frozen=True, slots=True)
class Walk:
    """The wearer's place and progress."""

    pose: Pose
    bearing_deg: float
    speed_mps: float


def contact_s(hazard: Hazard, walk: Walk, half_width_m: float) -> float:
    """How long until the wearer meets a hazard if both go on as they are."""
    bearing = math.radians(walk.bearing_deg)
    speed_mps = max(walk.speed_mps, _SETTING_OFF_MPS)
    closing_x, closing_z = (
        speed_mps * math.sin(bearing) - hazard.x_mps,
        speed_mps * math.cos(bearing) - hazard.z_mps,
    )
    closing_mps = max(math.hypot(closing_x, closing_z), 1e-6)
    x_m, z_m = hazard.x_m - walk.pose.x_m, hazard.z_m - walk.pose.z_m
    along_m = (x_m * closing_x + z_m * closing_z) / closing_mps
    across_m = (x_m * closing_z - z_m * closing_x) / closing_mps
    radius_m = keep_off_m(hazard, half_width_m)
    if along_m <= 0 or abs(across_m) >= radius_m:
        return math.inf
    return max(along_m - math.sqrt(radius_m**2 - across_m**2), 0.0) / closing_mps


class Warnings:
    def __init__(self, warning_s: float, half_width_m: float) -> None:
        self._warning_s = warning_s
        self._half_width_m = half_width_m
        self.stop: Call | None = None
        self._blocked_at_s = -math.inf
        self._open_at_s = -math.inf
        self._edge_at_s = -math.inf

    def update(
        self, t_s: float, walk: Walk, hazards: Sequence[Hazard], ways: Ways | None, aim: Aim | None
    ) -> Call | None:
        """Renew `stop`, and return a once-only cue if one is due. `ways` is None while the path is unseen."""
        margin = _HOLD_MARGIN if self.stop else 1.0
        ends_in_s = self._path_ends_in_s(walk, ways, aim)
        if ends_in_s > _END_AHEAD_S * margin:
            self._open_at_s = t_s
        threat = self._nearest_hazard(walk, hazards, aim, margin)
        if threat is None and t_s - self._open_at_s >= _END_HELD_S:
            threat = ends_in_s, Reason.PATH_ENDS

        if threat is not None:
            left_s, reason = threat
            urgency = max(1 - left_s / self._warning_s, 0.0) if walk.speed_mps > 0 else 0.0
            free_deg = aim.bearing_deg if aim and aim.reach_m > _FREE_REACH_M else None
            self.stop, self._blocked_at_s = Call(CueKind.STOP, free_deg, urgency, reason), t_s
        elif self.stop and t_s - self._blocked_at_s >= _CLEAR_AFTER_S:
            self.stop = None
            return Call(CueKind.CLEAR)
        if ends_in_s < _EDGE_AHEAD_S:
            is_new, self._edge_at_s = t_s - self._edge_at_s > _EDGE_AGAIN_S, t_s
            if is_new:
                return Call(CueKind.EDGE, walk.bearing_deg, reason=Reason.PATH_EDGE)
        return None

    def _nearest_hazard(
        self, walk: Walk, hazards: Sequence[Hazard], aim: Aim | None, margin: float
    ) -> tuple[float, Reason] | None:
        can_steer_away = (
            aim is not None
            and aim.reach_m > _FREE_REACH_M
            and abs(wrap_deg(aim.bearing_deg - walk.bearing_deg)) < _GLANCING_DEG
        )
        step_warning_s = _GLANCING_S if can_steer_away else self._warning_s
        threats = [
            (left_s, hazard.kind)
            for hazard in hazards
            if (left_s := contact_s(hazard, walk, self._half_width_m * margin))
            < margin * (self._warning_s if hazard.kind is Reason.OBSTACLE else step_warning_s)
        ]
        return min(threats, default=None)

    @staticmethod
    def _path_ends_in_s(walk: Walk, ways: Ways | None, aim: Aim | None) -> float:
        """Time to the end of the path along both the wearer's way and the best way."""
        if ways is None:
            return math.inf
        edge_m = float(ways.edge_m[ways.index_of(walk.bearing_deg)])
        if aim is not None:
            edge_m = max(edge_m, float(ways.edge_m[ways.index_of(aim.bearing_deg)]))
        return edge_m / max(walk.speed_mps, _SETTING_OFF_MPS)
