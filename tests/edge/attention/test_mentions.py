from functools import partial

import numpy as np
import pytest

from footwise.attention.mentions import BURST, TALK_RULES
from footwise.cues import CueKind, Mode, Reason, Talk
from footwise.mapping.grid import Mark
from footwise.records import Scene, SceneClass
from tests.edge.guidance.ideal import CAMERA, SPEED_MPS, Stroll, Thing, ending_at, kinds, sounded

ACROSS_M = np.arange(-2, 2, 0.1)


def stroll_at(talk, **street):
    stroll = Stroll(**street)
    stroll.attention.mention = partial(stroll.attention.mention, talk=talk)
    return stroll


def notices(given):
    return [(cue.reason, cue.direction_deg > 0) for cue in sounded(given, CueKind.NOTICE)]


@pytest.mark.parametrize("talk", Talk)
def test_a_row_of_posts_is_mentioned_within_the_budget_and_a_warning_still_follows(talk):
    posts = [Thing(0.55, z_m) for z_m in range(7, 38, 3)]
    given = stroll_at(talk, ground=ending_at(46, SceneClass.STAIRS), things=posts).go(36)
    reasons = [reason for reason, _ in notices(given)]
    assert 1 <= reasons.count(Reason.PASSING) <= BURST + TALK_RULES[talk].per_minute * 31 / 60
    assert reasons[-1] is Reason.STAIRS


@pytest.mark.parametrize(("talk", "count"), [(Talk.QUIET, 0), (Talk.NORMAL, 0), (Talk.CHATTY, 1)])
def test_only_the_chattiest_level_reaches_a_post_well_to_the_side(talk, count):
    assert notices(stroll_at(talk, things=[Thing(1.2, 8)]).go(6)) == [(Reason.PASSING, True)] * count


@pytest.mark.parametrize("is_right", [False, True])
def test_of_two_like_things_the_one_of_higher_priority_is_mentioned(is_right):
    stroll, given = Stroll(things=[Thing(-0.6, 7), Thing(0.6, 7)]), []
    priority = np.tile(np.linspace(0, 1, 16, dtype=np.float32) ** 8, (10, 1))[:, :: 1 if is_right else -1]
    scene = Scene(0.0, priority, priority, priority, priority, None, priority, priority)
    for _ in range(45):
        stroll.attention.interest.note_scene(scene, stroll.walk.pose, CAMERA)
        given += stroll.go(0.1)
    assert notices(given)[0] == (Reason.PASSING, is_right)


@pytest.mark.parametrize("head_deg", [-14, 14])
def test_of_two_like_things_the_one_not_looked_at_is_mentioned(head_deg):
    stroll = Stroll(things=[Thing(-0.6, 7), Thing(0.6, 7)])
    stroll.head_deg = head_deg
    first = sounded(stroll.go(4.5), CueKind.NOTICE)[0]
    assert (first.direction_deg + head_deg) * head_deg < 0


def test_someone_who_walks_on_ahead_is_told_of_once():
    person = Thing(0, 3.0, 0.5, 1.7, SceneClass.PERSON, z_mps=SPEED_MPS)
    assert [reason for reason, _ in notices(Stroll(things=[person]).go(12))] == [Reason.PERSON]


def test_something_at_head_height_beside_the_line_is_a_warning_at_every_level():
    stroll = stroll_at(Talk.QUIET, mode=Mode.HAZARDS)
    stroll.mark(Mark.OVERHANG, [0.5, 0.6], 5)
    assert notices(stroll.go(3)) == [(Reason.HEAD_HEIGHT, True)]


@pytest.mark.parametrize("seed", range(3))
def test_talkativeness_changes_no_stop_steer_or_doubt(seed):
    rng = np.random.default_rng(seed)
    things = [Thing(rng.uniform(-1.5, 1.5), rng.uniform(5, 10), rng.uniform(0.2, 0.8)) for _ in range(5)]
    things.append(Thing(rng.uniform(-0.2, 0.2), 7.5))
    phases = []
    for talk in Talk.QUIET, Talk.CHATTY:
        stroll = stroll_at(talk, things=things, seed=seed)
        phases.append([stroll.go(0.1) and stroll.guide.phase for _ in range(50)])
    assert phases[0] == phases[1]
    assert len(set(phases[0])) > 1


def test_hazards_only_stops_for_what_walk_mode_steers_round_and_never_says_on_course():
    things = [Thing(0.1, 8), Thing(0.6, 5.5)]
    assert CueKind.STEER in kinds(Stroll(things=things).go(5.6))
    given = Stroll(things=things, mode=Mode.HAZARDS).go(5.6)
    assert not kinds(given) & {CueKind.NONE, CueKind.STEER}
    assert [cue.reason for cue in sounded(given, CueKind.NOTICE)] == [Reason.OBSTACLE]
    assert [cue.reason for cue in sounded(given, CueKind.STOP)] == [Reason.OBSTACLE]


@pytest.mark.parametrize(
    ("beyond", "stops"), [(SceneClass.SOFT_GROUND, False), (SceneClass.ROAD, True), (SceneClass.STAIRS, True)]
)
def test_hazards_only_walks_onto_grass_but_not_onto_a_road_or_stairs(beyond, stops):
    assert (CueKind.STOP in kinds(Stroll(ending_at(7, beyond), mode=Mode.HAZARDS).go(5))) == stops


def test_hazards_only_stops_for_a_kerb():
    stroll = Stroll(mode=Mode.HAZARDS)
    stroll.mark(Mark.STEP_DOWN, ACROSS_M, 4)
    assert [cue.reason for cue in sounded(stroll.go(2), CueKind.STOP)] == [Reason.DROP]
