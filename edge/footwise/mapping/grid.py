"""The map: one grid on the ground, fixed in the world. It is the aid's only memory of its surroundings."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwise.cues import Reason
from footwise.motion.geometry import Floats, Indices
from footwise.pose import Pose
from footwise.projection import affine_grid
from footwise.records import Hazard, SceneClass

Grid = NDArray[np.float32]
Mask = NDArray[np.bool_]

CELL_M = 0.1
CELLS = 128  # each way; rows run along the world's z and columns along its x
SURFACES = SceneClass.PERSON  # how many classes of ground there are; they come first
KNOWN = 0.3  # confidence in a cell's surface; below it the cell is unknown, and never free
SUSPECTED = 1.0  # log odds at which a mark withholds "go"
SURE = 2.0  # and at which it may stop the wearer
_MOST_LOG_ODDS = 4.0  # more would take too long to clear
_SEEN_FREE_LOG_ODDS = -2.0  # a low thing is slow to appear on ground that has long been seen bare
_LEAD_M = 3.5  # the grid's middle is kept this far ahead of the wearer
_SCROLL_CELLS = 5
_SURFACE_FADES_M = (
    12.0  # dead reckoning drifts with the distance walked, so ground must have been seen lately
)
_PERSON_FADES_S = 1.0
_LOST_REACH_CELLS = 8  # how far the wearer may have gone while tracking was lost


class Mark(IntEnum):
    """Each has a layer of log odds, in which 0 means that nothing has been seen."""

    BLOCKED = 0  # the foot of something that stands on the ground, by appearance
    TALL = 1  # the same, if it reaches eye level: ground seen anywhere behind it then disproves it
    RAISED = 2  # something between knee and chest, by parallax
    OVERHANG = 3  # the same at head height
    PERSON = 4
    DROP = 5
    STEP_DOWN = 6  # a drop no deeper than a kerb
    RISE = 7
    KERB = 8  # lower ground alongside


@dataclass(slots=True)
class Evidence:
    """What one witness saw, on the map's cells. Where it could not see, it is 0."""

    log_odds: dict[Mark, Grid] = field(default_factory=dict)
    surfaces: Grid | None = None  # a layer for each; they sum to the weight of this look
    not_ground: Grid | float = 0.0  # the same weight, where a thing was seen instead
    level: Grid | None = None  # from 0 to 1: how surely the ground was measured to run on at one level


HAZARDS = {  # the marks that show each kind of hazard, and how high it usually reaches in metres
    Reason.PERSON: ((Mark.PERSON,), 1.7),
    Reason.HEAD_HEIGHT: ((Mark.OVERHANG,), 1.9),
    Reason.OBSTACLE: ((Mark.BLOCKED, Mark.TALL, Mark.RAISED), 1.0),
    Reason.RISE: ((Mark.RISE,), 0.15),
    Reason.DROP: ((Mark.DROP, Mark.STEP_DOWN), -0.15),
}


class Layers:
    """The map's layers over some cells."""

    def __init__(self, layers: Grid) -> None:
        self.all = layers
        self.surfaces = layers[:SURFACES]  # they sum to the confidence
        self.level = layers[SURFACES]
        self.log_odds = layers[SURFACES + 1 :]

    def marked(self) -> Grid:
        """The log odds of each of the HAZARDS. Two witnesses that agree add up."""
        # Not a matrix product: one this large wakes NumPy's threads, which then spin on every core.
        sums = np.zeros((len(HAZARDS), *self.level.shape), np.float32)
        for hazard, (marks, _) in zip(sums, HAZARDS.values(), strict=True):
            for mark in marks:
                # Bare ground disproves no other mark.
                hazard += np.maximum(self.log_odds[mark], 0) if mark is Mark.BLOCKED else self.log_odds[mark]
        return sums


