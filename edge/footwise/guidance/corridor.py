"""The corridor search: how far straight on is proven free, what ends it, and the best way round."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.cues import Reason
from footwise.mapping.grid import CELL_M, KNOWN, SURE, SUSPECTED, Grid, GroundMap, Mark, Mask, total
from footwise.motion.geometry import Floats
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg
from footwise.records import SceneClass

PROOF_S = 2.0  # "on course" and a steer need this much of the walk proven free
SOLIDS = (Reason.OBSTACLE, Reason.PERSON, Reason.HEAD_HEIGHT)  # shoulders meet these; only feet meet the rest
STEPS = (Reason.DROP, Reason.RISE)
_SURFACE_REASONS = {
    SceneClass.STAIRS: Reason.STAIRS,
    SceneClass.ROAD: Reason.ROAD,
    SceneClass.SOFT_GROUND: Reason.PATH_ENDS,
}
# How much likelier than underfoot another surface must be: never to be steered onto, suspected, and sure.
_SHUNNED_CHANGE, _SUSPECTED_CHANGE, _SURE_CHANGE = 0.25, 0.5, 0.72
_UNDERFOOT_RISES_M, _UNDERFOOT_FALLS_M = 4.0, 1.5  # walked, before a new surface has become the path
_FEET_M = 0.15  # either side
_NEAREST_M = 0.3
_LEVEL_GAP_CELLS = 6  # a shorter stretch of plain ground hides no drop
_STEP_REACH = np.ones((5, 21), np.uint8)  # a step may run on for a metre past what was found of it
_NARROWING, _NARROWS_FROM_M = 0.05, 1.5

_ROWS, _SIDE = 85, 40  # the window that is searched, in cells ahead and to each side
_UNDERFOOT, _AT_HAND = np.s_[:5, _SIDE - 3 : _SIDE + 4], np.s_[:30, _SIDE - 10 : _SIDE + 11]
_RANGES_M = np.arange(_NEAREST_M, 8.0, CELL_M)
_TURNS_DEG = np.arange(-50, 50.1, 2.5)
_RAY_COLUMNS = np.rint(_SIDE + np.outer(np.sin(np.radians(_TURNS_DEG)), _RANGES_M) / CELL_M).astype(np.intp)
_RAY_ROWS = np.rint(np.outer(np.cos(np.radians(_TURNS_DEG)), _RANGES_M) / CELL_M).astype(np.intp)
_RAY_CELLS = _RAY_ROWS * (2 * _SIDE + 1) + _RAY_COLUMNS.clip(0, 2 * _SIDE)
_STEP_ASIDE_ROWS = 7  # someone on doubtful ground must cross a little of it to leave it
_LEADS_PAST_M = 0.8  # beyond the thing, or the way only runs along its face
_SIDESTEP_M = 1.0
_LEADS_OUT = 0.12  # from inside a margin, a way is open if it gains this much room for each metre
_COMFORT_M = 0.6  # more room than this is no better
_WORTH_LENGTH_M = 3.0  # past the thing
_ROADWARD_COST_M = 5.0  # for a turn towards a side that is all road
_TURN_COST_M_PER_DEG, _DITHER_COST_M_PER_DEG, _ROOM_WORTH = 0.03, 0.015, 4.0


@dataclass(frozen=True, slots=True)
class Hit:
    """The first thing that going straight on would meet."""

    reason: Reason
    ahead_m: float
    x_m: float
    z_m: float


@dataclass(frozen=True, slots=True)
class Corridor:
    proven_m: float  # straight on, up to the first cell that is unknown or marked
    level_m: float  # as far as parallax has found the ground level
    hit: Hit | None  # suspected, at least
    sure_hit: Hit | None
    turns_deg: Floats  # the proven ways past `hit`, best first, from straight on
    is_on_road: bool = False


class CorridorSearch:
    """The surface underfoot is the path, so this remembers what the wearer has been walking on."""

    def __init__(self, half_width_m: float) -> None:
        self._half_width_m = half_width_m
        self._shoulders, self._feet = _swath(half_width_m), _swath(_FEET_M)
        self._underfoot: Grid | None = None
        self._walked_m = 0.0

    def search(
        self, ground_map: GroundMap, walk: Walk, within_m: float, aimed_deg: float | None, is_crossing: bool
    ) -> Corridor:
        """Ways round are sought only for a hit `within_m`. Those near `aimed_deg` are preferred."""
        to_window = np.array([[1 / CELL_M, 0, _SIDE], [0, 1 / CELL_M, 0]]) @ ground_map.to_frame(
            walk.pose, walk.bearing_deg
        )

        def window(layer: Grid) -> Grid:
            return np.asarray(
                cv2.warpAffine(layer, to_window, (2 * _SIDE + 1, _ROWS), flags=cv2.INTER_NEAREST), np.float32
            )

        surfaces = np.array([window(layer) for layer in ground_map.surfaces])
        confidence = total(surfaces)
        known = confidence >= KNOWN
        shares = np.asarray(surfaces / np.maximum(confidence, KNOWN), np.float32)
        change = shares - self._surface_underfoot(shares, known, walk)[:, None, None]
        log_odds = {reason: window(layer) for reason, layer in ground_map.marked().items()}
        if is_crossing:  # the wearer leaves the path on purpose
            del log_odds[Reason.RISE], log_odds[Reason.PATH_EDGE]
            log_odds[Reason.DROP] = window(ground_map.log_odds[Mark.DROP])
        else:
            for surface, reason in _SURFACE_REASONS.items():
                excess = (change[surface] - _SUSPECTED_CHANGE) / (_SURE_CHANGE - _SUSPECTED_CHANGE)
                log_odds[reason] = np.asarray(SUSPECTED + (SURE - SUSPECTED) * excess, np.float32)

        hit, sure_hit = (self._first_hit(log_odds, least, walk) for least in (SUSPECTED, SURE))
        unknown_m = _first_m(~known[:, _SIDE - 1 : _SIDE + 2])
        level = window(ground_map.level)[:, _SIDE - 8 : _SIDE + 9].max(axis=1, keepdims=True)
        level_m = _first_m(cv2.dilate(level, np.ones((_LEVEL_GAP_CELLS, 1)), anchor=(0, 0)) < KNOWN)
        turns_deg = np.empty(0)
        if hit is not None and hit.ahead_m < within_m and hit.reason not in STEPS and not is_crossing:
            solid = np.max([log_odds[reason] for reason in SOLIDS], axis=0) >= SUSPECTED
            edge = _edges(log_odds, shares, known, hit, walk)
            road = shares[SceneClass.ROAD]
            costs_m = (
                _ROADWARD_COST_M
                * np.sign(_TURNS_DEG)
                * (road[:, _SIDE + 1 :].mean() - road[:, :_SIDE].mean())
            )
            costs_m += _TURN_COST_M_PER_DEG * np.abs(_TURNS_DEG)
            if aimed_deg is not None:
                costs_m += _DITHER_COST_M_PER_DEG * np.abs(
                    _TURNS_DEG - wrap_deg(aimed_deg - walk.bearing_deg)
                )
            turns_deg = self._ways_past(hit, solid, edge, known, walk, costs_m)
        proven_m = min(unknown_m, hit.ahead_m if hit else math.inf)
        return Corridor(proven_m, level_m, hit, sure_hit, turns_deg, self._is_on_road())

    def _is_on_road(self) -> bool:
        return self._underfoot is not None and bool(self._underfoot[SceneClass.ROAD] > _SUSPECTED_CHANGE)

    def _surface_underfoot(self, shares: Grid, known: Mask, walk: Walk) -> Grid:
        """Each surface's share under the wearer. Along an edge, the footway's side counts."""
        walked_m, self._walked_m = walk.walked_m - self._walked_m, walk.walked_m
        if known[_UNDERFOOT].any():
            now = _most_like_footway(shares, known, _UNDERFOOT)
            if self._underfoot is None:
                self._underfoot = now.copy()
                self._underfoot[SceneClass.STAIRS] = 0  # stairs in view at the start may yet lie ahead
            over_m = np.where(now > self._underfoot, _UNDERFOOT_RISES_M, _UNDERFOOT_FALLS_M)
            self._underfoot = (
                self._underfoot + (now - self._underfoot) * np.minimum(walked_m / over_m, 1)
            ).astype(np.float32)
        return np.zeros(len(shares), np.float32) if self._underfoot is None else self._underfoot

    def _first_hit(self, log_odds: dict[Reason, Grid], least: float, walk: Walk) -> Hit | None:
        hits = []
        for reason, layer in log_odds.items():
            in_line = self._shoulders if reason in SOLIDS else self._feet
            side = in_line.shape[1] // 2
            swath = (layer[:, _SIDE - side : _SIDE + side + 1] >= least) & in_line
            if (ahead_m := _first_m(swath)) < _ROWS * CELL_M:
                right_m = (float(swath[round(ahead_m / CELL_M)].nonzero()[0].mean()) - side) * CELL_M
                hits.append(Hit(reason, ahead_m, *walk.pose.place_m(walk.bearing_deg, right_m, ahead_m)))
        # Of things at about one place, the one that reaches the ground names it; a step is named before all.
        return min(hits, key=lambda hit: hit.ahead_m + _NAMING_M.get(hit.reason, 0.0), default=None)

    def _ways_past(
        self, hit: Hit, solid: Mask, edge: Mask, known: Mask, walk: Walk, costs_m: Floats
    ) -> Floats:
        """A way runs straight past the thing. Failing that, someone standing may step aside first."""
        is_free = known.copy()
        is_open = known.take(_RAY_CELLS) & (np.abs(_RAY_COLUMNS - _SIDE) < _SIDE)
        room_m = np.full(_RAY_CELLS.shape, _COMFORT_M)
        for marked, margin_m in ((solid, self._half_width_m - CELL_M / 4), (edge, _FEET_M)):
            clearance_m = cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, 3) * CELL_M
            along_m = clearance_m.take(_RAY_CELLS)
            leading_out_m = clearance_m[2, _SIDE] - CELL_M + _LEADS_OUT * _RANGES_M
            is_open &= along_m >= np.clip(leading_out_m, CELL_M / 2, margin_m)
            is_free &= clearance_m >= margin_m
            room_m = np.minimum(room_m, along_m - margin_m)
        is_open = np.logical_and.accumulate(is_open, axis=1)
        length_m = _NEAREST_M + CELL_M * is_open.sum(axis=1)
        onward_m = length_m * np.cos(np.radians(_TURNS_DEG)) - hit.ahead_m
        leads_past = (onward_m > _LEADS_PAST_M) & (length_m >= PROOF_S * walk.pace_mps)
        if not (leads_past.any() or walk.is_walking):
            past = min(round((hit.ahead_m + _LEADS_PAST_M) / CELL_M), _ROWS - 1)
            is_free[past::-1] = np.logical_and.accumulate(is_free[past::-1])
            leads_past = (is_open & is_free.take(_RAY_CELLS)).any(axis=1) & (length_m >= _SIDESTEP_M)
        passing = np.abs(_RANGES_M - hit.ahead_m - _LEADS_PAST_M / 2) < _LEADS_PAST_M
        worth_m = np.minimum(onward_m, _WORTH_LENGTH_M) + _ROOM_WORTH * room_m[:, passing].min(
            axis=1, initial=_COMFORT_M
        )
        worth_m -= costs_m
        ways = leads_past.nonzero()[0]
        return np.asarray(_TURNS_DEG[ways[(-worth_m[ways]).argsort(kind="stable")]])


_NAMING_M = {Reason.HEAD_HEIGHT: 0.4, Reason.DROP: -0.3}


def _edges(log_odds: dict[Reason, Grid], shares: Grid, known: Mask, hit: Hit, walk: Walk) -> Mask:
    """Where the feet must not be led."""
    other_surface = np.max([log_odds[reason] for reason in _SURFACE_REASONS.values()], axis=0) >= SUSPECTED
    # Whatever is underfoot, no way leads onto ground that is more like a road than the best at hand.
    best = _most_like_footway(shares, known, _AT_HAND)
    edge = other_surface | (shares[SceneClass.ROAD] - best[SceneClass.ROAD] > _SHUNNED_CHANGE)
    is_on_it = hit.reason in _SURFACE_REASONS.values() and hit.ahead_m <= _NEAREST_M
    edge[:_STEP_ASIDE_ROWS] = False if is_on_it else other_surface[:_STEP_ASIDE_ROWS]
    # Free ground says nothing of what hangs over it, so that may run on too: nobody walking is steered by it.
    may_run_on = (*STEPS, Reason.HEAD_HEIGHT) if walk.is_walking else STEPS
    steps = cv2.dilate(np.max([log_odds[reason] for reason in may_run_on], axis=0), _STEP_REACH)
    return np.asarray(edge | (np.maximum(steps, log_odds[Reason.PATH_EDGE]) >= SUSPECTED))


def _most_like_footway(shares: Grid, known: Mask, cells: tuple[slice, slice]) -> Grid:
    """The surfaces' shares in the known cell, among these, that is likeliest to be footway."""
    near = shares[:, cells[0], cells[1]].reshape(len(shares), -1)
    return np.asarray(near[:, np.where(known[cells].ravel(), near[SceneClass.FOOTWAY], -1).argmax()])


def _swath(half_width_m: float) -> Mask:
    """The cells that lie in the way. Far ahead, a small error in the heading matters, so it narrows."""
    side = int(half_width_m / CELL_M + 0.25)
    narrowed_m = _NARROWING * np.maximum(np.arange(_ROWS) * CELL_M - _NARROWS_FROM_M, 0)
    half_widths_m = np.maximum(half_width_m - CELL_M / 4 - narrowed_m, CELL_M)
    return np.abs(np.arange(-side, side + 1)) <= half_widths_m[:, None] / CELL_M


def _first_m(cells: Mask) -> float:
    """The range of the first row with a flagged cell ahead of the feet, or that of the window's end."""
    ahead = cells[round(_NEAREST_M / CELL_M) :].any(axis=1)
    return _NEAREST_M + CELL_M * int(ahead.argmax()) if ahead.any() else _ROWS * CELL_M
