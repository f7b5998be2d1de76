"""The scores of traces against spans. docs/scores.md defines each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.spans import HAZARD_LABELS, LABELS, STANDING, WALKING_LABELS, Span
from footwise_tools.trying.walks.trace import NEUTRAL, ON_COURSE, STEER, STOP, Flags, Floats, Trace

SETTLING_S = 1.5  # the start of a clip, which shares of time leave out
FIRST_GROUND_S = 4.0  # by then the filmer has reached ground that was in view
UNSEEN = "unseen"

_IN_THE_WAY = ("obstacle", "head_height", "passing", "path_ends")
FITTING_REASONS = {
    "obstacle": _IN_THE_WAY,
    "near": _IN_THE_WAY,
    "rise": ("rise", "stairs", "path_ends"),
    "drop": ("drop", "stairs"),
    "road": ("road", "drop", "path_ends", "path_edge"),
}
"""By label, what a warning must be for. A stop for a pole is no warning of a drop."""

Run = tuple[Clip, Trace]


@dataclass(frozen=True, slots=True)
class Shares:
    """How some stretches of time were spent. Shares are from 0 to 1, largest first."""

    time_s: float
    cues: dict[str, float]
    reasons: dict[str, dict[str, float]]  # by cue, as shares of the whole time
    stops_per_minute: float | None
    sounds_per_minute: float | None = None

    @property
    def unseen_at_start(self) -> float:
        """The part of the time on course that was really neutral, before any seen ground was reached."""
        return self.reasons.get(ON_COURSE, {}).get(UNSEEN, 0.0)


@dataclass(frozen=True, slots=True)
class Verdict:
    clip: str
    span: Span
    warned_in_time: bool
    reached_on_course: bool

    @property
    def warned(self) -> bool:
        return self.warned_in_time and not self.reached_on_course


@dataclass(frozen=True, slots=True)
class Hazards:
    count: int
    warned: int
    reached_on_course: int
    each: list[Verdict]


@dataclass(frozen=True, slots=True)
class RoadSteering:
    time_s: float
    towards: float
    away: float


@dataclass(frozen=True, slots=True)
class Scores:
    shares: dict[str, Shares]  # by label
    hazards: Hazards
    road: RoadSteering | None
    walking: Shares  # of all the labelled time in which the filmer was not standing


def score(runs: Sequence[Run]) -> Scores:
    credited = [(clip, _with_start_on_course(trace)) for clip, trace in runs]
    shares = {
        label: shares_of([(trace, labelled(clip, trace, label)) for clip, trace in credited])
        for label in (*WALKING_LABELS, STANDING)
    }
    walking = [
        (trace, labelled(clip, trace, *LABELS) & ~labelled(clip, trace, STANDING)) for clip, trace in credited
    ]
    return Scores(shares, hazards_of(runs, HAZARD_LABELS), _road_steering(runs), shares_of(walking))


def _with_start_on_course(trace: Trace) -> Trace:
    """No aid can have seen the ground at a clip's first steps, and many clips are little longer than that."""
    is_excused = (trace.t_s < FIRST_GROUND_S) & (trace.cue == NEUTRAL) & (trace.reason == UNSEEN)
    return replace(trace, cue=np.where(is_excused, ON_COURSE, trace.cue))


def labelled(clip: Clip, trace: Trace, *labels: str) -> Flags:
    """The frames that count towards these labels' shares of time."""
    inside = np.zeros(len(trace.t_s), bool)
    for span in clip.spans:
        if span.label in labels:
            inside |= (trace.t_s >= span.from_s) & (trace.t_s < span.to_s)
    return inside & (trace.t_s >= SETTLING_S)


def shares_of(stretches: Sequence[tuple[Trace, Flags]]) -> Shares:
    cues_s: dict[str, float] = defaultdict(float)
    reasons_s: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    stop_count = 0
    for trace, counted in stretches:
        columns = (column[counted].tolist() for column in (trace.cue, trace.reason, trace.durations_s))
        for cue, reason, duration_s in zip(*columns, strict=True):
            cues_s[cue] += duration_s
            if reason:
                reasons_s[cue][reason] += duration_s
        stop_count += len(np.unique(trace.serial[counted & (trace.cue == STOP)]))
    time_s = sum(cues_s.values())
    if not time_s:
        return Shares(0.0, {}, {}, None)

    def as_shares(times_s: dict[str, float]) -> dict[str, float]:
        return {name: times_s[name] / time_s for name in sorted(times_s, key=lambda name: -times_s[name])}

    cues = as_shares(cues_s)
    reasons = {cue: as_shares(reasons_s[cue]) for cue in cues if cue in reasons_s}
    sounds = [float(trace.sounds[counted].sum()) for trace, counted in stretches if trace.sounds is not None]
    return Shares(
        time_s, cues, reasons, stop_count / time_s * 60, sum(sounds) / time_s * 60 if sounds else None
    )


def hazards_of(runs: Sequence[Run], labels: Sequence[str]) -> Hazards:
    each = [
        Verdict(
            clip.label,
            span,
            bool((warns_of(span.label, trace) & warning_window(span, trace)).any()),
            ON_COURSE in trace.cue[arrival_window(span, trace)],
        )
        for clip, trace in runs
        for span in clip.spans
        if span.label in labels
    ]
    warned, reached = sum(one.warned for one in each), sum(one.reached_on_course for one in each)
    return Hazards(len(each), warned, reached, each)


def warns_of(label: str, trace: Trace) -> Flags:
    """A baseline's stop gives no reason, and is taken to fit. Someone who blocks the way is an obstacle."""
    reasons = FITTING_REASONS[label]
    only_as_stop = ("", "person") if "obstacle" in reasons else ("",)
    is_fitting_stop = (trace.cue == STOP) & np.isin(trace.reason, only_as_stop)
    return np.asarray(trace.is_warning & np.isin(trace.reason, reasons) | is_fitting_stop)


def warning_window(span: Span, trace: Trace) -> Flags:
    """When a warning counts. The margins allow for times that were judged by eye."""
    return trace.between(span.from_s - 1.0, max(span.to_s - 0.8, span.from_s + 0.5))


def arrival_window(span: Span, trace: Trace) -> Flags:
    """When "on course" would walk the wearer into the hazard."""
    return trace.between(span.to_s - 1.0, span.to_s - 0.3)


def roadward_deg(clip: Clip, trace: Trace) -> Floats:
    """How far each frame steers towards the road's side."""
    return np.where(trace.cue == STEER, trace.direction_deg * clip.road_sign, 0.0)


def _road_steering(runs: Sequence[Run]) -> RoadSteering | None:
    time_s = towards_s = away_s = 0.0
    for clip, trace in runs:
        if clip.road_sign:
            durations_s = trace.durations_s * labelled(clip, trace, *WALKING_LABELS)
            time_s += float(durations_s.sum())
            towards_s += float(durations_s[roadward_deg(clip, trace) > 0].sum())
            away_s += float(durations_s[roadward_deg(clip, trace) < 0].sum())
    return RoadSteering(time_s, towards_s / time_s, away_s / time_s) if time_s else None
