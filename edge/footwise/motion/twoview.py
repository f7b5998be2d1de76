"""The camera's motion between two views of the same points.

A point seen along `ray` at inverse depth `nearness` is next seen along `rotation @ ray + nearness * shift`.
Each point brings a belief about its nearness, however vague. That one model covers walking, pure rotation
(the shift comes out as zero) and a single plane, where the eight-point method has no unique answer.
"""

import math
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from footwise.motion.geometry import (
    Flags,
    Floats,
    Spots,
    length,
    median,
    project,
    rays_of,
    rotation_about,
    rotation_vector_rad,
    solve,
)

_CAUCHY_SCALE = 4.0  # squared standard deviations at which a point's weight has halved
_INLIER_MISFIT = 16.0  # squared standard deviations
_BELIEF_WEIGHT = 0.1
_BELIEF_MARGIN = 1.1  # a rival must fit this much better to overturn the depths learned so far
_CLIMB_COST = 0.4  # a point; walking over a plane looks just like sinking past a wall, but is likelier
_BOB_M = 0.02
_LENS_ERROR = 0.025  # share of a turn that distortion and a rolling shutter may leave unexplained
_MIN_TURN_RAD = math.radians(2)
_MAX_BEND = 0.85  # at 1 the flow is that of stepping sideways along a wall
_CONVINCING_COST = 0.4  # a point; the believed depths then need no rival
_ONWARD = 0.85  # cosine; travel this near the axis has no twin
_SEARCH_POINTS = 80
_SEARCH_DIRECTIONS = 48
_STIFF_SHIFT = np.diag([0.0, 0.0, 0.0, 1.0, 1.0, 1.0])
_STIFF_TURN = np.diag([1e-6, 1e-6, 1e-6, 0.0, 0.0, 0.0])


@dataclass(frozen=True, slots=True)
class Matches:
    before: Spots
    after: Spots
    nearness: Floats  # believed inverse depth in the first view, 1/m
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
        return Move(later.rotation @ self.rotation, later.rotation @ self.shift_m + later.shift_m)

    def since(self, earlier: "Move") -> "Move":
        """What remains of this move after `earlier`, which began from the same view."""
        rotation = self.rotation @ earlier.rotation.T
        return Move(rotation, self.shift_m - rotation @ earlier.shift_m)

    def carry(self, rays: Floats, nearness: Floats) -> Spots:
        return project(self.rotation @ rays + self.shift_m[:, None] * nearness)


STILL = Move(np.eye(3), np.zeros(3))


@dataclass(frozen=True, slots=True)
class Fit:
    move: Move
    nearness: Floats  # in the second view, with the belief and this match combined
    variance: Floats
    stray: Floats  # signed distance from the epipolar line, in units of the noise
    misfit: Floats  # squared standard deviations from what the move and the belief predict

    behind: Floats  # how far past infinity the match would put the point, in the same units

    def inliers(self) -> Flags:
        return self.misfit < _INLIER_MISFIT

    def cost(self) -> float:
        """How badly the geometry fits, with little regard to the beliefs, which may be what is wrong."""
        geometric = self.stray**2 + self.behind**2
        misfit = geometric + _BELIEF_WEIGHT * (self.misfit - geometric)
        return float(np.log1p(np.minimum(misfit, _INLIER_MISFIT)).sum())


def _turn_flow(spots: Spots, out: Spots) -> None:
    """How spots move for a small rotation about x, y and z, written to three rows."""
    out[0] = -1j - spots * spots.imag
    out[1] = 1 + spots * spots.real
    out[2] = 1j * spots


def fit_rotation(before: Spots, after: Spots, rotation: Floats, noise: float, rounds: int = 4) -> Floats:
    """The pure rotation that most of the matches agree on, refined from a guess."""
    rays, flows = rays_of(before), np.empty((3, len(before)), np.complex128)
    _turn_flow(after, flows)
    for _ in range(rounds):
        error = after - project(rotation @ rays)
        squared = np.abs(error) ** 2
        weighted = flows.conj() / (squared + max(0.5 * median(squared), noise * noise))
        rotation = rotation_about(solve((weighted @ flows.T).real, (weighted @ error).real)) @ rotation
    return rotation


