"""Runs in both children, so that whichever one lives can stop the motors and raise the alarm on them.

It ends the motors' keeper if that hangs, and takes its place once it has died.
"""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from footwise.device.processes.child import supervisor_has_gone
from footwise.device.processes.shared import SharedMemory
from footwise.errors import DeviceError
from footwise.output.motors import Motors, load_library, open_motors
from footwise.output.patterns import pattern_of
from footwise.output.signals import Pulse, Signal
from footwise.output.vibration import LONGEST_RUN_S
from footwise.settings.haptics import HapticsSettings

WAIT_MS, QUICK_WAIT_MS = 50, 10
"""Silence is counted in waits, so that a pause of the whole machine is only one."""
HUNG_MS, HUNG_UNHEARD_MS, HUNG_OVERRUN_MS = 700, 300, 100
"""A restart takes seconds, so a stall gets longest to pass while the alarm can be heard. It gets least once
a motor has run for longer than any pattern asks."""
OVERRUN_S = LONGEST_RUN_S + 0.09
HEARD_WITHIN_S = 0.06  # three blocks of sound
REST_S = 0.04
"""Before the alarm, so that it does not run on from a motor that was stuck."""
_OPEN_TRIES = 20  # a dying process gives up its lock a moment before its pins
_LONGEST_TAKEOVER_S = 4.0

logger = logging.getLogger(__name__)


class MotorWatchdog:
    def __init__(self, haptics: HapticsSettings, memory: SharedMemory) -> None:
        self._haptics, self._memory, self._state = haptics, memory, memory.state
        self._thread = threading.Thread(target=self._watch, name="motor watchdog", daemon=True)
        if haptics.driver != "none":
            with suppress(DeviceError):  # the supervisor tells of it
                load_library(haptics)
            self._thread.start()

    def finish(self) -> None:
        """Call it before the process ends, which would cut the alarm short."""
        if self._thread.is_alive() and supervisor_has_gone():
            self._thread.join(_LONGEST_TAKEOVER_S)

    def _watch(self) -> None:
        state, silent_ms = self._state, 0
        while not state.is_over:
            keeper_pid, beat_s = state.keeper_pid, state.beat_s
            waited_ms = WAIT_MS if silent_ms < HUNG_UNHEARD_MS else QUICK_WAIT_MS
            if supervisor_has_gone(waited_ms / 1000):
                if self._memory.become_keeper():
                    self._take_over()
                    return
                time.sleep((waited_ms := QUICK_WAIT_MS) / 1000)
            silent_ms = silent_ms + waited_ms if state.beat_s == beat_s else 0
            if silent_ms and self._has_hung(silent_ms):
                silent_ms = 0
                with suppress(ProcessLookupError):
                    os.kill(keeper_pid, signal.SIGKILL)
                    logger.warning("The process that held the motors had hung, and was ended.")

    def _has_hung(self, silent_ms: int) -> bool:
        state, now_s = self._state, time.monotonic()
        if now_s - state.running_since_s > OVERRUN_S:
            return silent_ms >= HUNG_OVERRUN_MS
        is_heard = now_s - state.played_s < HEARD_WITHIN_S
        # While vision loads, a small board is at its slowest, and nothing steers yet.
        return state.is_guiding and silent_ms >= (HUNG_MS if is_heard else HUNG_UNHEARD_MS)

    def _take_over(self) -> None:
        state = self._state

        def beat() -> None:
            # No motor is on for more than two beats of the alarm in a row.
            state.running_since_s, state.beat_s = state.beat_s, time.monotonic()

        if not state.is_over:
            vibrate_alarm(self._haptics, beat)
        state.is_over = True


def vibrate_alarm(haptics: HapticsSettings, beat: Callable[[], None] = lambda: None) -> None:
    """Twice, on whichever motors work. `beat` is called at each change."""
    count = len(haptics.motors)
    if motors := _open_patiently(haptics, beat):
        with suppress(DeviceError), closing(motors):
            for each_s, levels in [(REST_S, (0.0,) * count), *pattern_of(Pulse(Signal.FAULT), count) * 2]:
                beat()
                with suppress(DeviceError):
                    motors.set(levels)
                time.sleep(each_s)


def _open_patiently(haptics: HapticsSettings, beat: Callable[[], None]) -> Motors | None:
    for _ in range(_OPEN_TRIES):
        beat()
        with suppress(DeviceError):
            return open_motors(haptics)
        time.sleep(QUICK_WAIT_MS / 1000)
    return None
