"""The core's one door to lines and routes: frames and scenes in, a goal out."""

import math
import statistics
from collections import deque
from dataclasses import replace

from footwise.cues import Cue, CueKind, Mode
from footwise.pose import wrap_deg
from footwise.records import Frame, Goal, Motion, PosedScene, Progress
from footwise.routes.announcer import Announcer
from footwise.routes.crossing import Crossing
from footwise.routes.follower import Follower
from footwise.routes.panorama import SceneFeatures
from footwise.routes.stride import StrideMeter

_POINTING_S = 0.5  # the line is where the nose pointed for this long; a press acts about so late
_BLIND_AFTER_S = 0.8  # with no scene; longer than the gap between scenes at rest
_STOP_HEARD_S = 1.0
_NO_PROGRESS = Progress()


class Navigator:
    def __init__(self, with_priority: bool = True, with_rotation: bool = True) -> None:
        self._with_priority, self._with_rotation = with_priority, with_rotation
        self._meter = StrideMeter()
        self._yaws_deg: deque[tuple[float, float]] = deque()
        self._first_s = self._t_s = self._scene_s = math.nan
        self._scene_yaw_deg = self._unstopped_s = 0.0
        self._seen: PosedScene | None = None
        self._crossing: Crossing | None = None
        self._route: tuple[Follower, Announcer] | None = None
        self._line_is_over = False
        self.goal: Goal | None = None
        """None unless a line or a route is being followed."""

    def mode(self, frame: Frame) -> Mode:
        """Call first. A crossing that has ended stays ended, until crossing mode is chosen anew."""
        self._line_is_over &= frame.mode is Mode.CROSSING
        return Mode.WALK if self._line_is_over else frame.mode

    def step(self, frame: Frame, motion: Motion, seen: PosedScene | None) -> None:
        """Call on every frame, with the latest scene."""
        interval_s, self._t_s = frame.t_s - self._t_s, frame.t_s
        self._meter.add(motion)
        self._choose(frame, motion)
        if seen is not None and seen is not self._seen:
            self._see(seen)
        elif self._route and frame.t_s - self._scene_s > _BLIND_AFTER_S:
            self._route[0].place.doubt(interval_s)
        self.goal = self._goal(frame, motion)

    def progress(self, cue: Cue, motion: Motion) -> Progress:
        """Call last. Words wait until a stop has been heard, but not for its end: routes end at doors."""
        if self._crossing is None and self._route is None and not self._line_is_over:
            return _NO_PROGRESS
        if cue.kind is not CueKind.STOP:
            self._unstopped_s = self._t_s
        is_new_stop = cue.kind is CueKind.STOP and self._t_s - self._unstopped_s < _STOP_HEARD_S
        can_speak = not is_new_stop and cue.kind is not CueKind.FAULT
        said, goal_deg, route_s, has_arrived = [], None, None, False
        if self._crossing and (can_speak or self._crossing.is_overdue(self._t_s)):
            said += self._crossing.say(self._t_s)
            self._line_is_over = self._crossing.is_over
        if self._route:
            follower, announcer = self._route
            along_m = follower.place.along_m if follower.place.is_placed else None
            said += announcer.say(self._t_s, along_m, follower.pace_mps) if can_speak else []
            route_s = None if along_m is None else follower.landmarks.shape.time_s(along_m)
            has_arrived = announcer.has_arrived
        if self.goal and self.goal.bearing_deg is not None:
            goal_deg = wrap_deg(self.goal.bearing_deg - motion.pose.yaw_deg)
        if self._route and can_speak:
            off_deg = None
            if goal_deg is not None and motion.heading_deg is not None and cue.kind is not CueKind.STEER:
                off_deg = None if self._crossing else wrap_deg(goal_deg - motion.heading_deg)
            said += self._route[1].point_back(self._t_s, off_deg)
        return Progress(goal_deg, route_s, tuple(said), self._line_is_over, has_arrived)

    def _choose(self, frame: Frame, motion: Motion) -> None:
        t_s, yaw_deg = frame.t_s, motion.pose.yaw_deg
        self._first_s = t_s if math.isnan(self._first_s) else self._first_s
        self._yaws_deg.append((t_s, yaw_deg))
        while t_s - self._yaws_deg[0][0] > _POINTING_S:
            self._yaws_deg.popleft()
        if frame.mode is not Mode.CROSSING:
            self._crossing = None
        elif self._crossing is None and t_s - self._first_s >= _POINTING_S:
            mean_deg = statistics.fmean(wrap_deg(then_deg - yaw_deg) for _, then_deg in self._yaws_deg)
            self._crossing = Crossing(yaw_deg + mean_deg, t_s)
        if frame.route is None:
            self._route = None
        elif self._route is None or self._route[0].landmarks is not frame.route:
            self._route = Follower(frame.route, self._with_priority), Announcer(frame.route)

    def _see(self, seen: PosedScene) -> None:
        self._seen, self._scene_s = seen, seen.scene.t_s
        can_skip = self._route and self._route[0].can_skip(self._scene_s)
        if can_skip and not self._crossing and self._meter.is_tracked:
            return
        (seen, stride), self._scene_yaw_deg = self._meter.take(seen), seen.pose.yaw_deg
        if self._crossing and (features := SceneFeatures.of(seen.scene, self._with_priority)):
            self._crossing.see(seen.scene, features, seen.camera, stride)
        if self._route:
            if not self._with_rotation:
                stride = replace(stride, is_tracked=False, heading_deg=None)
            self._route[0].see(seen, stride)

    def _goal(self, frame: Frame, motion: Motion) -> Goal | None:
        if frame.mode is Mode.CROSSING:
            bearing_deg = self._crossing.line.goal_deg(frame.t_s) if self._crossing else None
            is_turning = False
        elif self._route and not self._route[1].has_arrived:
            bearing_deg, is_turning = self._route[0].goal_deg(frame.t_s), self._route[0].is_turning
        else:
            return None
        if bearing_deg is None or not self._meter.is_tracked or frame.t_s - self._scene_s > _BLIND_AFTER_S:
            return Goal(None)
        if not self._with_rotation:  # so it stays where it was in the picture
            bearing_deg += motion.pose.yaw_deg - self._scene_yaw_deg
        return Goal(bearing_deg, is_turning)
