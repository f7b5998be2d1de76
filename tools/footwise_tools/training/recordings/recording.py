"""What every importer gives: video, a camera and gaze on one clock."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.common.tables import Table
from footwise_tools.training.recordings.clocks import sound_samples
from footwise_tools.training.recordings.video import Video

Floats = NDArray[np.float64]
_Shape = TypeVar("_Shape")

MIN_CONFIDENCE = 0.6  # Pupil Labs' own threshold
_GAP_SAMPLES = 2.5  # gaze is not interpolated across a longer gap, which is a blink or lost tracking


@dataclass(frozen=True, slots=True)
class Gaze:
    """The valid samples, in time order. Pixel centres are at whole numbers from the top left."""

    t_s: Floats
    pixels: Floats
    clock_s: Floats  # the times of all the samples, lost gaze included
    stray_count: int  # samples left out for their times

    @classmethod
    def of(cls, t_s: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, valid: ArrayLike = True) -> "Gaze":
        samples = np.column_stack([np.asarray(values, np.float64) for values in (t_s, x_px, y_px)])
        timed = sound_samples(samples[:, 0])
        valid = np.isfinite(samples).all(axis=1) & np.asarray(valid, bool)
        clock_s, samples = np.sort(samples[timed, 0]), samples[timed & valid]
        samples = samples[np.argsort(samples[:, 0], kind="stable")]
        return cls(samples[:, 0].copy(), samples[:, 1:].copy(), clock_s, int((valid & ~timed).sum()))

    def shifted(self, by_s: float) -> "Gaze":
        return replace(self, t_s=self.t_s + by_s, clock_s=self.clock_s + by_s)

    def at(self, frame_t_s: Floats) -> Floats:
        """Gaze for each frame: the mean of its samples, or interpolated if it has none. NaN where lost."""
        if len(self.t_s) < 2 or len(frame_t_s) < 2:
            return np.full((len(frame_t_s), 2), np.nan)
        half_frame_s = np.median(np.diff(frame_t_s)) / 2
        first, end = (np.searchsorted(self.t_s, frame_t_s + side * half_frame_s) for side in (-1, 1))
        sums = np.vstack([np.zeros(2), np.cumsum(self.pixels, axis=0)])
        means = (sums[end] - sums[first]) / np.maximum(end - first, 1)[:, None]
        between = np.column_stack([np.interp(frame_t_s, self.t_s, axis) for axis in self.pixels.T])
        gaps_s = np.concatenate([[np.inf], np.diff(self.t_s), [np.inf]])
        bridged = gaps_s[np.searchsorted(self.t_s, frame_t_s)] <= _GAP_SAMPLES * np.median(gaps_s[1:-1])
        # One sample may lie half a frame from the frame's time, so interpolation is the better guess.
        interpolated = bridged & (end - first < 2)
        means[end == first] = np.nan
        return np.where(interpolated[:, None], between, means)


@dataclass(frozen=True, slots=True)
class Recording:
    kind: str
    videos: tuple[Video, ...]  # consecutive parts
    gaze: Gaze
    camera: Camera | None  # None when the recording does not say
    participant: str = ""
    marked: bool = False  # whether the tracker's software drew gaze into the video
    notes: tuple[str, ...] = ()  # what the importer had to assume. They go into cards, so they name no file
    likely_camera: Camera | None = None  # the tracker's usual lens, for want of `camera`


def clock(table: Table, column: str, ticks_per_s: float = 1.0) -> Floats:
    """A column of times in seconds. A double holds nanoseconds since 1970 to a quarter of a microsecond."""
    ticks = table.numbers(column)
    known = ticks[np.isfinite(ticks)]
    if len(known) < 2:
        raise DataError(f"{table.path} has no times under '{table.headings[column]}'; export it again.")
    if len(np.unique(known)) < len(known) / 4:
        raise DataError(
            f"{table.path}: the times under '{table.headings[column]}' have been rounded, as spreadsheets do "
            "to long numbers; use the file as it was exported."
        )
    return ticks / ticks_per_s


def frame_clock(table: Table, column: str, ticks_per_s: float = 1.0) -> Floats:
    """Only its place ties a row to a frame, so times are never sorted. Latest first is turned round."""
    t_s = clock(table, column, ticks_per_s)
    return t_s[::-1] if (np.diff(t_s) < 0).all() else t_s


def read_json(path: Path, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DataError(f"{path} is not as the tracker writes it ({error}); copy it again.") from error


def needed(path: Path, what: str) -> Path:
    if not path.is_file():
        raise DataError(f"{path.parent} lacks {what} ({path.name}); copy the whole recording.")
    return path
