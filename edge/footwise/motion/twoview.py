"""The camera's motion between two views of the same points.

A point seen along `ray` is next seen along `rotation @ ray + inverse_depth * shift`. Each point brings a
belief about its inverse depth, however vague. That one model covers walking, pure rotation (the shift comes
out as zero) and a single plane, where the eight-point method has no unique answer.
"""

import math
from dataclasses import dataclass

import numpy as np

from footwise.motion.geometry import (
    Flags,
    Floats,
    PlanePoints,
    length,
    median,
    project,
    rays_of,
    rotation_about,
    rotation_vector_rad,
    solve,
)

BEND, SHEAR = 6, 7  # what a wrong focal length and a rolling shutter add to the flow
_CAUCHY_SCALE = 4.0  # squared standard deviations at which a point's weight has halved
_INLIER_MISFIT = 16.0  # squared standard deviations
_CLOSE_SHARE = 0.9  # of the points within the noise, and a second round would change little
_BELIEF_WEIGHT = 0.1
_LENS_ERROR = 0.025  # share of a turn that distortion and a rolling shutter may leave unexplained
_MIN_TURN_RAD = math.radians(2)
_MAX_BEND = 0.85  # at 1 the flow is that of stepping sideways along a wall
_STIFF_SHIFT = np.diag([0.0, 0.0, 0.0, 1.0, 1.0, 1.0])
_STIFF_TURN = np.diag([1e-6, 1e-6, 1e-6, 0.0, 0.0, 0.0])


@dataclass(frozen=True, slots=True)
class Matches:
    before: PlanePoints
    after: PlanePoints
    inverse_depth: Floats  # believed inverse depth in the first view, 1/m
    variance: Floats  # of that belief
    noise: float  # of a match, on the plane z = 1
    weight: Floats | float = 1.0


@dataclass(frozen=True, slots=True)
class Move:
    """Takes a point from the first camera's axes to the second's."""

    rotation: Floats
    shift_m: Floats

    def travel_m(self) -> Floats:
        """Where the camera went, in the second camera's axes."""
        return -self.shift_m

    def then(self, later: "Move") -> "Move":
        return Move(later.rotation.dot(self.rotation), later.rotation.dot(self.shift_m) + later.shift_m)

    def since(self, earlier: "Move") -> "Move":
        """What remains of this move after `earlier`, which began from the same view."""
        rotation = self.rotation.dot(earlier.rotation.T)
        return Move(rotation, self.shift_m - rotation.dot(earlier.shift_m))

    def carry(self, rays: Floats, inverse_depth: Floats) -> PlanePoints:
        return project(self.rotation.dot(rays) + self.shift_m[:, None] * inverse_depth)


STILL = Move(np.eye(3), np.zeros(3))


@dataclass(frozen=True, slots=True)
class Fit:
    move: Move
    inverse_depth: Floats  # in the second view, with the belief and this match combined
    variance: Floats
    stray: Floats  # signed distance from the epipolar line, in units of the noise
    misfit: Floats  # squared standard deviations from what the move and the belief predict
    behind: Floats  # how far past infinity the match would put the point, in the same units
    normal: Floats | None  # 8 x 9 normal equations: turn, shift, BEND and SHEAR, then their right-hand side

    def inliers(self) -> Flags:
        return self.misfit < _INLIER_MISFIT

    def lens_error(self, which: int) -> tuple[float, float]:
        """How much BEND or SHEAR the matches hold, and its variance, which may be infinite."""
        if self.normal is None:
            return 0.0, math.inf
        covariance = solve(self.normal[:, :8], np.eye(8)[which])
        return float(covariance @ self.normal[:, 8]), float(covariance[which]) if covariance[
            which
        ] > 0 else math.inf

    def cost(self) -> float:
        """How badly the geometry fits, with little regard to the beliefs, which may be what is wrong."""
        geometric = self.stray**2 + self.behind**2
        misfit = geometric + _BELIEF_WEIGHT * (self.misfit - geometric)
        return float(np.log1p(np.minimum(misfit, _INLIER_MISFIT)).sum())

    def epipolar_cost(self, weight: Floats | float) -> float:
        """The same with no regard to them, as a weighted mean over the points."""
        costs = np.log1p(np.minimum(self.stray**2 + self.behind**2, _INLIER_MISFIT))
        return float(np.mean(costs * weight) / np.mean(weight))


def turn_flow(points: PlanePoints, out: PlanePoints) -> None:
    """How points move for a small rotation about x, y and z, written to three rows."""
    out[0] = -1j - points * points.imag
    out[1] = 1 + points * points.real
    out[2] = 1j * points


def lens_bend(points: PlanePoints, rotation: Floats) -> PlanePoints:
    """The part of a turn's flow that grows towards the picture's edges. A wrong focal length rescales it."""
    return np.asarray(points * (rotation[0, 2] * points.real + rotation[1, 2] * points.imag))


def fit_rotation(
    before: PlanePoints, after: PlanePoints, rotation: Floats, noise: float, rounds: int = 4
) -> Floats:
    """The pure rotation that most of the matches agree on, refined from a guess."""
    rays, flows = rays_of(before), np.empty((3, len(before)), np.complex128)
    turn_flow(after, flows)
    for _ in range(rounds):
        error = after - project(rotation.dot(rays))
        squared = np.abs(error) ** 2
        weighted = flows.conj() / (squared + max(0.5 * median(squared), noise * noise))
        rotation = rotation_about(solve((weighted.dot(flows.T)).real, (weighted.dot(error)).real)).dot(
            rotation
        )
    return rotation


