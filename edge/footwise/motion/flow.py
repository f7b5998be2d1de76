"""Finding corners and following them from one picture to the next (KLT)."""

import cv2
import numpy as np

from footwise.motion.geometry import Flags, Pixels
from footwise.records import Picture

CELL_PX = 16
_DETAIL_PX = 15  # brightness that varies more slowly than this is taken to be lighting
_DETAIL_GAIN = 2.0
_MIN_CORNER = 1e-4  # the smaller eigenvalue, as OpenCV scales it; sensor noise stays below
_MARGIN_PX = 4
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
_ROUND_TRIP_PX = 0.8


def detail_of(grey: Picture) -> Picture:
    """The picture without its slow shading, so that a change of exposure does not read as motion."""
    shading = cv2.blur(grey, (_DETAIL_PX, _DETAIL_PX))
    return np.asarray(cv2.addWeighted(grey, _DETAIL_GAIN, shading, -_DETAIL_GAIN, 128), np.uint8)


def best_corners(detail: Picture) -> tuple[Pixels, Flags]:
    """The best corner of every cell, row by row, and whether it is good enough to follow."""
    rows, columns, side = detail.shape[0] // CELL_PX, detail.shape[1] // CELL_PX, CELL_PX // 2
    whole_cells = detail[: rows * CELL_PX, : columns * CELL_PX]
    half = cv2.resize(whole_cells, (columns * side, rows * side), interpolation=cv2.INTER_AREA)
    strength = cv2.cornerMinEigenVal(half, 3)
    edge = _MARGIN_PX // 2 + 1
    strength[:edge] = strength[-edge:] = strength[:, :edge] = strength[:, -edge:] = 0
    cells = strength.reshape(rows, side, columns, side).transpose(0, 2, 1, 3).reshape(rows * columns, -1)
    best, index = cells.argmax(axis=1), np.arange(rows * columns)
    pixels = np.empty((len(best), 2), np.float32)
    pixels[:, 0] = index % columns * CELL_PX + best % side * 2 + 0.5
    pixels[:, 1] = index // columns * CELL_PX + best // side * 2 + 0.5
    return pixels, cells[index, best] > _MIN_CORNER


def _klt(
    before: Picture, after: Picture, pixels: Pixels, guess: Pixels, window_px: int, levels: int
) -> tuple[Pixels, Flags]:
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        pixels,
        guess.copy(),
        winSize=(window_px, window_px),
        maxLevel=levels,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
    )
    x, y = found.T
    height, width = after.shape
    inside = (np.abs(x - (width - 1) / 2) < width / 2 - _MARGIN_PX) & (
        np.abs(y - (height - 1) / 2) < height / 2 - _MARGIN_PX
    )
    return np.asarray(found, np.float32), inside & (status.ravel() > 0)


def follow(before: Picture, after: Picture, pixels: Pixels, guess: Pixels) -> tuple[Pixels, Flags]:
    """Where each pixel went, given a guess within about 5 px, and whether it was found."""
    return _klt(before, after, pixels, guess, 8, 1)


def follow_far(before: Picture, after: Picture, pixels: Pixels, guess: Pixels) -> tuple[Pixels, Flags]:
    """The same for a guess within about 25 px. Only a match that leads back to its start is found."""
    found, there = _klt(before, after, pixels, guess, 16, 2)
    kept = np.flatnonzero(there)
    if len(kept):
        back, returned = _klt(after, before, found[kept], pixels[kept], 8, 1)
        there[kept] = returned & (np.abs(back - pixels[kept]).max(axis=1) < _ROUND_TRIP_PX)
    return found, there


def picture_shift_px(before: Picture, after: Picture) -> tuple[float, float]:
    """How far the picture moved as a whole, by phase correlation of thumbnails."""
    size = (before.shape[1] // 4, before.shape[0] // 4)
    first, second = (
        cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.float32) - 128
        for picture in (before, after)
    )
    (right, down), _ = cv2.phaseCorrelate(first, second)
    return 4 * right, 4 * down
