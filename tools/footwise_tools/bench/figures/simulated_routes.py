"""Simulated routes and crossings. A sample uses the development towns, and the figures new ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True, slots=True)
class RouteOutcome:
    has_arrived: bool
    asides_m: list[float]  # at each half metre of the line that was reached
    stops_stood_out: int


def tables(data: RealData) -> Iterator[FigureTable]:
    model, family = load_model(), Family.DEVELOPMENT if data.sample else Family.REPORTED
    yield routes_table(range(data.sample or ROUTES), family, model)
    yield crossings_table(range(data.sample or CROSSINGS), family, model)


def _light(seed: int) -> Light:
    """A quarter of the walks are at dusk, with each lens in turn."""
    return Light.DUSK if seed % 8 in (3, 6) else Light.DAY


def routes_table(seeds: range, family: Family, model: Model) -> FigureTable:
    led, unaided = zip(*(_taught_and_repeated(seed, family, model) for seed in seeds), strict=True)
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
                sum(one.stops_stood_out for one in some),
            )
        )
    headings = "Routes of 200 m", "Finished", "Way within 0.5 m", "Mean metres covered", "Stops stood out"
    return FigureTable("simulated-routes", headings, rows)


def _taught_and_repeated(seed: int, family: Family, model: Model) -> tuple[RouteOutcome, RouteOutcome]:
    town = route_town(seed, family, LENGTH_M)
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
    return RouteOutcome(walk.has_arrived, list(asides_m.values()), walk.stops_stood_out)


def crossings_table(seeds: range, family: Family, model: Model) -> FigureTable:
    rows = []
    for name, aid in (("Holding the line", model), ("Unaided", None)):
        misses_m, losses = [], 0
        for seed in seeds:
            miss_m, is_lost = np.inf, False
            for moment in LedWalk(crossing_town(seed, family), _LENSES_DEG[seed % 2], _light(seed), aid):
                is_lost |= moment.result is not None and LINE_LOST in moment.result.progress.words
                if moment.along_m >= ROAD_M[1]:
                    miss_m = abs(moment.right_m)
                    break
            misses_m.append(miss_m)
            losses += is_lost and miss_m > 1
        within = sum(miss_m <= 1 for miss_m in misses_m)
        ended = marked(f"{within} of {len(seeds)}", aid is None or within >= _TARGET * len(seeds))
        rows.append((name, ended, f"{np.median(misses_m):.1f}", losses if aid else ""))
    headings = "Crossings of 20 m", "Ended within 1 m", "Median miss, m", 'Misses that were told "Line lost"'
    return FigureTable("simulated-crossings", headings, rows)
