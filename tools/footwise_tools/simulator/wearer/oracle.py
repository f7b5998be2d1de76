"""Perfect cues, from the truth. A walker who fails with these has been set an unfair course."""

import math
from dataclasses import replace

from footwise.cues import CUE_RULES, FALLS, Cue, CueKind, Mode, Reason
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
_LAST_MOMENT_S = 1.2  # for a stop at what a cane would find
_WALKING_MPS = 0.2
_AIM_M = 2.2
_ANTICIPATION_S = 0.9  # turns for a bend this early, to make up for the walker's lag
_DEAD_ZONE_DEG = 6.0
_FULL_URGENCY_DEG = 20.0
_PASSING_FROM_M = 5.5
_MARGIN_M = 0.1
_NOTICE_M = 4.0
_ENDINGS = {
    Ending.WALL: (Reason.OBSTACLE, "Wall."),
    Ending.STAIRS_UP: (Reason.RISE, "Stairs up."),
    Ending.STAIRS_DOWN: (Reason.STAIRS, "Stairs down."),
    Ending.PLATFORM_EDGE: (Reason.DROP, "Drop."),
    **dict.fromkeys((Ending.KERB_DOWN, Ending.DROPPED_KERB, Ending.FLUSH_KERB), (Reason.ROAD, "Road.")),
}
_FOUND_BY_CANE = (Ending.WALL, Ending.STAIRS_UP)


class Oracle:
    """It works out each cue with bearings in the world, and turns them to the head last."""

    def __init__(self, plan: Plan, mode: Mode, hfov_deg: float) -> None:
        self._plan, self._mode, self._hfov_deg = plan, mode, hfov_deg
        self._history, self._last = GazeHistory(), Cue(CueKind.NEUTRAL, 0.0)
        self._steering = False
        self._waited_for: set[Obstacle] = set()  # people who stand in the way get one stop
        self._noticed: set[object] = set()
        self._pointed: set[int | None] = set()

    def cue(self, stance: Stance, covered: bool, gaze_deg: float) -> Cue:
        look = self._look(stance, gaze_deg) if self._mode is Mode.LOOK else None
        cue = look or self._in_the_world(stance, covered)
        is_new = cue.kind is not self._last.kind or CUE_RULES[cue.kind].repeat_s is None
        direction_deg = None if cue.direction_deg is None else wrap_deg(cue.direction_deg - stance.head_deg)
        self._last = replace(cue, serial=self._last.serial + is_new, direction_deg=direction_deg)
        return self._last

    def _in_the_world(self, stance: Stance, covered: bool) -> Cue:
        t_s, aim_deg = stance.t_s, self._aim_deg(stance)
        stop = self._stop(stance, aim_deg)
        if stance.speed_mps < _WALKING_MPS:
            reason = stop.reason if stop and stop.reason in FALLS else None
            return Cue(CueKind.NEUTRAL, t_s, reason=reason, quiet=reason is not None)
        if warning := stop or self._notice(stance):
            return warning
        if covered:
            return Cue(CueKind.UNSURE, t_s, reason=Reason.COVERED)
        if self._plan.ending is not Ending.OPEN and self._plan.length_m - stance.along_m < _NOTICE_M:
            return Cue(CueKind.NEUTRAL, t_s)
        error_deg = abs(wrap_deg(aim_deg - stance.bearing_deg))
        self._steering = error_deg > _DEAD_ZONE_DEG / (2 if self._steering else 1)
        if self._steering:
            return Cue(CueKind.STEER, t_s, 0, aim_deg, min(error_deg / _FULL_URGENCY_DEG, 1.0))
        return Cue(CueKind.NONE, t_s)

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

    def _stop(self, stance: Stance, aim_deg: float) -> Cue | None:
        plan, t_s = self._plan, stance.t_s
        if plan.ending is not Ending.OPEN:
            within_s = _LAST_MOMENT_S if plan.ending in _FOUND_BY_CANE else _WARNING_S
            if plan.length_m - stance.along_m < within_s * plan.pace_mps:
                reason, words = _ENDINGS[plan.ending]
                return Cue(CueKind.STOP, t_s, reason=reason, words=words)
        for obstacle in plan.obstacles:
            if obstacle.is_passer_by:
                stands = not obstacle.gives_way(t_s + _WARNING_S) or not obstacle.gives_way(t_s)
            else:
                stands = obstacle.speed_mps(t_s) < plan.pace_mps / 2
            within_s = _WARNING_S if obstacle.bottom_m else _LAST_MOMENT_S
            is_near = seconds_to(plan, stance, gap_m(obstacle, stance, _MARGIN_M)) < within_s
            if not stands:
                self._waited_for.discard(obstacle)
            elif obstacle.moves and stance.speed_mps < _WALKING_MPS:
                self._waited_for.add(obstacle)
            if stands and is_near and obstacle not in self._waited_for:
                reason, words = _name(obstacle)
                way_deg = None if obstacle.moves else aim_deg
                return Cue(CueKind.STOP, t_s, 0, way_deg, reason=reason, words=words)
        return None

    def _notice(self, stance: Stance) -> Cue | None:
        """The first thing that is near and has not been mentioned, if there is one."""
        plan, along_m = self._plan, stance.along_m
        things: list[tuple[object, float, float, Reason, str]] = [
            (one, one.along_at_m(stance.t_s), bearing_to_deg(plan, one, stance), *_name(one))
            for one in plan.obstacles
            if abs(one.across_at_m(stance.t_s)) < plan.width_m / 2 and self._mode is not Mode.LOOK
        ]
        if plan.ending in _FOUND_BY_CANE:
            things.append((plan.ending, plan.length_m, stance.bearing_deg, *_ENDINGS[plan.ending]))
        if corner := plan.route.corner:
            words = f"Wall. Open on the {'right' if corner[1] > 0 else 'left'}."
            things.append((corner, corner[0] + plan.width_m, stance.bearing_deg, Reason.OBSTACLE, words))
        for thing, at_m, bearing_deg, reason, words in things:
            if 0 < at_m - along_m < _NOTICE_M and thing not in self._noticed:
                self._noticed.add(thing)
                return Cue(CueKind.NOTICE, stance.t_s, 0, bearing_deg, reason=reason, words=words)
        return None

    def _look(self, stance: Stance, gaze_deg: float) -> Cue | None:
        """The perfect guide knows where the eyes point."""
        things = things_to_see(self._plan, stance, self._hfov_deg)
        self._pointed &= things.keys()
        missed = self._history.missed(stance.t_s, gaze_deg, things) - self._pointed
        for thing, bearing_deg in things.items():
            if thing in missed:
                self._pointed.add(thing)
                return Cue(CueKind.LOOK, stance.t_s, 0, bearing_deg)
        return None


def _name(obstacle: Obstacle) -> tuple[Reason, str]:
    if obstacle.bottom_m:
        return Reason.HEAD_HEIGHT, "Head height."
    return (Reason.PERSON, "Person.") if obstacle.name == "person" else (Reason.OBSTACLE, "Obstacle.")
