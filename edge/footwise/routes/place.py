"""Where on the route the wearer is, and whether they are on it at all."""

import math

import numpy as np
from numpy.typing import NDArray

from footwise.routes.shape import STEP_M, Floats, RouteShape
from footwise.routes.stride import USUAL_PACE_MPS, Stride

# A match is in standard deviations of chance, which the decoys measure for this model, light and lens.
# These two are as likely off the route as on it. Higher loses the route at night, and lower invents it.
FINDS_MATCH = 4.5  # the best of many views
KEEPS_MATCH = 3.0  # the one view that was expected
_CONVINCING, _WEAK_FOR_S = 0.5, 12.0  # a look-alike street gives weak matches for ever, and never a good one
_EXPECTED_TRUST = 0.6  # while lost, in the place that the steps lead to from the last one, or from the start
_CONVINCED_FOR_S = 1.2
_SHARPNESS = 0.6  # more trusts the pictures over the steps, and a plain straight then loses the place
_SPARSE_SHARPNESS = 0.9  # with no steps to go by
_WORST_LOG_ODDS = -2.0  # someone may be standing in the way
_FRESH_S = 0.6  # scenes closer together than this share their errors
_BEST_GAIN = 2.5  # so that no one picture finds the route
_FOUND, _SUREST, _LOST = 4.0, 9.0, 0.0
_AT_THE_START = 0.5  # the chance that a walk begins within a few metres of it
_START_M = 3.0
_ELSEWHERE_PER_S = 0.01  # while lost, the chance of being anywhere that could have been reached
_REACH = 2.0  # times the distance that seems to have been walked
_OUT_OF_REACH = 1e-6  # times that, in case the last place was itself wrong
_FRESH_M, _FRESH_AT_REST_S = 0.7, 3.0  # the same picture again is no new evidence of the place
_TURNS_BACK_PER_S = 0.005
_NEAR_M = 3.0
_SCALE_PRIOR_M, _SCALE_OVER_M = 8.0, 40.0
_FASTEST_MPS = 3 * USUAL_PACE_MPS
_STEPS_MISLEAD = 0.1  # the share of scenes in which the measured distance is no guide
_BACKWARDS_DEG = 120.0


