"""Steers and notices: keeping to the path, and passing what a cane would find."""

from itertools import groupby

import numpy as np
import pytest

from footwise.cues import CueKind, Mode, Reason
from footwise.records import SceneKind
from tests.edge.guidance.ideal import (
    GO,
    PIT,
    SPEED_MPS,
    Stroll,
    Thing,
    ending_at,
    kinds,
    pavement,
    person,
    read_as,
    sounded,
    story,
    wall,
)

TOLD = CueKind.NOTICE, CueKind.EDGE


@pytest.mark.parametrize("x_m", [0.0, 0.5])
def test_being_off_centre_is_no_reason_to_steer(x_m):
    assert kinds(Stroll(pavement(1.0), x_m=x_m).go(9)[25:]) == {CueKind.NONE}


@pytest.mark.parametrize("surface", [SceneKind.ROAD, SceneKind.SOFT_GROUND])
def test_a_surface_that_is_walked_along_and_leads_on_is_the_path(surface):
    assert kinds(Stroll(ending_at(-9, surface)).go(6)[25:]) == {CueKind.NONE}


@pytest.mark.parametrize(
    ("beside", "most_m"), [(SceneKind.ROAD, 0.9), (SceneKind.OTHER, 0.9), (SceneKind.SOFT_GROUND, 1.0)]
)
@pytest.mark.parametrize(("veer_deg", "roll_deg"), [(12, 0), (-12, 0), (12, 15), (12, -15)])
def test_a_veering_walker_is_steered_back_without_a_stop(beside, most_m, veer_deg, roll_deg):
    stroll = Stroll(pavement(1.0, beside), roll_deg=roll_deg)
    stroll.go(3)
    stroll.bearing_deg = veer_deg
    results = stroll.go(8, heeds=True)
    assert max(abs(result.motion.pose.x_m) for result in results) < most_m, story(results)
    assert sounded(results, CueKind.STEER)[0].direction_deg * veer_deg < 0
    assert CueKind.STOP not in kinds(results), story(results)


def test_no_steer_is_slight_or_brief():
    steers = []
    for seed in range(4):
        stroll, results = Stroll(pavement(0.8, SceneKind.SOFT_GROUND), seed=seed), []
        for veer_deg in (0, 10, -16, 14):
            stroll.bearing_deg = veer_deg
            results += stroll.go(3, heeds=True)
        runs = [list(cues) for _, cues in groupby((r.cue for r in results), lambda cue: cue.serial)]
        steers += [cues for cues in runs[:-1] if cues[0].kind is CueKind.STEER]
    assert len(steers) >= 4
    assert [cues[0] for cues in steers if abs(cues[0].direction_deg) < 3 or len(cues) < 5] == []


def test_turning_the_head_is_not_veering():
    stroll = Stroll(pavement(0.8))
    stroll.go(3)
    for stroll.head_deg in (15, 25, 0, -25):
        assert kinds(stroll.go(1)) == {CueKind.NONE}


@pytest.mark.parametrize("side", [1, -1])
def test_a_pole_is_told_once_with_its_open_side_and_passed_away_from_the_road(side):
    def ground(x_m, z_m):
        return np.where(side * x_m < 0.5, SceneKind.FOOTWAY, SceneKind.ROAD)

    stroll = Stroll(ground, [Thing(0, 9)])
    results = stroll.to(9, heeds=True)
    assert side * stroll.x_m < -0.4, story(results)
    open_side = "left" if side > 0 else "right"
    assert [cue.words for cue in sounded(results, *TOLD)] == [f"Obstacle. Open on the {open_side}."]
    assert CueKind.STOP not in kinds(results)


@pytest.mark.parametrize(
    ("street", "word"),
    [
        ({"ground": ending_at(10, SceneKind.STAIRS_UP)}, "Stairs up"),
        ({"ground": ending_at(10, SceneKind.SOFT_GROUND)}, "Path ends"),
        ({"things": [wall(10)]}, "Wall"),
        ({"things": [wall(10, SceneKind.DOOR)]}, "Door"),
        ({"things": [wall(10, SceneKind.VEHICLE)]}, "Vehicle"),
    ],
)
def test_what_a_cane_would_find_gets_one_word_and_no_early_stop(street, word):
    stroll = Stroll(**street)
    far, near = stroll.to(7.8), stroll.to(10 - 1.5 * SPEED_MPS)
    assert [cue.words.split(".")[0] for cue in sounded(far + near, *TOLD)] == [word]
    assert CueKind.NONE in kinds(far) and not kinds(near) & GO
    assert not kinds(far + near) & {CueKind.STOP, CueKind.STEER}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("width_m", [1.4, 2.4])
@pytest.mark.parametrize(("side", "word"), [(-1, "left"), (1, "right")])
def test_a_corner_gets_its_open_side_and_no_stop(side, word, width_m, seed):
    inner, outer = (
        Thing(sign * (width_m / 2 + 10), -5, 20, kind=SceneKind.WALL, depth_m=depth_m)
        for sign, depth_m in ((side, 15 - width_m), (-side, 15))
    )
    results = Stroll(things=[inner, outer, wall(10)], seed=seed).to(10 - width_m / 2)
    words = [cue.words or "" for cue in sounded(results, *TOLD)]
    assert [one for one in words if "Open" in one] == [f"Wall. Open on the {word}."], story(results)
    assert CueKind.NONE in kinds(results) and CueKind.STOP not in kinds(results), story(results)


