"""The names by which a walk is chosen. Nothing heavy is imported here, so the command line can list them."""

from enum import Enum


class Kind(str, Enum):
    STRAIGHT = "straight"
    BENDS = "bends"
    FORK = "fork"
    ROADSIDE = "roadside"
    DRIVEWAYS = "driveways"
    TACTILE = "tactile"
    SQUARE = "square"
    CORRIDOR = "corridor"
    COBBLES = "cobbles"
    OBSTACLES = "obstacles"
    POLE_START = "pole_start"
    FOLLOW = "follow"
    QUEUE = "queue"
    DEAD_END = "dead_end"
    CROSSING = "crossing"
    KERB_DOWN = "kerb_down"
    FLUSH_KERB = "flush_kerb"
    STAIRS_DOWN = "stairs_down"
    STAIRS_UP = "stairs_up"
    PLATFORM_EDGE = "platform_edge"
    COVERED_LENS = "covered_lens"
    LOOK = "look"
    HEAD_SWING = "head_swing"
    PAST_DRIVEWAYS = "past_driveways"
    PAST_TACTILE = "past_tactile"
    HEAD_ON = "head_on"
    SLOPES = "slopes"
    PASSERS_BY = "passers_by"
    CORNER = "corner"
    DOORS = "doors"
    HALTS = "halts"
    TURNS = "turns"  # on the spot
    NODS = "nods"
    RESTARTS = "restarts"

    @property
    def is_interrupted(self) -> bool:
        """Whether something that the aid must ride out happens on the way, and again just before a hazard."""
        return self in (Kind.HALTS, Kind.TURNS, Kind.NODS, Kind.RESTARTS)

    @property
    def is_steady(self) -> bool:
        """Whether the walker keeps to the centre line whatever they hear, to test the cues alone."""
        return self in (Kind.HEAD_SWING, Kind.PAST_DRIVEWAYS, Kind.PAST_TACTILE, Kind.HEAD_ON)


class Family(str, Enum):
    DEVELOPMENT = "development"  # for tuning, tests and the demo
    REPORTED = "reported"  # for the published figures and nothing else


class Light(str, Enum):
    DAY = "day"
    DUSK = "dusk"


class CueSource(str, Enum):
    """Where a walker's cues come from."""

    UNAIDED = "unaided"
    PERFECT = "perfect"
    AIDED = "aided"
    NO_PRIORITY = "no_priority"
    NO_GAZE = "no_gaze"
    NO_PARALLAX = "no_parallax"

    @property
    def uses_camera(self) -> bool:
        return self not in (CueSource.UNAIDED, CueSource.PERFECT)
