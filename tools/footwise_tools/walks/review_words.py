"""A review in plain words: its opening sentences, each clip's timeline, and a card for each event."""

from collections.abc import Iterator, Sequence

import numpy as np

from footwise_tools.field.moves import NextMove, moves_after
from footwise_tools.field.words import reason_words
from footwise_tools.report.events import EventCard, event_card, event_sentences
from footwise_tools.report.tables import share
from footwise_tools.report.timeline import BLUE, GREEN, GREY, ORANGE, RED, Stretches, TimeAxis, TimeChart
from footwise_tools.text.wording import clock, counted, length
from footwise_tools.walks.clips import Clip
from footwise_tools.walks.review import Review, hazard_picture_s
from footwise_tools.walks.scores import SETTLING_S, Shares, Verdict, hazards_of, roadward_deg, shares_of
from footwise_tools.walks.spans import HAZARD_LABELS, Span
from footwise_tools.walks.trace import ON_COURSE, STEER, STOP, Flags, Trace

Reviewed = tuple[Clip, Trace, Review]

MISSED, WARNED, ROADWARD = "missed", "warned", "roadward"
_WHO = "filmer"
_LANES = {
    "On course": ((ON_COURSE, "clear"), GREEN),
    "No advice": (("neutral",), GREY),
    "Steering": ((STEER,), BLUE),
    "Notice": (("notice", "edge"), BLUE),
    "Unsure": (("unsure", "fault"), ORANGE),
    "Stop": ((STOP,), RED),
}
_FILMER_LANES = {
    "Filmer went straight": (NextMove.STRAIGHT,),
    "Filmer turned": (NextMove.LEFT, NextMove.RIGHT),
    "Filmer halted": (NextMove.HALTED,),
    "Filmer on steps": (NextMove.CLIMBED,),
}


def review_sentences(reviewed: Sequence[Reviewed]) -> Iterator[str]:
    whole_s = sum(float(trace.durations_s.sum()) for _, trace, _ in reviewed)
    if len(reviewed) == 1:
        yield f"The video lasts {length(whole_s)}."
    else:
        yield f"The {len(reviewed)} videos last {length(whole_s)} in all."
    shares = shares_of([(trace, trace.t_s >= SETTLING_S) for _, trace, _ in reviewed])
    if not shares.time_s:
        yield f"That is too short to judge: the aid takes {SETTLING_S:g} s to start."
        return
    yield from _share_sentences(shares)
    followed = [pair for *_, review in reviewed for pair in review.followed]
    stops, notices = (sum(event.kind == kind for event, _ in followed) for kind in (STOP, "notice"))
    yield f"It gave {counted(stops, 'stop')} and {counted(notices, 'notice')}."
    yield from event_sentences(followed, _WHO)
    straight = shares_of(
        [
            (trace, (moves_after(review.tracks, trace.t_s) == NextMove.STRAIGHT) & (trace.t_s >= SETTLING_S))
            for _, trace, review in reviewed
        ]
    )
    if straight.time_s:
        yield (
            f"The filmer walked straight on for {length(straight.time_s)}. The aid said on course for "
            f"{_part(straight, ON_COURSE)} of that, steered for {_part(straight, STEER)} and said stop for "
            f"{_part(straight, STOP)}."
        )
    elif not any(review.tracks for *_, review in reviewed):
        yield "The filmer's track could not be found: that takes a steady walk over textured ground."
    hazards = hazards_of([(clip, trace) for clip, trace, _ in reviewed], HAZARD_LABELS)
    if hazards.count:
        yield (
            f"Of {counted(hazards.count, 'labelled hazard')}, the aid warned of {hazards.warned} in time, "
            f"and said on course right up to {hazards.reached_on_course}."
        )


def _share_sentences(shares: Shares) -> Iterator[str]:
    yield (
        f"The aid said on course for {_part(shares, ON_COURSE)} of the time, steered for "
        f"{_part(shares, STEER)} and said stop for {_part(shares, STOP)}."
    )
    if doubts := shares.reasons.get("unsure"):
        main = reason_words(next(iter(doubts)))
        yield f"It was unsure for {_part(shares, 'unsure')}. Its main reason was: {main}."
    if faults := shares.reasons.get("fault"):
        yield f"It had failed for {_part(shares, 'fault')}: {reason_words(next(iter(faults)))}."


def _part(shares: Shares, cue: str) -> str:
    return share(shares.cues.get(cue, 0.0), 1.0)


def timeline(clip: Clip, trace: Trace, review: Review, drawn: bool) -> TimeChart:
    lanes = {name: (_stretches(trace, np.isin(trace.cue, cues)), hue) for name, (cues, hue) in _LANES.items()}
    moves = moves_after(review.tracks, trace.t_s)
    truths = {name: np.isin(moves, kinds) for name, kinds in _FILMER_LANES.items()}
    truths["Labelled hazard"] = np.zeros(len(moves), bool)
    for span in clip.spans:
        if span.label in HAZARD_LABELS:
            truths["Labelled hazard"] |= trace.between(span.from_s, span.to_s)
    lanes |= {name: (_stretches(trace, flags), "black") for name, flags in truths.items() if flags.any()}
    axis = TimeAxis(float(trace.durations_s.sum()), drawn)
    return axis.timeline(lanes, {f"{name}, s": axis.seconds(lane) for name, (lane, _) in lanes.items()})


def cards(clip: Clip, trace: Trace, review: Review) -> list[EventCard]:
    made = [
        event_card(event, sequel, _WHO, 0.0, review.jpegs.get(event.picture_s), _labels_at(clip, event.t_s))
        for event, sequel in review.followed
    ]
    made += [_hazard_card(verdict, review) for verdict in hazards_of([(clip, trace)], HAZARD_LABELS).each]
    for from_s, to_s in _stretches(trace, roadward_deg(clip, trace) > 0).tolist():
        sentences = [f"This lasted {length(to_s - from_s)}.", *_labels_at(clip, from_s)]
        made.append(
            EventCard(from_s, ROADWARD, "Steer towards the road", sentences, review.jpegs.get(from_s))
        )
    return sorted(made, key=lambda card: card.t_s)


def _hazard_card(verdict: Verdict, review: Review) -> EventCard:
    span, t_s = verdict.span, hazard_picture_s(verdict.span)
    said = "warned of it in time" if verdict.warned else "did not warn of it in time"
    if verdict.reached_on_course:
        said = "said on course right up to it"
    title = f"{'Warned' if verdict.warned else 'Missed'}: labelled {_label_words(span)}"
    sentences = [f"It was reached or passed at {clock(span.to_s, tenths=True)}.", f"The aid {said}."]
    return EventCard(t_s, WARNED if verdict.warned else MISSED, title, sentences, review.jpegs.get(t_s))


def _labels_at(clip: Clip, t_s: float) -> list[str]:
    labels = [_label_words(span) for span in clip.spans if span.from_s <= t_s < span.to_s]
    return [f"Labelled: {'; '.join(labels)}."] if labels else []


def _label_words(span: Span) -> str:
    return f"{span.label} ({span.note})" if span.note else span.label


def _stretches(trace: Trace, flags: Flags) -> Stretches:
    edges_s = np.append(trace.t_s, trace.t_s[-1] + trace.durations_s[-1])
    return edges_s[np.flatnonzero(np.diff(flags, prepend=False, append=False))].reshape(-1, 2)
