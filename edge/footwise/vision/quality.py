"""Whether a picture can be trusted at all. This runs on every frame, so it looks at few pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.records import Picture

# Thresholds are in grey levels unless they are shares or times.
DARK_MEAN = 22.0
DIM_MEAN = 55.0
DAZZLED_MEAN = 215.0
COVERED_DETAIL = 2.0  # light through a hand is smooth; bare dirt or a glossy floor has 5 or more
BLURRED_DETAIL = 3.5
NOISY_STEP = 10.0
NOISY_SHARE = 0.67  # noise differs as much over one row as over four; a scene about half as much
STILL_CHANGE = 0.08  # sensor noise changes a live picture by more than this, and a codec's rounding by less
KEY_FRAME_CHANGE = 2.0  # a codec redraws a frozen picture now and then, by less than this
FROZEN_AFTER_S = 0.25
FROZEN_REPEATS = 2  # one repeated frame is never a fault, however slow the source
_UNSTAMPED = 0.85  # of the rows; a clock that is drawn on the picture runs on in the others
_WELL_LIT_MEAN = 90.0  # a dimmer picture has less contrast, however sharp
_NOISE_TILES = (4, 4)
_NOISE_IN_DETAIL = 0.9  # what pure noise adds to the detail, for each level of step between rows


@dataclass(frozen=True, slots=True)
class PictureQuality:
    sharpness: float  # Eq. 1 with one Haar band: the mean step between neighbouring rows
    problem: Reason | None
    is_dim: bool  # the lower half, where the ground is


class PictureMonitor:
    def __init__(self, camera: Camera) -> None:
        self._small_px = (max(camera.width_px // 4, 2), max(camera.height_px // 4, 2))
        self._last: Picture | None = None
        self._changed_s = 0.0
        self._repeats = 0
        self._was_repeat = False

    def check(self, grey: Picture, t_s: float) -> PictureQuality:
        rows = grey[:-8:8]
        step = cv2.norm(rows, grey[1:-7:8], cv2.NORM_L1) / rows.size
        is_frozen = self._is_frozen(rows, t_s)
        is_dim = cv2.mean(rows[len(rows) // 2 :])[0] < DIM_MEAN
        problem = self._fault_of(grey, step)
        return PictureQuality(step, problem or (Reason.FROZEN if is_frozen else None), is_dim)

    def _fault_of(self, grey: Picture, step: float) -> Reason | None:
        coarse = cv2.resize(cv2.resize(grey, self._small_px), None, fx=0.5, fy=0.5)
        mean = cv2.mean(coarse)[0]
        if mean < DARK_MEAN:
            return Reason.DARK
        if mean > DAZZLED_MEAN:
            return Reason.DAZZLED
        if step > NOISY_STEP and _is_noise(grey, step):
            return Reason.NOISY
        detail = (
            cv2.norm(cv2.Laplacian(coarse, cv2.CV_16S), cv2.NORM_L1) / coarse.size - _NOISE_IN_DETAIL * step
        )
        if detail < max(BLURRED_DETAIL * min(mean / _WELL_LIT_MEAN, 1), COVERED_DETAIL):
            return Reason.COVERED if detail < COVERED_DETAIL else Reason.BLURRED
        return None

    def _is_frozen(self, rows: Picture, t_s: float) -> bool:
        change = np.inf if self._last is None else _change(rows, self._last)
        self._last = rows.copy()
        is_repeat = change < STILL_CHANGE
        if is_repeat:
            self._repeats += 1
        elif change >= KEY_FRAME_CHANGE or not self._was_repeat or self._repeats < FROZEN_REPEATS:
            self._changed_s, self._repeats = t_s, 0
        self._was_repeat = is_repeat
        return self._repeats >= FROZEN_REPEATS and t_s - self._changed_s >= FROZEN_AFTER_S


def _change(rows: Picture, last: Picture) -> float:
    """The mean difference, without the rows that changed most."""
    sums = sorted(cv2.reduce(cv2.absdiff(rows, last), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel().tolist())
    kept = sums[: max(round(_UNSTAMPED * len(sums)), 1)]
    return float(sum(kept) / len(kept) / rows.shape[1])


def _is_noise(grey: Picture, step: float) -> bool:
    """Grass and gravel can be as fine as noise, but noise covers all that is neither black nor burnt out."""
    rows = grey[:-8:8]
    if step <= NOISY_SHARE * cv2.norm(rows, grey[4:-4:8], cv2.NORM_L1) / rows.size:
        return False
    levels, steps = (
        cv2.resize(plane, _NOISE_TILES, interpolation=cv2.INTER_AREA)
        for plane in (rows, cv2.absdiff(rows, grey[1:-7:8]))
    )
    exposed = steps[(levels > DARK_MEAN) & (levels < DAZZLED_MEAN)]
    return bool(np.count_nonzero(exposed < NOISY_STEP) <= len(exposed) // 5)
