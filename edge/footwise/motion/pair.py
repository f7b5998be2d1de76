"""Two pictures in, the camera's motion out, for callers that hold no running state."""

import numpy as np

from footwise.camera import Camera
from footwise.motion.odometry import Odometry
from footwise.motion.twoview import STILL, Move
from footwise.records import Picture


def move_between(before: Picture, after: Picture, camera: Camera) -> Move | None:
    """The move between two grey pictures, or None if they do not tell. Its shift has an arbitrary scale."""
    odometry = Odometry(camera)
    odometry.step(before, STILL, np.zeros(3), as_key=True)
    return odometry.step(after, STILL, np.zeros(3), as_key=True)
