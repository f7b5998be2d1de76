"""Compares the cued and the silent blocks of trials."""

import math
from collections import Counter
from dataclasses import dataclass, field

from footwise.fieldlog.schema import CUED, SILENT
from footwise_tools.field.observer import Observation
from footwise_tools.field.summary import WalkSummary

_TAIL = 0.025  # of a 95% interval


@dataclass(slots=True)
class Arm:
    duration_s: float = 0.0
    unsure_s: float = 0.0
    counts: Counter[str] = field(default_factory=Counter)  # of computed cues and observed events, by kind


def tally_arms(trials: dict[WalkSummary, list[Observation]]) -> dict[str, Arm]:
    arms = {CUED: Arm(), SILENT: Arm()}
    for summary, observations in trials.items():
        for spell in summary.spells:
            if arm := arms.get(spell.first.arm or ""):
                arm.duration_s += spell.duration_s
                arm.unsure_s += spell.duration_s * (spell.first.state == "unsure")
                arm.counts[spell.first.cue] += spell.starts_cue
        for observation in observations:
            if arm := arms.get(observation.arm or ""):
                arm.counts[observation.kind] += 1
    return arms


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
