"""The ground plane, which gives the camera's pitch and roll, and the scale of everything.

A plane is the vector `ground` for which `ground @ ray` is the inverse depth of the plane along that ray: the
down direction in the camera's axes, divided by the camera's height.
"""

import math

import numpy as np

from footwise.motion.geometry import Floats, cross, is_onward, length, solve
from footwise.motion.keyframes import Stereo

_MIN_SUPPORT = 5  # corners
_ROUGHNESS = 0.02  # of the camera's height
_LEAST_DIP = 0.08  # sine; a corner nearer the horizon is too far off to tell
_TILT_SD_RAD = math.radians(0.4)  # how far the tilt and the scale may have drifted since the last survey
_SCALE_SD = 0.05
_COURSE_WIDTH = 0.7  # of the height; further to the side may be a road or a verge at another level
_ROLL_SD_RAD = math.radians(3.0)  # about the scene's own reading, which decides when the corners do not
_RICH_CORNERS = 80  # with fewer, a roll and a sideways drift look alike, so that reading counts for more
_BOB_M = 0.03
_TRUSTED_TRAVEL_M = 0.45  # over less, the bob of the head tips the direction of travel too far
_MIN_DEPTH_SPREAD = 1.15  # nearest over farthest; a row of corners along a wall fits any tilt
_FIRST_SLACK = 8.0  # a plane newly found may be this many times further out than one long followed
_SETTLED_SLACK = 2.5
_HELD_SLACK = 4.0
_SLACK_PER_SURVEY = 0.3
_TRUST_GAIN, _MOST_TRUST = 2, 45  # surveys; a trusted plane is kept for long enough to reach a drop
_UNSEEN_LOSS = 0.25  # of trust; ground that someone hides speaks less against a plane than a rival does
_JUMP = 0.25  # share of the height
_LEVELLINGS = 4
_USUAL_PACE_MPS = (0.9, 1.8)
_IDENTITY = np.eye(3)


def _on_course(stereo: Stereo, down: Floats, travel_m: Floats) -> Floats:
    """1 for a ray that meets the ground on the line of travel, falling towards 0 on either side."""
    sideways = cross(down, travel_m)
    sideways /= _COURSE_WIDTH * length(sideways) + 1e-9
    squared = ((sideways @ stereo.rays) / np.maximum(down @ stereo.rays, _LEAST_DIP)) ** 2
    return np.asarray(1 / (1 + squared * squared) + 0.01)


def _tolerance(stereo: Stereo) -> Floats:
    return np.hypot(stereo.sd, _ROUGHNESS * stereo.inverse_depth)


def _refine(stereo: Stereo, ground: Floats, travel_m: Floats, lean: float, slack: float) -> Floats | None:
    """The plane near `ground` that the corners on the ground lie on, or None. People travel along it."""
    size = length(ground)
    down, tolerance = ground / size, _tolerance(stereo)
    usable = stereo.static & stereo.on_ground & (down @ stereo.rays > _LEAST_DIP)
    vertical = down[:, None] * down
    stiffness = ((_IDENTITY - vertical) / _TILT_SD_RAD**2 + vertical / _SCALE_SD**2) / (size * slack) ** 2
    target = stiffness @ ground
    stiffness += travel_m[:, None] * travel_m / (_BOB_M * size) ** 2
    roll_stiffness = (_RICH_CORNERS / min(len(usable), _RICH_CORNERS)) ** 4 / (_ROLL_SD_RAD * size) ** 2
    stiffness[0, 0] += roll_stiffness
    target[0] += roll_stiffness * lean * size
    # The ground near the feet matters most, and is the likeliest to be one plane.
    on_course = _on_course(stereo, down, travel_m)
    weights = usable * on_course * np.minimum(2.5 * (down @ stereo.rays), 1) / (2 * tolerance) ** 2
    for widening in (16.0, 6.0, 3.0):
        squared = ((stereo.inverse_depth - ground @ stereo.rays) / tolerance) ** 2
        weighted = stereo.rays * (weights / (1 + squared / widening) ** 2)
        ground = solve(stiffness + weighted @ stereo.rays.T, target + weighted @ stereo.inverse_depth)
    above = (stereo.inverse_depth - ground @ stereo.rays) / tolerance
    support = np.sort(
        stereo.inverse_depth[usable & (np.abs(above) < 2.5) & (stereo.inverse_depth > 3 * stereo.sd)]
    )
    beneath = np.count_nonzero(usable & (above < -4) & (on_course > 0.1))
    if len(support) < max(_MIN_SUPPORT, 0.7 * beneath) or support[-1] < _MIN_DEPTH_SPREAD * support[0]:
        return None
    return ground


