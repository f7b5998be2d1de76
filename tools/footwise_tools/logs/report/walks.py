"""The report of one or more walks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from footwise_tools.common.pages.page import stream
from footwise_tools.common.pages.pictures import MOST_PICTURES, privacy_words
from footwise_tools.logs.report import tables
from footwise_tools.logs.report.charts import Charts
from footwise_tools.logs.report.events import EventCard
from footwise_tools.logs.report.log_events import PagePictures, log_cards
from footwise_tools.logs.report.moments import MomentView, view_moment
from footwise_tools.logs.report.opening import opening
from footwise_tools.logs.report.overview import overview, shortfalls
from footwise_tools.logs.report.tables import WordTable
from footwise_tools.logs.report.timeline import MOST_WALKS_DRAWN, TimeChart
from footwise_tools.logs.report.trial import Observed, compare_arms
from footwise_tools.logs.summary import WalkSummary
from footwise_tools.logs.words import loss_sentences

MOST_MARKS_PICTURED = 60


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


def render_walks(summaries: Sequence[WalkSummary], observed: Observed, blurs: bool) -> Iterator[bytes]:
    spells = [spell for summary in summaries for spell in summary.spells]
    drawn = sorted(summaries, key=lambda summary: summary.walk.duration_s, reverse=True)[:MOST_WALKS_DRAWN]
    walks, marks_left, album = [], MOST_MARKS_PICTURED, PagePictures(blurs, MOST_PICTURES)
    for place, summary in enumerate(summaries, 1):
        seen, charts = observed.get(summary, []), Charts(summary, summary in drawn)
        made = (charts.timeline(seen), charts.latency(), charts.battery()) if summary.walk.duration_s else ()
        albums = [album if number < marks_left else None for number in range(len(summary.marks))]
        view = _WalkView(
            f"Walk {place}" if len(summaries) > 1 else "The walk",
            summary.walk.name,
            loss_sentences(summary.walk),
            list(overview([summary])),
            [chart for chart in made if chart],
            [view_moment(summary, *pair) for pair in zip(summary.marks, albums, strict=True)],
            tables.happenings(summary),
            log_cards(summary, seen, album),
            WordTable(("Item", "Value"), list(_facts(summary))),
        )
        walks.append(view)
        marks_left -= len(summary.marks)
    pictured = (summary for summary in summaries if summary.walk.photo_spans)
    cover = next((album.jpeg_at(summary, summary.walk.photo_spans[0][1]) for summary in pictured), None)
    limits = []
    if len(drawn) < len(summaries):
        limits.append(f"Only the {MOST_WALKS_DRAWN} longest walks have plots. The others have tables.")
    if album.overflowed:
        limits.append(f"The page has room for {MOST_PICTURES} pictures, so some events lack theirs.")
    if marks_left < 0:
        limits.append(f"Only the first {MOST_MARKS_PICTURED} marks have pictures.")
    return stream(
        "logs/report/templates/walks.html",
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
        trials=list(compare_arms(summaries, observed)),
        walks=walks,
    )


def _subject(summaries: Sequence[WalkSummary]) -> str:
    first, last = summaries[0], summaries[-1]
    if last is not first:
        return f"{len(summaries)} walks, from {first.walk.name} to {last.walk.name}"
    source = first.header and first.header.source
    return f"{first.walk.name}, logged from {PurePath(source).name if source else 'the wearable'}"


def _facts(summary: WalkSummary) -> Iterator[tuple[str, object]]:
    yield "Log", summary.walk.name
    yield "Frames", summary.frame_count
    for name, sha256 in dict.fromkeys(
        (core.model_name, core.model_sha256) for core in summary.cores.values()
    ):
        yield "Model", f"{name}, SHA-256 {sha256}"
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
