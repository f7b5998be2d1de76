"""The disk cap: it drops the oldest segments first, marked ones last, and an uncollected trial never."""

import contextlib
import errno
import shutil
import time
from pathlib import Path

from footwise.fieldlog.folder import DAMAGED_SUFFIX, MARKED_SUFFIX, UNCOLLECTED, segments_in, walks_in

DEVICE_CAP_MB = 4000
RETRY_S = 10.0  # listing a full folder is slow
_RESERVE_BYTES = 200_000_000  # left for the rest of the system, or a twentieth of a small disk
_SLACK = 0.02  # of the cap, freed beyond the need so that the folder is seldom listed


class DiskCap:
    def __init__(self, folder: Path, cap_mb: float) -> None:
        self._folder = folder
        self._cap_bytes = int(cap_mb * 1e6)
        self._used_bytes: int | None = None
        self._refusal: tuple[float, str] | None = None

    def refuse_if_full(self) -> None:
        """Call before each write."""
        if self._refusal is not None:
            refused_s, cause = self._refusal
            if time.monotonic() - refused_s < RETRY_S:
                raise OSError(errno.ENOSPC, cause)
            self._refusal = self._used_bytes = None
            self.make_room(0, None)

    def make_room(self, added_bytes: int, open_segment: Path | None) -> None:
        """Call after each write. Raises OSError when the log may not grow."""
        disk = shutil.disk_usage(self._folder)
        short_bytes = min(_RESERVE_BYTES, disk.total // 20) - disk.free
        if self._used_bytes is not None:
            self._used_bytes += added_bytes
            if max(self._used_bytes - self._cap_bytes, short_bytes) <= 0:
                return
        sizes = self._segment_sizes()
        self._used_bytes = sum(sizes.values())
        needed_bytes = max(self._used_bytes - self._cap_bytes, short_bytes)
        if needed_bytes <= 0:
            return
        kept = {walk for walk in {segment.parent for segment in sizes} if (walk / UNCOLLECTED).exists()}
        droppable = [segment for segment in sizes if segment != open_segment and segment.parent not in kept]
        marked = {segment for segment in droppable if segment.with_suffix(MARKED_SUFFIX).exists()}
        if short_bytes > sum(sizes[segment] for segment in droppable if segment not in marked):
            raise self._refuse("The disk is full")  # of something else: losing the logs would not cure it
        slack_bytes = _SLACK * min(self._cap_bytes, disk.total)
        for segment in sorted(droppable, key=marked.__contains__):
            if needed_bytes <= (0 if segment in marked else -slack_bytes):
                break
            _drop(segment)
            needed_bytes -= sizes[segment]
            self._used_bytes -= sizes[segment]
        if needed_bytes > 0:
            raise self._refuse("Uncollected trials fill the log's cap")

    def _segment_sizes(self) -> dict[Path, int]:
        """Oldest first."""
        sizes: dict[Path, int] = {}
        for walk in walks_in(self._folder):
            with contextlib.suppress(FileNotFoundError, PermissionError):  # just moved, or another user's
                sizes.update((segment, segment.stat().st_size) for segment in segments_in(walk))
        return sizes

    def _refuse(self, cause: str) -> OSError:
        self._refusal = time.monotonic(), cause
        return OSError(errno.ENOSPC, cause)


def _drop(segment: Path) -> None:
    for suffix in (segment.suffix, MARKED_SUFFIX, DAMAGED_SUFFIX):
        segment.with_suffix(suffix).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # it goes with its last file
        segment.parent.rmdir()
