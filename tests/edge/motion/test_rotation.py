from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest

from footwise.camera import Camera
from footwise.motion.geometry import rotation_vector_rad
from footwise.motion.pair import move_between
from tests.edge.motion.footage import CAMERA, run, texture, turned, with_figure

BLANK = np.full((CAMERA.height_px, CAMERA.width_px), 120, np.uint8)
BARREL = replace(CAMERA, distortion=(-0.2, 0.05, 0.0, 0.0))


@pytest.mark.parametrize(
    ("camera", "fps", "yaw_dps", "pitch_dps"),
    [
        (CAMERA, 30, 150, 0),
        (CAMERA, 30, -20, 10),
        (CAMERA, 60, 5, -40),
        (CAMERA, 5, -30, 0),
        (Camera.from_hfov(208, 368, 40), 30, 60, 20),
        (BARREL, 30, -80, 0),
    ],
)
def test_a_turn_is_measured_with_its_sign_and_is_not_taken_for_walking(camera, fps, yaw_dps, pitch_dps):
    times_s = np.arange(12) / fps
    results = run([(t_s, turned(camera, yaw_dps * t_s, pitch_dps * t_s)) for t_s in times_s], camera)
    rates = np.array([(motion.yaw_dps, motion.pitch_dps) for motion in results[1:]])
    assert results[0].yaw_dps is None
    assert np.median(np.abs(rates - (yaw_dps, pitch_dps))) < 0.5
    assert np.abs(rates - (yaw_dps, pitch_dps)).max() < 3
    assert all(motion.heading_deg is None and not motion.speed_mps for motion in results)


def test_dropped_frames_do_not_change_the_rate():
    results = run([(index / 30, turned(CAMERA, index)) for index in (0, 1, 2, 6, 7, 15, 16)])
    assert [motion.yaw_dps for motion in results[1:]] == pytest.approx([30] * 6, abs=1)


def test_a_pan_through_a_misjudged_field_of_view_is_not_taken_for_walking():
    narrower = Camera.from_hfov(CAMERA.width_px, CAMERA.height_px, 52)
    results = run([(index / 15, turned(narrower, 1.3 * index - 25)) for index in range(40)])
    assert not any(motion.speed_mps or motion.ground_measured for motion in results)


def test_someone_crossing_the_view_is_neither_a_turn_nor_a_walk():
    still = turned(CAMERA, 0)
    results = run([(index / 30, with_figure(still, 0.04 * index - 1, 2.0)) for index in range(50)])
    assert all(abs(motion.yaw_dps) < 1.5 and motion.heading_deg is None for motion in results[1:])


def test_a_bare_floor_gives_unknown():
    rng = np.random.default_rng(0)
    results = run([(index / 30, np.uint8(rng.normal(BLANK, 2))) for index in range(20)])
    assert all((m.yaw_dps, m.heading_deg, m.speed_mps) == (None, None, None) for m in results)


def test_the_gyro_takes_over_when_the_picture_fails():
    pictures = [(index / 30, turned(CAMERA, index) if index < 6 else BLANK) for index in range(31)]
    motion = run(pictures, gyro_dps=(30.0, 0.0, 0.0), camera_pitch_deg=0)[-1]
    assert (motion.yaw_dps, motion.epoch, motion.tracked) == (30.0, 0, False)
    assert motion.pose.yaw_deg == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize(("blind_frames", "epoch"), [(8, 0), (60, 1)])
def test_only_a_long_dropout_starts_a_new_epoch(blind_frames, epoch):
    pictures = [turned(CAMERA, 0)] * 5 + [BLANK] * blind_frames + [turned(CAMERA, 0)] * 5
    motion = run([(index / 30, picture) for index, picture in enumerate(pictures)])[-1]
    assert (motion.epoch, motion.yaw_dps) == (epoch, pytest.approx(0, abs=0.1))


def test_two_pictures_alone_give_the_turn_between_them():
    move = move_between(turned(CAMERA, 0), turned(CAMERA, 6, -2), CAMERA)
    assert -np.degrees(rotation_vector_rad(move.rotation)) == pytest.approx((-2, 6, 0), abs=0.05)
    assert move_between(BLANK, BLANK, CAMERA) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "camera", [CAMERA, Camera.from_hfov(208, 368, 150), Camera.from_hfov(1200, 64, 10), BARREL]
)
def test_no_pictures_or_times_make_the_tracker_raise_or_answer_nan(camera):
    rng, shape = np.random.default_rng(1), (camera.height_px, camera.width_px)
    rows, columns = np.indices(shape)
    spot = np.zeros(shape, np.uint8)
    spot[20:44, 40:90] = texture(2, (24, 50))
    sources = [
        texture(3, shape),
        spot,
        spot * 0,
        columns // 6 % 2 * 255,
        (rows // 8 + columns // 8) % 2 * 255,
    ]
    pictures, t_s = [], 0.0
    for _ in range(14):
        picture = np.uint8(sources[rng.choice(5, p=[0.5, 0.15, 0.05, 0.15, 0.15])])
        warp = cv2.getRotationMatrix2D(rng.uniform(0, shape[::-1]), rng.normal(0, 1), rng.normal(1, 0.03))
        for _ in range(rng.integers(1, 16)):
            t_s += rng.choice([1e-6, 1 / 30, 0.1, 0.2, 40.0], p=[0.05, 0.4, 0.4, 0.13, 0.02])
            picture = cv2.warpAffine(picture, warp, shape[::-1], borderMode=cv2.BORDER_REFLECT)
            pictures.append((t_s, picture))
    for gyro_dps in (None, (float("nan"), 0.0, 0.0), (900.0, -900.0, 50.0)):
        for motion in run(pictures[:: 1 if gyro_dps is None else 4], camera, gyro_dps):
            values = [
                *astuple(motion.pose),
                *astuple(motion)[2:],
            ]
            assert np.isfinite([value for value in values if value is not None]).all()
