"""How a walker's head moves on the body: bob, sway, nod, and turns to listen."""

import math
from collections.abc import Iterator

from numpy.random import Generator

from footwise.pose import Pose
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.wearer.wearing import Wearing

STEP_M = 0.65
SWING_DEG = 20.0
_SWING_PERIOD_S = 3.0
_TURN_S = 0.25  # time constant of each of the two lags that smooth a head turn
_LISTENING_SD_DEG = 7.0
_GLANCE_SHARE = 0.1  # of head turns are a wide glance, as at a passing car


class Head:
    """With no `wearing`, the camera's height and pitch are close to the default settings."""

    def __init__(
        self, rng: Generator, swinging: bool = False, wearing: Wearing | None = None, step_m: float = STEP_M
    ) -> None:
        self._rng, self._swinging, self._step_m = rng, swinging, step_m
        self._height_m, self._pitch_deg = rng.normal(1.6, 0.025), rng.normal(-15, 2)
        if wearing:
            self._height_m, self._pitch_deg = wearing.height_m, wearing.pitch_deg
        self._roll_deg = rng.normal(0, 1)
        self._bob_m, self._sway_m = rng.uniform(0.015, 0.025), rng.uniform(0.015, 0.03)
        self._nod_deg = rng.uniform(0.5, 1.2)
        self._next_turn_s = rng.uniform(1, 3)
        self._wanted_deg = self._easing_deg = self._turned_deg = 0j  # yaw + 1j * pitch
        self._t_s = 0.0

    def pose(
        self,
        t_s: float,
        x_m: float,
        z_m: float,
        bearing_deg: float,
        walked_m: float,
        speed_mps: float,
        scan_deg: float = 0.0,
        elevation_m: float = 0.0,
        dip_deg: float = 0.0,
    ) -> Pose:
        """Call in time order. The head is turned by `scan_deg` and lowered by `dip_deg` on purpose."""
        if t_s >= self._next_turn_s:
            glance = self._rng.random() < _GLANCE_SHARE
            yaw_deg = self._rng.normal(0, _LISTENING_SD_DEG * (2.5 if glance else 1))
            self._wanted_deg = complex(min(max(yaw_deg, -35), 35), self._rng.normal(0, 2))
            self._next_turn_s = t_s + (1.0 if glance else self._rng.uniform(1.5, 4))
        wanted_deg = complex(
            scan_deg or (0 if self._swinging else self._wanted_deg.real), self._wanted_deg.imag - dip_deg
        )
        share, self._t_s = 1 - math.exp((self._t_s - t_s) / _TURN_S), t_s
        self._easing_deg += share * (wanted_deg - self._easing_deg)
        self._turned_deg += share * (self._easing_deg - self._turned_deg)
        swing_deg = SWING_DEG * math.sin(2 * math.pi * t_s / _SWING_PERIOD_S) * self._swinging
        stride_rad, vigour = math.pi * walked_m / self._step_m, min(speed_mps, 1.0)
        sway, bob = vigour * math.sin(stride_rad), vigour * math.cos(2 * stride_rad)
        tremor_deg = 0.1 * math.sin(5.1 * t_s) + 0.05 * math.sin(13.7 * t_s)
        bearing_rad = math.radians(bearing_deg)
        return Pose(
            x_m + self._sway_m * sway * math.cos(bearing_rad),
            z_m - self._sway_m * sway * math.sin(bearing_rad),
            elevation_m + self._height_m + self._bob_m * bob,
            bearing_deg + self._turned_deg.real + swing_deg - 0.8 * sway + tremor_deg,
            self._pitch_deg + self._turned_deg.imag - self._nod_deg * bob + tremor_deg,
            self._roll_deg + 0.8 * sway,
        )


def open_loop(
    course: Course, fps: float = 30.0, start_m: float = 0.0, across_m: float = 0.0, swinging: bool = False
) -> Iterator[tuple[float, Pose]]:
    """Times and poses of a steady walk along the route to its end, heeding nothing in the way."""
    plan, head = course.plan, Head(course.rng("head"), swinging)
    for frame in range(math.ceil((plan.length_m - start_m) / plan.pace_mps * fps)):
        t_s = frame / fps
        along_m = start_m + t_s * plan.pace_mps
        x_m, z_m = plan.route.point_m(along_m, across_m)
        body = (x_m, z_m, plan.route.bearing_deg(along_m), along_m, plan.pace_mps)
        yield t_s, head.pose(t_s, *body, elevation_m=plan.terrain.elevation_m(z_m))
