"""The map: one grid on the ground, fixed in the world. It is the aid's only memory of its surroundings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.cues import Reason
from footwise.motion.geometry import Floats
from footwise.pose import Pose
from footwise.records import Hazard, SceneClass

Grid = NDArray[np.float32]
Mask = NDArray[np.bool_]

CELL_M = 0.1
CELLS = 144  # each way; rows run along the world's z and columns along its x
SURFACES = SceneClass.PERSON  # how many classes of ground there are; they come first
KNOWN = 0.3  # confidence in a cell's surface; below it the cell is unknown, and never free
SUSPECTED = 1.0  # log odds at which a mark withholds "go"
SURE = 2.0  # and at which it may stop the wearer
_MOST_LOG_ODDS = 4.0  # more would take too long to clear
_SEEN_FREE_LOG_ODDS = -2.0  # a low thing is slow to appear on ground that has long been seen bare
_LEAD_M = 3.2  # the grid's middle is kept this far ahead of the wearer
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
    surfaces: Sequence[Grid] = ()  # a layer for each; they sum to the weight of this look
    level: Grid | None = None  # from 0 to 1: how surely the ground was measured to run on at one level


class GroundMap:
    def __init__(self) -> None:
        self.surfaces = np.zeros((SURFACES, CELLS, CELLS), np.float32)  # they sum to the confidence
        self.level = np.zeros((CELLS, CELLS), np.float32)
        self.log_odds = np.zeros((len(Mark), CELLS, CELLS), np.float32)
        self._corner = (-CELLS // 2, -CELLS // 2)  # the world's column and row of the first cell
        self._last: tuple[float, Pose] | None = None

    def follow(self, t_s: float, pose: Pose, bearing_deg: float) -> None:
        """Scrolls the grid to keep up with the wearer, and ages what it holds."""
        bearing = math.radians(bearing_deg)
        right = round((pose.x_m + _LEAD_M * math.sin(bearing)) / CELL_M) - CELLS // 2 - self._corner[0]
        ahead = round((pose.z_m + _LEAD_M * math.cos(bearing)) / CELL_M) - CELLS // 2 - self._corner[1]
        if max(abs(right), abs(ahead)) >= _SCROLL_CELLS:
            self._corner = (self._corner[0] + right, self._corner[1] + ahead)
            for layer in (*self.surfaces, self.level, *self.log_odds):
                _scroll(layer, right, ahead)
        then_s, then = self._last or (t_s, pose)
        self._last = t_s, pose
        kept = np.float32(math.exp(-then.distance_to_m(pose.x_m, pose.z_m) / _SURFACE_FADES_M))
        self.surfaces *= kept
        self.level *= kept
        self.log_odds[Mark.PERSON] *= np.float32(math.exp((then_s - t_s) / _PERSON_FADES_S))

    def add(self, evidence: Evidence) -> None:
        for mark, log_odds in evidence.log_odds.items():
            layer = self.log_odds[mark]
            layer += log_odds
            layer.clip(_SEEN_FREE_LOG_ODDS if mark is Mark.BLOCKED else 0, _MOST_LOG_ODDS, out=layer)
        if evidence.surfaces:
            self.surfaces *= 1 - total(evidence.surfaces)
            for layer, seen in zip(self.surfaces, evidence.surfaces, strict=True):
                layer += seen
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

    def to_world(self) -> Floats:
        """Takes a cell's column, row and 1 to the world's x, z and 1."""
        return np.array(
            [[CELL_M, 0, self._corner[0] * CELL_M], [0, CELL_M, self._corner[1] * CELL_M], [0, 0, 1]]
        )

    def to_frame(self, pose: Pose, bearing_deg: float) -> Floats:
        """Takes a cell's column, row and 1 to metres right of and along a bearing from the wearer, and 1."""
        sine, cosine = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
        turn = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
        return np.asarray(
            turn @ np.array([[1, 0, -pose.x_m], [0, 1, -pose.z_m], [0, 0, 1]]) @ self.to_world()
        )

    def in_frame_m(self, pose: Pose, bearing_deg: float) -> tuple[Grid, Grid]:
        """How far right of and along a bearing from the wearer each cell lies."""
        cells = np.arange(CELLS, dtype=np.float32)
        right_m, ahead_m = (
            cells * across + (cells * down + offset)[:, None]
            for across, down, offset in self.to_frame(pose, bearing_deg)[:2].tolist()
        )
        return right_m, ahead_m

    def stamp(self, pose: Pose, bearing_deg: float, places_m: Floats, log_odds: Floats) -> Grid:
        """A layer with these log odds at places, given as rows of metres right and ahead."""
        layer = np.zeros(CELLS * CELLS + 1, np.float32)
        order = log_odds.argsort(kind="stable")  # so that the strongest is written last
        layer[self._cells_of(pose, bearing_deg, places_m)[order]] = log_odds[order]
        return layer[:-1].reshape(CELLS, CELLS)

    def count(self, pose: Pose, bearing_deg: float, places_m: Floats) -> Grid:
        """How many of these places lie in each cell."""
        counts = np.bincount(self._cells_of(pose, bearing_deg, places_m), minlength=CELLS * CELLS + 1)
        return counts[:-1].astype(np.float32).reshape(CELLS, CELLS)

    def _cells_of(self, pose: Pose, bearing_deg: float, places_m: Floats) -> NDArray[np.intp]:
        """Flat indices. A place off the grid gets the one past the last."""
        places = np.array(pose.place_m(bearing_deg, *places_m)).T / CELL_M - self._corner
        column, row = cells = np.rint(places).astype(np.intp).T
        return np.where(((cells >= 0) & (cells < CELLS)).all(axis=0), row * CELLS + column, CELLS * CELLS)

    def marked(self) -> dict[Reason, Grid]:
        """The log odds of each kind of hazard. Two witnesses that agree add up."""
        blocked, tall, raised, overhang, person, drop, step_down, rise, kerb = self.log_odds
        return {
            Reason.PERSON: person,
            Reason.HEAD_HEIGHT: overhang,
            Reason.OBSTACLE: np.maximum(blocked, 0) + tall + raised,
            Reason.RISE: rise,
            Reason.DROP: drop + step_down,
            Reason.PATH_EDGE: np.minimum(kerb, 0.9 * SURE),  # placed too roughly to stop for
        }

    def hazards(self, t_s: float, pose: Pose, within_m: float = 6.0) -> tuple[Hazard, ...]:
        """Each connected patch of sure marks, nearest first."""
        found = []
        (first_x_m, first_z_m, _) = self.to_world()[:, 2].tolist()
        for kind, log_odds in self.marked().items():
            if log_odds.max() < SURE:
                continue
            sure = (log_odds >= SURE).view(np.uint8)
            for outline in cv2.findContours(sure, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
                places_m = outline[:, 0] * CELL_M + (first_x_m, first_z_m)
                distances_m = np.hypot(*(places_m - (pose.x_m, pose.z_m)).T)
                if distances_m.min() < within_m:
                    x_m, z_m = places_m[distances_m.argmin()].tolist()
                    radius_m = (cv2.minEnclosingCircle(outline)[1] + 0.5) * CELL_M
                    found.append(Hazard(kind, t_s, x_m, z_m, radius_m, _USUAL_TOP_M[kind]))
        return tuple(sorted(found, key=lambda hazard: pose.distance_to_m(hazard.x_m, hazard.z_m)))


_USUAL_TOP_M = {
    Reason.PERSON: 1.7,
    Reason.HEAD_HEIGHT: 1.9,
    Reason.OBSTACLE: 1.0,
    Reason.RISE: 0.15,
    Reason.DROP: -0.15,
}


def total(surfaces: Sequence[Grid] | Grid) -> Grid:
    footway, road, stairs, soft_ground = surfaces
    return np.asarray(footway + road + stairs + soft_ground, np.float32)


def _scroll(layer: Grid, right: int, ahead: int) -> None:
    def overlap(shift: int) -> slice:
        return slice(max(shift, 0), max(CELLS + min(shift, 0), 0))

    kept = layer[overlap(ahead), overlap(right)].copy()
    layer[:] = 0
    layer[overlap(-ahead), overlap(-right)] = kept
