import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from footwise.cues import CUE_LIFETIME_S, Cue, CueKind, Reason
from footwise.output.patterns import motors_toward, pattern_of, vibrating_s
from footwise.output.signals import Pulse, Signal, signal_of
from footwise.output.vibration import Vibrator

COUNTS = [2, 3, 4, 5]


@pytest.mark.parametrize("count", COUNTS)
def test_every_signal_has_a_rhythm_of_its_own_even_when_it_is_soft(count):
    def rhythm(signal):
        return tuple((each_s, max(levels)) for each_s, levels in pattern_of(Pulse(signal, soft=True), count))

    assert len(set(map(rhythm, Signal))) == len(Signal)


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        (2, [{0}, {0}, {0, 1}, {1}, {1}]),
        (3, [{0}, {0}, {1}, {2}, {2}]),
        (4, [{0}, {1}, {1, 2}, {2}, {3}]),
        (5, [{0}, {1}, {2}, {3}, {4}]),
    ],
)
def test_a_direction_goes_to_the_motor_on_its_side(count, expected):
    assert [motors_toward(direction_deg, count) for direction_deg in (-120, -8, 0, 8, 45)] == expected


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("signal", [Signal.STOP, Signal.DROP, Signal.HEAD_STOP])
def test_a_stop_shakes_every_motor_and_then_the_free_side(signal, count):
    (_, first), *_, (_, last) = pattern_of(Pulse(signal, 50.0), count)
    assert first == (1,) * count
    assert last == (0,) * (count - 1) + (1,)


@pytest.mark.parametrize("count", COUNTS)
def test_only_a_direction_ever_opens_on_one_side(count):
    for signal in set(Signal) - {Signal.STEER, Signal.NOTICE}:
        assert all(pattern_of(Pulse(signal, -50.0), count)[0][1]), signal


def test_a_notice_is_felt_whole_on_its_side_before_steering_goes_on():
    notice, vibrator, felt = Cue(CueKind.NOTICE, 0, 1, -40.0, reason=Reason.PERSON), Vibrator(2), []
    for step in range(100):
        vibrator.pulser.offer(notice if step < 25 else Cue(CueKind.STEER, step / 100, 2, 30.0))
        felt.append(vibrator.levels(step / 100))
    left_s = sum(each_s for each_s, levels in pattern_of(Pulse(signal_of(notice), -40.0), 2) if levels[0])
    assert sum(0 < left < 1 for left, _ in felt) / 100 == pytest.approx(left_s, abs=0.025)
    assert (0, 1) in felt


@given(st.lists(st.sampled_from(CueKind), min_size=1, max_size=30), st.sampled_from(COUNTS))
def test_the_motors_come_to_rest_when_cues_stop(kinds, count):
    vibrator, felt = Vibrator(count), False
    for index, kind in enumerate(kinds):
        vibrator.pulser.offer(Cue(kind, index / 10, index, 20.0, 1.0))
        felt |= any(vibrator.levels(index / 10))
    assert felt
    later = [vibrator.levels(index / 10 + step / 50) for step in range(200)]
    assert not any(map(any, later[round((CUE_LIFETIME_S + 0.7) * 50) :]))


@given(
    st.lists(
        st.tuples(st.sampled_from([*CueKind, Signal.SYNC, Signal.NO_SOUND]), st.integers(1, 70)), max_size=12
    )
)
@example([(Signal.SYNC, 65), (CueKind.STOP, 35), (CueKind.FAULT, 70)])
def test_patterns_that_cut_each_other_short_never_run_on_without_a_rest(events):
    vibrator, tick, run = Vibrator(3), 0, 0
    for serial, (event, ticks) in enumerate(events):
        if isinstance(event, Signal):
            vibrator.announce(Pulse(event), interrupts=True)
        for _ in range(ticks):
            tick += 1
            if isinstance(event, CueKind):
                vibrator.pulser.offer(Cue(event, tick / 100, serial, 20.0, 1.0))
            run = run + 1 if any(vibrator.levels(tick / 100)) else 0
            assert run <= 78


def test_a_chime_holds_back_steering_but_not_a_stop():
    vibrator = Vibrator(2)
    vibrator.announce(Pulse(Signal.SYNC))
    notice = vibrator.levels(0)
    vibrator.pulser.offer(Cue(CueKind.STEER, 0.1, 0, -30.0))
    assert vibrator.levels(0.1) == notice
    vibrator.pulser.offer(Cue(CueKind.STOP, 0.2, 1))
    assert vibrator.levels(0.2) == (1, 1) != notice


def test_chimes_that_come_together_are_both_felt():
    vibrator = Vibrator(2)
    vibrator.announce(Pulse(Signal.SYNC))
    vibrator.announce(Pulse(Signal.SYNC))
    felt_s = sum(any(vibrator.levels(step / 100)) for step in range(400)) / 100
    assert felt_s == pytest.approx(2 * vibrating_s(Pulse(Signal.SYNC)), abs=0.03)
