from dataclasses import replace

import numpy as np
import pytest

from footwise import Core
from footwise.projection import position_of
from footwise.records import SeenGround
from footwise_tools.common.overlay import draw_guidance
from footwise_tools.simulator.sample_walk import CAMERA, rendered_walk

BLACK = np.zeros((CAMERA.height_px, CAMERA.width_px, 3), np.uint8)


@pytest.fixture(scope="module")
def result():
    """On an open path, with nothing but the ground to draw."""
    core = Core(CAMERA)
    return replace([core.step(frame) for frame in rendered_walk(2)][-1], hazards=(), steer_deg=None)


def is_green_at(result, camera, right_m, ahead_m):
    pose = result.motion.pose
    x, y = position_of(*pose.place_m(pose.yaw_deg, right_m, ahead_m), camera, pose)
    assert 0 < x < 1 and 0 < y < 1
    return draw_guidance(BLACK, result, camera)[int(y * camera.height_px), int(x * camera.width_px), 1] > 0


def with_squares(result, pose, *middles_m):
    """The result at this pose, with only some square metres seen, each given as right and ahead."""
    to_world = np.array([[0.1, 0, pose.x_m - 10], [0, 0, 0], [0, 0.1, pose.z_m - 10]])
    rows, columns = np.indices((200, 200))
    right_m, ahead_m = pose.relative_m(pose.yaw_deg, pose.x_m - 10 + columns / 10, pose.z_m - 10 + rows / 10)
    cells = np.any([np.maximum(abs(right_m - x), abs(ahead_m - z)) < 0.5 for x, z in middles_m], axis=0)
    return replace(result, motion=replace(result.motion, pose=pose), ground=SeenGround(cells, to_world))


def test_the_ground_that_guidance_saw_is_painted_and_not_the_networks_path(result):
    assert is_green_at(result, CAMERA, 0, 5)
    unseen = replace(result, ground=replace(result.ground, cells=np.zeros_like(result.ground.cells)))
    assert unseen.scene.path.max() > 0.5
    assert not draw_guidance(BLACK, unseen, CAMERA).any()


@pytest.mark.parametrize("distortion", [(), (-0.3, 0.1, 0.0, 0.0)])
def test_seen_ground_is_painted_where_it_lies_from_a_turned_and_tilted_head(result, distortion):
    camera = replace(CAMERA, distortion=distortion)
    pose = replace(result.motion.pose, x_m=30, z_m=-7, yaw_deg=130, pitch_deg=-15, roll_deg=8)
    result = with_squares(result, pose, (1.2, 4))
    inside, outside = (
        [(0.8, 4), (1.6, 4), (1.2, 3.7), (1.2, 4.3)],
        [(0.5, 4), (1.9, 4), (1.2, 3.2), (1.2, 4.9)],
    )
    assert all(is_green_at(result, camera, *place_m) for place_m in inside)
    assert not any(is_green_at(result, camera, *place_m) for place_m in [*outside, (-1.2, 4)])


def test_ground_behind_the_wearer_is_not_painted_on_the_sky(result):
    result = with_squares(result, replace(result.motion.pose, pitch_deg=0, roll_deg=0), (0, -6))
    assert not draw_guidance(BLACK, result, CAMERA).any()
