"""The migration from model format 1, whose network or ground head tells only path from not path."""

from typing import Any

import cv2
import numpy as np

from footwise.records import Map, Picture, SceneClass
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.recipe import Recipe
from footwise.vision.network import OUTPUT_CELLS

_INPUT_PX = (160, 128)
_LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 16)
# Its network compares every cell with the ground underfoot, given as a Gaussian spot at the bottom centre.
_DOWN, _ACROSS = (np.indices((16, 20), np.float32) + 0.5) / np.array([16, 20], np.float32)[:, None, None]
_SPOT = np.exp(((_DOWN - 0.9) ** 2 + (_ACROSS - 0.5) ** 2) / (-2 * 0.06**2)).round(4)
_FIXED_FEEDS = {
    "path/underfoot": (_SPOT / _SPOT.sum())[None, ..., None],
    "path/hint": np.zeros((1, 16, 20, 3), np.float32),
}


class Format1Path:
    """Makes a format 1 graph answer in scene classes: its path is footway, and the rest is other."""

    def __init__(self, ground: Recipe, output_names: list[str]) -> None:
        self._ground, self._has_network = ground, "path/walkable" in output_names
        self.outputs = ["path/walkable" if self._has_network else "ground/probabilities"]

    def feeds(self, picture: Picture, features: PictureFeatures) -> dict[str, Any]:
        feeds = {"ground/features": features.table(self._ground)}
        if not self._has_network:
            return feeds
        levels = np.asarray(cv2.LUT(cv2.resize(picture, _INPUT_PX), _LOG_LEVELS), np.float32)
        return feeds | _FIXED_FEEDS | {"path/picture": levels[None] - levels[::8].mean()}

    def classes(self, answer: Map, features: PictureFeatures) -> Map:
        found = (
            answer[0, 0] if self._has_network else answer[:, 1].reshape(features.cells(self._ground).shape)
        )
        classes = np.zeros((len(SceneClass), *OUTPUT_CELLS[::-1]), np.float32)
        classes[SceneClass.FOOTWAY] = cv2.resize(found, OUTPUT_CELLS)
        classes[SceneClass.OTHER] = 1 - classes[SceneClass.FOOTWAY]
        return classes
