"""Whether the witnesses can vouch for the way. "On course" needs both of them."""

import math

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.guidance.detours import PROOF_S
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg
from footwise.projection import visible_ground_m
from footwise.records import Motion, Scene

FAULTS = (Reason.FROZEN, Reason.BAD_FEATURES)
DOUBTS = (Reason.STARTING, Reason.UNSEEN, Reason.NO_MOTION)
"""The camera can see, so these only withhold "on course". Any other problem is worth an "unsure"."""
_STALE_S = 0.75  # for a scene or for tracking; longer than the gap between scenes at rest
_LINGERS_S = 1.5  # a glance aside or a nod is over by then, and a collar has left the view
_FARTHEST_START_M = 8.0  # of the ground in view; further off, a crate passes for paving
_MOST_ROLL_DEG = 20.0


class SightCheck:
    def __init__(self) -> None:
        self._tracked_s = self._faced_s = self.screened_s = -math.inf
        """When something fixed to the wearer was last in the view, which the network may take for ground."""

    def problem(self, motion: Motion, walk: Walk, scene: Scene | None, camera: Camera) -> Reason | None:
        """Call on every frame."""
        t_s, pose = motion.t_s, motion.pose
        self._tracked_s = t_s if motion.tracked else self._tracked_s
        nearest_m, farthest_m = visible_ground_m(camera, pose)
        is_turned = abs(pose.roll_deg) > _MOST_ROLL_DEG
        is_tilted = is_turned or farthest_m < PROOF_S * walk.pace_mps + 1 or nearest_m > _FARTHEST_START_M
        is_aside = abs(wrap_deg(walk.bearing_deg - pose.yaw_deg)) > camera.hfov_deg / 2
        # Someone who stands may look where they like, but a head does not turn a camera over.
        if not (is_tilted or is_aside) or not (walk.is_walking or is_turned) or self._faced_s == -math.inf:
            self._faced_s = t_s
        if scene is not None and scene.problem is Reason.BAD_FEATURES:
            return scene.problem
        if t_s - self.screened_s < _LINGERS_S:
            return Reason.COVERED
        if t_s - self._faced_s > _LINGERS_S:
            return Reason.TILTED if is_tilted else Reason.LOOKING_AWAY
        if scene is None:
            return Reason.STARTING
        if is_tilted or t_s - scene.t_s > _STALE_S:
            return Reason.UNSEEN
        # Until the ground has been measured, distances are guesses and parallax sees nothing.
        is_lost = t_s - self._tracked_s > _STALE_S / 2 or (walk.is_walking and not motion.ground_measured)
        return Reason.NO_MOTION if is_lost else None
