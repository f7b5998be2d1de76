"""Parallax above the ground: edges that move between two views as only something near could.

The sharpest edges that level ground does not explain are matched along their epipolar lines. That gives each
a distance with its uncertainty, and so a height. It needs no corners, so a plain sign or barrier shows too.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.motion.geometry import Floats
from footwise.motion.keyframes import Stereo
from footwise.records import Picture

Patches = NDArray[np.float32]

_CELL_PX = 8
_MOST_EDGES = 72
_SWATH = 0.33  # tangent either side of the walk
_HIGHEST = 0.25  # tangent above the horizon
_LEAST_CONTRAST = 5  # grey levels that the ground leaves unexplained
_PATCH_SIDE = 5
_PATCH_PX = 1.5 * (np.indices((_PATCH_SIDE, _PATCH_SIDE), np.float32).reshape(2, -1) - _PATCH_SIDE // 2)
_INVERSE_DEPTHS = np.linspace(0.0, 0.7, 26, dtype=np.float32)  # 1/m
_MAX_MISFIT = 0.15  # one minus the correlation
_CLEARLY, _CLEARLY_BY = 2.0, 0.08  # how much worse the ground, or anything far off, must fit
_SLIP_PX = 0.4  # the error that the two views' turn and bob may have
_PLACED_SD = 0.25  # of the inverse depth
_FAR_INVERSE_DEPTH = 0.09


@dataclass(frozen=True, slots=True)
class Edges:
    pixels: NDArray[np.intp]  # rows of x and y in the later view
    places_m: Floats  # rows of right, down and ahead of the camera, along the walk


def place_edges(stereo: Stereo, to_walk: Floats, height_m: float, camera: Camera) -> Edges:
    """`to_walk` takes the later camera's axes to right, down and ahead of the walk."""
    nothing = Edges(np.empty((2, 0), np.intp), np.empty((3, 0)))
    left, top, right = _swath_px(to_walk, camera)
    if min(right - left, camera.height_px - top) < 2 * _CELL_PX:
        return nothing
    after, back = stereo.after[top:, left:right], camera.matrix() @ stereo.move.rotation.T
    to_rays = camera.inverse_matrix() @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    epipole, plane = back @ stereo.move.shift_m, to_walk[1] @ to_rays / height_m
    as_ground = _as_level_ground(stereo.before, after.shape, back @ to_rays, epipole, plane)
    pixels = _unexplained_edges(after, as_ground, to_walk @ to_rays)
    if not pixels.size:
        return nothing
    rays = to_rays[:, :2] @ pixels + to_rays[:, 2:]
    x, y, depth_ratio = ((back @ rays)[:, :, None] - epipole[:, None, None] * _INVERSE_DEPTHS).astype(
        np.float32
    )
    shrink = 1 / np.maximum(depth_ratio, 0.1)
    x, y = x * shrink, y * shrink
    here_x, here_y = pixels.astype(np.float32)[:, :, None]
    now = _patches(after, here_x, here_y, np.ones_like(here_x))[:, 0]
    misfits = 1 - np.einsum("nkp,np->nk", _patches(stereo.before, x, y, shrink), now)
    ground_misfit = 1 - np.einsum(
        "np,np->n", _patches(as_ground, here_x, here_y, np.ones_like(here_x))[:, 0], now
    )

    best = misfits.min(axis=1)
    belief = np.exp((best[:, None] - misfits) / (0.5 * best[:, None] + 0.015))
    belief /= belief.sum(axis=1, keepdims=True)
    inverse_depth = belief @ _INVERSE_DEPTHS
    reach_px = _across_the_edge(now, x[:, -1] - x[:, 0], y[:, -1] - y[:, 0]) / _INVERSE_DEPTHS[-1]
    variance = (
        belief @ _INVERSE_DEPTHS**2
        - inverse_depth**2
        + (max(_SLIP_PX, 3 * stereo.stray_px) / (reach_px + 1e-3)) ** 2
    )
    far_misfit = misfits[:, _INVERSE_DEPTHS < _FAR_INVERSE_DEPTH].min(axis=1)
    placed = (
        (best < _MAX_MISFIT)
        & (np.minimum(ground_misfit, far_misfit) > _CLEARLY * best + _CLEARLY_BY)
        & (variance < (_PLACED_SD * inverse_depth) ** 2)
        & (belief[:, -1] < 0.2)
    )
    inverse_depth = inverse_depth[placed]
    return Edges(
        pixels[:, placed] + np.array([[left], [top]], np.intp), to_walk @ rays[:, placed] / inverse_depth
    )


