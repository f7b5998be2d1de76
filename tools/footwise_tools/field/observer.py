"""An observer's events, read from a table and placed on the clock of each trial."""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from footwise.errors import DataError
from footwise.fieldlog.schema import TrialStart
from footwise_tools.field.summary import Summary
from footwise_tools.tables import Table, plain, read_table

EVENT_KINDS = ("contact", "veer", "intervention")
LARGEST_TABLE_BYTES = 20_000_000
_SYNC = "sync"
_TIME = ("time", "time_s", "time (s)", "t", "t_s", "seconds")
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00( ?[AP]M)?", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Observation:
    t_s: float
    kind: str
    note: str
    arm: str | None  # None outside the trial's blocks, or where the log has no frames


def read_observations(path: Path, summaries: list[Summary]) -> dict[Summary, list[Observation]]:
    """A walk with no rows was not observed, and is left out. One with only a sync row had no events."""
    trials = {summary: summary.trial for summary in summaries if summary.trial is not None}
    if not trials:
        raise DataError(f"{path} is timed from a trial's sync beep, but these logs hold no trial.")
    if path.is_file() and path.stat().st_size > LARGEST_TABLE_BYTES:
        raise DataError(
            f"{path} is over {LARGEST_TABLE_BYTES // 10**6} MB; check that it is the observer's table."
        )
    table = read_table(
        path, [_TIME, ("event", "kind", "type")], ["participant", "route", "walk", ("note", "notes")]
    )
    kinds, times_s, notes = _kinds(table), _times_s(table), table.text("note")
    observations = {}
    for summary, rows in _rows_by_walk(table, trials).items():
        syncs = [row for row in rows if kinds[row] == _SYNC]
        if len(syncs) > 1:
            raise table.error(syncs[1], "a second sync for one trial; keep one, or add a 'walk' column.")
        offset_s = trials[summary].t_s - (times_s[syncs[0]] if syncs else 0.0)
        events = [
            Observation(
                times_s[row] + offset_s, kinds[row], notes[row], _arm(summary, times_s[row] + offset_s)
            )
            for row in rows
            if kinds[row] != _SYNC
        ]
        if events and not any(summary.walk.start_s <= event.t_s <= summary.walk.end_s for event in events):
            raise table.error(
                rows[-1],
                f"no time falls within {summary.walk.name}; give seconds or minutes:seconds since the sync "
                "beep, or add a row with the event 'sync' at the beep's time.",
            )
        observations[summary] = sorted(events, key=lambda event: event.t_s)
    return observations or ({next(iter(trials)): []} if len(trials) == 1 else {})


def _arm(summary: Summary, t_s: float) -> str | None:
    """An event counts only where the arms' minutes do."""
    place = bisect_right(summary.spans, t_s, key=lambda span: span.first.t_s) - 1
    return summary.spans[place].first.arm if place >= 0 and t_s <= summary.spans[place].end_s else None


def _kinds(table: Table) -> list[str]:
    kinds = [plain(cell).removesuffix("s") for cell in table.text("event")]
    for row, kind in enumerate(kinds):
        if kind not in (*EVENT_KINDS, _SYNC):
            cell = table.text("event")[row][:40]
            raise table.error(row, f"{cell!r} is not an event; use {', '.join(EVENT_KINDS)} or {_SYNC}.")
    return kinds


def _times_s(table: Table) -> list[float]:
    cells = table.text("time")
    if any(":" in cell for cell in cells):
        times_s = [_clock_s(cell) for cell in cells]
        if len(cells) > 1 and all(_WHOLE_MINUTES.fullmatch(cell) for cell in cells):
            raise table.error(
                len(cells) - 1,
                f"every time is in whole minutes, like {cells[-1]!r}, as when a spreadsheet takes minutes "
                "and seconds for hours and minutes; write the times in seconds.",
            )
    else:
        times_s = table.numbers("time").tolist()
    for row, t_s in enumerate(times_s):
        if not math.isfinite(t_s):
            raise table.error(
                row, f"{cells[row][:40]!r} is not a time; write every time as 75.5, or all as 1:15.5."
            )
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


def _rows_by_walk(table: Table, trials: dict[Summary, TrialStart]) -> dict[Summary, list[int]]:
    rows: dict[Summary, list[int]] = {}
    keys = {
        summary: _codes(trial.participant, trial.route, summary.walk.name)
        for summary, trial in trials.items()
    }
    columns = [table.text(column) for column in ("participant", "route", "walk")]
    for row, cells in enumerate(zip(*columns, strict=True)):
        wanted = _codes(*cells)
        matches = [
            summary
            for summary, key in keys.items()
            if all(want in ("", code) for want, code in zip(wanted, key, strict=True))
        ]
        if len(matches) > 1:
            raise table.error(row, "more than one trial fits; fill in 'participant' and 'route', or 'walk'.")
        if not matches:
            named = " ".join(filter(None, cells))[:80]
            raise table.error(row, f"no trial in these logs fits {named!r}; correct the row, or add its log.")
        rows.setdefault(matches[0], []).append(row)
    return rows


def _codes(*codes: str) -> tuple[str, ...]:
    """A spreadsheet turns 007 into 7."""
    return tuple(re.sub(r"^0+(?=\d+$)", "", code.strip().casefold()) for code in codes)
