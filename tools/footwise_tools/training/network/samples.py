"""A picture to learn from, with whatever is known about it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.capture.lens import camera_for
from footwise.motion.geometry import Floats
from footwise.records import Picture, SceneKind
from footwise.resize import to_size
from footwise_tools.training.network.labels import ANY_CLASS, ClassSets
from footwise_tools.training.outlines.dataset import Outlined

MAX_AREA_PX = 512 * 288
_CELL_PX = 4


@dataclass(frozen=True, slots=True)
class Sample:
    picture: Picture
    allowed: ClassSets  # with a cell for every four pixels each way
    camera: Camera
    down: Floats | None = None  # a unit vector in the camera's axes, if it was measured

    @classmethod
    def of(
        cls,
        picture: Picture,
        allowed: ClassSets | None = None,
        camera: Camera | None = None,
        down: Floats | None = None,
        aspect: float | None = None,
    ) -> "Sample":
        """From a picture and labels of any size. With `aspect`, it is stretched to that shape."""
        height_px, width_px = picture.shape[:2]
        aspect, area_px = aspect or width_px / height_px, min(width_px * height_px, MAX_AREA_PX)
        size = max(round(math.sqrt(area_px * aspect)), 1), max(round(math.sqrt(area_px / aspect)), 1)
        allowed = np.full((1, 1), ANY_CLASS, np.uint16) if allowed is None else allowed
        cells = cv2.resize(
            allowed, [-(-side // _CELL_PX) for side in size], interpolation=cv2.INTER_NEAREST_EXACT
        )
        camera = camera.resized(*size) if camera else camera_for(*size)
        return cls(to_size(picture, *size), np.asarray(cells, np.uint16), camera, down)

    @classmethod
    def of_outlined(cls, photo: Outlined) -> "Sample":
        footway = 1 << SceneKind.FOOTWAY
        allowed = np.select([photo.ignored, photo.mask > 0], [ANY_CLASS, footway], ANY_CLASS - footway)
        return cls.of(photo.picture, allowed.astype(np.uint16))

    @property
    def has_footway(self) -> bool:
        return bool((self.allowed == 1 << SceneKind.FOOTWAY).any())
