"""The priority heads as the device runs them, through its own feature code."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from footwise.camera import WORKING_AREA_PX, Camera
from footwise.capture.resize import to_size
from footwise.records import Map, Picture
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.recipe import Recipe, feature_names
from footwise.vision.model import ModelInfo, priority_map
from footwise_tools.export.heads import Table
from footwise_tools.gaze.dataset.looks import Flags, Floats, cells_at
from footwise_tools.gaze.learning.method import SMOOTHING, Fitted

# Chosen by cross-validation on real fixations, against their cost on the device.
_COLOURS = ("intensity", "red_green", "blue_yellow")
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
GAZE_RECIPE = Recipe(features=_OWN + _DIFFERENCES)  # on the ground head's grid, so that they share work


@dataclass(frozen=True)
class DeviceMethod:
    recipe: Recipe = GAZE_RECIPE
    own_count: int = len(_OWN)
    name = "device"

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
        return _Description(to_size(picture, camera.width_px, camera.height_px), recipe)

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
            smoothing=SMOOTHING,
            as_odds=True,
        )


class _Description:
    def __init__(self, picture: Picture, recipe: Recipe) -> None:
        self._cells = PictureFeatures(picture).cells(recipe)
        self._table = self._cells.features(recipe.features)
        self._info = ModelInfo(
            name="",
            card="",
            foothold=recipe,
            boundary=recipe,
            smoothing=SMOOTHING,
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
