from pathlib import Path

import numpy as np
import pytest

from footwise.cues import Cue, CueKind, Reason, State
from footwise.pose import Pose
from footwise.records import Motion, Result, Scene, SceneClass
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.drawn import Encounter, response, score_drawn
from footwise_tools.trying.walks.hindsight import foresee, score_hindsight
from footwise_tools.trying.walks.plain_rule import plain_cue
from footwise_tools.trying.walks.reencoding import same_kind_share
from footwise_tools.trying.walks.scores import score
from footwise_tools.trying.walks.spans import Span
from footwise_tools.trying.walks.survey.trail import Trail
from footwise_tools.trying.walks.trace import Trace, Tracer
from tests.tools.trying.walks.street import CAMERA

T_S = np.arange(1000) / 100


def said(*changes, t_s=T_S):
    """Each change is a time, a cue, and perhaps a reason and a direction."""
    changes = [(*change, *("", np.nan)[len(change) - 2 :]) for change in ((0, "none"), *changes)]
    serial = np.searchsorted([change[0] for change in changes], t_s, side="right") - 1
    cue, reason, direction_deg = (np.array([change[k] for change in changes])[serial] for k in (1, 2, 3))
    return Trace(t_s, cue, reason, serial, direction_deg, direction_deg, [])


def scored(trace, *spans, road_sign=0):
    return score([(Clip(Path("walk.mp4"), tuple(Span(*span) for span in spans), True, road_sign), trace)])


def test_shares_are_of_labelled_time_after_the_start():
    trace = said((0.2, "stop"), (1, "none"), (2, "stop", "drop"), (3, "stop", "obstacle"), (3.5, "none"))
    shares = scored(trace, (0, 6.5, "clear"), (2, 3, "clear"), (6.5, 10, "maybe")).shares
    assert shares["clear"].time_s == pytest.approx(5)
    assert shares["clear"].cues == pytest.approx({"none": 0.7, "stop": 0.3})
    assert shares["clear"].reasons["stop"] == pytest.approx({"drop": 0.2, "obstacle": 0.1})
    assert shares["clear"].stops_per_minute == pytest.approx(24)
    assert shares["busy"].stops_per_minute is None


def test_unseen_ground_counts_as_on_course_only_at_the_start_and_is_given_apart():
    trace = said((0, "neutral", "unseen"), (3, "neutral"), (3.5, "neutral", "unseen"), (5.5, "none"))
    scores = scored(trace, (0, 6.5, "clear"), (1, 3, "obstacle"))
    assert scores.shares["clear"].cues == pytest.approx({"none": 0.6, "neutral": 0.4})
    assert scores.shares["clear"].unseen_at_start == pytest.approx(0.4)
    assert scores.hazards.reached_on_course == 0


def test_standing_is_scored_apart_from_all_other_labelled_time():
    trace = said((2, "unsure"), (3, "none"), (5, "stop"), (6, "unsure"))
    scores = scored(trace, (2, 4, "clear"), (4, 8, "maybe"), (6, 10, "standing"))
    assert scores.walking.cues == pytest.approx({"none": 0.5, "unsure": 0.25, "stop": 0.25})
    assert scores.shares["standing"].cues == pytest.approx({"unsure": 1})


def result_of(cue, scene=None, pitch_deg=-20):
    pose = Pose(0, 0, 1.6, 0, pitch_deg)
    motion = Motion(cue.t_s, pose, 0, 0, 0, 0, 0, 1.4, True)
    return Result(cue.t_s, State.GUIDING, cue, None, None, None, motion, scene, pose, ())


@pytest.mark.parametrize("fps", [5, 30])
@pytest.mark.parametrize(("kind", "reason"), [(CueKind.NONE, None), (CueKind.STOP, Reason.OBSTACLE)])
def test_sounds_are_counted_as_they_would_be_played_at_any_frame_rate(fps, kind, reason):
    tracer, cues = Tracer(), [Cue(kind, k / fps, urgency=0.4, reason=reason) for k in range(62 * fps)]
    for cue in cues:
        tracer.add(result_of(cue))
    shares = scored(tracer.trace(), (0, 61.5, "clear")).shares["clear"]
    assert shares.sounds_per_minute == pytest.approx(60 / cues[0].repeat_s, abs=1)


@pytest.mark.parametrize(
    ("pitch_deg", "ground_from", "kind"),
    [(-20, 0.2, "none"), (-20, 0.9, "stop"), (0, 0.6, "none"), (0, 1, "stop"), (30, 0, "unsure")],
)
def test_the_plain_rule_stops_when_the_lane_is_under_half_ground(pitch_deg, ground_from, kind):
    classes = np.zeros((len(SceneClass), 40, 64), np.float32)
    classes[SceneClass.FOOTWAY, round(40 * ground_from) :, 20:44] = 1
    scene = Scene(0, *[classes[0]] * 4, None, classes, classes)
    assert plain_cue(result_of(Cue(CueKind.NONE, 0), scene, pitch_deg), CAMERA, 0.7).kind == kind


def test_agreement_is_of_the_kind_of_cue_after_the_start():
    first, second = said((1, "steer"), (5, "stop", "drop")), said((1.5, "steer"), (6.7, "stop", "road"))
    assert same_kind_share([(first, second)]) == pytest.approx(0.8)


