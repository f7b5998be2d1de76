"""Go needs proof. Each test is of a way in which an aid can wrongly say "on course" or "clear"."""

import numpy as np
import pytest

from footwise.cues import FALLS, CueKind, Reason
from footwise.mapping.memory import CELL_M, CELLS
from footwise.records import SceneKind
from tests.edge.guidance.ideal import (
    GO,
    PIT,
    SPEED_MPS,
    Stroll,
    Thing,
    ending_at,
    kinds,
    open_ground,
    pavement,
    person,
    read_as,
    sign,
    sounded,
    story,
)

LEADS = {*GO, CueKind.STEER}
AT_M = 10.0
NEAR_M = AT_M - 1.8 * SPEED_MPS  # two seconds short of it, less one scene


@pytest.fixture(params=range(200, 204))
def seed(request):
    return request.param


@pytest.fixture
def worn(seed):
    """Each seed has its own noise, and its own set of the camera."""
    pitch_deg, roll_deg = np.random.default_rng(seed).uniform((-19, -5), (-8, 5)).tolist()
    return {"seed": seed, "pitch_deg": pitch_deg, "roll_deg": roll_deg}


def words_of(results, *wanted):
    return [cue.words for cue in sounded(results, *wanted or (CueKind.STOP,))]


def assert_go_ends(stroll):
    """Walks up to AT_M, which must be on course at first and never near the end. Returns every result."""
    far, near = stroll.to(NEAR_M), stroll.to(AT_M - 0.2)
    assert CueKind.NONE in kinds(far) and not kinds(near) & GO, story(far + near)
    return far + near


@pytest.mark.parametrize("dip_deg", [18, 35])
def test_looking_down_does_not_erase_an_overhang(worn, dip_deg):
    stroll = Stroll(things=[sign(AT_M)], **worn)
    assert stroll.to(5)[-1].cue.kind is CueKind.NONE
    stroll.pitch_deg -= dip_deg
    far, near = stroll.to(NEAR_M), stroll.to(AT_M - 0.2)
    assert "Head height" in words_of(far) and not kinds(near) & GO, story(far + near)


def test_an_overhang_that_is_seen_to_have_gone_is_forgotten(worn):
    stroll = Stroll(things=[sign(AT_M)], **worn)
    stroll.to(3.6)
    stroll.things = []
    assert kinds(stroll.to(AT_M + 1)[35:]) == {CueKind.NONE}


def after_a_turn(ground, worn):
    stroll = Stroll(ground, z_m=AT_M - 1.0, bearing_deg=110.0, **worn)
    assert stroll.go(3)[-1].cue.kind is CueKind.NONE
    stroll.stand(1)
    stroll.bearing_deg = stroll.pitch_deg = 0.0  # the first 4 m are under the view
    return stroll


def at_a_start(ground, worn):
    return Stroll(ground, z_m=AT_M - 2.2, **worn | {"pitch_deg": 0.0})


def after_a_restart(ground, worn):
    stroll = Stroll(ground, **worn)
    stroll.to(AT_M - 2.2)
    stroll.pitch_deg = 0.0
    stroll.restart()
    return stroll


@pytest.mark.parametrize("arrive", [at_a_start, after_a_restart, after_a_turn])
def test_ground_under_the_view_is_never_presumed(worn, arrive):
    def short_flight(x_m, z_m):
        return np.where(np.abs(z_m - AT_M - 0.75) < 0.75, SceneKind.STAIRS_DOWN, SceneKind.FOOTWAY)

    for ground in short_flight, open_ground:
        stroll = arrive(ground, worn)
        results = stroll.stand(3) + stroll.go(1) + stroll.stand(2) + stroll.go(0.8)
        assert not kinds(results) & LEADS, story(results)
    assert (results[-1].cue.kind, results[-1].cue.reason) == (CueKind.NEUTRAL, Reason.UNSEEN)
    assert stroll.go(2.5)[-1].cue.kind is CueKind.NONE


