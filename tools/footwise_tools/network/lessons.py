"""Pictures with the answers that the student should give, all at one size."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from footwise.records import Picture, SceneClass
from footwise.resize import to_size
from footwise_tools.network.checkpoint import Checkpoint
from footwise_tools.network.labels import ClassSets
from footwise_tools.network.pixels import resized, stacked
from footwise_tools.network.samples import LABEL_CELLS, Sample
from footwise_tools.network.student import FEATURE_CHANNELS
from footwise_tools.text.progress import progress

Labeller = Callable[[Picture], tuple[Tensor, Tensor | None]]
"""Gives a picture's class probabilities and perhaps its features, each (1, channel, row, column)."""

PICTURE_PX = (384, 240)
FEATURE_CELLS = (32, 20)
_CHUNK = 100  # pictures that are labelled between saves
_RULED_OUT = 0.003  # what is left of a class that a label rules out; a very sure teacher still outweighs it
_FLOOR = 0.01


@dataclass(frozen=True, slots=True)
class Lessons:
    pictures: Tensor  # BGR, 0 to 255
    classes: Tensor  # probabilities times 255
    features: Tensor  # of unit length, or zero where there are none
    horizons: Tensor  # at the left and right edges, or NaN
    odds: Tensor  # of being drawn for a training step

    @classmethod
    def joined(cls, parts: Sequence["Lessons"], device: torch.device) -> "Lessons":
        return cls(*(torch.cat([getattr(part, f.name) for part in parts]).to(device) for f in fields(cls)))


def class_masks(allowed: ClassSets) -> Tensor:
    """A true or false map for each class."""
    return torch.from_numpy(np.array([allowed >> member & 1 for member in SceneClass], bool))


def make_lessons(
    samples: Sequence[Sample], share: float, labeller: Labeller | None, checkpoint: Checkpoint | None = None
) -> Lessons:
    """The labeller's answers, held to each sample's labels. With no labeller, the labels are the answers."""
    chunks = [samples[at : at + _CHUNK] for at in range(0, len(samples), _CHUNK)]
    answers = []
    for chunk in progress(chunks, f"Labelling, {_CHUNK} pictures at a time", len(chunks)):
        answer = partial(_answers, chunk, labeller)
        answers.append(checkpoint.cached(digest(chunk), answer) if checkpoint and labeller else answer())
    return Lessons(
        stacked([to_size(sample.picture, *PICTURE_PX) for sample in samples]),
        torch.cat([classes for classes, _ in answers]),
        torch.cat([features for _, features in answers]),
        torch.tensor([sample.horizon or (math.nan, math.nan) for sample in samples], dtype=torch.float32),
        torch.full((len(samples),), share / len(samples)),
    )


def digest(samples: Sequence[Sample]) -> str:
    hashed = hashlib.sha256()
    for sample in samples:
        hashed.update(sample.picture.tobytes() + sample.allowed.tobytes())
    return hashed.hexdigest()


def _answers(samples: Sequence[Sample], labeller: Labeller | None) -> tuple[Tensor, Tensor]:
    classes = torch.stack([class_masks(sample.allowed) for sample in samples]).float()
    features = torch.zeros(len(samples), FEATURE_CHANNELS, *FEATURE_CELLS[::-1])
    if labeller:
        for at, sample in enumerate(samples):
            found, described = labeller(sample.picture)
            classes[at] = (resized(found, LABEL_CELLS)[0].cpu() + _FLOOR * classes[at]) * (
                classes[at] + _RULED_OUT
            )
            if described is not None:
                features[at] = functional.normalize(resized(described, FEATURE_CELLS))[0].cpu()
    return (255 * classes / classes.sum(1, keepdim=True)).round().byte(), features.half()
