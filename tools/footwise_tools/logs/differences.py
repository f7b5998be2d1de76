"""Where a replay's cues differ from the logged ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from footwise.fieldlog.schema import Step
from footwise_tools.common.wording import clock, counted
from footwise_tools.logs.replay import Replayed
from footwise_tools.logs.words import cue_words, given_words

_given = attrgetter(
    "state",
    "cue",
    "reason",
    "cue_deg",
    "hazard_deg",
    "quiet",
    "words",
    "urgency",
    "steer_deg",
    "goal_deg",
    "route_s",
)


@dataclass(slots=True)
class Difference:
    start_s: float
    end_s: float
    logged: str
    replayed: str
    exact: bool


class CueComparison:
    def __init__(self) -> None:
        self.frame_count = self.rerun_count = self.same_count = 0
        self.differences: list[Difference] = []
        self.approximate: list[list[float]] = []  # starts and ends
        self.logged_cues: list[Step] = []
        self._nudged_count = 0
        self._largest_nudge_deg = 0.0
        self._last: Replayed | None = None

    def add(self, frame: Replayed) -> None:
        last, self._last = self._last, frame
        logged, rerun = frame.logged, frame.rerun
        self.frame_count += 1
        if last is None or _cue_identity(last.logged) != _cue_identity(logged):
            self.logged_cues.append(logged)
        if rerun is None:
            return
        self.rerun_count += 1
        if not rerun.exact:
            if last is None or last.rerun is None or last.rerun.exact:
                self.approximate.append([logged.t_s, logged.t_s])
            self.approximate[-1][1] = logged.t_s
        latest = self.differences[-1] if self.differences else None
        if _given(logged) == _given(rerun.step):
            self.same_count += 1
        elif (words := (_words(logged), _words(rerun.step)))[0] == words[1]:
            self._nudged_count += 1
            if logged.steer_deg is not None and rerun.step.steer_deg is not None:
                nudge_deg = abs(logged.steer_deg - rerun.step.steer_deg)
                self._largest_nudge_deg = max(self._largest_nudge_deg, nudge_deg)
        elif last and latest and (latest.end_s, latest.logged, latest.replayed) == (last.logged.t_s, *words):
            latest.end_s = logged.t_s
        else:
            self.differences.append(Difference(logged.t_s, logged.t_s, *words, rerun.exact))

    def lines(self, start_s: float) -> Iterator[str]:
        def between(first_s: float, last_s: float) -> str:
            return f"{clock(first_s - start_s, True)} to {clock(last_s - start_s, True)}"

        if not self.frame_count:
            yield "There are no frames to play."
            return
        if not self.rerun_count:
            yield f"No pictures, so these are the logged cues of {counted(self.frame_count, 'frame')}."
            for step in self.logged_cues:
                yield f"{clock(step.t_s - start_s, True)} {given_words(step)}"
            return
        if self.rerun_count < self.frame_count:
            yield f"Only {self.rerun_count} of {self.frame_count} frames have pictures to run again."
        for first_s, last_s in self.approximate:
            yield f"Approximate from {between(first_s, last_s)}: pictures are missing, or were kept as JPEGs."
        if self.same_count == self.rerun_count:
            yield f"The same cues in all {self.rerun_count} frames."
            return
        changed_count = self.rerun_count - self.same_count - self._nudged_count
        if changed_count:
            yield f"The cues differ in {changed_count} of {self.rerun_count} frames."
        else:
            yield f"The same kind of cue in all {self.rerun_count} frames."
        if self._nudged_count:
            yield (
                f"In {counted(self._nudged_count, 'frame')}, only the angle or the urgency differs: "
                f"the way to walk by up to {self._largest_nudge_deg:.1f} degrees."
            )
        for change in self.differences:
            caveat = "" if change.exact else " (approximate)"
            when = between(change.start_s, change.end_s)
            yield f"{when}: logged {change.logged}; now {change.replayed}{caveat}"


def _cue_identity(step: Step) -> tuple[object, ...]:
    return step.core, step.cue_serial, step.cue, step.reason, step.arm, (step.cue_deg or 0) > 0


def _words(step: Step) -> str:
    words = cue_words(step.cue, step.reason, step.cue_deg)
    return words if step.state in ("guiding", step.cue, step.reason) else f"{words} while {step.state}"
