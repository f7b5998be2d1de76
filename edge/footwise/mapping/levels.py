"""Parallax below the ground: corners that are seen through the ground plane lie at the foot of a drop."""

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.mapping.memory import CELLS, Evidence, GroundMemory, Layer
from footwise.motion.keyframes import Stereo
from footwise.pose import Pose
from footwise.records import SceneClass

# Of the ground's inverse depth. The first is about 0.3 m down; under the second lies a puddle's reflection.
_SUNKEN = (0.85, 0.3)
_SPEAKS_FOR = (11, 5)  # cells across, round a sunken corner and round a level one; corners are sparse
_CORNER_GAIN = 0.25


def read_levels(stereo: Stereo, pose: Pose, camera: Camera, memory: GroundMemory) -> Evidence:
    x, down, z = pose.camera_to_world() @ stereo.rays
    reach_m = pose.height_m / np.maximum(down, 0.01)
    share, doubt = stereo.inverse_depth * reach_m, 2 * stereo.sd * reach_m
    cells = memory.cells_of(pose.x_m + x * reach_m, pose.z_m + z * reach_m)
    # Someone who walks away seems further off than they are, and so does their shadow.
    labels = stereo.labels.at(camera.matrix()[:2] @ stereo.rays)
    is_still = stereo.static & (labels != SceneClass.PERSON)
    may_be_shadow = (labels <= SceneClass.ROAD) & (memory.layers[Layer.PERSON].max() > 0.5)
    is_level = np.abs(share - 1) + doubt < 1 - _SUNKEN[0]
    is_sunken = (share + doubt < _SUNKEN[0]) & (share > _SUNKEN[1]) & ~may_be_shadow
    counts = np.zeros((2, CELLS, CELLS), np.float32)
    for layer, is_it, side in zip(counts, (is_sunken, is_level), _SPEAKS_FOR, strict=True):
        np.add.at(layer.ravel(), cells[is_it & is_still & (cells >= 0)], _CORNER_GAIN)
        cv2.boxFilter(layer, -1, (side, side), layer, normalize=False)
    return Evidence(Layer.SUNKEN, counts, counts[::-1], 1 / np.maximum(2 * counts.sum(axis=0), 1))
