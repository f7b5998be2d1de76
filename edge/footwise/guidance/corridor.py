"""The corridor search: how far straight on is proven free, what ends it, and the best way round."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.cues import Mode, Reason
from footwise.mapping.grid import CELL_M, HAZARDS, KNOWN, SURE, SUSPECTED, Grid, GroundMap, Mark, Mask, total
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
_REASONS = (*HAZARDS, Reason.PATH_EDGE, *_SURFACE_REASONS.values())  # a window has a layer for each
_SOLID, _STEP, _CHANGE = (
    [_REASONS.index(reason) for reason in some] for some in (SOLIDS, STEPS, _SURFACE_REASONS.values())
)
_KERB, _OVERHEAD = _REASONS.index(Reason.PATH_EDGE), _REASONS.index(Reason.HEAD_HEIGHT)
# Of things at about one place, the one that reaches the ground names it; a drop is named before all.
_NAMING_M = np.array([{Reason.HEAD_HEIGHT: 0.4, Reason.DROP: -0.3}.get(reason, 0.0) for reason in _REASONS])
# How much likelier than underfoot another surface must be: never to be steered onto, suspected, and sure.
_SHUNNED_CHANGE, _SUSPECTED_CHANGE, _SURE_CHANGE = 0.25, 0.5, 0.72
_UNDERFOOT_RISES_M, _UNDERFOOT_FALLS_M = 4.0, 1.5  # walked, before a new surface has become the path
_FEET_M = 0.15  # either side
_EDGE_M = 0.25  # the same for an edge, which the map may place a cell out
_BERTH_M = 0.15  # a steer goes on until the thing is this much further aside: shoulders overhang feet
_NEAREST_M = 0.3
_LEVEL_GAP_CELLS = 6  # a shorter stretch of plain ground hides no drop
_STEP_REACH = np.ones((5, 21), np.uint8)  # a step may run on for a metre past what was found of it
_NARROWING, _NARROWS_FROM_M = 0.05, 1.5

_ROWS, _SIDE = 85, 40  # the window that is searched, in cells ahead and to each side
_LANE = 8  # the same, for the strip straight ahead
_PLACES_M = np.array(np.meshgrid(np.arange(-_SIDE, _SIDE + 1), np.arange(_ROWS)), np.float64) * CELL_M
_UNDERFOOT, _AT_HAND = np.s_[:5, _LANE - 3 : _LANE + 4], np.s_[:30, _SIDE - 10 : _SIDE + 11]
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

WayWorth = Callable[[Floats], Floats]
"""What the way along each bearing gains, in metres. It orders the proven ways, and can add none."""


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
    may_drop: bool = False  # parallax has seen some sign of a drop straight on, however slight


@dataclass(frozen=True, slots=True)
class _Window:
    """The map ahead of the wearer, in rows of range."""

    known: Mask
    shares: Grid  # of each surface
    level: Grid
    log_odds: Grid  # of each of _REASONS


class CorridorSearch:
    """The surface underfoot is the path, so this remembers what the wearer has been walking on."""

    def __init__(self, half_width_m: float) -> None:
        self._half_width_m = half_width_m
        self._in_line, self._in_berth = (
            np.array([_swath(solid_m if kind in SOLIDS else _EDGE_M) for kind in _REASONS])
            for solid_m in (half_width_m, half_width_m + _BERTH_M)
        )
        self._underfoot: Grid | None = None
        self._walked_m = 0.0

    def search(
        self,
        ground_map: GroundMap,
        walk: Walk,
        within_m: float,
        aimed_deg: float | None,
        mode: Mode,
        worth_m: WayWorth | None = None,
        is_steering: bool = False,
    ) -> Corridor:
        """Ways round are sought only for a hit `within_m`. Those near `aimed_deg` are preferred."""
        is_crossing = mode is Mode.CROSSING
        lane = self._window(ground_map, walk, _LANE, is_crossing)
        if mode is Mode.HAZARDS:  # with a guide or a dog, walking onto grass is no hazard
            lane.log_odds[_REASONS.index(Reason.PATH_ENDS)] = 0
        in_line = lane.log_odds * self._in_line
        hit = _first_hit(lane.log_odds * self._in_berth if is_steering else in_line, SUSPECTED, walk)
        sure_hit = _first_hit(in_line, SURE, walk)
        unknown_m = _first_m(lane.known[:, _LANE - 1 : _LANE + 2].min(axis=1) == 0)
        level = cv2.dilate(lane.level.max(axis=1), np.ones((_LEVEL_GAP_CELLS, 1)), anchor=(0, 0))
        turns_deg = np.empty(0)
        if hit is not None and hit.ahead_m < within_m and hit.reason not in STEPS and not is_crossing:
            window = self._window(ground_map, walk, _SIDE, is_crossing)
            gains_m = worth_m(walk.bearing_deg + _TURNS_DEG) if worth_m else 0.0
            turns_deg = self._ways_past(hit, window, walk, _turn_costs_m(window, walk, aimed_deg) - gains_m)
        proven_m = min(unknown_m, hit.ahead_m if hit else math.inf)
        is_on_road = self._underfoot is not None and self._underfoot[SceneClass.ROAD] > _SUSPECTED_CHANGE
        level_m, may_drop = _first_m(level.ravel() < KNOWN), in_line[_REASONS.index(Reason.DROP)].max() > 0
        return Corridor(proven_m, level_m, hit, sure_hit, turns_deg, bool(is_on_road), bool(may_drop))

    def _window(self, ground_map: GroundMap, walk: Walk, side: int, is_crossing: bool) -> _Window:
        layers = ground_map.window(
            walk.pose, walk.bearing_deg, _PLACES_M[..., _SIDE - side : _SIDE + side + 1]
        )
        confidence = total(layers.surfaces)
        known = confidence >= KNOWN
        shares = np.asarray(layers.surfaces / np.maximum(confidence, KNOWN), np.float32)
        if side == _LANE:  # every search reads the lane first
            self._follow_underfoot(shares, known, walk)
        change = shares if self._underfoot is None else shares - self._underfoot[:, None, None]
        excess = (change[list(_SURFACE_REASONS)] - _SUSPECTED_CHANGE) / (_SURE_CHANGE - _SUSPECTED_CHANGE)
        surfaces = SUSPECTED + (SURE - SUSPECTED) * excess
        if is_crossing:  # the wearer leaves the path on purpose
            layers.log_odds[[Mark.STEP_DOWN, Mark.RISE, Mark.KERB]] = surfaces[:] = 0
        kerb = np.minimum(layers.log_odds[Mark.KERB, None], 0.9 * SURE)  # placed too roughly to stop for
        return _Window(known, shares, layers.level, np.concatenate([layers.marked(), kerb, surfaces]))

    def _follow_underfoot(self, shares: Grid, known: Mask, walk: Walk) -> None:
        """Each surface's share under the wearer. Along an edge, the footway's side counts."""
        walked_m, self._walked_m = walk.walked_m - self._walked_m, walk.walked_m
        if not known[_UNDERFOOT].any():
            return
        now = _most_like_footway(shares, known, _UNDERFOOT)
        if self._underfoot is None:
            self._underfoot = now.copy()
            self._underfoot[SceneClass.STAIRS] = 0  # stairs in view at the start may yet lie ahead
        over_m = np.where(now > self._underfoot, _UNDERFOOT_RISES_M, _UNDERFOOT_FALLS_M)
        self._underfoot += (now - self._underfoot) * np.minimum(walked_m / over_m, 1)

    def _ways_past(self, hit: Hit, window: _Window, walk: Walk, costs_m: Floats) -> Floats:
        """A way runs straight past the thing. Failing that, someone standing may step aside first."""
        solid, edge, known = (
            window.log_odds[_SOLID].max(axis=0) >= SUSPECTED,
            _edges(window, hit, walk),
            window.known,
        )
        is_free = known.copy()
        is_open = known.take(_RAY_CELLS) & (np.abs(_RAY_COLUMNS - _SIDE) < _SIDE)
        room_m = np.full(_RAY_CELLS.shape, _COMFORT_M)
        for marked, margin_m in ((solid, self._half_width_m - CELL_M / 4), (edge, _FEET_M)):
            clearance_m = cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, 3) * CELL_M
            along_m = clearance_m.take(_RAY_CELLS)
            leading_out_m = clearance_m[0, _SIDE] - CELL_M + _LEADS_OUT * _RANGES_M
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


def _first_hit(in_line: Grid, least: float, walk: Walk) -> Hit | None:
    if in_line.max() < least:
        return None
    ranges_m = np.array([_first_m(rows, math.inf) for rows in in_line.max(axis=2) >= least])
    kind = int((ranges_m + _NAMING_M).argmin())
    if (ahead_m := float(ranges_m[kind])) == math.inf:
        return None
    right_m = (float(np.flatnonzero(in_line[kind, round(ahead_m / CELL_M)] >= least).mean()) - _LANE) * CELL_M
    return Hit(_REASONS[kind], ahead_m, *walk.pose.place_m(walk.bearing_deg, right_m, ahead_m))


def _turn_costs_m(window: _Window, walk: Walk, aimed_deg: float | None) -> Floats:
    road = window.shares[SceneClass.ROAD]
    roadward = np.sign(_TURNS_DEG) * (road[:, _SIDE + 1 :].mean() - road[:, :_SIDE].mean())
    costs_m = _ROADWARD_COST_M * roadward + _TURN_COST_M_PER_DEG * np.abs(_TURNS_DEG)
    if aimed_deg is not None:
        costs_m += _DITHER_COST_M_PER_DEG * np.abs(_TURNS_DEG - wrap_deg(aimed_deg - walk.bearing_deg))
    return np.asarray(costs_m)


def _edges(window: _Window, hit: Hit, walk: Walk) -> Mask:
    """Where the feet must not be led."""
    log_odds, shares, known = window.log_odds, window.shares, window.known
    other_surface = log_odds[_CHANGE].max(axis=0) >= SUSPECTED
    # Whatever is underfoot, no way leads onto ground that is more like a road than the best at hand.
    best = _most_like_footway(shares, known, _AT_HAND)
    edge = other_surface | (shares[SceneClass.ROAD] - best[SceneClass.ROAD] > _SHUNNED_CHANGE)
    is_on_it = hit.reason in _SURFACE_REASONS.values() and hit.ahead_m <= _NEAREST_M
    edge[:_STEP_ASIDE_ROWS] = False if is_on_it else other_surface[:_STEP_ASIDE_ROWS]
    # Free ground says nothing of what hangs over it, so that may run on too: nobody walking is steered by it.
    steps = cv2.dilate(log_odds[[*_STEP, _OVERHEAD] if walk.is_walking else _STEP].max(axis=0), _STEP_REACH)
    return np.asarray(edge | (np.maximum(steps, log_odds[_KERB]) >= SUSPECTED))


def _most_like_footway(shares: Grid, known: Mask, cells: tuple[slice, slice]) -> Grid:
    """The surfaces' shares in the known cell, among these, that is likeliest to be footway."""
    near = shares[:, cells[0], cells[1]].reshape(len(shares), -1)
    return np.asarray(near[:, np.where(known[cells].ravel(), near[SceneClass.FOOTWAY], -1).argmax()])


def _swath(half_width_m: float) -> Mask:
    """The cells that lie in the way. Far ahead, a small error in the heading matters, so it narrows."""
    narrowed_m = _NARROWING * np.maximum(np.arange(_ROWS) * CELL_M - _NARROWS_FROM_M, 0)
    half_widths_m = np.maximum(half_width_m - CELL_M / 4 - narrowed_m, CELL_M)
    return np.abs(np.arange(-_LANE, _LANE + 1)) <= half_widths_m[:, None] / CELL_M


def _first_m(rows: Mask, otherwise_m: float = _ROWS * CELL_M) -> float:
    """The range of the first flagged row ahead of the feet."""
    ahead = rows[round(_NEAREST_M / CELL_M) :]
    return _NEAREST_M + CELL_M * int(first) if ahead[first := ahead.argmax()] else otherwise_m
