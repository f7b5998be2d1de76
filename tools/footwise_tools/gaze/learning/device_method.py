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
from footwise.vision.features.recipe import Recipe, feature_names, wavelet_channels
from footwise.vision.model import ModelInfo, priority_map
from footwise_tools.export.heads import Table
from footwise_tools.export.network_features import feature_extractor, network_feature_names, network_features
from footwise_tools.gaze.dataset.looks import Flags, Floats, cells_at
from footwise_tools.gaze.learning.method import Fitted

_SMOOTHING = 0.03  # the closing filter's sigma, as a share of the longer side

# Both recipes were chosen by cross-validation on real fixations, against their cost on the device.
_COLOURS = ("intensity", "red_green", "blue_yellow")
_WAVELET_CHANNELS = _COLOURS + wavelet_channels(2, ("all",))
# A format 1 network has no features to lend, so rarity and edges stand in, at ten times the cost.
_STRENGTHS = (
    *("patch_rarity", "colour_rarity", "enclosure", "wavelet_all1", "wavelet_all3"),
    *("luma_across1", "luma_upright1", "luma_oblique1", "luma_corner1"),
    *("luma_across3", "luma_upright3", "luma_corner3"),
    *("chroma_across2", "chroma_upright2", "chroma_corner2"),
)
_OWN = feature_names(_COLOURS + _STRENGTHS, ("centre1",))
_DIFFERENCES = (
    *feature_names(_COLOURS + _STRENGTHS, ("standard2",)),
    *feature_names(_STRENGTHS, ("ratio3",)),
    *feature_names(_COLOURS, ("excess2",)),
)


@dataclass(frozen=True)
class DeviceMethod:
    recipe: Recipe
    own_count: int
    extractor: bytes | None = None  # of the network's features
    name = "device"

    @classmethod
    def beside(cls, network: onnx.ModelProto) -> "DeviceMethod":
        """For heads that will share a model file with this network."""
        if not (lent := network_feature_names(network)):
            return cls(Recipe(features=_OWN + _DIFFERENCES), len(_OWN))
        recipe = Recipe(features=_WAVELET_CHANNELS + lent, cell_px=4, levels=2, on_network_grid=True)
        return cls(recipe, len(_WAVELET_CHANNELS), feature_extractor(network))

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.recipe.features

    def describe(self, picture: Picture, camera: Camera) -> "_Description":
        # A lens narrower than the device's gives a smaller picture, which must keep its pixels per degree.
        scale = math.sqrt(camera.width_px * camera.height_px / WORKING_AREA_PX)
        recipe = (
            replace(self.recipe, width_px=round(self.recipe.width_px * scale))
            if scale < 0.96
            else self.recipe
        )
        return _Description(to_size(picture, camera.width_px, camera.height_px), recipe, self.extractor)

    def model_info(self, base: ModelInfo, fitted: Fitted) -> ModelInfo:
        foothold, boundary = (
            replace(self.recipe, features=tuple(self.feature_names[column] for column in scorer.columns))
            for scorer in (fitted.foothold, fitted.boundary)
        )
        return replace(
            base,
            foothold=foothold,
            boundary=boundary,
            difficulty=fitted.difficulty,
            smoothing=_SMOOTHING,
            as_odds=True,
        )


class _Description:
    def __init__(self, picture: Picture, recipe: Recipe, extractor: bytes | None) -> None:
        features = PictureFeatures(picture)
        self._cells, self._table = features.cells(recipe), features.table(recipe)
        if extractor:
            self._table = np.hstack([self._table, network_features(extractor, features.stretched)])
        self._info = ModelInfo(
            name="",
            card="",
            foothold=recipe,
            boundary=recipe,
            smoothing=_SMOOTHING,
            as_odds=True,
        )
        self.roughness = self._cells.roughness

    def on_boundary(self, shares: Floats) -> Flags:
        return self._cells.on_boundary.ravel()[cells_at(shares, self._cells.shape)]

    def features(self, kind: int, shares: Floats) -> Table:
        return self._table[cells_at(shares, self._cells.shape)]

    def priority(self, fitted: Fitted) -> Map:
        foothold, boundary = (
            scorer.score(self._table).reshape(self._cells.shape)
            for scorer in (fitted.foothold, fitted.boundary)
        )
        return priority_map(
            foothold, boundary, self._cells, replace(self._info, difficulty=fitted.difficulty)
        )[0]
