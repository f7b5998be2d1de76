"""Scores summed up: means with confidence intervals, by terrain, recording and fold. This is the JSON."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from footwise_tools.training.gaze.dataset.looks import Floats, Look, grouped
from footwise_tools.training.gaze.evaluation.baselines import BASELINES
from footwise_tools.training.gaze.evaluation.scoring import (
    FALSE_RATES,
    METRICS,
    PRIOR,
    LookScores,
    Pooled,
    pooled_auc,
)

_RESAMPLES = 2000
_MIN_RECORDINGS = 5  # fewer cannot be resampled, so stretches of them are
_BLOCK_S = 2.0
_OUTLIER_DEVIATIONS = 2.5
_MIN_DEVIATION = 0.02  # of shuffled AUC; recordings that agree this well have no outlier
_MIN_FOR_OUTLIERS = 4

ScoredLook = tuple[Look, LookScores]


class Estimate(msgspec.Struct, frozen=True):
    """A mean and its 95% confidence interval, which is null with only one unit to resample."""

    mean: float
    low: float | None
    high: float | None

    def __format__(self, spec: str) -> str:
        interval = "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.mean:{spec}}{interval}"


class Group(msgspec.Struct, frozen=True):
    looks: int
    scores: dict[str, dict[str, Estimate]]  # by predictor, then by metric
    roc: dict[str, list[float]]  # true positive rates at Findings.false_positive_rates


class Findings(msgspec.Struct, kw_only=True):
    format: int = 1
    tested: str  # the predictor under test
    method: str  # how it was kept apart from its test data
    resampled: str  # what the intervals resample
    overall: Group
    best_baseline: str
    lead: Estimate  # in shuffled AUC, over the best baseline
    accuracy: dict[str, Estimate]
    terrains: dict[str, Group]
    recordings: dict[str, Estimate]  # the tested predictor's shuffled AUC
    folds: dict[str, Estimate]
    outliers: list[str]
    egomotion: dict[str, Estimate]  # the AUC of each sum of maps
    gaze_error_deg: dict[str, Estimate]  # the mean distance from measured gaze, in video
    egomotion_gains: dict[str, dict[str, float]] = {}  # by fold
    selected: dict[str, list[str]] = {}
    false_positive_rates: list[float] = msgspec.field(default_factory=lambda: FALSE_RATES.round(4).tolist())
    learned_pictures: dict[str, int | None] = {}  # of those tested, by finished model; null if unknown
    notes: list[str] = []
    left_out: list[str] = []


def summarise(
    trials: Sequence[ScoredLook], pooled: Pooled, fold_names: Sequence[str], method: str
) -> Findings:
    tested = next(iter(trials[0][1].metrics))
    overall = _group(trials)
    best = max([*BASELINES, PRIOR], key=lambda name: overall.scores[name]["auc_shuffled"].mean)

    def aucs_by(key: Callable[[ScoredLook], str]) -> dict[str, Estimate]:
        parts = grouped(trials, key).items()
        return {name: _estimate(members, lambda row: row.metrics[tested][0]) for name, members in parts}

    recordings = aucs_by(lambda trial: trial[0].labels.recording)
    terrains = grouped(trials, lambda trial: trial[0].labels.setting)
    egomotion = {name: _pooled_estimate(pooled, name) for name in dict.fromkeys(name for name, _ in pooled)}
    return Findings(
        tested=tested,
        method=method,
        resampled=units_of([look for look, _ in trials])[1],
        overall=overall,
        best_baseline=best,
        lead=_estimate(trials, lambda row: row.metrics[tested][0] - row.metrics[best][0]),
        accuracy=_named_estimates(trials, lambda row: row.accuracy),
        terrains={name: _group(members) for name, members in terrains.items()} if len(terrains) > 1 else {},
        recordings=recordings,
        folds=aucs_by(lambda trial: fold_names[trial[1].fold]),
        outliers=outliers({name: estimate.mean for name, estimate in recordings.items()}),
        egomotion=egomotion,
        gaze_error_deg=_named_estimates(trials, lambda row: row.gaze_errors_deg),
    )


def _named_estimates(
    trials: Sequence[ScoredLook], values: Callable[[LookScores], dict[str, float]]
) -> dict[str, Estimate]:
    """Over the trials that have any of these values."""
    if not (some := [trial for trial in trials if values(trial[1])]):
        return {}
    table = np.array([list(values(row).values()) for _, row in some])
    return dict(zip(values(some[0][1]), estimates(some, table), strict=True))


def outliers(scores: dict[str, float]) -> list[str]:
    """The names that score far below the median, by the median absolute deviation."""
    if len(scores) < _MIN_FOR_OUTLIERS:
        return []
    values = np.array(list(scores.values()))
    deviation = max(1.4826 * float(np.median(np.abs(values - np.median(values)))), _MIN_DEVIATION)
    lowest = np.median(values) - _OUTLIER_DEVIATIONS * deviation
    return [name for name, value in scores.items() if value < lowest]


def estimates(trials: Sequence[ScoredLook], values: Floats) -> list[Estimate]:
    """For each column of `values`, by a bootstrap over whole units, since neighbouring frames are alike."""
    units = np.unique(units_of([look for look, _ in trials])[0], return_inverse=True)[1]
    sizes, means = np.bincount(units), values.mean(axis=0).round(4).tolist()
    if len(sizes) < 2:
        return [Estimate(mean, None, None) for mean in means]
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, units, values)
    drawn = _resamples(len(sizes))
    resampled = drawn @ sums / (drawn @ sizes)[:, None]
    lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0).round(4).tolist()
    return [Estimate(*numbers) for numbers in zip(means, lows, highs, strict=True)]


def _estimate(trials: Sequence[ScoredLook], value: Callable[[LookScores], float]) -> Estimate:
    return estimates(trials, np.array([[value(row)] for _, row in trials]))[0]


def _pooled_estimate(pooled: Pooled, name: str) -> Estimate:
    levels = np.array([counts for (own, _), counts in pooled.items() if own == name])
    mean = round(pooled_auc(levels.sum(axis=0)), 4)
    if len(levels) < 2:
        return Estimate(mean, None, None)
    aucs = [pooled_auc(drawn) for drawn in np.tensordot(_resamples(len(levels)), levels, 1)]
    return Estimate(mean, *np.quantile(aucs, [0.025, 0.975]).round(4).tolist())


@lru_cache(maxsize=4)
def _resamples(unit_count: int) -> NDArray[np.float32]:
    """How often each resample draws each unit."""
    shares = np.full(unit_count, 1 / unit_count)
    return np.random.default_rng(0).multinomial(unit_count, shares, _RESAMPLES).astype(np.float32)


def units_of(looks: Sequence[Look]) -> tuple[list[str], str]:
    """Each look's unit of resampling, and what the units are."""
    owners = [look.owner for look in looks]
    if len(set(owners)) >= _MIN_RECORDINGS or all(look.is_still for look in looks):
        return owners, "whole recordings or stills"
    blocks = [f"{look.owner} {look.t_s // _BLOCK_S}" for look in looks]
    words = f"{_BLOCK_S:g}-second stretches, for want of recordings, so they say nothing of other people"
    return blocks, words


def _group(trials: Sequence[ScoredLook]) -> Group:
    scores, roc = {}, {}
    for name in trials[0][1].metrics:
        found = estimates(trials, np.array([row.metrics[name] for _, row in trials]))
        scores[name] = dict(zip(METRICS, found, strict=True))
        roc[name] = np.mean([row.true_rates[name] for _, row in trials], axis=0).round(4).tolist()
    return Group(len({look for look, _ in trials}), scores, roc)
