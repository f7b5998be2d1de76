"""Saving a result: whole or not at all, and never over a file but an unedited result of its kind."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import cv2
import msgspec

from footwise import ownership
from footwise.records import Picture

_FORMULA_STARTS = ("=", "+", "-", "@")


def save_bytes(content: bytes, path: Path, kind: str) -> None:
    with ownership.writing(path, kind) as scratch:
        scratch.write_bytes(content)


def save_json(record: object, path: Path) -> None:
    save_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n", path, ownership.FIGURES)


def save_picture(picture: Picture, path: Path) -> None:
    """As PNG or JPEG, by the suffix."""
    save_bytes(cv2.imencode(path.suffix, picture)[1].tobytes(), path, ownership.PICTURE)


@contextmanager
def writing_table(path: Path, headings: Sequence[str]) -> Iterator[Callable[[Iterable[object]], object]]:
    # Excel needs the byte-order mark to read UTF-8.
    with (
        ownership.writing(path, ownership.TABLE) as scratch,
        scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(headings)
        yield lambda row: writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)


@lru_cache(maxsize=256)  # a log repeats a few words at every frame
def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = text.replace("\0", "")
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) or text[:1].isspace() else text
