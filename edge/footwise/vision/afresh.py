"""Finding the path when no marker says which surface is underfoot: in a still, or at the start of a walk."""

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Map, Picture
from footwise.vision.model import Maps, Model
from footwise.vision.path import Stretch, reachable_stretch

GROUND_WEIGHT = 0.4  # of the SVM's log odds; more finds more of a strange floor, and more of the road
_GROUND_DOUBT = 0.05  # the SVM is never believed to be surer than this
CLEAR, CLEAR_SHARE = 0.6, 0.9  # how walkable, over how much of the ground at the feet
_FEET = np.s_[52:62, 34:46]
_EITHER_SIDE = ((0.3, 0.85), (0.7, 0.85))
MIN_FRESH_AREA_SHARE = 0.035  # a smaller stretch may be kept hold of, but is too little to start on
MIN_UNAIDED = 0.45  # what the network must think of a stretch before any seed or second opinion
WALL_AREA_SHARE = 0.4
WALL_TEXTURE = 2  # grey levels of Laplacian, over three quarters of it; even a glossy floor shows more


def find_afresh(
    model: Model,
    picture: Picture,
    maps: Maps,
    allowed: Map | float = 1.0,
    known: NDArray[np.intp] | None = None,
) -> tuple[Map, Stretch | None]:
    """How walkable each of the `allowed` cells is, and the path if there is one."""
    walkable = _with_second_opinion(maps.walkable, maps.ground) * allowed
    stretch = reachable_stretch(walkable, known)
    if stretch and model.has_network and not _feet_are_clear(maps.walkable):
        walkable = _from_both_sides(model, picture) * allowed
        stretch = reachable_stretch(walkable, known)
    return walkable, stretch if stretch and _is_convincing(stretch, picture, maps) else None


def _from_both_sides(model: Model, picture: Picture) -> Map:
    """With the feet on an edge, the wearer may be on either side of it.

    A footway looks like one wherever the wearer stands, and a road only to someone on it.
    """
    mirrored = np.asarray(cv2.flip(picture, 1), np.uint8)
    left, right = (
        model.walkable(picture, (x, y)) + model.walkable(mirrored, (1 - x, y))[:, ::-1]
        for x, y in _EITHER_SIDE
    )
    return np.asarray(np.minimum(left, right) / 2, np.float32)


def _is_convincing(stretch: Stretch, picture: Picture, maps: Maps) -> bool:
    area_share = stretch.cells.mean()
    if area_share < MIN_FRESH_AREA_SHARE or maps.walkable[stretch.cells].mean() < MIN_UNAIDED:
        return False
    if area_share < WALL_AREA_SHARE:
        return True
    grey = cv2.resize(
        cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), stretch.cells.shape[::-1], interpolation=cv2.INTER_AREA
    )
    inside = cv2.erode(stretch.cells.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    textured = np.abs(cv2.Laplacian(grey, cv2.CV_16S)) > WALL_TEXTURE
    return bool(np.count_nonzero(textured & inside) > np.count_nonzero(inside) / 4)


def _with_second_opinion(walkable: Map, ground: Map) -> Map:
    """The network's odds, scaled by those of the ground SVM, which is less thrown by a new place."""
    ground = ground.clip(_GROUND_DOUBT, 1 - _GROUND_DOUBT)
    scaled = walkable * cv2.resize((ground / (1 - ground)) ** GROUND_WEIGHT, walkable.shape[::-1])
    return np.asarray(scaled / (1 - walkable + scaled), np.float32)


def _feet_are_clear(walkable: Map) -> bool:
    """Whether the bottom centre lies well inside something walkable, and not on an edge."""
    return bool(np.mean(walkable[_FEET] >= CLEAR) >= CLEAR_SHARE)
