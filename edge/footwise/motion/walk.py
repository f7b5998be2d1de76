"""The wearer's progress: where they are, which way they are going, and how fast."""

import math
from dataclasses import dataclass

from footwise.pose import Pose, wrap_deg
from footwise.records import Motion

_LEAST_PACE_MPS = 1.0  # someone slow or standing may step out at any moment
_USUAL_OVER_M = 4.0
_FACING_S = 0.4  # standing, the body is taken to follow the head with this lag
_SIDEWAYS_DEG = 55.0  # with no ground measured, travel further aside is more often a turn misread
_SLOWING_MPS2 = 0.6  # while the speed is unknown, a walker is taken to be coming to a halt


@dataclass(frozen=True, slots=True)
class Walk:
    t_s: float
    pose: Pose
    bearing_deg: float  # the way they walk or, standing, the way they face
    speed_mps: float = 0.0
    walked_m: float = 0.0
    standing_s: float = 0.0  # for how long they have been seen to stand
    usual_mps: float = 0.0  # over the last few metres; someone who has slowed may take it up again

    @property
    def is_walking(self) -> bool:
        return self.speed_mps > 0

    @property
    def pace_mps(self) -> float:
        """The speed that times to contact assume."""
        return max(self.speed_mps, self.usual_mps, _LEAST_PACE_MPS)

    def after(self, motion: Motion) -> "Walk":
        """Head is not body: only someone standing is taken to face where they look."""
        pose, elapsed_s = motion.pose, motion.t_s - self.t_s
        heading_deg, speed_mps = motion.heading_deg, motion.speed_mps
        if heading_deg is not None and (motion.ground_measured or abs(heading_deg) < _SIDEWAYS_DEG):
            bearing_deg = pose.yaw_deg + heading_deg
        else:
            looks_deg = wrap_deg(pose.yaw_deg - self.bearing_deg)
            bearing_deg = self.bearing_deg - math.expm1(-elapsed_s / _FACING_S) * looks_deg
        standing_s = self.standing_s + elapsed_s if speed_mps == 0 else 0.0
        if speed_mps is None:
            speed_mps = max(self.speed_mps - _SLOWING_MPS2 * elapsed_s, 0.0)
        step_m = speed_mps * elapsed_s
        usual_mps = self.usual_mps + (speed_mps - self.usual_mps) * min(step_m / _USUAL_OVER_M, 1)
        return Walk(motion.t_s, pose, bearing_deg, speed_mps, self.walked_m + step_m, standing_s, usual_mps)
