"""A frame as a small picture through an ideal lens, which is what surveying, turning and drawing need."""

from dataclasses import replace

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import Picture
from footwise.resize import to_size

_LONG_SIDE_PX = 512  # enough for the aid's working size after the gimbal has cropped it


def as_pinhole(picture: Picture, camera: Camera) -> tuple[Picture, Camera]:
    """`camera` may be given at any size."""
    scale = min(_LONG_SIDE_PX / max(picture.shape[:2]), 1.0)
    camera = camera.resized(round(picture.shape[1] * scale), round(picture.shape[0] * scale))
    picture = to_size(picture, camera.width_px, camera.height_px)
    if camera.distortion:
        picture = np.asarray(cv2.undistort(picture, camera.matrix(), np.array(camera.distortion)), np.uint8)
    return picture, replace(camera, distortion=())
