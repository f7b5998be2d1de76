"""Seeded pictures of the things that stand up from the ground."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from footwise_tools.simulator.textures.faces import CLEAR, Image
from footwise_tools.simulator.textures.materials import (
    BRICKS,
    GREYS,
    Colour,
    blocks,
    noise,
    pick,
    tiled,
    tinted,
)

PAINTS = ((60, 62, 64), (140, 140, 138), (52, 70, 44), (110, 70, 40), (50, 50, 150), (190, 192, 192))
_RENDERS = ((178, 190, 198), (190, 190, 188), (150, 176, 196), (165, 168, 160))
_LEAVES = ((38, 78, 56), (34, 62, 44), (44, 96, 84))
_DOORS = ((70, 100, 135), (120, 118, 116))
_CLOTHES = ((48, 42, 40), (100, 66, 46), (60, 58, 130), (150, 152, 155), (60, 84, 76), (110, 135, 155))
_WALL_TILE_M = 9.6


def _cut_out(image: Image, opacity: Image) -> Image:
    colours = cv2.multiply(image, cv2.cvtColor(opacity, cv2.COLOR_GRAY2BGRA), scale=1 / 255)
    colours[..., 3] = 255 - opacity
    return colours


def _foliage(rng: Generator, shape: tuple[int, int]) -> Image:
    shade = noise(rng, shape, (1, 0.12), (2.5, 0.24), (7, 0.17), (28, 0.13))
    return tinted(np.maximum(shade, -0.8), pick(rng, _LEAVES), noise(rng, shape, (4, 0.07), (50, 0.06)))


def hedge(rng: Generator, length_m: float, height_m: float, texels_per_m: int = 60) -> Image:
    """A hedge. A tall one with few texels a metre serves as a distant line of trees."""
    shape = (round(height_m * texels_per_m), 640)
    raggedness = 0.025 * height_m**0.5
    top = 2 * raggedness + noise(rng, (1, shape[1]), (45, raggedness), (8, raggedness / 3))
    depth = np.linspace(0, 1, shape[0], dtype=np.float32)[:, None]
    opacity = np.uint8(255) * (depth > top + noise(rng, shape, (3, raggedness / 2)))
    leaves = (_foliage(rng, shape) * (1.15 - 0.55 * depth[..., None])).clip(0, 255).astype(np.uint8)
    return tiled(_cut_out(leaves, opacity), shape[0], round(length_m * texels_per_m))


def wall(rng: Generator, length_m: float, height_m: float) -> Image:
    """Brick, boards or plain render."""
    texels_per_m = 80
    shape = (round(height_m * texels_per_m), round(_WALL_TILE_M * texels_per_m))
    shade = noise(rng, shape, (1, 0.025), (6, 0.015), (50, 0.03))
    style = rng.integers(3)
    if style == 0:
        shade += blocks(rng, shape, (6, 16), 0.08, -0.15, True)
    elif style == 1:
        shade += blocks(rng, shape, (shape[0], 12), 0.06, 0.45, False)
    shade[:4] += 0.15
    shade[-12:] -= np.linspace(0, 0.3, 12, dtype=np.float32)[-shape[0] :, None]
    colour = pick(rng, (BRICKS, ((78, 104, 130), (96, 108, 116)), _RENDERS)[style])
    return tiled(tinted(shade, colour), shape[0], round(length_m * texels_per_m))


def _fill(image: Image, rows: tuple[float, float], columns: tuple[float, float], colour: Colour) -> None:
    corners = [(round(columns[end]), round(rows[end])) for end in (0, 1)]
    cv2.rectangle(image, corners[0], corners[1], (*colour, 0), -1)


def _weathered(rng: Generator, image: Image, strength: float = 1.0) -> Image:
    grime = noise(rng, (96, 192), (1, 0.02 * strength), (5, 0.02 * strength), (24, 0.025 * strength))
    return cv2.multiply(image, tiled(_as_light(grime), *image.shape[:2]), scale=1 / 200)


def _as_light(shade: Image) -> Image:
    light = tinted(shade, (200, 200, 200))
    light[..., 3] = 200
    return light


def buildings(rng: Generator, length_m: float, height_m: float) -> Image:
    """A terrace of fronts of different heights, with doors and windows."""
    scale = 24  # texels a metre
    image = np.full((round(height_m * scale), round(length_m * scale), 4), CLEAR, np.uint8)
    ground, left = len(image), 0.0
    while left < image.shape[1]:
        bays, bay, roof = int(rng.integers(3, 7)), rng.uniform(2, 3) * scale, rng.uniform(0, 0.4) * ground
        colour, frame = pick(rng, (*BRICKS, *_RENDERS)), pick(rng, _RENDERS)
        _fill(image, (roof, ground), (left, left + bays * bay), colour)
        _fill(image, (roof, roof + 8), (left, left + bays * bay), pick(rng, PAINTS[:2]))
        _fill(image, (ground - 8, ground), (left, left + bays * bay), [value * 0.7 for value in colour])
        for x in left + bay * (np.arange(bays) + 0.25):
            for sill in np.arange(ground - 0.9 * scale, roof + 2 * scale, -2.9 * scale):
                is_door = sill > ground - scale and rng.random() < 0.3
                rows = (sill - 1.4 * scale, ground if is_door else sill)
                _fill(image, (rows[0] - 2, rows[1] + 2), (x - 2, x + bay / 2 + 2), frame)
                _fill(image, rows, (x, x + bay / 2), pick(rng, PAINTS if is_door else ((84, 74, 66),), 0.2))
                _fill(image, rows, (x + bay / 4, x + bay / 4), frame)
        left += bays * bay
    return _weathered(rng, image)


def corridor_wall(rng: Generator, length_m: float, height_m: float, colour: Colour) -> Image:
    scale = 50  # texels a metre
    image = np.full((round(height_m * scale), round(length_m * scale), 4), (*colour, 0), np.uint8)
    floor, door = len(image), pick(rng, _DOORS)
    _fill(image, (floor - 5, floor), (0, image.shape[1]), pick(rng, PAINTS[:2]))
    for x in np.cumsum(rng.uniform(3, 7, 30)) * scale:
        _fill(image, (floor - 2.1 * scale, floor), (x - 3, x + 48), [value * 0.6 for value in door])
        _fill(image, (floor - 2.04 * scale, floor), (x, x + 45), door)
        _fill(image, (floor - 52, floor - 50), (x + 3, x + 9), (200, 200, 200))
        if rng.random() < 0.5:
            _fill(image, (floor - 88, floor - 60), (x + 80, x + 104), pick(rng, _CLOTHES + _RENDERS))
    return _weathered(rng, image, 0.35)


def wall_with_door(
    rng: Generator, size_m: tuple[float, float], door_m: float, colour: Colour, is_open: bool
) -> Image:
    scale = 50  # texels a metre
    columns, floor = (round(side_m * scale) for side_m in size_m)
    image, door = np.full((floor, columns, 4), (*colour, 0), np.uint8), pick(rng, _DOORS)
    top, left = floor - round(2.04 * scale), round((columns - door_m * scale) / 2)
    right = columns - left
    _fill(image, (top - 3, floor), (left - 3, right + 3), [value * 0.6 for value in door])
    _fill(image, (top, floor), (left, right), door)
    _fill(image, (floor - 52, floor - 50), (left + 3, left + 9), (200, 200, 200))
    image = _weathered(rng, image, 0.35)
    if is_open:
        image[top:, left:right] = CLEAR
    return image


def ceiling(rng: Generator, length_m: float) -> Image:
    image = tinted(blocks(rng, (48, round(length_m * 20)), (12, 12), 0.01, 0.15, False), (185, 188, 188))
    image[18:30, np.arange(image.shape[1]) % 72 < 12, :3] = 255
    return image


def skyline(rng: Generator, sunny: bool) -> Image:
    """Sky, cloud and distant roofs, for one side of a box around the world."""
    shape = (256, 512)
    height = np.linspace(1, 0, shape[0], dtype=np.float32)[:, None, None]
    zenith = np.array((228, 178, 132, 0) if sunny else (214, 208, 204, 0), np.float32)
    sky = height * zenith + (1 - height) * np.array((236, 226, 218, 0), np.float32)
    cloud = np.clip(noise(rng, shape, (70, 0.35), (22, 0.15), (6, 0.04)), 0, 1)[..., None]
    image: Image = (sky + cloud * (np.array((242, 240, 240, 0), np.float32) - sky)).astype(np.uint8)
    for x in rng.uniform(0, shape[1], 45):
        roof = shape[0] - rng.uniform(4, 26)
        _fill(
            image,
            (roof, shape[0]),
            (x, x + rng.uniform(6, 24)),
            pick(rng, ((172, 164, 160), (128, 136, 124))),
        )
    return image


def tree(rng: Generator) -> Image:
    size = 192
    rows, columns = np.indices((size, size), np.float32) / size
    crown = np.hypot((rows - 0.34) / 0.3, (columns - 0.5) / 0.4) + noise(
        rng, (size, size), (16, 0.16), (4, 0.16)
    )
    image, opacity = _foliage(rng, (size, size)), np.uint8(255) * (crown < 0.9)
    trunk = (abs(columns - 0.5) < 0.012 + 0.016 * rows) & (rows > 0.4) & (opacity == 0)
    image[trunk] = tinted(noise(rng, (size, size), (2, 0.2)), (54, 66, 80))[trunk]
    opacity[trunk] = 255
    return _cut_out(image, opacity)


def post(rng: Generator, width_m: float, height_m: float) -> Image:
    """Painted metal or wood, shaded as a cylinder, with scuffs and perhaps a band."""
    shape = (round(height_m * 120), max(round(width_m * 200), 8))
    roundness = 0.3 * np.sin(np.linspace(0.2, 3.6, shape[1], dtype=np.float32)) - 0.15
    image = tinted(
        noise(rng, shape, (2, 0.03), (9, 0.04), (40, 0.04)) + roundness, pick(rng, (*PAINTS, (80, 98, 116)))
    )
    if rng.random() < 0.5:
        row = shape[0] - round(min(height_m - 0.1, rng.uniform(0.8, 1.5)) * 120)
        image[row : row + 10] = tinted(np.tile(roundness, (10, 1)), pick(rng, _RENDERS))
    return image


def panel(rng: Generator, width_m: float, height_m: float, colour: Colour) -> Image:
    """A sign, or the side of a bin or cabinet: a rim and a few lines of lettering."""
    shape = (round(height_m * 120), round(width_m * 120))
    shade = noise(rng, shape, (2, 0.02), (20, 0.04)) - 0.25
    shade[3:-3, 3:-3] += 0.25
    image = tinted(shade, colour)
    ink = (40, 40, 40, 0) if sum(colour) > 380 else (200, 200, 200, 0)
    for line in range(rng.integers(1, 3)):
        word = "".join(rng.choice(list("AEHKNORST"), max(shape[1] // 18, 1)))
        cv2.putText(image, word, (8, 20 + 16 * line), cv2.FONT_HERSHEY_PLAIN, 1.0, ink)
    return image


def car_sides(rng: Generator) -> tuple[Image, Image, Image]:
    """The side, end and top of a small van."""
    colour, glass = pick(rng, PAINTS), (70, 62, 54)
    side, end, top = (np.full((60, width, 4), (*colour, 0), np.uint8) for width in (160, 68, 68))
    for image in (side, end):
        width = image.shape[1]
        _fill(image, (5, 22), (6, width - 7), glass)
        _fill(image, (50, 60), (0, width), (24, 24, 24))
        _fill(image, (29, 35), (1, 9), (40, 40, 170))
    _fill(end, (29, 35), (58, 66), (40, 40, 170))
    _fill(end, (39, 44), (23, 44), (205, 210, 210))
    for x in (30, 128):
        _fill(side, (3, 24), (x * 0.6 + 30, x * 0.6 + 34), colour)
        cv2.circle(side, (x, 47), 13, (22, 22, 22, 0), -1, cv2.LINE_AA)
        cv2.circle(side, (x, 47), 7, (150, 150, 150, 0), -1, cv2.LINE_AA)
    return _weathered(rng, side), _weathered(rng, end), _weathered(rng, top)


def person(rng: Generator, phases: int) -> list[Image]:
    """Someone seen from behind, at each phase of a stride. The first is also the standing pose."""
    shape = (224, 80)
    coat, trousers, hair = (
        tinted(noise(rng, shape, (2, 0.03), (7, 0.07), (24, 0.08)), pick(rng, colours))
        for colours in (_CLOTHES, _CLOTHES[:2], ((30, 36, 46), (70, 100, 130)))
    )
    clothes = np.vstack([hair[:32], coat[32:122], trousers[122:]])
    strides = []
    for phase in range(phases):
        swing = math.sin(2 * math.pi * phase / phases)
        opacity = np.zeros(shape, np.uint8)
        cv2.ellipse(opacity, (40, 15), (11, 15), 0, 0, 360, 255, -1, cv2.LINE_AA)
        torso = np.array([(35, 28), (45, 28), (63, 42), (61, 124), (19, 124), (17, 42)])
        cv2.fillPoly(opacity, [torso], 255, cv2.LINE_AA)
        for side in (-1, 1):
            foot, hand = 216 - round(22 * max(side * swing, 0)), 112 + round(7 * side * swing)
            cv2.line(opacity, (40 + 11 * side, 120), (40 + 10 * side, foot), 255, 16, cv2.LINE_AA)
            cv2.line(opacity, (40 + 22 * side, 46), (40 + 29 * side, hand), 255, 10, cv2.LINE_AA)
        strides.append(_cut_out(clothes, opacity))
    return strides


def stone(rng: Generator, length_m: float, height_m: float, brightness: float) -> Image:
    """The face of a kerb, a step or a platform."""
    shape = (max(round(height_m * 80), 2), 384)
    shade = noise(rng, shape, (1, 0.04), (8, 0.04)) + blocks(
        rng, shape, (shape[0] + 1, 64), 0.03, 0.25, False
    )
    colour = [value * brightness for value in GREYS[0]]
    return tiled(tinted(shade, colour), shape[0], round(length_m * 80))
