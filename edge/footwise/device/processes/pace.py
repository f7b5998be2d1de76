"""How hard vision works. Frames are never queued, so a slow board loses scene rate, not freshness."""

import math

from footwise.records import Result

BUSY, EASY = 0.8, 0.55
"""Shares of a frame's time. Above the first the scene rate falls, and below the second it returns."""
STEP = 1.25
LONGEST_INTERVAL_S = 0.3
HOT_SLOWDOWN = 2.0
REVIEW_S = 1.0
RESTING_FPS = 15.0
"""Any fewer, and the start of a quick head turn could not be tracked."""
RESTING_AFTER_S = 1.0
RESTING_HEAD_DPS = 25.0


class Pace:
    def __init__(self, scene_rate_hz: float, fps: float) -> None:
        self.fps = self._full_fps = fps
        self._usual_s = self._interval_s = 1 / scene_rate_hz
        self._longest_s = max(LONGEST_INTERVAL_S, self._usual_s)
        self._work_s = self._allowed_s = 0.0
        self._stirred_s: float | None = None

    @property
    def slowed(self) -> bool:
        return self._interval_s > self._usual_s

    def scene_interval_s(self, hot: bool) -> float:
        return min(max(self._interval_s, self._usual_s * (HOT_SLOWDOWN if hot else 1)), self._longest_s)

    def worked(self, work_s: float) -> None:
        self._work_s += work_s
        self._allowed_s += 1 / self.fps
        if max(self._work_s, self._allowed_s) < REVIEW_S:
            return
        load, self._work_s, self._allowed_s = self._work_s / self._allowed_s, 0.0, 0.0
        if load > BUSY:
            self._interval_s = min(self._interval_s * STEP, self._longest_s)
        elif load < EASY:
            self._interval_s = max(self._interval_s / STEP, self._usual_s)

    def rest_if_standing(self, result: Result) -> None:
        """Fewer frames serve someone who stands still with no sound to place. The scene rate is kept."""
        motion = result.motion
        turn_dps = math.hypot(motion.yaw_dps or 0.0, motion.pitch_dps or 0.0)
        is_still = motion.speed_mps == 0 and motion.yaw_dps is not None and turn_dps < RESTING_HEAD_DPS
        if self._stirred_s is None or not is_still or result.cue.direction_deg is not None:
            self._stirred_s = result.t_s
        rests = result.t_s - self._stirred_s > RESTING_AFTER_S
        self.fps = min(RESTING_FPS, self._full_fps) if rests else self._full_fps
