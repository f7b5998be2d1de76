import subprocess
import sys
import threading
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest

from footwise.capture import jetson, live
from footwise.capture.live import LiveSource
from footwise.capture.names import is_camera
from footwise.capture.sources import open_source
from footwise.errors import CameraSetupError, SourceError
from footwise.settings.camera import CameraSettings
from tests.edge.capture.fake_picamera2 import fake_picamera2

pytestmark = pytest.mark.realtime
BLACK = np.zeros((48, 64, 3), np.uint8)


@pytest.fixture
def short_timeouts(monkeypatch):
    for name in ("OPEN_TIMEOUT_S", "CAPTURE_TIMEOUT_S", "CLOSE_TIMEOUT_S"):
        monkeypatch.setattr(live, name, 0.25)


@pytest.fixture
def fit_pi_camera(monkeypatch):
    def fit(model):
        monkeypatch.setitem(sys.modules, "picamera2", fake_picamera2(model))
        return sys.modules["picamera2"]

    return fit


class ScriptedDriver:
    """Stamps its pictures a thirtieth of a second apart, and hangs or freezes when told to."""

    name = "test camera"

    def __init__(self, fault=None):
        self.fault, self.count, self.released = fault, 0, threading.Event()

    def open(self):
        return self._hang("opening")

    def grab(self, timeout_s):
        time.sleep(0.01)
        if self.count >= 5 and self.fault == "raising":
            raise RuntimeError("unplugged")
        if self.count < 5 or self._hang("reading").fault != "freezing":
            self.count += 1
        return self.count / 30

    def picture(self, copy):
        return copy(BLACK)

    def lens(self):
        return None

    def close(self):
        self._hang("raising")

    def _hang(self, fault):
        if self.fault == fault:
            self.released.wait()
        return self


def test_camera_names_are_told_from_files():
    assert all(map(is_camera, [None, "pi", "Jetson", "usb", "usb:2", "0", "/dev/video0"]))
    assert not any(map(is_camera, ["pi.mp4", "usb/", "2024", "", Path("walks")]))


def test_a_slow_reader_gets_the_newest_frame_and_no_backlog():
    driver = ScriptedDriver()
    with LiveSource(driver.open, CameraSettings()) as source:
        frames = iter(source)
        first = next(frames)
        time.sleep(0.3)
        newest_s = (driver.count - 1) / 30
        assert next(frames).t_s >= newest_s > first.t_s + 0.1


@pytest.mark.parametrize("fps", [10, 15, 20])
def test_lowering_the_rate_while_running_drops_frames_evenly(fps):
    with LiveSource(ScriptedDriver().open, CameraSettings()) as source:
        source.fps = fps  # as the aid does while the wearer stands
        next(iter(source))
        gaps_s = np.diff([frame.t_s for frame in islice(source, 11)])
    assert gaps_s.mean() == pytest.approx(1 / fps, rel=0.12)


@pytest.mark.parametrize("fault", ["opening", "reading", "freezing", "raising"])
def test_a_camera_that_hangs_or_fails_ends_in_an_error_even_if_closing_hangs(fault, short_timeouts):
    driver = ScriptedDriver(fault)
    with (
        pytest.raises(SourceError, match="check its cable"),
        LiveSource(driver.open, CameraSettings()) as source,
    ):
        list(islice(source, 20))
    driver.released.set()


@pytest.mark.parametrize(
    ("model", "hfov_deg", "size"),
    [
        ("imx219", 62.2, (320, 240)),
        ("imx708", 66, (368, 208)),
        ("imx708_wide_noir", 102, (368, 208)),
        ("ov5647", 65, (320, 240)),
    ],
)
def test_a_pi_camera_sees_its_whole_view_and_returns_every_buffer(fit_pi_camera, model, hfov_deg, size):
    module = fit_pi_camera(model)
    with open_source(None) as source:
        frames = list(islice(source, 6))
        assert 0.005 <= time.monotonic() - frames[-1].t_s < 0.5
    assert source.camera.hfov_deg == pytest.approx(hfov_deg)
    assert frames[0].picture.shape[1::-1] == size and frames[0].picture[0, 0].tolist() == [0, 0, 255]
    assert module.camera.crop[:2] == (0, 0) and module.camera.held == 0 and module.camera.closed


def test_a_whole_picture_outlives_its_buffer_and_a_dropped_frame_is_never_read(fit_pi_camera):
    module = fit_pi_camera("imx219")
    with open_source("pi", fps=10) as source:
        (first_s, first), *_, (last_s, _) = islice(source.pictures(), 4)
    assert first.shape == (480, 640, 3) and first[0, 0].tolist() == [0, 0, 255]
    assert module.mapped < (last_s - first_s) * 10 + 4


def test_a_pi_camera_has_fixed_focus_and_keeps_its_sensor_fast_at_a_low_rate(fit_pi_camera):
    module = fit_pi_camera("imx708")
    open_source("pi", CameraSettings(fps=15, focus_m=4, exposure_ms=2, mains_hz=60)).close()
    assert module.camera.configuration.controls == {
        "FrameDurationLimits": (33333, 33333),
        "AeExposureMode": 1,
        "AeFlickerMode": 1,
        "AeFlickerPeriod": 8333,
        "AfMode": 0,
        "LensPosition": 0.25,
        "ExposureTime": 2000,
    }


