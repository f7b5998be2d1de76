"""The features that a recipe names. Training and the device both come through here."""

import math
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture
from footwise.resize import to_size
from footwise.vision import network
from footwise.vision.features import regions
from footwise.vision.features.channels import Channels, Grid
from footwise.vision.features.recipe import Recipe, measured, wavelet_channels
from footwise.vision.priority import roughness

_NETWORK_STRIDE_PX = 16  # of the inner maps that the heads read
_UNDERFOOT_SHARE = 0.2  # of the height and of the width, at the bottom centre
_RATIO_FLOOR_SHARE = 0.2  # of the picture's mean, so that noise in a blank surround does not stand out


class Cells:
    """One picture on one grid."""

    def __init__(self, picture: Picture, recipe: Recipe) -> None:
        size_px = [cells * recipe.cell_px for cells in _grid_cells(picture, recipe)]
        self._channels = Channels(to_size(picture, *size_px), recipe.cell_px, recipe.wavelet, recipe.levels)
        self._levels = recipe.levels
        self._stacks: dict[tuple[str, ...], Grid] = {}
        self.shape = self._channels.shape

    @cached_property
    def regions(self) -> regions.Labels:
        names = ("intensity", "red_green", "blue_yellow", *wavelet_channels(self._levels, ("all",)))
        return regions.watershed(regions.texture_gradient(_blurred(self._stack(names), 0.7)))

    @cached_property
    def on_boundary(self) -> NDArray[np.bool_]:
        """Eq. 3: the cells where a fixation is of type 2."""
        return regions.boundaries(self.regions)

    @property
    def roughness(self) -> float:
        return roughness(self._channels.high_pass)

    def features(self, names: tuple[str, ...]) -> Grid:
        """One row for each cell, in reading order, and one column for each name."""
        if not names:
            return np.empty((math.prod(self.shape), 0), np.float32)
        groups, order = _by_context(names)
        blocks = [self._in_context(channels, context) for context, channels in groups]
        return np.asarray(cv2.transpose(np.concatenate(blocks).reshape(len(names), -1)[order]), np.float32)

    def _stack(self, channels: tuple[str, ...]) -> Grid:
        if channels not in self._stacks:
            self._stacks[channels] = np.array([self._channels[name] for name in channels], np.float32)
        return self._stacks[channels]

    def _in_context(self, channels: tuple[str, ...], context: str) -> Grid:
        stack, kind = self._stack(channels), context.rstrip("0123456789")
        if not kind:
            return stack
        if kind in ("region", "neighbours"):
            means = self._region_averager.dot(stack.reshape(len(stack), -1).T)
            if kind == "neighbours":
                means = np.abs(means - regions.neighbour_means(self.regions, means))
            return np.asarray(means.T.take(self.regions, axis=1))
        if kind == "underfoot":
            means = stack.reshape(len(stack), -1).dot(_underfoot_averager(self.shape))
            return np.asarray(np.abs(stack - means[:, None, None]))
        sigma_cells = int(context[len(kind) :])
        if kind == "centre":
            return _blurred(stack, sigma_cells)
        if kind == "standard":
            centre = _blurred(stack, sigma_cells / 4)
            centre -= centre.mean(axis=(1, 2), keepdims=True)
            return np.asarray(centre / np.sqrt((centre * centre).mean(axis=(1, 2), keepdims=True) + 1e-6))
        if kind == "ratio":
            size = np.abs(stack)
            floor = _RATIO_FLOOR_SHARE * size.mean(axis=(1, 2), keepdims=True) + 1e-3
            return np.asarray(_blurred(size, sigma_cells / 6) / (_blurred(size, sigma_cells) + floor))
        excess = _blurred(stack, sigma_cells / 4) - _blurred(stack, sigma_cells)
        return excess if kind == "excess" else np.abs(excess)

    @cached_property
    def _region_averager(self) -> Grid:
        labels = self.regions.ravel()
        return np.diag(np.reciprocal(np.bincount(labels), dtype=np.float32)).take(labels, axis=1)


class PictureFeatures:
    """One picture under any number of recipes, which share whatever work they have in common."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._cells: dict[tuple[int, int, str, int, bool], Cells] = {}
        self._tables: dict[Recipe, Grid] = {}

    @cached_property
    def stretched(self) -> Picture:
        """As the scene network is shown it."""
        return network.network_input(self._picture)

    def cells(self, recipe: Recipe) -> Cells:
        key = (recipe.width_px, recipe.cell_px, recipe.wavelet, recipe.levels, recipe.on_network_grid)
        if key not in self._cells:
            self._cells[key] = Cells(self.stretched if recipe.on_network_grid else self._picture, recipe)
        return self._cells[key]

    def table(self, recipe: Recipe) -> Grid:
        if recipe not in self._tables:
            self._tables[recipe] = self.cells(recipe).features(measured(recipe.features))
        return self._tables[recipe]


def _grid_cells(picture: Picture, recipe: Recipe) -> tuple[int, int]:
    """Across and down."""
    if recipe.on_network_grid:
        return network.INPUT_PX[0] // _NETWORK_STRIDE_PX, network.INPUT_PX[1] // _NETWORK_STRIDE_PX
    height, width = picture.shape[:2]
    scale = recipe.width_px * math.sqrt(0.75 / (width * height)) / recipe.cell_px
    return max(round(width * scale), 1), max(round(height * scale), 1)


@cache
def _by_context(names: tuple[str, ...]) -> tuple[list[tuple[str, tuple[str, ...]]], NDArray[np.intp]]:
    """Each context with its channels, and where each name comes once they are so grouped."""
    groups: dict[str, list[tuple[str, int]]] = {}
    for column, name in enumerate(names):
        channel, _, context = name.partition(":")
        groups.setdefault(context, []).append((channel, column))
    order = np.argsort([column for members in groups.values() for _, column in members])
    return [(context, tuple(name for name, _ in members)) for context, members in groups.items()], order


@cache
def _underfoot_averager(shape: tuple[int, int]) -> Grid:
    """The weights that average the ground underfoot."""
    rows, columns = shape
    top, left = int(rows * (1 - _UNDERFOOT_SHARE)), int(columns * (1 - _UNDERFOOT_SHARE) / 2)
    weights = np.zeros(shape, np.float32)
    weights[top:, left : columns - left] = 1
    return np.ravel(weights / weights.sum())


def _blurred(stack: Grid, sigma_cells: float) -> Grid:
    across = stack.reshape(-1, stack.shape[2]).dot(_gaussian(stack.shape[2], sigma_cells).T)
    return np.asarray(_gaussian(stack.shape[1], sigma_cells) @ across.reshape(stack.shape))


@cache
def _gaussian(cells: int, sigma_cells: float) -> Grid:
    """Rows sum to 1, so the picture's border does not look like an edge."""
    weights = np.exp(-((np.subtract.outer(np.arange(cells), np.arange(cells)) / sigma_cells) ** 2) / 2)
    weights[weights < 1e-6] = 0  # denormal numbers are slow
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
