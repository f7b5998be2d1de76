"""What the aid said through one clip, as arrays with an item for each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwise.cues import Cue
from footwise.pose import Pose

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ON_COURSE, STEER, STOP = "none", "steer", "stop"
_WARNINGS = (STOP, "edge", "notice")


class Said(NamedTuple):
    """The little of a Result that is scored, so that a long walk fits in memory."""

    t_s: float
    cue: Cue
    steer_deg: float | None
    pose: Pose


@dataclass(frozen=True, slots=True)
class Trace:
    t_s: Floats
    cue: NDArray[np.str_]  # the values of CueKind
    reason: NDArray[np.str_]  # the values of Reason, or empty
    serial: NDArray[np.int64]
    direction_deg: Floats  # NaN where the cue has none
    steer_deg: Floats  # NaN unless guiding
    poses: Sequence[Pose]  # the aid's own guesses

    @classmethod
    def of(cls, frames: Sequence[Said]) -> "Trace":
        cues = [said.cue for said in frames]
        return cls(
            np.array([said.t_s for said in frames]),
            np.array([cue.kind.value for cue in cues], np.str_),
            np.array([cue.reason.value if cue.reason else "" for cue in cues], np.str_),
            np.array([cue.serial for cue in cues], np.int64),
            np.array([cue.direction_deg for cue in cues], np.float64),
            np.array([said.steer_deg for said in frames], np.float64),
            [said.pose for said in frames],
        )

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
