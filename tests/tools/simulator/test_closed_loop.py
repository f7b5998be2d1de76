"""The real aid guides the simulated walker over a few seeded development courses."""

from itertools import islice

import pytest

from footwise import Settings, load_model
from footwise.settings.device import DeviceSettings
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import CueSource, Kind
from footwise_tools.simulator.results.record import record_of
from footwise_tools.simulator.walk import SimulatedWalk

FPS = 15


@pytest.fixture(scope="module")
def scores_on():
    model = load_model()
    return lambda kind, guide=CueSource.AIDED: (
        record_of(SimulatedWalk(Course(kind, 6), guide, FPS, model=model)).scores
    )


@pytest.mark.parametrize("kind", [Kind.BENDS, Kind.ROADSIDE])
def test_the_aided_walker_keeps_to_a_path_that_the_unaided_one_leaves(scores_on, kind):
    aided = scores_on(kind)
    assert aided["goal"] == (1, 1)
    assert aided["unsure"][0] < 0.1 * aided["unsure"][1]
    assert scores_on(kind, CueSource.UNAIDED)["departures"][0] > 0


def test_stairs_down_are_announced_and_never_steered_onto(scores_on):
    scores = scores_on(Kind.STAIRS_DOWN)
    assert (scores["drop_warned"], scores["drop_steered_onto"]) == ((1, 1), (0, 1))


def test_obstacles_in_the_corridor_are_announced(scores_on):
    announced, met = scores_on(Kind.HEAD_ON)["obstacle_announced"]
    assert announced >= met - 1 > 0


def test_swinging_the_head_causes_no_steering(scores_on):
    scores = scores_on(Kind.HEAD_SWING)
    guiding_s, walking_s = scores["head_swing_guiding"]
    assert scores["head_swing_steering"][0] == 0
    assert guiding_s > 0.9 * walking_s


def test_a_board_profile_sets_the_simulated_scene_rate():
    walk = SimulatedWalk(
        Course(Kind.STRAIGHT, 6),
        CueSource.AIDED,
        FPS,
        settings=Settings(device=DeviceSettings(scene_rate_hz=2.5)),
    )
    scenes_s = {walk.result.scene.t_s for _ in islice(walk, 4 * FPS)}
    assert len(scenes_s) == pytest.approx(10, abs=1)
