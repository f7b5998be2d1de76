from dataclasses import replace

import cv2
import numpy as np
import pytest

from footwise import Camera, Core, CueKind, FootwiseError, Frame, Reason, State, load_model
from footwise.lines import result_line
from footwise.motion.flow import corner_strength
from footwise_tools.simulator.sample_walk import CAMERA, rendered_walk
from tests.edge.motion.footage import texture

GO = (CueKind.NONE, CueKind.STEER, CueKind.CLEAR)


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(scope="module")
def frames():
    return list(rendered_walk(4))


def spoilt(picture, how, rng):
    noise = rng.normal(0, 1.5, picture.shape)
    glow = np.linspace(25, 70, picture.shape[1])[None, :, None] * (0.3, 0.4, 1)  # light through a finger
    return np.clip({"black": 3, "white": 252, "covered": glow}[how] + noise, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("how", ["black", "white", "covered", "frozen"])
def test_a_useless_picture_ends_guidance_within_half_a_second(model, frames, how):
    core, rng = Core(CAMERA, model=model), np.random.default_rng(0)
    assert [core.step(frame) for frame in frames[:75]][-1].state is State.GUIDING
    last = frames[74].picture
    after = [
        core.step(replace(frame, picture=last if how == "frozen" else spoilt(last, how, rng)))
        for frame in frames[75:]
    ]
    assert not [r.t_s for r in after[14:] if r.state is State.GUIDING or r.cue.kind in GO or r.steer_deg]
    assert after[-1].state is (State.FAULT if how == "frozen" else State.UNSURE)


def test_a_picture_frozen_from_the_start_is_never_on_course(model, frames):
    core = Core(CAMERA, model=model)
    results = [core.step(replace(frame, picture=frames[0].picture)) for frame in frames[:30]]
    assert CueKind.NONE not in {result.cue.kind for result in results}
    assert results[-1].cue.reason is Reason.FROZEN


def test_the_same_frames_give_the_same_results_even_from_a_reused_buffer(model, frames):
    core, other, buffer = Core(CAMERA, model=model), Core(CAMERA, model=model), frames[0].picture.copy()
    for frame in frames[:60]:
        buffer[:] = frame.picture
        assert result_line(core.step(frame)) == result_line(other.step(Frame(buffer, frame.t_s)))


@pytest.mark.parametrize("shape", [(368, 208), (208, 368), (240, 320)])
def test_corners_do_not_depend_on_where_arrays_lie_in_memory(shape):
    detail, rng = texture(0, shape), np.random.default_rng(0)
    detail[:, 60:120] = 128  # beside a blank, some libraries change their arithmetic
    spacers, answers = [], set()
    for size in rng.integers(10_000, 100_000, 40):
        spacers.append(np.empty(size, np.uint8))
        answers.add(corner_strength(detail, 3.0).tobytes())
    assert len(answers) == 1


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"picture": np.zeros((480, 640, 3), np.uint8)}, "shape"),
        ({"picture": np.zeros((240, 320, 3), np.float32)}, "float32"),
        ({"t_s": 0.0}, "times must increase"),
        ({"t_s": float("nan")}, "times must increase"),
    ],
)
def test_a_frame_that_breaks_the_contract_is_refused(model, frames, change, named):
    core = Core(CAMERA, model=model)
    core.step(frames[0])
    with pytest.raises(FootwiseError, match=named):
        core.step(replace(frames[1], **change))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "camera",
    [
        Camera.from_hfov(208, 368, 150),
        Camera.from_hfov(1200, 64, 10),
        replace(CAMERA, distortion=(-0.2, 0.05, 0.0, 0.0)),
    ],
    ids=["wide portrait", "slit", "barrel"],
)
def test_no_lens_or_jolt_makes_the_core_raise_or_answer_nan(model, frames, camera):
    core, rng, t_s = Core(camera, model=model), np.random.default_rng(0), 0.0
    for frame in frames[::2]:
        t_s += rng.choice([1 / 15, 1e-6, 0.3, 40.0], p=[0.88, 0.04, 0.06, 0.02])
        picture = cv2.resize(frame.picture, (camera.width_px, camera.height_px))
        gyro_dps = tuple(rng.normal(0, 500, 3)) if rng.random() < 0.05 else None
        result = core.step(Frame(picture, t_s, gyro_dps))
        values = [result.steer_deg, result.cue.direction_deg, *(result.aim or ())]
        assert np.isfinite([value for value in values if value is not None]).all()
