"""The survey, the drawing and the gimbal, against a street whose poses are known."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise_tools.trying.walks import choices
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.drawn import UNDRAWN, drawn_trials, find_sites
from footwise_tools.trying.walks.gimbal import HEADS, Turned, gimbal_trials, virtual_camera
from footwise_tools.trying.walks.props import PROPS, paint
from footwise_tools.trying.walks.spans import Span
from footwise_tools.trying.walks.survey.trail import find_trails
from tests.tools.trying.walks import street
from tests.tools.trying.walks.street import CAMERA

UNLABELLED = Clip(Path("walk.mp4"))


@pytest.fixture(scope="module")
def frames():
    return street.frames(5)


@pytest.fixture(scope="module")
def trail(frames):
    (found,) = find_trails(frames, CAMERA, street.HEIGHT_M)
    return found


def test_the_survey_finds_the_speed_the_pitch_and_the_turning(trail):
    assert np.linalg.norm(trail.velocity_mps(3)) == pytest.approx(street.SPEED_MPS, rel=0.05)
    truth = np.array([street.pose_at(t_s).camera_to_world() for t_s in trail.t_s])
    assert np.degrees(np.abs(trail.rotations - truth).max()) < 0.5


@pytest.mark.parametrize("kind", ["standing", "blank", "cut", "short"])
def test_the_survey_gives_no_trail_rather_than_a_wrong_one(frames, kind):
    pictures = {
        "standing": lambda: street.frames(3.2, speed_mps=0),
        "blank": lambda: [(t_s, picture * 0) for t_s, picture in frames],
        "cut": lambda: [(t_s, picture if t_s < 2 else cv2.flip(picture, -1)) for t_s, picture in frames],
        "short": lambda: frames[:20],
    }[kind]()
    assert not list(find_trails(pictures, CAMERA, street.HEIGHT_M))


def test_a_drawn_pole_stays_on_its_spot_of_the_true_ground(frames, trail):
    undrawn, pole = drawn_trials(UNLABELLED, [trail], ["pole"])
    assert undrawn.name == UNDRAWN
    reach_m, offsets_m = street.SPEED_MPS * pole.site.reach_s, []
    for t_s, picture in frames[:25:4]:
        assert np.array_equal(undrawn.view(t_s, picture, CAMERA), picture)
        grey = np.full_like(picture, 110)
        rows, columns = np.nonzero(cv2.absdiff(pole.view(t_s, grey, CAMERA), grey).max(axis=2) > 8)
        pose = street.pose_at(t_s)
        x_px, y_px = positions_of((0, 0, reach_m), CAMERA, pose)[0] * (CAMERA.width_px, CAMERA.height_px)
        assert rows.max() == pytest.approx(y_px + 2, abs=4)  # its shadow lies a little nearer
        offsets_m.append((columns[rows > y_px - 15].mean() - x_px) / CAMERA.fx_px * (reach_m - pose.z_m))
    assert np.abs(offsets_m).max() < 0.25
    assert np.ptp(offsets_m) < 0.04


@pytest.mark.parametrize(
    ("kind", "covered_m", "spared_m"),
    [
        ("pole", (0, -1, 0), (0.3, -1, 0)),
        ("box", (0, -0.3, 0), (0, -1.3, 0)),
        ("sign", (0, -1.6, 0), (0, -1.1, 0)),
        ("stairwell", (0, 0, 1.5), (0, 0, -0.3)),
    ],
)
def test_each_prop_hides_what_lies_behind_it_and_nothing_else(kind, covered_m, spared_m):
    prop, pose = PROPS[kind](np.random.default_rng(1), 1.6), Pose(0, -4, 1.6, 0, -10)
    backgrounds = [np.full((216, 384, 3), 60, np.uint8) for _ in range(2)]
    pixels = (positions_of([covered_m, spared_m], CAMERA, pose) * (384, 216)).astype(int)
    backgrounds[1][pixels[:, 1], pixels[:, 0]] = 200
    one, other = (
        paint(back, prop, CAMERA, pose.camera_to_world(), pose.position_m()) for back in backgrounds
    )
    assert cv2.absdiff(one, other)[pixels[:, 1], pixels[:, 0], 0].tolist() == pytest.approx([0, 140], abs=2)


@pytest.mark.parametrize(("label", "count"), [("clear", 1), ("person", 0), ("stairs", 0), ("obstacle", 0)])
def test_hazards_are_drawn_only_where_the_way_was_open(trail, label, count):
    clip = Clip(Path("walk.mp4"), (Span(0, 5, "busy"), Span(2, 4, label)), True)
    assert len(find_sites(clip, trail)) == count


def test_no_hazard_is_drawn_on_ground_that_never_shows(trail):
    assert not find_sites(UNLABELLED, replace(trail, positions_m=trail.positions_m * 0.4))


def test_the_gimbal_shows_what_a_turned_camera_would_have_seen():
    pose, head = Pose(0, 0, 1.6, 0, 0), HEADS["head"]
    view = Turned("head", head=head, true_camera=CAMERA).view(0.7, street.picture_at(pose), CAMERA)
    truth = street.picture_at(replace(head.pose(0.7), height_m=1.6), virtual_camera(CAMERA))
    assert cv2.absdiff(view, truth).mean() < 0.2 * truth.std()


@settings(max_examples=15)
@given(st.sampled_from([(368, 208), (208, 368), (320, 240)]), st.floats(35, 120), st.floats(0, 600))
def test_the_turned_view_never_leaves_the_picture(size_px, hfov_deg, t_s):
    camera = Camera.from_hfov(*size_px, hfov_deg)
    virtual = virtual_camera(camera)
    plane = virtual.to_plane([(x, y) for x in (0, size_px[0] - 1) for y in (0, size_px[1] - 1)])
    for head in HEADS.values():
        rays = np.column_stack([plane, np.ones(4)]) @ head.pose(t_s).camera_to_world().T
        pixels = camera.to_pixels(rays[:, :2] / rays[:, 2:])
        assert np.all((pixels > -1) & (pixels < size_px))


@pytest.mark.parametrize("fps", [8, 10, 15, 24, 29.97, 60])
def test_the_lens_is_wrong_by_30_percent_and_the_slow_cameras_give_their_rates(fps):
    trials = {trial.name: trial for trial in gimbal_trials(CAMERA, fps)}
    assert trials.keys() >= set(choices.GIMBAL)
    told_deg = [trials[name].camera(CAMERA).hfov_deg for name in ("fov-under", "fov-over")]
    assert told_deg == pytest.approx([45.5, 84.5])
    for name, slow_fps in (("15-fps", 15), ("slow", 10)):
        kept = [trials[name].view(k / fps, "picture", CAMERA) for k in range(round(10 * fps))]
        assert kept.count("picture") == pytest.approx(10 * min(fps, slow_fps), abs=1)
