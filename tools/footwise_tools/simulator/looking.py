"""Which things the gaze has missed. Between the two angles below, a thing counts neither way."""

import math

from footwise.pose import wrap_deg

COVERED_WITHIN_DEG = 8.0
MISSED_BEYOND_DEG = 12.0
JUST_COVERED_S = 1.0
MISSED_AFTER_S = 2.0  # since the gaze was last near it
IN_VIEW_S = 0.5  # a thing that has only just appeared has not been missed yet


class Attention:
    def __init__(self) -> None:
        self._appeared_s: dict[int | None, float] = {}
        self._gazed_s: dict[int | None, float] = {}

    def missed(self, t_s: float, gaze_deg: float, things: dict[int | None, float]) -> set[int | None]:
        """Call on every frame with the bearings of the gaze and of the things in view."""
        self._appeared_s = {thing: self._appeared_s.get(thing, t_s) for thing in things}
        for thing, bearing_deg in things.items():
            if abs(wrap_deg(bearing_deg - gaze_deg)) < MISSED_BEYOND_DEG:
                self._gazed_s[thing] = t_s
        return {
            thing
            for thing, appeared_s in self._appeared_s.items()
            if t_s - appeared_s >= IN_VIEW_S and t_s - self._gazed_s.get(thing, -math.inf) >= MISSED_AFTER_S
        }
