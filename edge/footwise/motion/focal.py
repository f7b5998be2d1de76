"""Learning the focal length as the head turns.

A turn moves the picture's edges further than its middle, by an amount that only the focal length sets.
"""

import math
from dataclasses import replace

from footwise.camera import Camera
from footwise.motion.twoview import BEND, Fit

# Standard deviations are of the logarithm of the focal length, so 0.1 is about 10%.
_FIRST_SD = 0.2
_TURN_SD = 0.3  # no one turn is trusted further: rolling shutter and distortion also bend the flow
_LEAST_SD = 0.035  # it never stops learning, since a lens can be changed
_LEARNED_SD = 0.05
_OVERCONFIDENCE = 4.0  # neighbouring corners share their errors
_ABSORBED = 3.0  # the corners' running depths soak up all but about a third of the bend
_WORTH_A_CHANGE = 0.02
_MOST_CHANGE = 0.55
_LEAST_TURN_COS = math.cos(math.radians(1.5))


class FocalLength:
    """A Kalman filter of one number. `camera` is the model as now believed."""

    def __init__(self, camera: Camera, is_fixed: bool = False) -> None:
        self.camera = self._given = camera
        self._is_fixed = is_fixed or bool(camera.distortion)  # only a calibration gives distortion
        self._log_scale = self._applied = 0.0
        self._variance = _FIRST_SD**2

    @property
    def is_learned(self) -> bool:
        return self._variance < _LEARNED_SD**2

    def learn(self, fit: Fit) -> None:
        if self._is_fixed or fit.move.rotation[2, 2] > _LEAST_TURN_COS:
            return
        bend, variance = fit.lens_error(BEND)
        # The bend goes as one over the square of the focal length.
        measured = self._applied - 0.5 * math.log(min(max(1 + _ABSORBED * bend, 0.4), 2.5))
        gain = self._variance / (self._variance + _OVERCONFIDENCE * variance + _TURN_SD**2)
        self._log_scale += gain * (measured - self._log_scale)
        self._log_scale = min(max(self._log_scale, -_MOST_CHANGE), _MOST_CHANGE)
        self._variance = max((1 - gain) * self._variance, _LEAST_SD**2)
        if abs(self._log_scale - self._applied) > _WORTH_A_CHANGE:
            self._applied, scale, given = self._log_scale, math.exp(self._log_scale), self._given
            self.camera = replace(given, fx_px=given.fx_px * scale, fy_px=given.fy_px * scale)
