"""Still pictures with a table of the fixations on each."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from footwise.capture.images import list_images
from footwise.errors import DataError
from footwise_tools.common.names import as_stored, folded
from footwise_tools.common.tables import read_table
from footwise_tools.training.recordings.recording import Floats


@dataclass(frozen=True, slots=True)
class Still:
    path: Path
    pixels: Floats  # from the picture's top left corner


def recognises(folder: Path) -> bool:
    return all(as_stored(folder / name).exists() for name in ("fixations.csv", "images"))


def read(folder: Path) -> tuple[list[Still], tuple[str, ...]]:
    """The pictures that have fixations, sorted by name, and notes on what was left out."""
    table = read_table(as_stored(folder / "fixations.csv"), [("image", "file", "filename"), "x", "y"])
    paths = list_images(as_stored(folder / "images"))
    # A spreadsheet turns the name 007 into the number 7.
    by_name = {folded(name): path for path in paths for name in (path.stem.lstrip("0") or "0", path.stem)}
    by_name |= {folded(path.name): path for path in paths} | {path.name: path for path in paths}
    pixels = np.column_stack([table.numbers("x"), table.numbers("y")])
    rows, missing = defaultdict(list), {}
    cells = table.text("image")
    for row in np.flatnonzero(np.isfinite(pixels.sum(axis=1))).tolist():
        if not (name := cells[row].replace("\\", "/").rpartition("/")[2]):
            raise table.error(row, "the fixation names no image; fill in every row.")
        if path := by_name.get(name) or by_name.get(folded(name)):
            rows[path].append(row)
        else:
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
