"""Pictures of the drawn hazards that the aid missed worst."""

from collections.abc import Sequence
from dataclasses import dataclass

from footwise.vision.model import load_model
from footwise_tools.common.workers import in_parallel
from footwise_tools.logs.report.cue_list import cue_lines
from footwise_tools.logs.report.events import EventCard
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.drawn import Drawn, Encounter, encounters, times_in_view_s
from footwise_tools.trying.walks.review_cards import MISSED
from footwise_tools.trying.walks.running import ClipOutcome, RunPlan
from footwise_tools.trying.walks.trace import Trace
from footwise_tools.trying.walks.trials import run_trials

_MOST_SHOWN = 6


@dataclass(frozen=True, slots=True)
class _Miss:
    clip: Clip
    trial: Drawn
    met: Encounter
    cues: list[str]


def drawn_miss_cards(outcomes: Sequence[ClipOutcome], plan: RunPlan) -> list[EventCard]:
    """One bad clip cannot fill the list until every other clip has had its turn."""
    misses = [
        _Miss(outcome.clip, trial, met, _cues(outcome.traces[trial], met))
        for outcome in outcomes
        for trial, met in encounters(outcome.clip, outcome.traces).items()
        if not met.drawn.warned
    ]
    misses.sort(key=lambda miss: miss.met.drawn.warned_or_steered - miss.met.drawn.reached_on_course)
    firsts = {miss.clip.path: miss for miss in reversed(misses)}
    misses.sort(key=lambda miss: firsts[miss.clip.path] is not miss)
    return in_parallel("Pictures", _card, [(miss, plan) for miss in misses[:_MOST_SHOWN]], plan.jobs)


def _cues(trace: Trace, met: Encounter) -> list[str]:
    return cue_lines(trace.spells(trace.t_s <= met.reach_s))


def _card(miss: _Miss, plan: RunPlan) -> EventCard:
    """The core is deterministic, so running the trial again gives the very frame that was scored."""
    t_s = float(times_in_view_s(miss.trial.site)[-1])
    frames = run_trials(
        miss.clip.path, [miss.trial], plan.settings, load_model(plan.model), risk=plan.risk_model()
    )
    _, view, camera, result = next(frame for frame in frames if frame[-1].t_s >= t_s)
    jpeg = plan.review.finished(view, result, camera) if plan.review else None
    words = f"It is {miss.met.reach_s - t_s:.1f} s ahead, and the aid did not warn of it in time."
    return EventCard(
        t_s, MISSED, f"A drawn {miss.met.kind} in {miss.clip.file_name}", [words], miss.cues, jpeg
    )
