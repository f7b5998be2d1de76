"""The vocabulary that sound and vibration share. Each output has one form for every signal."""

from dataclasses import dataclass
from enum import Enum

from footwise.cues import FALLS, Cue, CueKind, Reason

AHEAD_DEG = 4.0
"""Within this of the nose, an output that has only sides to offer says "ahead"."""


class Signal(str, Enum):
    # These nine are all that a wearer must learn about the way ahead. Words say the rest.
    ON_COURSE = "on_course"
    NEUTRAL = "neutral"
    STEER = "steer"
    NOTICE = "notice"  # also an edge, and look mode's pointer
    CLEAR = "clear"
    UNSURE = "unsure"
    STOP = "stop"
    DROP = "drop"  # a stop for any fall, stairs included
    HEAD_STOP = "head_stop"
    # The rest are about the device.
    FAULT = "fault"
    READY = "ready"
    GOODBYE = "goodbye"
    ON = "on"  # a button switched something on, or up
    OFF = "off"  # also the reminder that cues are muted
    ATTENTION = "attention"  # battery, heat, mounting, disk
    NO_SOUND = "no_sound"
    SYNC = "sync"  # for an observer, to line a log up with their video


TICKS = frozenset({Signal.ON_COURSE, Signal.NEUTRAL})
STOPS = frozenset({Signal.STOP, Signal.DROP, Signal.HEAD_STOP})
URGENT = STOPS | {Signal.FAULT}
WARNINGS = URGENT | {Signal.NOTICE, Signal.UNSURE}
ALARMS = frozenset({Signal.FAULT, Signal.NO_SOUND, Signal.UNSURE})
"""When one of these is announced beside the cues, no press of a button takes it away."""
POINTERS = frozenset({Signal.NOTICE, Signal.STEER})

_SIGNAL_OF_KIND = {
    CueKind.NONE: Signal.ON_COURSE,
    CueKind.NEUTRAL: Signal.NEUTRAL,
    CueKind.STEER: Signal.STEER,
    CueKind.LOOK: Signal.NOTICE,
    CueKind.NOTICE: Signal.NOTICE,
    CueKind.EDGE: Signal.NOTICE,
    CueKind.CLEAR: Signal.CLEAR,
    CueKind.UNSURE: Signal.UNSURE,
    CueKind.FAULT: Signal.FAULT,
}
_STOP_OF_REASON: dict[Reason | None, Signal] = {
    **dict.fromkeys(FALLS, Signal.DROP),
    Reason.HEAD_HEIGHT: Signal.HEAD_STOP,
}


@dataclass(frozen=True, slots=True)
class Pulse:
    """One sounding of a signal."""

    signal: Signal
    direction_deg: float | None = None  # for a stop, the free side
    hazard_deg: float | None = None  # for a stop, where the thing is
    soft: bool = False  # a reminder, or a thing that merely passes by: the same signal, played gently
    kind: CueKind | None = None  # of the cue behind it, if there is one
    words: str | None = None  # to be spoken straight after it

    @property
    def is_warning(self) -> bool:
        """Nothing plays over a warning, and a new one puts an answer about the way ahead out of date."""
        return self.signal in WARNINGS and not self.soft


def signal_of(cue: Cue) -> Signal:
    if cue.reason is Reason.STARTING:
        return Signal.NEUTRAL
    if cue.kind is CueKind.STOP or cue.quiet:
        return _STOP_OF_REASON.get(cue.reason, Signal.STOP)
    return _SIGNAL_OF_KIND[cue.kind]


def pulse_of(cue: Cue) -> Pulse:
    """The cue's first pulse."""
    if cue.quiet:
        return Pulse(signal_of(cue), None, cue.hazard_deg, soft=True, kind=cue.kind)
    passes_by = cue.kind in (CueKind.NOTICE, CueKind.LOOK) and not cue.words
    return Pulse(signal_of(cue), cue.direction_deg, cue.hazard_deg, passes_by, cue.kind, cue.words)


def news_of(cue: Cue) -> tuple[object, ...]:
    """What tells a cue that the wearer has yet to hear from one that is only being renewed."""
    return cue.serial, cue.kind, signal_of(cue), cue.quiet, cue.words


def side_of(direction_deg: float) -> int:
    """-1 for left, 0 for ahead and 1 for right."""
    return (direction_deg > AHEAD_DEG) - (direction_deg < -AHEAD_DEG)
