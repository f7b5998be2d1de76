"""Every way of reaching the wearer, from the supervisor's side: the audio process and the motors."""

import math
import select
import socket
import time
from collections import deque
from collections.abc import Callable

from footwise.device.faults import Alerts, Fault, Part
from footwise.device.processes.child import Child
from footwise.device.processes.gate import Gate
from footwise.device.processes.messages import HEARTBEAT_S, Assignment, AudioStatus, Orders, Say, socket_pair
from footwise.device.processes.shared import SharedMemory
from footwise.device.processes.touch import Touch
from footwise.errors import SettingsError
from footwise.fieldlog.schema import Event, Said
from footwise.output.signals import Pulse, Signal, news_of
from footwise.settings import Settings

SILENT_S = 0.3
"""Headphones that have taken no sound for this long are lost."""
SOUND_START_S = 15.0
LONGEST_WAIT_S = 0.05
"""Waking costs more than the work. Any longer, and a quick tap on a button could be missed."""
_TRANSCRIPT_LINES = 8


class Outputs:
    def __init__(self, settings: Settings, log: Callable[[Event], None]) -> None:
        self.touch = Touch(settings.haptics)
        self.has_sound = settings.sound.enabled
        if not (self.has_sound or self.touch.fitted):
            raise SettingsError("With sound off and no motors, nothing reaches the wearer; switch one on.")
        self.alerts = Alerts(self._tell_of_fault, log)
        self.audio_status = AudioStatus()
        self.cue_sender, self._cue_receiver = socket_pair()
        self._log = log
        self._began_s = time.monotonic()
        self.memory = SharedMemory()
        self.memory.become_keeper()
        self._shared = self.memory.state
        self.gate = Gate(self.touch.vibrator.pulser, self._shared, self._began_s)
        self.audio: Child[AudioStatus] = Child(
            "footwise.device.processes.audio_process",
            AudioStatus,
            [self._cue_receiver],
            self.memory,
            lambda: Assignment(settings=settings, sink_port=self.audio_status.sink_port),
        )
        self._serial = self._line_count = 0
        self.transcript: deque[tuple[int, str]] = deque(maxlen=_TRANSCRIPT_LINES)
        """The latest words, numbered, for a page that shows them."""
        self.interruptions = self.readies = 0
        """How often something has been cut short, and how often the ready signal has been given."""
        self._captioned: object = None
        self._sent: Orders | None = None
        self._sent_s = self._stepped_s = -math.inf
        self.sound_works = False
        self.is_up = not self.has_sound
        """Whether the sound has started, or has had its chance."""

    @property
    def reach_the_wearer(self) -> bool:
        return self.is_up and (self.sound_works or (self.touch.fitted and not self.touch.problem))

    def tell(
        self,
        words: str,
        signal: Signal | None = None,
        direction_deg: float | None = None,
        *,
        soft: bool = False,
        firm: bool = False,
        interrupts: bool = False,
        seen_s: float | None = None,
    ) -> None:
        """The signal sounds and vibrates, and then the words are spoken. Mute stops neither.

        Words about the way ahead give `seen_s`, the time of their frame, so that a later warning ends them.
        """
        pulse = Pulse(signal, direction_deg, soft=soft) if signal else None
        if pulse:
            self.vibrate(pulse, interrupts)
        self.caption(words)
        self.interruptions += interrupts
        self.readies += signal is Signal.READY
        self._serial += 1
        self.audio.send(Say(self._serial, words, pulse, firm, interrupts, seen_s))
        if words and not firm:  # the recorder logs its own messages, which are the firm ones
            self._log(Said(time.monotonic(), words))

    def vibrate(self, pulse: Pulse, interrupts: bool = False) -> None:
        if self.touch.fitted:
            self.touch.vibrator.announce(pulse, interrupts)

    def caption(self, words: str) -> None:
        """Add to the transcript without speaking."""
        if words:
            self._line_count += 1
            self.transcript.append((self._line_count, words))

    def is_telling(self, now_s: float) -> bool:
        speaks = self.sound_works and self.audio_status.said != self._serial
        return speaks or self.touch.vibrator.announcing(now_s)

    def step(self, orders: Orders, now_s: float, failed: bool = False) -> None:
        """`failed` says that there is no guidance, whatever cues arrive."""
        shared, vibrator = self._shared, self.touch.vibrator
        self._stepped_s = shared.beat_s = now_s
        shared.is_guiding = orders.expects_cues
        self._keep_audio(orders, now_s)
        self.gate.watch(
            orders, now_s, failed or (self.is_up and bool(self.touch.problem) and not self.sound_works)
        )
        self._caption_the_cue()
        if self.touch.problem and vibrator.pulser.signal is not Signal.FAULT:
            # With a motor missing, a cue to its side would be stillness, which means "on course".
            vibrator.pulser.withdraw()
        if self.is_up and not orders.closing:
            status, motors = self.audio_status, self.touch.problem
            silent = self.has_sound and not self.sound_works
            self.alerts.update(Part.SOUND, Fault.SOUND if silent else None, now_s, status.problem)
            speech = status.speech_problem
            self.alerts.update(Part.SPEECH, Fault.SPEECH if speech else None, now_s, speech)
            self.alerts.update(Part.MOTORS, Fault.MOTORS if motors else None, now_s, motors)
        self.touch.drive(now_s)
        shared.running_since_s = vibrator.running_since_s

    def wait(self, *ends: socket.socket) -> list[socket.socket]:
        """Sleep until a pulse, a motor's next change, an alarm, or a message on an end that is returned."""
        now_s, vibrator = time.monotonic(), self.touch.vibrator
        wake_s = min(vibrator.next_change_s(), now_s + LONGEST_WAIT_S)
        for due_s in vibrator.pulser.next_s(), self.gate.late_s, self._shared.played_s + SILENT_S:
            if self._stepped_s < due_s < wake_s:
                wake_s = due_s
        return select.select(ends, [], [], max(wake_s - now_s, 0))[0]

    def finish(self, orders: Orders, most_s: float) -> None:
        """Play what has been told, for so long at most."""
        ends_s = time.monotonic() + most_s
        while (now_s := time.monotonic()) < ends_s:
            self.step(orders, now_s)
            if not self.is_telling(now_s):
                return
            self.wait()

    def close(self) -> None:
        self.touch.close()
        self._shared.is_over = bool(self._sent and self._sent.closing)  # otherwise a child raises the alarm
        self.memory.close()
        self.audio.close()
        self.cue_sender.close()
        self._cue_receiver.close()

    def _caption_the_cue(self) -> None:
        """The audio process speaks a cue's words by itself."""
        cue = self.gate.given
        if cue and cue.words and not cue.quiet and news_of(cue) != self._captioned:
            self.caption(cue.words)
        self._captioned = cue and news_of(cue)

    def _keep_audio(self, orders: Orders, now_s: float) -> None:
        exited = self.audio.has_exited()
        for self.audio_status in self.audio.receive():  # noqa: B020
            self.audio.worked_at(now_s)
        if exited:
            self.audio_status = AudioStatus(
                problem="The audio process has ended.", sink_port=self.audio_status.sink_port
            )
        if not orders.closing:
            self.audio.keep_running(orders, now_s, exited)
        if orders is not self._sent or now_s - self._sent_s >= HEARTBEAT_S - LONGEST_WAIT_S / 2:
            self._sent, self._sent_s = orders, now_s
            self.audio.send(orders)
        status = self.audio_status
        self.sound_works = not status.problem and now_s - self._shared.played_s < SILENT_S
        self.is_up |= self.sound_works or bool(status.problem) or now_s - self._began_s > SOUND_START_S

    def _tell_of_fault(self, words: str, signal: Signal | None) -> None:
        if signal is Signal.FAULT:
            self.gate.hold_steering(self._stepped_s)
            if self.touch.vibrator.pulser.signal is Signal.FAULT:
                signal = None  # a second alarm would garble the one that is playing
        self.tell(words, signal, interrupts=signal is not Signal.ATTENTION)
