"""A stop says what it is for. Halting ends it, and walking on is consent."""

import numpy as np
import pytest

from footwise.cues import FALLS, CueKind, Mode, Reason, State
from footwise.guidance.arbiter import HEARD_S, Arbiter, Call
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
    sign,
    sounded,
    story,
    wall,
)

AT_M = 10.0
GRAVE = {
    "Stairs down": {"ground": ending_at(AT_M, SceneKind.STAIRS_DOWN)},
    "Water": {"ground": ending_at(AT_M, SceneKind.WATER)},
    "Drop": {"ground": ending_at(AT_M, PIT)},
    "Road": {"ground": ending_at(AT_M, SceneKind.ROAD)},
    "Crossing": {"ground": ending_at(AT_M, SceneKind.CROSSING)},
    "Head height": {"things": [sign(AT_M, width_m=20)]},
}


def stopped(stroll, speed_mps=SPEED_MPS):
    """Walks on until a stop begins, and returns its first cue."""
    results = []
    while not results or results[-1].cue.kind is not CueKind.STOP:
        results += stroll.go(0.1, speed_mps)
        assert stroll.z_m < AT_M, story(results)
    assert CueKind.NONE in kinds(results)
    return results[-1].cue


def dead_end(*things, **options):
    """A passage too narrow to pass anything in."""
    sides = [Thing(x_m, -5, 1, kind=SceneKind.WALL, depth_m=40) for x_m in (-1.1, 1.1)]
    return Stroll(things=[*sides, *things], **options)


@pytest.mark.parametrize("speed_mps", [0.8, 1.2, 1.8])
@pytest.mark.parametrize("word", GRAVE)
def test_a_fall_a_road_or_head_height_is_stopped_for_about_two_seconds_ahead_with_its_word(word, speed_mps):
    stroll = Stroll(**GRAVE[word])
    cue = stopped(stroll, speed_mps)
    assert (cue.words, cue.direction_deg, cue.hazard_deg) == (word, None, pytest.approx(0, abs=5))
    assert 1.8 * speed_mps < AT_M - stroll.z_m < 3.2 * max(speed_mps, 1)


@pytest.mark.parametrize("word", GRAVE)
def test_halting_ends_a_stop_and_neither_waiting_nor_listening_gives_go(word):
    stroll = Stroll(**GRAVE[word])
    stopped(stroll)
    stroll.go(0.5)
    results = stroll.stand(3)[5:]
    for stroll.head_deg in (35, -70, 0):
        results += stroll.stand(2)
    assert not kinds(results) & {*GO, CueKind.STOP, CueKind.STEER, CueKind.UNSURE}, story(results)
    assert results[-1].cue.quiet == (word in ("Stairs down", "Water", "Drop"))  # the reminder of a fall


@pytest.mark.parametrize("word", GRAVE)
def test_walking_on_is_consent_after_one_more_stop_for_a_fall_or_head_height(word):
    stroll = Stroll(**GRAVE[word])
    stopped(stroll)
    stroll.stand(3)
    onward = stroll.to(AT_M - 0.3, 0.8)
    again = [(cue.words, cue.quiet) for cue in sounded(onward, CueKind.STOP)]
    assert again == [(word, False)] * (word not in ("Road", "Crossing")), story(onward)
    assert onward[-1].cue.kind is CueKind.NEUTRAL and not kinds(onward) & GO


def test_consent_to_one_fall_is_not_consent_to_the_next():
    def ground(x_m, z_m):
        return np.where((np.abs(z_m - 11) < 1) | (z_m > 20), SceneKind.STAIRS_DOWN, SceneKind.FOOTWAY)

    stroll = Stroll(ground)
    stopped(stroll)
    stroll.stand(2)
    assert stroll.to(15.5)[-1].cue.kind is CueKind.NONE
    assert stroll.to(18)[-1].cue.kind is CueKind.STOP


@pytest.mark.parametrize(("speed_mps", "stops"), [(SPEED_MPS, 1), (0.4, 0)])
def test_what_a_cane_would_find_is_stopped_for_only_at_pace_and_about_a_second_away(speed_mps, stops):
    stroll = dead_end(wall(AT_M, SceneKind.DOOR))
    assert CueKind.STOP not in kinds(stroll.to(AT_M - 1.9))
    near = stroll.to(AT_M - 0.8, speed_mps)
    assert [cue.words for cue in sounded(near, CueKind.STOP)] == ["Door"] * stops
    assert CueKind.STOP not in kinds(stroll.stand(2)[8:] + stroll.to(AT_M - 0.1, speed_mps))


def test_clear_sounds_once_when_the_thing_has_been_seen_to_go_and_not_while_it_is_hidden():
    stroll = dead_end(barrier := Thing(0, AT_M, 1.2, 1.0), pitch_deg=-22.0)
    stopped(stroll)
    stroll.pitch_deg = -15.0
    waiting = stroll.stand(3)
    stroll.things.append(passer_by := person(0, stroll.z_m + 0.7, width_m=1.2))
    stroll.things.remove(barrier)
    assert not kinds(waiting + stroll.stand(6)) & GO
    stroll.things.remove(passer_by)
    results = []
    for stroll.pitch_deg in (-45.0, -30.0, -15.0):
        results += stroll.stand(3)
    assert len(sounded(results, CueKind.CLEAR)) == 1, story(results)
    assert stroll.go(1)[-1].cue.kind is CueKind.NONE


