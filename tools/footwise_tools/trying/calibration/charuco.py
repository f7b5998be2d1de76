"""Finding a ChArUco board's corners. Its markers show which board it is, so nothing need be stated."""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from cv2 import aruco
from numpy.typing import NDArray

from footwise.records import Picture

Points = NDArray[np.float32]
Markers = tuple[NDArray[np.intp], Points]  # each one's number, and its four corners

# Each of the smaller dictionaries is the start of one of these.
_SQUARE_CODES = (aruco.DICT_4X4_1000, aruco.DICT_5X5_1000, aruco.DICT_6X6_1000, aruco.DICT_7X7_1000)
_DICTIONARIES = (*_SQUARE_CODES, aruco.DICT_ARUCO_ORIGINAL, aruco.DICT_APRILTAG_36h11)
_PICTURES_TRIED = 6
_LEAST_MARKERS = 8
_LEAST_CORNERS = 12
_COLUMNS = range(4, 31)
_MAX_MISS_SQUARES = 0.25  # between a marker and its place on the board; distortion accounts for less
_MARKER_SHARES = (0.3, 0.95)  # of a square's side


def find_corners(pictures: Sequence[Picture]) -> list[tuple[Points, Points]]:
    """For each picture that shows enough of the board: places on it in squares (N x 3), and their pixels."""
    tried = pictures[:: max(len(pictures) // _PICTURES_TRIED, 1)]
    dictionaries = [aruco.getPredefinedDictionary(name) for name in _DICTIONARIES]
    counts = [sum(len(_markers(picture, dictionary)[0]) for picture in tried) for dictionary in dictionaries]
    if max(counts) < _LEAST_MARKERS:
        return []
    dictionary = dictionaries[int(np.argmax(counts))]
    found = (_markers(picture, dictionary) for picture in pictures)
    seen = [markers for markers in found if len(markers[0]) >= _LEAST_MARKERS]
    board = _board(seen, dictionary) if seen else None
    if board is None:
        return []
    detector, places, views = aruco.CharucoDetector(board), np.asarray(board.getChessboardCorners()), []
    for picture in pictures:
        pixels, numbers, _, _ = detector.detectBoard(picture)
        has_enough = numbers is not None and len(numbers) >= _LEAST_CORNERS
        if has_enough and not board.checkCharucoCornersCollinear(numbers):
            squares = places.reshape(-1, 3)[np.ravel(numbers)]
            views.append((squares.astype(np.float32), np.asarray(pixels, np.float32).reshape(-1, 2)))
    return views


def _markers(picture: Picture, dictionary: aruco.Dictionary) -> Markers:
    corners, numbers, _ = aruco.ArucoDetector(dictionary).detectMarkers(picture)
    numbered = np.ravel([] if numbers is None else numbers).astype(np.intp)
    return numbered, np.array(corners, np.float32).reshape(-1, 4, 2)


def _board(seen: Sequence[Markers], dictionary: aruco.Dictionary) -> aruco.CharucoBoard | None:
    """Markers are numbered along the white squares, so only one width puts them all on a plane."""
    last = int(np.percentile([numbers.max() for numbers, _ in seen], 75, method="higher"))
    fits = []
    for columns, white_first in product(_COLUMNS, (False, True)):
        # Rows come in pairs here, and OpenCV's older pattern starts an even count of them with white.
        pair_count = last // columns + 1
        rows, white_columns = np.nonzero(np.indices((2 * pair_count, columns)).sum(axis=0) % 2 != white_first)
        centres = np.column_stack([white_columns, rows]) + 0.5
        miss, marker_share = np.median([_fit(centres, markers) for markers in seen], axis=0).tolist()
        row_count = 2 * pair_count if white_first else int(rows[last]) + 1
        fits.append((miss, columns, row_count, white_first, marker_share))
    miss, columns, row_count, white_first, marker_share = min(fits)
    is_board = miss < _MAX_MISS_SQUARES and _MARKER_SHARES[0] < marker_share < _MARKER_SHARES[1]
    if not is_board or row_count <= 2 or columns * row_count // 2 > len(dictionary.bytesList):
        return None
    board = aruco.CharucoBoard((columns, row_count), 1.0, marker_share, dictionary)
    board.setLegacyPattern(white_first)
    return board


def _fit(centres: NDArray[np.floating], markers: Markers) -> tuple[float, float]:
    """How far the markers lie from these centres, and how wide they are, both in squares."""
    on_board = markers[0] < len(centres)
    numbers, corners = markers[0][on_board], markers[1][on_board]
    if len(numbers) < _LEAST_MARKERS:
        return np.inf, 0.0
    if (warp := cv2.findHomography(corners.mean(axis=1), centres[numbers])[0]) is None:
        return np.inf, 0.0
    placed = cv2.perspectiveTransform(corners, warp)
    # A wrong width can fit too, but only by shearing the markers.
    across, down = placed[:, 1] - placed[:, 0], placed[:, 3] - placed[:, 0]
    side = float(np.median(across[:, 0]))
    misses = (placed.mean(axis=1) - centres[numbers], across - (side, 0), down - (0, side))
    return float(sum(np.median(np.linalg.norm(miss, axis=1)) for miss in misses)), side
