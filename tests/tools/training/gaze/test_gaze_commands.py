import base64
import csv
import json
import re
import shutil
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from footwise.capture.video import VideoFile
from footwise.records import SceneClass
from footwise.vision.model import load_model, shipped_model_path
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.export.model_file import network_of
from footwise_tools.training.gaze.dataset.corpus import CorpusOptions, read_corpus
from footwise_tools.training.gaze.evaluation.folds import make_folds
from footwise_tools.training.gaze.learning.imitation import model_imitating
from footwise_tools.training.gaze.recipe import GazeSource, model_with_gaze, read_gaze
from footwise_tools.training.recordings.discovery import find_sources
from tests.test_format_1 import MODEL as FORMAT_1_MODEL
from tests.tools.browser import check_for_low_vision
from tests.tools.training.gaze import walker


@pytest.fixture(scope="module")
def cached(tmp_path_factory):
    return "--jobs", 1, "--cache", tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, walk = tmp_path_factory.mktemp("study"), walker.Walk(1, 5, fps=10)
    walker.export(folder / "good", walk, walk.gaze("orange", walker.NEON), "Wearer-One")
    walker.export(
        folder / "broken", walk, walk.gaze("orange", walker.NEON), "Wearer-Two", folder / "good" / "info.json"
    )
    return folder


@pytest.fixture(scope="module")
def trained(footwise, study, cached):
    return footwise("train", study, "--out", study / "m.onnx", "--device-hfov", 66, *cached)


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    """Everyone looks at the red spot, and no one at the green."""
    folder, rng, rows = (
        tmp_path_factory.mktemp("stills") / "<b>spots",
        np.random.default_rng(0),
        ["image,viewer,x,y"],
    )
    (folder / "images").mkdir(parents=True)
    for index in range(10):
        picture = rng.integers(100, 130, (120, 160, 3), np.uint8)
        red, green = rng.permutation([(x, y) for x in (25, 80, 135) for y in (30, 90)])[:2]
        for centre, colour in ((red, (40, 40, 220)), (green, (40, 140, 40))):
            cv2.circle(picture, centre.tolist(), 9, colour, cv2.FILLED)
        cv2.imwrite(str(folder / "images" / f"{index:02}.png"), picture)
        rows += [f"{index:02}.png,0,{x:.1f},{y:.1f}" for x, y in rng.normal(red, 2, (8, 2))]
    (folder / "fixations.csv").write_text("\n".join(rows))
    return folder


def test_a_rule_planted_at_103_degrees_is_recovered_at_66(study, trained):
    assert walker.preference(load_model(study / "m.onnx"), walker.Walk(2, 8, fps=1), "orange") > 0.7


def test_a_bad_recording_is_named_and_the_rest_are_used(study, trained):
    assert trained.exit_code == 0
    assert "recording 2 is good" in trained.output
    assert "Left out" in trained.output and "broken/scene.mp4" in trained.output
    card = (study / "m.card.md").read_text()
    assert "Left out: recording 1" in card and "- recording 2: " in card


def test_gaze_leaves_the_path_exactly_as_it_was(study, trained):
    picture = next(walker.Walk(1, 1).pictures(walker.DEVICE))[1]
    new, old = load_model(study / "m.onnx").maps(picture), load_model().maps(picture)
    assert np.array_equal(new.classes, old.classes)
    assert not np.array_equal(new.priority, old.priority)


def test_the_card_keeps_the_base_models_credits(study, trained):
    card = load_model(study / "m.onnx").card
    assert all(line in card for line in load_model().card.splitlines() if line.startswith("|"))
    assert card.count("# Model card") == 1 and card.count("Two linear SVMs") == 1


def test_the_card_says_nothing_of_the_researchers_disk(study, trained):
    assert str(study) not in load_model(study / "m.onnx").card


def test_checking_a_study_describes_each_recording_and_fails_if_one_is_bad(footwise, study):
    result = footwise("gaze", study)
    assert result.exit_code == 1
    assert "broken cannot be used" in result.output
    assert "good: Pupil Cloud" in result.output


