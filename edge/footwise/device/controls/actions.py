"""What each button does, and how it is answered."""

import math
from collections.abc import Callable

from footwise.cues import CUE_LIFETIME_S, Cue, CueKind, Mode, Talk
from footwise.device.controls.buttons import Action
from footwise.device.controls.choices import ChoiceStore, Mounting
from footwise.device.controls.modes import MODE_BUZZES, MODE_WORDS, ModeAnnouncer, buzz
from footwise.device.controls.route_menu import RouteMenu
from footwise.device.controls.tutorial import Tutorial
from footwise.device.processes.messages import RouteReport
from footwise.device.processes.outputs import Outputs
from footwise.device.sensors import mounting
from footwise.device.sensors.learned_lens import LearnedLens
from footwise.fieldlog.schema import Bookmark, Control, Event
from footwise.output.signals import URGENT, Signal, signal_of
from footwise.settings import Settings

VOLUMES = (0.06, 0.09, 0.125, 0.18, 0.25, 0.35, 0.5, 0.7, 1.0)
"""Steps of 3 dB. There is no silent one: mute is, and it reminds the wearer."""
MUTE_REMINDER_S = 20.0
WALKS_ON_M, STANDS_S = 0.7, 2.0
"""Going this far at any pace ends the tutorial. Standing for this long starts the count again."""
LENS_SAVE_S = 60.0
"""The least time between two saves of the focal length, which never quite settles. It spares the card."""
TALK_WORDS = {Talk.QUIET: "Few notices.", Talk.NORMAL: "Usual notices.", Talk.CHATTY: "Many notices."}
_NEXT_TALK = {Talk.NORMAL: Talk.CHATTY, Talk.CHATTY: Talk.QUIET, Talk.QUIET: Talk.NORMAL}


