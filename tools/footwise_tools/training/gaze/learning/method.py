"""What the device's features and the paper's have in common, so that one trainer serves both."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.records import Map, Picture
from footwise.vision.priority import Difficulty
from footwise_tools.training.export.heads import FittedHead, Table
from footwise_tools.training.gaze.dataset.looks import Flags, Floats

FOOTHOLD, BOUNDARY = 0, 1
KINDS = ("foothold", "boundary")

PAPER_FOCAL_PX = 1108.5  # 1280 pixels across 60 degrees; Table II's lengths are scaled by angle
BOUNDARY_REACH_RAD = 10 / PAPER_FOCAL_PX
CENTRE_RADIUS_RAD = 20 / PAPER_FOCAL_PX
SURROUND_RADIUS_RAD = 60 / PAPER_FOCAL_PX


@dataclass(frozen=True, slots=True)
class SelectedHead:
    head: FittedHead
    columns: NDArray[np.intp]  # the method's features that it uses

    def score(self, features: Table) -> Table:
        return self.head.probabilities(features[:, self.columns])


@dataclass(frozen=True, slots=True)
class PriorityHeads:
    foothold: SelectedHead
    boundary: SelectedHead
    difficulty: Difficulty
    base_rate: float  # the share of fixations among the examples
    notes: tuple[str, ...] = ()

    def heads(self) -> dict[str, FittedHead]:
        return {"foothold": self.foothold.head, "boundary": self.boundary.head}


class Description(Protocol):
    """One picture, as a method sees it."""

    roughness: float

    def on_boundary(self, shares: Floats) -> Flags: ...

    def features(self, kind: int, shares: Floats) -> Table: ...

    def priority(self, fitted: PriorityHeads) -> Map: ...


class Method(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def feature_names(self) -> tuple[str, ...]: ...

    @property
    def own_count(self) -> int:
        """How many of the features, from the first, are a place's own. The rest are differences."""

    def describe(self, picture: Picture, camera: Camera) -> Description: ...
