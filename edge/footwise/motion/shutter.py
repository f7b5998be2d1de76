"""Learning a rolling shutter's readout time, and undoing the skew that it gives a turning picture."""

import math

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import Picture

_FIRST_SD_S = 0.015
_PAIR_SD_S = 0.02  # no one pair of views is trusted further
_LEAST_SD_S = 0.002
_LONGEST_S = 0.04
_LEAST_CHANGE_DPS = 20.0  # at a steady rate of turn both views are skewed alike
_WORTH_UNDOING_PX = 0.2


class RollingShutter:
    """A Kalman filter of one number. It is negative for a sensor mounted upside down."""

    def __init__(self) -> None:
        self.readout_s, self._variance = 0.0, _FIRST_SD_S**2

    def straightened(self, grey: Picture, yaw_dps: float, camera: Camera) -> Picture:
        """Each row is moved to where it was when the middle row was read."""
        shear = math.radians(yaw_dps) * self.readout_s * camera.fx_px / camera.height_px
        if abs(shear) * camera.cy_px < _WORTH_UNDOING_PX:
            return grey
        warp = np.array([[1, shear, -shear * camera.cy_px], [0, 1, 0]])
        return np.asarray(
            cv2.warpAffine(grey, warp, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE), np.uint8
        )

    def learn(self, shear: tuple[float, float], change_dps: float, camera: Camera) -> None:
        """From the shear left between two views, with its variance, and the change in their rate of turn."""
        if abs(change_dps) < _LEAST_CHANGE_DPS:
            return
        to_seconds = -camera.height_px / camera.fy_px / math.radians(change_dps)
        gain = self._variance / (self._variance + shear[1] * to_seconds**2 + _PAIR_SD_S**2)
        error_s = min(max(shear[0] * to_seconds, -_LONGEST_S), _LONGEST_S)
        self.readout_s = min(max(self.readout_s + gain * error_s, -_LONGEST_S), _LONGEST_S)
        self._variance = max((1 - gain) * self._variance, _LEAST_SD_S**2)
