import numpy as np
import pytest

from footwise.attention.gaze import GazeGains, predict_gaze
from footwise.camera import Camera
from footwise.projection import bearing_of_deg

CAMERA, GAINS = Camera.from_hfov(320, 240, 65), GazeGains()


@pytest.mark.parametrize("priority", [None, np.zeros((15, 20), np.float32), np.ones((30, 40), np.float32)])
def test_gaze_leads_the_turn_by_the_gain_and_saturates(priority):
    right, up = np.tan(np.radians([GAINS.yaw_deg, GAINS.pitch_deg])) * CAMERA.fx_px / (320, 240)
    assert predict_gaze(priority, 0, 0, CAMERA, GAINS) == pytest.approx((0.5, 0.5), abs=0.01)
    assert predict_gaze(priority, 100, 100, CAMERA, GAINS) == pytest.approx((0.5 + right, 0.5 - up), abs=0.01)
    assert predict_gaze(priority, -400, 0, CAMERA, GAINS) == pytest.approx((0.5 - right, 0.5), abs=0.01)


def test_the_turn_picks_between_two_places_of_equal_priority():
    priority = np.zeros((15, 20), np.float32)
    priority[8, [5, 14]] = 0.4
    assert predict_gaze(priority, 60, 0, CAMERA, GAINS) == pytest.approx((14.5 / 20, 8.5 / 15))
    assert predict_gaze(priority, -60, 0, CAMERA, GAINS) == pytest.approx((5.5 / 20, 8.5 / 15))


def test_gaze_is_unknown_without_rotation_and_survives_a_broken_map():
    broken = np.full((15, 20), np.nan, np.float32)
    assert predict_gaze(None, None, None, CAMERA, GAINS) is None
    assert predict_gaze(broken, 0, 0, CAMERA, GAINS) == pytest.approx((0.5, 0.5), abs=0.01)


def test_what_draws_the_gaze_stays_put_in_the_world_when_the_head_turns():
    priority = np.zeros((15, 20), np.float32)
    priority[7, 13] = 1
    before_deg = bearing_of_deg(predict_gaze(priority, 40, 0, CAMERA, GAINS), CAMERA)
    after_deg = bearing_of_deg(predict_gaze(priority, 40, 0, CAMERA, GAINS, (6, 0)), CAMERA)
    assert after_deg == pytest.approx(before_deg - 6, abs=0.5)


def test_a_bright_spot_draws_the_gaze_only_from_near_where_the_head_leads():
    near, far = np.full((2, 15, 20), 0.2, np.float32)
    near[7, 12], far[7, 19] = 1, 1
    assert predict_gaze(near, 0, 0, CAMERA, GAINS) == pytest.approx((12.5 / 20, 0.5))
    assert predict_gaze(far, 0, 0, CAMERA, GAINS) == pytest.approx((0.5, 0.5), abs=0.01)
    assert predict_gaze(near, 0, 0, CAMERA, GazeGains(priority_weight=0)) == pytest.approx(
        (0.5, 0.5), abs=0.01
    )
