"""Seeded ground surfaces, as tiles that repeat without a seam."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from footwise_tools.simulator.textures.faces import Image

Colour = Sequence[float]  # blue, green, red

TEXELS_PER_M = 80
TILE_TEXELS = 384

GREYS = ((150, 150, 152), (132, 135, 138), (165, 170, 176), (150, 162, 174), (122, 122, 124))
BRICKS = ((112, 120, 165), (125, 130, 160), (100, 112, 150), (130, 150, 172), (128, 126, 134))
GRASSES = ((54, 100, 80), (62, 110, 100), (48, 86, 68), (92, 130, 146), (72, 118, 120))


def pick(rng: Generator, colours: Sequence[Colour], spread: float = 0.08) -> Colour:
    chosen = np.array(colours[int(rng.integers(len(colours)))], np.float64)
    return [float(value) for value in chosen * rng.normal(1, spread) * rng.normal(1, spread / 6, 3)]


def noise(rng: Generator, shape: tuple[int, int], *octaves: tuple[float, float]) -> Image:
    """A field around zero that wraps at its edges. Each octave is (grain size in texels, strength)."""
    height, width = shape
    total = np.zeros(shape, np.float32)
    for size, strength in octaves:
        rows, columns = max(round(height / size), 1), max(round(width / size), 1)
        coarse: Image = rng.standard_normal((rows, columns), np.float32) * np.float32(strength)
        if size > 1:
            zoom = np.array([[columns / width, 0, 0], [0, rows / height, 0]])
            wrapped = np.pad(coarse, ((0, 1), (0, 1)), "wrap")
            coarse = cv2.warpAffine(
                wrapped, zoom, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            )
        total += coarse
    return total


def tinted(shade: Image, colour: Colour, warmth: Image | None = None) -> Image:
    """An opaque image of `colour`, lighter where `shade` is positive and browner where `warmth` is."""
    channels = []
    for value, warming in zip(colour, (-0.5, 0.1, 1.0), strict=True):
        field = shade if warmth is None else cv2.scaleAdd(warmth, warming, shade)
        channels.append(cv2.convertScaleAbs(field, alpha=value, beta=value))
    return cv2.merge([*channels, np.zeros(shade.shape, np.uint8)])


def tiled(tile: Image, height: int, width: int) -> Image:
    grown = cv2.repeat(tile, -(-height // tile.shape[0]), -(-width // tile.shape[1]))
    return grown[:height, :width]


_TILE = (TILE_TEXELS, TILE_TEXELS)


def _wear(rng: Generator, grain: float) -> Image:
    """Grain, blotches, a few hairline cracks, and spots of gum or grit."""
    shade = noise(rng, _TILE, (1, grain), (3, grain * 0.45), (12, 0.014), (60, 0.02))
    marks = np.zeros(_TILE, np.uint8)
    for _ in range(rng.integers(0, 3)):
        crack = rng.uniform(80, 300, 2) + np.cumsum(rng.normal(rng.normal(0, 3, 2), 3, (14, 2)), axis=0)
        cv2.polylines(marks, [crack.astype(np.int32)], False, 60, 1, cv2.LINE_AA)
    for x, y in rng.integers(4, TILE_TEXELS - 4, (rng.integers(5, 40), 2)).tolist():
        cv2.circle(marks, (x, y), int(rng.integers(1, 3)), int(rng.integers(20, 70)), -1, cv2.LINE_AA)
    return shade - marks.astype(np.float32) / 255


def blocks(
    rng: Generator, shape: tuple[int, int], block: tuple[int, int], variety: float, joint: float, bond: bool
) -> Image:
    """The shading of blocks of (height, width) texels. With `bond`, every other row is shifted by half."""
    (height, width), (block_height, block_width) = shape, block
    tones = rng.normal(0, variety, (-(-height // block_height), -(-width // block_width))).astype(np.float32)
    shade = np.repeat(np.repeat(tones, block_height, 0), block_width, 1)
    shade[::block_height] = -joint
    shade[:, ::block_width] = -joint
    if bond:
        shifted = np.arange(len(shade)) // block_height % 2 == 1
        shade[shifted] = np.roll(shade[shifted], block_width // 2, 1)
    return shade[:height, :width]


def asphalt(rng: Generator, colour: Colour | None = None) -> Image:
    colour = colour or pick(rng, ((104, 102, 102), (122, 122, 124), (88, 86, 86)))
    return tinted(_wear(rng, rng.uniform(0.04, 0.08)), colour)


def concrete(rng: Generator, colour: Colour | None = None) -> Image:
    shade = _wear(rng, rng.uniform(0.025, 0.05))
    bay = int(rng.choice([96, 128, 192]))
    shade += np.repeat(rng.normal(0, 0.025, TILE_TEXELS // bay), bay)[:, None]
    shade[::bay] -= rng.uniform(0.2, 0.45)
    return tinted(shade, colour or pick(rng, GREYS), noise(rng, _TILE, (70, 0.012)))


def slabs(rng: Generator, colour: Colour | None = None) -> Image:
    block = (int(rng.choice([24, 32, 48])), int(rng.choice([32, 48])))
    shade = blocks(rng, _TILE, block, rng.uniform(0.02, 0.05), rng.uniform(0.15, 0.4), rng.random() < 0.6)
    return tinted(shade + _wear(rng, 0.035), colour or pick(rng, GREYS))


def pavers(rng: Generator, colour: Colour | None = None) -> Image:
    shade = blocks(rng, _TILE, (8, 16), rng.uniform(0.03, 0.09), rng.uniform(0.12, 0.3), True)
    shade = np.ascontiguousarray(shade.T) if rng.random() < 0.4 else shade
    return tinted(shade + _wear(rng, 0.035), colour or pick(rng, BRICKS), noise(rng, _TILE, (14, 0.015)))


def cobbles(rng: Generator) -> Image:
    stones = cv2.GaussianBlur(blocks(rng, _TILE, (12, 12), 0.11, 0.9, True), (0, 0), 0.9)
    rows, columns = np.indices(_TILE, np.float32)
    wobble = [grid + noise(rng, _TILE, (9, 1.1)) for grid in (columns, rows)]
    stones = cv2.remap(stones, wobble[0], wobble[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return tinted(stones + _wear(rng, 0.04), pick(rng, GREYS), noise(rng, _TILE, (10, 0.025)))


def floor_tiles(rng: Generator) -> Image:
    shade = blocks(rng, _TILE, (48, 48), 0.015, rng.uniform(0.12, 0.3), False)
    return tinted(shade + noise(rng, _TILE, (1, 0.015), (5, 0.012), (90, 0.025)), pick(rng, GREYS))


def tactile(rng: Generator) -> Image:
    blisters = np.zeros((6, 6), np.float32)
    blisters[1:3, 2:4], blisters[3, 2:4] = -0.22, 0.16
    shade = tiled(blisters, *_TILE) + blocks(rng, _TILE, (32, 32), 0.03, 0.25, False) + _wear(rng, 0.03)
    return tinted(shade, pick(rng, ((70, 175, 205), (125, 170, 195), (100, 108, 170))))


def kerb_stones(rng: Generator) -> Image:
    shade = _wear(rng, 0.04) + np.repeat(rng.normal(0, 0.04, 6), 64)[:, None].astype(np.float32)
    shade[::64] -= 0.4
    return tinted(shade, pick(rng, ((168, 170, 172), (150, 154, 158))))


def grass(rng: Generator) -> Image:
    shade = noise(rng, _TILE, (1, 0.13), (2.5, 0.13), (8, 0.07), (40, 0.06))
    return tinted(shade, pick(rng, GRASSES), noise(rng, _TILE, (2, 0.06), (16, 0.05), (70, 0.06)))


def gravel(rng: Generator) -> Image:
    shade = noise(rng, _TILE, (1, 0.1), (3, 0.16), (40, 0.05))
    return tinted(shade, pick(rng, ((84, 94, 106), (70, 88, 112))), noise(rng, _TILE, (3, 0.04)))


def paint(rng: Generator, colour: Colour = (212, 214, 214)) -> Image:
    return tinted(noise(rng, _TILE, (1, 0.04), (6, 0.04)), colour)


def paving(rng: Generator) -> Image:
    return (concrete, slabs, pavers, asphalt)[rng.choice(4, p=(0.3, 0.25, 0.3, 0.15))](rng)


def from_photo(photo: Image) -> Image:
    """A photo of the ground from above, taken to span 2.4 m and mirrored so that it repeats."""
    quarter = cv2.resize(photo, (TILE_TEXELS // 2,) * 2, interpolation=cv2.INTER_AREA)
    tile = np.pad(quarter, ((0, TILE_TEXELS // 2), (0, TILE_TEXELS // 2), (0, 0)), "symmetric")
    return np.pad(tile, ((0, 0), (0, 0), (0, 1)))
