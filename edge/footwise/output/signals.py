"""The vocabulary that sound and vibration share. Each output has one form for every signal."""

from dataclasses import dataclass
from enum import Enum

from footwise.cues import Cue, CueKind, Reason

AHEAD_DEG = 4.0
"""Within this of the nose, an output that has only sides to offer says "ahead"."""


class Signal(str, Enum):
    ON_COURSE = "on_course"
    NEUTRAL = "neutral"
    STEER = "steer"
    LOOK = "look"
    NOTICE = "notice"
    HEAD_NOTICE = "head_notice"
    EDGE = "edge"
    CLEAR = "clear"
    UNSURE = "unsure"
    STILL_UNSURE = "still_unsure"
    STOP = "stop"
    DROP = "drop"
    HEAD_STOP = "head_stop"
    STILL_STOPPED = "still_stopped"  # a stop that has been acknowledged
    FAULT = "fault"
    # The rest are about the device, not the way ahead.
    READY = "ready"
    GOODBYE = "goodbye"
    ON = "on"  # a button switched something on, or up
    OFF = "off"
    ATTENTION = "attention"  # battery, heat, mounting, disk
    MUTED = "muted"
    NO_SOUND = "no_sound"
    SYNC = "sync"  # lines a log up with an observer's video


TICKS = frozenset({Signal.ON_COURSE, Signal.NEUTRAL})
NOTICES = frozenset({Signal.NOTICE, Signal.HEAD_NOTICE})
STOPS = frozenset({Signal.STOP, Signal.DROP, Signal.HEAD_STOP})
URGENT = STOPS | {Signal.FAULT}
WARNINGS = URGENT | NOTICES | {Signal.EDGE, Signal.UNSURE}
"""Nothing else plays over these, and each one that begins puts an answer about the way ahead out of date."""
ALARMS = frozenset({Signal.FAULT, Signal.NO_SOUND, Signal.UNSURE})
"""When one of these is announced beside the cues, no press of a button takes it away."""
POINTERS = NOTICES | {Signal.STEER, Signal.LOOK, Signal.EDGE}

_SIGNAL_OF_KIND = {
    CueKind.NONE: Signal.ON_COURSE,
    CueKind.NEUTRAL: Signal.NEUTRAL,
    CueKind.STEER: Signal.STEER,
    CueKind.LOOK: Signal.LOOK,
    CueKind.NOTICE: Signal.NOTICE,
    CueKind.EDGE: Signal.EDGE,
    CueKind.CLEAR: Signal.CLEAR,
    CueKind.UNSURE: Signal.UNSURE,
    CueKind.STOP: Signal.STOP,
    CueKind.FAULT: Signal.FAULT,
}
_SIGNAL_OF_REASON: dict[tuple[CueKind, Reason | None], Signal] = {
    (CueKind.STOP, Reason.DROP): Signal.DROP,
    (CueKind.STOP, Reason.HEAD_HEIGHT): Signal.HEAD_STOP,
    (CueKind.NOTICE, Reason.HEAD_HEIGHT): Signal.HEAD_NOTICE,
}


@dataclass(frozen=True, slots=True)
class Pulse:
    """One sounding of a signal."""

    signal: Signal
    direction_deg: float | None = None  # for a stop, the free side
    hazard_deg: float | None = None  # for a stop, where the thing is


def signal_of(cue: Cue) -> Signal:
    if cue.reason is Reason.STARTING:
        return Signal.NEUTRAL
    if cue.quiet:
        return Signal.STILL_STOPPED
    return _SIGNAL_OF_REASON.get((cue.kind, cue.reason), _SIGNAL_OF_KIND[cue.kind])


def side_of(direction_deg: float) -> int:
    """-1 for left, 0 for ahead and 1 for right."""
    return (direction_deg > AHEAD_DEG) - (direction_deg < -AHEAD_DEG)
