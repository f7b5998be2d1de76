"""Texture regions and their boundaries, on a grid of any size."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.intp]

FLOOD_QUANTILE = 0.35  # basins that join below this level are one region; higher gives fewer regions
_STEPS = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def texture_gradient(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """How fast a stack of maps (channel, row, column) changes, each in units of its own mean change."""
    change = np.zeros(channels.shape, np.float32)
    np.abs(channels[:, 2:] - channels[:, :-2], out=change[:, 1:-1])
    change[:, :, 1:-1] += np.abs(channels[:, :, 2:] - channels[:, :, :-2])
    rows = change.reshape(len(change), -1)
    gradient: NDArray[np.float32] = (rows.shape[1] / (np.add.reduce(rows, axis=1) + 1e-3)).dot(rows)
    return gradient.reshape(channels.shape[1:])


def watershed(gradient: NDArray[np.float32]) -> Labels:
    """Labels from 0 with no gaps. Every cell belongs to the basin that it drains into."""
    levels, (cells, around) = gradient.ravel(), _neighbourhoods(gradient.shape)
    rank = int(FLOOD_QUANTILE * (len(levels) - 1))
    steps = levels.take(around).argmin(axis=1)
    steps[levels <= np.partition(levels, rank)[rank]] = 0
    drain = around[cells, steps]
    for _ in range(sum(gradient.shape).bit_length() + 1):  # each round doubles the distance followed
        drain = drain.take(drain)
    _, numbered = cv2.connectedComponents((steps == 0).reshape(gradient.shape).view(np.uint8), connectivity=4)
    return np.asarray(np.maximum(numbered.take(drain) - 1, 0), np.intp).reshape(gradient.shape)


@lru_cache(maxsize=8)
def _neighbourhoods(shape: tuple[int, int]) -> tuple[Labels, Labels]:
    """Each cell's flat index, and a row for each of itself and its four neighbours within the grid."""
    rows, columns = np.indices(shape).reshape(2, -1)
    around = [np.ravel_multi_index((rows + dy, columns + dx), shape, mode="clip") for dy, dx in _STEPS]
    return around[0], np.column_stack(around)


def boundaries(labels: Labels) -> NDArray[np.bool_]:
    """The cells that touch another region."""
    return np.asarray(cv2.morphologyEx(labels.astype(np.float32), cv2.MORPH_GRADIENT, _CROSS) > 0)


def neighbour_means(labels: Labels, region_values: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each region (a row of `region_values`), the mean over the regions that touch it, as in Eq. 6."""
    touching = np.zeros((len(region_values), len(region_values)), np.float32)
    touching.put(labels.take(_neighbourhoods(labels.shape)[1]) + labels.reshape(-1, 1) * len(touching), 1)
    touching.ravel()[:: len(touching) + 1] = len(touching) == 1
    means: NDArray[np.float32] = touching.dot(region_values) / np.add.reduce(touching, axis=1)[:, None]
    return means
