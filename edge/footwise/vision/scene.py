"""The scene pass: one picture in; the priority map and the path out."""

import math
from functools import partial

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.pose import Pose
from footwise.records import Map, Picture, Scene
from footwise.vision.afresh import SidesInTurn, both_sides_of_still, find_afresh
from footwise.vision.model import Maps, Model
from footwise.vision.network import OUTPUT_CELLS
from footwise.vision.path import Stretch, path_map, reachable_stretch
from footwise.vision.underfoot import Underfoot

HORIZON_SLACK_DEG = 3.0  # for rising ground, and for error in the pitch
SEEDED_POWER = 1.7  # a seeded network is sure of the path, so what it half believes is the road


class SceneReader:
    def __init__(self, model: Model, camera: Camera) -> None:
        self._model, self._underfoot = model, Underfoot(camera)
        self._sides = SidesInTurn(model, camera)
        self._wants_ground = True
        grid = camera.resized(*OUTPUT_CELLS)
        plane = grid.to_plane(np.indices(OUTPUT_CELLS[::-1])[::-1].reshape(2, -1).T)
        rays = np.vstack([plane.T, np.ones(len(plane))])
        self._rays = (rays / np.linalg.norm(rays, axis=0)).astype(np.float32)

    def read(self, picture: Picture, t_s: float, pose: Pose | None) -> Scene:
        """With no pose the picture is read alone, as a still photo."""
        if pose is None:
            return read_still(self._model, picture, t_s)
        underfoot = self._underfoot
        seed = underfoot.look(pose)
        maps = self._model.maps(picture, seed, with_ground=self._wants_ground)
        if maps is None:
            return _unreadable(t_s)
        below_horizon = self._below_horizon(pose)
        walkable = np.asarray(cv2.pow(maps.walkable, SEEDED_POWER), np.float32) * below_horizon
        if underfoot.is_turned_away(t_s, pose):
            return _scene(t_s, maps, walkable, None, Reason.LOOKING_AWAY)
        known = underfoot.known_cells()
        # Only a network can tell the far side of a pole from the far side of a kerb.
        stretch = reachable_stretch(walkable, known, self._model.has_network) if seed else None
        self._wants_ground = False
        if not (stretch and stretch.is_known):
            # Until both sides have been asked, only a network that was told what is underfoot is believed.
            meanwhile = maps.walkable if seed else np.zeros_like(walkable)
            sides = partial(self._sides.both, picture, t_s, pose, meanwhile)
            walkable, stretch = find_afresh(self._model, picture, maps, sides, below_horizon, known)
            # The two sides' answers replace the second opinion, so no pass need pay for both twice running.
            self._wants_ground = not self._sides.answered_at(t_s)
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
    sides = partial(both_sides_of_still, model, picture)
    return _scene(t_s, maps, *find_afresh(model, picture, maps, sides), Reason.NO_PATH)


def _scene(t_s: float, maps: Maps, walkable: Map, stretch: Stretch | None, why_none: Reason) -> Scene:
    path = path_map(walkable, stretch)
    return Scene(t_s, maps.priority, maps.foothold, maps.boundary, path, None, _classes(maps.walkable), None)


def _unreadable(t_s: float) -> Scene:
    blank = np.zeros(OUTPUT_CELLS[::-1], np.float32)
    return Scene(t_s, blank, blank, blank, blank, Reason.BAD_FEATURES, _classes(blank), None)


def _classes(w):
    w = cv2.resize(w, (56, 40), interpolation=cv2.INTER_AREA)
    return np.array([w, w * 0, w * 0, w * 0, w * 0, 1 - w])


def read_scene(model, picture, t_s):
    maps = model.maps(picture, (0.5, 0.9), with_ground=False)
    return (
        _unreadable(t_s)
        if maps is None
        else Scene(
            t_s,
            maps.priority,
            maps.foothold,
            maps.boundary,
            maps.walkable,
            None,
            _classes(maps.walkable),
            None,
        )
    )
