"""The migration at load from model formats 1 and 2, whose networks tell fewer classes."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import KINDS_OF, Map, Picture, SceneClass, SceneKind, Up
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.channels import Grid
from footwise.vision.features.recipe import Recipe
from footwise.vision.network import CLASSES, INPUT, OUTPUT_CELLS, Network, NetworkMaps, up_from

# Stairs are as likely to lead up as down, and nothing is taken for one of the newer kinds.
_KIND_SHARES = np.array([[kind.name == broad.name for broad in SceneClass] for kind in SceneKind], np.float32)
_KIND_SHARES[KINDS_OF[SceneClass.STAIRS], SceneClass.STAIRS] = 0.5

_PATH_INPUT_PX = (160, 128)
_LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 16)
# Format 1 compares every cell with the ground underfoot, given as a Gaussian spot at the bottom centre.
_DOWN, _ACROSS = (np.indices((16, 20), np.float32) + 0.5) / np.array([16, 20], np.float32)[:, None, None]
_SPOT = np.exp(((_DOWN - 0.9) ** 2 + (_ACROSS - 0.5) ** 2) / (-2 * 0.06**2)).round(4)
_FIXED_FEEDS = {
    "path/underfoot": (_SPOT / _SPOT.sum())[None, ..., None],
    "path/hint": np.zeros((1, 16, 20, 3), np.float32),
}

_ENCODED = ("scene/add", "scene/add_3")  # inside a format 2 graph
_EDGE_SHARE = 0.03  # a horizon this near the top or the bottom may really lie beyond it
_MAX_BLUR_SHARE = 0.08  # of the height; where above fades into below more slowly, the network is guessing
_HORIZON_SD_DEG = 3.0


class Format1(Network):
    """Its network or ground head tells only path from not path, which become footway and other."""

    def __init__(self, ground: Recipe, output_names: Sequence[str]) -> None:
        self._ground, self._has_network = ground, "path/walkable" in output_names
        self.outputs = ["path/walkable" if self._has_network else "ground/probabilities"]

    def feeds(self, picture: Picture, features: PictureFeatures, camera: Camera) -> dict[str, Any]:
        feeds = {"ground/features": features.table(self._ground)}
        if not self._has_network:
            return feeds
        levels = np.asarray(cv2.LUT(cv2.resize(picture, _PATH_INPUT_PX), _LOG_LEVELS), np.float32)
        return feeds | _FIXED_FEEDS | {"path/picture": levels[None] - levels[::8].mean()}

    def read(self, answers: Sequence[Grid], features: PictureFeatures, camera: Camera) -> NetworkMaps:
        (answer,) = answers
        found = (
            answer[0, 0] if self._has_network else answer[:, 1].reshape(features.cells(self._ground).shape)
        )
        classes = np.zeros((len(SceneClass), *OUTPUT_CELLS[::-1]), np.float32)
        classes[SceneClass.FOOTWAY] = cv2.resize(found, OUTPUT_CELLS)
        classes[SceneClass.OTHER] = 1 - classes[SceneClass.FOOTWAY]
        return NetworkMaps(classes, kinds_of(classes), None, None)


class Format2(Network):
    """It tells the broad classes, and which cells lie above the horizon."""

    def __init__(self, output_names: Sequence[str]) -> None:
        self.outputs = [CLASSES, "scene/above_horizon", *(name for name in _ENCODED if name in output_names)]

    def feeds(self, picture: Picture, features: PictureFeatures, camera: Camera) -> dict[str, Any]:
        return {INPUT: features.stretched}

    def read(self, answers: Sequence[Grid], features: PictureFeatures, camera: Camera) -> NetworkMaps:
        classes, above, *maps = answers
        encoded = (maps[0][0], maps[1][0]) if maps else None
        return NetworkMaps(classes, kinds_of(classes), up_from_horizon(above, camera), encoded)


def kinds_of(classes: Map) -> Map:
    return np.asarray(np.tensordot(_KIND_SHARES, classes, 1), np.float32)


def up_from_horizon(above: Map, camera: Camera) -> Up | None:
    """From the straight line under the cells that lie `above` it, if that is sharp and in view."""
    across = (np.arange(above.shape[1]) + 0.5) / above.shape[1]
    ends = np.polyval(np.polyfit(across, above.mean(axis=0), 1), [0, 1])
    blur_share = float(np.vdot(above, 1 - above)) / above.size
    if not (np.abs(ends - 0.5).max() < 0.5 - _EDGE_SHARE and blur_share < _MAX_BLUR_SHARE):
        return None
    plane = camera.to_plane(np.column_stack([(0, camera.width_px), ends * camera.height_px]))
    return up_from(np.cross(*np.column_stack([plane, np.ones(2)])), _HORIZON_SD_DEG)


def with_encoder_outputs(content: bytes) -> bytes:
    """For format 2. Protocol buffers that follow one another merge, so outputs are added without parsing."""
    if not all(_field(2, name.encode()) in content for name in _ENCODED):  # as a node's output
        return content
    return content + _field(7, b"".join(_field(12, _field(1, name.encode())) for name in _ENCODED))


def _field(number: int, value: bytes) -> bytes:
    return bytes([number << 3 | 2, len(value)]) + value
