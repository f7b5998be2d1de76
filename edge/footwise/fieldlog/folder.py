"""The log folder: one subfolder a walk, and the flags that protect its files."""

import contextlib
import os
import re
import secrets
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

WALK_NAME = re.compile(r"walk-(\d+)-[0-9a-f]{8}")
SEGMENT_NAME = re.compile(r"\d+\.mcap")
MARKED_SUFFIX = ".marked"
DAMAGED_SUFFIX = ".damaged"
UNCOLLECTED = "uncollected-trial"
_TRIALS_RUN = ".trials-run"


def create_private(path: Path) -> IO[bytes]:
    """A new file that only its owner can read, and whose name survives a power cut."""
    file = open(path, "xb", opener=partial(os.open, mode=0o600))  # noqa: SIM115
    _sync_folder(path.parent)
    return file


@contextlib.contextmanager
def in_use(walk: Path) -> Iterator[bool]:
    """Holds the walk for this process, and yields True if another one holds it already."""
    with contextlib.ExitStack() as stack:
        taken = False
        if sys.platform != "win32":
            import fcntl

            descriptor = os.open(walk, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                taken = isinstance(error, BlockingIOError)  # any other error is a file system with no locks
        yield taken


def set_flag(path: Path) -> None:
    with contextlib.suppress(FileExistsError):
        create_private(path).close()


def walks_in(folder: Path) -> list[Path]:
    """Oldest first."""
    named = ((WALK_NAME.fullmatch(path.name), path) for path in folder.iterdir())
    return [
        path for _, path in sorted((int(name[1]), path) for name, path in named if name and path.is_dir())
    ]


def segments_in(walk: Path) -> list[Path]:
    segments = (path for path in walk.iterdir() if SEGMENT_NAME.fullmatch(path.name))
    return sorted(segments, key=lambda path: int(path.stem))


def create_walk(folder: Path) -> Path:
    """The number gives the order with no clock; the random part keeps boards' walks apart."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    earlier = walks_in(folder)
    number = int(earlier[-1].name.split("-")[1]) + 1 if earlier else 1
    walk = folder / f"walk-{number:05}-{secrets.token_hex(4)}"
    walk.mkdir(mode=0o700)
    _sync_folder(folder)
    return walk


def claim_trial(folder: Path, key: str) -> bool:
    """True only the first time, so that a restart never resumes a trial."""
    (folder / _TRIALS_RUN).mkdir(mode=0o700, exist_ok=True)
    _sync_folder(folder)
    try:
        create_private(folder / _TRIALS_RUN / key).close()
    except FileExistsError:
        return False
    return True


def _sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # not every file system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
