"""Gives each witness its turn, and writes what it saw on the map."""

import math

import numpy as np

from footwise.camera import Camera
from footwise.mapping.appearance import (
    FARTHEST_M,
    LevelView,
    lies_across_a_road,
    presume_near_ground,
    read_appearance,
)
from footwise.mapping.grid import GroundMap
from footwise.mapping.parallax import read_heights, read_steps
from footwise.motion.keyframes import Stereo
from footwise.motion.walk import Walk
from footwise.pose import Pose, wrap_deg
from footwise.projection import visible_ground_m
from footwise.records import Scene

_LOOK_S = 0.12  # scenes that come more often than this are much alike, and share the weight of one look
_MOST_LOOKS = 1.4  # so that no one picture makes a mark, however slow the scene rate
_NEW_VIEW_M = 0.18  # the same for parallax, whose false matches recur until the wearer has moved on
_PERSON_COLUMNS = 3  # anything narrower is noise
_DOUBTS_AFTER_S = 5.0


class Mapper:
    def __init__(self) -> None:
        self.map = GroundMap()
        self._kerb_until_m = -math.inf  # walked
        self._people_m = np.empty((2, 0))
        self._surveyed_m = -math.inf
        self._is_guesswork = False

    def see(
        self,
        scene: Scene,
        pose: Pose,
        camera: Camera,
        walk: Walk,
        interval_s: float,
        knows_pitch: bool = True,
    ) -> None:
        if knows_pitch and self._is_guesswork:  # what the mounting angle placed may be metres out
            self.map.forget_appearance()
        self._is_guesswork = not knows_pitch
        nearest_m = visible_ground_m(camera, pose)[0]
        if nearest_m > FARTHEST_M:
            return
        view = LevelView.of(scene, pose, camera)
        appearance = read_appearance(view, self.map, min(interval_s / _LOOK_S, _MOST_LOOKS))
        self.map.add(appearance.evidence)
        self._people_m = appearance.people_m
        # At rest, nothing else could show that a thing under the view has gone.
        if walk.held_s > _DOUBTS_AFTER_S:
            self.map.doubt(appearance.seen_past)
        # The one exception to "go needs proof": a walk's first metres were never in view.
        is_in_view = abs(wrap_deg(walk.bearing_deg - pose.yaw_deg)) < camera.hfov_deg / 2
        if is_in_view and walk.since_setting_off_m < nearest_m < walk.since_stop_m:
            if (is_across := lies_across_a_road(view, walk.bearing_deg)) is not None:
                seen_from_m = walk.walked_m + nearest_m - walk.since_setting_off_m
                self._kerb_until_m = seen_from_m if is_across else -math.inf
            self.map.add(presume_near_ground(view, self.map, walk))

    def survey(self, stereo: Stereo, pose: Pose, camera: Camera, walk: Walk) -> None:
        if walk.walked_m - self._surveyed_m < _NEW_VIEW_M:
            return
        self._surveyed_m = walk.walked_m
        self.map.add(read_steps(stereo, pose, camera, self.map))
        self.map.add(read_heights(stereo, pose, walk.bearing_deg, camera, self.map))

    def may_face_a_kerb(self, walk: Walk) -> bool:
        """One that was already under the view when the walk began."""
        return walk.walked_m < self._kerb_until_m

    def person_ahead_m(self, walk: Walk, beside_m: float, within_s: float) -> tuple[float, float] | None:
        """The x and z of the nearest person in the latest scene who is this near the line of walking."""
        if self._people_m.shape[1] < _PERSON_COLUMNS:
            return None
        right_m, ahead_m = walk.pose.relative_m(walk.bearing_deg, *self._people_m)
        ahead_m = np.where((np.abs(right_m) < beside_m) & (ahead_m > 0), ahead_m, math.inf)
        if np.count_nonzero(ahead_m < within_s * walk.pace_mps) < _PERSON_COLUMNS:
            return None
        x_m, z_m = self._people_m[:, ahead_m.argmin()].tolist()
        return x_m, z_m
