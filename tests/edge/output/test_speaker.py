"""What lies between the mixer and the ear: the card's volume, and the words given to espeak-ng."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from footwise.errors import DeviceError
from footwise.output.card_level import set_card_level
from footwise.output.speech import PAUSE_S, speak, speak_answer
from footwise.output.tones import RATE_HZ
from footwise.settings.sound import SoundSettings
from tests.rig.sound_server import IS_INSTALLED, SoundServer

ADAPTER = "USB Audio Device: - (hw:1,0)"


@pytest.fixture
def card(monkeypatch):
    """PulseAudio's volume, which the real amixer reaches both as the default and as any card's."""
    if not IS_INSTALLED:
        pytest.skip("needs PulseAudio and alsa-utils")
    server = SoundServer()
    server.start()
    monkeypatch.setattr(os, "environ", os.environ | server.environment)

    def amixer(*arguments):
        return subprocess.check_output(["amixer", *arguments], text=True, env=os.environ)

    amixer("sset", "Master", "46%", "mute")  # -20 dB
    yield server, lambda: amixer("sget", "Master")
    server.close()


def test_a_card_is_turned_up_and_unmuted_and_a_sound_server_is_left_alone(card):
    server, master = card
    assert set_card_level("default", 0) == set_card_level("pulse", 0) == []
    assert "[46%] [off]" in master()
    with Path(server.environment["HOME"], ".asoundrc").open("a") as alsa:
        alsa.write("ctl.!hw { @args [ CARD ] @args.CARD { type string } type pulse }\n")
    assert set_card_level(ADAPTER, 0) == ["Master"]
    assert "[100%] [on]" in master()


def test_levels_are_set_in_decibels_and_the_microphone_is_not_played_back(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(DeviceError, match="alsa-utils"):
        set_card_level(ADAPTER, 0)
    listed = "".join(f"Simple mixer control '{name}',0\n" for name in ("Speaker", "Mic", "Auto Gain Control"))
    (tmp_path / "amixer").write_text(f'#!/bin/sh\necho "$*" >>{tmp_path}/calls\necho "{listed}"\n')
    (tmp_path / "amixer").chmod(0o755)
    assert set_card_level(ADAPTER, -6) == ["Speaker"]
    assert (tmp_path / "calls").read_text().splitlines()[1:] == [
        f"-D hw:1 -- sset 'Speaker',0 playback {change}" for change in ("unmute", "-6dB")
    ]


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize(
    ("name", "plain"), [("[[park", "park"), ("[[[park]]] two", "park two"), ("\x010A park", "0A park")]
)
def test_a_name_is_spoken_as_words_and_never_taken_for_a_command(name, plain):
    spoken, expected = (speak(f"Model {each}. Battery low.", SoundSettings()) for each in (name, plain))
    assert np.array_equal(spoken, expected)


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_an_answer_is_hurried_only_as_far_as_four_seconds_need():
    longest = "Rough path, seems clear for 6 metres." + " Obstacle at 11 o'clock, 6 metres." * 2
    assert 3 < len(speak_answer(longest, SoundSettings())) / RATE_HZ - PAUSE_S < 4
    assert np.array_equal(speak_answer("Road.", SoundSettings()), speak("Road.", SoundSettings()))
