"""A decoded video frame as an upright 8-bit picture, such as an ordinary camera would have given."""

from functools import cache
from typing import cast

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from footwise.records import Picture

_PQ, _HLG = 16, 18  # the two HDR transfer functions, as ITU-T H.273 numbers them
_WHITE_NITS = 203.0  # where HDR puts an ordinary picture's white (ITU-R BT.2408)
_DISPLAY_GAMMA = 2.4
_KNEE = 0.5  # of white; brighter light is compressed, where clipping would erase its texture
_BT2020_TO_BT709 = np.array(
    [(1.1187, -0.1006, -0.0182), (-0.0083, 1.1329, -0.1246), (-0.0728, -0.5876, 1.6605)]
)
_LEVELS, _WHITE_LEVEL = 2**16, 2**14
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def quarter_turns(frame: VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def picture_of(frame: VideoFrame, reformatter: VideoReformatter) -> Picture:
    """One reformatter serves a whole video, since setting one up costs more than using it."""
    if frame.color_trc in (_PQ, _HLG):
        rgb = np.asarray(reformatter.reformat(frame, format="rgb48le", threads=1).to_ndarray(), np.uint16)
        light = cv2.transform(_light_table(frame.color_trc)[rgb[..., ::-1]], _BT2020_TO_BT709)  # in BGR order
        picture = _display_table()[np.asarray(light, np.uint16)]
    else:
        picture = np.ascontiguousarray(reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray())
    turns = quarter_turns(frame)
    return cast(Picture, cv2.rotate(picture, _TURNS[turns]) if turns else picture)


@cache
def _light_table(transfer: int) -> NDArray[np.uint16]:
    """The light that each code stands for, by ITU-R BT.2100."""
    code = np.linspace(0, 1, _LEVELS)
    if transfer == _PQ:
        root = code ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (
            1 / 0.1593017578
        )
    else:
        scene = np.where(
            code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        )
        nits = 1000 * scene**1.2
    return np.asarray(np.minimum(nits / _WHITE_NITS * _WHITE_LEVEL, _LEVELS - 1).round(), np.uint16)


@cache
def _display_table() -> NDArray[np.uint8]:
    light = np.arange(_LEVELS) / _WHITE_LEVEL
    excess = np.maximum(light - _KNEE, 0)
    shown = light - excess + excess / (1 + excess / (1 - _KNEE))
    return np.asarray((255 * shown ** (1 / _DISPLAY_GAMMA)).round(), np.uint8)
