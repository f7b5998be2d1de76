"""A review's cards: one for each event, labelled hazard and steer towards a road."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from footwise_tools.common.wording import clock, length
from footwise_tools.logs.events import WalkEvent
from footwise_tools.logs.report.cue_list import cue_lines
from footwise_tools.logs.report.events import Concern, EventCard, Sequel, event_card
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.review import Review, hazard_picture_s
from footwise_tools.trying.walks.review_words import WHO
from footwise_tools.trying.walks.scores import (
    Verdict,
    arrival_window,
    hazards_of,
    roadward_deg,
    warning_window,
    warns_of,
)
from footwise_tools.trying.walks.spans import HAZARD_LABELS, WALKING_LABELS, Span
from footwise_tools.trying.walks.trace import ON_COURSE, STOP, Flags, Trace

MISSED, WARNED, ROADWARD = "missed", "warned", "roadward"


def cards(clip: Clip, trace: Trace, review: Review) -> list[EventCard]:
    made = [_event_card(clip, trace, review, *followed) for followed in review.followed]
    made += [_hazard_card(one, trace, review) for one in hazards_of([(clip, trace)], HAZARD_LABELS).each]
    for from_s, to_s in trace.stretches(roadward_deg(clip, trace) > 0).tolist():
        sentences = [f"This lasted {length(to_s - from_s)}.", *_label_sentences(clip, from_s)]
        frames, jpeg = _frames(trace, from_s, to_s), review.jpegs.get(from_s)
        title = "Steer towards the road"
        made.append(
            EventCard(
                from_s,
                ROADWARD,
                title,
                sentences,
                cue_lines(trace.spells(frames)),
                jpeg,
                Concern.ROADWARD,
                to_s - from_s,
            )
        )
    return sorted(made, key=lambda card: card.t_s)


def _frames(trace: Trace, from_s: float, to_s: float) -> Flags:
    """The frames of a stretch, and its first one even if it has no length."""
    return np.asarray((trace.t_s >= from_s) & (trace.t_s < to_s) | (trace.t_s == from_s))


def _event_card(clip: Clip, trace: Trace, review: Review, event: WalkEvent, sequel: Sequel) -> EventCard:
    spells, jpeg = (
        trace.spells(_frames(trace, event.picture_s, event.end_s)),
        review.jpegs.get(event.picture_s),
    )
    card = event_card(event, sequel, WHO, 0.0, spells, jpeg, _label_sentences(clip, event.t_s))
    if event.kind == STOP and (labels := {span.label for span in _spans_at(clip, event.t_s)}):
        # Someone who watched the video knows better than the filmer's track.
        return replace(card, concern=Concern.NEEDLESS_STOP if labels <= set(WALKING_LABELS) else None)
    return card


def _hazard_card(verdict: Verdict, trace: Trace, review: Review) -> EventCard:
    span, t_s = verdict.span, hazard_picture_s(verdict.span)
    outcome = "Warned" if verdict.warned else "Warned, then on course" if verdict.warned_in_time else "Missed"
    frames = warning_window(span, trace) | trace.between(span.from_s, span.to_s) | arrival_window(span, trace)
    return EventCard(
        t_s,
        WARNED if verdict.warned else MISSED,
        f"{outcome}: labelled {_label_words(span)}",
        list(_hazard_sentences(span, trace)),
        cue_lines(trace.spells(frames)),
        review.jpegs.get(t_s),
        None if verdict.warned else Concern.MISSED,
    )


def _hazard_sentences(span: Span, trace: Trace) -> Iterator[str]:
    def first(frames: Flags) -> str:
        return f"{trace.spells(frames)[0].words} at {clock(trace.t_s[frames][0], True)}"

    began, ended = clock(span.from_s, True), clock(span.to_s, True)
    yield f"It is labelled from {began}, and was reached or passed at {ended}."
    in_time, fitting = warning_window(span, trace), warns_of(span.label, trace)
    if (in_time & fitting).any():
        yield f"The aid warned of it in time: {first(in_time & fitting)}."
    elif (late := fitting & trace.between(span.from_s, span.to_s)).any():
        yield f"The aid warned of it too late: {first(late)}."
    else:
        yield "The aid did not warn of it."
    if not (in_time & fitting).any() and (other := in_time & trace.is_warning).any():
        yield f"It warned of something else: {first(other)}."
    if (led_on := arrival_window(span, trace) & (trace.cue == ON_COURSE)).any():
        yield f"In the last second before it, the aid said {first(led_on)}."


def _spans_at(clip: Clip, t_s: float) -> list[Span]:
    return [span for span in clip.spans if span.from_s <= t_s < span.to_s]


def _label_sentences(clip: Clip, t_s: float) -> list[str]:
    labels = "; ".join(map(_label_words, _spans_at(clip, t_s)))
    return [f"Labelled: {labels}."] * bool(labels)


def _label_words(span: Span) -> str:
    return f"{span.label} ({span.note})" if span.note else span.label
