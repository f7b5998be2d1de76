"""Plots whose labels are the page's own text, so that they follow its zoom and its colours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

SIDE = 1000
"""Of the square that every shape is drawn in. The page stretches it."""

Ticks = Sequence[tuple[float, str]]
"""Each label, with its place from 0 to 1 along its axis."""


@dataclass(frozen=True, slots=True)
class Shape:
    name: str
    path: str  # as SVG writes it
    colour: str = ""  # a class of the style sheet; lines take theirs in turn


@dataclass(frozen=True, slots=True)
class Plot:
    x_label: str
    x_ticks: Ticks
    lanes: Sequence[Shape] = ()
    lines: Sequence[Shape] = ()
    y_label: str = ""
    y_ticks: Ticks = ()


def lane(name: str, stretches: NDArray[np.float64], colour: str) -> Shape:
    """Bars between N x 2 starts and ends, from 0 to 1."""
    bars = (f"M{start:.1f} 0H{end:.1f}V{SIDE}H{start:.1f}Z" for start, end in (stretches * SIDE).tolist())
    return Shape(name, "".join(bars), colour)


def lines(x: ArrayLike, y_by_name: Mapping[str, ArrayLike]) -> list[Shape]:
    """Through points from 0 to 1. A line breaks at NaN, and a point that stands alone is a dot."""
    shapes = []
    for name, y in y_by_name.items():
        path, is_joined = "", False
        for across, up in (np.column_stack([x, y]) * SIDE).tolist():
            if is_known := bool(np.isfinite(up)):
                path += f"{'L' if is_joined else 'M'}{across:.1f} {SIDE - up:.1f}h0"
            is_joined = is_known
        shapes.append(Shape(name, path))
    return shapes
