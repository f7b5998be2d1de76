"""Running the aid over every clip, on several cores, and gathering the figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import joblib

from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.errors import DataError
from footwise.settings import Settings
from footwise.vision.model import load_model
from footwise_tools.progress import progress
from footwise_tools.walks.clips import Clip
from footwise_tools.walks.scores import Scores, score
from footwise_tools.walks.trace import ON_COURSE, STOP, Trace

_MAX_JOBS = 8
_model = cache(load_model)


@dataclass(frozen=True, slots=True)
class Findings:
    clip_count: int
    time_s: float
    aid: Scores
    always_on_course: Scores
    always_stop: Scores
    clips: dict[str, Scores]


def evaluate_walks(
    clips: Sequence[Clip], settings: Settings, model: Path | None, jobs: int | None
) -> Findings:
    parallel = joblib.Parallel(
        min(jobs or min(joblib.cpu_count(), _MAX_JOBS), len(clips)), return_as="generator", batch_size=1
    )
    traces = parallel(joblib.delayed(_trace)(clip, settings, model) for clip in clips)
    runs = list(zip(clips, progress(traces, "Walks", len(clips)), strict=True))
    return Findings(
        len(runs),
        sum(float(trace.durations_s.sum()) for _, trace in runs),
        score(runs),
        score([(clip, trace.always(ON_COURSE)) for clip, trace in runs]),
        score([(clip, trace.always(STOP)) for clip, trace in runs]),
        {str(clip.path): score([(clip, trace)]) for clip, trace in runs},
    )


def _trace(clip: Clip, settings: Settings, model: Path | None) -> Trace:
    with open_source(clip.path, settings.camera) as source:
        core = Core(source.camera, settings, _model(model))
        trace = Trace.of(core.step(frame) for frame in source)
    if late := [span for span in clip.spans if span.from_s > trace.t_s[-1]]:
        raise DataError(f"{clip.path} ends before its span from {late[0].from_s:g} s; correct the table.")
    return trace
