"""Finding the ground among triangulated corners.

A plane is the vector `ground` for which `ground @ ray` is the nearness of the plane along that ray: the
down direction in the camera's axes, divided by the camera's height.
"""

import math

import numpy as np

from footwise.motion.geometry import Flags, Floats, cross, length, median, solve
from footwise.motion.views import Cloud

_MIN_SUPPORT = 7
_ROUGHNESS = 0.015  # of the camera's height
_HORIZON = 0.13  # sine of the dip below which a corner is too far off to tell
_TILT_SD_RAD = math.radians(0.4)  # how far the tilt and the scale may have drifted since the last survey
_SCALE_SD = 0.05
_COURSE_WIDTH = 0.5  # of the height; further to the side may be a road or a verge at another level
_IDENTITY = np.eye(3)
_ROLL_SD_RAD = math.radians(4.0)  # heads stay upright, which decides when the corners do not
_BOB_M = 0.03
_MIN_DEPTH_SPREAD = 1.25  # nearest over farthest; a row of corners along a wall fits any tilt
_MAX_ROLL_RAD = math.radians(25)
_LIKELY_ROLL_RAD = math.radians(10)
_FIRST_SLACK = 8.0  # a plane newly found may be this many times further out than one long followed
_SLACK_PER_S = 1.5  # while the ground is unseen
_NEAR_RAD = math.radians(7)
_TRAVEL_LEVELS_AFTER_S = 1.5
_BRISK_MPS = 1.5
_PAIRS = np.random.default_rng(0).random((2, 64))


def _tolerance(cloud: Cloud) -> Floats:
    return np.hypot(cloud.sd, _ROUGHNESS * cloud.nearness)


def _is_supported(cloud: Cloud, on_it: Flags, beyond: Flags) -> bool:
    nearness = cloud.nearness[on_it]
    if len(nearness) < max(_MIN_SUPPORT, 0.7 * np.count_nonzero(beyond)):
        return False
    nearness.sort()
    return bool(nearness[-2] > _MIN_DEPTH_SPREAD * nearness[1])


def refine_ground(cloud: Cloud, ground: Floats, travel_m: Floats, slack: float) -> Floats | None:
    """The plane near `ground` that the corners lie on, or None. People travel along the ground."""
    size = length(ground)
    down, tolerance = ground / size, _tolerance(cloud)
    usable = cloud.static & (down @ cloud.rays > _HORIZON)
    vertical = down[:, None] * down
    stiffness = ((_IDENTITY - vertical) / _TILT_SD_RAD**2 + vertical / _SCALE_SD**2) / (size * slack) ** 2
    target = stiffness @ ground
    stiffness += travel_m[:, None] * travel_m / (_BOB_M * size) ** 2
    stiffness[0, 0] += 1 / (_ROLL_SD_RAD * size) ** 2
    # The ground near the feet matters most, and is the likeliest to be one plane.
    weights = usable * np.minimum(2.5 * (down @ cloud.rays), 1) / (2 * tolerance) ** 2
    sideways = cross(down, travel_m)
    off_course = (sideways @ cloud.rays) / (
        np.maximum(down @ cloud.rays, _HORIZON) * (length(sideways) + 1e-9)
    )
    weights /= 1 + (off_course / _COURSE_WIDTH) ** 4
    for widening in (16.0, 6.0, 3.0):
        squared = ((cloud.nearness - ground @ cloud.rays) / tolerance) ** 2
        weighted = cloud.rays * (weights / (1 + squared / widening) ** 2)
        ground = solve(stiffness + weighted @ cloud.rays.T, target + weighted @ cloud.nearness)
    above = (cloud.nearness - ground @ cloud.rays) / tolerance
    beyond = usable & (above < -4) & (np.abs(off_course) < 2 * _COURSE_WIDTH)
    return ground if _is_supported(cloud, usable & (np.abs(above) < 2.5), beyond) else None


