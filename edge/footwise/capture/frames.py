"""A decoded video frame as an upright 8-bit picture, such as an ordinary camera would have given."""

import struct
from functools import cache
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from footwise.errors import SourceError
from footwise.records import Picture

_PQ, _HLG = 16, 18  # the two HDR transfer functions, as ITU-T H.273 numbers them
_WHITE_NITS = 203.0  # where HDR puts an ordinary picture's white (ITU-R BT.2408)
_DISPLAY_GAMMA = 2.4
_KNEE = 0.5  # of white; brighter light is compressed, where clipping would erase its texture
_BT2020_TO_BT709 = np.array(
    [(1.1187, -0.1006, -0.0182), (-0.0083, 1.1329, -0.1246), (-0.0728, -0.5876, 1.6605)]
)
_LEVELS, _WHITE_LEVEL = 2**16, 2**14
_UNSPECIFIED = 2
_FLIP_CODES = {(True, False): 1, (False, True): 0, (True, True): -1}  # OpenCV's, for across and down


class Converter:
    """One serves a whole video, since setting it up costs more than using it."""

    def __init__(self, path: Path) -> None:
        self._path, self._reformatter = path, VideoReformatter()
        self._rotation: int | None = None
        self._transposes, self._flips = False, (False, False)

    def is_sideways(self, frame: VideoFrame) -> bool:
        """As the display matrix says. It may mirror the picture as well as turn it."""
        if frame.rotation != self._rotation:  # reading the matrix itself is slow
            self._rotation, matrix = frame.rotation, frame.side_data.get("DISPLAYMATRIX")
            a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else struct.unpack_from("5i", bytes(matrix))
            self._transposes = abs(b) > abs(a)
            self._flips = (c < 0, b < 0) if self._transposes else (a < 0, d < 0)
        return self._transposes

    def picture_of(self, frame: VideoFrame) -> Picture:
        try:
            picture = self._in_colour(frame)
        except av.FFmpegError as error:
            raise SourceError(
                f"{self._path} has colour tags that cannot be converted (matrix {frame.colorspace:d}, "
                f"{frame.format.name}); export it as an ordinary H.264 MP4."
            ) from error
        if self.is_sideways(frame):
            picture = cast(Picture, cv2.transpose(picture))
        return cast(Picture, cv2.flip(picture, _FLIP_CODES[self._flips]) if any(self._flips) else picture)

    def _in_colour(self, frame: VideoFrame) -> Picture:
        if frame.color_trc in (_PQ, _HLG):
            rgb = self._reformatter.reformat(frame, format="rgb48le", threads=1).to_ndarray()
            light = _light_table(frame.color_trc)[np.asarray(rgb, np.uint16)[..., ::-1]]  # in BGR order
            return _display_table()[np.asarray(cv2.transform(light, _BT2020_TO_BT709), np.uint16)]
        # Any other curve is shown as it is. Some versions of FFmpeg refuse one that they cannot convert.
        frame.color_trc = frame.color_primaries = _UNSPECIFIED
        return np.ascontiguousarray(self._reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray())


@cache
def _light_table(transfer: int) -> NDArray[np.uint16]:
    """The light that each code stands for, by ITU-R BT.2100."""
    code = np.linspace(0, 1, _LEVELS)
    if transfer == _PQ:
        root = code ** (1 / 78.84375)
        linear = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * linear ** (1 / 0.1593017578)
    else:
        bright = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(code <= 0.5, code**2 / 3, bright) ** 1.2
    return np.asarray(np.minimum(nits / _WHITE_NITS * _WHITE_LEVEL, _LEVELS - 1).round(), np.uint16)


@cache
def _display_table() -> NDArray[np.uint8]:
    light = np.arange(_LEVELS) / _WHITE_LEVEL
    excess = np.maximum(light - _KNEE, 0)
    shown = light - excess + excess / (1 + excess / (1 - _KNEE))
    return np.asarray((255 * shown ** (1 / _DISPLAY_GAMMA)).round(), np.uint8)
