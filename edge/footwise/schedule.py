"""Which frames carry the work that runs at the scene rate."""

import math

from footwise.pose import Pose, wrap_deg
from footwise.records import Frame, Motion

# The ground does not change for someone standing, so it is read again only after this long or this turn.
_STANDING_GAP_S = 0.52
_STANDING_TURN_DEG = 8.0
_STILL_AFTER_S = 1.0


class Schedule:
    """Puts the scene pass, and then the survey and plan, on different frames where the frame rate allows."""

    def __init__(self) -> None:
        self._last_s = self._due_s = self._read_s = self._moved_s = -math.inf
        self._read_pose = Pose(0, 0, 0, 0, 0)
        self._owes_survey = False

    def next(self, frame: Frame, motion: Motion) -> tuple[bool, bool]:
        """Whether this frame reads a scene, and whether it surveys and plans."""
        t_s, interval_s = frame.t_s, frame.scene_interval_s
        period_s, self._last_s = t_s - self._last_s, t_s
        if self._moved_s == -math.inf or motion.speed_mps != 0:
            self._moved_s = t_s
        surveys, self._owes_survey = self._owes_survey, False
        if t_s + period_s / 2 < self._due_s:
            return False, surveys

        # Counting from when it was due holds the mean rate at any frame rate.
        self._due_s = (
            max(self._due_s, t_s - interval_s / 2) + interval_s if period_s < 1 else t_s + interval_s
        )
        reads = not self._can_rest(t_s, interval_s, motion.pose)
        if reads:
            self._read_s, self._read_pose = t_s, motion.pose
        self._owes_survey = period_s < interval_s / 2 + 0.005
        return reads, surveys or not self._owes_survey

    def _can_rest(self, t_s: float, interval_s: float, pose: Pose) -> bool:
        then = self._read_pose
        turned_deg = math.hypot(wrap_deg(pose.yaw_deg - then.yaw_deg), pose.pitch_deg - then.pitch_deg)
        return (
            t_s - self._moved_s > _STILL_AFTER_S
            and t_s + interval_s - self._read_s < _STANDING_GAP_S
            and turned_deg < _STANDING_TURN_DEG
        )
