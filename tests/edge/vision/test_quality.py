import cv2
import numpy as np
import pytest

from footwise.camera import Camera
from footwise.cues import Reason
from footwise.vision.blur import MAX_WAIT_S, BlurGate
from footwise.vision.quality import PictureMonitor

RNG = np.random.default_rng(0)
VIEW = 120 + sum(cv2.resize(RNG.normal(0, 18, (cells, cells)), (320, 240)) for cells in (6, 20, 80))
HAND = np.add.outer(np.linspace(40, 120, 240), np.linspace(0, 60, 320))


def noisy(levels, sigma=1.0):
    return np.clip(levels + RNG.normal(0, sigma, VIEW.shape), 0, 255).astype(np.uint8)


def problems(frames, fps=30):
    monitor = PictureMonitor(Camera.from_hfov(320, 240, 65))
    return [monitor.check(frame, at / fps).problem for at, frame in enumerate(frames)]


@pytest.mark.parametrize(
    ("levels", "sigma", "reason"),
    [
        (VIEW, 2, None),
        (VIEW * 0, 0, Reason.DARK),
        (VIEW * 0.1, 2, Reason.DARK),
        (VIEW * 0 + 255, 0, Reason.DAZZLED),
        (VIEW + 130, 2, Reason.DAZZLED),
        (HAND, 1, Reason.COVERED),
        (HAND, 6, Reason.COVERED),
        (VIEW, 30, Reason.NOISY),
        (cv2.GaussianBlur(VIEW, (0, 0), 9), 1, Reason.BLURRED),
    ],
)
def test_a_useless_picture_is_named_on_its_first_frame(levels, sigma, reason):
    assert problems([noisy(levels, sigma)]) == [reason]


def test_fine_gravel_under_a_calm_distance_is_not_noise():
    gravel = VIEW.copy()
    gravel[70:] = noisy(VIEW, 16)[70:]
    assert problems([noisy(gravel)]) == [None]


def test_a_burnt_out_sky_does_not_hide_noise():
    picture = noisy(VIEW, 30)
    picture[:70] = 255
    assert problems([picture]) == [Reason.NOISY]


def test_a_frozen_picture_is_caught_within_a_third_of_a_second_and_released_at_once():
    found = problems([noisy(VIEW)] * 20 + [noisy(np.roll(VIEW, 5, axis=1))])
    assert set(found[9:20]) == {Reason.FROZEN} and found[20] is None


def test_a_running_timer_does_not_hide_a_frozen_picture():
    stamped = [
        cv2.putText(noisy(VIEW, 0), f"00:00:{frame * 1.111:06.3f}", (8, 22), 0, 0.7, 255, 2)
        for frame in range(20)
    ]
    assert set(problems(stamped)[9:]) == {Reason.FROZEN}


def test_a_key_frame_does_not_hide_a_frozen_picture():
    assert set(problems([noisy(VIEW, 0.5)] * 12 + [noisy(VIEW, 0.5)] * 12)[9:]) == {Reason.FROZEN}


def test_a_still_camera_with_faint_noise_is_not_frozen():
    assert set(problems(noisy(VIEW, 0.3) for _ in range(30))) == {None}


@pytest.mark.parametrize(("repeats", "fps"), [(2, 30), (6, 30), (2, 3)])
def test_a_video_that_repeats_frames_is_not_frozen(repeats, fps):
    frames = [noisy(np.roll(VIEW, 3 * at, axis=1)) for at in range(6)]
    assert set(problems([frame for frame in frames for _ in range(repeats)], fps)) == {None}


def test_the_gate_drops_the_blur_of_each_heel_strike():
    gate = BlurGate()
    strikes = [at % 16 in (14, 15) for at in range(64)]
    assert [not gate.admit(5 if strike else 10, at / 30) for at, strike in enumerate(strikes)] == strikes


def test_the_gate_does_not_starve_when_the_ground_turns_smooth():
    gate = BlurGate()
    admitted_s = [at / 30 for at in range(60) if gate.admit(10 if at < 30 else 1, at / 30)]
    assert np.diff(admitted_s).max() <= MAX_WAIT_S + 1 / 29 and admitted_s[-1] > 1.9
