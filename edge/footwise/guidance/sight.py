"""Whether the witnesses can see. "On course" needs both of them."""

import math

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.guidance.corridor import PROOF_S
from footwise.motion.ground import down_from_horizon
from footwise.motion.walk import Walk
from footwise.pose import Pose, wrap_deg
from footwise.projection import visible_ground_m
from footwise.records import Motion, Scene

_SCENE_STALE_S = 0.75  # longer than the gap between scenes at rest
_SCREENED_FOR_S = 2.0
_MOTION_LOST_S = 0.4
_GROUND_DUE_M = 3.5  # walked; with no ground plane by then, the wearer is told
_STEP_SEEN_FROM_M = 1.0  # a step shows only by the ground beyond it
_POINTS_UP_FROM_M, _POINTS_UP_UNTIL_M = 9.0, 8.0  # to the nearest ground; there a crate passes for paving
_MOST_ROLL_DEG = 20.0
_MOST_LEAN_DEG = 7.0  # of the network's horizon, which shows about two thirds of a true lean
_HORIZON_INSIDE_DEG = 8.0
_HORIZON_AGREES_COS = math.cos(math.radians(14))  # with the ground plane, which may lie on a hill
_HORIZON_OVER_S, _LEAST_HORIZON_SHARE = 1.5, 0.25
_LEAN_OVER_S = 0.8  # a head may lean for a moment
_ASIDE_DEG = 10.0  # beyond the picture's edge
_GLANCE_S = 1.5  # for this long, the map's proof holds while the head is turned to listen


class SightCheck:
    def __init__(self, finds_horizons: bool) -> None:
        self._finds_horizons = finds_horizons
        self._horizon_share = self._lean_deg = 0.0
        self._misses_horizon = self._is_askew = self._points_up = False
        self._scene_s = self._tracked_s = self._screened_s = self._ahead_s = -math.inf
        self._has_measured = False

    def note_screen(self, t_s: float) -> None:
        """Something fixed to the wearer is in the view, and the network may take it for ground."""
        self._screened_s = t_s

    def note_scene(self, scene: Scene, pose: Pose, camera: Camera, uprights_lean: bool) -> None:
        """In a picture that is not upright, a ceiling or wall can pass for the floor. No horizon fits it."""
        elapsed_s, self._scene_s = scene.t_s - self._scene_s, scene.t_s
        is_due, is_found = abs(pose.pitch_deg) < camera.vfov_deg / 2 - _HORIZON_INSIDE_DEG, False
        if scene.horizon is not None:
            down = down_from_horizon(scene.horizon, camera)
            is_found = bool(down @ pose.camera_to_world()[1] > _HORIZON_AGREES_COS)
            lean_deg = math.degrees(math.atan2(down[0], down[1]))
        else:
            lean_deg = 0.0
        self._lean_deg -= math.expm1(-elapsed_s / _LEAN_OVER_S) * (lean_deg - self._lean_deg)
        self._is_askew = uprights_lean or abs(self._lean_deg) > _MOST_LEAN_DEG
        if is_due or is_found:
            self._horizon_share -= math.expm1(-elapsed_s / _HORIZON_OVER_S) * (is_found - self._horizon_share)
        is_landscape = camera.width_px > camera.height_px  # the network seldom finds one in a portrait
        self._misses_horizon = (
            self._finds_horizons and is_landscape and is_due and self._horizon_share < _LEAST_HORIZON_SHARE
        )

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
            or self._is_askew  # the ground's own roll is then misjudged
            or abs(pose.roll_deg) > _MOST_ROLL_DEG
            or (self._misses_horizon and motion.ground_measured)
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
