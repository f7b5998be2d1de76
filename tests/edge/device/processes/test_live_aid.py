"""The three real processes on a real sound server. The fault benchmark runs and times every fault.

The limits here are loose, so that a busy machine passes and an alarm that never comes does not.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import correlate

from footwise.device.model_store import ModelStore
from footwise.device.processes.messages import Assignment, Link, Orders, socket_pair
from footwise.device.processes.shared import SharedMemory
from footwise.device.processes.vision_link import VisionLink
from footwise.fieldlog import schema
from footwise.output.signals import Signal
from footwise.output.tones import tone
from footwise.routes.file import read_route
from footwise.settings import load_settings
from footwise_tools.common.movie import MovieWriter
from tests.rig.fault_table import PAIRS, RATES, RIGHT_MOTOR, ROWS, inject, wait_until_only_steering
from tests.rig.sound_server import IS_INSTALLED, SKIP_REASON, find, wait_for
from tests.rig.wearable import Wearable, rendered_walk

pytestmark = [
    pytest.mark.realtime,
    pytest.mark.skipif(not IS_INSTALLED, reason=SKIP_REASON),
]

LOOSELY_S = 1.2
COMMAND = "from footwise_tools.cli import main; main()"


@pytest.fixture(scope="module")
def steering(tmp_path_factory):
    with Wearable(tmp_path_factory.mktemp("aid"), sound={"buffer_ms": 60}) as aid:
        yield aid.start()


def check(outcome):
    assert outcome.felt_s < LOOSELY_S
    assert outcome.longest_motor_run_s < LOOSELY_S
    assert (outcome.last_stale_steer_s or 0) < LOOSELY_S / 2
    assert outcome.steers_in_an_alarm == 0
    return outcome


@pytest.mark.parametrize(
    "name", ["camera is unplugged", "SIGKILL to vision", "SIGKILL to audio", "headphones vanish"]
)
def test_a_fault_is_told_and_the_aid_recovers(steering, name):
    outcome = check(inject(steering, ROWS[name]))
    if ROWS[name].alarm is Signal.FAULT:
        assert outcome.heard_s < LOOSELY_S


def test_vision_at_five_frames_a_second_is_an_alarm_with_no_steering(steering):
    row = replace(RATES["vision at 5 fps"], words="too slowly", watch_s=2.5)
    assert check(inject(steering, row)).steers_meanwhile == 0


def test_vision_alone_stops_the_motors_and_raises_the_alarm(steering):
    check(inject(steering, PAIRS["SIGSTOP to the supervisor + SIGKILL to audio"]))


def test_the_stream_is_never_silent_and_its_floor_is_faint(steering):
    since_s = time.monotonic()
    time.sleep(1)
    steps = np.abs(np.rint(steering.sound.heard(since_s)[0] * 2**15))
    assert np.mean(steps == 0) < 0.1  # a dropout is zeros; with no floor, 70% are
    assert np.median(steps) <= 4


@pytest.mark.parametrize("name", ["I2C write fails", "camera's daemon dies"])
def test_a_fault_of_an_optional_part_is_told_and_the_aid_recovers(tmp_path, name):
    with Wearable(tmp_path, **ROWS[name].rig) as aid:
        check(inject(aid.start(), ROWS[name]))
        assert "cable" not in aid.said()


SQUARE_LENS = {"width_px": 900, "height_px": 900, "fx_px": 900, "fy_px": 900, "cx_px": 450, "cy_px": 450}


@pytest.mark.parametrize(
    ("camera", "words"),
    [({"lens": SQUARE_LENS}, "does not match its calibration"), ({"source": "picam"}, "is not set up")],
)
def test_a_camera_that_is_wrongly_set_is_not_blamed_on_its_cable(tmp_path, camera, words):
    with Wearable(tmp_path, camera=camera) as aid:
        aid.set("aid.toml", (tmp_path / "aid.toml").read_text().replace("hfov_deg = 66", ""))
        aid.start(ready=False).wait_to_hear(words)
        assert "cable" not in aid.said()


def test_a_cue_to_the_left_is_recorded_earlier_and_louder_on_the_left(steering):
    def quiet_pulses():
        ears = steering.sound.heard(time.monotonic() - 0.5)[0]
        return [ears[start:][:2880] for start in find(tone(Signal.STEER), ears[:, 0], 0.999)]

    left, right = wait_for(quiet_pulses)[0].T
    assert correlate(right, left).argmax() - len(left) + 1 == pytest.approx(16, abs=1)  # 0.34 ms
    assert 20 * np.log10(left.std() / right.std()) == pytest.approx(12.9, abs=0.5)


def test_when_the_supervisor_is_killed_the_audio_process_alarms_and_stops_the_motors(steering):
    wait_for(steering.motors_on)
    steering.processes()
    steering.process.kill()
    killed_s = time.monotonic()
    wait_for(lambda: not steering.processes())
    assert steering.sound.onsets_s(Signal.FAULT, killed_s)[0] < killed_s + LOOSELY_S
    assert "Footwise has stopped" in steering.said(killed_s)
    assert {motor for _, _, motor, _ in steering.vibrations(killed_s)} == {0, 1, 2}
    assert not steering.motors_on()


def test_a_hung_supervisor_is_ended_so_that_its_motor_stops_and_the_alarm_is_felt(tmp_path):
    with Wearable(tmp_path, sound={"enabled": False}) as aid:
        wait_until_only_steering(aid.start(), 0.0)
        wait_for(aid.motors_on)
        aid.supervisor().suspend()
        stopped_s = time.monotonic()
        assert aid.process.wait(5) == -signal.SIGKILL
        wait_for(lambda: not aid.processes())
        felt_s = min(start_s for start_s, _, motor, _ in aid.vibrations(stopped_s) if motor == RIGHT_MOTOR)
        assert felt_s < stopped_s + LOOSELY_S
        assert not aid.motors_on()


def test_a_pause_of_the_whole_machine_is_not_taken_for_a_hung_supervisor(tmp_path):
    with Wearable(tmp_path, sound={"enabled": False}) as aid:
        wait_until_only_steering(aid.start(), 0.0)
        audio_first = [aid.child("audio"), aid.child("vision"), aid.supervisor()]
        for process in audio_first:
            process.suspend()
        time.sleep(1)
        for process in audio_first:
            process.resume()
        wait_until_only_steering(aid, time.monotonic())
        assert aid.process.poll() is None


def test_the_stop_command_switches_off_a_motor_left_running(tmp_path):
    with Wearable(tmp_path) as aid:
        aid.set("motors", "0 17 1.0 inf\n")
        assert aid.motors_on() == {0}
        aid.run_stop_command()
        assert not aid.motors_on()


@pytest.mark.parametrize("python", [sys.executable, "/opt/no-venv/bin/python"])
def test_a_unit_that_cannot_start_says_so_even_with_no_python(tmp_path, python):
    with Wearable(tmp_path) as aid:
        assert aid.run_cannot_start(python, "success") == ""
        (tmp_path / "run" / "outputs-up").touch()
        assert aid.run_cannot_start(python, "signal") == ""  # the aid has told of that itself
        (tmp_path / "run" / "outputs-up").unlink()
        assert "Footwise cannot start" in aid.run_cannot_start(python, "exit-code")
        assert np.sum(np.abs(aid.sound.heard(0)[0][:, 0]) > 0.1) > 5000
        assert bool(aid.vibrations()) == (python == sys.executable)
        assert not aid.motors_on()


def test_an_aid_with_no_working_output_ends_so_that_the_unit_can_say_so(tmp_path):
    with Wearable(tmp_path, motors="none", sound={"output": "no such card"}) as aid:
        code = "import footwise.device.aid as aid; aid.UNNOTICED_S = 3; import footwise.device.__main__"
        command = [sys.executable, "-c", code, "--config", tmp_path / "aid.toml"]
        done = subprocess.run(command, env=aid.environment, capture_output=True, text=True, timeout=30)
    assert done.returncode == 1 and "Error: The sound" in done.stderr
    assert (
        not (tmp_path / "run" / "outputs-up").exists() and not (tmp_path / "state" / "outputs.json").exists()
    )


def test_buttons_the_log_and_systemd_from_boot_to_shutdown(tmp_path):
    with Wearable(tmp_path, cue=None, log={"pictures": "marks"}) as aid:
        ModelStore(tmp_path / "state").install(b"from some later version", "newer")
        aid.start().wait_to_hear("Recording pictures around marked moments")
        assert "the standard one is running" in aid.said()
        for button, words in ("crossing", "Crossing mode"), ("mark", "Marked"):
            aid.press(button)
            aid.wait_to_hear(words)
        for button, words in ("crossing", "Hazards only"), ("mark", "Many notices"), ("status", "clear for"):
            aid.press(button)
            aid.press(button)
            aid.wait_to_hear(words)
        notifications = aid.notifications()
        assert (tmp_path / "run" / "outputs-up").exists()
        aid.press("status", 3.5)
        assert aid.process.wait(20) == 0
        assert "Let go to shut down. Shutting down" in aid.said()
        assert (tmp_path / "powered off").exists()
        assert not aid.motors_on()
        assert notifications[:2] == ["READY=1", "WATCHDOG=1"]
        assert "STOPPING=1" in aid.notifications()
        assert len(aid.records(schema.Bookmark)) == len(aid.records(schema.End)) == 1
        assert {step.mode for step in aid.records(schema.Step)} == {"walk", "crossing", "hazards"}
        assert [(step.mode, step.talk) for step in aid.records(schema.Step) if step.asks] == [
            ("hazards", "chatty")
        ]

        record, whole = (tmp_path / "state" / "outputs.json").read_text(), (tmp_path / "aid.toml").read_text()
        aid.set("aid.toml", whole[: whole.index("[haptics]")])
        began_s = time.monotonic()
        aid.start(ready=False).wait_to_hear("The settings file has an error")
        wait_for(lambda: aid.vibrations(began_s))
        assert "ready" not in aid.said(began_s)
        assert (tmp_path / "state" / "outputs.json").read_text() == record


def test_a_muted_aid_still_tells_that_it_cannot_see(tmp_path):
    with Wearable(tmp_path, cue=None) as aid:
        aid.start().press("quieter", 1.3)
        aid.wait_to_hear("Stop warnings stay on")
        covered_s = time.monotonic()
        with (tmp_path / "frames").open("r+b") as frames:
            frames.write(np.random.default_rng(0).integers(0, 3, np.shape(rendered_walk()), np.uint8))
        aid.wait_to_hear("Too dark", covered_s)
        wait_for(lambda: aid.sound.onsets_s(Signal.UNSURE, covered_s))


def test_vision_wakes_the_supervisor_for_a_new_cue_and_not_for_its_repeats(tmp_path, monkeypatch):
    with Wearable(tmp_path) as aid, ExitStack() as opened:
        monkeypatch.setattr(os, "environ", aid.environment)
        cues, _ = map(opened.enter_context, socket_pair())
        assignment, orders = Assignment(settings=load_settings(tmp_path / "aid.toml")), Orders(volume=0.5)
        memory = opened.enter_context(closing(SharedMemory()))
        memory.state.is_over = True  # there are no motors for vision to take over
        sight, reports = opened.enter_context(closing(VisionLink(lambda: assignment, cues, memory, True))), []
        rings = Link(sight.bell, None)

        def rings_until(condition):
            wait_for(lambda: reports.extend(sight.step(orders, time.monotonic())) or condition())
            return len(list(rings.receive()))

        assert rings_until(lambda: len(reports) > 10) == 1
        aid.set("camera", "frozen")
        assert rings_until(lambda: sum(report.cue.kind == "fault" for report in reports) > 3) == 1


def test_a_paced_file_is_played_in_its_own_time(tmp_path):
    with MovieWriter(tmp_path / "walk.mp4", 30) as movie:
        for index, picture in enumerate(rendered_walk()):
            movie.add(picture, index / 30)
    with Wearable(tmp_path, motors="none") as aid:
        command = [sys.executable, "-c", COMMAND, "run", "walk.mp4", "--realtime", "--jsonl", "walk.jsonl"]
        subprocess.run(command, env=aid.environment, cwd=tmp_path, check=True, timeout=60)
        steers_s = aid.sound.onsets_s(Signal.STEER, 0, likeness=0.5)
    assert steers_s[-1] - steers_s[0] > 0.3
    times_s = [json.loads(line)["t"] for line in (tmp_path / "walk.jsonl").read_text().splitlines()]
    assert times_s == pytest.approx(np.arange(len(rendered_walk())) / 30, abs=1e-3)


def test_a_live_run_that_cannot_start_is_one_line_and_leaves_no_file(tmp_path):
    with Wearable(tmp_path, motors="none") as aid:
        command = [
            sys.executable,
            "-c",
            COMMAND,
            "run",
            "gone.mp4",
            "--realtime",
            "--jsonl",
            "out/walk.jsonl",
        ]
        done = subprocess.run(command, env=aid.environment, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "does not exist" in done.stderr
    assert not list((tmp_path / "out").iterdir())


def test_the_supervisor_and_audio_never_load_vision_libraries():
    code = "import sys, footwise.device.{}; assert not {{*sys.modules}} & {}"
    subprocess.run([sys.executable, "-c", code.format("aid", {"numpy", "cv2", "onnxruntime"})], check=True)
    subprocess.run(
        [sys.executable, "-c", code.format("processes.audio_process", {"cv2", "onnxruntime"})], check=True
    )


def test_a_route_recorded_with_the_buttons_outlives_a_pulled_battery_and_is_then_followed(tmp_path):
    def confirm_the_first_in_the_routes_menu(words):
        for _ in range(3):
            aid.press("mark", 0.12)
        aid.wait_to_hear(f"Routes. {words}")
        aid.press("mark")

    with Wearable(tmp_path, cue=None, pictures=rendered_walk(240)) as aid:
        aid.start()
        confirm_the_first_in_the_routes_menu("Record a new route")
        aid.wait_to_hear("Pictures are being kept")
        path = tmp_path / "state" / "routes" / "Route 1.route"
        wait_for(lambda: path.exists() and path.stat().st_size > 50_000, 30)
        aid.kill_all()
        assert not read_route(path).is_whole
        aid.start().wait_to_hear("Route 1 starts here")
        confirm_the_first_in_the_routes_menu("Follow Route 1")
        aid.wait_to_hear("The recording was cut off here")
