"""The camera model: pixels to rays and back, and the size at which the core works."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

WORKING_AREA_PX = 320 * 240
DEFAULT_LONG_SIDE_FOV_DEG = 65.0
_WORKING_STEP_PX = 16  # four wavelet levels halve a side evenly


def working_size_px(width_px: int, height_px: int) -> tuple[int, int]:
    """The width and height nearest this shape with the area of 320x240."""
    steps = math.sqrt(WORKING_AREA_PX / (width_px * height_px)) / _WORKING_STEP_PX
    return (
        max(round(width_px * steps), 1) * _WORKING_STEP_PX,
        max(round(height_px * steps), 1) * _WORKING_STEP_PX,
    )


@dataclass(frozen=True, slots=True)
class Camera:
    """A pinhole with OpenCV's distortion coefficients. Pixel centres are at whole numbers."""

    width_px: int
    height_px: int
    fx_px: float
    fy_px: float
    cx_px: float
    cy_px: float
    distortion: tuple[float, ...] = ()

    @classmethod
    def from_hfov(cls, width_px: int, height_px: int, hfov_deg: float) -> "Camera":
        focal_px = width_px / 2 / math.tan(math.radians(hfov_deg) / 2)
        return cls(width_px, height_px, focal_px, focal_px, (width_px - 1) / 2, (height_px - 1) / 2)

    @classmethod
    def guessed(cls, width_px: int, height_px: int) -> "Camera":
        """For pictures whose lens is not known."""
        half_long_side = math.tan(math.radians(DEFAULT_LONG_SIDE_FOV_DEG) / 2)
        half_width = half_long_side * width_px / max(width_px, height_px)
        return cls.from_hfov(width_px, height_px, math.degrees(2 * math.atan(half_width)))

    @property
    def hfov_deg(self) -> float:
        return math.degrees(2 * math.atan(self.width_px / 2 / self.fx_px))

    @property
    def vfov_deg(self) -> float:
        return math.degrees(2 * math.atan(self.height_px / 2 / self.fy_px))

    def matrix(self) -> NDArray[np.float64]:
        return np.array([[self.fx_px, 0, self.cx_px], [0, self.fy_px, self.cy_px], [0, 0, 1]])

    def inverse_matrix(self) -> NDArray[np.float64]:
        across, down = 1 / self.fx_px, 1 / self.fy_px
        return np.array([[across, 0, -self.cx_px * across], [0, down, -self.cy_px * down], [0, 0, 1]])

    def resized(self, width_px: int, height_px: int) -> "Camera":
        across, down = width_px / self.width_px, height_px / self.height_px
        centre_px = (self.cx_px + 0.5) * across - 0.5, (self.cy_px + 0.5) * down - 0.5
        return Camera(
            width_px, height_px, self.fx_px * across, self.fy_px * down, *centre_px, self.distortion
        )

    def at_working_size(self) -> "Camera":
        return self.resized(*working_size_px(self.width_px, self.height_px))

    def to_plane(self, pixels: ArrayLike) -> NDArray[np.float64]:
        """Where the rays through N pixels meet the plane z = 1, as N x 2."""
        points = np.asarray(pixels, np.float64).reshape(-1, 2)
        if self.distortion and len(points):
            undistorted = cv2.undistortPoints(points[:, None], self.matrix(), np.array(self.distortion))
            return np.asarray(undistorted, np.float64).reshape(-1, 2)
        return (points - (self.cx_px, self.cy_px)) / (self.fx_px, self.fy_px)

    def to_pixels(self, plane: ArrayLike) -> NDArray[np.float64]:
        """The inverse of `to_plane`."""
        points = np.asarray(plane, np.float64).reshape(-1, 2)
        if self.distortion and len(points):
            rays, still = np.column_stack([points, np.ones(len(points))]), np.zeros(3)
            distorted, _ = cv2.projectPoints(rays, still, still, self.matrix(), np.array(self.distortion))
            return np.asarray(distorted, np.float64).reshape(-1, 2)
        return points * (self.fx_px, self.fy_px) + (self.cx_px, self.cy_px)
