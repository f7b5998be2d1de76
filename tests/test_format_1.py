"""What the first version stored must open in this one."""

from pathlib import Path

import msgspec
import numpy as np

from footwise.camera import Camera
from footwise.fieldlog import schema
from footwise.fieldlog.packer import decode_jpeg
from footwise.vision.model import load_model
from footwise.vision.scene import SceneReader
from tests.edge.fieldlog.made_up import read_walk

FIXTURES = Path(__file__).parent / "fixtures/format-1"
LOG, MODEL = FIXTURES / "log", FIXTURES / "model.onnx"


def test_every_record_of_the_log_is_read():
    walk, records = read_walk(LOG)
    assert not walk.loss
    assert len(set(map(type, records))) == 16
    assert [step.index for step in records if isinstance(step, schema.Step)] == list(range(24))
    assert schema.Mark(102.0, "kerb") in records
    assert schema.Health(100.5, 80.0, 55.0, False, False) in records


def test_the_model_gives_the_maps_that_it_first_gave():
    model = load_model(MODEL)
    core, photo = (read_walk(LOG, kind)[1][0] for kind in (schema.CoreStart, schema.Photo))
    assert core.model_sha256 == model.sha256
    camera = Camera(**msgspec.structs.asdict(core.camera))
    scene = SceneReader(model, camera).read(decode_jpeg(photo.data), 0.0, None)
    with np.load(FIXTURES / "first-picture.npz") as first:
        for head in "foothold", "boundary":
            assert np.abs(getattr(scene, head) - first[head]).mean() < 0.02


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
