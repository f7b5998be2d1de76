"""The answer to "What is ahead?", in few enough words to be spoken at the wearer's own rate."""

import math
from dataclasses import dataclass
from enum import Enum

from footwise.cues import FALLS, Reason
from footwise.records import SceneKind

_MOST_THINGS, _MOST_WORDS = 2, 13
_NAMES: dict[Reason | SceneKind, str] = {
    Reason.OBSTACLE: "Obstacle",
    Reason.PERSON: "Person",
    Reason.HEAD_HEIGHT: "Overhang",
    Reason.DROP: "Drop",
    Reason.RISE: "Step up",
    Reason.STAIRS: "Stairs",
    Reason.ROAD: "Road",
    Reason.PATH_ENDS: "Path ends",
    Reason.PATH_EDGE: "Kerb",
    SceneKind.CROSSING: "Crossing",
    SceneKind.KERB: "Kerb and road",
    SceneKind.STAIRS_UP: "Stairs up",
    SceneKind.STAIRS_DOWN: "Stairs down",
    SceneKind.VEHICLE: "Vehicle",
    SceneKind.DOOR: "Door",
    SceneKind.WALL: "Wall",
    SceneKind.WATER: "Water",
}
_ROADSIDES = {(True, False): "left", (False, True): "right", (True, True): "both sides"}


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
    distance_m: float | None
    """None if it is under a metre off, or near with its foot out of view. Infinite if it cannot be told."""
    is_in_line: bool = True
    seen_as: SceneKind | None = None  # what the scene took it for, if that says more than `kind`

    @property
    def name(self) -> str:
        return _NAMES.get(self.kind if self.seen_as is None else self.seen_as, _NAMES[self.kind])


@dataclass(frozen=True, slots=True)
class Ahead:
    surface: NearGround
    free_m: float = 0.0  # always 0 over anything that may be a road
    is_level: bool = False  # whether parallax has ruled out a step that far
    things: tuple[Sighting, ...] = ()  # most important first
    road_sides: tuple[bool, bool] = (False, False)  # left, right
    unseen_m: float = 0.0  # the ground nearer than this has not been in view


_KIND_OF_SURFACE = {
    NearGround.ROAD: Reason.ROAD,
    NearGround.PATH_OR_ROAD: Reason.ROAD,
    NearGround.STAIRS: Reason.STAIRS,
}


def sentence(ahead: Ahead, is_crossing: bool = False) -> str:
    """At a crossing it never calls the way clear, which would be heard as "safe to cross"."""
    firsts: dict[str, Sighting] = {}  # of each name in each direction
    for thing in ahead.things:
        firsts.setdefault(thing.name + _direction(thing), thing)
    named = list(firsts.items())[:_MOST_THINGS]
    parts = [start + _distance(thing) for start, thing in named]
    surface_kind = _KIND_OF_SURFACE.get(ahead.surface)
    is_road_told = Reason.ROAD in (surface_kind, *(thing.kind for _, thing in named if thing.is_in_line))
    if (sides := _ROADSIDES.get(ahead.road_sides)) and not is_road_told:
        # It matters more than a second obstacle that is not in the way, which is often a wall.
        if any(thing.kind is Reason.OBSTACLE and not thing.is_in_line for _, thing in named[1:]):
            parts.pop()
        parts = [*parts, f"Road {sides}"][:_MOST_THINGS]

    if not any(_tells_of(ahead.surface, thing) for _, thing in named):
        free_way = "" if is_crossing else _free_way(ahead)
        is_short = len(" ".join([ahead.surface.value + free_way, *parts]).split()) <= _MOST_WORDS
        parts.insert(0, ahead.surface.value + free_way * is_short)
    return " ".join(f"{part}." for part in parts)


def _tells_of(surface: NearGround, thing: Sighting) -> bool:
    """A thing in the way says by itself how far a plain path goes, or that it fills the nearest ground."""
    is_the_surface = thing.kind is _KIND_OF_SURFACE.get(surface)
    fills_it = thing.distance_m is None and (is_the_surface or surface is NearGround.UNKNOWN)
    return thing.is_in_line and (
        surface is NearGround.PATH or fills_it or (is_the_surface and thing.kind in FALLS)
    )


def _free_way(ahead: Ahead) -> str:
    if ahead.free_m < 1:
        return ""
    if ahead.unseen_m:
        return f", seen from {_metres(round(ahead.unseen_m))}"
    return f", {'clear' if ahead.is_level else 'seems clear'} for {_metres(int(ahead.free_m))}"


def _direction(thing: Sighting) -> str:
    """Twelve o'clock spans thirty degrees, so "ahead" is kept for what is in the way."""
    if hour := round(thing.direction_deg / 30) % 12:
        return f", {hour} o'clock"
    return " ahead" if thing.is_in_line else " just right" if thing.direction_deg > 0 else " just left"


def _distance(thing: Sighting) -> str:
    if thing.distance_m is None:
        return ", close"
    return f", {_metres(round(thing.distance_m))}" if math.isfinite(thing.distance_m) else ""


def _metres(count: int) -> str:
    return f"{count} metre{'s' * (count != 1)}"
