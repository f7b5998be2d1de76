"""Whole models: rebuilt from the public backbones by a recipe, or made from a user's outlines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from footwise.errors import DataError
from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.vision.model import Model, load_model
from footwise_tools.common.names import Aliases
from footwise_tools.common.progress import progress
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.simulator.labelled import labelled_frames
from footwise_tools.training.export import cards
from footwise_tools.training.gaze.learning.imitation import model_imitating
from footwise_tools.training.gaze.recipe import model_with_gaze, read_gaze
from footwise_tools.training.network import card
from footwise_tools.training.network.backbones import pretrained_student, teacher_backbone
from footwise_tools.training.network.checkpoint import Checkpoint, weights_digest
from footwise_tools.training.network.distillation import Hyperparameters, distil
from footwise_tools.training.network.graph import export_student, import_student, with_student
from footwise_tools.training.network.recipe import read_recipe
from footwise_tools.training.network.samples import Sample
from footwise_tools.training.network.sources import read_sources
from footwise_tools.training.network.student import Student
from footwise_tools.training.network.targets import Answer, digest, make_targets
from footwise_tools.training.network.teacher import Teacher, TeacherHead
from footwise_tools.training.network.teacher_training import Clusters, train_teacher
from footwise_tools.training.outlines.dataset import OutlineSet

TEACHER_FILE = "teacher.safetensors"
TUNING_STEPS = 400
MAX_PHOTOS = 6000  # held in memory; larger sets are thinned evenly
_OUTLINES_BATCH = 16
_TUNING_RATES = (2e-5, 2e-4)  # low, so that the network keeps what the user's photos do not show
_SIMULATED_SHARE, _VIEWS_OF_A_SIMULATED_PICTURE = 0.15, 8
_SIMULATED_PATCHES = 256  # their labels are exact, so the teacher need not find edges

Labeller = Callable[[Sequence[Picture], int | None], Iterable[Answer]]
"""Answers for pictures, each cut into about so many patches."""
Taught = tuple[Sequence[Sample], float, int | None]
"""Samples, their share of the training steps, and those patches."""


@dataclass(frozen=True, slots=True)
class TrainingRun:
    """What every training is told."""

    checkpoint: Checkpoint
    seed: int = 0
    steps: int | None = None
    teacher_backbone: Path | None = None
    student_backbone: Path | None = None


def rebuild(data: Path, recipe_folder: Path, run: TrainingRun, new_teacher: Path | None = None) -> Model:
    """With `new_teacher`, the teacher's head is first fitted to the recipe's labels, and written there."""
    recipe = read_recipe(recipe_folder)
    clusters = Clusters.read(recipe_folder) if new_teacher else None
    cache = TaskCache.open()
    gaze = read_gaze(recipe.gaze, data, cache) if recipe.gaze else None  # a fault in it must cost no training
    head = TeacherHead() if new_teacher else TeacherHead.load(recipe_folder / TEACHER_FILE)
    teacher = Teacher(teacher_backbone(run.teacher_backbone), head, run.checkpoint)
    torch.manual_seed(run.seed)
    student = pretrained_student(run.student_backbone)
    sets = read_sources(recipe, recipe_folder, data, run.checkpoint)
    if new_teacher and clusters:
        train_teacher(teacher, recipe.sources, sets, clusters, run.seed)
        teacher.head.save(new_teacher)

    hyper = Hyperparameters(run.steps or recipe.steps, recipe.batch, run.seed)
    real = [(samples, one.share, one.patches) for samples, one in zip(sets, recipe.sources, strict=True)]
    simulated = recipe.simulated_pictures, recipe.simulated_share
    _teach(student, teacher.label, weights_digest(teacher.head), real, simulated, hyper, run.checkpoint)
    sections = card.of_recipe(recipe, sets, hyper)
    pictures = [sample.picture for samples in sets for sample in samples]
    network = export_student(student, pictures[:4])
    if gaze:
        return model_with_gaze(network, gaze, recipe.name, sections, run.seed, cache)
    text = cards.write_card(recipe.name, sections)
    return model_imitating(load_model(), network, pictures, recipe.name, text, run.seed)


def train_outlines(
    outlines: Sequence[OutlineSet], name: str, run: TrainingRun, base: Model, notes: str, aliases: Aliases
) -> Model:
    """The network of `base`, tuned, under its own priority heads."""
    stride = -(-sum(len(one.pairs) for one in outlines) // MAX_PHOTOS)
    pairs = [one.pairs[::stride] for one in outlines]
    sets = [
        [Sample.of_outlined(pair.read()) for pair in progress(some, "Reading", len(some))] for some in pairs
    ]
    if not any(sample.has_footway for samples in sets for sample in samples):
        raise DataError(f"No mask in {outlines[0].folder} marks any path; paint the path 255 and the rest 0.")
    torch.manual_seed(run.seed)
    student = import_student(base)
    hyper = Hyperparameters(
        run.steps or TUNING_STEPS, _OUTLINES_BATCH, run.seed, *_TUNING_RATES, weight_decay=0
    )
    # Frames of one set are much alike, so it counts by the square root of its size.
    weights = np.sqrt([len(samples) for samples in sets])
    shares = ((1 - _SIMULATED_SHARE) * weights / weights.sum()).tolist()
    views = hyper.steps * hyper.batch * _SIMULATED_SHARE
    simulated = min(int(views / _VIEWS_OF_A_SIMULATED_PICTURE) + 1, MAX_PHOTOS), _SIMULATED_SHARE
    real = [(samples, share, None) for samples, share in zip(sets, shares, strict=True)]
    _teach(student, _own_answers(base), base.sha256, real, simulated, hyper, run.checkpoint)
    counts = {one.alias(aliases): len(some) for one, some in zip(outlines, pairs, strict=True)}
    text = cards.write_card(name, card.of_outlines(counts, hyper, base, notes))
    return with_student(base, student, replace(base.info, name=name, card=text))


def _own_answers(base: Model) -> Labeller:
    """Outlines tell only path from not path, so the base itself says what the rest is."""

    def label(pictures: Sequence[Picture], _: int | None) -> Iterator[Answer]:
        for picture in pictures:
            maps = base.maps(to_working_size(picture))
            assert maps is not None
            yield torch.from_numpy(maps.kinds)[None], None

    return label


def _teach(
    student: Student,
    labeller: Labeller,
    labeller_digest: str,
    real: Sequence[Taught],
    simulated: tuple[int, float],
    hyper: Hyperparameters,
    checkpoint: Checkpoint,
) -> None:
    """`simulated` is how many of the simulator's frames to add, and their share of the training steps."""
    drawn = [
        Sample.of(frame.picture, frame.class_sets, frame.camera, frame.pose.camera_to_world()[1])
        for frame in labelled_frames(simulated[0], hyper.seed)
    ]
    taught, targets = [*real, (drawn, simulated[1], _SIMULATED_PATCHES)], []
    for samples, share, patches in taught:
        answers = labeller([sample.picture for sample in samples], patches)
        targets.append((make_targets(samples, answers, checkpoint, is_exact=samples is drawn), share))
    inputs = [(digest(samples), share, patches) for samples, share, patches in taught]
    distil(student, targets, hyper, checkpoint.given(labeller_digest, inputs))
