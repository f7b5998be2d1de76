"""Videos and image folders as Sources."""

from collections.abc import Iterator
from pathlib import Path

from footwise.capture.images import is_image_name, list_images, read_image
from footwise.capture.lens import camera_for, same_shape
from footwise.capture.source import FrameSource
from footwise.errors import SourceError
from footwise.records import Picture
from footwise.settings.camera import CameraSettings

DEFAULT_FOLDER_FPS = 30.0
_DECODED_SIDE_PX = 960  # four times the working size, so that a JPEG's fast decoding leaves no trace


class VideoSource(FrameSource):
    """With `fps`, the file's own times are replaced by evenly spaced ones."""

    def __init__(self, path: Path, settings: CameraSettings, fps: float | None) -> None:
        from footwise.capture.video import VideoFile  # FFmpeg takes memory that a live camera has no use for

        self._video = video = VideoFile(path)
        if not (fps or video.is_timed):
            video.close()
            raise SourceError(f"{path} is a raw stream that does not state its frame rate; give --fps.")
        self._retimed = fps is not None
        self.name, self.fps, self.frame_count = str(path), fps or video.fps, video.frame_count
        shown_width_px = round(video.width_px * video.pixel_aspect)
        self.camera = camera_for(shown_width_px, video.height_px, settings).at_working_size()

    def pictures(self) -> Iterator[tuple[float, Picture]]:
        for index, (t_s, picture) in enumerate(self._video):
            yield index / self.fps if self._retimed else t_s, picture

    def close(self) -> None:
        self._video.close()


class ImageSource(FrameSource):
    """A folder of images, or one image."""

    def __init__(self, path: Path, settings: CameraSettings, fps: float | None) -> None:
        self._paths = [path] if is_image_name(path) and not path.is_dir() else list_images(path)
        self.name, self.fps, self.frame_count = str(path), fps or DEFAULT_FOLDER_FPS, len(self._paths)
        height_px, width_px = read_image(self._paths[0], _DECODED_SIDE_PX).shape[:2]
        self._size_px = width_px, height_px
        self.camera = camera_for(*self._size_px, settings).at_working_size()

    def pictures(self) -> Iterator[tuple[float, Picture]]:
        for index, path in enumerate(self._paths):
            picture = read_image(path, _DECODED_SIDE_PX)
            if not same_shape(picture.shape[1::-1], self._size_px):
                raise SourceError(
                    f"{path} has another shape than {self._paths[0].name}, so it is not a frame of the same "
                    "walk; move it out, or use footwise predict for separate photos."
                )
            yield index / self.fps, picture

    def close(self) -> None:
        """No file stays open between frames."""
