"""From samples to the two calibrated SVMs and the difficulty constants."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footwise.errors import DataError
from footwise.vision.features.recipe import network_channel
from footwise.vision.priority import Difficulty
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.export.heads import CALIBRATION_FOLDS, fit_head
from footwise_tools.training.gaze.dataset.looks import Floats, Look
from footwise_tools.training.gaze.learning.extraction import Samples, extract
from footwise_tools.training.gaze.learning.method import BOUNDARY, KINDS, Method, PriorityHeads, SelectedHead
from footwise_tools.training.gaze.learning.selection import SELECTORS

FEATURE_SETS = ("own", "differences", "both")
_MIN_OF_A_TYPE = 30
_COST, _NETWORK_COST = 0.3, 0.005


@dataclass(frozen=True)
class FitOptions:
    """The choices in training that a user can make."""

    features: str = "both"
    temporal: str = "off"  # or "points" or "features", the two variants of Section V-B3
    select: str | None = None  # a key of SELECTORS
    keep: int = 20
    seed: int = 0


def costs(features: Sequence[str]) -> Floats:
    """The network's features are so many that a small study would overfit them, so they are held back."""
    return np.array([_COST if network_channel(name) is None else _NETWORK_COST for name in features])


def fit(method: Method, samples: Samples, options: FitOptions) -> PriorityHeads:
    if (count := int(samples.fixated.sum())) < CALIBRATION_FOLDS:
        raise DataError(
            f"Only {count} fixations are left to learn from; give more recordings, or longer ones."
        )
    everything = np.arange(len(method.feature_names))
    offered = [*np.split(everything, [method.own_count]), everything][FEATURE_SETS.index(options.features)]
    scorers, notes = [], []
    for kind, name in enumerate(KINDS):
        rows = samples.on_boundary == (kind == BOUNDARY)
        if min((rows & samples.fixated).sum(), (rows & ~samples.fixated).sum()) < _MIN_OF_A_TYPE:
            notes.append(f"There are too few {name} fixations, so that head learned from both types.")
            rows = np.ones_like(rows)
        features, fixated = samples.features[kind][np.ix_(rows, offered)], samples.fixated[rows]
        picked = SELECTORS[options.select](features, fixated, options.keep) if options.select else slice(None)
        cost = costs(method.feature_names)[offered[picked]]
        head = fit_head(features[:, picked], fixated, cost=cost, seed=options.seed)
        scorers.append(SelectedHead(head, offered[picked]))
    difficulty, base_rate = Difficulty.fit(np.array(samples.roughnesses)), float(samples.fixated.mean())
    return PriorityHeads(scorers[0], scorers[1], difficulty, base_rate, tuple(notes))


def fit_looks(method: Method, looks: Sequence[Look], options: FitOptions, cache: TaskCache) -> PriorityHeads:
    return fit(method, next(extract(method, looks, [looks], options.temporal, options.seed, cache)), options)
