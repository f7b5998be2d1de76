"""The ways on: how far each was seen to be walkable, and what trouble lies on it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.cues import Mode, Reason
from footwise.guidance.risk import TROUBLES, RiskModel, features
from footwise.mapping.memory import CELL_M, Grid, GroundMemory, Layer
from footwise.motion.geometry import Flags, Floats
from footwise.pose import Pose
from footwise.records import PosedScene, SeenGround

STEPS_M = np.arange(3 * CELL_M, 7.5, CELL_M)  # from the toes on
# Chances of trouble. Lower warns sooner and of more, and also more often of nothing.
DOUBTFUL, LIKELY, SURE = 0.2, 0.35, 0.7
_SUSPECT = 0.2  # of a fall or another surface, at which no way is offered; lower leaves more stops
SEEN = 0.35  # of ground in a cell; lower proves it from fewer looks, and from more doubtful ones
_STRANGE_TRUST = 0.25  # under SEEN, yet enough to prove a pavement that reads mostly as road
_HIDDEN = 0.6  # of the wearer's width; lower doubts the way behind every passer-by
_NAMING_STEPS = 7  # a mark's near rim is blurred, so it is named by this much of it
_UNDERFOOT_M = (1.5, 12.0)  # walked, to leave a surface, and to make it the path: more than a road's width
_SURFACES = [Layer.ROAD, Layer.SOFT]
_EXPECTED = {  # the wearer leaves the path on purpose
    Mode.CROSSING: (Reason.ROAD, Reason.RISE, Reason.PATH_ENDS),
    Mode.HAZARDS: (Reason.PATH_ENDS,),
}


@dataclass(frozen=True, slots=True)
class Trouble:
    reason: Reason
    ahead_m: float
    x_m: float
    z_m: float


@dataclass(frozen=True, slots=True)
class Way:
    start: Pose
    bearing_deg: float
    layers: Grid  # Layer x step, on average across the wearer's width
    chances: Grid  # step x TROUBLES
    seen_m: float  # across the wearer's whole width
    verge_m: float  # where a shoulder comes to be over another surface

    def clear_m(self, chance: float = DOUBTFUL) -> float:
        return float(_first_m(self.chances.sum(axis=1) >= chance))

    def troubles(self, chance: float, within_m: float) -> tuple[Trouble, ...]:
        """The first of each kind, nearest first, so that a verge hides no drop behind it."""
        steps = np.flatnonzero((self.chances.sum(axis=1) >= chance) & (within_m > STEPS_M))
        if not len(steps):
            return ()
        names = cv2.blur(self.chances, (1, _NAMING_STEPS), anchor=(0, 1))
        firsts = {TROUBLES[names[step].argmax()]: float(STEPS_M[step]) for step in steps[::-1]}
        return tuple(
            Trouble(reason, ahead_m, *self.start.place_m(self.bearing_deg, 0.0, ahead_m))
            for reason, ahead_m in sorted(firsts.items(), key=lambda first: first[1])
        )


class Lookout:
    """Reads the memory along ways. It knows what has been walked on, since that surface is the path."""

    def __init__(self, memory: GroundMemory, risk: RiskModel, width_m: float) -> None:
        self.memory, self._risk, self.half_width_m = memory, risk, width_m / 2
        self._across_m = np.linspace(-1, 1, math.ceil(width_m / CELL_M)) * (width_m - CELL_M) / 2
        self.mode, self.is_dim, self.looks_down = Mode.WALK, False, False
        self.view: PosedScene | None = None
        self.underfoot: Grid | None = None
        """The shares of road and of soft ground."""

    def walk(self, way: Way, walked_m: float) -> None:
        """Notes what is underfoot. At first that is taken to be like the nearest ground, if it leads on."""
        seen = way.layers[: Layer.LEADS_ON].sum(axis=0)
        if seen[step := int((seen > SEEN).argmax())] <= SEEN:
            return
        shares = way.layers[:, step] / seen[step]
        if self.underfoot is None:
            self.underfoot = shares[[Layer.LEADS_ON, Layer.SOFT]]
        elif step == 0:
            change = shares[_SURFACES] - self.underfoot
            self.underfoot += change * np.minimum(walked_m / np.take(_UNDERFOOT_M, change > 0), 1)

    def way(self, start: Pose, bearing_deg: float) -> Way:
        layers, chances, seen_m, strange = self._look(start, np.array([bearing_deg]), 0.0)
        ends_m = float(seen_m[0]), float(_first_m(strange[:, 0].max(axis=0) > 0.5))
        return Way(start, bearing_deg, layers[:, :, 0].mean(axis=1), chances[0], *ends_m)

    def reach_m(self, start: Pose, bearings_deg: Floats, chance: float, rejoin_m: float = 0.0) -> Floats:
        """Two rows: how far each way was seen to be walkable, and how far it is fit to be offered."""
        _, chances, seen_m, strange = self._look(start, bearings_deg, rejoin_m)
        chances[:, rejoin_m > STEPS_M, TROUBLES.index(Reason.PATH_ENDS)] = 0
        is_suspect = np.maximum(chances[..., TROUBLES.index(Reason.DROP)], strange.mean(axis=0)) > _SUSPECT
        return np.array([seen_m, _first_m(is_suspect | (chances.sum(axis=-1) >= chance))])

    def seen_ground(self) -> SeenGround:
        return SeenGround(self.memory.layers[: Layer.LEADS_ON].sum(axis=0) > SEEN, self.memory.to_world())

    def _look(self, start: Pose, bearings_deg: Floats, rejoin_m: float) -> tuple[Grid, Grid, Floats, Floats]:
        sine, cosine = (side(np.radians(bearings_deg))[:, None] for side in (np.sin, np.cos))
        layers = self.memory.at(
            start.x_m + STEPS_M * sine + self._across_m[:, None, None] * cosine,
            start.z_m + STEPS_M * cosine - self._across_m[:, None, None] * sine,
        )
        underfoot = np.zeros(2, np.float32) if self.underfoot is None else self.underfoot
        table = np.stack(list(features(layers, underfoot, self.is_dim, self.looks_down).values()), axis=-1)
        chances = self._risk.chances(table)
        chances[..., [TROUBLES.index(reason) for reason in _EXPECTED.get(self.mode, ())]] = 0
        # A surface that has not been walked on is weak proof. Ground that is sunken or now hidden is none.
        trust = np.maximum(underfoot**2, 1 if self.mode is Mode.CROSSING else _STRANGE_TRUST)
        strange = np.tensordot(1 - trust, layers[_SURFACES], 1)
        strange = np.where(rejoin_m > STEPS_M, strange.min(axis=0), strange)
        ground = layers[: Layer.LEADS_ON].sum(axis=0) - strange - layers[Layer.SUNKEN]
        ground *= layers[Layer.PERSON : Layer.RAISED].mean(axis=1).max(axis=0) < _HIDDEN
        return layers, chances, _first_m(ground.min(axis=0) <= SEEN), strange


def _first_m(flags: Flags) -> Floats:
    return np.asarray(STEPS_M[np.where(flags.any(axis=-1), flags.argmax(axis=-1), -1)])
