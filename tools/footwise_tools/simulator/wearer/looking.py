"""A simulated walker's own eyes, and which things they have missed. The aid never knows where they point."""

import math

from numpy.random import Generator

from footwise.pose import wrap_deg

# Between these two angles from the gaze, a thing counts as neither covered nor missed.
COVERED_WITHIN_DEG = 8.0
MISSED_BEYOND_DEG = 12.0
JUST_COVERED_S = 1.0
MISSED_AFTER_S = 2.0  # since the gaze was last near it
IN_VIEW_S = 0.5  # a thing that has only just appeared has not been missed yet

_FIXATION_S = (0.2, 0.8)
_EYE_IN_HEAD_SD_DEG = 7.7  # sideways, as measured on an indoor walk (Gaze-in-Wild)
_FIELD_RADIUS_DEG = 10.0  # with tunnel vision, only a thing this near the gaze can draw it
_DRAWN_SHARE = 0.5  # of the saccades that begin with a thing in that field


class Eyes:
    """Gaze holds its bearing as the head moves, then jumps to a glimpsed thing or near the head's axis."""

    def __init__(self, rng: Generator) -> None:
        self._rng, self._gaze_deg, self._saccade_s = rng, 0.0, -math.inf

    def gaze_deg(self, t_s: float, head_deg: float, things: dict[int | None, float]) -> float:
        """Call on every frame with the bearings of the head and of the things in view."""
        if t_s >= self._saccade_s:
            self._saccade_s = t_s + self._rng.uniform(*_FIXATION_S)
            glimpsed = [
                at for at in things.values() if abs(wrap_deg(at - self._gaze_deg)) < _FIELD_RADIUS_DEG
            ]
            is_drawn = glimpsed and self._rng.random() < _DRAWN_SHARE
            self._gaze_deg = glimpsed[0] if is_drawn else self._rng.normal(head_deg, _EYE_IN_HEAD_SD_DEG)
        return self._gaze_deg


class GazeHistory:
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
