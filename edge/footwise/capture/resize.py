"""Scaling a picture down without aliasing, to the same bytes on ARM and x86.

Only exact halving and INTER_LINEAR_EXACT are used: OpenCV's other methods round differently on each.
"""

from typing import cast

import cv2

from footwise.camera import working_size_px
from footwise.records import Picture


def to_working_size(picture: Picture) -> Picture:
    return to_size(picture, *working_size_px(picture.shape[1], picture.shape[0]))


def to_size(picture: Picture, width_px: int, height_px: int) -> Picture:
    """The whole picture, grey or colour, at this size. One that has it already is returned as it is."""
    while picture.shape[:2] != (height_px, width_px):
        height, width = picture.shape[:2]
        size = _next_side_px(width, width_px), _next_side_px(height, height_px)
        halves = (2 * size[0], 2 * size[1]) == (width, height)
        method = cv2.INTER_AREA if halves else cv2.INTER_LINEAR_EXACT
        picture = cast(Picture, cv2.resize(picture, size, interpolation=method))
    return picture


def _next_side_px(side_px: int, wanted_px: int) -> int:
    """No step shrinks by more than half, so every pixel counts in the result."""
    return max((side_px + 1) // 2, wanted_px)
