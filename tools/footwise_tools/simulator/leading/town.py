"""Towns to be led through. They are laid out in the world's own coordinates, so a way can turn any corner."""

import math
import zlib
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from footwise_tools.simulator.kinds import Family
from footwise_tools.simulator.textures import materials, props
from footwise_tools.simulator.textures.faces import Face, Image, Texture
from footwise_tools.simulator.textures.ground import light_ground
from footwise_tools.simulator.world.plan import FIRST_M, Ground, Obstacle, Person, Scenery, Vehicle
from footwise_tools.simulator.world.route import Floats, Route
from footwise_tools.simulator.world.site import person_of, sky_faces
from footwise_tools.simulator.world.terrain import Terrain

POINT_M = 0.1  # between the points of a town's line
ROAD_M = (3.0, 23.0)  # from the start of a crossing's line to its two kerbs
_TEXELS_PER_M = 40  # half of a course's, since a town is ten times the area
_MARGIN_M = 16.0
_START_Z_M = 30.0
_BEND_RADIUS_M = 2.0
_JUNCTIONS = ("corner", "fork", "square")


@dataclass(frozen=True, slots=True)
class Paved:
    tile: Image
    corners_m: Floats  # x and z


@dataclass(slots=True)
class TownLayout:
    """What stays the same from one day to the next."""

    line_m: Floats  # the way to be walked, as x and z
    paved: list[Paved] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)
    branches_m: list[Floats] = field(default_factory=list)  # the middles of the other ways


class Town:
    def __init__(self, name: str, seed: int, family: Family) -> None:
        self.name, self._family = f"{name}-{seed}", family
        self.layout = TownLayout(np.empty((0, 2)))

    def rng(self, purpose: str) -> Generator:
        words = self._family.value, self.name, purpose
        return np.random.default_rng([zlib.crc32(word.encode()) for word in words])

    @property
    def length_m(self) -> float:
        return (len(self.layout.line_m) - 1) * POINT_M

    def bearing_deg(self, along_m: float) -> float:
        return _bearing_deg(self.layout.line_m, along_m)

    def point_m(self, along_m: float) -> tuple[float, float]:
        line_m = self.layout.line_m
        x_m, z_m = (float(np.interp(along_m / POINT_M, np.arange(len(line_m)), axis)) for axis in line_m.T)
        return x_m, z_m

    def locate_m(self, x_m: float, z_m: float) -> tuple[float, float]:
        """Along the line, and to the right of it."""
        offsets_m = np.array([x_m, z_m]) - self.layout.line_m
        nearest = int(np.einsum("ij,ij->i", offsets_m, offsets_m).argmin())
        return nearest * POINT_M, float(offsets_m[nearest] @ _unit(self.bearing_deg(nearest * POINT_M) + 90))


class TownDay:
    """A town on one day, with that day's sun, people and traffic, as a renderer needs it."""

    def __init__(self, town: Town, day: str, pace_mps: float, vehicles: tuple[Vehicle, ...] = ()) -> None:
        self.route, self.terrain = Route(), Terrain()  # straight and level, so these are the world's axes
        self._town, self._day = town, day
        rng, layout = self.rng("weather"), town.layout
        sunny, sun_rad, reach = bool(rng.random() < 0.65), rng.uniform(0, 2 * math.pi), rng.uniform(0.45, 1.2)
        shadow_m = reach * math.sin(sun_rad), reach * math.cos(sun_rad)
        left_m = math.floor(layout.line_m[:, 0].min() - _MARGIN_M)
        far_m, right_m = np.ceil(layout.line_m.max(axis=0)[::-1] + _MARGIN_M)
        shape = round((far_m - FIRST_M) * _TEXELS_PER_M), round((right_m - left_m) * _TEXELS_PER_M)
        image = _paint(layout, materials.grass(town.rng("grass")), shape, left_m)
        light_ground(rng, image, _TEXELS_PER_M, layout.faces, left_m, shadow_m, sunny)
        ground = Ground(Texture(image), left_m, FIRST_M, _TEXELS_PER_M)
        faces = (*layout.faces, *sky_faces(town.rng("sky"), sunny))
        people = () if vehicles else _passers_by(town, self.rng("people"), pace_mps, sunny)
        self.scenery = Scenery(ground, None, ground, faces, people, shadow_m, vehicles)

    def rng(self, purpose: str) -> Generator:
        return self._town.rng(f"{self._day} {purpose}")


