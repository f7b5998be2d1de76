from dataclasses import replace

import cv2
import numpy as np
import pytest

from footwise.camera import Camera
from footwise.pose import wrap_deg
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS
from tests.edge.motion.footage import CAMERA, run, track, walk


@pytest.fixture(scope="module")
def swinging():
    course = Course("straight", 2)
    return course.plan.pace_mps, walk(course, 0, 7, swinging=True)


@pytest.mark.parametrize("mounting_deg", [-15, -45, 5])
def test_pose_comes_from_the_ground_whatever_the_mounting_angle_says(swinging, mounting_deg):
    pace_mps, frames = swinging
    results = run(frames, camera_pitch_deg=mounting_deg)
    for (_, true, _), motion in zip(frames[35:], results[35:], strict=True):
        assert motion.ground_measured
        assert motion.pose.pitch_deg == pytest.approx(true.pitch_deg, abs=1)
        assert motion.pose.roll_deg == pytest.approx(true.roll_deg, abs=2)
        assert motion.heading_deg == pytest.approx(wrap_deg(-true.yaw_deg), abs=2)
        assert motion.speed_mps == pytest.approx(pace_mps, rel=0.1)


def test_the_wearers_height_sets_the_scale(swinging):
    pace_mps, frames = swinging
    assert run(frames, camera_height_m=0.8)[-1].speed_mps == pytest.approx(pace_mps / 2, rel=0.1)


def test_a_walk_replays_exactly_whatever_the_state_of_the_random_generators(swinging):
    first = run(swinging[1][:40])
    cv2.setRNGSeed(7)
    assert run(swinging[1][:40]) == first


def test_lens_distortion_leaves_the_pose_right(swinging):
    pace_mps, frames = swinging
    camera = replace(CAMERA, distortion=(0.25, 0.0, 0.0, 0.0))
    pixels = np.mgrid[: camera.height_px, : camera.width_px][::-1].reshape(2, -1).T
    sources = CAMERA.to_pixels(camera.to_plane(pixels)).astype(np.float32).reshape(camera.height_px, -1, 2)
    motion = run(
        [(t_s, cv2.remap(grey, sources, None, cv2.INTER_LINEAR)) for t_s, _, grey in frames], camera
    )[-1]
    assert motion.heading_deg == pytest.approx(-frames[-1][1].yaw_deg, abs=2)
    assert motion.speed_mps == pytest.approx(pace_mps, rel=0.1)


def test_starting_at_full_pace_is_not_taken_for_standing():
    course, camera = Course("stairs_down", 29), CAMERAS[102]
    motion = run(walk(course, course.plan.length_m - 7.5, course.plan.length_m - 5, 30, camera), camera)[-1]
    assert motion.speed_mps == pytest.approx(course.plan.pace_mps, rel=0.1)


@pytest.mark.parametrize("true_deg", [50, 66, 85])
def test_head_turns_teach_the_field_of_view(true_deg):
    true = Camera.from_hfov(CAMERA.width_px, CAMERA.height_px, true_deg)
    told = Camera.from_hfov(CAMERA.width_px, CAMERA.height_px, 66)
    tracker, _ = track(walk(Course("head_swing", 1), 0, 14, camera=true, swinging=True), told)
    assert tracker.lens_is_learned
    assert tracker.camera.hfov_deg == pytest.approx(true_deg, abs=4)


def test_a_rolling_shutter_does_not_swing_the_walking_direction():
    frames = walk(Course("head_swing", 0), 0, 14, readout_s=0.025, swinging=True)
    errors_deg = [
        wrap_deg(m.heading_deg + true.yaw_deg)
        for m, (_, true, _) in zip(run(frames)[-45:], frames[-45:], strict=True)
    ]
    assert np.abs(errors_deg).max() < 2


def test_flickering_lamps_leave_the_speed_right():
    course = Course("corridor", 0)
    rows = np.arange(CAMERA.height_px)[:, None, None]
    frames = [
        (t_s, np.uint8(picture * (0.87 + 0.13 * np.sin(2 * np.pi * (rows / 130 + 100 * t_s)))))
        for t_s, _, picture in walk(course, 0, 6, fps=30)
    ]
    assert [m.speed_mps for m in run(frames)[60::10]] == pytest.approx(
        [course.plan.pace_mps] * len(frames[60::10]), rel=0.15
    )
