"""The scene pass: one picture in; the classes, the path and the priority map out."""

import math

import numpy as np

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.pose import Pose
from footwise.records import Map, Picture, Scene, SceneClass
from footwise.vision.model import Maps, Model
from footwise.vision.network import OUTPUT_CELLS
from footwise.vision.path import Stretch, path_map, reachable_stretch, walkable_map
from footwise.vision.underfoot import Underfoot
from footwise.vision.walls import may_be_a_wall

HORIZON_SLACK_DEG = 3.0  # for rising ground, and for error in the pitch


class SceneReader:
    def __init__(self, model: Model, camera: Camera) -> None:
        self._model, self._underfoot = model, Underfoot(camera)
        grid = camera.resized(*OUTPUT_CELLS)
        plane = grid.to_plane(np.indices(OUTPUT_CELLS[::-1])[::-1].reshape(2, -1).T)
        rays = np.vstack([plane.T, np.ones(len(plane))])
        self._rays = (rays / np.linalg.norm(rays, axis=0)).astype(np.float32)

    def read(self, picture: Picture, t_s: float, pose: Pose | None) -> Scene:
        """With no pose the picture is read alone, as a still photo."""
        if pose is None:
            return read_still(self._model, picture, t_s)
        maps, underfoot = self._model.maps(picture), self._underfoot
        if maps is None:
            return _unreadable(t_s)
        known = underfoot.look(pose)
        walkable = walkable_map(maps.classes, known) * self._below_horizon(pose)
        if underfoot.is_turned_away(t_s, pose):
            return _scene(t_s, maps, walkable, None, Reason.LOOKING_AWAY)
        stretch = reachable_stretch(walkable, known)
        if stretch and underfoot.disputes(stretch, t_s, pose):
            stretch = None
        if stretch:
            underfoot.mark(stretch, t_s, pose)
        return _scene(t_s, maps, walkable, stretch, Reason.NO_PATH)

    def _below_horizon(self, pose: Pose) -> Map:
        downward = pose.camera_to_world()[1].astype(np.float32).dot(self._rays)
        below = downward > -math.sin(math.radians(HORIZON_SLACK_DEG))
        return np.asarray(below.reshape(OUTPUT_CELLS[::-1]), np.float32)


def read_still(model: Model, picture: Picture, t_s: float = 0.0) -> Scene:
    maps = model.maps(picture)
    if maps is None:
        return _unreadable(t_s)
    walkable = walkable_map(maps.classes)
    stretch = reachable_stretch(walkable)
    if stretch and may_be_a_wall(stretch.cells, picture):
        stretch = None
    return _scene(t_s, maps, walkable, stretch, Reason.NO_PATH)


def _scene(t_s: float, maps: Maps, walkable: Map, stretch: Stretch | None, why_none: Reason) -> Scene:
    path, problem = path_map(walkable, stretch), None if stretch else why_none
    return Scene(t_s, maps.priority, maps.foothold, maps.boundary, path, problem, maps.classes, maps.horizon)


def _unreadable(t_s: float) -> Scene:
    classes = np.zeros((len(SceneClass), *OUTPUT_CELLS[::-1]), np.float32)
    classes[SceneClass.OTHER] = 1
    blank = classes[SceneClass.FOOTWAY]
    return Scene(t_s, blank, blank, blank, blank, Reason.BAD_FEATURES, classes)
