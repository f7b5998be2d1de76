import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from footwise.errors import DataError
from footwise_tools.training.outlines.dataset import read_sets
from footwise_tools.training.outlines.scores import PathTally


def masks_of(folder):
    return np.array([pair.read().mask for pair in read_sets([folder])[0].pairs])


@pytest.mark.parametrize(
    "resave",
    [
        lambda mask: mask.convert("RGB"),
        lambda mask: mask.convert("1"),
        lambda mask: mask.convert("P"),
        lambda mask: mask.point(lambda level: level // 255),
        lambda mask: mask.point(lambda level: max(level, 128)),
        lambda mask: mask.resize((2 * mask.width, 2 * mask.height), Image.Resampling.NEAREST),
    ],
)
def test_masks_as_people_save_them_read_the_same(park, rendered, resave):
    for path in list((park / "masks").iterdir()):
        resave(Image.open(path)).save(path)
        path.rename(path.with_suffix(".PNG"))
    (park / "masks").rename(park / "Masks")
    (park / "images" / "._0.jpg").write_bytes(b"resource fork")
    assert np.array_equal(masks_of(park), masks_of(rendered))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda mask: mask.unlink(), "has no mask"),
        (lambda mask: Image.open(mask).rotate(90, expand=True).save(mask), "not the shape"),
        (lambda mask: Image.open(mask).point(lambda level: level // 6).save(mask), "0, 42 and 255"),
        (lambda mask: shutil.copy(mask, mask.with_suffix(".bmp")), "same photo"),
        (lambda mask: shutil.rmtree(mask.parents[1] / "images"), "no images folder"),
    ],
)
def test_an_unusable_mask_is_named(park, spoil, cause):
    spoil(park / "masks" / "2.png")
    with pytest.raises(DataError, match=cause):
        masks_of(park)


def test_scores_match_a_count_by_eye():
    truth = np.array([[[1, 1, 0, 0]], [[1, 1, 0, 0]], [[0, 0, 0, 0]]], bool)
    found = np.array([[[0, 1, 1, 1]], [[0, 0, 0, 0]], [[0, 0, 0, 0]]], bool)
    marking = PathTally()
    assert [marking.add(*masks) for masks in zip(found, truth, strict=True)] == [0.25, 0, 1]
    result = marking.score()
    assert (result.iou, result.precision, result.recall) == pytest.approx((1.25 / 3, 1 / 3, 0.25))
    assert marking.best_fixed_mask().tolist() == [[True, True, False, False]]
    assert marking.score_of_fixed(marking.best_fixed_mask()).iou == pytest.approx(2 / 3)


def test_evaluate_reports_the_model_beside_the_fixed_mask(footwise, park, tmp_path):
    result = footwise("evaluate", park, "--sheet", tmp_path / "worst.png", "--json", tmp_path / "scores.json")
    assert result.exit_code == 0 and "fixed mask" in result.output
    whole = json.loads((tmp_path / "scores.json").read_text())["sets"][0]["whole"]
    assert whole["model"]["iou"] > 0.85 > whole["fixed_mask"]["iou"]
    assert cv2.imread(str(tmp_path / "worst.png")).shape[1] == 1280


def test_predict_writes_maps_that_span_the_photo(footwise, park, tmp_path):
    assert footwise("predict", park / "images", "--out", tmp_path / "out").exit_code == 0
    maps, truth = np.load(tmp_path / "out" / "1.npz"), cv2.imread(str(park / "masks" / "1.png"), 0) > 0
    classes = ["footway", "road", "stairs", "soft_ground", "person", "other"]
    kinds = ["crossing", "kerb", "stairs_up", "stairs_down", "vehicle", "door", "wall", "water", "sky"]
    layers = {"priority", "foothold", "boundary", "path", *classes, *kinds}
    assert set(maps) == {*layers, "pitch_deg", "roll_deg", "sd_deg"}
    assert maps["pitch_deg"] == pytest.approx(-19, abs=5)
    assert np.allclose(sum(maps[name] for name in classes), 1, atol=1e-3)
    assert maps["soft_ground"].mean() > 0.1 > maps["road"].mean()
    assert all(0 <= maps[name].min() <= maps[name].max() <= 1 for name in layers)
    assert PathTally().add(cv2.resize(maps["path"], truth.shape[::-1]) >= 0.5, truth) > 0.85
    assert cv2.imread(str(tmp_path / "out" / "1.png")).shape[:2] == truth.shape


def test_predict_prints_what_is_ahead_and_needs_no_folder(footwise, park, tmp_path):
    Image.new("L", (320, 240), 0).save(tmp_path / "black.png")
    result = footwise("predict", park / "images" / "0.jpg", tmp_path / "black.png")
    path, black = result.output.splitlines()
    assert (
        path.startswith("0: Path, seen from ") and "clear" not in path
    )  # the nearest ground is under the view
    assert black == "black: Cannot see."


@pytest.mark.parametrize("size_px", [(16, 16), (2000, 250), (16, 128), (90, 160)])
def test_predict_takes_any_shape(footwise, tmp_path, size_px):
    Image.new("L", size_px, 99).save(tmp_path / "odd.png")
    assert footwise("predict", tmp_path / "odd.png", "--out", tmp_path / "out").exit_code == 0
    assert np.load(tmp_path / "out" / "odd.npz")["path"].max() < 0.5


def test_predict_loses_nothing_to_a_bad_photo_or_a_shared_name(footwise, park, tmp_path):
    (park / "images" / "torn.jpg").write_bytes(b"not a photo")
    result = footwise("predict", park / "images", park / "masks", "--out", tmp_path / "out")
    assert result.exit_code == 1 and "torn.jpg" in result.stderr
    assert len(list((tmp_path / "out").glob("*.npz"))) == 8


@pytest.mark.parametrize("source", ["masks", "images"])
def test_predict_never_writes_over_photos_or_masks(footwise, park, rendered, source):
    result = footwise("predict", park / source, "--out", park / "masks")
    assert result.exit_code == 1 and "would replace" in result.output
    assert np.array_equal(masks_of(park), masks_of(rendered))
    assert not list(park.rglob("*.npz"))


def test_names_in_two_unicode_forms_pair(park):
    (park / "images" / "0.jpg").rename(park / "images" / "caf\u00e9.jpg")
    (park / "masks" / "0.png").rename(park / "masks" / "cafe\u0301.png")
    assert len(masks_of(park)) == 4
