"""Crossing mode, from the press to the far side. It says where the line is, and never when to cross."""

from footwise.camera import Camera
from footwise.records import Announcement, Scene
from footwise.routes.far_kerb import FarKerb
from footwise.routes.line import HeldLine
from footwise.routes.panorama import SceneFeatures
from footwise.routes.stride import Stride

LONGEST_S = 120.0
_KERB_NAMED_M = 3.5
_BEYOND_KERB_M = 1.5  # so that the kerb itself, which the wearer means to take, gives no stop
LINE_LOST, LINE_FOUND, FAR_KERB = "Line lost.", "Line found.", "Far kerb ahead."
FAR_SIDE = "This looks like the far side. Crossing mode is off."
TIME_IS_UP = "Two minutes have passed. Crossing mode is off."


class Crossing:
    def __init__(self, bearing_deg: float, t_s: float) -> None:
        self.line, self.kerb = HeldLine(bearing_deg, t_s), FarKerb()
        self._began_s = t_s
        self._is_known_lost = False
        self._named_m: float | None = None
        self.is_over = False

    def see(self, scene: Scene, features: SceneFeatures, camera: Camera, stride: Stride) -> None:
        self.line.see(features, camera, stride)
        if self.line.goal_deg(stride.t_s) is not None and stride.walked_m:
            self.kerb.see(scene, camera, stride.pose, self.line.bearing_deg, self.line.along_m)

    def is_overdue(self, t_s: float) -> bool:
        return t_s - self._began_s >= LONGEST_S

    def say(self, t_s: float) -> list[Announcement]:
        kerb_m, along_m, words = self.kerb.at_m, self.line.along_m, []
        is_across = kerb_m is not None and along_m > kerb_m + _BEYOND_KERB_M
        if is_across or self.is_overdue(t_s):
            self.is_over = True
            return [Announcement(FAR_SIDE if is_across else TIME_IS_UP)]
        if self.line.is_lost(t_s) != self._is_known_lost:
            self._is_known_lost = not self._is_known_lost
            words.append(LINE_LOST if self._is_known_lost else LINE_FOUND)
        is_new = kerb_m is not None and (self._named_m is None or kerb_m > self._named_m + _KERB_NAMED_M)
        if kerb_m is not None and is_new and 0 < kerb_m - along_m < _KERB_NAMED_M:
            self._named_m = kerb_m
            words.append(FAR_KERB)
        return [Announcement(text) for text in words]
