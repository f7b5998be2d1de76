"""One walk's plots, each with a table that says the same."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator
from numpy.typing import NDArray

from footwise.fieldlog.schema import SILENT, Step
from footwise_tools.field.observer import Observation
from footwise_tools.field.summary import Series, Summary
from footwise_tools.report.page import figure_uri
from footwise_tools.report.tables import CUE_NAMES, Table, number
from footwise_tools.wording import clock, length

_ROUND_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_ROWS = 40
_MOST_TICKS = 10
_WIDTH_IN = 9.0
_BLUE, _ORANGE, _RED, _GREEN, _GREY = "#0b4f9e", "#b35c00", "#b3261e", "#1d7044", "#555555"
_STATE_LANES: dict[str, tuple[Callable[[Step], bool], str]] = {
    "Guiding": (lambda step: step.state == "guiding", _GREEN),
    "Starting": (lambda step: step.state == "starting", _GREY),
    "Unsure": (lambda step: step.state == "unsure", _ORANGE),
    "Fault": (lambda step: step.state == "fault", _RED),
    "Silent block": (lambda step: step.arm == SILENT, _GREY),
}
_ALWAYS_SHOWN = ("Guiding", "Unsure", "Steering", "Stop")

Stretches = NDArray[np.float64]
"""N x 2 starts and ends, in order, in seconds from the start of the walk."""


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    description: str
    table: Table
    uri: str | None  # None where the table stands alone


class Charts:
    def __init__(self, summary: Summary, drawn: bool) -> None:
        self._summary, self._drawn = summary, drawn
        self._start_s, self._duration_s = summary.walk.start_s, max(summary.walk.duration_s, 0.1)
        self._row_s = _round_step_s(self._duration_s / _MOST_ROWS)
        self._edges_s = np.arange(math.floor(self._duration_s / self._row_s) + 2) * self._row_s
        self._middles_s = (self._edges_s[:-1] + np.minimum(self._edges_s[1:], self._duration_s)) / 2
        self._times = [clock(edge_s) for edge_s in self._edges_s[:-1]]

    def timeline(self, observations: Sequence[Observation]) -> Chart:
        spans = self._summary.spans
        everything = np.array([(span.first.t_s, span.end_s) for span in spans]).reshape(-1, 2) - self._start_s
        bounds = np.concatenate([[0], everything.ravel(), [self._duration_s]]).reshape(-1, 2)
        lanes = {"No frames": (bounds[bounds[:, 1] - bounds[:, 0] > 1e-3], _RED)}
        for name, (holds, colour) in _STATE_LANES.items():
            lanes[name] = everything[np.array([holds(span.first) for span in spans], bool)], colour
        columns = {
            f"{name}, s": [number(s) for s in self._seconds(lane)] for name, (lane, _) in lanes.items()
        }
        starts_cue = np.array([span.starts_cue for span in spans], bool)
        for cue, name in CUE_NAMES.items():
            chosen = np.array([span.first.cue == cue for span in spans], bool)
            lanes[name] = everything[chosen], _RED if cue == "stop" else _BLUE
            columns[f"{name} cues"] = self._counts(everything[chosen & starts_cue, 0])
        marks = [moment.mark for moment in self._summary.moments]
        faults = [fault for fault in self._summary.faults if fault.active]
        for name, events in (("Parts failing", faults), ("Marks", marks), ("Observed events", observations)):
            times_s = np.array([event.t_s for event in events]) - self._start_s
            lanes[name], columns[name] = (np.column_stack([times_s, times_s]), "black"), self._counts(times_s)
        shown = [name in _ALWAYS_SHOWN or len(lane) > 0 for name, (lane, _) in lanes.items()]
        lanes, columns = dict(compress(lanes.items(), shown)), dict(compress(columns.items(), shown))

        def draw(axes: Axes) -> None:
            for place, (lane, colour) in enumerate(lanes.values()):
                bars = [
                    (start_s, end_s - start_s) for start_s, end_s in _merged(lane, self._duration_s / 2000)
                ]
                axes.broken_barh(bars, (place - 0.35, 0.7), color=colour, linewidth=0.8)
            axes.set_yticks(range(len(lanes)), list(lanes))
            axes.set_ylim(len(lanes) - 0.5, -0.5)

        description = f"When each of these held: {', '.join(lanes).lower()}."
        return self._chart("Timeline", description, columns, draw, 0.7 + 0.28 * len(lanes))

    def latency(self) -> Chart | None:
        summary = self._summary
        series, what = summary.latency_ms, "from capture to cue"
        if not series.values:
            series, what = summary.work_ms, "spent computing each frame"
        if not series.values:
            return None
        lines = dict(
            zip(("Median, ms", "99th percentile, ms"), self._percentiles(series, (50, 99)), strict=True)
        )
        description = f"The time {what}. The median is {np.median(np.asarray(series.values)):.1f} ms."
        return self._line_chart("Latency", description, lines, "ms")

    def battery(self) -> Chart | None:
        charge, heat = Series(), Series()
        for health in self._summary.health:
            charge.add(health.t_s, health.battery_percent)
            heat.add(health.t_s, health.temperature_c)
        named = {"Battery, %": charge, "Temperature, °C": heat}
        lines = {name: self._percentiles(series, (50,))[0] for name, series in named.items() if series.values}
        description = " ".join(
            f"{name}: from {series.values[0]:.0f} to {series.values[-1]:.0f}."
            for name, series in named.items()
            if series.values
        )
        return self._line_chart("Battery and heat", description, lines, "% or °C") if lines else None

    def _line_chart(
        self, title: str, description: str, lines: dict[str, NDArray[np.float64]], unit: str
    ) -> Chart:
        def draw(axes: Axes) -> None:
            for (name, values), style, colour in zip(
                lines.items(), ("o-", "^--"), (_BLUE, _ORANGE), strict=False
            ):
                axes.plot(self._middles_s, values, style, color=colour, markersize=4, label=name)
            axes.set_ylabel(unit)
            axes.set_ylim(0, 1.4 * max(float(np.nanmax(list(lines.values()))), 1.0))
            axes.legend(ncols=2, loc="upper right", frameon=False)

        columns = {name: [number(value) for value in values] for name, values in lines.items()}
        return self._chart(title, description, columns, draw, 2.3)

    def _chart(
        self,
        title: str,
        description: str,
        columns: dict[str, list[str]],
        draw: Callable[[Axes], None],
        height_in: float,
    ) -> Chart:
        rows = list(zip(self._times, *columns.values(), strict=True))
        table = Table((f"The {length(self._row_s)} from", *columns), rows)
        if not self._drawn:
            return Chart(title, description, table, None)
        figure = Figure((_WIDTH_IN, height_in))
        axes = figure.add_axes((0.15, 0.55 / height_in, 0.82, 1 - 0.65 / height_in))
        draw(axes)
        axes.set_xlim(0, self._duration_s)
        axes.set_xlabel("Time into the walk")
        axes.xaxis.set_major_locator(MultipleLocator(_round_step_s(self._duration_s / _MOST_TICKS)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda t_s, _: clock(t_s)))
        axes.spines[["top", "right"]].set_visible(False)
        return Chart(title, description, table, figure_uri(figure))

    def _seconds(self, stretches: Stretches) -> NDArray[np.float64]:
        """How much of each row the stretches cover."""
        covered_s = np.clip(self._edges_s[:, None], stretches[:, 0], stretches[:, 1]).sum(axis=1)
        return np.asarray(np.diff(covered_s).clip(0), np.float64)

    def _counts(self, times_s: NDArray[np.float64]) -> list[str]:
        return [str(count) for count in np.histogram(times_s, self._edges_s)[0]]

    def _percentiles(self, series: Series, percents: tuple[int, ...]) -> NDArray[np.float64]:
        cuts = np.searchsorted(np.asarray(series.t_s), self._edges_s + self._start_s)
        parts = (np.asarray(series.values)[first:last] for first, last in pairwise(cuts))
        return np.array(
            [np.percentile(part, percents) if len(part) else [np.nan] * len(percents) for part in parts]
        ).T


def _round_step_s(least_s: float) -> int:
    return next((step_s for step_s in _ROUND_STEPS_S if step_s >= least_s), 3600 * math.ceil(least_s / 3600))


def _merged(stretches: Stretches, least_gap_s: float) -> Stretches:
    """Joins what is too close to tell apart, so that a long walk draws as fast as a short one."""
    if not len(stretches):
        return stretches
    apart = stretches[1:, 0] - stretches[:-1, 1] > least_gap_s
    return np.column_stack([stretches[np.r_[True, apart], 0], stretches[np.r_[apart, True], 1]])
