from itertools import pairwise, product

import pytest

from footwise.cues import CUE_LIFETIME_S, Cue, CueKind, Reason
from footwise.output.pulses import Pulser
from footwise.output.signals import Signal, signal_of
from footwise.output.spatial import sounding_s


def played(cue_at, seconds):
    """Times and pulses, with a cue at 30 frames a second wherever `cue_at` gives one."""
    pulser, pulses = Pulser(sounding_s), []
    for step in range(round(seconds * 300)):
        if step % 10 == 0 and (cue := cue_at(step / 300)):
            pulser.offer(cue)
        if pulse := pulser.take(step / 300):
            pulses.append((step / 300, pulse))
    return pulses


def test_nine_signals_tell_of_the_way_ahead_and_eight_of_the_device():
    cues = [
        Cue(kind, 0, reason=reason, quiet=quiet)
        for kind, reason, quiet in product(set(CueKind) - {CueKind.FAULT}, [*Reason, None], [False, True])
    ]
    of_the_way = set(map(signal_of, cues))
    assert (len(of_the_way), len(set(Signal) - of_the_way)) == (9, 8)


@pytest.mark.parametrize("reason", [Reason.DROP, Reason.STAIRS])
def test_a_fall_is_sounded_then_softly_recalled_and_sounded_again_at_once(reason):
    def halting(t_s):
        if 0.5 < t_s < 6.09:
            return Cue(CueKind.NEUTRAL, t_s, 1, reason=reason, quiet=True)
        return Cue(CueKind.STOP, t_s, 2 * (t_s > 1), reason=reason)

    pulses = [(round(t_s, 1), pulse.signal, pulse.soft) for t_s, pulse in played(halting, 7)]
    assert pulses == [(t_s, Signal.DROP, t_s in (3, 6)) for t_s in (0, 3, 6, 6.1)]


def test_words_come_once_with_a_cue_and_again_only_if_they_change():
    pulses = played(lambda t_s: Cue(CueKind.STOP, t_s, urgency=1, words="Person" if t_s < 2 else "Road"), 4)
    assert len(pulses) > 8
    assert [pulse.words for _, pulse in pulses if pulse.words] == ["Person", "Road"]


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
    assert [(t_s, pulse.signal) for t_s, pulse in pulses] == [(0, Signal.UNSURE), (0.1, Signal.STOP)]


def test_unsure_is_said_once_and_then_softly():
    pulses = [(pulse.signal, pulse.soft) for _, pulse in played(lambda t_s: Cue(CueKind.UNSURE, t_s), 5)]
    assert pulses == [(Signal.UNSURE, False)] + [(Signal.UNSURE, True)] * 3


def test_doubt_that_comes_and_goes_does_not_chatter():
    def flickering(t_s):
        serial = int(t_s / 0.35)
        return Cue(CueKind.NONE if serial % 2 else CueKind.UNSURE, t_s, serial)

    signals = [(pulse.signal, pulse.soft) for _, pulse in played(flickering, 30)]
    assert signals.count((Signal.UNSURE, False)) == 1
    assert 10 <= signals.count((Signal.UNSURE, True)) <= 30 / 1.5
    assert signals.count((Signal.ON_COURSE, False)) <= 30 / 3


def test_doubt_after_a_long_calm_is_said_again():
    pulses = played(lambda t_s: Cue(CueKind.NONE if 1 < t_s < 15 else CueKind.UNSURE, t_s), 16)
    assert sum(pulse.is_warning for _, pulse in pulses) == 2


def test_starting_is_neither_a_problem_nor_on_course():
    pulses = played(lambda t_s: Cue(CueKind.UNSURE, t_s, reason=Reason.STARTING), 4)
    assert [pulse.signal for _, pulse in pulses] == [Signal.NEUTRAL] * 2
