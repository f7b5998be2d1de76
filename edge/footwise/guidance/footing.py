"""What the wearer's own line of walking says about the path that the scene has found."""

import math

from footwise.guidance.ways import COMFORT_M, RANGES_M, Ways

_OWN_LINE_DEG = (-4.0, 0.0, 4.0)
_STRAYS_FOR_M = 4.0  # off the path for less than this, the wearer is steered back to it
_USUAL_ROOM_M = 20.0  # the walk over which a wider path becomes the usual one
_SETTLING_M = 3.0
_ROOM_AT = int(RANGES_M.searchsorted(2.5))


class Footing:
    def __init__(self) -> None:
        self._on_path_at_m = (math.inf, math.inf)
        self._last_m: tuple[float, float] | None = None
        self._walked_m = 0.0
        self.is_on_path = False  # if not, what was found is some other surface, such as the road alongside
        self.usual_room_m = math.inf

    def update(self, ways: Ways, walk_deg: float) -> None:
        here_m = (ways.x_m, ways.z_m)
        step_m, self._last_m = math.dist(here_m, self._last_m or here_m), here_m
        lines = [ways.on_path[ways.index_of(walk_deg + aside_deg)].any() for aside_deg in _OWN_LINE_DEG]
        # Walking along its very edge does not show which side of that edge the wearer is on.
        if any(lines) if self.is_on_path else all(lines):
            self._on_path_at_m = here_m
            self._walked_m += step_m
            self._note_room(float(ways.room_m[ways.index_of(walk_deg), _ROOM_AT]), step_m)
        self.is_on_path = math.dist(here_m, self._on_path_at_m) < _STRAYS_FOR_M

    def _note_room(self, room_m: float, step_m: float) -> None:
        room_m = min(max(room_m, COMFORT_M), _SETTLING_M)
        if self._walked_m < _SETTLING_M:
            self.usual_room_m = room_m
        else:
            self.usual_room_m += (room_m - self.usual_room_m) * min(step_m / _USUAL_ROOM_M, 1.0)
