"""Rough ground: the terrain difficulty of Anantrasirichai et al., measured along the line of walking."""

import math
from collections import deque
from statistics import median

import cv2
import numpy as np

from footwise.motion.geometry import Floats
from footwise.motion.walk import Walk
from footwise.projection import positions_of, visible_ground_m
from footwise.records import PosedScene, SceneClass
from footwise.vision.priority import roughness

ROUGH = -15.7  # difficulty; lower finds more gravel, and takes more block paving for cobbles
_SMOOTH = ROUGH - 1.5  # the gap keeps ground near the threshold from being announced again and again
_PATCH_FROM_M = (3.0, 7.0)  # as near as is in view, yet in time for a notice; farther, no stone shows
_PATCH_SIDES_M = np.array([[-0.7, 0.7, 0, 0], [1, 1, 0, 2]])  # right and ahead, at each side's middle
_PATCH_COLUMNS = 48  # 3 cm each at any range: the scale of stones, and above that of sensor noise
_LEAST_ROWS = 6
_GROUND_SHARE, _LEAST_GROUND = 0.7, 0.6  # of a pixel's classes, and of the patch's pixels
_LOG_GREY = np.log(np.arange(256, dtype=np.float32) + 20)  # the floor keeps noise in the dark small
_DIAGONAL = np.array([[1, -1], [-1, 1]], np.float32) / 4
_SAMPLES, _SAMPLE_EVERY_M = 3, 0.5  # closer samples find rough ground sooner, and cost battery
_FOOTHOLD_RANGES_M = np.array([2.0, 3.0, 4.0, 5.0])
_FOOTHOLD_WORTH_M = 1.0  # of extra free way: enough to choose between like ways, and no more


def difficulty_ahead(view: PosedScene, bearing_deg: float) -> float | None:
    """The logarithm of Eq. 9a on a patch of ground along a bearing, or None if too little of it is in view.

    Three changes keep shadows and paint from counting. Brightness is logarithmic, so shade changes nothing.
    Only the diagonal band is used, in which a straight edge is faint. What is left of edges is clipped.
    """
    picture, scene, from_m = view.picture, view.scene, _patch_from_m(view)
    if from_m > _PATCH_FROM_M[1]:
        return None
    sides = _in_picture(view, bearing_deg, _PATCH_SIDES_M[0], from_m + _PATCH_SIDES_M[1])
    (left, _), (right, _), (_, bottom), (_, top) = sides.tolist()
    if not (0 <= left < right <= 1 and max(top, 0) < min(bottom, 1)):
        return None

    def cropped(shape: tuple[int, ...]) -> tuple[slice, slice]:
        rows, columns = shape[:2]
        return np.s_[
            int(max(top, 0) * rows) : math.ceil(bottom * rows),
            int(left * columns) : math.ceil(right * columns),
        ]

    patch = picture[cropped(picture.shape)]
    size = _PATCH_COLUMNS, round(_PATCH_COLUMNS * patch.shape[0] / patch.shape[1])
    if not _LEAST_ROWS <= size[1] <= 4 * _PATCH_COLUMNS:
        return None
    ground = scene.classes[(slice(SceneClass.PERSON), *cropped(scene.classes.shape[1:]))]
    is_ground = cv2.resize(ground.sum(axis=0) - ground[SceneClass.STAIRS], size)[1:, 1:] > _GROUND_SHARE
    if np.count_nonzero(is_ground) < _LEAST_GROUND * is_ground.size:
        return None
    grey = cv2.resize(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
    high_pass = np.sort(np.abs(cv2.filter2D(cv2.LUT(grey, _LOG_GREY), -1, _DIAGONAL)[1:, 1:][is_ground]))
    return math.log(roughness(np.minimum(high_pass, 2 * high_pass[len(high_pass) // 2])) + 1e-12)


class TerrainWatch:
    """Follows the difficulty of the ground that the wearer is about to walk on."""

    def __init__(self) -> None:
        self.is_rough = False
        self.onset_m: tuple[float, float] | None = None
        """The x and z at which smooth ground turns rough, until the wearer is there."""
        self._was_smooth = False
        self._samples: deque[float] = deque(maxlen=_SAMPLES)
        self._due_m = self._onset_reached_m = -math.inf
        self._view: PosedScene | None = None

    def see(self, view: PosedScene, walk: Walk) -> None:
        self._view = view
        if walk.walked_m > self._onset_reached_m:
            self.onset_m = None
        if walk.walked_m < self._due_m:
            return
        self._due_m = walk.walked_m + _SAMPLE_EVERY_M
        if (sample := difficulty_ahead(view, walk.bearing_deg)) is None:
            return
        self._samples.append(sample)
        if len(self._samples) < _SAMPLES:
            return
        if max(self._samples) < _SMOOTH:
            self.is_rough, self._was_smooth = False, True
        elif median(self._samples) > ROUGH and not self.is_rough:
            self.is_rough = True
            if self._was_smooth:
                ahead_m = _patch_from_m(view)
                self.onset_m = view.pose.place_m(walk.bearing_deg, 0.0, ahead_m)
                self._onset_reached_m = walk.walked_m + ahead_m

    def foothold_worth_m(self, bearings_deg: Floats) -> Floats:
        """What each way gains, on rough ground, from the foothold priority of the ground along it."""
        if not self.is_rough or self._view is None:
            return np.zeros(len(bearings_deg))
        scene, bearings = self._view.scene, np.radians(bearings_deg)
        x_m, z_m = (np.outer(part(bearings), _FOOTHOLD_RANGES_M).ravel() for part in (np.sin, np.cos))
        positions = _in_picture(self._view, 0.0, x_m, z_m)
        rows, columns = scene.foothold.shape
        x, y = (positions.clip(0, 0.999) * (columns, rows)).astype(np.intp).T
        is_in_view = np.abs(positions[:, 0] - 0.5) < 0.5
        along = (scene.foothold[y, x] * is_in_view).reshape(len(bearings), -1).mean(axis=1)
        return np.asarray(_FOOTHOLD_WORTH_M * along / (along.max() + 1e-9), np.float64)


def _patch_from_m(view: PosedScene) -> float:
    return max(visible_ground_m(view.camera, view.pose)[0], _PATCH_FROM_M[0])


def _in_picture(view: PosedScene, bearing_deg: float, right_m: Floats, ahead_m: Floats) -> Floats:
    x_m, z_m = view.pose.place_m(bearing_deg, right_m, ahead_m)
    return positions_of(np.array([x_m, 0 * x_m, z_m]).T, view.camera, view.pose)
