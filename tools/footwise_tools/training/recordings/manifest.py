"""The optional table that says who walked where, and how to read each recording."""

import math
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path

from footwise_tools.common.names import as_stored
from footwise_tools.common.tables import Table, read_table
from footwise_tools.training.recordings.mapped import TICKS_PER_S, Layout

_GAITS = {"": "walk", "walk": "walk", "walking": "walk", "run": "run", "running": "run"}
_UNITS = {unit: unit for unit in ("", *TICKS_PER_S)}
_ORIGINS = {"": False, "top left": False, "bottom left": True}
_DAY_S = 86400
_LIMITS = {
    "start_s": (0, _DAY_S),
    "end_s": (0, _DAY_S),
    "gaze_right_deg": (-20, 20),
    "gaze_up_deg": (-20, 20),
    "gaze_delay_s": (-_DAY_S, _DAY_S),
    "hfov_deg": (20, 160),
}
_NAMES = ("time_column", "x_column", "y_column")
_WORDS = ("participant", "terrain", "gait", "table", "time_unit", "origin", *_NAMES)


@dataclass(frozen=True, slots=True)
class ManifestEntry:
    """One stretch of one recording."""

    participant: str = ""
    terrain: str = ""
    gait: str = "walk"
    start_s: float = 0.0  # from the first frame
    end_s: float = math.inf
    gaze_right_deg: float = 0.0  # added to every sample
    gaze_up_deg: float = 0.0
    gaze_delay_s: float = 0.0  # added to every sample's time
    hfov_deg: float | None = None  # wins over the recording's own calibration
    assumed_hfov_deg: float | None = None  # used only where there is none
    layout: Layout = field(default_factory=Layout)


def located(path: Path) -> Path:
    """One spelling for each place. A link to a video stays where it is, beside its table."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def manifest_in(folder: Path) -> Path | None:
    return next((path for path in folder.iterdir() if path.name.casefold() == "manifest.csv"), None)


def read_manifest(path: Path, defaults: ManifestEntry) -> dict[Path, list[ManifestEntry]]:
    """Each recording's stretches, by its `located` path. A blank cell keeps the default."""
    table = read_table(path, ["recording"], [("participant", "subject"), *_WORDS[1:], *_LIMITS], typed=True)
    words = {name: table.text(name) for name in ("recording", *_WORDS)}
    numbers = {name: table.numbers(name).tolist() for name in _LIMITS}
    entries: dict[Path, list[ManifestEntry]] = {}
    for row in range(len(table)):
        cells = {name: column[row] for name, column in words.items()}
        recording = _beside(table, row, "recording", cells["recording"])
        given = {name: column[row] for name, column in numbers.items() if not math.isnan(column[row])}
        entry = _entry(table, row, cells, given, defaults)
        if entry.end_s <= entry.start_s:
            raise table.error(row, "end_s is not after start_s; correct them.")
        others = entries.setdefault(recording, [])
        if any(entry.start_s < other.end_s and other.start_s < entry.end_s for other in others):
            raise table.error(row, "this overlaps an earlier row; give each its start_s and end_s.")
        others.append(entry)
    return entries


def _entry(
    table: Table, row: int, cells: dict[str, str], given: dict[str, float], defaults: ManifestEntry
) -> ManifestEntry:
    for name, value in given.items():
        low, high = _LIMITS[name]
        if not low <= value <= high:
            raise table.error(row, f"{name} is {value:g}; give a number from {low:g} to {high:g}.")
    chosen = {name: cells[name].casefold().replace("-", " ") for name in ("gait", "time_unit", "origin")}
    for name, choices in (("gait", _GAITS), ("time_unit", _UNITS), ("origin", _ORIGINS)):
        if chosen[name] not in choices:
            raise table.error(row, f"{name} is '{cells[name]}'; give one of: {', '.join(list(choices)[1:])}.")
    time, x, y = (cells[name] or getattr(defaults.layout, name) for name in _NAMES)
    path = _beside(table, row, "table", cells["table"]) if cells["table"] else None
    unit = chosen["time_unit"] or defaults.layout.time_unit
    layout = Layout(path, time, x, y, unit, _ORIGINS[chosen["origin"]])
    labels = {name: _label(cells[name]) for name in ("participant", "terrain")}
    return replace(defaults, gait=_GAITS[chosen["gait"]], layout=layout, **labels, **given)  # type: ignore[arg-type]


def _label(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split())


def _beside(table: Table, row: int, column: str, cell: str) -> Path:
    path = as_stored(table.path.parent / cell.replace("\\", "/"))
    if not cell or not path.exists():
        raise table.error(row, f"there is no {column} '{cell}'; give its path from the manifest's folder.")
    return located(path)
