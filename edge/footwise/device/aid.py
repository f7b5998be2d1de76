"""Running the live aid: on the wearable, where it never gives up, or from a terminal, where it may."""

import logging
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec

from footwise.capture.names import is_camera
from footwise.device.folders import log_folder, state_folder
from footwise.device.model_choice import ModelChoice, installed_model
from footwise.device.processes.child import TERMINAL_SIGNALS
from footwise.device.processes.messages import Assignment
from footwise.device.processes.supervisor import Supervisor
from footwise.device.processes.systemd import Systemd
from footwise.device.processes.watcher import WatchEnds
from footwise.errors import DeviceError, FootwiseError
from footwise.fieldlog.recorder import Recorder
from footwise.ownership import CUE_LINES, writing
from footwise.routes.file import read_route
from footwise.settings import Settings

UNNOTICED_S = 20.0
"""How long the wearable waits at its start with no working output."""

logger = logging.getLogger(__name__)


def run_wearable(settings: Settings, remember: Callable[[bool, bool], None] | None = None) -> None:
    """Until a signal or the shutdown button. A part that is missing is announced, and waited for.

    Once an output works, `remember` is told on a thread whether the sound and the motors have failed.
    """
    model = installed_model(state_folder(settings.device))
    log = log_folder(settings) if settings.log.enabled else None
    with stop_signal() as stop, _supervising(Assignment(settings=settings), model, log) as supervisor:
        if _reaches_the_wearer(supervisor, stop):
            outputs = supervisor.outputs
            Systemd().note_outputs_are_up()
            if remember:
                failed = outputs.has_sound and not outputs.sound_works, bool(outputs.touch.problem)
                threading.Thread(target=remember, args=failed, name="remember", daemon=True).start()
        supervisor.run(lambda: not stop.is_set())
        supervisor.say_goodbye("Shutting down." if supervisor.controls.shuts_down else "Footwise is off.")
    _power_off_if_asked(supervisor, settings)


def _reaches_the_wearer(supervisor: Supervisor, stop: threading.Event) -> bool:
    """Run until an output works. If none will, end, so that the unit says so on any sound card it finds."""
    outputs, give_up_s = supervisor.outputs, time.monotonic() + UNNOTICED_S
    supervisor.run(lambda: not (stop.is_set() or outputs.reach_the_wearer or time.monotonic() > give_up_s))
    if not outputs.reach_the_wearer and time.monotonic() > give_up_s:
        supervisor.say_goodbye(None)
        raise DeviceError(
            outputs.audio_status.problem or outputs.touch.problem or "The sound does not start."
        )
    return outputs.reach_the_wearer


def run_aid(
    settings: Settings,
    source: str | None,
    *,
    fps: float | None = None,
    model: Path | None = None,
    log: Path | None = None,
    jsonl: Path | None = None,
    watch: WatchEnds | None = None,
    route: Path | None = None,
) -> None:
    """Until a signal or the end of a file. What is wrong at the start is an error; later, it is announced."""
    is_file = not is_camera(source, settings.camera)
    if route:
        read_route(route)  # a bad one is an error now, and not words later
    with ExitStack() as opened:
        stop = opened.enter_context(stop_signal())
        lines = opened.enter_context(writing(jsonl, CUE_LINES)) if jsonl else None
        if lines and not lines.exists():
            lines.touch()
        if log:
            log.mkdir(0o700, parents=True, exist_ok=True)
        assignment = Assignment(
            settings=settings,
            source=source,
            fps=fps,
            jsonl=str(lines) if lines else None,
            follows=str(route.absolute()) if route else None,
        )
        supervisor = opened.enter_context(_supervising(assignment, ModelChoice(model), log, watch))
        vision = supervisor.vision
        _start(supervisor, stop, needs_sound=not (is_file and (jsonl or log or watch)))
        supervisor.run(lambda: not (stop.is_set() or vision.is_over))
        supervisor.say_goodbye("" if is_file else "Footwise is off.")
    if vision.ended and vision.is_over and vision.ended.fault:
        raise FootwiseError(vision.ended.detail)  # outside the block, so that the lines so far are kept
    _power_off_if_asked(supervisor, settings)


def _start(supervisor: Supervisor, stop: threading.Event, needs_sound: bool) -> None:
    """Run until the aid is ready, or raise what prevents that."""
    vision, outputs = supervisor.vision, supervisor.outputs

    def problem() -> str:
        if vision.report:
            return outputs.touch.problem or (outputs.audio_status.problem if needs_sound else "")
        if vision.ended:
            return vision.ended.detail or "The source holds no frames."
        return "Stopped before the first frame." if stop.is_set() else ""

    outputs.alerts.prints = False
    supervisor.run(lambda: not (stop.is_set() or problem() or supervisor.is_ready))
    outputs.alerts.prints = True
    if problem():
        error = FootwiseError(problem())
        supervisor.say_goodbye(None)
        raise error
    if lack := outputs.audio_status.problem or outputs.audio_status.speech_problem:
        logger.warning("%s Going on without it.", lack.rstrip(".") + ".")
    if sys.stderr.isatty():
        print("Footwise is running. Ctrl-C ends it.", file=sys.stderr)


@contextmanager
def stop_signal() -> Iterator[threading.Event]:
    """Set by SIGTERM or from the terminal, so that the motors are switched off in good order."""
    stop, numbers = threading.Event(), (signal.SIGTERM, *TERMINAL_SIGNALS)
    before = [signal.signal(number, lambda *_: stop.set()) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


@contextmanager
def _supervising(
    assignment: Assignment, model: ModelChoice, log: Path | None, watch: WatchEnds | None = None
) -> Iterator[Supervisor]:
    assignment = msgspec.structs.replace(assignment, logs=log is not None, began_s=time.monotonic())
    with ExitStack() as opened:
        recorder = (
            opened.enter_context(closing(Recorder(assignment.settings, log.absolute()))) if log else None
        )
        yield Supervisor(assignment, model, recorder, opened, watch)


def _power_off_if_asked(supervisor: Supervisor, settings: Settings) -> None:
    """If it fails, systemd starts the aid again, and "ready" tells the wearer that the board is still on."""
    command = settings.device.shutdown_command
    try:
        if supervisor.powers_off:
            subprocess.run(command, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise DeviceError(f"`{' '.join(command)}` failed; run the installer again to permit it.") from error