def test_the_overlay_rings_the_gaze(footwise, study, tmp_path):
    result = footwise("gaze", study / "good", "--out", tmp_path / "check.mp4", "--seconds", 0.3)
    assert "gaze in 50 of 50 frames" in result.output
    with VideoFile(tmp_path / "check.mp4") as video:
        picture = next(iter(video))[1]
    ring = np.argwhere((picture[..., :2] > 200).all(axis=2) & (picture[..., 2] < 90))
    assert ring.mean(axis=0)[::-1] == pytest.approx(
        walker.Walk(1, 5, fps=10).gaze("orange", walker.NEON)[0] * 1.25, abs=2
    )


def test_evaluate_sets_both_methods_beside_every_baseline_in_an_accessible_page(
    footwise, stills, cached, tmp_path
):
    outputs = "--json", tmp_path / "e.json", "--html", tmp_path / "e.html"
    assert footwise("evaluate", stills, "--reference", *outputs, *cached).exit_code == 0
    findings = json.loads((tmp_path / "e.json").read_text())
    scores = findings["overall"]["scores"]
    assert findings["overall"]["looks"] == 2
    assert {
        "reference",
        "centre prior",
        "spectral residual",
        "image signature",
        "wavelet energy",
        "GBVS",
    } < set(scores)
    assert scores["device"]["auc_borji"]["mean"] > 0.95
    assert scores["device"]["angular_error_deg"]["mean"] < 4
    assert "<b>" not in (tmp_path / "e.html").read_text()
    check_for_low_vision(tmp_path / "e.html")


def test_the_page_blurs_people_unless_asked_not_to(footwise, stills, cached, tmp_path, monkeypatch):
    def sharpness(*options):
        footwise("evaluate", stills, "--html", tmp_path / "e.html", *options, *cached)
        jpegs = re.findall(r"image/jpeg;base64,([^\"]+)", (tmp_path / "e.html").read_text())
        tiles = [cv2.imdecode(np.frombuffer(base64.b64decode(jpeg), np.uint8), 0) for jpeg in jpegs]
        return np.array([np.abs(np.diff(tile.astype(int))).mean() for tile in tiles])

    everyone = SimpleNamespace(classes=np.ones((len(SceneClass), 4, 4), np.float32))
    monkeypatch.setattr("footwise_tools.common.pages.pictures.read_still", lambda *_: everyone)
    blurred, plain = sharpness(), sharpness("--no-blur")
    assert len(blurred) > 8 and (blurred < plain).all() and blurred[0] < plain[0] / 2


def test_a_model_that_is_scored_on_gaze_that_it_learned_from_is_said_to_be(
    footwise, study, trained, stills, cached, tmp_path
):
    shutil.copytree(study / "good", tmp_path / "renamed")
    outputs = "--model", study / "m.onnx", "--json", tmp_path / "e.json", "--html", tmp_path / "e.html"
    for data, has_learned in (tmp_path / "renamed", True), (stills, False):
        said = footwise("evaluate", data, *outputs, *cached).stdout
        findings = json.loads((tmp_path / "e.json").read_text())
        assert findings["learned_pictures"]["model"] == findings["overall"]["looks"] * has_learned
        for text in said, (tmp_path / "e.html").read_text():
            assert ("The model learned from" in text) == has_learned


def test_the_shipped_model_is_never_scored_on_its_own_gaze_in_silence(footwise, real_data, cached):
    said = footwise("evaluate", real_data / "eye-trackers/neon-native", *cached).stdout
    assert re.search("The shipped model (learned from|does not record which gaze)", said)


def test_a_base_whose_network_is_too_old_gives_way_to_the_shipped_one(footwise, stills, cached, tmp_path):
    result = footwise("train", stills, "--base", FORMAT_1_MODEL, "--out", tmp_path / "m.onnx", *cached)
    assert result.exit_code == 0 and "too old to build on" in result.output
    assert network_of(load_model(tmp_path / "m.onnx")).graph.node == network_of(load_model()).graph.node


