"""Simulated routes and crossings. A sample uses the development towns, and the figures new ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from footwise.routes.crossing import LINE_LOST
from footwise.routes.file import TaughtRoute
from footwise.routes.landmarks import prepare_route
from footwise.vision.model import Model, load_model
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, marked
from footwise_tools.simulator.kinds import Family, Light
from footwise_tools.simulator.leading.town import ROAD_M, Town, crossing_town, route_town
from footwise_tools.simulator.leading.walk import GuidedWalk, LedWalk

ROUTES, CROSSINGS, LENGTH_M = 16, 24, 200.0
_LENSES_DEG = (66, 102)
_TARGET = 0.95

Crossing = tuple[float, bool]  # the miss at the far kerb in metres, and whether "Line lost" was said


@dataclass(frozen=True, slots=True)
class RouteOutcome:
    has_arrived: bool
    asides_m: list[float]  # at each half metre of the line that was reached
    stops_probed: int


def tables(data: RealData) -> Iterator[FigureTable]:
    family = Family.DEVELOPMENT if data.sample else Family.REPORTED
    with Parallel(data.jobs, batch_size=1) as parallel:
        routes = parallel(
            delayed(_taught_and_repeated)(seed, family) for seed in range(data.sample or ROUTES)
        )
        yield routes_table(*zip(*routes, strict=True))
        seeds = range(data.sample or CROSSINGS)
        crossings = (
            parallel(delayed(_cross)(seed, family, is_led) for seed in seeds) for is_led in (True, False)
        )
        yield crossings_table(*crossings)


def _light(seed: int) -> Light:
    """A quarter of the walks are at dusk, with each lens in turn."""
    return Light.DUSK if seed % 8 in (3, 6) else Light.DAY


def routes_table(led: Sequence[RouteOutcome], unaided: Sequence[RouteOutcome]) -> FigureTable:
    rows = []
    for name, some in (("Led", led), ("Unaided", unaided)):
        finished = sum(one.has_arrived for one in some)
        near = np.mean([aside_m <= 0.5 for one in some for aside_m in one.asides_m])
        rows.append(
            (
                name,
                marked(f"{finished} of {len(some)}", some is unaided or finished >= _TARGET * len(some)),
                marked(f"{near:.0%}", some is unaided or bool(near >= _TARGET)),
                f"{np.mean([len(one.asides_m) / 2 for one in some]):.0f}",
                sum(one.stops_probed for one in some),
            )
        )
    headings = "Routes of 200 m", "Finished", "Way within 0.5 m", "Mean metres covered", "Stops waited at"
    return FigureTable("simulated-routes", headings, rows)


def _taught_and_repeated(seed: int, family: Family) -> tuple[RouteOutcome, RouteOutcome]:
    town, model = route_town(seed, family, LENGTH_M), load_model()
    guided = GuidedWalk(town, _LENSES_DEG[seed % 2], model)
    for _ in guided:
        pass
    return _repeat(town, seed, guided.route, model), _repeat(town, seed, guided.route, None)


def _repeat(town: Town, seed: int, route: TaughtRoute, model: Model | None) -> RouteOutcome:
    walk, asides_m = LedWalk(town, _LENSES_DEG[1 - seed % 2], _light(seed), model), dict[int, float]()
    walk.route = prepare_route(route, model, walk.camera) if model else None
    for moment in walk:
        half_metre = round(2 * moment.along_m)
        asides_m[half_metre] = max(asides_m.get(half_metre, 0.0), abs(moment.right_m))
    return RouteOutcome(walk.has_arrived, list(asides_m.values()), walk.stops_probed)


def _cross(seed: int, family: Family, is_led: bool) -> Crossing:
    model, is_lost = load_model() if is_led else None, False
    for moment in LedWalk(crossing_town(seed, family), _LENSES_DEG[seed % 2], _light(seed), model):
        is_lost |= moment.result is not None and LINE_LOST in moment.result.progress.words
        if moment.along_m >= ROAD_M[1]:
            return abs(moment.right_m), is_lost
    return np.inf, is_lost


def crossings_table(led: Sequence[Crossing], unaided: Sequence[Crossing]) -> FigureTable:
    rows = []
    for name, some in (("Holding the line", led), ("Unaided", unaided)):
        misses_m = [miss_m for miss_m, _ in some]
        within, losses = (
            sum(miss_m <= 1 for miss_m in misses_m),
            sum(lost and miss_m > 1 for miss_m, lost in some),
        )
        ended = marked(f"{within} of {len(some)}", some is unaided or within >= _TARGET * len(some))
        rows.append((name, ended, f"{np.median(misses_m):.1f}", losses if some is led else ""))
    headings = "Crossings of 20 m", "Ended within 1 m", "Median miss, m", 'Misses that were told "Line lost"'
    return FigureTable("simulated-crossings", headings, rows)
