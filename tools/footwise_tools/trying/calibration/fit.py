"""Fitting a lens to checkerboard views, and refusing a fit that the views do not pin down."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.trying.calibration.views import BoardView

MIN_VIEWS = 8
_MAX_ERROR_PX = 1.5  # at the search size, so half a pixel at the working size
_OUTLIER_FACTOR = 3.0  # times the median view's error: blur, or a miscounted row
_MAX_FOCAL_SPREAD = 0.01  # one standard deviation, as a share
_MIN_TILT_DEG = 15.0  # between boards; parallel ones fit any focal length
_MIN_REACH = 0.6  # of the way from the centre to a corner; distortion beyond the board is a guess
_THIRD_TERM_GAIN = 0.8  # k3 swings wildly at the corners, so it must earn its place
_MAX_ROUND_TRIP_PX = 3.0


@dataclass(frozen=True, slots=True)
class LensFit:
    camera: Camera
    view_count: int
    error_px: float
    view_errors_px: list[float]
    focal_spread: float
    tilt_deg: float

    def view_deg(self) -> tuple[float, float]:
        """The true angles across and down, distortion included."""
        camera = self.camera
        right, bottom = camera.width_px - 0.5, camera.height_px - 0.5
        edges = [(-0.5, camera.cy_px), (right, camera.cy_px), (camera.cx_px, -0.5), (camera.cx_px, bottom)]
        angles_deg = np.degrees(np.arctan(camera.to_plane(edges)))
        return angles_deg[1, 0] - angles_deg[0, 0], angles_deg[3, 1] - angles_deg[2, 1]


def fit_lens(views: list[BoardView], size_px: tuple[int, int]) -> LensFit:
    if len(views) < MIN_VIEWS:
        raise DataError(
            f"A checkerboard was seen in {len(views)} different places, and {MIN_VIEWS} are needed; "
            "move a flat one of at least 6 by 5 squares slowly about the picture, in good light."
        )
    errors_px = _solve(views, size_px, 0).view_errors_px
    limit_px = _OUTLIER_FACTOR * float(np.median(errors_px))
    views = [view for view, error_px in zip(views, errors_px, strict=True) if error_px <= limit_px]
    simple, full = _solve(views, size_px, cv2.CALIB_FIX_K3), _solve(views, size_px, 0)
    better = full.error_px < _THIRD_TERM_GAIN * simple.error_px
    fits = (full, simple) if better else (simple, full)
    fit = next((fit for fit in fits if _holds_at_the_corners(fit.camera)), fits[0])
    _refuse_if_unsound(fit, views)
    return fit


def _solve(views: list[BoardView], size_px: tuple[int, int], flags: int) -> LensFit:
    squares, pixels = [view.squares for view in views], [view.pixels for view in views]
    try:
        error_px, matrix, distortion, turns, _, spreads, _, view_errors_px = cv2.calibrateCameraExtended(
            squares, pixels, size_px, np.eye(3), np.zeros(5), flags=flags
        )
    except cv2.error as error:
        raise _not_tilted() from error
    (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    return LensFit(
        Camera(*size_px, fx, fy, cx, cy, tuple(distortion.ravel().tolist())),
        len(views),
        error_px,
        view_errors_px.ravel().tolist(),
        float(spreads.ravel()[0] / abs(fx)),
        math.degrees(math.acos(min(abs(normals @ normals.T).min(), 1))),
    )


def _refuse_if_unsound(fit: LensFit, views: list[BoardView]) -> None:
    camera = fit.camera
    if not fit.error_px <= _MAX_ERROR_PX:
        raise DataError(
            f"No lens fits these views (they are {fit.error_px:.1f} pixels out); keep the board flat, "
            "move it slowly, and switch off zoom and stabilisation."
        )
    if not (fit.tilt_deg >= _MIN_TILT_DEG and fit.focal_spread <= _MAX_FOCAL_SPREAD):
        raise _not_tilted()
    half_px = np.array([camera.width_px, camera.height_px]) / 2
    reach = max(np.linalg.norm(view.pixels - half_px, axis=1).max() for view in views) / np.hypot(*half_px)
    if reach < _MIN_REACH or not _holds_at_the_corners(camera):
        raise DataError(
            "The lens is not known at the picture's corners; take the board into all four. "
            "A fisheye lens cannot be used."
        )


def _holds_at_the_corners(camera: Camera) -> bool:
    """Past the last measured corner a polynomial can fold back, and then pixels have no ray."""
    corners = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * (camera.width_px - 1, camera.height_px - 1)
    centred = 0 < camera.cx_px < camera.width_px and 0 < camera.cy_px < camera.height_px
    return centred and abs(camera.to_pixels(camera.to_plane(corners)) - corners).max() < _MAX_ROUND_TRIP_PX


def _not_tilted() -> DataError:
    return DataError(
        "These views do not fix the focal length; hold the board closer, and tilt it about 30 degrees "
        "left, right, up and down."
    )
