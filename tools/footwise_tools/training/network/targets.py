"""Pictures with the answers that the student should give."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from footwise.camera import Camera
from footwise.motion.geometry import Floats
from footwise.records import Picture, SceneKind
from footwise_tools.training.network.checkpoint import Checkpoint
from footwise_tools.training.network.labels import ClassSets
from footwise_tools.training.network.pixels import resized
from footwise_tools.training.network.samples import Sample
from footwise_tools.training.network.verticals import down_from_verticals

Answer = tuple[Tensor, Tensor | None]
"""A picture's class probabilities and perhaps its features, each (1, channel, row, column)."""

_RULED_OUT = 0.003  # what is left of a class that a label rules out; a very sure teacher still outweighs it
_FLOOR = 0.01
_KERB_CELLS = 5  # the road counts as kerb within half this of sure footway
_ABOVE_GROUND = 0.12  # of the height; the horizon is about this far above the farthest ground


@dataclass(frozen=True, slots=True)
class TrainingTarget:
    picture: Picture
    camera: Camera
    kinds: NDArray[np.uint8]  # rows x columns x SceneKind; probabilities times 255
    features: NDArray[np.int8] | None  # rows x columns x channel; of length 127
    down: Floats
    knows_pitch: bool  # if not, `down` says only that the photo is upright


def class_masks(allowed: ClassSets) -> Tensor:
    """A true or false map for each class."""
    return torch.from_numpy(np.array([allowed >> kind & 1 for kind in SceneKind], bool))


def make_targets(
    samples: Sequence[Sample], answers: Iterable[Answer], checkpoint: Checkpoint, is_exact: bool = False
) -> list[TrainingTarget]:
    """A labeller's answers, held to each sample's labels. Those that are exact always overrule it."""
    downs = checkpoint.cached(f"verticals {digest(samples, False)}", partial(_measured_downs, samples))
    targets = []
    for sample, (found, described), down in zip(samples, answers, downs, strict=True):
        allowed = class_masks(sample.allowed).float()
        kinds = resized(found.cpu(), sample.allowed.shape[::-1])[0] + _FLOOR * allowed / allowed.sum(0)
        kinds *= allowed + _RULED_OUT * (not is_exact)
        kinds = _with_kerbs(kinds / kinds.sum(0))
        levels = _as_rows(255 * kinds, torch.uint8).numpy()
        features = None if described is None else _as_rows(127 * functional.normalize(described)[0]).numpy()
        plumb = np.array(down) if down else _guessed_down(kinds, sample.camera)
        targets.append(
            TrainingTarget(sample.picture, sample.camera, levels, features, plumb, down is not None)
        )
    return targets


def digest(samples: Sequence[Sample], with_labels: bool = True) -> str:
    hashed = hashlib.sha256()
    for sample in samples:
        hashed.update(sample.picture.tobytes() + sample.allowed.tobytes() * with_labels)
    return hashed.hexdigest()


def _measured_downs(samples: Sequence[Sample]) -> list[list[float] | None]:
    downs = (down_from_verticals(s.picture, s.camera) if s.down is None else s.down for s in samples)
    return [None if down is None else down.tolist() for down in downs]


def _guessed_down(kinds: Tensor, camera: Camera) -> Floats:
    rows = (kinds[: SceneKind.PERSON].sum(0) > 0.7).any(1).nonzero()
    horizon = min(float(rows[0]) / kinds.shape[1] - _ABOVE_GROUND, 0.6) if len(rows) else 0.5
    dip_rad = math.atan((0.5 - horizon) * camera.height_px / camera.fy_px)
    return np.array([0, math.cos(dip_rad), math.sin(dip_rad)])


def _with_kerbs(kinds: Tensor) -> Tensor:
    """A kerb is the road's edge where it meets a footway, whether that is raised, dropped or flush."""
    sure = functional.max_pool2d(kinds[[SceneKind.FOOTWAY, SceneKind.ROAD]], _KERB_CELLS, 1, _KERB_CELLS // 2)
    kerb = kinds[SceneKind.ROAD] * ((sure.amin(0) - 0.6) / 0.25).clamp(0, 1)
    kinds[SceneKind.KERB] += kerb
    kinds[SceneKind.ROAD] -= kerb
    return kinds


def _as_rows(maps: Tensor, dtype: torch.dtype = torch.int8) -> Tensor:
    return maps.permute(1, 2, 0).round().to("cpu", dtype).contiguous()
