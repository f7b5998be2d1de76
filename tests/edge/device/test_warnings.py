"""What the wearer is told without asking, and when."""

from itertools import accumulate, chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.cues import Cue, CueKind, Reason
from footwise.device.faults import ALERTS, Alerts, Fault, Part
from footwise.device.processes.gate import LATE_S, Gate
from footwise.device.processes.messages import Orders
from footwise.device.processes.shared import SharedState
from footwise.device.sensors.health import HealthWatch
from footwise.device.sensors.power import Power
from footwise.fieldlog.schema import SILENT, TrialStart
from footwise.fieldlog.trial import arm_at
from footwise.output import unsure_words
from footwise.output.patterns import vibrating_s
from footwise.output.pulses import Pulser
from footwise.output.signals import Pulse, Signal
from footwise.output.spatial import sounding_s

SILENT_TRIAL = TrialStart(t_s=0, first_block_s=0, participant="a", route="b", seed=0, block_s=60)


def test_every_fault_has_words_and_either_a_signal_or_the_fault_cue():
    assert set(ALERTS) == set(Fault)
    assert all(alert.words and (alert.signal or alert.part is Part.GUIDANCE) for alert in ALERTS.values())


def told_of(fault_at, seconds):
    told, logged = [], []
    alerts = Alerts(lambda words, signal: told.append(words), logged.append)
    for step in range(seconds * 10):
        alerts.update(Part.GUIDANCE, fault_at(step / 10), step / 10)
    return told, [(record.name, record.active) for record in logged]


def test_a_fault_is_told_repeated_and_called_off():
    told, logged = told_of(lambda t_s: Fault.CAMERA if t_s < 20 else None, 30)
    assert told == [ALERTS[Fault.CAMERA].words] * 2 + ["Guidance: working again."]
    assert logged == [("camera", True), ("camera", False)]


def test_a_brief_stall_is_logged_but_needs_no_words():
    assert told_of(lambda t_s: Fault.NO_PICTURE if t_s < 0.2 else None, 5) == (
        [],
        [("no_picture", True), ("no_picture", False)],
    )


def test_a_part_that_keeps_failing_is_not_called_back_and_is_still_repeated():
    told, _ = told_of(lambda t_s: Fault.FROZEN if t_s % 3 < 2.5 else None, 40)
    assert told == [ALERTS[Fault.FROZEN].words] * 3


def test_sound_that_comes_back_for_a_moment_and_goes_again_is_told_again_at_once():
    told_s, now_s = [], 0.0
    alerts = Alerts(lambda words, signal: told_s.append(now_s), lambda record: None)
    for step in range(60):
        now_s = step / 10
        alerts.update(Part.SOUND, None if 3 <= now_s < 3.5 else Fault.SOUND, now_s)
    assert told_s == [0, 3.5]


def heard(cue, now_s, **orders):
    pulser, orders = Pulser(sounding_s), Orders(volume=0.5, **orders)
    gate = Gate(pulser, SharedState(), 0.0)
    if cue:
        gate.admit(cue)
    gate.watch(orders, now_s)
    pulse = pulser.take(now_s)
    return pulse and pulse.signal


@pytest.mark.parametrize("quiet", ["muted", "teaching"])
def test_faults_override_mute_and_the_tutorial(quiet):
    steer = Cue(CueKind.STEER, 1.0)
    assert heard(steer, 1.0) is Signal.STEER
    assert heard(steer, 1.0, **{quiet: True}) is None
    assert heard(steer, 1.01 + LATE_S, **{quiet: True}) is Signal.FAULT
    assert heard(Cue(CueKind.FAULT, 1.0), 1.0, **{quiet: True}) is Signal.FAULT


