import shutil
import signal
import subprocess
import sys
import wave

import numpy as np
import pytest

from footwise.device.controls.tutorial import lessons
from footwise.output.signals import POINTERS, STOPS, TICKS, Signal
from footwise.output.tones import tone
from footwise.settings import Settings
from tests.rig.sound_server import IS_INSTALLED, SKIP_REASON, find
from tests.rig.wearable import Wearable

needs_speech = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


def test_every_tick_pointer_and_stop_is_taught():
    assert {step.signal for step in lessons(Settings())} >= TICKS | POINTERS | STOPS


@needs_speech
def test_the_sound_file_holds_words_and_cues(footwise, tmp_path):
    (tmp_path / "fast.toml").write_text("[sound]\nwords_per_minute = 440")
    assert (
        footwise("tutorial", "--config", tmp_path / "fast.toml", "--wav", tmp_path / "t.wav").exit_code == 0
    )
    with wave.open(str(tmp_path / "t.wav")) as wav:
        left = np.frombuffer(wav.readframes(wav.getnframes()), np.int16)[::2] / 2**15
    assert left[:48_000].std() > 0.01
    assert len(find(tone(Signal.DROP), left, 0.95)) == 4  # twice in full, and twice as the reminder


@needs_speech
def test_an_unknown_voice_is_named_and_no_file_is_left(footwise, tmp_path):
    (tmp_path / "voice.toml").write_text('[sound]\nvoice = "nobody"')
    result = footwise("tutorial", "--config", tmp_path / "voice.toml", "--wav", tmp_path / "t.wav")
    assert result.exit_code == 1
    assert "nobody" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["voice.toml"]


def test_with_no_output_at_all_it_is_refused(footwise, tmp_path):
    (tmp_path / "off.toml").write_text("[sound]\nenabled = false")
    assert "nothing reaches the wearer" in footwise("tutorial", "--config", tmp_path / "off.toml").output


@pytest.mark.realtime
@pytest.mark.skipif(not IS_INSTALLED, reason=SKIP_REASON)
def test_it_prints_what_it_speaks_and_ctrl_c_ends_it_without_an_alarm(tmp_path):
    with Wearable(tmp_path) as aid:
        command = [sys.executable, "-c", "from footwise_tools.cli import main; main()", "tutorial"]
        with subprocess.Popen(command, env=aid.environment, stdout=subprocess.PIPE, text=True) as tutorial:
            try:
                aid.wait_to_hear(tutorial.stdout.readline().strip() or "a first line")
            finally:
                tutorial.send_signal(signal.SIGINT)
        assert tutorial.returncode == 0
        assert "has stopped" not in aid.said()
