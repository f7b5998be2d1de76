"""Which frames carry the work that runs at the scene rate."""

import math
from collections import deque
from enum import Enum, auto

from footwise.pose import Pose, wrap_deg
from footwise.records import Frame, Motion

# The ground does not change for someone standing, so it is read again only after this long or this turn.
_STANDING_GAP_S = 0.52
_STANDING_TURN_DEG = 8.0
_STILL_AFTER_S = 1.0
_JITTER = 0.15  # of a job; a frame this late takes on no more


class Job(Enum):
    SCENE = auto()  # say what each pixel is
    SURVEY = auto()  # map what the scene showed, and place the corners in depth
    PLAN = auto()  # map what parallax showed, and search the map for a corridor


class Schedule:
    """Spreads each interval's jobs over its frames, so that no frame is late."""

    def __init__(self) -> None:
        self._last_s = self._due_s = self._read_s = self._moved_s = -math.inf
        self._read_pose = Pose(0, 0, 0, 0, 0)
        self._owed: deque[Job] = deque()
        self._share = len(Job)
        self._has_waited = False
        self._interval_s = 0.0

    def begin(self, frame: Frame) -> bool:
        """Call first, on every frame. Returns whether a survey is next."""
        t_s, interval_s = frame.t_s, frame.scene_interval_s
        period_s, self._last_s, self._interval_s = t_s - self._last_s, t_s, interval_s
        if t_s + period_s / 2 >= self._due_s:
            # Counting from when it was due holds the mean rate at any frame rate.
            self._due_s = (max(self._due_s, t_s - interval_s / 2) if period_s < 1 else t_s) + interval_s
            self._owed.extend(Job)
        frames = interval_s / min(period_s, interval_s)
        share = max(math.ceil(len(Job) / frames - _JITTER), 1) if frames > 2 - _JITTER else len(Job)
        if period_s == math.inf:  # the first frame has nothing to survey against
            share = 1
        self._share = min(share + (len(self._owed) > len(Job)), len(self._owed))
        return Job.SURVEY in list(self._owed)[: self._share]

    def jobs(self, motion: Motion, was_hard: bool = False) -> list[Job]:
        """This frame's jobs. A frame that `was_hard` to track leaves its one job to the next, once."""
        if self._moved_s == -math.inf or motion.speed_mps != 0:
            self._moved_s = motion.t_s
        self._has_waited = was_hard and self._share == 1 and not self._has_waited
        if self._has_waited:
            return []
        jobs = [self._owed.popleft() for _ in range(self._share)]
        if Job.SCENE in jobs:
            if self._can_rest(motion.t_s, motion.pose):
                jobs.remove(Job.SCENE)
            else:
                self._read_s, self._read_pose = motion.t_s, motion.pose
        return jobs

    def _can_rest(self, t_s: float, pose: Pose) -> bool:
        then = self._read_pose
        turned_deg = math.hypot(wrap_deg(pose.yaw_deg - then.yaw_deg), pose.pitch_deg - then.pitch_deg)
        return (
            t_s - self._moved_s > _STILL_AFTER_S
            and t_s + self._interval_s - self._read_s < _STANDING_GAP_S
            and turned_deg < _STANDING_TURN_DEG
        )