def route_town(seed: int, family: Family, length_m: float, junctions: tuple[str, ...] = ()) -> Town:
    """Legs between corners, forks and open squares. At a corner or a fork, another way goes straight on."""
    town = Town("town", seed, family)
    rng, layout = town.rng("layout"), town.layout
    count = len(junctions) or max(round(length_m / 28) - 1, 1)
    kinds = junctions or np.concatenate([rng.permutation(_JUNCTIONS) for _ in range(count)])[:count]
    along_m = np.arange(round(length_m / POINT_M) + 1) * POINT_M
    bearings_deg, sites_m = np.zeros(len(along_m)), (np.arange(count) + 1) * length_m / (count + 1)
    sites_m += rng.uniform(-0.1, 0.1, count) * sites_m[0]
    for kind, site_m in zip(kinds, sites_m, strict=True):
        now_deg = bearings_deg[-1]
        side = -np.sign(now_deg) if abs(now_deg) > 10 else rng.choice([-1, 1])  # so it never crosses itself
        turn_deg = {"corner": 90.0, "fork": rng.uniform(32, 45), "square": rng.uniform(0, 40)}[kind]
        turned_deg = np.degrees((along_m - site_m) / _BEND_RADIUS_M).clip(0, turn_deg)
        bearings_deg += side * turned_deg
    steps_m = POINT_M * np.column_stack([np.sin(np.radians(bearings_deg)), np.cos(np.radians(bearings_deg))])
    layout.line_m = np.cumsum(steps_m, axis=0) + np.array([0.0, _START_Z_M - POINT_M])

    paving, width_m = materials.paving(rng), rng.uniform(2.4, 3.2)
    for end_m, onward_m in ((0.0, -10.0), (length_m, 14.0)):
        layout.branches_m.append(_straight(town, end_m, onward_m))
    for kind, site_m in zip(kinds, sites_m, strict=True):
        if kind == "square":
            middle_m, ahead, right = (
                town.point_m(site_m),
                *(_unit(town.bearing_deg(site_m) + by) for by in (0, 90)),
            )
            layout.branches_m += [
                _straight(town, site_m - 8, 16) + right * aside_m for aside_m in (-6, -3, 3, 6)
            ]
            corners = np.array([ahead + right, ahead - right, -ahead - right, right - ahead])
            layout.paved.append(Paved(paving, middle_m + 9 * corners))
        else:
            layout.branches_m.append(_straight(town, site_m - 1, 15))
    for way_m in (layout.line_m, *layout.branches_m):
        layout.paved.append(Paved(paving, _ribbon(way_m, width_m)))
    _build_beside(town, rng, width_m)
    return town


def crossing_town(seed: int, family: Family) -> Town:
    """A road 20 m wide with no markings to follow, between two pavements."""
    town = Town("crossing", seed, family)
    rng, layout = town.rng("layout"), town.layout
    z_m = _START_Z_M + np.arange(round((ROAD_M[1] + 3) / POINT_M) + 1) * POINT_M
    layout.line_m = np.column_stack([np.zeros(len(z_m)), z_m])
    near_m, far_m = _START_Z_M + np.array(ROAD_M)
    for tile, (from_m, to_m) in (
        (materials.paving(rng), (near_m - 8, far_m + 8)),
        (materials.kerb_stones(rng).transpose(1, 0, 2), (near_m - 0.15, far_m + 0.15)),
        (materials.asphalt(rng), (near_m, far_m)),
        *((materials.paint(rng), (line_m, line_m + 0.1)) for line_m in np.linspace(near_m, far_m, 7)[1:-1]),
    ):
        layout.paved.append(Paved(tile, np.array([(-40, from_m), (40, from_m), (40, to_m), (-40, to_m)])))
    for x_m in np.arange(-48, 48, 12.0):
        _add_front(layout, rng, np.array([x_m, far_m + rng.uniform(8, 11)]), np.array([12.0, 0.0]), True)
    for x_m in rng.uniform(3, 20, 4) * (-1, 1, -1, 1):
        _add_round(layout, props.tree(rng), np.array([x_m, far_m + rng.uniform(2, 6)]), 4.5, 6.0)
    return town


def _unit(bearing_deg: float) -> Floats:
    return np.array([math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))])


def _bearing_deg(line_m: Floats, along_m: float) -> float:
    point = min(max(round(along_m / POINT_M), 0), len(line_m) - 2)
    return math.degrees(math.atan2(*(line_m[point + 1] - line_m[point])))


def _straight(town: Town, from_m: float, length_m: float) -> Floats:
    reach_m = np.linspace(0, length_m, round(abs(length_m) / POINT_M))[:, None]
    return np.asarray(town.point_m(from_m) + reach_m * _unit(town.bearing_deg(from_m)))


def _ribbon(middle_m: Floats, width_m: float) -> Floats:
    aside_m = np.gradient(middle_m, axis=0)[:, ::-1] * (1, -1) * width_m / 2 / POINT_M
    return np.concatenate([middle_m + aside_m, (middle_m - aside_m)[::-1]])


