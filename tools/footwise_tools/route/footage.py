"""Videos and logs as takes: unbroken runs of frames that can be read again in any order."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import cv2
import msgspec

from footwise.camera import Camera
from footwise.capture.sources import open_source
from footwise.errors import DataError
from footwise.fieldlog.packer import decode_jpeg
from footwise.fieldlog.reader import WalkReader, find_walks
from footwise.fieldlog.schema import Photo
from footwise.records import Frame
from footwise.settings import Settings, with_hfov
from footwise_tools.field.stored import restore_settings
from footwise_tools.recordings.video import VIDEO_SUFFIXES
from footwise_tools.text.progress import progress

MAX_FOOTAGE_S = 3600.0  # in all; the scratch file then holds about 3 GB
_SHORTEST_GAP_S = 0.025  # between frames, which halves 60 a second; the aid needs no more
_LONGEST_GAP_S = 1.0  # a log may keep pictures only round its marks
_JPEG_QUALITY = 92


@dataclass(eq=False)
class Take:
    """Its frames lie in a scratch file as JPEGs, so a video is decoded once and memory stays flat."""

    path: Path  # the video, or the walk's folder in a log
    camera: Camera
    settings: Settings
    scratch: IO[bytes]
    t_s: list[float] = field(default_factory=list)
    _places: list[tuple[int, int]] = field(default_factory=list)  # the offset and size of each JPEG

    def add(self, t_s: float, jpeg: bytes) -> None:
        self.t_s.append(t_s)
        self._places.append((self.scratch.seek(0, os.SEEK_END), self.scratch.write(jpeg)))

    def frame(self, index: int) -> Frame:
        offset, size = self._places[index]
        self.scratch.seek(offset)
        return Frame(decode_jpeg(self.scratch.read(size)), self.t_s[index])

    @property
    def length_s(self) -> float:
        return self.t_s[-1] - self.t_s[0] if self.t_s else 0.0


def read_takes(paths: Sequence[Path], hfov_deg: float | None, scratch: IO[bytes]) -> list[Take]:
    """Each path is a video or a log. A log knows its own lens, so `hfov_deg` is for the videos."""
    takes: list[Take] = []
    for path in paths:
        if path.suffix.lower() in VIDEO_SUFFIXES:
            takes.append(_video_take(path, with_hfov(Settings(), hfov_deg), scratch))
        elif logged := [take for walk in find_walks(path) for take in _logged_takes(walk, scratch)]:
            takes += logged
        else:
            raise DataError(f'{path} is a log with no pictures; walk again with pictures = "walk" in [log].')
        _refuse_too_much(path, sum(take.length_s for take in takes))
    return takes


def _video_take(path: Path, settings: Settings, scratch: IO[bytes]) -> Take:
    with open_source(path, settings.camera) as source:
        _refuse_too_much(path, (source.frame_count or 0) / source.fps)
        take, due_s = Take(path, source.camera, settings, scratch), -math.inf
        for t_s, picture in progress(source.pictures(), "Reading frames", source.frame_count):
            if t_s >= due_s:
                small, due_s = source.frame(t_s, picture).picture, t_s + _SHORTEST_GAP_S
                take.add(
                    t_s, cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
                )
    return take


def _logged_takes(walk: WalkReader, scratch: IO[bytes]) -> Iterator[Take]:
    take, core = None, None
    photos = (record for record in walk.records(photos=True) if isinstance(record, Photo))
    for photo in progress(photos, "Reading frames"):
        if not (take and photo.core == core and 0 < photo.t_s - take.t_s[-1] <= _LONGEST_GAP_S):
            if (start := walk.find_core(photo.core)) is None:  # damage took the record of its lens
                continue
            camera, core = Camera(**msgspec.structs.asdict(start.camera)), photo.core
            take = Take(walk.path, camera, restore_settings(start.settings, {}), scratch)
            yield take
        take.add(photo.t_s, photo.data)


def _refuse_too_much(path: Path, length_s: float) -> None:
    if length_s > MAX_FOOTAGE_S:
        raise DataError(
            f"With {path} there is over {MAX_FOOTAGE_S / 60:.0f} minutes of film; teach from a part of it."
        )
