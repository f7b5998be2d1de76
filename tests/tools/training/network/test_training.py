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

from footwise.errors import DataError
from footwise.records import SceneKind
from footwise.vision.model import load_model
from footwise.vision.network import cell_plane, network_input
from footwise_tools.training.network import distillation, teacher, teacher_training
from footwise_tools.training.network.augment import Augmenter
from footwise_tools.training.network.checkpoint import Checkpoint, weights_digest
from footwise_tools.training.network.labels import class_set
from footwise_tools.training.network.recipe import read_recipe, shipped_recipe_folder
from footwise_tools.training.network.samples import Sample
from footwise_tools.training.network.sources import read_sources
from footwise_tools.training.network.student import Student
from footwise_tools.training.network.targets import make_targets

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


def target_of(sample, odds, tmp_path, **more):
    """With a labeller that gives these odds everywhere."""
    answer = torch.tensor([odds.get(kind, 0.0) for kind in SceneKind])[None, :, None, None]
    return make_targets([sample], [(answer, None)], Checkpoint(tmp_path), **more)[0]


def halves(tmp_path, lower="footway", upper="sky"):
    """A level camera's view of sky over footway."""
    picture, allowed = np.full((120, 160, 3), 220, np.uint8), np.full((2, 1), class_set(upper), np.uint16)
    picture[60:], allowed[1] = 40, class_set(lower)
    return target_of(Sample.of(picture, allowed, down=np.array([0.0, 1, 0])), {}, tmp_path)


@pytest.mark.parametrize(("is_exact", "sureness", "wins"), [(False, 0.8, 0), (False, 1, 1), (True, 1, 0)])
def test_a_label_overrules_a_labeller_unless_it_may_be_wrong_and_that_is_sure(
    tmp_path, is_exact, sureness, wins
):
    sample = Sample.of(np.zeros((8, 8, 3), np.uint8), np.full((1, 1), class_set("not footway"), np.uint16))
    odds = {SceneKind.FOOTWAY: sureness, SceneKind.ROAD: 1 - sureness}
    footway = target_of(sample, odds, tmp_path, is_exact=is_exact).kinds[0, 0, SceneKind.FOOTWAY] / 255
    assert (footway > 0.2) if wins else (footway < 0.02)


def test_the_road_is_kerb_only_where_it_meets_a_footway(tmp_path):
    likeliest = halves(tmp_path, "footway", "carriageway").kinds[:, 0].argmax(axis=1).tolist()
    assert likeliest == [SceneKind.ROAD] * 13 + [SceneKind.KERB] * 2 + [SceneKind.FOOTWAY] * 15
    assert not halves(tmp_path, "carriageway", "wall").kinds[..., SceneKind.KERB].any()


def test_a_new_student_learns(tmp_path):
    torch.manual_seed(0)
    student, target = Student(), halves(tmp_path)
    for layer in student.modules():  # the frozen layers have no statistics of their own yet
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    hyper = distillation.Hyperparameters(30, 3, 0, decoder_rate=0.02)
    distillation.distil(student, [([target], 1.0)], hyper, Checkpoint(tmp_path))
    picture = torch.from_numpy(network_input(target.picture)).permute(2, 0, 1)[None].float()
    found = student.train()(picture, torch.from_numpy(cell_plane(target.camera))).logits[0].argmax(0)
    assert found[5, 30] == SceneKind.SKY and found[35, 30] == SceneKind.FOOTWAY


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
            student,
            [([halves(tmp_path)], 1.0)],
            distillation.Hyperparameters(3, 2, seed),
            Checkpoint(tmp_path / folder),
        )
        return weights_digest(student)

    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_at=2)
    assert train("broken") == train("whole") and steps == [0, 1, 2, 0, 1, 2]
    assert train("whole", seed=1) != train("whole") and steps[6:9] == [3, 4, 5]


def test_discarding_a_checkpoint_spares_other_files(tmp_path):
    checkpoint = Checkpoint.beside(tmp_path / "model.onnx")
    checkpoint.save("student", 1)
    (checkpoint.folder / "mine.pt").write_text("keep")
    checkpoint.discard()
    assert [path.name for path in checkpoint.folder.iterdir()] == ["mine.pt"]


