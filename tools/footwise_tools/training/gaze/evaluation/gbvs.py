"""Graph-based visual saliency (Harel, Koch and Perona), with the static features that Yamada et al. use.

Both of its Markov chains are reversible, so their equilibria have closed forms and need no iteration.
"""

from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Map, Picture
from footwise.resize import to_size

Values = NDArray[np.float32]

ACTIVATION_SIGMA = 0.15  # of the map's mean side
NORMALISATION_SIGMA = 0.06
_MAP_CELLS = 32  # along the longer side
_SCALES = (4, 2, 1)  # pixels for each cell of the map
_FLOOR = 0.01  # keeps the logarithm's noise out of dark or featureless places
_BLUR_SHARE = 0.02


def gbvs(picture: Picture) -> Map:
    height, width = picture.shape[:2]
    shape = tuple(max(round(side * _MAP_CELLS / max(height, width)), 2) for side in (height, width))
    channels = np.zeros((3, *shape), np.float32)
    for scale in _SCALES:
        picture = to_size(picture, shape[1] * scale, shape[0] * scale)
        for channel, features in zip(channels, _features(picture), strict=True):
            for feature in features:
                small = np.asarray(cv2.resize(feature, shape[::-1], interpolation=cv2.INTER_AREA), np.float32)
                channel += normalised(activation(small + np.float32(_FLOOR))) / len(features)
    total = cv2.GaussianBlur(channels.sum(axis=0), (0, 0), _BLUR_SHARE * _MAP_CELLS)
    return np.asarray(total / total.max(), np.float32)


def activation(feature: Values) -> Values:
    """The equilibrium of the chain whose edges weigh |log(Mi / Mj)| times a Gaussian of their length."""
    logs = np.log(feature).ravel()
    nearness = _nearness(feature.shape, ACTIVATION_SIGMA)
    sums = np.empty_like(logs)
    for start in range(0, len(logs), 64):  # blocks that stay in the processor's cache
        rows = slice(start, start + 64)
        differences = logs[rows, None] - logs
        sums[rows] = np.einsum("ij,ij->i", np.abs(differences, out=differences), nearness[rows])
    return _shares(sums if np.ptp(logs) > 1e-4 else 0 * sums).reshape(feature.shape)


def normalised(activated: Values) -> Values:
    """The equilibrium of the chain whose edges weigh their end's activation times a Gaussian."""
    if not np.ptp(activated):
        return activated
    sigma_cells = NORMALISATION_SIGMA * sum(activated.shape) / 2
    down, across = (_gaussian(side, sigma_cells) for side in activated.shape)
    return _shares(activated * (down @ activated @ across))


def _shares(values: Values) -> Values:
    return np.asarray(values / values.sum() if values.any() else np.full_like(values, 1 / values.size))


@lru_cache(maxsize=32)
def _gaussian(cells: int, sigma_cells: float) -> Values:
    weights = np.exp(-0.5 * (np.subtract.outer(np.arange(cells), np.arange(cells)) / sigma_cells) ** 2)
    return np.where(weights < 1e-12, 0, weights).astype(np.float32)  # denormal numbers are slow


@lru_cache(maxsize=8)
def _nearness(shape: tuple[int, ...], sigma_share: float) -> Values:
    return np.asarray(np.kron(*(_gaussian(side, sigma_share * sum(shape) / 2) for side in shape)), np.float32)


def _features(picture: Picture) -> tuple[list[Values], list[Values], list[Values]]:
    """Intensity, colour opponency and orientation."""
    blue, green, red = np.moveaxis(picture.astype(np.float32) / 255, 2, 0)
    intensity, brightest = (blue + green + red) / 3, np.maximum(np.maximum(blue, green), np.maximum(red, 0.1))
    colours = [np.abs(red - green) / brightest, np.abs(blue - np.minimum(red, green)) / brightest]
    energies = [np.hypot(*(cv2.filter2D(intensity, -1, kernel) for kernel in pair)) for pair in _gabors()]
    return [intensity], colours, [np.asarray(energy, np.float32) for energy in energies]


@cache
def _gabors() -> list[list[Values]]:
    def balanced(angle: float, phase: float) -> Values:
        kernel = np.asarray(cv2.getGaborKernel((9, 9), 2, angle, 4, 1, phase, cv2.CV_32F), np.float32)
        return np.asarray((kernel - kernel.mean()) / np.abs(kernel).sum())

    return [[balanced(angle, 0), balanced(angle, np.pi / 2)] for angle in np.arange(4) * np.pi / 4]