class PlaceBelief:
    """A histogram filter over the line's points, with one row for walking on and one for walking back.

    Only the first can be placed, so pictures that are right but come in the wrong order lead nobody.
    """

    def __init__(self, shape: RouteShape) -> None:
        self._shape = shape
        at_start = np.exp(-shape.along_m / _START_M)
        self._belief = np.full((2, len(at_start)), (1 - _AT_THE_START) / 2 / len(at_start))
        self._belief[0] += _AT_THE_START * at_start / at_start.sum()
        self._view_points = np.rint(shape.views_m / STEP_M).astype(np.intp)
        self._confidence = self._weak_s = self._advanced_m = self._walked_m = 0.0
        self._last_m, self._expected_m, self._reach_m = 0.0, 0.0, math.inf
        self.along_m = 0.0  # the best guess, even when not placed
        self.is_placed = False

    @property
    def is_convinced(self) -> bool:
        """Otherwise the search widens, even while weak matches still hold the place."""
        return self.is_placed and self._weak_s < _CONVINCED_FOR_S

    @property
    def is_sure(self) -> bool:
        return self.is_convinced and self._confidence >= _SUREST

    def move(self, stride: Stride) -> None:
        belief, interval_s = self._belief, min(stride.interval_s, 5.0)
        if stride.walked_m is not None:  # the tracker knows which way they are going
            way = int(abs(stride.heading_deg or 0.0) > _BACKWARDS_DEG)
            belief[way], belief[1 - way] = belief.sum(axis=0), 0.0
        belief += _TURNS_BACK_PER_S * interval_s * (belief[::-1] - belief)
        kernel = _advance(stride.walked_m and stride.walked_m * self._scale(), interval_s)
        for row in (belief[0], belief[1, ::-1]):
            moved = np.convolve(row, kernel)  # its first point is one step back
            row[:] = moved[1 : len(row) + 1]
            row[-1] += moved[len(row) + 1 :].sum() * self.is_placed  # or every guess would pile up at the end
        if self.is_convinced:
            self._last_m = self._expected_m = self.along_m
            self._reach_m = 2 * _NEAR_M
            return
        walked_m = USUAL_PACE_MPS * interval_s if stride.walked_m is None else stride.walked_m
        self._expected_m, self._reach_m = self._expected_m + walked_m, self._reach_m + _REACH * walked_m
        is_near = np.abs(self._shape.along_m - self._last_m) < self._reach_m
        belief += _ELSEWHERE_PER_S * interval_s * (is_near + _OUT_OF_REACH) / is_near.sum() / 2

    def _scale(self) -> float:
        """Neither walk knew the camera's height exactly, so their metres differ."""
        return min(max((self._advanced_m + _SCALE_PRIOR_M) / (self._walked_m + _SCALE_PRIOR_M), 0.6), 1.6)

    def likeliest_views(self, count: int) -> NDArray[np.intp]:
        """A view that has failed to match becomes less likely, so a search works through the whole route."""
        chances = self._belief[0, self._view_points] + self._belief[1, self._view_points]
        if count >= len(chances):
            return np.arange(len(chances))
        return np.sort(np.argpartition(chances, -count)[-count:])

    def weigh(self, views: NDArray[np.intp], matches: Floats, stride: Stride, is_in_view: bool) -> None:
        """Unless the route `is_in_view`, the head has turned from it, and a poor match says less."""
        shape, interval_s = self._shape, stride.interval_s
        is_here = np.abs(shape.views_m[views] - self.along_m) < _NEAR_M / 2 + _FASTEST_MPS * interval_s
        self._weak_s = (
            0.0 if (matches * is_here).max() > FINDS_MATCH + _CONVINCING else self._weak_s + interval_s
        )
        is_expected = np.abs(shape.views_m[views] - self._expected_m) < _NEAR_M
        trust = max(1 - self._weak_s / _WEAK_FOR_S, 0.0) * (
            1.0 if self.is_placed else _EXPECTED_TRUST * is_expected
        )
        even = FINDS_MATCH + trust * (KEEPS_MATCH - FINDS_MATCH)
        log_odds = np.zeros(len(shape.views_m))
        log_odds[views] = (matches - even).clip(_WORST_LOG_ODDS, 50)
        log_odds = np.interp(shape.along_m, shape.views_m, log_odds)
        freshness = novelty = min(interval_s / _FRESH_S, 1.0) or 1.0
        if stride.walked_m is not None:
            novelty = min(max(stride.walked_m / _FRESH_M, interval_s / _FRESH_AT_REST_S), freshness)
        chance = self._belief.sum(axis=0) @ np.exp(log_odds * freshness) / self._belief.sum()
        gain = min(math.log(chance), _BEST_GAIN * freshness)
        self._belief *= np.exp((_SPARSE_SHARPNESS if stride.is_sparse else _SHARPNESS) * novelty * log_odds)
        self._belief /= self._belief.sum()
        before_m, was_placed = self.along_m, self.is_placed
        self._settle(gain if is_in_view or gain > 0 else gain / 2, interval_s)
        if was_placed and self.is_placed and stride.walked_m:
            kept = math.exp(-stride.walked_m / _SCALE_OVER_M)
            self._advanced_m = kept * self._advanced_m + self.along_m - before_m
            self._walked_m = kept * self._walked_m + stride.walked_m

    def doubt(self, interval_s: float) -> None:
        """Nothing could be seen for this long."""
        self._confidence = max(self._confidence + _WORST_LOG_ODDS * interval_s / _FRESH_S, _LOST)
        self.is_placed &= self._confidence > _LOST

    def _settle(self, gain: float, interval_s: float) -> None:
        reach, either_way = round(_NEAR_M / STEP_M), self._belief.sum(axis=0)
        peak = int(either_way.argmax())
        near = np.s_[max(peak - reach, 0) : peak + reach + 1]
        along_m = float(either_way[near] @ self._shape.along_m[near] / either_way[near].sum())
        if abs(along_m - self.along_m) > 2 * _NEAR_M + _FASTEST_MPS * interval_s:
            self._confidence, self.is_placed = 0.0, False  # what was known was of another place
        self.along_m = min(along_m, self._shape.length_m)
        self._confidence = min(max(self._confidence + gain, _LOST), _SUREST)
        share = float(self._belief[0, near].sum())
        if self.is_placed:
            self.is_placed = self._confidence > _LOST and share > 0.3
        else:
            self.is_placed = self._confidence >= _FOUND and share > 0.9


def _advance(walked_m: float | None, interval_s: float) -> Floats:
    """The chance of each advance along the line, from one point back."""
    advances_m = np.arange(-1, math.ceil(max(_FASTEST_MPS * interval_s, walked_m or 0) / STEP_M) + 2) * STEP_M
    any_pace = np.exp(-0.5 * (advances_m / (1.6 * USUAL_PACE_MPS * interval_s + STEP_M / 4)) ** 2)
    any_pace[0] *= 0.2
    any_pace /= any_pace.sum()
    if walked_m is None:
        return np.asarray(any_pace)
    measured = np.maximum(1 - np.abs(advances_m - walked_m) / (STEP_M + walked_m / 2), 0)
    misleads = _STEPS_MISLEAD if walked_m else _STEPS_MISLEAD / 2
    return np.asarray((1 - misleads) * measured / measured.sum() + misleads * any_pace)
