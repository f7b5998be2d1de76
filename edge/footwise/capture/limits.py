"""The sizes of input that are accepted. Each is checked from a header, before any pixel is decoded."""

from pathlib import Path

from footwise.errors import SourceError

MAX_SIDE_PX = 20_000
MAX_IMAGE_AREA_PX = 210_000_000  # a 200-megapixel phone photo fits
MAX_VIDEO_AREA_PX = 8192 * 4320  # 8K
MIN_SIDE_PX = 16
MAX_ASPECT = 8
MIN_FPS, MAX_FPS = 0.1, 1000.0
LONGEST_FRAME_S = 1 / MIN_FPS
"""A longer wait for the next frame is a gap in the recording, in which the aid said nothing."""


def check_size(path: Path, width_px: int, height_px: int, max_area_px: int) -> None:
    short_px, long_px = sorted((width_px, height_px))
    found = f"{path} is {width_px}x{height_px} pixels"
    if long_px > MAX_SIDE_PX or width_px * height_px > max_area_px:
        limit = f"{MAX_SIDE_PX:,} a side and {max_area_px // 10**6} megapixels"
        raise SourceError(f"{found}, past the limit of {limit}; scale it down.")
    if short_px < MIN_SIDE_PX:
        raise SourceError(f"{found}, too small to show a path; use at least {MIN_SIDE_PX} a side.")
    if long_px > MAX_ASPECT * short_px:
        raise SourceError(f"{found}, narrower than any camera's view; crop it to {MAX_ASPECT}:1 or less.")
