"""Compares the cued and the silent blocks of trials."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footwise.fieldlog.schema import CUED, SILENT
from footwise_tools.common.wording import length
from footwise_tools.logs.observer import EVENT_KINDS, Observation
from footwise_tools.logs.report.tables import CUE_NAMES, WordTable, cue_counts, per_minute, share
from footwise_tools.logs.summary import WalkSummary

Observed = dict[WalkSummary, list[Observation]]
_TAIL = 0.025  # of a 95% interval
_COUNTED_CUES = ("steer", "notice", "edge", "stop")
_RATIO = "Cued rate over silent rate (95% interval)"
_HEADINGS = ("Event", "Cued", "Cued, a minute", "Silent", "Silent, a minute", _RATIO)


@dataclass(frozen=True, slots=True)
class ArmsCompared:
    title: str
    exposure: str
    table: WordTable


def compare_arms(summaries: Sequence[WalkSummary], observed: Observed) -> Iterator[ArmsCompared]:
    # An unobserved walk must not be pooled as one in which nothing happened.
    observed = {summary: seen for summary, seen in observed.items() if summary.trial}
    pooled = observed or {summary: [] for summary in summaries if summary.trial}
    if len(pooled) > 1:
        title = f"All {len(pooled)} {'observed ' if observed else ''}trials together"
        yield _compared(title, pooled, bool(observed))
    for place, summary in enumerate(summaries, 1):
        if trial := summary.trial:
            title = f"Participant {trial.participant}, route {trial.route} (walk {place})"
            yield _compared(title, {summary: observed.get(summary, [])}, summary in observed)


def _compared(title: str, trials: Observed, was_observed: bool) -> ArmsCompared:
    events = [seen for some in trials.values() for seen in some]
    sentences, arms = [], []
    for arm in (CUED, SILENT):
        spells = [spell for summary in trials for spell in summary.spells if spell.first.arm == arm]
        whole_s = sum(spell.duration_s for spell in spells)
        unsure = share(sum(spell.duration_s for spell in spells if spell.first.state == "unsure"), whole_s)
        sentences.append(
            f"{arm.capitalize()} blocks lasted {length(whole_s)}, with the aid unsure for {unsure} of it."
        )
        arms.append((cue_counts(spells) + Counter(seen.kind for seen in events if seen.arm == arm), whole_s))
    if not was_observed:
        sentences.append("No observer's events were given.")
    elif outside := sum(seen.arm is None and seen.kind in EVENT_KINDS for seen in events):
        sentences.append(
            f"Events left out, being outside the blocks or where the log has no frames: {outside}."
        )
    rows = []
    for kind in (*(EVENT_KINDS if was_observed else ()), *_COUNTED_CUES):
        name = f"Observed: {kind}" if kind in EVENT_KINDS else f"Computed: {CUE_NAMES[kind].lower()} cue"
        cued, silent = ((counts[kind], whole_s) for counts, whole_s in arms)
        rates = cued[0], per_minute(*cued), silent[0], per_minute(*silent)
        rows.append((name, *rates, _ratio_words(rate_ratio(*cued, *silent))))
    return ArmsCompared(title, " ".join(sentences), WordTable(_HEADINGS, rows))


def _ratio_words(ratio: tuple[float, ...] | None) -> str:
    if ratio is None:
        return "nothing to compare"
    middle, low, high = ("no limit" if math.isinf(value) else f"{value:.2f}" for value in ratio)
    return f"{middle} ({low} to {high})"


def rate_ratio(count: int, duration_s: float, other_count: int, other_s: float) -> tuple[float, ...] | None:
    """The ratio of two Poisson rates, then the ends of its exact conditional (Clopper-Pearson) interval."""
    from scipy.special import betaincinv

    if not (count + other_count and duration_s and other_s):
        return None
    low = betaincinv(count, other_count + 1, _TAIL) if count else 0.0
    high = betaincinv(count + 1, other_count, 1 - _TAIL) if other_count else 1.0
    shares = (count / (count + other_count), low, high)
    return tuple(
        float(share / (1 - share) * other_s / duration_s) if share < 1 else math.inf for share in shares
    )
