"""The report of one or more walks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from footwise.fieldlog.schema import CUED, SILENT
from footwise_tools.field.arms import tally_arms
from footwise_tools.field.observer import EVENT_KINDS, Observation
from footwise_tools.field.summary import WalkSummary
from footwise_tools.field.words import loss_sentences
from footwise_tools.report import tables
from footwise_tools.report.charts import Charts
from footwise_tools.report.events import EventCard
from footwise_tools.report.log_events import Album, log_cards
from footwise_tools.report.moments import MomentView, view_moment
from footwise_tools.report.opening import opening
from footwise_tools.report.overview import overview, shortfalls
from footwise_tools.report.page import stream
from footwise_tools.report.pictures import MOST_PICTURES, privacy_words
from footwise_tools.report.tables import WordTable
from footwise_tools.report.timeline import MOST_WALKS_DRAWN, TimeChart
from footwise_tools.text.wording import length

MOST_MARKS_PICTURED = 60

Observed = dict[WalkSummary, list[Observation]]


@dataclass(frozen=True, slots=True)
class _WalkView:
    title: str
    name: str
    losses: list[str]
    overview: list[str]
    charts: list[TimeChart]
    moments: list[MomentView]
    happenings: WordTable
    cards: list[EventCard]
    facts: WordTable


@dataclass(frozen=True, slots=True)
class _ArmsView:
    title: str
    exposure: str
    table: WordTable


def render_walks(summaries: Sequence[WalkSummary], observed: Observed, blurs: bool) -> Iterator[bytes]:
    spells = [spell for summary in summaries for spell in summary.spells]
    drawn = sorted(summaries, key=lambda summary: summary.walk.duration_s, reverse=True)[:MOST_WALKS_DRAWN]
    walks, marks_left, album = [], MOST_MARKS_PICTURED, Album(blurs, MOST_PICTURES)
    for place, summary in enumerate(summaries, 1):
        title = f"Walk {place}" if len(summaries) > 1 else "The walk"
        walks.append(
            _view_walk(title, summary, observed.get(summary, []), summary in drawn, marks_left, album)
        )
        marks_left -= len(summary.marks)
    pictured = (summary for summary in summaries if summary.walk.photo_spans)
    cover = next((album.jpeg_at(summary, summary.walk.photo_spans[0][1]) for summary in pictured), None)
    limits = []
    if len(drawn) < len(summaries):
        limits.append(
            f"Only the {MOST_WALKS_DRAWN} longest walks have plots. The others have the same tables."
        )
    if album.overflowed:
        limits.append(f"The page has room for {MOST_PICTURES} pictures, so some events lack theirs.")
    if marks_left < 0:
        limits.append(f"Only the first {MOST_MARKS_PICTURED} marks have pictures.")
    return stream(
        "report/templates/walks.html",
        subject=_subject(summaries),
        opening=opening(
            [(walk.title, walk.cards) for walk in walks], cover, shortfalls(summaries), bool(spells)
        ),
        overview=list(overview(summaries)),
        limits=limits,
        privacy=None if album.is_empty else privacy_words(blurs),
        cue_rates=tables.cue_rates(spells),
        stops=tables.reasons(spells, "stop"),
        notices=tables.reasons(spells, "notice"),
        doubts=tables.reasons(spells, "unsure"),
        delays=tables.delays(summaries),
        trials=list(_view_trials(summaries, observed)),
        walks=walks,
    )


def _subject(summaries: Sequence[WalkSummary]) -> str:
    first, last = summaries[0], summaries[-1]
    if last is not first:
        return f"{len(summaries)} walks, from {first.walk.name} to {last.walk.name}"
    source = first.header and first.header.source
    return f"{first.walk.name}, logged from {PurePath(source).name if source else 'the wearable'}"


def _view_walk(
    title: str,
    summary: WalkSummary,
    observations: list[Observation],
    drawn: bool,
    marks_left: int,
    album: Album,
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
        [
            view_moment(summary, moment, album if place < marks_left else None)
            for place, moment in enumerate(summary.marks)
        ],
        tables.happenings(summary),
        log_cards(summary, observations, album),
        WordTable(("Item", "Value"), list(_facts(summary))),
    )


def _view_trials(summaries: Sequence[WalkSummary], observed: Observed) -> Iterator[_ArmsView]:
    trials = [summary for summary in summaries if summary.trial]
    # An unobserved walk must not be pooled as one in which nothing happened.
    observed = {summary: seen for summary, seen in observed.items() if summary.trial}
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
    elif outside := sum(
        seen.arm is None and seen.kind in EVENT_KINDS for events in trials.values() for seen in events
    ):
        exposure += f" Events left out, being outside the blocks or where the log has no frames: {outside}."
    kinds = (*(EVENT_KINDS if was_observed else ()), "steer", "notice", "edge", "stop")
    return _ArmsView(title, exposure, tables.arms(tally, kinds))


def _facts(summary: WalkSummary) -> Iterator[tuple[str, object]]:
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
