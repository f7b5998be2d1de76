"""Opening whatever the user names: a camera, a video, a folder of images or one image."""

import re
from functools import partial
from pathlib import Path

from footwise.capture import jetson, pi, usb
from footwise.capture.images import is_image_name
from footwise.capture.limits import MAX_FPS, MIN_FPS
from footwise.capture.live import Driver, LiveSource
from footwise.capture.names import CAMERA_NAME, is_camera
from footwise.capture.recorded import ImageSource, VideoSource
from footwise.capture.source import FrameSource
from footwise.errors import SettingsError, SourceError
from footwise.settings.camera import CameraSettings


def open_source(
    source: str | Path | None, camera_settings: CameraSettings | None = None, fps: float | None = None
) -> FrameSource:
    """None is the camera in the settings. `fps` times a folder, retimes a video, or limits a camera."""
    settings = camera_settings or CameraSettings()
    name = str(settings.source if source is None else source)
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise SettingsError(f"{fps:g} frames a second is not possible; give {MIN_FPS:g} to {MAX_FPS:g}.")
    if is_camera(source, settings):
        return LiveSource(partial(_open_driver, name, settings), settings, fps)
    path = Path(name)
    if not name or not path.exists():
        if re.match(r"\w+:/", name):
            raise SourceError(f"{name} is an address, and Footwise never uses the network; name a file.")
        raise SourceError(f"{name!r} does not exist; name a video, a folder of images, or pi, jetson or usb.")
    if path.is_dir() or is_image_name(path):
        return ImageSource(path, settings, fps)
    return VideoSource(path, settings, fps)


def _open_driver(name: str, settings: CameraSettings) -> Driver:
    match = CAMERA_NAME.fullmatch(name)
    if match is None:
        return usb.UsbCamera(Path(name), settings)
    if match["number"]:
        return usb.UsbCamera(int(match["number"]), settings)
    kind = name.lower()
    if kind == "pi" or (kind == "auto" and pi.pi_camera_is_fitted()):
        return pi.PiCamera(settings)
    if kind == "jetson" or (kind == "auto" and jetson.jetson_camera_is_fitted()):
        return jetson.JetsonCamera(settings)
    return usb.UsbCamera(usb.first_usb_camera(), settings)
