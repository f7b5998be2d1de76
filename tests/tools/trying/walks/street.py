"""A filmed street whose true poses are known: patterned ground between two walls, cast ray by ray."""

import math

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.pose import Pose
from footwise_tools.common.movie import MovieWriter

CAMERA = Camera.from_hfov(384, 216, 65)
FPS, SPEED_MPS, HEIGHT_M, PITCH_DEG = 15, 1.4, 1.6, -4.0
_WALL_M, _TEXELS_PER_M = 4.0, 25
_NOISE = np.random.default_rng(0).normal(size=(1024, 1024)).astype(np.float32)
_PATTERN = sum(cv2.GaussianBlur(_NOISE, (0, 0), sigma) * sigma for sigma in (2, 5))


def pose_at(t_s, speed_mps=SPEED_MPS):
    """Straight along z, bobbing, and looking a little from side to side."""
    return Pose(0, speed_mps * t_s, HEIGHT_M + 0.02 * math.sin(11 * t_s), 5 * math.sin(t_s), PITCH_DEG)


def picture_at(pose, camera=CAMERA):
    columns, rows = np.meshgrid(np.arange(camera.width_px), np.arange(camera.height_px))
    to_world = pose.camera_to_world() @ np.linalg.inv(camera.matrix())
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ to_world.T
    to_ground = pose.height_m / np.maximum(rays[..., 1], 1e-6)
    to_wall = (_WALL_M - np.sign(rays[..., 0]) * pose.x_m) / np.maximum(np.abs(rays[..., 0]), 1e-6)
    reach = np.minimum(np.minimum(to_ground, to_wall), 200)
    x_m, y_m, z_m = (pose.position_m() + rays * reach[..., None]).transpose(2, 0, 1)
    across, along = np.float32([x_m + np.sign(x_m) * -y_m, z_m]) * _TEXELS_PER_M
    shade = cv2.remap(_PATTERN, across, along, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    grey = np.clip(120 + 90 * shade * np.exp(-((reach / 14) ** 2)), 0, 255).astype(np.uint8)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def frames(length_s, speed_mps=SPEED_MPS):
    return [(k / FPS, picture_at(pose_at(k / FPS, speed_mps))) for k in range(round(length_s * FPS))]


def film(path, timed_pictures):
    with MovieWriter(path, FPS) as movie:
        for t_s, picture in timed_pictures:
            movie.add(picture, t_s)
    return path