@pytest.mark.parametrize(
    ("kind", "reason", "signal"),
    [
        (CueKind.STOP, Reason.OBSTACLE, Signal.STOP),
        (CueKind.STOP, Reason.DROP, Signal.DROP),
        (CueKind.STOP, Reason.HEAD_HEIGHT, Signal.HEAD_STOP),
        (CueKind.NOTICE, Reason.PERSON, None),
        (CueKind.CLEAR, None, Signal.CLEAR),
        (CueKind.NONE, None, None),
        (CueKind.EDGE, None, None),
    ],
)
def test_mute_lets_only_stops_and_their_all_clear_through_and_the_tutorial_only_stops(kind, reason, signal):
    assert heard(Cue(kind, 1.0, reason=reason), 1.0, muted=True) is signal
    assert heard(Cue(kind, 1.0, reason=reason), 1.0, teaching=True) is (
        signal if kind is CueKind.STOP else None
    )


@pytest.mark.parametrize("orders", [{"muted": True}, {"trial": SILENT_TRIAL}, {}])
def test_the_reminder_of_a_fall_is_never_withheld(orders):
    assert heard(Cue(CueKind.NEUTRAL, 1.0, reason=Reason.STAIRS, quiet=True), 1.0, **orders) is Signal.DROP


@pytest.mark.parametrize("kind", [CueKind.NOTICE, CueKind.EDGE, CueKind.STOP])
def test_a_silent_block_withholds_all_words_but_a_stops(kind):
    silent_s = next(t_s for t_s in (1.0, 61.0) if arm_at(SILENT_TRIAL, t_s) == SILENT)
    pulser = Pulser(sounding_s)
    gate = Gate(pulser, SharedState(), silent_s)
    gate.admit(Cue(kind, silent_s, words="Drop"))
    gate.watch(Orders(volume=0.5, trial=SILENT_TRIAL), silent_s)
    assert pulser.take(silent_s).words == ("Drop" if kind is CueKind.STOP else None)


def test_before_the_first_frame_there_is_neither_tick_nor_alarm():
    assert heard(None, 10.0) is None
    assert heard(None, 10.0, expects_cues=True) is Signal.FAULT


def test_a_cue_that_waited_in_the_socket_is_not_played():
    assert heard(Cue(CueKind.STEER, -0.1), 0.0) is None


def pulses_on_two_outputs(arrivals, seconds):
    """Each output's (time, pulse), given its cues by the hundredth of a second at which they arrive."""
    shared, orders = SharedState(), Orders(volume=0.5, expects_cues=True)
    pulsers = Pulser(sounding_s), Pulser(vibrating_s)
    outputs = [
        (pulser, Gate(pulser, shared, 0.0), cues, []) for pulser, cues in zip(pulsers, arrivals, strict=True)
    ]
    for tick in range(seconds * 100):
        for pulser, gate, cues, pulses in outputs:
            if tick in cues:
                gate.admit(cues[tick])
            gate.watch(orders, tick / 100)
            if pulse := pulser.take(tick / 100):
                pulses.append((tick / 100, pulse))
    return [pulses for *_, pulses in outputs]


def arriving(every, delay, kind=CueKind.STEER, ticks=range(800)):
    return {tick + delay: Cue(kind, tick / 100, 0, -40.0, 1.0) for tick in ticks[::every]}


@pytest.mark.parametrize("fps", range(2, 16))
@pytest.mark.parametrize("lag", [0, 3])
def test_slow_vision_gives_steering_or_the_alarm_and_never_both(fps, lag):
    every = 100 // fps  # each frame takes this long, and the motors hear of it a little later
    outputs = pulses_on_two_outputs([arriving(every, every), arriving(every, every + lag)], 8)
    is_too_slow = (2 * every + lag) / 100 > LATE_S
    for pulses in outputs:
        signals = {pulse.signal for t_s, pulse in pulses if t_s > 0.7}
        assert signals == {Signal.FAULT if is_too_slow else Signal.STEER}