def test_the_exported_model_scores_as_it_did_in_training(footwise, stills, cached, tmp_path):
    rows = (stills / "fixations.csv").read_text().splitlines()
    (tmp_path / "fixations.csv").write_text(
        "\n".join(row for row in rows if not row.startswith(("00", "05")))
    )
    (tmp_path / "images").symlink_to(stills / "images")
    choices = "--select", "forward", "--keep", 5
    footwise("train", tmp_path, "--out", tmp_path / "m.onnx", *choices, *cached)
    footwise(
        "evaluate",
        stills,
        "--model",
        tmp_path / "m.onnx",
        "--folds",
        "fifth",
        "--json",
        tmp_path / "a.json",
        *cached,
    )
    footwise("evaluate", stills, "--json", tmp_path / "b.json", *choices, *cached)
    exported, fitted = (
        json.loads((tmp_path / name).read_text())["overall"]["scores"] for name in ("a.json", "b.json")
    )
    assert len(load_model(tmp_path / "m.onnx").info.foothold.features) == 5
    assert exported["model"]["nss"]["mean"] == pytest.approx(fitted["device"]["nss"]["mean"], abs=0.005)


@pytest.mark.parametrize(
    ("data", "out", "cause"),
    [
        ("missing", "m.onnx", "does not exist"),
        (".", "m.onnx", "holds no path outlines"),
        (".", "gaze.csv", "end the name with .onnx"),
    ],
)
def test_bad_input_gets_one_line_and_no_model(footwise, cached, tmp_path, data, out, cause):
    result = footwise("train", tmp_path / data, "--out", tmp_path / out, *cached)
    assert result.exit_code == 1
    assert cause in result.output
    assert result.output.count("\n") == 1
    assert not list(tmp_path.iterdir())


NAMES = ("Quillon", "Zephyrine", "Xanthippe")


@pytest.fixture(scope="module")
def named_study(tmp_path_factory, study):
    """Two people's recordings, a trimmed copy of one, a third's broken one, and names everywhere."""
    folder, walk = tmp_path_factory.mktemp("named") / "Dr-Yevgenia", walker.Walk(1, 5, fps=10)
    for name, colour in zip(NAMES, ("orange", "blue", "blue"), strict=True):
        video = study / "good" / ("info.json" if name == NAMES[2] else "scene.mp4")
        walker.export(folder / name / "walk", walk, walk.gaze(colour, walker.NEON), f"{name} Smith", video)
        (folder / name / "walk" / "scene.mp4").rename(folder / name / "walk" / f"{name}.mp4")
    copy = shutil.copytree(folder / NAMES[0], folder / f"{NAMES[0]}-backup", symlinks=True) / "walk"
    (copy / "info.json").unlink()
    (copy / "gaze.csv").write_text("\n".join((copy / "gaze.csv").read_text().splitlines()[:40]))
    return folder


@pytest.fixture(scope="module")
def shared_files(footwise, named_study, cached, tmp_path_factory):
    out = tmp_path_factory.mktemp("shared")
    trained = footwise("train", named_study, "--out", out / "m.onnx", *cached)
    options = "--json", out / "e.json", "--csv", out / "e.csv", "--html", out / "e.html"
    assert (trained.exit_code, footwise("evaluate", named_study, *options, *cached).exit_code) == (0, 0)
    assert f"{NAMES[0]}-backup/walk: it is a copy of {NAMES[0]}/walk" in trained.output
    return out


def test_nothing_that_gets_shared_holds_a_name_or_a_path(named_study, shared_files):
    assert len(list(shared_files.iterdir())) == 5
    for file in shared_files.iterdir():
        for secret in (*NAMES, "Yevgenia", str(named_study.parent)):
            assert secret.lower().encode() not in file.read_bytes().lower(), (file.name, secret)
    assert all(page.stat().st_mode & 0o077 == 0 for page in shared_files.glob("*.html"))


def test_a_copy_is_in_no_fold_and_the_card_agrees_with_evaluate(shared_files):
    findings = json.loads((shared_files / "e.json").read_text())
    assert len(findings["recordings"]) == 2
    assert all(name.startswith("tested on participant ") for name in findings["folds"])
    auc = findings["overall"]["scores"]["device"]["auc_shuffled"]["mean"]
    assert f"device: shuffled AUC {auc:.3f}" in (shared_files / "m.card.md").read_text()


