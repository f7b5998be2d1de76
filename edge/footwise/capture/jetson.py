"""A Jetson's ribbon-cable camera, through GStreamer. OpenCV's wheels are built without it."""

import ctypes
import time
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

from footwise.camera import Camera, working_size_px
from footwise.capture.live import SENSOR_FPS, Copy, no_picture
from footwise.capture.presets import PRESETS
from footwise.errors import CameraSetupError, SourceError
from footwise.records import Picture
from footwise.settings.camera import CameraSettings

_VIDEO_DEVICES = Path("/sys/class/video4linux")
_BYTES_A_PIXEL = 4  # nvvidconv cannot give three
_ANTIBANDING = {None: 1, 50: 2, 60: 3}  # nvarguscamerasrc's modes; 1 detects the frequency
DELIVERY_S = 0.05
"""From a frame's start to the stamp, which nvarguscamerasrc sets on delivery. Others measured 40 to 60 ms."""


def jetson_camera_is_fitted() -> bool:
    return any(name.read_text().startswith("vi-output") for name in _VIDEO_DEVICES.glob("*/name"))


class JetsonCamera:
    name = "Jetson camera"

    def __init__(self, settings: CameraSettings) -> None:
        self._preset = PRESETS.get(settings.preset, PRESETS["module2"])
        self._gst, self._gst_video, glib = _gstreamer()
        width_px, height_px = working_size_px(*self._preset.mode_px)
        description = (
            f"{argus_source(self._preset.mode_px, settings)} "
            f"! video/x-raw,format=BGRx,width={2 * width_px},height={2 * height_px} "
            "! appsink name=frames max-buffers=1 drop=true sync=false"
        )
        try:
            self._pipeline = self._gst.parse_launch_full(description, None, self._gst.ParseFlags.FATAL_ERRORS)
        except glib.Error as error:
            raise CameraSetupError(
                f"The {self.name} cannot start ({error.message}); install nvidia-l4t-gstreamer from JetPack."
            ) from error
        if not jetson_camera_is_fitted():
            raise SourceError(
                "Linux has found no Jetson camera; enable its overlay with "
                "/opt/nvidia/jetson-io/jetson-io.py, or switch off and seat its ribbon cable."
            )
        self._sample: Any = None
        self._sink = self._pipeline.get_by_name("frames")
        self._pipeline.use_clock(self._gst.SystemClock.obtain())  # which is the monotonic one
        self._pipeline.set_state(self._gst.State.PLAYING)

    def grab(self, timeout_s: float) -> float:
        self._sample = None  # gives its buffer back
        sample = self._sink.emit("try-pull-sample", int(timeout_s * self._gst.SECOND))
        # Emptying the bus also keeps its messages from piling up.
        if message := self._pipeline.get_bus().pop_filtered(self._gst.MessageType.ERROR):
            raise SourceError(
                f"The {self.name} failed ({message.parse_error()[0].message}); run: sudo systemctl restart "
                "nvargus-daemon. If that does not help, check its ribbon cable."
            )
        if sample is None:
            raise no_picture(self.name)
        self._sample = sample
        delivered_s: float = (self._pipeline.get_base_time() + sample.get_buffer().pts) / 1e9
        return min(delivered_s, time.monotonic()) - DELIVERY_S

    def picture(self, copy: Copy) -> Picture:
        buffer = self._sample.get_buffer()
        layout = self._gst_video.VideoInfo.new_from_caps(self._sample.get_caps())
        rows = buffer.extract_dup(0, buffer.get_size())
        shape, strides = (layout.height, layout.width, _BYTES_A_PIXEL), (layout.stride[0], _BYTES_A_PIXEL, 1)
        padded = copy(np.ndarray(shape, np.uint8, rows, strides=strides))
        return cast(Picture, cv2.cvtColor(padded, cv2.COLOR_BGRA2BGR))

    def lens(self) -> Camera:
        return self._preset.lens()

    def close(self) -> None:
        self._pipeline.set_state(self._gst.State.NULL)


def argus_source(mode_px: tuple[int, int], settings: CameraSettings) -> str:
    """The half of the pipeline that only a Jetson has."""
    exposure = f" aeantibanding={_ANTIBANDING[settings.mains_hz]}"
    if settings.exposure_ms is not None:
        exposure_ns = round(settings.exposure_ms * 1e6)
        exposure += f' exposuretimerange="{exposure_ns} {exposure_ns}"'
    mode = f"width={mode_px[0]},height={mode_px[1]},framerate={SENSOR_FPS:.0f}/1"
    return f"nvarguscamerasrc{exposure} ! video/x-raw(memory:NVMM),{mode} ! nvvidconv"


def _gstreamer() -> tuple[Any, Any, Any]:
    try:
        # GStreamer brings libunwind. If that comes before GCC's unwinder, the next C++ exception in
        # onnxruntime is a segmentation fault.
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)
        import gi

        gi.require_version("Gst", "1.0")
        gi.require_version("GstVideo", "1.0")
        from gi.repository import GLib, Gst, GstVideo
    except (ImportError, OSError, ValueError) as error:
        raise CameraSetupError(
            f"GStreamer cannot be imported ({error}); run firmware_config/install.sh, which installs it."
        ) from error
    Gst.init([])
    return Gst, GstVideo, GLib
