"""Corners followed from frame to frame by Lucas-Kanade."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture

_CORNER_COUNT = 300
_SPACING_PX = 12
_WINDOW_PX = (13, 13)
_ROUND_TRIP_PX = 0.4  # a corner followed forwards and back must return to within this


@dataclass(frozen=True, slots=True)
class Corners:
    """Those in one frame. A corner keeps its number for as long as it is followed."""

    numbers: NDArray[np.int64]
    pixels: NDArray[np.float32]


def follow_corners(greys: Sequence[Picture], keyframes: Sequence[int]) -> Iterator[Corners]:
    """New corners are found on the keyframes only."""
    corners, next_number = Corners(np.empty(0, np.int64), np.empty((0, 2), np.float32)), 0
    for index, grey in enumerate(greys):
        if len(corners.numbers):
            corners = _followed(corners, greys[index - 1], grey)
        if index in keyframes:
            pixels = _new_corners(grey, corners)
            numbers = next_number + np.arange(len(pixels))
            next_number += len(pixels)
            corners = Corners(np.append(corners.numbers, numbers), np.vstack([corners.pixels, pixels]))
        yield corners


def _followed(corners: Corners, before: Picture, after: Picture) -> Corners:
    def flow(first: Picture, second: Picture, pixels: NDArray[np.float32]) -> NDArray[np.float32]:
        moved, found, _ = cv2.calcOpticalFlowPyrLK(first, second, pixels, pixels.copy(), winSize=_WINDOW_PX)
        return np.where(found == 1, moved, -1).astype(np.float32)

    pixels = flow(before, after, corners.pixels)
    kept = np.linalg.norm(flow(after, before, pixels) - corners.pixels, axis=1) < _ROUND_TRIP_PX
    margin_px = _WINDOW_PX[0] // 2
    kept &= np.all((pixels > margin_px) & (pixels < np.array(after.shape[::-1]) - margin_px), axis=1)
    return Corners(corners.numbers[kept], pixels[kept])


def _new_corners(grey: Picture, corners: Corners) -> NDArray[np.float32]:
    free = np.full(grey.shape, 255, np.uint8)
    for x, y in corners.pixels.round().astype(int).tolist():
        cv2.circle(free, (x, y), _SPACING_PX, (0,), cv2.FILLED)
    wanted = max(_CORNER_COUNT - len(corners.numbers), 1)
    found = cv2.goodFeaturesToTrack(grey, wanted, 0.003, _SPACING_PX, mask=free)
    return np.asarray([] if found is None else found, np.float32).reshape(-1, 2)
