"""The report of one or more walks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from footwise.fieldlog.schema import CUED, SILENT
from footwise_tools.field.arms import tally_arms
from footwise_tools.field.observer import EVENT_KINDS, Observation
from footwise_tools.field.summary import Summary
from footwise_tools.field.words import loss_sentences
from footwise_tools.report import tables
from footwise_tools.report.charts import Chart, Charts
from footwise_tools.report.moments import MomentView, view_moment
from footwise_tools.report.overview import overview
from footwise_tools.report.page import render
from footwise_tools.report.tables import Table
from footwise_tools.wording import length

MOST_WALKS_DRAWN = 12
MOST_MARKS_PICTURED = 60

Observed = dict[Summary, list[Observation]]


@dataclass(frozen=True, slots=True)
class _WalkView:
    title: str
    name: str
    losses: list[str]
    overview: list[str]
    charts: list[Chart]
    moments: list[MomentView]
    happenings: Table
    observed: Table
    facts: Table


@dataclass(frozen=True, slots=True)
class _ArmsView:
    title: str
    exposure: str
    table: Table


def render_walks(summaries: Sequence[Summary], observed: Observed) -> str:
    spans = [span for summary in summaries for span in summary.spans]
    drawn = sorted(summaries, key=lambda summary: summary.walk.duration_s, reverse=True)[:MOST_WALKS_DRAWN]
    walks, pictures_left = [], MOST_MARKS_PICTURED
    for place, summary in enumerate(summaries, 1):
        title = f"Walk {place}" if len(summaries) > 1 else "The walk"
        walks.append(_view_walk(title, summary, observed.get(summary, []), summary in drawn, pictures_left))
        pictures_left -= len(summary.moments)
    limits = []
    if len(drawn) < len(summaries):
        limits.append(
            f"Only the {MOST_WALKS_DRAWN} longest walks have plots. The others have the same tables."
        )
    if pictures_left < 0:
        limits.append(f"Only the first {MOST_MARKS_PICTURED} marks have pictures.")
    return render(
        "report/templates/walks.html",
        overview=list(overview(summaries)),
        limits=limits,
        cue_rates=tables.cue_rates(spans),
        stops=tables.reasons(spans, cue="stop"),
        notices=tables.reasons(spans, cue="notice"),
        doubts=tables.reasons(spans, state="unsure"),
        delays=tables.delays(summaries),
        trials=list(_view_trials(summaries, observed)),
        walks=walks,
    )


def _view_walk(
    title: str, summary: Summary, observations: list[Observation], drawn: bool, pictures_left: int
) -> _WalkView:
    charts = Charts(summary, drawn)
    made = (
        (charts.timeline(observations), charts.latency(), charts.battery()) if summary.walk.duration_s else ()
    )
    return _WalkView(
        title,
        summary.walk.name,
        loss_sentences(summary.walk),
        list(overview([summary])),
        [chart for chart in made if chart],
        [view_moment(summary, moment, place < pictures_left) for place, moment in enumerate(summary.moments)],
        tables.happenings(summary),
        tables.observed(summary, observations),
        Table(("Item", "Value"), list(_facts(summary))),
    )


def _view_trials(summaries: Sequence[Summary], observed: Observed) -> Iterator[_ArmsView]:
    trials = [summary for summary in summaries if summary.trial]
    # An unobserved walk must not be pooled as one in which nothing happened.
    pooled = observed or {summary: [] for summary in trials}
    if len(pooled) > 1:
        title = f"All {len(pooled)} {'observed ' if observed else ''}trials together"
        yield _view_arms(title, pooled, bool(observed))
    for place, summary in enumerate(summaries, 1):
        if trial := summary.trial:
            title = f"Participant {trial.participant}, route {trial.route} (walk {place})"
            yield _view_arms(title, {summary: observed.get(summary, [])}, summary in observed)


def _view_arms(title: str, trials: Observed, was_observed: bool) -> _ArmsView:
    tally = tally_arms(trials)
    exposure = " ".join(
        f"{name.capitalize()} blocks lasted {length(tally[name].duration_s)}, "
        f"with the aid unsure for {tables.share(tally[name].unsure_s, tally[name].duration_s)} of it."
        for name in (CUED, SILENT)
    )
    if not was_observed:
        exposure += " No observer's events were given."
    elif outside := sum(seen.arm is None for events in trials.values() for seen in events):
        exposure += f" Events left out, being outside the blocks or where the log has no frames: {outside}."
    kinds = (*(EVENT_KINDS if was_observed else ()), "steer", "notice", "edge", "stop")
    return _ArmsView(title, exposure, tables.arms(tally, kinds))


def _facts(summary: Summary) -> Iterator[tuple[str, object]]:
    yield "Log", summary.walk.name
    yield "Frames", summary.frame_count
    for model in dict.fromkeys(
        f"{core.model_name}, SHA-256 {core.model_sha256}" for core in summary.cores.values()
    ):
        yield "Model", model
    if header := summary.header:
        yield "Source", header.source or "the wearable"
        yield "Started, by the computer's clock, which may be wrong", header.clock_utc
        yield "Footwise version", header.version
        yield from _flattened(header.settings)


def _flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value
