"""Texture regions and their boundaries, on a grid of any size."""

import cv2
import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.intp]

FLOOD_QUANTILE = 0.35  # basins that join below this level are one region; higher gives fewer regions
_STEPS = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)]


def texture_gradient(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """How fast a stack of maps (channel, row, column) changes, each in units of its own mean change."""
    change = np.zeros_like(channels)
    change[:, 1:-1] = np.abs(channels[:, 2:] - channels[:, :-2])
    change[:, :, 1:-1] += np.abs(channels[:, :, 2:] - channels[:, :, :-2])
    rows = change.reshape(len(change), -1)
    gradient: NDArray[np.float32] = (rows.shape[1] / (rows.sum(axis=1) + 1e-3)) @ rows
    return gradient.reshape(channels.shape[1:])


def watershed(gradient: NDArray[np.float32], flood_quantile: float = FLOOD_QUANTILE) -> Labels:
    """Labels from 0 with no gaps. Every cell belongs to the basin that it drains into."""
    height, width = gradient.shape
    rank = int(flood_quantile * (gradient.size - 1))
    flooded = gradient <= np.partition(gradient, rank, axis=None)[rank]
    walled = np.full((height + 2, width + 2), np.inf, np.float32)
    walled[1:-1, 1:-1] = gradient
    around = np.array([walled[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] for dy, dx in _STEPS])
    lowest = around.argmin(axis=0)
    basins = flooded | (lowest == 0)
    lowest[basins] = 0
    drain = np.arange(gradient.size) + np.array([dy * width + dx for dy, dx in _STEPS])[lowest.ravel()]
    for _ in range((height + width).bit_length() + 1):  # each round doubles the distance followed
        drain = drain[drain]
    _, numbered = cv2.connectedComponents(basins.view(np.uint8), connectivity=4)
    return np.asarray(np.maximum(numbered.ravel()[drain] - 1, 0), np.intp).reshape(height, width)


def boundaries(labels: Labels, radius: int = 0) -> NDArray[np.bool_]:
    """The cells that touch another region, widened by `radius` cells."""
    lines = np.zeros(labels.shape, np.bool_)
    sideways, downwards = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
    lines[:, 1:] = sideways
    lines[:, :-1] |= sideways
    lines[1:] |= downwards
    lines[:-1] |= downwards
    if radius:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
        lines = cv2.dilate(lines.view(np.uint8), disc) > 0
    return np.asarray(lines)


def neighbour_means(labels: Labels, region_values: NDArray[np.float32]) -> NDArray[np.float32]:
    """For each region (a row of `region_values`), the mean over the regions that touch it, as in Eq. 6."""
    touching = np.zeros((len(region_values), len(region_values)), np.float32)
    touching[labels[:, 1:], labels[:, :-1]] = 1
    touching[labels[1:], labels[:-1]] = 1
    touching = np.maximum(touching, touching.T)
    np.fill_diagonal(touching, len(region_values) == 1)
    means: NDArray[np.float32] = touching @ region_values / touching.sum(axis=1, keepdims=True)
    return means
