"""Gaze in, a model out: new priority heads on the path of a base model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from footwise.errors import DataError
from footwise.vision.model import Model, ModelInfo
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.export import cards
from footwise_tools.training.export.model_file import build_model, network_of
from footwise_tools.training.gaze.dataset.corpus import Corpus
from footwise_tools.training.gaze.dataset.looks import Look
from footwise_tools.training.gaze.evaluation.cross_validation import FEW_FIXATIONS, cross_validate
from footwise_tools.training.gaze.evaluation.findings import Findings
from footwise_tools.training.gaze.evaluation.folds import SCHEMES, make_folds, usual_scheme
from footwise_tools.training.gaze.evaluation.report import summary_lines
from footwise_tools.training.gaze.learning.device_method import DeviceMethod
from footwise_tools.training.gaze.learning.egomotion import Egomotion
from footwise_tools.training.gaze.learning.fitting import FitOptions, fit_looks
from footwise_tools.training.gaze.learning.prior import gaussian_prior

_CHECKED_LOOKS = 200  # in all the folds; `footwise evaluate` tests on every look


def train_on_gaze(
    corpus: Corpus,
    base: Model,
    name: str,
    notes: str,
    options: FitOptions,
    centre_prior: bool,
    cache: TaskCache,
) -> tuple[Model, list[str]]:
    """Also returns the held-out check and any warnings, in words."""
    network, looks = network_of(base), corpus.looks
    method = DeviceMethod.beside(network)
    fitted = fit_looks(method, looks, options, cache)
    gaze, egomotion = np.vstack([look.gaze for look in looks]), Egomotion.fit(looks)
    warnings = list(fitted.notes)
    if len(gaze) < FEW_FIXATIONS:
        warnings.append(
            f"It learned from only {len(gaze)} gaze points, so its priority map may mean little elsewhere."
        )
        egomotion = None if len(gaze) < FEW_FIXATIONS // 5 else egomotion
    check = _held_out_check(looks, method, options, cache)
    if check is None:
        warnings.append("There was too little data to hold any out, so it is untested.")
    elif not (check.overall.scores[method.name]["auc_shuffled"].low or 0) > 0.5:
        warnings.append("On held-out gaze it was not clearly better than chance.")
    is_filmed = not all(look.is_still for look in looks)
    info = structs.replace(
        method.model_info(base.info, fitted),
        name=name,
        gaze_marks=corpus.marks(looks),
        centre_prior=gaussian_prior(gaze, corpus.device) if centre_prior else None,
        gaze=egomotion.weighed(looks, method, fitted).stored() if egomotion else base.info.gaze,
        pixels_per_degree=round(float(np.radians(corpus.device.fx_px)), 3) if is_filmed else None,
    )
    checked = summary_lines(check) if check else []
    card = _card(info, base, corpus, options, checked, warnings, notes)
    return build_model(structs.replace(info, card=card), fitted.heads(), network), checked + warnings


def _held_out_check(
    looks: list[Look], method: DeviceMethod, options: FitOptions, cache: TaskCache
) -> Findings | None:
    """The folds of `footwise evaluate`, since one fold alone says more of its people than of the model."""
    scheme = usual_scheme(looks)
    try:
        folds = make_folds(looks, scheme)
        stride = (sum(len(fold.test) for fold in folds) - 1) // _CHECKED_LOOKS + 1
        folds = [replace(fold, test=fold.test[::stride]) for fold in folds]
        return cross_validate(looks, folds, SCHEMES[scheme], [method], options, cache).findings
    except DataError:
        return None


def _card(
    info: ModelInfo,
    base: Model,
    corpus: Corpus,
    options: FitOptions,
    checked: Sequence[str],
    warnings: Sequence[str],
    notes: str,
) -> str:
    walking = any(not look.is_still for look in corpus.looks)
    gains = ", ".join(f"{name} {value:g}" for name, value in info.gaze.items())
    sections = {
        "Learned from": [
            *(f"{name}: {corpus.summary(name)}." for name in corpus.recordings),
            *corpus.notes,
            *(f"Left out: {problem}" for problem in corpus.left_out),
        ],
        "Settings": [
            f"Features: {options.features}, {len(info.foothold.features)} in each head.",
            f"Selection: {options.select or 'none'}. Temporal: {options.temporal}. Seed: {options.seed}.",
            f"Centre prior: {'on' if info.centre_prior else 'off'}.",
            f"Gaze gains, widths and fusion weight: {gains or 'the defaults'}.",
            *[f"Pixels per degree: {info.pixels_per_degree}."] * walking,
        ],
        "Held-out check": checked or ["None."],
        "Limits": [
            *warnings,
            *["It learned from people viewing photos, which is not walking."] * (not walking),
            "People also look at hazards, so high priority never means safe to walk on.",
            "This model has not been tried by a walker.",
        ],
    }
    lines = ["Two linear SVMs on wavelet features and the scene network's learned from measured gaze."]
    for heading, items in sections.items():
        lines.append(f"\n### {heading}\n")
        lines += [f"- {cards.as_text(item)}" for item in items]
    return cards.write_card(info.name, cards.inherited(base, notes) | {cards.PRIORITY: "\n".join(lines)})
