"""The priority heads as the device runs them, through its own feature code."""

import math
from dataclasses import dataclass

import numpy as np
import onnx
from msgspec.structs import replace

from footwise.camera import WORKING_AREA_PX, Camera
from footwise.records import Map, Picture
from footwise.resize import to_size
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.recipe import Recipe, wavelet_channels
from footwise.vision.model import ModelInfo, priority_map
from footwise_tools.training.export.heads import Table
from footwise_tools.training.export.network_features import (
    feature_extractor,
    network_feature_names,
    network_features,
)
from footwise_tools.training.gaze.dataset.looks import Flags, Floats, cells_at
from footwise_tools.training.gaze.learning.method import PriorityHeads

_SMOOTHING = 0.03  # the closing filter's sigma, as a share of the longer side

# These were chosen by cross-validation on real fixations, against their cost on the device.
_WAVELET_CHANNELS = ("intensity", "red_green", "blue_yellow", *wavelet_channels(2, ("all",)))


@dataclass(frozen=True)
class DeviceMethod:
    recipe: Recipe
    extractor: bytes  # of the network's features
    name = "device"
    own_count = len(_WAVELET_CHANNELS)

    @classmethod
    def beside(cls, network: onnx.ModelProto) -> "DeviceMethod":
        """For heads that will share a model file with this network."""
        features = _WAVELET_CHANNELS + network_feature_names(network)
        recipe = Recipe(features=features, cell_px=4, levels=2, on_network_grid=True)
        return cls(recipe, feature_extractor(network))

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.recipe.features

    def describe(self, picture: Picture, camera: Camera) -> "_Description":
        # A lens narrower than the device's gives a smaller picture, which must keep its pixels per degree.
        scale = math.sqrt(camera.width_px * camera.height_px / WORKING_AREA_PX)
        recipe = replace(self.recipe, width_px=round(self.recipe.width_px * (scale if scale < 0.96 else 1)))
        return _Description(to_size(picture, camera.width_px, camera.height_px), recipe, self)

    def model_info(self, base: ModelInfo | None, fitted: PriorityHeads) -> ModelInfo:
        """That of `base`, or a blank one, with all that these heads need."""
        foothold, boundary = (
            replace(self.recipe, features=tuple(self.feature_names[column] for column in scorer.columns))
            for scorer in (fitted.foothold, fitted.boundary)
        )
        info = base or ModelInfo(name="", card="", foothold=foothold, boundary=boundary)
        info = replace(info, foothold=foothold, boundary=boundary, difficulty=fitted.difficulty)
        return replace(info, smoothing=_SMOOTHING, as_odds=True)


class _Description:
    def __init__(self, picture: Picture, recipe: Recipe, method: DeviceMethod) -> None:
        features = PictureFeatures(picture)
        self._method, self._cells = method, features.cells(recipe)
        inner = network_features(method.extractor, features.stretched)
        self._table, self.roughness = np.hstack([features.table(recipe), inner]), self._cells.roughness

    def on_boundary(self, shares: Floats) -> Flags:
        return self._cells.on_boundary.ravel()[cells_at(shares, self._cells.shape)]

    def features(self, kind: int, shares: Floats) -> Table:
        return self._table[cells_at(shares, self._cells.shape)]

    def priority(self, fitted: PriorityHeads) -> Map:
        foothold, boundary = (
            scorer.score(self._table).reshape(self._cells.shape)
            for scorer in (fitted.foothold, fitted.boundary)
        )
        return priority_map(foothold, boundary, self._cells, self._method.model_info(None, fitted))[0]
