# ruff: noqa: E402
from copy import deepcopy
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

torch = pytest.importorskip("torch", reason="the training extra is not installed")

import transformers

from footwise.records import SceneClass
from footwise.vision.model import load_model
from footwise_tools.network import teacher
from footwise_tools.network.graph import import_student, with_student
from footwise_tools.network.samples import Sample
from footwise_tools.route import teaching
from footwise_tools.route.labelling import classes_of, label_moments
from footwise_tools.route.moments import walking
from footwise_tools.route.safety import SafetyCheck
from footwise_tools.route.tuning import shipped_teacher, tune
from footwise_tools.route.verdict import Change, compare, overall
from footwise_tools.simulator import gait
from footwise_tools.simulator.classes import ClassRenderer
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS, Renderer

torch.set_num_threads(1)  # the tests run side by side


@pytest.fixture(scope="module")
def base():
    return load_model()


@pytest.fixture(scope="module")
def as_the_base(base):
    """A teacher that needs no download."""
    return lambda picture: (classes := classes_of(base, picture), classes / np.linalg.norm(classes, axis=0))


@pytest.fixture(scope="module")
def labelled(moments, as_the_base):
    return label_moments(walking(moments, "walk")[::10], as_the_base)


@pytest.fixture(scope="module")
def simulated():
    """Views from just short of each course's end."""
    samples = []
    for course in (Course(kind, 0) for kind in ("stairs_up", "roadside", "obstacles")):
        renderer, truth = Renderer(course, CAMERAS[66]), ClassRenderer(course, CAMERAS[66])
        for _, pose in islice(gait.open_loop(course, fps=2, start_m=course.plan.length_m - 4), 3):
            samples.append(Sample.of(renderer.ideal(pose, 0), truth.class_sets(pose)))
    return samples


@pytest.fixture
def train(footwise, walk_video, as_the_base, simulated, monkeypatch, tmp_path):
    monkeypatch.setattr(teaching, "shipped_teacher", lambda backbone: as_the_base)
    monkeypatch.setattr(teaching, "simulated_pictures", lambda seed: simulated)
    return lambda *options: footwise("train", walk_video, "--out", tmp_path / "route.onnx", *options)


def leaning(student, kind, logits):
    """A network that is readier, or less ready, to see one class."""
    student = deepcopy(student)
    student.logits.bias.data[kind] += logits
    return student


def test_a_video_gives_a_checked_model_that_names_nobody(train, base, walk_frames, tmp_path):
    result = train("--steps", 2)
    assert result.exit_code == 0
    assert (
        "the taught model is about the same" in result.stdout and "passed the safety check" in result.stdout
    )
    taught, picture = load_model(tmp_path / "route.onnx"), walk_frames[0][1]
    assert 0 < np.abs(classes_of(taught, picture) - classes_of(base, picture)).mean() < 0.01
    assert taught.name == "route" and "| film 1 |" in taught.card and "Yamaha-CMU" in taught.card
    assert "about the same" in (tmp_path / "route.card.md").read_text()
    assert b"Quillon" not in taught.content and b"Zephyrine" not in taught.content


@pytest.mark.parametrize(
    ("logits", "cause"), [(12, "failed the safety check"), (-12, "worse on the held-out")]
)
def test_a_model_that_has_become_worse_is_not_written(train, monkeypatch, tmp_path, logits, cause):
    monkeypatch.setattr(teaching, "tune", lambda student, *_: leaning(student, SceneClass.FOOTWAY, logits))
    monkeypatch.setattr(teaching, "_STRENGTHS", (0.6,))
    result = train()
    assert result.exit_code == 1 and cause in result.output and result.output.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("taken_for", [SceneClass.OTHER, SceneClass.FOOTWAY])
def test_a_wall_that_the_aid_took_for_ground_teaches_nothing(
    train, monkeypatch, base, walk_frames, taken_for
):
    wall = np.zeros_like(classes_of(base, walk_frames[0][1]))
    wall[taken_for] = 1
    monkeypatch.setattr(teaching, "shipped_teacher", lambda backbone: lambda picture: (wall, wall))
    result = train()
    assert result.exit_code == 1 and "teaches nothing" in result.output and "facing a wall" in result.output
    assert "looking at your feet" in result.output  # ground that fills the view is refused too


def test_an_option_for_other_data_is_refused(train):
    result = train("--centre-prior")
    assert result.exit_code == 2 and "--centre-prior does not apply" in result.output


@pytest.mark.parametrize(
    ("forgotten", "hazard"),
    [
        (SceneClass.STAIRS, "simulated stairs"),
        (SceneClass.ROAD, "simulated roads"),
        (SceneClass.OTHER, "drawn poles"),
        (len(SceneClass), "the simulated horizon"),
    ],
)
def test_the_safety_check_finds_what_was_forgotten(check, base, forgotten, hazard):
    model = with_student(base, leaning(import_student(base), forgotten, -3), base.info)
    assert hazard in [mistake.name for mistake in check.mistakes(model) if mistake.is_worse]


def test_mistakes_that_each_pass_cannot_add_up_from_film_to_film(check, base, labelled, simulated):
    model = with_student(base, leaning(import_student(base), SceneClass.OTHER, -0.05), base.info)
    assert not any(mistake.is_worse for mistake in check.mistakes(model))
    taught = with_student(base, import_student(base), replace(base.info, drift={"drawn poles": 0.0199}))
    mistakes = SafetyCheck(taught, labelled, simulated, 0).mistakes(model)
    assert [mistake.name for mistake in mistakes if mistake.is_worse] == ["drawn poles"]


@pytest.fixture(scope="module")
def check(base, labelled, simulated):
    return SafetyCheck(base, labelled, simulated, 0)


def test_tuning_mends_a_network_that_misses_the_path_and_the_verdict_says_so(base, labelled, simulated):
    student = leaning(import_student(base), SceneClass.SOFT_GROUND, 6)
    before, after = (
        with_student(base, each, base.info)
        for each in (student, tune(student, labelled[:3], simulated, 16, 0))
    )
    assert overall(list(compare(before, after, [], labelled[3:]))) is Change.BETTER


def test_the_teacher_answers_on_the_cells_of_the_network(base, walk_frames, tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "PATCHES", 60)
    config = transformers.Dinov2Config(hidden_size=384, num_hidden_layers=1, num_attention_heads=6)
    transformers.Dinov2Model(config).save_pretrained(tmp_path)
    classes, features = shipped_teacher(tmp_path)(picture := walk_frames[0][1])
    assert classes.shape == classes_of(base, picture).shape and np.allclose(classes.sum(axis=0), 1, atol=1e-4)
    assert np.allclose(np.linalg.norm(features, axis=0), 1, atol=1e-4)
