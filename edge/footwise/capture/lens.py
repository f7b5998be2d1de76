"""Which camera model a source's pictures get."""

import math
from dataclasses import replace

from msgspec.structs import asdict

from footwise.camera import Camera
from footwise.capture.bars import Bars
from footwise.errors import SettingsError
from footwise.settings.camera import CameraSettings

_SHAPE_TOLERANCE = 0.02  # of the aspect ratio: sizes are rounded to suit codecs and sensors


def camera_for(
    width_px: int, height_px: int, settings: CameraSettings | None = None, known: Camera | None = None
) -> Camera:
    """The model for upright pictures of this size.

    It comes from the first that is set: `hfov_deg`, a measured lens, what the source knows, the default.
    """
    settings = settings or CameraSettings()
    if settings.hfov_deg is not None:
        return Camera.from_hfov(width_px, height_px, settings.hfov_deg)
    if lens := settings.lens:
        if not same_shape((lens.width_px, lens.height_px), (width_px, height_px)):
            raise SettingsError(
                f"camera.lens was measured at {lens.width_px}x{lens.height_px}, but these pictures are "
                f"{width_px}x{height_px}, another shape; run footwise calibrate again, or give --hfov."
            )
        return Camera(**asdict(lens)).resized(width_px, height_px)
    if known is not None:
        return known.resized(width_px, height_px)
    return Camera.guessed(width_px, height_px)


def camera_inside(
    bars: Bars, width_px: int, height_px: int, settings: CameraSettings, known: Camera | None = None
) -> Camera:
    """For what lies inside the bars of a frame of this size. A lens may have been measured with them."""
    left_px, top_px = bars.margins_px(width_px, height_px)
    inner_px, lens = (width_px - 2 * left_px, height_px - 2 * top_px), settings.lens
    if settings.hfov_deg or not (lens and same_shape((lens.width_px, lens.height_px), (width_px, height_px))):
        return camera_for(*inner_px, settings, known)
    whole = camera_for(width_px, height_px, settings)
    cx_px, cy_px = whole.cx_px - left_px, whole.cy_px - top_px
    return replace(whole, width_px=inner_px[0], height_px=inner_px[1], cx_px=cx_px, cy_px=cy_px)


def same_shape(size_px: tuple[int, int], other_px: tuple[int, int]) -> bool:
    return math.isclose(size_px[0] / size_px[1], other_px[0] / other_px[1], rel_tol=_SHAPE_TOLERANCE)
