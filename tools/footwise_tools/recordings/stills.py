"""Still pictures with a table of the fixations on each."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from footwise.capture.images import list_images
from footwise.errors import DataError
from footwise_tools.files.tables import read_table
from footwise_tools.recordings.recording import Floats
from footwise_tools.text.names import folded


@dataclass(frozen=True, slots=True)
class Still:
    path: Path
    pixels: Floats  # from the picture's top left corner


def _child(folder: Path, name: str) -> Path | None:
    return next((path for path in folder.iterdir() if path.name.casefold() == name), None)


def recognises(folder: Path) -> bool:
    return _child(folder, "fixations.csv") is not None and _child(folder, "images") is not None


def read(folder: Path) -> tuple[list[Still], tuple[str, ...]]:
    """The pictures that have fixations, sorted by name, and notes on what was left out."""
    table = read_table(_child(folder, "fixations.csv") or folder, [("image", "file", "filename"), "x", "y"])
    paths = list_images(_child(folder, "images") or folder)
    # A spreadsheet turns the name 007 into the number 7.
    by_name = {folded(name): path for path in paths for name in (path.stem.lstrip("0") or "0", path.stem)}
    by_name |= {folded(path.name): path for path in paths} | {path.name: path for path in paths}
    pixels = np.column_stack([table.numbers("x"), table.numbers("y")])
    rows, missing = defaultdict(list), {}
    for row, (cell, known) in enumerate(
        zip(table.text("image"), np.isfinite(pixels.sum(axis=1)), strict=True)
    ):
        name = cell.replace("\\", "/").rpartition("/")[2]
        if known and not name:
            raise table.error(row, "the fixation names no image; fill in every row.")
        if known and (path := by_name.get(name) or by_name.get(folded(name))):
            rows[path].append(row)
        elif known:
            missing[name] = row
    if not rows:
        raise DataError(f"{table.path} has no fixation on any picture in {paths[0].parent}; check the names.")
    if np.nanmedian(np.abs(pixels)) <= 1:
        raise DataError(f"{table.path} gives positions from 0 to 1; give them in pixels from the top left.")
    notes = [
        f"{len(missing)} of the table's pictures are missing, such as {name}." for name in list(missing)[:1]
    ]
    # In a fixed order, so that sorting the table does not change the model.
    found = {path: pixels[members] for path, members in rows.items()}
    return [Still(path, found[path][np.lexsort(found[path].T)]) for path in sorted(found)], tuple(notes)
