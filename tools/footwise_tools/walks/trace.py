"""What the aid said through one clip, as arrays with an item for each frame."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from footwise.pose import Pose
from footwise.records import Result

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ON_COURSE, STEER, STOP = "none", "steer", "stop"
_WARNINGS = (STOP, "edge", "notice")


@dataclass(frozen=True, slots=True)
class Trace:
    t_s: Floats
    cue: NDArray[np.str_]  # the values of CueKind
    reason: NDArray[np.str_]  # the values of Reason, or empty
    serial: NDArray[np.int64]
    direction_deg: Floats  # NaN where the cue has none
    steer_deg: Floats  # NaN unless guiding
    poses: Sequence[Pose]  # the aid's own guesses, where they were kept

    def always(self, cue: str) -> "Trace":
        """A baseline: one cue throughout the same frames."""
        count = len(self.t_s)
        return replace(self, cue=np.full(count, cue), reason=np.full(count, ""), serial=self.serial * 0)

    @property
    def durations_s(self) -> Floats:
        """Each frame's cue lasts until the next frame."""
        steps_s = np.diff(self.t_s)
        return np.append(steps_s, steps_s[-1] if len(steps_s) else 0.0)

    @property
    def is_warning(self) -> Flags:
        return np.isin(self.cue, _WARNINGS)

    def between(self, from_s: float, to_s: float) -> Flags:
        return (self.t_s >= from_s) & (self.t_s <= to_s)


class Tracer:
    """Keeps the little of each Result that is scored, so that a long walk fits in memory."""

    def __init__(self, keeps_poses: bool) -> None:
        self._numbers = array("d")  # four for each frame
        self._cues: list[str] = []
        self._reasons: list[str] = []
        self._poses: list[Pose] = []
        self._keeps_poses = keeps_poses

    def add(self, result: Result) -> None:
        cue = result.cue
        angles_deg = (math.nan if angle is None else angle for angle in (cue.direction_deg, result.steer_deg))
        self._numbers.extend((result.t_s, cue.serial, *angles_deg))
        self._cues.append(cue.kind.value)
        self._reasons.append(cue.reason.value if cue.reason else "")
        if self._keeps_poses:
            self._poses.append(result.motion.pose)

    def trace(self) -> Trace:
        t_s, serial, direction_deg, steer_deg = np.reshape(self._numbers, (-1, 4)).T
        cue, reason = np.array(self._cues, np.str_), np.array(self._reasons, np.str_)
        return Trace(t_s, cue, reason, serial.astype(np.int64), direction_deg, steer_deg, self._poses)
