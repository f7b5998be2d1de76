"""The worst moments of a run, and a picture of what the aid saw and said at each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2

from footwise.vision.model import load_model
from footwise_tools.overlay import cue_words, draw_result
from footwise_tools.report.page import image_uri
from footwise_tools.walks.clips import Clip
from footwise_tools.walks.drawn import encounters, times_in_view_s
from footwise_tools.walks.hindsight import foresee
from footwise_tools.walks.running import AS_FILMED, Outcome, Plan
from footwise_tools.walks.scores import arrival_window, hazards_of, labelled, roadward_deg, warning_window
from footwise_tools.walks.spans import HAZARD_LABELS, WALKING_LABELS
from footwise_tools.walks.trace import ON_COURSE, STOP, Flags
from footwise_tools.walks.trials import Trial, run_trials
from footwise_tools.wording import clock, length

_SHOWN_OF_EACH = 6
_MISSED, _MISSED_DRAWN = "Hazards missed", "Drawn hazards missed"
_ROADWARD, _STOPS, _UNSURE = "Longest steers towards a road", "Longest needless stops", "Longest unsure"


@dataclass(frozen=True, slots=True)
class Moment:
    heading: str
    badness: float  # compared only under one heading
    clip: Clip
    trial: Trial
    t_s: float
    words: str


@dataclass(frozen=True, slots=True)
class Shown:
    heading: str
    uri: str
    alt: str
    caption: str


def worst_moments(outcomes: Sequence[Outcome]) -> list[Moment]:
    """The gravest kind first. One bad clip cannot fill a heading until every other clip has had its turn."""
    found = sorted((one for outcome in outcomes for one in _moments(outcome)), key=lambda one: -one.badness)
    worst = []
    for heading in (_MISSED, _MISSED_DRAWN, _ROADWARD, _STOPS, _UNSURE):
        kind = [moment for moment in found if moment.heading == heading]
        firsts = {moment.clip.path: moment for moment in reversed(kind)}
        worst += sorted(kind, key=lambda moment: firsts[moment.clip.path] is not moment)[:_SHOWN_OF_EACH]
    return worst


def show(moment: Moment, plan: Plan) -> Shown:
    """The core is deterministic, so running the trial again gives the very frame that was scored."""
    frames = run_trials(moment.clip.path, [moment.trial], plan.settings, load_model(plan.model))
    _, view, camera, result = next(frame for frame in frames if frame[-1].t_s >= moment.t_s)
    jpeg = cv2.imencode(".jpg", draw_result(view, result, camera), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    where = f"{moment.clip.label} at {clock(moment.t_s, tenths=True)}"
    alt = f"The view in {where}. The aid says: {cue_words(result.cue)}."
    return Shown(moment.heading, image_uri(jpeg.tobytes(), "image/jpeg"), alt, f"{where}: {moment.words}")


def _moments(outcome: Outcome) -> Iterator[Moment]:
    clip, (filmed, trace) = outcome.clip, outcome.named(AS_FILMED)
    for verdict in hazards_of([(clip, trace)], HAZARD_LABELS).each:
        if not verdict.warned:
            span, reached = verdict.span, verdict.reached_on_course
            frames = (
                arrival_window(span, trace) & (trace.cue == ON_COURSE)
                if reached
                else warning_window(span, trace)
            )
            t_s = float(trace.t_s[frames].max(initial=0.0))
            words = f"{span.label}, {'reached on course' if reached else 'not warned in time'}. {span.note}"
            yield Moment(_MISSED, reached, clip, filmed, t_s, words)
    for trial, met in encounters(clip, outcome.traces).items():
        if not met.drawn.warned:
            badness = met.drawn.reached_on_course + (not met.drawn.warned_or_steered)
            t_s = float(times_in_view_s(trial.site)[-1])
            words = f"a drawn {met.kind}, {met.reach_s - t_s:.1f} s ahead, that was not warned in time."
            yield Moment(_MISSED_DRAWN, badness, clip, trial, t_s, words)

    walking = labelled(clip, trace, *WALKING_LABELS)
    if not clip.has_table:
        walking = foresee(outcome.trails, trace.t_s).went_straight
    for heading, frames in (
        (_ROADWARD, roadward_deg(clip, trace) > 0),
        (_STOPS, trace.cue == STOP),
        (_UNSURE, trace.cue == "unsure"),
    ):
        for stretch in _stretches(frames & walking):
            time_s = float(trace.durations_s[stretch].sum())
            words = f"it lasted {length(time_s)}, while the filmer walked on."
            yield Moment(heading, time_s, clip, filmed, float(trace.t_s[stretch[0]]), words)


def _stretches(flags: Flags) -> Iterator[list[int]]:
    return (list(frames) for flag, frames in groupby(range(len(flags)), flags.__getitem__) if flag)
