"""Plots over a walk's time, each with a table that says the same."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator
from numpy.typing import NDArray

from footwise_tools.report.page import figure_uri
from footwise_tools.report.tables import WordTable, number
from footwise_tools.text.wording import clock, length

MOST_WALKS_DRAWN = 12
BLUE, ORANGE, RED, GREEN, GREY = "#0b4f9e", "#b35c00", "#b3261e", "#1d7044", "#555555"
_ROUND_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_ROWS = 40
_MOST_TICKS = 10
_WIDTH_IN = 9.0

Stretches = NDArray[np.float64]
"""N x 2 starts and ends, in order, in seconds from the start of the walk."""


@dataclass(frozen=True, slots=True)
class TimeChart:
    title: str
    description: str
    table: WordTable
    uri: str | None  # None where the table stands alone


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

        def draw(axes: Axes) -> None:
            for place, (lane, colour) in enumerate(lanes.values()):
                bars = [(from_s, to_s - from_s) for from_s, to_s in _merged(lane, self.duration_s / 2000)]
                axes.broken_barh(bars, (place - 0.35, 0.7), color=colour, linewidth=0.8)
            axes.set_yticks(range(len(lanes)), list(lanes))
            axes.set_ylim(len(lanes) - 0.5, -0.5)

        description = f"When each of these held: {', '.join(lanes).lower()}."
        return self.chart("Timeline", description, columns, draw, 0.7 + 0.28 * len(lanes))

    def chart(
        self,
        title: str,
        description: str,
        columns: Mapping[str, list[str]],
        draw: Callable[[Axes], None],
        height_in: float,
    ) -> TimeChart:
        rows = list(zip(map(clock, self.edges_s[:-1]), *columns.values(), strict=True))
        table = WordTable((f"The {length(self._row_s)} from", *columns), rows)
        if not self._drawn:
            return TimeChart(title, description, table, None)
        figure = Figure((_WIDTH_IN, height_in))
        axes = figure.add_axes((0.18, 0.55 / height_in, 0.79, 1 - 0.65 / height_in))
        draw(axes)
        axes.set_xlim(0, self.duration_s)
        axes.set_xlabel("Time into the walk")
        axes.xaxis.set_major_locator(MultipleLocator(_round_step_s(self.duration_s / _MOST_TICKS)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda t_s, _: clock(t_s)))
        axes.spines[["top", "right"]].set_visible(False)
        return TimeChart(title, description, table, figure_uri(figure))


def _round_step_s(least_s: float) -> int:
    return next((step_s for step_s in _ROUND_STEPS_S if step_s >= least_s), 3600 * math.ceil(least_s / 3600))


def _merged(stretches: Stretches, least_gap_s: float) -> Stretches:
    """Joins what is too close to tell apart, so that a long walk draws as fast as a short one."""
    if not len(stretches):
        return stretches
    apart = stretches[1:, 0] - stretches[:-1, 1] > least_gap_s
    return np.column_stack([stretches[np.r_[True, apart], 0], stretches[np.r_[apart, True], 1]])
