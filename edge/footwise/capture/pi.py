"""A Raspberry Pi's ribbon-cable camera, through picamera2."""

import os
import time
from concurrent import futures
from importlib.util import find_spec
from typing import Any

from footwise.camera import Camera, working_size_px
from footwise.capture.live import SENSOR_FPS, Copy, no_picture
from footwise.capture.presets import PRESETS, Preset, preset_for_sensor
from footwise.errors import CameraSetupError, SourceError
from footwise.records import Picture
from footwise.settings.camera import CameraSettings

_BUFFERS = 4
_EXPOSURE_MODE_SHORT = 1  # libcamera's AeExposureModeEnum.Short
_FLICKER_MODE_MANUAL = 1  # libcamera's AeFlickerModeEnum.Manual; a Pi cannot detect the period
_USUAL_MAINS_HZ = 50
_FOCUS_MODE_MANUAL = 0  # libcamera's AfModeEnum.Manual


def pi_camera_is_fitted() -> bool:
    return find_spec("picamera2") is not None and _ribbon_camera() is not None


class PiCamera:
    name = "Pi camera"

    def __init__(self, settings: CameraSettings) -> None:
        found = _ribbon_camera()
        if found is None:
            raise SourceError("No Pi camera was found; switch off, and seat its ribbon cable at both ends.")
        self._preset = PRESETS.get(settings.preset) or preset_for_sensor(found["Model"])
        self._crop_px: tuple[int, int, int, int] | None = None
        self._request: Any = None
        self._mapped_array = _picamera2().MappedArray
        self._camera = _picamera2().Picamera2()  # the first, and ribbon cameras come first
        try:
            self._start(settings)
        except BaseException:
            self._camera.close()
            raise

    def _start(self, settings: CameraSettings) -> None:
        fps = max(settings.fps, SENSOR_FPS)
        mode_px, bit_depth = _full_view_mode(self._camera, self._preset, fps)
        width_px, height_px = working_size_px(*mode_px)
        flashes_hz = 2 * (settings.mains_hz or _USUAL_MAINS_HZ)  # a lamp flashes twice a cycle
        wanted = {
            "FrameDurationLimits": (round(1e6 / fps),) * 2,
            "AeExposureMode": _EXPOSURE_MODE_SHORT,
            "AeFlickerMode": _FLICKER_MODE_MANUAL,
            "AeFlickerPeriod": round(1e6 / flashes_hz),
            "AfMode": _FOCUS_MODE_MANUAL,
            "LensPosition": 1 / settings.focus_m,
        }
        if settings.exposure_ms is not None:
            wanted["ExposureTime"] = round(settings.exposure_ms * 1000)
        configuration = self._camera.create_video_configuration(
            # The camera's hardware scales and converts for nothing. RGB888 is B, G, R in memory.
            main={"size": (2 * width_px, 2 * height_px), "format": "RGB888"},
            sensor={"output_size": mode_px, "bit_depth": bit_depth},
            controls={name: value for name, value in wanted.items() if name in self._camera.camera_controls},
            buffer_count=_BUFFERS,
            queue=False,
        )
        self._camera.configure(configuration)
        self._camera.start()

    def grab(self, timeout_s: float) -> float:
        self._release()
        try:
            self._request = self._camera.capture_request(wait=timeout_s)
        except futures.TimeoutError as error:
            raise no_picture(self.name) from error
        metadata = self._request.get_metadata()
        self._crop_px = metadata.get("ScalerCrop")
        stamp_s: float = metadata["SensorTimestamp"] / 1e9  # the kernel's for the buffer, and monotonic
        return min(stamp_s, time.monotonic())

    def picture(self, copy: Copy) -> Picture:
        with self._mapped_array(self._request, "main", write=False) as mapped:
            return copy(mapped.array)

    def lens(self) -> Camera | None:
        return self._preset.lens(self._crop_px) if self._preset else None

    def close(self) -> None:
        self._release()
        self._camera.cancel_all_and_flush()  # or close() queues behind a capture that timed out
        self._camera.close()

    def _release(self) -> None:
        request, self._request = self._request, None
        if request is not None:
            request.release()


def _picamera2() -> Any:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
    try:
        import picamera2
    except (ImportError, ValueError) as error:  # a numpy newer than the system's gives the ValueError
        raise CameraSetupError(
            f"picamera2 cannot be imported ({error}); run firmware_config/install.sh, which takes it from "
            "apt and keeps numpy at the system's version."
        ) from error
    return picamera2


def _ribbon_camera() -> dict[str, Any] | None:
    """libcamera lists USB cameras too."""
    cameras = _picamera2().Picamera2.global_camera_info()
    return next((info for info in cameras if "/usb" not in info["Id"]), None)


def _full_view_mode(camera: Any, preset: Preset | None, fps: float) -> tuple[tuple[int, int], int]:
    """Left to choose, picamera2 takes a small mode that crops the view to as little as 26 degrees."""
    if preset is not None:
        return preset.mode_px, 10
    modes = [mode for mode in camera.sensor_modes if mode["fps"] >= fps] or camera.sensor_modes
    widest = max(modes, key=lambda mode: (mode["crop_limits"][2] * mode["crop_limits"][3], -mode["size"][0]))
    return widest["size"], widest["bit_depth"]
