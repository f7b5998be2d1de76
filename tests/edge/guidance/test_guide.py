import numpy as np
import pytest

from footwise.cues import CueKind, Mode, Reason, State
from footwise.mapping.grid import Mark
from footwise.records import SceneClass
from tests.edge.guidance.ideal import GO, SPEED_MPS, Stroll, Thing, ending_at, kinds, pavement, sounded

ACROSS_M = np.arange(-4, 4, 0.05)


@pytest.mark.parametrize("x_m", [0.0, 0.6])
def test_being_off_centre_is_no_reason_to_steer(x_m):
    stroll = Stroll(pavement(1.0))
    stroll.x_m = x_m
    assert kinds(stroll.go(8)[3:]) == {CueKind.NONE}


@pytest.mark.parametrize("surface", [SceneClass.ROAD, SceneClass.SOFT_GROUND])
def test_the_surface_underfoot_is_the_path(surface):
    assert kinds(Stroll(lambda x_m, z_m: np.full(x_m.shape, surface)).go(5)[6:]) == {CueKind.NONE}


@pytest.mark.parametrize("beside", [SceneClass.ROAD, SceneClass.SOFT_GROUND, SceneClass.OTHER])
@pytest.mark.parametrize(("veer_deg", "roll_deg"), [(12, 0), (-12, 0), (12, 15), (12, -15)])
def test_a_veering_walker_is_steered_back_without_a_stop(beside, veer_deg, roll_deg):
    stroll = Stroll(pavement(1.0, beside), roll_deg=roll_deg)
    stroll.go(1)
    stroll.bearing_deg = veer_deg
    given = stroll.go(6, heeds=True)
    assert abs(stroll.x_m) < 0.9
    assert sounded(given, CueKind.STEER)[0].direction_deg * veer_deg < 0
    assert CueKind.STOP not in kinds(given)


def test_no_steer_is_slight_or_brief():
    given = []
    for seed in range(4):
        stroll = Stroll(pavement(0.8), seed=seed)
        for veer_deg in (0, 7, -9, 8):
            stroll.bearing_deg = veer_deg
            given.append(stroll.go(3, heeds=True))
    walks = [[g.cue for part in given[i : i + 4] for g in part] for i in range(0, 16, 4)]
    steers = [[c for c in cues if c.serial == n] for cues in walks for n in {c.serial for c in cues[:-6]}]
    steers = [cues for cues in steers if cues[0].kind is CueKind.STEER]
    assert len(steers) >= 4
    assert all(abs(cues[0].direction_deg) >= 5 and len(cues) >= 5 for cues in steers)


def test_turning_the_head_is_not_veering():
    stroll = Stroll(pavement(0.8))
    stroll.go(2)
    for head_deg in (15, 25, 0, -25):
        stroll.head_deg = head_deg
        assert kinds(stroll.go(1)) == {CueKind.NONE}


@pytest.mark.parametrize("side", [1, -1])
def test_a_pole_is_mentioned_once_and_passed_on_the_side_away_from_the_road(side):
    stroll = Stroll(
        lambda x_m, z_m: np.where(side * x_m < 0.5, SceneClass.FOOTWAY, SceneClass.ROAD), [Thing(0, 8)]
    )
    given = stroll.go(8 / SPEED_MPS, heeds=True)
    assert side * stroll.x_m < -0.4
    assert [cue.reason for cue in sounded(given, CueKind.NOTICE)] == [Reason.OBSTACLE]
    assert CueKind.STOP not in kinds(given)


def test_an_unheeded_steer_becomes_a_stop_that_says_where_the_thing_is_and_ends_once_it_is_passed():
    stroll = Stroll(things=[Thing(0.15, 8, 0.4)])
    stop = sounded(stroll.go(7.1 / SPEED_MPS), CueKind.STOP)[0]
    assert (stop.reason, stop.hazard_deg > 0, stop.direction_deg < 0) == (Reason.OBSTACLE, True, True)
    stroll.x_m = -0.6
    after = stroll.go(2)
    assert len(sounded(after, CueKind.CLEAR)) == 1
    assert after[-1].cue.kind is CueKind.NONE


