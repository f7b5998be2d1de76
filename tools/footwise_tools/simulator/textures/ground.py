"""Paints a course's ground once, with its stains and cast shadows, so that a frame only has to warp it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from footwise_tools.simulator.textures.faces import CLEAR, DrawOrder, Face, Image, Texture
from footwise_tools.simulator.textures.materials import TEXELS_PER_M, TILE_TEXELS, noise, tiled
from footwise_tools.simulator.world.plan import CELLS_PER_M, FIRST_M, HALF_SPAN_M, Ground, Plan, Surface

Window = tuple[slice, slice]

_FULL_LIGHT = 200  # the light map's value for unstained ground in the open
_SHADE_LOSS = np.array([0.40, 0.48, 0.53, 0.0])  # shade is lit by the sky, so it loses less blue
_BEND_HALF_SPAN_M = 2.5  # on a bending route, patches are laid this far from the centre line


@dataclass(frozen=True, slots=True)
class Patch:
    tile: Image
    corners_m: Sequence[tuple[float, float]]  # along, across
    surface: Surface | None
    sunk: bool
    is_rectangle: bool

    def region(self, per_m: int, shape: tuple[int, ...]) -> tuple[Window, Image | None]:
        """Its box on a grid in the route's coordinates and, unless it fills that, its mask there."""
        corners = np.rint((np.array(self.corners_m) - (FIRST_M, -HALF_SPAN_M)) * per_m).astype(np.int32)
        (top, left), (bottom, right) = (
            np.clip(end, 0, shape[:2]) for end in (corners.min(0), corners.max(0))
        )
        window = (slice(top, bottom), slice(left, right))
        if self.is_rectangle:
            return window, None
        inside = np.zeros((bottom - top, right - left), np.uint8)
        return window, cv2.fillPoly(inside, [(corners - (top, left))[:, ::-1].astype(np.int32)], 255)


def _lay(base: Image, patches: Sequence[Patch], shape: tuple[int, int]) -> Image:
    image = np.ascontiguousarray(tiled(base, *shape))
    for patch in patches:
        window, inside = patch.region(TEXELS_PER_M, shape)
        target = image[window]
        if target.size:
            aligned = np.roll(patch.tile, [-part.start % TILE_TEXELS for part in window], (0, 1))
            cover = tiled(aligned[: target.shape[0], : target.shape[1]], *target.shape[:2])
            if inside is None:
                target[:] = cover
            else:
                cv2.copyTo(cover, inside, target)
    return image