def _across_the_edge(patches: Patches, right_px: Patches, down_px: Patches) -> Patches:
    """How much of each movement shows, since an edge that slides along itself looks the same."""
    squares = patches.reshape(-1, _PATCH_SIDE, _PATCH_SIDE)
    slope_x, slope_y = np.diff(squares, axis=1)[:, :, 1:], np.diff(squares, axis=2)[:, 1:]
    along = slope_x * right_px[:, None, None] + slope_y * down_px[:, None, None]
    return np.asarray(
        np.sqrt((along**2).sum(axis=(1, 2)) / ((slope_x**2 + slope_y**2).sum(axis=(1, 2)) + 1e-9))
    )


def _swath_px(to_walk: Floats, camera: Camera) -> tuple[int, int, int]:
    """The left, top and right of the part of the picture that lies near the line of walking."""
    corners = np.array([[-_SWATH, _SWATH, -_SWATH, _SWATH], [-_HIGHEST, -_HIGHEST, 0.5, 0.5], [1, 1, 1, 1]])
    x, y, depth = camera.matrix() @ to_walk.T @ corners
    x, y = ((side / np.maximum(depth, 0.05)).astype(int).tolist() for side in (x, y))
    return max(min(x) - _CELL_PX, 0), max(min(y), 0), min(max(x) + _CELL_PX, camera.width_px)


def _as_level_ground(
    before: Picture, shape: tuple[int, ...], turn: Floats, epipole: Floats, plane: Floats
) -> Picture:
    """The earlier view as it would look now, were it all level ground under a distant sky."""
    size, flags = shape[::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    picture = cv2.warpPerspective(before, turn - np.outer(epipole, plane), size, flags=flags)
    horizon = round(-(plane[0] * size[0] / 2 + plane[2]) / plane[1]) if plane[1] > 0 else 0
    if (rows := min(horizon, size[1])) > 0:
        picture[:rows] = cv2.warpPerspective(before, turn, (size[0], rows), flags=flags)
    return np.asarray(picture, np.uint8)


def _unexplained_edges(after: Picture, as_ground: Picture, to_walk: Floats) -> NDArray[np.intp]:
    """The best pixel in each of the best cells near the line of walking."""
    kernel = np.ones((3, 3), np.uint8)
    sharpness = cv2.morphologyEx(after, cv2.MORPH_GRADIENT, kernel)
    score = cv2.min(sharpness, cv2.absdiff(after, as_ground))
    score[cv2.erode(as_ground, kernel, iterations=4) == 0] = 0
    rows, columns = (side // _CELL_PX - 1 for side in score.shape)
    inner = score[_CELL_PX // 2 :, _CELL_PX // 2 :][: rows * _CELL_PX, : columns * _CELL_PX]
    cells = inner.reshape(rows, _CELL_PX, columns, _CELL_PX).transpose(0, 2, 1, 3).reshape(rows * columns, -1)
    index, best = np.arange(len(cells)), cells.argmax(axis=1)
    pixels = np.array(
        [index % columns * _CELL_PX + best % _CELL_PX, index // columns * _CELL_PX + best // _CELL_PX]
    )
    pixels += _CELL_PX // 2
    right, down, ahead = to_walk[:, :2] @ pixels + to_walk[:, 2:]
    contrast = cells[index, best]
    wanted = (
        (np.abs(right) < _SWATH * ahead) & (down > -_HIGHEST * ahead) & (contrast > _LEAST_CONTRAST)
    ).nonzero()[0]
    # What is in the way is examined first.
    worth = np.sqrt(contrast[wanted].astype(np.float64)) / (
        1 + (3 * right[wanted] / (_SWATH * ahead[wanted])) ** 2
    )
    return np.asarray(pixels[:, wanted[(-worth).argsort(kind="stable")[:_MOST_EDGES]]])


def _patches(picture: Picture, x: Patches, y: Patches, scale: Patches) -> Patches:
    """Patches of mean 0 and length 1 about these places, as edge x hypothesis x sample."""
    maps = [
        (centre[..., None] + scale[..., None] * offsets).reshape(len(x), -1)
        for centre, offsets in ((x, _PATCH_PX[0]), (y, _PATCH_PX[1]))
    ]
    samples = cv2.remap(picture, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    patches = samples.astype(np.float32).reshape(*x.shape, -1)
    patches -= (patches @ np.full(patches.shape[2], 1 / patches.shape[2], np.float32))[..., None]
    patches /= np.sqrt(np.einsum("nkp,nkp->nk", patches, patches) + 4)[..., None]
    return patches
