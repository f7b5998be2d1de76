"""Textured flat faces, and how one is drawn without aliasing.

An image here has four channels: blue, green and red already multiplied by opacity, then transparency.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Point = tuple[float, float, float]
Box = tuple[int, int, int, int]  # left, top, right, bottom in pixels

CLEAR = (0, 0, 0, 255)
NEAR_M = 0.05
_SLAB_DEPTHS_M = (40.0, 16.0, 7.0, 3.0)  # a face that recedes changes its level of detail at these depths
_SLAB_RATIO = 2.5  # of far to near depth, below which one level serves the whole face
_SLAB_OVERLAP_TEXELS = 2  # hides the seam between slabs


class DrawOrder(IntEnum):
    """Among faces of one order, the farthest face is drawn first."""

    SKY = 0
    SUNKEN = 1  # between the lower ground and the upper
    SHADOW = 2
    FAR_SCENERY = 3
    TREES = 4
    NEAR_SCENERY = 5
    OBJECTS = 6


class Texture:
    """An image and its reductions, halved separately across and down, made as they are needed."""

    def __init__(self, image: Image) -> None:
        self.height, self.width = image.shape[:2]
        self._levels = {(0, 0): image}

    def level(self, across: int, down: int) -> Image:
        if (across, down) not in self._levels:
            finer = self.level(across - (across >= down), down - (down >= across))
            size = (max(self.width >> across, 1), max(self.height >> down, 1))
            self._levels[across, down] = cv2.resize(finer, size, interpolation=cv2.INTER_AREA)
        return self._levels[across, down]


@dataclass(frozen=True, slots=True)
class Face:
    """A parallelogram in the world, by its texture's top left corner and its two sides."""

    texture: Texture
    corner_m: Point
    across_m: Point
    down_m: Point
    layer: DrawOrder = DrawOrder.OBJECTS
    one_sided: bool = False  # seen only from where its texture reads the right way round
    turns: bool = False  # faces the camera about its upright axis, as the outline of a round thing does


def composite(target: Image, source: Image) -> None:
    """Lay `source` over `target` in place."""
    transparency = cv2.extractChannel(source, 3)
    cv2.multiply(target, cv2.cvtColor(transparency, cv2.COLOR_GRAY2BGRA), target, 1 / 255)
    cv2.add(target, source, target)


def bounding_box(corners: Sequence[Sequence[float]], width_px: int, height_px: int) -> Box | None:
    """The pixels that a polygon may touch, from its corners in homogeneous pixels."""
    columns, rows = [], []
    last_x, last_y, last_depth = corners[-1]
    for x, y, depth in corners:
        if (depth < NEAR_M) != (last_depth < NEAR_M):
            share = (NEAR_M - last_depth) / (depth - last_depth)
            columns.append((last_x + share * (x - last_x)) / NEAR_M)
            rows.append((last_y + share * (y - last_y)) / NEAR_M)
        if depth >= NEAR_M:
            columns.append(x / depth)
            rows.append(y / depth)
        last_x, last_y, last_depth = x, y, depth
    if not columns:
        return None
    left, right = max(int(min(columns)) - 1, 0), min(int(max(columns)) + 3, width_px)
    top, bottom = max(int(min(rows)) - 1, 0), min(int(max(rows)) + 3, height_px)
    return (left, top, right, bottom) if left < right and top < bottom else None


def _slabs(start_depth_m: float, depth_change_m: float) -> list[tuple[float, float]]:
    """The stretches of a face's width that lie in front of the camera, farthest first, from 0 to 1."""
    near_m, far_m = sorted((start_depth_m, start_depth_m + depth_change_m))
    if far_m < _SLAB_RATIO * near_m or far_m - near_m < 2:
        return [(0.0, 1.0)]
    near_m = max(near_m, -1.0)  # a tall face leans into view from a little behind the camera
    depths_m = [far_m, *(cut for cut in _SLAB_DEPTHS_M if near_m + 1 < cut < far_m / 1.3), near_m]
    shares = [(depth_m - start_depth_m) / depth_change_m for depth_m in depths_m]
    return [(min(pair), max(pair)) for pair in pairwise(shares)]


def _detail_level(texels_per_px: float, texels: int) -> int:
    return min(int(math.log2(max(texels_per_px * 1.5, 1.0))), texels.bit_length() - 1)


def project(
    texture: Texture, sides: Sequence[Sequence[float]], width_px: int, height_px: int
) -> Iterator[tuple[Box, Image]]:
    """Patches of the picture that a face covers. `sides` is across, down and corner in homogeneous pixels."""
    (ux, uy, uw), (vx, vy, vw), (ox, oy, ow) = sides
    for start, end in _slabs(ow + vw / 2, uw):
        first = (ox + start * ux, oy + start * uy, ow + start * uw)
        last = (ox + end * ux, oy + end * uy, ow + end * uw)
        lower = [(x + vx, y + vy, w + vw) for x, y, w in (last, first)]
        box = bounding_box([first, last, *lower], width_px, height_px)
        if box is None:
            continue
        left, top, right, bottom = box
        middle = (start + end) / 2
        depth_m = max(ow + middle * uw + vw / 2, 0.5)
        x, y = (ox + middle * ux + vx / 2) / depth_m, (oy + middle * uy + vy / 2) / depth_m
        across_x, across_y, down_x, down_y = ux - x * uw, uy - y * uw, vx - x * vw, vy - y * vw
        spread = depth_m / (abs(across_x * down_y - across_y * down_x) + 1e-9)
        image = texture.level(
            _detail_level(texture.width * spread * math.hypot(down_x, down_y), texture.width),
            _detail_level(texture.height * spread * math.hypot(across_x, across_y), texture.height),
        )
        rows, columns = image.shape[:2]
        first_column = max(int(start * columns) - _SLAB_OVERLAP_TEXELS, 0)
        image = image[:, first_column : int(end * columns) + _SLAB_OVERLAP_TEXELS]
        u, v = (first_column + 0.5) / columns, 0.5 / rows
        w = ow + u * uw + v * vw
        to_patch = np.array(
            [
                [(ux - left * uw) / columns, (vx - left * vw) / rows, ox + u * ux + v * vx - left * w],
                [(uy - top * uw) / columns, (vy - top * vw) / rows, oy + u * uy + v * vy - top * w],
                [uw / columns, vw / rows, w],
            ]
        )
        yield box, cv2.warpPerspective(image, to_patch, (right - left, bottom - top), borderValue=CLEAR)
