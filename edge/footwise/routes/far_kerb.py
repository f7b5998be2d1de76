"""Where the road ends along a held line."""

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise.records import Scene, SceneClass

_STEP_M = 0.25
_AHEAD_M = np.arange(1.0, 7.0, _STEP_M)  # further off, a metre of ground is less than a row of the map
_ASIDE_M = (-0.6, 0.0, 0.6)
_LEAST_ROAD_M = 3.0
_LEAST_FOOTWAY_M = 1.5  # less may be a painted stripe or a patch
_LEAST_VOTES = 2.0  # scenes


class FarKerb:
    """Scenes vote on a strip of ground. Until a road has been seen in it, there is no far side."""

    def __init__(self) -> None:
        self._votes = np.zeros((2, 0))  # for road, and for other ground
        self.at_m: float | None = None  # along the line

    def see(self, scene: Scene, camera: Camera, pose: Pose, bearing_deg: float, along_m: float) -> None:
        x_m, z_m = pose.place_m(bearing_deg, *np.meshgrid(_ASIDE_M, _AHEAD_M))
        spots = positions_of(np.column_stack([x_m.ravel(), np.zeros(x_m.size), z_m.ravel()]), camera, pose)
        classes = scene.classes
        cells = (spots * classes.shape[:0:-1] - 0.5).astype(np.float32).reshape(*x_m.shape, 2)
        layers = classes[SceneClass.ROAD], classes[SceneClass.FOOTWAY] + classes[SceneClass.SOFT_GROUND]
        votes = [cv2.remap(layer, cells[..., 0], cells[..., 1], cv2.INTER_LINEAR).mean(1) for layer in layers]
        first = round((along_m + _AHEAD_M[0]) / _STEP_M)
        end = first + len(_AHEAD_M)
        self._votes = np.pad(self._votes, ((0, 0), (0, max(end - self._votes.shape[1], 0))))
        self._votes[:, first:end] += votes
        self.at_m = self._end_of_road_m()

    def _end_of_road_m(self) -> float | None:
        """Road that is seen further on undoes it, so an island or a patch does not end the crossing."""
        road, other = self._votes
        is_seen = road + other >= _LEAST_VOTES
        is_road = is_seen & (road > other)
        if is_road.sum() * _STEP_M < _LEAST_ROAD_M:
            return None
        beyond = int(np.flatnonzero(is_road)[-1]) + 1
        is_plain = is_seen[beyond:] & (other[beyond:] > 2 * road[beyond:])
        return beyond * _STEP_M if is_plain.sum() * _STEP_M >= _LEAST_FOOTWAY_M else None
