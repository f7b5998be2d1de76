"""A walk's events: each stop, notice and spell of doubt, found frame by frame in a log or a video."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from footwise_tools.logs.moves import WALKING_MPS

HALT = "halt"
"""The walker halted while the aid said on course, perhaps for something that it missed."""
HALT_CAUSE_SEEN_S = 2.0
"""By the time someone halts, the cause is often under the view. It showed this much earlier."""

_LISTED_CUES = ("stop", "edge", "notice", "unsure", "fault")
_SAME_DOUBT_S = 1.0  # doubt that returns within this time is one spell
_USUAL_START_S = 3.0  # every walk begins with a doubt, which is an event only if it lasts longer
_LEAST_HALT_S, _LEAST_WALK_S = 1.0, 2.0
_HEEDED_S = 4.0  # a halt this soon after a warning is put down to that warning


class CueFrame(NamedTuple):
    """One frame's cue and speed, in the words of the log."""

    t_s: float
    cue: str
    serial: int
    reason: str | None
    cue_deg: float | None
    hazard_deg: float | None
    speed_mps: float | None


@dataclass(slots=True, eq=False)
class WalkEvent:
    kind: str  # a listed cue, or HALT
    first: CueFrame
    seconds_by_reason: defaultdict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    firsts: dict[str | None, CueFrame] = field(default_factory=dict)  # of each reason, in order
    end_s: float = field(init=False)

    def __post_init__(self) -> None:
        self.firsts[self.first.reason], self.end_s = self.first, self.first.t_s

    @property
    def t_s(self) -> float:
        return self.first.t_s

    @property
    def picture_s(self) -> float:
        return self.t_s - HALT_CAUSE_SEEN_S * (self.kind == HALT)

    @property
    def duration_s(self) -> float:
        return sum(self.seconds_by_reason.values())

    @property
    def reasons(self) -> list[str | None]:
        """The longest lasting first."""
        longest = sorted(self.seconds_by_reason, key=self.seconds_by_reason.__getitem__, reverse=True)
        return longest or [self.first.reason]


class EventFinder:
    def __init__(self) -> None:
        self._events: list[WalkEvent] = []
        self.break_off()

    def break_off(self) -> None:
        """Frames are missing, so nothing lasts until the next one."""
        self._last: CueFrame | None = None
        self._sounding: WalkEvent | None = None
        self._doubt: WalkEvent | None = None
        self._halted: CueFrame | None = None
        self._doubted_s = self._warned_s = self._on_course_s = -math.inf
        self._set_off_s = math.inf

    def add(self, frame: CueFrame) -> list[WalkEvent]:
        """Returns the events that this frame makes known."""
        found = [event for event in (self._follow_cue(frame), self._follow_pace(frame)) if event]
        self._events += found
        if self._sounding:
            self._sounding.firsts.setdefault(frame.reason, frame)
        self._last = frame
        return found

    def events(self) -> list[WalkEvent]:
        kept = (
            one for one in self._events if one.reasons[0] != "starting" or one.duration_s > _USUAL_START_S
        )
        return sorted(kept, key=lambda event: event.t_s)

    def _follow_cue(self, frame: CueFrame) -> WalkEvent | None:
        last, sounding = self._last, self._sounding
        if last and sounding:  # a frame's cue lasts until the next frame
            sounding.seconds_by_reason[last.reason] += frame.t_s - last.t_s
            sounding.end_s = frame.t_s
            if sounding is self._doubt:
                self._doubted_s = frame.t_s
            if (last.cue, last.serial) == (frame.cue, frame.serial):
                return None
        if frame.cue == "unsure" and frame.t_s - self._doubted_s <= _SAME_DOUBT_S:
            self._sounding = self._doubt
            return None
        self._sounding = WalkEvent(frame.cue, frame) if frame.cue in _LISTED_CUES else None
        if frame.cue == "unsure":
            self._doubt = self._sounding
        return self._sounding

    def _follow_pace(self, frame: CueFrame) -> WalkEvent | None:
        t_s = frame.t_s
        if frame.cue == "none":
            self._on_course_s = t_s
        elif frame.cue in ("stop", "edge", "notice", "steer"):
            self._warned_s = t_s
        elif frame.cue == "fault":  # a frozen picture looks just like a halt
            self._warned_s, self._halted = t_s, None
        if frame.speed_mps is None:
            return None
        if frame.speed_mps >= WALKING_MPS:
            self._set_off_s, self._halted = min(self._set_off_s, t_s), None
            return None
        was_led_on = t_s - self._on_course_s <= HALT_CAUSE_SEEN_S and t_s - self._warned_s > _HEEDED_S
        if t_s - self._set_off_s >= _LEAST_WALK_S and was_led_on:
            self._halted = frame
        self._set_off_s = math.inf
        if self._halted is None or t_s - self._halted.t_s < _LEAST_HALT_S:
            return None
        halt, self._halted = WalkEvent(HALT, self._halted), None
        return halt
