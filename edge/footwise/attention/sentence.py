"""The answer to "What is ahead?", in few enough words to be spoken in four seconds."""

from dataclasses import dataclass
from enum import Enum

from footwise.cues import Reason

_MOST_THINGS = 2
_NAMES = {
    Reason.OBSTACLE: "Obstacle",
    Reason.PERSON: "Person",
    Reason.HEAD_HEIGHT: "Overhang",
    Reason.DROP: "Drop",
    Reason.RISE: "Step up",
    Reason.STAIRS: "Stairs",
    Reason.ROAD: "Road",
    Reason.PATH_ENDS: "Path ends",
    Reason.PATH_EDGE: "Kerb",
}
_ROADSIDES = {(True, False): "on the left", (False, True): "on the right", (True, True): "on both sides"}


class NearGround(str, Enum):
    """The nearest ground in view. The network does not tell a pavement from a floor, a square or a trail."""

    PATH = "Path"
    ROUGH_PATH = "Rough path"
    PATH_OR_ROAD = "Path or road"
    ROAD = "Road"
    STAIRS = "Stairs"
    SOFT_GROUND = "Soft ground"
    UNKNOWN = "No path seen"
    UNSURE = "Unsure"
    UNSEEN = "Cannot see"


@dataclass(frozen=True, slots=True)
class Sighting:
    kind: Reason
    direction_deg: float  # from the nose
    distance_m: float | None  # None when it is under a metre away, or near with its foot out of view
    is_in_line: bool = True


@dataclass(frozen=True, slots=True)
class Ahead:
    surface: NearGround
    free_m: float = 0.0  # always 0 over anything that may be a road
    is_level: bool = False  # whether parallax has ruled out a step that far
    things: tuple[Sighting, ...] = ()  # most important first
    road_sides: tuple[bool, bool] = (False, False)  # left, right


_KIND_OF_SURFACE = {
    NearGround.ROAD: Reason.ROAD,
    NearGround.PATH_OR_ROAD: Reason.ROAD,
    NearGround.STAIRS: Reason.STAIRS,
}


def sentence(ahead: Ahead, is_crossing: bool = False) -> str:
    """At a crossing it never calls the way clear, which would be heard as "safe to cross"."""
    firsts: dict[str, Sighting] = {}  # of each kind in each direction
    for thing in ahead.things:
        firsts.setdefault(f"{_NAMES[thing.kind]} {_direction(thing)}", thing)
    named = list(firsts.items())[:_MOST_THINGS]
    parts = [f"{start}, {_distance(thing)}" for start, thing in named]
    surface_kind = _KIND_OF_SURFACE.get(ahead.surface)
    if (sides := _ROADSIDES.get(ahead.road_sides)) and surface_kind is not Reason.ROAD:
        # It matters more than a second obstacle that is not in the way, which is often a wall.
        if any(thing.kind is Reason.OBSTACLE and not thing.is_in_line for _, thing in named[1:]):
            parts.pop()
        parts = [*parts, f"Road {sides}"][:_MOST_THINGS]

    opening = ahead.surface.value
    if ahead.free_m >= 1 and not is_crossing:
        opening += f", {'clear' if ahead.is_level else 'seems clear'} for {_metres(int(ahead.free_m))}"
    if not any(thing.kind is surface_kind for _, thing in named):
        parts.insert(0, opening)  # or else a part names the surface, and says where it begins
    return " ".join(f"{part}." for part in parts)


def _direction(thing: Sighting) -> str:
    """Twelve o'clock spans thirty degrees, so it is kept for what is in the way."""
    hour = round(thing.direction_deg / 30) % 12
    if hour or thing.is_in_line:
        return f"at {hour or 12} o'clock"
    return "just right" if thing.direction_deg > 0 else "just left"


def _distance(thing: Sighting) -> str:
    return "close" if thing.distance_m is None else _metres(round(thing.distance_m))


def _metres(count: int) -> str:
    return f"{count} metre{'s' * (count != 1)}"
