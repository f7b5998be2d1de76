"""The whole aid, running on fake hardware and a real sound server. This object also plays systemd."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

import msgspec
import psutil

from footwise.fieldlog.reader import find_walks
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.rig.sound_server import SoundServer, wait_for

ROOT = Path(__file__).parents[2]
FAKETIME = min(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), default=None)
MOTORS = {"gpio": [17, 27, 22], "drv2605l": [0, 1, 2], "none": []}
BUTTONS = {"crossing": 5, "louder": 12, "quieter": 13, "mark": 25, "status": 26}


@cache
def rendered_walk(count=45, kind="straight"):
    course = Course(kind, seed=0)
    renderer = Renderer(course, CAMERAS[66])
    return [renderer.render(pose, t_s) for t_s, pose in islice(open_loop(course), count)]


class Wearable:
    """`cue` is a kind and a direction that replace the core's own, unless the core reports a fault."""

    def __init__(
        self,
        folder,
        cue=("steer", -40.0),
        motors="gpio",
        pictures=None,
        fake_clock=False,
        camera_daemon=False,
        **tables,
    ):
        self.folder, self.sound, self.process = folder, SoundServer(), None
        self.has_sound = tables.get("sound", {}).get("enabled", True)
        self._children, self.found, self._is_closed = set(), {}, threading.Event()
        (folder / "run").mkdir(parents=True)
        with (folder / "frames").open("wb") as frames:
            for picture in pictures or rendered_walk():
                frames.write(picture.tobytes())
        self.set("shape", json.dumps(picture.shape))
        for name, text in {"pressed": "00", "motors": "", "said": "", "clock": "+0"}.items():
            self.set(name, text)
        self._write_settings(motors, tables)
        self._overhear_speech()
        self._systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._systemd.bind(f"{self.sound.environment['HOME']}/notify")
        self.environment = (
            os.environ
            | self.sound.environment
            | {
                "RIG": str(folder),
                "RIG_CUE": json.dumps(cue) if cue else "",
                "RIG_MOTORS": motors,
                "PYTHONPATH": f"{ROOT}/tests/rig/site:{ROOT}:{os.environ.get('PYTHONPATH', ROOT)}",
                "PATH": f"{folder}:{os.environ['PATH']}",
                "STATE_DIRECTORY": str(folder / "state"),
                "RUNTIME_DIRECTORY": str(folder / "run"),
                "NOTIFY_SOCKET": self._systemd.getsockname(),
                "WATCHDOG_USEC": "3000000",
            }
        )
        if camera_daemon:
            self.environment["FOOTWISE_CAMERA_RESET"] = str(folder / "run" / "camera-reset")
            threading.Thread(target=self._restart_the_daemon_when_asked, daemon=True).start()
        if fake_clock:
            self.environment |= {
                "LD_PRELOAD": str(FAKETIME),
                "FAKETIME_TIMESTAMP_FILE": str(folder / "clock"),
                "FAKETIME_CACHE_DURATION": "1",
                "FAKETIME_FORCE_MONOTONIC_FIX": "0",
                "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            }

    def __enter__(self):
        self.sound.start()
        return self

    def __exit__(self, *_):
        self._is_closed.set()
        self.kill_all()
        self.sound.close()
        self._systemd.close()
        print(self.journal(), end="")

    def start(self, *command, ready=True):
        began_s = time.monotonic()
        # A group of its own stands for the unit. A session of its own would lose the caller's priority.
        with (self.folder / "journal").open("a") as journal:
            command = self._command(*command or ["footwise.device"])
            self.process = subprocess.Popen(
                command, env=self.environment, stdout=journal, stderr=journal, preexec_fn=os.setpgrp
            )
        threading.Thread(target=_end_the_rest_after, args=(self.process,), daemon=True).start()
        if ready:
            self.wait_to_hear("Footwise is ready" * self.has_sound, began_s)
            self.child("audio")
        return self

    def supervisor(self):
        return psutil.Process(self.process.pid)

    def child(self, name):
        def running():
            for child in self.supervisor().children():
                with suppress(psutil.Error):
                    if f"footwise.device.processes.{name}_process" in child.cmdline():
                        return child
            return None

        child = wait_for(running)
        self.processes()
        return child

    def find_processes(self):
        """Ahead of need, so that a fault can strike at once."""
        self.found = {"supervisor": self.supervisor()} | {
            name: self.child(name) for name in ("audio", "vision")
        }

    def strike_if_alive(self, cause):
        with suppress(psutil.NoSuchProcess):
            cause(self)

    def processes(self):
        """The unit's control group."""
        if self.process and self.process.poll() is None:
            with suppress(psutil.Error):
                supervisor = self.supervisor()
                self._children |= {supervisor, *supervisor.children(recursive=True)}
        self._children = {process for process in self._children if _is_alive(process)}
        return list(self._children)

    def kill_all(self):
        processes = self.processes()
        for act in psutil.Process.suspend, psutil.Process.kill:  # so that none sees another die
            for process in processes:
                with suppress(psutil.Error):
                    act(process)
        if self.process:
            self.process.wait()

    def stop_unit(self):
        """What systemd does to end the unit, except that the rig does not wait 8 s for a hung process."""
        for process in self.processes():
            with suppress(psutil.Error):
                process.send_signal(
                    signal.SIGKILL if process.status() == psutil.STATUS_STOPPED else signal.SIGTERM
                )
        wait_for(lambda: not self.processes(), 8.0)
        self.process.wait()
        self.run_stop_command()

    def run_stop_command(self):
        subprocess.run(self._command("footwise.device.motors_off"), env=self.environment, check=True)

    def run_cannot_start(self, python, result):
        """The unit's last step, with systemd's word for how the aid ended. Returns what has been said."""
        script, motors_off = (
            ROOT / "firmware_config/system/cannot-start.sh",
            self._command("footwise.device.motors_off"),
        )
        environment = self.environment | {"SERVICE_RESULT": result}
        subprocess.run(["sh", script, python, *motors_off[1:]], env=environment, timeout=8, check=True)
        return self.said()

    def notifications(self):
        received = []
        with suppress(BlockingIOError):
            while True:
                received.append(self._systemd.recv(100, socket.MSG_DONTWAIT).decode())
        return received

    def set(self, name, text):
        (self.folder / f"new {name}").write_text(text)
        (self.folder / f"new {name}").replace(self.folder / name)

    def press(self, button, for_s=0.25):
        with (self.folder / "pressed").open("r+b", buffering=0) as pressed:
            os.pwrite(pressed.fileno(), b"%02d" % BUTTONS[button], 0)
            time.sleep(for_s)
            os.pwrite(pressed.fileno(), b"00", 0)
        time.sleep(0.1)

    def phrases(self, since_s=0.0):
        lines = (line.partition(" ") for line in (self.folder / "said").read_text().splitlines())
        return [(float(t_s), words) for t_s, _, words in lines if float(t_s) >= since_s - 0.01]

    def said(self, since_s=0.0):
        return " ".join(words for _, words in self.phrases(since_s))

    def wait_to_hear(self, words, since_s=0.0):
        wait_for(lambda: words in self.said(since_s), 40.0)

    def vibrations(self, since_s=0.0):
        """Each run of a motor as (start, end, motor from the left, level). One that is stuck never ends."""
        runs, running = [], {}
        for line in (self.folder / "motors").read_text().splitlines():
            t_s, motor, level, for_s = map(float, line.split())
            if run := running.pop(motor, None):
                run[1] = min(run[1], t_s)
            if level:
                running[motor] = [t_s, t_s + for_s, self._motors.index(motor), level]
                runs.append(running[motor])
        return [run for run in runs if run[0] >= since_s]

    def steers(self, output):
        """When each steering pulse to be "heard" or "felt" was started, and its frame's capture time."""
        lines = (self.folder / f"{output} steers").read_text().splitlines()
        return [tuple(map(float, line.split())) for line in lines]

    def motors_on(self):
        return {motor for _, end_s, motor, _ in self.vibrations() if end_s > time.monotonic()}

    def journal(self):
        return (self.folder / "journal").read_text() if self.process else ""

    def records(self, kind):
        walks = find_walks(self.folder / "state" / "logs")
        return [record for walk in walks for record in walk.records() if isinstance(record, kind)]

    def _restart_the_daemon_when_asked(self):
        """As footwise-camera-reset.path does. The daemon takes a second to come back."""
        request, answered = Path(self.environment["FOOTWISE_CAMERA_RESET"]), ""
        while not self._is_closed.wait(0.05):
            if request.exists() and (asked := request.read_text()) != answered:
                answered = asked
                if not self._is_closed.wait(1.0):
                    self.set("camera", "")

    def _command(self, module, *arguments):
        return [sys.executable, "-m", module, *map(str, arguments), "--config", str(self.folder / "aid.toml")]

    def _write_settings(self, motors, tables):
        self._motors = MOTORS[motors]
        settings = {
            "camera": {"source": "usb", "hfov_deg": 66},
            "haptics": {"driver": motors, "motors": self._motors},
            "device": {
                "buttons": {"driver": "gpio", **BUTTONS},
                "shutdown_command": ["touch", str(self.folder / "powered off")],
            },
        }
        settings |= {name: settings.get(name, {}) | table for name, table in tables.items()}
        (self.folder / "aid.toml").write_bytes(msgspec.toml.encode(settings))

    def _overhear_speech(self):
        script = self.folder / "espeak-ng"
        script.write_text(
            '#!/bin/sh\nwords=$(cat); read now rest < /proc/uptime; echo "$now $words" >> "$RIG/said"\n'
            f'echo "$words" | {shutil.which("espeak-ng")} "$@"\n'
        )
        script.chmod(0o755)


def _end_the_rest_after(main):
    """systemd signals the whole unit as soon as its main process has ended."""
    main.wait()
    with suppress(ProcessLookupError):
        os.killpg(main.pid, signal.SIGTERM)


def _is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
