"""People who come and go. Their timetables suit a walker who keeps to their usual pace."""

import math

from footwise_tools.simulator.world import streets
from footwise_tools.simulator.world.plan import FIRST_M, Obstacle
from footwise_tools.simulator.world.site import BuildingSite, Spot

_ASIDE_M = 6.0  # from the centre line to where those who cross come from
_LANE_M = (0.9, 1.2)  # from the centre line to those who walk the path


def add_passers_by(site: BuildingSite) -> None:
    """One steps into the way and stands, two cross it, three come the other way, and one overtakes."""
    rng, side = site.rng, site.side
    along_m = rng.uniform(10, 13)
    spots = [(along_m, side * _ASIDE_M), (along_m, rng.uniform(-0.2, 0.2)), (along_m, -side * _ASIDE_M)]
    _add_walker(site, spots, (along_m - 6) / site.pace_mps, rng.uniform(6, 10))
    for along_m, from_side in ((rng.uniform(22, 26), -side), (rng.uniform(36, 40), side)):
        spots = [(along_m, from_side * _ASIDE_M), (along_m, 0.0), (along_m, -from_side * _ASIDE_M)]
        _add_walker(site, spots, (along_m - rng.uniform(2, 4)) / site.pace_mps)
    streets.add_post(site, "bollard", along_m + 1, rng.uniform(-0.15, 0.15))  # the last to cross hides it
    near_m, far_m = FIRST_M + 0.5, site.whole_m[1] - 2
    for along_m in (rng.uniform(16, 20), rng.uniform(28, 33), rng.uniform(45, 49)):
        lane_m = rng.choice([-1, 1]) * rng.uniform(*_LANE_M)
        _add_walker(site, [(far_m, lane_m), (along_m, lane_m), (near_m, lane_m)], along_m / site.pace_mps)
    along_m, lane_m = rng.uniform(3, 6), side * rng.uniform(*_LANE_M)
    spots = [(near_m, lane_m), (along_m, lane_m), (far_m, lane_m)]
    _add_walker(site, spots, along_m / site.pace_mps, speed_mps=site.pace_mps + 0.5)


def _add_walker(
    site: BuildingSite,
    spots: list[Spot],
    arrives_s: float,
    stays_s: float = 0.0,
    speed_mps: float | None = None,
) -> None:
    """Adds someone who leaves the first spot, reaches the second at `arrives_s`, then goes to the third."""
    start, middle, end = spots
    speed_mps = speed_mps or site.rng.uniform(1.1, 1.5)
    leaves_s = arrives_s + stays_s
    sets_off_s, ends_s = (
        arrives_s - math.dist(start, middle) / speed_mps,
        leaves_s + math.dist(middle, end) / speed_mps,
    )
    travelled_m, crossed_m = (
        tuple(spot[axis] - start[axis] for spot in (start, middle, middle, end)) for axis in (0, 1)
    )
    timetable = (sets_off_s, arrives_s, leaves_s, ends_s), travelled_m, crossed_m
    height_m = site.rng.uniform(1.55, 1.9)
    site.add_person(Obstacle("person", *start, 0.25, 0.15, height_m, 0.0, *timetable, is_passer_by=True))
