"""Which frames carry the work that runs at the scene rate."""

import math

from footwise.records import Frame, Motion

_STANDING_SLOWDOWN = 4  # the ground does not change for someone standing still; surveys keep their rate
_STILL_HEAD_DPS = 6.0
_STILL_AFTER_S = 1.0


class Schedule:
    """Puts the scene pass, and then the survey and plan, on different frames where the frame rate allows."""

    def __init__(self) -> None:
        self._last_s = self._due_s = self._read_s = self._moved_s = -math.inf
        self._owes_survey = False

    def next(self, frame: Frame, motion: Motion) -> tuple[bool, bool]:
        """Whether this frame reads a scene, and whether it surveys and plans."""
        t_s, interval_s = frame.t_s, frame.scene_interval_s
        period_s, self._last_s = t_s - self._last_s, t_s
        if self._moved_s == -math.inf or not _is_still(motion):
            self._moved_s = t_s
        surveys, self._owes_survey = self._owes_survey, False
        if t_s + period_s / 2 < self._due_s:
            return False, surveys

        # Counting from when it was due holds the mean rate at any frame rate.
        self._due_s = (
            max(self._due_s, t_s - interval_s / 2) + interval_s if period_s < 1 else t_s + interval_s
        )
        rests = t_s - self._moved_s > _STILL_AFTER_S
        reads = not rests or t_s - self._read_s > (_STANDING_SLOWDOWN - 0.5) * interval_s
        if reads:
            self._read_s = t_s
        self._owes_survey = period_s < interval_s / 2 + 0.005
        return reads, surveys or not self._owes_survey


def _is_still(motion: Motion) -> bool:
    if motion.yaw_dps is None or motion.pitch_dps is None or motion.speed_mps != 0:
        return False
    return math.hypot(motion.yaw_dps, motion.pitch_dps) < _STILL_HEAD_DPS
