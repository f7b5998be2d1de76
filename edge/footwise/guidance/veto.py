"""What parallax has shown to stand up from the ground is not path, however it looks."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise.records import Hazard, Scene

_FRACTION_BITS = 4


def without_obstacles(scene: Scene, camera: Camera, pose: Pose, hazards: Sequence[Hazard]) -> Scene:
    sine, cosine = math.sin(math.radians(pose.yaw_deg)), math.cos(math.radians(pose.yaw_deg))
    outlines_m = [
        (hazard.x_m + side * hazard.radius_m * cosine, y_m, hazard.z_m - side * hazard.radius_m * sine)
        for hazard in hazards
        if hazard.kind is Reason.OBSTACLE
        and (hazard.x_m - pose.x_m) * sine + (hazard.z_m - pose.z_m) * cosine > 0
        for side, y_m in ((-1, 0.0), (1, 0.0), (1, -hazard.top_m), (-1, -hazard.top_m))
    ]
    if not outlines_m:
        return scene
    path = scene.path.copy()
    cells = positions_of(outlines_m, camera, pose) * path.shape[::-1] - 0.5
    for outline in (cells * 2**_FRACTION_BITS).astype(np.int32).reshape(-1, 4, 2):
        cv2.fillConvexPoly(path, outline, (0,), shift=_FRACTION_BITS)
    return replace(scene, path=path)
