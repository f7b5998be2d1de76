"""A pole, a box, a sign or a stairwell as textured faces, and how one is painted into a real picture.

A prop's origin is where the wearer would meet it, on the ground: x is right, y down and z onward.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from footwise.camera import Camera
from footwise.records import Picture
from footwise_tools.simulator.textures.faces import Face, Image, Point, Texture, composite, project
from footwise_tools.trying.walks.trace import Floats

_TEXELS_PER_M = 160
_AS_BRIGHT_AS_THE_SCENE = 110  # the texel value that is painted in the picture's mean colour
_LENS_BLUR_PX = 0.55
_WELL_WIDTH_M, _TREAD_M, _RISER_M, _STEP_COUNT = 1.6, 0.3, 0.17, 12


@dataclass(frozen=True, slots=True)
class Prop:
    faces: list[Face]  # in the order that they are painted
    opening: Face | None = None  # in the ground; the faces show only through it


def _surface(rng: Generator, width_m: float, height_m: float, colour: Floats, marked: bool) -> Floats:
    """Paint with faint stains and, if `marked`, patches such as lettering or stickers."""
    size = max(round(width_m * _TEXELS_PER_M), 8), max(round(height_m * _TEXELS_PER_M), 8)

    def noise(grain_m: float, method: int) -> Floats:
        cells = rng.normal(size=(round(height_m / grain_m) + 2, round(width_m / grain_m) + 2))
        return np.asarray(cv2.resize(cells, size, interpolation=method), np.float64)

    shade = 1 + 0.04 * noise(0.25, cv2.INTER_CUBIC) + 0.03 * noise(0.04, cv2.INTER_CUBIC)
    if marked:
        shade *= np.where(noise(0.11, cv2.INTER_NEAREST) > 0.6, 0.5, 1.0)
    return np.asarray(shade[..., None] * colour)


def _face(surface: Floats, corner_m: Point, across_m: Point, down_m: Point, one_sided: bool = False) -> Face:
    opaque = np.dstack([np.clip(surface, 0, 255), np.zeros(surface.shape[:2])]).astype(np.uint8)
    return Face(Texture(opaque), corner_m, across_m, down_m, one_sided=one_sided)


def _colour(rng: Generator) -> Floats:
    """From dark to light, and from grey to strong."""
    return np.asarray(rng.uniform(40, 190) * np.exp(rng.normal(0, rng.choice([0.04, 0.3]), 3)))


def _shadow(middle_z_m: float, radius_m: float) -> Face:
    distance = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, 32)] * 2))
    image = np.zeros((32, 32, 4), np.uint8)
    image[..., 3] = 255 * (1 - 0.6 * np.clip(2 * (1 - distance), 0, 1))
    side_m = 2 * radius_m
    return Face(Texture(image), (-radius_m, 0, middle_z_m + radius_m), (side_m, 0, 0), (0, 0, -side_m))


def _rod(rng: Generator, x_m: float, z_m: float, width_m: float, low_m: float, high_m: float) -> Face:
    surface = _surface(rng, width_m, high_m - low_m, _colour(rng), rng.random() < 0.3)
    rounding = 0.55 + 0.55 * np.sin(np.linspace(0.5, 3.1, surface.shape[1]))
    corner_m = x_m - width_m / 2, -high_m, z_m
    return _face(surface * rounding[:, None], corner_m, (width_m, 0, 0), (0, high_m - low_m, 0))


def _pole(rng: Generator, _eye_m: float) -> Prop:
    width_m = rng.uniform(0.07, 0.2)
    return Prop([_shadow(0.0, 0.1 + width_m), _rod(rng, 0.0, 0.0, width_m, 0.0, 3.2)])


def _box(rng: Generator, _eye_m: float) -> Prop:
    wide, deep, tall = rng.uniform(0.5, 0.8), rng.uniform(0.4, 0.6), rng.uniform(0.5, 1.0)
    colour, marked = _colour(rng), rng.random() < 0.5

    def side(light: float, corner_m: Point, across_m: Point, down_m: Point = (0, tall, 0)) -> Face:
        width_m, height_m = np.linalg.norm([across_m, down_m], axis=1)
        surface = _surface(rng, width_m, height_m, colour * light, marked)
        return _face(surface, corner_m, across_m, down_m, one_sided=True)

    return Prop(
        [
            _shadow(deep / 2, wide * 0.9),
            side(0.7, (-wide / 2, -tall, deep), (0, 0, -deep)),
            side(0.7, (wide / 2, -tall, 0), (0, 0, deep)),
            side(1.25, (-wide / 2, -tall, deep), (wide, 0, 0), (0, 0, -deep)),
            side(0.95, (-wide / 2, -tall, 0), (wide, 0, 0)),
        ]
    )


def _sign(rng: Generator, eye_m: float) -> Prop:
    """It hangs from above and touches no ground, so a cane would pass under it."""
    wide, tall, low_m = rng.uniform(0.6, 0.9), rng.uniform(0.4, 0.55), eye_m - rng.uniform(0.1, 0.25)
    board = _surface(rng, wide, tall, _colour(rng), True)
    hangers = [_rod(rng, side * wide * 0.4, 0.0, 0.025, low_m + tall, 4.5) for side in (-1, 1)]
    return Prop([*hangers, _face(board, (-wide / 2, -low_m - tall, 0), (wide, 0, 0), (0, tall, 0))])


def _stairwell(rng: Generator, _eye_m: float) -> Prop:
    """Steps that go down and away between two walls, with no railing."""
    left, wide, long, deep = -_WELL_WIDTH_M / 2, _WELL_WIDTH_M, _TREAD_M * _STEP_COUNT, _RISER_M * _STEP_COUNT
    colour, marked = rng.uniform(60, 125) * np.exp(rng.normal(0, 0.04, 3)), rng.random() < 0.5

    def wall(light: float, corner_m: Point, across_m: Point) -> Face:
        surface = _surface(rng, float(np.linalg.norm(across_m)), deep, colour * light, marked)
        dusk = np.linspace(1, 0.35, len(surface))[:, None, None]
        return _face(surface * dusk, corner_m, across_m, (0, deep, 0), one_sided=True)

    def tread(step: int) -> Face:
        surface = _surface(rng, wide, _TREAD_M, colour * (1 - 0.05 * step), False)
        surface[: len(surface) // 5] *= 1.4  # the worn edge
        return _face(surface, (left, step * _RISER_M, step * _TREAD_M), (wide, 0, 0), (0, 0, -_TREAD_M))

    opening = _face(
        _surface(rng, wide, long, colour * 0.3, False), (left, 0, long), (wide, 0, 0), (0, 0, -long)
    )
    walls = [
        wall(0.9, (left, 0, long), (wide, 0, 0)),
        wall(0.6, (left, 0, 0), (0, 0, long)),
        wall(0.7, (-left, 0, long), (0, 0, -long)),
    ]
    return Prop([opening, *walls, *(tread(step) for step in range(_STEP_COUNT, 0, -1))], opening)


PROPS: dict[str, Callable[[Generator, float], Prop]] = {
    "pole": _pole,
    "box": _box,
    "sign": _sign,
    "stairwell": _stairwell,
}


def paint(picture: Picture, prop: Prop, lens: Camera, rotation: Floats, position_m: Floats) -> Picture:
    """The picture with the prop in it. The camera's rotation and position are in the prop's axes."""

    def painted(canvas: Image, faces: list[Face], light: Floats) -> Image:
        canvas = cv2.cvtColor(canvas, cv2.COLOR_BGR2BGRA)
        for face in faces:
            sides_m = np.array([face.across_m, face.down_m, face.corner_m - position_m])
            if face.one_sided and np.linalg.det(sides_m) <= 0:
                continue
            sides = (sides_m @ rotation @ lens.matrix().T).tolist()
            for (left, top, right, bottom), patch in project(face.texture, sides, *canvas.shape[1::-1]):
                lit = cv2.transform(cv2.GaussianBlur(patch, (3, 3), _LENS_BLUR_PX), np.diag([*light, 1.0]))
                composite(canvas[top:bottom, left:right], lit)
        return cv2.cvtColor(canvas, cv2.COLOR_BGRA2BGR)

    drawn = painted(picture, prop.faces, np.array(cv2.mean(picture)[:3]) / _AS_BRIGHT_AS_THE_SCENE)
    if prop.opening:
        outside = painted(np.full_like(picture, 255), [prop.opening], np.zeros(3))[..., 0] / np.float32(255)
        drawn = cv2.blendLinear(picture, drawn, outside, 1 - outside)
    return np.asarray(drawn, np.uint8)
