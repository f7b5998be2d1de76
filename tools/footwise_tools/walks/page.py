"""The review of one or more videos, as one accessible page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from footwise.ownership import PAGE, writing
from footwise_tools.field.events import HALT
from footwise_tools.field.moves import NextMove
from footwise_tools.field.private import owner_only
from footwise_tools.report.events import EventCard
from footwise_tools.report.page import stream
from footwise_tools.report.pictures import privacy_words
from footwise_tools.report.timeline import MOST_WALKS_DRAWN, TimeChart
from footwise_tools.walks import review_words
from footwise_tools.walks.drawn_misses import drawn_miss_cards
from footwise_tools.walks.evaluation import WalkFindings
from footwise_tools.walks.review_words import MISSED, ROADWARD, Reviewed
from footwise_tools.walks.running import ClipOutcome, RunPlan, reviews_of
from footwise_tools.walks.scores import labelled
from footwise_tools.walks.spans import WALKING_LABELS
from footwise_tools.walks.words import tables

_LINKS_OF_EACH = 6
_LINKED_FROM = 10  # events; fewer are quicker to read through


@dataclass(frozen=True, slots=True)
class _ClipView:
    name: str
    timeline: TimeChart
    cards: list[EventCard]


@dataclass(frozen=True, slots=True)
class _Pointer:
    weight: float  # compared only under one heading
    clip: int  # places in their lists, from 1
    card: int
    words: str


def write_page(findings: WalkFindings, outcomes: Sequence[ClipOutcome], plan: RunPlan, path: Path) -> None:
    reviewed = reviews_of(outcomes)
    longest = sorted(range(len(reviewed)), key=lambda place: -reviewed[place][1].t_s[-1])[:MOST_WALKS_DRAWN]
    clips = [
        _ClipView(one[0].label, review_words.timeline(*one, place in longest), review_words.cards(*one))
        for place, one in enumerate(reviewed)
    ]
    parts = stream(
        "walks/templates/review.html",
        sentences=list(review_words.review_sentences(reviewed)),
        privacy=privacy_words(bool(plan.review and plan.review.blurs)),
        lacks_pictures=any(review.lacks_pictures for *_, review in reviewed),
        clips=clips,
        worst=_worst(reviewed, clips) if sum(len(clip.cards) for clip in clips) >= _LINKED_FROM else {},
        drawn_misses=drawn_miss_cards(outcomes, plan),
        tables=tables(findings),
    )
    # The pictures show bystanders, and where somebody walks.
    with owner_only(), writing(path, PAGE) as scratch, scratch.open("wb") as file:
        file.writelines(parts)


def _worst(reviewed: Sequence[Reviewed], clips: Sequence[_ClipView]) -> dict[str, list[_Pointer]]:
    """Links to the gravest events, by heading."""
    headings = {
        MISSED: "Hazards missed",
        HALT: "Halts with no warning",
        ROADWARD: "Steers towards a road",
        "stop": "The longest stops that seem needless",
        "unsure": "The longest spells of doubt",
    }
    found: dict[str, list[_Pointer]] = {kind: [] for kind in headings}
    for place, ((clip, trace, review), view) in enumerate(zip(reviewed, clips, strict=True), 1):
        walked_on_s = set(trace.t_s[labelled(clip, trace, *WALKING_LABELS)].tolist())
        events = {(event.kind, event.t_s): (event, sequel) for event, sequel in review.followed}
        for number, card in enumerate(view.cards, 1):
            event, sequel = events.get((card.kind, card.t_s), (None, None))
            went_through = sequel is not None and sequel.move is NextMove.STRAIGHT
            is_needless = card.t_s in walked_on_s if clip.has_table else went_through
            if card.kind in found and (card.kind != "stop" or is_needless):
                words = f"{view.name}, " * (len(clips) > 1) + card.time
                found[card.kind].append(_Pointer(event.duration_s if event else 0.0, place, number, words))
    return {
        headings[kind]: sorted(links, key=lambda link: -link.weight)[:_LINKS_OF_EACH]
        for kind, links in found.items()
        if links
    }
