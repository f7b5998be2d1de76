"""Running every trial of every clip, on several cores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import joblib

from footwise.camera import Camera
from footwise.capture.limits import LONGEST_FRAME_S
from footwise.capture.sources import open_source
from footwise.cues import Mode
from footwise.errors import DataError, SourceError
from footwise.guidance.risk import RiskModel
from footwise.settings import Settings, with_hfov
from footwise.vision.model import load_model
from footwise_tools.common.progress import progress
from footwise_tools.common.task_cache import code_digest, default_cache, stamp_of
from footwise_tools.common.wording import clock, length
from footwise_tools.common.workers import in_parallel
from footwise_tools.trying.walks import choices, survey
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.drawn import drawn_trials
from footwise_tools.trying.walks.gimbal import HEADS, STILL, gimbal_trials
from footwise_tools.trying.walks.plain_rule import plain_cue
from footwise_tools.trying.walks.reencoding import reencoded
from footwise_tools.trying.walks.review import Pictures, Review, Reviewer
from footwise_tools.trying.walks.survey.trail import Trail, find_trails
from footwise_tools.trying.walks.trace import Trace, Tracer
from footwise_tools.trying.walks.trials import Trial, WideWearer, run_trials

AS_FILMED, PLAIN_RULE, REENCODED_RULE = "as filmed", "plain rule", "plain rule, re-encoded"
_OVERRUN_S = 1.5  # a span's times are judged by eye, so it may end this long after its video


@dataclass(frozen=True, slots=True)
class RunPlan:
    settings: Settings
    model: Path | None = None
    tests: frozenset[str] = frozenset()
    jobs: int | None = None
    cache: Path | None = None
    review: Pictures | None = None  # None makes no review
    route: Path | None = None  # to follow
    risk: bytes | None = None  # a risk model in place of the shipped one

    def risk_model(self) -> RiskModel | None:
        return RiskModel(self.risk) if self.risk else None


@dataclass(frozen=True, slots=True)
class ClipOutcome:
    clip: Clip
    trails: list[Trail]
    traces: dict[Trial, Trace]
    review: Review | None = None

    def trace(self, name: str = AS_FILMED) -> Trace:
        return next(trace for trial, trace in self.traces.items() if trial.name == name)


def reviews_of(outcomes: Sequence[ClipOutcome]) -> list[tuple[Clip, Trace, Review]]:
    return [(one.clip, one.trace(), one.review) for one in outcomes if one.review]


def run_clips(
    clips: Sequence[Clip], plan: RunPlan, leave_out: Callable[[Clip, SourceError], None] | None = None
) -> list[ClipOutcome]:
    """With `leave_out`, a video that cannot be read costs only itself, unless none can."""
    load_model(plan.model)  # a bad model is refused before any worker starts
    if len(clips) == 1:
        return [_run_clip(clips[0], plan, is_alone=True)]
    tasks = [(clip, plan) for clip in clips]
    if leave_out is None:
        return in_parallel("Clips", _run_clip, tasks, plan.jobs)
    tried = in_parallel("Clips", _try_clip, tasks, plan.jobs)
    if not (outcomes := [one for one in tried if isinstance(one, ClipOutcome)]):
        raise SourceError(f"{tried[0]} No other video can be read either.")
    for clip, one in zip(clips, tried, strict=True):
        if isinstance(one, SourceError):
            leave_out(clip, one)
    return outcomes


def _try_clip(clip: Clip, plan: RunPlan) -> ClipOutcome | SourceError:
    try:
        return _run_clip(clip, plan)
    except SourceError as error:
        return error


def _run_clip(clip: Clip, plan: RunPlan, is_alone: bool = False) -> ClipOutcome:
    """A clip that `is_alone` has a spare core, and the progress line, to itself."""
    cv2.setNumThreads(1)
    with open_source(clip.path, with_hfov(plan.settings, clip.hfov_deg).camera) as source:
        true_camera, fps, frame_count = source.camera, source.fps, source.frame_count
    if frame_count:  # only an estimate, but it finds minutes taken for hours before a long wait
        _refuse_late_spans(clip, (frame_count - 1) / fps, slack=2.0)
    kinds = [kind for kind in choices.DRAWN if kind in plan.tests]
    trails = trails_of(clip, true_camera, plan) if kinds or choices.HINDSIGHT in plan.tests else []
    wanted = plan.tests | ({STILL} if plan.tests & HEADS.keys() else set())
    trials = [Trial(AS_FILMED), *(drawn_trials(clip, trails, kinds) if kinds else ())]
    others = WideWearer(choices.NEAR), Trial(choices.HAZARDS_ONLY, mode=Mode.HAZARDS)
    trials += [trial for trial in (*gimbal_trials(true_camera, fps), *others) if trial.name in wanted]

    tracers = {trial: Tracer(keeps_poses=trial.name in HEADS) for trial in trials}
    rule, reviewer = Tracer(), None
    if plan.review:
        reviewer = Reviewer(clip, true_camera, plan.settings.wearer.camera_height_m, plan.review)
    risk = plan.risk_model()
    frames = run_trials(clip.path, trials, plan.settings, load_model(plan.model), is_alone, plan.route, risk)
    if is_alone:
        frames = iter(progress(frames, "Frames", None if plan.tests else frame_count))
    for trial, picture, camera, result in frames:
        tracers[trial].add(result)
        if trial.name == AS_FILMED:
            rule.add(replace(result, cue=plain_cue(result, camera, plan.settings.wearer.width_m)))
            if reviewer:
                reviewer.add(picture, result, camera)
    traces = {trial: tracer.trace() for trial, tracer in tracers.items()}
    _refuse_gaps(clip, traces[trials[0]])
    _refuse_late_spans(clip, float(traces[trials[0]].t_s[-1]))
    traces[Trial(PLAIN_RULE)] = replace(rule.trace(), sounds=None)
    if choices.REENCODE in plan.tests:
        with reencoded(clip.path) as copy:
            again = _run_clip(replace(clip, path=copy), replace(plan, tests=frozenset(), review=None))
        traces[Trial(choices.REENCODE)] = again.trace()
        traces[Trial(REENCODED_RULE)] = again.trace(PLAIN_RULE)
    return ClipOutcome(clip, trails, traces, reviewer.finish() if reviewer else None)


def _refuse_gaps(clip: Clip, trace: Trace) -> None:
    """The cue before a gap would be scored as if it had lasted all through it."""
    frame = trace.durations_s.argmax()
    if (gap_s := float(trace.durations_s[frame])) > LONGEST_FRAME_S:
        at = clock(float(trace.t_s[frame]), tenths=True)
        raise SourceError(f"{clip.path} has a gap of {length(gap_s)} after {at}; cut it in two there.")


def _refuse_late_spans(clip: Clip, end_s: float, slack: float = 1.0) -> None:
    last_s = end_s * slack
    if late := [span for span in clip.spans if span.from_s > last_s or span.to_s > last_s + _OVERRUN_S]:
        raise DataError(
            f"{clip.path} lasts {end_s:.1f} s, but its table has a span from {late[0].from_s:g} to "
            f"{late[0].to_s:g}; give seconds from the video's start."
        )


def trails_of(clip: Clip, camera: Camera, plan: RunPlan) -> list[Trail]:
    """They are kept, since they depend on the clip and the survey's own code but not on the aid."""
    version = stamp_of(clip.path), code_digest(survey)
    memory = joblib.Memory((plan.cache or default_cache()) / "footwise-trails", verbose=0)
    height_m = plan.settings.wearer.camera_height_m
    trails: list[Trail] = memory.cache(_survey)(clip.path.resolve(), camera, height_m, version)
    return trails


def _survey(path: Path, camera: Camera, height_m: float, _version: object) -> list[Trail]:
    with open_source(path) as source:
        return list(find_trails(source.pictures(), camera, height_m))
