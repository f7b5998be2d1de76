import math
from itertools import takewhile

import numpy as np
import pytest

from footwise.core import Core
from footwise.cues import CueKind, Mode, Reason
from footwise.pose import Pose, wrap_deg
from footwise.records import Frame, Scene, SceneClass
from footwise.routes import crossing
from footwise.routes.crossing import Crossing
from footwise.routes.far_kerb import FarKerb
from footwise.vision.older import kinds_of
from footwise_tools.simulator.kinds import Family, Light
from footwise_tools.simulator.leading.town import ROAD_M, TownDay, crossing_town
from footwise_tools.simulator.leading.walk import FPS, LedWalk
from footwise_tools.simulator.renderer import Renderer
from tests.rig import town

TOWN = crossing_town(0, Family.DEVELOPMENT)


@pytest.fixture(scope="module")
def day():
    return TownDay(TOWN, "test", 1.2)


def hold(day, seconds, yaw_deg, speed_mps=0.0, spoil=lambda t_s, picture: picture, pressed_s=0.0):
    """Each frame's true yaw and result, for a walker who keeps to the line."""
    core, renderer = Core(town.CAMERA, model=town.model()), Renderer(day, town.CAMERA)
    for t_s in np.arange(0, seconds, 1 / FPS).tolist():
        pose = Pose(*TOWN.point_m(speed_mps * t_s), 1.6, yaw_deg(t_s), -12)
        mode = Mode.CROSSING if t_s >= pressed_s else Mode.WALK
        yield pose.yaw_deg, core.step(Frame(spoil(t_s, renderer.render(pose, t_s)), t_s, mode=mode))


@pytest.mark.parametrize("speed_mps", [0.0, 1.2])
def test_the_head_turns_freely_and_the_line_stays_put(day, speed_mps):
    def looking_about(t_s):
        return (60 - 30 * speed_mps) * math.sin(1.5 * max(t_s - 2, 0))

    walk = list(hold(day, 8, looking_about, speed_mps))[10:]
    assert max(abs(wrap_deg(result.progress.goal_deg + yaw_deg)) for yaw_deg, result in walk) < 5
    cues = [result.cue for _, result in walk]
    assert not {cue.kind for cue in cues} & {CueKind.NONE, CueKind.CLEAR}
    # A steer round something, even something mistaken, is not one towards the line.
    unhindered = list(takewhile(lambda cue: cue.reason is not Reason.OBSTACLE, cues))
    assert unhindered[-1].t_s > 6 and CueKind.STEER not in {cue.kind for cue in unhindered}


def test_the_line_is_where_the_nose_pointed_at_the_press(day):
    yaw_deg, result = list(
        hold(day, 4, lambda t_s: np.interp(t_s, (0, 1, 2.5, 3.5), (0, 15, 15, -5)), pressed_s=2)
    )[-1]
    assert result.progress.goal_deg + yaw_deg == pytest.approx(15, abs=2)


def passing_bus(from_s, to_s):
    side = np.random.default_rng(0).integers(30, 230, (13, 200, 3), np.uint8).repeat(16, 0).repeat(16, 1)

    def spoil(t_s, picture):
        left = round((t_s - from_s) * 150)
        return np.ascontiguousarray(side[:, left : left + 368]) if from_s <= t_s < to_s else picture

    return spoil


def test_a_bus_that_fills_the_view_does_not_drag_the_line(day):
    results = [result for _, result in hold(day, 6, lambda t_s: 0, spoil=passing_bus(2, 3.5))]
    pose = results[-1].motion.pose
    assert abs(pose.yaw_deg) > 10 or abs(pose.x_m) > 2  # the tracker went with the bus
    assert abs(results[-1].progress.goal_deg) < 2
    assert max(abs(result.progress.goal_deg or 0) for result in results) < 8
    assert not any(result.progress.words for result in results)


def test_a_lost_line_says_so_and_never_steers_until_it_is_found(day):
    results = [result for _, result in hold(day, 11, lambda t_s: 0, 0.5, passing_bus(2, 9))]
    assert [words for result in results for words in result.progress.words][:2] == [
        "Line lost.",
        "Line found.",
    ]
    assert next(result.t_s for result in results if "Line found." in result.progress.words) < 10
    for result in (result for result in results if 3.5 < result.t_s < 9):
        assert result.progress.goal_deg is None and result.cue.kind is not CueKind.STEER


def test_it_ends_aloud_when_its_time_is_up_and_stays_ended(day, monkeypatch):
    monkeypatch.setattr(crossing, "LONGEST_S", 1.0)
    results = [result.progress for _, result in hold(day, 3, lambda t_s: 0)]
    assert [words for progress in results for words in progress.words] == [crossing.TIME_IS_UP]
    assert results[-1].line_is_over and results[-1].goal_deg is None and results[15].goal_deg is not None


def kerbs_found_m(ground):
    """`ground` gives the class at each distance along the line. What is above the horizon is far ground."""
    kerb, grid, found_m = FarKerb(), town.CAMERA.resized(92, 52), []
    dips_rad = np.arctan((np.arange(grid.height_px) - grid.cy_px) / grid.fy_px) + math.radians(15)
    ahead_m = np.repeat(1.6 / np.tan(np.maximum(dips_rad, 0.01))[:, None], grid.width_px, axis=1)
    for along_m in np.arange(0, 16, 0.25):
        pose = Pose(0, along_m, 1.6, 0, -15)
        classes = np.array([ground(along_m + ahead_m) == one for one in SceneClass], np.float32)
        kerb.see(Scene(0, *classes[:4], None, classes, kinds_of(classes)), town.CAMERA, pose, 0.0, along_m)
        found_m.append(kerb.at_m)
    return found_m


def test_the_far_kerb_is_where_the_road_ends_and_a_patch_or_a_square_has_none():
    def road(z_m):
        is_road = (z_m > 1) & (z_m < 13) & (np.abs(z_m - 7) > 0.4)
        return np.where(is_road, SceneClass.ROAD, SceneClass.FOOTWAY)

    found_m = list(filter(None, kerbs_found_m(road)))
    assert len(found_m) > 20 and found_m == pytest.approx([13] * len(found_m), abs=0.6)
    assert set(kerbs_found_m(lambda z_m: np.full(z_m.shape, SceneClass.FOOTWAY))) == {None}


def test_the_far_kerb_is_named_once_and_the_mode_ends_beyond_it():
    held, said = Crossing(0.0, 0.0), {}
    held.kerb.at_m = 10.0
    while not held.is_over:
        held.line.along_m += 0.25
        for one in held.say(0.0):
            said[held.line.along_m] = one.words
    assert said == {6.75: crossing.FAR_KERB, 11.75: crossing.FAR_SIDE}


def test_a_veering_walker_crosses_straight_through_traffic():
    def miss_m(model):
        return next(
            abs(one.right_m) for one in LedWalk(TOWN, 66, Light.DAY, model) if one.along_m >= ROAD_M[1]
        )

    assert miss_m(town.model()) < 1.2 < miss_m(None)
