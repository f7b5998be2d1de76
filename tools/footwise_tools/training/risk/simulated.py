"""Short simulated walks that head straight for something, or just past it."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.records import Frame
from footwise.settings.walking import WearerSettings
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import Head
from footwise_tools.simulator.kinds import Kind
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from footwise_tools.simulator.wearer.wearing import draw_wearing
from footwise_tools.simulator.world.plan import Ending, Obstacle, Plan, Surface
from footwise_tools.simulator.world.site import person_of
from footwise_tools.simulator.world.truth import BODY_RADIUS_M, Stance, gap_m, way_off
from footwise_tools.training.risk.truth import Truth, trouble_at

_ROUND = (
    *[Kind.OBSTACLES] * 3,
    *(Kind.DEAD_END, Kind.STAIRS_DOWN, Kind.STAIRS_UP, Kind.PLATFORM_EDGE, Kind.KERB_DOWN, Kind.CROSSING),
    *(Kind.FLUSH_KERB, Kind.ROADSIDE, Kind.STRAIGHT, Kind.CORRIDOR, Kind.DRIVEWAYS, Kind.TACTILE),
    *(Kind.COBBLES, Kind.SLOPES, Kind.FOLLOW, Kind.PASSERS_BY),
)
_KINDS = (*_ROUND * 8, *[Kind.NODS] * 20)
_FIRST_SEED = 1000  # far from the seeds of tests and of figures
_FPS, _LONGEST_S, _REACH_M = 15, 9.0, 7.0
_START_M = (7.0, 9.0)  # before the thing
_MISS_M, _NEAR_MISS_M = 0.9, 0.2  # the most that a walk aims beside a thing, and too close to call
_LEVEL_SHARE = 0.3  # of walks have a camera as level as those of the real clips
_DIP_SHARE = 0.3  # of walks look down on the way
_DIP_DEG, _DIP_S = 18.0, (2.5, 5.0)  # by this much, from some time between these
_LED = (Kind.PLATFORM_EDGE, Kind.STAIRS_DOWN, Kind.KERB_DOWN, Kind.DEAD_END, Kind.STRAIGHT, Kind.CORRIDOR)
_LEAD_M, _HIDDEN_UNTIL_M = (1.4, 2.0), (1.8, 3.0)
_SIDESTEP_S, _SIDESTEP_M = 0.6, 1.2
_ENDINGS = {
    Ending.WALL: (Reason.OBSTACLE,),
    Ending.STAIRS_UP: (Reason.RISE,),
    Ending.STAIRS_DOWN: (Reason.DROP,),
    Ending.PLATFORM_EDGE: (Reason.DROP,),
    Ending.KERB_DOWN: (Reason.ROAD, Reason.DROP),
    Ending.DROPPED_KERB: (Reason.ROAD,),
    Ending.FLUSH_KERB: (Reason.ROAD,),
}
_SIDES = {
    Surface.VERGE: (Reason.PATH_ENDS, Reason.OBSTACLE),  # the plan does not say where a wall stands on it
    Surface.ROAD: (Reason.ROAD,),
    Surface.DROP: (Reason.DROP,),
    Surface.RISE: (Reason.RISE,),
}


@dataclass(frozen=True, slots=True)
class Approach:
    course: Course
    number: int
    along_m: float  # where it starts
    across_m: float
    askew_deg: float = 0.0
    aside_m: float | None = None  # someone walks ahead, and steps aside when the wearer has come this far

    @property
    def camera(self) -> Camera:
        return list(CAMERAS.values())[(self.course.seed + self.number) % len(CAMERAS)]

    def frames(self) -> Iterator[tuple[Frame, Truth]]:
        plan, rng = self.course.plan, self.course.rng(f"approach {self.number}")
        wearing = draw_wearing(rng, WearerSettings(), misfit=0.6)
        if rng.random() < _LEVEL_SHARE:
            wearing = replace(wearing, pitch_deg=rng.uniform(-6, 0))
        aside_s = 0.0 if self.aside_m is None else (self.aside_m - self.along_m) / plan.pace_mps
        course = _with_leader(self, aside_s) if aside_s else self.course
        renderer = Renderer(course, wearing.true_camera(self.camera), wearing.readout_s, wearing.light)
        head, bearing_deg, pace_mps = Head(rng, wearing=wearing), self.askew_deg, plan.pace_mps
        sine, cosine = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
        dips = rng.random() < _DIP_SHARE or self.course.kind is Kind.NODS
        dip_s = rng.uniform(*_DIP_S) if dips else math.inf
        for frame in range(round(_LONGEST_S * _FPS)):
            t_s = frame / _FPS
            x_m, z_m = self.across_m + sine * pace_mps * t_s, self.along_m + cosine * pace_mps * t_s
            pose = head.pose(
                t_s, x_m, z_m, bearing_deg, pace_mps * t_s, pace_mps, 0.0, plan.terrain.elevation_m(z_m)
            )
            pose = replace(pose, pitch_deg=pose.pitch_deg - _DIP_DEG * min(max(2 * (t_s - dip_s), 0), 1))
            truth = _truth(plan, Stance(t_s, x_m, z_m, z_m, x_m, bearing_deg, bearing_deg, pace_mps, 0.0))
            if truth.troubles and truth.between_m[1] < 1:
                return
            yield Frame(renderer.render(pose, t_s), t_s), truth if t_s >= aside_s else Truth(truth.clear_m)


def _with_leader(approach: Approach, aside_s: float) -> Course:
    course, rng = copy(approach.course), approach.course.rng(f"leader {approach.number}")
    times_s, from_m = (0.0, aside_s - _SIDESTEP_S, aside_s), approach.along_m + rng.uniform(*_LEAD_M)
    onward_m, aside_m = times_s[1] * course.plan.pace_mps, float(rng.choice([-_SIDESTEP_M, _SIDESTEP_M]))
    moves = times_s, (0.0, onward_m, onward_m), (0.0, 0.0, aside_m)
    leader = Obstacle("person", from_m, approach.across_m, 0.25, 0.15, 1.8, 0.0, *moves)
    course.scenery = replace(course.scenery, people=(person_of(rng, leader, False),))
    return course


def all_approaches() -> Iterator[Approach]:
    kinds = enumerate(_KINDS, _FIRST_SEED)
    return (one for seed, kind in kinds for one in approaches(Course(kind, seed)))


def approaches(course: Course) -> list[Approach]:
    """One at each thing that stands and at the ending, one down the middle, one off to a side, one led."""
    plan, rng, starts = course.plan, course.rng("approaches"), []
    room_m = plan.width_m / 2 - BODY_RADIUS_M
    for obstacle in plan.obstacles:
        if not obstacle.moves:
            across_m = obstacle.across_m + _MISS_M * rng.uniform(-1, 1) ** 3
            starts.append(
                (obstacle.along_m - rng.uniform(*_START_M), min(max(across_m, -room_m), room_m), 0.0)
            )
    if plan.ending is not Ending.OPEN:
        starts += [(plan.length_m - rng.uniform(*_START_M), rng.uniform(-room_m, room_m), 0.0) for _ in "12"]
    elif not starts:
        starts.append((0.0 if plan.obstacles else rng.uniform(0, 20), rng.uniform(-room_m, room_m), 0.0))
    if not plan.obstacles and plan.ending in (Ending.OPEN, Ending.PLATFORM_EDGE):
        side = rng.choice([-1, 1])
        askew_deg = math.degrees(math.atan2(room_m + plan.width_m / 2, rng.uniform(*_START_M)))
        starts.append((rng.uniform(0, 20), -side * room_m, side * askew_deg))
    some = [Approach(course, number, *start) for number, start in enumerate(starts)]
    if course.kind in _LED:
        aside_m = plan.length_m - rng.uniform(*_HIDDEN_UNTIL_M)
        some.append(Approach(course, len(some), plan.length_m - _START_M[0], 0.0, aside_m=aside_m))
    return some


def _truth(plan: Plan, stance: Stance) -> Truth:
    truths, clear_m = [], _REACH_M
    if left := way_off(plan, stance, stance.bearing_deg, _REACH_M):
        is_the_end = stance.along_m + left[0] >= plan.length_m - BODY_RADIUS_M and plan.ending in _ENDINGS
        truths.append(trouble_at(left[0], *(_ENDINGS[plan.ending] if is_the_end else _SIDES[left[1]])))
        if not is_the_end:  # a shoulder meets a side long before the centre line does
            sine = abs(math.sin(math.radians(stance.askew_deg)))
            early = trouble_at(left[0] - 2 * BODY_RADIUS_M / max(sine, 0.1))
            truths[0] = replace(truths[0], clear_m=early.clear_m)
    for obstacle in plan.obstacles:
        near_m, ahead_m = (gap_m(obstacle, stance, margin_m) for margin_m in (_NEAR_MISS_M, 0.0))
        if _is_walking(obstacle, stance.t_s):
            continue
        if near_m < _REACH_M:
            clear_m = min(clear_m, trouble_at(near_m).clear_m)
        if ahead_m < _REACH_M:
            reason = Reason.HEAD_HEIGHT if obstacle.bottom_m else Reason.OBSTACLE
            truths.append(trouble_at(ahead_m + BODY_RADIUS_M, reason))
    first = min(truths, key=lambda truth: truth.between_m, default=Truth(clear_m))
    return replace(first, clear_m=min(first.clear_m, clear_m))


def _is_walking(obstacle: Obstacle, t_s: float) -> bool:
    return obstacle.gives_way(t_s) or obstacle.speed_mps(t_s) != 0
