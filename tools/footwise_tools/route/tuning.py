"""Tuning the network's decoder on a route, while it rehearses what it knew."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from footwise.records import Map, Picture, SceneClass
from footwise.vision.network import OUTPUT_CELLS
from footwise_tools.network.augment import Augmenter, Batch
from footwise_tools.network.backbones import teacher_backbone
from footwise_tools.network.lessons import Lessons, make_lessons
from footwise_tools.network.pixels import resized
from footwise_tools.network.recipe import shipped_recipe_folder
from footwise_tools.network.samples import LABEL_CELLS, Sample
from footwise_tools.network.student import Student
from footwise_tools.network.teacher import Teacher, TeacherHead
from footwise_tools.network.training import TEACHER_FILE
from footwise_tools.route.labelling import STANDING, Features, LabelledPicture, Labeller
from footwise_tools.route.safety import HAZARDS
from footwise_tools.text.progress import progress

_ROUTE_VIEWS, _REHEARSED_VIEWS = 6, 4  # in each step
_RATE = 3e-4
_WARM_UP_STEPS = 8
_CAUTION_WEIGHT = 5.0  # higher forgets less, and finds more obstacles that are not there
_HORIZON_WEIGHT = 10.0  # it stays the base's: one route's slopes would tilt every other street
_LOW_ROW_WEIGHT = 3.0  # of the bottom row against the top one; the aid acts on the nearest ground


def shipped_teacher(backbone: Path | None) -> Labeller:
    teacher = Teacher(teacher_backbone(backbone), TeacherHead.load(shipped_recipe_folder() / TEACHER_FILE))

    def label(picture: Picture) -> tuple[Map, Features]:
        classes, features = (resized(maps, OUTPUT_CELLS)[0].cpu() for maps in teacher.label(picture))
        return classes.numpy(), functional.normalize(features, dim=0).numpy()

    return label


def tune(
    base: Student, route: Sequence[LabelledPicture], simulated: Sequence[Sample], steps: int, seed: int
) -> Student:
    """A tuned copy. The encoder stays as it is: it holds most of what the network knows of other places."""
    base = deepcopy(base).eval().requires_grad_(False).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    student: Student = deepcopy(base)
    optimiser = torch.optim.Adam([weights.requires_grad_() for weights in student.encoder_and_decoder()[1]])
    route_views = Augmenter(_lessons(route), _ROUTE_VIEWS)
    simulated_views = Augmenter(make_lessons(simulated, 1.0, None), _REHEARSED_VIEWS)
    for step in progress(range(steps), "Learning", steps):
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        draw = 2 * (seed * steps + step)
        optimiser.zero_grad()
        _loss(student, base, route_views.batch(draw), simulated_views.batch(draw + 1).pictures).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    return student


def part_way(base: Student, tuned: Student, share: float) -> Student:
    """With weights between the two, which keeps more of the base (WiSE-FT; Wortsman and others, 2022)."""
    between, ends = deepcopy(base), tuned.state_dict()
    between.load_state_dict(
        {name: start.lerp(ends[name], share) for name, start in base.state_dict().items()}
    )
    return between


def _lessons(route: Sequence[LabelledPicture]) -> Lessons:
    lessons = make_lessons([Sample.of(one.picture) for one in route], 1.0, None)
    classes = resized(torch.from_numpy(np.array([one.classes for one in route])), LABEL_CELLS)
    return replace(lessons, classes=(255 * classes).round().byte())


def _loss(student: Student, base: Student, route: Batch, simulated: Tensor) -> Tensor:
    """The route's labels on its own pictures, and the base's answers on the rest (Li and Hoiem, 2016)."""
    # Half of the simulated views are blended with real ones. That spreads the rehearsal towards real streets.
    half, count = len(simulated) // 2, len(SceneClass)
    rehearsed = torch.cat([simulated[:half].lerp(route.pictures[:half].flip(3), 0.5), simulated[half:]])
    pictures = (255 * torch.cat([route.pictures, rehearsed])).contiguous(memory_format=torch.channels_last)
    logits, before = student(pictures)[0], base(pictures)[0]
    log_chances, chances_before = logits[:, :count].log_softmax(1), before[:, :count].softmax(1)
    classes = torch.cat([route.classes, chances_before[_ROUTE_VIEWS:]])
    # A route with nobody on it must not teach that all who stand are things, so the base tells them apart.
    classes[:, STANDING] = classes[:, STANDING].sum(1, keepdim=True) * before[:, STANDING].softmax(1)

    losses = -(classes * log_chances).sum(1)
    for hazard in HAZARDS.values():  # it costs extra to be any surer than the base that a hazard is path
        drift = (log_chances.exp() - chances_before)[:, hazard.taken_for].sum(1).relu()
        losses = losses + _CAUTION_WEIGHT * classes[:, hazard.classes].sum(1) * drift
    rows = torch.linspace(1, _LOW_ROW_WEIGHT, losses.shape[1])[:, None]
    losses = losses * rows / rows.mean()
    losses = losses + _HORIZON_WEIGHT * functional.binary_cross_entropy_with_logits(
        logits[:, -1], before[:, -1].sigmoid(), reduction="none"
    )
    return losses[:_ROUTE_VIEWS].mean() + losses[_ROUTE_VIEWS:].mean()  # type: ignore[no-any-return]
