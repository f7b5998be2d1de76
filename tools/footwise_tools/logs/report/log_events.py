"""A logged walk's events, with the observer's notes among them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from footwise.fieldlog.packer import decode_jpeg
from footwise.fieldlog.trial import withholds
from footwise_tools.common.pages.pictures import as_jpeg, with_people_blurred
from footwise_tools.logs.events import HALT, WalkEvent
from footwise_tools.logs.moves import sequels
from footwise_tools.logs.observer import EVENT_KINDS, NOTE, Observation
from footwise_tools.logs.report.cue_list import CueSpell, cue_lines
from footwise_tools.logs.report.events import PICTURE_ORDER, Concern, EventCard, Sequel, event_card
from footwise_tools.logs.summary import WalkSummary
from footwise_tools.logs.words import given_words

WHO = "wearer"
_DESPITE_MUTE = ("stop", "clear", "fault", HALT)
_PICTURE_TOLERANCE_S = 0.5
_NOTED_AFTER_S = 3.0  # an observer writes the time after whatever happened


class PagePictures:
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
        picture = decode_jpeg(photo.data)
        return as_jpeg(with_people_blurred(picture) if self._blurs else picture)


def followed_events(summary: WalkSummary) -> list[tuple[WalkEvent, Sequel]]:
    moves = sequels(summary.tracks, [event.t_s for event in summary.events])
    return [
        (event, Sequel(move, is_own_measure=True)) for event, move in zip(summary.events, moves, strict=True)
    ]


def log_cards(
    summary: WalkSummary, observations: Sequence[Observation], album: PagePictures
) -> list[EventCard]:
    cards = [_observer_card(summary, seen, album) for seen in observations]
    mishaps_s = [seen.t_s for seen in observations if seen.kind in EVENT_KINDS]
    for event, sequel in sorted(followed_events(summary), key=lambda pair: PICTURE_ORDER.index(pair[0].kind)):
        jpeg = album.jpeg_at(summary, event.picture_s)
        spells, unheard = _spells(summary, event.picture_s, event.end_s), _unheard(summary, event)
        card = event_card(event, sequel, WHO, summary.walk.start_s, spells, jpeg, unheard)
        was_needed = any(event.t_s <= t_s <= event.end_s + _NOTED_AFTER_S for t_s in mishaps_s)
        if was_needed and card.concern is Concern.NEEDLESS_STOP:
            card = replace(card, concern=None)
        cards.append(card)
    return sorted(cards, key=lambda card: card.t_s)


def _unheard(summary: WalkSummary, event: WalkEvent) -> Iterator[str]:
    if (step := summary.step_at(event.t_s)) and withholds(step.arm, event.kind):
        yield "The trial withheld it."
    if summary.is_on("tutorial", event.t_s):
        yield "The tutorial was playing."
    elif event.kind not in _DESPITE_MUTE and summary.is_on("mute", event.t_s):
        yield "The cues were muted."


def _spells(summary: WalkSummary, from_s: float, to_s: float) -> list[CueSpell]:
    """Those that begin before `to_s` and end after `from_s`, or else the one of that very moment."""
    near, start_s = summary.spells_between(from_s, to_s), summary.walk.start_s
    spells: list[CueSpell] = []
    for spell in [one for one in near if one.first.t_s < to_s and one.end_s > from_s] or near[-1:]:
        step = spell.first
        is_muted = step.cue not in _DESPITE_MUTE and summary.is_on("mute", max(step.t_s, from_s))
        said = CueSpell(step.t_s - start_s, spell.end_s - start_s, given_words(step) + ", muted" * is_muted)
        goes_on = spells and (spells[-1].to_s, spells[-1].words) == (said.from_s, said.words)
        if goes_on and not spell.starts_cue:
            said = said._replace(from_s=spells.pop().from_s)  # only the aid's state has changed
        spells.append(said)
    return spells


def _observer_card(summary: WalkSummary, seen: Observation, album: PagePictures) -> EventCard:
    step = summary.step_at(seen.t_s)
    spells = _spells(summary, seen.t_s - _NOTED_AFTER_S, math.nextafter(seen.t_s, math.inf))
    sentences = [f"“{seen.note}”."] * bool(seen.note)
    said = f"At that moment the aid said: {spells[-1].words}." if step else "The log has no frames here."
    title = "Observer's note" if seen.kind == NOTE else f"Observed: {seen.kind}"
    jpeg, concern = album.jpeg_at(summary, seen.t_s), Concern.MISHAP if seen.kind in EVENT_KINDS else None
    t_s = seen.t_s - summary.walk.start_s
    return EventCard(t_s, "observed", title, [*sentences, said], cue_lines(spells), jpeg, concern)
