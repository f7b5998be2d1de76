"""Models of every released format must open and guide."""

from pathlib import Path

import numpy as np
import pytest

from footwise import Core, CueKind, load_model
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise.records import KINDS_OF, SceneKind
from footwise.vision.model import shipped_model_path
from footwise.vision.older import up_from_horizon
from footwise.vision.scene import read_still
from footwise_tools.simulator.sample_walk import CAMERA, rendered_walk

FIXTURES = Path(__file__).parent / "fixtures"
MODELS = {1: FIXTURES / "format-1/model.onnx", 2: FIXTURES / "format-2/model.onnx", 3: shipped_model_path()}


@pytest.fixture(scope="module")
def frames():
    return list(rendered_walk(5))


@pytest.mark.parametrize("version", MODELS)
def test_a_model_guides_along_a_path_and_its_kinds_add_up_to_its_classes(version, frames):
    model = load_model(MODELS[version])
    core = Core(CAMERA, model=model)
    results = [core.step(frame) for frame in frames]
    assert model.info.format == version
    assert np.mean([result.cue.kind is CueKind.NONE for result in results[-45:]]) > 0.8
    scene = results[-1].scene
    assert len(scene.kinds) == len(SceneKind) and (scene.encoded is None) == (version == 1)
    for broad, kinds in KINDS_OF.items():
        assert np.allclose(scene.kinds[list(kinds)].sum(axis=0), scene.classes[broad], atol=1e-5)


def test_format_2_finds_up_by_its_horizon(frames):
    old, new = (read_still(load_model(MODELS[version]), frames[0].picture).up for version in (2, 3))
    assert old.pitch_deg == pytest.approx(new.pitch_deg, abs=4) and old.pitch_deg < -8


@pytest.mark.parametrize(("pitch_deg", "roll_deg"), [(0, 0), (-15, 4), (8, -12)])
def test_a_horizon_gives_the_pitch_and_roll_that_drew_it(pitch_deg, roll_deg):
    far_m = [(x_m, 0, 1e6) for x_m in (-1e6, 1e6)]
    across, down = positions_of(far_m, CAMERA, Pose(0, 0, 1.6, 0, pitch_deg, roll_deg)).T
    heights = np.interp((np.arange(64) + 0.5) / 64, across, down) * 40
    up = up_from_horizon((heights - np.arange(40)[:, None]).clip(0, 1), CAMERA)
    assert (up.pitch_deg, up.roll_deg) == pytest.approx((pitch_deg, roll_deg), abs=0.2)


@pytest.mark.parametrize("level", [0, 0.5, 1])
def test_a_horizon_that_is_out_of_view_or_a_guess_gives_no_up(level):
    assert up_from_horizon(np.full((40, 64), level, np.float32), CAMERA) is None
