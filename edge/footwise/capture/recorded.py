"""Videos and image folders as Sources."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from footwise.capture.bars import Bars, find_bars
from footwise.capture.images import is_image_name, list_images, read_image
from footwise.capture.lens import camera_inside, same_shape
from footwise.capture.source import FrameSource
from footwise.errors import SourceError
from footwise.records import Picture
from footwise.settings.camera import CameraSettings

if TYPE_CHECKING:
    from footwise.capture.video import VideoFile

DEFAULT_FOLDER_FPS = 30.0
_DECODED_SIDE_PX = 960  # four times the working size, so that a JPEG's fast decoding leaves no trace
_MOST_DARK_FRAMES = 150  # of a fade from black, through which to look for bars
_OTHER_SPEED = 1.9  # between the rates of filming and of playing; the least slow motion is 2


def _bars_of(pictures: Iterable[Picture]) -> Bars:
    with suppress(SourceError):  # told when the frames themselves are read
        for bars in map(find_bars, islice(pictures, _MOST_DARK_FRAMES)):
            if bars is not None:
                return bars
    return Bars()


class VideoSource(FrameSource):
    """With `fps`, the file's own times are replaced by evenly spaced ones."""

    def __init__(self, path: Path, settings: CameraSettings, fps: float | None) -> None:
        from footwise.capture.video import VideoFile  # FFmpeg takes memory that a live camera has no use for

        with ExitStack() as on_failure:
            self._video = video = on_failure.enter_context(VideoFile(path))
            if fps is None:
                _refuse_untrue_times(video)
            if (bars := find_bars(video.first_picture())) is None:
                with VideoFile(path) as again:
                    bars = _bars_of(picture for _, picture in again)
            self._bars, self._retimed = bars, fps is not None
            self.name, self.fps, self.frame_count = str(path), fps or video.fps, video.frame_count
            shown_width_px = round(video.width_px * video.pixel_aspect)
            self.camera = camera_inside(bars, shown_width_px, video.height_px, settings).at_working_size()
            on_failure.pop_all()

    def pictures(self) -> Iterator[tuple[float, Picture]]:
        for index, (t_s, picture) in enumerate(self._video):
            yield index / self.fps if self._retimed else t_s, self._bars.inside(picture)

    def close(self) -> None:
        self._video.close()


def _refuse_untrue_times(video: "VideoFile") -> None:
    """The tag of slow motion also outlives a conversion to another rate, so only the user can say."""
    if not video.is_timed:
        raise SourceError(f"{video.path} is a raw stream that does not state its frame rate; give --fps.")
    filmed, played = video.filmed_fps, video.nominal_fps
    if filmed and max(filmed / played, played / filmed) > _OTHER_SPEED:
        raise SourceError(
            f"{video.path} is tagged as {'slow motion' if filmed > played else 'a time-lapse'}, filmed at "
            f"{filmed:g} frames a second and played at {played:g}; film at the ordinary speed, or give "
            f"'footwise run' its true rate with --fps {filmed:g}."
        )


class ImageSource(FrameSource):
    """A folder of images, or one image."""

    def __init__(self, path: Path, settings: CameraSettings, fps: float | None) -> None:
        self._paths = [path] if is_image_name(path) and not path.is_dir() else list_images(path)
        self.name, self.fps, self.frame_count = str(path), fps or DEFAULT_FOLDER_FPS, len(self._paths)
        height_px, width_px = read_image(self._paths[0], _DECODED_SIDE_PX).shape[:2]
        self._size_px = width_px, height_px
        self._bars = _bars_of(read_image(path, _DECODED_SIDE_PX) for path in self._paths)
        self.camera = camera_inside(self._bars, *self._size_px, settings).at_working_size()

    def pictures(self) -> Iterator[tuple[float, Picture]]:
        for index, path in enumerate(self._paths):
            picture = read_image(path, _DECODED_SIDE_PX)
            if not same_shape(picture.shape[1::-1], self._size_px):
                raise SourceError(
                    f"{path} has another shape than {self._paths[0].name}, so it is not a frame of the same "
                    "walk; move it out, or use footwise predict for separate photos."
                )
            yield index / self.fps, self._bars.inside(picture)

    def close(self) -> None:
        """No file stays open between frames."""
