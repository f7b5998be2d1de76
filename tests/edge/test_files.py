import os
import signal
import stat
import subprocess
import sys

import pytest

from footwise.files import replacing


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "walk.jsonl"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("walk.jsonl", "old")]


def test_a_pipe_is_written_to_and_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with replacing(pipe) as target:
        assert target == pipe
    assert stat.S_ISFIFO(pipe.stat().st_mode)


@pytest.mark.parametrize("fatal", [signal.SIGTERM, signal.SIGHUP])
def test_a_fatal_signal_leaves_no_part_file(tmp_path, fatal):
    script = f"""
import signal
from pathlib import Path
from footwise.files import replacing
signal.signal({fatal:d}, signal.SIG_DFL)  # the tests may run under nohup
with replacing(Path("a.mp4")) as video, replacing(Path("a.wav")) as sound:
    video.touch(), sound.touch()
    signal.raise_signal({fatal:d})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -fatal
    assert not list(tmp_path.iterdir())


def test_a_signal_that_is_ignored_stays_ignored(tmp_path):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with replacing(tmp_path / "a") as scratch:
            scratch.touch()
            signal.raise_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, before)
    assert (tmp_path / "a").exists()
