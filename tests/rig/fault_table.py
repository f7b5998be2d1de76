"""Each way that the aid can fail: how to cause it, how to mend it, and what the wearer then got."""

import signal
import time
from collections.abc import Callable
from dataclasses import dataclass

from footwise.output.signals import Signal
from tests.rig.sound_server import wait_for

WATCH_S = 1.6
RIGHT_MOTOR = 2  # the rig steers left, so this one runs only for an alarm


@dataclass(frozen=True)
class Row:
    cause: Callable  # may return the moment of the fault, where it has work to do first
    mend: Callable = lambda aid: None
    words: str = ""
    motors: str = "gpio"
    fake_clock: bool = False
    harmless: bool = False  # nothing should be told, and steering should go on
    cues_stay_fresh: bool = False
    alarm: Signal = Signal.FAULT


@dataclass(frozen=True)
class Outcome:
    """Seconds from the fault, or None for never."""

    heard_s: float | None
    felt_s: float | None
    last_steer_s: float | None
    longest_motor_run_s: float
    recovered_s: float  # from the mending until steering is both heard and felt

    @property
    def told_s(self):
        return min((t_s for t_s in (self.heard_s, self.felt_s) if t_s is not None), default=None)


def _camera(state, words):
    return Row(lambda aid: aid.set("camera", state), lambda aid: aid.set("camera", ""), words)


def _signal(name, number):
    def send(aid):
        process = aid.supervisor() if name == "supervisor" else aid.child(name)
        wait_for(lambda: not aid.motors_on())
        wait_for(aid.motors_on)  # the worst moment
        process.send_signal(number)
        return time.monotonic()

    return send


def _restart_unit(aid):
    aid.stop_unit()
    aid.start()


def _watchdog(aid):
    aid.process.send_signal(signal.SIGABRT)
    aid.process.send_signal(signal.SIGCONT)
    aid.process.wait()
    _restart_unit(aid)


def _kill_all(aid):
    wait_for(lambda: not aid.motors_on())
    wait_for(aid.motors_on)
    aid.kill_all()
    killed_s = time.monotonic()
    aid.run_stop_command()
    return killed_s


def _clock(offset):
    return Row(lambda aid: aid.set("clock", offset), fake_clock=True, harmless=True, cues_stay_fresh=True)


def _sound(cause, mend=lambda aid: None):
    return Row(cause, mend, "Sound: working again", cues_stay_fresh=True)


ROWS = {
    "camera hangs": _camera("hung", "No picture"),
    "camera is unplugged": _camera("unplugged", "Check its cable"),
    "camera freezes": _camera("frozen", "frozen"),
    "camera fails, then hangs on close": _camera("hangs on close", "Check its cable"),
    "camera's clock jumps back an hour": _camera("stamps jump", "No picture"),
    "SIGKILL to vision": Row(_signal("vision", signal.SIGKILL)),
    "SIGTERM to vision": Row(_signal("vision", signal.SIGTERM)),
    "SIGSTOP to vision": Row(_signal("vision", signal.SIGSTOP), words="No picture"),
    "SIGKILL to audio": _sound(_signal("audio", signal.SIGKILL)),
    "SIGTERM to audio": _sound(_signal("audio", signal.SIGTERM)),
    "SIGSTOP to audio": _sound(_signal("audio", signal.SIGSTOP)),
    "sound server dies": _sound(lambda aid: aid.sound.kill(), lambda aid: aid.sound.start()),
    "sound server hangs": _sound(
        lambda aid: aid.sound.signal(signal.SIGSTOP), lambda aid: aid.sound.signal(signal.SIGCONT)
    ),
    "headphones vanish": _sound(lambda aid: aid.sound.unplug(), lambda aid: aid.sound.plug_in()),
    "I2C write fails": Row(
        lambda aid: aid.set("loose", "0"),
        lambda aid: aid.set("loose", ""),
        "Vibration has failed",
        "drv2605l",
        cues_stay_fresh=True,
    ),
    "wall clock jumps on a year": _clock("+365d"),
    "wall clock jumps back a day": _clock("-1d"),
    "SIGTERM to the supervisor": Row(
        _signal("supervisor", signal.SIGTERM), _restart_unit, "Footwise is off", alarm=Signal.GOODBYE
    ),
    "SIGKILL to the supervisor": Row(_signal("supervisor", signal.SIGKILL), _restart_unit, "has stopped"),
    "SIGSTOP to the supervisor": Row(_signal("supervisor", signal.SIGSTOP), _watchdog),
    "SIGKILL to all, then the stop command": Row(_kill_all, lambda aid: aid.start()),
}


def wait_until_only_steering(aid, since_s):
    """Steering on both outputs, with nothing else on the motors for a while."""

    def is_steering():
        now_s = time.monotonic()
        runs = aid.vibrations(now_s - 1.2)
        steers = len(runs) >= 3 and all(motor != RIGHT_MOTOR for _, _, motor, _ in runs)
        return steers and now_s > since_s + 1.2 and len(aid.sound.onsets_s(Signal.STEER, now_s - 0.5)) >= 2

    wait_for(lambda: time.sleep(0.2) or is_steering(), 40.0)


def inject(aid, row):
    """Into an aid that is steering left."""
    wait_until_only_steering(aid, 0.0)
    began_s = time.monotonic()
    failed_s = row.cause(aid) or began_s
    time.sleep(WATCH_S)
    mended_s = time.monotonic()
    row.mend(aid)
    wait_until_only_steering(aid, mended_s)
    aid.wait_to_hear(row.words, began_s)

    def after_fault(times_s, until_s=mended_s):
        return [t_s - failed_s for t_s in times_s if failed_s <= t_s < until_s]

    runs, steers_s = aid.vibrations(began_s - 0.2), aid.sound.onsets_s(Signal.STEER, began_s)
    felt_steers_s = [run[0] for run in runs if run[2] == 0 and _is_alone(run, runs)]
    alarms_s = aid.sound.onsets_s(row.alarm, began_s)
    # A new vision process may be steering afresh before the watch is over.
    returned_s = _first_after_a_gap(steers_s, failed_s), _first_after_a_gap(felt_steers_s, failed_s)
    stale_until_s = min([mended_s, *filter(None, returned_s)])
    return Outcome(
        heard_s=min(after_fault(alarms_s), default=None),
        felt_s=min(
            after_fault(start_s for start_s, _, motor, _ in runs if motor == RIGHT_MOTOR), default=None
        ),
        last_steer_s=max(after_fault(steers_s + felt_steers_s, stale_until_s), default=None),
        longest_motor_run_s=max(min(end_s, time.monotonic()) - start_s for start_s, end_s, _, _ in runs),
        recovered_s=max([mended_s, *filter(None, returned_s)]) - mended_s,
    )


def _is_alone(run, runs):
    """A steer has stillness on both sides of it, and the alarm's left beats have not."""
    return not any(motor != 0 and start_s - 0.03 < run[0] < end_s + 0.03 for start_s, end_s, motor, _ in runs)


def _first_after_a_gap(times_s, failed_s):
    before_s = failed_s
    for t_s in times_s:
        if t_s - before_s > 0.6:
            return t_s
        before_s = max(t_s, failed_s)
    return None
