"""Paints textured, flat polygons in perspective, nearest last, and keeps a mask of which are path."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import Picture
from footwise_tools.outlines.synthetic.materials import SIDE_PX

_NEAREST_M = 0.2
_COARSE_PX = 16  # the side of a texture's copy for the distance, which would otherwise shimmer
_SUBPIXEL_BITS = 3


@dataclass(frozen=True, slots=True)
class Surface:
    texture: Picture
    size_m: float  # of one repeat
    is_path: bool = False
    turn_rad: float = 0.0
    light: float = 1.0


class Canvas:
    def __init__(self, camera: Camera, pose: Pose, background: Picture) -> None:
        self.picture = background
        self.mask = np.zeros(background.shape[:2], np.uint8)
        self._to_image = camera.matrix() @ pose.camera_to_world().T
        self._eye_m = pose.position_m()

    def ground(self, outline_m: ArrayLike, surface: Surface, rise_m: float = 0.0) -> None:
        """A level polygon of (x, z) corners."""
        corners = np.insert(np.asarray(outline_m, np.float64), 1, -rise_m, axis=1)
        cos, sin = np.cos(surface.turn_rad), np.sin(surface.turn_rad)
        self._paint(corners, np.array([[cos, -sin, 0], [0, 0, -rise_m], [sin, cos, 0]]), surface)

    def upright(self, ends_m: NDArray[np.float64], heights_m: tuple[float, float], surface: Surface) -> None:
        """A wall between two (x, z) points."""
        ((x0, z0), (x1, z1)), (low, high) = ends_m, heights_m
        length = np.hypot(x1 - x0, z1 - z0) + 1e-9
        corners = np.array([[x0, -low, z0], [x1, -low, z1], [x1, -high, z1], [x0, -high, z0]])
        self._paint(
            corners, np.array([[(x1 - x0) / length, 0, x0], [0, 1, 0], [(z1 - z0) / length, 0, z0]]), surface
        )

    def cutout(self, spot_m: NDArray[np.float64], outline_m: NDArray[np.float64], surface: Surface) -> None:
        """A shape of (sideways, height) corners that stands at a spot and faces the camera."""
        x_m, z_m = spot_m
        away = np.array([x_m - self._eye_m[0], z_m - self._eye_m[2]])
        right = np.array([away[1], 0, -away[0]]) / (np.hypot(*away) + 1e-9)
        plane = np.column_stack([right, (0, 1, 0), (x_m, 0, z_m)])
        self._paint(outline_m[:, :1] * right + outline_m[:, 1:] * (0, -1, 0) + plane[:, 2], plane, surface)

    def ground_to_image(self, size_m: float) -> NDArray[np.float64]:
        """The homography from the pixels of a texture that lies on the ground."""
        return self._homography(np.array([[1.0, 0, 0], [0, 0, 0], [0, 1, 0]]), size_m)

    def _homography(self, plane: NDArray[np.float64], size_m: float) -> NDArray[np.float64]:
        """`plane` has three columns: the texture's two axes and its origin."""
        placed = plane * (size_m / SIDE_PX, size_m / SIDE_PX, 1)
        placed[:, 2] -= self._eye_m
        return self._to_image @ placed

    def _paint(self, corners_m: NDArray[np.float64], plane: NDArray[np.float64], surface: Surface) -> None:
        seen = _in_front((corners_m - self._eye_m) @ self._to_image.T)
        if len(seen) < 3:
            return
        pixels = seen[:, :2] / seen[:, 2:]
        left, top = np.maximum(pixels.min(axis=0), 0).astype(int)
        right, bottom = np.minimum(pixels.max(axis=0) + 2, self.mask.shape[::-1]).astype(int)
        to_image = self._homography(plane, surface.size_m)
        if right <= left or bottom <= top or abs(np.linalg.det(to_image)) < 1e-9:
            return
        inside = np.zeros((bottom - top, right - left), np.uint8)
        fixed_point = ((pixels - (left, top)) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(inside, [fixed_point], 255, cv2.LINE_8, _SUBPIXEL_BITS)
        dx, dy, width, height = cv2.boundingRect(inside)
        if not width:
            return
        inside, left, top = inside[dy : dy + height, dx : dx + width], left + dx, top + dy
        to_texture = np.linalg.inv(to_image) @ [[1, 0, left], [0, 1, top], [0, 0, 1]]
        painted = textured(surface.texture, to_texture, (width, height))
        box = np.s_[top : top + height, left : left + width]
        cv2.copyTo(cv2.convertScaleAbs(painted, alpha=surface.light), inside, self.picture[box])
        cv2.copyTo(inside * np.uint8(surface.is_path), inside, self.mask[box])


def textured(texture: Picture, to_texture: NDArray[np.float64], size_px: tuple[int, int]) -> Picture:
    """The mirrored repeats of a texture under a homography, fading to a coarse copy where they crowd."""

    def warped(source: Any, matrix: Any) -> Any:
        # OpenCV's own reflection takes time in proportion to the distance, so wrap a mirrored tile.
        tile = cv2.copyMakeBorder(source, 0, len(source), 0, len(source), cv2.BORDER_REFLECT)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(tile, matrix, size_px, flags=flags, borderMode=cv2.BORDER_WRAP)

    sharp = warped(texture, to_texture)
    across, down, constant = to_texture[2].astype(np.float32)
    nearness = np.add.outer(
        np.arange(size_px[1], dtype=np.float32) * down + constant,
        np.arange(size_px[0], dtype=np.float32) * across,
    )
    # The cube of nearness over the determinant is pixels to a texel.
    weight = np.minimum(
        np.abs(nearness * nearness * nearness) * np.float32(8 / abs(np.linalg.det(to_texture))), 1
    )
    if weight.min() > 0.7:
        return np.asarray(sharp, np.uint8)
    small = cv2.resize(texture, (_COARSE_PX, _COARSE_PX), interpolation=cv2.INTER_AREA)
    coarse = warped(small, np.diag([_COARSE_PX / SIDE_PX, _COARSE_PX / SIDE_PX, 1]) @ to_texture)
    return np.asarray(cv2.blendLinear(sharp, coarse, weight, 1 - weight), np.uint8)


def _in_front(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The part of a polygon of homogeneous pixels that lies in front of the lens."""
    ahead = points[:, 2] >= _NEAREST_M
    if ahead.all() or not ahead.any():
        return points[ahead]
    kept = []
    for at, point in enumerate(points):
        before = points[at - 1]
        if ahead[at] != ahead[at - 1]:
            kept.append(before + (point - before) * (_NEAREST_M - before[2]) / (point[2] - before[2]))
        if ahead[at]:
            kept.append(point)
    return np.array(kept)
