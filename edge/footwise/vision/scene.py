"""The scene pass: one picture in; the classes, the path and the priority map out."""

import numpy as np

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.records import Picture, Scene, SceneClass
from footwise.vision.model import Model
from footwise.vision.network import OUTPUT_CELLS
from footwise.vision.older import kinds_of
from footwise.vision.path import path_map, reachable_stretch, walkable_map


def read_still(
    model: Model, picture: Picture, t_s: float = 0.0, kept: Scene | None = None, camera: Camera | None = None
) -> Scene:
    """With `kept`, the priority maps are that earlier scene's. With no `camera`, the lens is guessed."""
    maps = model.maps(picture, kept, camera)
    if maps is None:
        return _unreadable(t_s)
    walkable = walkable_map(maps.classes)
    stretch = reachable_stretch(walkable)
    path, problem = path_map(walkable, stretch), Reason.NO_PATH if stretch is None else None
    seen = maps.classes, maps.kinds, maps.up, maps.encoded
    return Scene(t_s, maps.priority, maps.foothold, maps.boundary, path, problem, *seen)


def _unreadable(t_s: float) -> Scene:
    classes = np.zeros((len(SceneClass), *OUTPUT_CELLS[::-1]), np.float32)
    classes[SceneClass.OTHER] = 1
    blank = classes[SceneClass.FOOTWAY]
    return Scene(t_s, blank, blank, blank, blank, Reason.BAD_FEATURES, classes, kinds_of(classes))
