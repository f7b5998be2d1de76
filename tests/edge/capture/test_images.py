import hashlib
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from footwise.camera import working_size_px
from footwise.capture.images import image_size_px, list_images, read_image
from footwise.capture.sources import open_source
from footwise.errors import SettingsError, SourceError
from footwise.resize import to_working_size
from tests.edge.capture.clips import marked_picture

PICTURE = marked_picture()
GREY = PICTURE[..., 0]


def touch(folder, names):
    for name in names:
        (folder / name).touch()


def test_images_come_in_natural_order_whatever_their_case(tmp_path):
    touch(
        tmp_path,
        ["f10.jpg", "F2.PNG", "f1.JPEG", "f1.HEIC", "._f1.JPEG", ".hidden.png", "Thumbs.db", "notes.txt"],
    )
    (tmp_path / "folder.jpg").mkdir()
    assert [path.name for path in list_images(tmp_path)] == ["f1.JPEG", "F2.PNG", "f10.jpg"]


def test_images_named_by_their_time_come_in_time_order(tmp_path):
    touch(tmp_path, ["1.5.png", "1.25.png", "10.0.png", "2.png"])
    assert [path.stem for path in list_images(tmp_path)] == ["1.25", "1.5", "2", "10.0"]


@pytest.mark.parametrize(
    ("name", "saved", "expected"),
    [
        ("colour.bmp", PICTURE, PICTURE),
        ("alpha.png", np.dstack([PICTURE, GREY]), PICTURE),
        ("deep.png", PICTURE.astype(np.uint16) * 257, PICTURE),
        ("deep.tif", PICTURE.astype(np.uint16) * 257, PICTURE),
        ("grey.png", GREY, np.dstack([GREY] * 3)),
        ("deep-grey.png", GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
        ("deep-grey.pgm", GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
    ],
)
def test_every_depth_and_channel_count_reads_as_the_same_bgr(tmp_path, name, saved, expected):
    cv2.imwrite(str(tmp_path / name), saved)
    assert np.array_equal(read_image(tmp_path / name), expected)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png"])
def test_exif_rotation_is_applied(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6  # shown a quarter turn clockwise
    Image.fromarray(PICTURE).save(tmp_path / name, exif=exif)
    picture = read_image(tmp_path / name)
    assert picture.shape == (96, 64, 3) and picture[4, -4].min() > 200


def test_fast_decoding_keeps_the_shape_and_the_size_asked_for(tmp_path):
    cv2.imwrite(str(tmp_path / "a.jpg"), marked_picture(size=(800, 600)))
    assert read_image(tmp_path / "a.jpg", at_least_px=140).shape == (150, 200, 3)


def test_a_huge_image_is_refused_from_its_header_alone(tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 2, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(SourceError, match="30000x30000 pixels, past the limit"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".bmp"])
@given(share=st.floats(0, 0.9))
def test_an_image_cut_anywhere_is_an_error_and_never_a_grey_filling(tmp_path_factory, suffix, share):
    data = cv2.imencode(suffix, PICTURE)[1]
    path = tmp_path_factory.getbasetemp() / f"cut{suffix}"
    data[: int(share * len(data))].tofile(path)
    with pytest.raises(SourceError):
        read_image(path)


def test_a_folder_is_timed_by_fps_and_stops_at_a_picture_of_another_shape(tmp_path):
    for index, size in enumerate([(96, 64), (192, 128), (64, 96)]):
        cv2.imwrite(str(tmp_path / f"{index}.png"), marked_picture(size=size))
    seen = []
    with (
        pytest.raises(SourceError, match=r"2\.png has another shape"),
        open_source(tmp_path, fps=4) as source,
    ):
        seen.extend((frame.t_s, frame.picture.shape) for frame in source)
    assert seen == [(0, (224, 336, 3)), (0.25, (224, 336, 3))]


def test_a_folder_without_images_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="holds no images"):
        open_source(tmp_path)


@pytest.mark.parametrize("fps", [0, -1, float("nan"), float("inf")])
def test_an_impossible_rate_is_refused(tmp_path, fps):
    with pytest.raises(SettingsError, match="frames a second"):
        open_source(tmp_path, fps=fps)


@given(st.integers(100, 1400), st.integers(100, 800))
def test_scaling_keeps_a_spot_where_the_camera_model_puts_it(width, height):
    picture = np.zeros((height, width), np.uint8)
    picture[height // 2 : height * 3 // 4, width // 2 : width * 3 // 4] = 255
    small = to_working_size(picture)
    assert small.shape[::-1] == working_size_px(width, height)
    before, after = cv2.moments(picture), cv2.moments(small)
    scale = small.shape[1] / width
    assert after["m10"] / after["m00"] + 0.5 == pytest.approx(
        (before["m10"] / before["m00"] + 0.5) * scale, abs=0.3
    )


@pytest.mark.parametrize("size", [(640, 360), (1280, 720), (1920, 1080), (3840, 2160)])
def test_stripes_too_fine_for_the_working_size_fade(size):
    stripes = 128 + 100 * np.sin(2 * np.pi * 0.45 * np.arange(size[0]))
    picture = np.tile(stripes.astype(np.uint8), (size[1], 1))
    assert to_working_size(picture).std() < 0.35 * picture.std()


def test_scaling_gives_the_same_bytes_on_every_machine_and_version():
    digest = hashlib.sha256()
    for width, height in [(640, 480), (640, 360), (1283, 721), (160, 120)]:
        picture = (np.arange(width * height * 3) ** 2 % 251).astype(np.uint8).reshape(height, width, 3)
        digest.update(to_working_size(picture).tobytes())
    assert digest.hexdigest()[:16] == "27100a24a4ca3da4"


def test_a_tiled_heic_is_read_whole_alone_or_in_a_folder_and_never_as_a_video(tmp_path):
    picture = np.kron(np.arange(6, dtype=np.uint8).reshape(2, 3) * 40, np.ones((64, 64), np.uint8))
    pillow_heif.from_pillow(Image.fromarray(picture).convert("RGB")).save(tmp_path / "a.HEIC", tile_size=64)
    assert b"grid" in (tmp_path / "a.HEIC").read_bytes()
    (path,) = list_images(tmp_path)
    assert np.abs(read_image(path)[..., 0].astype(int) - picture).mean() < 2
    with pytest.raises(SourceError, match="is a photo"):
        open_source(path.rename(tmp_path / "a.mov"))


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png"])
def test_a_picture_too_large_to_hold_is_thinned_upright(tmp_path, monkeypatch, name):
    monkeypatch.setattr("footwise.capture.images._MAX_HELD_AREA_PX", 2000)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PICTURE).save(tmp_path / name, exif=exif)
    picture = read_image(tmp_path / name)
    assert picture.shape == (48, 32, 3) and picture[2, -2].min() > 200
    assert image_size_px(tmp_path / name) == (64, 96)
