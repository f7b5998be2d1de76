import io
import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from footwise.errors import DataError
from footwise_tools.training.outlines.dataset import read_sets
from footwise_tools.training.outlines.masks import Legend
from footwise_tools.training.outlines.scores import PathTally

colours = st.tuples(*[st.integers(0, 255)] * 3).filter(lambda colour: np.ptp(colour) > 60)
boxes = st.tuples(st.integers(4, 30), st.integers(4, 20), st.integers(16, 30), st.integers(16, 24))


def path_in(box):
    left, top, width, height = box
    path = np.zeros((48, 64), bool)
    path[top : top + height, left : left + width] = True
    return path


def saved(pixels, suffix="png", palette=None, **options):
    image, file = Image.fromarray(pixels), io.BytesIO()
    if palette:
        image.putpalette(palette)
    image.save(file, suffix, **options)
    return suffix, file.getvalue()


def painted(path, paint, ground=0):
    return np.where(path[..., None], paint, ground).astype(np.uint8)


ENCODINGS = {
    "white": lambda path, colour: saved(path * np.uint8(255)),
    "one": lambda path, colour: saved(path * np.uint8(1)),
    "one bit": lambda path, colour: saved(path),
    "colour": lambda path, colour: saved(painted(path, colour)),
    "palette": lambda path, colour: saved(path * np.uint8(7), palette=[0] * 21 + list(colour)),
    "white first in the palette": lambda path, colour: saved(
        ~path * np.uint8(1), palette=[255] * 3 + [0] * 3
    ),
    "blank palette": lambda path, colour: saved(path * np.uint8(1), palette=[0] * 6),
    "transparent index": lambda path, colour: saved(
        path * np.uint8(1), palette=[9] * 3 + list(colour), transparency=0
    ),
    "16 bits of 1": lambda path, colour: saved(path * np.uint16(1)),
    "16 bits of 255": lambda path, colour: saved(path * np.uint16(255)),
    "16 bits of white": lambda path, colour: saved(path * np.uint16(65535)),
    "48 bits of 1": lambda path, colour: (
        "png",
        cv2.imencode(".png", np.dstack([path * np.uint16(1)] * 3))[1].tobytes(),
    ),
    "32 bits of 1": lambda path, colour: saved(path * np.int32(1), "tiff"),
    "32 bits of 255": lambda path, colour: saved(path * np.int32(255), "tiff"),
    "floating point": lambda path, colour: saved(path * np.float32(1), "tiff"),
    "alpha on black": lambda path, colour: saved(painted(path, (0, 0, 0, 255))),
    "alpha on white": lambda path, colour: saved(painted(path, (255,) * 4, (255, 255, 255, 0))),
    "grey and alpha": lambda path, colour: saved(painted(path, (0, 255))),
    "see-through paint": lambda path, colour: saved(painted(path, (*colour, 100))),
    "opaque alpha": lambda path, colour: saved(painted(path, (255,) * 4, (0, 0, 0, 255))),
    "soft edge": lambda path, colour: saved(cv2.GaussianBlur(path * np.uint8(255), (3, 3), 0.5)),
    "JPEG": lambda path, colour: saved(path * np.uint8(255), "jpeg"),
    "colour JPEG": lambda path, colour: saved(painted(path, colour), "jpeg", quality=95, subsampling=0),
}


def read(folder, files, legend=None):
    for part in ("images", "masks"):
        (folder / part).mkdir()
    for index, (suffix, content) in enumerate(files):
        Image.new("RGB", (64, 48)).save(folder / "images" / f"{index}.png")
        (folder / "masks" / f"{index}.{suffix}").write_bytes(content)
    return [pair.read() for pair in read_sets([folder], legend)[0].pairs]


@pytest.mark.parametrize("name", ENCODINGS)
@settings(max_examples=6)
@given(boxes, boxes, colours)
def test_every_encoding_gives_the_same_path(tmp_path_factory, name, box, other_box, colour):
    paths = [path_in(box), path_in(other_box), np.zeros((48, 64), bool)]
    photos = read(tmp_path_factory.mktemp("set"), [ENCODINGS[name](path, colour) for path in paths])
    assert np.array_equal([photo.mask > 0 for photo in photos], paths)


