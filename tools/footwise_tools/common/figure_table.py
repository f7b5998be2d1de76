"""Results as one CSV table with a row for each figure, which a spreadsheet, R or pandas can pivot."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from footwise_tools.common.saving import save_json, writing_table

SHIPPED = "shipped model"


class Figure(NamedTuple):
    table: str
    group: str
    predictor: str
    measure: str
    value: float | None
    low: float | None = None  # the 95% confidence interval, where there is one
    high: float | None = None


def save_results(record: object, json: Path | None, figures: Iterable[Figure], csv: Path | None) -> None:
    """Writes whichever of the two files is named."""
    if json:
        save_json(record, json)
    if csv:
        with writing_table(csv, Figure._fields) as write:
            for figure in figures:
                numbers = (None if number is None else round(number, 4) for number in figure[4:])
                write([*figure[:4], *numbers])
