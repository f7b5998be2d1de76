# ruff: noqa: E402
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

torch = pytest.importorskip("torch", reason="the training extra is not installed")

import huggingface_hub
import transformers
from safetensors.torch import save_file

from footwise.records import SceneClass
from footwise.vision.model import load_model
from footwise_tools.network import distillation, teacher, teacher_training
from footwise_tools.network.augment import Augmenter
from footwise_tools.network.checkpoint import Checkpoint, weights_digest
from footwise_tools.network.labels import class_set
from footwise_tools.network.lessons import make_lessons
from footwise_tools.network.recipe import read_recipe, read_sources, shipped_recipe_folder
from footwise_tools.network.samples import Sample
from footwise_tools.network.student import Student

torch.set_num_threads(1)  # the tests run side by side

RECIPE = """
name = "tiny"
steps = 2
batch = 2
simulated_share = 0.1
simulated_pictures = 2
[[sources]]
folder = "park"
share = 0.9
masks = { 255 = "footway", 0 = "not footway" }
leave_out = ["3.*"]
credit = "A | B"
terms = "CC0"
"""


@pytest.fixture(scope="module")
def backbones(tmp_path_factory):
    """Folders in the published layouts, with random weights."""
    folder = tmp_path_factory.mktemp("backbones")
    config = transformers.Dinov2Config(hidden_size=384, num_hidden_layers=1, num_attention_heads=6)
    transformers.Dinov2Model(config).save_pretrained(folder / "teacher")
    (folder / "student").mkdir()
    weights = {
        f"{name}.{key}": values
        for name, part in Student().pretrained_parts().items()
        for key, values in part.state_dict().items()
    }
    save_file(weights, folder / "student" / "model.safetensors")
    return ["--teacher-backbone", folder / "teacher", "--student-backbone", folder / "student"]


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "PATCHES", 60)
    monkeypatch.setattr(teacher_training, "STEPS", 20)
    folder = shutil.copytree(shipped_recipe_folder(), tmp_path / "recipe")
    (folder / "recipe.toml").write_text(RECIPE)
    (folder / "regions.csv").write_text(
        "file,classes,outline\npark/images/0.jpg,stairs,0 0 50 0 50 50 0 50\n"
    )
    return folder


def halves():
    """Sky over footway, with the horizon between them."""
    picture, allowed = np.full((120, 160, 3), 220, np.uint8), np.full((2, 1), class_set("other"), np.uint8)
    picture[60:], allowed[1] = 40, class_set("footway")
    return make_lessons([Sample.of(picture, allowed, (0.5, 0.5))], 1.0, None)


def test_a_view_moves_the_picture_its_classes_and_its_horizon_together():
    batch = Augmenter(halves(), 64)._view(torch.zeros(64, dtype=torch.long))
    is_sky = torch.nn.functional.avg_pool2d(batch.pictures[:, :1], 4) > 0.5
    assert 0.2 < is_sky.float().mean() < 0.8
    for truth in (batch.classes[:, SceneClass.OTHER, None], batch.above_horizon):
        assert ((truth > 0.5) == is_sky).float().mean((1, 2, 3)).min() > 0.96


def test_a_label_overrules_a_labeller_that_is_unsure():
    sample = Sample.of(np.zeros((8, 8, 3), np.uint8), np.full((1, 1), class_set("not footway"), np.uint8))
    answer = torch.tensor([0.8, 0.19, 0, 0, 0, 0.01])[None, :, None, None].expand(1, 6, 4, 4)
    classes = make_lessons([sample], 1.0, lambda picture: (answer, None)).classes[0, :, 0, 0] / 255
    assert classes[SceneClass.FOOTWAY] < 0.02 and classes[SceneClass.ROAD] > 0.7


def test_a_new_student_learns(tmp_path):
    torch.manual_seed(0)
    student, lessons = Student(), halves()
    distillation.distil(
        student, lessons, distillation.Regimen(25, 2, 0, decoder_rate=0.02), Checkpoint(tmp_path)
    )
    found = student.train()(torch.nn.functional.interpolate(lessons.pictures.float(), (160, 256)))[0]
    assert (
        found[0, :6, 5, 30].argmax() == SceneClass.OTHER
        and found[0, :6, 35, 30].argmax() == SceneClass.FOOTWAY
    )


def test_an_interrupted_training_resumes_and_ends_as_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(distillation, "SAVE_EVERY_S", 0)
    real_batch, steps = Augmenter.batch, []

    def train(folder, stop_at=None, seed=0):
        def batch(self, step):
            if step == stop_at:
                raise KeyboardInterrupt
            steps.append(step)
            return real_batch(self, step)

        monkeypatch.setattr(Augmenter, "batch", batch)
        torch.manual_seed(0)
        student = Student()
        distillation.distil(
            student, halves(), distillation.Regimen(3, 2, seed), Checkpoint(tmp_path / folder)
        )
        return weights_digest(student)

    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_at=2)
    assert train("broken") == train("whole") and steps == [0, 1, 2, 0, 1, 2]
    assert train("whole", seed=1) != train("whole") and len(steps) == 9


def test_discarding_a_checkpoint_spares_other_files(tmp_path):
    checkpoint = Checkpoint.beside(tmp_path / "model.onnx")
    checkpoint.save("student", 1)
    (checkpoint.folder / "mine.pt").write_text("keep")
    checkpoint.discard()
    assert [path.name for path in checkpoint.folder.iterdir()] == ["mine.pt"]