@pytest.mark.parametrize(("turn_deg", "corner", "hfov_deg"), [(90, (0, -1), 40.1), (180, (-1, -1), 66)])
def test_a_turned_mount_gives_an_upright_picture_and_its_view(fit_pi_camera, turn_deg, corner, hfov_deg):
    fit_pi_camera("imx708")
    with open_source("pi", CameraSettings(rotation_deg=turn_deg)) as source:
        assert all(frame.picture[corner][2] == 255 for frame in islice(source, 3))
    assert source.camera.hfov_deg == pytest.approx(hfov_deg, abs=0.1)


def test_a_loose_ribbon_cable_is_an_error_and_the_camera_still_closes(fit_pi_camera, short_timeouts):
    module = fit_pi_camera("imx708")
    with pytest.raises(SourceError, match="Pi camera sends no pictures"), open_source("pi") as source:
        module.cable.clear()
        list(islice(source, 20))
    assert module.camera.closed


def test_a_missing_pi_camera_or_library_is_named(fit_pi_camera, monkeypatch):
    fit_pi_camera(None)
    with pytest.raises(SourceError, match="No Pi camera"):
        open_source("pi")
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CameraSetupError, match="picamera2 cannot be imported"):
        open_source("pi")


@pytest.mark.parametrize(("clock_offset_s", "least_age_s"), [(-0.02, 0.02), (1e6, 0)])
def test_a_usb_camera_uses_its_own_stamps_only_if_they_are_monotonic(
    monkeypatch, clock_offset_s, least_age_s
):
    class Webcam:
        left = 8

        def __init__(self, *_):
            self.set = self.release = lambda *_: None
            self.isOpened = lambda: True
            self.get = lambda _: (time.monotonic() + clock_offset_s) * 1000

        def grab(self):
            time.sleep(1 / 30)
            self.left -= 1
            return self.left > 0

        def retrieve(self):
            return True, BLACK + 100

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    ages_s = []
    with pytest.raises(SourceError, match="USB camera sends no pictures"), open_source("usb:99") as source:
        ages_s.extend(time.monotonic() - frame.t_s for frame in source)
    assert least_age_s <= min(ages_s) < 0.2


def test_a_missing_usb_camera_gets_one_line_and_no_chatter(capfd):
    with pytest.raises(SourceError, match="No camera could be opened"):
        open_source("usb:99")
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def gstreamer(tmp_path, monkeypatch):
    """Debian's own PyGObject, without the rest of the system's packages."""
    (tmp_path / "gi").symlink_to("/usr/lib/python3/dist-packages/gi")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "video0").mkdir()
    (tmp_path / "video0" / "name").write_text("vi-output, imx219 9-0010\n")
    monkeypatch.setattr(jetson, "_VIDEO_DEVICES", tmp_path)
    try:
        jetson._gstreamer()
    except SourceError:
        pytest.skip("GStreamer's bindings are not installed for this Python")


def test_real_gstreamer_gives_bgr_frames_on_the_monotonic_clock_until_it_ends(gstreamer, monkeypatch):
    test_source = "videotestsrc is-live=true pattern=red num-buffers=15"
    monkeypatch.setattr(jetson, "argus_source", lambda *_: test_source)
    ages_s = []
    with pytest.raises(SourceError, match="Jetson camera sends no"), open_source("jetson") as source:
        for frame in source:
            ages_s.append(time.monotonic() - frame.t_s)
            assert frame.picture.shape == (240, 320, 3) and (frame.picture == (0, 0, 255)).all()
    assert 0.04 < min(ages_s) < 0.15  # a frame is at least 40 ms old when it is delivered
    assert source.camera.hfov_deg == pytest.approx(62.2)


def test_an_error_inside_gstreamer_is_passed_on(gstreamer, monkeypatch):
    monkeypatch.setattr(
        jetson, "argus_source", lambda *_: "videotestsrc is-live=true ! identity error-after=4"
    )
    with pytest.raises(SourceError, match="restart nvargus-daemon"), open_source("jetson") as source:
        list(islice(source, 20))


def test_a_jetson_camera_that_linux_has_not_found_names_the_overlay(gstreamer, monkeypatch, tmp_path):
    monkeypatch.setattr(jetson, "argus_source", lambda *_: "videotestsrc")
    (tmp_path / "video0" / "name").write_text("a webcam\n")
    with pytest.raises(SourceError, match="enable its overlay"):
        open_source("jetson")


@pytest.mark.parametrize(
    ("mains_hz", "period_us", "argus_mode"), [(None, 10_000, 1), (50, 10_000, 2), (60, 8333, 3)]
)
def test_both_ribbon_cameras_are_told_of_the_lamps_flicker(fit_pi_camera, mains_hz, period_us, argus_mode):
    module, settings = fit_pi_camera("imx219"), CameraSettings(mains_hz=mains_hz)
    open_source("pi", settings).close()
    assert module.camera.configuration.controls["AeFlickerPeriod"] == period_us
    assert f"nvarguscamerasrc aeantibanding={argus_mode} !" in jetson.argus_source((1640, 1232), settings)


def test_gstreamer_without_the_jetson_plugins_names_the_package(gstreamer):
    with pytest.raises(CameraSetupError, match="nvidia-l4t-gstreamer"):
        open_source("jetson")


def test_a_bad_model_is_still_an_error_and_no_crash_once_gstreamer_is_loaded(gstreamer, tmp_path):
    script = (
        "from footwise.capture import jetson; jetson._gstreamer()\n"
        "from footwise.vision.model import Model; Model(b'not a model')"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "ModelError" in done.stderr