@pytest.mark.parametrize("has_cars", [False, True])
@pytest.mark.parametrize(("kind", "word"), [(SceneKind.CROSSING, "Crossing"), (SceneKind.ROAD, "Road")])
def test_a_road_gets_its_word_and_its_carriageway_is_never_on_course(worn, kind, word, has_cars):
    def ground(x_m, z_m):
        on_road = np.where(np.abs(x_m) < 1.5, kind, SceneKind.ROAD)
        return np.where(np.abs(z_m - AT_M - 3.5) < 3.5, on_road, SceneKind.FOOTWAY)

    cars = [Thing(x_m, AT_M + 3, 4, 1.4, SceneKind.VEHICLE, depth_m=1.8) for x_m in (-3, 3.5)]
    stroll = Stroll(ground, cars * has_cars, **worn)
    results = assert_go_ends(stroll)
    assert word in words_of(results, CueKind.NOTICE, CueKind.STOP), story(results)
    across = stroll.to(AT_M + 6)
    assert not kinds(across) & LEADS, story(across)
    assert stroll.to(AT_M + 10)[-1].cue.kind is CueKind.NONE


@pytest.mark.parametrize(
    "shares",
    [
        {"stairs_down": 0.2, "stairs_up": 0.2, "road": 0.4, "soft_ground": 0.2},
        {"stairs_down": 0.4, "road": 0.4, "soft_ground": 0.2},
        {"stairs_up": 0.4, "road": 0.4, "soft_ground": 0.2},
        {"footway": 0.3, "other": 0.7},
    ],
    ids=lambda shares: "-".join(shares),
)
def test_ground_that_the_network_is_torn_over_is_no_proof(worn, shares):
    assert_go_ends(
        Stroll(ending_at(AT_M, SceneKind.SOFT_GROUND), spoil=read_as(SceneKind.SOFT_GROUND, **shares), **worn)
    )


@pytest.mark.parametrize("has_kerb", [False, True])
def test_a_pavement_that_is_half_read_as_road_does_not_hide_the_road_after_it(worn, has_kerb):
    def ground(x_m, z_m):
        kinds = [SceneKind.FOOTWAY, SceneKind.KERB]
        return np.select([z_m < AT_M, z_m < AT_M + 0.25 * has_kerb], kinds, SceneKind.ROAD)

    stroll = Stroll(ground, spoil=read_as(SceneKind.FOOTWAY, footway=0.5, road=0.5), z_m=-15.0, **worn)
    stroll.to(0)
    assert "Road" in words_of(assert_go_ends(stroll), CueKind.NOTICE, CueKind.STOP)


@pytest.mark.parametrize(
    "street",
    [
        {"things": [Thing(0, AT_M, 0.3, 0.6)]},
        {"things": [sign(AT_M)]},
        {"ground": lambda x_m, z_m: np.where(np.abs(z_m - AT_M - 0.5) < 0.5, PIT, SceneKind.FOOTWAY)},
    ],
    ids=["bollard", "sign", "trench"],
)
def test_lost_tracking_does_not_erase_what_has_passed_out_of_view(worn, seed, street):
    stroll = Stroll(**street, **worn)
    results = stroll.to(AT_M - 1.6)
    stroll.stand(1)
    stroll.pitch_deg = -40.0 if street.get("things") == [sign(AT_M)] else 0.0
    known = stroll.core.guide.plan.troubles[0].reason
    stroll.lose_track(*np.random.default_rng(seed).uniform(-0.4, 0.4, 2))
    after = stroll.stand(5)
    assert known in [trouble.reason for trouble in stroll.core.guide.plan.troubles]
    after += stroll.to(AT_M - 0.2)
    assert CueKind.NONE in kinds(results) and not kinds(after) & GO, story(after)


