"""A goal only chooses among the ways that the map allows."""

import pytest

from footwise.cues import CueKind, Mode, Reason
from footwise.mapping.grid import Mark
from footwise.records import Goal, SceneClass
from tests.edge.guidance.ideal import GO, Stroll, Thing, ending_at, kinds, pavement


def led(goal, *ground, **options):
    stroll = Stroll(*ground, **options)
    stroll.go(3)
    stroll.goal = goal
    return stroll


@pytest.mark.parametrize("mode", [Mode.WALK, Mode.CROSSING])
def test_it_steers_until_the_turn_is_made_and_then_stops_steering(mode):
    stroll = led(Goal(30.0), mode=mode)
    given = stroll.go(5, heeds=True)
    assert given[0].cue.kind is CueKind.STEER and given[0].cue.direction_deg == pytest.approx(30)
    assert stroll.bearing_deg == pytest.approx(30, abs=3) and CueKind.STEER not in kinds(given[-10:])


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
    assert CueKind.STEER not in kinds(led(Goal(40.0), mode=Mode.CROSSING).go(2, speed_mps=0))
    assert CueKind.STEER not in kinds(led(Goal(40.0), mode=Mode.HAZARDS).go(2))


@pytest.mark.parametrize("problem", [None, Reason.DARK])
@pytest.mark.parametrize(
    "world",
    [
        {"ground": ending_at(9, SceneClass.ROAD)},
        {"ground": ending_at(9, SceneClass.STAIRS)},
        {"things": [Thing(0, 9, 30)]},
    ],
)
def test_a_route_says_go_only_where_the_aid_would_without_it_and_stops_as_soon(world, problem):
    walks = []
    for goal in (None, Goal(0.0)):
        stroll = led(goal, **world)
        stroll.go(2)
        stroll.problem = problem
        walks.append([guidance.cue.kind for guidance in stroll.go(2.2)])
    for plain, routed in zip(*walks, strict=True):
        assert (routed not in GO or plain in GO) and (plain is CueKind.STOP) == (routed is CueKind.STOP)
    assert CueKind.STOP in walks[1]


def test_a_goal_never_steers_into_a_road_or_a_drop():
    by_a_road = led(Goal(35.0), pavement(0.9))
    by_a_road.go(6, heeds=True)
    assert abs(by_a_road.x_m) < 0.9
    by_a_drop = led(Goal(35.0))
    by_a_drop.mark(Mark.DROP, [0.8 + step / 10 for step in range(15)], by_a_drop.z_m + 2)
    assert not kinds(by_a_drop.go(0.5)) & {CueKind.STEER, *GO}


def test_it_goes_round_a_thing_on_the_line_and_then_leads_back():
    stroll, nearest_m = led(None, things=[Thing(0, 9, 0.6)]), 9.0
    for _ in range(130):
        stroll.goal = Goal(-19.0 * stroll.x_m)
        stroll.go(0.1, heeds=True)
        nearest_m = min(nearest_m, abs(complex(stroll.x_m, stroll.z_m - 9)))
    assert nearest_m > 0.5 and abs(stroll.x_m) < 0.45


def test_doubt_is_heard_before_a_goal_steers_through_it():
    stroll = led(Goal(0.0))
    stroll.goal, stroll.problem = Goal(20.0), Reason.DARK
    given = stroll.go(1.5)
    assert kinds(given[:9]) == {CueKind.UNSURE} and given[-1].cue.kind is CueKind.STEER
