"""Telling a camera's name from a file's. It imports no OpenCV, so the supervisor may use it."""

import re
from pathlib import Path

from footwise.settings.camera import CameraSettings

CAMERA_NAME = re.compile(r"auto|pi|jetson|usb|(usb:)?(?P<number>[0-9]{1,2})", re.IGNORECASE)
_CAMERA_NODES = ("/dev/video", "/dev/v4l/")


def is_camera(source: str | Path | None, camera_settings: CameraSettings | None = None) -> bool:
    """Whether `open_source` would open a live camera. A file or folder wins over a camera of its name."""
    name = str((camera_settings or CameraSettings()).source if source is None else source)
    if name.startswith(_CAMERA_NODES):
        return True
    return CAMERA_NAME.fullmatch(name) is not None and (source is None or not Path(name).exists())
