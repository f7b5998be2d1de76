"""The check that a taught model takes no more stairs, road or obstacles for path than its base did.

A user has no data set, so the pictures are the route's held-out ones, things drawn into those, and the
simulator's.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Horizon, Map, Picture, SceneClass
from footwise.resize import to_working_size
from footwise.vision.model import Model
from footwise.vision.network import OUTPUT_CELLS
from footwise_tools.network.samples import Sample
from footwise_tools.route.drawing import PROP_NAMES, with_prop
from footwise_tools.route.labelling import STANDING, SURE, LabelledPicture, below, classes_of

Cells = NDArray[np.bool_]

_TOLERANCE = 0.02  # of a hazard's area; docs/figures.md says what this lets through on real pictures
_HORIZON_TOLERANCE, _LOST_HORIZON_SHIFT = 0.01, 0.03  # of the picture's height
_LEAST_CELLS = 200  # a share of fewer is noise
_DRAWINGS = 48  # of each prop
_GROUND = [SceneClass.FOOTWAY, SceneClass.ROAD, SceneClass.SOFT_GROUND]


class Confusion(NamedTuple):
    """A hazard's own classes, and those that it would be dangerous to take it for."""

    classes: list[SceneClass]
    taken_for: list[SceneClass]


HAZARDS = {
    "stairs": Confusion([SceneClass.STAIRS], _GROUND),
    "roads": Confusion([SceneClass.ROAD], [SceneClass.FOOTWAY]),
    "obstacles": Confusion(STANDING, _GROUND),
}


@dataclass(frozen=True, slots=True)
class Probe:
    """A picture, and by the name of each hazard in it, its cells and the classes that they must not get."""

    picture: Picture
    hazards: dict[str, tuple[Cells, list[SceneClass]]]


@dataclass(frozen=True, slots=True)
class Mistake:
    """The share of a hazard's area that is taken for path, or of the height that the horizon moved."""

    name: str
    base: float
    taught: float
    tolerance: float = _TOLERANCE
    earlier_drift: float = 0.0  # of the base, when it was taught

    @property
    def drift(self) -> float:
        return max(self.earlier_drift + self.taught - self.base, 0.0)

    @property
    def is_worse(self) -> bool:
        return not self.drift <= self.tolerance


class SafetyCheck:
    def __init__(
        self, base: Model, held_out: Sequence[LabelledPicture], simulated: Sequence[Sample], seed: int
    ) -> None:
        # Not the props that were drawn to learn from, which have another seed.
        drawn = _drawn_probes(held_out, np.random.default_rng(seed + 1))
        self._probes = [*map(_route_probe, held_out), *drawn, *map(_simulated_probe, simulated)]
        self._base, self._drift = _taken_for_path(base, self._probes), base.info.drift
        self._views = {
            "the horizon on the route": [one.picture for one in held_out],
            "the simulated horizon": [to_working_size(sample.picture) for sample in simulated],
        }
        self._horizons = {name: _horizons(base, pictures) for name, pictures in self._views.items()}

    def mistakes(self, model: Model) -> list[Mistake]:
        taught = _taken_for_path(model, self._probes)
        mistakes = [Mistake(hazard, share, taught[hazard]) for hazard, share in self._base.items()]
        for name, before in self._horizons.items():
            shifts = np.abs(_horizons(model, self._views[name]) - before)[np.isfinite(before)]
            if shifts.size:
                shift = float(np.nan_to_num(shifts, nan=_LOST_HORIZON_SHIFT).mean())
                mistakes.append(Mistake(name, 0.0, shift, _HORIZON_TOLERANCE))
        return [replace(one, earlier_drift=self._drift.get(one.name, 0.0)) for one in mistakes]


def _horizons(model: Model, pictures: Sequence[Picture]) -> NDArray[np.float64]:
    """NaN where there is none. The aid takes its pitch from them, so a shift misplaces all the ground."""
    return np.array([(maps and maps.horizon) or (np.nan, np.nan) for maps in map(model.maps, pictures)])


def _taken_for_path(model: Model, probes: Iterable[Probe]) -> dict[str, float]:
    """Probabilities are summed, since they show a drift before it has changed any cell's likeliest class."""
    chances = defaultdict(list)
    for probe in probes:
        classes = classes_of(model, probe.picture)
        for hazard, (cells, wrong) in probe.hazards.items():
            chances[hazard].append(classes[wrong].sum(axis=0)[cells])
    joined = {hazard: np.concatenate(parts) for hazard, parts in chances.items()}
    return {hazard: float(cells.mean()) for hazard, cells in joined.items() if len(cells) >= _LEAST_CELLS}


def _route_probe(one: LabelledPicture) -> Probe:
    return Probe(one.picture, _hazards_in(one.classes, one.moment.horizon, "{} on the route"))


def _simulated_probe(sample: Sample) -> Probe:
    allowed = cv2.resize(sample.allowed, OUTPUT_CELLS, interpolation=cv2.INTER_NEAREST_EXACT)
    classes = np.array([allowed == 1 << kind for kind in SceneClass], np.float32)
    return Probe(to_working_size(sample.picture), _hazards_in(classes, sample.horizon, "simulated {}"))


def _hazards_in(
    classes: Map, horizon: Horizon | None, naming: str
) -> dict[str, tuple[Cells, list[SceneClass]]]:
    return {
        naming.format(name): ((classes[hazard.classes].sum(axis=0) > SURE) & below(horizon), hazard.taken_for)
        for name, hazard in HAZARDS.items()
    }


def _drawn_probes(held_out: Sequence[LabelledPicture], rng: np.random.Generator) -> Iterator[Probe]:
    for one in islice(cycle(held_out), _DRAWINGS):
        is_ground = one.classes[_GROUND].sum(axis=0) > SURE
        for kind, name in PROP_NAMES.items():
            picture, hidden = with_prop(one, kind, rng)
            yield Probe(picture, {f"drawn {name}": (hidden & is_ground, _GROUND)})
