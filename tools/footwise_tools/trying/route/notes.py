"""A route's notes, from a table of times and words."""

import unicodedata
from pathlib import Path

from footwise.errors import DataError
from footwise.routes.file import MAX_NOTE_CHARACTERS, MAX_NOTES, RouteNote
from footwise_tools.common.tables import read_table
from footwise_tools.common.times import read_times_s

_TIME, _WORDS = ("time", "time_s", "seconds", "t"), ("words", "note", "notes", "say", "text")


def read_notes(path: Path) -> list[RouteNote]:
    table, notes = read_table(path, [_TIME, _WORDS], most_mb=1), []
    for row, (t_s, cell) in enumerate(zip(read_times_s(table, "time"), table.text("words"), strict=True)):
        words = " ".join(unicodedata.normalize("NFC", cell).split())
        if not 0 <= t_s < 1e6:
            raise table.error(row, "the time needs the seconds from the film's start, such as 12.5.")
        if any(line.lstrip()[:1].isdigit() for line in cell.splitlines()[1:]):
            raise table.error(row, "a note takes in the next row; close its quotes.")
        if not 0 < len(words) <= MAX_NOTE_CHARACTERS:
            raise table.error(row, f"a note needs words to speak, of up to {MAX_NOTE_CHARACTERS} characters.")
        notes.append(RouteNote(t_s, words))
    if not 0 < len(notes) <= MAX_NOTES:
        raise DataError(f"{path} has {len(notes)} notes; give from 1 to {MAX_NOTES}.")
    return list(dict.fromkeys(notes))
