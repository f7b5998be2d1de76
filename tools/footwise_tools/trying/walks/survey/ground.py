"""Which way is down, and how far below the camera the ground lies."""

from collections.abc import Sequence

import cv2
import numpy as np

from footwise.records import Picture
from footwise_tools.trying.walks.survey.bundle import Cameras, Floats

_HEIGHTS = np.geomspace(0.25, 4.0, 57)  # in seconds of walking: from a run to a dawdle
_PAIR_GAP_S = 0.3
_STRIP_HALF_WIDTH, _STRIP_LENGTH = 0.7, 8.0  # of the ground that is compared, in camera heights
_MIN_STRIP_PX = 300
_MIN_PEAK = 0.1  # of correlation, above that of the wrong heights


def levelled(cameras: Cameras, t_s: Floats) -> Cameras:
    """With y pointing down. People walk along the ground, and hold a camera level on average."""
    second = max(int(np.searchsorted(t_s, t_s[0] + 1.0)), 1)
    strides = cameras.positions[second:] - cameras.positions[:-second]
    flat = np.vstack([strides, 0.3 * cameras.rotations[:, :, 0]])
    down = np.linalg.svd(flat, full_matrices=False)[2][-1]
    down *= np.sign(down @ cameras.rotations[:, :, 1].mean(axis=0))
    forward = np.cross(cameras.rotations[0, :, 0], down)
    forward /= np.linalg.norm(forward)
    to_level = np.array([np.cross(down, forward), down, forward])
    positions = (cameras.positions - cameras.positions[0]) @ to_level.T
    return Cameras(to_level @ cameras.rotations, positions, cameras.lens)


def camera_height(cameras: Cameras, t_s: Floats, greys: Sequence[Picture]) -> float | None:
    """A plane sweep: the height at which the ground ahead looks the same from two places.

    None if no height stands out, as on plain or hidden ground, or for a filmer who stands still.
    """
    gap = max(int(np.searchsorted(t_s, t_s[0] + _PAIR_GAP_S)), 1)
    pairs = [(index, index + gap) for index in range(0, len(t_s) - gap, gap)]
    curves = [curve for pair in pairs if (curve := _correlations(cameras, greys, *pair)) is not None]
    if not curves:
        return None
    curve = np.mean(curves, axis=0)
    best = int(np.argmax(curve))
    if best in (0, len(curve) - 1) or curve[best] - max(curve[0], curve[-1]) < _MIN_PEAK:
        return None
    low, peak, high = curve[best - 1 : best + 2]
    between = (low - high) / (2 * (low - 2 * peak + high))
    return float(_HEIGHTS[best] * (_HEIGHTS[1] / _HEIGHTS[0]) ** between)


def _correlations(cameras: Cameras, greys: Sequence[Picture], first: int, second: int) -> Floats | None:
    """For each height, how well the first frame's ground matches the second's."""
    camera, shift = cameras.lens, cameras.positions[second] - cameras.positions[first]
    columns, rows = np.meshgrid(np.arange(0, camera.width_px, 2), np.arange(0, camera.height_px, 2))
    pixels = np.column_stack([columns.ravel(), rows.ravel(), np.ones(rows.size)])
    rays = pixels @ (cameras.rotations[second] @ np.linalg.inv(camera.matrix())).T
    forward = shift * (1, 0, 1) / (np.hypot(shift[0], shift[2]) + 1e-9)
    along, across, down = rays @ forward, rays @ np.cross((0, 1, 0), forward), rays[:, 1]
    in_strip = (np.abs(across) < _STRIP_HALF_WIDTH * down) & (along > 0) & (along < _STRIP_LENGTH * down)
    if in_strip.sum() < _MIN_STRIP_PX:
        return None
    rays = rays[in_strip][:: 1 + in_strip.sum() // 3000]
    to_first = cameras.rotations[first] @ camera.matrix().T
    seen = (rays / rays[:, 1:2] @ to_first)[None] * _HEIGHTS[:, None, None] + shift @ to_first
    now = rays @ cameras.rotations[second] @ camera.matrix().T
    before, after = _detail_at(greys[first], seen), _detail_at(greys[second], now[None])[0]
    return np.asarray(before @ after / (np.linalg.norm(before, axis=1) * np.linalg.norm(after) + 1e-6))


def _detail_at(grey: Picture, homogeneous: Floats) -> Floats:
    """Fine texture, with its contrast capped so that the edges of a passer-by do not outvote the paving."""
    fine, coarse = (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma) for sigma in (0.8, 2.5))
    pixels = (homogeneous[..., :2] / np.maximum(homogeneous[..., 2:], 1e-6)).astype(np.float32)
    detail = np.tanh((fine - coarse) / 2)
    return np.asarray(cv2.remap(detail, pixels[..., 0], pixels[..., 1], cv2.INTER_LINEAR), np.float64)
