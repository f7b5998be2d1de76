"""Yamada et al.: the rotation and translation maps, their fit, and the combinations of Table 1."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from footwise.attention.gaze import SATURATION_DPS, GazeGains, gaze_map, predict_gaze
from footwise.records import Map
from footwise_tools.training.gaze.dataset.looks import Floats, Look, angles_deg, grid_on_plane, plane_of
from footwise_tools.training.gaze.learning.method import Method, PriorityHeads

MIN_LOOKS = 30
_MAX_GAIN_DEG = 60.0
_MIN_WIDTH_DEG = 2.0
_DEFAULT_WORTH = 0.5  # the defaults count as much as this many looks in a saturating turn
_DEFAULT_FOCUS_WIDTH_DEG = 10.0
_PRIORITY_WEIGHTS = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
_WEIGHING_LOOKS = 300
NO_TURNS = np.empty((0, 2))
STILL_HEAD = GazeGains(0, 0)

COMBINATIONS = (
    ("saliency", "rotation"),
    ("saliency", "translation"),
    ("saliency", "rotation", "translation"),
    ("saliency",),
    ("rotation",),
    ("translation",),
    ("centring",),
    ("saliency", "centring"),
)
"""Table 1's rows, and the translation map alone."""
ON_DEVICE = "priority x rotation, as on the device"


def fit_axis(rate_dps: Floats, gaze_deg: Floats, default_deg: float) -> tuple[float, float]:
    """The gain of Eq. 1 or 2, and the width of gaze about the spot that it predicts."""
    turn = np.clip(rate_dps / SATURATION_DPS, -1, 1)
    centred = turn - turn.mean()  # a tracker's offset must not read as a gain
    gain = (centred @ gaze_deg + _DEFAULT_WORTH * default_deg) / (centred @ centred + _DEFAULT_WORTH)
    gain = float(np.clip(gain, 0, _MAX_GAIN_DEG))
    return gain, _width_deg(gaze_deg - gain * turn)


def _width_deg(errors_deg: Floats) -> float:
    return max(float(np.sqrt(np.mean(errors_deg**2))), _MIN_WIDTH_DEG)


@dataclass(frozen=True, slots=True)
class Egomotion:
    gains: GazeGains
    centring: GazeGains = STILL_HEAD
    focus_width_deg: float = _DEFAULT_FOCUS_WIDTH_DEG

    @classmethod
    def fit(cls, looks: Sequence[Look], turns: Floats = NO_TURNS) -> "Egomotion | None":
        """None when too few looks have a known rotation.

        `turns` adds measurements that have no picture: rows of yaw rate and degrees of gaze to the right.
        """
        turning = [look for look in looks if look.rates_dps is not None]
        if len(turning) < MIN_LOOKS:
            return None
        yaw_dps, pitch_dps = np.array([look.rates_dps for look in turning]).T
        right_deg, up_deg = np.degrees(np.arctan(np.vstack([look.gaze for look in turning]) * (1, -1))).T
        yaw_deg, width_deg = fit_axis(
            np.r_[yaw_dps, turns[:, 0]], np.r_[right_deg, turns[:, 1]], GazeGains().yaw_deg
        )
        pitch_deg, height_deg = fit_axis(pitch_dps, up_deg, GazeGains().pitch_deg)
        misses_deg = np.concatenate([angles_deg(look.foci, look.gaze) for look in turning])
        return cls(
            GazeGains(yaw_deg, pitch_deg, width_deg, height_deg),
            GazeGains(0, 0, _width_deg(right_deg), _width_deg(up_deg)),
            _width_deg(misses_deg / np.sqrt(2)) if len(misses_deg) else _DEFAULT_FOCUS_WIDTH_DEG,
        )

    def weighed(self, looks: Sequence[Look], method: Method, fitted: PriorityHeads) -> "Egomotion":
        """With the fusion weight under which these heads predict the looks' gaze best."""
        turning = [look for look in looks if look.rates_dps is not None]
        sample = turning[:: len(turning) // _WEIGHING_LOOKS + 1]
        maps = {look: method.describe(look.picture(), look.camera).priority(fitted) for look in sample}
        best = min(
            (replace(self.gains, priority_weight=weight) for weight in _PRIORITY_WEIGHTS),
            key=lambda gains: sum(gaze_error_deg(look, priority, gains) for look, priority in maps.items()),
        )
        return replace(self, gains=best)

    def stored(self) -> dict[str, float]:
        """As a model file holds them."""
        return {name: round(value, 2) for name, value in asdict(self.gains).items()}

    def combinations(self, look: Look, saliency: Map, priority: Map) -> dict[str, Map]:
        """Section 2.3: maps are summed with equal weights, and the sum runs from 0 to 1."""
        rates_dps = look.rates_dps or (0.0, 0.0)
        maps = {
            "saliency": saliency,
            "rotation": gaze_map(np.ones_like(saliency), *rates_dps, look.camera, self.gains),
            "centring": gaze_map(np.ones_like(saliency), 0, 0, look.camera, self.centring),
            "translation": translation_map(saliency.shape, look, self.focus_width_deg),
        }
        return {
            " + ".join(names): _unit(np.sum([_unit(maps[name]) for name in names], axis=0))
            for names in COMBINATIONS
        } | {ON_DEVICE: gaze_map(priority, *rates_dps, look.camera, self.gains)}


def gaze_error_deg(look: Look, priority: Map | None, gains: GazeGains) -> float:
    """From the measured gaze to the device's prediction. An unknown rotation counts as none."""
    predicted = predict_gaze(priority, *(look.rates_dps or (0.0, 0.0)), look.camera, gains)
    return float(angles_deg(plane_of(np.array([predicted]), look.camera), look.gaze)[0])


def translation_map(shape: tuple[int, ...], look: Look, width_deg: float) -> Map:
    """A kernel density of the foci of expansion, and flat where there are none."""
    plane = grid_on_plane(shape, look.camera)
    offsets_deg = np.degrees(np.arctan(plane)[:, None] - np.arctan(look.foci))
    density = np.exp(-0.5 * (offsets_deg**2).sum(axis=2) / width_deg**2).sum(axis=1)
    return np.asarray(density.reshape(shape), np.float32)


def _unit(values: Map) -> Map:
    return np.asarray((values - values.min()) / (np.ptp(values) + 1e-12), np.float32)
