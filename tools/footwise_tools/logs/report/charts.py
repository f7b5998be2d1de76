"""A logged walk's plots."""

from collections.abc import Callable, Sequence
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from footwise.fieldlog.schema import SILENT, Step
from footwise_tools.logs.observer import Observation
from footwise_tools.logs.report.tables import CUE_NAMES
from footwise_tools.logs.report.timeline import BLUE, GREEN, GREY, INK, ORANGE, RED, TimeAxis, TimeChart
from footwise_tools.logs.summary import Series, WalkSummary

_STATE_LANES: dict[str, tuple[Callable[[Step], bool], str]] = {
    "Guiding": (lambda step: step.state == "guiding", GREEN),
    "Starting": (lambda step: step.state == "starting", GREY),
    "Unsure": (lambda step: step.state == "unsure", ORANGE),
    "Fault": (lambda step: step.state == "fault", RED),
    "Silent block": (lambda step: step.arm == SILENT, GREY),
}
_ALWAYS_SHOWN = ("Guiding", "Unsure", "Steering", "Stop")


class Charts:
    def __init__(self, summary: WalkSummary, drawn: bool) -> None:
        self._summary, self._start_s = summary, summary.walk.start_s
        self._axis = TimeAxis(summary.walk.duration_s, drawn)

    def timeline(self, observations: Sequence[Observation]) -> TimeChart:
        spells = self._summary.spells
        everything = np.reshape([(one.first.t_s, one.end_s) for one in spells], (-1, 2)) - self._start_s
        bounds = np.concatenate([[0], everything.ravel(), [self._axis.duration_s]]).reshape(-1, 2)
        lanes = {"No frames": (bounds[bounds[:, 1] - bounds[:, 0] > 1e-3], RED)}
        for name, (holds, colour) in _STATE_LANES.items():
            lanes[name] = everything[np.array([holds(spell.first) for spell in spells], bool)], colour
        columns = {f"{name}, s": self._axis.seconds(lane) for name, (lane, _) in lanes.items()}
        starts_cue = np.array([spell.starts_cue for spell in spells], bool)
        for cue, name in CUE_NAMES.items():
            chosen = np.array([spell.first.cue == cue for spell in spells], bool)
            lanes[name] = everything[chosen], RED if cue == "stop" else BLUE
            columns[f"{name} cues"] = self._axis.counts(everything[chosen & starts_cue, 0])
        marks = [moment.mark for moment in self._summary.marks]
        faults = [fault for fault in self._summary.faults if fault.active]
        for name, events in (("Parts failing", faults), ("Marks", marks), ("Observed events", observations)):
            times_s = np.array([event.t_s for event in events]) - self._start_s
            lanes[name] = np.column_stack([times_s, times_s]), INK
            columns[name] = self._axis.counts(times_s)
        shown = [name in _ALWAYS_SHOWN or len(lane) > 0 for name, (lane, _) in lanes.items()]
        lanes, columns = dict(compress(lanes.items(), shown)), dict(compress(columns.items(), shown))
        return self._axis.timeline(lanes, columns)

    def latency(self) -> TimeChart | None:
        summary = self._summary
        series, what = summary.latency_ms, "from capture to cue"
        if not series.values:
            series, what = summary.work_ms, "spent computing each frame"
        if not series.values:
            return None
        median, slowest = self._percentiles(series, (50, 99))
        lines = {"Median, ms": median, "99th percentile, ms": slowest}
        description = f"The time {what}. The median is {np.median(np.asarray(series.values)):.1f} ms."
        return self._axis.line_chart("Latency", description, lines, "ms")

    def battery(self) -> TimeChart | None:
        charge, heat = Series(), Series()
        for health in self._summary.health:
            charge.add(health.t_s, health.battery_percent)
            heat.add(health.t_s, health.temperature_c)
        named = {"Battery, %": charge, "Temperature, °C": heat}
        logged = {name: series for name, series in named.items() if series.values}
        lines = {name: self._percentiles(series, (50,))[0] for name, series in logged.items()}
        description = " ".join(
            f"{name}: from {one.values[0]:.0f} to {one.values[-1]:.0f}." for name, one in logged.items()
        )
        return self._axis.line_chart("Battery and heat", description, lines, "% or °C") if lines else None

    def _percentiles(self, series: Series, percents: tuple[int, ...]) -> NDArray[np.float64]:
        cuts = np.searchsorted(np.asarray(series.t_s), self._axis.edges_s + self._start_s)
        parts = (np.asarray(series.values)[first:last] for first, last in pairwise(cuts))
        return np.array(
            [np.percentile(part, percents) if len(part) else [np.nan] * len(percents) for part in parts]
        ).T
