import sys
from itertools import islice

import cv2
import numpy as np
import pytest

from footwise.capture.bars import find_bars
from footwise.capture.sources import open_source
from footwise.errors import SourceError
from footwise.settings.camera import CameraSettings, LensSettings
from tests.edge.capture.clips import plug_in_webcam, write_clip

VIEW = np.random.default_rng(0).integers(60, 200, (36, 64, 3), np.uint8).repeat(10, 0).repeat(10, 1)
LETTERBOXED = np.pad(VIEW, ((60, 60), (0, 0), (0, 0)))
BLACK = np.zeros_like(LETTERBOXED)


@pytest.mark.parametrize("margins_px", [(8, 0), (0, 30), (8, 16)], ids=["above", "beside", "all round"])
@pytest.mark.parametrize("fades_in", [False, True])
def test_a_video_is_read_from_inside_its_bars(tmp_path, margins_px, fades_in):
    inner = 64 - 2 * margins_px[0], 96 - 2 * margins_px[1]
    framed = np.pad(VIEW[: inner[0], : inner[1]], [*((margin_px,) * 2 for margin_px in margins_px), (0, 0)])
    path = write_clip(
        tmp_path / "a.mp4", picture_at=lambda index: framed * np.uint8(index > 5 or not fades_in)
    )
    with open_source(path) as source:
        *_, (_, last) = source.pictures()
        assert last.shape[:2] == inner and max(
            source.camera.hfov_deg, source.camera.vfov_deg
        ) == pytest.approx(65)


def test_a_folder_of_frames_is_too(tmp_path):
    cv2.imwrite(str(tmp_path / "0.png"), LETTERBOXED)
    with open_source(tmp_path) as source:
        assert np.array_equal(next(source.pictures())[1], VIEW)


@pytest.mark.parametrize("rotation_deg", [0, 90])
def test_a_webcam_is_too_though_its_first_frames_are_black(monkeypatch, rotation_deg):
    plug_in_webcam(monkeypatch, [BLACK] * 5 + [LETTERBOXED] * 999)
    with open_source("usb", CameraSettings(rotation_deg=rotation_deg)) as source:
        assert all(frame.picture.min() >= 60 for frame in islice(source, 3))
        sides_px = sorted((source.camera.width_px, source.camera.height_px))
        assert sides_px[1] / sides_px[0] == pytest.approx(16 / 9, abs=0.05)


def test_a_webcam_that_was_opened_in_the_dark_is_opened_again_once_its_bars_show(monkeypatch):
    plug_in_webcam(monkeypatch, [BLACK] * 50 + [LETTERBOXED] * 999)
    with open_source("usb") as source, pytest.raises(SourceError, match="black bars"):
        list(islice(source, 60))


@pytest.mark.parametrize(("height_px", "cy_px"), [(480, 239.5), (360, 179.5)], ids=["with them", "without"])
def test_a_lens_fits_whether_it_was_measured_with_the_bars_or_without(monkeypatch, height_px, cy_px):
    plug_in_webcam(monkeypatch, [LETTERBOXED])
    with open_source(
        "usb", CameraSettings(lens=LensSettings(640, height_px, 320, 320, 319.5, cy_px))
    ) as source:
        camera = source.camera
    assert (camera.hfov_deg, camera.cy_px) == pytest.approx((90, (camera.height_px - 1) / 2))


def test_darkness_is_not_taken_for_bars():
    rows, columns = np.indices(LETTERBOXED.shape[:2])
    torch_beam = np.hypot(rows - 239.5, columns - 319.5) < 200
    night_sky, clothing = rows > 100, rows < 400
    for lit in torch_beam, night_sky, clothing:
        assert not find_bars(np.full_like(BLACK, 120) * lit[..., None])


def test_on_macos_a_camera_that_does_not_open_may_lack_permission(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(cv2, "VideoCapture", lambda device, real=cv2.VideoCapture: real())
    with pytest.raises(SourceError, match="macOS has not allowed its use"):
        open_source("usb")