class GroundMap(Layers):
    def __init__(self) -> None:
        super().__init__(np.zeros((SURFACES + 1 + len(Mark), CELLS, CELLS), np.float32))
        self._corner = (-CELLS // 2, -CELLS // 2)  # the world's column and row of the first cell
        self._last: tuple[float, Pose] | None = None

    def follow(self, t_s: float, pose: Pose, bearing_deg: float) -> None:
        """Scrolls the grid to keep up with the wearer, and ages what it holds."""
        bearing = math.radians(bearing_deg)
        right = round((pose.x_m + _LEAD_M * math.sin(bearing)) / CELL_M) - CELLS // 2 - self._corner[0]
        ahead = round((pose.z_m + _LEAD_M * math.cos(bearing)) / CELL_M) - CELLS // 2 - self._corner[1]
        if max(abs(right), abs(ahead)) >= _SCROLL_CELLS:
            self._corner = (self._corner[0] + right, self._corner[1] + ahead)
            _scroll(self.all, right, ahead)
        then_s, then = self._last or (t_s, pose)
        self._last = t_s, pose
        kept = np.float32(math.exp(-then.distance_to_m(pose.x_m, pose.z_m) / _SURFACE_FADES_M))
        self.all[: SURFACES + 1] *= kept
        self.log_odds[Mark.PERSON] *= np.float32(math.exp((then_s - t_s) / _PERSON_FADES_S))

    def add(self, evidence: Evidence) -> None:
        for mark, log_odds in evidence.log_odds.items():
            layer = self.log_odds[mark]
            least = _SEEN_FREE_LOG_ODDS if mark is Mark.BLOCKED else 0
            np.maximum(np.minimum(layer + log_odds, _MOST_LOG_ODDS), least, out=layer)
        if evidence.surfaces is not None:
            self.surfaces *= 1 - total(evidence.surfaces) - evidence.not_ground
            self.surfaces += evidence.surfaces
        if evidence.level is not None:
            np.maximum(self.level, evidence.level, out=self.level)

    def forget_appearance(self) -> None:
        self.surfaces[:] = self.log_odds[[Mark.BLOCKED, Mark.TALL, Mark.PERSON]] = 0

    def doubt(self, cells: Mask) -> None:
        """Things marked in these cells may have gone. Their ground becomes unknown, which is not free."""
        things = [Mark.BLOCKED, Mark.TALL, Mark.RAISED, Mark.OVERHANG]
        cells = cells & (self.log_odds[things].clip(0).sum(axis=0) >= SUSPECTED)
        self.surfaces[:, cv2.dilate(cells.view(np.uint8), np.ones((5, 5), np.uint8)) > 0] = 0
        self.log_odds[things] *= ~cells

    def lose_track(self) -> None:
        """Ground can no longer be placed, so it is unknown. A drop is kept, and may be anywhere near."""
        self.surfaces[:] = self.level[:] = 0
        reach = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _LOST_REACH_CELLS + 1,) * 2)
        for mark in (Mark.DROP, Mark.STEP_DOWN):
            self.log_odds[mark] = cv2.dilate(self.log_odds[mark], reach)

    def to_frame(self, pose: Pose, bearing_deg: float) -> Floats:
        """Takes a cell's column, row and 1 to metres right of and along a bearing from the wearer, and 1."""
        sine, cosine = (CELL_M * side(math.radians(bearing_deg)) for side in (math.sin, math.cos))
        right_m, ahead_m = pose.relative_m(bearing_deg, self._corner[0] * CELL_M, self._corner[1] * CELL_M)
        return np.array([[cosine, -sine, right_m], [sine, cosine, ahead_m], [0, 0, 1]])

    def in_frame_m(self, pose: Pose, bearing_deg: float) -> Grid:
        """Two layers: how far right of and along a bearing from the wearer each cell lies."""
        return affine_grid(self.to_frame(pose, bearing_deg)[:2], (CELLS, CELLS))

    def cells_of(self, pose: Pose, bearing_deg: float, places_m: Floats) -> Indices:
        """Flat indices of places in metres right and ahead. Off the grid, the index is past the end."""
        to_cells = cv2.invertAffineTransform(self.to_frame(pose, bearing_deg)[:2])
        column, row = np.rint(to_cells[:, :2].dot(places_m.reshape(2, -1)) + to_cells[:, 2:]).astype(np.intp)
        is_on = np.maximum(column.view(np.uintp), row.view(np.uintp)) < CELLS  # negatives wrap round
        return np.where(is_on, row * CELLS + column, CELLS * CELLS).reshape(places_m.shape[1:])

    def window(self, pose: Pose, bearing_deg: float, places_m: Floats) -> Layers:
        """What the map holds at these places. Off the grid, nothing is known."""
        cells = self.cells_of(pose, bearing_deg, places_m)
        layers = self.all.reshape(len(self.all), -1).take(cells, axis=1, mode="clip")
        layers *= cells < CELLS * CELLS
        return Layers(layers)

    def hazards(self, t_s: float, pose: Pose, within_m: float = 6.0) -> tuple[Hazard, ...]:
        """Each connected patch of sure marks, nearest first."""
        found = []
        wearer = pose.x_m / CELL_M - self._corner[0], pose.z_m / CELL_M - self._corner[1]
        for (kind, (_, top_m)), sure in zip(HAZARDS.items(), self.marked() >= SURE, strict=True):
            if not cv2.countNonZero(cells := sure.view(np.uint8)):
                continue
            for outline in cv2.findContours(cells, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
                distances = np.hypot(*(outline[:, 0] - wearer).T)
                if distances[nearest := distances.argmin()] * CELL_M < within_m:
                    x_m, z_m = ((outline[nearest, 0] + self._corner) * CELL_M).tolist()
                    radius_m = (cv2.minEnclosingCircle(outline)[1] + 0.5) * CELL_M
                    found.append(Hazard(kind, t_s, x_m, z_m, radius_m, top_m))
        return tuple(sorted(found, key=lambda hazard: pose.distance_to_m(hazard.x_m, hazard.z_m)))


def stamped(cells: Indices, log_odds: ArrayLike, elsewhere: Grid | float = 0.0) -> Grid:
    """A layer with these log odds in the cells that `GroundMap.cells_of` gave."""
    flat = np.empty(CELLS * CELLS + 1, np.float32)
    layer = flat[:-1].reshape(CELLS, CELLS)
    layer[:] = elsewhere
    each = np.broadcast_to(log_odds, cells.shape).ravel()
    order = each.argsort(kind="stable")  # so that a cell keeps its strongest
    flat[cells.ravel()[order]] = each[order]
    return layer


def total(surfaces: Grid) -> Grid:
    footway, road, stairs, soft_ground = surfaces
    return np.asarray(footway + road + stairs + soft_ground, np.float32)


def _scroll(layers: Grid, right: int, ahead: int) -> None:
    def overlap(shift: int) -> slice:
        return slice(max(shift, 0), max(CELLS + min(shift, 0), 0))

    kept = layers[:, overlap(ahead), overlap(right)].copy()
    layers[:] = 0
    layers[:, overlap(-ahead), overlap(-right)] = kept
