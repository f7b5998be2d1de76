"""The camera's motion from frame to frame, with as little work as each frame allows.

Every corner is followed from one key frame to the next. A frame in between gets only a glance at a few
corners of known depth, and a frame that moved further than expected gets a search.
"""

import math

import numpy as np

from footwise.camera import Camera
from footwise.motion import flow
from footwise.motion.corners import NEW_SD, TrackedCorners
from footwise.motion.focal import FocalLength
from footwise.motion.geometry import (
    Flags,
    Floats,
    Indices,
    Pixels,
    length,
    median,
    pixels_of,
    points_of,
    rays_of,
    rotation_about,
)
from footwise.motion.search import fit_unknown_move, is_too_steep
from footwise.motion.twoview import (
    STILL,
    Fit,
    Matches,
    Move,
    fit_move,
    fit_rotation,
    is_only_a_turn,
    nudge_move,
)
from footwise.records import Picture

MIN_MATCHES = 10
_GLANCE_TURN_COS = 0.9975  # 4 degrees from the key, patches begin to change shape
_GLANCE_NOISE_PX = 0.4
_NEAR_NOISE_PX = 0.2
_FAR_NOISE_PX = 0.3
_NEAR_SHARE = 0.55  # of the corners must fit, or the frame gets more work
_FAR_SHARE = 0.5
_SURPRISE_PX = 4.0  # after a guess this wrong, the next frame goes straight to the search
_SHIFTED_PX = 6.0
_LOST_PX = 2.5  # from its epipolar line between two keys: the corner has slipped
_SIDESTEP_M = 0.03  # this much straight to one side is more often a turn misread
_AT_REST_M = 0.015
_GRAIN_RANGE = (2.0, 7.0)  # grey levels between a patch and its match, which sets what counts as a corner
_DEPTH_DRIFT = 0.08  # share of its inverse depth that a corner may change by between keys
_DEPTH_DRIFT_FLOOR = 0.015  # 1/m
_MAX_INVERSE_DEPTH = 4.0  # 1/m


