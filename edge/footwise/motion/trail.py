"""Where the wearer has just been, and from that their direction and speed."""

import math
from collections import deque

from footwise.pose import wrap_deg

STRIDE_S = 1.1  # the head sways once from side to side in this time, so the sway cancels over it
_SPEED_OVER_S = 0.5  # one step
_SWAY_M = 0.08  # from one side to the other
_LEAD = 2.5
_WALKING_MPS = 0.25
_STANDING_MPS = 0.15
_MIN_TRAVEL_M = 0.2  # less than this could be someone shifting their weight


class RecentPlaces:
    def __init__(self) -> None:
        self._places: deque[tuple[float, float, float]] = deque()  # time, x, z
        self._recent: deque[tuple[float, float, float]] = deque()
        self.speed_mps: float | None = None
        self.bearing_deg: float | None = None

    def add(self, t_s: float, x_m: float, z_m: float) -> None:
        for places, span_s in ((self._places, STRIDE_S), (self._recent, _SPEED_OVER_S)):
            places.append((t_s, x_m, z_m))
            while len(places) > 2 and t_s - places[1][0] >= span_s - 1e-3:
                places.popleft()
        then_s, then_x_m, then_z_m = self._recent[0]
        if t_s - then_s < _SPEED_OVER_S / 2:
            return
        speed_mps = math.hypot(x_m - then_x_m, z_m - then_z_m) / (t_s - then_s)
        right_m, ahead_m = x_m - self._places[0][1], z_m - self._places[0][2]
        if self.speed_mps:
            walking = speed_mps > _STANDING_MPS
        else:
            walking = speed_mps > _WALKING_MPS and math.hypot(right_m, ahead_m) > _MIN_TRAVEL_M
        self.speed_mps = speed_mps if walking else 0.0
        self.bearing_deg = None
        if walking:
            # What sway cannot explain of the gap between the two bearings is a turn, which goes on.
            step_deg = math.degrees(math.atan2(x_m - then_x_m, z_m - then_z_m))
            sway_deg = math.degrees(math.atan2(_SWAY_M, speed_mps * (t_s - then_s)))
            lag_deg = wrap_deg(math.degrees(math.atan2(right_m, ahead_m)) - step_deg)
            turning_deg = lag_deg - min(max(lag_deg, -sway_deg), sway_deg)
            _, last_x_m, last_z_m = self._recent[len(self._recent) // 2]
            latest_deg = wrap_deg(math.degrees(math.atan2(x_m - last_x_m, z_m - last_z_m)) - step_deg)
            # It is taken no further than the last half step has shown.
            least_deg, most_deg = min(latest_deg, -sway_deg), max(latest_deg, sway_deg)
            self.bearing_deg = step_deg + min(max(lag_deg - _LEAD * turning_deg, least_deg), most_deg)
