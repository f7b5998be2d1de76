"""The aid's one memory of its surroundings: a grid on the ground, in which each layer holds a share.

A cell in view forgets within a second, so it holds what is seen now. A cell out of view keeps its last look.
"""

from dataclasses import dataclass
from enum import IntEnum, auto

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.motion.geometry import Floats
from footwise.pose import Pose

Grid = NDArray[np.float32]

CELL_M = 0.125
CELLS = 96  # each way; rows run along the world's z and columns along its x
_LEAD_M = 2.5  # the grid's middle is kept this far ahead of the wearer
_LOST_REACH = np.ones((11, 11), np.uint8)  # cells that the wearer may have crossed while tracking was lost


class Layer(IntEnum):
    FOOTWAY = 0
    ROAD = auto()
    SOFT = auto()
    LEADS_ON = auto()  # road, with more road far beyond it
    # From here on they are marks, which only the sight of their place clears.
    CROSSING = auto()
    KERB = auto()
    STAIRS_UP = auto()
    FALL = auto()  # stairs down, or water
    FOOT = auto()  # of anything that is not ground
    KNEE_HIGH = auto()  # the same, if it stands that high
    TALL = auto()
    PERSON = auto()
    COVERED = auto()  # a thing fills the picture where this ground would show, or the edge above that
    BEHIND_PERSON = auto()  # the same for a person
    RAISED = auto()  # by parallax: an edge between knee and chest
    OVERHANG = auto()  # the same at head height
    CONFIRMED = auto()  # appearance had a thing here when the raised edges were found
    SUNKEN = auto()  # ground that lies well below the feet
    LEVEL = auto()  # no mark, but the opposite of the last


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a witness saw of some layers. Each array is from 0 to 1, and is 0 where nothing was seen."""

    first: Layer
    hit: Grid  # a grid for each layer, from `first` on
    free: Grid
    visible: Grid


class GroundMemory:
    def __init__(self) -> None:
        self.layers = np.zeros((len(Layer), CELLS, CELLS), np.float32)
        self.corner = (-CELLS // 2, -CELLS // 2)  # the world's column and row of the first cell

    def follow(self, pose: Pose) -> None:
        """Scrolls the grid to keep up with the wearer."""
        column, row = (round(m / CELL_M) - CELLS // 2 for m in pose.place_m(pose.yaw_deg, 0.0, _LEAD_M))
        right, ahead = column - self.corner[0], row - self.corner[1]
        if max(abs(right), abs(ahead)) * CELL_M > 0.5:
            kept, self.layers = self.layers[:, _overlap(ahead), _overlap(right)], np.zeros_like(self.layers)
            self.layers[:, _overlap(-ahead), _overlap(-right)], self.corner = kept, (column, row)

    def add(self, evidence: Evidence) -> None:
        """Only `free` times `visible` lowers a cell, so looking away clears nothing."""
        layers = self.layers[evidence.first : evidence.first + len(evidence.hit)]
        layers += evidence.visible * (evidence.hit - layers * (evidence.hit + evidence.free))

    def blur(self) -> None:
        """After lost tracking, no ground can be placed, and each mark may lie anywhere near its cell."""
        for layer in self.layers:
            cv2.dilate(layer, _LOST_REACH, layer)
        roadside = self.layers[[Layer.FOOTWAY, Layer.ROAD]].min(axis=0)
        self.layers[Layer.KERB] = np.maximum(self.layers[Layer.KERB], roadside)
        self.layers[: Layer.CROSSING] = self.layers[Layer.LEVEL] = 0

    def to_world(self, height_m: float = 0.0) -> Floats:
        """Takes a cell's column, row and 1 to the world's point that lies this far above it."""
        x_m, z_m = (CELL_M * cell for cell in self.corner)
        return np.array([[CELL_M, 0, x_m], [0, 0, -height_m], [0, CELL_M, z_m]])

    def cells_of(self, x_m: Floats, z_m: Floats) -> NDArray[np.intp]:
        """Flat indices, with -1 for a place off the grid."""
        column, row = (
            np.rint(m / CELL_M - at).astype(np.intp) for m, at in zip((x_m, z_m), self.corner, strict=True)
        )
        is_on = np.maximum(column.view(np.uintp), row.view(np.uintp)) < CELLS  # negatives wrap round
        return np.where(is_on, row * CELLS + column, -1)

    def at(self, x_m: Floats, z_m: Floats) -> Grid:
        """Each layer at these places. Off the grid, nothing is known."""
        cells = self.cells_of(x_m, z_m)
        return np.asarray(self.layers.reshape(len(Layer), -1).take(cells, axis=1) * (cells >= 0))


def _overlap(shift: int) -> slice:
    return slice(max(shift, 0), max(CELLS + min(shift, 0), 0))
