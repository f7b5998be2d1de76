"""The words of cues. In the mixer's tests each phrase is a steady level, which no tone of the aid has."""

import shutil
import time
from dataclasses import replace

import numpy as np
import pytest

from footwise.cues import Cue, CueKind, Reason
from footwise.output.mixer import LONGEST_STOP_GAP_S, Mixer
from footwise.output.signals import Signal, pulse_of
from footwise.output.spatial import sound_of
from footwise.output.speech import speak
from footwise.output.tones import RATE_HZ, tone
from footwise.output.track import SoundTrack
from footwise.output.voice import Voice
from footwise.settings.sound import SoundSettings
from tests.rig.sound_server import find

needs_speech = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")

SETTINGS = SoundSettings(volume=0.5)
BLOCK = 960
PHRASES = {"Stairs down": (0.72, 0.125), "Wall. Open on the right.": (1.5, 0.25), "Door": (0.4, 0.375)}
STAIRS = Cue(CueKind.STOP, 0, 1, -40.0, 1.0, Reason.STAIRS, words="Stairs down")
WALL = Cue(CueKind.NOTICE, 0, 2, 0.0, words="Wall. Open on the right.")
STANDING = Cue(CueKind.NEUTRAL, 0, 3)


def hear(script, seconds=4, ready_s=0.0, sentence=None):
    """The left ear, given the cue that begins at each time. Synthesis takes until `ready_s`."""

    def source(words):
        length_s, level = PHRASES[words]
        return np.full((round(length_s * RATE_HZ), 2), level, np.float32) if now_s >= ready_s else None

    mixer, left = Mixer(SETTINGS, source), np.zeros(seconds * RATE_HZ, np.float32)
    if sentence is not None:
        mixer.say(sentence)
    for first in range(0, len(left), BLOCK):
        now_s = first / RATE_HZ
        mixer.pulser.offer(replace(script[max(t_s for t_s in script if t_s <= now_s)], t_s=now_s))
        if (block := mixer.render(BLOCK, now_s)) is not None:
            left[first : first + BLOCK] = block[:, 0]
    return left


def spoken_s(left, words):
    """The times at which these words had the ear to themselves."""
    return np.nonzero(left == PHRASES[words][1] * SETTINGS.volume)[0] / RATE_HZ


def test_the_most_urgent_stop_sounds_at_once_and_its_word_is_heard_unbroken_straight_after():
    left = hear({0: STAIRS}, sentence=np.full((3 * RATE_HZ, 2), 0.01, np.float32))
    alarm, times_s = sound_of(pulse_of(STAIRS))[:, 0], spoken_s(left, "Stairs down")
    assert np.allclose(left[: len(alarm)], alarm * SETTINGS.volume)
    assert times_s[0] < 0.35 and times_s[-1] < 1.1
    assert len(times_s) / RATE_HZ == pytest.approx(0.72, abs=0.01)
    assert times_s[-1] - times_s[0] == pytest.approx(0.72, abs=0.01)
    assert len(find(tone(Signal.DROP), left, 0.95)) >= 8


def test_long_words_never_keep_a_stop_quiet_for_longer_than_its_slowest_repeat():
    left = hear({0: replace(STAIRS, words=WALL.words)})
    assert np.diff(find(tone(Signal.DROP), left, 0.95)).max() / RATE_HZ <= LONGEST_STOP_GAP_S + 0.001
    assert len(spoken_s(left, WALL.words)) / RATE_HZ == pytest.approx(1.5, abs=0.02)


def test_halting_does_not_cut_off_the_word():
    left = hear({0: STAIRS, 0.4: replace(STANDING, reason=Reason.STAIRS, quiet=True)})
    assert len(spoken_s(left, "Stairs down")) / RATE_HZ == pytest.approx(0.72, abs=0.01)


@pytest.mark.parametrize("first", [WALL, replace(WALL, kind=CueKind.STOP)])
@pytest.mark.parametrize("cue", [STAIRS, Cue(CueKind.FAULT, 0, 4), Cue(CueKind.CLEAR, 0, 4)])
def test_a_graver_cue_or_the_all_clear_cuts_words_off_for_good_and_is_not_delayed(first, cue):
    left = hear({0: first, 0.7: cue})
    assert 0.6 < spoken_s(left, WALL.words)[-1] <= 0.7
    assert find(tone(pulse_of(cue).signal), left[round(0.65 * RATE_HZ) :], 0.9)[0] / RATE_HZ < 0.06


def test_a_lesser_cue_waits_with_its_word():
    left = hear({0: STAIRS, 0.5: replace(WALL, words="Door")})
    assert len(spoken_s(left, "Stairs down")) / RATE_HZ == pytest.approx(0.72, abs=0.02)
    assert spoken_s(left, "Door")[0] > spoken_s(left, "Stairs down")[-1]


@pytest.mark.parametrize(("ready_s", "is_spoken"), [(1.0, True), (2.5, False)])
def test_slow_synthesis_holds_back_no_pulse_and_stale_words_are_dropped(ready_s, is_spoken):
    left, wordless = hear({0: STAIRS}, ready_s=ready_s), hear({0: replace(STAIRS, words=None)})
    assert np.array_equal(left[: round(ready_s * RATE_HZ)], wordless[: round(ready_s * RATE_HZ)])
    assert bool(len(spoken_s(left, "Stairs down"))) == is_spoken


@needs_speech
def test_the_wearables_voice_speaks_a_cues_words():
    voice, blocks = Voice(SETTINGS), []
    voice.mixer.pulser.offer(STAIRS)
    give_up_s = time.monotonic() + 10
    while (block := voice.mixer.render(BLOCK, 0.0)) is not None and time.monotonic() < give_up_s:
        blocks.append(block[:, 0])
        time.sleep(0.002)
    assert len(find(speak("Stairs down", SETTINGS, pause_s=0)[:, 0], np.concatenate(blocks), 0.95)) == 1


def track_of(cue, more_words=()):
    track = SoundTrack(SETTINGS)
    parts = [track.add(replace(cue, t_s=frame / 30), more_words if frame == 0 else ()) for frame in range(90)]
    return np.concatenate([*parts, track.finish()])[:, 0]


@needs_speech
@pytest.mark.parametrize(
    ("cue", "more_words", "words"),
    [
        (STAIRS, (), "Stairs down"),
        (Cue(CueKind.UNSURE, 0, reason=Reason.DARK), (), "Too dark."),
        (STANDING, ["Turn left."], "Turn left."),
    ],
)
def test_a_sound_track_holds_the_speech_once(cue, more_words, words):
    assert len(find(speak(words, SETTINGS, pause_s=0)[:, 0], track_of(cue, more_words), 0.7)) == 1


def test_without_espeak_the_track_has_its_cues_and_says_once_why_it_has_no_words(monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    assert np.array_equal(track_of(STAIRS, ["Turn left."]), track_of(replace(STAIRS, words=None)))
    assert caplog.text.count("The sound has no words. Speech needs espeak-ng") == 1
