"""Scene cameras, from the forms in which trackers store them."""

import numpy as np
from numpy.typing import ArrayLike

from footwise.camera import Camera
from footwise.errors import DataError

# Focal lengths of Pupil Labs' scene cameras, which their picture sizes tell apart: Invisible, Neon, Core.
_PUPIL_FOCAL_PX = {(1088, 1080): 758, (1600, 1200): 890, (1280, 720): 794, (1920, 1080): 794, (640, 480): 396}
_FISHEYE_FIT_DEG = 55.0  # past the corner of any picture that the device sees


def calibrated(size_px: tuple[int, int], matrix: ArrayLike, distortion: ArrayLike) -> Camera:
    try:
        numbers, coefficients = (np.asarray(values, np.float64).ravel() for values in (matrix, distortion))
    except (TypeError, ValueError):
        numbers = coefficients = np.empty(0)
    if len(numbers) != 9 or len(coefficients) not in (0, 4, 5, 8, 12, 14):
        raise DataError("its camera calibration is not in OpenCV's form; copy the recording again.")
    fx, _, cx, _, fy, cy = numbers[:6].tolist()
    if not (
        fx > 0 and fy > 0 and 0 < cx < size_px[0] and 0 < cy < size_px[1] and np.isfinite(coefficients).all()
    ):
        raise DataError(
            f"its camera calibration does not fit its {size_px[0]}x{size_px[1]} video; use the original."
        )
    return Camera(*size_px, fx, fy, cx, cy, tuple(coefficients.tolist()) if coefficients.any() else ())


def fisheye(size_px: tuple[int, int], matrix: ArrayLike, distortion: ArrayLike) -> Camera:
    """OpenCV's fisheye model, refitted as its rational one, which is what Camera holds."""
    angle = np.radians(np.linspace(1, _FISHEYE_FIT_DEG, 100))
    radius = np.tan(angle)
    shrink = angle * np.polyval([*np.ravel(distortion)[::-1], 1], angle**2) / radius
    powers = radius[:, None] ** [2, 4, 6]
    k = np.linalg.lstsq(np.hstack([powers, -shrink[:, None] * powers]), shrink - 1, rcond=1e-6)[0]
    return calibrated(size_px, matrix, [k[0], k[1], 0, 0, *k[2:]])


def typical(size_px: tuple[int, int], focal_px: float) -> Camera:
    return Camera(*size_px, focal_px, focal_px, (size_px[0] - 1) / 2, (size_px[1] - 1) / 2)


def typical_pupil(size_px: tuple[int, int]) -> Camera | None:
    return typical(size_px, _PUPIL_FOCAL_PX[size_px]) if size_px in _PUPIL_FOCAL_PX else None
