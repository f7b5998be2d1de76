"""How often the scene is read. Frames are never queued, so a slow board loses scene rate, not freshness."""

BUSY, EASY = 0.8, 0.55
"""Shares of a frame's time. Above the first the scene rate falls, and below the second it returns."""
STEP = 1.25
LONGEST_INTERVAL_S = 0.3
HOT_SLOWDOWN = 2.0
REVIEW_S = 1.0


class Pace:
    def __init__(self, scene_rate_hz: float, fps: float) -> None:
        self._usual_s = self._interval_s = 1 / scene_rate_hz
        self._longest_s = max(LONGEST_INTERVAL_S, self._usual_s)
        self._fps = fps
        self._works_s: list[float] = []

    @property
    def slowed(self) -> bool:
        return self._interval_s > self._usual_s

    def scene_interval_s(self, hot: bool) -> float:
        return min(max(self._interval_s, self._usual_s * (HOT_SLOWDOWN if hot else 1)), self._longest_s)

    def worked(self, work_s: float) -> None:
        self._works_s.append(work_s)
        if max(len(self._works_s) / self._fps, sum(self._works_s)) < REVIEW_S:
            return
        load = sum(self._works_s) / len(self._works_s) * self._fps
        self._works_s.clear()
        if load > BUSY:
            self._interval_s = min(self._interval_s * STEP, self._longest_s)
        elif load < EASY:
            self._interval_s = max(self._interval_s / STEP, self._usual_s)
