from itertools import pairwise

import pytest

from footwise.cues import CUE_LIFETIME_S, Cue, CueKind, Reason
from footwise.output.pulses import Pulser
from footwise.output.signals import Signal, signal_of
from footwise.output.spatial import sounding_s


def played(cue_at, seconds):
    """Times and signals, with a cue at 30 frames a second wherever `cue_at` gives one."""
    pulser, pulses = Pulser(sounding_s), []
    for step in range(round(seconds * 300)):
        if step % 10 == 0 and (cue := cue_at(step / 300)):
            pulser.offer(cue)
        if pulse := pulser.take(step / 300):
            pulses.append((step / 300, pulse.signal))
    return pulses


def test_every_kind_of_cue_has_a_signal_of_its_own():
    assert len({signal_of(Cue(kind, 0)) for kind in CueKind}) == len(CueKind)


@pytest.mark.parametrize(
    ("kind", "urgency", "every_s"),
    [
        ("none", 0, 3),
        ("steer", 0, 0.6),
        ("steer", 1, 0.2),
        ("stop", 0, 1.2),
        ("stop", 1, 0.4),
        ("fault", 0, 1),
    ],
)
def test_pulses_keep_the_time_that_the_rules_give(kind, urgency, every_s):
    times_s = [t_s for t_s, _ in played(lambda t_s: Cue(CueKind(kind), t_s, 0, 20.0, urgency), 7)]
    assert times_s[0] == 0
    assert len(times_s) >= 3
    assert all(later - sooner == pytest.approx(every_s, abs=0.005) for sooner, later in pairwise(times_s))


def test_a_cue_that_is_not_renewed_stops_playing():
    pulses = played(lambda t_s: t_s <= 1 and Cue(CueKind.STEER, t_s, 0, 20.0, 1.0), 5)
    assert 1 < pulses[-1][0] < 1 + CUE_LIFETIME_S


@pytest.mark.parametrize("kind", [CueKind.NOTICE, CueKind.EDGE, CueKind.LOOK, CueKind.CLEAR])
def test_a_once_only_cue_plays_once_for_each_serial(kind):
    assert [t_s for t_s, _ in played(lambda t_s: Cue(kind, t_s, int(t_s >= 2)), 5)] == [0, 2]


def test_a_stop_does_not_wait_for_another_pulse_to_end():
    pulses = played(lambda t_s: Cue(CueKind.UNSURE if t_s < 0.1 else CueKind.STOP, t_s), 1)
    assert pulses == [(0, Signal.UNSURE), (0.1, Signal.STOP)]


def test_unsure_is_said_once_and_then_ticks():
    signals = [signal for _, signal in played(lambda t_s: Cue(CueKind.UNSURE, t_s), 5)]
    assert signals == [Signal.UNSURE] + [Signal.STILL_UNSURE] * 3


def test_doubt_that_comes_and_goes_does_not_chatter():
    def flickering(t_s):
        serial = int(t_s / 0.35)
        return Cue(CueKind.NONE if serial % 2 else CueKind.UNSURE, t_s, serial)

    signals = [signal for _, signal in played(flickering, 30)]
    assert signals.count(Signal.UNSURE) == 1
    assert 10 <= signals.count(Signal.STILL_UNSURE) <= 30 / 1.5
    assert signals.count(Signal.ON_COURSE) <= 30 / 3


def test_doubt_after_a_long_calm_is_said_again():
    pulses = played(lambda t_s: Cue(CueKind.NONE if 1 < t_s < 15 else CueKind.UNSURE, t_s), 16)
    assert [signal for _, signal in pulses].count(Signal.UNSURE) == 2


def test_starting_is_neither_a_problem_nor_on_course():
    pulses = played(lambda t_s: Cue(CueKind.UNSURE, t_s, reason=Reason.STARTING), 4)
    assert [signal for _, signal in pulses] == [Signal.NEUTRAL] * 2
