"""Reading a table as an instrument writes it, or as a spreadsheet saves it again."""

import csv
import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from footwise.errors import DataError

Column = str | tuple[str, ...]
"""A heading, or several that mean the same. The first one names the column from then on."""

MOST_MB = 2000  # a day of gaze at 200 Hz is about this
_MAX_TITLE_LINES = 200
_SEPARATORS = ",;\t|"
_SNIFFED_BYTES = 20_000
_CHUNK_ROWS = 4096
_JOINER = "\0"  # cells are kept joined, since a million small strings take ten times the memory
_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_reader = partial(csv.reader, skipinitialspace=True)
_TRUTHS = {"true": "1", "false": "0"}
_SPACING = str.maketrans({"\N{MINUS SIGN}": "-"} | dict.fromkeys(" '\xa0\u202f\u2019"))


def read_table(
    path: Path,
    required: Sequence[Column],
    optional: Sequence[Column] = (),
    typed: bool = False,
    most_mb: int = MOST_MB,
) -> "Table":
    """The named columns, from under the first row that holds every required heading.

    If people `typed` the headings, one that is nearly an optional column's is an error, so it is not lost.
    """
    if path.is_file() and path.stat().st_size > most_mb * 10**6:
        raise DataError(f"{path} is over {most_mb:,} MB; check that it is the right table, or split it.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _read(path, file, required, optional, typed)
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise DataError(f"{path} is not a table ({error}); look for an unclosed quote.") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read ({error.strerror}); check the path.") from error


def first_rows(path: Path) -> list[list[str]]:
    """Roughly split, whatever the encoding and the separator: enough to tell what kind of table it is."""
    return [re.split(f"[{_SEPARATORS}]", line) for line in first_lines(path)]


def first_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        return file.read(_SNIFFED_BYTES).replace(b"\0", b"").decode("ascii", errors="ignore").splitlines()


def plain(heading: str) -> str:
    """A heading or a label without its case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


@dataclass
class Table:
    path: Path
    headings: dict[str, str]  # as the file spells them
    _separator: str
    _cells: dict[str, str]
    _lines: Sequence[int]

    def __len__(self) -> int:
        return len(self._lines)

    def __contains__(self, column: str) -> bool:
        return column in self._cells

    def text(self, column: str) -> list[str]:
        """A column's cells without outer spaces. An optional column that is absent is all blank."""
        if column not in self or not len(self):
            return [""] * len(self)
        return self._cells[column].replace("\N{NO-BREAK SPACE}", " ").split(_JOINER)

    def numbers(self, column: str) -> NDArray[np.float64]:
        """A column's numbers, with NaN for a blank cell."""
        cells = self.text(column)
        if "," not in self._cells.get(column, "") and self._decimal_mark != ",":
            try:
                return np.array([cell or "nan" for cell in cells], np.float64)
            except ValueError:
                pass  # the slow way finds the cell, and knows more spellings
        return np.array([self._number(row, column, cell) for row, cell in enumerate(cells)], np.float64)

    def error(self, row: int, problem: str) -> DataError:
        """An error that names the file and the line of a row."""
        return DataError(f"{self.path}, line {self._lines[row]}: {problem}")

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The comma or the point, if some number has one where a thousands separator could not stand."""
        firsts = [cells[:1_000_000].rpartition(_JOINER)[0] for cells in self._cells.values()]
        lasts = [cells[-100:].rpartition(_JOINER)[2] for cells in self._cells.values()]
        sample = _JOINER.join(["", *firsts, *lasts, ""])
        for mark, other in (",.", ".,"):
            proof = rf"\d*[{mark}](\d\d?|\d{{4,}})|(0|\d{{4,}}|\d+([{other}]\d{{3}})+)[{mark}]\d+"
            if mark in sample and re.search(rf"\0[-+]?({proof})([eE][-+]?\d+)?\0", sample):
                return mark
        return "," if self._separator == ";" and "," in sample else None

    def _number(self, row: int, column: str, cell: str) -> float:
        digits = unicodedata.normalize("NFKC", cell).casefold().translate(_SPACING)
        if digits in _BLANKS:
            return np.nan
        found = f"'{cell[:40]}' under '{self.headings[column]}'"
        if grouped := re.fullmatch(r"[-+]?[1-9]\d{0,2}([.,])\d{3}((?:\1\d{3})*)((?!\1)[.,]\d+)?", digits):
            mark, more_groups, fraction = grouped.groups()
            if more_groups or fraction or self._decimal_mark not in (mark, None):
                digits = digits.replace(mark, "")
            elif mark == "," and self._decimal_mark is None:
                raise self.error(row, f"{found} could be a decimal or thousands; use decimal points.")
        try:
            return float(_TRUTHS.get(digits, digits).replace(",", "."))
        except ValueError:
            raise self.error(row, f"{found} is not a number; correct it or delete the row.") from None


def _spellings(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def _places(column: Column, header: Sequence[str]) -> list[int]:
    for spelling in _spellings(column):
        if places := [place for place, heading in enumerate(header) if plain(heading) == plain(spelling)]:
            return places
    return []


def _find_header(path: Path, file: TextIO, required: Sequence[Column]) -> tuple[int, str, list[str]]:
    nearest: tuple[int, int, list[str]] = (0, 0, [])
    for line, text in enumerate(islice(file, _MAX_TITLE_LINES), 1):
        splits = {mark: next(_reader([text], delimiter=mark), []) for mark in _SEPARATORS}
        for separator, header in sorted(splits.items(), key=lambda split: -len(split[1])):
            found = sum(bool(_places(column, header)) for column in required)
            if found == len(required):
                return line, separator, header
            worded = sum(heading.strip()[:1].isalpha() for heading in header)
            if (found, worded) > nearest[:2]:
                nearest = (found, worded, header)
    header = nearest[2]
    missing = " or ".join(f"'{_spellings(column)[0]}'" for column in required if not _places(column, header))
    seen = ", ".join(heading.strip()[:30] for heading in header[:40] if heading.strip().isprintable())
    raise DataError(
        f"{path} has no column {missing}; add a heading row that names it (found: {seen or 'none'})."
    )


def _rows(
    path: Path, file: TextIO, line: int, separator: str, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(file, delimiter=separator)
    width = len(header)
    for row in reader:
        if row == header or not "".join(row).strip():
            continue
        if len(row) > width and "".join(row[width:]).strip():
            raise DataError(
                f"{path}, line {line + reader.line_num}: there are more cells than headings; "
                f"put quotes around any cell that holds {separator!r}."
            )
        yield line + reader.line_num, row + [""] * (width - len(row))


def _read(
    path: Path, file: TextIO, required: Sequence[Column], optional: Sequence[Column], typed: bool
) -> Table:
    line, separator, header = _find_header(path, file, required)
    places: dict[str, int] = {}
    for column in (*required, *optional):
        found = _places(column, header)
        if len(found) > 1:
            raise DataError(f"{path} has two columns called '{header[found[0]].strip()}'; rename one.")
        if found:
            places[_spellings(column)[0]] = found[0]
    absent = {plain(name): name for column in optional if (name := _spellings(column)[0]) not in places}
    for place, heading in enumerate(header) if typed else ():
        if place not in places.values() and (near := get_close_matches(plain(heading), absent, 1, 0.75)):
            raise DataError(
                f"{path} has a column '{heading}'; call it '{absent[near[0]]}', or something unlike."
            )
    chunks: dict[str, list[str]] = {name: [] for name in places}
    lines = array("L")
    rows = _rows(path, file, line, separator, header)
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        lines.extend(number for number, _ in chunk)
        for name, place in places.items():
            chunks[name].append(_JOINER.join(row[place].replace(_JOINER, "").strip() for _, row in chunk))
    headings = {name: header[place].strip() for name, place in places.items()}
    cells = {name: _JOINER.join(parts) for name, parts in chunks.items()}
    return Table(path, headings, separator, cells, lines)
