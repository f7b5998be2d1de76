"""What the first version stored must open in this one."""

from pathlib import Path

import cv2
import msgspec
import numpy as np
import onnx
import pytest

from footwise.fieldlog import schema
from footwise.fieldlog.packer import decode_jpeg
from footwise.records import SceneClass
from footwise.vision.model import Model, load_model
from footwise.vision.scene import read_still
from tests.edge.fieldlog.made_up import read_walk

FIXTURES = Path(__file__).parent / "fixtures/format-1"
LOG, MODEL = FIXTURES / "log", FIXTURES / "model.onnx"


def test_every_record_of_the_log_is_read():
    walk, records = read_walk(LOG)
    assert not walk.loss
    assert len(set(map(type, records))) == 16
    assert [step.index for step in records if isinstance(step, schema.Step)] == list(range(24))
    assert schema.Bookmark(102.0, "kerb") in records
    assert schema.Health(100.5, 80.0, 55.0, False, False) in records


def test_the_model_gives_the_maps_that_it_first_gave():
    model = load_model(MODEL)
    core, photo = (read_walk(LOG, kind)[1][0] for kind in (schema.CoreStart, schema.Photo))
    assert core.model_sha256 == model.sha256
    scene = read_still(model, decode_jpeg(photo.data))
    with np.load(FIXTURES / "first-picture.npz") as first:
        for head in "foothold", "boundary":
            assert np.abs(getattr(scene, head) - first[head]).mean() < 0.02


def first_picture():
    return decode_jpeg(read_walk(LOG, schema.Photo)[1][0].data)


@pytest.mark.parametrize("has_network", [True, False])
def test_the_model_keeps_its_own_path_whether_a_network_or_the_ground_head_gives_it(has_network):
    whole = onnx.load(MODEL)
    inputs, outputs = (
        [value.name for value in values if has_network or not value.name.startswith("path/")]
        for values in (whole.graph.input, whole.graph.output)
    )
    model = onnx.utils.Extractor(whole).extract_model(inputs, outputs)
    model.metadata_props.extend(whole.metadata_props)
    scene = read_still(Model(model.SerializeToString()), first_picture())
    with np.load(FIXTURES / "first-path.npz") as first:
        then = cv2.resize(
            first["network" if has_network else "ground"].astype(np.float32), scene.path.shape[::-1]
        )
    assert np.abs(scene.classes[SceneClass.FOOTWAY] - then).mean() < 0.005 < then.std()
    assert np.allclose(scene.classes[SceneClass.OTHER], 1 - scene.classes[SceneClass.FOOTWAY])
    assert (scene.path >= 0.5).any() and scene.up is None


def test_the_model_keeps_its_gains():
    model = onnx.load(MODEL)
    info = msgspec.json.decode(model.metadata_props[0].value) | {"gaze": {"yaw_deg": 41.0}}
    model.metadata_props[0].value = msgspec.json.encode(info).decode()
    assert Model(model.SerializeToString()).info.gaze == {"yaw_deg": 41.0}


def test_every_command_opens_the_log(tmp_path, footwise):
    assert "trial of P1 on A" in footwise("logs", "list", LOG).output
    assert "24 frames and 24 pictures" in footwise("logs", "check", LOG).output
    assert "Wrote 3 pictures" in footwise("logs", "export", LOG, "--out", tmp_path).output
    assert footwise("report", LOG, "--out", tmp_path / "report.html").exit_code == 0
    assert "Note: kerb" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_log_replays_with_its_own_model_and_with_todays(footwise):
    own, todays = footwise("replay", LOG, "--model", MODEL).output, footwise("replay", LOG).output
    assert "Logged with the model" not in own
    assert "Logged with the model format-1" in todays
    for output in own, todays:
        assert " 24 frames." in output
        assert "pproximate" not in output
