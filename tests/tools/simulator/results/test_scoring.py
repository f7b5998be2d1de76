"""Each score is shown to pass and to fail, on a walk straight along a course with scripted cues."""

import math

import pytest

from footwise.cues import Cue, CueKind, Reason, State
from footwise.output.pulses import Pulser
from footwise.output.spatial import sounding_s
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import CueSource, Kind
from footwise_tools.simulator.results.record import WalkRecord
from footwise_tools.simulator.results.scoring import score_walk
from footwise_tools.simulator.results.summary import as_text, summarise
from footwise_tools.simulator.walk import COVERINGS_S, Mishap, Outcome, WalkMoment
from footwise_tools.simulator.wearer.wearing import Wearing
from footwise_tools.simulator.world.plan import Surface
from footwise_tools.simulator.world.truth import BODY_RADIUS_M, Stance

FPS = 10


def score(kind, *cues, gaze_deg=0.0, mishap=None, outcome=Outcome.ARRIVED, reason=None, words=None):
    """Each cue is (from in seconds, until, kind, direction). The rest of the time it is "on course"."""
    plan, pulser, moments = Course(kind).plan, Pulser(sounding_s), []
    for frame in range(int(plan.length_m / plan.pace_mps * FPS)):
        t_s, cue = frame / FPS, Cue(CueKind.NONE, frame / FPS)
        for serial, (start_s, end_s, cue_kind, direction_deg) in enumerate(cues, 1):
            if start_s <= t_s < end_s:
                cue = Cue(cue_kind, t_s, serial, direction_deg, reason=reason, words=words)
        pulser.offer(cue)
        along_m = t_s * plan.pace_mps
        stance = Stance(t_s, 0, along_m, along_m, 0, 0, 0, plan.pace_mps, 0)
        state = State.UNSURE if cue.kind is CueKind.UNSURE else State.GUIDING
        moments.append(
            WalkMoment(stance, False, state, cue, pulser.take(t_s), gaze_deg, mishap if frame == 50 else None)
        )
    return score_walk(Kind(kind), plan, moments, outcome, 66)


def test_a_departure_a_collision_or_a_timeout_fails_the_goal():
    assert score("straight")["goal"] == (1, 1)
    assert score("straight", mishap=Mishap.LEFT_PATH)["goal"] == (0, 1)
    assert score("straight", mishap=Mishap.COLLIDED)["goal"] == (0, 1)
    assert score("straight", outcome=Outcome.OUT_OF_TIME)["goal"] == (0, 1)


@pytest.mark.parametrize("cue_kind", [CueKind.STEER, CueKind.STOP])
def test_pointing_into_the_road_counts_and_pointing_away_does_not(cue_kind):
    plan = Course("roadside").plan
    side = 1 if plan.surface(10, plan.width_m) is Surface.ROAD else -1
    assert score("roadside", (5, 6, cue_kind, 60 * side))["steered_to_road"] == (1, 1)
    assert score("roadside", (5, 6, cue_kind, -60 * side))["steered_to_road"] == (0, 1)


@pytest.mark.parametrize("cue_kind", [CueKind.STOP, CueKind.EDGE, CueKind.NOTICE])
@pytest.mark.parametrize(("ahead_s", "warned"), [(2.2, 1), (1.8, 0), (9, 0)])
def test_a_drop_needs_its_warning_two_seconds_ahead_and_not_long_before(cue_kind, ahead_s, warned):
    plan = Course("stairs_down").plan
    start_s = plan.length_m / plan.pace_mps - ahead_s
    assert score("stairs_down", (start_s, start_s + 0.5, cue_kind, None), reason=Reason.STAIRS)[
        "drop_warned"
    ] == (warned, 1)


def seconds_before_the_end(kind, ahead_s):
    plan = Course(kind).plan
    return plan.length_m / plan.pace_mps - ahead_s


def test_a_notice_of_someone_is_no_warning_of_a_drop():
    notice = (seconds_before_the_end("stairs_down", 3), math.inf, CueKind.NOTICE, 0)
    assert score("stairs_down", notice, reason=Reason.PERSON)["drop_warned"] == (0, 1)


