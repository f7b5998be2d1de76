"""A built course: what the camera sees, and the truth that only the scoring and the perfect cues may read."""

import math
from dataclasses import dataclass, field
from enum import Enum, IntEnum

import numpy as np

from footwise_tools.simulator.textures.faces import Face, Image, Texture
from footwise_tools.simulator.world.route import Route
from footwise_tools.simulator.world.terrain import Terrain

CELLS_PER_M = 20
FIRST_M = -4.0  # where the ground begins, behind the start
HALF_SPAN_M = 11.0  # from the centre line to the side of the world
_SETTLED_S = 2.0  # a passer-by who has stood this long no longer steps aside
_SEAM_M = 1.0  # a slope runs this far under the one before it, so that no gap shows


class Surface(IntEnum):
    VERGE = 0  # anything level that is not for walking on, and whatever lies behind a wall
    PATH = 1
    ROAD = 2
    DROP = 3  # stairs down, or the track beside a platform
    RISE = 4


class Ending(str, Enum):
    """What lies across the path at its full length."""

    OPEN = "open"
    WALL = "wall"
    STAIRS_DOWN = "stairs_down"
    STAIRS_UP = "stairs_up"
    KERB_DOWN = "kerb_down"
    DROPPED_KERB = "dropped_kerb"
    FLUSH_KERB = "flush_kerb"
    PLATFORM_EDGE = "platform_edge"


@dataclass(frozen=True, slots=True)
class Obstacle:
    """A box in the route's coordinates. A person moves by a timetable."""

    name: str
    along_m: float
    across_m: float
    half_width_m: float
    half_depth_m: float
    top_m: float
    bottom_m: float = 0.0
    times_s: tuple[float, ...] = (0.0,)
    travelled_m: tuple[float, ...] = (0.0,)
    crossed_m: tuple[float, ...] = ()  # to the right by each time, for someone who crosses the route
    is_passer_by: bool = False

    @property
    def moves(self) -> bool:
        return len(self.times_s) > 1

    def along_at_m(self, t_s: float) -> float:
        if not self.moves:
            return self.along_m
        return self.along_m + float(np.interp(t_s, self.times_s, self.travelled_m))

    def across_at_m(self, t_s: float) -> float:
        if not self.crossed_m:
            return self.across_m
        return self.across_m + float(np.interp(t_s, self.times_s, self.crossed_m))

    def gives_way(self, t_s: float) -> bool:
        """A passer-by on the move would dodge the walker, though the timetable cannot show it."""
        return self.is_passer_by and any(
            at_m(t_s - _SETTLED_S) != at_m(t_s) for at_m in (self.along_at_m, self.across_at_m)
        )

    def speed_mps(self, t_s: float) -> float:
        return (self.along_at_m(t_s + 0.1) - self.along_at_m(t_s)) / 0.1

    def distance_m(self, along_m: float, across_m: float, t_s: float) -> float:
        return math.hypot(
            max(abs(along_m - self.along_at_m(t_s)) - self.half_depth_m, 0.0),
            max(abs(across_m - self.across_at_m(t_s)) - self.half_width_m, 0.0),
        )


@dataclass(frozen=True, slots=True)
class Ground:
    """A flat sheet. The image's columns run along x and its rows along z."""

    texture: Texture
    x_m: float
    z_m: float
    texels_per_m: float
    depth_m: float = 0.0  # below the path
    grade: float = 0.0  # its rise for each metre of z

    def draped(self, terrain: Terrain) -> list["Ground"]:
        """A sheet for each of the terrain's slopes, farthest first."""
        image, sheets = self.texture.level(0, 0), []
        for start_m, end_m in terrain.stretches_m(self.z_m, self.z_m + len(image) / self.texels_per_m):
            grade = (terrain.elevation_m(end_m) - terrain.elevation_m(start_m)) / (end_m - start_m)
            first, last = (
                round(max(z_m - self.z_m, 0) * self.texels_per_m) for z_m in (start_m - _SEAM_M, end_m)
            )
            z_m = self.z_m + first / self.texels_per_m
            depth_m = self.depth_m - terrain.elevation_m(start_m) + grade * (start_m - z_m)
            sheets.append(
                Ground(Texture(image[first:last]), self.x_m, z_m, self.texels_per_m, depth_m, grade)
            )
        return sheets[::-1]


@dataclass(frozen=True, slots=True)
class Person:
    obstacle: Obstacle
    strides: tuple[Texture, ...]
    shadows: tuple[Texture, ...]


@dataclass(slots=True)
class Vehicle:
    """The near side of one that drives along the world's x, and whose middle passes x = 0 at `passes_s`."""

    side: Texture
    z_m: float
    length_m: float
    height_m: float
    speed_mps: float
    passes_s: float = math.inf

    def face(self, t_s: float) -> Face:
        x_m = min(max((t_s - self.passes_s) * self.speed_mps, -300.0), 300.0) - self.length_m / 2
        return Face(self.side, (x_m, -self.height_m, self.z_m), (self.length_m, 0, 0), (0, self.height_m, 0))


@dataclass(frozen=True, slots=True)
class Scenery:
    ground: Ground
    lower_ground: Ground | None
    walkable: Ground  # white on the path
    faces: tuple[Face, ...]
    people: tuple[Person, ...]
    shadow_m: tuple[float, float]  # where the shadow of a point 1 m up falls, in x and z
    vehicles: tuple[Vehicle, ...] = ()


@dataclass(frozen=True, slots=True)
class Plan:
    """The truth about a course."""

    route: Route
    length_m: float
    width_m: float
    ending: Ending
    surfaces: Image  # rows along the route from FIRST_M, columns across it from -HALF_SPAN_M
    obstacles: tuple[Obstacle, ...]
    markings_m: tuple[tuple[float, float], ...]  # stretches with a driveway or tactile paving
    pace_mps: float  # how fast the wearer likes to walk
    terrain: Terrain = field(default_factory=Terrain)
    indoors: bool = False  # whatever borders the path is then a wall

    def surface(self, along_m: float, across_m: float) -> Surface:
        row = math.floor((along_m - FIRST_M) * CELLS_PER_M)
        column = math.floor((across_m + HALF_SPAN_M) * CELLS_PER_M)
        rows, columns = self.surfaces.shape
        return (
            Surface(self.surfaces[row, column])
            if 0 <= row < rows and 0 <= column < columns
            else Surface.VERGE
        )

    def middle_m(self, along_m: float, across_m: float) -> float:
        """Across the route, the middle of the branch of path that is nearest."""
        row = self.surfaces[math.floor((min(max(along_m, 0), self.length_m - 0.1) - FIRST_M) * CELLS_PER_M)]
        edges_m = np.flatnonzero(np.diff(row == Surface.PATH, prepend=False, append=False)) / CELLS_PER_M
        middles_m = edges_m.reshape(-1, 2).mean(1) - HALF_SPAN_M
        return float(middles_m[abs(middles_m - across_m).argmin()])
