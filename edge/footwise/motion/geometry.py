"""Rays, rotations and the array types of this package.

A point on the plane z = 1 is the complex number x + iy, which halves the number of array operations.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera

Floats = NDArray[np.float64]
Pixels = NDArray[np.float32]
"""N x 2."""
PlanePoints = NDArray[np.complex128]
"""Where rays meet the plane z = 1."""
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]


def points_of(camera: Camera, pixels: Pixels) -> PlanePoints:
    return np.ascontiguousarray(camera.to_plane(pixels)).view(np.complex128).ravel()


def pixels_of(camera: Camera, points: PlanePoints) -> Pixels:
    return camera.to_pixels(np.ascontiguousarray(points).view(np.float64)).astype(np.float32)


def rays_of(points: PlanePoints) -> Floats:
    """3 x N, with z = 1."""
    rays = np.empty((3, len(points)))
    rays[0], rays[1], rays[2] = points.real, points.imag, 1
    return rays


def project(rays: Floats) -> PlanePoints:
    points = np.empty(rays.shape[1], np.complex128)
    forward = np.maximum(rays[2], 0.05)
    points.real, points.imag = rays[0] / forward, rays[1] / forward
    return points


def rotation_about(vector_rad: Floats) -> Floats:
    return np.asarray(cv2.Rodrigues(vector_rad)[0], np.float64)


def rotation_vector_rad(rotation: Floats) -> Floats:
    return np.asarray(cv2.Rodrigues(rotation)[0], np.float64).ravel()


def length(vector: Floats) -> float:
    return math.hypot(*vector.tolist())


def cross(a: Floats, b: Floats) -> Floats:
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def median(values: Floats) -> float:
    """The upper median: several times quicker than numpy's on short arrays."""
    ordered = values.copy()
    ordered.sort()
    return float(ordered[len(values) // 2])


def solve(normal: Floats, target: Floats) -> Floats:
    """Solves normal equations. A singular system gives zeros."""
    return np.asarray(cv2.solve(normal, target[:, None], flags=cv2.DECOMP_CHOLESKY)[1], np.float64).ravel()


def is_onward(travel_m: Floats) -> bool:
    """Sideways and backward travel is too often a turn misread, and never fixes the pitch."""
    return bool(travel_m[2] > 0.4 * length(travel_m))
