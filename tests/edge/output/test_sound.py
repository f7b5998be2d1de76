import wave
from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.signal import correlate, spectrogram

from footwise.cues import Cue, CueKind, Reason
from footwise.output.mixer import Mixer
from footwise.output.signals import Pulse, Signal, signal_of
from footwise.output.spatial import sound_of, sounding_s
from footwise.output.tones import RATE_HZ, tone
from footwise.output.track import SoundTrack, writing_wav
from footwise.settings.sound import CueVolumes, SoundSettings


def track_of(cues, settings=None):
    track = SoundTrack(settings)
    return np.concatenate([*map(track.add, cues), track.finish()])


def right_ear_lag_s(ears):
    return (correlate(ears[:, 1], ears[:, 0]).argmax() - len(ears) + 1) / RATE_HZ


def left_over_right_db(ears):
    return 10 * np.log10((ears[:, 0] ** 2).sum() / (ears[:, 1] ** 2).sum())


@pytest.mark.parametrize("kind", [CueKind.STEER, CueKind.NOTICE, CueKind.EDGE, CueKind.LOOK])
def test_the_further_left_a_cue_the_earlier_and_louder_on_the_left(kind):
    sounds = [track_of([Cue(kind, 0, 0, direction_deg)]) for direction_deg in (90, 30, 8, 0, -8, -30, -90)]
    lags_s, levels_db = list(map(right_ear_lag_s, sounds)), list(map(left_over_right_db, sounds))
    assert (np.diff(lags_s) > 0).all()
    assert (np.diff(levels_db) > 2).all()
    assert (lags_s[3], levels_db[3]) == (0, 0)
    assert lags_s[-1] == pytest.approx(0.00066, abs=0.00003)


@pytest.mark.parametrize("reason", [Reason.OBSTACLE, Reason.DROP, Reason.HEAD_HEIGHT])
def test_a_stop_sounds_in_both_ears_and_then_on_the_free_side(reason):
    alarm = track_of([Cue(CueKind.STOP, 0, reason=reason)])
    with_side = track_of([Cue(CueKind.STOP, 0, 0, 40.0, reason=reason)])
    assert np.array_equal(with_side[: len(alarm)], alarm)
    assert left_over_right_db(alarm) == 0
    assert left_over_right_db(with_side[len(alarm) :]) < -10


@pytest.mark.parametrize("reason", [Reason.OBSTACLE, Reason.DROP, Reason.HEAD_HEIGHT])
@pytest.mark.parametrize("hazard_deg", [-20.0, -120.0])
def test_a_stop_leans_towards_the_thing_and_stays_loud_in_both_ears(reason, hazard_deg):
    stop = Cue(CueKind.STOP, 0, 0, 40.0, reason=reason, hazard_deg=hazard_deg)
    alarm, free_side = np.split(track_of([stop]), [len(tone(signal_of(stop))) + 100])
    assert 5 < left_over_right_db(alarm) < 10.1
    assert left_over_right_db(free_side) < -10
    assert left_over_right_db(track_of([stop], SoundSettings(mono=True))) == 0


@pytest.mark.parametrize("reason", [Reason.PERSON, Reason.HEAD_HEIGHT])
def test_a_notice_is_softer_than_its_stop_and_each_has_its_volume(reason):
    notice, stop = (Cue(kind, 0, reason=reason) for kind in (CueKind.NOTICE, CueKind.STOP))
    assert track_of([notice]).std() < track_of([stop]).std() / 2
    settings = SoundSettings(volumes=CueVolumes(notice=0.2, stop=0.5))
    assert np.allclose(track_of([notice], settings), track_of([notice]) * 0.2)
    assert np.allclose(track_of([stop], settings), track_of([stop]) * 0.5)


