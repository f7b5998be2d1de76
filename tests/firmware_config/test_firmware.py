"""What can be checked without root. .ci/installer runs the installer itself, in a clean Debian root."""

import re
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from footwise.settings import load_settings
from tests.rig.sound_server import wait_for

ROOT = Path(__file__).parents[2]
FIRMWARE = ROOT / "firmware_config"
PROFILES = sorted((FIRMWARE / "profiles").glob("*.toml"))
SYSTEM = {path.name: path.read_text() for path in (FIRMWARE / "system").iterdir()}
UNIT = SYSTEM["footwise.service"]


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
    assert modules == ["footwise.device", *["footwise.device.motors_off"] * 2]
    assert find_spec(f"{modules[0]}.__main__") and find_spec(modules[1])


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit_and_would_refuse_a_misspelt_one(tmp_path):
    assert verify(tmp_path, UNIT).returncode == 0
    assert verify(tmp_path, UNIT.replace("WatchdogSec", "WatchdogSecs")).returncode != 0


def test_every_system_file_is_installed_and_the_unit_finds_its_script():
    places = dict(re.findall(r"^    \[(\S+)\]=(\S+)$", (FIRMWARE / "install.sh").read_text(), re.MULTILINE))
    assert places.keys() == SYSTEM.keys()
    assert f"/bin/sh {places['cannot-start.sh']} " in UNIT


def test_a_jetson_uses_the_headers_i2c_bus_and_asks_for_a_reset_where_systemd_watches():
    settings = load_settings(FIRMWARE / "profiles" / "jetson-orin-nano.toml")
    assert settings.haptics.i2c_bus == settings.device.power.gauge_bus == 7
    (asked,) = re.findall(r"FOOTWISE_CAMERA_RESET=(\S+)", SYSTEM["jetson-camera.conf"])
    assert f"PathChanged={asked}\n" in SYSTEM["jetson-reset.path"]
    assert f"RuntimeDirectory={Path(asked).parent.relative_to('/run')}\n" in UNIT


@pytest.mark.skipif(not shutil.which("rsyslogd"), reason="rsyslog is not installed")
def test_real_rsyslog_drops_the_camera_daemons_lines_and_keeps_the_rest(tmp_path):
    inlet, syslog = tmp_path / "in", tmp_path / "syslog"
    (tmp_path / "conf").write_text(
        f'module(load="imuxsock" SysSock.Use="off")\ninput(type="imuxsock" Socket="{inlet}")\n'
        f"{SYSTEM['jetson-syslog.conf']}*.* {syslog}\n"
    )
    with subprocess.Popen(["rsyslogd", "-n", "-f", tmp_path / "conf", "-i", tmp_path / "pid"]) as daemon:
        try:
            wait_for(inlet.exists)
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                for line in b"nvargus-daemon[5043]: SCF: Error InvalidState", b"python[7]: kept":
                    sender.sendto(b"<30>Nov  3 10:02:25 " + line, str(inlet))
            wait_for(lambda: syslog.exists() and "kept" in syslog.read_text())
        finally:
            daemon.terminate()
    assert "InvalidState" not in syslog.read_text()


@pytest.mark.skipif(not shutil.which("apt-get"), reason="the installer needs apt")
class TestPreview:
    @pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.stem)
    def test_each_board_gets_its_own_camera_packages(self, profile):
        steps = preview("--board", profile.stem).stdout
        assert ("python3-picamera2" in steps) == profile.stem.startswith("pi")
        assert ("jetson-camera.conf /etc" in steps) == profile.stem.startswith("jetson")
        assert "/usr/local/bin/footwise doctor" in steps
        assert steps.endswith("Nothing was changed.\n")

    @pytest.mark.parametrize(
        "options", [["--board", "pi3"], ["--board"], ["--force"], ["--board", "pi4", "--from", "x"]]
    )
    def test_a_wrong_option_gets_one_line_before_any_step(self, options):
        result = preview(*options)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)


def test_the_manual_turns_a_data_sheets_diagonal_into_the_view_across_640x480():
    rows = re.findall(
        r"^\| (?:Data sheet|`camera.hfov_deg`) (\|.*)", (ROOT / "docs/building.md").read_text(), re.MULTILINE
    )
    diagonals_deg, across_deg = (np.array(re.findall(r"\d+", row), int) for row in rows)
    half_width = np.tan(np.radians(diagonals_deg) / 2) * 12 / np.hypot(16, 9)  # 12:9 out of 16:9
    assert across_deg == pytest.approx(2 * np.degrees(np.arctan(half_width)), abs=0.5)
