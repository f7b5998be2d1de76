"""Every predictor's map of each test look, scored against the paper's warped ground truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from footwise.errors import ModelError
from footwise.records import Map, Picture
from footwise.resize import to_size
from footwise.vision.model import Model, load_model
from footwise_tools.common.figure_table import SHIPPED
from footwise_tools.training.gaze.dataset.looks import (
    Floats,
    Look,
    angles_deg,
    cells_at,
    in_picture,
    plane_of,
    shares_of,
)
from footwise_tools.training.gaze.evaluation import metrics
from footwise_tools.training.gaze.evaluation.baselines import BASELINES
from footwise_tools.training.gaze.learning.egomotion import STILL_HEAD, Egomotion, gaze_error_deg
from footwise_tools.training.gaze.learning.method import PAPER_FOCAL_PX, Description, Method, PriorityHeads
from footwise_tools.training.gaze.learning.prior import GazePrior
from footwise_tools.training.gaze.learning.sampling import Examples, NegativePool, examples_for

METRICS = {
    "auc_shuffled": "shuffled AUC",
    "auc_judd": "AUC-Judd",
    "auc_borji": "AUC-Borji",
    "nss": "NSS",
    "cc": "CC",
    "sim": "SIM",
    "emd_deg": "EMD, degrees",
    "angular_error_deg": "angular error, degrees",
}
PRIOR, MODEL, WITH_PRIOR = "centre prior", "model", " with prior"
FALSE_RATES = np.linspace(0, 1, 21) ** 2
_CELL_PX = 4
_TRUTH_SIGMA_RAD = 10 / PAPER_FOCAL_PX
_POOLED_LEVELS = 256


@dataclass(frozen=True)
class FoldPredictors:
    """What one fold learned. The first learned predictor, or else the model, is the one under test."""

    learned: dict[str, tuple[Method, PriorityHeads]]
    prior: GazePrior | None  # None takes each look's from the other recordings
    egomotion: Egomotion


@dataclass(frozen=True)
class ScoringTask:
    trials: list[tuple[Look, list[int], str]]  # each look, the folds that test it, and its unit of resampling
    panels: dict[int, FoldPredictors]
    pool: NegativePool
    models: dict[str, bytes]
    illustrated: list[Look]


@dataclass
class LookScores:
    """Of one look in one fold."""

    fold: int
    metrics: dict[str, Floats] = field(default_factory=dict)  # by predictor, in the order of METRICS
    true_rates: dict[str, Floats] = field(default_factory=dict)  # at FALSE_RATES
    accuracy: dict[str, float] = field(default_factory=dict)
    gaze_errors_deg: dict[str, float] = field(default_factory=dict)  # in video only
    maps: dict[str, Map] = field(default_factory=dict)  # only of a look that is shown as an example


Pooled = dict[tuple[str, str], Floats]
"""For each egomotion map and unit, how much gaze and how much of the picture lie at each level."""


def finished_models(tested: Model | None) -> dict[str, Model]:
    """The shipped model stands in every table, as what a new one has to beat."""
    return ({MODEL: tested} if tested else {}) | {SHIPPED: load_model()}


def score(task: ScoringTask, folder: Path) -> tuple[list[LookScores], Pooled]:
    models, rows, pooled = {name: Model(content) for name, content in task.models.items()}, [], Pooled()
    for look, folds, unit in task.trials:
        full = look.picture()
        picture, truth = to_size(full, look.camera.width_px, look.camera.height_px), _Truth(look, task.pool)
        fixed = {name: _priority(model, picture) for name, model in models.items()}
        fixed |= {name: baseline(picture) for name, baseline in BASELINES.items()}
        descriptions: dict[str, Description] = {}
        for fold in folds:
            panel, row, maps = task.panels[fold], LookScores(fold), {}
            for name, (method, fitted) in panel.learned.items():
                if method.name not in descriptions:
                    descriptions[method.name] = method.describe(full, look.camera)
                maps[name] = descriptions[method.name].priority(fitted)
                row.accuracy[name] = _accuracy(descriptions[method.name], fitted, truth.examples, look)
            if not look.is_still:
                tested, gains = next(iter((maps | fixed).values())), panel.egomotion.gains
                row.gaze_errors_deg = {
                    "predicted gaze": gaze_error_deg(look, tested, gains),
                    "rotation alone": gaze_error_deg(look, None, gains),
                    "the camera's axis": gaze_error_deg(look, None, STILL_HEAD),
                }
            maps = {name: truth.on_grid(values) for name, values in (maps | fixed).items()}
            prior = (panel.prior or GazePrior.fit(task.pool.for_look(look))).seen_by(look.camera, truth.shape)
            if look in task.illustrated and fold == folds[0]:
                row.maps = maps
            if not look.is_still:
                sums = panel.egomotion.combinations(look, maps["GBVS"], next(iter(maps.values())))
                for name, values in sums.items():
                    pooled[name, unit] = pooled.get((name, unit), 0) + truth.levels(values)
            weighted = {name + WITH_PRIOR: values * prior for name, values in maps.items()}
            for name, values in (maps | {PRIOR: prior} | weighted).items():
                row.metrics[name], row.true_rates[name] = truth.measure(values), truth.true_rates(values)
            rows.append(row)
    return rows, pooled


def _priority(model: Model, picture: Picture) -> Map:
    if (maps := model.maps(picture)) is None:
        raise ModelError(f"The model {model.name} gives no proper answer on a picture; train it again.")
    return maps.priority


def _accuracy(description: Description, fitted: PriorityHeads, examples: Examples, look: Look) -> float:
    """Table III's measure, with fixations and negatives weighing the same."""
    shares = shares_of(examples.plane, look.camera)
    foothold, boundary = (
        scorer.score(description.features(kind, shares))
        for kind, scorer in enumerate((fitted.foothold, fitted.boundary))
    )
    chances, fixated = np.where(description.on_boundary(shares), boundary, foothold), examples.fixated
    right = (chances > fitted.base_rate) == fixated
    return float(np.mean([right[rows].mean() for rows in (fixated, ~fixated) if rows.any()]))


