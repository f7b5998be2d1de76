"""Training on each fold and scoring on the rest, or scoring a finished model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from footwise.attention.gaze import GazeGains
from footwise.errors import DataError
from footwise.vision.model import Model
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.gaze.dataset.corpus import Corpus
from footwise_tools.training.gaze.dataset.looks import Floats, Look
from footwise_tools.training.gaze.evaluation import scoring
from footwise_tools.training.gaze.evaluation.findings import (
    Findings,
    ScoredLook,
    outliers,
    summarise,
    units_of,
)
from footwise_tools.training.gaze.evaluation.folds import Fold
from footwise_tools.training.gaze.evaluation.scoring import FoldPredictors, Pooled, finished_models
from footwise_tools.training.gaze.learning.egomotion import NO_TURNS, Egomotion
from footwise_tools.training.gaze.learning.extraction import batches, extract
from footwise_tools.training.gaze.learning.fitting import FEATURE_SETS, FitOptions, fit
from footwise_tools.training.gaze.learning.method import KINDS, Method, PriorityHeads
from footwise_tools.training.gaze.learning.prior import GazePrior
from footwise_tools.training.gaze.learning.sampling import NegativePool

_ILLUSTRATED = 4
FEW_FIXATIONS = 1000


@dataclass(frozen=True)
class Evaluation:
    findings: Findings
    tested: list[Look]
    examples: list[ScoredLook]  # those that keep their maps


def cross_validate(
    looks: Sequence[Look],
    folds: Sequence[Fold],
    how: str,
    methods: Sequence[Method],
    options: FitOptions,
    cache: TaskCache,
    compare_features: bool = False,
    turns: Floats = NO_TURNS,
) -> Evaluation:
    """`turns` are given to every fold's `Egomotion.fit`."""
    learned: list[dict[str, tuple[Method, PriorityHeads]]] = [{} for _ in folds]
    failures: dict[int, DataError] = {}
    others = [name for name in FEATURE_SETS if compare_features and name != options.features]
    variants = {"": options} | {f", {name}": replace(options, features=name) for name in others}
    for method in methods:
        sets = extract(method, looks, [fold.train for fold in folds], options.temporal, options.seed, cache)
        for index, samples in enumerate(sets):
            try:
                for suffix, variant in variants.items():
                    learned[index][method.name + suffix] = method, fit(method, samples, variant)
            except DataError as error:
                failures[index] = error
    if len(failures) == len(folds):
        raise failures[0]
    panels = {
        index: _panel(fold, learned[index], turns)
        for index, fold in enumerate(folds)
        if index not in failures
    }
    evaluation = _run(looks, folds, panels, None, how, cache)
    findings = evaluation.findings
    findings.notes += [f"The fold '{folds[at].name}' is left out. {error}" for at, error in failures.items()]
    if findings.egomotion:
        findings.egomotion_gains = {folds[at].name: panel.egomotion.stored() for at, panel in panels.items()}
    if teachers := {fold.name: fold.teacher for fold in folds if fold.teacher}:
        poor_teachers = outliers({teachers[name]: estimate.mean for name, estimate in findings.folds.items()})
        findings.outliers = list(dict.fromkeys(findings.outliers + poor_teachers))
    for name, (method, fitted) in next(iter(panels.values())).learned.items() if options.select else ():
        for kind, scorer in zip(KINDS, (fitted.foothold, fitted.boundary), strict=True):
            findings.selected[f"{name}, {kind}"] = [method.feature_names[column] for column in scorer.columns]
    return evaluation


def _panel(fold: Fold, learned: dict[str, tuple[Method, PriorityHeads]], turns: Floats) -> FoldPredictors:
    if egomotion := Egomotion.fit(fold.train, turns):
        egomotion = egomotion.weighed(fold.train, *next(iter(learned.values())))
    prior = GazePrior.fit(np.vstack([look.gaze for look in fold.train]))
    return FoldPredictors(learned, prior, egomotion or Egomotion(GazeGains()))


def score_model(looks: Sequence[Look], tested: Sequence[Look], model: Model, cache: TaskCache) -> Evaluation:
    panel = FoldPredictors({}, None, Egomotion(GazeGains(**model.info.gaze)))
    how = f"{model.name} is tested as it stands, which is fair only on data that it did not learn from"
    return _run(looks, [Fold(model.name, [], list(tested))], {0: panel}, model, how, cache)


def _run(
    looks: Sequence[Look],
    folds: Sequence[Fold],
    panels: dict[int, FoldPredictors],
    model: Model | None,
    how: str,
    cache: TaskCache,
) -> Evaluation:
    testers: dict[Look, list[int]] = {}
    for index in panels:
        for look in folds[index].test:
            testers.setdefault(look, []).append(index)
    tested = [look for look in looks if look in testers]
    # The negatives of shuffled AUC are fixations of the other test pictures, if there are others.
    pool = NegativePool(tested if len({look.owner for look in tested}) > 1 else looks)
    illustrated = {tested[(2 * step + 1) * len(tested) // (2 * _ILLUSTRATED)] for step in range(_ILLUSTRATED)}
    models = {name: one.content for name, one in finished_models(model).items()}
    units = dict(zip(tested, units_of(tested)[0], strict=True))
    tasks = [
        scoring.ScoringTask(
            [(look, testers[look], units[look]) for look in batch],
            {index: panels[index] for index in sorted({index for look in batch for index in testers[look]})},
            pool,
            models,
            [look for look in batch if look in illustrated],
        )
        for batch in batches(tested)
    ]
    trials, pooled = list[ScoredLook](), Pooled()
    for task, (rows, levels) in zip(tasks, cache.map("Scoring", scoring.score, tasks), strict=True):
        trials += zip((look for look, indices, _ in task.trials for _ in indices), rows, strict=True)
        pooled |= {key: pooled.get(key, 0) + counts for key, counts in levels.items()}
    findings = summarise(trials, pooled, [fold.name for fold in folds], how)
    if (count := sum(len(look.gaze) for look in tested)) < FEW_FIXATIONS:
        findings.notes.append(f"The test has only {count} gaze points: too few to rank methods by.")
    if any(look.marked for look in tested):
        findings.notes.append("Some frames have a painted-over gaze marker, which any predictor may notice.")
    return Evaluation(findings, tested, [trial for trial in trials if trial[1].maps])


def note_learned_gaze(evaluation: Evaluation, corpus: Corpus, tested_model: Model | None) -> None:
    """Says when a finished model is scored on gaze that it learned from."""
    findings, tested = evaluation.findings, evaluation.tested
    for row, model in finished_models(tested_model).items():
        marks = model.info.gaze_marks
        learned = corpus.marked_by(marks or (), tested)
        findings.learned_pictures[row] = None if marks is None else len(learned)
        if marks is None:
            note = "does not record which gaze it learned from, so check its card: its row may be too high."
            findings.notes.insert(0, f"The {row} {note}")
        elif learned:
            names = ", ".join(dict.fromkeys(look.labels.recording for look in learned))
            note = f"learned from {len(learned)} of the {len(tested)} pictures tested ({names})"
            findings.notes.insert(0, f"The {row} {note}, so its row is too high, and is no fair comparison.")
