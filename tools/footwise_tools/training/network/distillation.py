"""The student's training loop."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from footwise.records import SceneKind
from footwise_tools.common.progress import progress
from footwise_tools.training.network.augment import Augmenter, Batch
from footwise_tools.training.network.checkpoint import Checkpoint
from footwise_tools.training.network.pixels import best_device
from footwise_tools.training.network.student import BROAD_CLASSES, Student
from footwise_tools.training.network.targets import TrainingTarget
from footwise_tools.training.network.up_head import TURNS, UpAnswer, extent_of, rays_of

SAVE_EVERY_S = 60.0
_WARM_UP_SHARE = 0.04
_FEATURE_WEIGHT, _OVERLAP_WEIGHT = 2.0, 0.6
_UP_WEIGHT, _UP_CELL_WEIGHT, _DOUBT_WEIGHT, _TURN_WEIGHT = 2.5, 1.0, 0.03, 0.5
_LOW_ROW_WEIGHT = 3.0  # of the bottom row against the top one; the aid acts on the nearest ground
_POLE_WEIGHT = 4.0  # extra, for what stands between two stretches of ground
_DRAWN_CELLS = 300.0  # the extra weight that the drawn things of a picture share, so that small ones count


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    steps: int
    batch: int
    seed: int
    encoder_rate: float = 8e-4  # slower than the decoder, so that it keeps what ImageNet taught it
    decoder_rate: float = 4e-3
    weight_decay: float = 0.05


def distil(
    student: Student,
    targets: Sequence[tuple[Sequence[TrainingTarget], float]],
    hyper: Hyperparameters,
    checkpoint: Checkpoint,
) -> None:
    """Train in place. Each step has its own seed, so a resumed run ends where an unbroken one would."""
    device = best_device()
    student.train().freeze_early_layers()
    student.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(student, hyper)
    checkpoint, first_step = checkpoint.given(hyper), 0
    if saved := checkpoint.load("student"):
        student.load_state_dict(saved["student"])
        optimiser.load_state_dict(saved["optimiser"])
        first_step = saved["step"]
    augmenter, saved_s = Augmenter(targets, hyper.batch), time.monotonic()
    title = f"Learning, resumed at step {first_step}" if first_step else "Learning"
    first_seed = hyper.seed * hyper.steps
    with ThreadPoolExecutor(1) as worker:  # it makes the next batch while the student learns from this one
        coming = worker.submit(augmenter.batch, first_seed + first_step)
        for step in progress(range(first_step, hyper.steps), title, hyper.steps - first_step):
            batch = Batch(*(part.to(device) for part in coming.result()))
            if step + 1 < hyper.steps:
                coming = worker.submit(augmenter.batch, first_seed + step + 1)
            _learn(student, optimiser, batch, (step + 0.5) / hyper.steps)
            if time.monotonic() - saved_s >= SAVE_EVERY_S:
                state = {"student": student.state_dict(), "optimiser": optimiser.state_dict()}
                checkpoint.save("student", state | {"step": step + 1})
                saved_s = time.monotonic()
    student.cpu().eval()


def _learn(student: Student, optimiser: torch.optim.Optimizer, batch: Batch, done_share: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = group["full_rate"] * min(done_share / _WARM_UP_SHARE, 1 - done_share)
    optimiser.zero_grad()
    _loss(student, batch).backward()  # type: ignore[no-untyped-call]
    torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
    optimiser.step()


def _optimiser(student: Student, hyper: Hyperparameters) -> torch.optim.Optimizer:
    rates, groups = (hyper.encoder_rate, hyper.decoder_rate), []
    for part, rate in zip(student.encoder_and_decoder(), rates, strict=True):
        for decays in (True, False):
            chosen = [weights for weights in part if (weights.ndim > 1) == decays]
            groups.append({"params": chosen, "full_rate": rate, "weight_decay": hyper.weight_decay * decays})
    return torch.optim.AdamW(groups, fused=True)


def _loss(student: Student, batch: Batch) -> Tensor:
    logits, features, up, _ = student(batch.pictures.float(), batch.planes)
    log_odds, kinds = logits.contiguous().flatten(2).log_softmax(1), batch.kinds.contiguous().flatten(2)
    found, broad = log_odds.exp(), BROAD_CLASSES.to(logits.device)
    # A wall taken for a door costs half as much as a wall taken for the ground.
    losses = -(kinds * log_odds).sum(1) - (broad @ kinds * (broad @ found + 1e-6).log()).sum(1)
    # Soft IoU makes a rare class, such as stairs, count as much as a common one.
    shared = (found * kinds).sum((0, 2))
    overlap = shared / ((found * found + kinds * kinds).sum((0, 2)) - shared + 20)
    cosines = (functional.normalize(features) * batch.features).sum(1)
    return (  # type: ignore[no-any-return]
        (losses * _cell_weights(batch).flatten(1)).mean() / 2
        - _OVERLAP_WEIGHT * overlap.mean()
        + _up_loss(up, batch)
        - _FEATURE_WEIGHT * cosines.mean()
    )


def _up_loss(up: UpAnswer, batch: Batch) -> Tensor:
    """A photo of unknown pitch is still upright, and its level ground lies below the horizon."""
    sideways, down, knows = batch.to_world[:, 0], batch.to_world[:, 1], batch.knows_pitch.float()
    errors = ((up.down - down).square().sum(1) + 1e-5).sqrt()
    leans = (up.down * sideways).sum(1).abs() + (0.8 - (up.down * down).sum(1)).relu()
    rays, down = rays_of(batch.planes), down[..., None, None]
    level = functional.avg_pool2d(batch.kinds[:, : SceneKind.STAIRS_UP].sum(1, keepdim=True), 4) > 0.8
    raised = (level * (0.03 - (rays * up.down[..., None, None]).sum(1, keepdim=True)).relu()).amax((1, 2, 3))
    plumbs = functional.normalize((down[:, :2] - batch.planes * down[:, 2:]) / extent_of(batch.planes))
    cells = (up.dips - (rays * down).sum(1, keepdim=True)).abs()
    cells = cells + (up.plumbs - plumbs).abs().mean(1, keepdim=True)
    # It learns how far out it is without being allowed to excuse its errors by that.
    doubt = up.sd_rad.log() + errors.detach() / up.sd_rad
    known = _UP_WEIGHT * errors + _UP_CELL_WEIGHT * cells.mean((1, 2, 3)) + _DOUBT_WEIGHT * doubt
    turn = functional.cross_entropy(up.turns, (batch.to_world[:, 1] @ TURNS.to(down.device).T).argmax(1))
    return (knows * known + (1 - knows) * _UP_WEIGHT * (leans / 2 + raised)).mean() + _TURN_WEIGHT * turn


def _cell_weights(batch: Batch) -> Tensor:
    kinds, drawn = batch.kinds, functional.max_pool2d(batch.drawn, 3, 1, 1)
    small = drawn * (_DRAWN_CELLS / (drawn.sum((2, 3), keepdim=True) + 1)).clamp(max=_POLE_WEIGHT)
    standing = kinds[:, SceneKind.PERSON :].sum(1, keepdim=True)
    # A top-hat filter: what is narrower than five cells stands out from its own opening.
    eroded = -functional.max_pool2d(-standing, (1, 5), 1, (0, 2))
    thin = standing - functional.max_pool2d(eroded, (1, 5), 1, (0, 2))
    rows = torch.linspace(1, _LOW_ROW_WEIGHT, kinds.shape[2], device=kinds.device)[:, None]
    return rows / rows.mean() * (1 + _POLE_WEIGHT * thin + small)
