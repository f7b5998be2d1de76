"""What `footwise doctor` checks. Each check imports its own part, so that one broken library fails alone."""

import math
import os
import platform
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from footwise.device.doctor.runner import Finding, Request, service_is
from footwise.device.folders import log_folder, state_folder
from footwise.device.model_store import ModelStore
from footwise.device.sensors.power import read_power
from footwise.errors import FootwiseError
from footwise.ownership import PICTURE, writing

if TYPE_CHECKING:
    from footwise.vision.model import Model

_CAMERA_WATCH_S = 2.0  # long enough for the exposure to settle
_LEAST_FPS_SHARE = 0.8
_LEAST_FREE_MB = 300
_GYRO_SAMPLES = 30


def libraries(request: Request) -> Finding:
    import cv2
    import numpy
    import onnxruntime
    import pywt  # noqa: F401

    return Finding(
        "OK",
        f"Python {platform.python_version()} on {platform.machine()}, numpy {numpy.__version__}, "
        f"OpenCV {cv2.__version__}, onnxruntime {onnxruntime.__version__}.",
    )


def model(request: Request) -> Finding:
    in_use = _model_in_use(request)
    return Finding("OK", f"{in_use.name} ({in_use.sha256[:8]}) runs.")


def camera(request: Request) -> Finding:
    import cv2
    import numpy as np

    from footwise.capture.sources import open_source
    from footwise.vision.quality import PictureMonitor

    with open_source(None, request.settings.camera) as source:
        frames = list(islice(source, round(_CAMERA_WATCH_S * source.fps)))
    if request.picture:
        with writing(Path(request.picture), PICTURE) as scratch:
            scratch.write_bytes(cv2.imencode(scratch.suffix, frames[-1].picture)[1].tobytes())
    if not source.live:
        return Finding("Problem", f"camera.source is the recording {source.name}; set it to a camera.")
    monitor, problem = PictureMonitor(source.camera), None
    for frame in frames:
        grey = np.asarray(cv2.cvtColor(frame.picture, cv2.COLOR_BGR2GRAY), np.uint8)
        problem = monitor.check(grey, frame.t_s).problem
    fps = (len(frames) - 1) / (frames[-1].t_s - frames[0].t_s)
    gives = f"The {source.name} gives {fps:.0f} frames a second"
    if problem is not None:
        return Finding(
            "Problem", f"{gives}, but the picture is {problem.value}; clear the lens and add light."
        )
    if fps < _LEAST_FPS_SHARE * source.fps:
        return Finding("Problem", f"{gives}, not {source.fps:g}; add light, or lower camera.fps.")
    return Finding("OK", f"{gives}, taken to be {source.camera.hfov_deg:.0f} degrees across.")


def sound(request: Request) -> Finding:
    settings = request.settings
    if not settings.sound.enabled:
        if settings.haptics.driver == "none":
            return Finding("Problem", "Nothing can reach the wearer; set sound.enabled or haptics.driver.")
        return Finding("Note", "Switched off in the settings.")
    from footwise.output.card_level import set_card_level
    from footwise.output.speaker import output_names, probe

    name = probe(settings.sound)
    levels = set_card_level(name, settings.sound.card_db)
    if silent := [level.control for level in levels if level.is_silent]:
        return Finding(
            "Problem", f"{name} keeps {silent[0]} silent; raise it in alsamixer, or use another card."
        )
    level = (
        " and ".join(f"{level.control} at {level.percent}%" for level in levels) or "no card volume to set"
    )
    return Finding("OK", f"{name} is open, with {level}. Outputs: {'; '.join(output_names())}.")


def speech(request: Request) -> Finding:
    if not request.settings.sound.enabled:
        return Finding("Note", "Sound is switched off in the settings.")
    from footwise.output.speech import speak

    speak("Ready", request.settings.sound)
    return Finding("OK", f"espeak-ng has the voice {request.settings.sound.voice}.")


def motors(request: Request) -> Finding:
    from footwise.output.motors import open_motors

    haptics = request.settings.haptics
    opened = open_motors(haptics)
    if opened is None:
        return Finding("Note", "None are set, so the aid cannot report lost headphones.")
    with closing(opened):
        opened.check()
    return Finding("OK", f"{len(haptics.motors)} outputs are open. To feel them, use --try.")


