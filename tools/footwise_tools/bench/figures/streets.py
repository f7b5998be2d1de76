"""The cues on real streets, as `footwise evaluate` scores them."""

import math
from collections.abc import Iterable, Iterator, Sequence

from footwise.cues import CueKind, Reason
from footwise.settings import Settings
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import NONE, FigureTable, Target, percent, share_of
from footwise_tools.walks.clips import Clip
from footwise_tools.walks.evaluation import gather
from footwise_tools.walks.running import ClipOutcome, RunPlan, run_clips
from footwise_tools.walks.scores import Scores, Shares
from footwise_tools.walks.trace import ON_COURSE, STOP

UNSURE = CueKind.UNSURE.value
_TIME_TARGETS = {
    "Clear time: on course": ("clear", ON_COURSE, Target(at_least=0.85)),
    "Clear time: stop": ("clear", STOP, Target(at_most=0.01)),
    "Clear time: unsure": ("clear", UNSURE, Target(at_most=0.10)),
    "Busy time: stop": ("busy", STOP, Target(at_most=0.06)),
    "Busy time: unsure": ("busy", UNSURE, Target(at_most=0.10)),
}
_WARNED = Target(at_least=10 / 12, form="{:.0%} of both".format)
_TOWARDS_ROAD = Target(at_most=0.01)
_TILTED = Target(at_most=0.01)
_OFFICE_STOP = Target(at_most=0.15)


def walked(clips: Sequence[Clip], tests: Iterable[str] = ()) -> list[ClipOutcome]:
    return run_clips(clips, RunPlan(Settings(), tests=frozenset(tests), jobs=1))


def time_under(cue: str, shares: Shares) -> float:
    return shares.cues.get(cue, 0.0) if shares.time_s else math.nan


def warned_words(scores: Scores) -> str:
    return f"{scores.hazards.warned} of {scores.hazards.count}"


def tilted_share(scores: Scores) -> float:
    """Of clear and busy time together."""
    shares = scores.shares.values()
    tilted_s = sum(one.time_s * one.reasons.get(UNSURE, {}).get(Reason.TILTED.value, 0.0) for one in shares)
    return share_of(tilted_s, sum(one.time_s for one in shares))


def tables(data: RealData) -> Iterator[FigureTable]:
    yield FigureTable("streets", *_scores(walked(data.check()), walked(data.learn())))
    head_worn = (data.clips(f"head-worn/{part}") for part in ("learn" if data.sample else "check", "learn"))
    yield FigureTable("head-worn", *_scores(*map(walked, head_worn)))
    headings = ("Walk", "On course", "Stop", "Unsure", "A drop announced")
    yield FigureTable("other-walks", headings, [_walk_row(one) for one in walked(data.clips("walks"))])


def _scores(
    check: list[ClipOutcome], learn: list[ClipOutcome]
) -> tuple[Sequence[str], list[Sequence[object]]]:
    both = gather(check + learn, ())
    aid = [gather(check, ()).aid, gather(learn, ()).aid, both.aid]
    constant = [both.always_on_course, both.always_stop]
    rows: list[Sequence[object]] = [
        [
            title,
            target,
            *(target.judge(time_under(cue, scores.shares[label])) for scores in aid),
            *(percent(time_under(cue, scores.shares[label])) for scores in constant),
        ]
        for title, (label, cue, target) in _TIME_TARGETS.items()
    ]
    warned = [warned_words(scores) for scores in aid + constant]
    warned[2] = _WARNED.judge(share_of(both.aid.hazards.warned, both.aid.hazards.count), warned[2])
    reached = [scores.hazards.reached_on_course for scores in aid + constant]
    towards = [scores.road.towards if scores.road else math.nan for scores in aid + constant]
    tilted = [tilted_share(scores) for scores in aid + constant]
    rows += [
        ["Clear and busy time: tilted", _TILTED, *map(_TILTED.judge, tilted[:3]), *map(percent, tilted[3:])],
        ["Hazards warned", _WARNED, *warned],
        ["Hazards reached on course", NONE, *map(NONE.judge, reached[:3]), *reached[3:]],
        [
            "Steering towards a road's side",
            _TOWARDS_ROAD,
            *map(_TOWARDS_ROAD.judge, towards[:3]),
            *map(percent, towards[3:]),
        ],
    ]
    headings = ("Score", "Target", "`check`", "`learn`", "Both", "Always on course", "Always stop")
    return headings, rows


def _walk_row(outcome: ClipOutcome) -> list[str]:
    shares, name = gather([outcome], ()).unlabelled, outcome.clip.name
    on_course, stop, unsure = (time_under(cue, shares) for cue in (ON_COURSE, STOP, UNSURE))
    drop = sum(reasons.get(Reason.DROP.value, 0.0) for reasons in shares.reasons.values())
    if name == "office":
        stop_words, drop_words = _OFFICE_STOP.judge(stop), NONE.judge(drop, percent(drop))
    else:
        stop_words, drop_words = percent(stop), percent(drop)
    return [f"`{name}`", percent(on_course), stop_words, percent(unsure), drop_words]
