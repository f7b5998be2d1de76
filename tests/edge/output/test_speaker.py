"""What lies between the mixer and the ear: the card's volume, and the words given to espeak-ng."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from footwise.device.doctor import checks
from footwise.device.doctor.runner import Request
from footwise.errors import DeviceError
from footwise.output.card_level import set_card_level
from footwise.output.speech import speak
from footwise.settings import Settings
from footwise.settings.sound import SoundSettings
from tests.rig.sound_server import IS_INSTALLED, SKIP_REASON, SoundServer

ADAPTER = "USB Audio Device: - (hw:1,0)"


@pytest.fixture
def card(monkeypatch):
    """PulseAudio's volume, which the real amixer reaches both as the default and as any card's."""
    if not IS_INSTALLED:
        pytest.skip(SKIP_REASON)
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
    assert set_card_level(ADAPTER, 0) == [("Master", 100, True)]
    assert "[100%] [on]" in master()


@pytest.fixture
def fit_card(tmp_path, monkeypatch):
    """Gives the real amixer a card with this scale, at 80% and switched off."""
    if not (shutil.which("amixer") and shutil.which("cc") and Path("/usr/include/alsa").is_dir()):
        pytest.skip("needs: apt install alsa-utils gcc libasound2-dev")
    plugin, state = tmp_path / "card.so", tmp_path / "state"
    source = Path(__file__).parents[2] / "rig" / "usb_card.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-DPIC", source, "-o", plugin, "-lasound"], check=True)
    (tmp_path / ".asoundrc").write_text(
        f'ctl_type.card.lib "{plugin}"\nctl.!hw {{ @args [ CARD ] @args.CARD {{ type string }} type card }}\n'
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CARD_STATE", str(state))

    def fit(low_db, high_db, is_stuck=False):
        state.write_text(f"{round(low_db * 100)} {round(high_db * 100)} 100 80 0 0 {is_stuck:d}")
        return lambda: tuple(map(int, state.read_text().split()[3:6]))

    return fit


@pytest.mark.parametrize(
    ("scale_db", "level_db", "percent"),
    [
        ((0, 0.39), 0, 100),
        ((0, 0.39), -6, 79),
        ((-0.39, 0), -6, 79),
        ((-50, 0), 0, 100),
        ((-50, 0), -6, 88),
        ((-90, 10), 0, 90),
        ((-37, 0), -60, 1),
    ],
)
def test_no_card_is_silenced_whatever_its_scale_and_the_microphone_is_not_played_back(
    fit_card, scale_db, level_db, percent
):
    volume_switch_and_microphone = fit_card(*scale_db)
    assert set_card_level(ADAPTER, level_db) == [("PCM", percent, True)]
    assert volume_switch_and_microphone() == (percent, 1, 0)


@pytest.mark.parametrize(("is_stuck", "words"), [(False, "OK"), (True, "Problem")])
def test_the_doctor_reports_the_level_that_it_reads_back(fit_card, monkeypatch, is_stuck, words):
    fit_card(0, 0.39, is_stuck)
    monkeypatch.setattr("footwise.output.speaker.probe", lambda settings: ADAPTER)
    monkeypatch.setattr("footwise.output.speaker.output_names", lambda: [ADAPTER])
    finding = checks.finding_of("sound", Request(Settings()))
    assert finding.verdict == words
    assert ("keeps PCM silent" if is_stuck else "PCM at 100%") in finding.text


def test_a_missing_amixer_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(DeviceError, match="alsa-utils"):
        set_card_level(ADAPTER, 0)


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize(
    ("name", "plain"), [("[[park", "park"), ("[[[park]]] two", "park two"), ("\x010A park", "0A park")]
)
def test_a_name_is_spoken_as_words_and_never_taken_for_a_command(name, plain):
    spoken, expected = (speak(f"Model {each}. Battery low.", SoundSettings()) for each in (name, plain))
    assert np.array_equal(spoken, expected)
