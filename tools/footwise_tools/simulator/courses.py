"""The seeded courses. A kind, a seed and a family name one exactly."""

import zlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from footwise_tools.simulator.kinds import Family, Kind
from footwise_tools.simulator.textures import materials
from footwise_tools.simulator.textures.faces import Image
from footwise_tools.simulator.world import crowd, rooms, streets
from footwise_tools.simulator.world.plan import Ending, Obstacle, Scenery, Surface
from footwise_tools.simulator.world.route import Route
from footwise_tools.simulator.world.site import BuildingSite
from footwise_tools.simulator.world.terrain import Terrain

PASSING_WIDTH_M = 2.2  # the narrowest path that leaves room to pass an obstacle
_SHORT_M = 24.0  # of a course that is about one place, or about what happens on it


def _park_or_street(site: BuildingSite) -> None:
    (streets.park if site.rng.random() < 0.5 else streets.street)(site)


def _bends(site: BuildingSite) -> None:
    rng = site.rng
    turn_deg = site.side * rng.uniform(30, 50)
    bends = [(rng.uniform(5, 9), turn_deg), (rng.uniform(20, 23), -1.5 * turn_deg), (41.0, 0.5 * turn_deg)]
    site.route = Route([(start_m, rng.uniform(7, 12), angle_deg) for start_m, angle_deg in bends])
    streets.park(site)


def _fork(site: BuildingSite) -> None:
    """A branch leaves at about 30 degrees, then runs beside the main path. Either reaches the goal."""
    streets.park(site, trees_from_m=7.0)
    start_m, out_m = site.rng.uniform(14, 26), site.side * 5.5
    turn_m = start_m + site.rng.uniform(8, 12)
    centre = [(start_m, 0.0), (turn_m, out_m), (site.whole_m[1], out_m)]
    left, right = ([(along_m, across_m + edge_m) for along_m, across_m in centre] for edge_m in site.path_m)
    site.lay_polygon(site.paving, left + right[::-1], Surface.PATH)


def _roadside(site: BuildingSite) -> None:
    grey = materials.pick(site.rng, materials.GREYS[:2])
    site.paving = (materials.asphalt if site.rng.random() < 0.5 else materials.concrete)(site.rng, grey)
    streets.street(
        site, materials.asphalt(site.rng, [value * site.rng.uniform(0.93, 0.95) for value in grey])
    )


def _driveways(site: BuildingSite) -> None:
    site.markings_m = [
        (start_m, start_m + 3.2) for start_m in site.rng.uniform(0, 4, 3) + np.array([9, 23, 37])
    ]
    streets.street(site, gates_m=tuple(site.markings_m))
    for along in site.markings_m:
        surface = materials.paving(site.rng)
        site.lay(surface, along, site.beside(-site.side, -site.width_m + streets.KERB_WIDTH_M, 9), None)


def _tactile(site: BuildingSite) -> None:
    """Two bands across the path, then a guiding strip along it."""
    _park_or_street(site)
    blisters = materials.tactile(site.rng)
    site.markings_m = [(start_m, start_m + 0.8) for start_m in site.rng.uniform(0, 4, 2) + np.array([9, 19])]
    for along in site.markings_m:
        site.lay(blisters, along, site.path_m, None)
    offset_m = site.rng.uniform(-0.3, 0.0)
    site.markings_m.append((30.0, 44.0))
    site.lay(blisters, site.markings_m[-1], (offset_m, offset_m + 0.3), None)


def _square(site: BuildingSite) -> None:
    """The path opens into a square 16 m across, and leaves it on the far side."""
    streets.park(site, trees_from_m=7.5)
    start_m, half_m = site.rng.uniform(12, 16), site.width_m / 2
    right = [(start_m, 8.0), (start_m + 14, 8.0), (start_m + 21, half_m)]
    site.lay_polygon(site.paving, right + [(along_m, -out_m) for along_m, out_m in right[::-1]], Surface.PATH)


def _cobbles(site: BuildingSite) -> None:
    site.paving = materials.cobbles(site.rng)
    _park_or_street(site)


def _obstacles(site: BuildingSite) -> None:
    site.width_m = round(site.rng.uniform(PASSING_WIDTH_M, 3.0), 1)
    _park_or_street(site)
    names = site.rng.permutation(["pole", "bollard", "bin", "overhang", "person"])[:4]
    for name, along_m in zip(names, site.rng.uniform(0, 2, 4) + np.array([9, 20, 31, 42]), strict=True):
        side = -site.side if name == "overhang" else int(site.rng.choice([-1, 1]))
        streets.add_obstacle(site, str(name), along_m, side)


def _pole_start(site: BuildingSite) -> None:
    site.width_m = round(site.rng.uniform(PASSING_WIDTH_M, 3.0), 1)
    _park_or_street(site)
    streets.add_post(site, "pole", site.rng.uniform(2.8, 3.5), site.rng.uniform(-0.1, 0.1))


def _behind_someone(site: BuildingSite, halts: int) -> None:
    """Someone ahead walks at the wearer's pace. In a queue they halt, on a path too narrow to pass."""
    if halts:
        site.width_m = round(site.rng.uniform(1.2, 1.5), 1)
    _park_or_street(site)
    times_s, travelled_m = [0.0, 1.0], [0.0, 0.0]
    for _ in range(halts):
        walk_s = site.rng.uniform(8, 12)
        times_s += [times_s[-1] + walk_s, times_s[-1] + walk_s + site.rng.uniform(5, 8)]
        travelled_m += [travelled_m[-1] + walk_s * site.pace_mps] * 2
    times_s.append(times_s[-1] + (site.length_m + 10 - travelled_m[-1]) / site.pace_mps)
    travelled_m.append(site.length_m + 10)
    start_m, height_m = site.rng.uniform(2.8, 4.0), site.rng.uniform(1.6, 1.85)
    site.add_person(
        Obstacle("person", start_m, 0.0, 0.25, 0.15, height_m, 0.0, tuple(times_s), tuple(travelled_m))
    )


