import json

import onnx
import pytest

from footwise.device.doctor import trial_walk
from footwise.vision.model import METADATA_KEY, load_model, shipped_model_path


@pytest.fixture
def model(footwise, tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text(f"[camera]\nfps = 10\n[device]\nstate_folder = '{tmp_path}/state'\n")
    return lambda *args: footwise("model", *args, "--config", config)


def variant(path, **changes):
    graph = onnx.load(shipped_model_path())
    entry = next(entry for entry in graph.metadata_props if entry.key == METADATA_KEY)
    entry.value = json.dumps(json.loads(entry.value) | changes)
    onnx.save(graph, path)
    return path


def test_a_model_is_installed_outlives_its_file_and_is_rolled_back(model, tmp_path):
    assert model("install", variant(tmp_path / "park.onnx", name="park", card="Park walks.")).exit_code == 0
    (tmp_path / "park.onnx").unlink()
    assert "Name: park" in model("inspect").output and "Park walks." in model("inspect").output
    assert model("list").output.startswith("In use: park")
    assert "the shipped model" in model("rollback").output
    assert load_model().sha256 in model("inspect").output


@pytest.mark.parametrize("changes", [None, {"format": 99}, {"gaze": {"unknown_gain": 1}}])
def test_a_model_that_cannot_run_is_refused_and_changes_nothing(model, tmp_path, changes):
    path = variant(tmp_path / "bad.onnx", **changes or {})
    if changes is None:
        path.write_bytes(path.read_bytes()[:2000])
    result = model("install", path)
    assert result.exit_code == 1 and result.output.count("\n") == 1
    assert model("list").output == "In use: the shipped model\n"


def test_a_model_too_slow_for_the_board_is_refused(model, monkeypatch):
    monkeypatch.setattr(trial_walk, "trial_walk", lambda *_: trial_walk.TrialTiming(0.14, 1.4, frozenset()))
    assert "holds 5 frames a second" in model("install", shipped_model_path()).output
    assert model("list").output == "In use: the shipped model\n"
