import signal
import subprocess
import sys
from functools import partial

import click
import cv2
import numpy as np
import pytest

from footwise.device.doctor import checks, hands_on, runner
from footwise.device.doctor.runner import Finding, Request
from footwise.device.sensors.gyro import IioGyro
from footwise.device.sensors.power import Power
from footwise.output.signals import Signal
from footwise.output.tones import RATE_HZ, tone
from footwise.settings import Settings, load_settings
from tests.edge.capture.clips import marked_picture, plug_in_webcam
from tests.edge.capture.fake_picamera2 import fake_picamera2
from tests.edge.device.sensors.test_gyro import fit_chip
from tests.rig.sound_server import IS_INSTALLED, SKIP_REASON, find
from tests.rig.wearable import Wearable

WIRED = (
    '[haptics]\ndriver = "gpio"\nmotors = [17, 27]\n[device.buttons]\ndriver = "gpio"\nlouder = 5\nmark = 6\n'
)


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "settings.toml").write_text(f"[device]\nstate_folder = '{tmp_path}/state'\n{text}")
        return tmp_path / "settings.toml"

    return write


@pytest.fixture
def check(config):
    return lambda part, text="", picture=None: checks.finding_of(
        part, Request(load_settings(config(text)), picture)
    )


@pytest.fixture
def pins(monkeypatch, pi):
    monkeypatch.setattr(hands_on, "PAUSE_S", 0)
    monkeypatch.setattr(hands_on, "PATIENCE_S", 0.1)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return pi


def test_a_missing_part_is_named_the_rest_are_checked_and_the_exit_is_not_zero(footwise, config, tmp_path):
    result = footwise("doctor", "camera", "storage", "--config", config('[camera]\nsource = "usb:99"'))
    lines = result.output.splitlines()
    assert result.exit_code == 1 and lines[0].startswith("Problem: camera.") and "plug one in" in lines[0]
    assert lines[1].startswith("OK: storage.") and "Not ready: camera." in lines[2]
    assert not (tmp_path / "state").exists()


def test_parts_that_work_or_are_optional_exit_with_zero(footwise, config):
    result = footwise("doctor", "Model", "gyro", "--config", config(""))
    assert result.exit_code == 0 and result.output.startswith("OK: model.")


@pytest.mark.parametrize(
    ("library", "words"),
    [
        ("import os; os.kill(os.getpid(), 9)", "crashed (Killed)"),
        ("raise ValueError('numpy.dtype size changed')", "numpy.dtype size changed"),
        ("import time; time.sleep(60)", "hung"),
    ],
)
def test_a_library_that_crashes_fails_or_hangs_is_one_problem(tmp_path, monkeypatch, library, words):
    (tmp_path / "cv2.py").write_text(library)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(runner, "CHECK_TIMEOUT_S", 0.5 if words == "hung" else 60)
    finding = runner.examine("libraries", Request(Settings()))
    assert finding.verdict == "Problem" and words in finding.text


def test_a_running_aid_is_not_disturbed(footwise, config, monkeypatch):
    monkeypatch.setattr(runner, "service_is", lambda state: True)
    result = footwise("doctor", "--config", config(""))
    assert result.exit_code == 1 and result.output.count("\n") == 1 and "systemctl stop" in result.output


def test_a_dark_camera_is_a_problem_and_its_view_is_saved(check, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "picamera2", fake_picamera2("imx708"))
    monkeypatch.setattr(checks, "_CAMERA_WATCH_S", 0.5)
    finding = check("camera", picture=str(tmp_path / "view.png"))
    assert finding.verdict == "Problem" and "the picture is" in finding.text
    assert cv2.imread(str(tmp_path / "view.png")).shape == (208, 368, 3)


@pytest.mark.realtime
@pytest.mark.parametrize(("fps", "verdict"), [(30, "OK"), (12, "Problem")])
def test_a_camera_is_judged_by_the_rate_that_it_really_gives(check, monkeypatch, fps, verdict):
    ground = cv2.resize(marked_picture(size=(120, 60)) * 2, (480, 240))
    plug_in_webcam(monkeypatch, [ground[:, 3 * step : 3 * step + 320] for step in range(40)], 1 / fps)
    monkeypatch.setattr(checks, "_CAMERA_WATCH_S", 0.7)
    finding = check("camera", '[camera]\nsource = "usb"')
    assert finding.verdict == verdict and "picture is" not in finding.text


