"""The commands under a stand-in for Windows. No real one has run them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from footwise.vision.model import shipped_model_path
from tests.edge.capture.clips import write_clip

SCRIPT = """
import sys
from click.testing import CliRunner
from footwise_tools.cli import main
for line in sys.stdin:
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    print(result.exit_code, repr(result.stderr))
"""


def on_windows(folder, *commands):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2] / "rig" / "windows")}
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(
        command, input="\n".join(commands), env=environment, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return dict(zip(commands, done.stdout.splitlines(), strict=True))


def test_every_file_command_writes_its_output_and_writes_it_again(park, tmp_path):
    write_clip(tmp_path / "walk.mp4")
    shutil.copy(shipped_model_path(), tmp_path / "m.onnx")
    (tmp_path / "aid.toml").write_text('[device]\nstate_folder = "state"\n')
    answers = on_windows(
        tmp_path,
        "run walk.mp4 --jsonl a.jsonl --wav a.wav --video a.mp4 --log log",
        "run walk.mp4 --jsonl a.jsonl --wav a.wav --video a.mp4",
        "evaluate walk.mp4 --html a.html --json a.json --csv a.csv",
        "evaluate park --sheet a.png",
        "predict park/images/0.jpg --out maps",
        "report log --out b.html",
        "replay log --jsonl b.jsonl",
        "logs export log --out tables",
        "logs repair log",
        "logs collect log --out copies",
        "model inspect m.onnx",
        "model reset --config aid.toml",
        "simulate --kind straight --guide unaided --jobs 1",
        *["tutorial --wav b.wav"] * bool(shutil.which("espeak-ng")),
    )
    assert {command: answer for command, answer in answers.items() if not answer.startswith("0")} == {}
    assert all((tmp_path / name).stat().st_size for name in ("a.mp4", "a.wav", "b.html", "tables/frames.csv"))


def test_the_live_aid_names_the_system_and_not_a_missing_extra(tmp_path):
    write_clip(tmp_path / "walk.mp4")
    answers = on_windows(tmp_path, "run usb", "run walk.mp4 --realtime", "run walk.mp4 --watch", "tutorial")
    assert all(answer.startswith("1 'Error: Live cues need Linux or macOS") for answer in answers.values())
