"""Hindsight: where the filmer walked next was walkable, so it labels a walk that nobody has labelled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footwise.pose import wrap_deg
from footwise_tools.logs import moves
from footwise_tools.logs.moves import AHEAD_S, SAMPLES_AHEAD, STRAIGHT_DEG, NextMove, read_moves
from footwise_tools.trying.walks.scores import SETTLING_S, Shares, shares_of
from footwise_tools.trying.walks.survey.trail import Trail
from footwise_tools.trying.walks.trace import STEER, Flags, Floats, Trace


@dataclass(frozen=True, slots=True)
class Foresight:
    """What the filmer did next, for each frame of a trace. NaN where they halted, or it is not known."""

    turn_deg: Floats  # from the way that they were going to where they were 2 s later
    bearing_deg: Floats  # the same place, from the camera's axis

    @property
    def went_straight(self) -> Flags:
        return np.abs(self.turn_deg) <= STRAIGHT_DEG

    @property
    def turned(self) -> Flags:
        return np.abs(self.turn_deg) > STRAIGHT_DEG


@dataclass(frozen=True, slots=True)
class Hindsight:
    straight: Shares
    turning: Shares
    steered_with_turn: float | None  # shares of the turning time
    steered_against_turn: float | None
    aim_error_deg: float | None  # the median, over the frames in which the aid gave a way to walk
    straight_ahead_error_deg: float | None  # the same for the camera's axis


def turn_ahead_deg(trail: Trail, t_s: float, ahead_s: float) -> float:
    """How far the filmer turned in that time. NaN if they halted or climbed."""
    places_m = np.array([trail.position_m(at_s) for at_s in np.linspace(t_s, t_s + ahead_s, SAMPLES_AHEAD)])
    move, turn_deg = read_moves(places_m, trail.velocity_mps(t_s), ahead_s)
    return math.nan if move in (NextMove.HALTED, NextMove.CLIMBED) else float(turn_deg)


def foresee(trails: Sequence[Trail], t_s: Floats) -> Foresight:
    turn_deg, bearing_deg = np.full((2, len(t_s)), np.nan)
    for trail in trails:
        judged = (t_s >= max(trail.t_s[0], SETTLING_S)) & (t_s <= trail.t_s[-1] - AHEAD_S)
        for frame in np.flatnonzero(judged):
            now_s = float(t_s[frame])
            turn_deg[frame] = turn_ahead_deg(trail, now_s, AHEAD_S)
            way_deg = moves.bearing_deg(trail.position_m(now_s + AHEAD_S) - trail.position_m(now_s))
            bearing_deg[frame] = wrap_deg(
                way_deg - moves.bearing_deg(trail.rotations[trail.frame_at(now_s), :, 2])
            )
    return Foresight(turn_deg, np.where(np.isnan(turn_deg), np.nan, bearing_deg))


def score_hindsight(runs: Sequence[tuple[Trace, Foresight]]) -> Hindsight:
    turning = shares_of([(trace, seen.turned) for trace, seen in runs])

    def steered(sign: int) -> float | None:
        time_s = 0.0
        for trace, seen in runs:
            from_course_deg = trace.direction_deg - (seen.bearing_deg - seen.turn_deg)
            agrees = seen.turned & (trace.cue == STEER) & (sign * from_course_deg * seen.turn_deg > 0)
            time_s += float(trace.durations_s[agrees].sum())
        return time_s / turning.time_s if turning.time_s else None

    aimed_deg = np.concatenate([trace.steer_deg for trace, _ in runs])
    went_deg = np.concatenate([seen.bearing_deg for _, seen in runs])
    both = np.isfinite(aimed_deg + went_deg)
    return Hindsight(
        shares_of([(trace, seen.went_straight) for trace, seen in runs]),
        turning,
        steered(1),
        steered(-1),
        float(np.median(np.abs(aimed_deg - went_deg)[both])) if both.any() else None,
        float(np.median(np.abs(went_deg)[both])) if both.any() else None,
    )