def test_no_output_at_all_is_a_problem(check):
    assert check("sound", "[sound]\nenabled = false").verdict == "Problem"


def test_undervoltage_and_a_silent_gauge_are_problems_and_a_power_bank_is_not(check, monkeypatch):
    assert check("power", '[device.power]\ngauge = "x120x"\ngauge_bus = 99').verdict == "Problem"
    for undervoltage, verdict in ((True, "Problem"), (False, "Note")):
        monkeypatch.setattr(checks, "read_power", lambda _, low=undervoltage: Power(undervoltage=low))
        assert check("power").verdict == verdict


def test_the_speed_check_gives_a_frame_rate(check):
    assert "This board holds about" in check("speed", "[camera]\nfps = 10").text


def test_a_shorted_button_is_named(check, pins):
    assert check("buttons", WIRED).verdict == check("motors", WIRED).verdict == "OK"
    pins.ground(6)
    assert "Held down: mark" in check("buttons", WIRED).text


@pytest.mark.realtime
@pytest.mark.skipif(not IS_INSTALLED, reason=SKIP_REASON)
def test_the_bench_test_plays_each_ear_three_ticks_and_a_stop_up_to_the_loudest(tmp_path):
    code = "import footwise.device.doctor.hands_on as hands_on; hands_on.PAUSE_S = 0.3\n"
    code += "from footwise_tools.cli import main; main()"
    with Wearable(tmp_path, sound={"buffer_ms": 100}) as aid:
        command = [sys.executable, "-c", code, "doctor", "sound", "motors", "--try", "--config", "aid.toml"]
        subprocess.run(command, env=aid.environment, cwd=tmp_path, check=True, timeout=60)
        ears = aid.sound.heard(0)[0]
        assert [motor for _, _, motor, _ in aid.vibrations()] == [0, 1, 2]
    loud = np.abs(ears) > 0.1
    assert loud[:, 0].argmax() + RATE_HZ // 5 < loud[:, 1].argmax()
    assert len(find(tone(Signal.ON_COURSE), ears[:, 0], 0.95)) == 3
    peaks = [abs(ears[start:][:4800]).max() for start in find(tone(Signal.STOP), ears[:, 0], 0.8)]
    assert len(peaks) == 3 and peaks == sorted(peaks) and peaks[-1] > 0.7


def test_each_motor_runs_alone_from_the_left_and_ends_off(footwise, config, pins):
    seen = []
    hands_on.motors(load_settings(config(WIRED)), lambda _: seen.append(pins.levels[17][:]))
    assert 1 not in seen[0] and seen[1][-2:] == [1, 0]
    assert pins.levels[27].count(1) == 1 and pins.levels[17][-1] == pins.levels[27][-1] == 0


@pytest.mark.parametrize(
    ("pressed", "words"),
    [(6, "That was set as mark"), (None, "louder button was not felt"), (5, "louder button stays down")],
)
def test_a_swapped_unwired_or_latching_button_is_found(footwise, config, pins, monkeypatch, pressed, words):
    if pressed:
        monkeypatch.setattr(click, "echo", lambda words: print(words) or pins.ground(pressed))
    result = footwise("doctor", "buttons", "--try", "--config", config(WIRED))
    assert result.exit_code == 1 and words in result.output


@pytest.mark.parametrize(
    ("turn_right_dps", "look_up_dps", "expected"),
    [
        ((0, 20, -90), (90, 0, 0), Finding("OK", "Its axes are as set.")),
        ((90, 0, 0), (0, 90, 0), 'right_axis = "+y" and forward_axis = "-z"'),
    ],
)
def test_two_turns_of_the_head_give_the_gyros_axes(
    config, pins, tmp_path, monkeypatch, turn_right_dps, look_up_dps, expected
):
    fit_chip(tmp_path, turn_right_dps)
    monkeypatch.setattr(hands_on, "IioGyro", partial(IioGyro, devices=tmp_path))
    settings = load_settings(config("[device.gyro]\nenabled = true"))
    finding = hands_on.gyro(settings, lambda words: "look up" in words and fit_chip(tmp_path, look_up_dps))
    assert finding == expected if isinstance(expected, Finding) else expected in finding.text
