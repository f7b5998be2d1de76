"""A picamera2 with the real one's traps: cropping modes, few buffers, and calls that hang."""

import threading
import time
from concurrent import futures
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np

MODES = {
    "imx219": {(640, 480): (1000, 752, 1280, 960), (1640, 1232): (0, 0, 3280, 2464)},
    "imx708": {(1536, 864): (768, 432, 3072, 1728), (2304, 1296): (0, 0, 4608, 2592)},
    "ov5647": {(640, 480): (656, 492, 1280, 960), (1296, 972): (0, 0, 2592, 1944)},
}
CONTROLS = {
    "FrameDurationLimits": None,
    "AeExposureMode": range(4),
    "AeFlickerMode": range(2),  # a Pi has no automatic mode
    "AeFlickerPeriod": range(100, 1_000_001),
    "ExposureTime": range(66_667),
}


def fake_picamera2(model):
    """A module to put in sys.modules. Clear its `cable` to stop the frames."""
    module = SimpleNamespace(cable=threading.Event(), camera=None, mapped=0, __spec__=SimpleNamespace())
    module.cable.set()
    modes = MODES[model[:6]] if model else {}

    class Picamera2:
        @staticmethod
        def global_camera_info():
            ribbon = [{"Id": f"/base/i2c@1/{model}@1a", "Model": model, "Num": 1}] if model else []
            return [*ribbon, {"Id": "/base/usb@200000-1:1.0", "Model": "webcam", "Num": 0}]

        def __init__(self, camera_num=0):
            assert self.global_camera_info()[camera_num]["Model"] == model  # a place in the list, not Num
            self.camera_controls = [*CONTROLS, *(["AfMode", "LensPosition"] if "708" in model else [])]
            self.sensor_modes = [
                {"size": size, "crop_limits": crop, "fps": 40, "bit_depth": 10}
                for size, crop in modes.items()
            ]
            self.held = self.pending = 0
            self.closed = False
            module.camera = self

        def create_video_configuration(self, main, controls, buffer_count=6, queue=True, sensor=None):
            return SimpleNamespace(main=main, controls=controls, buffers=buffer_count, sensor=sensor)

        def configure(self, configuration):
            if unknown := set(configuration.controls) - set(self.camera_controls):
                raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
            for name, value in configuration.controls.items():
                assert not CONTROLS.get(name) or (isinstance(value, int) and value in CONTROLS[name]), name
            self.configuration = configuration
            self.crop = modes[configuration.sensor["output_size"] if configuration.sensor else min(modes)]

        def start(self):
            self.interval_s = self.configuration.controls["FrameDurationLimits"][0] / 1e6

        def capture_request(self, wait=None):
            time.sleep(self.interval_s)
            if self.held >= self.configuration.buffers or not module.cable.wait(wait):
                self.pending += 1
                raise futures.TimeoutError
            self.held += 1
            metadata = {"SensorTimestamp": time.monotonic_ns() - 5_000_000, "ScalerCrop": self.crop}
            buffer = self._buffer()

            def release():
                buffer[:] = 0  # the camera fills it again
                self.held -= 1

            return SimpleNamespace(buffers={"main": buffer}, get_metadata=lambda: metadata, release=release)

        def _buffer(self):
            """Red at the sensor's top left, and its rows are padded."""
            width, height = self.configuration.main["size"]
            picture = np.zeros((height, width + 32, 3), np.uint8)[:, :width]
            picture[:40, :40, {"RGB888": 2, "BGR888": 0}[self.configuration.main["format"]]] = 255
            return picture

        def cancel_all_and_flush(self):
            self.pending = 0

        def close(self):
            if self.pending:
                module.cable.wait()
            self.closed = True

    def mapped_array(request, stream, reshape=True, write=True):
        module.mapped += 1
        return nullcontext(SimpleNamespace(array=request.buffers[stream]))

    module.Picamera2, module.MappedArray = Picamera2, mapped_array
    return module
