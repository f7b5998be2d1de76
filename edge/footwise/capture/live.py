"""A live camera as a FrameSource: always the newest frame, and no call that can hang.

A driver can block for ever in opening, reading or closing, so all three happen on a thread that may be
left behind.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Protocol, cast

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.capture.bars import Bars, find_bars
from footwise.capture.lens import camera_inside
from footwise.capture.source import FrameSource
from footwise.errors import FootwiseError, SourceError
from footwise.records import Frame, Picture
from footwise.resize import to_size
from footwise.settings.camera import CameraSettings

SENSOR_FPS = 30.0  # a slower sensor would lengthen its exposure, and blur
OPEN_TIMEOUT_S = 15.0  # importing picamera2 alone takes seconds on a Pi Zero
FIRST_FRAME_TIMEOUT_S = 5.0
CAPTURE_TIMEOUT_S = 1.0  # when to give the camera up; the wearer's alarm goes by frame age, and is sooner
CLOSE_TIMEOUT_S = 1.0
_EXPOSES_S = 1.5  # a webcam's first frames may be black, and then its bars do not show
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


Copy = Callable[[Picture], Picture]


class Driver(Protocol):
    """An open camera. Its pictures are as the sensor is mounted."""

    name: str

    def grab(self, timeout_s: float) -> float:
        """Wait for the next frame, and return its capture time on time.monotonic's clock."""

    def picture(self, copy: Copy) -> Picture:
        """The frame last grabbed, in BGR. `copy` reads the camera's own buffer, and may scale as it does."""

    def lens(self) -> Camera | None:
        """The model of the frames grabbed so far, at any scale, if the driver knows it."""

    def close(self) -> None: ...


class LiveSource(FrameSource):
    """`fps` may be changed while it runs."""

    live = True

    def __init__(
        self, open_driver: Callable[[], Driver], settings: CameraSettings, fps: float | None = None
    ) -> None:
        self.name, self.fps = "camera", fps or settings.fps
        self._turn = _TURNS.get(settings.rotation_deg)
        self._is_sideways = settings.rotation_deg in (90, 270)
        self._newest: SimpleQueue[tuple[float, Picture] | None] = SimpleQueue()  # None announces a failure
        self._failure: Exception | None = None
        self._lens: Camera | None = None
        self._scaled_px: tuple[int, int] | None = None
        self._bars: Bars | None = None
        self._whole_px = 0, 0
        self._closing = False
        self._thread = threading.Thread(target=self._run, args=(open_driver,), name="camera", daemon=True)
        self._thread.start()
        try:
            self._take(OPEN_TIMEOUT_S)
            known = self._lens and _turned(self._lens, settings.rotation_deg)
            bars, size_px = self._bars or Bars(), self._whole_px
            if self._is_sideways:
                bars, size_px = Bars(bars.beside, bars.above), size_px[::-1]
            self.camera = camera_inside(bars, *size_px, settings, known).at_working_size()
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Frame]:
        """No whole picture is wanted now, so each is scaled straight out of the camera's buffer."""
        width_px, height_px = self.camera.width_px, self.camera.height_px
        self._scaled_px = (height_px, width_px) if self._is_sideways else (width_px, height_px)
        return super().__iter__()

    def pictures(self) -> Iterator[tuple[float, Picture]]:
        while not self._closing:
            t_s, picture = self._take(CAPTURE_TIMEOUT_S + 1 / self.fps)
            yield t_s, self._upright(picture)

    def close(self) -> None:
        self._closing = True
        self._thread.join(CLOSE_TIMEOUT_S)

    def _upright(self, picture: Picture) -> Picture:
        return picture if self._turn is None else cast(Picture, cv2.rotate(picture, self._turn))

    def _take(self, timeout_s: float) -> tuple[float, Picture]:
        try:
            newest = None if self._failure else self._newest.get(timeout=timeout_s)
        except Empty:
            newest = None
        if isinstance(self._failure, FootwiseError):
            raise self._failure
        if self._failure is not None:
            raise SourceError(
                f"The {self.name} failed ({type(self._failure).__name__}: {self._failure}); "
                "check its cable, and that no other program has it open."
            ) from self._failure
        if newest is None:
            raise no_picture(self.name)
        return newest

    def _run(self, open_driver: Callable[[], Driver]) -> None:
        try:
            with closing(open_driver()) as driver:
                self._pump(driver)
        except Exception as error:  # whatever a vendor's library raises must reach the reader
            self._fail(error)

    def _pump(self, driver: Driver) -> None:
        last_s = due_s = -math.inf
        try:
            t_s = driver.grab(FIRST_FRAME_TIMEOUT_S)
            self.name, self._lens = driver.name, driver.lens()
            t_s = self._look_for_bars(driver, t_s)
            while not self._closing:
                # A quarter of a frame of slack keeps jitter from dropping a frame that is on time.
                if t_s > last_s and t_s >= due_s - 0.25 / max(self.fps, SENSOR_FPS):
                    last_s, due_s = t_s, max(due_s + 1 / self.fps, t_s + 0.5 / self.fps)
                    self._offer(t_s, driver.picture(self._copy))
                t_s = driver.grab(CAPTURE_TIMEOUT_S)
        except Exception as error:  # reported before closing, which may hang
            self._fail(error)

    def _look_for_bars(self, driver: Driver, t_s: float) -> float:
        """Returns the time of the frame last grabbed. A driver that knows its lens fills the frame."""
        self._bars = Bars() if self._lens else None
        for _ in range(round(_EXPOSES_S * SENSOR_FPS)):
            if self._bars is None:
                self._bars = find_bars(driver.picture(np.copy))
            if self._bars is not None or self._closing:
                break
            t_s = driver.grab(CAPTURE_TIMEOUT_S)
        return t_s

    def _copy(self, lent: Picture) -> Picture:
        self._whole_px = lent.shape[1], lent.shape[0]
        if self._bars is None:  # it was opened in the dark, or covered
            if bars := find_bars(lent):
                raise SourceError(
                    f"The {self.name}'s picture has black bars, which did not show in the dark; start again."
                )
            self._bars = bars
        picture = self._bars.inside(lent) if self._bars else lent
        picture = to_size(picture, *self._scaled_px) if self._scaled_px else picture
        return picture.copy() if np.may_share_memory(picture, lent) else picture

    def _offer(self, t_s: float, picture: Picture) -> None:
        if not self._newest.empty():
            with suppress(Empty):  # the reader has just taken it
                self._newest.get_nowait()
        self._newest.put((t_s, picture))

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        self._newest.put(None)


def no_picture(name: str) -> SourceError:
    return SourceError(f"The {name} sends no pictures; check its cable at both ends.")


def _turned(lens: Camera, rotation_deg: int) -> Camera:
    """The model of a distortion-free picture after a clockwise turn."""
    for _ in range(rotation_deg // 90):
        lens = Camera(
            lens.height_px, lens.width_px, lens.fy_px, lens.fx_px, lens.height_px - 1 - lens.cy_px, lens.cx_px
        )
    return lens