def test_a_recipe_leaves_out_what_it_says_and_paints_its_regions(park, recipe):
    (samples,) = read_sources(read_recipe(recipe), recipe, park.parent, Checkpoint(recipe))
    assert len(samples) == 3 and all(sample.has_footway for sample in samples)
    assert [int(sample.allowed[5, 5]) for sample in samples[:2]] == [
        class_set("stairs"),
        class_set("not footway"),
    ]


CLONE = """
[[sources]]
folder = "clone/photos"
files = ["*/*.jpg"]
repository = "example.org/clone"
commit = "abc123"
share = 0.1
holds = { "rooms/* halls/*" = "not road" }
credit = "C"
terms = "MIT"
annotations = { folder = "../marks", MARKS }
"""
CORNERS = "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in ((40, 40), (90, 40), (90, 90), (40, 90)))


@pytest.mark.parametrize(
    ("marks", "file", "text"),
    [
        ('boxes = { 0 = "door" }', "a.txt", "0 0.5 0.5 0.6 0.6\r\n7 0.1 0.1 0.2 0.2\r\n"),
        (
            "polygons = { door = [52] }",
            "a.xml",
            f"<objects><class>52</class><polygon>{CORNERS}</polygon></objects>",
        ),
    ],
)
def test_a_repository_gives_its_annotated_photos_but_none_that_is_used_for_measuring(
    park, recipe, marks, file, text
):
    data, toml = park.parent, 'keep_apart = ["park/images"]' + RECIPE + CLONE.replace("MARKS", marks)
    (recipe / "recipe.toml").write_text(toml)

    def read():
        return read_sources(read_recipe(recipe), recipe, data, Checkpoint(recipe))[1]

    with pytest.raises(DataError, match=r"clone example\.org/clone .* check out abc123"):
        read()
    for folder in "photos", "marks":
        (data / "clone" / folder / "rooms").mkdir(parents=True)
    Image.effect_noise((64, 64), 60).convert("RGB").save(data / "clone/photos/rooms/a.jpg")
    Image.open(park / "images/3.jpg").resize((128, 128)).save(data / "clone/photos/rooms/copy.jpg")
    (data / "clone/marks/rooms" / file).write_text(text)
    (sample,) = read()
    assert (sample.allowed[8, 8], sample.allowed[1, 1]) == (class_set("door"), class_set("not road"))
    (data / "clone/marks/rooms" / file).write_text(text[:-11] + "?")
    with pytest.raises(DataError, match=f"{file} cannot be read"):
        read()


def test_one_seed_rebuilds_one_model_with_a_new_teacher_or_from_its_file(
    footwise, park, recipe, backbones, tmp_path
):
    command = ["rebuild", park.parent, "--recipe", recipe, *backbones, "--out"]
    assert (
        footwise(
            *command, tmp_path / "a.onnx", "--new-teacher", recipe / "teacher.safetensors", "--force"
        ).exit_code
        == 0
    )
    assert footwise(*command, tmp_path / "b.onnx").exit_code == 0
    first, again = load_model(tmp_path / "a.onnx"), load_model(tmp_path / "b.onnx")
    assert first.sha256 == again.sha256 and first.info.format == 3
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
            [
                sample.allowed
                for sample in read_sources(read_recipe(recipe), recipe, park.parent, Checkpoint(recipe))[0]
            ]
        )

    sharp = labels()
    for mask in map(str, (park / "masks").iterdir()):
        cv2.imwrite(mask, cv2.blur(cv2.imread(mask), (3, 3)))
    assert (labels() == sharp).mean() > 0.99


def test_a_backbone_that_cannot_be_had_gets_one_line(
    footwise, park, recipe, backbones, tmp_path, monkeypatch
):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    wrong = [*backbones, "--student-backbone", backbones[1]]
    for options, cause in (
        ([], "the model hub"),
        (wrong, "conv_stem"),
        ([*backbones, "--teacher-backbone", park], "config"),
    ):
        result = footwise("rebuild", park.parent, "--recipe", recipe, *options, "--out", tmp_path / "m.onnx")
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
