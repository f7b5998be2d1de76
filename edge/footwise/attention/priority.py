"""When the priority map is worked out again. It changes slowly, and no warning depends on it."""

import math

from footwise.cues import Reason
from footwise.pose import wrap_deg
from footwise.records import Motion, Scene

_MAX_AGE_S = 0.55  # a long fixation
_MAX_TURN_DEG = 2.0  # half a cell of the map


class PriorityRefresh:
    def __init__(self) -> None:
        self._made: Motion | None = None

    def reusable(self, last: Scene | None, motion: Motion) -> Scene | None:
        """The `last` scene, if its priority maps still fit the view. Call once for each scene pass."""
        made, now = self._made, motion.pose
        if last and made and last.problem is not Reason.BAD_FEATURES and made.epoch == motion.epoch:
            turned_deg = math.hypot(
                wrap_deg(now.yaw_deg - made.pose.yaw_deg), now.pitch_deg - made.pose.pitch_deg
            )
            if motion.t_s - made.t_s < _MAX_AGE_S and turned_deg < _MAX_TURN_DEG:
                return last
        self._made = motion
        return None
