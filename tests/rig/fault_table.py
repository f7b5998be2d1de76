"""Each way that the aid can fail: how to cause it, how to mend it, and what the wearer then got."""

import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, combinations

from footwise.output.patterns import pattern_of
from footwise.output.signals import Pulse, Signal
from tests.rig.sound_server import wait_for

WATCH_S = 1.6
RIGHT_MOTOR = 2  # the rig steers left, so this one runs only for a signal about the device
SOUND_BLOCK_S = 0.02
"""A pulse that the sound thread has already mixed cannot be called back."""
LEAST_REST_S = 0.03
"""A motor that is off for less than this has not stopped."""


def _motor_starts(aid):
    """The worst moment."""
    wait_for(lambda: not aid.motors_on())
    wait_for(aid.motors_on)


@dataclass(frozen=True)
class Row:
    cause: Callable  # may return the moment of the fault, where it has work to do first
    mend: Callable | None = None  # None where the aid must recover by itself
    words: str = ""
    rig: dict = field(default_factory=dict)  # for Wearable
    moment: Callable = _motor_starts
    watch_s: float = WATCH_S
    spoils_frames: bool = False  # those that come before the mending are stale, whatever their stamps say
    alarm: Signal = Signal.FAULT


@dataclass(frozen=True)
class Outcome:
    """Seconds from the fault, or None for never."""

    heard_s: float | None
    felt_s: float | None
    last_stale_steer_s: float | None  # a pulse from a frame that was captured before the fault, or is spoilt
    steers_meanwhile: int  # from half a second after the fault to its mending
    steers_in_an_alarm: int
    longest_motor_run_s: float
    recovered_s: float  # until fresh steering is on every output, from the mending if there is one

    @property
    def told_s(self):
        return min((t_s for t_s in (self.heard_s, self.felt_s) if t_s is not None), default=None)


def _switch(name, state, words="", **how):
    return Row(lambda aid: aid.set(name, state), lambda aid: aid.set(name, ""), words, **how)


def _signal(name, number):
    return lambda aid: aid.found[name].send_signal(number)


def _steering_returns(aid):
    """So the alarm is due soon after the last, and while the aid says that it works again."""
    aid.set("camera", "frozen")
    time.sleep(1.4)
    aid.set("camera", "")
    thawed_s = time.monotonic()
    wait_for(lambda: aid.steers("felt")[-1][0] > thawed_s)


def _long_buzz_nearly_ends(aid):
    """That of "working again", which lasts 0.4 s."""
    aid.set("camera", "frozen")
    time.sleep(1.0)
    aid.set("camera", "")
    thawed_s = time.monotonic()

    def long_buzzes_s():
        starts_s = [start_s for start_s, _ in _felt(Signal.READY, aid.vibrations(thawed_s))]
        return starts_s[2:]  # after its two taps

    time.sleep(max(wait_for(long_buzzes_s)[0] + 0.35 - time.monotonic(), 0))


def _restart_unit(aid):
    aid.process.wait(5)  # the rig has no watchdog, so the aid must end a hung supervisor itself
    aid.stop_unit()
    aid.start()


def _kill_all(aid):
    aid.kill_all()
    killed_s = time.monotonic()
    aid.run_stop_command()
    return killed_s


def _clock(offset):
    return Row(lambda aid: aid.set("clock", offset), rig={"fake_clock": True})


def _sound(cause, mend=None):
    return Row(cause, mend, "Sound: working again", alarm=Signal.NO_SOUND)


def _supervisor(number, words="", **how):
    return Row(_signal("supervisor", number), _restart_unit, words, **how)