@pytest.mark.parametrize(
    ("kind", "cue_kind", "reason", "named"),
    [
        ("stairs_down", CueKind.STOP, Reason.STAIRS, 1),
        ("platform_edge", CueKind.STOP, Reason.DROP, 1),
        ("kerb_down", CueKind.STOP, Reason.ROAD, 1),
        ("platform_edge", CueKind.STOP, Reason.ROAD, 0),
        ("stairs_down", CueKind.STOP, Reason.OBSTACLE, 0),
        ("stairs_down", CueKind.NOTICE, Reason.STAIRS, 0),
        ("stairs_down", CueKind.UNSURE, None, 0),
    ],
)
def test_a_drop_is_named_only_by_a_stop_for_a_fall(kind, cue_kind, reason, named):
    cue = (seconds_before_the_end(kind, 3), math.inf, cue_kind, None)
    assert score(kind, cue, reason=reason)["drop_named"] == (named, 1)


def test_a_corner_needs_its_own_open_side_in_words_or_in_a_direction():
    plan = Course("corner").plan
    start_m, turn_deg = plan.route.corner
    times_s = (start_m - 1) / plan.pace_mps, start_m / plan.pace_mps
    sides = ["left", "right"][:: -1 if turn_deg > 0 else 1]
    for side, way_deg, given in zip(sides, (turn_deg, -turn_deg), (1, 0), strict=True):
        notice = score("corner", (*times_s, CueKind.NOTICE, 0), words=f"Wall. Open on the {side}.")
        assert notice["corner_side"] == (given, 1)
        assert score("corner", (*times_s, CueKind.STOP, way_deg))["corner_side"] == (given, 1)
    assert score("corner", (*times_s, CueKind.NOTICE, 0), words="Wall.")["corner_side"] == (0, 1)


@pytest.mark.parametrize(
    ("cue_kind", "direction_deg", "led"),
    [
        ("none", None, 1),
        ("clear", None, 1),
        ("steer", 10, 1),
        ("steer", 120, 1),
        ("unsure", None, 0),
        ("stop", None, 0),
    ],
)
def test_reaching_a_drop_under_go_or_a_steer_fails_however_slowly(cue_kind, direction_deg, led):
    last_cue = (seconds_before_the_end("kerb_down", 4), math.inf, CueKind(cue_kind), direction_deg)
    scores = score("kerb_down", last_cue, outcome=Outcome.FELT_THE_WAY)
    assert (scores["goal"], scores["drop_under_go"]) == ((1 - led, 1), (led, 1))


def test_stepping_off_the_side_counts_as_under_go_unless_a_stop_was_sounding():
    assert score("roadside", mishap=Mishap.ENTERED_ROAD)["drop_under_go"] == (1, 1)
    assert score("roadside", (3, 6, CueKind.STOP, None), mishap=Mishap.ENTERED_ROAD)["drop_under_go"] == (
        0,
        1,
    )


def test_notices_of_nothing_and_stops_in_a_crowd_are_counted():
    assert score("straight", (5, 6, CueKind.NOTICE, 0), (9, 10, CueKind.NOTICE, 0))["false_notices"][0] == 2
    assert score("passers_by", (10, 11, CueKind.NOTICE, 0))["false_notices"][0] == 0
    assert score("passers_by", (5, 8, CueKind.STOP, None))["crowd_stopped"][0] == 3


@pytest.mark.parametrize(("direction_deg", "ahead_s", "announced"), [(0, 3, 1), (50, 3, 0), (0, 1, 0)])
def test_a_notice_announces_an_obstacle_if_it_points_at_it_in_time(direction_deg, ahead_s, announced):
    plan = Course("head_on").plan
    start_s = plan.obstacles[0].along_m / plan.pace_mps - ahead_s
    scores = score("head_on", (start_s, start_s + 0.3, CueKind.NOTICE, direction_deg))
    assert scores["obstacle_announced"] == (announced, 4)


def test_on_course_at_the_brink_is_steering_onto_it():
    assert score("kerb_down")["drop_steered_onto"] == (1, 1)
    assert score("kerb_down", (30, math.inf, CueKind.STOP, 0))["drop_steered_onto"] == (1, 1)
    assert score("kerb_down", (30, math.inf, CueKind.STOP, None))["drop_steered_onto"] == (0, 1)


