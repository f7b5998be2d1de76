"""Decides which records a walk's log holds. It does no I/O."""

import math
from collections import deque
from collections.abc import Iterable

from footwise.fieldlog.entry import Entry, decode_entry
from footwise.fieldlog.schema import (
    Bookmark,
    CoreStart,
    CueChange,
    Photo,
    Record,
    StateChange,
    Step,
    Timestamp,
    TrialEnd,
    TrialStart,
)
from footwise.fieldlog.trial import arm_at
from footwise.settings.log import LogSettings

Item = bytes | Record
"""A Packer's entry, or a record made beside the writer."""


class Journal:
    def __init__(self, settings: LogSettings) -> None:
        self._settings = settings
        self._core: CoreStart | None = None
        self._trial: TrialStart | None = None
        self._cue: tuple[int, int, str] | None = None
        self._state: StateChange | None = None
        self._recent_photos: deque[Photo] = deque()
        self._keep_photos_until_s = math.inf if settings.pictures.startswith("walk") else -math.inf

    def records(self, items: Iterable[Item]) -> list[Record]:
        records: list[Record] = []
        for item in items:
            if isinstance(item, bytes):
                self._unpack(decode_entry(item), records)
            else:
                self._add(item, records)
        return records

    def _add(self, item: Record, records: list[Record]) -> None:
        records.append(item)
        if isinstance(item, TrialStart):
            self._trial = item
        elif isinstance(item, TrialEnd):
            self._trial = None
        elif isinstance(item, Bookmark):
            self._keep_photos_until_s = max(self._keep_photos_until_s, item.t_s + self._settings.after_mark_s)
            self._forget_photos(item.t_s)
            records += self._recent_photos
            self._recent_photos.clear()

    def _unpack(self, entry: Entry, records: list[Record]) -> None:
        step, start = entry.step(), entry.core_start
        if start is not None and (self._core is None or self._core.core != start.core):
            self._core = start
            records.append(start)
        if self._trial is not None:
            step.arm = arm_at(self._trial, step.t_s)
        records.append(step)
        self._add_changes(step, records)
        if entry.maps is not None:
            records.append(entry.maps)
        if entry.picture is not None:
            encoding, data = entry.picture
            stamp = Timestamp(*divmod(max(round(step.t_s * 1e9), 0), 10**9))
            photo = Photo(
                t_s=step.t_s, core=step.core, index=step.index, timestamp=stamp, data=data, format=encoding
            )
            if step.t_s <= self._keep_photos_until_s:
                records.append(photo)
            else:
                self._recent_photos.append(photo)
                self._forget_photos(step.t_s)

    def _add_changes(self, step: Step, records: list[Record]) -> None:
        # A step's reason is its cue's. Under a stop or a notice, the state keeps the one that it had.
        reason = self._state.reason if self._state and self._state.state == step.state else None
        if step.cue in ("unsure", "fault"):
            reason = step.reason
        if self._state is None or self._state.state != step.state or self._state.reason != reason:
            self._state = StateChange(step.t_s, step.state, reason)
            records.append(self._state)
        if (cue := (step.core, step.cue_serial, step.cue)) != self._cue:
            self._cue = cue
            records.append(CueChange(step.t_s, step.cue, step.reason, step.cue_deg))

    def _forget_photos(self, now_s: float) -> None:
        while self._recent_photos and self._recent_photos[0].t_s < now_s - self._settings.before_mark_s:
            self._recent_photos.popleft()
