import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.camera import WORKING_AREA_PX, Camera, working_size_px
from footwise.pose import Pose, wrap_deg
from footwise.projection import bearing_of_deg, carried, position_of

CAMERA = Camera.from_hfov(320, 240, 60)
poses = st.builds(
    Pose,
    st.floats(-50, 50),
    st.floats(-50, 50),
    st.floats(1, 2),
    st.floats(-720, 720),
    st.floats(-60, 20),
    st.floats(-20, 20),
)


@given(poses)
def test_a_pose_is_a_rotation_whose_axis_has_its_yaw_and_pitch(pose):
    rotation = pose.camera_to_world()
    x, y, z = rotation[:, 2]
    assert rotation @ rotation.T == pytest.approx(np.eye(3), abs=1e-9)
    assert np.linalg.det(rotation) == pytest.approx(1)
    assert wrap_deg(np.degrees(np.arctan2(x, z)) - pose.yaw_deg) == pytest.approx(0, abs=1e-6)
    assert np.degrees(np.arcsin(-y)) == pytest.approx(pose.pitch_deg, abs=1e-6)


def test_positive_roll_lowers_the_right_ear():
    assert Pose(0, 0, 1.6, 0, 0, 10).camera_to_world()[1, 0] > 0


@given(st.floats(0, 319), st.floats(0, 239), st.floats(-0.1, 0.1))
def test_pixels_survive_the_trip_to_rays_and_back(x_px, y_px, k1):
    lens = Camera(320, 240, 277, 280, 161, 118, (k1, 0.01, 0.001, -0.001))
    assert lens.to_pixels(lens.to_plane([x_px, y_px]))[0] == pytest.approx((x_px, y_px), abs=0.05)


@given(st.integers(120, 4000), st.floats(0.5, 2.2))
def test_the_working_size_keeps_the_area_the_shape_and_the_view(height_px, aspect):
    camera = Camera.from_hfov(round(height_px * aspect), height_px, 70)
    width_px, height_px = working_size_px(camera.width_px, camera.height_px)
    assert width_px * height_px == pytest.approx(WORKING_AREA_PX, rel=0.07)
    assert width_px / height_px == pytest.approx(aspect, rel=0.08)
    working = camera.at_working_size()
    assert (working.hfov_deg, working.vfov_deg) == pytest.approx((70, camera.vfov_deg))


def test_the_ground_on_the_axis_appears_in_the_middle_and_the_right_on_the_right():
    pose = Pose(3, 5, 1.6, 90, -45)
    assert position_of(4.6, 5, CAMERA, pose) == pytest.approx((0.5, 0.5))
    assert position_of(4.6, 4.5, CAMERA, pose)[0] > 0.6
    assert bearing_of_deg((1, 0.5), CAMERA) == pytest.approx(30)


def test_a_map_slides_left_when_the_head_turns_right():
    layer = np.zeros((45, 61), np.float32)
    layer[22, 30] = 1
    turned = carried(layer, CAMERA, Pose(0, 0, 1.6, 0, 0), Pose(0, 0, 1.6, 10, 0))
    assert bearing_of_deg(((turned[22].argmax() + 0.5) / 61, 0.5), CAMERA) == pytest.approx(-10, abs=0.6)
