"""The filmer's track for a review. It hands the survey few frames, a piece at a time, as the aid runs."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from footwise.camera import Camera
from footwise.records import Picture
from footwise.resize import to_size
from footwise_tools.logs.moves import Floats, Track
from footwise_tools.trying.walks.pinhole import as_pinhole
from footwise_tools.trying.walks.survey.trail import solve_trail

_FRAME_GAP_S = 0.19  # with every other frame a keyframe, this costs a quarter of the full survey
_PIECE_FRAMES = 61
_LEAST_FRAMES = 15  # 3 s


class QuickSurvey:
    def __init__(self, camera: Camera, height_m: float) -> None:
        self._camera, self._lens, self._height_m = camera, camera, height_m
        self._t_s: list[float] = []
        self._greys: list[Picture] = []
        self._tracks: list[Track] = []
        self._yaw = 0.0  # of the camera at the end of the last track, in radians

    def add(self, t_s: float, picture: Picture) -> None:
        if self._t_s and t_s - self._t_s[-1] < _FRAME_GAP_S:
            return
        grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
        grey, self._lens = as_pinhole(
            to_size(grey, self._camera.width_px, self._camera.height_px), self._camera
        )
        self._t_s.append(t_s)
        self._greys.append(grey)
        if len(self._t_s) == _PIECE_FRAMES + _LEAST_FRAMES:  # so that the last piece is never too short
            self._solve(np.array(self._t_s[:_PIECE_FRAMES]), self._greys[:_PIECE_FRAMES])
            del self._t_s[: _PIECE_FRAMES - 1], self._greys[: _PIECE_FRAMES - 1]

    def finish(self) -> list[Track]:
        self._solve(np.array(self._t_s), self._greys)
        return self._tracks

    def _solve(self, t_s: Floats, greys: Sequence[Picture]) -> None:
        """One cut or quick turn spoils a whole piece, so a piece that fails is tried again in halves."""
        if len(t_s) < _LEAST_FRAMES:
            return
        if trail := solve_trail(t_s, greys, self._lens, self._height_m, 2 * float(np.diff(t_s).mean())):
            right = trail.rotations[-1, :, 0]
            self._join(t_s, trail.positions_m, math.atan2(-right[2], right[0]))
        else:
            middle = len(t_s) // 2
            self._solve(t_s[: middle + 1], greys[: middle + 1])
            self._solve(t_s[middle:], greys[middle:])

    def _join(self, t_s: Floats, positions_m: Floats, turn: float) -> None:
        """A piece starts at the origin, facing along z. Two that share a frame make one track."""
        if not self._tracks or self._tracks[-1].t_s[-1] != t_s[0]:
            self._tracks.append(Track(t_s, positions_m))
            self._yaw = turn
            return
        last = self._tracks[-1]
        onward_m = last.positions_m[-1] + Rotation.from_euler("y", self._yaw).apply(positions_m[1:])
        self._tracks[-1] = Track(np.append(last.t_s, t_s[1:]), np.vstack([last.positions_m, onward_m]))
        self._yaw += turn
