"""The last two seconds of surveyed frames, and the geometry between the latest and an earlier one."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from footwise.motion.corners import Corners
from footwise.motion.geometry import Flags, Floats, Indices, Spots, length, rays_of
from footwise.motion.twoview import Matches, Move, fit_move, is_only_a_turn
from footwise.records import Picture

_KEPT_S = 2.0
_BASELINE_M = 0.6  # longer sees further; shorter reacts sooner and keeps more corners
_BASELINE_FOCAL_PX = 280.0  # a wider lens needs a longer one
_MIN_BASELINE_M = 0.15
_MIN_SHARED = 14
_NOISE_PX = 0.35  # corners creep as the view changes
_TURN_OVER_S = 0.5
_VAGUE_SD = 0.3  # 1/m


@dataclass(slots=True)
class View:
    """Its rotation and place are in the odometry's own frame, which levelling never disturbs."""

    t_s: float
    rotation: Floats
    place_m: Floats
    ids: Indices
    spots: Spots
    picture: Picture  # smoothed, and free of lens distortion

    def move_to(self, later: "View") -> Move:
        return Move(later.rotation.T @ self.rotation, later.rotation.T @ (self.place_m - later.place_m))

    def shared_with(self, later: "View") -> tuple[Indices, Indices]:
        """Where the corners that both views hold are, in this one and in the later one."""
        if not len(self.ids):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        here = np.minimum(self.ids.searchsorted(later.ids), len(self.ids) - 1)
        there = np.flatnonzero(self.ids[here] == later.ids)
        return here[there], there


@dataclass(slots=True)
class Cloud:
    """Corners placed in depth by two views, in the later camera's axes."""

    earlier: View
    move: Move
    index: Indices  # into the later view's corners
    rays: Floats
    nearness: Floats
    sd: Floats  # of the nearness
    stray_px: Floats  # from the epipolar line
    static: Flags

    def rescale(self, factor: float) -> None:
        self.move = Move(self.move.rotation, self.move.shift_m * factor)
        self.nearness, self.sd = self.nearness / factor, self.sd / factor


class Views:
    def __init__(self, focal_px: float) -> None:
        self._focal_px = focal_px
        self._baseline_m = _BASELINE_M * max(_BASELINE_FOCAL_PX / focal_px, 1.0) ** 0.5
        self.recent: deque[View] = deque()

    def add(self, view: View) -> None:
        self.recent.append(view)
        while view.t_s - self.recent[0].t_s > _KEPT_S:
            self.recent.popleft()

    def rescale(self, factor: float) -> None:
        here_m = self.recent[-1].place_m
        places_m = here_m + (np.array([view.place_m for view in self.recent]) - here_m) * factor
        for view, place_m in zip(self.recent, places_m, strict=True):
            view.place_m = place_m

    def ago(self, age_s: float) -> View:
        """The latest view at least this old, or else the oldest."""
        then_s = self.recent[-1].t_s - age_s + 1e-3
        return next((view for view in reversed(self.recent) if view.t_s <= then_s), self.recent[0])

    def triangulate(self, corners: Corners) -> Cloud | None:
        """`corners` are the latest view's. Their running depths set the scale."""
        now, earlier = self.recent[-1], self._far_enough_back(_MIN_BASELINE_M / corners.closeness())
        if earlier is None:
            return None
        then, index = earlier.shared_with(now)
        guess, rays, belief = earlier.move_to(now), rays_of(now.spots[index]), corners.nearness[index]
        forward = guess.rotation[:, 2]
        belief = belief / np.maximum(forward @ rays - belief * (forward @ guess.shift_m), 0.3)
        vague = np.full(len(index), _VAGUE_SD**2)
        matches = Matches(
            earlier.spots[then],
            now.spots[index],
            belief,
            vague,
            _NOISE_PX / self._focal_px,
            corners.weights(index),
        )
        fit = fit_move(matches, guess, 0.1 * length(guess.shift_m), 3)
        static = fit.inliers()
        if np.count_nonzero(static) < max(_MIN_SHARED, len(static) // 2):
            return None
        return Cloud(
            earlier, fit.move, index, rays, fit.nearness, np.sqrt(fit.variance), fit.stray * _NOISE_PX, static
        )

    def has_only_turned(self) -> bool:
        """Whether the last half second was a turn on the spot."""
        now, earlier = self.recent[-1], self.ago(_TURN_OVER_S)
        then, index = earlier.shared_with(now)
        unknown = np.zeros(len(index))
        matches = Matches(earlier.spots[then], now.spots[index], unknown, unknown, _NOISE_PX / self._focal_px)
        return len(index) >= _MIN_SHARED and is_only_a_turn(matches, earlier.move_to(now).rotation)

    def halt(self) -> None:
        """Takes back the travel between the views."""
        for view in self.recent:
            view.place_m = self.recent[-1].place_m

    def _far_enough_back(self, least_m: float) -> View | None:
        now, chosen, baseline_m = self.recent[-1], None, 0.0
        for view in list(self.recent)[-2::-1]:
            # Ids ascend and a lost corner never returns, so the shared corners are the oldest.
            shared = int(now.ids.searchsorted(view.ids[-1], "right")) if len(view.ids) else 0
            if shared < _MIN_SHARED or (baseline_m > 2 * _MIN_BASELINE_M and shared < 0.3 * len(now.ids)):
                break
            apart_m = length(view.place_m - now.place_m)
            if apart_m > baseline_m:
                chosen, baseline_m = view, apart_m
            if baseline_m >= self._baseline_m:
                break
        return chosen if baseline_m >= least_m else None
