"""What truly lies ahead of a walker. The perfect cues and the scoring read it; the aid never does."""

import math
from dataclasses import dataclass

import numpy as np

from footwise.pose import wrap_deg
from footwise_tools.simulator.world.plan import Obstacle, Plan, Surface

BODY_RADIUS_M = 0.25
LOOK_RANGE_M = (1.0, 5.0)
_PROBE_M = 0.1


@dataclass(frozen=True, slots=True)
class Stance:
    """Where a walker's body is and where it is going."""

    t_s: float
    x_m: float
    z_m: float
    along_m: float
    across_m: float
    bearing_deg: float
    askew_deg: float  # the angle between the walker's bearing and the route's
    speed_mps: float
    head_deg: float  # the bearing of the head


def way_off(plan: Plan, stance: Stance, bearing_deg: float, reach_m: float) -> tuple[float, Surface] | None:
    """How far a straight line stays on the path and what it then meets, if that is within reach."""
    distances_m, bearing_rad = (
        _PROBE_M * np.arange(1, round(reach_m / _PROBE_M) + 1),
        math.radians(bearing_deg),
    )
    x_m, z_m = (
        stance.x_m + distances_m * math.sin(bearing_rad),
        stance.z_m + distances_m * math.cos(bearing_rad),
    )
    along_m, across_m = (z_m, x_m) if plan.route.straight else plan.route.locate_all_m(x_m, z_m)
    for distance_m, *spot_m in zip(distances_m.tolist(), along_m.tolist(), across_m.tolist(), strict=True):
        if (surface := plan.surface(*spot_m)) is not Surface.PATH:
            return distance_m, surface
    return None


def gap_m(obstacle: Obstacle, stance: Stance, margin_m: float = 0.0) -> float:
    """How far the body can go straight on before it comes within `margin_m` of an obstacle's side."""
    ahead_m = obstacle.along_at_m(stance.t_s) - stance.along_m
    askew_rad = math.radians(wrap_deg(stance.askew_deg))
    if ahead_m < 0 or abs(askew_rad) >= math.pi / 2:
        return math.inf
    passes_m = stance.across_m + ahead_m * math.tan(askew_rad) - obstacle.across_at_m(stance.t_s)
    if abs(passes_m) > obstacle.half_width_m + (BODY_RADIUS_M + margin_m) / math.cos(askew_rad):
        return math.inf
    return max((ahead_m - obstacle.half_depth_m) / math.cos(askew_rad) - BODY_RADIUS_M, 0.0)


def bearing_to_deg(plan: Plan, obstacle: Obstacle, stance: Stance) -> float:
    x_m, z_m = plan.route.point_m(obstacle.along_at_m(stance.t_s), obstacle.across_at_m(stance.t_s))
    return math.degrees(math.atan2(x_m - stance.x_m, z_m - stance.z_m))


def seconds_to(plan: Plan, stance: Stance, distance_m: float) -> float:
    """At the present speed. Someone slow or standing is taken at half pace, since they may set off."""
    return distance_m / max(stance.speed_mps, plan.pace_mps / 2)


def things_to_see(plan: Plan, stance: Stance, hfov_deg: float) -> dict[int | None, float]:
    """The bearings of what look mode should point out: obstacles by index, and under None, an edge ahead."""
    nearest_m, farthest_m = LOOK_RANGE_M
    things: dict[int | None, float] = {}
    for index, obstacle in enumerate(plan.obstacles):
        if nearest_m < obstacle.along_at_m(stance.t_s) - stance.along_m < farthest_m:
            things[index] = bearing_to_deg(plan, obstacle, stance)
    if way_off(plan, stance, stance.bearing_deg, farthest_m):
        things[None] = stance.bearing_deg
    return {
        key: at_deg
        for key, at_deg in things.items()
        if abs(wrap_deg(at_deg - stance.head_deg)) < hfov_deg / 2
    }
