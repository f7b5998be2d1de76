import math

import numpy as np
import pytest

from footwise_tools.logs.events import HALT, CueFrame, EventFinder
from footwise_tools.logs.moves import DeadReckoning, NextMove, Track, sequels

FPS = 10
ON_COURSE = ("none", None)


def events_of(*script):
    """Each line is (seconds, cue, reason), and then the speed if the walker is not at 1.2 m/s."""
    finder, frame = EventFinder(), 0
    for serial, (length_s, cue, reason, *speed) in enumerate(script):
        for _ in range(round(length_s * FPS)):
            finder.add(CueFrame(frame / FPS, cue, serial, reason, None, None, speed[0] if speed else 1.2))
            frame += 1
    return [(one.kind, one.t_s, round(one.duration_s, 1), one.reasons) for one in finder.events()]


def test_a_doubt_is_one_spell_across_a_notice_and_keeps_only_its_own_reasons():
    assert events_of(
        (1, "unsure", "starting"),
        (2, *ON_COURSE),
        (1, "unsure", "no_path"),
        (0.3, "notice", "person"),
        (2, "unsure", "dark"),
        (2, "stop", "drop"),
        (1, "unsure", "dark"),
        (1, *ON_COURSE),
    ) == [
        ("unsure", 3.0, 3.0, ["dark", "no_path"]),
        ("notice", 4.0, 0.3, ["person"]),
        ("stop", 6.3, 2.0, ["drop"]),
        ("unsure", 8.3, 1.0, ["dark"]),
    ]


def test_notices_in_a_row_are_apart_and_a_start_that_never_ends_is_listed():
    found = events_of((9, "unsure", "starting"), (0.3, "notice", "road"), (0.3, "notice", "person"))
    assert [reasons for *_, reasons in found] == [["starting"], ["road"], ["person"]]


@pytest.mark.parametrize(
    ("script", "halts_s"),
    [
        ([(5, *ON_COURSE), (4, "neutral", None, 0.0)], [5.0]),
        ([(5, *ON_COURSE), (0.5, *ON_COURSE, 0.0), (3, *ON_COURSE)], []),
        ([(5, *ON_COURSE), (0.3, "notice", "road"), (1, *ON_COURSE), (4, "neutral", None, 0.0)], []),
        ([(5, "unsure", "dark"), (4, "unsure", "dark", 0.0)], []),
        ([(5, *ON_COURSE), (4, "unsure", "no_motion", None)], []),
    ],
    ids=["led on", "a stumble", "warned", "in doubt", "speed unknown"],
)
def test_a_halt_is_an_event_only_if_the_aid_had_led_the_walker_on(script, halts_s):
    assert [t_s for kind, t_s, *_ in events_of(*script) if kind == HALT] == halts_s


@pytest.mark.parametrize(
    ("after_s", "velocity_mps", "move"),
    [
        (0.5, (0, 0, 1.2), NextMove.STRAIGHT),
        (0.5, (0.4, 0, 1.1), NextMove.RIGHT),
        (0.5, (-0.4, 0, 1.1), NextMove.LEFT),
        (0.5, (0, 0.3, 0.8), NextMove.CLIMBED),
        (0.5, (0, 0, 0), NextMove.HALTED),
        (2.1, (0, 0, 0), NextMove.HALTED),  # they walked right up to the thing
    ],
)
def test_what_followed_a_warning_is_read_from_the_track(after_s, velocity_mps, move):
    t_s = np.arange(0, 10, 0.1)
    steps_m = np.where(t_s[:, None] < 4 + after_s, (0, 0, 1.2), velocity_mps) * 0.1
    assert sequels([Track(t_s, np.cumsum(steps_m, axis=0))], [4.0]) == [move]
    assert sequels([Track(t_s, np.cumsum(steps_m, axis=0))], [9.0, 11.0]) == [NextMove.UNKNOWN] * 2


def test_a_turn_of_the_head_is_no_turn_and_lost_tracking_is_unknown():
    reckoning = DeadReckoning()
    for t_s in np.arange(0, 30, 1 / 30).tolist():
        head_deg, head_dps = 30 * math.sin(t_s), 30 * math.cos(t_s)
        body_dps = 20.0 * (10 < t_s < 12)
        reckoning.add(t_s, head_dps + body_dps, -head_deg, None if 21 < t_s < 22 else 1.2)
    assert sequels(reckoning.tracks(), [3, 10, 20, 24]) == [
        NextMove.STRAIGHT,
        NextMove.RIGHT,
        NextMove.UNKNOWN,
        NextMove.STRAIGHT,
    ]
