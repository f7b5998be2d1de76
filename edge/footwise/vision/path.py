"""From the scene's classes to the path: the surface underfoot, as far as it can be reached from the feet."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Map, SceneClass

SURE = 0.5  # a cell this walkable is path; higher trades the path's fringe for fewer spills onto the road
MIN_CONFIDENCE = 0.58  # the mean over a stretch; below it the whole stretch is a guess
PART_CONFIDENCE = 0.65  # the same, for a stretch that a pole or a person cuts off from the main one
MIN_AREA_SHARE = 0.01
NEAR_SHARE = 0.35  # a stretch that stays out of this lowest part of the picture does not start at the feet
_FEET_ROWS = 2
_ROAD_QUANTILE = 0.1  # with footway on this share of the nearest ground, the wearer is taken to be on it
_CAUTION = 0.3  # a chance of road or stairs counts against a cell, since those are the costly mistakes
_UNREACHABLE = 0.45  # the most that anything off the path scores, however walkable it looks


Stretch = NDArray[np.bool_]


def walkable_map(classes: Map) -> Map:
    """Footway, and road as far as the surface underfoot looks like road too, as in a lane or a square.

    That surface is the bottom of the picture.
    """
    footway, road = classes[SceneClass.FOOTWAY], classes[SceneClass.ROAD]
    underfoot = _bottom_cells(footway.shape)
    roads = road.take(underfoot)
    grounds = roads + footway.take(underfoot)
    road_shares = np.sort(roads[grounds > 0.5] / grounds[grounds > 0.5])
    road_share = road_shares[int(_ROAD_QUANTILE * len(road_shares))] if len(road_shares) else 0
    dangers = (1 - road_share) * road + classes[SceneClass.STAIRS]
    return np.asarray(np.maximum(footway + road_share * road - _CAUTION * dangers, 0), np.float32)


def reachable_stretch(walkable: Map) -> Stretch | None:
    """The stretch with most ground near the feet.

    A pole or a person close ahead cuts the path in two, so sure ground that comes down to the feet joins it.
    """
    count, labels = cv2.connectedComponents((walkable >= SURE).view(np.uint8), connectivity=4)
    best, best_rank, parts = None, 0.0, []
    for label in range(1, count):
        cells = np.asarray(labels == label)
        area = np.count_nonzero(cells)
        if area < MIN_AREA_SHARE * cells.size:
            continue
        weights = cells.ravel().astype(np.float32)
        rank = float(weights.dot(_feet_weights(cells.shape)))
        confidence = weights.dot(walkable.ravel()) / area
        if rank > best_rank and confidence >= MIN_CONFIDENCE:
            best, best_rank = cells, rank
        if confidence >= PART_CONFIDENCE and cells[-_FEET_ROWS:].any():
            parts.append(cells)
    return None if best is None else np.logical_or.reduce([best, *parts])


def path_map(walkable: Map, stretch: Stretch | None) -> Map:
    """0.5 and over on the stretch alone. It passes smoothly through 0.5, so edges fall between cells."""
    path: Map = np.minimum(walkable * np.float32(0.5 / SURE), np.float32(_UNREACHABLE))
    if stretch is not None:
        np.copyto(path, (walkable - SURE) * np.float32(0.499 / (1 - SURE)) + 0.5, where=stretch)
    return path


@cache
def _bottom_cells(shape: tuple[int, int]) -> NDArray[np.intp]:
    rows, columns = shape
    return np.arange(rows * columns).reshape(shape)[-rows // 8 :, columns // 8 : -columns // 8].ravel()


@cache
def _feet_weights(shape: tuple[int, int]) -> Map:
    """Highest at the bottom centre."""
    down, across = ((np.arange(side, dtype=np.float32) + 0.5) / side for side in shape)
    return np.outer(np.maximum(down - (1 - NEAR_SHARE), 0), 1.2 - 2 * np.abs(across - 0.5)).ravel()
