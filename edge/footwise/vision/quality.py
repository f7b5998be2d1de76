"""Whether a picture can be trusted at all. This runs on every frame."""

from dataclasses import dataclass

import cv2

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.records import Picture

FROZEN_AFTER_S = 0.4


@dataclass(frozen=True, slots=True)
class PictureQuality:
    sharpness: float  # the mean high-pass magnitude, in grey levels
    problem: Reason | None


class PictureMonitor:
    def __init__(self, camera: Camera) -> None:
        self._last = b""
        self._changed_s = 0.0

    def check(self, grey: Picture, t_s: float) -> PictureQuality:
        content = grey.tobytes()
        if content != self._last:
            self._last, self._changed_s = content, t_s
        sharpness = cv2.norm(grey[1::4], grey[:-1:4], cv2.NORM_L1) / grey[1::4].size
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(grey[::4]))
        problem = None
        if mean < 16:
            problem = Reason.DARK
        elif mean > 235:
            problem = Reason.DAZZLED
        elif deviation < 4:
            problem = Reason.COVERED
        elif t_s - self._changed_s >= FROZEN_AFTER_S:
            problem = Reason.FROZEN
        return PictureQuality(sharpness, problem)
