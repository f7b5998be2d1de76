"""When to stop, which side is free, and when the way has cleared."""

import math
from collections.abc import Sequence
from dataclasses import replace

from footwise.cues import CUE_RULES, CueKind, Reason
from footwise.guidance.arbiter import Call
from footwise.guidance.course import Aim
from footwise.guidance.ground_map import GroundMap
from footwise.guidance.walk import Walk, contact_s
from footwise.pose import wrap_deg
from footwise.records import Hazard

_HOLD_MARGIN = 1.2  # a stop lasts until the way is this much clearer than what began it
_CLEAR_AFTER_S = 0.6
_TURNED_AWAY_DEG = 50.0  # standing, a smaller turn may be the head's alone
_GLANCING_DEG = 40.0  # a wall or kerb met at less than this is steered away from
_GLANCING_S = 0.8
_HALT_FIRST_S = 0.7  # this near, a free side would be walked before it is faced
_FREE_BEYOND_M = 1.2  # a free side leads at least this far past what is in the way
_EDGE_AHEAD_S = 3.2
_EDGE_AGAIN_S = 4.0
_END_AHEAD_S = 2.2
_END_GONE_S = 1.0
_END_TOLD_S = 5.0  # then the aid is only unsure: the wearer may mean to go on over the new surface


class Warnings:
    def __init__(self, warning_s: float, half_width_m: float) -> None:
        self._warning_s = warning_s
        self._half_width_m = half_width_m
        self.stop: Call | None = None
        self._stopped: Walk | None = None  # how they were walking when the stop came
        self._clears_at_s = self._edge_at_s = self._end_seen_s = -math.inf
        self._end_told_s = math.inf
        self.is_before_told_end = False  # its stop has lapsed, but nothing may say "go"

    def update(
        self,
        t_s: float,
        walk: Walk,
        hazards: Sequence[Hazard],
        aim: Aim | None,
        end_m: float,
        ground: GroundMap,
    ) -> Call | None:
        """Renew `stop`, and return a once-only cue if one is due. The path ends `end_m` ahead."""
        if end_m < math.inf:
            self._end_seen_s = t_s
        elif t_s - self._end_seen_s > _END_GONE_S:
            self._end_told_s = math.inf
        self.is_before_told_end = t_s - self._end_told_s >= _END_TOLD_S
        threat = self._nearest_hazard(walk, hazards, aim, ground) or self._end(t_s, walk, end_m)
        if threat is not None:
            left_s, reason = threat
            if self._stopped is None or walk.is_walking:
                self._stopped = replace(walk, speed_mps=max(walk.pace_mps, (self._stopped or walk).pace_mps))
            is_free = aim is not None and aim.reach_m > left_s * self._stopped.pace_mps + _FREE_BEYOND_M
            is_free &= left_s > _HALT_FIRST_S or not walk.is_walking
            free_deg = aim.bearing_deg if aim and is_free and reason is not Reason.PATH_ENDS else None
            urgency = max(1 - left_s / self._warning_s, 0.0) if walk.is_walking else 0.0
            hold_s = _CLEAR_AFTER_S if self.stop else CUE_RULES[CueKind.STOP].minimum_s
            self._clears_at_s = max(self._clears_at_s, t_s + hold_s)
            self.stop = Call(CueKind.STOP, free_deg, urgency, reason)
        elif self.stop and t_s > self._clears_at_s:
            # Losing sight of a thing does not clear it, and nor does turning from it or tiring of it.
            is_clear = aim is not None and not self.is_before_told_end and not self._has_turned_away(walk)
            self.stop = self._stopped = None
            return Call(CueKind.CLEAR) if is_clear else None
        if end_m < _EDGE_AHEAD_S * walk.pace_mps:
            is_new, self._edge_at_s = t_s - self._edge_at_s > _EDGE_AGAIN_S, t_s
            if is_new:
                return Call(CueKind.EDGE, walk.bearing_deg, reason=Reason.PATH_EDGE)
        return None

    def is_ending(self, t_s: float) -> bool:
        """Whether the end that an edge cue announced still lies just ahead."""
        return t_s - self._edge_at_s < _END_GONE_S

    def _nearest_hazard(
        self, walk: Walk, hazards: Sequence[Hazard], aim: Aim | None, ground: GroundMap
    ) -> tuple[float, Reason] | None:
        walks, margin = [walk], 1.0
        if stopped := self._stopped:
            # Neither halting nor turning the head to listen makes the way clear.
            walks, margin = [replace(walk, speed_mps=max(walk.speed_mps, stopped.speed_mps))], _HOLD_MARGIN
            if not walk.is_walking and not self._has_turned_away(walk):
                walks.append(replace(stopped, pose=walk.pose))
        threats = []
        for hazard in hazards:
            for going in walks:
                left_s = contact_s(hazard, going, self._half_width_m * margin)
                if left_s >= self._warning_s * margin:
                    continue
                if aim and _is_glancing(hazard, walk, aim, ground):
                    left_s = contact_s(hazard, going, self._half_width_m / 2)
                    if left_s >= _GLANCING_S:
                        continue
                threats.append((left_s, hazard.kind))
        return min(threats, default=None)

    def _has_turned_away(self, walk: Walk) -> bool:
        if walk.is_walking or self._stopped is None:
            return False
        return abs(wrap_deg(walk.bearing_deg - self._stopped.bearing_deg)) > _TURNED_AWAY_DEG

    def _end(self, t_s: float, walk: Walk, end_m: float) -> tuple[float, Reason] | None:
        left_s = end_m / (self._stopped or walk).pace_mps
        if left_s >= _END_AHEAD_S * (_HOLD_MARGIN if self.stop else 1):
            return None
        self._end_told_s = min(self._end_told_s, t_s)
        return (left_s, Reason.PATH_ENDS) if t_s - self._end_told_s < _END_TOLD_S else None


def _is_glancing(hazard: Hazard, walk: Walk, aim: Aim, ground: GroundMap) -> bool:
    """Whether the wearer is only drifting towards the side of the path, which steering puts right."""
    pose, turn_deg = walk.pose, wrap_deg(aim.bearing_deg - walk.bearing_deg)
    # They drift one way off the path's line, and the aim leads back.
    along_deg = walk.bearing_deg + turn_deg / 2
    return (
        abs(turn_deg) < _GLANCING_DEG
        and aim.reach_m > math.hypot(hazard.x_m - pose.x_m, hazard.z_m - pose.z_m) + _FREE_BEYOND_M / 2
        and ground.lines_the_path(hazard, pose, along_deg)
    )
