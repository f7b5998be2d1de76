"""A course's centre line, and the coordinates that follow it: metres along it, and across it to the right."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_SAMPLE_M = 0.05
_REACH_M = (-20.0, 120.0)
_PROJECTION_STEPS = 10
_PROJECTION_DAMPING = 0.7  # converges to nearly two radii outside a bend


class Route:
    """Starts at the origin along z. Each bend is (its start in m, its radius in m, its turn in degrees)."""

    def __init__(self, bends: Sequence[tuple[float, float, float]] = ()) -> None:
        self.straight = not bends
        self.corner = next(
            ((start_m, turn_deg) for start_m, _, turn_deg in bends if abs(turn_deg) >= 90), None
        )
        """Where its right-angled turn begins and which way it goes, if it has one."""
        self._along_m = np.arange(*_REACH_M, _SAMPLE_M)
        self._bearing_rad = np.zeros_like(self._along_m)
        for start_m, radius_m, turn_deg in bends:
            turned_rad = np.clip((self._along_m - start_m) / radius_m, 0, math.radians(abs(turn_deg)))
            self._bearing_rad += math.copysign(1, turn_deg) * turned_rad
        self._x_m = np.cumsum(np.sin(self._bearing_rad)) * _SAMPLE_M
        self._z_m = (np.cumsum(np.cos(self._bearing_rad)) - 1) * _SAMPLE_M + _REACH_M[0]

    def bearing_deg(self, along_m: float) -> float:
        return math.degrees(np.interp(along_m, self._along_m, self._bearing_rad))

    def point_m(self, along_m: float, across_m: float = 0.0) -> tuple[float, float]:
        """The world's x and z."""
        if self.straight:
            return across_m, along_m
        x_m, z_m, bearing_rad = self._centre(along_m)
        return float(x_m + across_m * np.cos(bearing_rad)), float(z_m - across_m * np.sin(bearing_rad))

    def locate_m(self, x_m: float, z_m: float) -> tuple[float, float]:
        """Along and across: the inverse of `point_m`."""
        if self.straight:
            return z_m, x_m
        along_m, across_m = self.locate_all_m(np.array(x_m), np.array(z_m))
        return float(along_m), float(across_m)

    def locate_all_m(self, x_m: Floats, z_m: Floats) -> tuple[Floats, Floats]:
        along_m = z_m
        for _ in range(_PROJECTION_STEPS):
            centre_x_m, centre_z_m, bearing_rad = self._centre(along_m)
            right_m, ahead_m = x_m - centre_x_m, z_m - centre_z_m
            sine, cosine = np.sin(bearing_rad), np.cos(bearing_rad)
            along_m = along_m + _PROJECTION_DAMPING * (right_m * sine + ahead_m * cosine)
        return along_m, right_m * cosine - ahead_m * sine

    def _centre(self, along_m: ArrayLike) -> tuple[Floats, Floats, Floats]:
        at_m = np.asarray(along_m, np.float64)
        return (
            np.interp(at_m, self._along_m, self._x_m),
            np.interp(at_m, self._along_m, self._z_m),
            np.interp(at_m, self._along_m, self._bearing_rad),
        )
