"""A review in plain words: its opening sentences, and each clip's timeline."""

from collections.abc import Iterator, Sequence

import numpy as np

from footwise_tools.common.wording import counted, length
from footwise_tools.logs.moves import NextMove, moves_after, moves_at
from footwise_tools.logs.report.events import event_sentences
from footwise_tools.logs.report.tables import share
from footwise_tools.logs.report.timeline import BLUE, GREEN, GREY, INK, ORANGE, RED, TimeAxis, TimeChart
from footwise_tools.logs.words import reason_words
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.review import Review
from footwise_tools.trying.walks.scores import SETTLING_S, Shares, hazards_of, shares_of
from footwise_tools.trying.walks.spans import HAZARD_LABELS
from footwise_tools.trying.walks.trace import ON_COURSE, STEER, STOP, Trace

Reviewed = tuple[Clip, Trace, Review]

WHO = "filmer"
_LEAST_GUIDED = 0.5  # of the time; below it, the verdict says so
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


def judged_shares(reviewed: Sequence[Reviewed]) -> Shares:
    return shares_of([(trace, trace.t_s >= SETTLING_S) for _, trace, _ in reviewed])


def shortfalls(shares: Shares) -> Iterator[str]:
    """What was wrong with the whole, which no card shows."""
    if (guided := shares.cues.get(ON_COURSE, 0.0) + shares.cues.get(STEER, 0.0)) < _LEAST_GUIDED:
        yield f"no direction for {share(1 - guided, 1.0)} of the time"


def review_sentences(reviewed: Sequence[Reviewed]) -> Iterator[str]:
    whole_s = sum(float(trace.durations_s.sum()) for _, trace, _ in reviewed)
    if len(reviewed) == 1:
        yield f"The video lasts {length(whole_s)}."
    else:
        yield f"The {len(reviewed)} videos last {length(whole_s)} in all."
    shares = judged_shares(reviewed)
    if not shares.time_s:
        yield f"That is too short to judge: the aid takes {SETTLING_S:g} s to start."
        return
    yield from _share_sentences(shares)
    followed = [pair for *_, review in reviewed for pair in review.followed]
    stops, notices = (sum(event.kind == kind for event, _ in followed) for kind in (STOP, "notice"))
    yield f"It gave {counted(stops, 'stop')} and {counted(notices, 'notice')}."
    yield from event_sentences(followed, WHO)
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
        in_time = sum(one.warned_in_time for one in hazards.each)
        yield (
            f"Of {counted(hazards.count, 'labelled hazard')}, the aid warned of {in_time} in time, "
            f"and said on course in the last second before {hazards.reached_on_course}. "
            f"So it missed {hazards.count - hazards.warned}."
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
    lanes = {name: (trace.stretches(np.isin(trace.cue, cues)), hue) for name, (cues, hue) in _LANES.items()}
    moves = moves_at(review.tracks, trace.t_s)
    truths = {name: np.isin(moves, kinds) for name, kinds in _FILMER_LANES.items()}
    truths["Labelled hazard"] = np.zeros(len(moves), bool)
    for span in clip.spans:
        if span.label in HAZARD_LABELS:
            truths["Labelled hazard"] |= trace.between(span.from_s, span.to_s)
    lanes |= {name: (trace.stretches(flags), INK) for name, flags in truths.items() if flags.any()}
    axis = TimeAxis(float(trace.durations_s.sum()), drawn)
    return axis.timeline(lanes, {f"{name}, s": axis.seconds(lane) for name, (lane, _) in lanes.items()})
