"""Adds the walks' scores up, for each guide."""

from collections.abc import Sequence

import msgspec

from footwise_tools.common.wording import counted
from footwise_tools.simulator.kinds import CueSource, Kind, Light
from footwise_tools.simulator.results.measures import DEPARTURE_SHARE, MEASURES, RATE_PERIOD_S, Form, Measure
from footwise_tools.simulator.results.record import WalkRecord

_WORST_LISTED = 6


class Ratio(msgspec.Struct, frozen=True):
    count: float
    out_of: float
    value: float  # a share, a number a walk, or a number in five minutes


class Line(msgspec.Struct, frozen=True):
    words: str
    figures: dict[CueSource, Ratio]  # a guide with no case to score is left out
    at_least: float | None
    at_most: float | None
    met: bool | None  # by the aided walker
    worst: list[str]  # the aided walks that cost the most


class Summary(msgspec.Struct, frozen=True):
    conditions: dict[str, object]
    courses: int
    scores: dict[str, Line]
    goal_by_kind: dict[Kind, dict[CueSource, Ratio]]
    goal_by_light: dict[Light, dict[CueSource, Ratio]]


def _figures(name: str, records: Sequence[WalkRecord]) -> dict[CueSource, Ratio]:
    figures, scale = {}, RATE_PERIOD_S if MEASURES[name].form is Form.RATE else 1.0
    for guide in CueSource:
        scores = [
            record.scores[name] for record in records if record.guide is guide and name in record.scores
        ]
        count, out_of = sum(score[0] for score in scores), sum(score[1] for score in scores)
        if out_of:
            figures[guide] = Ratio(round(count, 2), round(out_of, 2), scale * count / out_of)
    return figures


def _worst(name: str, measure: Measure, records: Sequence[WalkRecord]) -> list[str]:
    costs = {}
    for record in records:
        if record.guide is CueSource.AIDED and name in record.scores:
            count, out_of = record.scores[name]
            costs[f"{record.kind.value}-{record.seed}"] = (
                count if measure.at_least is None else out_of - count
            )
    return [walk for walk in sorted(costs, key=lambda walk: -costs[walk])[:_WORST_LISTED] if costs[walk] > 0]


def _line(name: str, records: Sequence[WalkRecord]) -> Line:
    measure, figures = MEASURES[name], _figures(name, records)
    at_least, at_most = measure.at_least, measure.at_most
    if name == "departures" and CueSource.UNAIDED in figures:
        at_most = DEPARTURE_SHARE * figures[CueSource.UNAIDED].value
    met = None
    if CueSource.AIDED in figures and (at_least, at_most) != (None, None):
        value = figures[CueSource.AIDED].value
        met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    return Line(
        measure.words, figures, at_least, at_most, met, _worst(name, measure, records) if met is False else []
    )


def summarise(records: Sequence[WalkRecord], conditions: dict[str, object]) -> Summary:
    lines = {name: _line(name, records) for name in MEASURES}
    by_kind = {kind: _figures("goal", [record for record in records if record.kind is kind]) for kind in Kind}
    by_light = {
        light: _figures("goal", [record for record in records if record.wearing.light is light])
        for light in Light
    }
    return Summary(
        conditions,
        len({(record.kind, record.seed) for record in records}),
        {name: line for name, line in lines.items() if line.figures},
        {kind: figures for kind, figures in by_kind.items() if figures},
        {light: figures for light, figures in by_light.items() if figures},
    )


def _value_words(value: float, form: Form) -> str:
    if value == 0:
        return "none"
    return (
        f"{value:.0%}"
        if form in (Form.CASES, Form.TIME)
        else f"{value:.2g}{' a walk' * (form is Form.COUNT)}"
    )


def target_words(line: Line, form: Form) -> str:
    """Empty for a score that has no target."""
    bound, target = ("at most ", line.at_most) if line.at_least is None else ("at least ", line.at_least)
    return "" if target is None else bound * (target != 0) + _value_words(target, form)


def ratio_words(figure: Ratio, form: Form) -> str:
    count, out_of = figure.count, figure.out_of
    return {
        Form.CASES: f"{count:.0f} of {out_of:.0f} ({figure.value:.1%})",
        Form.TIME: f"{figure.value:.1%}",
        Form.COUNT: f"{count:.0f} in {counted(round(out_of), 'walk')}",
        Form.RATE: f"{figure.value:.1f} ({count:.0f} in {out_of / 60:.1f} minutes)",
    }[form]


def _by_guide(figures: dict[CueSource, Ratio], form: Form) -> str:
    return "; ".join(
        f"{guide.value.replace('_', ' ')} {ratio_words(figure, form)}" for guide, figure in figures.items()
    )


def as_text(summary: Summary) -> str:
    """Sentences, not columns, so that it reads well aloud."""
    conditions = summary.conditions
    courses = counted(summary.courses, f"{conditions['family']} course")
    rows = [
        f"Simulated walks on {courses}, "
        f"at {conditions['fps']:g} frames a second. No figure comes from a real walker.",
        "",
    ]
    for name, line in summary.scores.items():
        form, verdict = MEASURES[name].form, ""
        if line.met is not None:
            verdict = f" Target {target_words(line, form)}: {'met' if line.met else 'missed'}."
        rows += [f"{line.words}.{verdict}", f"  {_by_guide(line.figures, form)}"]
        if line.worst:
            rows.append(f"  See {', '.join(line.worst)}")
    for words, groups in (("light", summary.goal_by_light), ("kind of course", summary.goal_by_kind)):
        if len(groups) > 1:
            rows += ["", f"Finished, by {words}:"]
            rows += [
                f"  {group.value}: {_by_guide(figures, Form.CASES)}" for group, figures in groups.items()
            ]
    return "\n".join(rows) + "\n"