@pytest.mark.parametrize("kind", [CueKind.STEER, CueKind.NOTICE, CueKind.EDGE, CueKind.LOOK, CueKind.STOP])
def test_in_mono_the_pitch_gives_the_side(kind):
    pitches_hz = []
    for direction_deg in -10, 0, 10:
        ears = track_of([Cue(kind, 0, 0, direction_deg)], SoundSettings(mono=True))
        assert np.array_equal(ears[:, 0], ears[:, 1])
        pitches_hz.append(np.abs(np.fft.rfft(ears[-RATE_HZ // 30 :, 0], RATE_HZ)).argmax())
    assert pitches_hz[0] * 2 < pitches_hz[1] < pitches_hz[2] / 2


def test_no_two_signals_sound_alike():
    def picture(signal):
        power = spectrogram(np.pad(tone(signal), (0, RATE_HZ - len(tone(signal)))), nperseg=1024)[2]
        return np.sqrt(power / power.sum()).ravel()

    pictures = {signal: picture(signal) for signal in Signal}
    for one, other in combinations(Signal, 2):
        assert pictures[one] @ pictures[other] < 0.7, (one, other)


@pytest.mark.parametrize("signal", Signal)
def test_the_stated_duration_is_the_true_one(signal):
    pulse = Pulse(signal, 30.0)
    assert sounding_s(pulse) == pytest.approx(len(sound_of(pulse)) / RATE_HZ, abs=0.001)


@given(st.lists(st.tuples(st.sampled_from(CueKind), st.floats(-180, 180), st.floats(0.01, 0.2)), max_size=8))
@example([(CueKind.STOP, 0.0, 0.125)] * 2)  # the second pulse waits for the first, and so ends late
def test_cues_that_cut_each_other_short_never_click(script):
    times_s = np.cumsum([0] + [gap_s for _, _, gap_s in script])
    cues = [Cue(kind, times_s[serial], serial, to_deg) for serial, (kind, to_deg, _) in enumerate(script)]
    sound = np.pad(track_of(cues)[:, 0], 500)
    # No note has a harmonic this high, and a step in the wave has plenty.
    hz, _, power = spectrogram(sound, RATE_HZ, "blackmanharris", 256, 192, scaling="spectrum")
    assert np.sqrt(power[hz > 19_000].max()) < 1e-5


@pytest.mark.parametrize("peak", [0.3, 0.9])
def test_the_limiter_holds_everything_at_once_under_the_ceiling(peak):
    mixer = Mixer(SoundSettings(volume=1, peak=peak, volumes=CueVolumes(stop=2, speech=2)))
    mixer.pulser.offer(Cue(CueKind.STOP, 0))
    mixer.chime(Pulse(Signal.SYNC))
    assert 0.95 * peak < np.abs(mixer.render(RATE_HZ // 10, 0)).max() <= np.float32(peak)


def test_each_cue_has_its_own_volume():
    settings = SoundSettings(volumes=CueVolumes(steer=0.5, edge=0.3, look=0.2))
    for kind, share in (CueKind.STEER, 0.5), (CueKind.EDGE, 0.3), (CueKind.LOOK, 0.2), (CueKind.NOTICE, 1):
        assert np.allclose(track_of([Cue(kind, 0)], settings), track_of([Cue(kind, 0)]) * share)


def test_the_alarm_is_heard_at_the_lowest_volume():
    assert np.abs(track_of([Cue(CueKind.FAULT, 0)], SoundSettings(volume=0.05))).max() > 0.2


@pytest.mark.parametrize("kind", [CueKind.STOP, CueKind.FAULT, CueKind.EDGE])
def test_speech_pauses_for_a_warning_and_loses_no_word(kind):
    mixer, blocks = Mixer(SoundSettings(volume=1)), []
    mixer.say(np.full((RATE_HZ, 2), 0.5, np.float32))
    for step in range(100):
        if step == 10:
            mixer.pulser.offer(Cue(kind, 0.2))
        blocks.append(mixer.render(960, step / 50))
    heard, alone = (
        np.concatenate([block for block in blocks if block is not None]),
        track_of([Cue(kind, 0)], SoundSettings(volume=1)),
    )
    assert np.array_equal(heard[9600 + 200 : 9600 + len(alone)], alone[200:])
    assert np.sum(heard[:, 0] == 0.5) / RATE_HZ == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("resumed_s", "sounds"), [(0.02, True), (1.6, False)])
def test_the_rest_of_a_pulse_is_dropped_if_the_stream_has_stalled(resumed_s, sounds):
    mixer = Mixer(SoundSettings())
    mixer.pulser.offer(Cue(CueKind.STEER, 0.0, direction_deg=-40))
    mixer.render(960, 0.0)
    assert (mixer.render(960, resumed_s) is not None) == sounds


def test_hush_spares_what_the_wearer_must_be_told():
    mixer = Mixer(SoundSettings(volume=1))
    for level, firm in (0.1, False), (0.2, True), (0.3, False):
        mixer.say(np.full((480, 2), level, np.float32), firm)
    mixer.hush()
    assert mixer.render(480, 0).mean() == pytest.approx(0.2)
    assert mixer.render(480, 0.01) is None


def test_chimes_that_come_together_are_both_heard():
    mixer = Mixer(SoundSettings(volume=1))
    mixer.chime(Pulse(Signal.READY))
    mixer.chime(Pulse(Signal.ATTENTION))
    sound = mixer.render(2 * RATE_HZ, 0)
    assert (sound[:, 0] ** 2).sum() == pytest.approx(
        (tone(Signal.READY) ** 2).sum() + (tone(Signal.ATTENTION) ** 2).sum(), rel=1e-3
    )


def test_the_track_is_the_same_at_any_frame_rate():
    slow, fast = (
        track_of([Cue(CueKind.STEER, 7 + i / fps, 0, 20.0) for i in range(2 * fps + 1)]) for fps in (5, 60)
    )
    assert len(slow) == 2 * RATE_HZ
    assert np.array_equal(slow, fast)


def test_a_wav_file_holds_the_track(tmp_path):
    sound = track_of([Cue(CueKind.STEER, 0, 0, -30.0)])
    with writing_wav(tmp_path / "cues.wav") as write:
        write(sound[:100])
        write(sound[100:])
    with wave.open(str(tmp_path / "cues.wav")) as wav:
        assert (wav.getnchannels(), wav.getframerate()) == (2, RATE_HZ)
        read = np.frombuffer(wav.readframes(wav.getnframes()), np.int16).reshape(-1, 2)
    assert np.allclose(read / 32767, sound, atol=1e-4)
