"""Scene cameras, from the forms in which trackers store them."""

import numpy as np
from numpy.typing import ArrayLike

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.training.recordings.recording import Floats

# Pupil Labs' scene cameras, which their picture sizes tell apart: focal lengths in pixels, and distortion.
# A Core is taken to have the wide-angle lens that it is sold with.
_PUPIL_LENSES = {
    (1600, 1200): (890, 890, (-0.131, 0.109, 0, 0, 0, 0.170, 0.052, 0.026)),  # Neon
    (1088, 1080): (762, 762, (-0.124, 0.100, 0, 0, 0.019, 0.203, 0.010, 0.064)),  # Invisible
    (640, 480): (407, 392, (-0.426, 0.181, 0, 0, -0.037)),  # Core
    (1280, 720): (829, 800, (-0.437, 0.191, 0, 0, -0.039)),
    (1920, 1080): (843, 819, (-0.180, 0.042, -0.048, 0.022)),  # in the fisheye model
}
_MIN_RAYS = 50
_MIN_RAY_SPREAD = 0.03  # on the plane z = 1, each way: about 2 degrees
_MAX_RAY_MISS = 0.002  # of the picture's width
_FISHEYE_FIT_DEG = 55.0  # past the corner of any picture that the device sees


def calibrated(size_px: tuple[int, int], matrix: ArrayLike, distortion: ArrayLike) -> Camera:
    try:
        numbers, coefficients = (np.asarray(values, np.float64).ravel() for values in (matrix, distortion))
    except (TypeError, ValueError):
        numbers = coefficients = np.empty(0)
    if len(numbers) != 9 or len(coefficients) not in (0, 4, 5, 8, 12, 14):
        raise DataError("its camera calibration is not in OpenCV's form; copy the recording again.")
    fx, _, cx, _, fy, cy = numbers[:6].tolist()
    width, height = size_px
    if not (fx > 0 and fy > 0 and 0 < cx < width and 0 < cy < height and np.isfinite(coefficients).all()):
        raise DataError(f"its camera calibration does not fit its {width}x{height} video; use the original.")
    return Camera(*size_px, fx, fy, cx, cy, tuple(coefficients.tolist()) if coefficients.any() else ())


def fisheye(size_px: tuple[int, int], matrix: ArrayLike, distortion: ArrayLike) -> Camera:
    """OpenCV's fisheye model, refitted as its rational one, which is what Camera holds."""
    angle = np.radians(np.linspace(1, _FISHEYE_FIT_DEG, 100))
    radius = np.tan(angle)
    shrink = angle * np.polyval([*np.ravel(distortion)[::-1], 1], angle**2) / radius
    powers = radius[:, None] ** [2, 4, 6]
    k = np.linalg.lstsq(np.hstack([powers, -shrink[:, None] * powers]), shrink - 1, rcond=1e-6)[0]
    return calibrated(size_px, matrix, [k[0], k[1], 0, 0, *k[2:]])


def typical_pupil(size_px: tuple[int, int]) -> Camera | None:
    if size_px not in _PUPIL_LENSES:
        return None
    fx, fy, distortion = _PUPIL_LENSES[size_px]
    matrix = [fx, 0, (size_px[0] - 1) / 2, 0, fy, (size_px[1] - 1) / 2, 0, 0, 1]
    return (fisheye if len(distortion) == 4 else calibrated)(size_px, matrix, distortion)


def from_rays(size_px: tuple[int, int], rays: Floats, pixels: Floats) -> Camera | None:
    """The lens that put these 3D gaze points at these pixels, or None if they do not show it.

    Gaze seldom reaches the corners, so the distortion is not fitted: it is the usual lens's, or none.
    """
    known = np.isfinite(rays).all(axis=1) & (rays[:, 2] > 0) & ((pixels > 0) & (pixels < size_px)).all(axis=1)
    plane, pixels = rays[known, :2] / rays[known, 2:], pixels[known]
    if len(plane) < _MIN_RAYS or plane.std(axis=0).min() < _MIN_RAY_SPREAD:
        return None
    usual, fits = typical_pupil(size_px), []
    for distortion in {(), usual.distortion if usual else ()}:
        bent = Camera(*size_px, 1, 1, 0, 0, distortion).to_pixels(plane)
        (fx, cx), (fy, cy) = (np.polyfit(bent[:, axis], pixels[:, axis], 1).tolist() for axis in (0, 1))
        miss_px = float(np.median(np.linalg.norm(bent * (fx, fy) + (cx, cy) - pixels, axis=1)))
        if fx > 0 and fy > 0 and miss_px < _MAX_RAY_MISS * size_px[0]:
            fits.append((miss_px, Camera(*size_px, fx, fy, cx, cy, distortion)))
    return min(fits, key=lambda fit: fit[0])[1] if fits else None
