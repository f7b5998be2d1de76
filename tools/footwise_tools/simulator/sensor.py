"""What a cheap camera does to a picture: motion blur, exposure that hunts and swings, and noise."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from footwise.camera import Camera
from footwise.pose import Pose, wrap_deg
from footwise.records import Picture
from footwise_tools.simulator.faces import Image

_TARGET_GREY = 112.0
_ADAPTATION_S = 0.7
_LONGEST_GAP_S = 0.25  # calls farther apart than this are separate stills
_NOISE_MARGIN_PX = 128
_MAX_STREAK_PX = 30.0
_COVERED_GLOW = np.array((14, 16, 30), np.uint8)  # daylight through a hand
_COVERED_LEAK = 50  # one part in this many of the scene still gets in


def _streak(right_px: float, down_px: float) -> Image:
    """A kernel that smears a point along a line."""
    reach = math.ceil(max(abs(right_px), abs(down_px)) / 2)
    offsets = np.arange(-reach, reach + 1)
    shares = np.linspace(-0.5, 0.5, 4 * reach + 1)[:, None]
    across, down = (np.maximum(1 - abs(shares * length - offsets), 0) for length in (right_px, down_px))
    kernel: Image = down.T @ across / len(shares)
    return kernel


class Sensor:
    def __init__(self, rng: Generator, camera: Camera) -> None:
        self._rng, self._camera = rng, camera
        self._shutter_s = 1 / rng.uniform(80, 250)
        self._swing, self._swing_period_s = rng.uniform(0.05, 0.22), rng.uniform(4, 10)
        shape = (camera.height_px + _NOISE_MARGIN_PX, camera.width_px + _NOISE_MARGIN_PX)
        grain = rng.standard_normal((*shape, 1), np.float32) + 0.5 * rng.standard_normal(
            (*shape, 3), np.float32
        )
        self._noise = np.rint(128 + grain * rng.uniform(1.0, 2.8)).astype(np.uint8)
        self._gain = 1.0
        self._last: tuple[Pose, float] | None = None

    def expose(self, ideal: Picture, pose: Pose, t_s: float, covered: bool) -> Picture:
        picture: Image = ideal // _COVERED_LEAK + _COVERED_GLOW if covered else ideal
        wanted_gain = min(max(_TARGET_GREY / (float(picture[::8, ::8].mean()) + 1), 0.6), 1.3)
        if self._last is not None and 0 < (interval_s := t_s - self._last[1]) < _LONGEST_GAP_S:
            picture = self._blurred(picture, self._last[0], pose, self._shutter_s / interval_s)
            self._gain += (wanted_gain - self._gain) * interval_s / _ADAPTATION_S
        else:
            self._gain = wanted_gain
        self._last = (pose, t_s)
        gain = self._gain * (1 + self._swing * math.sin(2 * math.pi * t_s / self._swing_period_s))
        top, left = self._rng.integers(_NOISE_MARGIN_PX, size=2)
        noise = self._noise[top : top + picture.shape[0], left : left + picture.shape[1]]
        return np.asarray(cv2.addWeighted(picture, gain, noise, 1, -128), np.uint8)

    def _blurred(self, picture: Image, before: Pose, now: Pose, open_share: float) -> Image:
        right_px = math.radians(wrap_deg(now.yaw_deg - before.yaw_deg)) * self._camera.fx_px * open_share
        down_px = math.radians(before.pitch_deg - now.pitch_deg) * self._camera.fy_px * open_share
        length_px = math.hypot(right_px, down_px)
        if length_px < 0.5:
            return picture
        shrink = min(_MAX_STREAK_PX / length_px, 1.0)
        return cv2.filter2D(picture, -1, _streak(right_px * shrink, down_px * shrink))
