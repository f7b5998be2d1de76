"""A page's first screen: a verdict, one picture, and links to the gravest events."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from footwise_tools.common.pages.page import jpeg_uri
from footwise_tools.common.wording import joined
from footwise_tools.logs.report.events import Concern, EventCard

_LINKS_OF_EACH = 4
_MISLEADING = (Concern.MISSED, Concern.MISHAP, Concern.HALT, Concern.ROADWARD)


@dataclass(frozen=True, slots=True)
class Opening:
    grade: str  # picks the verdict's colour
    verdict: str
    pointers: dict[str, list[tuple[str, str]]]  # by heading, each link's anchor and words
    picture: tuple[str, str, str] | None  # with its description and its caption


@dataclass(frozen=True, slots=True)
class _Placed:
    card: EventCard
    anchor: str
    words: str


def opening(
    walks: Sequence[tuple[str, Sequence[EventCard]]],
    cover: bytes | None,
    shortfalls: Iterable[str] = (),
    can_judge: bool = True,
) -> Opening:
    """`walks` are names with their cards. `shortfalls` are faults of the whole that no card shows."""
    placed = [
        _Placed(card, f"event-{walk}-{number}", f"{name}, " * (len(walks) > 1) + card.time)
        for walk, (name, cards) in enumerate(walks, 1)
        for number, card in enumerate(cards, 1)
    ]
    found = {
        concern: sorted(ones, key=lambda one: -one.card.lasted_s)
        for concern in Concern
        if (ones := [one for one in placed if one.card.concern is concern])
    }
    pointers = {
        concern.counted(len(ones)).capitalize(): [(one.anchor, one.words) for one in ones[:_LINKS_OF_EACH]]
        for concern, ones in found.items()
    }
    counts = {concern: concern.counted(len(ones)) for concern, ones in found.items()}
    if grave := [words for concern, words in counts.items() if concern in _MISLEADING]:
        grade, verdict = "misled", f"The aid may have misled a walker here: {joined(grave)}."
    elif not can_judge:
        grade, verdict = "hindered", "There is too little here to judge the aid by."
    elif lesser := [*shortfalls, *counts.values()]:
        grade = "hindered"
        verdict = (
            f"The aid did not always help here: {joined(lesser)}. It missed nothing that this page can show."
        )
    else:
        grade, verdict = "helped", "Nothing went wrong that this page can show."
    gravest_first = [one for ones in found.values() for one in ones] + placed
    picture = (jpeg_uri(cover), "The view near the start", "Near the start") if cover else None
    if shown := next((one for one in gravest_first if one.card.jpeg), None):
        picture = shown.card.uri or "", f"The view at {shown.words}", f"{shown.words} {shown.card.title}"
    return Opening(grade, verdict, pointers, picture)