def test_the_csv_has_the_shipped_model_and_intervals_for_egomotion(shared_files):
    with (shared_files / "e.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert ("shipped model", "nss") in {(row["predictor"], row["measure"]) for row in rows}
    egomotion = [row for row in rows if row["table"] == "egomotion"]
    assert len(egomotion) == 9
    assert all(float(row["low"]) <= float(row["value"]) <= float(row["high"]) for row in egomotion)
    assert any(row["low"] != row["high"] for row in egomotion)
    assert {"predicted gaze", "the camera's axis"} < {
        row["predictor"] for row in rows if row["table"] == "gaze"
    }


def test_a_still_that_is_in_two_folders_is_never_learned_from_and_tested_on(stills, cached, tmp_path):
    shutil.copytree(stills, tmp_path / "again")
    (tmp_path / "again" / "images" / "00.png").unlink()  # so that its fifths fall elsewhere
    cache = TaskCache.open(cached[-1], 1)
    (fold,) = make_folds(read_corpus(find_sources([stills, tmp_path]), CorpusOptions(), cache).looks, "fifth")
    learned, tested = ({look.file.read_bytes() for look in side} for side in (fold.train, fold.test))
    assert len(learned) == 6 and not learned & tested


def test_a_recipes_gaze_teaches_the_heads_and_the_gain_without_its_fifth_stills(
    stills, study, cached, tmp_path
):
    rates_dps = np.linspace(-90, 90, 2000)
    rows = [f"{rate};{0.4 * rate / 50}" for rate in rates_dps] + ["5;9"] * 500  # the last are tracking errors
    (tmp_path / "turns.csv").write_text("\n".join(["WY_DPS;gaze_dx_norm", *rows]))
    sources = [
        GazeSource(paths=(str(stills), str(study / "good")), credit="Eyes", terms="CC0"),
        GazeSource(paths=("turns.csv",), credit="Turns", terms="CC0", table_width_deg=50),
    ]
    cache = TaskCache.open(cached[-1], 1)
    gaze = read_gaze(sources, tmp_path, cache)
    assert [look.t_s for look in gaze.looks if look.is_still] == [1, 2, 3, 4, 6, 7, 8, 9]
    model = model_with_gaze(network_of(load_model()), gaze, "eyes", {}, 0, cache)
    assert model.info.gaze["yaw_deg"] == pytest.approx(40, abs=1)
    assert model.info.gaze_marks == gaze.marks and len(gaze.marks) > 8  # the stills' and the recording's
    assert "| turns.csv | the yaw gain | Turns | CC0 |" in model.card
    assert is_reddest_at_the_peak(model, stills / "images" / "05.png")


def is_reddest_at_the_peak(model, file):
    picture = cv2.imread(str(file))
    priority = cv2.resize(model.maps(cv2.resize(picture, (320, 240))).priority, picture.shape[1::-1])
    return picture[..., 2].flat[priority.argmax()] == 220


def test_heads_for_a_new_network_imitate_the_shipped_ones():
    *pictures, unseen = (picture for _, picture in walker.Walk(3, 15, fps=4).pictures(walker.DEVICE))
    shipped = load_model()
    imitation = model_imitating(shipped, network_of(shipped), pictures, "new", "A card.", 0)
    assert np.corrcoef(*(model.maps(unseen).priority.ravel() for model in (shipped, imitation)))[0, 1] > 0.8


def test_the_shipped_map_beats_every_baseline_on_real_gaze_that_it_never_saw(
    footwise, real_data, cached, tmp_path
):
    held_out = "--model", shipped_model_path(), "--folds", "fifth", "--json", tmp_path / "e.json"
    assert footwise("evaluate", real_data / "fixations" / "scenes", *held_out, *cached).exit_code == 0
    assert json.loads((tmp_path / "e.json").read_text())["lead"]["low"] > 0.02
