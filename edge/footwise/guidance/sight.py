"""Whether the witnesses can see. "On course" needs both of them."""

import math

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.guidance.corridor import PROOF_S
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg
from footwise.projection import visible_ground_m
from footwise.records import Motion, Scene

_SCENE_STALE_S = 0.75  # longer than the gap between scenes at rest
_SCREENED_FOR_S = 2.0
_MOTION_LOST_S = 0.4
_GROUND_DUE_M = 3.5  # walked; with no ground plane by then, the wearer is told
_STEP_SEEN_FROM_M = 1.0  # a step shows only by the ground beyond it
_POINTS_UP_FROM_M, _POINTS_UP_UNTIL_M = 9.0, 8.0  # to the nearest ground; there a crate passes for paving
_MOST_ROLL_DEG = 20.0
_ASIDE_DEG = 10.0  # beyond the picture's edge
_GLANCE_S = 1.5  # for this long, the map's proof holds while the head is turned to listen


class SightCheck:
    def __init__(self) -> None:
        self._points_up = False
        self._tracked_s = self._screened_s = self._ahead_s = -math.inf
        self._has_measured = False

    def note_screen(self, t_s: float) -> None:
        """Something fixed to the wearer is in the view, and the network may take it for ground."""
        self._screened_s = t_s

    def problem(self, motion: Motion, walk: Walk, scene: Scene | None, camera: Camera) -> Reason | None:
        """Call on every frame."""
        t_s, pose = motion.t_s, motion.pose
        if motion.tracked:
            self._tracked_s = t_s
        self._has_measured |= motion.ground_measured
        is_starting = not self._has_measured and walk.walked_m < _GROUND_DUE_M
        nearest_m, farthest_m = visible_ground_m(camera, pose)
        self._points_up = nearest_m > (_POINTS_UP_UNTIL_M if self._points_up else _POINTS_UP_FROM_M)
        if scene is not None and scene.problem is Reason.BAD_FEATURES:
            return scene.problem
        if t_s - self._screened_s < _SCREENED_FOR_S:
            return Reason.COVERED
        if (
            farthest_m < PROOF_S * walk.pace_mps + _STEP_SEEN_FROM_M
            or self._points_up
            or abs(pose.roll_deg) > _MOST_ROLL_DEG
        ):
            return Reason.TILTED
        if (
            not walk.is_walking
            or abs(wrap_deg(walk.bearing_deg - pose.yaw_deg)) < camera.hfov_deg / 2 + _ASIDE_DEG
        ):
            self._ahead_s = t_s
        if t_s - self._ahead_s > _GLANCE_S:
            return Reason.LOOKING_AWAY
        if not motion.ground_measured:  # a wall can look like paving, and a drop like level ground
            return Reason.STARTING if is_starting else Reason.NO_MOTION
        if t_s - self._tracked_s > _MOTION_LOST_S:
            return Reason.NO_MOTION
        return Reason.NO_PATH if scene is None or t_s - scene.t_s > _SCENE_STALE_S else None
