"""Gaze in, a model out: new priority heads on the path of a base model."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from footwise.camera import Camera
from footwise.errors import DataError
from footwise.vision.model import Model
from footwise_tools.export.model_file import network_of, replace_priority_heads
from footwise_tools.files.task_cache import TaskCache
from footwise_tools.gaze.card import write_card
from footwise_tools.gaze.dataset.corpus import Corpus
from footwise_tools.gaze.evaluation.cross_validation import FEW_FIXATIONS, Evaluation, cross_validate
from footwise_tools.gaze.evaluation.folds import SCHEMES, make_folds, usual_scheme
from footwise_tools.gaze.learning.device_method import DeviceMethod
from footwise_tools.gaze.learning.egomotion import Egomotion
from footwise_tools.gaze.learning.extraction import extract
from footwise_tools.gaze.learning.fitting import Lesson, fit
from footwise_tools.gaze.learning.prior import gaussian_prior

_CHECKED_LOOKS = 200  # in all the folds; `footwise evaluate` tests on every look


@dataclass(frozen=True)
class Trained:
    model: Model
    check: Evaluation | None
    warnings: list[str]


def train_on_gaze(
    corpus: Corpus,
    base: Model,
    name: str,
    notes: str,
    device: Camera,
    lesson: Lesson,
    centre_prior: bool,
    cache: TaskCache,
) -> Trained:
    method, looks = DeviceMethod.beside(network_of(base)), corpus.looks
    fitted = fit(method, next(extract(method, looks, [looks], lesson.temporal, lesson.seed, cache)), lesson)
    gaze, egomotion = np.vstack([look.gaze for look in looks]), Egomotion.fit(looks)
    warnings = list(fitted.notes)
    if len(gaze) < FEW_FIXATIONS:
        warnings.append(
            f"It learned from only {len(gaze)} gaze points, so its priority map may mean little elsewhere."
        )
        egomotion = None if len(gaze) < FEW_FIXATIONS // 5 else egomotion
    check = _check(corpus, method, lesson, cache)
    if check is None:
        warnings.append("There was too little data to hold any out, so it is untested.")
    elif not (check.findings.overall.scores[method.name]["auc_shuffled"].low or 0) > 0.5:
        warnings.append("On held-out gaze it was not clearly better than chance.")
    info = structs.replace(
        method.model_info(base.info, fitted),
        name=name,
        gaze_marks=corpus.marks(looks),
        centre_prior=gaussian_prior(gaze, device) if centre_prior else None,
        gaze=egomotion.weighed(looks, method, fitted).stored() if egomotion else base.info.gaze,
        pixels_per_degree=None
        if all(look.is_still for look in looks)
        else round(float(np.radians(device.fx_px)), 3),
    )
    card = write_card(info, base, corpus, lesson, check.findings if check else None, warnings, notes)
    model = replace_priority_heads(
        base, fitted.foothold.head, fitted.boundary.head, structs.replace(info, card=card)
    )
    return Trained(model, check, warnings)


def _check(corpus: Corpus, method: DeviceMethod, lesson: Lesson, cache: TaskCache) -> Evaluation | None:
    """The folds of `footwise evaluate`, since one fold alone says more of its people than of the model."""
    scheme = usual_scheme(corpus.looks)
    try:
        folds = make_folds(corpus.looks, scheme)
        stride = (sum(len(fold.test) for fold in folds) - 1) // _CHECKED_LOOKS + 1
        folds = [replace(fold, test=fold.test[::stride]) for fold in folds]
        return cross_validate(corpus.looks, folds, SCHEMES[scheme], [method], lesson, cache)
    except DataError:
        return None