def _search(stereo: Stereo, down: Floats, travel_m: Floats, lean: float) -> Floats | None:
    """The plane with this tilt that most of the corners on the ground vote for, nearer ones the louder."""
    dips = down @ stereo.rays
    voters = stereo.static & stereo.on_ground & (dips > _LEAST_DIP) & (stereo.inverse_depth > 3 * stereo.sd)
    if np.count_nonzero(voters) < _MIN_SUPPORT:
        return None
    sizes, tolerances = (
        values[voters] / dips[voters] for values in (stereo.inverse_depth, _tolerance(stereo))
    )
    votes = (np.abs(sizes[:, None] - sizes) < 2.5 * tolerances) @ (dips * _on_course(stereo, down, travel_m))[
        voters
    ]
    return _refine(stereo, down * sizes[votes.argmax()], travel_m, lean, _FIRST_SLACK)


def _level_with(ground: Floats, travel_m: Floats, share: float) -> Floats:
    """The plane tipped this share of the way to lying along the travel: the focus of expansion's pitch."""
    tipped = ground - share * travel_m * float(ground @ travel_m) / (
        travel_m @ travel_m + _TRUSTED_TRAVEL_M**2
    )
    return np.asarray(tipped * length(ground) / length(tipped))


class GroundFinder:
    """Follows the ground from survey to survey, and is the harder to mislead the longer it has done so."""

    def __init__(self) -> None:
        self._slack = _FIRST_SLACK
        self._trust = 0.0  # surveys that agreed on the plane, less those since that did not
        self._levellings = 0
        self._has_settled = False

    @property
    def is_level(self) -> bool:
        """Whether the tilt has been measured, by the plane or by the direction of travel."""
        return self._has_settled or self._levellings >= _LEVELLINGS

    @property
    def has_plane(self) -> bool:
        return self._trust > _LEVELLINGS

    @property
    def is_following(self) -> bool:
        return self._slack < _SETTLED_SLACK

    def find(self, stereo: Stereo, believed: Floats, travel_m: Floats, lean: float) -> Floats | None:
        """`lean` is the sine of the roll that the scenes show."""
        has_travelled = is_onward(travel_m) and length(travel_m) > _TRUSTED_TRAVEL_M
        self._levellings += has_travelled
        self._slack = slack = min(
            self._slack + _SLACK_PER_SURVEY, _HELD_SLACK if self._trust else _FIRST_SLACK
        )
        ground = _refine(stereo, believed, travel_m, lean, slack) if self._has_settled else None
        if ground is None and is_onward(travel_m):
            ground = _search(stereo, _level_with(believed, travel_m, 1.0) / length(believed), travel_m, lean)
        if ground is None or (self._trust and length(ground - believed) > _JUMP * length(believed)):
            # A lower plane may lie at the foot of a drop. A higher one hides no fall, and soon wins.
            is_higher = ground is not None and length(ground) > (1 + _JUMP / 2) * length(believed)
            loss = _UNSEEN_LOSS if ground is None else 1
            self._trust = self._trust // 4 if is_higher else max(self._trust - loss, 0)
            return None
        self._slack = max(0.6 * slack, 1.0 if has_travelled or self._has_settled else _SETTLED_SLACK)
        self._has_settled |= self.is_following
        self._trust = min(self._trust + _TRUST_GAIN * self._has_settled, _MOST_TRUST)
        return ground

    def guess(self, believed: Floats, travel_m: Floats, speed_mps: float) -> Floats:
        """With no ground to measure: people travel on the level, and at a walking pace."""
        if not is_onward(travel_m):
            return believed
        ground = _level_with(believed, travel_m, 0.25)
        if not self._trust:
            usual_mps = min(max(speed_mps, _USUAL_PACE_MPS[0]), _USUAL_PACE_MPS[1])
            ground *= min(usual_mps / max(speed_mps, 0.1), 3.0) ** 0.25
        return ground
