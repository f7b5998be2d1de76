"""The level of the ground ahead, patch by patch.

Two views are projected onto the ground plane and seen from above, with the travel between them running up
the picture. Level ground then coincides, and a surface at depth d is displaced along the travel by
baseline * d / (height + d). Correlating narrow lanes at each displacement gives the level of every patch.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from footwise.motion.geometry import Flags, Floats, cross, length
from footwise.motion.keyframes import Stereo
from footwise.records import Picture, SceneClass

Grid = NDArray[np.float32]

LANE_M = 0.24
_LANES = 10
_LANE_COLUMNS = 12
_ROW_M = 0.03
_ROWS = 144
_NEAREST_M = 1.2
_FARTHEST_START_M = 7.0
_FINE_WITHIN_M = 3.5  # further off, rows are longer, as a pixel is
_RESOLVED_PX = 1.0
_PATCH_ROWS = 3  # between patches
_WINDOW_PATCHES = 5
_SHIFTS_DOWN, _SHIFTS_UP = 16, 11  # rows
_MIN_BASELINE_M = 0.35
_SLOPE_ROWS = 2
_STRONG_EDGE = 8.0  # grey levels a row; clipped so that one painted line cannot outvote a patch's texture

_SHIFTS = _SHIFTS_DOWN + _SHIFTS_UP + 1
_PATCHES = _ROWS // _PATCH_ROWS
OFFSETS_M = (np.arange(_LANES) - (_LANES - 1) / 2) * LANE_M


@dataclass(frozen=True, slots=True)
class Relief:
    """Patches of ground by range and lane."""

    ahead: Floats  # the lanes' direction, in the camera's axes
    ranges_m: Floats
    resolution_m: Floats  # at each range, the smallest step that moves the picture enough to be believed
    on_ground: Flags  # by the scene network
    level_m: Grid  # above the plane
    match: Grid  # the correlation at that level
    matches: Grid  # the correlation at each of `levels_m`
    levels_m: Floats


def _slopes(picture: Picture, to_pixels: Floats, first_row: int, rows: int) -> Grid:
    """Brightness slopes along each lane, as lane x row x column."""
    from_row = to_pixels @ np.array([[1, 0, 0], [0, 1, first_row - _SLOPE_ROWS / 2], [0, 0, 1]])
    size, flags = (_LANES * _LANE_COLUMNS, rows + _SLOPE_ROWS), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    above = cv2.warpPerspective(picture, from_row, size, flags=flags, borderValue=(0,)).astype(np.float32)
    slopes = np.minimum(np.maximum(above[_SLOPE_ROWS:] - above[:-_SLOPE_ROWS], -_STRONG_EDGE), _STRONG_EDGE)
    slopes *= above[_SLOPE_ROWS:] * above[:-_SLOPE_ROWS] > 0
    return np.ascontiguousarray(slopes.reshape(rows, _LANES, _LANE_COLUMNS).transpose(1, 0, 2))


def measure_relief(stereo: Stereo, ground: Floats, matrix: Floats, nearest_m: float) -> Relief | None:
    """Covers 4 m of ground or more, from `nearest_m`, where it comes into view."""
    move, nearest_m = stereo.move, min(max(nearest_m - 0.5, _NEAREST_M), _FARTHEST_START_M)
    row_m = _ROW_M * max(nearest_m / _FINE_WITHIN_M, 1.0)
    height_m = 1 / length(ground)
    down, travel_m = ground * height_m, move.travel_m()
    ahead = travel_m - down * (travel_m @ down)
    baseline_m = length(ahead)
    if baseline_m < _MIN_BASELINE_M:
        return None
    ahead /= baseline_m
    right = cross(down, ahead)
    if ahead[2] < 0.3:
        return None
    column_m = LANE_M / _LANE_COLUMNS
    corner_m = down * height_m + ahead * nearest_m - right * (_LANES * LANE_M - column_m) / 2
    to_camera = np.array([right * column_m, ahead * row_m, corner_m]).T
    now = _slopes(stereo.after, matrix @ to_camera, 0, _ROWS)
    to_camera[:, 2] -= move.shift_m
    then = _slopes(stereo.before, matrix @ move.rotation.T @ to_camera, -_SHIFTS_DOWN, _ROWS + _SHIFTS - 1)

    # A patch is a few rows, and flattening them makes each displacement one dot product.
    span = _PATCH_ROWS * _LANE_COLUMNS
    patches = now.reshape(_LANES, _PATCHES, span, 1)
    lane, row, column = then.strides
    shifted = as_strided(then, (_LANES, _PATCHES, _SHIFTS, span), (lane, row * _PATCH_ROWS, row, column))
    products = np.einsum("lpsc,lpc->pls", shifted, patches[..., 0])
    energy_now = np.einsum("lpc,lpc->pl", patches[..., 0], patches[..., 0])
    energy_then = cv2.boxFilter(np.einsum("lrc,lrc->lr", then, then), -1, (_PATCH_ROWS * _WINDOW_PATCHES, 1))
    energy_then = energy_then[:, _ROW_OF].transpose(1, 0, 2) * _PATCH_ROWS
    window = (1, _WINDOW_PATCHES)
    products = cv2.blur(products.reshape(_PATCHES, -1), window).reshape(products.shape)
    energy_now = cv2.blur(np.ascontiguousarray(energy_now), window)
    matches = products / np.sqrt((energy_now[:, :, None] + span * 0.1) * (energy_then + span * 0.1))
    matches = np.asarray(cv2.sepFilter2D(matches, -1, np.array([0.25, 0.5, 0.25]), np.ones(1)), np.float32)

    flat = matches.reshape(-1, _SHIFTS)
    best = flat[:, 1:-1].argmax(axis=1) + 1
    peak = np.arange(len(flat)) * _SHIFTS + best
    below, match, above = flat.take(peak - 1), flat.take(peak), flat.take(peak + 1)
    fraction = np.clip(0.5 * (above - below) / np.maximum(2 * match - above - below, 1e-3), -0.5, 0.5)
    shifts = np.arange(_SHIFTS)
    share = np.minimum((_SHIFTS_DOWN - shifts) * (row_m / baseline_m), 0.8)
    levels_m = -height_m * share / (1 - share)
    level_m = np.interp(best + fraction, shifts, levels_m).astype(np.float32)
    shape = (_PATCHES, _LANES)
    ranges_m = nearest_m + (np.arange(_PATCHES) + 0.5) * _PATCH_ROWS * row_m
    resolution_m = _RESOLVED_PX * ranges_m**2 / (matrix[1, 1] * baseline_m)
    lanes_m = (matrix @ right)[:, None] * OFFSETS_M + (matrix @ down)[:, None] * height_m
    seen = ((matrix @ ahead)[:, None] * ranges_m)[:, :, None] + lanes_m[:, None]
    on_ground = stereo.labels.at(seen[:2] / np.maximum(seen[2], 0.1)) < SceneClass.PERSON
    return Relief(
        ahead,
        ranges_m,
        resolution_m,
        on_ground,
        level_m.reshape(shape),
        match.reshape(shape),
        matches,
        levels_m,
    )


_ROW_OF = np.arange(_PATCHES)[:, None] * _PATCH_ROWS + np.arange(_SHIFTS) + 1