class Controls:
    def __init__(
        self,
        settings: Settings,
        store: ChoiceStore,
        outputs: Outputs,
        log: Callable[[Event], None] | None,
        status: Callable[[], tuple[str, Signal]],
        route: str | None = None,
    ) -> None:
        self._settings, self._store, self._outputs, self._status = settings, store, outputs, status
        self._can_mark, self._log = log is not None, log or (lambda event: None)
        self.muted = self.shuts_down = False
        self.routes = RouteMenu(outputs, self._reply, route)
        self._is_crossing = False  # never saved: a line means nothing after a restart
        self.tutorial: Tutorial | None = None
        self.acknowledgements = self.questions = 0
        self.reply = ""
        """The answer to the latest press, in words even where the wearer gets only a beep."""
        self._cue: Cue | None = None
        self._mode_announcer = ModeAnnouncer(outputs)
        self._lens_at_start = self.lens
        self._mounting = mounting.MountingWatch(self.pitch_deg)
        self._remind_s = math.inf
        self._walked_m, self._moved_s, self._paced_s = 0.0, -math.inf, -math.inf
        self._lens_saved_s = -math.inf
        self._logged: dict[str, str] = {}

    @property
    def volume(self) -> float:
        return self._store.choices.volume or self._settings.sound.volume

    @property
    def mode(self) -> Mode:
        choices = self._store.choices
        if self._is_crossing:
            return Mode.CROSSING
        return Mode.HAZARDS if choices.hazards else Mode.LOOK if choices.look else Mode.WALK

    @property
    def talk(self) -> Talk:
        return self._store.choices.talk

    @property
    def pitch_deg(self) -> float:
        checked, set_deg = self._store.choices.mounting, self._settings.wearer.camera_pitch_deg
        return checked.pitch_deg if checked and checked.instead_of_deg == set_deg else set_deg

    @property
    def lens(self) -> LearnedLens | None:
        return self._store.choices.lens

    def act(self, action: Action, now_s: float) -> None:
        if self.tutorial and action not in (Action.SHUTDOWN, Action.LOUDER, Action.QUIETER):
            self._end_tutorial(now_s)
            return
        if self.routes.takes(action, now_s):
            self.log_choices(now_s)
            return
        match action:
            case Action.CROSSING:
                self._toggle_crossing(now_s)
            case Action.ROUTES:
                self.routes.open(now_s)
            case Action.LOOK:
                choices, self._is_crossing = self._store.choices, False
                self._store.change(look=choices.hazards or not choices.look, hazards=False)
                self._answer_with_mode(Mode.LOOK)
            case Action.HAZARDS:
                self._store.change(hazards=self.mode is not Mode.HAZARDS)
                self._is_crossing = False
                self._answer_with_mode(Mode.HAZARDS)
            case Action.TALK:
                self._step_talk()
            case Action.LOUDER | Action.QUIETER:
                self._step_volume(action is Action.LOUDER, now_s)
            case Action.MUTE:
                self._mute(not self.muted, now_s)
            case Action.MOUNTING:
                self._mounting.begin_check(now_s)
                self._answer(mounting.INSTRUCTION)
            case Action.MARK:
                self._log(Bookmark(now_s))
                self._answer("Marked." if self._can_mark else "No log is being kept.", self._can_mark)
            case Action.TUTORIAL:
                self._begin_tutorial()
            case Action.STATUS:
                self._tell_status(now_s)
            case Action.ASK:
                self._ask(now_s)
            case Action.SHUTDOWN:
                self.shuts_down = True
        self.log_choices(now_s)

    def ask_to_let_go(self, action: Action) -> None:
        self._outputs.tell("Let go to shut down." * (action is Action.SHUTDOWN), Signal.ON, interrupts=True)

    def step(self, now_s: float) -> None:
        self._mode_announcer.step(self.mode, now_s)
        self.routes.step(now_s)
        if self.tutorial and self._is_warning():
            self._end_tutorial(now_s, "That warning is real. The tutorial has stopped.")
        if self.tutorial:
            self.tutorial.advance(now_s)
            if self.tutorial.is_over:
                self._end_tutorial(now_s)
        elif now_s >= self._remind_s:
            self._remind_s = now_s + MUTE_REMINDER_S
            self._outputs.tell("", Signal.OFF)

    def watch_guidance(self, cue: Cue, answer: str | None, yaw_deg: float | None, now_s: float) -> None:
        if cue.quiet and cue.kind is CueKind.STOP and not (self._cue and self._cue.quiet):
            self._outputs.caption("The stop is quieted.")
            self.reply = f"The stop is quieted. {self.reply}"
        self._cue = cue
        if self.tutorial and yaw_deg is not None:
            self.tutorial.practice.note_head(yaw_deg, now_s)
        if answer and not self.tutorial:
            self.reply = answer
            self._outputs.tell(answer, seen_s=cue.t_s)

    def watch_goal(self, report: RouteReport, line_is_over: bool, now_s: float) -> None:
        before = self.routes.orders
        self.routes.watch(report, is_heard=self.tutorial is None or line_is_over)
        if line_is_over and self._is_crossing:  # vision's own words have said why
            self._end_crossing("", now_s)
        elif self.routes.orders is not before:
            self.log_choices(now_s)

    def vision_has_ended(self, now_s: float) -> None:
        """The next vision process would take a new line, from wherever the nose then pointed."""
        self.routes.vision_has_ended()
        if self._is_crossing:
            self._end_crossing("Line lost. Crossing mode is off.", now_s)

    def watch_walking(self, speed_mps: float | None, now_s: float) -> None:
        """Someone who walks on would take the tutorial's examples for real cues."""
        if now_s - self._moved_s > STANDS_S:
            self._walked_m = 0.0
        if speed_mps:
            self._walked_m += speed_mps * min(now_s - self._paced_s, CUE_LIFETIME_S)
            self._moved_s = now_s
        self._paced_s = now_s
        if self.tutorial and self._walked_m > WALKS_ON_M:
            self._end_tutorial(now_s, "The tutorial has stopped, because you are walking.")

    def watch_mounting(self, walking_pitch_deg: float | None, vfov_deg: float, now_s: float) -> None:
        if verdict := self._mounting.add(walking_pitch_deg, vfov_deg, now_s):
            good_deg, set_deg = verdict.good_pitch_deg, self._settings.wearer.camera_pitch_deg
            if good_deg is not None:
                self._store.change(mounting=Mounting(good_deg, set_deg))
                self._log(Control(now_s, "camera pitch", f"{good_deg:.0f}"))
            self._outputs.tell(verdict.words, Signal.ATTENTION if good_deg is None else Signal.ON)

    def watch_lens(self, lens: LearnedLens | None, now_s: float) -> None:
        lens = lens and lens.checked_against(self._lens_at_start)
        if lens and lens != self.lens and now_s - self._lens_saved_s >= LENS_SAVE_S:
            self._lens_saved_s = now_s
            self._store.change(lens=lens)

    def log_choices(self, now_s: float) -> None:
        """Those that have changed."""
        on_or_off = {False: "off", True: "on"}
        now = {
            "mute": on_or_off[self.muted],
            "tutorial": on_or_off[self.tutorial is not None],
            "volume": f"{self.volume:g}",
            "mode": self.mode.value,
            "talk": self.talk.value,
            "route": "recording"
            if self.routes.orders.records
            else on_or_off[bool(self.routes.orders.follows)],
        }
        for name, value in now.items():
            if self._logged.get(name) != value:
                self._log(Control(now_s, name, value))
        self._logged = now

    def _answer(self, words: str, on: bool = True) -> None:
        self._reply(words, Signal.ON if on else Signal.OFF)

    def _reply(self, words: str, signal: Signal) -> None:
        self.reply = words
        self._outputs.tell(words, signal, interrupts=True)

    def _answer_with_mode(self, asked_for: Mode) -> None:
        """Leaving a mode gives "off", and then the count of the one that the aid goes back to."""
        is_on = self.mode is asked_for
        self._answer(MODE_WORDS[self.mode], is_on)
        buzz(self._outputs, MODE_BUZZES[self.mode] - is_on)
        self._mode_announcer.settle()

    def _toggle_crossing(self, now_s: float) -> None:
        if not self._is_crossing and self._live_cue(now_s) is None:
            self._answer("Cannot see, so there is no line to hold.", on=False)
            return
        self._is_crossing = not self._is_crossing
        self._answer_with_mode(Mode.CROSSING)

    def _end_crossing(self, words: str, now_s: float) -> None:
        self._is_crossing = False
        self._outputs.tell(words, Signal.OFF)
        buzz(self._outputs, MODE_BUZZES[self.mode])
        self.log_choices(now_s)

    def _is_warning(self) -> bool:
        given = self._outputs.gate.given
        return given is not None and signal_of(given) in URGENT

    def _begin_tutorial(self) -> None:
        if self._is_warning():
            self._answer("No tutorial during a warning.", on=False)
            return
        self.tutorial, self._walked_m = Tutorial(self._settings, self._outputs), 0.0
        self._answer("The status button ends the tutorial.")

    def _live_cue(self, now_s: float) -> Cue | None:
        return self._cue if self._cue and now_s < self._cue.expires_s else None

    def _tell_status(self, now_s: float) -> None:
        (words, signal), cue = self._status(), self._live_cue(now_s)
        if cue and cue.can_be_quieted:
            self.acknowledgements += 1
        elif cue and cue.kind is CueKind.STOP:
            words = f"A stop for a drop or stairs stays on. {words}"
        self._reply(words, signal)
        buzz(self._outputs, MODE_BUZZES[self.mode])
        self._mode_announcer.settle()

    def _ask(self, now_s: float) -> None:
        """Whoever asks at a stop has heard it, and needs it quiet to hear the answer."""
        if (cue := self._live_cue(now_s)) is None:
            self._reply(f"Cannot see. {self._status()[0]}", Signal.ATTENTION)
            return
        self.acknowledgements += cue.can_be_quieted
        self.questions += 1
        self._answer("")

    def _step_talk(self) -> None:
        """By touch, the level is the number of answers: one for few, and three for many."""
        self._store.change(talk=_NEXT_TALK[self.talk])
        for index, words in enumerate([""] * list(Talk).index(self.talk) + [TALK_WORDS[self.talk]]):
            self._outputs.tell(words, Signal.ON, interrupts=index == 0)
        self.reply = TALK_WORDS[self.talk]

    def _mute(self, muted: bool, now_s: float) -> None:
        self.muted, self._remind_s = muted, now_s + MUTE_REMINDER_S if muted else math.inf
        self._answer("Muted. Stop warnings stay on." if muted else "Cues are on.", not muted)

    def _step_volume(self, up: bool, now_s: float) -> None:
        if self.muted:  # someone who hears nothing reaches for the volume
            self._mute(False, now_s)
            return
        beyond = [level for level in VOLUMES if (level > self.volume if up else level < self.volume)]
        if beyond:
            self._store.change(volume=min(beyond) if up else max(beyond))
        self._answer("" if beyond else "Loudest." if up else "Quietest.", up)
        step = max(sum(level <= self.volume for level in VOLUMES), 1)
        self.reply = f"Volume {step} of {len(VOLUMES)}."
        self._outputs.caption(self.reply)

    def _end_tutorial(self, now_s: float, words: str = "The tutorial is over.") -> None:
        self.tutorial = None
        self._reply(words + " Muted." * self.muted, Signal.READY)
        self.log_choices(now_s)