# One fault from each of two parts makes a pair. Those that take time to cause come first.
PARTS = [
    {
        "sound server dies": _sound(lambda aid: aid.sound.kill(), lambda aid: aid.sound.start()),
        "sound server hangs": _sound(
            lambda aid: aid.sound.signal(signal.SIGSTOP), lambda aid: aid.sound.signal(signal.SIGCONT)
        ),
        "headphones vanish": _sound(lambda aid: aid.sound.unplug(), lambda aid: aid.sound.plug_in()),
    },
    {"I2C write fails": _switch("loose", "0", "Vibration has failed", rig={"motors": "drv2605l"})},
    {
        "camera hangs": _switch("camera", "hung", "No picture"),
        "camera is unplugged": _switch("camera", "unplugged", "Check its cable"),
        "camera freezes": _switch("camera", "frozen", "frozen", spoils_frames=True),
    },
    {
        "SIGKILL to the supervisor": _supervisor(signal.SIGKILL, "has stopped"),
        "SIGSTOP to the supervisor": _supervisor(signal.SIGSTOP, "has stopped"),
    },
    {
        "SIGKILL to audio": _sound(_signal("audio", signal.SIGKILL)),
        "SIGSTOP to audio": _sound(_signal("audio", signal.SIGSTOP)),
    },
    {
        "SIGKILL to vision": Row(_signal("vision", signal.SIGKILL)),
        "SIGSTOP to vision": Row(_signal("vision", signal.SIGSTOP), words="No picture"),
    },
]
ROWS = {
    **{name: row for part in PARTS for name, row in part.items()},
    "camera fails, then hangs on close": _switch("camera", "hangs on close", "Check its cable"),
    "camera's clock jumps back an hour": _switch("camera", "stamps jump", "No picture"),
    "camera's daemon dies": Row(
        lambda aid: aid.set("camera", "daemon dead"),
        words="camera is restarting",
        rig={"camera_daemon": True},
    ),
    "SIGTERM to vision": Row(_signal("vision", signal.SIGTERM)),
    "SIGSTOP to vision, just after another fault": Row(
        _signal("vision", signal.SIGSTOP), words="No picture", moment=_steering_returns
    ),
    "SIGTERM to audio": _sound(_signal("audio", signal.SIGTERM)),
    "SIGTERM to the supervisor": _supervisor(signal.SIGTERM, "Footwise is off", alarm=Signal.GOODBYE),
    "SIGSTOP to the supervisor, with sound off": _supervisor(
        signal.SIGSTOP, rig={"sound": {"enabled": False}}
    ),
    "SIGSTOP to the supervisor, late in a long buzz": _supervisor(
        signal.SIGSTOP, moment=_long_buzz_nearly_ends
    ),
    "SIGKILL to all, then the stop command": Row(_kill_all, lambda aid: aid.start()),
    "wall clock jumps on a year": _clock("+365d"),
    "wall clock jumps back a day": _clock("-1d"),
}


def pair(first, second, gap_s=0.0):
    """Times count from the first fault. The alarm is the fault alarm, unless only the sound is lost."""
    rows = first, second

    def cause(aid):
        began_s = time.monotonic()
        failed_s = first.cause(aid) or began_s
        time.sleep(gap_s)
        aid.strike_if_alive(second.cause)
        return failed_s

    mends = sorted(filter(None, (row.mend for row in rows)), key=lambda mend: mend is _restart_unit)
    return Row(
        cause,
        (lambda aid: [mend(aid) for mend in mends]) if mends else None,
        rig=first.rig | second.rig,
        spoils_frames=first.spoils_frames or second.spoils_frames,
        alarm=first.alarm if first.alarm is second.alarm else Signal.FAULT,
    )


PAIRS = {
    f"{one} + {other}": pair(ROWS[one], ROWS[other])
    for part, other_part in combinations(PARTS, 2)
    for one in part
    for other in other_part
}
# The second fault strikes a process that is about to give the first one's alarm, or is giving it.
STAGGERED = {
    f"{one}, then after {gap_s} s {other}": pair(ROWS[one], ROWS[other], gap_s)
    for one, gaps_s in {"SIGKILL to the supervisor": [0.1], "SIGSTOP to the supervisor": [0.25, 0.33]}.items()
    for gap_s in gaps_s
    for part in PARTS[-2:]
    for other in part
}
RATES = {
    f"{what} at {fps} fps": _switch(f"{what} fps", str(fps), watch_s=4.0)
    for what in ("camera", "vision")
    for fps in range(2, 16)
}


def wait_until_only_steering(aid, since_s):
    """Steering on every output, with nothing else on the motors for a while."""

    def is_steering():
        now_s = time.monotonic()
        runs = aid.vibrations(now_s - 1.2)
        if now_s < since_s + 1.2 or len(runs) < 3 or any(motor == RIGHT_MOTOR for _, _, motor, _ in runs):
            return False
        return not aid.has_sound or len(aid.sound.onsets_s(Signal.STEER, now_s - 0.5)) >= 2

    wait_for(lambda: time.sleep(0.2) or is_steering(), 40.0)


