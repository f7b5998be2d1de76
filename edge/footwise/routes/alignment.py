"""How the wearer stands to the taught line, kept from one scene to the next."""

import numpy as np

from footwise.pose import wrap_deg
from footwise.routes.shape import Floats

_UNKNOWN = np.diag([90.0, 0.7]) ** 2
_KNOWN_DEG = 20.0
_LOST_DEG2 = 1.0  # for each scene while lost, in case a slip of the tracker is the cause
_DRIFT_DEG2_PER_S = 0.2
_DRIFT_M2_PER_M = 0.002


class Alignment:
    """A Kalman filter of two numbers: the route's north as the tracker sees it, and the side."""

    def __init__(self) -> None:
        self._state, self._covariance = np.zeros(2), _UNKNOWN.copy()

    @property
    def north_deg(self) -> float:
        """Add it to one of the tracker's bearings to get the route's."""
        return float(self._state[0])

    @property
    def right_m(self) -> float:
        return float(self._state[1])

    @property
    def north_variance(self) -> float:
        return float(self._covariance[0, 0])

    @property
    def is_known(self) -> bool:
        return self.north_variance < _KNOWN_DEG**2

    def forget_north(self) -> None:
        """With the turns unknown, so is the last step aside."""
        self._covariance = np.diag([_UNKNOWN[0, 0], min(self._covariance[1, 1] + 0.05, _UNKNOWN[1, 1])])

    def forget_side(self) -> None:
        self._state[1], self._covariance = 0.0, np.diag([self.north_variance + _LOST_DEG2, _UNKNOWN[1, 1]])

    def move(self, interval_s: float, walked_m: float, right_m: float) -> None:
        """`right_m` is the side that the steps have led to."""
        self._state[1] = right_m
        self._covariance += np.diag(
            [_DRIFT_DEG2_PER_S * interval_s, _DRIFT_M2_PER_M * (walked_m + interval_s)]
        )

    def see(self, measured: Floats, error: Floats, apart_deg: float) -> None:
        """Takes an offset from a view, and its covariance. `apart_deg` is the view's yaw less ours."""
        surprise = np.array([wrap_deg(measured[0] + apart_deg - self.north_deg), measured[1] - self.right_m])
        if surprise[0] ** 2 > 9 * (self._covariance[0, 0] + error[0, 0]):  # the tracker may have slipped
            self._covariance[0, 0] += surprise[0] ** 2 / 30
        gain = self._covariance @ np.linalg.inv(self._covariance + error)
        self._state += gain @ surprise
        self._covariance -= gain @ self._covariance
