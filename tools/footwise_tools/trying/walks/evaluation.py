"""Every figure, gathered from the trials' traces. `--json` writes these records as they are."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from footwise_tools.common.figure_table import Figure
from footwise_tools.trying.walks import choices
from footwise_tools.trying.walks.drawn import DrawnScore, Encounter, encounters, score_drawn
from footwise_tools.trying.walks.gimbal import HEADS, STILL, turn_errors_deg
from footwise_tools.trying.walks.hindsight import Hindsight, foresee, score_hindsight
from footwise_tools.trying.walks.reencoding import same_kind_share
from footwise_tools.trying.walks.running import AS_FILMED, PLAIN_RULE, REENCODED_RULE, ClipOutcome
from footwise_tools.trying.walks.scores import (
    SETTLING_S,
    Hazards,
    Run,
    Scores,
    Shares,
    hazards_of,
    score,
    shares_of,
)
from footwise_tools.trying.walks.trace import ON_COURSE, STOP


@dataclass(frozen=True, slots=True)
class GimbalScores:
    scores: Scores
    turn_error_deg: float | None = None  # the median over a quarter of a second
    turn_ignored_deg: float | None = None  # the same for an aid that missed the gimbal's turning


@dataclass(frozen=True, slots=True)
class DrawnScores:
    kinds: dict[str, DrawnScore]  # and "all"
    each: list[Encounter]


@dataclass(frozen=True, slots=True)
class NearScores:
    wide: Hazards
    own_width: Hazards
    wide_scores: Scores  # what the width costs everywhere else


@dataclass(frozen=True, slots=True)
class Agreement:
    """The share of time for which the cue is of the same kind in the video and in its re-encoded copy."""

    aid: float | None
    plain_rule: float | None


@dataclass(frozen=True, slots=True)
class WalkFindings:
    clip_count: int
    time_s: float
    aid: Scores
    plain_rule: Scores
    always_on_course: Scores
    always_stop: Scores
    clips: dict[str, Scores]
    unlabelled: Shares  # of the videos with no table, whatever lay ahead
    unsurveyed: list[str] | None  # the clips in which the filmer's trail could not be found
    hindsight: Hindsight | None
    gimbal: dict[str, GimbalScores]
    drawn: DrawnScores | None
    near: NearScores | None
    reencoded: Agreement | None
    modes: dict[str, Shares] | None  # of all the time, in walk mode and in hazards-only mode
    left_out: Sequence[str] = ()  # the clips that could not be read


def gather(
    outcomes: Sequence[ClipOutcome], tests: Collection[str], left_out: Sequence[str] = ()
) -> WalkFindings:
    runs = [(outcome.clip, outcome.trace()) for outcome in outcomes]
    hindsight = _hindsight(outcomes) if choices.HINDSIGHT in tests else None
    drawn = _drawn(outcomes, kinds) if (kinds := [kind for kind in choices.DRAWN if kind in tests]) else None
    tried = set.intersection(*({trial.name for trial in outcome.traces} for outcome in outcomes))
    return WalkFindings(
        len(runs),
        sum(float(trace.durations_s.sum()) for _, trace in runs),
        score(runs),
        score([(outcome.clip, outcome.trace(PLAIN_RULE)) for outcome in outcomes]),
        score([(clip, trace.always(ON_COURSE)) for clip, trace in runs]),
        score([(clip, trace.always(STOP)) for clip, trace in runs]),
        {clip.full_label: score([(clip, trace)]) for clip, trace in runs},
        whole_shares([outcome for outcome in outcomes if not outcome.clip.has_table]),
        [outcome.clip.label for outcome in outcomes if not outcome.trails] if hindsight or drawn else None,
        hindsight,
        {name: _gimbal(outcomes, name) for name in (STILL, *choices.GIMBAL) if name in tried},
        drawn,
        _near(outcomes, runs) if choices.NEAR in tests else None,
        _agreement(outcomes) if choices.REENCODE in tests else None,
        _modes(outcomes) if choices.HAZARDS_ONLY in tests else None,
        left_out,
    )


def whole_shares(outcomes: Sequence[ClipOutcome], trial: str = AS_FILMED) -> Shares:
    traces = [outcome.trace(trial) for outcome in outcomes]
    return shares_of([(trace, trace.t_s >= SETTLING_S) for trace in traces])


def figures(findings: WalkFindings) -> Iterator[Figure]:
    """The totals, each named by its keys in the JSON. Single clips and hazards are only there."""
    for section, content in asdict(replace(findings, clips={})).items():
        is_answer = section in ("aid", "plain_rule", "always_on_course", "always_stop")
        table, predictor = ("as filmed", section.replace("_", " ")) if is_answer else (section, "aid")
        for keys, value in _numbers(content):
            yield Figure(table, " / ".join(keys[:-1]), predictor, keys[-1] if keys else section, value)


def _numbers(content: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], float]]:
    if isinstance(content, dict):
        for key, inner in content.items():
            yield from _numbers(inner, (*keys, str(key)))
    elif isinstance(content, int | float):
        yield keys, content


def _agreement(outcomes: Sequence[ClipOutcome]) -> Agreement:
    return Agreement(
        same_kind_share([(one.trace(), one.trace(choices.REENCODE)) for one in outcomes]),
        same_kind_share([(one.trace(PLAIN_RULE), one.trace(REENCODED_RULE)) for one in outcomes]),
    )


def _modes(outcomes: Sequence[ClipOutcome]) -> dict[str, Shares]:
    return {
        "walk": whole_shares(outcomes),
        choices.HAZARDS_ONLY: whole_shares(outcomes, choices.HAZARDS_ONLY),
    }


def _hindsight(outcomes: Sequence[ClipOutcome]) -> Hindsight:
    return score_hindsight([(one.trace(), foresee(one.trails, one.trace().t_s)) for one in outcomes])


def _gimbal(outcomes: Sequence[ClipOutcome], name: str) -> GimbalScores:
    runs = [(outcome.clip, outcome.trace(name)) for outcome in outcomes]
    if name not in HEADS or name == STILL:
        return GimbalScores(score(runs))
    head, from_filmer = HEADS[name], []
    for clip, trace in runs:  # a cue's direction is from the turned head, but the road's side is not
        yaws_deg = [head.pose(t_s).yaw_deg for t_s in trace.t_s.tolist()]
        from_filmer.append((clip, replace(trace, direction_deg=trace.direction_deg + yaws_deg)))
    errors_deg = np.hstack([turn_errors_deg(one.trace(name), one.trace(STILL), head) for one in outcomes])
    return GimbalScores(
        score(from_filmer), *(np.median(errors_deg, axis=1).tolist() if errors_deg.size else ())
    )


def _drawn(outcomes: Sequence[ClipOutcome], kinds: Sequence[str]) -> DrawnScores:
    each = [met for outcome in outcomes for met in encounters(outcome.clip, outcome.traces).values()]
    by_kind = {kind: score_drawn([met for met in each if met.kind == kind]) for kind in kinds}
    return DrawnScores(by_kind | {"all": score_drawn(each)}, each)


def _near(outcomes: Sequence[ClipOutcome], runs: Sequence[Run]) -> NearScores:
    wide = [(outcome.clip, outcome.trace(choices.NEAR)) for outcome in outcomes]
    return NearScores(hazards_of(wide, ["near"]), hazards_of(runs, ["near"]), score(wide))