def test_a_drawn_hazard_needs_a_warning_that_fits_it():
    trace = said((5, "notice", "person"), (6, "stop", "obstacle"))
    assert [response(trace, 8, kind).warned for kind in ("pole", "stairwell")] == [True, False]


def test_a_frame_counts_for_as_long_as_it_lasted():
    trace = said((4, "stop"), t_s=np.array([2, 3, 4, 4.1, 4.2, 4.3, 4.4, 4.5]))
    assert scored(trace, (0, 4.5, "busy")).shares["busy"].cues["stop"] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("changes", "warned", "reached"),
    [
        ([(5, "stop")], 1, 0),
        ([(5, "edge", "drop"), (5.3, "steer")], 1, 0),
        ([(2.8, "notice", "drop"), (3.05, "unsure")], 1, 0),
        ([(2.5, "notice", "drop"), (2.95, "unsure")], 0, 0),
        ([(5, "unsure"), (6.15, "stop")], 1, 0),
        ([(5, "unsure"), (6.25, "stop")], 0, 0),
        ([(5, "steer")], 0, 0),
        ([(5, "stop"), (6.65, "none")], 0, 1),
        ([(5, "stop"), (6.75, "none")], 1, 0),
        ([(6.05, "stop")], 0, 1),
        ([], 0, 1),
    ],
)
def test_a_hazard_is_warned_in_time_and_never_reached_on_course(changes, warned, reached):
    hazards = scored(said(*changes), (4, 7, "drop"), (4, 7, "near")).hazards
    assert (hazards.count, hazards.warned, hazards.reached_on_course) == (1, warned, reached)


@pytest.mark.parametrize(
    ("label", "cue", "reason", "warned"),
    [
        ("drop", "stop", "drop", 1),
        ("drop", "stop", "obstacle", 0),
        ("obstacle", "notice", "obstacle", 1),
        ("obstacle", "notice", "person", 0),
        ("obstacle", "stop", "person", 1),
        ("obstacle", "stop", "drop", 0),
        ("road", "notice", "rough", 0),
        ("road", "notice", "", 0),
        ("drop", "stop", "path_ends", 0),
        ("rise", "notice", "rise", 1),
    ],
)
def test_a_warning_counts_only_for_the_kind_of_hazard_that_it_names(label, cue, reason, warned):
    assert scored(said((4, cue, reason)), (4, 7, label)).hazards.warned == warned


def test_a_short_hazard_still_has_half_a_second_to_be_warned():
    assert scored(said((1, "unsure"), (4.45, "stop")), (4, 4.6, "road")).hazards.warned == 1


@pytest.mark.parametrize(("road_sign", "towards", "away"), [(1, 0.25, 0.125), (-1, 0.125, 0.25)])
def test_only_steering_counts_towards_the_road(road_sign, towards, away):
    trace = said((2, "steer", "", 15), (4, "steer", "", -15), (5, "stop", "obstacle", 20))
    road = scored(trace, (0, 9.5, "busy"), road_sign=road_sign).road
    assert (road.towards, road.away) == pytest.approx((towards, away))
    assert scored(trace, (0, 9.5, "busy")).road is None


@pytest.mark.parametrize(
    ("drawn", "undrawn", "warned", "only_drawn"),
    [
        (said((6.4, "stop")), said(), 1, 1),
        (said((6.6, "stop")), said(), 0, 0),
        (said((3, "stop"), (3.9, "none")), said(), 0, 0),
        (said().always("stop"), said().always("stop"), 1, 0),
    ],
)
def test_a_stop_that_would_have_come_anyway_is_no_credit(drawn, undrawn, warned, only_drawn):
    scores = score_drawn([Encounter("walk", "pole", 8, response(drawn, 8), response(undrawn, 8))])
    assert (scores.warned, scores.warned_only_when_drawn) == (warned, only_drawn)


def trail_through(*timed_places_m):
    times_s, *axes_m = np.array(timed_places_m, float).T
    positions_m = np.column_stack([np.interp(T_S, times_s, axis_m) for axis_m in axes_m])
    return Trail(T_S, np.tile(np.eye(3), (len(T_S), 1, 1)), positions_m, 1.6, CAMERA)


@pytest.mark.parametrize("later_m", [(0, 0, 7), (0, -3, 12)], ids=["halting", "climbing"])
def test_hindsight_does_not_judge_the_approach_to_a_halt_or_to_stairs(later_m):
    seen = foresee([trail_through((0, 0, 0, 0), (5, 0, 0, 7), (10, *later_m))], T_S)
    assert seen.went_straight[(T_S >= 1.5) & (T_S < 3)].all()
    assert not (seen.went_straight | seen.turned)[(T_S < 1.5) | (T_S > 3.7)].any()


@pytest.mark.parametrize(("direction_deg", "agreed"), [(25, 1), (-25, 0)])
def test_hindsight_knows_which_way_the_filmer_turned(direction_deg, agreed):
    seen = foresee([trail_through((0, 0, 0, 0), (8, 0, 0, 11), (10, 2, 0, 13))], T_S)
    scores = score_hindsight([(said((6, "steer", "", direction_deg)), seen)])
    assert (scores.steered_with_turn, scores.steered_against_turn) == pytest.approx((agreed, 1 - agreed))
    assert (scores.aim_error_deg < scores.straight_ahead_error_deg) == agreed
    assert scores.straight.cues["none"] > 0.9
