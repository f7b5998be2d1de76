"""The report's numbers, as tables of words."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footwise_tools.common.wording import clock, length
from footwise_tools.logs.summary import Series, Spell, WalkSummary
from footwise_tools.logs.words import reason_words

CUE_NAMES = {"steer": "Steering", "notice": "Notice", "edge": "Edge", "look": "Look", "stop": "Stop"}
UNKNOWN = "not logged"


@dataclass(frozen=True, slots=True)
class WordTable:
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


def share(part_s: float, whole_s: float) -> str:
    """Never rounds something to none, or nearly all to all."""
    if whole_s <= 0 or part_s < 1e-6:
        return "0%"
    percent = 100 * part_s / whole_s
    return "under 1%" if percent < 0.5 else "over 99%" if 99.5 <= percent < 100 - 1e-6 else f"{percent:.0f}%"


def number(value: float | None) -> str:
    return UNKNOWN if value is None or math.isnan(value) else f"{value:.1f}"


def per_minute(count: int, duration_s: float) -> str:
    return f"{count * 60 / duration_s:.2f}" if duration_s > 0 else "no time"


def cue_counts(spells: Sequence[Spell]) -> Counter[str]:
    return Counter(spell.first.cue for spell in spells if spell.starts_cue)


def cue_rates(spells: Sequence[Spell]) -> WordTable:
    whole_s, counts = sum(spell.duration_s for spell in spells), cue_counts(spells)
    rows = []
    for cue, name in CUE_NAMES.items():
        cue_s = sum(spell.duration_s for spell in spells if spell.first.cue == cue)
        count = counts[cue]
        rows.append((name, count, per_minute(count, whole_s), length(cue_s), share(cue_s, whole_s)))
    return WordTable(("Cue", "Times", "Times a minute", "Lasting in all", "Share of the time"), rows)


def reasons(spells: Sequence[Spell], cue: str) -> WordTable:
    """Why the aid gave this cue, longest first.

    A logged reason belongs to the cue: a stop that sounds while the aid is unsure hides why it is unsure.
    """
    seconds: defaultdict[str | None, float] = defaultdict(float)
    counts: Counter[str | None] = Counter()
    for spell in spells:
        if spell.first.cue == cue and spell.first.reason != "starting":
            seconds[spell.first.reason] += spell.duration_s
            counts[spell.first.reason] += spell.starts_cue or not counts[spell.first.reason]
    whole_s = sum(spell.duration_s for spell in spells)
    rows = [
        (reason_words(reason), counts[reason], length(seconds[reason]), share(seconds[reason], whole_s))
        for reason in sorted(seconds, key=seconds.__getitem__, reverse=True)
    ]
    return WordTable(("Reason", "Times", "Lasting in all", "Share of the time"), rows)


def delays(summaries: Sequence[WalkSummary]) -> WordTable:
    named: defaultdict[str, list[Series]] = defaultdict(list)
    for summary in summaries:
        named["Computing one frame"].append(summary.work_ms)
        named["From capture to cue"].append(summary.latency_ms)
        for name, series in summary.timings_ms.items():
            named[f"From capture to {name}"].append(series)
    rows = []
    for name, parts in named.items():
        if len(values := np.concatenate([np.asarray(part.values) for part in parts])):
            rows.append((name, *(number(ms) for ms in np.percentile(values, (50, 99, 100))), len(values)))
    return WordTable(("Delay", "Median, ms", "99th percentile, ms", "Longest, ms", "Samples"), rows)


def happenings(summary: WalkSummary) -> WordTable:
    """Faults, restarts, the wearer's choices and the trial's ends."""
    found = []
    for fault in summary.faults:
        detail = ": ".join(filter(None, (fault.name.replace("_", " "), fault.detail)))
        found.append((fault.t_s, "Fault" if fault.active else "Recovered", detail))
    found += [(start.t_s, "Vision restarted", "") for start in list(summary.cores.values())[1:]]
    found += [(control.t_s, "Control", f"{control.name} {control.value}") for control in summary.controls]
    if summary.trial:
        found.append((summary.trial.t_s, "Trial started", "sync beep"))
    if summary.trial_end:
        found.append((summary.trial_end.t_s, "Trial ended", summary.trial_end.cause))
    rows = [(clock(t_s - summary.walk.start_s, True), *rest) for t_s, *rest in sorted(found)]
    return WordTable(("Time", "What", "Detail"), rows)
