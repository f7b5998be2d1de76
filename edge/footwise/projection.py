"""Between the world, the picture, and the picture after the head has turned."""

import math
from functools import lru_cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import Map

Depth = TypeVar("Depth", np.uint8, np.float32)

_NEAREST_DEPTH_M = 0.05
_WIDEST_RAY = 4.0  # a distortion polynomial folds back on itself far outside the view


def positions_of(world_m: ArrayLike, camera: Camera, pose: Pose) -> NDArray[np.float64]:
    """Where N points of the world appear, 0 to 1 from the top left. One behind lands far outside."""
    seen_m = (np.asarray(world_m, np.float64).reshape(-1, 3) - pose.position_m()).dot(pose.camera_to_world())
    plane = seen_m[:, :2] / np.maximum(seen_m[:, 2:], _NEAREST_DEPTH_M)
    pixels = camera.to_pixels(np.minimum(np.maximum(plane, -_WIDEST_RAY), _WIDEST_RAY))
    return (pixels + 0.5) / (camera.width_px, camera.height_px)


def bearing_of_deg(position: tuple[float, float], camera: Camera) -> float:
    """How far right of the camera's axis a position in the picture lies, leaving out distortion."""
    return math.degrees(math.atan((position[0] * camera.width_px - 0.5 - camera.cx_px) / camera.fx_px))


def visible_ground_m(camera: Camera, pose: Pose) -> tuple[float, float]:
    """How far ahead the level ground at the picture's bottom and top edges lies. Either may be infinite."""
    dips_deg = (min(camera.vfov_deg / 2 * side - pose.pitch_deg, 89.0) for side in (1, -1))
    nearest_m, farthest_m = (
        pose.height_m / math.tan(math.radians(dip)) if dip > 0 else math.inf for dip in dips_deg
    )
    return nearest_m, farthest_m


def undistorted(layer: NDArray[Depth], camera: Camera) -> NDArray[Depth]:
    """A layer of the camera's size, as a pinhole would have seen it."""
    if not any(camera.distortion):
        return layer
    return np.asarray(
        cv2.remap(layer, *_undistortion_maps(camera), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    )


@lru_cache(maxsize=4)
def _undistortion_maps(camera: Camera) -> tuple[cv2.typing.MatLike, cv2.typing.MatLike]:
    size, matrix = (camera.width_px, camera.height_px), camera.matrix()
    return cv2.initUndistortRectifyMap(
        matrix, np.array(camera.distortion), np.eye(3), matrix, size, cv2.CV_16SC2
    )


def affine_grid(matrix: NDArray[np.float64], shape: tuple[int, ...]) -> Map:
    """What each row of the matrix makes of every cell's column, row and 1."""
    return np.asarray(matrix.astype(np.float32).dot(_cells(shape)).reshape(-1, *shape))


@lru_cache(maxsize=8)
def _cells(shape: tuple[int, ...]) -> Map:
    return np.array([*np.indices(shape)[::-1], np.ones(shape)], np.float32).reshape(3, -1)


def carried(layer: Map, camera: Camera, then: Pose, now: Pose) -> Map:
    """A map made at one pose, as it lies in the picture once the head has turned to another."""
    if now is then:
        return layer
    grid, flags = camera.resized(*layer.shape[::-1]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    turn_back = grid.matrix() @ then.camera_to_world().T @ now.camera_to_world() @ grid.inverse_matrix()
    return np.asarray(cv2.warpPerspective(layer, turn_back, layer.shape[::-1], flags=flags))


def position_of(x_m: float, z_m: float, camera: Camera, pose: Pose) -> tuple[float, float]:
    """Where a spot on the ground appears. It may lie outside 0 to 1."""
    x, y = positions_of((x_m, 0.0, z_m), camera, pose)[0].tolist()
    return x, y
