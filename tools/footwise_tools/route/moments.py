"""The filmer's walk as the aid's own odometry follows it, and which moments of it can teach."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.core import Core
from footwise.cues import Reason
from footwise.errors import DataError
from footwise.pose import Pose
from footwise.records import Horizon, Picture, Result
from footwise.vision.model import Model
from footwise_tools.network.samples import horizon_in
from footwise_tools.route.footage import Take
from footwise_tools.text.progress import progress
from footwise_tools.text.wording import length

LEAST_WALKING_S = 8.0  # with less, too little could be held out to judge by
STARTING_S = 2.0  # the aid may take this long to find the ground in any film
_MOMENT_GAP_S = 0.19  # five a second
_AHEAD_S = 8.0  # dead reckoning drifts, and farther ground is a few pixels
_FASTEST_MPS = 4.0  # a run; a camera held low makes a walk seem faster than it is
_RIDE_S, _RIDE_REACH_S = 3.0, 20.0  # this long too fast, this near, is a ride and not an error of scale
_LONGEST_MOMENT_S = 1.0  # a gap in a video's times is not walking
_POOR_PICTURE = (Reason.DARK, Reason.DAZZLED, Reason.COVERED, Reason.BLURRED, Reason.NOISY)
_HELD_OUT_SHARE, _BLOCK_S = 0.2, 40.0


class Hindrance(Enum):
    """Why a moment teaches nothing, and what to do about it."""

    POOR_PICTURE = (
        "the picture is dark, covered, blurred or as plain as a bare wall",
        "film the way ahead in good light",
    )
    TOO_FAST = "the camera moves faster than a walk, as from a car", "film the route on foot"
    NO_GROUND = (
        "the view holds no ground or nothing else, as when facing a wall or looking at your feet",
        "point the camera along the way, with the horizon in the top third",
    )
    STANDING = "the camera stands still", "film while walking the route"
    LOST = (
        "the camera's motion cannot be followed",
        "film on foot, holding the camera steady and facing ahead",
    )

    def __init__(self, cause: str, remedy: str) -> None:
        self.cause, self.remedy = cause, remedy


@dataclass(frozen=True, slots=True)
class Moment:
    take: Take
    index: int  # of its frame
    duration_s: float
    pose: Pose
    camera: Camera  # with the focal length as learned by then
    hindrance: Hindrance | None
    trail_m: NDArray[np.float64]  # rows of x and z, from here to where the filmer was some seconds later

    @property
    def t_s(self) -> float:
        return self.take.t_s[self.index]

    @property
    def horizon(self) -> Horizon:
        return horizon_in(self.camera, self.pose.camera_to_world())

    def picture(self) -> Picture:
        return self.take.frame(self.index).picture


def follow(takes: Sequence[Take], model: Model) -> list[Moment]:
    return [moment for take in takes for moment in without_rides(list(_moments_of(take, model)))]


def _moments_of(take: Take, model: Model) -> Iterator[Moment]:
    core, due_s = Core(take.camera, take.settings, model), -math.inf
    seen = []
    for index in progress(range(len(take.t_s)), "Following the walk", len(take.t_s)):
        result = core.step(take.frame(index))
        if result.t_s >= due_s:
            due_s = result.t_s + _MOMENT_GAP_S
            seen.append((index, result.motion, core.camera, _hindrance(result)))
    t_s = np.array([motion.t_s for _, motion, _, _ in seen])
    epochs = np.array([motion.epoch for _, motion, _, _ in seen])
    places_m = np.array([(motion.pose.x_m, motion.pose.z_m) for _, motion, _, _ in seen])
    for at, (index, motion, camera, hindrance) in enumerate(seen[:-1]):
        ahead = slice(at, np.searchsorted(t_s, t_s[at] + _AHEAD_S))
        trail_m = places_m[ahead][epochs[ahead] == motion.epoch]
        duration_s = min(float(t_s[at + 1] - t_s[at]), _LONGEST_MOMENT_S)
        yield Moment(take, index, duration_s, motion.pose, camera, hindrance, trail_m)


def _hindrance(result: Result) -> Hindrance | None:
    motion = result.motion
    if result.cue.reason in _POOR_PICTURE:
        return Hindrance.POOR_PICTURE
    if (motion.speed_mps or 0) > _FASTEST_MPS:
        return Hindrance.TOO_FAST
    if motion.tracked and motion.ground_measured and motion.speed_mps:
        return None  # even if the network sees no path: that may be what it has to learn
    if result.scene and result.scene.problem is Reason.NO_PATH:
        return Hindrance.NO_GROUND
    is_still = motion.speed_mps == 0 or result.cue.reason is Reason.FROZEN
    return Hindrance.STANDING if is_still else Hindrance.LOST


def without_rides(moments: Sequence[Moment]) -> list[Moment]:
    """A car that pulls away or creeps moves at a walker's pace, so the time near it goes too."""
    t_s = np.array([moment.t_s for moment in moments])
    fast_s = np.cumsum([0, *(one.duration_s * (one.hindrance is Hindrance.TOO_FAST) for one in moments)])
    nearby_s = (
        fast_s[np.searchsorted(t_s, t_s + _RIDE_REACH_S)] - fast_s[np.searchsorted(t_s, t_s - _RIDE_REACH_S)]
    )
    return [
        replace(moment, hindrance=Hindrance.TOO_FAST) if is_ride else moment
        for moment, is_ride in zip(moments, nearby_s >= _RIDE_S, strict=True)
    ]


def time_s(moments: Sequence[Moment]) -> float:
    return sum(moment.duration_s for moment in moments)


def hindered_s(moments: Sequence[Moment]) -> list[tuple[Hindrance, float]]:
    """The time that each hindrance took, longest first."""
    times_s = {kind: time_s([one for one in moments if one.hindrance is kind]) for kind in Hindrance}
    return sorted(times_s.items(), key=lambda item: -item[1])


def walking(moments: Sequence[Moment], name: str) -> list[Moment]:
    """The moments that can teach. If they are too few, the error says what filled the rest."""
    usable = [moment for moment in moments if moment.hindrance is None]
    if time_s(usable) >= LEAST_WALKING_S:
        return usable
    hindrance, taken_s = hindered_s(moments)[0]
    is_to_blame = taken_s > max(time_s(usable), STARTING_S)
    raise too_little_walking(name, time_s(usable), hindrance if is_to_blame else None)


def too_little_walking(name: str, walked_s: float, hindrance: Hindrance | None) -> DataError:
    lack = (
        f"{name} teaches nothing: it shows {length(walked_s)} of walking, and needs {LEAST_WALKING_S:.0f} s"
    )
    if hindrance is None:
        return DataError(f"{lack}; film a longer walk.")
    return DataError(f"{lack}. Elsewhere in it, {hindrance.cause}; {hindrance.remedy}.")


def held_out(moments: Sequence[Moment]) -> tuple[list[Moment], list[Moment]]:
    """To learn from, and to judge by: the end of each block, so that both cover the whole route."""
    walked_s = np.cumsum([moment.duration_s for moment in moments])
    block_s = walked_s[-1] / math.ceil(walked_s[-1] / _BLOCK_S)
    is_held = (walked_s - 1e-6) / block_s % 1 > 1 - _HELD_OUT_SHARE
    pairs = list(zip(moments, is_held, strict=True))
    return [moment for moment, held in pairs if not held], [moment for moment, held in pairs if held]


def spread(moments: Sequence[Moment], count: int) -> list[Moment]:
    """At most `count` of them, evenly spaced."""
    return [moments[at] for at in np.unique(np.linspace(0, len(moments) - 1, count).round().astype(int))]