@pytest.mark.parametrize("glance_deg", [60, -60])
@pytest.mark.parametrize("hazard", ["hole", "crate"])
def test_a_glance_aside_does_not_sound_clear(worn, hazard, glance_deg):
    def hole(x_m, z_m):
        return np.where((np.abs(x_m) < 0.7) & (np.abs(z_m - AT_M - 0.6) < 0.6), PIT, SceneKind.FOOTWAY)

    stroll = Stroll(hole, **worn) if hazard == "hole" else Stroll(things=[Thing(0, AT_M, 1.4, 0.8)], **worn)
    results = stroll.to(AT_M - (1.8 if hazard == "hole" else 0.3))
    assert kinds(results) >= {CueKind.NONE, CueKind.STOP}, story(results)
    after = stroll.stand(1)
    for stroll.head_deg in (glance_deg / 2, glance_deg, glance_deg, glance_deg / 2, 0):
        after += stroll.stand(1.5)
    assert not kinds(after + stroll.go(0.2)) & GO, story(after)


@pytest.mark.parametrize("fall", [SceneKind.STAIRS_DOWN, PIT])
@pytest.mark.parametrize("verge_m", [0.8, 3.0])
def test_a_verge_that_was_waited_out_does_not_mask_a_fall_behind_it(worn, verge_m, fall):
    stroll = Stroll(ending_at(AT_M + verge_m, fall, ending_at(AT_M, SceneKind.SOFT_GROUND)), **worn)
    assert CueKind.NONE in kinds(stroll.to(AT_M - 1.2))
    stroll.stand(12)
    onward = stroll.to(AT_M + verge_m - 1.6)
    onward += stroll.go(0.3)
    assert onward[-1].cue.kind is CueKind.STOP and onward[-1].cue.reason in FALLS, story(onward)


@pytest.mark.parametrize(
    ("strip_m", "width_m", "fits"), [(0.3, 1.5, False), (1.0, 1.5, False), (1.0, 0.6, True)]
)
def test_the_ground_must_be_seen_across_the_wearers_whole_width(worn, strip_m, width_m, fits):
    """A slit in a hood shows only a strip."""
    stroll = Stroll(width_m=width_m, **worn)
    memory = stroll.core.guide.lookout.memory
    add = memory.add

    def add_strip(evidence):
        right_m = (memory.corner[0] + np.arange(CELLS)) * CELL_M - stroll.x_m
        evidence.visible[..., np.abs(right_m) > strip_m / 2] = 0
        add(evidence)

    memory.add = add_strip
    results = stroll.go(7)[40:]
    assert {(r.cue.kind, r.cue.reason) for r in results} == {
        (CueKind.NONE, None) if fits else (CueKind.NEUTRAL, Reason.UNSEEN)
    }


@pytest.mark.parametrize(("width_m", "fits"), [(0.6, True), (1.5, False)])
def test_a_gap_must_be_as_wide_as_the_wearer(worn, width_m, fits):
    stroll = Stroll(things=[Thing(x_m, AT_M, 5) for x_m in (-3.05, 3.05)], width_m=width_m, **worn)
    assert CueKind.NONE in kinds(stroll.to(NEAR_M))
    near = stroll.to(AT_M - 0.2)
    assert bool(kinds(near) & LEADS) == fits, story(near)


@pytest.mark.parametrize(
    ("fall", "has_parallax"),
    [(SceneKind.STAIRS_DOWN, True), (SceneKind.STAIRS_DOWN, False), (SceneKind.WATER, False), (PIT, True)],
)
def test_a_fall_is_named_as_one_and_cannot_be_quieted(worn, fall, has_parallax):
    results = assert_go_ends(Stroll(ending_at(AT_M, fall), has_parallax=has_parallax, **worn))
    stops = [result.cue for result in results if result.cue.kind is CueKind.STOP]
    assert stops and all(cue.reason in FALLS and not cue.can_be_quieted for cue in stops), story(results)


@pytest.mark.parametrize("fall", [SceneKind.STAIRS_DOWN, PIT])
def test_a_fall_is_still_known_after_a_long_wait_and_walking_on_brings_its_stop_back(worn, fall):
    stroll = Stroll(ending_at(AT_M, fall), **worn)
    assert CueKind.NONE in kinds(stroll.to(AT_M - 1.6))
    waiting = stroll.stand(15)[10:]
    assert {(r.cue.kind, r.cue.reason in FALLS, r.cue.quiet) for r in waiting} == {
        (CueKind.NEUTRAL, True, True)
    }
    onward = stroll.go(1)[2:]
    assert {(r.cue.kind, r.cue.reason in FALLS, r.cue.quiet) for r in onward} == {(CueKind.STOP, True, False)}


