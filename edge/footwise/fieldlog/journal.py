"""Decides which records a walk's log holds. It does no I/O."""

import math
from collections import deque
from collections.abc import Iterator

import msgspec

from footwise.fieldlog.schema import (
    CoreStart,
    CueChange,
    Entry,
    Mark,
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

_decode_entry = msgspec.msgpack.Decoder(Entry).decode


def round_outputs(step: Step) -> None:
    """Outputs are rounded, for size. Inputs are left exact, for replay."""
    step.cue_deg, step.steer_deg = _rounded(step.cue_deg), _rounded(step.steer_deg)
    step.yaw_dps, step.pitch_dps = _rounded(step.yaw_dps), _rounded(step.pitch_dps)
    step.heading_deg, step.hazard_m = _rounded(step.heading_deg), _rounded(step.hazard_m)
    step.work_ms, step.latency_ms = _rounded(step.work_ms), _rounded(step.latency_ms)
    step.urgency, step.speed_mps = _rounded(step.urgency, 100), _rounded(step.speed_mps, 100)
    step.gaze = step.gaze and (_rounded(step.gaze[0], 1000), _rounded(step.gaze[1], 1000))
    step.aim = step.aim and (_rounded(step.aim[0], 1000), _rounded(step.aim[1], 1000))


def _rounded(value: float | None, scale: int = 10) -> float | None:
    return None if value is None or not math.isfinite(value) else round(value * scale) / scale


class Journal:
    def __init__(self, settings: LogSettings) -> None:
        self._settings = settings
        self._core: CoreStart | None = None
        self._trial: TrialStart | None = None
        self._cue: tuple[int, int, str] | None = None
        self._state: StateChange | None = None
        self._recent_photos: deque[Photo] = deque()
        self._keep_photos_until_s = math.inf if settings.pictures == "walk" else -math.inf

    def records(self, item: Item) -> Iterator[Record]:
        if isinstance(item, bytes):
            yield from self._unpack(_decode_entry(item))
            return
        yield item
        if isinstance(item, TrialStart):
            self._trial = item
        elif isinstance(item, TrialEnd):
            self._trial = None
        elif isinstance(item, Mark):
            self._keep_photos_until_s = max(self._keep_photos_until_s, item.t_s + self._settings.after_mark_s)
            self._forget_photos(item.t_s)
            while self._recent_photos:
                yield self._recent_photos.popleft()

    def _unpack(self, entry: Entry) -> Iterator[Record]:
        step = entry.step
        round_outputs(step)
        if entry.core is not None and (self._core is None or self._core.core != entry.core.core):
            self._core = entry.core
            yield entry.core
        if self._trial is not None:
            step.arm = arm_at(self._trial, step.t_s)
        yield step
        yield from self._changes(step)
        if entry.maps is not None:
            yield entry.maps
        if entry.jpeg is not None and self._settings.pictures != "none":
            stamp = Timestamp(*divmod(max(round(step.t_s * 1e9), 0), 10**9))
            photo = Photo(t_s=step.t_s, core=step.core, index=step.index, timestamp=stamp, data=entry.jpeg)
            if step.t_s <= self._keep_photos_until_s:
                yield photo
            else:
                self._recent_photos.append(photo)
                self._forget_photos(step.t_s)

    def _changes(self, step: Step) -> Iterator[Record]:
        reason = None if step.state == "guiding" else step.reason
        if self._state is None or self._state.state != step.state or self._state.reason != reason:
            self._state = StateChange(step.t_s, step.state, reason)
            yield self._state
        if (cue := (step.core, step.cue_serial, step.cue)) != self._cue:
            self._cue = cue
            yield CueChange(step.t_s, step.cue, step.reason, step.cue_deg)

    def _forget_photos(self, now_s: float) -> None:
        while self._recent_photos and self._recent_photos[0].t_s < now_s - self._settings.before_mark_s:
            self._recent_photos.popleft()
