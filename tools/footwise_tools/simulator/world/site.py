"""A building site: courses lay ground and stand things on it, in the route's coordinates."""

import math
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from footwise_tools.simulator.textures import materials, props
from footwise_tools.simulator.textures.faces import DrawOrder, Face, Image, Point, Texture
from footwise_tools.simulator.textures.ground import Patch, paint_ground
from footwise_tools.simulator.world.plan import (
    CELLS_PER_M,
    FIRST_M,
    HALF_SPAN_M,
    Ending,
    Obstacle,
    Person,
    Plan,
    Scenery,
    Surface,
)
from footwise_tools.simulator.world.route import Route
from footwise_tools.simulator.world.terrain import Terrain

Span = tuple[float, float]
Spot = tuple[float, float]  # along, across

RUN_OUT_M = 18.0  # of ground beyond the goal
STRIDE_PHASES = 12
_SKY_M = 400.0


class BuildingSite:
    def __init__(self, rng: Generator, photos: Sequence[Image], length_m: float | None) -> None:
        self.rng = rng
        self.route = Route()
        self.terrain = Terrain()
        drawn_m = round(rng.uniform(50, 54), 1)
        self.length_m = length_m or drawn_m
        self.width_m = round(rng.uniform(1.2, 3.0), 1)
        self.pace_mps = rng.uniform(1.0, 1.3)
        self.side = int(rng.choice([-1, 1]))  # where the road or the branch lies
        self.sunny = bool(rng.random() < 0.65)
        self.indoors = False
        self.ending = Ending.OPEN
        self.markings_m: list[Span] = []
        self.lower_depth_m = 0.0
        self.verge = materials.grass(rng)
        self.paving = materials.paving(rng)
        if photos:
            first, second = rng.choice(len(photos), 2, replace=len(photos) < 2)
            self.verge, self.paving = photos[first], photos[second]
        self.whole_m = (FIRST_M, self.length_m + RUN_OUT_M)
        self._patches: list[Patch] = []
        self._faces: list[Face] = []
        self._obstacles: list[Obstacle] = []
        self._people: list[Person] = []

    @property
    def path_m(self) -> Span:
        return -self.width_m / 2, self.width_m / 2

    def beside(self, side: int, start_m: float, end_m: float) -> Span:
        """A span across the route, measured outwards from one edge of the path."""
        return side * (self.width_m / 2 + start_m), side * min(self.width_m / 2 + end_m, HALF_SPAN_M)

    def lay(
        self, tile: Image, along: Span, across: Span, surface: Surface | None, sunk: bool = False
    ) -> None:
        """Cover a rectangle. With no `surface`, it is only a marking on what is there."""
        corners = [(along[0], across[0]), (along[0], across[1]), (along[1], across[1]), (along[1], across[0])]
        self._patches.append(Patch(tile, corners, surface, sunk, is_rectangle=True))

    def lay_polygon(self, tile: Image, corners: Sequence[Spot], surface: Surface) -> None:
        self._patches.append(Patch(tile, corners, surface, sunk=False, is_rectangle=False))

    def add_face(self, image: Image, corner: Point, across: Point, down: Point, layer: DrawOrder) -> None:
        """A face that is seen from its front only, in the world's coordinates."""
        self._faces.append(Face(Texture(image), corner, across, down, layer, one_sided=True))

    def stand(
        self, image: Image, start: Spot, end: Spot, heights_m: Span, layer: DrawOrder, one_sided: bool = False
    ) -> None:
        """An upright face. From its front, `start` is on the left."""
        (x_m, z_m), (end_x_m, end_z_m) = self.route.point_m(*start), self.route.point_m(*end)
        bottom_m, top_m = heights_m
        across, down = (end_x_m - x_m, 0.0, end_z_m - z_m), (0.0, top_m - bottom_m, 0.0)
        self._faces.append(Face(Texture(image), (x_m, -top_m, z_m), across, down, layer, one_sided))

    def stand_round(
        self, texture: Texture, spot: Spot, width_m: float, height_m: float, layer: DrawOrder
    ) -> None:
        x_m, z_m = self.route.point_m(*spot)
        corner = (x_m - width_m / 2, -height_m, z_m)
        self._faces.append(Face(texture, corner, (width_m, 0, 0), (0, height_m, 0), layer, turns=True))

    def stand_box(self, sides: Sequence[Image], along: Span, across: Span, heights_m: Span) -> None:
        """`sides` are the pictures of its side, end and top."""
        (near_m, far_m), (left_m, right_m) = along, sorted(across)
        corners = [(near_m, left_m), (near_m, right_m), (far_m, right_m), (far_m, left_m)]
        for index, brightness in enumerate((1.0, 0.8, 0.9, 0.7)):
            shaded = cv2.convertScaleAbs(sides[1 - index % 2], alpha=brightness)
            self.stand(shaded, corners[index], corners[(index + 1) % 4], heights_m, DrawOrder.OBJECTS, True)
        corner = (left_m, -heights_m[1], far_m)
        self.add_face(sides[2], corner, (right_m - left_m, 0, 0), (0, 0, near_m - far_m), DrawOrder.OBJECTS)

    def add_obstacle(self, obstacle: Obstacle) -> None:
        self._obstacles.append(obstacle)

    def add_person(self, obstacle: Obstacle) -> None:
        self._people.append(person_of(self.rng, obstacle, self.sunny))
        self.add_obstacle(obstacle)

    def plan(self) -> Plan:
        rows = round((self.whole_m[1] - FIRST_M) * CELLS_PER_M)
        surfaces = np.zeros((rows, round(2 * HALF_SPAN_M * CELLS_PER_M)), np.uint8)
        for patch in self._patches:
            if patch.surface is not None:
                window, inside = patch.region(CELLS_PER_M, surfaces.shape)
                surfaces[window][... if inside is None else inside > 0] = patch.surface
        obstacles, markings_m = tuple(self._obstacles), tuple(self.markings_m)
        return Plan(
            self.route,
            self.length_m,
            self.width_m,
            self.ending,
            surfaces,
            obstacles,
            markings_m,
            self.pace_mps,
            self.terrain,
            self.indoors,
        )

    def scenery(self, plan: Plan, rng: Generator) -> Scenery:
        """Close the world in with buildings, trees and sky, then paint and light its ground."""
        centre_m = np.array([self.route.point_m(along_m) for along_m in np.linspace(*self.whole_m, 60)])
        left_m, right_m = (
            math.floor(centre_m[:, 0].min()) - HALF_SPAN_M,
            math.ceil(centre_m[:, 0].max()) + HALF_SPAN_M,
        )
        far_m = math.floor(centre_m[:, 1].max() + (HALF_SPAN_M if self.route.corner else 0))
        faces = self._faces + ([] if self.indoors else self._surroundings(rng, left_m, right_m, far_m))
        sun_rad, reach = rng.uniform(0, 2 * math.pi), rng.uniform(0.45, 1.2)
        shadow_m = (reach * math.sin(sun_rad), reach * math.cos(sun_rad))
        grounds = paint_ground(
            rng,
            plan,
            self.verge,
            self._patches,
            faces,
            (left_m, right_m, far_m),
            shadow_m,
            self.sunny,
            self.lower_depth_m,
        )
        if self.terrain.knots_m:
            faces = [
                piece
                for face in faces
                for piece in ([face] if face.layer is DrawOrder.SKY else self.terrain.lifted(face))
            ]
        return Scenery(*grounds, tuple(faces), tuple(self._people), shadow_m)

    def _surroundings(self, rng: Generator, left_m: float, right_m: float, far_m: float) -> list[Face]:
        faces, sky = [], sky_faces(rng, self.sunny)
        corners_m = [(left_m, FIRST_M), (left_m, far_m), (right_m, far_m), (right_m, FIRST_M)]
        for index in range(4):
            (x_m, z_m), (end_x_m, end_z_m) = corners_m[index], corners_m[(index + 1) % 4]
            length_m, height_m = math.hypot(end_x_m - x_m, end_z_m - z_m), rng.uniform(6, 9)
            built = rng.random() < 0.55
            image = (
                props.buildings(rng, length_m, height_m)
                if built
                else props.hedge(rng, length_m, height_m, 16)
            )
            across, down = (end_x_m - x_m, 0, end_z_m - z_m), (0, height_m, 0)
            sink_m = self.lower_depth_m if index == 1 else 0.0
            faces.append(
                Face(Texture(image), (x_m, sink_m - height_m, z_m), across, down, DrawOrder.FAR_SCENERY)
            )
            faces.append(sky[index])
        return faces


def sky_faces(rng: Generator, sunny: bool) -> list[Face]:
    sky, compass = Texture(props.skyline(rng, sunny)), [(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]
    faces = []
    for (east, north), (end_east, end_north) in pairwise(compass):
        across = ((end_east - east) * _SKY_M, 0, (end_north - north) * _SKY_M)
        faces.append(
            Face(sky, (east * _SKY_M, -_SKY_M, north * _SKY_M), across, (0, _SKY_M, 0), DrawOrder.SKY)
        )
    return faces


def person_of(rng: Generator, obstacle: Obstacle, sunny: bool) -> Person:
    strides = props.person(rng, STRIDE_PHASES)
    shadows = [np.zeros_like(stride) for stride in strides]
    for shadow, stride in zip(shadows, strides, strict=True):
        shadow[..., 3] = 255 - cv2.blur(255 - stride[..., 3], (5, 5)) * (0.45 if sunny else 0.08)
    return Person(obstacle, tuple(map(Texture, strides)), tuple(map(Texture, shadows)))
