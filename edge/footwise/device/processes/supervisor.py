"""The supervisor's loop. Nothing in it waits for a disk, a camera or another process."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

import msgspec

from footwise.capture.names import is_camera
from footwise.cues import Talk
from footwise.device.controls.actions import TALK_WORDS, Controls
from footwise.device.controls.buttons import Action, Held
from footwise.device.controls.choices import ChoiceStore
from footwise.device.controls.modes import MODE_WORDS
from footwise.device.controls.panel import ButtonPanel
from footwise.device.controls.route_menu import KEEPING_PICTURES
from footwise.device.faults import ALERTS, Fault, Part
from footwise.device.folders import state_folder
from footwise.device.model_choice import FALLBACK, ModelChoice
from footwise.device.processes.messages import Assignment, Orders, Report
from footwise.device.processes.outputs import Outputs
from footwise.device.processes.systemd import Systemd
from footwise.device.processes.vision_link import VisionLink
from footwise.device.processes.watcher import WATCHED_WORDS, Bulletin, WatchEnds, Watcher
from footwise.device.sensors.health import HealthWatch, PowerReader
from footwise.fieldlog import schema
from footwise.fieldlog.recorder import LogMessage, Recorder
from footwise.output.signals import Signal
from footwise.output.unsure_words import UnsureWords

GOODBYE_S = 2.5
TIMING_S = 1.0
WALKING_MPS = 0.4
CHORES_S = 0.2
"""Between looks at what no cue or alarm waits for."""


class Supervisor:
    """`opened` closes every part, the motors first."""

    def __init__(
        self,
        assignment: Assignment,
        model: ModelChoice,
        recorder: Recorder | None,
        opened: ExitStack,
        watch: WatchEnds | None = None,
    ) -> None:
        settings, self._assignment, self._recorder = assignment.settings, assignment, recorder
        self._watcher = Watcher(watch.control) if watch else None
        self._systemd, self._unsure = Systemd(), UnsureWords()
        self._health = HealthWatch(has_gauge=settings.device.power.gauge == "x120x")
        is_live = is_camera(assignment.source, settings.camera)
        store = opened.enter_context(closing(ChoiceStore(state_folder(settings.device), not is_live)))
        self._power = opened.enter_context(closing(PowerReader(settings.device.power)))
        self._panel = opened.enter_context(closing(ButtonPanel(settings.device.buttons)))
        self.outputs = Outputs(settings, self._log)
        self.vision = VisionLink(
            self._vision_assignment,
            self.outputs.cue_sender,
            self.outputs.memory,
            is_live,
            watch.views if watch else None,
        )
        opened.callback(self.vision.close)
        opened.callback(self.outputs.close)
        self.controls = Controls(
            settings, store, self.outputs, self._log if recorder else None, self._status, assignment.follows
        )
        self._orders = Orders(volume=self.controls.volume, routes=self.controls.routes.orders)
        self._model = model
        self.is_ready = self._was_up = self._could_be_heard = False
        self.powers_off = False
        """Only the wearable's own button asks for that. A page's ends the aid, and leaves the computer on."""
        self._timing_s = self._chores_s = -math.inf

    def run(self, goes_on: Callable[[], bool]) -> None:
        self.controls.log_choices(time.monotonic())
        self._systemd.notify("READY=1")
        while goes_on() and not self.controls.shuts_down:
            self._step(time.monotonic())
            if self.outputs.wait(self.vision.bell):
                self.vision.bell.recv(1)

    def say_goodbye(self, words: str | None) -> None:
        """With None, the audio process is only told that this is no crash."""
        self._systemd.notify("STOPPING=1")
        orders = Orders(volume=self.controls.volume, closing=True)
        self.outputs.step(orders, time.monotonic())
        self.vision.child.dismiss()
        self._post(orders, self._ending(has_started=words is not None))
        if words is not None:
            self.outputs.tell(words, Signal.GOODBYE, interrupts=True)
            self.outputs.finish(orders, GOODBYE_S)

    def _step(self, now_s: float) -> None:
        from_panel = self._panel.actions(now_s)
        self.powers_off |= Action.SHUTDOWN in from_panel
        for action in from_panel + (self._watcher.actions(now_s) if self._watcher else []):
            if isinstance(action, Held):
                self.controls.ask_to_let_go(action.action)
            else:
                self._press(action, now_s)
        self.controls.step(now_s)
        orders = self._current_orders(now_s)
        for report in self.vision.step(orders, now_s):
            self._take(report, orders, now_s)
        if self._recorder:
            for entry in self.vision.log_entries():
                self._recorder.add_entry(entry)
        if self.vision.ended and not self.vision.is_over:
            self.controls.vision_has_ended(now_s)
        fault, detail = self.vision.fault(self.outputs.gate.is_late(orders, now_s), now_s)
        if self.outputs.is_up:
            self._announce_readiness(now_s)
            self.outputs.alerts.update(Part.GUIDANCE, fault, now_s, detail)
        self.outputs.step(orders, now_s, failed=fault is not None)
        if now_s >= self._chores_s:
            self._chores_s = now_s + CHORES_S
            self._do_chores(now_s)
        self._post(orders)

    def _post(self, orders: Orders, ending: str = "") -> None:
        if self._watcher:
            outputs = self.outputs
            why = "Tutorial, with no guidance" if orders.teaching else "Muted" if orders.muted else "No cue"
            transcript = tuple(outputs.transcript)
            self._watcher.post(
                Bulletin(self._status()[0], outputs.gate.given, why, self.controls.reply, transcript, ending)
            )

    def _ending(self, has_started: bool) -> str:
        ended = self.vision.ended
        if self.controls.shuts_down:
            return "The aid was ended with the status button."
        if ended and ended.fault and (self.vision.is_over or not has_started):
            return f"The aid has stopped for an error. {ended.detail}"
        if not has_started:
            return "The aid could not start. Its terminal says why."
        return "The recording has ended." if self.vision.is_over else "The aid was stopped from its terminal."

    def _log(self, event: schema.Event) -> None:
        if self._recorder:
            self._recorder.add(event)

    def _do_chores(self, now_s: float) -> None:
        if self.outputs.is_up:
            self._watch_parts(now_s)
            self._watch_power(now_s)
            self._keep_log(now_s)
        self._systemd.pet(now_s)

    def _current_orders(self, now_s: float) -> Orders:
        """The same object until something changes."""
        controls = self.controls
        orders = Orders(
            volume=controls.volume,
            mode=controls.mode,
            talk=controls.talk,
            acknowledgements=controls.acknowledgements,
            questions=controls.questions,
            muted=controls.muted,
            teaching=controls.tutorial is not None,
            hot=self._health.hot,
            watched=self.is_ready and self._watcher is not None and self._watcher.wants_views(now_s),
            expects_cues=self.vision.has_started,
            trial=self._recorder.trial if self._recorder else None,
            routes=controls.routes.orders,
        )
        if orders != self._orders:
            self._orders = orders
        return self._orders

    def _vision_assignment(self) -> Assignment:
        replace, settings = msgspec.structs.replace, self._assignment.settings
        wearer = replace(settings.wearer, camera_pitch_deg=self.controls.pitch_deg)
        if self._model.is_installed and self.vision.ended and self.vision.ended.fault is Fault.MODEL:
            self._model = FALLBACK
        model = str(self._model.path) if self._model.path else None
        return replace(
            self._assignment, settings=replace(settings, wearer=wearer), model=model, lens=self.controls.lens
        )

    def _press(self, action: Action, now_s: float) -> None:
        if self._recorder and self._recorder.end_trial(now_s) and action is not Action.SHUTDOWN:
            return
        self.controls.act(action, now_s)

    def _take(self, report: Report, orders: Orders, now_s: float) -> None:
        self.outputs.gate.admit(report.cue)
        self.controls.watch_guidance(report.cue, report.answer, report.yaw_deg, now_s)
        self.controls.watch_goal(report.routes, report.line_is_over, now_s)
        self.controls.watch_walking(report.speed_mps, now_s)
        walking_pitch_deg = report.pitch_deg if (report.speed_mps or 0) > WALKING_MPS else None
        self.controls.watch_mounting(walking_pitch_deg, report.vfov_deg, now_s)
        self.controls.watch_lens(report.lens, now_s)
        if (words := self._unsure.words_to_say(report.cue, orders.muted)) and not orders.teaching:
            # Mute holds back the unsure cue, yet the wearer must know that a stop could now be missed.
            self.outputs.tell(words, Signal.UNSURE if orders.muted else None)

    def _announce_readiness(self, now_s: float) -> None:
        outputs = self.outputs
        if not self.is_ready and self.vision.report:
            self.is_ready = True
            outputs.tell(f"Footwise is ready. {self._model.words}".strip(), Signal.READY)
            self.controls.step(now_s)  # so that the mode comes before any other message
            if self._watcher:  # before any view is sent
                outputs.tell(WATCHED_WORDS, Signal.ATTENTION, firm=True)
        elif not self._was_up and not self.vision.has_started:
            outputs.tell("Starting.", Signal.ON)
        if outputs.sound_works and not self._could_be_heard and self._was_up:
            for words in self._privacy_messages():  # they may have been given while nothing could be heard
                outputs.tell(words, firm=True)
        self._was_up, self._could_be_heard = True, outputs.sound_works

    def _watch_parts(self, now_s: float) -> None:
        alerts, report, panel = self.outputs.alerts, self.vision.report, self._panel
        fault = Fault.BUTTONS if panel.problem else Fault.STUCK_BUTTON if panel.stuck else None
        alerts.update(Part.BUTTONS, fault, now_s, panel.problem or ", ".join(sorted(panel.stuck)))
        alerts.update(Part.GYRO, Fault.GYRO if report and report.gyro_failed else None, now_s)

    def _watch_power(self, now_s: float) -> None:
        if power := self._power.take():
            self._log(schema.Health(now_s, power.battery_percent, power.temperature_c, power.undervoltage))
            for words in self._health.warnings(power, now_s):
                self.outputs.tell(words, Signal.ATTENTION)

    def _keep_log(self, now_s: float) -> None:
        if self._recorder is None:
            return
        outputs = self.outputs
        can_be_heard = (outputs.sound_works or not outputs.has_sound) and not outputs.is_telling(now_s)
        for message in self._recorder.poll(now_s, can_be_heard) if self.is_ready else ():
            begins_trial = message is LogMessage.TRIAL_STARTED
            self.outputs.tell(message.value, Signal.SYNC if begins_trial else Signal.ATTENTION, firm=True)
        status = self.outputs.audio_status
        if now_s >= self._timing_s and self.outputs.sound_works and status.latency_s is not None:
            self._timing_s = now_s + TIMING_S
            self._log(schema.Timing(now_s, "sound", round(status.latency_s * 1000, 1)))

    def _privacy_messages(self) -> list[str]:
        """What is being kept or shown of the walk."""
        recorder = self._recorder
        messages = (
            recorder.status() + [LogMessage.TRIAL_STARTED] * (recorder.trial is not None) if recorder else []
        )
        recording = [KEEPING_PICTURES] * self.controls.routes.orders.records
        return (
            [message.value for message in messages]
            + recording
            + [WATCHED_WORDS] * (self._watcher is not None)
        )

    def _status(self) -> tuple[str, Signal]:
        report, faults = self.vision.report, self.outputs.alerts.active()
        problems = [ALERTS[fault].words for fault in faults] + self._health.complaints()
        problems += ["Muted."] * self.controls.muted + ["Starting."] * (not self.vision.has_started)
        problems += ["The computer is slow, so it looks less often."] * bool(report and report.slowed)
        if self._unsure.words and not any(ALERTS[fault].part is Part.GUIDANCE for fault in faults):
            problems.insert(0, f"Unsure. {self._unsure.words}")
        talk_words = [TALK_WORDS[self.controls.talk]] * (self.controls.talk is not Talk.NORMAL)
        facts = [
            MODE_WORDS[self.controls.mode],
            *self.controls.routes.status_words(),
            *talk_words,
            *self._health.battery_words(),
        ]
        facts += self._privacy_messages()
        words = " ".join([*(problems or ["All is working."]), *facts, self._model.words]).strip()
        return words, Signal.ATTENTION if problems else Signal.ON
