"""From film of a route to a checked model."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from footwise.errors import DataError, ModelError
from footwise.vision.model import Model
from footwise_tools.network.graph import import_student, with_student
from footwise_tools.network.samples import Sample
from footwise_tools.network.simulated import simulated_samples
from footwise_tools.network.student import Student
from footwise_tools.route import words
from footwise_tools.route.drawing import with_props
from footwise_tools.route.footage import read_takes
from footwise_tools.route.labelling import LabelledPicture, Labeller, label_moments, with_warnings_kept
from footwise_tools.route.moments import (
    LEAST_WALKING_S,
    Hindrance,
    Moment,
    follow,
    held_out,
    spread,
    time_s,
    too_little_walking,
    walking,
)
from footwise_tools.route.safety import Mistake, SafetyCheck
from footwise_tools.route.tuning import part_way, shipped_teacher, tune
from footwise_tools.route.verdict import Change, compare, overall
from footwise_tools.text.names import Aliases

MOST_PICTURES = 160  # to learn from; the teacher takes up to half a second over each
_SIMULATED_PICTURES = 160  # to rehearse, and as many others to check
_STEPS_A_PICTURE, _LEAST_STEPS = 3, 150
_LESSON_STRIDE, _TEST_STRIDE = 3, 2  # through the moments, whose neighbours show much the same
_STRENGTHS = (1.0, 0.6, 0.3)  # how much of the tuning is kept; the first that is safe wins


@dataclass(frozen=True, slots=True)
class RoutePlan:
    name: str
    notes: str = ""
    keep_names: bool = False
    hfov_deg: float | None = None
    steps: int | None = None
    seed: int = 0
    teacher_backbone: Path | None = None


def teach_route(films: Sequence[Path], base: Model, plan: RoutePlan) -> tuple[Model, words.RouteFindings]:
    """Raises DataError if the film teaches nothing, and ModelError if the model has become worse."""
    student, film = import_student(base), str(films[0]) if len(films) == 1 else "This film"
    with tempfile.TemporaryFile() as scratch:  # it has no name, so no picture outlives the command
        moments = follow(read_takes(films, plan.hfov_deg, scratch), base)
        learned, held = held_out(walking(moments, film))
        lessons, tests = _labelled(learned, held, shipped_teacher(plan.teacher_backbone), film)

        steps = plan.steps or max(_STEPS_A_PICTURE * len(lessons), _LEAST_STEPS)
        lessons = [with_warnings_kept(one, base) for one in lessons]
        lessons += with_props(lessons, plan.seed)
        tuned = tune(student, lessons, simulated_pictures(plan.seed), steps, plan.seed)
        check = SafetyCheck(base, tests, simulated_pictures(plan.seed + 1), plan.seed)
        model, strength, mistakes = _strongest_that_is_safe(base, student, tuned, plan.name, check)
        comparisons = list(compare(base, model, held, tests))

    if overall(comparisons) is Change.WORSE:
        raise ModelError(words.worse_on_the_route(comparisons))
    findings = words.RouteFindings(moments, learned, held, comparisons, mistakes, strength)
    card = words.card(plan.name, base, findings, steps, plan.seed, plan.notes, Aliases(plan.keep_names))
    drift = base.info.drift | {mistake.name: mistake.drift for mistake in mistakes}
    info = replace(base.info, name=plan.name, card=card, drift=drift)
    return with_student(base, import_student(model), info), findings


def simulated_pictures(seed: int) -> list[Sample]:
    """Twice as many are drawn as are kept, so that every kind of course is among them."""
    return simulated_samples(2 * _SIMULATED_PICTURES, seed)[::2]


def _labelled(
    learned: Sequence[Moment], held: Sequence[Moment], teacher: Labeller, film: str
) -> tuple[list[LabelledPicture], list[LabelledPicture]]:
    shown = spread(learned[::_LESSON_STRIDE], MOST_PICTURES), spread(held[::_TEST_STRIDE], MOST_PICTURES // 4)
    lessons, tests = (label_moments(part, teacher) for part in shown)
    on_ground_s = time_s(learned) * len(lessons) / len(shown[0]) + time_s(held) * len(tests) / len(shown[1])
    if on_ground_s < LEAST_WALKING_S:
        raise too_little_walking(film, on_ground_s, Hindrance.NO_GROUND)
    if not (lessons and tests):
        raise DataError(f"{film} shows ground for too little of its length; {Hindrance.NO_GROUND.remedy}.")
    return lessons, tests


def _strongest_that_is_safe(
    base: Model, student: Student, tuned: Student, name: str, check: SafetyCheck
) -> tuple[Model, float, list[Mistake]]:
    for strength in _STRENGTHS:
        model = with_student(base, part_way(student, tuned, strength), replace(base.info, name=name))
        mistakes = check.mistakes(model)
        if not any(mistake.is_worse for mistake in mistakes):
            return model, strength, mistakes
    raise ModelError(words.unsafe(mistakes))
