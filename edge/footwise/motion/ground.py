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
_ROLL_SD_RAD = math.radians(3.0)  # heads stay upright, which decides when the corners do not
_RICH_CORNERS = 80  # with fewer, a roll and a sideways drift look alike, so uprightness counts for more
_BOB_M = 0.03
_MIN_DEPTH_SPREAD = 1.25  # nearest over farthest; a row of corners along a wall fits any tilt
_MAX_ROLL_RAD = math.radians(25)
_LIKELY_ROLL_RAD = math.radians(10)
_FIRST_SLACK = 8.0  # a plane newly found may be this many times further out than one long followed
_SETTLED_SLACK = 2.0
_SLACK_PER_SURVEY = 0.3
_NEAR_RAD = math.radians(7)
_LOST_SLACK = 4.0
_BRISK_MPS = 1.8
_PAIRS = np.random.default_rng(0).random((2, 64))


def _tolerance(cloud: Cloud) -> Floats:
    return np.hypot(cloud.sd, _ROUGHNESS * cloud.nearness)


def _on_course(cloud: Cloud, down: Floats, travel_m: Floats) -> Floats:
    """1 for a ray that meets the ground on the line of travel, falling to 0 on either side."""
    sideways = cross(down, travel_m)
    sideways /= _COURSE_WIDTH * length(sideways) + 1e-9
    squared = ((sideways @ cloud.rays) / np.maximum(down @ cloud.rays, _HORIZON)) ** 2
    return np.asarray(1 / (1 + squared * squared))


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
    stiffness[0, 0] += (_RICH_CORNERS / min(len(usable), _RICH_CORNERS)) ** 4 / (_ROLL_SD_RAD * size) ** 2
    # The ground near the feet matters most, and is the likeliest to be one plane.
    weights = usable * np.minimum(2.5 * (down @ cloud.rays), 1) / (2 * tolerance) ** 2
    on_course = _on_course(cloud, down, travel_m)
    weights *= on_course
    for widening in (16.0, 6.0, 3.0):
        squared = ((cloud.nearness - ground @ cloud.rays) / tolerance) ** 2
        weighted = cloud.rays * (weights / (1 + squared / widening) ** 2)
        ground = solve(stiffness + weighted @ cloud.rays.T, target + weighted @ cloud.nearness)
    above = (cloud.nearness - ground @ cloud.rays) / tolerance
    beyond = usable & (above < -4) & (on_course > 0.1)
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
    return refine_ground(cloud, planes[_scores(cloud, planes, travel_m).argmax()], travel_m, slack=6.0)


def _down_from(travel_m: Floats) -> Floats:
    """Down, for an upright camera that travels on the level."""
    down = np.array([0.0, travel_m[2], -travel_m[1]])
    return np.asarray(down / (length(down) + 1e-9))


def _scores(cloud: Cloud, planes: Floats, travel_m: Floats) -> Floats:
    """Corners on each plane less those beyond it. What the wearer is about to tread on counts the most."""
    expected, sizes = planes @ cloud.rays, np.linalg.norm(planes, axis=1)
    above = (cloud.nearness - expected) / _tolerance(cloud)
    dips = expected / sizes[:, None]
    votes = (np.abs(above) < 2.5) - 0.5 * (above < -5)
    underfoot = dips * _on_course(cloud, _down_from(travel_m), travel_m) + 0.02
    lean = planes[:, 0] / (sizes * _LIKELY_ROLL_RAD)
    return np.asarray(
        (votes * underfoot * (cloud.static & (dips > _HORIZON))).sum(axis=1) / (1 + lean * lean)
    )


def _is_onward(travel_m: Floats) -> bool:
    """Sideways and backward travel is too often a turn misread, and never fixes the pitch."""
    return bool(travel_m[2] > 0.2 * length(travel_m))


class GroundFinder:
    """Follows the ground from survey to survey, and is the harder to mislead the longer it has done so."""

    def __init__(self) -> None:
        self._seen_s = -math.inf
        self._slack = _FIRST_SLACK
        self.has_settled = False

    def find(self, cloud: Cloud, believed: Floats, travel_m: Floats, t_s: float) -> Floats | None:
        self._slack = slack = min(self._slack + _SLACK_PER_SURVEY, _FIRST_SLACK)
        ground = refine_ground(cloud, believed, travel_m, slack) if self._seen_s > -math.inf else None
        if ground is not None and not self.has_settled and _is_onward(travel_m):
            # The first choice was made on little parallax, and may be the road or the tracks alongside.
            rival = search_ground(cloud, travel_m)
            if rival is not None:
                held, rivalling = _scores(cloud, np.array([ground, rival]), travel_m)
                if rivalling > max(1.3 * held, 0):
                    ground, slack = rival, _FIRST_SLACK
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
            self.has_settled |= self._slack < _SETTLED_SLACK
        return ground

    def is_following(self, t_s: float) -> bool:
        return self._slack < _SETTLED_SLACK and t_s - self._seen_s < 0.25

    def guess(self, cloud: Cloud, believed: Floats, travel_m: Floats, speed_mps: float) -> Floats:
        """With no ground in view: people travel on the level, upright, and at a walking pace."""
        size, distance_m = length(believed), length(travel_m)
        if self._slack > _LOST_SLACK and distance_m > 0.5 and _is_onward(travel_m):
            believed = believed - 0.15 * travel_m * float(believed @ travel_m) / distance_m**2
            believed *= size / length(believed)
        if self._slack > _LOST_SLACK:
            believed = believed * (0.9, 1.0, 1.0)
            believed *= size / length(believed)
        expected = believed @ cloud.rays
        low = cloud.static & (expected > 2 * _HORIZON * size)
        if speed_mps > _BRISK_MPS and np.count_nonzero(low) >= _MIN_SUPPORT:
            # Corners far beneath the ground, seen at a run, mean that the scale has drifted.
            share = median(cloud.nearness[low] / expected[low])
            return believed * max(min(share, 1.0), _BRISK_MPS / speed_mps, 0.5)
        return believed
