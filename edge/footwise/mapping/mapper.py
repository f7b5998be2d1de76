"""Gives each witness its turn, and writes what it saw on the map."""

import math

import numpy as np

from footwise.camera import Camera
from footwise.mapping.appearance import LevelView, presume_near_ground, read_appearance
from footwise.mapping.grid import GroundMap
from footwise.mapping.parallax import read_heights, read_steps
from footwise.motion.keyframes import Stereo
from footwise.pose import Pose
from footwise.records import SCENE_INTERVAL_S, Scene

_MOST_LOOKS = 2.0  # one picture never counts for more than this many, however slow the scene rate
_PARALLAX_EVERY_S = 0.15  # so at 10 Hz, heights and steps take turns


class Mapper:
    def __init__(self) -> None:
        self.map = GroundMap()
        self.people_m = np.empty((2, 0))
        """Rows of x and z: where people stood in the latest scene."""
        self._heights_s = self._steps_s = -math.inf

    def see(
        self, scene: Scene, pose: Pose, camera: Camera, interval_s: float, sets_off_deg: float | None
    ) -> None:
        """`sets_off_deg` is the bearing of a walk that is just beginning, whose first metres were never in view."""
        view = LevelView.of(scene, pose, camera)
        appearance = read_appearance(view, self.map, min(interval_s / SCENE_INTERVAL_S, _MOST_LOOKS))
        self.map.add(appearance.evidence)
        self.people_m = appearance.people_m
        if sets_off_deg is not None:
            self.map.add(presume_near_ground(view, self.map, sets_off_deg))

    def survey(self, stereo: Stereo, t_s: float, pose: Pose, bearing_deg: float, camera: Camera) -> None:
        if t_s - self._steps_s > _PARALLAX_EVERY_S:
            self._steps_s = t_s
            self.map.add(read_steps(stereo, pose, camera, self.map))
        if (
            t_s - self._heights_s > _PARALLAX_EVERY_S
            and t_s - self._steps_s + t_s - self._heights_s > 1.3 * _PARALLAX_EVERY_S
        ):
            self._heights_s = t_s
            self.map.add(read_heights(stereo, pose, bearing_deg, camera, self.map, 1.3))
