"""The wearer's progress: where they are, which way they are going, and how fast."""

import math
from dataclasses import dataclass

from footwise.pose import Pose, wrap_deg
from footwise.records import Motion

_LEAST_PACE_MPS = 1.0  # someone slow or standing may step out at any moment
_COURSE_OVER_M = 4.0
_FACING_S = 0.4  # standing, the body is taken to follow the head with this lag
_SIDEWAYS_DEG = 55.0  # with no ground measured, travel further aside is more often a turn misread
_TURNED_AWAY_DEG = 50.0  # at a stop, a smaller turn of the head is only listening


@dataclass(frozen=True, slots=True)
class Walk:
    t_s: float
    pose: Pose
    bearing_deg: float  # the way they walk or, standing, the way they face
    speed_mps: float = 0.0
    walked_m: float = 0.0
    since_setting_off_m: float = 0.0  # from rest, or from when the ground was found
    since_stop_m: float = math.inf
    held_s: float = 0.0  # standing at a stop
    stopped_at_mps: float = 0.0  # kept during a stop, so that halting does not put its cause out of range
    course_deg: float = 0.0  # the bearing over the last few metres
    usual_mps: float = 0.0  # the speed over them, which someone who has slowed may take up again

    @property
    def is_walking(self) -> bool:
        return self.speed_mps > 0

    @property
    def pace_mps(self) -> float:
        """The speed that times to contact assume."""
        return max(self.speed_mps, self.usual_mps, self.stopped_at_mps, _LEAST_PACE_MPS)

    def after(self, motion: Motion, is_stopped: bool) -> "Walk":
        """Head is not body: only someone standing is taken to face where they look."""
        pose, elapsed_s = motion.pose, motion.t_s - self.t_s
        looks_deg = wrap_deg(pose.yaw_deg - self.bearing_deg)
        heading_deg = motion.heading_deg
        if heading_deg is not None and (motion.ground_measured or abs(heading_deg) < _SIDEWAYS_DEG):
            bearing_deg = pose.yaw_deg + heading_deg
        elif is_stopped and abs(looks_deg) < _TURNED_AWAY_DEG:
            bearing_deg = self.bearing_deg
        else:
            bearing_deg = self.bearing_deg - math.expm1(-elapsed_s / _FACING_S) * looks_deg
        speed_mps = motion.speed_mps or 0.0
        step_m = speed_mps * elapsed_s
        share = min(step_m / _COURSE_OVER_M, 1)
        return Walk(
            motion.t_s,
            pose,
            bearing_deg,
            speed_mps,
            self.walked_m + step_m,
            self.since_setting_off_m + step_m if speed_mps and motion.ground_measured else 0.0,
            0.0 if is_stopped else self.since_stop_m + step_m,
            self.held_s + elapsed_s if is_stopped and not speed_mps else 0.0,
            (self.stopped_at_mps or self.pace_mps) if is_stopped else 0.0,
            self.course_deg + wrap_deg(bearing_deg - self.course_deg) * share,
            self.usual_mps + (speed_mps - self.usual_mps) * share,
        )
