"""Measuring how a scene is offset from a taught view: turned by how much, and how far to one side.

A turn of the head shifts everything alike. A step aside also shifts the near ground, by that step over its
range, so the shear between the rows gives the side.
"""

import cv2
import numpy as np

from footwise.records import Scene, SceneClass
from footwise.routes.panorama import Cells32, Panorama, row_matches
from footwise.routes.shape import Floats

_FAR_M = 20.0  # the range that is assumed for whatever is not near ground
_PLAIN_GROUND_WEIGHT = 0.15  # paving repeats and its shadows move, so the ground's edges count for more
_SUBSTEPS = 4  # of a column
_TURNS = np.arange(-12, 13) / 3  # tried about the expected one, in columns
_SIDES_M = np.arange(-20, 21) / 8
_SHARPNESS = 80.0  # log odds for the whole range of the mean cosine
_SEARCH_SD_M = 0.7
_LEAST_ERROR = np.diag([0.8, 0.15]) ** 2  # of one measurement, in degrees and metres
_BESIDE = np.ones((1, 3), np.uint8)


def edge_weights(scene: Scene, positions: Cells32) -> Cells32:
    """Low for the cells that have hard ground, or soft ground, on both sides."""
    classes = scene.classes
    cells = positions * np.array(classes.shape[:0:-1], np.float32) - np.float32(0.5)
    plain = np.zeros(positions.shape[:2], np.float32)
    for ground in (classes[SceneClass.FOOTWAY] + classes[SceneClass.ROAD], classes[SceneClass.SOFT_GROUND]):
        plain += cv2.erode(cv2.remap(ground, cells[..., 0], cells[..., 1], cv2.INTER_LINEAR), _BESIDE)
    return 1 - np.float32(1 - _PLAIN_GROUND_WEIGHT) * plain


def measure_offset(
    now: Cells32, then: Cells32, grid: Panorama, turn_deg: float, right_m: float, height_m: float
) -> tuple[Floats, Floats]:
    """The turn in degrees and the side in metres, near these guesses, and their covariance."""
    matches = cv2.resize(row_matches(now, then), None, fx=_SUBSTEPS, fy=1, interpolation=cv2.INTER_CUBIC)
    nearness = np.maximum(np.tan(np.radians(-grid.elevations_deg().clip(-80, 80))) / height_m, 1 / _FAR_M)
    side_shifts = np.degrees(np.arctan(np.outer(_SIDES_M, nearness))) / grid.column_deg
    # The guess is of the whole picture's shift, so each side is tried about the turn that keeps that.
    turns = turn_deg / grid.column_deg + _TURNS[:, None] - side_shifts[:, grid.rows // 3]
    shifts = ((turns[..., None] + side_shifts + grid.columns - 0.5) * _SUBSTEPS).astype(np.intp)
    cells = shifts.clip(0, matches.shape[1] - 1) + np.arange(grid.rows) * matches.shape[1]
    log_odds = _SHARPNESS * matches.take(cells).sum(axis=2) - 0.5 * ((_SIDES_M - right_m) / _SEARCH_SD_M) ** 2
    chances = np.exp(log_odds - log_odds.max()).ravel()
    chances /= chances.sum()
    offsets = np.array([turns.ravel() * grid.column_deg, np.tile(_SIDES_M, len(_TURNS))])
    mean = offsets @ chances
    spread = offsets - mean[:, None]
    return mean, (spread * chances) @ spread.T + _LEAST_ERROR
