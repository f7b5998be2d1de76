"""The student's training loop."""

import time
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from footwise.records import SceneClass
from footwise_tools.network.augment import Augmenter, Batch
from footwise_tools.network.checkpoint import Checkpoint
from footwise_tools.network.lessons import Lessons
from footwise_tools.network.student import Student
from footwise_tools.text.progress import progress

SAVE_EVERY_S = 60.0
_WARM_UP_SHARE = 0.04
_FEATURE_WEIGHT, _HORIZON_WEIGHT, _OVERLAP_WEIGHT = 2.0, 1.0, 0.3
_LOW_ROW_WEIGHT = 3.0  # of the bottom row against the top one; the aid acts on the nearest ground
_POLE_WEIGHT = 4.0  # extra, for what stands between two stretches of ground
_DRAWN_CELLS = 300.0  # the extra weight that the drawn things of a picture share, so that small ones count


@dataclass(frozen=True, slots=True)
class Regimen:
    steps: int
    batch: int
    seed: int
    encoder_rate: float = 3e-4  # much faster than this, and it forgets what ImageNet taught it
    decoder_rate: float = 5e-3
    weight_decay: float = 0.05


def distil(student: Student, lessons: Lessons, regimen: Regimen, checkpoint: Checkpoint) -> None:
    """Train in place. Each step has its own seed, so a resumed run ends where an unbroken one would."""
    device = lessons.pictures.device
    student.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    student.freeze_early_layers()
    optimiser = _optimiser(student, regimen)
    checkpoint, first_step = checkpoint.given(regimen), 0
    if saved := checkpoint.load("student"):
        student.load_state_dict(saved["student"])
        optimiser.load_state_dict(saved["optimiser"])
        first_step = saved["step"]
    augmenter, saved_s = Augmenter(lessons, regimen.batch), time.monotonic()
    title = f"Learning, resumed at step {first_step}" if first_step else "Learning"
    for step in progress(range(first_step, regimen.steps), title, regimen.steps - first_step):
        done = (step + 0.5) / regimen.steps
        for group in optimiser.param_groups:
            group["lr"] = group["full_rate"] * min(done / _WARM_UP_SHARE, 1 - done)
        optimiser.zero_grad()
        _loss(student, augmenter.batch(regimen.seed * regimen.steps + step)).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimiser.step()
        if time.monotonic() - saved_s >= SAVE_EVERY_S:
            state = {"student": student.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            checkpoint.save("student", state)
            saved_s = time.monotonic()
    student.cpu().eval()


def _optimiser(student: Student, regimen: Regimen) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [weights for weights in part if (weights.ndim > 1) == decays],
            "full_rate": rate,
            "weight_decay": regimen.weight_decay * decays,
        }
        for part, rate in zip(
            student.encoder_and_decoder(), (regimen.encoder_rate, regimen.decoder_rate), strict=True
        )
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, fused=True)


def _loss(student: Student, batch: Batch) -> Tensor:
    logits, features = student((255 * batch.pictures).contiguous(memory_format=torch.channels_last))
    classes, above = batch.classes, batch.above_horizon
    log_odds = logits[:, : len(SceneClass)].log_softmax(1)
    class_loss = (-(classes * log_odds).sum(1, keepdim=True) * _cell_weights(batch)).mean()
    # Soft IoU makes a rare class, such as stairs, count as much as a common one.
    found = log_odds.exp()
    overlap = (found * classes).sum((0, 2, 3)) / (found**2 + classes**2 - found * classes).sum((0, 2, 3))
    horizon_losses = functional.binary_cross_entropy_with_logits(
        logits[:, -1:], above.nan_to_num(), reduction="none"
    )
    cosines = (functional.normalize(features) * batch.features).sum(1)
    return (  # type: ignore[no-any-return]
        class_loss
        - _OVERLAP_WEIGHT * overlap.mean()
        + _HORIZON_WEIGHT * (horizon_losses * above.isfinite()).mean()
        - _FEATURE_WEIGHT * cosines.mean()
    )


def _cell_weights(batch: Batch) -> Tensor:
    classes, drawn = batch.classes, functional.max_pool2d(batch.drawn, 3, 1, 1)
    small = drawn * (_DRAWN_CELLS / (drawn.sum((2, 3), keepdim=True) + 1)).clamp(max=_POLE_WEIGHT)
    standing = classes[:, [SceneClass.PERSON, SceneClass.OTHER]].sum(1, keepdim=True)
    # A top-hat filter: what is narrower than five cells stands out from its own opening.
    eroded = -functional.max_pool2d(-standing, (1, 5), 1, (0, 2))
    thin = standing - functional.max_pool2d(eroded, (1, 5), 1, (0, 2))
    rows = torch.linspace(1, _LOW_ROW_WEIGHT, classes.shape[2], device=classes.device)[:, None]
    return rows / rows.mean() * (1 + _POLE_WEIGHT * thin + small)