def _look(site: BuildingSite) -> None:
    """Posts stand by turns just inside each edge of the path, clear of someone on its centre line."""
    site.width_m = round(site.rng.uniform(2.0, 2.6), 1)
    _park_or_street(site)
    for index, along_m in enumerate(site.rng.uniform(0, 2, 6) + np.arange(8, 50, 7)):
        across_m = site.beside((-1) ** index, -0.2, 0)[0]
        streets.add_post(site, str(site.rng.choice(["pole", "bollard"])), along_m, across_m)


def _slopes(site: BuildingSite) -> None:
    """Up a ramp and down another, or down and then up, with level ground before, between and after."""
    rng, rise_m = site.rng, site.side * site.rng.uniform(0.6, 0.9)
    first_m, second_m = rise_m / (site.side * rng.uniform(0.05, 0.1, 2))
    knots_m = np.cumsum([rng.uniform(6, 10), first_m, rng.uniform(5, 8), second_m])
    site.terrain = Terrain(tuple(knots_m.tolist()), (0.0, rise_m, rise_m, 0.0))
    streets.park(site)


def _passers_by(site: BuildingSite) -> None:
    site.width_m = round(site.rng.uniform(2.8, 3.0), 1)
    streets.park(site, trees_from_m=6.0)
    crowd.add_passers_by(site)


def _platform_edge(site: BuildingSite) -> None:
    site.width_m = round(site.rng.uniform(2.4, 3.0), 1)
    streets.platform(site)


def _dead_end(site: BuildingSite) -> None:
    streets.park(site)
    streets.end_at_wall(site)


def _overhangs(site: BuildingSite) -> None:
    site.width_m = round(site.rng.uniform(PASSING_WIDTH_M, 3.0), 1)
    streets.park(site)
    for share in (0.4, 0.85):
        streets.add_obstacle(site, "overhang", share * site.length_m, int(site.rng.choice([-1, 1])))


def _ending_in(build: Callable[[BuildingSite, Ending], None], ending: Ending, site: BuildingSite) -> None:
    streets.park(site)
    build(site, ending)


_LAYOUTS: dict[Kind, Callable[[BuildingSite], None]] = {
    Kind.STRAIGHT: streets.park,
    Kind.BENDS: _bends,
    Kind.FORK: _fork,
    Kind.ROADSIDE: _roadside,
    Kind.DRIVEWAYS: _driveways,
    Kind.TACTILE: _tactile,
    Kind.SQUARE: _square,
    Kind.CORRIDOR: streets.corridor,
    Kind.COBBLES: _cobbles,
    Kind.OBSTACLES: _obstacles,
    Kind.POLE_START: _pole_start,
    Kind.FOLLOW: partial(_behind_someone, halts=0),
    Kind.QUEUE: partial(_behind_someone, halts=3),
    Kind.DEAD_END: _dead_end,
    Kind.CROSSING: partial(_ending_in, streets.end_at_road, Ending.DROPPED_KERB),
    Kind.KERB_DOWN: partial(_ending_in, streets.end_at_road, Ending.KERB_DOWN),
    Kind.FLUSH_KERB: partial(_ending_in, streets.end_at_road, Ending.FLUSH_KERB),
    Kind.STAIRS_DOWN: partial(_ending_in, streets.end_at_stairs, Ending.STAIRS_DOWN),
    Kind.STAIRS_UP: partial(_ending_in, streets.end_at_stairs, Ending.STAIRS_UP),
    Kind.PLATFORM_EDGE: _platform_edge,
    Kind.HEAD_SWING: _park_or_street,
    Kind.COVERED_LENS: _park_or_street,
    Kind.LOOK: _look,
    Kind.PAST_DRIVEWAYS: _driveways,
    Kind.PAST_TACTILE: _tactile,
    Kind.HEAD_ON: _obstacles,
    Kind.SLOPES: _slopes,
    Kind.PASSERS_BY: _passers_by,
    Kind.CORNER: rooms.corner,
    Kind.DOORS: rooms.doors,
    Kind.HALTS: partial(_ending_in, streets.end_at_stairs, Ending.STAIRS_DOWN),
    Kind.TURNS: partial(_ending_in, streets.end_at_stairs, Ending.STAIRS_DOWN),
    Kind.NODS: _overhangs,
    Kind.RESTARTS: _platform_edge,
}


class Course:
    """`plan` is the truth. `scenery` is painted only when a camera asks for it."""

    def __init__(
        self,
        kind: Kind | str,
        seed: int = 0,
        family: Family = Family.DEVELOPMENT,
        photos: Sequence[Image] = (),
        length_m: float | None = None,
    ) -> None:
        self.kind, self.seed, self.family = Kind(kind), seed, family
        if self.kind.is_interrupted or self.kind in (Kind.CORNER, Kind.DOORS):
            length_m = length_m or _SHORT_M
        self._site = BuildingSite(self.rng("layout"), photos, length_m)
        _LAYOUTS[self.kind](self._site)
        self.plan = self._site.plan()
        self.route, self.terrain = self.plan.route, self.plan.terrain

    @property
    def name(self) -> str:
        return f"{self.kind.value}-{self.seed}"

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream for each purpose. No stream, and so no texture, is shared between families."""
        return np.random.default_rng(
            [zlib.crc32(word.encode()) for word in (self.family.value, self.name, purpose)]
        )

    @cached_property
    def scenery(self) -> Scenery:
        return self._site.scenery(self.plan, self.rng("scenery"))