def test_a_recipe_leaves_out_what_it_says_and_paints_its_regions(park, recipe):
    (samples,) = read_sources(read_recipe(recipe), recipe, park.parent)
    assert len(samples) == 3 and all(sample.has_footway for sample in samples)
    assert [int(sample.allowed[5, 5]) for sample in samples[:2]] == [
        class_set("stairs"),
        class_set("not footway"),
    ]


def test_one_seed_rebuilds_one_model_with_a_new_teacher_or_from_its_file(
    footwise, park, recipe, backbones, tmp_path
):
    command = ["rebuild", park.parent, "--recipe", recipe, *backbones, "--out"]
    assert (
        footwise(*command, tmp_path / "a.onnx", "--new-teacher", recipe / "teacher.safetensors").exit_code
        == 0
    )
    assert footwise(*command, tmp_path / "b.onnx").exit_code == 0
    first, again = load_model(tmp_path / "a.onnx"), load_model(tmp_path / "b.onnx")
    assert first.sha256 == again.sha256 and first.info.format == 2
    assert "| park | 3 pictures | A \\| B | CC0 |" in first.card and "Rebuilding" not in first.card
    assert str(tmp_path).encode() not in first.content and b"student.py" not in first.content
    assert not list(tmp_path.glob("*.checkpoint"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("recipe.toml", RECIPE.replace("not footway", "lawn"), "'lawn' is not a class"),
        ("recipe.toml", RECIPE.replace(", 0 = ", ", 9 = "), "holds the level 0"),
        ("recipe.toml", RECIPE.replace("share = 0.9", "shares = 0.9"), "shares"),
        (
            "recipe.toml",
            RECIPE + '[[gaze]]\npaths = ["eyes"]\ncredit = "C"\nterms = "MIT"',
            "eyes does not exist",
        ),
        ("regions.csv", "file,classes,outline\npark/images/9.jpg,road,\n", "9.jpg does not exist"),
        ("teacher.safetensors", "torn", "is not a teacher's head"),
    ],
)
def test_a_broken_recipe_gets_one_line(footwise, park, recipe, backbones, tmp_path, name, content, cause):
    (recipe / name).write_text(content)
    result = footwise("rebuild", park.parent, "--recipe", recipe, *backbones, "--out", tmp_path / "m.onnx")
    assert result.exit_code == 1 and cause in result.output and result.output.count("\n") == 1


def test_a_mask_means_the_same_with_soft_edges(park, recipe):
    def labels():
        return np.array(
            [sample.allowed for sample in read_sources(read_recipe(recipe), recipe, park.parent)[0]]
        )

    sharp = labels()
    for mask in map(str, (park / "masks").iterdir()):
        cv2.imwrite(mask, cv2.blur(cv2.imread(mask), (3, 3)))
    assert (labels() == sharp).mean() > 0.99


def test_a_backbone_that_cannot_be_had_gets_one_line(footwise, park, backbones, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    wrong = ["--student-backbone", backbones[1]]
    for options, cause in (
        ([], "the model hub"),
        (wrong, "conv_stem"),
        ([*backbones, "--teacher-backbone", park], "config"),
    ):
        result = footwise("train", park, "--from-scratch", *options, "--out", tmp_path / "m.onnx")
        assert result.exit_code == 1 and cause in result.output and result.output.count("\n") == 1


def test_a_missing_extra_gets_one_line(park, tmp_path):
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); from footwise_tools.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "train", park, "--out", tmp_path / "m.onnx"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and '".[training]"' in done.stderr and done.stderr.count("\n") == 1


def test_from_scratch_credits_the_backbones_and_what_taught_the_teacher(
    footwise, park, recipe, backbones, tmp_path
):
    options = ["--from-scratch", "--steps", 1, *backbones]
    assert footwise("train", park, *options, "--out", tmp_path / "new.onnx").exit_code == 0
    card = load_model(tmp_path / "new.onnx").card
    assert all(
        words in card for words in ("dinov2-small", "| streets/learn | the teacher's head", "| set 1 | 4 ")
    )


def test_train_tunes_the_shipped_network_and_keeps_its_credits(footwise, park, tmp_path):
    park = park.rename(park.with_name("Quillon"))
    assert footwise("train", park, "--steps", 3, "--out", tmp_path / "park.onnx").exit_code == 0
    for file in (tmp_path / "park.onnx", tmp_path / "park.card.md"):
        assert not any(
            secret.encode() in file.read_bytes() for secret in ("Quillon", str(tmp_path), sys.prefix)
        )
    tuned, shipped = load_model(tmp_path / "park.onnx"), load_model()
    picture = cv2.imread(str(park / "images" / "0.jpg"))
    assert 0 < np.abs(tuned.maps(picture).classes - shipped.maps(picture).classes).mean() < 0.02
    assert (
        np.corrcoef(tuned.maps(picture).priority.ravel(), shipped.maps(picture).priority.ravel())[0, 1] > 0.95
    )
    assert tuned.info.gaze == shipped.info.gaze and "None of this gaze is outdoor walking" in tuned.card
    assert "| set 1 | 4 " in tuned.card and "Yamaha-CMU" in tuned.card
    assert tuned.card.count("# Model card") == 1 and "Rebuilding" not in tuned.card


def test_masks_with_no_path_are_refused_before_any_training(footwise, park, tmp_path, monkeypatch):
    monkeypatch.delattr(Augmenter, "batch")
    for path in (park / "masks").iterdir():
        Image.open(path).point(lambda level: 0).save(path)
    result = footwise("train", park, "--out", tmp_path / "park.onnx")
    assert result.exit_code == 1 and "marks any path" in result.output
    assert not (tmp_path / "park.onnx").exists()