@pytest.mark.parametrize(
    ("beyond", "first", "reason"),
    [
        (SceneClass.ROAD, CueKind.NOTICE, Reason.ROAD),
        (SceneClass.STAIRS, CueKind.NOTICE, Reason.STAIRS),
        (SceneClass.SOFT_GROUND, CueKind.EDGE, Reason.PATH_ENDS),
        (SceneClass.OTHER, CueKind.NOTICE, Reason.OBSTACLE),
    ],
)
def test_an_end_is_announced_and_then_stopped_for_with_no_way_on(beyond, first, reason):
    given = Stroll(ending_at(9, beyond)).go(7.2 / SPEED_MPS)
    (heads_up,), (stop,) = sounded(given, first), sounded(given, CueKind.STOP)
    assert (heads_up.reason, stop.reason, stop.direction_deg) == (reason, reason, None)
    assert heads_up.t_s < stop.t_s <= 9 / SPEED_MPS - (1.7 if reason is Reason.OBSTACLE else 2)
    assert CueKind.STEER not in kinds(given)


def test_neither_halting_nor_listening_ends_a_stop_and_turning_away_does():
    stroll = Stroll(things=[Thing(0, 7, 20)])
    stroll.go(4.2)
    for head_deg in (0, 35, -35):
        stroll.head_deg = head_deg
        assert kinds(stroll.go(1, speed_mps=0)) == {CueKind.STOP}
    stroll.head_deg = 170
    assert stroll.go(2, speed_mps=0)[-1].cue.kind is not CueKind.STOP


def test_a_quick_walker_who_halts_early_is_not_told_that_the_way_is_clear():
    stroll = Stroll()
    stroll.mark(Mark.DROP, ACROSS_M, 6.5)
    assert stroll.go(1.2, speed_mps=2)[-1].cue.kind is CueKind.STOP
    assert kinds(stroll.go(3, speed_mps=0)) == {CueKind.STOP}


def test_someone_who_has_turned_to_face_the_road_is_pointed_back_along_the_pavement():
    stroll = Stroll(pavement(1.0))
    stroll.go(4)
    stroll.bearing_deg = 80
    cue = stroll.go(2, speed_mps=0)[-1].cue
    assert (cue.kind, cue.reason, cue.direction_deg) == (CueKind.STOP, Reason.ROAD, pytest.approx(-80, abs=3))


def test_a_runner_is_warned_of_a_thing_at_the_very_end_of_the_search():
    for z_m in np.arange(7.9, 8.7, 0.1):
        stroll = Stroll()
        stroll.go(0.1, speed_mps=0)  # the map scrolls ahead
        stroll.mark(Mark.RAISED, ACROSS_M, z_m)
        assert stroll.go(0.8, speed_mps=4)[-1].cue.kind is CueKind.STOP


def test_a_drop_is_never_steered_round_since_its_ends_may_have_been_missed():
    stroll = Stroll()
    stroll.go(2)
    stroll.mark(Mark.DROP, np.arange(-0.5, 0.5, 0.05), 7)
    given = stroll.go(2.5)
    assert CueKind.STEER not in kinds(given)
    assert (given[-1].cue.reason, given[-1].cue.direction_deg) == (Reason.DROP, None)


def test_a_stop_outlasts_the_picture():
    stroll = Stroll(things=[Thing(0, 7, 20)])
    stroll.go(2.5)
    stroll.problem = Reason.COVERED
    given = stroll.go(2)
    assert (given[0].cue.kind, given[0].state) == (CueKind.UNSURE, State.UNSURE)
    assert given[-1].cue.kind is CueKind.STOP


def test_something_at_head_height_is_named():
    stroll = Stroll()
    stroll.go(2)
    stroll.mark(Mark.OVERHANG, np.arange(-0.3, 0.3, 0.05), 7)
    assert [cue.reason for cue in sounded(stroll.go(2), CueKind.NOTICE)] == [Reason.HEAD_HEIGHT]


