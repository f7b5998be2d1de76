"""The state machine. What the map shows is boiled down to one event, and a table gives the next phase."""

from enum import Enum, auto

from footwise.cues import CueKind


class Event(Enum):
    """The first of these that holds."""

    FAULT = auto()
    DANGER = auto()  # a sure hazard within the warning time, and no steer avoids it
    BLIND = auto()  # a witness cannot see
    DETOUR = auto()  # something lies ahead, and a proven way leads past it
    OBSTRUCTED = auto()  # something lies just ahead, with no way past
    ASTRAY = auto()  # a line or a route leads another way, and nothing is marked on that way
    UNSEEN = auto()  # the next two seconds of ground are unknown
    UNPROVEN = auto()  # a gap that is brief or behind people, something further ahead, or a crossing
    FREE_AT_REST = auto()
    FREE = auto()  # the next two seconds are proven free


class Phase(Enum):
    ON_COURSE = auto()
    STEERING = auto()
    WAITING = auto()
    STOPPED = auto()
    CLEARED = auto()
    UNSURE = auto()
    FAULT = auto()


CUES = {
    Phase.ON_COURSE: CueKind.NONE,
    Phase.STEERING: CueKind.STEER,
    Phase.WAITING: CueKind.NEUTRAL,
    Phase.STOPPED: CueKind.STOP,
    Phase.CLEARED: CueKind.CLEAR,
    Phase.UNSURE: CueKind.UNSURE,
    Phase.FAULT: CueKind.FAULT,
}

TRANSITIONS = {
    # event: (the next phase, the next phase after a stop)
    Event.FAULT: (Phase.FAULT, Phase.FAULT),
    Event.DANGER: (Phase.STOPPED, Phase.STOPPED),
    Event.BLIND: (Phase.UNSURE, Phase.UNSURE),
    Event.DETOUR: (Phase.STEERING, Phase.STEERING),
    Event.OBSTRUCTED: (Phase.WAITING, Phase.STOPPED),
    Event.ASTRAY: (Phase.STEERING, Phase.STEERING),
    Event.UNSEEN: (Phase.UNSURE, Phase.UNSURE),
    Event.UNPROVEN: (Phase.WAITING, Phase.WAITING),
    Event.FREE_AT_REST: (Phase.WAITING, Phase.CLEARED),
    Event.FREE: (Phase.ON_COURSE, Phase.CLEARED),
}


def next_phase(phase: Phase, event: Event) -> Phase:
    return TRANSITIONS[event][phase is Phase.STOPPED]