def is_only_a_turn(matches: Matches, rotation: Floats) -> bool:
    """Whether a turn explains the matches, given that the field of view may be a guess.

    A wrong focal length bends a turn's flow in a way that would otherwise pass for travel.
    """
    after = matches.after
    flows = np.empty((5, len(after)), np.complex128)
    _turn_flow(after, flows)
    rotation = fit_rotation(matches.before, after, rotation, matches.noise, 2)
    about_x, about_y, _ = rotation_vector_rad(rotation).tolist()
    turn_rad = math.hypot(about_x, about_y)
    if turn_rad < _MIN_TURN_RAD:
        return False
    flows[3] = after * (about_y * after.real - about_x * after.imag)
    flows[4] = after - project(rotation @ rays_of(matches.before))
    trust = np.ones(len(after))
    for _ in range(2):
        normal = (flows[:4] * trust).view(np.float64) @ flows.view(np.float64).T
        step = solve(normal[:, :4] + 1e-9 * np.eye(4), normal[:, 4])
        error = np.abs(flows[4] - step @ flows[:4])
        trust = 1 / (1 + (error / (2 * median(error) + 1e-9)) ** 2)
    allowed = 2 * matches.noise + _LENS_ERROR * turn_rad
    return bool(abs(step[3]) < _MAX_BEND and np.count_nonzero(error < allowed) > 0.75 * len(error))


def nudge_move(
    guess: Move, expected: Spots, seen: Spots, nearness: Floats, noise: float, shift_sd_m: float
) -> tuple[Move, Flags]:
    """A quick linear correction of a close guess, from points of known depth, and which points agree."""
    flows = np.empty((7, len(seen)), np.complex128)
    _turn_flow(seen, flows)
    flows[3], flows[4], flows[5], flows[6] = nearness, 1j * nearness, -seen * nearness, seen - expected
    flat, stiffness = flows.view(np.float64), _STIFF_SHIFT * (noise / shift_sd_m) ** 2 + _STIFF_TURN
    # Most of the guess's error is a turn, which moves every point alike.
    squared = np.abs(flows[6] - complex(median(flows[6].real), median(flows[6].imag))) ** 2
    for _ in range(2):
        trust = 1 / (1 + squared / max(4 * median(squared), 4 * noise * noise))
        normal = (flows[:6] * (trust * trust)).view(np.float64) @ flat.T
        step = solve(normal[:, :6] + stiffness, normal[:, 6])
        squared = np.abs(flows[6] - step @ flows[:6]) ** 2
    return guess.then(Move(rotation_about(step[:3]), step[3:])), squared < _INLIER_MISFIT * noise * noise


def fit_move(matches: Matches, guess: Move, shift_sd_m: float, rounds: int) -> Fit:
    """Robust Gauss-Newton from a guess, with every point's depth eliminated."""
    after, belief, variance = matches.after, matches.nearness, matches.variance
    rays, noise2 = rays_of(matches.before), matches.noise**2
    rotation, shift = guess.rotation, guess.shift_m
    flows = np.zeros((7, len(after)), np.complex128)
    _turn_flow(after, flows)
    flows[3], flows[4], flows[5] = 1, 1j, -after
    weights = np.empty((len(after), 2))
    stiffness = _STIFF_SHIFT / shift_sd_m**2 + _STIFF_TURN
    settled = False
    for done in range(rounds + 1):
        turned = rotation @ rays
        epipolar = complex(shift[0] + 1e-9, shift[1]) - after * shift[2]
        reach = np.abs(epipolar)
        onto_epipolar = epipolar.conj() / reach
        reach /= turned[2]
        parallax = (after - project(turned)) * onto_epipolar
        along = parallax.real - belief * reach
        spread = noise2 + variance * reach * reach
        nearness = belief + along * reach * variance / spread
        # Nothing lies beyond infinity, however vague the belief.
        behind = np.minimum(nearness, 0.0) * reach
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
        rows[3:6].imag *= np.maximum(nearness, 0.0)
        rows[6].real, rows[6].imag = along, parallax.imag
        flat = rows.view(np.float64)
        normal = (flat[:6] * weights.ravel()) @ flat.T
        normal[3:, 6] += (guess.shift_m - shift) / shift_sd_m**2
        step = solve(normal[:, :6] + stiffness, normal[:, 6])
        rotation, shift = rotation_about(step[:3]) @ rotation, shift + step[3:]
        settled = scale == _CAUCHY_SCALE and length(step[:3]) < 0.5 * matches.noise
    nearness = np.maximum(nearness, 0.0)
    closer = 1 / np.maximum(turned[2] + nearness * shift[2], 0.3)
    variance = variance * noise2 / spread * closer**4
    return Fit(
        Move(rotation, shift),
        nearness * closer,
        variance,
        parallax.imag / matches.noise,
        misfit,
        behind / matches.noise,
    )


def mirror_twin(fit: Fit) -> Move:
    """Sideways travel looks almost the same as the opposite travel with a turn and near and far swapped."""
    right_m, down_m, ahead_m = fit.move.shift_m.tolist()
    turn_rad = 2 * median(fit.nearness) * np.array([-down_m, right_m, 0.0])
    return Move(rotation_about(turn_rad) @ fit.move.rotation, np.array([-right_m, -down_m, ahead_m]))


