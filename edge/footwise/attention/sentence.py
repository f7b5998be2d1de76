"""The answer to "What is ahead?", in few enough words to be spoken at the wearer's own rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_MOST_THINGS, _MOST_WORDS = 2, 13


@dataclass(frozen=True, slots=True)
class Sighting:
    name: str
    direction_deg: float  # from the nose
    distance_m: float  # 0 if it is close, and infinite if that cannot be told
    is_in_line: bool

    def place(self) -> str:
        """Twelve o'clock spans thirty degrees, so "ahead" is kept for what is in the way."""
        if hour := round(self.direction_deg / 30) % 12:
            return f"{self.name}, {hour} o'clock"
        return self.name + (
            " ahead" if self.is_in_line else " just right" if self.direction_deg > 0 else " just left"
        )

    def distance(self) -> str:
        if self.distance_m < 1:
            return ", close"
        return f", {metres(round(self.distance_m))}" if math.isfinite(self.distance_m) else ""


def sentence(surface: str | None, free_way: str, things: Sequence[Sighting], roadside: str | None) -> str:
    """`things` come most important first. A road beside matters more than a second thing beside."""
    firsts: dict[str, Sighting] = {}
    for thing in things:
        firsts.setdefault(thing.place(), thing)
    named = list(firsts.values())[:_MOST_THINGS]
    if roadside and len(named) == _MOST_THINGS and not named[-1].is_in_line:
        named.pop()
    parts = [*(thing.place() + thing.distance() for thing in named), *filter(None, [roadside])][:_MOST_THINGS]
    if surface:
        is_short = len(" ".join([surface + free_way, *parts]).split()) <= _MOST_WORDS
        parts.insert(0, surface + free_way * is_short)
    return " ".join(f"{part}." for part in parts)


def metres(count: int) -> str:
    return f"{count} metre{'s' * (count != 1)}"
