"""The filmer's trail through a video, in metres."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import Picture
from footwise_tools.trying.walks.pinhole import as_pinhole
from footwise_tools.trying.walks.survey.bundle import Floats, solve_cameras
from footwise_tools.trying.walks.survey.ground import camera_height, levelled
from footwise_tools.trying.walks.survey.tracks import follow_corners

_LONGEST_S, _SHORTEST_S = 20.0, 3.0  # of a piece of video that is solved as one
_KEYFRAME_GAP_S = 0.2
_STRIDE_S = 1.0  # two steps, over which sway cancels


@dataclass(frozen=True, slots=True)
class Trail:
    """The camera at every frame of a piece of video. The axes are those of `footwise.pose`."""

    t_s: Floats
    rotations: Floats  # camera to world
    positions_m: Floats
    height_m: float  # the ground is this far below each position
    lens: Camera  # with the focal length that fitted best

    def frame_at(self, t_s: float) -> int:
        return int(np.argmin(np.abs(self.t_s - t_s)))

    def position_m(self, t_s: float) -> Floats:
        """Past the end, the filmer is taken to go straight on."""
        known_s = min(t_s, float(self.t_s[-1]))
        known_m = np.array([np.interp(known_s, self.t_s, axis) for axis in self.positions_m.T])
        return known_m if t_s == known_s else known_m + (t_s - known_s) * self.velocity_mps(known_s)

    def velocity_mps(self, t_s: float) -> Floats:
        """The mean over the stride that ends then."""
        end_s = min(max(t_s, float(self.t_s[0]) + _STRIDE_S), float(self.t_s[-1]))
        return (self.position_m(end_s) - self.position_m(end_s - _STRIDE_S)) / _STRIDE_S


def find_trails(
    pictures: Iterable[tuple[float, Picture]], camera: Camera, height_m: float
) -> Iterator[Trail]:
    """A trail for each piece of the video that can be solved. The camera's height gives the scale."""
    for _, piece in groupby(pictures, lambda timed: math.floor(timed[0] / _LONGEST_S)):
        t_s, greys = [], []
        for time_s, picture in piece:
            grey, lens = as_pinhole(np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8), camera)
            t_s.append(time_s)
            greys.append(grey)
        if t_s[-1] - t_s[0] >= _SHORTEST_S and (trail := solve_trail(np.array(t_s), greys, lens, height_m)):
            yield trail


def solve_trail(
    t_s: Floats,
    greys: Sequence[Picture],
    camera: Camera,
    height_m: float,
    keyframe_gap_s: float = _KEYFRAME_GAP_S,
) -> Trail | None:
    """One piece of video, through an ideal lens. None if its cameras or its ground cannot be found."""
    count = round((t_s[-1] - t_s[0]) / keyframe_gap_s) + 1
    keyframes = np.unique(np.linspace(0, len(t_s) - 1, count).round().astype(int)).tolist()
    cameras = solve_cameras(t_s, list(follow_corners(greys, keyframes)), keyframes, camera)
    if cameras is None:
        return None
    cameras = levelled(cameras, t_s)
    height = camera_height(cameras, t_s, greys)
    if height is None:
        return None
    return Trail(t_s, cameras.rotations, cameras.positions * height_m / height, height_m, cameras.lens)
