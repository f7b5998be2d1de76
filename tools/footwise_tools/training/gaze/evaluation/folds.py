"""Ways to part looks into those that train a model and those that test it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from natsort import natsorted

from footwise.errors import DataError
from footwise_tools.training.gaze.dataset.looks import Look, grouped
from footwise_tools.training.gaze.dataset.scan import WINDOW_S

SCHEMES = {
    "participant": "each participant is tested on a model of the others",
    "recording": "each recording is tested on a model of the others",
    "within": "each half of a participant's recordings is tested on a model of their other half",
    "single": "each recording alone trains a model, which is tested on the others",
    "fifth": "every fifth still, or the last fifth of each recording, is tested on a model of the rest",
}
_MAX_FOLDS = 8  # more participants than this share folds


@dataclass(frozen=True)
class Fold:
    name: str
    train: list[Look]
    test: list[Look]
    teacher: str = ""  # the one recording that it learns from, under the scheme "single"


def usual_scheme(looks: Sequence[Look]) -> str:
    if all(look.is_still for look in looks):
        return "fifth"
    if len({look.labels.participant for look in looks}) > 1:
        return "participant"
    return "recording" if len({look.labels.recording for look in looks}) > 1 else "within"


def make_folds(looks: Sequence[Look], scheme: str) -> list[Fold]:
    if scheme == "fifth":
        folds = [_held_out(looks)]
    elif scheme == "within":
        people = grouped(looks, lambda look: look.labels.participant)
        folds = [fold for name, own in people.items() for fold in _halves(name, own)]
    elif scheme == "single":
        recordings = grouped(looks, lambda look: look.labels.recording)
        folds = [
            Fold(f"trained on {name}", own, [look for look in looks if look.labels.recording != name], name)
            for name, own in recordings.items()
        ]
    else:
        names = natsorted({getattr(look.labels, scheme) for look in looks})
        folds = []
        for held in (names[first::_MAX_FOLDS] for first in range(min(len(names), _MAX_FOLDS))):
            train = [look for look in looks if getattr(look.labels, scheme) not in held]
            test = [look for look in looks if getattr(look.labels, scheme) in held]
            folds.append(Fold(f"tested on {' and '.join(held)}", train, test))
    if not (folds := [fold for fold in map(_without_test_pictures, folds) if fold.train and fold.test]):
        raise DataError(f"There is too little data for --folds {scheme}; add more, or choose other folds.")
    return folds


def _without_test_pictures(fold: Fold) -> Fold:
    """One photo may be in several folders, or in one under two names."""
    tested = {look.digest for look in fold.test if look.is_still}
    return replace(fold, train=[look for look in fold.train if look.digest not in tested])


def _cut(looks: Sequence[Look], share: float) -> tuple[list[Look], list[Look]]:
    """Each recording before and after a moment, with a gap so that the two share no ground truth."""
    before, after = list[Look](), list[Look]()
    for own in grouped(looks, lambda look: look.labels.recording).values():
        cut_s, gap_s = np.quantile([look.t_s for look in own], share), 0 if own[0].is_still else WINDOW_S / 2
        before += [look for look in own if look.t_s < cut_s - gap_s]
        after += [look for look in own if look.t_s >= cut_s + gap_s]
    return before, after


def _halves(name: str, looks: Sequence[Look]) -> list[Fold]:
    first, second = _cut(looks, 0.5)
    return [
        Fold(f"tested on the second half of {name}", first, second),
        Fold(f"tested on the first half of {name}", second, first),
    ]


def _held_out(looks: Sequence[Look]) -> Fold:
    train, test = _cut([look for look in looks if not look.is_still], 0.8)
    for look in looks:
        if look.is_still:
            (train if look.t_s % 5 else test).append(look)
    return Fold("the held-out fifth", train, test)
