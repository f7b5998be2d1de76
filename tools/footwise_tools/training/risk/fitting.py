"""Fitting the risk: a multinomial logistic regression in which no feature may make a way safer.

A truth only says roughly where a trouble begins, so each round takes the step that the last one found
likeliest there, and the step that it most wrongly suspected on the clear stretch before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx.utils
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from skl2onnx import to_onnx
from sklearn.linear_model import LogisticRegression

from footwise.errors import DataError
from footwise.guidance.risk import TROUBLES, RiskModel, features
from footwise.guidance.ways import STEPS_M
from footwise.mapping.memory import Grid, Layer
from footwise.motion.geometry import Floats
from footwise_tools.training.export.model_file import IR_VERSION, OPSETS, refuse_mismatch
from footwise_tools.training.risk.truth import Truth

_FALL, _ROAD, _HEAD, _RISE, _THING, _VERGE = TROUBLES
_BY_APPEARANCE = {
    "thing": (_THING, _RISE),
    "thing still in view": (_THING, _RISE),
    "person still in view": (_THING,),
    "low patch that is not ground": (_FALL, _THING),
    "stairs down or water": (_FALL,),
    "stairs up": (_RISE, _FALL),
    "more road than underfoot": (_ROAD, _FALL),
    "the same, just after footway": (_ROAD,),
    "softer than underfoot": (_VERGE,),
    "crossing": (_ROAD,),
    "kerb": (_ROAD,),
    "dim and not measured level": TROUBLES,
}
_BY_PARALLAX = {
    "low edges": (_THING, _RISE),
    "high edges": (_THING, _HEAD),
    "high edges with nothing under them": (_HEAD,),
    "the same, now out of view": (_HEAD,),
    "sunken ground": (_FALL,),
    "no ground, and sunken ground beyond": (_FALL,),
}
"""The troubles that each feature may speak for, so that no chance pattern makes a wall a fall."""
NAMES = list(features(np.zeros((len(Layer), 1, 1, 1), np.float32), np.zeros(2, np.float32), False, False))
_AT_REST_SHARE = 0.3  # of examples lose their parallax, which is blind at rest and on plain surfaces
_ROUNDS = 4
_PENALTY = 0.3  # on each squared weight
_TROUBLE_WEIGHT = 0.5  # the examples hold far more trouble than a walk does
_LEARNED_M = (1.3, 5.6)  # a trouble's far bound; nearer, a walk is over, and further, no cue is due


@dataclass(frozen=True, slots=True)
class Example:
    features: Grid  # step x feature, straight on
    truth: Truth
    weight: float
    fold: int | None = None  # of its place, if it is real


def fit_risk(examples: Sequence[Example]) -> LogisticRegression:
    table, truths = np.array([one.features for one in examples]), [one.truth for one in examples]
    weights = np.array([one.weight for one in examples])
    is_clear = np.array([truth.clear_m for truth in truths])[:, None] > STEPS_M
    from_m, to_m = np.array([truth.between_m for truth in truths]).T[..., None]
    fits = np.array([[reason in truth.troubles for reason in TROUBLES] for truth in truths])
    is_there = (from_m <= STEPS_M) & (to_m >= STEPS_M) & (to_m > _LEARNED_M[0]) & (to_m < _LEARNED_M[1])
    rng = np.random.default_rng(0)
    is_at_rest = (rng.random(len(table)) < _AT_REST_SHARE) & ~fits[
        :, [TROUBLES.index(_HEAD), TROUBLES.index(_FALL)]
    ].any(axis=1)
    table[is_at_rest] *= np.isin(NAMES, list(_BY_APPEARANCE))
    good, bad = np.flatnonzero(is_clear.any(axis=1)), np.flatnonzero(is_there.any(axis=1) & fits.any(axis=1))

    rows = (table[bad] * is_there[bad, :, None]).max(axis=1)
    names = np.array([TROUBLES.index(truths[one].troubles[0]) for one in bad])
    if missing := [reason.value for number, reason in enumerate(TROUBLES) if number not in names]:
        raise DataError(f"No walk holds an example of '{missing[0]}'; give more of them.")
    clear_steps = [(rng.random(is_clear.shape) * is_clear)[good].argmax(axis=1)]
    for _ in range(_ROUNDS):
        model = _monotone_regression(
            np.vstack([rows, *(table[good, steps] for steps in clear_steps)]),
            np.append(names + 1, np.zeros(len(good) * len(clear_steps), int)),
            np.append(weights[bad] * _TROUBLE_WEIGHT, np.tile(weights[good] / 2, len(clear_steps))),
        )
        chances = model.predict_proba(table.reshape(-1, table.shape[2]))[:, 1:].reshape(*is_clear.shape, -1)
        likely = (chances[bad] * is_there[bad, :, None] * fits[bad, None]).reshape(len(bad), -1)
        steps, names = np.divmod(likely.argmax(axis=1), len(TROUBLES))
        rows = table[bad, steps]
        clear_steps = [*clear_steps[-2:], (chances.sum(axis=2) * is_clear)[good].argmax(axis=1)]
    return model


def _monotone_regression(rows: Grid, classes: NDArray[np.intp], weights: Floats) -> LogisticRegression:
    """scikit-learn's own solvers cannot bound a weight."""
    inputs, wanted = np.column_stack([rows, np.ones(len(rows))]), np.eye(len(TROUBLES) + 1)[classes]

    def loss(flat: Floats) -> tuple[float, Floats]:
        lines = flat.reshape(-1, len(TROUBLES))
        logs = log_softmax(np.column_stack([np.zeros(len(rows)), inputs @ lines]), axis=1)
        slopes = inputs.T @ ((np.exp(logs) - wanted)[:, 1:] * weights[:, None])
        slopes[:-1] += _PENALTY * lines[:-1]
        return -weights @ (logs * wanted).sum(axis=1) + _PENALTY / 2 * np.sum(lines[:-1] ** 2), slopes.ravel()

    speaks_for = _BY_APPEARANCE | _BY_PARALLAX
    bounds: list[tuple[float | None, float | None]] = [
        (0, None if trouble in speaks_for[name] else 0) for name in NAMES for trouble in TROUBLES
    ]
    bounds += [(None, None)] * len(TROUBLES)
    lines = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x.reshape(-1, len(TROUBLES))
    lines, model = np.pad(lines, ((0, 0), (1, 0))), LogisticRegression()
    model.coef_, model.intercept_, model.classes_ = lines[:-1].T, lines[-1], np.arange(len(TROUBLES) + 1)
    return model


def weights_table(model: LogisticRegression) -> str:
    """For each feature, the troubles that it speaks for, and how strongly."""
    return "\n".join(
        f"{name}: "
        + ", ".join(
            f"{one.value} {weight:.1f}" for one, weight in zip(TROUBLES, weights[1:], strict=True) if weight
        )
        for name, weights in zip([*NAMES, "nothing"], [*model.coef_.T, model.intercept_], strict=True)
    )


def exported(model: LogisticRegression) -> bytes:
    probe = np.random.default_rng(0).random((256, model.coef_.shape[1]), np.float32) ** 8
    graph = to_onnx(model, probe, "risk", target_opset=OPSETS, options={"zipmap": False})
    graph = onnx.utils.Extractor(graph).extract_model(["X"], ["probabilities"])
    graph.ir_version = IR_VERSION
    content: bytes = graph.SerializeToString()
    refuse_mismatch("risk model", RiskModel(content).chances(probe), model.predict_proba(probe)[:, 1:])
    return content
