"""Go needs proof: never "on course" or "clear" over ground that is unknown or marked."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.cues import CueKind, Mode, Reason
from footwise.guidance.corridor import PROOF_S
from footwise.guidance.decision import CUES, Event, Phase, next_phase
from footwise.guidance.guide import Guide
from footwise.mapping.grid import CELL_M, CELLS, KNOWN, SUSPECTED, Mark
from footwise.mapping.mapper import Mapper
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.records import SceneClass
from footwise.settings import Settings
from tests.edge.guidance.ideal import GO, SPEED_MPS, Stroll, Thing, ending_at, kinds

ACROSS_M = np.arange(-4, 4, 0.05)


def test_only_proof_leads_to_go_and_only_a_stop_to_clear():
    for phase in Phase:
        for event in Event:
            kind = CUES[next_phase(phase, event)]
            assert kind not in GO or event in (Event.FREE, Event.FREE_AT_REST)
            assert kind is not CueKind.CLEAR or phase is Phase.STOPPED


def test_no_go_over_a_cell_that_is_unknown_or_marked_on_any_map():
    rng, outcomes = np.random.default_rng(0), []
    guide = Guide(Settings())
    for second in range(300):
        mapper, bearing_deg, speed_mps = Mapper(), rng.uniform(-180, 180), rng.choice([0, 0.6, 1.3, 2.0])
        ground_map, pose = (
            mapper.map,
            Pose(*rng.uniform(-20, 20, 2), 1.6, bearing_deg + rng.normal(0, 15), -15),
        )
        ground_map.follow(0.0, pose, bearing_deg)
        ground_map.surfaces[SceneClass.FOOTWAY] = rng.uniform(KNOWN + 0.01, 1, (CELLS, CELLS))
        ground_map.log_odds[:] = rng.uniform(0, 0.3 * SUSPECTED, ground_map.log_odds.shape)
        right_m, ahead_m = ground_map.in_frame_m(pose, bearing_deg)
        is_bad = np.hypot(right_m - rng.normal(0, 0.5), ahead_m - rng.uniform(0, 6)) < rng.uniform(0.15, 0.6)
        if rng.random() < 0.3:
            ground_map.surfaces[:, is_bad] *= KNOWN * 0.9
        else:
            ground_map.log_odds[rng.integers(len(Mark)), is_bad] = rng.uniform(SUSPECTED, 4)
        walk = Walk(float(second), pose, bearing_deg, speed_mps)
        guide.plan(mapper, walk, Mode.WALK)
        says_go = guide.cue(walk, Mode.WALK, None, False, None).cue.kind in GO
        in_line = (
            (np.abs(right_m) < 0.6 * CELL_M) & (ahead_m > 0.4) & (ahead_m < PROOF_S * walk.pace_mps - 0.2)
        )
        outcomes.append((says_go, (is_bad & in_line).any()))
    assert (True, True) not in outcomes
    assert min(outcomes.count((True, False)), outcomes.count((False, True))) > 40


@given(
    st.integers(0, 1000),
    st.floats(-0.15, 0.15),
    st.floats(0.15, 2.0),
    st.floats(0.5, 2.5),
    st.floats(-22, 2),
    st.floats(-15, 15),
)
def test_no_go_near_a_thing_however_it_is_seen(seed, x_m, width_m, height_m, pitch_deg, roll_deg):
    stroll = Stroll(
        things=[Thing(x_m, 7, width_m, height_m)], seed=seed, pitch_deg=pitch_deg, roll_deg=roll_deg
    )
    assert CueKind.NONE in kinds(stroll.go(4.3))
    assert not kinds(stroll.go(1.2)) & set(GO)


@pytest.mark.parametrize("share", [0.3, 0.45, 0.52])
def test_a_path_that_ends_in_doubtful_ground_is_not_walked_into(share):
    def doubtful(classes):
        classes[SceneClass.FOOTWAY] += share * classes[SceneClass.SOFT_GROUND]
        classes[SceneClass.OTHER] += (1 - share) * classes[SceneClass.SOFT_GROUND]
        classes[SceneClass.SOFT_GROUND] = 0
        return classes

    stroll = Stroll(ending_at(8, SceneClass.SOFT_GROUND))
    stroll.spoil = doubtful
    stroll.go(5.2)
    last = stroll.go(1.2)
    assert not kinds(last) & set(GO)
    assert last[-1].cue.kind in ((CueKind.STOP,) if share < 0.5 else (CueKind.STOP, CueKind.UNSURE))


def test_lost_tracking_does_not_forget_a_drop():
    stroll = Stroll()
    stroll.go(2)
    stroll.mark(Mark.DROP, ACROSS_M, 6)
    stroll.go(1.5)
    stroll.mapper.map.lose_track()
    stroll.go(1, speed_mps=0)
    after = stroll.go(1)
    assert {(g.cue.kind, g.cue.reason) for g in after} == {(CueKind.STOP, Reason.DROP)}


def test_a_hidden_barrier_stays_until_ground_is_seen_there():
    stroll = Stroll(things=[Thing(0, 7, 9, 0.8)], pitch_deg=-24)
    stroll.go(4.3)
    assert stroll.go(1, speed_mps=0)[-1].cue.kind is CueKind.STOP
    stroll.things = [Thing(0, stroll.z_m + 1, 3, 1.8, SceneClass.PERSON)]
    assert kinds(stroll.go(8, speed_mps=0)) & {*GO, CueKind.NEUTRAL} == set()
    stroll.things = []
    assert CueKind.CLEAR in kinds(stroll.go(5, speed_mps=0))


def test_ground_that_was_never_in_view_is_not_presumed_free_after_a_stop():
    def after_turning_round(things):
        stroll = Stroll(things=things, pitch_deg=0)
        stroll.go(4)
        stroll.go(1, speed_mps=0)
        stroll.mapper.map.lose_track()
        stroll.bearing_deg = 180
        stroll.go(2, speed_mps=0)
        return kinds(stroll.go(0.8))

    assert after_turning_round([]) == {CueKind.NONE}
    assert after_turning_round([Thing(0, 4 * SPEED_MPS + 2, 20)]) == {CueKind.UNSURE}


def test_in_poor_light_go_needs_parallax_to_have_found_the_ground_level():
    stroll = Stroll()
    stroll.is_dim = True
    assert {g.cue.reason for g in stroll.go(4)[20:]} == {Reason.DARK}
    stroll.mapper.map.level[:] = 1
    assert stroll.go(1)[-1].cue.kind is CueKind.NONE


def test_a_walk_that_begins_facing_across_a_road_is_not_on_course_but_one_along_a_lane_is():
    def road_until(far_m):
        return lambda x_m, z_m: np.where((z_m > 1) & (z_m < far_m), SceneClass.ROAD, SceneClass.FOOTWAY)

    assert not kinds(Stroll(road_until(11), pitch_deg=-5).go(1.5)) & set(GO)
    glancing = Stroll(road_until(11), pitch_deg=-5)
    glancing.go(0.3)
    glancing.head_deg = 38
    assert not kinds(glancing.go(1.2)) & set(GO)
    before_a_post = Stroll(road_until(11), [Thing(0, 3.6)], pitch_deg=-10)
    assert CueKind.STEER not in kinds(before_a_post.go(1.5))
    assert Stroll(road_until(500), pitch_deg=-5).go(1.5)[-1].cue.kind is CueKind.NONE


@pytest.mark.parametrize("width_m", [0.5, 1.5])
def test_there_is_no_go_close_behind_people_whose_feet_are_under_the_view(width_m):
    stroll = Stroll(pitch_deg=0)
    assert stroll.go(5)[-1].cue.kind is CueKind.NONE
    stroll.things = [Thing(0, 1.8, width_m, 1.8, SceneClass.PERSON, z_mps=SPEED_MPS)]
    assert not kinds(stroll.go(3)) & {*GO, CueKind.STOP}


def test_a_thing_that_passed_for_paving_until_its_foot_left_the_view_is_not_walked_into():
    stroll = Stroll(pitch_deg=0)
    stroll.go(5)
    stroll.things = [Thing(0, stroll.z_m + 4, 0.8, 0.9)]
    stroll.go(2.1)
    assert not kinds(stroll.go(1.2)) & set(GO)


def test_ground_that_was_in_view_but_doubtful_is_not_presumed_free_once_it_is_under_the_view():
    def doubtful(classes):
        classes[SceneClass.FOOTWAY] += 0.52 * classes[SceneClass.SOFT_GROUND]
        classes[SceneClass.PERSON] += 0.24 * classes[SceneClass.SOFT_GROUND]
        classes[SceneClass.OTHER] += 0.24 * classes[SceneClass.SOFT_GROUND]
        classes[SceneClass.SOFT_GROUND] = 0
        return classes

    def patch(x_m, z_m):
        return np.where(
            (np.abs(x_m) < 1) & (np.abs(z_m - 6) < 0.7), SceneClass.SOFT_GROUND, SceneClass.FOOTWAY
        )

    stroll = Stroll(patch, pitch_deg=0)
    stroll.spoil = doubtful
    assert CueKind.NONE in kinds(stroll.go(3))
    assert not kinds(stroll.go(1.2)) & set(GO)
