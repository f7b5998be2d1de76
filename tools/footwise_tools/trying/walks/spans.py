"""A video's table of spans: what a person who watched it says lay ahead, and when."""

import re
from dataclasses import dataclass
from pathlib import Path

from footwise.errors import DataError
from footwise_tools.common.tables import Table, first_lines, first_rows, plain, read_table
from footwise_tools.common.times import read_times_s
from footwise_tools.common.wording import printable

WALKING_LABELS = ("clear", "busy")
STANDING = "standing"
HAZARD_LABELS = ("obstacle", "rise", "drop", "road")
_UNSCORED_LABELS = ("near", "person", "maybe", "stairs", "crossing")
LABELS = (*WALKING_LABELS, *HAZARD_LABELS, *_UNSCORED_LABELS, STANDING)

MAX_TABLE_BYTES = 10_000_000
_FROM, _TO = ("from_s", "from"), ("to_s", "to")
_TWO_TIMES = r"\s*(?:[\d.:]+, *[\d.:]+,|[\d.,:]+[;\t|] *[\d.,:]+[;\t|]) *"
_SPAN_ROW = re.compile(rf"{_TWO_TIMES}({'|'.join(LABELS)})\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Span:
    from_s: float
    to_s: float
    label: str
    note: str = ""


def holds_spans(path: Path) -> bool:
    """Whether a table is meant as spans, and not as gaze. It may still be broken: `read_spans` says how."""
    for row in first_rows(path):
        cells = set(map(plain, row))
        has_times = [any(plain(name) in cells for name in names) for names in (_FROM, _TO)]
        if ("label" in cells and any(has_times)) or {"froms", "tos"} <= cells:
            return True
    return any(map(_SPAN_ROW.match, first_lines(path)))


def read_spans(path: Path) -> tuple[Span, ...]:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise DataError(f"{path} is over {MAX_TABLE_BYTES // 10**6} MB; check that it is a table of spans.")
    table = read_table(path, [_FROM, _TO, "label"], [("note", "notes")])
    spans = []
    columns = _times_s(table, "from_s"), _times_s(table, "to_s"), table.text("label"), table.text("note")
    for row, (from_s, to_s, label, note) in enumerate(zip(*columns, strict=True)):
        if plain(label) not in LABELS:
            raise table.error(row, f"'{printable(label[:40])}' is not a label; use {', '.join(LABELS)}.")
        if to_s <= from_s:
            raise table.error(row, f"the span runs from {from_s:g} s to {to_s:g} s; make to_s the later.")
        if lost := next(filter(_SPAN_ROW.match, note.splitlines()[1:]), None):
            raise table.error(row, f"a note takes in the row '{printable(lost[:40])}'; close its quotes.")
        spans.append(Span(from_s, to_s, plain(label), note))
    return tuple(sorted(dict.fromkeys(spans), key=lambda span: (span.from_s, span.to_s, span.label)))


def _times_s(table: Table, column: str) -> list[float]:
    times_s = read_times_s(table, column)
    for row, t_s in enumerate(times_s):
        if t_s < 0:
            raise table.error(row, f"{column} needs the seconds from the video's start, such as 2.5.")
    return times_s
