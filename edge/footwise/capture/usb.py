"""A USB camera, through OpenCV."""

import os
import sys
import time
from pathlib import Path
from typing import cast

import cv2

from footwise.capture.live import FIRST_FRAME_TIMEOUT_S, SENSOR_FPS, Copy, no_picture
from footwise.errors import CameraSetupError, SourceError
from footwise.records import Picture
from footwise.settings.camera import CameraSettings

_SIZE_PX = 640, 480  # every webcam has it, uncompressed, at 30 frames a second
_BY_ID = Path("/dev/v4l/by-id")
# These systems hide a camera from a program that may not use it, so the two causes cannot be told apart.
_PERMISSIONS = {
    "darwin": " If one is there, macOS has not allowed its use: switch on your terminal under System "
    "Settings, Privacy & Security, Camera, and run this again.",
    "win32": " If one is there, let desktop apps use it under Settings, Privacy & security, Camera.",
}


def first_usb_camera() -> Path | int:
    """By its stable name: a camera that is plugged in again can get another number."""
    return min(_BY_ID.glob("usb-*-video-index0"), default=0)


class UsbCamera:
    name = "USB camera"

    def __init__(self, device: Path | int, settings: CameraSettings) -> None:
        _silence_opencv()
        if sys.platform == "linux":
            node = device if isinstance(device, Path) else Path(f"/dev/video{device}")
            if node.exists() and not os.access(node, os.R_OK | os.W_OK):
                raise CameraSetupError(f"This user may not open {node}; add the user to the video group.")
            self._capture = cv2.VideoCapture(str(node), cv2.CAP_V4L2)
        else:
            self._capture = cv2.VideoCapture(device if isinstance(device, int) else str(device))
        if not self._capture.isOpened():
            raise SourceError(
                f"No camera could be opened (tried USB camera {device}); plug one in and close any program "
                f"that uses it, or name a video file.{_PERMISSIONS.get(sys.platform, '')}"
            )
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, _SIZE_PX[0])
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _SIZE_PX[1])
        self._capture.set(cv2.CAP_PROP_FPS, max(settings.fps, SENSOR_FPS))
        self._stamps_are_monotonic: bool | None = None

    def grab(self, timeout_s: float) -> float:
        """OpenCV takes no timeout here; LiveSource stops waiting for it."""
        if not self._capture.grab():
            raise no_picture(self.name)
        now_s, stamp_s = time.monotonic(), self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if self._stamps_are_monotonic is None:  # V4L2's are; other systems count from elsewhere
            self._stamps_are_monotonic = abs(now_s - stamp_s) < FIRST_FRAME_TIMEOUT_S
        return min(stamp_s, now_s) if self._stamps_are_monotonic else now_s

    def picture(self, copy: Copy) -> Picture:
        decoded, picture = self._capture.retrieve()
        if not decoded:
            raise no_picture(self.name)
        return copy(cast(Picture, picture))

    def lens(self) -> None:
        """A webcam does not report its field of view."""

    def close(self) -> None:
        self._capture.release()


def _silence_opencv() -> None:
    """Each failure is reported as one SourceError. Setting OPENCV_LOG_LEVEL brings its messages back."""
    if "OPENCV_LOG_LEVEL" not in os.environ:
        logging = getattr(cv2.utils, "logging", cv2)  # it moved after OpenCV 4.11
        logging.setLogLevel(0)