@pytest.mark.parametrize("fall", [SceneKind.STAIRS_DOWN, PIT])
def test_a_fall_that_a_person_hid_is_stopped_for_soon_after_it_shows(worn, fall):
    stroll = Stroll(ending_at(AT_M, fall), **worn | {"pitch_deg": -15.0})
    assert stroll.to(2.8)[-1].cue.kind is CueKind.NONE
    stroll.things = [person(0, stroll.z_m + 1.2 - SPEED_MPS * stroll.t_s, SPEED_MPS, 0.9)]
    hidden = stroll.to(AT_M - 2)
    stroll.things = []
    shown = stroll.go(0.7)
    assert not kinds(hidden[-5:] + shown) & GO
    assert (shown[-1].cue.kind, shown[-1].cue.reason in FALLS) == (CueKind.STOP, True), story(hidden + shown)


@pytest.mark.parametrize("beside", [SceneKind.SOFT_GROUND, SceneKind.WALL, SceneKind.FOOTWAY])
@pytest.mark.parametrize("stairs", [SceneKind.STAIRS_UP, SceneKind.STAIRS_DOWN])
def test_stairs_that_span_the_walk_give_no_steer_and_no_open_side(worn, stairs, beside):
    results = assert_go_ends(Stroll(ending_at(AT_M, stairs, pavement(1.2, beside)), **worn))
    assert CueKind.STEER not in kinds(results), story(results)
    assert {cue.direction_deg for cue in sounded(results, CueKind.STOP)} == {None}
    assert not [words for words in words_of(results, CueKind.NOTICE, CueKind.EDGE) if "Open" in words]


@pytest.mark.parametrize("seed", range(200, 230))
def test_no_go_near_a_thing_however_it_is_seen(seed):
    x_m, width_m, height_m, pitch_deg, roll_deg = (
        np.random.default_rng(seed).uniform((-0.15, 0.15, 0.5, -22, -15), (0.15, 2, 2.5, 2, 15)).tolist()
    )
    things = [Thing(x_m, AT_M, width_m, height_m)]
    assert_go_ends(
        Stroll(things=things, seed=seed, pitch_deg=pitch_deg, roll_deg=roll_deg, has_parallax=seed % 2)
    )


def test_a_walk_that_begins_facing_across_a_road_is_not_on_course_but_one_along_a_lane_is(seed):
    def road_until(far_m):
        return lambda x_m, z_m: np.where((z_m > 1) & (z_m < far_m), SceneKind.ROAD, SceneKind.FOOTWAY)

    across = Stroll(road_until(9), seed=seed, pitch_deg=-5.0).to(8)
    assert not kinds(across) & LEADS, story(across)
    assert Stroll(road_until(500), seed=seed, pitch_deg=-5.0).to(8)[-1].cue.kind is CueKind.NONE


@pytest.mark.parametrize("z_mps", [0.0, SPEED_MPS])
@pytest.mark.parametrize("width_m", [0.5, 1.5])
def test_there_is_no_go_close_behind_people_whose_feet_are_under_the_view(width_m, z_mps):
    stroll = Stroll(pitch_deg=0.0)
    assert stroll.go(5)[-1].cue.kind is CueKind.NONE
    stroll.things = [person(0, stroll.z_m + 2.2 - z_mps * stroll.t_s, z_mps, width_m)]
    results = stroll.go(1.6)
    assert not kinds(results[8:]) & GO and not (z_mps and CueKind.STOP in kinds(results)), story(results)


def test_a_thing_that_passed_for_paving_until_its_foot_left_the_view_is_not_walked_into(seed):
    stroll = Stroll(seed=seed, pitch_deg=0.0)
    stroll.to(AT_M - 4)
    stroll.things = [Thing(0, AT_M, 0.8, 0.9)]
    assert_go_ends(stroll)
