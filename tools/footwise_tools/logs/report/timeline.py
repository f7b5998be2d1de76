"""Plots over a walk's time, each with a table that says the same."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from footwise_tools.common.pages import plots
from footwise_tools.common.wording import clock, length
from footwise_tools.logs.report.tables import WordTable, number

MOST_WALKS_DRAWN = 12
BLUE, ORANGE, RED, GREEN, GREY, INK = "blue", "orange", "red", "green", "grey", "ink"
_ROUND_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_ROWS = 40
_MOST_TICKS = 5  # so that they fit on a phone

Stretches = NDArray[np.float64]
"""N x 2 starts and ends, in order, in seconds from the start of the walk."""


@dataclass(frozen=True, slots=True)
class TimeChart:
    title: str
    description: str
    table: WordTable
    plot: plots.Plot | None  # None where the table stands alone


class TimeAxis:
    """Cuts a walk into the rows of a table, each a round number of seconds."""

    def __init__(self, duration_s: float, drawn: bool) -> None:
        self.duration_s, self._drawn = max(duration_s, 0.1), drawn
        self._row_s = _round_step_s(self.duration_s / _MOST_ROWS)
        self.edges_s = np.arange(math.floor(self.duration_s / self._row_s) + 2) * self._row_s
        self.middles_s = (self.edges_s[:-1] + np.minimum(self.edges_s[1:], self.duration_s)) / 2

    def seconds(self, stretches: Stretches) -> list[str]:
        """How much of each row the stretches cover."""
        covered_s = np.clip(self.edges_s[:, None], stretches[:, 0], stretches[:, 1]).sum(axis=1)
        return [number(time_s) for time_s in np.diff(covered_s).clip(0)]

    def counts(self, times_s: NDArray[np.float64]) -> list[str]:
        return [str(count) for count in np.histogram(times_s, self.edges_s)[0]]

    def timeline(
        self, lanes: Mapping[str, tuple[Stretches, str]], columns: Mapping[str, list[str]]
    ) -> TimeChart:
        """Each lane has its stretches and its colour."""
        bars = [
            plots.lane(name, _merged(lane, self.duration_s / 2000) / self.duration_s, colour)
            for name, (lane, colour) in lanes.items()
        ]
        description = f"When each of these held: {', '.join(lanes).lower()}."
        return self._chart("Timeline", description, columns, replace(self._bare_plot(), lanes=bars))

    def line_chart(
        self, title: str, description: str, lines: Mapping[str, NDArray[np.float64]], unit: str
    ) -> TimeChart:
        """Each line has a value for each row."""
        highest = max(float(np.nanmax(list(lines.values()))), 1.0)
        step = 10 ** math.floor(math.log10(highest))
        top = math.ceil(highest / step) * step
        shares = {name: values / top for name, values in lines.items()}
        plot = replace(
            self._bare_plot(),
            lines=plots.lines(self.middles_s / self.duration_s, shares),
            y_label=unit,
            y_ticks=[(share, f"{share * top:g}") for share in (0, 0.5, 1)],
        )
        columns = {name: [number(value) for value in values] for name, values in lines.items()}
        return self._chart(title, description, columns, plot)

    def _bare_plot(self) -> plots.Plot:
        step_s = _round_step_s(self.duration_s / (_MOST_TICKS - 0.5))
        times_s = range(0, math.floor(self.duration_s) + 1, step_s)
        return plots.Plot("Time into the walk", [(t_s / self.duration_s, clock(t_s)) for t_s in times_s])

    def _chart(
        self, title: str, description: str, columns: Mapping[str, list[str]], plot: plots.Plot
    ) -> TimeChart:
        rows = list(zip(map(clock, self.edges_s[:-1]), *columns.values(), strict=True))
        table = WordTable((f"The {length(self._row_s)} from", *columns), rows)
        return TimeChart(title, description, table, plot if self._drawn else None)


def _round_step_s(least_s: float) -> int:
    return next((step_s for step_s in _ROUND_STEPS_S if step_s >= least_s), 3600 * math.ceil(least_s / 3600))


def _merged(stretches: Stretches, least_gap_s: float) -> Stretches:
    """Joins what is too close to tell apart, so that a long walk draws as fast as a short one."""
    if not len(stretches):
        return stretches
    apart = stretches[1:, 0] - stretches[:-1, 1] > least_gap_s
    return np.column_stack([stretches[np.r_[True, apart], 0], stretches[np.r_[apart, True], 1]])
