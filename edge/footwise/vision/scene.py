"""The scene pass: one picture in; the priority map and the path out."""

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.pose import Pose
from footwise.records import Picture, Scene
from footwise.vision.model import Model


class SceneReader:
    def __init__(self, model: Model, camera: Camera) -> None:
        self._model, self._camera = model, camera

    def read(self, picture: Picture, t_s: float, pose: Pose | None) -> Scene:
        maps = self._model.maps(picture)
        if maps is None:
            blank = np.zeros((32, 40), np.float32)
            return Scene(t_s, blank, blank, blank, blank, Reason.BAD_FEATURES)
        path = np.asarray(cv2.resize(maps.walkable, (40, 32)), np.float32)
        problem = None if (path >= 0.5).mean() > 0.02 else Reason.NO_PATH
        return Scene(t_s, maps.priority, maps.foothold, maps.boundary, path, problem)
