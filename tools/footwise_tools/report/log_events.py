"""A logged walk's events, with the observer's notes among them."""

from collections.abc import Iterator, Sequence

from footwise.fieldlog.packer import decode_jpeg
from footwise.fieldlog.trial import withholds
from footwise_tools.field.events import WalkEvent
from footwise_tools.field.moves import sequels
from footwise_tools.field.observer import NOTE, Observation
from footwise_tools.field.summary import WalkSummary
from footwise_tools.field.words import given_words
from footwise_tools.report.events import PICTURE_ORDER, EventCard, Sequel, event_card
from footwise_tools.report.pictures import as_jpeg, with_people_blurred

WHO = "wearer"
_MUTED_KINDS = ("notice", "edge", "unsure")
_PICTURE_TOLERANCE_S = 0.5
_NOTED_AFTER_S = 3.0  # an observer writes the time after whatever happened


class Album:
    """The logged pictures that a report shows."""

    def __init__(self, blurs: bool, most: int) -> None:
        self._blurs, self._room = blurs, most
        self.is_empty = True
        self.overflowed = False

    def jpeg_at(self, summary: WalkSummary, t_s: float) -> bytes | None:
        if not self._room:
            self.overflowed |= bool(summary.walk.photo_spans)
            return None
        photos = summary.walk.photos_between(t_s - _PICTURE_TOLERANCE_S, t_s + _PICTURE_TOLERANCE_S)
        photo = min(photos, key=lambda photo: abs(photo.t_s - t_s), default=None)
        if photo is None:
            return None
        self._room, self.is_empty = self._room - 1, False
        return as_jpeg(with_people_blurred(decode_jpeg(photo.data))) if self._blurs else photo.data


def followed_events(summary: WalkSummary) -> list[tuple[WalkEvent, Sequel]]:
    moves = sequels(summary.tracks, [event.t_s for event in summary.events])
    return [
        (event, Sequel(move, is_own_measure=True)) for event, move in zip(summary.events, moves, strict=True)
    ]


def log_cards(summary: WalkSummary, observations: Sequence[Observation], album: Album) -> list[EventCard]:
    cards = [_observer_card(summary, seen, album) for seen in observations]
    for event, sequel in sorted(followed_events(summary), key=lambda pair: PICTURE_ORDER.index(pair[0].kind)):
        jpeg = album.jpeg_at(summary, event.picture_s)
        cards.append(event_card(event, sequel, WHO, summary.walk.start_s, jpeg, _unheard(summary, event)))
    return sorted(cards, key=lambda card: card.t_s)


def _unheard(summary: WalkSummary, event: WalkEvent) -> Iterator[str]:
    if (step := summary.step_at(event.t_s)) and withholds(step.arm, event.kind):
        yield "The trial withheld it."
    if summary.is_on("tutorial", event.t_s):
        yield "The tutorial was playing in place of the cues."
    elif event.kind in _MUTED_KINDS and summary.is_on("mute", event.t_s):
        yield "The cues were muted."


def _observer_card(summary: WalkSummary, seen: Observation, album: Album) -> EventCard:
    spells = summary.spells_between(seen.t_s - _NOTED_AFTER_S, seen.t_s)
    said = "; ".join(dict.fromkeys(given_words(spell.first) for spell in spells))
    sentences = [f"“{seen.note}”."] * bool(seen.note)
    sentences.append(
        f"In the {_NOTED_AFTER_S:g} s before, the aid said: {said}."
        if said
        else "The log has no frames here."
    )
    title = "Observer's note" if seen.kind == NOTE else f"Observed: {seen.kind}"
    jpeg = album.jpeg_at(summary, seen.t_s)
    return EventCard(seen.t_s - summary.walk.start_s, "observed", title, sentences, jpeg)
