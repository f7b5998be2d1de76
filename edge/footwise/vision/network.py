"""What the scene network is shown, and how its answers are read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import Map, Picture, Up
from footwise.vision.features.channels import Grid

if TYPE_CHECKING:
    from footwise.vision.features.cells import PictureFeatures

INPUT_PX = (256, 160)  # every picture is stretched to this, whatever its shape
OUTPUT_CELLS, UP_CELLS = (64, 40), (16, 10)
INPUT, PLANE = "scene/picture", "scene/plane"
CLASSES, KINDS, UP = "scene/classes", "scene/kinds", "scene/up"
ENCODED = ("scene/encoded_8th", "scene/encoded_16th")
_HALF_SIDES = (0.47, 1.3)  # tangents; about 50 and 105 degrees across the long side


@dataclass(frozen=True, slots=True)
class NetworkMaps:
    """As in `Scene`."""

    classes: Map
    kinds: Map
    up: Up | None
    encoded: tuple[Grid, Grid] | None


class Network:
    """The feeds and outputs of the present format. `footwise.vision.older` has those of the others."""

    outputs: Sequence[str] = (CLASSES, KINDS, UP, *ENCODED)

    def feeds(self, picture: Picture, features: "PictureFeatures", camera: Camera) -> dict[str, Any]:
        return {INPUT: features.stretched, PLANE: cell_plane(camera) * np.float32(_widening(camera))}

    def read(self, answers: Sequence[Grid], features: "PictureFeatures", camera: Camera) -> NetworkMaps:
        classes, kinds, up, at_8th, at_16th = answers
        down = up[:3] * (1, 1, 1 / _widening(camera))  # the same horizon, through the true lens
        return NetworkMaps(classes, kinds, up_from(down, math.degrees(up[3])), (at_8th[0], at_16th[0]))


def network_input(picture: Picture) -> Picture:
    """From a picture of about the working size. The scaling gives the same bytes on ARM and x86."""
    return np.asarray(cv2.resize(picture, INPUT_PX, interpolation=cv2.INTER_LINEAR_EXACT), np.uint8)


@lru_cache(maxsize=4)
def cell_plane(camera: Camera) -> NDArray[np.float32]:
    """What the network is told of the lens: where the ray through each coarse cell meets the plane z = 1."""
    cells = np.indices(UP_CELLS[::-1])[::-1].reshape(2, -1).T
    return camera.resized(*UP_CELLS).to_plane(cells).T.reshape(1, 2, *UP_CELLS[::-1]).astype(np.float32)


def _widening(camera: Camera) -> float:
    """A lens beyond those that the network learned with is described to it as the nearest of them."""
    half_side = max(camera.width_px / camera.fx_px, camera.height_px / camera.fy_px) / 2
    return min(max(half_side, _HALF_SIDES[0]), _HALF_SIDES[1]) / half_side


def up_from(down: NDArray[np.floating], sd_deg: float) -> Up:
    pose = Pose.hanging(down.astype(np.float64))
    return Up(pose.pitch_deg, pose.roll_deg, sd_deg)
