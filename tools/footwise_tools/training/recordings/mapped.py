"""Any video with a table of gaze, whose columns the user names."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from footwise.errors import DataError
from footwise_tools.common.folders import table_stems, tables_in, videos_in
from footwise_tools.common.names import folded
from footwise_tools.common.tables import first_rows, plain, read_table
from footwise_tools.training.recordings.recording import MIN_CONFIDENCE, Floats, Gaze, Recording, clock
from footwise_tools.training.recordings.video import Video

TICKS_PER_S = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_USUAL_TIME = tuple(
    f"{name} {unit}".strip() for unit in ("", *TICKS_PER_S) for name in ("time", "t", "timestamp")
)
_USUAL_X, _USUAL_Y = (
    (axis, f"{axis} px", f"gaze {axis}", f"gaze {axis} px", f"gaze point {axis}") for axis in "xy"
)
_USUAL_COLUMNS = _USUAL_TIME, _USUAL_X, _USUAL_Y
_SAMPLE_RATES_HZ = (4, 2500)  # under a factor of 1000, so only one unit of time can fit


@dataclass(frozen=True, slots=True)
class Layout:
    """Where the gaze is. What is left empty is looked for under its usual name."""

    table: Path | None = None
    time_column: str = ""
    x_column: str = ""
    y_column: str = ""
    time_unit: str = ""
    y_up: bool = False


def table_for(video: Path) -> Path | None:
    """The table with the video's name, or the only table beside the only video."""
    tables = tables_in(video.parent)
    alone = len(tables) == len(videos_in(video.parent)) == 1
    return next((table for table in tables if alone or folded(table.stem) in table_stems(video)), None)


def holds_gaze(table: Path) -> bool:
    """Whether a table has the usual headings of gaze. It may still be broken: `read_gaze` says how."""
    rows = ({plain(cell) for cell in cells} for cells in first_rows(table))
    return any(all(row & set(map(plain, names)) for names in (_USUAL_X, _USUAL_Y)) for row in rows)


def read(path: Path, layout: Layout) -> Recording:
    video = Video.open(path)
    video = replace(video, t_s=video.t_s - video.t_s[0])
    table = layout.table or table_for(path)
    if table is None:
        raise DataError(
            f"{path} has no gaze table; put {path.stem}.csv beside it, or name one in a manifest. "
            "To teach the route that it shows, use `footwise route teach`."
        )
    gaze, notes = read_gaze(table, layout, video.size_px), tuple[str, ...]()
    if len(gaze.t_s) and not (gaze.t_s[0] < video.t_s[-1] and gaze.t_s[-1] > 0):
        note = "its table has a clock of its own, so the first row is taken as the video's start."
        gaze, notes = gaze.shifted(-gaze.clock_s[0]), (note,)
    return Recording("video and table", (video,), gaze, None, notes=notes)


def read_gaze(path: Path, layout: Layout, size_px: tuple[int, int]) -> Gaze:
    named = layout.time_column, layout.x_column, layout.y_column
    columns = [(name,) if name else usual for name, usual in zip(named, _USUAL_COLUMNS, strict=True)]
    try:
        table = read_table(path, columns, ["confidence"])
    except DataError as error:
        hint = "give the time, x and y headings with --columns"
        raise DataError(str(error).replace("add a heading row that names it", hint)) from error
    time, across, down = (column[0] for column in columns)
    ticks, x, y = clock(table, time), table.numbers(across), table.numbers(down)
    is_doubtful = table.numbers("confidence") < MIN_CONFIDENCE
    valid = np.isfinite(x + y + ticks) & ((x != 0) | (y != 0)) & ~is_doubtful
    if valid.sum() < 2:
        raise DataError(f"{path} has no gaze under '{table.headings[across]}'; name other columns.")
    unit = layout.time_unit or _unit_in(table.headings[time]) or _unit_by_rate(path, ticks[valid])
    if np.median(np.abs([x[valid], y[valid]])) <= 1:
        x, y = x * size_px[0] - 0.5, y * size_px[1] - 0.5
    y = size_px[1] - 1 - y if layout.y_up else y
    return Gaze.of(ticks / TICKS_PER_S[unit], x, y, valid)


def _unit_in(heading: str) -> str:
    spelt = unicodedata.normalize("NFKC", heading).lower().replace("\N{GREEK SMALL LETTER MU}", "u")
    found = re.search(r"[\W_]([mun]?s)\W*$", spelt)
    return found[1] if found else ""


def _unit_by_rate(path: Path, ticks: Floats) -> str:
    steps = np.diff(np.unique(ticks))
    step = np.median(steps) if len(steps) else 1
    for unit, per_s in TICKS_PER_S.items():
        # A step of exactly 1 may as well be a frame number as a millisecond.
        if step != 1 and _SAMPLE_RATES_HZ[0] <= per_s / step <= _SAMPLE_RATES_HZ[1]:
            return unit
    raise DataError(f"{path} does not show the unit of its times; give --time-unit s, ms, us or ns.")
