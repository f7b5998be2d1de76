"""Frame-to-frame motion from corners that each carry a running estimate of their depth."""

import numpy as np

from footwise.camera import Camera
from footwise.motion import flow
from footwise.motion.geometry import (
    Flags,
    Floats,
    Indices,
    Pixels,
    Spots,
    length,
    median,
    pixels_of,
    project,
    rays_of,
    rotation_about,
    spots_of,
)
from footwise.motion.twoview import Fit, Matches, Move, fit_move, fit_rotation, search_moves
from footwise.records import Picture

MIN_MATCHES = 10
_NEAR_NOISE_PX = 0.15
_FAR_NOISE_PX = 0.3
_NEAR_SHARE = 0.6  # of the corners must fit, or the frame gets the thorough search
_FAR_SHARE = 0.5
_SURPRISE_PX = 4.0  # after a guess this wrong, the next frame goes straight to the search
_LOST_PX = 1.5  # from its epipolar line in one frame: the corner has slipped
_FAR_NEARNESS = 0.1  # 1/m; assumed of a new corner above the horizon
_NEW_SD = 0.4  # 1/m
_DEPTH_DRIFT = 0.06  # share of its nearness that a corner may change by in a frame
_DEPTH_DRIFT_FLOOR = 0.01  # 1/m

STILL = Move(np.eye(3), np.zeros(3))


