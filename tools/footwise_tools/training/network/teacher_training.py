"""Fitting the teacher's head to partial labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from footwise.errors import DataError
from footwise_tools.common.progress import progress
from footwise_tools.training.network.backbones import TOKEN_CHANNELS
from footwise_tools.training.network.labels import (
    ANY_CLASS,
    STANDING,
    ClassSets,
    narrowed,
    read_cluster_classes,
)
from footwise_tools.training.network.recipe import Source
from footwise_tools.training.network.samples import Sample
from footwise_tools.training.network.student import FEATURE_CHANNELS
from footwise_tools.training.network.targets import class_masks
from footwise_tools.training.network.teacher import Teacher, TeacherHead

STEPS = 6000
_BATCH = 4
_RATE, _WEIGHT_DECAY = 2e-3, 0.05
_TIE = 0.02  # of cosine; a patch this close to a second cluster may be of that one's classes too
_CLUSTER_WEIGHT = 0.3  # of a cell that only its cluster speaks for, since clusters blur edges and thin things


@dataclass(frozen=True, slots=True)
class Clusters:
    """The k-means centres of the backbone's features, each labelled from examples."""

    centres: Tensor
    classes: ClassSets

    @classmethod
    def read(cls, folder: Path) -> "Clusters":
        path = folder / "clusters.npy"
        try:
            centres = torch.from_numpy(np.load(path)).float().view(-1, TOKEN_CHANNELS)
        except (ValueError, RuntimeError, EOFError) as error:
            raise DataError(f"{path} does not hold cluster centres; copy the shipped one.") from error
        return cls(centres, read_cluster_classes(folder / "clusters.csv", len(centres)))

    def allowed(self, tokens: Tensor) -> ClassSets:
        """A lone patch may be a pole, but it is ground only if its surroundings agree.

        In flat areas, DINOv2 leaves scattered patches that look alike on ground, walls and clothes.
        """
        own = self._nearest(tokens)
        around = self._nearest(functional.avg_pool2d(tokens.float(), 3, 1, 1, count_include_pad=False))
        return np.where(own & STANDING, own, own | around)

    def _nearest(self, tokens: Tensor) -> ClassSets:
        cosines = (
            functional.normalize(tokens.float(), dim=0).permute(1, 2, 0) @ self.centres.to(tokens.device).T
        )
        is_near = cosines >= cosines.amax(2, keepdim=True) - _TIE
        return np.asarray(np.bitwise_or.reduce(is_near.cpu().numpy() * self.classes, axis=2), np.uint16)


@dataclass(frozen=True, slots=True)
class TeacherExample:
    tokens: Tensor
    allowed: Tensor  # the classes of each quarter of a patch
    weights: Tensor

    @classmethod
    def of(cls, tokens: Tensor, given: ClassSets, clusters: Clusters | None) -> "TeacherExample":
        size = (2 * tokens.shape[2], 2 * tokens.shape[1])
        given, clustered = (
            np.asarray(cv2.resize(sets, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint16)
            for sets in (given, clusters.allowed(tokens) if clusters else given)
        )
        allowed = narrowed(given, clustered)
        weights = torch.from_numpy(np.where((allowed == given) | (allowed != clustered), 1, _CLUSTER_WEIGHT))
        return cls(tokens.half(), class_masks(allowed).to(tokens.device), weights.float().to(tokens.device))


def train_teacher(
    teacher: Teacher,
    sources: Sequence[Source],
    sets: Sequence[Sequence[Sample]],
    clusters: Clusters,
    seed: int,
) -> None:
    """The clusters were found in walkers' views, and are not trusted on web photos or close-ups of stairs."""
    examples, shares = [], []
    for source, samples in zip(sources, sets, strict=True):
        if share := source.share if source.teacher_share is None else source.teacher_share:
            described = teacher.describe([sample.picture for sample in samples], source.patches)
            trusted = None if source.commit or source.annotations else clusters
            own = [
                TeacherExample.of(tokens, sample.allowed, trusted)
                for sample, tokens in zip(samples, described, strict=True)
                if not source.commit or (sample.allowed != ANY_CLASS).any()
            ]
            examples.append(own)
            shares.append(share * bool(examples[-1]))
    teacher.head = fit_head(examples, shares, seed)


def fit_head(sets: Sequence[Sequence[TeacherExample]], shares: Sequence[float], seed: int) -> TeacherHead:
    torch.manual_seed(seed)
    rng, odds = np.random.default_rng(seed), np.divide(shares, sum(shares))
    drawn = [
        sets[at][int(rng.integers(len(sets[at])))] for at in rng.choice(len(sets), STEPS * _BATCH, p=odds)
    ]
    head = TeacherHead().to(drawn[0].tokens.device)
    _fit_components(head, torch.cat([example.tokens.flatten(1).T[::7].float() for example in drawn[:500]]))
    optimiser = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, STEPS, pct_start=0.1)
    for step in progress(range(STEPS), "Fitting the teacher", STEPS):
        optimiser.zero_grad()
        for example in drawn[step * _BATCH : (step + 1) * _BATCH]:  # pictures differ in shape
            log_odds = head(example.tokens[None].float())[0].log_softmax(0)
            # The loss is on the summed probability of the classes that the label allows.
            losses = -log_odds.masked_fill(~example.allowed, -1e4).logsumexp(0)
            (losses * example.weights).mean().backward()
        optimiser.step()
        schedule.step()
    return head.eval()


def _fit_components(head: TeacherHead, tokens: Tensor) -> None:
    axes = torch.linalg.eigh(tokens.T.cov()).eigenvectors[:, -FEATURE_CHANNELS:].T
    head.components.load_state_dict({"weight": axes[..., None, None], "bias": -axes @ tokens.mean(0)})