@given(st.lists(st.sampled_from(list(ENCODINGS)), min_size=2, max_size=2), boxes, colours)
def test_a_set_of_two_encodings_is_read_rightly_or_refused(tmp_path_factory, names, box, colour):
    try:
        photos = read(
            tmp_path_factory.mktemp("set"), [ENCODINGS[name](path_in(box), colour) for name in names]
        )
    except DataError as error:
        assert "--path-value" in str(error)
    else:
        assert all(np.array_equal(photo.mask > 0, path_in(box)) for photo in photos)


PATH = path_in((10, 10, 20, 20))


@pytest.mark.parametrize(
    ("masks", "found", "path_values"),
    [
        ([PATH * np.uint8(255), painted(PATH, (128, 0, 0))], "0, 255 and 128,0,0", ["255", "#800000"]),
        (
            [painted(PATH, (0, 90, 0)), painted(PATH, (128, 0, 0))],
            "0,90,0 and 128,0,0",
            ["0,90,0", "128,0,0"],
        ),
        ([painted(PATH, (128, 0, 0), 255)], "255 and 128,0,0", ["128,0,0"]),
        ([PATH * np.uint8(1) + np.uint8(1)], "1 and 2", ["2"]),
        ([PATH * np.uint8(64)], "0 and 64", ["64"]),
        ([PATH * np.uint8(128)], "0 and 128", ["128"]),
        ([PATH * np.uint16(1000)], "0 and 1000", ["1000"]),
    ],
)
def test_doubtful_values_are_named_and_then_read_as_told(tmp_path_factory, masks, found, path_values):
    files = [saved(mask) for mask in masks]
    with pytest.raises(DataError, match=f"{found}.*--path-value"):
        read(tmp_path_factory.mktemp("set"), files)
    photos = read(tmp_path_factory.mktemp("set"), files, Legend.parse(path_values, []))
    assert all(np.array_equal(photo.mask > 0, PATH) for photo in photos)


@given(st.integers(1, 5))
def test_an_ignored_border_of_any_width_is_never_path(tmp_path_factory, width_px):
    border = np.pad(np.zeros((48 - 2 * width_px, 64 - 2 * width_px), bool), width_px, constant_values=True)
    files = [saved(border * np.uint8(255)), saved(PATH + border * np.uint8(255))]
    with pytest.raises(DataError, match="0, 1 and 255"):
        read(tmp_path_factory.mktemp("set"), files)
    empty, photo = read(tmp_path_factory.mktemp("set"), files, Legend.parse([], ["255"]))
    assert not empty.mask.any() and np.array_equal(photo.mask > 0, PATH)
    marking = PathTally()
    assert marking.add(PATH | border, photo.mask > 0, photo.ignored) == 1
    assert marking.score_of_fixed(PATH | border).iou == 1


@pytest.mark.parametrize(
    ("mask", "path_value", "cause"),
    [
        (PATH * np.uint8(255), ["red"], "not a mask's value"),
        (PATH * np.uint8(255), ["255", "3"], "No mask holds 3"),
        (np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8), [], "like a photo"),
    ],
)
def test_a_wrong_value_or_a_photo_is_named(tmp_path, mask, path_value, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, [saved(mask)], Legend.parse(path_value, []))


def test_train_and_evaluate_refuse_in_the_same_words(footwise, park, tmp_path):
    pytest.importorskip("torch")
    Image.open(park / "masks" / "1.png").point(lambda level: level // 6).save(park / "masks" / "1.png")
    trained, scored = footwise("train", park, "--out", tmp_path / "m.onnx"), footwise("evaluate", park)
    assert trained.exit_code == 1 and trained.output == scored.output


def test_results_name_no_set_unless_asked_and_only_the_owner_sees_the_photos(footwise, park, tmp_path):
    files = [tmp_path / name for name in ("a.json", "a.csv", "a.png")]
    options = "--json", files[0], "--csv", files[1], "--sheet", files[2]
    assert f"set 1 is {park}" in footwise("evaluate", park, *options).output
    assert not any(b"park" in file.read_bytes() for file in files[:2])
    assert "whole,set 1,shipped model,iou,0." in files[1].read_text(encoding="utf-8")
    assert files[2].stat().st_mode & 0o077 == 0
    footwise("evaluate", park, *options, "--keep-names")
    assert json.loads(files[0].read_text())["sets"][0]["name"] == "park"


def test_a_mask_of_a_phone_photos_size_gives_the_same_path(tmp_path):
    (photo,) = read(tmp_path, [saved(np.kron(PATH, np.full((40, 40), 255, np.uint8)))])
    assert np.array_equal(photo.mask > 0, PATH)