class Odometry:
    """Give `step` each picture in turn. The arrays describe the corners in the latest one."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._next_id = 0
        self._surprised = False
        self._rows, self._columns = camera.height_px // flow.CELL_PX, camera.width_px // flow.CELL_PX
        row, column = np.divmod(np.arange(self._rows * self._columns), self._columns)
        self._sparse_cells: Flags = (row % 2 == 1) & ((column + row // 2) % 2 == 0)
        self._half_cells: Flags = (row + column) % 2 == 0
        self._cell_x_px = (column + 0.5) * flow.CELL_PX
        self._planted = 0
        self.detail: Picture | None = None
        self.ids: Indices = np.empty(0, np.intp)  # ascending
        self.pixels: Pixels = np.empty((0, 2), np.float32)
        self.spots: Spots = np.empty(0, np.complex128)
        self.nearness: Floats = np.empty(0)
        self.variance: Floats = np.empty(0)

    def step(self, grey: Picture, guess: Move, ground: Floats) -> Move | None:
        """The move since the last picture, or None if the pictures do not tell.

        `ground` is the last camera's down direction over its height: ray @ ground is the ground's nearness.
        """
        detail, move = flow.detail_of(grey), None
        if self.detail is not None:
            if not self._surprised and len(self.ids) >= 2 * MIN_MATCHES:
                move = self._step_near(self.detail, detail, guess)
            if move is None:
                self.plant(ground, None)
                move = self._step_far(self.detail, detail, guess)
            if move is None:
                self._keep(np.empty(0, np.intp))
        self.detail = detail
        return move

    def is_thinning(self) -> bool:
        return len(self.ids) < 0.75 * self._planted

    def plant(self, ground: Floats, focus_px: tuple[float, float] | None) -> None:
        """Tops up the corners: one in every cell between the `focus_px` columns, and fewer elsewhere."""
        if self.detail is None:
            return
        if focus_px is None:
            wanted = self._half_cells.copy()
        else:
            wanted = self._sparse_cells | ((self._cell_x_px > focus_px[0]) & (self._cell_x_px < focus_px[1]))
        column, row = (self.pixels / flow.CELL_PX).astype(np.intp).T
        cells = np.minimum(row, self._rows - 1) * self._columns + np.minimum(column, self._columns - 1)
        spare = len(cells) - int(wanted.sum())
        oldest = np.full(len(wanted), -1)
        oldest[cells[::-1]] = np.arange(len(cells))[::-1]
        kept = oldest[cells] == np.arange(len(cells))
        if spare > 0:
            kept[np.flatnonzero(kept & ~wanted[cells])[::-1][:spare]] = False
        self._keep(np.flatnonzero(kept))
        wanted[cells] = False
        corners, strong = flow.best_corners(self.detail)
        if np.count_nonzero(strong) < len(strong) // 2:
            wanted = oldest < 0  # a bare view needs every corner that it has
        pixels = corners[wanted & strong]
        spots = spots_of(self._camera, pixels)
        self.ids = np.concatenate([self.ids, self._next_id + np.arange(len(pixels))])
        self.pixels = np.concatenate([self.pixels, pixels])
        self.spots = np.concatenate([self.spots, spots])
        self.nearness = np.concatenate([self.nearness, np.maximum(ground @ rays_of(spots), _FAR_NEARNESS)])
        self.variance = np.concatenate([self.variance, np.full(len(pixels), _NEW_SD**2)])
        self._next_id += len(pixels)
        self._planted = len(self.ids)

    def rescale(self, factor: float) -> None:
        """Makes every distance `factor` times as long."""
        self.nearness = self.nearness / factor
        self.variance = self.variance / factor**2

    def _keep(self, kept: Indices) -> None:
        self.ids, self.pixels, self.spots = self.ids[kept], self.pixels.take(kept, axis=0), self.spots[kept]
        self.nearness, self.variance = self.nearness[kept], self.variance[kept]

    def _expected_px(self, move: Move) -> Pixels:
        rays = move.rotation @ rays_of(self.spots) + move.shift_m[:, None] * self.nearness
        return pixels_of(self._camera, project(rays))

    def _matches(self, pixels: Pixels, found: Indices, noise_px: float) -> Matches:
        nearness = self.nearness[found]
        variance = self.variance[found] + (_DEPTH_DRIFT * nearness + _DEPTH_DRIFT_FLOOR) ** 2
        after = spots_of(self._camera, pixels.take(found, axis=0))
        return Matches(self.spots[found], after, nearness, variance, noise_px / self._camera.fx_px)

    def _step_near(self, before: Picture, after: Picture, guess: Move) -> Move | None:
        pixels, there = flow.follow(before, after, self.pixels, self._expected_px(guess))
        found = np.flatnonzero(there)
        if len(found) < _NEAR_SHARE * len(there):
            return None
        matches = self._matches(pixels, found, _NEAR_NOISE_PX)
        fit = fit_move(matches, guess, _shift_sd_m(guess), 4)
        if np.count_nonzero(fit.inliers()) < _NEAR_SHARE * len(found):
            return None
        return self._accept(pixels, found, matches, fit)

    def _step_far(self, before: Picture, after: Picture, guess: Move) -> Move | None:
        if len(self.ids) < MIN_MATCHES:
            return None
        expected = self._expected_px(guess)
        pixels, there = flow.follow_far(before, after, self.pixels, expected)
        if np.count_nonzero(there) < 0.4 * len(there):
            right_px, down_px = flow.picture_shift_px(before, after)
            turn = rotation_about(
                np.arctan([-down_px / self._camera.fy_px, right_px / self._camera.fx_px, 0])
            )
            shifted = self._expected_px(Move(turn, np.zeros(3)))
            again, there_again = flow.follow_far(before, after, self.pixels, shifted)
            if np.count_nonzero(there_again) > np.count_nonzero(there):
                pixels, there = again, there_again
        found = np.flatnonzero(there)
        if len(found) < MIN_MATCHES:
            return None
        self._surprised = median(np.abs(pixels - expected).max(axis=1)[found].astype(float)) > _SURPRISE_PX
        matches = self._matches(pixels, found, _FAR_NOISE_PX)
        rotation = fit_rotation(matches.before, matches.after, guess.rotation, matches.noise, 3)
        guesses = [Move(rotation, np.zeros(3)), *search_moves(matches, rotation, 2)]
        fit = min((fit_move(matches, start, _shift_sd_m(start) + 0.05, 5) for start in guesses), key=Fit.cost)
        if np.count_nonzero(fit.inliers()) < max(MIN_MATCHES, _FAR_SHARE * len(found)):
            return None
        return self._accept(pixels, found, matches, fit)

    def _accept(self, pixels: Pixels, found: Indices, matches: Matches, fit: Fit) -> Move:
        held = np.flatnonzero(np.abs(fit.stray) < _LOST_PX / (matches.noise * self._camera.fx_px))
        kept = found[held]
        self.ids, self.pixels, self.spots = self.ids[kept], pixels.take(kept, axis=0), matches.after[held]
        self.nearness = np.minimum(fit.nearness[held], 4.0)
        self.variance = np.minimum(np.where(fit.inliers(), fit.variance, np.inf)[held], _NEW_SD**2)
        return fit.move


def _shift_sd_m(guess: Move) -> float:
    return 0.01 + 0.5 * length(guess.shift_m)
