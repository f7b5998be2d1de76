from pathlib import Path

import numpy as np
import pytest

from footwise_tools.walks.clips import Clip
from footwise_tools.walks.drawn import Encounter, response, score_drawn
from footwise_tools.walks.hindsight import foresee, score_hindsight
from footwise_tools.walks.scores import score
from footwise_tools.walks.spans import Span
from footwise_tools.walks.survey.trail import Trail
from footwise_tools.walks.trace import Trace
from tests.tools.walks.street import CAMERA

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


def test_a_frame_counts_for_as_long_as_it_lasted():
    trace = said((4, "stop"), t_s=np.array([2, 3, 4, 4.1, 4.2, 4.3, 4.4, 4.5]))
    assert scored(trace, (0, 4.5, "busy")).shares["busy"].cues["stop"] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("changes", "warned", "reached"),
    [
        ([(5, "stop")], 1, 0),
        ([(5, "edge"), (5.3, "steer")], 1, 0),
        ([(2.8, "notice"), (3.05, "unsure")], 1, 0),
        ([(2.5, "notice"), (2.95, "unsure")], 0, 0),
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
