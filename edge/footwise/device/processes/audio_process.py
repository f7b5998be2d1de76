"""The audio process: one stream, which alarms by itself when cues or the supervisor stop arriving."""

import logging
import math
import os
import select
import signal
import sys
import threading
import time
from contextlib import suppress

from footwise.cues import Cue
from footwise.device.faults import ALERTS, Fault
from footwise.device.processes.child import join_supervisor
from footwise.device.processes.gate import LATE_S, Gate
from footwise.device.processes.messages import HEARTBEAT_S, AudioStatus, Link, Orders, Say
from footwise.device.processes.motor_watchdog import MotorWatchdog
from footwise.errors import DeviceError
from footwise.output import speaker
from footwise.output.sink_watch import SERVER_OUTPUTS, SinkWatch
from footwise.output.tones import Samples, make_every_tone
from footwise.output.voice import Voice

REOPEN_S = 1.0
"""Between tries at a missing output, and how long a stream may take no sound before it is given up."""
LAST_WORDS_S = 4.5
TERM_GRACE_S = 0.15
"""systemd signals every process at once, so a SIGTERM waits this long to hear that the aid is closing."""
LISTEN_S = 1.4 * HEARTBEAT_S
"""The supervisor's own heartbeat usually ends the wait sooner."""
_SOUND_THREAD_PRIORITY = 10
_SWITCH_S = 0.001  # the longest that another thread keeps the sound thread waiting

logger = logging.getLogger(__name__)


class Audio:
    def __init__(self) -> None:
        self._supervisor, (cues,), memory, assignment, self._orders = join_supervisor(Orders | Say)
        self._cues: Link[Cue] = Link(cues, Cue)
        self._sound, self._shared = assignment.settings.sound, memory.state
        self._watchdog = MotorWatchdog(assignment.settings.haptics, memory)
        self._voice = Voice(self._sound)
        self._mixer = self._voice.mixer
        self._sink_watch = SinkWatch(assignment.sink_port)
        self._speaker: speaker.Speaker | None = None
        self._problem = ""
        self._opened_s = -math.inf
        self._gate = Gate(self._mixer.pulser, self._shared, time.monotonic())
        self._serial = 0
        self._dropouts_to_tell = 4
        self._latency_s: float | None = None
        self._quit_s = math.inf
        self._is_first_block = True
        self._is_orphan = False

    def run(self) -> None:
        signal.signal(signal.SIGTERM, self._on_term)
        sys.setswitchinterval(_SWITCH_S)
        make_every_tone()
        self._keep_stream_open()
        beat_s = -math.inf
        while time.monotonic() < self._quit_s or self._orders.closing:
            readable, _, _ = select.select([self._supervisor.end, sys.stdin], [], [], LISTEN_S)
            self._take_orders()
            if sys.stdin in readable:
                if not self._orders.closing:
                    self._raise_the_last_alarm()
                break
            self._keep_stream_open()
            self._warn_of_dropouts()
            if time.monotonic() - beat_s > HEARTBEAT_S / 2:
                beat_s = time.monotonic()
                self._supervisor.send(self._status())
        self._sink_watch.stop()
        self._watchdog.finish()

    def _render(self, count: int, now_s: float) -> Samples | None:
        """On the sound thread, which takes cues straight from the socket so that none waits for a thread."""
        if self._is_first_block:
            # Cues piled up while the stream was shut, and their age is no fault of vision's.
            self._is_first_block, self._gate = False, Gate(self._mixer.pulser, self._shared, now_s)
            with suppress(AttributeError, OSError):  # only on Linux, and only where the unit allows it
                os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_SOUND_THREAD_PRIORITY))
        orders = self._orders
        self._mixer.volume = orders.volume
        for cue in self._cues.receive():
            self._gate.admit(cue)
            self._latency_s = now_s - cue.t_s
        self._gate.watch(orders, now_s, failed=self._is_orphan or now_s - self._shared.beat_s > LATE_S)
        if not self._sink_watch.lost:
            self._shared.played_s = now_s
        self._voice.deliver()
        self._mixer.outdate(self._gate.warned_s)
        return self._mixer.render(count, now_s)

    def _take_orders(self) -> None:
        for message in self._supervisor.receive():
            if isinstance(message, Orders):
                self._orders = message
                continue
            self._serial = message.serial
            if self._speaker:  # words kept until the headphones return would no longer be true
                self._voice.tell(
                    message.words, message.pulse, message.firm, message.interrupts, message.seen_s
                )

    def _keep_stream_open(self) -> None:
        now_s, stream = time.monotonic(), self._speaker
        if stream and not (stream.active and now_s - max(stream.played_s, self._opened_s) < 2 * REOPEN_S):
            self._speaker, self._problem = None, "The sound stream has stopped."
            self._supervisor.send(self._status())
            self._sink_watch.stop()
            stream.close()
            self._voice.tell("", interrupts=True)
        if self._speaker or not self._sound.enabled or now_s - self._opened_s < REOPEN_S:
            return
        try:
            if self._problem:
                speaker.look_again()
            self._is_first_block = True
            self._speaker = speaker.Speaker(self._sound, self._render)
            self._problem = ""
            if self._speaker.name in SERVER_OUTPUTS:
                self._sink_watch.start()
        except DeviceError as error:
            self._problem = str(error)
        self._opened_s = time.monotonic()

    def _status(self) -> AudioStatus:
        stream, lost = self._speaker, self._sink_watch.lost
        return AudioStatus(
            problem=self._problem or ("The sound server has moved to another output." if lost else ""),
            speech_problem=self._voice.problem,
            sink_port=self._sink_watch.wanted,
            said=0 if stream and self._voice.busy else self._serial,
            latency_s=self._latency_s,
        )

    def _warn_of_dropouts(self) -> None:
        if self._speaker and self._speaker.dropouts >= self._dropouts_to_tell:
            count, self._dropouts_to_tell = self._speaker.dropouts, self._speaker.dropouts * 4
            logger.warning("The sound has dropped out %d times; raise buffer_ms under [sound].", count)

    def _on_term(self, *_: object) -> None:
        self._quit_s = time.monotonic() + TERM_GRACE_S

    def _raise_the_last_alarm(self) -> None:
        self._is_orphan = True
        words = ALERTS[Fault.SUPERVISOR].words
        threading.Timer(0.4, self._voice.tell, (words,), {"firm": True, "interrupts": True}).start()
        time.sleep(LAST_WORDS_S if self._speaker else 0)


if __name__ == "__main__":
    Audio().run()
    os._exit(0)  # PortAudio's own exit handler hangs on a sound server that has stopped answering
