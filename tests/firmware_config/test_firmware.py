"""What can be checked without root. .ci/installer runs the installer itself, in a clean Debian root."""

import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from footwise.settings import load_settings

ROOT = Path(__file__).parents[2]
FIRMWARE = ROOT / "firmware_config"
PROFILES = sorted((FIRMWARE / "profiles").glob("*.toml"))
UNIT = (FIRMWARE / "system" / "footwise.service").read_text()


def preview(*options):
    command = ["bash", FIRMWARE / "install.sh", "--preview", *options]
    return subprocess.run(command, capture_output=True, text=True)


def verify(tmp_path, unit):
    (tmp_path / "footwise.service").write_text(unit.replace("/opt/footwise-venv/bin/python", sys.executable))
    command = ["systemd-analyze", "verify", "--recursive-errors=no", tmp_path / "footwise.service"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.stem)
def test_a_profile_is_valid_and_wired_as_the_guide_says(profile):
    settings = load_settings(profile)
    pins = [*settings.haptics.motors, *settings.device.buttons.pins.values()]
    rows = re.findall(
        r"\| \w+ (?:motor|button) \| (\d+) \| \d+ \| (\d+) \|", (ROOT / "docs/building.md").read_text()
    )
    guide = {"pi": [int(row[0]) for row in rows], "jetson": [int(row[1]) for row in rows], "usb": []}
    assert pins == guide[settings.camera.source] and len(set(pins)) == len(pins)
    assert settings.device.state_folder == "/var/lib/footwise"


def test_the_unit_runs_modules_that_exist():
    modules = re.findall(r"python -m (\S+)", UNIT)
    assert modules == ["footwise.device", "footwise.device.motors_off"]
    assert find_spec(f"{modules[0]}.__main__") and find_spec(modules[1])


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit_and_would_refuse_a_misspelt_one(tmp_path):
    assert verify(tmp_path, UNIT).returncode == 0
    assert verify(tmp_path, UNIT.replace("WatchdogSec", "WatchdogSecs")).returncode != 0


@pytest.mark.skipif(not shutil.which("apt-get"), reason="the installer needs apt")
class TestPreview:
    @pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.stem)
    def test_each_board_gets_its_own_camera_packages(self, profile):
        steps = preview("--board", profile.stem).stdout
        assert ("python3-picamera2" in steps) == profile.stem.startswith("pi")
        assert ("jetson-camera.conf /etc" in steps) == profile.stem.startswith("jetson")
        assert steps.endswith("Nothing was changed.\n")

    @pytest.mark.parametrize(
        "options", [["--board", "pi3"], ["--board"], ["--force"], ["--board", "pi4", "--from", "x"]]
    )
    def test_a_wrong_option_gets_one_line_before_any_step(self, options):
        result = preview(*options)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
