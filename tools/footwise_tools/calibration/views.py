"""Finding a checkerboard's corners in a source's pictures. The board's size need not be known."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.capture.resize import to_size
from footwise.capture.source import Source
from footwise.records import Picture

MAX_PICTURES = 80  # searched, spread over the whole source
_SEARCH_SIDE_PX = 960  # three times the working size; more is slower and gains nothing
_LEAST_CORNERS = 5, 4
_LEAST_CHANGE = 0.01  # of the picture's long side: a board that has moved less adds no knowledge


@dataclass(frozen=True, slots=True)
class View:
    squares: NDArray[np.float32]  # N x 3: each corner's place on the board, in squares
    pixels: NDArray[np.float32]  # N x 2


def search_size_px(source: Source) -> tuple[int, int]:
    """The shape in which the source is shown, which the rounded working size only comes near."""
    camera = source.camera
    width, height = camera.width_px / camera.fx_px, camera.height_px / camera.fy_px
    scale = _SEARCH_SIDE_PX / max(width, height)
    return round(width * scale), round(height * scale)


def sampled_pictures(source: Source, live_s: float) -> list[Picture]:
    """Grey pictures spread evenly over a file, or over the next `live_s` of a camera."""
    size_px = search_size_px(source)
    kept: list[Picture] = []
    stride = 1
    for index, picture in enumerate(_until(source, live_s if source.live else math.inf)):
        if index % stride == 0:
            kept.append(to_size(np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8), *size_px))
        if len(kept) > MAX_PICTURES:  # thinning as it goes needs no frame count, which a file may not have
            kept, stride = kept[::2], stride * 2
    return kept


def distinct_views(pictures: list[Picture]) -> list[View]:
    views: list[View] = []
    for view in filter(None, map(_find_board, pictures)):
        if not any(_same_place(view, other) for other in views):
            views.append(view)
    return views


def _until(source: Source, duration_s: float) -> Iterator[Picture]:
    end_s = None
    for t_s, picture in source.pictures():
        end_s = t_s + duration_s if end_s is None else end_s
        if t_s > end_s:
            return
        yield picture


def _find_board(grey: Picture) -> View | None:
    found, corners, layout = cv2.findChessboardCornersSBWithMeta(grey, _LEAST_CORNERS, cv2.CALIB_CB_LARGER)
    if not found:
        return None
    rows, columns = np.indices(layout.shape[:2]).reshape(2, -1)
    squares = np.column_stack([columns, rows, np.zeros_like(rows)])
    return View(squares.astype(np.float32), np.asarray(corners, np.float32).reshape(-1, 2))


def _same_place(view: View, other: View) -> bool:
    """By the nearest corner, since the same board can be numbered from either end."""
    gaps_px = np.linalg.norm(view.pixels[:, None] - other.pixels, axis=2)
    return bool(max(gaps_px.min(axis=0).max(), gaps_px.min(axis=1).max()) < _LEAST_CHANGE * _SEARCH_SIDE_PX)
