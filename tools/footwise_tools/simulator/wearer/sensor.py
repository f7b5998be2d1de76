"""What a cheap camera does to a picture: rolling shutter, blur, exposure that hunts and swings, and noise."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from footwise.camera import Camera
from footwise.pose import Pose, wrap_deg
from footwise.records import Picture
from footwise_tools.simulator.kinds import Light
from footwise_tools.simulator.textures.faces import Image

_TARGET_GREY = 112.0
_ADAPTATION_S = 0.7
_LONGEST_GAP_S = 0.25  # calls farther apart than this are separate stills
_NOISE_MARGIN_PX = 128
_MAX_STREAK_PX = 30.0
_COVERED_GLOW = np.array((14, 16, 30), np.uint8)  # daylight through a hand
_COVERED_LEAK = 50  # one part in this many of the scene still gets in
_DUSK_BRIGHTNESS = (0.3, 0.55)  # of a daylight picture, once exposure has done all that it can
_DUSK_SHUTTER_S = 1 / 60
_DUSK_GRAIN = 2.0  # times that of daylight


def _streak(right_px: float, down_px: float) -> Image:
    """A kernel that smears a point along a line."""
    reach = math.ceil(max(abs(right_px), abs(down_px)) / 2)
    offsets = np.arange(-reach, reach + 1)
    shares = np.linspace(-0.5, 0.5, 4 * reach + 1)[:, None]
    across, down = (np.maximum(1 - abs(shares * length - offsets), 0) for length in (right_px, down_px))
    kernel: Image = down.T @ across / len(shares)
    return kernel


class Sensor:
    def __init__(self, rng: Generator, camera: Camera, readout_s: float, light: Light) -> None:
        self._rng, self._camera, self._readout_s = rng, camera, readout_s
        self._shutter_s, graininess = 1 / rng.uniform(80, 250), 1.0
        if light is Light.DUSK:
            self._shutter_s, graininess = _DUSK_SHUTTER_S, _DUSK_GRAIN
        self._swing, self._swing_period_s = rng.uniform(0.05, 0.22), rng.uniform(4, 10)
        shape = (camera.height_px + _NOISE_MARGIN_PX, camera.width_px + _NOISE_MARGIN_PX)
        grain = rng.standard_normal((*shape, 1), np.float32) + 0.5 * rng.standard_normal(
            (*shape, 3), np.float32
        )
        self._noise = np.rint(128 + grain * (graininess * rng.uniform(1.0, 2.8))).astype(np.uint8)
        self._brightness = rng.uniform(*_DUSK_BRIGHTNESS) if light is Light.DUSK else 1.0
        self._gain = 1.0
        self._last: tuple[Pose, float] | None = None

    def expose(self, ideal: Picture, pose: Pose, t_s: float, covered: bool) -> Picture:
        picture: Image = ideal // _COVERED_LEAK + _COVERED_GLOW if covered else ideal
        wanted_gain = min(max(_TARGET_GREY / (float(picture[::8, ::8].mean()) + 1), 0.6), 1.3)
        if self._last is not None and 0 < (interval_s := t_s - self._last[1]) < _LONGEST_GAP_S:
            if self._readout_s:
                picture = self._skewed(picture, self._last[0], pose, self._readout_s / interval_s)
            picture = self._blurred(picture, self._last[0], pose, self._shutter_s / interval_s)
            self._gain += (wanted_gain - self._gain) * interval_s / _ADAPTATION_S
        else:
            self._gain = wanted_gain
        self._last = (pose, t_s)
        gain = self._gain * (1 + self._swing * math.sin(2 * math.pi * t_s / self._swing_period_s))
        top, left = self._rng.integers(_NOISE_MARGIN_PX, size=2)
        noise = self._noise[top : top + picture.shape[0], left : left + picture.shape[1]]
        return np.asarray(cv2.addWeighted(picture, gain * self._brightness, noise, 1, -128), np.uint8)

    def _skewed(self, picture: Image, before: Pose, now: Pose, readout_share: float) -> Image:
        """Rolling shutter: the head turns on between one row and the next. The middle row is on time."""
        camera = self._camera
        turn_rad = cv2.Rodrigues(before.camera_to_world().T @ now.camera_to_world())[0].ravel()
        about_x, about_y, about_z = (turn_rad * readout_share).tolist()
        columns, rows = (
            np.arange(camera.width_px, dtype="f4"),
            np.arange(camera.height_px, dtype="f4")[:, None],
        )
        x, y = (columns - camera.cx_px) / camera.fx_px, (rows - camera.cy_px) / camera.fy_px
        lateness = (rows - camera.cy_px) / camera.height_px
        # The optical flow of a small rotation (Longuet-Higgins and Prazdny 1980).
        right = about_y * (1 + x * x) - about_x * x * y - about_z * y
        down = about_y * x * y - about_x * (1 + y * y) + about_z * x
        maps = columns + lateness * camera.fx_px * right, rows + lateness * camera.fy_px * down
        return cv2.remap(picture, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def _blurred(self, picture: Image, before: Pose, now: Pose, open_share: float) -> Image:
        right_px = math.radians(wrap_deg(now.yaw_deg - before.yaw_deg)) * self._camera.fx_px * open_share
        down_px = math.radians(before.pitch_deg - now.pitch_deg) * self._camera.fy_px * open_share
        length_px = math.hypot(right_px, down_px)
        if length_px < 0.5:
            return picture
        shrink = min(_MAX_STREAK_PX / length_px, 1.0)
        return cv2.filter2D(picture, -1, _streak(right_px * shrink, down_px * shrink))
