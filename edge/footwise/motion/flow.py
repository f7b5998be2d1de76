"""Finding corners and following them from one picture to the next (KLT)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.motion.geometry import Flags, Pixels
from footwise.records import Picture

CELL_PX = 16
_DETAIL_PX = 15  # brightness that varies more slowly than this is taken to be lighting
_DETAIL_GAIN = 2.0
_CORNER_OVER_GRAIN = 24.0  # smaller eigenvalue over squared grain; sensor noise alone reaches about 10
_EDGE_SHARE = 0.06
_MARGIN_PX = 4
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
_WINDOW_PX = 8
_DISTINCT_PEAK = 0.2
_ROUND_TRIP_PX = 0.8


def detail_of(grey: Picture, shading_px: int = _DETAIL_PX) -> Picture:
    """The picture without its slow shading, so that exposure and lamp flicker do not read as motion."""
    shading = cv2.blur(grey, (shading_px, shading_px))
    return np.asarray(cv2.addWeighted(grey, _DETAIL_GAIN, shading, -_DETAIL_GAIN, 128), np.uint8)


def corner_strength(detail: Picture, grain: float, cell_px: int = CELL_PX) -> NDArray[np.float32]:
    """At half size, over whole cells. Above 1 a corner stands out from the noise.

    `grain` is the mean difference in grey levels between a patch and its true match.
    """
    height_px, width_px = (side // cell_px * cell_px for side in detail.shape)
    half = cv2.resize(
        detail[:height_px, :width_px], (width_px // 2, height_px // 2), interpolation=cv2.INTER_AREA
    )
    across, down = (cv2.Sobel(half, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    xx, xy, yy = (cv2.blur(product, (3, 3)) for product in (across * across, across * down, down * down))
    # The smaller eigenvalue less a share of the larger: a stark straight edge has some of both.
    gain = 1 / (2 * _CORNER_OVER_GRAIN * grain * grain)
    # Not cv2.magnitude, whose rounding depends on where an array lies in memory: a replay would differ.
    gap = np.sqrt(np.square(xx - yy) + np.square(xy + xy))
    strength = np.asarray(
        cv2.addWeighted(xx + yy, gain * (1 - _EDGE_SHARE), gap, -gain * (1 + _EDGE_SHARE), 0), np.float32
    )
    edge = _MARGIN_PX // 2 + 1
    strength[:edge] = strength[-edge:] = strength[:, :edge] = strength[:, -edge:] = 0
    return strength


def best_corners(strength: NDArray[np.float32], cell_px: int = CELL_PX) -> tuple[Pixels, NDArray[np.float32]]:
    """The best corner of every cell, row by row, and its strength."""
    side = cell_px // 2
    rows, columns = strength.shape[0] // side, strength.shape[1] // side
    cells = strength.reshape(rows, side, columns, side).transpose(0, 2, 1, 3).reshape(rows * columns, -1)
    best, index = cells.argmax(axis=1), np.arange(rows * columns)
    pixels = np.empty((len(best), 2), np.float32)
    pixels[:, 0] = index % columns * cell_px + best % side * 2 + 0.5
    pixels[:, 1] = index // columns * cell_px + best // side * 2 + 0.5
    return pixels, cells[index, best]


def _klt(
    before: Picture, after: Picture, pixels: Pixels, guess: Pixels, levels: int
) -> tuple[Pixels, Flags, NDArray[np.float32]]:
    found, status, difference = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        pixels,
        guess.copy(),
        winSize=(_WINDOW_PX, _WINDOW_PX),
        maxLevel=levels,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    x, y = found.T
    height, width = after.shape
    inside = (np.abs(x - (width - 1) / 2) < width / 2 - _MARGIN_PX) & (
        np.abs(y - (height - 1) / 2) < height / 2 - _MARGIN_PX
    )
    return (
        np.asarray(found, np.float32),
        inside & (status.ravel() > 0),
        np.asarray(difference, np.float32).ravel(),
    )


def follow(
    before: Picture, after: Picture, pixels: Pixels, guess: Pixels, levels: int
) -> tuple[Pixels, Flags, NDArray[np.float32]]:
    """Where each pixel went, whether it was found, and how its patch changed.

    The guess must be within about 5 px, or twice that for each level past the first.
    """
    return _klt(before, after, pixels, guess, levels)


def follow_roughly(before: Picture, after: Picture, pixels: Pixels, guess: Pixels) -> tuple[Pixels, Flags]:
    """The same in a quarter of the time, between pictures from `halved`."""
    found, there, _ = _klt(before, after, pixels * 0.5, guess * 0.5, 0)
    return found * 2, there


def halved(grey: Picture) -> Picture:
    return detail_of(np.asarray(cv2.pyrDown(grey), np.uint8), _DETAIL_PX // 2)


def follow_far(before: Picture, after: Picture, pixels: Pixels, guess: Pixels) -> tuple[Pixels, Flags]:
    """The same for a guess within about 30 px. Only a match that leads back to its start is found."""
    found, there, _ = _klt(before, after, pixels, guess, 3)
    kept = np.flatnonzero(there)
    if len(kept):
        back, returned, _ = _klt(after, before, found[kept], pixels[kept], 0)
        there[kept] = returned & (np.abs(back - pixels[kept]).max(axis=1) < _ROUND_TRIP_PX)
    return found, there


def picture_shift_px(before: Picture, after: Picture) -> tuple[Pixels, bool]:
    """How far the picture moved as a whole, by phase correlation, and whether the peak was distinct."""
    size = (before.shape[1] // 4, before.shape[0] // 4)
    first, second = (
        cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.float32) - 128
        for picture in (before, after)
    )
    shift, response = cv2.phaseCorrelate(first, second)
    return 4 * np.array(shift, np.float32), response > _DISTINCT_PEAK