def buttons(request: Request) -> Finding:
    from footwise.device.controls.buttons import open_buttons

    settings = request.settings.device.buttons
    if not settings.fitted:
        return Finding("Note", "None are set, so there is no crossing mode, no routes and no safe shutdown.")
    with closing(open_buttons(settings)) as opened:
        if held := opened.down():
            return Finding("Problem", f"Held down: {', '.join(sorted(held))}; check for a short to ground.")
    return Finding("OK", f"{len(settings.fitted)} inputs are open. To press them, use --try.")


def gyro(request: Request) -> Finding:
    from footwise.device.sensors.gyro import SAMPLE_INTERVAL_S, IioGyro

    if not request.settings.device.gyro.enabled:
        return Finding("Note", "None is set. It is optional.")
    samples = []
    with closing(IioGyro(request.settings.device.gyro)) as chip:
        for _ in range(_GYRO_SAMPLES):
            samples.append(chip.read_dps())
            time.sleep(SAMPLE_INTERVAL_S)
    if len(set(samples)) == 1:
        return Finding("Problem", "Its reading never changes; check its supply, and restart the board.")
    return Finding("OK", "It answers. To check its axes, use --try.")


def power(request: Request) -> Finding:
    settings = request.settings.device.power
    reading = read_power(settings)
    if reading.undervoltage:
        return Finding(
            "Problem", "The supply's voltage is low; use a stronger one, and a short, thick cable."
        )
    if settings.gauge != "system" and reading.battery_percent is None:
        return Finding("Problem", "The battery gauge does not answer; seat the UPS board, and switch I2C on.")
    heat = "unknown" if reading.temperature_c is None else f"{reading.temperature_c:.0f} degrees Celsius"
    if reading.battery_percent is None:
        return Finding("Note", f"The battery's level is unknown, so no warning comes. Temperature: {heat}.")
    return Finding("OK", f"Battery: {reading.battery_percent:.0f}%. Temperature: {heat}.")


def storage(request: Request) -> Finding:
    settings = request.settings
    folders = [state_folder(settings.device)] + [log_folder(settings)] * settings.log.enabled
    free_mb = math.inf
    for folder in folders:
        # Nothing is made here: a folder made by root would lock the service out.
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.access(path, os.F_OK))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            return Finding(
                "Problem", f"This user cannot write to {folder}; run: sudo -u footwise footwise doctor"
            )
        free_mb = min(free_mb, shutil.disk_usage(nearest).free / 1e6)
    if free_mb < _LEAST_FREE_MB:
        return Finding("Problem", f"Only {free_mb:.0f} MB is free; remove some files, or use a larger card.")
    return Finding("OK", f"{folders[0]} can be written, and {free_mb / 1000:.1f} GB is free.")


def speed(request: Request) -> Finding:
    from footwise.device.doctor.trial_walk import trial_walk

    trial = trial_walk(_model_in_use(request), request.settings)
    holds = (
        f"This board holds about {trial.held_fps:.0f} frames a second. The {request.settings.camera.fps:g} "
        f"that are set take {trial.busy_share:.0%} of one core"
    )
    if trial.keeps_up:
        return Finding("OK", f"{holds}.")
    return Finding("Problem", f"{holds}; lower camera.fps and device.scene_rate_hz, or cool the board.")


def service(request: Request) -> Finding:
    if service_is("enabled"):
        return Finding("OK", "The aid starts at power-on.")
    return Finding("Note", "The aid does not start at power-on; firmware_config/install.sh sets that up.")


_IN_ORDER = libraries, model, camera, sound, speech, motors, buttons, gyro, power, storage, speed, service
CHECKS: dict[str, Callable[[Request], Finding]] = {check.__name__: check for check in _IN_ORDER}
HELD_BY_THE_AID = frozenset({"camera", "sound", "motors", "buttons"})


def finding_of(part: str, request: Request) -> Finding:
    try:
        return CHECKS[part](request)
    except FootwiseError as error:
        return Finding("Problem", str(error))
    except ModuleNotFoundError as error:
        return Finding(
            "Problem", f'{error.name} is missing; in the Footwise folder, run: pip install ".[device]"'
        )
    except OSError as error:
        return Finding("Problem", f"{error}; check this part's wiring and this user's groups.")


def _model_in_use(request: Request) -> "Model":
    from footwise.vision.model import load_model

    return load_model(ModelStore(state_folder(request.settings.device)).active_path())


if __name__ == "__main__":
    _, asked_part, scratch_folder = sys.argv
    finding = finding_of(asked_part, msgspec.json.decode(sys.stdin.buffer.read(), type=Request))
    (Path(scratch_folder) / "finding.json").write_bytes(msgspec.json.encode(finding))