class _Truth:
    def __init__(self, look: Look, pool: NegativePool) -> None:
        self._look, camera = look, look.camera
        self.shape = (camera.height_px // _CELL_PX, camera.width_px // _CELL_PX)
        self.examples = examples_for(look, pool, 0)
        self._fixations = self._counted(look.trail, look.trail_scores)
        donors = pool.for_look(look)
        self._negatives = self._counted(donors, np.ones(len(donors)))
        if not self._negatives.any():
            self._negatives += 1
        sigma_x, sigma_y = _TRUTH_SIGMA_RAD * np.array([camera.fx_px, camera.fy_px]) / _CELL_PX
        density = cv2.GaussianBlur(self._fixations, (0, 0), sigma_x, sigmaY=sigma_y)
        self._density = np.asarray(density, np.float64)

    def _counted(self, plane: Floats, weights: Floats) -> Floats:
        shares = shares_of(plane, self._look.camera)
        inside = in_picture(shares)
        counts = np.bincount(cells_at(shares[inside], self.shape), weights[inside], math.prod(self.shape))
        return counts.astype(np.float64).reshape(self.shape)

    def on_grid(self, values: Map) -> Map:
        method = cv2.INTER_AREA if values.shape[0] > self.shape[0] else cv2.INTER_LINEAR
        return np.asarray(cv2.resize(values, self.shape[::-1], interpolation=method), np.float32)

    def measure(self, values: Map) -> Floats:
        look, peak = self._look, np.argwhere(values == values.max()).mean(axis=0)
        peak_plane = plane_of((peak[None, ::-1] + 0.5) / self.shape[::-1], look.camera)
        return np.array(
            [
                metrics.auc_shuffled(values, self._fixations, self._negatives),
                metrics.auc_judd(values, self._fixations),
                metrics.auc_borji(values, self._fixations),
                metrics.nss(values, self._fixations),
                metrics.cc(values, self._density),
                metrics.sim(values, self._density),
                metrics.emd(values, self._density, (look.camera.hfov_deg, look.camera.vfov_deg)),
                np.average(angles_deg(look.trail, peak_plane), weights=look.trail_scores),
            ]
        )

    def true_rates(self, values: Map) -> Floats:
        return np.asarray(np.interp(FALSE_RATES, *metrics.roc(values, self._fixations, np.ones(self.shape))))

    def levels(self, values: Map) -> Floats:
        levels = (values * (_POOLED_LEVELS - 1)).astype(np.intp).ravel()
        gaze = levels[cells_at(shares_of(self._look.gaze, self._look.camera), self.shape)]
        return np.array([np.bincount(some, minlength=_POOLED_LEVELS) / len(some) for some in (gaze, levels)])


def pooled_auc(levels: Sequence[Floats] | Floats) -> float:
    """Yamada's AUC: one threshold swept across all the frames' maps at once."""
    return metrics.auc_shuffled(np.arange(_POOLED_LEVELS, dtype=np.float64), levels[0], levels[1])
