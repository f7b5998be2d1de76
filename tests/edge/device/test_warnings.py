"""What the wearer is told without asking, and when."""

import pytest

from footwise.cues import Cue, CueKind, Reason
from footwise.device import doubt
from footwise.device.faults import ALERTS, Alerts, Fault, Part
from footwise.device.gate import LATE_S, Gate
from footwise.device.health import Health
from footwise.device.messages import Orders
from footwise.device.power import Power
from footwise.output.pulses import Pulser
from footwise.output.signals import Signal
from footwise.output.spatial import sounding_s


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


def heard(cue, now_s, **orders):
    pulser, orders = Pulser(sounding_s), Orders(volume=0.5, **orders)
    gate = Gate(pulser, 0.0)
    if cue:
        gate.admit(cue, orders)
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
def test_mute_lets_only_stops_and_their_all_clear_through(kind, reason, signal):
    assert heard(Cue(kind, 1.0, reason=reason), 1.0, muted=True) is signal
    assert heard(Cue(kind, 1.0, reason=reason), 1.0, teaching=True) is None


def test_before_the_first_frame_there_is_neither_tick_nor_alarm():
    assert heard(None, 10.0) is None
    assert heard(None, 10.0, expects_cues=True) is Signal.FAULT


def test_a_cue_that_waited_in_the_socket_is_not_played():
    assert heard(Cue(CueKind.STEER, -0.1), 0.0) is None


def warnings(readings):
    health = Health()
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
        speaker = doubt.Doubt()
        cues = (
            Cue(CueKind.UNSURE if is_dark(i / 30) else CueKind.NONE, i / 30, reason=Reason.DARK)
            for i in range(1800)
        )
        return list(filter(None, map(speaker.words_to_say, cues)))

    assert said(lambda t_s: t_s % 2 < 0.5) == []
    assert said(lambda t_s: t_s % 5 < 3) == ["Too dark."]
    assert said(lambda t_s: t_s % 30 < 3) == ["Too dark."] * 2
