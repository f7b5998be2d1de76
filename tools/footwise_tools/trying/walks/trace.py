"""What the aid said through one clip, as arrays with an item for each frame."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from footwise.cues import Cue
from footwise.output.pulses import Pulser
from footwise.output.signals import AHEAD_DEG
from footwise.output.spatial import sounding_s
from footwise.pose import Pose
from footwise.records import Result
from footwise_tools.logs.report.cue_list import CueSpell
from footwise_tools.logs.words import cue_words

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

ON_COURSE, NEUTRAL, STEER, STOP, UNSURE = "none", "neutral", "steer", "stop", "unsure"
_WARNINGS = (STOP, "edge", "notice")


@dataclass(frozen=True)
class Trace:
    t_s: Floats
    cue: NDArray[np.str_]  # the values of CueKind
    reason: NDArray[np.str_]  # the values of Reason, or empty
    serial: NDArray[np.int64]
    direction_deg: Floats  # NaN where the cue has none
    steer_deg: Floats  # NaN unless guiding
    poses: Sequence[Pose]  # the aid's own guesses, where they were kept
    sounds: Floats | None = None  # how many began in each frame, ticks included; None for a baseline

    def always(self, cue: str) -> "Trace":
        """A baseline: one cue throughout the same frames."""
        cues, reasons = np.full(len(self.t_s), cue), np.full(len(self.t_s), "")
        return replace(self, cue=cues, reason=reasons, serial=self.serial * 0, sounds=None)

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

    def spells(self, frames: Flags) -> list[CueSpell]:
        """What was said in these frames, which follow one another. Each cue has its whole time."""
        if not frames.any():
            return []
        starts, edges_s = self._spell_starts, self._edges_s
        first, last = np.searchsorted(starts, np.flatnonzero(frames)[[0, -1]], side="right") - 1
        spells = []
        for start, end in pairwise(starts[first : last + 2].tolist()):
            direction_deg = None if math.isnan(angle := self.direction_deg[start]) else float(angle)
            words = cue_words(str(self.cue[start]), str(self.reason[start]) or None, direction_deg)
            spells.append(CueSpell(float(edges_s[start]), float(edges_s[end]), words))
        return spells

    def stretches(self, frames: Flags) -> Floats:
        """N x 2 starts and ends of the runs of these frames."""
        return self._edges_s[np.flatnonzero(np.diff(frames, prepend=False, append=False))].reshape(-1, 2)

    @cached_property
    def _edges_s(self) -> Floats:
        return np.append(self.t_s, self.t_s[-1] + self.durations_s[-1])

    @cached_property
    def _spell_starts(self) -> NDArray[np.intp]:
        """The frames at which the words for the cue change, and then the number of frames."""
        side = np.nan_to_num(np.sign(self.direction_deg) * (np.abs(self.direction_deg) > AHEAD_DEG), nan=2)
        changes = np.any(
            [facet[1:] != facet[:-1] for facet in (self.cue, self.reason, self.serial, side)], axis=0
        )
        return np.flatnonzero(np.r_[True, changes, True])


class Tracer:
    """Keeps the little of each Result that is scored, so that a long walk fits in memory."""

    def __init__(self, keeps_poses: bool = False) -> None:
        self._numbers = array("d")  # four for each frame
        self._cues: list[str] = []
        self._reasons: list[str] = []
        self._poses: list[Pose] = []
        self._keeps_poses = keeps_poses
        self._pulser = Pulser(sounding_s)
        self._sounds = array("d")
        self._t_s = -math.inf

    def add(self, result: Result) -> None:
        cue = result.cue
        self._play(cue)
        angles_deg = (math.nan if angle is None else angle for angle in (cue.direction_deg, result.steer_deg))
        self._numbers.extend((result.t_s, cue.serial, *angles_deg))
        self._cues.append(cue.kind.value)
        self._reasons.append(cue.reason.value if cue.reason else "")
        if self._keeps_poses:
            self._poses.append(result.motion.pose)

    def trace(self) -> Trace:
        t_s, serial, direction_deg, steer_deg = np.reshape(self._numbers, (-1, 4)).T
        cue, reason = np.array(self._cues, np.str_), np.array(self._reasons, np.str_)
        serials, sounds = serial.astype(np.int64), np.array(self._sounds)
        return Trace(t_s, cue, reason, serials, direction_deg, steer_deg, self._poses, sounds)

    def _play(self, cue: Cue) -> None:
        """A sound may fall due between two frames, so the last cue is played out before this one begins."""
        while (due_s := max(self._pulser.next_s(), self._t_s)) < cue.t_s and self._pulser.take(due_s):
            self._sounds[-1] += 1
        self._pulser.offer(cue)
        self._sounds.append(self._pulser.take(cue.t_s) is not None)
        self._t_s = cue.t_s