@pytest.mark.parametrize("width_m", [1.4, 2.4, 3.2])
def test_a_dead_end_has_no_open_side(width_m):
    sides = [Thing(sign * (width_m / 2 + 1), -5, 2, kind=SceneKind.WALL, depth_m=20) for sign in (-1, 1)]
    results = Stroll(things=[*sides, wall(10)]).to(9.3)
    assert [cue.words for cue in sounded(results, *TOLD, CueKind.STOP)] == ["Wall", "Wall"], story(results)


def test_a_wall_that_was_told_with_its_open_side_may_be_walked_up_to_without_a_stop():
    results = Stroll(things=[wall(10)]).to(9.9)
    assert CueKind.NOTICE in kinds(results) and CueKind.STOP not in kinds(results), story(results)


@pytest.mark.parametrize("gap_m", [2.0, 3.2])
def test_following_someone_is_neither_a_stop_nor_an_alarm(gap_m):
    results = Stroll(pavement(0.7), [person(0, gap_m, SPEED_MPS)]).go(10)
    assert not kinds(results) & {CueKind.STOP, CueKind.UNSURE, CueKind.STEER}, story(results)


def test_someone_who_stands_in_the_way_is_told_of_and_not_walked_into():
    stroll = Stroll(things=[person(0, 10)])
    far, near = stroll.to(8), stroll.to(9.6)
    assert CueKind.NONE in kinds(far) and not kinds(near) & GO
    assert Reason.PERSON in [cue.reason for cue in sounded(far, CueKind.NOTICE)]


def test_a_post_that_passes_close_is_mentioned_once_from_its_side():
    results = Stroll(things=[Thing(0.7, 8)]).go(8)
    notices = sounded(results, CueKind.NOTICE)
    assert [(cue.reason, cue.direction_deg > 0) for cue in notices] == [(Reason.PASSING, True)]
    assert kinds(results[25:]) == {CueKind.NONE, CueKind.NOTICE}, story(results)


def test_setting_off_along_a_road_is_mentioned_once():
    results = Stroll(ending_at(0, SceneKind.ROAD)).go(25)
    assert [cue.reason for cue in sounded(results, CueKind.NOTICE)] == [Reason.ROAD]


def test_crossing_mode_never_says_go_or_steers_and_still_tells_of_things():
    results = Stroll(ending_at(3, SceneKind.ROAD), [Thing(0, 10, 1)], mode=Mode.CROSSING).to(8.5)
    assert kinds(results) == {CueKind.NEUTRAL, CueKind.NOTICE}
    assert [cue.reason for cue in sounded(results, CueKind.NOTICE)] == [Reason.OBSTACLE]
    assert all(result.steer_deg is None for result in results)


@pytest.mark.parametrize(("head_deg", "looks"), [(0, 1), (18, 0)])
def test_look_mode_points_once_at_what_the_gaze_has_missed(head_deg, looks):
    cues = sounded(Stroll(things=[Thing(1.3, 7)], mode=Mode.LOOK, head_deg=head_deg).go(3.6), CueKind.LOOK)
    assert [cue.direction_deg > 10 for cue in cues] == [True] * looks


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"problem": Reason.DARK}, Reason.DARK),
        ({"pitch_deg": -65.0}, Reason.TILTED),
        ({"pitch_deg": 25.0}, Reason.TILTED),
        ({"head_deg": 70.0}, Reason.LOOKING_AWAY),
    ],
)
def test_unsure_is_for_a_walker_whose_camera_cannot_see_the_way(change, reason):
    stroll = Stroll()
    assert CueKind.UNSURE not in kinds(stroll.go(4))
    vars(stroll).update(change)
    assert {(r.cue.kind, r.cue.reason) for r in stroll.go(3)[20:]} == {(CueKind.UNSURE, reason)}


def test_someone_who_stands_and_looks_about_hears_only_neutral():
    stroll = Stroll()
    stroll.go(4)
    for stroll.head_deg, stroll.pitch_deg in ((0, -15), (80, -15), (0, -65), (-120, 25)):
        assert kinds(stroll.stand(2.5)) == {CueKind.NEUTRAL}


@pytest.mark.parametrize(("side", "word"), [(-1, "left"), (1, "right")])
def test_no_way_is_offered_over_a_road_that_is_half_read_as_footway(side, word):
    def ground(x_m, z_m):
        return np.where(side * x_m > 0.4, SceneKind.ROAD, SceneKind.FOOTWAY)

    shop = Thing(-side * 2.7, 10, 6)  # it closes the whole pavement
    stroll = Stroll(ground, [shop], spoil=read_as(SceneKind.ROAD, road=0.45, footway=0.55))
    results = stroll.to(9.3)
    assert CueKind.NONE in kinds(results) and sounded(results, CueKind.NOTICE), story(results)
    assert CueKind.STEER not in kinds(results) and word not in story(results), story(results)


def test_no_side_is_called_open_while_the_camera_cannot_see():
    seeing, blind = (Stroll(things=[Thing(0, 10, 0.4)]) for _ in range(2))
    assert "Open" in story(seeing.to(8.5))
    blind.to(5)
    blind.core._sight.screened_s = np.inf  # clothing stays across the lens
    told = story(blind.to(8.5))
    assert "Obstacle" in told and "Open" not in told


def test_ground_that_is_measured_below_the_feet_is_no_proof_however_it_looks():
    def as_footway(kinds):
        return np.ones_like(kinds) * (np.arange(len(kinds)) == SceneKind.FOOTWAY)[:, None, None]

    stroll = Stroll(ending_at(10, PIT), spoil=as_footway)
    far, near = stroll.to(8.2), stroll.to(9.8)
    assert CueKind.NONE in kinds(far) and not kinds(near) & GO, story(far + near)
