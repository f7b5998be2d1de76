"""Perfect cues, from the truth. A walker who fails with these has been set an unfair course."""

import math

from footwise.cues import Cue, CueKind, Mode, Reason
from footwise.guidance.arbiter import Arbiter, Call
from footwise.pose import wrap_deg
from footwise_tools.simulator.wearer.looking import GazeHistory
from footwise_tools.simulator.world.plan import Ending, Obstacle, Plan
from footwise_tools.simulator.world.truth import (
    BODY_RADIUS_M,
    Stance,
    bearing_to_deg,
    gap_m,
    seconds_to,
    things_to_see,
)

_WARNING_S = 2.4
_TOO_LATE_TO_STEER_S = 1.8
_AIM_M = 2.2
_ANTICIPATION_S = 0.9  # turns for a bend this early, to make up for the walker's lag
_DEAD_ZONE_DEG = 6.0
_FULL_URGENCY_DEG = 20.0
_PASSING_FROM_M = 5.5
_MARGIN_M = 0.1
_NOTICE_M = 3.0
_STOP_REASONS = {
    Ending.WALL: Reason.OBSTACLE,
    Ending.STAIRS_UP: Reason.RISE,
    Ending.FLUSH_KERB: Reason.PATH_ENDS,
}


class Oracle:
    def __init__(self, plan: Plan, mode: Mode, hfov_deg: float) -> None:
        self._plan, self._mode, self._hfov_deg = plan, mode, hfov_deg
        self._arbiter, self._history = Arbiter(), GazeHistory()
        self._steering = self._stopped = False
        self._noticed: set[Obstacle] = set()
        self._pointed: set[int | None] = set()

    def cue(self, stance: Stance, covered: bool, gaze_deg: float) -> Cue:
        aim_deg = self._aim_deg(stance)
        error_deg = abs(wrap_deg(aim_deg - stance.bearing_deg))
        self._steering = error_deg > _DEAD_ZONE_DEG / (2 if self._steering else 1)
        calls = [Call(CueKind.NONE)]
        if self._steering:
            calls.append(Call(CueKind.STEER, aim_deg, min(error_deg / _FULL_URGENCY_DEG, 1.0)))
        if covered:
            calls.append(Call(CueKind.UNSURE, reason=Reason.COVERED))
        stop = self._stop(stance, aim_deg)
        if stop or self._stopped:
            calls.append(stop or Call(CueKind.CLEAR))
        self._stopped = stop is not None
        if self._arbiter.is_free_for(CueKind.NOTICE) and not stop:
            calls += self._notices(stance)
        missed = self._missed(stance, gaze_deg) if self._mode is Mode.LOOK else None
        if missed:
            calls = [
                Call(CueKind.LOOK, missed[1]),
                *(call for call in calls if call.kind is not CueKind.STEER),
            ]
        cue = self._arbiter.choose(calls, stance.t_s, stance.head_deg)
        if missed and cue.kind is CueKind.LOOK:
            self._pointed.add(missed[0])
        return cue

    def _aim_deg(self, stance: Stance) -> float:
        plan, lane_m, aim_m = self._plan, 0.0, _AIM_M
        for obstacle in plan.obstacles:
            ahead_m = obstacle.along_m - stance.along_m
            if not obstacle.moves and -0.6 < ahead_m < _PASSING_FROM_M:
                lane_m, aim_m = self._lane_past_m(obstacle), min(max(ahead_m / 2, 1.2), _AIM_M)
        route_deg = plan.route.bearing_deg(stance.along_m + _ANTICIPATION_S * stance.speed_mps)
        return route_deg + math.degrees(math.atan2(lane_m - stance.across_m, aim_m))

    def _lane_past_m(self, obstacle: Obstacle) -> float:
        """Where to pass: on the roomier side, midway between touching the obstacle and leaving the path."""
        side = -math.copysign(1, obstacle.across_m)
        nearest_m = obstacle.half_width_m - abs(obstacle.across_m) + BODY_RADIUS_M
        return side * (nearest_m + self._plan.width_m / 2) / 2 if nearest_m > -0.3 else 0.0

    def _stop(self, stance: Stance, aim_deg: float) -> Call | None:
        plan = self._plan
        warning_m = _WARNING_S * plan.pace_mps
        if plan.ending is not Ending.OPEN and plan.length_m - stance.along_m < warning_m:
            return Call(CueKind.STOP, reason=_STOP_REASONS.get(plan.ending, Reason.DROP))
        for obstacle in plan.obstacles:
            if obstacle.is_passer_by:
                halts = not obstacle.gives_way(stance.t_s + _WARNING_S) or not obstacle.gives_way(stance.t_s)
                if halts and gap_m(obstacle, stance, 3 * _MARGIN_M) < warning_m:
                    return Call(CueKind.STOP, reason=Reason.PERSON)
            elif obstacle.moves:
                halted = obstacle.speed_mps(stance.t_s) < plan.pace_mps / 2
                if halted and gap_m(obstacle, stance, plan.width_m) < warning_m:
                    return Call(CueKind.STOP, reason=Reason.OBSTACLE)
            elif seconds_to(plan, stance, gap_m(obstacle, stance, _MARGIN_M)) < _TOO_LATE_TO_STEER_S:
                return Call(CueKind.STOP, aim_deg, reason=Reason.OBSTACLE)
        return None

    def _notices(self, stance: Stance) -> list[Call]:
        """The first passer-by or overhang that is near and has not been mentioned, if there is one."""
        for obstacle in self._plan.obstacles:
            is_ahead = obstacle.along_at_m(stance.t_s) > stance.along_m
            is_near = obstacle.distance_m(stance.along_m, stance.across_m, stance.t_s) < _NOTICE_M
            if (
                (obstacle.is_passer_by or obstacle.bottom_m)
                and is_ahead
                and is_near
                and obstacle not in self._noticed
            ):
                self._noticed.add(obstacle)
                reason = Reason.PERSON if obstacle.is_passer_by else Reason.HEAD_HEIGHT
                return [Call(CueKind.NOTICE, bearing_to_deg(self._plan, obstacle, stance), reason=reason)]
        return []

    def _missed(self, stance: Stance, gaze_deg: float) -> tuple[int | None, float] | None:
        """A thing to point at, and its bearing. The perfect guide knows where the eyes point."""
        things = things_to_see(self._plan, stance, self._hfov_deg)
        self._pointed &= things.keys()
        missed = self._history.missed(stance.t_s, gaze_deg, things) - self._pointed
        return next((item for item in things.items() if item[0] in missed), None)
