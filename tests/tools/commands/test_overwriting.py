"""A command replaces its own unedited output, and nothing else."""

import resource
import shutil
import subprocess
import sys
import wave
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from footwise.errors import FootwiseError
from footwise.ownership import TABLE, writing
from footwise.vision.model import load_model
from footwise_tools.common.saving import save_bytes
from footwise_tools.common.task_cache import code_digest
from footwise_tools.simulator import batch
from footwise_tools.training.export.model_file import save_model
from tests.edge.capture.clips import write_clip
from tests.edge.fieldlog.made_up import write_walk


def write_theirs(path):
    """A real file of the same format, from another program."""
    if path.suffix in (".mp4", ".mkv"):
        write_clip(path, [0, 40])
    elif path.suffix in (".png", ".jpg"):
        cv2.imwrite(str(path), np.zeros((20, 20), np.uint8))
    elif path.suffix == ".wav":
        with wave.open(str(path), "wb") as sound:
            sound.setparams((2, 2, 48000, 0, "NONE", ""))
            sound.writeframes(bytes(400))
    else:
        path.write_text(
            {".html": "<!DOCTYPE html>", ".csv": "from_s,to_s,label"}.get(path.suffix, '{"t": 1}')
        )


@pytest.mark.parametrize(
    ("command", "option", "name"),
    [
        ("run", "--jsonl", "a.jsonl"),
        ("run", "--wav", "a.wav"),
        ("run", "--video", "a.mp4"),
        ("run", "--video", "a.mkv"),
        ("evaluate", "--json", "a.json"),
        ("evaluate", "--sheet", "a.png"),
        ("evaluate", "--sheet", "a.jpg"),
    ],
)
def test_an_output_is_written_again_but_never_over_another_file(
    footwise, park, tmp_path, command, option, name
):
    source, out = park / "images" if command == "run" else park, tmp_path / name
    out.touch()
    assert [footwise(command, source, option, out).exit_code for _ in range(2)] == [0, 0]
    write_theirs(out)
    theirs, result = out.read_bytes(), footwise(command, source, option, out)
    assert result.exit_code == 1 and "would replace" in result.output
    assert out.read_bytes() == theirs


def test_one_kind_of_output_does_not_replace_another(footwise, park, tmp_path):
    save_model(load_model(), tmp_path / "m.onnx")
    assert "would replace" in footwise("run", park / "images", "--jsonl", tmp_path / "m.onnx").output


def test_predict_runs_again_until_an_overlay_is_painted_over(footwise, park, tmp_path):
    arguments = "predict", park / "images" / "0.jpg", "--out", tmp_path
    assert [footwise(*arguments).exit_code for _ in range(2)] == [0, 0]
    write_theirs(tmp_path / "0.png")
    assert "would replace" in footwise(*arguments).output


def test_an_exported_table_that_was_edited_is_replaced_only_by_force(footwise, tmp_path):
    write_walk(tmp_path / "log", 2)
    arguments, table = ("logs", "export", tmp_path / "log", "--out", tmp_path), tmp_path / "events.csv"
    assert [footwise(*arguments).exit_code for _ in range(2)] == [0, 0]
    written = table.read_bytes()
    table.write_bytes(edited := written + b"walk,1.5,note,,,tripped here\r\n")
    assert "add --force" in footwise(*arguments).output and table.read_bytes() == edited
    assert footwise(*arguments, "--force").exit_code == 0 and table.read_bytes() == written
    table.write_bytes(edited)
    assert footwise(*arguments).exit_code == 1  # the force has not outlived its command


def test_a_collected_log_that_was_edited_is_kept_too(footwise, tmp_path):
    walk, arguments = (
        write_walk(tmp_path / "log", 2),
        ("logs", "collect", tmp_path / "log", "--out", tmp_path / "kept"),
    )
    footwise(*arguments)
    shutil.copy(write_walk(tmp_path / "other", 1) / "00000.mcap", tmp_path / "kept" / walk.name)
    assert "add --force" in footwise(*arguments).output
    assert footwise(*arguments, "--force").exit_code == 0


def test_force_never_replaces_an_input(footwise, tmp_path):
    write_clip(clip := tmp_path / "walk.mp4", [0, 40])
    assert "already uses" in footwise("run", clip, "--video", clip, "--force").output


def test_a_file_that_is_edited_while_its_successor_is_made_is_kept(tmp_path):
    save_bytes(b"first", path := tmp_path / "a.csv", TABLE)
    with pytest.raises(FootwiseError, match="edited"), writing(path, TABLE) as scratch:
        scratch.write_text("second")
        path.write_text("first, and a note")
    assert path.read_text() == "first, and a note"


def test_with_nowhere_to_keep_the_record_a_file_is_written_and_never_replaced(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "a file"))
    save_bytes(b"first", tmp_path / "a.csv", TABLE)
    with pytest.raises(FootwiseError, match="--force"):
        save_bytes(b"second", tmp_path / "a.csv", TABLE)


def test_resuming_keeps_a_walk_only_if_the_same_code_made_it(footwise, tmp_path, monkeypatch):
    def resumed_at_ns():
        footwise("simulate", "--out", tmp_path, "--kind", "straight", "--guide", "unaided", "--resume")
        (record,) = (tmp_path / "walks").iterdir()
        return record.stat().st_mtime_ns

    (source := tmp_path / "code" / "core.py").parent.mkdir()
    source.write_text("STOP_S = 2")
    package = SimpleNamespace(__path__=[source.parent])
    # Without its cache, the digest is read again at each run, as a new process would read it.
    monkeypatch.setattr(batch, "code_digest", lambda *_: code_digest.__wrapped__(package))
    first_ns = resumed_at_ns()
    assert resumed_at_ns() == first_ns
    source.write_text("STOP_S = 1")
    assert resumed_at_ns() > first_ns


def test_training_keeps_a_card_that_was_edited_by_hand(footwise, tmp_path):
    save_model(load_model(), tmp_path / "m.onnx")
    arguments = "train", tmp_path / "absent", "--out", tmp_path / "m.onnx"
    assert "does not exist" in footwise(*arguments).output
    (tmp_path / "m.card.md").write_text(load_model().card + "Thanks to our walkers.")
    assert "would replace" in footwise(*arguments).output


def test_a_full_disk_gives_one_line_and_leaves_nothing(park, tmp_path):
    code = "from footwise_tools.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-Bc", code, "run", park / "images", "--video", tmp_path / "a.mp4"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert done.stderr == f"Error: File too large: {tmp_path / 'a.mp4'}.\n"
    assert list(tmp_path.iterdir()) == [park]
