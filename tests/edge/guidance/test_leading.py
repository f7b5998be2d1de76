"""A goal only chooses among the ways that the risk allows."""

import numpy as np
import pytest

from footwise.cues import CueKind, Mode, Reason
from footwise.records import Goal, SceneKind
from tests.edge.guidance.ideal import GO, PIT, Stroll, Thing, ending_at, kinds, pavement, story, wall


def led(goal, *ground, **options):
    stroll = Stroll(*ground, **options)
    stroll.go(3)
    stroll.goal = goal
    stroll.go(0.2)  # a plan
    return stroll


@pytest.mark.parametrize("mode", [Mode.WALK, Mode.CROSSING])
def test_it_steers_until_the_turn_is_made_and_then_stops_steering(mode):
    stroll = led(Goal(30.0), mode=mode)
    results = stroll.go(5, heeds=True)
    assert results[0].cue.kind is CueKind.STEER and results[0].cue.direction_deg == pytest.approx(30)
    assert stroll.bearing_deg == pytest.approx(30, abs=3) and CueKind.STEER not in kinds(results[-10:])


def test_it_sounds_through_a_turn_even_for_someone_who_is_making_it():
    assert kinds(led(Goal(1.0, is_turning=True)).go(1)) == {CueKind.STEER}
    assert kinds(led(Goal(1.0)).go(1)) == {CueKind.NONE}


@pytest.mark.parametrize("mode", [Mode.WALK, Mode.CROSSING])
def test_a_lost_goal_never_steers_or_says_on_course(mode):
    stroll = led(Goal(30.0), mode=mode)
    stroll.go(1)
    stroll.goal = Goal(None)
    assert kinds(stroll.go(3)[1:]) == {CueKind.NEUTRAL}


def test_nobody_is_steered_at_the_kerb_or_in_hazards_mode():
    assert kinds(led(Goal(40.0), mode=Mode.CROSSING).stand(2)[5:]) == {CueKind.NEUTRAL}
    assert kinds(led(Goal(40.0), mode=Mode.HAZARDS).go(2)) == {CueKind.NEUTRAL}


@pytest.mark.parametrize("problem", [None, Reason.DARK])
@pytest.mark.parametrize(
    "street",
    [
        {"ground": ending_at(9, SceneKind.CROSSING)},
        {"ground": ending_at(9, SceneKind.STAIRS_DOWN)},
        {"things": [wall(9)]},
    ],
)
def test_a_route_says_go_only_where_the_aid_would_without_it_and_stops_as_soon(street, problem):
    walks = []
    for goal in (None, Goal(0.0)):
        stroll = led(goal, **street)
        results = stroll.to(5.8)
        stroll.problem = problem
        walks.append([result.cue.kind for result in results + stroll.to(8.5)])
    for plain, routed in zip(*walks, strict=True):
        assert (routed not in GO or plain in GO) and (plain is CueKind.STOP) == (routed is CueKind.STOP)
    assert CueKind.NONE in walks[1] and not GO & set(walks[1][-15:])


@pytest.mark.parametrize("beside", [SceneKind.ROAD, SceneKind.WATER, PIT])
def test_a_goal_never_steers_into_a_road_or_a_fall(beside):
    results = led(Goal(35.0), pavement(0.9, beside)).go(6, heeds=True)
    assert max(result.motion.pose.x_m for result in results) < 0.8, story(results)


def test_a_goal_may_lead_over_grass_where_no_path_goes_its_way():
    stroll = led(Goal(20.0), ending_at(6, SceneKind.SOFT_GROUND))
    stroll.go(8, heeds=True)
    assert stroll.bearing_deg == pytest.approx(20, abs=4)


def test_it_goes_round_a_thing_on_the_line_and_then_leads_back():
    stroll, gaps_m = led(None, things=[Thing(0, 9, 0.6)]), []
    for _ in range(130):
        stroll.goal = Goal(-19.0 * stroll.x_m)
        stroll.go(0.1, heeds=True)
        gaps_m.append(np.hypot(stroll.x_m, stroll.z_m - 9))
    assert min(gaps_m) > 0.5 and abs(stroll.x_m) < 0.45


def test_a_goal_does_not_steer_a_camera_that_cannot_see():
    stroll = led(Goal(0.0))
    stroll.goal, stroll.problem = Goal(20.0), Reason.DARK
    assert kinds(stroll.go(3)) == {CueKind.UNSURE}
    stroll.problem = None
    assert stroll.go(1)[-1].cue.kind is CueKind.STEER
