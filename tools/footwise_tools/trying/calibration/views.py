"""Finding a checkerboard's corners in a source's pictures. The board's size need not be known."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.capture.source import FrameSource
from footwise.records import Picture
from footwise.resize import to_size
from footwise_tools.trying.calibration import charuco

MAX_PICTURES = 80  # searched, spread over the whole source
_SEARCH_SIDE_PX = 960  # three times the working size; more is slower and gains nothing
_LEAST_CORNERS = 5, 4
_MAX_KINK = 0.3  # of a square, between one step along a row and the next; more is a false corner
_LEAST_CHANGE = 0.01  # of the picture's long side: a board that has moved less adds no knowledge


@dataclass(frozen=True, slots=True)
class BoardView:
    squares: NDArray[np.float32]  # N x 3: each corner's place on the board, in squares
    pixels: NDArray[np.float32]  # N x 2

    @property
    def corner_counts(self) -> tuple[int, int]:
        """Along the board's long side, then its short one."""
        columns, rows, _ = self.squares.max(axis=0).astype(int).tolist()
        return max(columns, rows) + 1, min(columns, rows) + 1


def search_size_px(source: FrameSource) -> tuple[int, int]:
    """The shape in which the source is shown, which the rounded working size only comes near."""
    camera = source.camera
    width, height = camera.width_px / camera.fx_px, camera.height_px / camera.fy_px
    scale = _SEARCH_SIDE_PX / max(width, height)
    return round(width * scale), round(height * scale)


def sampled_pictures(source: FrameSource, live_s: float) -> list[Picture]:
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


def distinct_views(pictures: list[Picture]) -> list[BoardView]:
    views: list[BoardView] = []
    for view in [BoardView(*corners) for corners in charuco.find_corners(pictures)] or _plain_views(pictures):
        if not any(_same_place(view, other) for other in views):
            views.append(view)
    return views


def _plain_views(pictures: list[Picture]) -> list[BoardView]:
    """A search for a board of any size often adds a false row, so the pictures vote on the size."""
    guesses = [_find_board(picture, _LEAST_CORNERS, cv2.CALIB_CB_LARGER) for picture in pictures]
    votes = Counter(guess.corner_counts for guess in guesses if guess)
    if not votes:
        return []
    counts = max(votes, key=lambda size: (votes[size], math.prod(size)))
    views = (
        guess if guess and guess.corner_counts == counts else _find_board(picture, counts, 0)
        for picture, guess in zip(pictures, guesses, strict=True)
    )
    return list(filter(None, views))


def _until(source: FrameSource, duration_s: float) -> Iterator[Picture]:
    end_s = None
    for t_s, picture in source.pictures():
        end_s = t_s + duration_s if end_s is None else end_s
        if t_s > end_s:
            return
        yield picture


def _find_board(grey: Picture, corner_counts: tuple[int, int], flags: int) -> BoardView | None:
    found, corners, layout = cv2.findChessboardCornersSBWithMeta(grey, corner_counts, flags)
    if not found:
        return None
    grid = np.asarray(corners, np.float32).reshape(*layout.shape[:2], 2)
    for axis in (0, 1):
        steps_px, kinks_px = (np.linalg.norm(np.diff(grid, order, axis), axis=2) for order in (1, 2))
        if kinks_px.max() > _MAX_KINK * steps_px.mean():
            return None
    rows, columns = np.indices(grid.shape[:2]).reshape(2, -1)
    squares = np.column_stack([columns, rows, np.zeros_like(rows)])
    return BoardView(squares.astype(np.float32), grid.reshape(-1, 2))


def _same_place(view: BoardView, other: BoardView) -> bool:
    """By the nearest corner, since the same board can be numbered from either end."""
    gaps_px = np.linalg.norm(view.pixels[:, None] - other.pixels, axis=2)
    return bool(max(gaps_px.min(axis=0).max(), gaps_px.min(axis=1).max()) < _LEAST_CHANGE * _SEARCH_SIDE_PX)
