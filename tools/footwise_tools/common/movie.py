"""Writing an H.264 video with a stereo sound track."""

from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType

import av
import cv2
import numpy as np
from av.audio.stream import AudioStream

from footwise.errors import FootwiseError
from footwise.output.tones import RATE_HZ, Samples
from footwise.output.track import in_seconds
from footwise.ownership import VIDEO, writing
from footwise.records import Picture

_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv")
_TICK_S = Fraction(1, 90_000)


class MovieWriter:
    """A context manager. The file appears only if the block succeeds. Sound starts at the first picture."""

    def __init__(self, path: Path, fps: float = 30.0) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise FootwiseError(f"Cannot write a video named {path.name}; end the name with .mp4.")
        with ExitStack() as stack:
            scratch = stack.enter_context(writing(path, VIDEO))
            scratch.touch()  # FFmpeg makes no file until the first frame
            kind = "matroska" if path.suffix.lower() == ".mkv" else "mp4"
            self._container = stack.enter_context(av.open(f"file:{scratch.absolute()}", "w", kind))
            self._cleanup = stack.pop_all()
        rate = Fraction(fps).limit_denominator(1001)
        self._video = self._container.add_stream("h264", rate, options={"preset": "veryfast", "crf": "22"})
        self._video.time_base = self._video.codec_context.time_base = _TICK_S
        audio = self._container.add_stream("aac", RATE_HZ, layout="stereo")
        assert isinstance(audio, AudioStream)
        self._audio = audio
        self._first_s: float | None = None
        self._ticks = -1
        self._sample_count = 0

    def add(self, picture: Picture, t_s: float) -> None:
        even = picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]
        if self._first_s is None:
            self._first_s = t_s
            self._video.codec_context.height, self._video.codec_context.width = even.shape[:2]
        planes = np.asarray(cv2.cvtColor(even, cv2.COLOR_BGR2YUV_I420), np.uint8)
        frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        self._ticks = max(round((t_s - self._first_s) / _TICK_S), self._ticks + 1)
        frame.pts, frame.time_base = self._ticks, _TICK_S
        self._container.mux(self._video.encode(frame))

    def add_sound(self, sound: Samples) -> None:
        for part in in_seconds(sound):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(part.T), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = RATE_HZ, self._sample_count, Fraction(1, RATE_HZ)
            self._sample_count += len(part)
            self._container.mux(self._audio.encode(frame))

    def __enter__(self) -> "MovieWriter":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None:
            with suppress(av.FFmpegError):  # a full disk fails again; the first failure is told
                self._container.close()
            self._cleanup.__exit__(kind, error, trace)
            return
        with self._cleanup:
            self._container.mux(self._video.encode())
            self._container.mux(self._audio.encode())
