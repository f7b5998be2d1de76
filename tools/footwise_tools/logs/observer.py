"""An observer's notes, read from a table and placed on the clock of each walk."""

import re
from dataclasses import dataclass
from pathlib import Path

from footwise.errors import DataError
from footwise_tools.common.tables import Table, plain, read_table
from footwise_tools.common.times import read_times_s
from footwise_tools.logs.summary import WalkSummary

EVENT_KINDS = ("contact", "veer", "intervention")
"""What a trial counts."""
NOTE = "note"
_LARGEST_TABLE_MB = 20
_SYNC, _MARK = "sync", "mark"
_TIME = ("time", "time_s", "time (s)", "t", "t_s", "seconds")


@dataclass(frozen=True, slots=True)
class Observation:
    t_s: float
    kind: str
    note: str
    arm: str | None  # None outside a trial's blocks, or where the log has no frames


def read_observations(path: Path, summaries: list[WalkSummary]) -> dict[WalkSummary, list[Observation]]:
    """A walk with no rows was not observed, and is left out. One with only a sync row had no events."""
    columns = [("event", "kind", "type"), ("note", "notes", "comment", "comments")]
    table = read_table(path, [_TIME], [*columns, "participant", "route", "walk"], most_mb=_LARGEST_TABLE_MB)
    if "event" not in table and "note" not in table:
        raise DataError(f"{path} has no column 'event' or 'note'; add a heading row that names one.")
    rows = _Rows(table)
    found = {summary: rows.observations(summary, own) for summary, own in _by_walk(table, summaries).items()}
    candidates = _trials_or_all(summaries)
    return found or ({candidates[0]: []} if len(candidates) == 1 else {})


class _Rows:
    def __init__(self, table: Table) -> None:
        self._table, self._times_s, self._notes = table, read_times_s(table, "time"), table.text("note")
        self._kinds = [_kind(cell) for cell in table.text("event")]

    def observations(self, summary: WalkSummary, rows: list[int]) -> list[Observation]:
        offset_s, events = self._offset_s(summary, rows), []
        for row in rows:
            t_s, kind, note = self._times_s[row] + offset_s, self._kinds[row], self._notes[row]
            # A trial's counts would silently lose a misspelt or unnamed event. A lesson's notes are free.
            if summary.trial and kind not in (*EVENT_KINDS, NOTE, _SYNC, _MARK):
                known = ", ".join((*EVENT_KINDS, NOTE))
                raise self._table.error(row, f"{kind[:40]!r} is not an event; use {known} or {_SYNC}.")
            if kind != _SYNC:
                step = summary.step_at(t_s)
                events.append(Observation(t_s, kind or NOTE, note, step.arm if step else None))
        if events and not any(summary.walk.start_s <= event.t_s <= summary.walk.end_s for event in events):
            zero = "the sync beep" if summary.trial else "the aid said that it was ready"
            raise self._table.error(
                rows[-1],
                f"no time falls within {summary.walk.name}; give seconds or minutes:seconds since {zero}, "
                "or add a row with the event 'sync' at that time.",
            )
        return sorted(events, key=lambda event: event.t_s)

    def _offset_s(self, summary: WalkSummary, rows: list[int]) -> float:
        """From the observer's clock to the log's."""
        syncs, marks = ([row for row in rows if self._kinds[row] == kind] for kind in (_SYNC, _MARK))
        if len(syncs) > 1:
            raise self._table.error(syncs[1], "a second sync for one walk; keep one, or add a 'walk' column.")
        if syncs or not marks:
            return summary.sync_s - (self._times_s[syncs[0]] if syncs else 0.0)
        if not summary.marks:
            raise self._table.error(marks[0], f"{summary.walk.name} has no press of the mark button.")
        return summary.marks[0].mark.t_s - min(self._times_s[row] for row in marks)


def _kind(cell: str) -> str:
    known = plain(cell).removesuffix("s")
    return known if known in (*EVENT_KINDS, NOTE, _SYNC, _MARK) else cell


def _trials_or_all(summaries: list[WalkSummary]) -> list[WalkSummary]:
    """The walks that a row may mean if it names none."""
    return [summary for summary in summaries if summary.trial] or summaries


def _by_walk(table: Table, summaries: list[WalkSummary]) -> dict[WalkSummary, list[int]]:
    rows: dict[WalkSummary, list[int]] = {}
    columns = [table.text(column) for column in ("participant", "route", "walk")]
    for row, (participant, route, walk) in enumerate(zip(*columns, strict=True)):
        candidates = summaries if walk else _trials_or_all(summaries)
        matches = [summary for summary in candidates if _fits(summary, participant, route, walk)]
        noun = "trial" if all(summary.trial for summary in candidates) else "walk"
        if len(matches) > 1:
            remedy = "fill in 'participant' and 'route', or 'walk'"
            if noun == "walk":
                remedy = f"name its folder, such as {matches[-1].walk.name}, in a 'walk' column"
            raise table.error(row, f"more than one {noun} fits; {remedy}.")
        if not matches:
            named = " ".join(filter(None, (participant, route, walk)))[:80]
            raise table.error(row, f"no {noun} in these logs fits {named!r}; correct it, or add its log.")
        rows.setdefault(matches[0], []).append(row)
    return rows


def _fits(summary: WalkSummary, participant: str, route: str, walk: str) -> bool:
    pairs = [(walk, summary.walk.name)]
    if trial := summary.trial:  # only a trial's log knows who walked, and where
        pairs += [(participant, trial.participant), (route, trial.route)]
    return all(_code(wanted) in ("", _code(logged)) for wanted, logged in pairs)


def _code(code: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return re.sub(r"^0+(?=\d+$)", "", code.strip().casefold())
