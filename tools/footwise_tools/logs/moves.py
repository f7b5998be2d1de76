"""What a walker did next, read from their track. The axes are those of `footwise.pose`."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from footwise.pose import wrap_deg

Floats = NDArray[np.float64]

AHEAD_S = 2.0  # a stop means contact within about this long
STRAIGHT_DEG = 8.0
WALKING_MPS = 0.4
SAMPLES_AHEAD = 5
_PAST_IT_S = 3.0  # someone who slows for a thing has not yet halted after AHEAD_S
_STEEPEST = 0.12  # rise over run, against the track as a whole; steeper is stairs
_STRIDE_S = 1.0  # two steps, over which sway cancels
_BATCH = 4096  # moments at a time, so that memory does not grow with the walk
_RECKONED_EVERY_S = 0.2
_LONGEST_GUESS_S = 0.5  # without a speed or a turn rate; then the track breaks


class NextMove(IntEnum):
    UNKNOWN = 0
    STRAIGHT = 1
    LEFT = 2
    RIGHT = 3
    HALTED = 4  # or was standing already
    CLIMBED = 5  # up or down


@dataclass(frozen=True, slots=True)
class Track:
    """An unbroken stretch of a walk."""

    t_s: Floats
    positions_m: Floats

    def at(self, t_s: Floats) -> Floats:
        return np.stack([np.interp(t_s, self.t_s, axis) for axis in self.positions_m.T], axis=-1)


def bearing_deg(vectors: Floats) -> Floats:
    return np.asarray(np.degrees(np.arctan2(vectors[..., 0], vectors[..., 2])))


def read_moves(places_m: Floats, strides_m: Floats, ahead_s: float) -> tuple[NDArray[np.int_], Floats]:
    """Each move and its turn, from SAMPLES_AHEAD places over the next `ahead_s` and the last stride."""
    way_m = places_m[..., -1, :] - places_m[..., 0, :]
    step_s = ahead_s / (SAMPLES_AHEAD - 1)
    slowest_mps = np.linalg.norm(np.diff(places_m, axis=-2), axis=-1).min(axis=-1) / step_s
    turn_deg = wrap_deg(bearing_deg(way_m) - bearing_deg(strides_m))
    return _move_of(slowest_mps, way_m, turn_deg), turn_deg


def _move_of(speed_mps: Floats, way_m: Floats, turn_deg: Floats) -> NDArray[np.int_]:
    cases = {
        NextMove.HALTED: speed_mps < WALKING_MPS,
        NextMove.CLIMBED: np.abs(way_m[..., 1]) > _STEEPEST * np.hypot(way_m[..., 0], way_m[..., 2]),
        NextMove.LEFT: turn_deg < -STRAIGHT_DEG,
        NextMove.RIGHT: turn_deg > STRAIGHT_DEG,
    }
    return np.select(list(cases.values()), list(cases), NextMove.STRAIGHT)


def moves_after(tracks: Sequence[Track], t_s: Floats, ahead_s: float = AHEAD_S) -> NDArray[np.int_]:
    """The move after each of these times, which are in order."""
    moves = np.full(len(t_s), NextMove.UNKNOWN, np.int_)
    for track in tracks:
        first, end = np.searchsorted(t_s, (track.t_s[0], track.t_s[-1] - ahead_s))
        for start in range(first, end, _BATCH):
            known = slice(start, min(start + _BATCH, end))
            places_m = track.at(t_s[known, None] + np.linspace(0, ahead_s, SAMPLES_AHEAD))
            stride_ends_s = np.maximum(t_s[known], track.t_s[0] + _STRIDE_S)
            strides_m = track.at(stride_ends_s) - track.at(stride_ends_s - _STRIDE_S)
            moves[known] = read_moves(places_m, strides_m, ahead_s)[0]
    return moves


def moves_at(tracks: Sequence[Track], t_s: Floats) -> NDArray[np.int_]:
    """What the walker was doing at each of these times, from as much of the track before as after."""
    moves = np.full(len(t_s), NextMove.UNKNOWN, np.int_)
    for track in tracks:
        known = slice(*np.searchsorted(t_s, (track.t_s[0] + _STRIDE_S, track.t_s[-1] - _STRIDE_S)))
        before, step_ago, now, step_on, after = (
            track.at(t_s[known] + share * _STRIDE_S) for share in (-1, -0.25, 0, 0.25, 1)
        )
        speed_mps = np.linalg.norm(step_on - step_ago, axis=-1) / (_STRIDE_S / 2)
        turn_deg = wrap_deg(bearing_deg(after - now) - bearing_deg(now - before))
        moves[known] = _move_of(speed_mps, after - before, turn_deg)
    return moves


def sequels(tracks: Sequence[Track], t_s: Sequence[float]) -> list[NextMove]:
    """What followed a warning at each time. STRAIGHT means right through the spot and beyond it."""
    soon, later = (moves_after(tracks, np.array(t_s), ahead_s) for ahead_s in (AHEAD_S, _PAST_IT_S))
    return [NextMove(move) for move in np.where(soon == NextMove.STRAIGHT, later, soon).tolist()]


class DeadReckoning:
    """The walker's tracks by the aid's own measures of motion, which are all that a log holds."""

    def __init__(self) -> None:
        self._pieces: list[array[float]] = []  # each holds t, x and z over and over
        self._t_s = -math.inf
        self._yaw_deg = self._x_m = self._z_m = 0.0

    def add(
        self, t_s: float, yaw_dps: float | None, heading_deg: float | None, speed_mps: float | None
    ) -> None:
        if yaw_dps is None or speed_mps is None or (speed_mps and heading_deg is None):
            return
        elapsed_s, self._t_s = t_s - self._t_s, t_s
        if not 0 < elapsed_s <= _LONGEST_GUESS_S:
            self._pieces.append(array("d", (t_s, self._x_m, self._z_m)))
            return
        self._yaw_deg += yaw_dps * elapsed_s
        bearing = math.radians(self._yaw_deg + (heading_deg or 0.0))
        self._x_m += speed_mps * elapsed_s * math.sin(bearing)
        self._z_m += speed_mps * elapsed_s * math.cos(bearing)
        if t_s - self._pieces[-1][-3] >= _RECKONED_EVERY_S:
            self._pieces[-1].extend((t_s, self._x_m, self._z_m))

    def tracks(self) -> list[Track]:
        columns = (np.reshape(piece, (-1, 3)).T for piece in self._pieces)
        return [Track(t_s, np.column_stack([x_m, 0 * x_m, z_m])) for t_s, x_m, z_m in columns]
