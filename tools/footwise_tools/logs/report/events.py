"""A walk's events in plain words, for the review of a video and the report of a log alike."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from footwise_tools.common.pages.page import jpeg_uri
from footwise_tools.common.wording import clock, counted, length
from footwise_tools.logs.events import HALT, HALT_CAUSE_SEEN_S, CueFrame, WalkEvent
from footwise_tools.logs.moves import NextMove
from footwise_tools.logs.report.cue_list import CueSpell, cue_lines
from footwise_tools.logs.words import reason_words, side_words

PICTURE_ORDER = ("stop", HALT, "fault", "edge", "unsure", "notice")
"""Which events keep their pictures when there are too many."""

_TITLES = {"stop": "Stop", "edge": "Edge", "notice": "Notice", "unsure": "Unsure", "fault": "Fault"}
_MOVES = {
    NextMove.LEFT: "bore left",
    NextMove.RIGHT: "bore right",
    NextMove.HALTED: "went very slowly or halted",
    NextMove.CLIMBED: "went up or down steps, or a steep slope",
}


class Concern(Enum):
    """Why a card deserves a look, the gravest first. Each has its words for one and for several."""

    MISSED = "labelled hazard missed", "labelled hazards missed"
    MISHAP = "mishap seen by the observer", "mishaps seen by the observer"
    HALT = "halt with no warning", "halts with no warning"
    ROADWARD = "steer towards a road", "steers towards a road"
    FAULT = "fault", "faults"
    NEEDLESS_STOP = "stop that seems needless", "stops that seem needless"
    DOUBT = "spell of doubt", "spells of doubt"

    def counted(self, count: int) -> str:
        return f"{count} {self.value[count != 1]}"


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
    cues: Sequence[str]
    jpeg: bytes | None = None
    concern: Concern | None = None
    lasted_s: float = 0.0

    @property
    def time(self) -> str:
        return clock(self.t_s, tenths=True)

    @property
    def uri(self) -> str | None:
        """Made as the page is written, so that a long walk's pictures are not all in memory twice."""
        return jpeg_uri(self.jpeg) if self.jpeg else None


def event_card(
    event: WalkEvent,
    sequel: Sequel,
    who: str,
    start_s: float,
    spells: Iterable[CueSpell],
    jpeg: bytes | None,
    more: Iterable[str] = (),
) -> EventCard:
    """`who` is "filmer" or "wearer". `spells` are those from the event's `picture_s` to its `end_s`."""
    if event.kind == HALT:
        title = "Halt with no warning"
        sentences = [f"The {who} halted just after the aid said on course, so it may have missed something."]
        sentences += [f"The picture is from {HALT_CAUSE_SEEN_S:g} s earlier."] * bool(jpeg)
    else:
        title = f"{_TITLES[event.kind]}: {', then '.join(map(reason_words, event.firsts))}"
        sentences = [*_details(event, start_s), _sequel_words(event, sequel, who)]
    concern = {HALT: Concern.HALT, "fault": Concern.FAULT, "unsure": Concern.DOUBT}.get(event.kind)
    if event.kind == "stop" and sequel.move is NextMove.STRAIGHT:
        concern = Concern.NEEDLESS_STOP
    t_s, cues = event.t_s - start_s, cue_lines(spells)
    return EventCard(t_s, event.kind, title, [*sentences, *more], cues, jpeg, concern, event.duration_s)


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


def _details(event: WalkEvent, start_s: float) -> Iterator[str]:
    """Each reason has its own side, from its own first frame."""
    for reason, first in event.firsts.items():
        if where := _where(first):
            which = f"At {clock(first.t_s - start_s, True)} ({reason_words(reason)}) it"
            yield f"{which if len(event.firsts) > 1 else 'It'} was {where}."
    if event.kind in ("stop", "unsure", "fault"):
        yield f"This lasted {length(event.duration_s)}."


def _where(frame: CueFrame) -> str:
    thing_deg, free_deg = (frame.hazard_deg, frame.cue_deg) if frame.cue == "stop" else (frame.cue_deg, None)
    if thing_deg is None:
        return ""
    return side_words(thing_deg) + ("" if free_deg is None else f", with room {side_words(free_deg)}")


def _sequel_words(event: WalkEvent, sequel: Sequel, who: str) -> str:
    if sequel.move is NextMove.UNKNOWN:
        return f"What the {who} did next is not known."
    straight = "walked straight through it" if event.kind == "stop" else "walked straight on"
    caveat = ", by the aid's own tracking" * sequel.is_own_measure
    return f"The {who} then {_MOVES.get(sequel.move, straight)}{caveat}."
