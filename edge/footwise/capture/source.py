"""What every camera and file has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from footwise.camera import Camera
from footwise.records import Frame, Picture
from footwise.resize import to_size


class FrameSource(ABC):
    """Iterates once over Frames at the working size. Use it as a context manager."""

    name: str
    camera: Camera  # at the working size
    fps: float  # nominal: each frame carries its own time
    live = False  # whether times are on time.monotonic's clock; a file's start at 0
    frame_count: int | None = None  # an estimate

    @abstractmethod
    def pictures(self) -> Iterator[tuple[float, Picture]]:
        """Times and upright BGR pictures, before they are scaled to the working size."""

    @abstractmethod
    def close(self) -> None: ...

    def frame(self, t_s: float, picture: Picture) -> Frame:
        """The Frame for an item of `pictures`."""
        return Frame(to_size(picture, self.camera.width_px, self.camera.height_px), t_s)

    def __iter__(self) -> Iterator[Frame]:
        return (self.frame(t_s, picture) for t_s, picture in self.pictures())

    def __enter__(self) -> "FrameSource":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
