"""The scene pass: one picture in; the classes, the path and the priority map out."""

import numpy as np

from footwise.cues import Reason
from footwise.records import Map, Picture, Scene, SceneClass
from footwise.vision.model import Maps, Model
from footwise.vision.network import OUTPUT_CELLS
from footwise.vision.path import Stretch, path_map, reachable_stretch, walkable_map


def read_still(model: Model, picture: Picture, t_s: float = 0.0) -> Scene:
    maps = model.maps(picture)
    if maps is None:
        return _unreadable(t_s)
    walkable = walkable_map(maps.classes)
    return _scene(t_s, maps, walkable, reachable_stretch(walkable), Reason.NO_PATH)


def _scene(t_s: float, maps: Maps, walkable: Map, stretch: Stretch | None, why_none: Reason) -> Scene:
    path, problem = path_map(walkable, stretch), None if stretch else why_none
    return Scene(t_s, maps.priority, maps.foothold, maps.boundary, path, problem, maps.classes, maps.horizon)


def _unreadable(t_s: float) -> Scene:
    classes = np.zeros((len(SceneClass), *OUTPUT_CELLS[::-1]), np.float32)
    classes[SceneClass.OTHER] = 1
    blank = classes[SceneClass.FOOTWAY]
    return Scene(t_s, blank, blank, blank, blank, Reason.BAD_FEATURES, classes)
