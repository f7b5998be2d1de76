"""The log folder: one subfolder a walk, the flags that protect its files, and the disk cap."""

import contextlib
import errno
import os
import re
import secrets
import shutil
from pathlib import Path
from typing import IO

from footwise.settings.log import LogSettings

WALK_NAME = re.compile(r"walk-(\d+)-[0-9a-f]{8}")
SEGMENT_NAME = re.compile(r"\d+\.mcap")
MARKED_SUFFIX = ".marked"
DAMAGED_SUFFIX = ".damaged"
UNCOLLECTED = "uncollected-trial"
DEVICE_CAP_MB = 4000
_TRIALS_RUN = ".trials-run"
_RESERVE_BYTES = 200_000_000  # left for the rest of the system, or a twentieth of a small disk
_SLACK = 0.02  # of the cap, freed beyond the need so that the folder is seldom listed


def default_folder(settings: LogSettings) -> Path:
    if settings.folder is not None:
        return Path(settings.folder).expanduser()
    return Path(os.environ.get("STATE_DIRECTORY") or Path.home() / ".local/state/footwise") / "logs"


def create_private(path: Path) -> IO[bytes]:
    """A new file that only its owner can read, and whose name survives a power cut."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    _sync_folder(path.parent)
    return os.fdopen(descriptor, "wb")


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


class DiskCap:
    """Drops the oldest segments first, marked ones last, and an uncollected trial never."""

    def __init__(self, folder: Path, cap_mb: float) -> None:
        self._folder = folder
        self._cap_bytes = int(cap_mb * 1e6)
        self._used_bytes: int | None = None

    def make_room(self, added_bytes: int, open_segment: Path | None) -> None:
        """Call after each write. Raises OSError when the log may not grow."""
        disk = shutil.disk_usage(self._folder)
        short_bytes = min(_RESERVE_BYTES, disk.total // 20) - disk.free
        if self._used_bytes is not None:
            self._used_bytes += added_bytes
            if self._used_bytes <= self._cap_bytes and short_bytes <= 0:
                return
        sizes = {
            segment: segment.stat().st_size
            for walk in walks_in(self._folder)
            for segment in segments_in(walk)
        }
        self._used_bytes = sum(sizes.values())
        if self._used_bytes <= self._cap_bytes and short_bytes <= 0:
            return
        kept = {walk for walk in {segment.parent for segment in sizes} if (walk / UNCOLLECTED).exists()}
        droppable = [segment for segment in sizes if segment != open_segment and segment.parent not in kept]
        marked = {segment for segment in droppable if segment.with_suffix(MARKED_SUFFIX).exists()}
        if short_bytes > sum(sizes[segment] for segment in droppable if segment not in marked):
            # Something else has filled the disk, and giving up every log would not cure it.
            raise OSError(errno.ENOSPC, "The disk is full")
        needed_bytes = max(self._used_bytes - self._cap_bytes, short_bytes)
        for segment in sorted(droppable, key=marked.__contains__):
            if needed_bytes <= (0 if segment in marked else -_SLACK * min(self._cap_bytes, disk.total)):
                break
            _drop(segment)
            needed_bytes -= sizes[segment]
            self._used_bytes -= sizes[segment]
        if needed_bytes > 0:
            raise OSError(errno.ENOSPC, "Uncollected trials fill the log's cap")


def _drop(segment: Path) -> None:
    for suffix in (segment.suffix, MARKED_SUFFIX, DAMAGED_SUFFIX):
        segment.with_suffix(suffix).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # unless that was its last file
        segment.parent.rmdir()


def _sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # not every file system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
