"""A route as a line on the ground: where each view stands on it, which way it leads, and its turns."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.routes.file import RouteView

Floats = NDArray[np.float64]

STEP_M = 0.25  # between the points of the line
_COURSE_OVER_M = 0.6  # a sigma: more would round off corners, and less would copy the teacher's sway
_CUTS_M = 4.0  # of the line, at most, by one step across a corner
_TURN_OVER_M = 4.0
_LEAST_TURN_DEG = 25.0  # within that distance; a gentler bend is steered through with no words


@dataclass(frozen=True, slots=True)
class Turn:
    start_m: float
    end_m: float
    angle_deg: float  # right positive

    @property
    def words(self) -> str:
        side, size_deg = "right" if self.angle_deg > 0 else "left", abs(self.angle_deg)
        return f"{'Bear' if size_deg < 55 else 'Turn' if size_deg < 125 else 'Turn sharp'} {side}"


class RouteShape:
    """It is dead-reckoned, so only its shape over a few metres can be trusted."""

    def __init__(self, views: Sequence[RouteView]) -> None:
        self.views_s = np.array([view.t_s for view in views])
        self.views_yaw_deg = np.unwrap([view.yaw_deg for view in views], period=360)
        # A turn on the spot, or a shuffle too slow to measure, still has to be passed through in order.
        gaps_m = np.maximum(np.diff([view.walked_m for view in views]), STEP_M)
        self.views_m: Floats = np.concatenate([[0.0], np.cumsum(gaps_m)])
        self.length_m = float(self.views_m[-1])
        self.along_m = np.arange(math.ceil(self.length_m / STEP_M) + 1) * STEP_M
        headings_deg = np.array([view.heading_deg or 0.0 for view in views])
        is_measured = np.array([view.heading_deg is not None for view in views])
        measured_m = self.views_m - is_measured * np.append(0, gaps_m) / 2
        walked_deg = np.interp(self.along_m, measured_m, self.views_yaw_deg + headings_deg)
        self.course_deg = _smoothed(walked_deg, _COURSE_OVER_M)
        between_rad = np.radians(self.course_deg[1:] + self.course_deg[:-1]) / 2
        self.x_m, self.z_m = (
            np.append(0, np.cumsum(part(between_rad))) * STEP_M for part in (np.sin, np.cos)
        )
        self.turns = self._turns()

    def time_s(self, along_m: float) -> float:
        return float(np.interp(along_m, self.views_m, self.views_s))

    def place_m(self, t_s: float) -> float:
        return float(np.interp(t_s, self.views_s, self.views_m))

    def bearing_deg(self, along_m: float, right_m: float, ahead_m: float) -> float:
        """From a place beside the line to a point further on it. Past its end, the line runs straight on."""
        here, there = self._point(along_m), self._point(along_m + ahead_m)
        beyond_m = max(ahead_m - (there - here) * STEP_M, 0.0)
        course, last = math.radians(self.course_deg[here]), math.radians(self.course_deg[there])
        x_m = self.x_m[there] - self.x_m[here] + beyond_m * math.sin(last) - right_m * math.cos(course)
        z_m = self.z_m[there] - self.z_m[here] + beyond_m * math.cos(last) + right_m * math.sin(course)
        return math.degrees(math.atan2(x_m, z_m))

    def after_walking(
        self, along_m: float, right_m: float, walked_m: float, bearing_deg: float
    ) -> tuple[float, float]:
        """The advance along the line, and the new side. Cutting a corner advances further than was walked."""
        here, reach = self._point(along_m), round(_CUTS_M / STEP_M)
        near = np.s_[max(here - 1, 0) : here + reach]
        places = self.z_m[near] - self.z_m[here] + 1j * (self.x_m[near] - self.x_m[here])  # ahead, and right
        courses = np.exp(1j * np.radians(self.course_deg[near]))
        start = 1j * right_m * courses[here - near.start]
        offsets = (start + cmath.rect(walked_m, math.radians(bearing_deg)) - places) / courses
        nearest = int(np.abs(offsets).argmin())
        return (near.start + nearest - here) * STEP_M + float(offsets[nearest].real), float(
            offsets[nearest].imag
        )

    def from_view(self, view: int, along_m: float) -> tuple[float, float]:
        """How far right of a view's axis the line lies at this place, and how far it is turned from it."""
        seen, here, yaw_deg = self._point(self.views_m[view]), self._point(along_m), self.views_yaw_deg[view]
        x_m, z_m = self.x_m[here] - self.x_m[seen], self.z_m[here] - self.z_m[seen]
        right_m = x_m * math.cos(math.radians(yaw_deg)) - z_m * math.sin(math.radians(yaw_deg))
        return float(right_m), float(self.course_deg[here] - yaw_deg)

    def _point(self, along_m: float) -> int:
        return min(max(round(along_m / STEP_M), 0), len(self.along_m) - 1)

    def _turns(self) -> list[Turn]:
        """Stretches that bend one way. A sidestep bends both ways within a few metres, so it is none."""
        course_deg, reach = _smoothed(self.course_deg, _COURSE_OVER_M), round(_TURN_OVER_M / STEP_M / 2)
        padded = np.pad(course_deg, reach, mode="edge")
        bends_deg = padded[2 * reach :] - padded[: -2 * reach]
        sides = np.sign(bends_deg) * (np.abs(bends_deg) > _LEAST_TURN_DEG * 0.7)
        turns = []
        for points in np.split(np.arange(len(sides)), np.flatnonzero(np.diff(sides)) + 1):
            first, last = max(points[0] - reach, 0), min(points[-1] + reach, len(sides) - 1)
            angle_deg = float(course_deg[last] - course_deg[first])
            if angle_deg * sides[points[0]] >= _LEAST_TURN_DEG:
                shares = np.maximum.accumulate((course_deg[first : last + 1] - course_deg[first]) / angle_deg)
                start_m, end_m = (first + np.searchsorted(shares, (0.1, 0.9))) * STEP_M
                turns.append(Turn(float(start_m), float(end_m), angle_deg))
        return turns


def _smoothed(values: Floats, sigma_m: float) -> Floats:
    blurred = cv2.GaussianBlur(values[None], (0, 0), sigma_m / STEP_M, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(blurred[0], np.float64)