class Odometry:
    """Give `step` each picture in turn. `corners` and `detail` belong to the latest key frame."""

    def __init__(self, camera: Camera, lens_is_fixed: bool = False) -> None:
        self.camera = camera
        self.focal_length = FocalLength(camera, lens_is_fixed)
        self._surprised = True  # the wearer may already be walking
        self._grain = 3.0
        self._since_key = STILL
        self._grey = self._key_grey = np.empty((0, 0), np.uint8)
        self._landmarks: tuple[Picture, Pixels, Floats, Floats] | None = None
        self.had_to_search = False  # at the last step
        self.corners = TrackedCorners(camera)
        self.detail: Picture | None = None

    @property
    def grey(self) -> Picture:
        return self._grey

    @property
    def at_key(self) -> bool:
        return self._grey is self._key_grey

    def step(self, grey: Picture, guess: Move, ground: Floats, as_key: bool) -> Move | None:
        """The move since the last picture, or None if the pictures do not tell.

        `ground` is the plane that new corners are taken to lie on, as `footwise.motion.ground` defines it.
        """
        before, self._grey = self._since_key, grey.copy()
        self._since_key, self.had_to_search = before.then(guess), False
        if not (as_key or self._surprised) and (move := self._glance()):
            self._since_key = move
        else:
            move = self._new_key(ground)
        return move and move.since(before)

    def make_key(self, ground: Floats) -> Move | None:
        """Makes the latest picture a key frame, and returns the correction to the glance at it."""
        glanced = self._since_key
        move = self._new_key(ground)
        return move and move.since(glanced)

    def replenish(self, ground: Floats, dense: Flags | None) -> None:
        if self.detail is not None:
            self.corners.replenish(self.detail, self._grain, ground, dense)

    def rescale(self, factor: float) -> None:
        self.corners.rescale(factor)
        self._landmarks = None

    def forget_depths(self, ground: Floats) -> None:
        self.corners.forget_depths(ground)
        self._landmarks = None

    def fuse_ground(self, ground: Floats) -> None:
        self.corners.fuse_ground(ground)
        self._landmarks = None

    def _glance(self) -> Move | None:
        guess, corners = self._since_key, self.corners
        if len(corners) < 2 * MIN_MATCHES or guess.rotation[2, 2] < _GLANCE_TURN_COS:
            return None
        if self._landmarks is None:
            chosen = corners.landmarks()
            rays = rays_of(corners.points[chosen])
            self._landmarks = (
                flow.halved(self._key_grey),
                corners.pixels[chosen],
                rays,
                corners.inverse_depth[chosen],
            )
        key, pixels, rays, inverse_depth = self._landmarks
        expected = guess.carry(rays, inverse_depth)
        pixels, there = flow.follow_roughly(
            key, flow.halved(self._grey), pixels, pixels_of(self.camera, expected)
        )
        found = there.nonzero()[0]
        if len(found) < max(MIN_MATCHES, _NEAR_SHARE * len(there)):
            return None
        seen, noise = points_of(self.camera, pixels)[found], _GLANCE_NOISE_PX / self.camera.fx_px
        shift_sd_m = 0.001 + 0.2 * length(guess.shift_m)
        move, agree = nudge_move(guess, expected[found], seen, inverse_depth[found], noise, shift_sd_m)
        return move if np.count_nonzero(agree) > _NEAR_SHARE * len(there) else None

    def _new_key(self, ground: Floats) -> Move | None:
        detail, move = flow.detail_of(self._grey), None
        if self.detail is not None:
            if not self._surprised and len(self.corners) >= 2 * MIN_MATCHES:
                move = self._follow_near(self.detail, detail, ground)
            if move is None:
                if self.corners.is_thinning():
                    self.replenish(ground, None)
                move, self.had_to_search = self._follow_far(self.detail, detail, ground), True
            if move is None:
                self.corners.keep(np.empty(0, np.intp))
                self._surprised = True
        if self.focal_length.camera is not self.camera:
            self.camera = self.focal_length.camera
            self.corners.use_camera(self.camera)
        self.detail, self._key_grey, self._since_key, self._landmarks = detail, self._grey, STILL, None
        return move

    def _expected_px(self, move: Move) -> Pixels:
        return pixels_of(self.camera, move.carry(rays_of(self.corners.points), self.corners.inverse_depth))

    def _matches(self, pixels: Pixels, found: Indices, noise_px: float) -> Matches:
        inverse_depth = self.corners.inverse_depth[found]
        variance = self.corners.variance[found] + (_DEPTH_DRIFT * inverse_depth + _DEPTH_DRIFT_FLOOR) ** 2
        after = points_of(self.camera, pixels.take(found, axis=0))
        return Matches(
            self.corners.points[found],
            after,
            inverse_depth,
            variance,
            noise_px / self.camera.fx_px,
            self.corners.weights(found),
        )

    def _follow_near(self, before: Picture, after: Picture, ground: Floats) -> Move | None:
        guess = self._since_key
        levels = 1 if length(guess.shift_m) > _AT_REST_M else 2  # nothing predicts someone who approaches
        pixels, there, change = flow.follow(
            before, after, self.corners.pixels, self._expected_px(guess), levels
        )
        found = there.nonzero()[0]
        on_people = self.corners.on_people()
        if len(found) < MIN_MATCHES or not _is_enough(there, on_people, _NEAR_SHARE):
            return None
        matches = self._matches(pixels, found, _NEAR_NOISE_PX)
        fit = fit_move(matches, guess, 0.04 + 0.5 * length(guess.shift_m), 4)
        if not _is_enough(fit.inliers(), on_people[found], _NEAR_SHARE) or is_too_steep(fit.move, ground):
            return None
        if abs(fit.move.shift_m[0]) > max(0.7 * length(fit.move.shift_m), _SIDESTEP_M):
            turn = fit_rotation(matches.before, matches.after, guess.rotation, matches.noise, 3)
            if is_only_a_turn(matches, turn):
                fit = fit_move(matches, Move(turn, STILL.shift_m), _SIDESTEP_M, 0)
        grain = float(np.sort(change[found])[len(found) // 6])
        self._grain += 0.3 * (min(max(grain, _GRAIN_RANGE[0]), _GRAIN_RANGE[1]) - self._grain)
        return self._accept(pixels, found, matches, fit)

    def _follow_far(self, before: Picture, after: Picture, ground: Floats) -> Move | None:
        """Tries the expected move, and the same with its turn put right by the picture's overall shift."""
        if len(self.corners) < MIN_MATCHES:
            return None
        guesses, start_px = [self._since_key], self.corners.pixels
        shift_px, is_distinct = flow.picture_shift_px(before, after)
        expected_px = self._expected_px(self._since_key)
        right_px, down_px = shift_px - (expected_px - start_px).mean(axis=0)
        if math.hypot(right_px, down_px) > _SHIFTED_PX:
            turn_rad = np.arctan([-down_px / self.camera.fy_px, right_px / self.camera.fx_px, 0])
            guesses.insert(
                0 if is_distinct else 1, self._since_key.then(Move(rotation_about(turn_rad), STILL.shift_m))
            )
        for guess in guesses:
            pixels, there = flow.follow_far(before, after, start_px, self._expected_px(guess))
            found = there.nonzero()[0]
            if len(found) < MIN_MATCHES:
                continue
            matches = self._matches(pixels, found, _FAR_NOISE_PX)
            fit = fit_unknown_move(matches, guess, ground)
            if _is_enough(fit.inliers(), self.corners.on_people()[found], _FAR_SHARE):
                missed_px = np.abs(pixels - expected_px).max(axis=1)[found]
                self._surprised = median(missed_px.astype(np.float64)) > _SURPRISE_PX
                return self._accept(pixels, found, matches, fit)
        return None

    def _accept(self, pixels: Pixels, found: Indices, matches: Matches, fit: Fit) -> Move:
        corners = self.corners
        self.focal_length.learn(fit)
        # At rest there are no epipolar lines, and a corner that moves may be someone approaching.
        lost_px = _LOST_PX if length(fit.move.shift_m) > _AT_REST_M else 4 * _LOST_PX
        held = (np.abs(fit.stray) < lost_px / (matches.noise * self.camera.fx_px)).nonzero()[0]
        corners.pixels = pixels
        corners.keep(found[held])
        corners.points = matches.after[held]
        corners.inverse_depth = np.minimum(fit.inverse_depth[held], _MAX_INVERSE_DEPTH)
        corners.variance = np.minimum(np.where(fit.inliers(), fit.variance, np.inf)[held], NEW_SD**2)
        return fit.move


def _is_enough(agree: Flags, on_people: Flags, share: float) -> bool:
    """Whether enough corners agree. Those on people are not expected to."""
    return bool(np.count_nonzero(agree) >= max(MIN_MATCHES, share * np.count_nonzero(agree | ~on_people)))
