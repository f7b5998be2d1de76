"""The cue language that guidance speaks and every output carries."""

from dataclasses import dataclass
from enum import Enum

CUE_LIFETIME_S = 0.3
"""A cue that no later frame renews must stop playing this long after its frame."""


class Mode(str, Enum):
    WALK = "walk"
    LOOK = "look"  # for tunnel vision: also points at what the gaze has missed
    CROSSING = "crossing"  # holds a line; obstacles are still announced, and kerbs are not
    HAZARDS = "hazards"  # indoors, or with a guide or a dog: warnings alone, and never "on course"


class Talk(str, Enum):
    """How much, and how far off, the aid mentions things beside the walk. Warnings are the same at each."""

    QUIET = "quiet"
    NORMAL = "normal"
    CHATTY = "chatty"


class State(str, Enum):
    STARTING = "starting"
    GUIDING = "guiding"
    UNSURE = "unsure"
    FAULT = "fault"


class CueKind(str, Enum):
    NONE = "none"  # on course, and the aid can see
    NEUTRAL = "neutral"  # alive, but saying nothing about the course: at a crossing or in a trial
    STEER = "steer"
    LOOK = "look"
    NOTICE = "notice"  # soft, once for each thing, from its direction
    EDGE = "edge"
    CLEAR = "clear"  # what caused a stop is out of the way
    UNSURE = "unsure"
    STOP = "stop"
    FAULT = "fault"


class Reason(str, Enum):
    """Why the core is unsure, has failed, or warns."""

    STARTING = "starting"
    DARK = "dark"
    DAZZLED = "dazzled"
    COVERED = "covered"
    BLURRED = "blurred"
    NOISY = "noisy"
    LOOKING_AWAY = "looking_away"
    TILTED = "tilted"  # the camera points too far up or down, or lies on its side
    NO_PATH = "no_path"
    UNSEEN = "unseen"  # the next two seconds of ground have not been in view
    NO_MOTION = "no_motion"  # the picture cannot be tracked, so obstacles would be missed
    FROZEN = "frozen"
    BAD_FEATURES = "bad_features"
    OBSTACLE = "obstacle"
    DROP = "drop"
    RISE = "rise"
    PATH_ENDS = "path_ends"
    PATH_EDGE = "path_edge"  # only in old logs
    PERSON = "person"
    PASSING = "passing"  # something will pass close by
    HEAD_HEIGHT = "head_height"  # above the reach of a cane
    STAIRS = "stairs"
    ROAD = "road"
    ROUGH = "rough"  # smooth ground turns to cobbles, gravel or roots


FALLS = (Reason.DROP, Reason.STAIRS)
"""A stop for these is never quieted. Stairs may lead down."""


@dataclass(frozen=True, slots=True)
class CueRule:
    priority: int  # the highest wins
    minimum_s: float  # only a higher priority may cut the cue short
    repeat_s: float | None  # between soundings at urgency 0; None sounds once
    urgent_repeat_s: float | None = None  # the same at urgency 1, where it differs


CUE_RULES = {
    CueKind.NONE: CueRule(0, 0.0, 3.0),
    CueKind.NEUTRAL: CueRule(0, 0.0, 3.0),
    CueKind.STEER: CueRule(1, 0.5, 0.6, 0.2),
    CueKind.LOOK: CueRule(2, 0.2, None),
    CueKind.CLEAR: CueRule(3, 0.3, None),
    CueKind.UNSURE: CueRule(4, 0.3, 1.5),
    CueKind.NOTICE: CueRule(5, 0.3, None),  # what has been seen is worth hearing even in doubt
    CueKind.EDGE: CueRule(6, 0.3, None),
    CueKind.STOP: CueRule(7, 0.8, 1.2, 0.4),
    CueKind.FAULT: CueRule(8, 0.5, 1.0),
}


@dataclass(frozen=True, slots=True)
class Cue:
    """What the wearer should be hearing or feeling now. Every frame renews it; outputs time the pulses."""

    kind: CueKind
    t_s: float
    serial: int = 0  # changes when a new cue begins, so that a once-only cue sounds once
    direction_deg: float | None = None  # from the head's axis, right positive; for a stop, the free side
    urgency: float = 0.0  # 0 to 1
    reason: Reason | None = None
    hazard_deg: float | None = None  # for a stop, where the thing is, measured as direction_deg is
    quiet: bool = False  # only a soft reminder: of an acknowledged stop, or of a fall that was halted for
    words: str | None = None  # spoken once, as a stop, an edge or a notice begins

    @property
    def can_be_quieted(self) -> bool:
        return self.kind is CueKind.STOP and self.reason not in FALLS

    @property
    def expires_s(self) -> float:
        return self.t_s + CUE_LIFETIME_S

    @property
    def repeat_s(self) -> float | None:
        rule = CUE_RULES[CueKind.NONE if self.quiet else self.kind]
        if rule.repeat_s is None or rule.urgent_repeat_s is None:
            return rule.repeat_s
        return rule.repeat_s + self.urgency * (rule.urgent_repeat_s - rule.repeat_s)
