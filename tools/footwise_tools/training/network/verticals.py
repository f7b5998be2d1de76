"""Which way is down in a training photo, from the point at which its upright edges meet."""

import math
from itertools import product

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.motion.geometry import Floats
from footwise.pose import Pose
from footwise.records import Picture

# Lines along the ground meet too, and would pass for the uprights of a camera that points far up.
_TILTS_DEG = product(range(-50, 26), range(-10, 11))  # pitch and roll
_CANDIDATES = np.array([Pose(0, 0, 0, 0, *tilt_deg).camera_to_world()[1] for tilt_deg in _TILTS_DEG])
_LEAST_HEIGHT_PX = 200
_SHORTEST = 0.05  # of the picture's height
_TOLERANCE = math.radians(1.2)
_LEAST_LENGTH = 1.5  # picture heights of edge that agree
_MOST_SD = math.radians(2.0)
_RIVAL_APART, _RIVAL_SHARE = math.cos(math.radians(15)), 0.7


def down_from_verticals(picture: Picture, camera: Camera) -> Floats | None:
    """None unless enough edges, far enough apart, agree on one answer."""
    height_px = len(picture)
    if height_px < _LEAST_HEIGHT_PX:
        return None
    found = cv2.createLineSegmentDetector().detect(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))[0]
    ends_px = np.reshape([] if found is None else found, (-1, 2, 2))
    across, down = np.abs(ends_px[:, 1] - ends_px[:, 0]).T / height_px
    usable = down > np.maximum(across, _SHORTEST)
    lengths, plane = np.hypot(across, down)[usable], camera.to_plane(ends_px[usable]).reshape(-1, 2, 2)
    rays = np.concatenate([plane, np.ones((len(plane), 2, 1))], axis=2)
    # An upright edge and the camera span a plane that holds the down direction.
    normals = np.cross(rays[:, 0], rays[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)

    def agreement(directions: Floats) -> Floats:
        return np.asarray(lengths * np.exp(-0.5 * (directions @ normals.T / _TOLERANCE) ** 2))

    scores = agreement(_CANDIDATES).sum(axis=1)
    best = _CANDIDATES[scores.argmax()]
    if scores.max() < max(_LEAST_LENGTH, scores[_CANDIDATES @ best < _RIVAL_APART].max() / _RIVAL_SHARE):
        return None
    spreads, axes = np.linalg.eigh((normals.T * agreement(best) / _SHORTEST) @ normals)
    is_sure = spreads[1] > (_TOLERANCE / _MOST_SD) ** 2
    return np.asarray(axes[:, 0] * np.sign(axes[:, 0] @ best)) if is_sure else None
