"""Scaling a picture down without aliasing, to the same bytes on ARM and x86.

Only halving, INTER_LINEAR_EXACT and the 8-bit Gaussian are used: OpenCV's others round differently on each.
"""

from typing import cast

import cv2

from footwise.camera import working_size_px
from footwise.records import Picture

# Past this ratio, interpolation alone lets fine stripes through. The smoothing makes it match exact halving.
_SMOOTHED_RATIO = 1.5
_SMOOTHING_SIGMA_PX = 0.53


def to_working_size(picture: Picture) -> Picture:
    return to_size(picture, *working_size_px(picture.shape[1], picture.shape[0]))


def to_size(picture: Picture, width_px: int, height_px: int) -> Picture:
    """The whole picture, grey or colour, at this size. One that has it already is returned as it is."""
    while picture.shape[:2] != (height_px, width_px):
        height, width = picture.shape[:2]
        size = _next_side_px(width, width_px), _next_side_px(height, height_px)
        halves = (2 * size[0], 2 * size[1]) == (width, height)
        if not halves and size == (width_px, height_px) and width > _SMOOTHED_RATIO * width_px:
            picture = cast(Picture, cv2.GaussianBlur(picture, (3, 3), _SMOOTHING_SIGMA_PX))
        method = cv2.INTER_AREA if halves else cv2.INTER_LINEAR_EXACT
        picture = cast(Picture, cv2.resize(picture, size, interpolation=method))
    return picture


def _next_side_px(side_px: int, wanted_px: int) -> int:
    """No step shrinks by more than half, so every pixel counts in the result."""
    return max((side_px + 1) // 2, wanted_px)
