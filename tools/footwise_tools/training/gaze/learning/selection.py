"""Feature selection, as in Section V-A. Each function gives column numbers, the best first."""

import numpy as np
from numpy.typing import NDArray
from sklearn.svm import LinearSVC

from footwise_tools.training.export.heads import PaperScaler, Table
from footwise_tools.training.gaze.dataset.looks import Flags

_MAX_ROWS = 20_000
_DROPPED_A_ROUND = 0.2


def _scaled(features: Table, fixated: Flags) -> tuple[NDArray[np.float64], Flags]:
    rows = np.sort(np.random.default_rng(0).permutation(len(features))[:_MAX_ROWS])
    scaled = PaperScaler().fit(features).transform(features[rows]).astype(np.float64)
    return (scaled - scaled.mean(axis=0)) / (scaled.std(axis=0) + 1e-9), fixated[rows]


def forward(features: Table, fixated: Flags, count: int) -> NDArray[np.intp]:
    """Sequential forward selection, by two-fold cross-validation of a least-squares SVM.

    That one has a closed form, so trying every candidate at every step takes seconds, not hours.
    """
    scaled, truth = _scaled(features, fixated)
    scaled, target = np.insert(scaled, scaled.shape[1], 1, axis=1), np.where(truth, 1.0, -1.0)
    halves = [
        (x.T @ x, x.T @ y) for x, y in zip(np.array_split(scaled, 2), np.array_split(target, 2), strict=True)
    ]

    def held_out_loss(columns: list[int]) -> float:
        loss, block = 0.0, np.ix_(columns, columns)
        for (gram, moment), (other_gram, other_moment) in (halves, halves[::-1]):
            weights = np.linalg.solve(gram[block] + np.eye(len(columns)), moment[columns])
            loss += weights @ other_gram[block] @ weights - 2 * weights @ other_moment[columns]
        return loss

    chosen = [features.shape[1]]  # the constant
    for _ in range(min(count, features.shape[1])):
        left = (column for column in range(features.shape[1]) if column not in chosen)
        chosen.append(min(left, key=lambda column: held_out_loss([*chosen, column])))
    return np.array(chosen[1:], np.intp)


def by_weight(features: Table, fixated: Flags, count: int) -> NDArray[np.intp]:
    """Normal-based selection: the features that weigh least in the SVM's normal go, a few at a time."""
    scaled, truth = _scaled(features, fixated)
    columns = np.arange(features.shape[1])
    while True:
        normal = LinearSVC(C=0.01, dual=False, tol=1e-2).fit(scaled[:, columns], truth).coef_[0]
        columns = columns[np.argsort(-np.abs(normal))]
        if len(columns) <= count:
            return columns
        columns = columns[: max(int(len(columns) * (1 - _DROPPED_A_ROUND)), count)]


SELECTORS = {"forward": forward, "weights": by_weight}
