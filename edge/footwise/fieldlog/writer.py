"""Writes one walk as a row of short MCAP segments."""

import contextlib
import math
import os
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timezone
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import IO

import msgspec
from mcap.records import Message
from mcap.writer import Writer

from footwise.fieldlog.cap import DiskCap
from footwise.fieldlog.folder import (
    MARKED_SUFFIX,
    UNCOLLECTED,
    create_private,
    create_walk,
    in_use,
    set_flag,
)
from footwise.fieldlog.journal import Item, Journal
from footwise.fieldlog.schema import (
    CHANNEL_IDS,
    Bookmark,
    CoreStart,
    End,
    Photo,
    Record,
    TrialStart,
    WalkStart,
)
from footwise.fieldlog.segment import start_segment, write_chunk
from footwise.settings import Settings

FLUSH_INTERVAL_S = 1.0
SEGMENT_S = 60.0
_SEGMENT_BYTES = 32_000_000
_SEGMENTS_IN_CAP = 10  # at least, so that a small cap drops a little at a time
_REPEAT_CONTEXT_WRITES = 10
_CONTEXT = frozenset({CoreStart, TrialStart})
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")

_encode = msgspec.json.Encoder(enc_hook=float).encode


@dataclass
class _Segment:
    path: Path
    file: IO[bytes]
    mcap: Writer
    start_s: float
    writes: int = 0
    size_bytes: int = 0


class WalkWriter:
    """Touches the disk only in `open`, `write` and `close`. After an OSError it can be used again."""

    def __init__(self, folder: Path, settings: Settings, source: str | None, cap_mb: float | None) -> None:
        self._folder, self._settings, self._source = folder, settings, source
        self._journal = Journal(settings.log)
        self._cap = None if cap_mb is None else DiskCap(folder, cap_mb)
        self._segment_bytes = min(_SEGMENT_BYTES, (cap_mb or math.inf) * 1e6 / _SEGMENTS_IN_CAP)
        self.walk: Path | None = None
        self._segment: _Segment | None = None
        self._segment_count = 0
        self._closed: deque[tuple[Path, float]] = deque(maxlen=64)  # with their end times, for marks
        self._context: dict[type, Record] = {}
        self._numbers = count(), count()  # so that a reader can tell what is missing
        self._lock = contextlib.ExitStack()
        self._now_s = 0.0
        self._marked_until_s = -math.inf

    def open(self) -> Path:
        if self.walk is None or not self.walk.is_dir():
            self.walk = create_walk(self._folder)
            self._lock.enter_context(in_use(self.walk))
        return self.walk

    def write(self, items: Iterable[Item], sync: bool = True) -> None:
        records = self._journal.records(items)
        if not records:
            return
        self._note(records)
        chunks = self._chunks(records)
        try:
            self._store(records, chunks, sync)
        except OSError:
            self._abandon_segment()
            raise

    def close(self) -> None:
        with self._lock:
            if self._context:
                self.write([End(self._now_s)])
            try:
                self._finish_segment()
            finally:
                self._abandon_segment()

    def _note(self, records: list[Record]) -> None:
        if not self._context:
            self._now_s = min(record.t_s for record in records)
            self._context[WalkStart] = self._describe_walk()
        for record in records:
            if record.t_s > self._now_s:
                self._now_s = record.t_s
            if type(record) in _CONTEXT:
                self._context[type(record)] = record

    def _describe_walk(self) -> WalkStart:
        return WalkStart(
            t_s=self._now_s,
            version=version("footwise"),
            source=self._source,
            boot_id=_BOOT_ID.read_text().strip() if self._source is None and _BOOT_ID.exists() else None,
            clock_utc=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            settings=msgspec.to_builtins(self._settings),
        )

    def _chunks(self, records: list[Record]) -> list[list[Message]]:
        """Pictures are chunked and numbered apart, so that a reader can pass them by."""
        writes = 0 if self._segment is None else self._segment.writes
        if writes % _REPEAT_CONTEXT_WRITES == 0 or writes == 1 or isinstance(records[-1], End):
            new = {type(record) for record in records}
            records = [record for kind, record in self._context.items() if kind not in new] + records
        chunks: list[list[Message]] = [[], []]
        for record in records:
            kind, time_ns = type(record), int(record.t_s * 1e9) if record.t_s > 0 else 0
            stream = kind is Photo
            number = next(self._numbers[stream])
            chunks[stream].append(Message(CHANNEL_IDS[kind], time_ns, _encode(record), time_ns, number))
        return chunks

    def _store(self, records: list[Record], chunks: list[list[Message]], sync: bool) -> None:
        if self._cap is not None:
            self._cap.refuse_if_full()
        segment = self._segment or self._start_segment(records[0].t_s)
        self._protect(segment, records)
        for chunk in filter(None, chunks):
            write_chunk(segment.mcap, chunk)
        if sync:
            os.fsync(segment.file.fileno())
        segment.writes += 1
        added_bytes, segment.size_bytes = segment.file.tell() - segment.size_bytes, segment.file.tell()
        if self._now_s - segment.start_s >= SEGMENT_S or segment.size_bytes >= self._segment_bytes:
            self._finish_segment()
            added_bytes += segment.path.stat().st_size - segment.size_bytes
        if self._cap is not None:
            self._cap.make_room(added_bytes, segment.path)

    def _protect(self, segment: _Segment, records: list[Record]) -> None:
        """Flag what the disk cap must spare, before it is written."""
        log = self._settings.log
        for mark in (record for record in records if isinstance(record, Bookmark)):
            self._marked_until_s = mark.t_s + log.after_mark_s
            for path, end_s in self._closed:
                if end_s >= mark.t_s - log.before_mark_s and path.exists():
                    set_flag(path.with_suffix(MARKED_SUFFIX))
        if records[0].t_s <= self._marked_until_s:
            set_flag(segment.path.with_suffix(MARKED_SUFFIX))
        if any(isinstance(record, TrialStart) for record in records):
            set_flag(segment.path.with_name(UNCOLLECTED))

    def _start_segment(self, start_s: float) -> _Segment:
        path = self.open() / f"{self._segment_count:05}.mcap"
        self._segment_count += 1
        file = create_private(path)
        self._segment = _Segment(path, file, start_segment(file), start_s)
        return self._segment

    def _finish_segment(self) -> None:
        if (segment := self._segment) is not None:
            segment.mcap.finish()  # type: ignore[no-untyped-call]
            segment.file.flush()
            os.fsync(segment.file.fileno())
            self._abandon_segment()

    def _abandon_segment(self) -> None:
        segment, self._segment = self._segment, None
        if segment is None:
            return
        self._closed.append((segment.path, self._now_s))
        with contextlib.suppress(OSError):
            segment.file.close()
        if segment.writes == 0:  # or a full disk would gain an empty file at every retry
            with contextlib.suppress(OSError):
                segment.path.with_suffix(MARKED_SUFFIX).unlink(missing_ok=True)
                segment.path.unlink()
