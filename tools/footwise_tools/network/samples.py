"""A picture to learn from, with whatever is known about it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import Horizon, Picture, SceneClass
from footwise.resize import to_size
from footwise_tools.network.labels import ANY_CLASS, ClassSets
from footwise_tools.outlines.dataset import Outlined

LABEL_CELLS = (128, 80)
_MAX_AREA_PX = 512 * 288


@dataclass(frozen=True, slots=True)
class Sample:
    picture: Picture
    allowed: ClassSets  # on LABEL_CELLS
    horizon: Horizon | None = None  # it may lie outside the picture

    @classmethod
    def of(
        cls, picture: Picture, allowed: ClassSets | None = None, horizon: Horizon | None = None
    ) -> "Sample":
        """From a picture and labels of any size."""
        scale = min(math.sqrt(_MAX_AREA_PX / (picture.shape[0] * picture.shape[1])), 1)
        picture = to_size(picture, *(max(round(side * scale), 1) for side in picture.shape[1::-1]))
        allowed = np.full((1, 1), ANY_CLASS, np.uint8) if allowed is None else allowed
        cells = cv2.resize(allowed, LABEL_CELLS, interpolation=cv2.INTER_NEAREST_EXACT)
        return cls(picture, np.asarray(cells, np.uint8), horizon)

    @classmethod
    def of_outlined(cls, photo: Outlined) -> "Sample":
        footway = 1 << SceneClass.FOOTWAY
        allowed = np.select([photo.ignored, photo.mask > 0], [ANY_CLASS, footway], ANY_CLASS - footway)
        return cls.of(photo.picture, allowed.astype(np.uint8))

    @property
    def has_footway(self) -> bool:
        return bool((self.allowed == 1 << SceneClass.FOOTWAY).any())


def horizon_in(camera: Camera, camera_to_world: np.typing.NDArray[np.float64]) -> Horizon:
    """Where level rays meet the picture's left and right edges."""
    right, down, forward = camera_to_world[1].tolist()
    left_px, right_px = (
        camera.cy_px - camera.fy_px * (right * (edge_px - camera.cx_px) / camera.fx_px + forward) / down
        for edge_px in (-0.5, camera.width_px - 0.5)
    )
    return (left_px + 0.5) / camera.height_px, (right_px + 0.5) / camera.height_px
