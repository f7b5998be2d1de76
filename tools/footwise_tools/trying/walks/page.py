"""The review of one or more videos, as one accessible page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from footwise.ownership import PAGE, writing
from footwise_tools.common.pages.page import stream
from footwise_tools.common.pages.pictures import privacy_words
from footwise_tools.common.private import owner_only
from footwise_tools.common.wording import counted
from footwise_tools.logs.report.events import EventCard
from footwise_tools.logs.report.opening import opening
from footwise_tools.logs.report.timeline import MOST_WALKS_DRAWN, TimeChart
from footwise_tools.trying.route.diary import RouteDiary
from footwise_tools.trying.walks import review_words
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.drawn_misses import drawn_miss_cards
from footwise_tools.trying.walks.evaluation import WalkFindings
from footwise_tools.trying.walks.review_cards import cards
from footwise_tools.trying.walks.running import ClipOutcome, RunPlan, reviews_of
from footwise_tools.trying.walks.words import tables

_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class _ClipView:
    name: str
    timeline: TimeChart
    cards: list[EventCard]
    route: RouteDiary


def write_page(
    findings: WalkFindings, outcomes: Sequence[ClipOutcome], plan: RunPlan, remarks: Sequence[str], path: Path
) -> None:
    """It names each video's file, since its pictures are private anyway, but never a folder."""
    reviewed = reviews_of(outcomes)
    longest = sorted(range(len(reviewed)), key=lambda place: -reviewed[place][1].t_s[-1])[:MOST_WALKS_DRAWN]
    clips = [
        _ClipView(
            _name(one[0], len(reviewed)),
            review_words.timeline(*one, place in longest),
            cards(*one),
            one[2].route,
        )
        for place, one in enumerate(reviewed)
    ]
    shares, names = review_words.judged_shares(reviewed), [clip.file_name for clip, *_ in reviewed]
    more = len(names) - _MOST_NAMED
    parts = stream(
        "trying/walks/templates/review.html",
        subject=", ".join(names[:_MOST_NAMED]) + f" and {counted(more, 'more video')}" * (more > 0),
        opening=opening(
            [(clip.name, clip.cards) for clip in clips],
            reviewed[0][2].cover,
            review_words.shortfalls(shares),
            can_judge=bool(shares.time_s),
        ),
        remarks=remarks,
        sentences=list(review_words.review_sentences(reviewed)),
        privacy=privacy_words(bool(plan.review and plan.review.blurs)),
        lacks_pictures=any(review.lacks_pictures for *_, review in reviewed),
        clips=clips,
        route=plan.route and plan.route.stem,
        drawn_misses=drawn_miss_cards(outcomes, plan),
        tables=tables(findings),
    )
    # The pictures show bystanders, and where somebody walks.
    with owner_only(), writing(path, PAGE) as scratch, scratch.open("wb") as file:
        file.writelines(parts)


def _name(clip: Clip, count: int) -> str:
    """With the number that the tables use, which also tells two files of one name apart."""
    return clip.file_name + f" ({clip.label})" * (count > 1 and clip.number is not None)
