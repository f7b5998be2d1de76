"""How well a path matches an outline, and the fixed mask that it has to beat."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.vision.model import Model
from footwise.vision.scene import read_still

Mask = NDArray[np.bool_]
Counts = tuple[int, int, int]  # pixels that are both found and true, that are found, and that are true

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


class PathTally:
    """Takes pictures one at a time, and keeps a few hundred bytes of each."""

    def __init__(self) -> None:
        self._counts: list[Counts] = []
        self._truths: list[bytes] = []
        self._total: Any = 0

    def add(self, found: Mask, truth: Mask, ignored: Mask | None = None) -> float:
        """Returns the picture's IoU. Nothing that is marked where it is `ignored` counts."""
        counted = np.ones_like(truth) if ignored is None else ~ignored
        self._counts.append(_count(found & counted, truth))
        self._truths.append(zlib.compress(np.packbits([truth, counted]).tobytes()))
        self._total = self._total + truth
        return _score_of(self._counts[-1:]).iou

    def score(self) -> Score:
        return _score_of(self._counts)

    def score_of_fixed(self, mask: Mask) -> Score:
        return _score_of([_count(mask & counted, truth) for truth, counted in self._outlines()])

    def best_fixed_mask(self) -> Mask:
        """The mean of these very outlines, cut at whichever level scores best on them."""
        masks = [self._total / len(self._truths) >= level for level in np.linspace(0.1, 0.9, 17)]
        counts = np.empty((len(self._truths), len(masks), 3), np.int32)
        for at, (truth, counted) in enumerate(self._outlines()):
            counts[at] = [_count(mask & counted, truth) for mask in masks]
        return np.asarray(masks[np.argmax([_score_of(counts[:, at]).iou for at in range(len(masks))])])

    def _outlines(self) -> Iterator[Mask]:
        for packed in self._truths:
            bits = np.unpackbits(np.frombuffer(zlib.decompress(packed), np.uint8), count=2 * self._total.size)
            yield bits.view(np.bool_).reshape(2, *self._total.shape)


def _count(found: Mask, truth: Mask) -> Counts:
    return int(np.count_nonzero(found & truth)), int(np.count_nonzero(found)), int(np.count_nonzero(truth))


def _score_of(counts: ArrayLike) -> Score:
    """Finding nothing where there is nothing has an IoU of 1."""
    shared, marked, drawn = np.transpose(counts)
    either = marked + drawn - shared
    precision, recall = (
        float((shared[whole > 0] / whole[whole > 0]).mean()) if whole.any() else None
        for whole in (marked, drawn)
    )
    iou = float(np.where(either > 0, shared / np.maximum(either, 1), 1.0).mean())
    return Score(len(shared), iou, precision, recall, float((marked == 0).mean()))
