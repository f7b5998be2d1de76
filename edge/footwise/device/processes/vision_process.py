"""The vision process: the camera and the core. It ends at any failure, and the supervisor starts another."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import msgspec

from footwise.capture.names import is_camera
from footwise.capture.source import FrameSource
from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.cues import CUE_LIFETIME_S
from footwise.device.faults import Fault
from footwise.device.folders import route_store
from footwise.device.processes.child import KILL_AFTER_S, Joined, join_supervisor, supervisor_has_gone
from footwise.device.processes.messages import Ended, Link, Orders, Report
from footwise.device.processes.motor_watchdog import MotorWatchdog
from footwise.device.processes.pace import Pace
from footwise.device.processes.route_keeper import RouteKeeper
from footwise.device.processes.watcher import ViewSender
from footwise.device.sensors.gyro import Gyro
from footwise.device.sensors.learned_lens import LearnedLens
from footwise.errors import CameraSetupError, FootwiseError, ModelError, SettingsError
from footwise.fieldlog.packer import Packer
from footwise.lines import encode_line
from footwise.output.signals import news_of
from footwise.records import Frame
from footwise.vision.model import load_model

_RENEW_S = CUE_LIFETIME_S / 3
_MOST_UNSENT_ENTRIES = 60  # the socket holds only a few lossless pictures
_FAULTS = {ModelError: Fault.MODEL, SettingsError: Fault.LENS, CameraSetupError: Fault.CAMERA_SETUP}


class Vision:
    def __init__(self, joined: Joined) -> None:
        self._supervisor, (cues, bell, entries, *views), _, self._assignment, self._orders = joined
        self._audio: Link[None] = Link(cues, None)
        self._bell: Link[None] = Link(bell, None)
        self._entries: Link[None] = Link(entries, None)
        self._unsent: deque[bytes] = deque(maxlen=_MOST_UNSENT_ENTRIES)
        self._views = ViewSender(*views) if views else None
        self._rung_for: tuple[object, ...] | None = None
        self._report: Report | None = None
        self._origin_s = 0.0  # when a paced file began

    def run(self) -> None:
        with ExitStack() as opened:
            try:
                self._guide(opened)
                ended = Ended(is_final=True)
            except FootwiseError as error:
                is_file = not is_camera(self._assignment.source, self._assignment.settings.camera)
                # On the wearable, a file is a camera's name that was mistyped.
                fault = _FAULTS.get(type(error), Fault.CAMERA_SETUP if is_file else Fault.CAMERA)
                ended = Ended(fault, str(error), is_file)
            except OSError as error:
                ended = Ended(Fault.VISION, f"{error.strerror or error}.", self._assignment.jsonl is not None)
            self._supervisor.send(ended)  # before the camera is closed, which may hang

    def _guide(self, opened: ExitStack) -> None:
        assignment, settings = self._assignment, self._assignment.settings
        model = load_model(Path(assignment.model) if assignment.model else None)
        source = opened.enter_context(open_source(assignment.source, settings.camera, assignment.fps))
        gyro = opened.enter_context(Gyro(settings.device.gyro))
        jsonl, lens = assignment.jsonl, assignment.lens
        lines = opened.enter_context(Path(jsonl).open("ab", buffering=0)) if jsonl else None  # noqa: SIM115
        camera = lens.applied_to(source.camera) if lens and source.live else source.camera
        core = Core(camera, settings, model)
        routes = opened.enter_context(closing(RouteKeeper(route_store(settings.device), model, camera)))
        packer = Packer(camera, settings, model.name, model.sha256) if assignment.logs else None
        pace = Pace(settings.device.scene_rate_hz, source.fps)
        uses_gyro = source.live and settings.device.gyro.enabled

        if not source.live:  # a file can wait for its route
            routes.route(self._orders.routes, assignment.resume_s or 0.0, waits=True)
        for seen, source_s, captured_s in self._live(source) if source.live else self._paced(source):
            began_s = time.monotonic()
            before = self._orders
            for self._orders in self._supervisor.receive():  # noqa: B020
                pass
            orders = self._orders
            gyro_dps = gyro.rates_dps(seen.t_s) if uses_gyro else None
            interval_s = pace.scene_interval_s(orders.hot and source.live)
            frame = Frame(
                seen.picture,
                seen.t_s,
                gyro_dps,
                orders.mode,
                interval_s,
                orders.talk,
                acknowledges=orders.acknowledgements > before.acknowledgements,
                asks=orders.questions > before.questions,
                route=routes.route(orders.routes, seen.t_s),
            )
            result = core.step(frame)
            cue = result.cue if captured_s == seen.t_s else replace(result.cue, t_s=captured_s)
            self._audio.send(cue)

            cued_s = time.monotonic()
            motion, knows_lens = result.motion, source.live and core.lens_is_learned
            self._report = Report(
                cue=cue,
                state=result.state,
                source_s=source_s,
                speed_mps=motion.speed_mps,
                pitch_deg=motion.pose.pitch_deg if motion.ground_measured else None,
                vfov_deg=core.camera.vfov_deg,
                slowed=pace.slowed,
                gyro_failed=uses_gyro and not gyro.working,
                lens=LearnedLens.between(source.camera, core.camera) if knows_lens else None,
                yaw_deg=motion.pose.yaw_deg if motion.yaw_dps is not None else None,
                answer=result.answer,
                routes=routes.report(orders.routes, result, core.sighting),
                line_is_over=result.progress.line_is_over,
            )
            self._supervisor.send(self._report)
            if (news := news_of(cue)) != self._rung_for:
                self._rung_for = news
                self._bell.send(None)
            if lines:
                lines.write(encode_line(replace(result, t_s=source_s)))
            if source.live:  # a file waits for a slow or hot machine, so that its cues are the same on any
                pace.worked(time.monotonic() - began_s)
                pace.rest_if_standing(result)
                source.fps = pace.fps
            # Logging and watching are not counted as work, or they could slow the scene rate.
            if packer:
                self._unsent.append(
                    packer.pack(frame, result, cued_s - began_s, cued_s - captured_s, self._origin_s)
                )
                self._send_entries(0.0 if source.live else _RENEW_S)
            if self._views and orders.watched:
                self._views.send(seen.picture, result, core.camera)

    def _send_entries(self, patience_s: float) -> None:
        """When the socket is full, ring for the supervisor to empty it."""
        give_up_s = time.monotonic() + patience_s
        while self._unsent:
            if self._entries.send(self._unsent[0]):
                self._unsent.popleft()
                continue
            self._bell.send(None)
            if time.monotonic() >= give_up_s:
                return
            time.sleep(0.005)

    def _live(self, source: FrameSource) -> Iterator[tuple[Frame, float, float]]:
        """Frames, each with the source's own time and its capture time.

        A stamp from the future would keep its cue alive, so none is believed.
        """
        for frame in source:
            captured_s = min(frame.t_s, time.monotonic())
            yield frame, captured_s - self._assignment.began_s, captured_s

    def _paced(self, source: FrameSource) -> Iterator[tuple[Frame, float, float]]:
        """The same for a file. On a slow machine it plays slowly, and drops nothing.

        Its frames keep their own times, so that the core does just what it does when the file is not paced.
        """
        resume_s = self._assignment.resume_s
        for source_s, picture in source.pictures():
            if resume_s is not None and source_s <= resume_s:
                continue
            self._origin_s = self._origin_s or time.monotonic() - source_s
            frame = source.frame(source_s, picture)
            self._hold_until(self._origin_s + source_s)
            yield frame, source_s, time.monotonic()

    def _hold_until(self, due_s: float) -> None:
        """A file with few frames a second has not failed, so its last cue is renewed meanwhile."""
        while (wait_s := due_s - time.monotonic()) > _RENEW_S and self._report:
            time.sleep(_RENEW_S)
            cue = replace(self._report.cue, t_s=time.monotonic())
            self._audio.send(cue)
            routes = msgspec.structs.replace(self._report.routes, announcements=())
            self._supervisor.send(msgspec.structs.replace(self._report, cue=cue, answer=None, routes=routes))
        time.sleep(max(wait_s, 0))


def _end_with_the_supervisor(watchdog: MotorWatchdog) -> None:
    supervisor_has_gone(wait_s=None)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(KILL_AFTER_S)
    watchdog.finish()
    os._exit(1)


def _close_the_camera(*_: object) -> None:
    """A Jetson's camera can stay dead after a client that did not close it."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


def main() -> None:
    joined = join_supervisor(Orders)
    watchdog = MotorWatchdog(joined.assignment.settings.haptics, joined.memory)
    try:
        signal.signal(signal.SIGTERM, _close_the_camera)
        threading.Thread(target=_end_with_the_supervisor, args=(watchdog,), daemon=True).start()
        Vision(joined).run()
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        watchdog.finish()
        os._exit(0)  # a camera library's own exit handler may hang


if __name__ == "__main__":
    main()