def inject(aid, row):
    """Into an aid that is steering left."""
    wait_until_only_steering(aid, 0.0)
    aid.find_processes()
    row.moment(aid)
    began_s = time.monotonic()
    failed_s = row.cause(aid) or began_s
    time.sleep(row.watch_s)
    mended_s = time.monotonic()
    if row.mend:
        row.mend(aid)
    wait_until_only_steering(aid, mended_s)
    aid.wait_to_hear(row.words, began_s)

    def first_after_fault(times_s):
        return min((t_s - failed_s for t_s in times_s if failed_s <= t_s < mended_s), default=None)

    runs = aid.vibrations(began_s - 0.5)
    heard_s = first_after_fault(aid.sound.onsets_s(row.alarm, began_s))
    felt_s = first_after_fault(start_s for start_s, _ in _felt(row.alarm, runs))
    outputs = [_felt_steers(aid, runs), *[_heard_steers(aid, began_s)] * aid.has_sound]
    given = [*chain(*outputs), *aid.steers("heard")]  # speech can hide a pulse in the recording
    fresh_from_s = mended_s if row.spoils_frames else failed_s
    stale_s = [t_s - failed_s for t_s, frame_s in given if frame_s < fresh_from_s]
    from_s = mended_s if row.mend else failed_s
    told_s = failed_s + max(heard_s or 0, felt_s or 0)
    again_s = [min(t_s for t_s, frame_s in steers if frame_s > max(from_s, told_s)) for steers in outputs]
    return Outcome(
        heard_s=heard_s,
        felt_s=felt_s,
        last_stale_steer_s=max((t_s for t_s in stale_s if t_s >= 0), default=None),
        steers_meanwhile=sum(failed_s + 0.5 < t_s < mended_s for t_s, _ in outputs[0]),
        steers_in_an_alarm=_count_steers_in_an_alarm(aid, runs, began_s),
        longest_motor_run_s=_longest_run_s(runs),
        recovered_s=max(again_s) - from_s,
    )


def _felt(alarm, runs):
    """When the right motor ran at this signal's level, so that "ready" does not pass for an alarm."""
    level = pattern_of(Pulse(alarm), 3)[0][1][RIGHT_MOTOR]
    return [(run[0], run[1]) for run in runs if run[2] == RIGHT_MOTOR and abs(run[3] - level) < 0.1]


def _count_steers_in_an_alarm(aid, runs, since_s):
    """Pulses begun on either output while the fault alarm was on either, or "No guidance" was being said."""
    left_beat_s = pattern_of(Pulse(Signal.FAULT), 3)[1][0]  # the right motor rests meanwhile
    alarms = [(start_s + SOUND_BLOCK_S, end_s + left_beat_s) for start_s, end_s in _felt(Signal.FAULT, runs)]
    alarms += [(t_s, t_s + 0.4) for t_s in aid.sound.onsets_s(Signal.FAULT, since_s)]
    phrases = aid.phrases(since_s)
    for t_s, words in phrases:
        if words.startswith("No guidance"):
            over_s = [at_s for at_s, later in phrases if at_s > t_s and "No guidance" not in later]
            alarms.append((t_s, min([t_s + 2.5, *over_s])))
    starts_s = [t_s for output in ("heard", "felt") for t_s, _ in aid.steers(output)]
    return sum(any(start_s < t_s < end_s for start_s, end_s in alarms) for t_s in starts_s)


def _longest_run_s(runs):
    """Of any one motor, at whatever levels."""
    longest_s, running = 0.0, {}
    for start_s, end_s, motor, _ in runs:
        since_s, until_s = running.get(motor, (start_s, start_s))
        running[motor] = since_s if start_s - until_s < LEAST_REST_S else start_s, end_s
        longest_s = max(longest_s, min(end_s, time.monotonic()) - running[motor][0])
    return longest_s


def _heard_steers(aid, since_s):
    """Each in the recording, with its frame."""
    onsets_s = aid.sound.onsets_s(Signal.STEER, since_s)
    mixed = aid.steers("heard")
    return [(t_s, max(pulse for pulse in mixed if pulse[0] <= t_s)[1]) for t_s in onsets_s]


def _felt_steers(aid, runs):
    """Each that reached the left motor, with its frame."""
    starts_s = [start_s for start_s, _, motor, _ in runs if motor == 0]
    return [
        (t_s, frame_s)
        for t_s, frame_s in aid.steers("felt")
        if any(0 <= start_s - t_s < 0.1 for start_s in starts_s)
    ]
