"""How well a path matches an outline, and the fixed mask that it has to beat."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.capture.resize import to_working_size
from footwise.records import Picture
from footwise.vision.model import Model
from footwise.vision.scene import read_still

Mask = NDArray[np.bool_]

SCORED_PX = (160, 120)


@dataclass(frozen=True, slots=True)
class Score:
    """Means over pictures. Precision skips those with no path found, and recall those with none drawn."""

    pictures: int
    iou: float
    precision: float | None
    recall: float | None
    no_path_share: float


def found_path(model: Model, picture: Picture) -> Mask:
    """What `footwise predict` marks as path."""
    return np.asarray(cv2.resize(read_still(model, to_working_size(picture)).path, SCORED_PX) >= 0.5)


def true_path(mask: Picture) -> Mask:
    return np.asarray(cv2.resize(mask, SCORED_PX, interpolation=cv2.INTER_NEAREST_EXACT) > 127)


def ious(found: Mask, truth: Mask) -> NDArray[np.float64]:
    """For stacks of masks. Finding nothing where there is nothing scores 1."""
    shared, either = (np.count_nonzero(cells, axis=(-2, -1)) for cells in (found & truth, found | truth))
    return np.where(either > 0, shared / np.maximum(either, 1), 1.0)


def score(found: Mask, truth: Mask) -> Score:
    found = np.broadcast_to(found, truth.shape)
    shared, marked, drawn = (np.count_nonzero(cells, axis=(1, 2)) for cells in (found & truth, found, truth))
    precision, recall = (
        float((shared[whole > 0] / whole[whole > 0]).mean()) if whole.any() else None
        for whole in (marked, drawn)
    )
    return Score(len(truth), float(ious(found, truth).mean()), precision, recall, float((marked == 0).mean()))


def best_fixed_mask(truth: Mask) -> Mask:
    """The mean of these very outlines, cut at whichever level scores best on them."""
    mean: NDArray[np.float64] = truth.mean(axis=0)
    levels = np.linspace(0.1, 0.9, 17)
    return np.asarray(mean >= max(levels, key=lambda level: ious(mean >= level, truth).mean()))