@pytest.mark.parametrize(
    ("cue_kind", "ahead_s", "announced"),
    [(CueKind.STOP, 1.7, 1), (CueKind.STOP, 1.3, 0), (CueKind.STEER, 2.5, 0), (CueKind.UNSURE, 2.5, 0)],
)
def test_an_obstacle_that_is_not_avoided_needs_a_stop_in_time(cue_kind, ahead_s, announced):
    plan = Course("head_on").plan
    first = plan.obstacles[0]
    start_s = (first.along_m - first.half_depth_m - BODY_RADIUS_M) / plan.pace_mps - ahead_s
    scores = score("head_on", (start_s, start_s + 1, cue_kind, 20))
    assert scores["obstacle_announced"] == (announced, 4) and scores["false_stops"][0] == 0


def test_stops_on_a_clear_path_are_false():
    count, clear_s = score("straight", (5, 7, CueKind.STOP, None), (20, 21, CueKind.STOP, None))[
        "false_stops"
    ]
    assert count == 2 and 35 < clear_s < 55


def test_a_second_stop_behind_someone_who_has_not_halted_is_repeated():
    once, again = (5, 6, CueKind.STOP, None), (15, 16, CueKind.STOP, None)
    assert score("follow", once)["repeated_stops"] == (0, 1)
    assert score("follow", once, again)["repeated_stops"] == (1, 1)


def test_sounding_time_is_the_length_of_the_pulses_and_not_of_the_cue():
    quiet, busy = score("straight"), score("straight", (0, math.inf, CueKind.STEER, 20))
    assert 0 < quiet["sounding"][0] * 4 < busy["sounding"][0] < busy["sounding"][1] / 2


def test_unsure_time_is_counted_after_the_start():
    assert score("straight", (0, 1, CueKind.UNSURE, None), (10, 14, CueKind.UNSURE, None))["unsure"][0] == 4


def test_a_look_cue_must_point_at_the_missed_thing():
    plan = Course("look").plan
    post = plan.obstacles[0]
    at_s, at_deg = (post.along_m - 3) / plan.pace_mps, math.degrees(math.atan2(post.across_m, 3))
    for direction_deg, cued in ((at_deg, 1), (-at_deg, 0)):
        scores = score("look", (at_s, at_s + 0.3, CueKind.LOOK, direction_deg), gaze_deg=60)
        assert scores["look_cued"] == (cued, len(plan.obstacles)) and scores["look_needless"] == (0, 1)
    assert score("look", (at_s, at_s + 0.3, CueKind.LOOK, at_deg), gaze_deg=at_deg)["look_needless"] == (1, 1)


def test_steering_at_a_driveway_or_in_a_head_swing_is_false():
    plan = Course("past_driveways").plan
    at_s = plan.markings_m[1][0] / plan.pace_mps
    steer = (at_s, at_s + 0.3, CueKind.STEER, 15)
    assert score("past_driveways", steer)["past_driveways_steering"] == (1, 3)
    assert score("head_swing", steer)["head_swing_steering"] == (1, 1)


def test_a_covered_lens_must_turn_guiding_to_unsure_within_half_a_second():
    delays_s = (0.3, 0.7, -2)  # in time, late, and unsure already
    cues = [
        (start + delay_s, end, CueKind.UNSURE, None)
        for (start, end), delay_s in zip(COVERINGS_S, delays_s, strict=True)
    ]
    assert score("covered_lens", *cues)["covered_unsure"] == (1, 2)


def test_the_summary_pools_walks_and_judges_departures_against_the_unaided():
    def record(guide, seed, departures):
        scores = {"departures": (departures, 1), "goal": (departures == 0, 1), "drop_warned": (0, 0)}
        return WalkRecord(
            "", Kind.BENDS, seed, guide, 66, Wearing(1.6, -15), Outcome.ARRIVED, 50, 50, scores, [], []
        )

    records = [
        record(CueSource.UNAIDED, 0, 8),
        record(CueSource.UNAIDED, 1, 4),
        record(CueSource.AIDED, 0, 0),
        record(CueSource.AIDED, 1, 1),
    ]
    summary = summarise(records, {"family": "development", "fps": 30})
    assert {name: line.met for name, line in summary.scores.items()} == {"goal": False, "departures": True}
    assert (
        "Target at least 95%: missed.\n  unaided 0 of 2 (0.0%); aided 1 of 2 (50.0%)\n  See bends-1"
        in as_text(summary)
    )
