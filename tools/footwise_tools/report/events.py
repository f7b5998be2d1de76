"""A walk's events in plain words, for the review of a video and the report of a log alike."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from footwise_tools.field.events import HALT, HALT_CAUSE_SEEN_S, WalkEvent
from footwise_tools.field.moves import NextMove
from footwise_tools.field.words import reason_words
from footwise_tools.report.page import image_uri
from footwise_tools.text.wording import clock, counted, length

PICTURE_ORDER = ("stop", HALT, "fault", "edge", "unsure", "notice")
"""Which events keep their pictures when there are too many."""

_TITLES = {"stop": "Stop", "edge": "Edge", "notice": "Notice", "unsure": "Unsure", "fault": "Fault"}
_AHEAD_DEG = 8.0
_MOVES = {
    NextMove.LEFT: "bore left",
    NextMove.RIGHT: "bore right",
    NextMove.HALTED: "went very slowly or halted",
    NextMove.CLIMBED: "went up or down steps, or a steep slope",
}


@dataclass(frozen=True, slots=True)
class Sequel:
    """What the walker did after an event."""

    move: NextMove
    is_own_measure: bool  # it rests on the aid's own tracking, and so may share the aid's mistake


@dataclass(frozen=True, slots=True)
class EventCard:
    t_s: float  # from the start of the walk
    kind: str  # picks the card's colour
    title: str
    sentences: Sequence[str]
    jpeg: bytes | None = None

    @property
    def time(self) -> str:
        return clock(self.t_s, tenths=True)

    @property
    def uri(self) -> str | None:
        """Made as the page is written, so that a long walk's pictures are not all in memory twice."""
        return image_uri(self.jpeg, "image/jpeg") if self.jpeg else None


def event_card(
    event: WalkEvent, sequel: Sequel, who: str, start_s: float, jpeg: bytes | None, more: Iterable[str] = ()
) -> EventCard:
    """`who` is "filmer" or "wearer"."""
    if event.kind == HALT:
        title = "Halt with no warning"
        sentences = [f"The {who} halted just after the aid said on course, so it may have missed something."]
        sentences += [f"The picture is from {HALT_CAUSE_SEEN_S:g} s earlier."] * bool(jpeg)
    else:
        title = f"{_TITLES[event.kind]}: {reason_words(event.reasons[0])}"
        sentences = [*_details(event), _sequel_words(event, sequel, who)]
    return EventCard(event.t_s - start_s, event.kind, title, [*sentences, *more], jpeg)


def event_sentences(followed: Sequence[tuple[WalkEvent, Sequel]], who: str) -> Iterator[str]:
    """What came of the stops, and what the aid may have missed."""
    stops = [sequel for event, sequel in followed if event.kind == "stop"]
    moves = Counter(sequel.move for sequel in stops)
    through, unknown = moves[NextMove.STRAIGHT], moves[NextMove.UNKNOWN]
    if through:
        yield f"The {who} walked straight through {through} of {counted(len(stops), 'stop')}."
    if heeded := len(stops) - through - unknown:
        yield f"The {who} slowed, turned or took steps at {heeded} of {counted(len(stops), 'stop')}."
    if unknown:
        yield f"What followed {counted(unknown, 'stop')} is not known."
    if own := sum(sequel.is_own_measure and sequel.move is not NextMove.UNKNOWN for sequel in stops):
        yield f"What followed {counted(own, 'stop')} is by the aid's own tracking, which misses small turns."
    if halts := sum(event.kind == HALT for event, _ in followed):
        yield f"The {who} halted {counted(halts, 'time')} with no warning, perhaps for something it missed."


def _details(event: WalkEvent) -> Iterator[str]:
    first = event.first
    thing_deg = first.hazard_deg if event.kind == "stop" else first.cue_deg
    if thing_deg is not None:
        where = "straight ahead" if abs(thing_deg) < _AHEAD_DEG else f"to the {_side(thing_deg)}"
        has_way = event.kind == "stop" and first.cue_deg is not None
        yield f"It was {where}" + (f", with room on the {_side(first.cue_deg or 0)}." if has_way else ".")
    if event.kind in ("stop", "unsure", "fault"):
        yield f"This lasted {length(event.duration_s)}."
    if others := event.reasons[1:]:
        yield f"Also: {', '.join(map(reason_words, others))}."


def _side(angle_deg: float) -> str:
    return "right" if angle_deg > 0 else "left"


def _sequel_words(event: WalkEvent, sequel: Sequel, who: str) -> str:
    if sequel.move is NextMove.UNKNOWN:
        return f"What the {who} did next is not known."
    straight = "walked straight through it" if event.kind == "stop" else "walked straight on"
    caveat = ", by the aid's own tracking" * sequel.is_own_measure
    return f"The {who} then {_MOVES.get(sequel.move, straight)}{caveat}."
