"""A table's column of times, as people read them off a stopwatch, a clock or a video player."""

import math
import re

from footwise_tools.common.tables import Table

_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00( ?[AP]M)?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)


def read_times_s(table: Table, column: str) -> list[float]:
    """Seconds, or all as m:ss or h:mm:ss."""
    cells = table.text(column)
    if any(":" in cell for cell in cells):
        times_s = [_clock_s(cell) for cell in cells]
        if len(cells) > 1 and all(_WHOLE_MINUTES.fullmatch(cell) for cell in cells):
            raise table.error(
                len(cells) - 1,
                f"every time is in whole minutes, like {cells[-1]!r}, as when a spreadsheet takes minutes "
                "and seconds for hours and minutes; write the times in seconds.",
            )
    else:
        times_s = table.numbers(column).tolist()
    for row, t_s in enumerate(times_s):
        if not math.isfinite(t_s):
            example = f"write every {column} as 75.5, or all as 1:15.5"
            raise table.error(row, f"{cells[row][:40]!r} is not a time; {example}.")
    return times_s


def _clock_s(cell: str) -> float:
    if cell == "0":
        return 0.0
    if not (parts := _CLOCK.fullmatch(cell)):
        return math.nan
    hours, minutes, seconds = int(parts[1] or 0), int(parts[2]), float(parts[3].replace(",", "."))
    if parts[4]:
        if parts[1] is None:
            return math.nan  # hours and minutes alone are too coarse to place in a block
        hours = hours % 12 + 12 * (parts[4].lower() == "p")
    return hours * 3600 + minutes * 60 + seconds
