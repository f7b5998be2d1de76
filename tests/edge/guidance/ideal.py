"""Drives guidance with perfect perception of a flat world."""

import math

import numpy as np

from footwise.camera import Camera
from footwise.cues import Mode, Reason
from footwise.guidance.guide import Guide
from footwise.pose import Pose
from footwise.records import Motion, Scene
from footwise.settings import Settings

CAMERA = Camera.from_hfov(368, 208, 66)
SPEED_MPS = 1.2
FRAME_S = 1 / 30


def straight(width_m):
    return lambda x, z: np.abs(x) < width_m / 2


def ideal_scene(walkable, pose, t_s, camera=CAMERA):
    grid = camera.resized(92, 52)
    pixels = np.dstack(np.meshgrid(np.arange(92), np.arange(52)))
    rays = np.column_stack([grid.to_plane(pixels), np.ones(92 * 52)]) @ pose.camera_to_world().T
    ground = pose.position_m() + rays * (pose.height_m / np.maximum(rays[:, 1:2], 1e-6))
    path = (walkable(ground[:, 0], ground[:, 2]) & (rays[:, 1] > 0)).reshape(52, 92).astype(np.float32)
    flat = np.full((26, 46), 0.5, np.float32)
    classes = np.stack([path, *[0 * path] * 4, 1 - path])
    return Scene(t_s, flat, flat, flat, path, None if path.mean() > 0.02 else Reason.NO_PATH, classes)


class IdealWalk:
    """Walks as told, whatever the cues."""

    def __init__(self, walkable, x_m=0.0, mode=Mode.WALK, hazards=lambda t_s: ()):
        self.guide = Guide(CAMERA, Settings())
        self.walkable, self.mode, self.hazards = walkable, mode, hazards
        self.x_m, self.z_m, self.frame, self.epoch = x_m, 0.0, 0, 0

    def go(
        self,
        seconds,
        bearing_deg=0.0,
        head_deg=lambda t_s: 0.0,
        speed_mps=SPEED_MPS,
        problem=None,
        level=True,
    ):
        given = []
        for _ in range(round(seconds / FRAME_S)):
            t_s = self.frame * FRAME_S
            self.x_m += speed_mps * FRAME_S * math.sin(math.radians(bearing_deg))
            self.z_m += speed_mps * FRAME_S * math.cos(math.radians(bearing_deg))
            pose = Pose(self.x_m, self.z_m, 1.6, bearing_deg + head_deg(t_s), -15.0)
            heading_deg = -head_deg(t_s) if speed_mps else None
            self.guide.follow(
                Motion(t_s, pose, self.epoch, 0.0, 0.0, 0.0, heading_deg, speed_mps, level), 0.0
            )
            if self.frame % 3 == 0:
                self.guide.see(ideal_scene(self.walkable, pose, t_s), pose, self.hazards(t_s))
                self.guide.plan(t_s, self.hazards(t_s), self.mode)
            given.append(self.guide.cue(t_s, self.mode, problem))
            self.frame += 1
        return given


def kinds(given):
    return {guidance.cue.kind for guidance in given}


def first(given, kind):
    return next(guidance.cue for guidance in given if guidance.cue.kind is kind)


def count(given, kind):
    return len({guidance.cue.serial for guidance in given if guidance.cue.kind is kind})
