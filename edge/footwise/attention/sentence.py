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


class Surface(str, Enum):
    """The nearest ground in view. The network does not tell a pavement from a floor, a square or a trail."""

    PATH = "Path"
    ROUGH_PATH = "Rough path"
    PATH_OR_ROAD = "Path or road"
    ROAD = "Road"
    STAIRS = "Stairs"
    SOFT_GROUND = "Soft ground"
    UNKNOWN = "No path seen"
    UNSEEN = "Cannot see"


@dataclass(frozen=True, slots=True)
class Sighting:
    kind: Reason
    direction_deg: float  # from the nose
    distance_m: float | None  # None when it stands nearer than the nearest ground in view


@dataclass(frozen=True, slots=True)
class Ahead:
    surface: Surface
    free_m: float = 0.0  # always 0 over anything that may be a road
    is_level: bool = False  # whether parallax has ruled out a step that far
    things: tuple[Sighting, ...] = ()  # most important first
    road_sides: tuple[bool, bool] = (False, False)  # left, right


def sentence(ahead: Ahead, is_crossing: bool = False) -> str:
    """At a crossing it never calls the way clear, which would be heard as "safe to cross"."""
    opening = ahead.surface.value
    if ahead.free_m >= 1 and not is_crossing:
        opening += f", {'clear' if ahead.is_level else 'seems clear'} for {_metres(int(ahead.free_m))}"
    phrases = list(dict.fromkeys(map(_phrase, ahead.things)))
    sides = _ROADSIDES.get(ahead.road_sides)
    if sides and ahead.surface not in (Surface.ROAD, Surface.PATH_OR_ROAD):
        phrases.append(f"Road {sides}")
    return " ".join(f"{part}." for part in [opening, *phrases[:_MOST_THINGS]])


def _phrase(thing: Sighting) -> str:
    hour = round(thing.direction_deg / 30) % 12 or 12
    is_close = thing.distance_m is None or thing.distance_m < 1
    distance = "close" if is_close else _metres(round(thing.distance_m or 0))
    return f"{_NAMES[thing.kind]} at {hour} o'clock, {distance}"


def _metres(count: int) -> str:
    return f"{count} metre{'s' * (count != 1)}"