def _bend(ribbon: Image, world: Image, plan: Plan, left_m: float, per_m: int) -> None:
    """Copy an image in the route's coordinates onto the world's, a metre of z at a time."""
    half_width_m, knots_per_m = 5, 4
    zoom = per_m // knots_per_m
    centre_m = np.array([plan.route.point_m(along_m) for along_m in np.arange(FIRST_M, 100)])
    rows_m = np.arange(len(world) // per_m) + FIRST_M
    starts_m = np.rint(np.interp(rows_m, centre_m[:, 1], centre_m[:, 0])) - half_width_m
    # One spare knot on each side keeps the enlargement linear right up to the edge.
    x_m, z_m = np.meshgrid(
        *((np.arange(-1, span * knots_per_m + 1) + 0.5) / knots_per_m for span in (2 * half_width_m, 1))
    )
    along_m, across_m = plan.route.locate_all_m(starts_m[:, None, None] + x_m, rows_m[:, None, None] + z_m)
    knots = (np.stack([across_m + HALF_SPAN_M, along_m - FIRST_M], 1) * per_m - 0.5).astype(np.float32)
    for row, start_m in enumerate(starts_m):
        columns, rows = (
            cv2.resize(axis, None, fx=zoom, fy=zoom)[zoom:-zoom, zoom:-zoom] for axis in knots[row]
        )
        column = round((start_m - left_m) * per_m)
        target = world[row * per_m : (row + 1) * per_m, column : column + columns.shape[1]]
        near = (abs(columns / per_m - HALF_SPAN_M) < _BEND_HALF_SPAN_M).astype(np.uint8)
        bent = cv2.remap(ribbon, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        cv2.copyTo(bent, near, target)


def _outline(plan: Plan, cells: tuple[int, int], left_m: float) -> Image:
    """White between the path's two edges."""
    left, right = (
        [plan.route.point_m(along_m, side * plan.width_m / 2) for along_m in np.arange(FIRST_M, 100, 0.25)]
        for side in (-1, 1)
    )
    corners = np.rint((np.array(left + right[::-1]) - (left_m, FIRST_M)) * CELLS_PER_M).astype(np.int32)
    return cv2.fillPoly(np.zeros(cells, np.uint8), [corners], 255)


def _shade(
    faces: Sequence[Face], shape: tuple[int, int], left_m: float, shadow_m: tuple[float, float]
) -> Image:
    """How much of the sun each cell of the ground has lost, from 0 to 255."""
    shade = np.zeros(shape, np.uint8)
    to_cells = np.array([[1, -shadow_m[0], 0], [0, -shadow_m[1], 1]]) * CELLS_PER_M
    for face in faces:
        if face.layer <= DrawOrder.SHADOW:
            continue
        across_m, corner_m = np.array(face.across_m, float), np.array(face.corner_m) - (left_m, 0, FIRST_M)
        if face.turns:
            square_on = np.array([shadow_m[1], 0, -shadow_m[0]]) * across_m[0] / np.hypot(*shadow_m)
            across_m, corner_m = square_on, corner_m + (across_m - square_on) / 2
        across, down, corner = to_cells @ across_m, to_cells @ face.down_m, to_cells @ corner_m
        outline = corner + np.array([(0, 0), across, down, across + down])
        (left, top), (right, bottom) = (
            np.clip(end, 0, shape[::-1]).astype(int) for end in (outline.min(0) - 1, outline.max(0) + 2)
        )
        if left < right and top < bottom and abs(across[0] * down[1] - across[1] * down[0]) > 1:
            opacity = 255 - face.texture.level(1, 1)[..., 3]
            sides = [across / opacity.shape[1], down / opacity.shape[0], corner - (left, top)]
            cast = cv2.warpAffine(opacity, np.column_stack(sides), (right - left, bottom - top))
            target = shade[top:bottom, left:right]
            cv2.max(target, cast, target)
    return shade


def _light(rng: Generator, shade: Image, sunny: bool) -> Image:
    stains = noise(rng, (shade.shape[0], shade.shape[1]), (14, 0.018), (70, 0.03))
    shade = cv2.GaussianBlur(shade, (0, 0), 0.7) if sunny else cv2.blur(shade, (15, 15))
    loss = _SHADE_LOSS * (rng.uniform(0.8, 1.15) if sunny else 0.25) / 255
    lost = shade.astype(np.float32)
    channels = [
        cv2.convertScaleAbs(cv2.scaleAdd(lost, -share, stains), alpha=_FULL_LIGHT, beta=_FULL_LIGHT)
        for share in loss
    ]
    return cv2.merge(channels)


def light_ground(
    rng: Generator,
    image: Image,
    texels_per_m: int,
    faces: Sequence[Face],
    left_m: float,
    shadow_m: tuple[float, float],
    sunny: bool,
) -> None:
    """Adds stains and the faces' shadows, in place."""
    rows, columns = (side * CELLS_PER_M // texels_per_m for side in image.shape[:2])
    light = _light(rng, _shade(faces, (rows, columns), left_m, shadow_m), sunny)
    cv2.multiply(image, cv2.resize(light, image.shape[1::-1]), image, 1 / _FULL_LIGHT)


def paint_ground(
    rng: Generator,
    plan: Plan,
    base: Image,
    patches: Sequence[Patch],
    faces: Sequence[Face],
    bounds_m: tuple[float, float, float],
    shadow_m: tuple[float, float],
    sunny: bool,
    lower_depth_m: float,
) -> tuple[Ground, Ground | None, Ground]:
    """The upper ground, the lower, and the walkable mask, within the world's left, right and far bounds."""
    left_m, right_m, far_m = bounds_m
    zoom = TEXELS_PER_M // CELLS_PER_M
    cells = (round((far_m - FIRST_M) * CELLS_PER_M), round((right_m - left_m) * CELLS_PER_M))
    size = (cells[0] * zoom, cells[1] * zoom)
    walkable = np.uint8(255) * (plan.surfaces == Surface.PATH)
    if plan.route.straight:
        image = _lay(base, patches, size)
    elif plan.route.corner:  # it is indoors, where one floor runs under the walls too
        image, walkable = _lay(base, (), size), _outline(plan, cells, left_m)
    else:
        ribbon = _lay(
            base, patches, (len(walkable) * zoom, round((HALF_SPAN_M + _BEND_HALF_SPAN_M) * TEXELS_PER_M))
        )
        image, flat, walkable = _lay(base, (), size), walkable, np.zeros(cells, np.uint8)
        _bend(ribbon, image, plan, left_m, TEXELS_PER_M)
        _bend(flat, walkable, plan, left_m, CELLS_PER_M)
    light_ground(rng, image, TEXELS_PER_M, faces, left_m, shadow_m, sunny)

    lower = None
    holes = [patch.region(TEXELS_PER_M, size)[0] for patch in patches if patch.sunk]
    if holes:
        margin = TEXELS_PER_M // 2  # runs under the upper ground, so that no gap shows
        top, left = (max(min(hole[axis].start for hole in holes) - margin, 0) for axis in (0, 1))
        bottom, right = (max(hole[axis].stop for hole in holes) + margin for axis in (0, 1))
        sheet = Texture(image[top:bottom, left:right].copy())
        lower = Ground(
            sheet, left_m + left / TEXELS_PER_M, FIRST_M + top / TEXELS_PER_M, TEXELS_PER_M, lower_depth_m
        )
        for rows, columns in holes:
            cv2.rectangle(image, (columns.start, rows.start), (columns.stop - 1, rows.stop - 1), CLEAR, -1)
    mask = cv2.merge([walkable] * 3 + [np.zeros_like(walkable)])
    return (
        Ground(Texture(image), left_m, FIRST_M, TEXELS_PER_M),
        lower,
        Ground(Texture(mask), left_m, FIRST_M, CELLS_PER_M),
    )
