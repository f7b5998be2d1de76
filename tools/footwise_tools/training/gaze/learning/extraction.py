"""A method's features at the training examples. One pass over the pictures serves every fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.export.heads import Table
from footwise_tools.training.gaze.dataset.looks import (
    Flags,
    Floats,
    Look,
    in_picture,
    shares_of,
    warped,
    warps_into,
)
from footwise_tools.training.gaze.learning.method import BOUNDARY, FOOTHOLD, Description, Method
from footwise_tools.training.gaze.learning.sampling import (
    Examples,
    NegativePool,
    examples_for,
    without_outliers,
)
from footwise_tools.training.recordings.view import painted_over

_MAX_VALUES = 10_000_000  # in one head's table: a linear SVM gains nothing from more, and memory stays level
_NEIGHBOUR_WEIGHTS = (1.0, 0.75, 0.5)  # by distance in looks


@dataclass(frozen=True, slots=True)
class Samples:
    """Each example's features under both fixation types, and which type it is."""

    features: Table  # by type, example and feature
    fixated: Flags
    on_boundary: Flags
    roughnesses: list[float]  # one for each look

    @classmethod
    def joined(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(
            np.concatenate([part.features for part in parts], axis=1),
            np.concatenate([part.fixated for part in parts]),
            np.concatenate([part.on_boundary for part in parts]),
            [roughness for part in parts for roughness in part.roughnesses],
        )


@dataclass(frozen=True)
class _Task:
    method: Method
    looks: list[Look]
    plans: list[list[Examples | None]]  # by training set, then by look
    averaged: bool


def batches(looks: Sequence[Look]) -> list[list[Look]]:
    """Looks that were read together stay together, in order."""
    return [list(batch) for _, batch in groupby(looks, lambda look: look.file.parent)]


def extract(
    method: Method,
    looks: Sequence[Look],
    training_sets: Sequence[Sequence[Look]],
    temporal: str,
    seed: int,
    cache: TaskCache,
) -> Iterator[Samples]:
    """The samples of each training set in turn. Its negatives come from itself alone."""
    plans = [_plan(method, chosen, temporal, seed) for chosen in training_sets]
    used = [look for look in looks if temporal == "features" or any(look in plan for plan in plans)]
    tasks = [
        _Task(method, batch, [[plan.get(look) for look in batch] for plan in plans], temporal == "features")
        for batch in batches(used)
    ]
    for index in range(len(plans)):
        results = cache.map(f"Extracting {method.name} features", _extract, tasks)
        yield Samples.joined([part for result in results for part in result[index]])


def _plan(method: Method, looks: Sequence[Look], temporal: str, seed: int) -> dict[Look, Examples]:
    kept = without_outliers(looks)
    pool = NegativePool(kept)
    plan = {look: examples_for(look, pool, seed, temporal == "points") for look in kept}
    share = _MAX_VALUES / len(method.feature_names) / sum(len(examples.fixated) for examples in plan.values())
    if share >= 1:
        return plan
    rng = np.random.default_rng(seed)
    chosen = {look: rng.random(len(examples.fixated)) < share for look, examples in plan.items()}
    return {
        look: Examples(plan[look].plane[rows], plan[look].fixated[rows])
        for look, rows in chosen.items()
        if rows.any()
    }


def _extract(task: _Task, folder: Path) -> list[list[Samples]]:
    sums: dict[tuple[int, int], list[tuple[Table, Floats]]] = {}
    kinds: dict[tuple[int, int], tuple[Flags, float]] = {}
    steps = [look.from_previous for look in task.looks]
    for place, look in enumerate(task.looks):
        description, apart = None, np.abs(np.arange(len(steps)) - place)
        # Section V-B3: the examples of nearby looks are measured in this one too.
        neighbours = warps_into(place, steps, apart < len(_NEIGHBOUR_WEIGHTS) * task.averaged)
        for index, plan in enumerate(task.plans):
            for source, warp in neighbours.items():
                if (examples := plan[source]) is None:
                    continue
                if description is None or look.marked:
                    description = _describe(task.method, look, plan[place])
                shares = shares_of(warped(examples.plane, warp), look.camera)
                weights = in_picture(shares) * _NEIGHBOUR_WEIGHTS[abs(source - place)] + 1e-9
                both = np.array([description.features(kind, shares) for kind in (FOOTHOLD, BOUNDARY)])
                sums.setdefault((index, source), []).append((both, weights))
                if source == place:
                    kinds[index, source] = description.on_boundary(shares), description.roughness
    results: list[list[Samples]] = [[] for _ in task.plans]
    for (index, source), (on_boundary, roughness) in kinds.items():
        examples, parts = task.plans[index][source], sums.pop((index, source))
        assert examples is not None
        total = sum(weights for _, weights in parts)
        weighted = [both * (weights / total).astype(np.float32)[:, None] for both, weights in parts]
        results[index].append(Samples(np.sum(weighted, axis=0), examples.fixated, on_boundary, [roughness]))
    return results


def _describe(method: Method, look: Look, examples: Examples | None) -> Description:
    picture = look.picture()
    if look.marked and examples is not None:
        # The negatives are painted over too, or the SVM would learn the paint.
        lens = look.camera.resized(*picture.shape[1::-1])
        picture = painted_over(picture, lens, examples.plane[~examples.fixated])
    return method.describe(picture, look.camera)
