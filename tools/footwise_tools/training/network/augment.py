"""A batch of random views of the training pictures, with things added to them."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from footwise.records import SceneKind
from footwise.vision.network import INPUT_PX, OUTPUT_CELLS, UP_CELLS, cell_plane
from footwise_tools.training.network.light import clouds, photographed
from footwise_tools.training.network.pixels import stacked
from footwise_tools.training.network.targets import TrainingTarget
from footwise_tools.training.network.things import Canvas, Image, Painter
from footwise_tools.training.network.views import AugmentedView, random_view

_THING_ODDS = {  # in the order that they are drawn
    Painter.flat_mark: 0.22,
    Painter.hole: 0.3,
    Painter.block: 0.45,
    Painter.pole: 0.45,
    Painter.wall: 0.04,
}
_FACING_A_WALL, _BEHIND_PEOPLE, _OVER_CLOTHES, _RECOLOURED = 0.02, 0.15, 0.025, 0.3


class Batch(NamedTuple):
    """The views' maps as (view, channel, row, column)."""

    pictures: Tensor  # BGR, 0 to 255
    planes: Tensor
    kinds: Tensor
    features: Tensor
    drawn: Tensor
    to_world: Tensor  # each camera's rotation
    knows_pitch: Tensor


class Augmenter:
    def __init__(self, sets: Sequence[tuple[Sequence[TrainingTarget], float]], size: int) -> None:
        """Each set of targets comes with its share of the views."""
        self._targets, self._size = [target for targets, _ in sets for target in targets], size
        odds = np.concatenate([np.full(len(targets), share / len(targets)) for targets, share in sets])
        self._odds = odds / odds.sum()

    def batch(self, seed: int) -> Batch:
        rng = np.random.default_rng(seed)
        chosen = rng.choice(len(self._targets), self._size, p=self._odds)
        views = [random_view(self._targets[index], rng) for index in chosen]
        for index, view in enumerate(views):
            _alter(view, views[index - 1], rng)
        return Batch(
            stacked([photographed(view.picture, rng) for view in views]),
            torch.from_numpy(np.concatenate([cell_plane(view.camera) for view in views])),
            stacked([view.kinds for view in views]),
            stacked([view.features for view in views]),
            stacked([view.drawn[..., None] for view in views]),
            torch.from_numpy(np.array([view.pose.camera_to_world() for view in views], np.float32)),
            torch.tensor([view.knows_pitch for view in views]),
        )


def _alter(view: AugmentedView, other: AugmentedView, rng: Generator) -> None:
    if rng.random() < _RECOLOURED:  # paving comes in every colour, so that of one place must not stand for it
        gains = np.expm1(rng.uniform(-0.45, 0.35) + rng.uniform(-0.2, 0.2, 3)).astype(np.float32)
        view.picture *= _enlarged(1 + view.kinds[..., SceneKind.FOOTWAY, None] * gains)
    if rng.random() < _BEHIND_PEOPLE and abs(view.pose.roll_deg - other.pose.roll_deg) < 10:
        people = _enlarged(other.kinds[..., SceneKind.PERSON]) > 0.6
        _cover(view, people.astype(np.float32), other.picture, SceneKind.PERSON)
    level = _enlarged(view.kinds[..., : SceneKind.STAIRS_UP].sum(axis=2))
    painter = Painter(canvas := Canvas(view.picture, level, view.camera, view.pose), other.picture, rng)
    for draw, odds in _THING_ODDS.items():
        if rng.random() < odds:
            draw(painter)
    if rng.random() < _FACING_A_WALL:
        painter.facing_wall()
    for kind, cover in canvas.covers.items():
        view.drawn += _label(view, cover, kind)
    if rng.random() < _OVER_CLOTHES:  # the wearer's own, or a bag
        across, down = (np.linspace(0, 1, side, dtype=np.float32) for side in INPUT_PX)
        edge = rng.uniform(0.75, 0.95) + rng.uniform(-0.15, 0.15) * (across - 0.5) + 0.03 * clouds(1, 4, rng)
        cloth = painter.material() * (1 + 0.2 * clouds(8, 12, rng))[..., None]
        _cover(view, ((down[:, None] - edge) * 80).clip(0, 1).astype(np.float32), cloth, SceneKind.OTHER)


def _cover(view: AugmentedView, cover: Image, look: Image, kind: SceneKind) -> None:
    view.picture = np.asarray(cv2.blendLinear(look, view.picture, cover, 1 - cover), np.float32)
    _label(view, cover, kind)


def _label(view: AugmentedView, cover: Image, kind: SceneKind) -> Image:
    cells = np.asarray(cv2.resize(cover, OUTPUT_CELLS, interpolation=cv2.INTER_AREA), np.float32)
    view.kinds *= 1 - cells[..., None]
    view.kinds[..., kind] += cells
    view.features[cv2.resize(cells, UP_CELLS, interpolation=cv2.INTER_AREA) > 0.1] = 0
    return cells


def _enlarged(cells: Image) -> Image:
    return np.asarray(cv2.resize(cells, INPUT_PX), np.float32)
