"""A video file's upright, full-size pictures with their true times."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from footwise.capture.containers import film_in, is_cut_short, open_container
from footwise.capture.frames import Converter
from footwise.capture.lens import same_shape
from footwise.capture.limits import MAX_FPS, MAX_VIDEO_AREA_PX, MIN_FPS, check_size
from footwise.errors import SourceError
from footwise.records import Picture

_FALLBACK_FPS = 30.0
_THREADED_AREA_PX = 1280 * 960  # above it, decoding takes longer than everything else together
_MAX_THREADS = 4  # each holds frames of its own in memory
_PHOTO_BRANDS = {"avif", "heic", "heix", "mif1"}  # FFmpeg would play a photo's tiles as frames


class VideoFile:
    """Iterates once over (seconds from the first frame, BGR picture). Use it as a context manager.

    A damaged or cut file yields what it can, and then raises SourceError.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as on_failure:
            container, stream = open_film(path)
            self._container, self._stream = on_failure.enter_context(container), stream
            decoder = stream.codec_context
            check_size(path, decoder.width, decoder.height, MAX_VIDEO_AREA_PX)
            threaded = decoder.width * decoder.height > _THREADED_AREA_PX
            decoder.thread_type = "AUTO"
            decoder.thread_count = min(os.cpu_count() or 1, _MAX_THREADS) if threaded else 1
            frames = self._decode()
            if (first := next(filter(None, frames), None)) is None:
                raise _unreadable(path)
            on_failure.pop_all()
        self._first, self._frames, self._converter = first, chain([first], frames), Converter(path)
        self.width_px, self.height_px = self._size_px(first)
        stored_aspect = float(stream.sample_aspect_ratio or 1)  # a pixel's width over its height
        self.pixel_aspect = 1 / stored_aspect if self._converter.is_sideways(first) else stored_aspect
        # A raw stream has no stamps, and FFmpeg calls it 25 frames a second whatever its header says.
        rate = decoder.framerate if first.pts is None else stream.average_rate or stream.guessed_rate
        self.is_timed = bool(rate or first.pts is not None)
        self.fps = float(rate) if rate and MIN_FPS <= rate <= MAX_FPS else _FALLBACK_FPS  # an average
        self.nominal_fps = float(stream.guessed_rate or self.fps)  # whatever frames were dropped
        self.filmed_fps = _filmed_fps(container)
        # An estimate, good for a progress bar.
        self.frame_count = stream.frames or round((container.duration or 0) / av.time_base * self.fps) or None

    def __enter__(self) -> "VideoFile":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._frames = chain()
        self._container.close()

    def __iter__(self) -> Iterator[tuple[float, Picture]]:
        return ((t_s, self._converter.picture_of(frame)) for t_s, frame in self._timed_frames())

    def first_picture(self) -> Picture:
        return self._converter.picture_of(self._first)

    def _size_px(self, frame: av.VideoFrame) -> tuple[int, int]:
        size_px = frame.width, frame.height
        return size_px[::-1] if self._converter.is_sideways(frame) else size_px

    def _timed_frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        t_s, origin_s, damaged_at_s = 0.0, None, None
        for frame in self._frames:
            if damaged_at_s is None and (frame is None or frame.is_corrupt):
                damaged_at_s = t_s
            if frame is None:
                continue
            stamp_s = frame.time or 0.0
            if origin_s is None:
                origin_s = stamp_s
            elif frame.pts is not None and stamp_s - origin_s > t_s:
                t_s = stamp_s - origin_s
            else:  # a raw stream has no stamps, and joined files restart theirs
                t_s += 1 / self.fps
                if stamp_s - origin_s < t_s - 1:
                    origin_s = stamp_s - t_s
            if not same_shape(size_px := self._size_px(frame), (self.width_px, self.height_px)):
                raise SourceError(
                    f"{self.path} changes shape at {t_s:.1f} s, from {self.width_px}x{self.height_px} to "
                    f"{size_px[0]}x{size_px[1]}, as when a phone is turned; cut it in two there."
                )
            yield t_s, frame
        if damaged_at_s is not None or is_cut_short(self.path):
            after_s = t_s if damaged_at_s is None else damaged_at_s
            raise SourceError(
                f"{self.path} is cut short or damaged after {after_s:.1f} s; copy or record it again."
            )

    def _decode(self) -> Iterator[av.VideoFrame | None]:
        """None stands for a piece that cannot be read. The frames after it often can."""
        try:
            for packet in self._container.demux(self._stream):
                try:
                    if packet.size or packet.dts is None:  # any other empty packet would end the decoding
                        yield from packet.decode()
                except av.FFmpegError:
                    yield None
        except av.FFmpegError:
            yield None


def _filmed_fps(container: InputContainer) -> float | None:
    """Android states it, for slow motion and time-lapses. Matroska spells tags in capitals."""
    tags = {name.lower(): value for name, value in container.metadata.items()}
    with suppress(KeyError, ValueError):
        if MIN_FPS <= (fps := float(tags["com.android.capture.fps"])) <= MAX_FPS:
            return fps
    return None


def open_film(path: Path) -> tuple[InputContainer, VideoStream]:
    if not path.exists():
        raise SourceError(f"{path} does not exist; check the name.")
    if not path.is_file():
        raise SourceError(f"{path} is not an ordinary file; save the video to a file first.")
    if not os.access(path, os.R_OK):
        raise SourceError(f"{path} may not be read by this user; change its permissions.")
    if path.stat().st_size == 0:
        raise SourceError(f"{path} is empty; copy or record it again.")
    with suppress(av.FFmpegError), ExitStack() as on_failure:
        container = on_failure.enter_context(open_container(path))
        if container.metadata.get("major_brand") in _PHOTO_BRANDS:
            raise SourceError(f"{path} is a photo and not a video; end its name in .heic or .avif.")
        if (film := film_in(container)) and film.codec_context and film.codec_context.width:
            on_failure.pop_all()
            return container, film
    raise _unreadable(path)


def _unreadable(path: Path) -> SourceError:
    if is_cut_short(path):
        return SourceError(f"{path} is cut short, and no frame of it can be read; copy or record it again.")
    return SourceError(f"{path} is not a video that can be read; use an H.264 MP4, or a folder of images.")