def _hemisphere(count: int) -> Floats:
    forward = (np.arange(count) + 0.5) / count
    around = np.arange(count) * math.pi * (3 - math.sqrt(5))
    sideways = np.sqrt(1 - forward**2)
    return np.column_stack([sideways * np.cos(around), sideways * np.sin(around), forward])


_DIRECTIONS = _hemisphere(_SEARCH_DIRECTIONS)


def search_move(matches: Matches, rotation: Floats) -> Move:
    """A guess for `fit_move` when there is no good one: the best of all directions of travel.

    For a given direction the rotation is linear in the flow across the epipolar lines (Bruss and Horn).
    """
    sample = slice(None, None, 1 + len(matches.after) // _SEARCH_POINTS)
    after = matches.after[sample]
    flows = np.empty((4, len(after)), np.complex128)
    _turn_flow(after, flows)
    flows[3] = after - project(rotation @ rays_of(matches.before[sample]))
    epipolar = (_DIRECTIONS[:, :1] + 1j * _DIRECTIONS[:, 1:2] - _DIRECTIONS[:, 2:] * after).astype(
        np.complex64
    )
    reach = np.abs(epipolar) + 1e-9
    rows = (epipolar.conj() / reach)[:, None] * flows.astype(np.complex64)
    across = np.ascontiguousarray(rows.imag)
    mix = np.zeros((_SEARCH_DIRECTIONS, 1, 4), np.float32)
    mix[:, 0, 3] = 1
    tolerance2 = (3 * matches.noise) ** 2
    squared = np.broadcast_to(np.abs(flows[3]).astype(np.float32) ** 2, (_SEARCH_DIRECTIONS, 1, len(after)))
    for widening in (1 + median(np.abs(flows[3])) ** 2 / tolerance2, 4.0, 1.0):
        trust = 1 / (1 + squared / (widening * tolerance2))
        normal = (across[:, :3] * (trust * trust)) @ across.transpose(0, 2, 1)
        damped = normal[:, :, :3] + np.float32(1e-4) * np.eye(3, dtype=np.float32)
        mix[:, 0, :3] = -np.linalg.solve(damped, normal[:, :, 3:])[:, :, 0]
        squared = (mix @ across) ** 2
    along = (mix @ rows.real)[:, 0]
    sign = np.where(np.sign(along).sum(axis=1, keepdims=True) < 0, np.float32(-1), np.float32(1))
    along *= sign
    costs = np.log1p(np.minimum((squared[:, 0] + np.minimum(along, 0) ** 2) / tolerance2, 9)).sum(axis=1)
    best = int(costs.argmin())
    distance_m = median(along[best] / reach[best]) / max(median(matches.nearness), 0.02)
    turn = rotation_about(-mix[best, 0, :3].astype(np.float64))
    return Move(turn @ rotation, _DIRECTIONS[best] * sign[best] * distance_m)


def fit_unknown_move(matches: Matches, guess: Move, down: Floats) -> Fit:
    """The best of three explanations: the believed depths, a fresh search, and the winner's mirror twin."""
    typical, ones = max(median(matches.nearness), 0.1), np.ones(len(matches.after))
    doubted = replace(matches, variance=matches.variance + (0.2 * typical) ** 2)
    vague = replace(matches, nearness=typical * ones, variance=(1.5 * typical) ** 2 * ones)
    expected = guess.carry(rays_of(matches.before), matches.nearness)
    guess = guess.then(
        Move(fit_rotation(expected, matches.after, STILL.rotation, matches.noise, 2), STILL.shift_m)
    )

    def refined(beliefs: Matches, start: Move) -> tuple[float, Fit]:
        fit = fit_move(beliefs, start, 0.06 + 0.5 * length(start.shift_m), 5)
        climb = float(fit.move.shift_m @ down) / (length(fit.move.shift_m) + _BOB_M)
        return fit.cost() + _CLIMB_COST * len(ones) * climb * climb, fit

    believed = refined(doubted, guess)
    if believed[0] < _CONVINCING_COST * len(ones):
        return believed[1]
    fresh = refined(vague, search_move(vague, guess.rotation))
    best = min(believed, fresh, key=itemgetter(0))[1]
    if abs(best.move.shift_m[2]) < _ONWARD * length(best.move.shift_m):
        fresh = min(fresh, refined(vague, mirror_twin(best)), key=itemgetter(0))
    rival_cost, rival = fresh
    return believed[1] if believed[0] < _BELIEF_MARGIN * rival_cost + 0.05 * len(ones) else rival