@pytest.mark.parametrize("gap_m", [2.0, 3.2])
def test_following_someone_is_neither_a_stop_nor_an_alarm(gap_m):
    given = Stroll(pavement(0.7), [Thing(0, gap_m, 0.5, 1.7, SceneClass.PERSON, SPEED_MPS)]).go(10)
    assert not kinds(given[5:]) & {CueKind.STOP, CueKind.UNSURE, CueKind.STEER}


def test_someone_who_stands_in_a_narrow_way_is_stopped_for_until_they_go():
    person = Thing(0, 7, 0.5, 1.7, SceneClass.PERSON)
    stroll = Stroll(pavement(0.6), [person], pitch_deg=-22)
    assert sounded(stroll.go(4.3), CueKind.STOP)[0].reason is Reason.PERSON
    assert kinds(stroll.go(4, speed_mps=0)) == {CueKind.STOP}
    person.z_m, person.z_mps = 7 - stroll.t_s, 1.0
    assert len(sounded(stroll.go(4, speed_mps=0), CueKind.CLEAR)) == 1


def test_a_post_that_passes_close_is_mentioned_once_from_its_side():
    given = Stroll(things=[Thing(0.55, 7)]).go(7)
    assert [(cue.reason, cue.direction_deg > 0) for cue in sounded(given, CueKind.NOTICE)] == [
        (Reason.PASSING, True)
    ]
    assert kinds(given[3:]) == {CueKind.NONE, CueKind.NOTICE}


def test_crossing_mode_never_says_go_or_steers_and_still_stops_for_things():
    stroll = Stroll(ending_at(3, SceneClass.ROAD), [Thing(0, 10, 1)], mode=Mode.CROSSING)
    given = stroll.go(7)
    assert not kinds(given) & {*GO, CueKind.STEER}
    assert [cue.reason for cue in sounded(given, CueKind.STOP)] == [Reason.OBSTACLE]
    assert all(guidance.steer_deg is None for guidance in given)


@pytest.mark.parametrize(("mark", "stops"), [(Mark.STEP_DOWN, False), (Mark.DROP, True)])
def test_crossing_mode_passes_over_a_kerb_but_not_a_deep_drop(mark, stops):
    stroll = Stroll(mode=Mode.CROSSING)
    stroll.mark(mark, ACROSS_M, 4)
    assert (CueKind.STOP in kinds(stroll.go(2))) == stops


def test_a_stop_at_a_road_gives_way_to_unsure_once_it_has_been_stood_out():
    stroll = Stroll(ending_at(7, SceneClass.ROAD))
    stroll.go(4)
    assert kinds(stroll.go(6, speed_mps=0)) == {CueKind.STOP}
    assert stroll.go(3, speed_mps=0)[-1].cue.kind is CueKind.UNSURE
    assert not kinds(stroll.go(1.5)) & {*GO, CueKind.STEER}


def test_setting_off_towards_a_road_is_mentioned_once():
    given = Stroll(ending_at(0, SceneClass.ROAD)).go(25)
    assert [cue.reason for cue in sounded(given, CueKind.NOTICE)] == [Reason.ROAD]


@pytest.mark.parametrize(("head_deg", "looks"), [(0, 1), (18, 0)])
def test_look_mode_points_once_at_what_the_gaze_has_missed(head_deg, looks):
    stroll = Stroll(things=[Thing(1.3, 7)], mode=Mode.LOOK)
    stroll.head_deg = head_deg
    cues = sounded(stroll.go(3.6), CueKind.LOOK)
    assert [cue.direction_deg > 10 for cue in cues] == [True] * looks


def test_hazards_only_mode_gives_no_direction_to_walk_in():
    stroll = Stroll(things=[Thing(0, 5)], mode=Mode.HAZARDS)
    stops = [g.cue for g in stroll.go(2.6) + stroll.go(2, speed_mps=0) if g.cue.kind is CueKind.STOP]
    assert {cue.direction_deg for cue in stops} == {None}


def test_slowing_down_does_not_bring_back_go_before_a_drop():
    stroll = Stroll()
    stroll.go(8, speed_mps=1.5)
    stroll.mark(Mark.DROP, ACROSS_M, stroll.z_m + 3.6)
    assert not kinds(stroll.go(0.5, speed_mps=0.6)) & set(GO)
