"""A table of figures, and the targets that they are judged by."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FigureTable:
    name: str  # of its markers in the page
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        head, *body = ("| " + " | ".join(map(str, row)) + " |" for row in (self.headings, *self.rows))
        return "\n".join([head, "|" + "---|" * len(self.headings), *body])


def percent(share: float) -> str:
    return "no data" if math.isnan(share) else f"{share:.1%}".replace(".0%", "%")


def share_of(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def marked(words: str, is_met: bool) -> str:
    return words if is_met else f"{words} **(missed)**"


@dataclass(frozen=True, slots=True)
class Target:
    at_least: float = -math.inf
    at_most: float = math.inf
    form: Callable[[float], str] = percent

    def __str__(self) -> str:
        if self.at_least != -math.inf:
            return f"at least {self.form(self.at_least)}"
        return f"at most {self.form(self.at_most)}" if self.at_most else "none"

    def judge(self, value: float, words: str = "") -> str:
        """The figure as a cell. One that could not be measured (NaN) has missed its target."""
        return marked(words or self.form(value), self.at_least <= value <= self.at_most)


NONE = Target(at_most=0, form="{:.0f}".format)