def _build_beside(town: Town, rng: Generator, width_m: float) -> None:
    """Fronts, hedges, trees and posts, wherever they leave every way clear."""
    layout = town.layout
    ways_m = np.concatenate([layout.line_m, *layout.branches_m])[::5]

    def is_clear(spots_m: Floats, by_m: float) -> bool:
        return bool(np.linalg.norm(spots_m[:, None] - ways_m, axis=2).min() > width_m / 2 + by_m)

    trees = [props.tree(rng) for _ in range(3)]
    for way_m in (layout.line_m, *layout.branches_m):
        length_m = (len(way_m) - 1) * POINT_M
        end_m, right = way_m[-1], _unit(_bearing_deg(way_m, length_m) + 90)
        closing_m = end_m + 5 * _unit(_bearing_deg(way_m, length_m)) - 6 * right
        if is_clear(np.linspace(closing_m, closing_m + 12 * right, 8), 2.0):
            _add_front(layout, rng, closing_m, 12 * right, True)
    for side in (-90, 90):
        for from_m, to_m in pairwise(np.arange(-10, town.length_m + 20, 11.0)):
            bearing_deg = town.bearing_deg(from_m)
            ahead, out = _unit(bearing_deg), _unit(bearing_deg + side)
            start_m = town.point_m(from_m) + ahead * (min(from_m, 0) + max(from_m - town.length_m, 0))
            is_built = bool(rng.random() < 0.7)
            front_m, run_m = start_m + out * rng.uniform(4.5, 12), ahead * (to_m - from_m)
            if is_clear(np.linspace(front_m, front_m + run_m, 8), 1.5):
                _add_front(layout, rng, front_m, run_m, is_built)
            spot_m = start_m + ahead * rng.uniform(0, 11) + out * (width_m / 2 + rng.uniform(0.8, 5))
            if rng.random() < 0.4 and is_clear(spot_m[None], 2.5):
                _add_round(layout, trees[rng.integers(3)], spot_m, *(rng.uniform(5, 7) * np.array([0.8, 1])))
            elif rng.random() < 0.5 and is_clear(spot_m[None], 0.6):
                _add_round(layout, props.post(rng, 0.15, 3.5), spot_m, 0.15, 3.5)


def _add_front(layout: TownLayout, rng: Generator, start_m: Floats, run_m: Floats, is_built: bool) -> None:
    length_m, height_m = math.hypot(*run_m), rng.uniform(6, 9) if is_built else rng.uniform(1.2, 3)
    image = props.buildings(rng, length_m, height_m) if is_built else props.hedge(rng, length_m, height_m, 24)
    corner = (start_m[0], -height_m, start_m[1])
    layout.faces.append(Face(Texture(image), corner, (run_m[0], 0, run_m[1]), (0, height_m, 0)))


def _add_round(layout: TownLayout, image: Image, spot_m: Floats, width_m: float, height_m: float) -> None:
    corner = (spot_m[0] - width_m / 2, -height_m, spot_m[1])
    layout.faces.append(Face(Texture(image), corner, (width_m, 0, 0), (0, height_m, 0), turns=True))


def _paint(layout: TownLayout, base: Image, shape: tuple[int, int], left_m: float) -> Image:
    def tiled(tile: Image) -> Image:
        shrink = _TEXELS_PER_M / materials.TEXELS_PER_M
        small = cv2.resize(tile, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(materials.tiled(small, *shape))

    image = tiled(base)
    for tile in {id(paved.tile): paved.tile for paved in layout.paved}.values():
        inside = np.zeros(shape, np.uint8)
        for paved in (paved for paved in layout.paved if paved.tile is tile):
            corners = np.rint((paved.corners_m - (left_m, FIRST_M)) * _TEXELS_PER_M).astype(np.int32)
            cv2.fillPoly(inside, [corners], 255)
        cv2.copyTo(tiled(tile), inside, image)
    return image


def _passers_by(town: Town, rng: Generator, pace_mps: float, sunny: bool) -> tuple[Person, ...]:
    """One for every 25 m, who comes the other way beside the line and then goes on across the grass."""
    people = []
    for met_m in np.arange(12, town.length_m, 25.0) + rng.uniform(-4, 4):
        along_m = met_m + np.arange(20, -21, -2.0)
        aside_m = rng.choice([-1, 1]) * rng.uniform(0.95, 1.2)
        spots_m = np.array([town.point_m(at) + aside_m * _unit(town.bearing_deg(at) + 90) for at in along_m])
        spots_m[[0, -1]] += 12 * np.sign(aside_m) * _unit(town.bearing_deg(met_m) + 90)
        gone_m = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(spots_m, axis=0), axis=1))])
        times_s = met_m / pace_mps + (gone_m - gone_m[len(gone_m) // 2]) / rng.uniform(1.1, 1.5)
        (x_m, z_m), (crossed_m, travelled_m) = spots_m[0], map(tuple, (spots_m - spots_m[0]).T)
        size_m = 0.25, 0.15, rng.uniform(1.55, 1.9), 0.0
        body = Obstacle("person", z_m, x_m, *size_m, tuple(times_s), travelled_m, crossed_m, True)
        people.append(person_of(rng, body, sunny))
    return tuple(people)
