"""A command replaces its own earlier output, and nothing else."""

import os
import resource
import subprocess
import sys
import wave

import cv2
import numpy as np
import pytest

from footwise.vision.model import load_model
from footwise_tools.export.model_file import save_model
from tests.edge.capture.clips import write_clip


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


@pytest.mark.parametrize(("later_s", "exit_code"), [(0, 0), (60, 1)])
def test_an_unmarked_overlay_is_known_by_the_maps_saved_with_it(footwise, park, tmp_path, later_s, exit_code):
    np.savez(tmp_path / "0.npz", priority=np.zeros(1))
    write_theirs(tmp_path / "0.png")
    os.utime(tmp_path / "0.png", (0, (tmp_path / "0.npz").stat().st_mtime + later_s))
    assert footwise("predict", park / "images" / "0.jpg", "--out", tmp_path).exit_code == exit_code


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
