import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.errors import DataError
from footwise_tools.training.recordings.clocks import refuse_leaps, sound_frames, sound_samples

origins = st.sampled_from([-500.0, 5000.0, 1.7e9])
rates = st.sampled_from([24, 30, 60, 200])
wild = st.sampled_from([0.0, -1.0, np.nan, np.inf, 1e18, -9.2e9, 123456.0])
checks = pytest.mark.parametrize("check", [sound_frames, sound_samples])


def clock(origin_s, rate_hz, seconds=8):
    count = rate_hz * seconds
    return origin_s + (np.arange(count) + np.random.default_rng(0).uniform(-0.2, 0.2, count)) / rate_hz


@checks
@given(origins, rates)
def test_a_sound_clock_loses_nothing(check, origin_s, rate_hz):
    assert check(clock(origin_s, rate_hz)).all()


@checks
@given(origins, rates, st.dictionaries(st.integers(0, 150), wild, min_size=1, max_size=2))
def test_exactly_the_wild_times_are_left_out(check, origin_s, rate_hz, spoilt):
    t_s = clock(origin_s, rate_hz)
    t_s[list(spoilt)] = list(spoilt.values())
    assert np.flatnonzero(~check(t_s)).tolist() == sorted(spoilt)


@checks
@given(origins, rates, st.integers(0, 150), st.integers(4, 15))
def test_a_stretch_with_one_time_is_left_out(check, origin_s, rate_hz, first, count):
    t_s = clock(origin_s, rate_hz)
    t_s[first : first + count] = t_s[first]
    left_out = np.flatnonzero(~check(t_s))
    # Up to three times before a stretch at the very start look like strays, and may go with it.
    assert left_out[left_out >= first * (first <= 3)].tolist() == list(range(first, first + count))


@checks
@given(origins, rates, st.floats(1, 7), st.floats(0.3, 1e4))
def test_a_clock_that_is_set_back_is_refused(check, origin_s, rate_hz, after_s, by_s):
    t_s = clock(origin_s, rate_hz)
    t_s[t_s > origin_s + after_s] -= by_s
    with pytest.raises(DataError, match="clock"):
        check(t_s)


@given(origins, st.floats(1, 7), st.floats(1.2, 1e4), st.sampled_from([(1, 0), (0, 1), (1, 1)]))
def test_either_clock_or_both_set_forward_is_refused(origin_s, after_s, by_s, which):
    filmed_s = clock(0, 30)
    frames_s, samples_s = (
        origin_s + t_s + jumps * by_s * (t_s > after_s)
        for t_s, jumps in zip((filmed_s, clock(0, 200)), which, strict=True)
    )
    with pytest.raises(DataError, match="jumps forward"):
        refuse_leaps(frames_s, filmed_s, samples_s, samples_s[-1] - frames_s[-1])


def test_a_stalled_camera_or_lost_eyes_are_no_jump():
    frames_s, samples_s = clock(0, 30), clock(0, 200)
    stalled_s, lost_s = (t_s[np.abs(t_s - 4) > 1.5] for t_s in (frames_s, samples_s))
    assert sound_frames(stalled_s).all() and sound_samples(lost_s).all()
    refuse_leaps(stalled_s, np.arange(len(stalled_s)) / 30, samples_s, 0.0)
    refuse_leaps(frames_s, frames_s, lost_s, 0.0)


@pytest.mark.parametrize(
    "arrange",
    [
        np.flip,
        np.random.default_rng(0).permutation,
        lambda t_s: t_s - 0.06 * (np.arange(len(t_s)) % 2),  # two eyes, one of them late
        lambda t_s: np.repeat(t_s[::4], 4),  # each with its frame's time
    ],
)
def test_gaze_as_trackers_and_spreadsheets_order_it_loses_nothing(arrange):
    assert sound_samples(arrange(clock(5000, 120))).all()
