from dataclasses import replace

import numpy as np
import pytest

from footwise import Camera, Core, CueKind, Frame, Reason, load_model
from footwise.pose import Pose
from footwise.vision.scene import read_still
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer

PORTRAIT = Camera.from_hfov(240, 320, 52)


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.mark.parametrize("camera", [CAMERAS[66], CAMERAS[102], PORTRAIT], ids=["usual", "wide", "portrait"])
def test_the_network_finds_up_at_any_pitch_and_roll(model, camera):
    rng, errors_deg = np.random.default_rng(0), []
    for kind in "roadside", "corridor", "square":
        renderer = Renderer(Course(kind, 0), camera)
        for _ in range(8):
            pose = Pose(
                0, rng.uniform(2, 20), 1.6, rng.normal(0, 10), rng.uniform(-45, 10), rng.uniform(-25, 25)
            )
            up = read_still(model, renderer.render(pose, 0.0), camera=camera).up
            found = Pose(0, 0, 0, 0, up.pitch_deg, up.roll_deg).camera_to_world()[1]
            errors_deg.append(np.degrees(np.arccos(found @ pose.camera_to_world()[1])))
    assert np.median(errors_deg) < 5  # "as mounted" is 20 out


def test_a_blank_picture_says_that_its_up_is_a_guess(model):
    street = Renderer(Course("roadside", 0), CAMERAS[66]).render(Pose(0, 5, 1.6, 0, -15), 0.0)
    assert read_still(model, np.full_like(street, 120)).up.sd_deg > 2 * read_still(model, street).up.sd_deg


def cues_with(model, camera=CAMERAS[66], turns=0, kind="straight", **angles):
    course = Course(kind, 0)
    renderer, core = Renderer(course, camera), Core(camera, model=model)
    cues = []
    for (t_s, pose), _ in zip(open_loop(course, fps=15), range(90), strict=False):
        picture = np.rot90(renderer.render(replace(pose, **angles), t_s), turns).copy()
        cues.append(core.step(Frame(picture, t_s)).cue)
    return cues


@pytest.mark.parametrize("held", [{"turns": 2}, {"roll_deg": 32}, {"pitch_deg": -55}], ids=str)
@pytest.mark.parametrize("kind", ["straight", "corridor"])
def test_a_camera_that_is_upside_down_askew_or_at_the_feet_is_called_tilted(model, held, kind):
    cues = cues_with(model, kind=kind, **held)
    assert not {CueKind.NONE, CueKind.STEER} & {cue.kind for cue in cues}
    assert {cue.reason for cue in cues[15:] if cue.kind is CueKind.UNSURE} == {Reason.TILTED}


@pytest.mark.parametrize(
    "held", [{"camera": PORTRAIT}, {"roll_deg": 10}, {"pitch_deg": -2}], ids=lambda h: str(*h)
)
def test_a_camera_that_can_see_the_way_is_not(model, held):
    cues = cues_with(model, **held)
    assert Reason.TILTED not in {cue.reason for cue in cues}
    assert np.mean([cue.kind is CueKind.NONE for cue in cues[45:]]) > 0.8
