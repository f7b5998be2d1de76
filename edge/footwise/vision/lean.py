"""Whether the picture leans, judged by posts, walls and whatever else should stand upright in it."""

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.records import Horizon, Picture

_BIN_DEG, _SIDE_BINS = 2, 14
_LEANS_DEG = _BIN_DEG * np.abs(np.arange(-_SIDE_BINS, _SIDE_BINS + 1))
_UPRIGHT_DEG, _ASKEW_DEG = 6, 11
_CLEARLY = 2.2  # times as much edge askew as upright
_WINDOW, _COHERENCE, _FAINT_EDGE = (5, 9), 0.85, 30.0  # what counts as a straight edge
_FEW = 28.0  # samples of edge; a picture with no more than this says nothing
_MIDDLE = 0.45  # tangent either side of the axis
_BELOW_HORIZON = 0.05  # of the height
_GAIN = 0.16  # for each scene; a head may lean for a moment


class LeanMonitor:
    def __init__(self, camera: Camera) -> None:
        side_px = max(round(camera.width_px / 2 - _MIDDLE * camera.fx_px), 0)
        self._columns = slice(side_px, camera.width_px - side_px)
        self._histogram = np.zeros(len(_LEANS_DEG))
        self.is_askew = False

    def add(self, picture: Picture, horizon: Horizon) -> None:
        """Leaves out the ground, with its slanting lines, and the sides, where uprights converge."""
        rows = round((sum(horizon) / 2 + _BELOW_HORIZON) * len(picture))
        middle = cv2.pyrDown(np.ascontiguousarray(picture[:rows, self._columns, 1]))
        across, down = (cv2.Scharr(middle, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
        xx, xy, yy = (
            cv2.blur(one * other, _WINDOW)[::2]
            for one, other in ((across, across), (across, down), (down, down))
        )
        straight = np.sqrt(np.square(xx - yy) + np.square(2 * xy)) > _COHERENCE * (xx + yy) + _FAINT_EDGE**2
        leans_deg = np.degrees(np.arctan2(2 * xy[straight], (xx - yy)[straight])) / 2
        found = np.rint(leans_deg / _BIN_DEG).astype(np.intp)
        counts = np.bincount(found[np.abs(found) <= _SIDE_BINS] + _SIDE_BINS, minlength=len(_LEANS_DEG))
        self._histogram += _GAIN * (np.convolve(counts, (1, 2, 1), "same") - self._histogram)
        askew, upright = (
            self._histogram[bins].max() for bins in (_LEANS_DEG > _ASKEW_DEG, _LEANS_DEG <= _UPRIGHT_DEG)
        )
        # Once askew, it stays so until upright edges have the better of it.
        self.is_askew = bool(askew > (upright / 2 if self.is_askew else _CLEARLY * upright + _FEW))
