import json

import cv2
import numpy as np
import pytest

from footwise.capture.video import VideoFile
from footwise.vision.model import load_model
from tests.tools.gaze import walker
from tests.tools.report.browser import axe_violations


@pytest.fixture(scope="module")
def cached(tmp_path_factory):
    return "--jobs", 1, "--cache", tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, walk = tmp_path_factory.mktemp("study"), walker.Walk(1, 5, fps=10)
    walker.export(folder / "good", walk, walk.gaze("orange", walker.NEON), "one")
    walker.export(
        folder / "broken", walk, walk.gaze("orange", walker.NEON), "two", folder / "good" / "info.json"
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
    for text in (trained.output, (study / "m.card.md").read_text()):
        assert "Left out" in text
        assert "broken" in text
        assert "good: " in text


def test_gaze_leaves_the_path_exactly_as_it_was(study, trained):
    picture = next(walker.Walk(1, 1).pictures(walker.DEVICE))[1]
    new, old = load_model(study / "m.onnx").maps(picture), load_model().maps(picture)
    assert np.array_equal(new.classes, old.classes)
    assert not np.array_equal(new.priority, old.priority)


def test_the_card_keeps_the_base_models_credits(study, trained):
    card = load_model(study / "m.onnx").card
    assert all(line in card for line in load_model().card.splitlines() if line.startswith("|"))
    assert card.count("# Model card") == 1 and "No gaze went" not in card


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
    assert axe_violations(tmp_path / "e.html") == []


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