def test_a_stop_outlasts_the_picture():
    stroll = Stroll(**GRAVE["Stairs down"])
    assert stroll.to(6)[-1].cue.kind is CueKind.NONE
    stroll.problem = Reason.COVERED
    results = stroll.to(8.2)
    assert (results[0].cue.kind, results[0].state) == (CueKind.UNSURE, State.UNSURE)
    assert results[-1].cue.kind is CueKind.STOP


def test_slowing_down_does_not_bring_back_go_before_a_fall():
    stroll = Stroll(ending_at(20, SceneKind.STAIRS_DOWN))
    assert CueKind.NONE in kinds(stroll.to(16.4, 1.6))
    assert not kinds(stroll.go(1.5, 0.6)) & GO


def test_a_runner_is_stopped_too():
    stroll = Stroll(ending_at(20, SceneKind.STAIRS_DOWN))
    assert stroll.to(15.5, 3.0)[-1].cue.kind is CueKind.STOP


@pytest.mark.parametrize(
    ("mode", "beyond", "stops"),
    [
        (Mode.CROSSING, SceneKind.CROSSING, False),
        (Mode.CROSSING, SceneKind.ROAD, False),
        (Mode.CROSSING, PIT, True),
        (Mode.HAZARDS, SceneKind.SOFT_GROUND, False),
        (Mode.HAZARDS, SceneKind.CROSSING, True),
        (Mode.HAZARDS, SceneKind.STAIRS_DOWN, True),
    ],
)
def test_a_mode_passes_over_what_its_wearer_expects_but_never_over_a_fall(mode, beyond, stops):
    assert (CueKind.STOP in kinds(Stroll(ending_at(7, beyond), mode=mode).to(7))) == stops


def test_hazards_only_mode_never_stops_more_than_walk_mode_and_gives_no_direction():
    counts = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        ground = ending_at(
            14, rng.choice([*SceneKind][:7]), pavement(rng.uniform(0.7, 2), rng.choice([1, 6, 10]))
        )
        things = [Thing(*rng.uniform((-1.5, 5, 0.2, 0.6), (1.5, 13, 1.2, 2.5))) for _ in range(3)]
        bearing_deg = rng.normal(0, 4)
        walk, hazards = (
            Stroll(ground, things, seed, mode=mode, bearing_deg=bearing_deg).to(13.5)
            for mode in (Mode.WALK, Mode.HAZARDS)
        )
        counts.append([sum(r.cue.kind is CueKind.STOP for r in results) for results in (walk, hazards)])
        assert counts[-1][1] <= counts[-1][0], (seed, story(walk), story(hazards))
        assert not kinds(hazards) & {CueKind.NONE, CueKind.STEER}
        assert {cue.direction_deg for cue in sounded(hazards, CueKind.STOP)} <= {None}
    assert 0 < np.sum(counts, axis=0)[1] < 0.3 * 12 * len(hazards)


@pytest.mark.parametrize(
    ("word", "is_quieted"), [("Crossing", True), ("Stairs down", False), ("Drop", False)]
)
def test_a_press_quiets_a_stop_unless_it_is_for_a_fall(word, is_quieted):
    stroll = Stroll(**GRAVE[word])
    stopped(stroll)
    assert not any(result.cue.quiet for result in stroll.go(HEARD_S))
    after = stroll.go(0.4, acknowledges=True)
    assert {(result.cue.kind, result.cue.quiet) for result in after} == {(CueKind.STOP, is_quieted)}


ROAD = Call(CueKind.STOP, reason=Reason.ROAD, words="Road")


def test_a_press_that_began_before_the_stop_does_not_quiet_it():
    arbiter = Arbiter()
    arbiter.choose([ROAD], 0.0, 0.0)
    assert not arbiter.choose([ROAD], HEARD_S / 2, 0.0, acknowledges=True).quiet
    assert not arbiter.choose([ROAD], HEARD_S * 2, 0.0).quiet


@pytest.mark.parametrize(
    "later",
    [
        [Call(CueKind.STOP, reason=FALLS[0], words="Drop")],
        [Call(CueKind.STOP, reason=Reason.HEAD_HEIGHT, words="Head height")],
        [Call(CueKind.NEUTRAL), ROAD],
    ],
    ids=["a fall", "head height", "the same again"],
)
def test_quieting_one_stop_leaves_the_next_in_full(later):
    arbiter = Arbiter()
    arbiter.choose([ROAD], 0.0, 0.0)
    assert arbiter.choose([ROAD], 2.0, 0.0, acknowledges=True).quiet
    cues = [arbiter.choose([call], 3.0 + number, 0.0) for number, call in enumerate(later)]
    assert (cues[-1].kind, cues[-1].quiet) == (CueKind.STOP, False)


def test_a_roads_edge_is_still_known_after_lost_tracking():
    stroll = Stroll(ending_at(10, SceneKind.ROAD))
    stroll.to(6)
    stroll.lose_track()
    stroll.problem = Reason.DAZZLED  # so that only memory can tell of it
    warnings = sounded(stroll.to(8.5), CueKind.NOTICE, CueKind.STOP)
    assert Reason.ROAD in {cue.reason for cue in warnings}