def search_ground(cloud: Cloud, travel_m: Floats) -> Floats | None:
    """The ground with no guess to go on: a plane along the travel, with much on it and little beyond it."""
    placed = np.flatnonzero(cloud.static & (cloud.nearness > 4 * cloud.sd))
    if len(placed) < _MIN_SUPPORT:
        return None
    points = (cloud.rays[:, placed] / cloud.nearness[placed]).T
    first, second = points[(_PAIRS * len(placed)).astype(np.intp)]
    x, y, z = travel_m.tolist()
    normals = (second - first) @ np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    normals[::3] = 0, z, -y  # a third of the guesses have no roll
    offsets = (normals * first).sum(axis=1, keepdims=True)
    planes = normals / np.where(np.abs(offsets) > 1e-9, offsets, np.inf)
    sizes = np.linalg.norm(planes, axis=1)
    planes = planes[(np.abs(planes[:, 0]) < math.sin(_MAX_ROLL_RAD) * sizes) & (planes[:, 1] > -0.1 * sizes)]
    planes = planes[
        (planes[:, 2] > -0.35 * planes[:, 1]) & (np.abs(planes[:, 0]) < planes[:, 1:].max(axis=1))
    ]
    if not len(planes):
        return None
    expected = planes @ cloud.rays
    above = (cloud.nearness - expected) / _tolerance(cloud)
    usable = cloud.static & (expected > _HORIZON * np.linalg.norm(planes, axis=1, keepdims=True))
    scores = (usable & (np.abs(above) < 2.5)).sum(axis=1) - (usable & (above < -5)).sum(axis=1)
    lean = planes[:, 0] / (np.linalg.norm(planes, axis=1) * _LIKELY_ROLL_RAD)
    return refine_ground(cloud, planes[(scores / (1 + lean * lean)).argmax()], travel_m, slack=6.0)


def _is_onward(travel_m: Floats) -> bool:
    """Sideways and backward travel is too often a turn misread, and never fixes the pitch."""
    return bool(travel_m[2] > 0.2 * length(travel_m))


class GroundFinder:
    """Follows the ground from survey to survey, and is the harder to mislead the longer it has done so."""

    def __init__(self) -> None:
        self._seen_s = -math.inf
        self._slack = _FIRST_SLACK

    def find(self, cloud: Cloud, believed: Floats, travel_m: Floats, t_s: float) -> Floats | None:
        unseen_s = t_s - self._seen_s
        slack = min(self._slack + _SLACK_PER_S * unseen_s, _FIRST_SLACK)
        ground = refine_ground(cloud, believed, travel_m, slack) if unseen_s < math.inf else None
        if ground is None and _is_onward(travel_m) and (found := search_ground(cloud, travel_m)) is not None:
            scale = length(found) / length(believed)
            tilt_rad = length(found / scale - believed) / length(believed)
            if slack == _FIRST_SLACK:
                # A short walk fixes the tilt less well than the mounting angle does, unless that is far out.
                near = (
                    refine_ground(cloud, believed * scale, travel_m, slack / 2)
                    if tilt_rad < _NEAR_RAD
                    else None
                )
                ground = found if near is None else near
            elif tilt_rad < 4 * slack * _TILT_SD_RAD and abs(math.log(scale)) < 2 * slack * _SCALE_SD:
                ground = found  # anything further out is a table, a landing or a wall
        if ground is not None:
            self._seen_s, self._slack = t_s, max(0.65 * slack, 1.0)
        return ground

    def is_following(self, t_s: float) -> bool:
        return self._slack < 2 and t_s - self._seen_s < 0.25

    def guess(self, cloud: Cloud, believed: Floats, travel_m: Floats, speed_mps: float, t_s: float) -> Floats:
        """With no ground in view: people travel on the level, and at a walking pace."""
        size, distance_m = length(believed), length(travel_m)
        if t_s - self._seen_s > _TRAVEL_LEVELS_AFTER_S and distance_m > 0.5 and _is_onward(travel_m):
            believed = believed - 0.15 * travel_m * float(believed @ travel_m) / distance_m**2
            believed *= size / length(believed)
        expected = believed @ cloud.rays
        low = cloud.static & (expected > 2 * _HORIZON * size)
        if speed_mps > _BRISK_MPS and np.count_nonzero(low) >= _MIN_SUPPORT:
            # Corners far beneath the ground, seen at a run, mean that the scale has drifted.
            share = median(cloud.nearness[low] / expected[low])
            return believed * max(min(share, 1.0), _BRISK_MPS / speed_mps, 0.5)
        return believed