@given(st.lists(st.integers(3, 60), min_size=20, max_size=60), st.integers(0, 5))
def test_whatever_the_gaps_no_steer_begins_during_an_alarm_on_either_output(gaps, lag):
    ticks = list(accumulate(gaps))
    pulses = [*chain(*pulses_on_two_outputs([arriving(1, delay, ticks=ticks) for delay in (1, 1 + lag)], 10))]
    alarms_s, steers_s = (
        [t_s for t_s, pulse in pulses if pulse.signal is s] for s in (Signal.FAULT, Signal.STEER)
    )
    lasts_s = vibrating_s(Pulse(Signal.FAULT))
    assert not any(alarm_s < steer_s < alarm_s + lasts_s for alarm_s in alarms_s for steer_s in steers_s)


def test_after_a_fault_a_stop_comes_at_once_and_its_free_side_only_with_the_steering():
    cues = arriving(3, 1, CueKind.STOP, range(100, 400))
    stops = [
        (t_s, p.direction_deg)
        for t_s, p in pulses_on_two_outputs([cues, cues], 4)[0]
        if p.signal is Signal.STOP
    ]
    assert stops[0][0] < 1.35
    assert [side for t_s, side in stops] == [None if t_s < 2.2 else -40 for t_s, _ in stops]


def warnings(readings):
    health = HealthWatch()
    return [words for index, power in enumerate(readings) for words in health.warnings(power, 2.0 * index)]


def test_a_wandering_gauge_warns_once_at_each_step():
    percents = [22, 20, 21, 19, 22, 18, 10, 11, 9, 80, 20]
    assert warnings(map(Power, percents)) == [f"Battery {percent} percent." for percent in (20, 10, 20)]


def test_an_empty_battery_is_told_every_minute_unless_it_is_charging():
    assert len(warnings([Power(4)] * 90)) == 3
    assert warnings([Power(4, charging=True), Power()] * 10) == []


def test_a_gauge_that_stops_answering_is_told_but_a_power_bank_is_not():
    assert warnings([Power(80)] + [Power()] * 20) == ["The battery level cannot be read."]
    assert warnings([Power(80), Power()] * 20) == warnings([Power()] * 20) == []


def test_heat_and_a_weak_supply_are_told_without_chatter():
    readings = [Power(undervoltage=index % 2 == 0, temperature_c=76 + index % 5) for index in range(100)]
    weak, hot = warnings(readings)
    assert "weak" in weak
    assert "hot" in hot


def test_the_reason_for_doubt_is_said_once_and_only_if_it_lasts():
    def said(is_dark):
        speaker = unsure_words.UnsureWords()
        cues = (
            Cue(CueKind.UNSURE if is_dark(i / 30) else CueKind.NONE, i / 30, reason=Reason.DARK)
            for i in range(1800)
        )
        return list(filter(None, map(speaker.words_to_say, cues)))

    assert said(lambda t_s: t_s % 2 < 0.5) == []
    assert said(lambda t_s: t_s % 5 < 3) == ["Too dark."]
    assert said(lambda t_s: t_s % 30 < 3) == ["Too dark."] * 2


@pytest.mark.parametrize("first", [Reason.BLURRED, Reason.DARK])
def test_muting_never_holds_back_the_words_for_a_doubt_that_follows_another(first):
    speaker = unsure_words.UnsureWords()

    def said(reason, from_s, is_muted):
        kind = CueKind.UNSURE if reason else CueKind.NONE
        cues = [Cue(kind, from_s + i / 30, reason=reason) for i in range(60)]
        return [words for cue in cues if (words := speaker.words_to_say(cue, is_muted))]

    assert said(first, 0, is_muted=False) == [unsure_words.WORDS[first]]
    assert said(None, 2, is_muted=True) == []
    assert said(Reason.DARK, 4, is_muted=True) == ["Too dark."]
    assert said(Reason.COVERED, 6, is_muted=True) == ["The lens is covered."]
    assert said(Reason.DARK, 8, is_muted=True) == []
