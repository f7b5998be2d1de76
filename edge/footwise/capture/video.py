"""A video file's upright, full-size pictures with their true times."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

import cv2

from footwise.capture.containers import has_blank_tail, is_cut_short, starts_as_video
from footwise.capture.limits import MAX_FPS, MAX_VIDEO_AREA_PX, MIN_FPS, check_size
from footwise.capture.quiet import silence_opencv
from footwise.errors import SourceError
from footwise.records import Picture

_FALLBACK_FPS = 30.0
_THREADED_AREA_PX = 1280 * 960  # above it, decoding takes longer than everything else together
_MAX_THREADS = 4  # each holds frames of its own in memory
_RETRIES_AT_END = 300  # a damaged frame fails like the end of the file, but the frames after it do not


class VideoFile:
    """Iterates once over (seconds from the first frame, BGR picture). Use it as a context manager.

    A damaged or cut file yields what it can, and then raises SourceError.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._capture = _open_capture(path, 1)
        get = self._capture.get
        self.width_px = int(get(cv2.CAP_PROP_FRAME_WIDTH))
        self.height_px = int(get(cv2.CAP_PROP_FRAME_HEIGHT))
        check_size(path, self.width_px, self.height_px, MAX_VIDEO_AREA_PX)
        rate, count = get(cv2.CAP_PROP_FPS), get(cv2.CAP_PROP_FRAME_COUNT)
        self.fps = rate if MIN_FPS <= rate <= MAX_FPS else _FALLBACK_FPS  # an average
        self.frame_count = int(count) if count > 0 else None  # an estimate, good for a progress bar
        across, down = get(cv2.CAP_PROP_SAR_NUM), get(cv2.CAP_PROP_SAR_DEN)
        if get(cv2.CAP_PROP_ORIENTATION_META) % 180:
            across, down = down, across
        self.pixel_aspect = across / down if across > 0 and down > 0 else 1.0  # width over height
        if self.width_px * self.height_px > _THREADED_AREA_PX:
            self._capture.release()
            self._capture = _open_capture(path, min(os.cpu_count() or 1, _MAX_THREADS))

    def __enter__(self) -> "VideoFile":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._capture.release()

    def __iter__(self) -> Iterator[tuple[float, Picture]]:
        return ((t_s, picture) for _, t_s, picture in self.select(lambda index, t_s: True))

    def select(self, wanted: Callable[[int, float], bool]) -> Iterator[tuple[int, float, Picture]]:
        """(index, seconds, picture) for the frames that `wanted(index, seconds)` picks. Others cost less."""
        for index, t_s in enumerate(self._grab_times()):
            if wanted(index, t_s):
                converted, picture = self._capture.retrieve()
                if not converted:
                    raise self._broken_at(t_s)
                yield index, t_s, cast(Picture, picture)

    def _grab_times(self) -> Iterator[float]:
        count, t_s, origin_s = 0, 0.0, 0.0
        damaged_at_s = None
        while (failures := self._grab()) is not None:
            if failures and count and damaged_at_s is None:
                damaged_at_s = t_s
            stamp_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if count == 0:
                origin_s = stamp_s
            elif stamp_s - origin_s > t_s:
                t_s = stamp_s - origin_s
            else:  # a raw stream has no stamps, and joined files restart theirs
                t_s += 1 / self.fps
                if stamp_s - origin_s < t_s - 1:
                    origin_s = stamp_s - t_s
            count += 1
            yield t_s
        if count == 0:
            raise _unreadable(self.path)
        if damaged_at_s is not None:
            raise self._broken_at(damaged_at_s)
        if is_cut_short(self.path) or (count < (self.frame_count or 0) and has_blank_tail(self.path)):
            raise self._broken_at(t_s)

    def _grab(self) -> int | None:
        """Decode the next good frame, and say how many bad ones came first. None is the end."""
        return next((failures for failures in range(_RETRIES_AT_END) if self._capture.grab()), None)

    def _broken_at(self, t_s: float) -> SourceError:
        return SourceError(f"{self.path} is cut short or damaged after {t_s:.1f} s; copy or record it again.")


def _open_capture(path: Path, threads: int) -> cv2.VideoCapture:
    if not path.exists():
        raise SourceError(f"{path} does not exist; check the name.")
    if not path.is_file():
        raise SourceError(f"{path} is not an ordinary file; save the video to a file first.")
    if not os.access(path, os.R_OK):
        raise SourceError(f"{path} may not be read by this user; change its permissions.")
    if path.stat().st_size == 0:
        raise SourceError(f"{path} is empty; copy or record it again.")
    # Left to itself, FFmpeg follows playlists and draws text files as pictures, and OpenCV 4.11 ignores
    # the option that forbids it.
    if not starts_as_video(path):
        raise _unreadable(path)
    silence_opencv()
    with path.open("rb") as file:
        name = str(path.absolute())
        if name.encode(errors="replace").decode() != name:  # OpenCV crashes on a name that is not UTF-8
            name = f"/dev/fd/{file.fileno()}"
        capture = cv2.VideoCapture(f"file:{name}", cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
    if not capture.isOpened() or capture.get(cv2.CAP_PROP_FRAME_WIDTH) <= 0:
        raise _unreadable(path)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # OpenCV 4.11 leaves it off
    return capture


def _unreadable(path: Path) -> SourceError:
    if is_cut_short(path):
        return SourceError(f"{path} is cut short, and no frame of it can be read; copy or record it again.")
    return SourceError(f"{path} is not a video that can be read; use an H.264 MP4, or a folder of images.")
