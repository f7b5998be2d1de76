"""One head: Eq. 7 scaling, then a calibrated linear SVM."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from footwise.errors import DataError

Table = NDArray[np.float32]

CALIBRATION_FOLDS = 3
_PROBE_ROWS = 512


class PaperScaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Eq. 7: min-max scaling, then a sigmoid that spreads out the values near the mean."""

    def fit(self, features: Table, labels: Any = None) -> "PaperScaler":
        self.n_features_in_ = features.shape[1]
        self.low_, self.high_ = features.min(axis=0), features.max(axis=0)
        # Eq. 7b divides one square by a sum of squares, so the range of Eq. 7a cancels out of it.
        knee = features.mean(axis=0, dtype=np.float64) - self.low_
        self.knee_squared_ = np.where(knee > 1e-9, knee**2, 1).astype(np.float32)
        return self

    def transform(self, features: Table) -> Table:
        squared = (np.clip(features, self.low_, self.high_) - self.low_) ** 2
        scaled: Table = squared / (squared + self.knee_squared_)
        return scaled


@dataclass(frozen=True, slots=True)
class FittedHead:
    pipeline: Pipeline
    probe: Table  # training rows on which the export is checked

    def probabilities(self, features: Table) -> Table:
        return np.asarray(self.pipeline.predict_proba(features)[:, 1], np.float32)

    def folded(self) -> Pipeline:
        """The same head with Platt's line folded into the SVM's, which makes a graph of half the nodes."""
        calibrated = self.pipeline[-1].calibrated_classifiers_[0]
        svm, platt, line = calibrated.estimator, calibrated.calibrators[0], LogisticRegression()
        line.coef_, line.intercept_ = (
            self.pipeline[1].transform(-platt.a_ * svm.coef_),
            -platt.a_ * svm.intercept_ - platt.b_,
        )
        line.classes_ = svm.classes_
        return make_pipeline(self.pipeline[0], line)


def fit_head(features: ArrayLike, labels: ArrayLike, *, cost: ArrayLike = 0.1, seed: int = 0) -> FittedHead:
    """Fit to rows of features and their true or false labels. Neighbouring rows share a calibration fold.

    `cost` is the SVM's C, for all the features or for each: the lower, the more data a weight needs to grow.
    """
    table, truth = np.asarray(features, np.float32), np.asarray(labels, bool)
    positives = int(truth.sum())
    if min(positives, len(truth) - positives) < CALIBRATION_FOLDS:
        raise DataError(
            f"Too few examples ({positives} for, {len(truth) - positives} against); add more data."
        )
    if not np.isfinite(table).all():
        raise DataError("Some features are not finite numbers; check the pictures that they came from.")
    svm = LinearSVC(dual=False, tol=1e-3, random_state=seed)
    calibrated = CalibratedClassifierCV(svm, method="sigmoid", cv=CALIBRATION_FOLDS, ensemble=False)
    costs = FunctionTransformer(partial(np.multiply, np.sqrt(cost, dtype=np.float32)))
    pipeline = make_pipeline(PaperScaler(), costs, calibrated).fit(table, truth.astype(np.int64))
    return FittedHead(pipeline, table[:: max(len(table) // _PROBE_ROWS, 1)].copy())
