"""The move between two views when there is no good guess at it, and several moves may look alike."""

import math
from dataclasses import replace
from operator import itemgetter

import numpy as np

from footwise.motion.geometry import Floats, is_onward, length, median, project, rays_of, rotation_about
from footwise.motion.twoview import STILL, Fit, Matches, Move, fit_move, fit_rotation, turn_flow

_BELIEF_MARGIN = 1.1  # a rival must fit this much better to overturn the depths learned so far
_CLIMB_COST = 0.4  # a point; walking over a plane looks just like sinking past a wall, but is likelier
_BOB_M = 0.02
_CONVINCING_COST = 0.4  # a point; the believed depths then need no rival
_ONWARD = 0.85  # cosine; travel this near the axis has no twin
_SEARCH_POINTS = 80
_SEARCH_DIRECTIONS = 48
_STEEP = 0.6  # sine of the climb; stairs are less steep
_POOR_COST = 0.8  # a point, across its epipolar line; a right reading of a still scene costs less
_MUCH_BETTER = 0.75
_OTHER_WAY_COS = math.cos(math.radians(15))
_STEP_M = 0.1  # a first guess at the travel, where nothing better is known


def mirror_twin(fit: Fit) -> Move:
    """Sideways travel looks almost the same as the opposite travel with a turn and near and far swapped."""
    right_m, down_m, ahead_m = fit.move.shift_m.tolist()
    turn_rad = 2 * median(fit.inverse_depth) * np.array([-down_m, right_m, 0.0])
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
    turn_flow(after, flows)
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
    distance_m = median(along[best] / reach[best]) / max(median(matches.inverse_depth), 0.02)
    turn = rotation_about(-mix[best, 0, :3].astype(np.float64))
    return Move(turn @ rotation, _DIRECTIONS[best] * sign[best] * distance_m)


def _climb(move: Move, ground: Floats) -> float:
    return abs(float(move.shift_m @ ground)) / ((length(move.shift_m) + _BOB_M) * (length(ground) + 1e-9))


def is_too_steep(move: Move, ground: Floats) -> bool:
    return _climb(move, ground) > _STEEP


def fit_unknown_move(matches: Matches, guess: Move, ground: Floats) -> Fit:
    """The best explanation among the believed depths, a fresh search, and the look-alikes of the winner."""
    rays, count = rays_of(matches.before), len(matches.after)
    vague = _vague(matches)
    typical = float(vague.inverse_depth[0])
    doubted = replace(matches, variance=matches.variance + (0.2 * typical) ** 2)

    def refined(beliefs: Matches, start: Move) -> tuple[float, Fit]:
        fit = fit_move(beliefs, start, 0.06 + 0.5 * length(start.shift_m), 5)
        return fit.cost() / count + _CLIMB_COST * _climb(fit.move, ground) ** 2, fit

    guess = _aligned(matches, guess)
    believed_cost, believed = tried = refined(doubted, guess)
    if believed_cost < _CONVINCING_COST:
        return believed
    rivals = [refined(vague, search_move(vague, guess.rotation))]
    best = min(tried, *rivals, key=itemgetter(0))[1]
    if is_too_steep(best.move, ground):
        on_ground = replace(vague, inverse_depth=np.maximum(ground @ rays, 0.05))
        ahead = np.array([0.0, -ground[2], ground[1]]) / (length(ground[1:]) + 1e-9)
        rivals.append(refined(on_ground, _aligned(on_ground, Move(guess.rotation, -_STEP_M * ahead))))
    elif abs(best.move.shift_m[2]) < _ONWARD * length(best.move.shift_m):
        rivals.append(refined(vague, mirror_twin(best)))
    rival_cost, rival = min(rivals, key=itemgetter(0))
    return believed if believed_cost < _BELIEF_MARGIN * rival_cost + 0.05 else rival


def better_reading(matches: Matches, fit: Fit) -> Fit | None:
    """Another direction of travel, if it explains two views a step apart much better than `fit` does.

    From one frame to the next, a wrong direction with a turn can fit well, and its depths then keep it going.
    """
    step_m = length(fit.move.shift_m)
    if (cost := fit.epipolar_cost(matches.weight)) < _POOR_COST:
        return None
    vague = _vague(matches)
    onward = Move(fit.move.rotation, np.array([0.0, 0.0, -step_m]))
    starts = search_move(vague, fit.move.rotation), mirror_twin(fit), _aligned(vague, onward)
    rivals = (fit_move(vague, start, step_m, 5) for start in starts)
    rival_cost, rival = min(((one.epipolar_cost(matches.weight), one) for one in rivals), key=itemgetter(0))
    is_other = rival.move.shift_m @ fit.move.shift_m < _OTHER_WAY_COS * step_m * length(rival.move.shift_m)
    return (
        rival if is_other and is_onward(rival.move.travel_m()) and rival_cost < _MUCH_BETTER * cost else None
    )


def _vague(matches: Matches) -> Matches:
    count, typical = len(matches.after), max(median(matches.inverse_depth), 0.1)
    return replace(
        matches, inverse_depth=np.full(count, typical), variance=np.full(count, (1.5 * typical) ** 2)
    )


def _aligned(beliefs: Matches, start: Move) -> Move:
    """The move, with the turn that best brings its points onto their matches."""
    carried = start.carry(rays_of(beliefs.before), beliefs.inverse_depth)
    return start.then(
        Move(fit_rotation(carried, beliefs.after, STILL.rotation, beliefs.noise, 2), STILL.shift_m)
    )