def is_only_a_turn(matches: Matches, rotation: Floats) -> bool:
    """Whether a turn explains the matches, given that the field of view may be a guess.

    A wrong focal length bends a turn's flow in a way that would otherwise pass for travel.
    """
    after = matches.after
    flows = np.empty((5, len(after)), np.complex128)
    turn_flow(after, flows)
    rotation = fit_rotation(matches.before, after, rotation, matches.noise, 2)
    about_x, about_y, _ = rotation_vector_rad(rotation).tolist()
    turn_rad = math.hypot(about_x, about_y)
    if turn_rad < _MIN_TURN_RAD:
        return False
    flows[3] = lens_bend(after, rotation)
    flows[4] = after - project(rotation.dot(rays_of(matches.before)))
    trust = np.ones(len(after))
    for _ in range(2):
        normal = (flows[:4] * trust).view(np.float64).dot(flows.view(np.float64).T)
        step = solve(normal[:, :4] + 1e-9 * np.eye(4), normal[:, 4])
        error = np.abs(flows[4] - step.dot(flows[:4]))
        trust = 1 / (1 + (error / (2 * median(error) + 1e-9)) ** 2)
    allowed = 2 * matches.noise + _LENS_ERROR * turn_rad
    return bool(abs(step[3]) < _MAX_BEND and np.count_nonzero(error < allowed) > 0.75 * len(error))


def nudge_move(
    guess: Move,
    expected: PlanePoints,
    seen: PlanePoints,
    inverse_depth: Floats,
    noise: float,
    shift_sd_m: float,
) -> tuple[Move, Flags]:
    """A quick linear correction of a close guess, from points of known depth, and which points agree."""
    flows = np.empty((7, len(seen)), np.complex128)
    turn_flow(seen, flows)
    flows[3], flows[4], flows[5], flows[6] = (
        inverse_depth,
        1j * inverse_depth,
        -seen * inverse_depth,
        seen - expected,
    )
    flat, stiffness = flows.view(np.float64), _STIFF_SHIFT * (noise / shift_sd_m) ** 2 + _STIFF_TURN
    # Most of the guess's error is a turn, which moves every point alike.
    squared = np.abs(flows[6] - complex(median(flows[6].real), median(flows[6].imag))) ** 2
    for _ in range(2):
        trust = 1 / (1 + squared / max(4 * median(squared), 4 * noise * noise))
        normal = (flows[:6] * (trust * trust)).view(np.float64).dot(flat.T)
        step = solve(normal[:, :6] + stiffness, normal[:, 6])
        squared = np.abs(flows[6] - step.dot(flows[:6])) ** 2
        if np.count_nonzero(squared < noise * noise) > _CLOSE_SHARE * len(seen):
            break
    return guess.then(Move(rotation_about(step[:3]), step[3:])), squared < _INLIER_MISFIT * noise * noise


def fit_move(matches: Matches, guess: Move, shift_sd_m: float, rounds: int) -> Fit:
    """Robust Gauss-Newton from a guess, with every point's depth eliminated."""
    after, belief, variance = matches.after, matches.inverse_depth, matches.variance
    rays, noise2 = rays_of(matches.before), matches.noise**2
    rotation, shift = guess.rotation, guess.shift_m
    flows = np.zeros((9, len(after)), np.complex128)
    turn_flow(after, flows)
    flows[3], flows[4], flows[5] = 1, 1j, -after
    flows[BEND], flows[SHEAR] = lens_bend(after, rotation), after.imag
    weights = np.empty((len(after), 2))
    stiffness = _STIFF_SHIFT / shift_sd_m**2 + _STIFF_TURN
    normal, settled = None, False
    for done in range(rounds + 1):
        turned = rotation.dot(rays)
        epipolar = complex(shift[0] + 1e-9, shift[1]) - after * shift[2]
        reach = np.abs(epipolar)
        onto_epipolar = epipolar.conj() / reach
        reach /= turned[2]
        parallax = (after - project(turned)) * onto_epipolar
        along = parallax.real - belief * reach
        spread = noise2 + variance * reach * reach
        inverse_depth = belief + along * reach * variance / spread
        # Nothing lies beyond infinity, however vague the belief.
        behind = np.minimum(inverse_depth, 0.0) * reach
        misfit = (parallax.imag**2 + behind * behind) / noise2 + along * along / spread
        if settled or done == rounds:
            break
        # Starting wide and narrowing lets a poor guess find the consensus.
        scale = max(_CAUCHY_SCALE, median(misfit))
        trust = 1 / (1 + misfit / scale)
        trust *= trust * matches.weight
        weights[:, 0], weights[:, 1] = trust / spread, trust / noise2
        rows = flows * onto_epipolar
        rows[3:6].real *= belief
        rows[3:6].imag *= np.maximum(inverse_depth, 0.0)
        rows[8].real, rows[8].imag = along, parallax.imag
        flat = rows.view(np.float64)
        normal = (flat[:8] * weights.ravel()).dot(flat.T)
        normal[:6, :6] += stiffness
        normal[BEND, BEND] += 1  # without a turn, nothing else would hold it
        normal[3:6, 8] += (guess.shift_m - shift) / shift_sd_m**2
        step = solve(normal[:6, :6], normal[:6, 8])
        rotation, shift = rotation_about(step[:3]).dot(rotation), shift + step[3:]
        settled = scale == _CAUCHY_SCALE and length(step[:3]) < 2 * matches.noise
    inverse_depth = np.maximum(inverse_depth, 0.0)
    closer = 1 / np.maximum(turned[2] + inverse_depth * shift[2], 0.3)
    variance = variance * noise2 / spread * closer**4
    return Fit(
        Move(rotation, shift),
        inverse_depth * closer,
        variance,
        parallax.imag / matches.noise,
        misfit,
        behind / matches.noise,
        normal,
    )
