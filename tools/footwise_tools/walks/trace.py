"""What the aid said through one clip, as arrays with an item for each frame."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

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

    @classmethod
    def of(cls, results: Iterable[Result]) -> "Trace":
        cues = [(result.t_s, result.cue) for result in results]
        return cls(
            np.array([t_s for t_s, _ in cues]),
            np.array([cue.kind.value for _, cue in cues]),
            np.array([cue.reason.value if cue.reason else "" for _, cue in cues]),
            np.array([cue.serial for _, cue in cues]),
            np.array([cue.direction_deg for _, cue in cues], np.float64),
        )

    def always(self, cue: str) -> "Trace":
        """A baseline: one cue throughout the same frames."""
        count = len(self.t_s)
        constant = np.full(count, cue), np.full(count, ""), np.zeros(count, np.int64), np.full(count, np.nan)
        return replace(self, **dict(zip(("cue", "reason", "serial", "direction_deg"), constant, strict=True)))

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
