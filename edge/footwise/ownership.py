"""A command replaces a file only if its bytes are exactly what Footwise wrote, or if the user forces it.

Footwise keeps a digest of each file that it writes, with the kind of output that it was. The record holds no
name and no content. Where it cannot be kept, nothing is known to be ours, and so nothing is replaced.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from footwise.errors import FootwiseError
from footwise.files import replacing

FORCE_VARIABLE = "FOOTWISE_FORCE"
"""Set by --force. It is in the environment, so that a command's worker processes have it too."""

# The kinds of output. One kind never replaces another, so a slip of the hand cannot cost a trained model.
CARD = "card"
CUE_LINES = "cue lines"
FIGURES = "figures"
MAPS = "maps"
MODEL = "model"
PAGE = "page"
PICTURE = "picture"
ROUTE = "route"
SOUND = "sound"
TABLE = "table"
TEACHER = "teacher"
VIDEO = "video"

_MOST_REMEMBERED = 500_000
_CHUNK_BYTES = 1 << 20


def refuse_foreign(path: Path, kind: str) -> None:
    """An empty file holds nothing to lose, and scripts make those to reserve a name."""
    if os.environ.get(FORCE_VARIABLE) == "1" or not (path.is_file() and path.stat().st_size):
        return
    digest = _digest(path, kind)
    with suppress(OSError, RuntimeError, sqlite3.Error), closing(_open_record()) as record:
        if record.execute("SELECT 1 FROM written WHERE digest = ?", [digest]).fetchone():
            return
    raise FootwiseError(
        f"This would replace {path}, which has been edited or is not an earlier output of this kind; "
        "choose another name, or add --force."
    )


@contextmanager
def writing(path: Path, kind: str) -> Iterator[Path]:
    """`replacing`, for a name that a user chose."""
    refuse_foreign(path, kind)
    with replacing(path) as scratch:
        yield scratch
        if scratch.is_file() and scratch != path:
            refuse_foreign(path, kind)  # it may have been edited during a long run
            _remember(_digest(scratch, kind))


def _digest(path: Path, kind: str) -> bytes:
    digest = hashlib.sha256(kind.encode() + b"\0")
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.digest()


def _remember(digest: bytes) -> None:
    with suppress(OSError, RuntimeError, sqlite3.Error), closing(_open_record()) as record, record:
        row = record.execute("INSERT OR REPLACE INTO written VALUES (?)", [digest]).lastrowid
        record.execute("DELETE FROM written WHERE rowid <= ?", [(row or 0) - _MOST_REMEMBERED])


def _open_record() -> sqlite3.Connection:
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "footwise"
    folder.mkdir(parents=True, exist_ok=True)
    record = sqlite3.connect(folder / "written.sqlite")
    record.execute("PRAGMA synchronous = OFF")  # a lost row costs only a --force
    record.execute("CREATE TABLE IF NOT EXISTS written (digest BLOB UNIQUE)")
    return record
