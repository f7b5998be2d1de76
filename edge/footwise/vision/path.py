"""From how walkable each cell looks to the path: the one stretch that can be reached from the feet."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Map

SURE = 0.6  # a cell this walkable is path; higher trades the path's fringe for fewer spills onto the road
MIN_CONFIDENCE = 0.7  # the mean over a stretch; below it the whole stretch is a guess
MIN_AREA_SHARE = 0.015
NEAR_SHARE = 0.35  # a stretch that stays out of this lowest part of the picture does not start at the feet
_UNREACHABLE = 0.45  # scales what looks walkable but is not the path, so that it stays under 0.5


@dataclass(frozen=True, slots=True)
class Stretch:
    cells: NDArray[np.bool_]
    is_known: bool  # whether it holds ground that was path a moment ago


def reachable_stretch(walkable: Map, known: NDArray[np.intp] | None = None) -> Stretch | None:
    """The stretch with most of the `known` cells (flat indices), or else with most ground near the feet."""
    count, labels = cv2.connectedComponents((walkable >= SURE).view(np.uint8), connectivity=4)
    flat = np.asarray(labels, np.intp).ravel()
    areas = np.bincount(flat, minlength=count)
    nearness = np.bincount(flat, _nearness(walkable.shape), count)
    confidence = np.bincount(flat, walkable.ravel(), count) / np.maximum(areas, 1)
    votes = np.zeros(count) if known is None else np.bincount(flat[known], minlength=count)
    fit = (areas >= MIN_AREA_SHARE * flat.size) & (confidence >= MIN_CONFIDENCE) & (nearness + votes > 0)
    fit[0] = False
    if not fit.any():
        return None
    best = int(np.argmax(fit * (votes * flat.size + nearness)))
    return Stretch(np.asarray(labels == best), bool(votes[best]))


def path_map(walkable: Map, stretch: Stretch | None) -> Map:
    """0.5 and over on the stretch alone. It passes smoothly through 0.5, so edges fall between cells."""
    scaled = np.minimum(walkable * np.float32(0.5 / SURE), 0.5) + np.maximum(walkable - SURE, 0) * np.float32(
        0.5 / (1 - SURE)
    )
    scaled = np.minimum(scaled, 1)
    elsewhere = np.minimum(scaled, np.float32(_UNREACHABLE))
    return np.asarray(
        np.where(stretch.cells, np.maximum(scaled, 0.5), elsewhere) if stretch else elsewhere, np.float32
    )


@cache
def _nearness(shape: tuple[int, int]) -> NDArray[np.float64]:
    """Highest at the bottom centre."""
    down, across = ((np.arange(side) + 0.5) / side for side in shape)
    return np.outer(np.maximum(down - (1 - NEAR_SHARE), 0), 1.2 - 2 * np.abs(across - 0.5)).ravel()
