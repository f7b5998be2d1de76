import json
import os
import subprocess
import sys

import numpy as np
import onnx
import pytest

from footwise.errors import ModelError
from footwise.vision.model import METADATA_KEY, load_model, shipped_model_path

SHIPPED = shipped_model_path().read_bytes()


def with_info(change):
    model = onnx.load_from_string(SHIPPED)
    info = json.loads(model.metadata_props[0].value)
    change(info)
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(info)})
    return model.SerializeToString()


def foreign():
    model = onnx.load_from_string(SHIPPED)
    del model.metadata_props[:]
    return model.SerializeToString()


def with_nan_weights(layer="logits"):
    model = onnx.load_from_string(SHIPPED)
    tensor = next(tensor for tensor in model.graph.initializer if tensor.name.endswith(f"{layer}.bias"))
    tensor.raw_data = np.full(tensor.dims, np.nan, np.float32).tobytes()
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not an ONNX model"),
        (lambda: b"hello", "not an ONNX model"),
        (lambda: SHIPPED[: len(SHIPPED) // 2], "damaged"),
        (foreign, "not a Footwise one"),
        (with_nan_weights, "not probabilities"),
        (lambda: with_nan_weights("up.summary"), "not probabilities"),
        (lambda: with_info(lambda info: info.update(format=4, foothold="new")), "newer"),
        (lambda: with_info(lambda info: info["foothold"]["features"].append("glitter")), "glitter"),
        (lambda: with_info(lambda info: info["foothold"]["features"].pop(0)), "does not match"),
        (lambda: with_info(lambda info: info["foothold"].update(on_network_grid=False)), "network0"),
        (lambda: with_info(lambda info: info.update(format=1)), "ground recipe"),
    ],
)
def test_a_bad_model_gets_one_line_that_names_the_cause(content, cause, tmp_path, capfd):
    (tmp_path / "bad.onnx").write_bytes(content())
    with pytest.raises(ModelError, match=cause) as caught:
        load_model(tmp_path / "bad.onnx")
    assert "bad.onnx" in str(caught.value) and "\n" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["absent.onnx", "."])
def test_a_missing_model_or_a_folder_is_refused(name, tmp_path):
    with pytest.raises(ModelError, match="Cannot read the model"):
        load_model(tmp_path / name)


def test_a_field_from_a_later_version_of_the_same_format_is_ignored(tmp_path):
    (tmp_path / "later.onnx").write_bytes(with_info(lambda info: info.update(novelty=1)))
    assert load_model(tmp_path / "later.onnx").name == load_model().name


def test_the_shipped_card_is_the_one_inside_the_model():
    assert shipped_model_path().with_suffix(".card.md").read_text(encoding="utf-8") == load_model().card


def test_telemetry_is_off_before_onnxruntime_loads(tmp_path):
    script = """
import os, sys
seen = []
def note(event, args):
    if event == "import" and args[0] == "onnxruntime":
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(note)
from footwise.vision.model import load_model
load_model()
assert seen == ["1"], seen
"""
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("ORT_", "XDG_"))}
    subprocess.run([sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
