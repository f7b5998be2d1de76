"""Any stretch of a video, by exact frame, so that a long recording can be read in parallel and resumed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from footwise.capture.containers import is_cut_short
from footwise.capture.frames import Converter
from footwise.capture.video import VideoFile, open_film
from footwise.errors import DataError
from footwise.records import Picture


@dataclass(frozen=True, slots=True)
class Video:
    path: Path
    size_px: tuple[int, int]
    stamps: NDArray[np.int64]  # each frame's presentation stamp, in order
    t_s: NDArray[np.float64]  # the same frames on the gaze's clock
    cut_short: bool
    tick_s: float  # of the stamps

    @classmethod
    def open(cls, path: Path) -> "Video":
        """Lists the frames without decoding them. Times are the file's own."""
        with VideoFile(path) as checked:
            size_px = (checked.width_px, checked.height_px)
        try:
            container, stream = open_film(path)
            with container:
                packets = (one for one in container.demux(stream) if one.size)
                stamps = [one.pts for one in packets if not (one.is_discard or one.is_corrupt)]
                tick_s = float(stream.time_base or 0)
        except av.FFmpegError as error:
            raise DataError(f"{path} is damaged ({error.strerror}); copy it again.") from error
        if len(stamps) < 2 or None in stamps:
            raise DataError(f"{path} has no run of timed frames; convert it to an H.264 MP4.")
        ordered = np.unique(np.array(stamps, np.int64))
        return cls(path, size_px, ordered, ordered.astype(np.float64) * tick_s, is_cut_short(path), tick_s)

    def timed_by(self, t_s: NDArray[np.float64], origin: Path) -> "Video":
        """With the tracker's own time for each frame. It may log a frame more or less than it saves."""
        count = min(len(t_s), len(self.stamps))
        if abs(len(t_s) - len(self.stamps)) > max(5, count // 1000) and not self.cut_short:
            raise DataError(
                f"{origin} times {len(t_s)} frames, but {self.path.name} has {len(self.stamps)}; "
                "export the two together again."
            )
        return replace(self[:count], t_s=t_s[:count])

    def __getitem__(self, frames: slice | NDArray[np.bool_]) -> "Video":
        return replace(self, stamps=self.stamps[frames], t_s=self.t_s[frames])

    def pictures(self) -> Iterator[tuple[int, Picture]]:
        """Each frame that decodes, upright and in BGR, with its index in `t_s`."""
        index, converter = 0, Converter(self.path)
        try:
            container, stream = open_film(self.path)
            with container:
                stream.codec_context.thread_count = 1
                container.seek(int(self.stamps[0]), stream=stream)
                for frame in container.decode(stream):
                    if frame.pts is None or frame.pts < self.stamps[0]:
                        continue
                    if frame.pts > self.stamps[-1]:
                        return
                    index = int(np.searchsorted(self.stamps, frame.pts))
                    if self.stamps[index] == frame.pts:  # a frame may have been left out
                        yield index, converter.picture_of(frame)
        except av.FFmpegError as error:
            if not self.cut_short:
                place = f"near {self.t_s[index]:.0f} s"
                raise DataError(f"{self.path} is damaged {place}; copy it again.") from error
