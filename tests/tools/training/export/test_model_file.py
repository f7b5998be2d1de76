import msgspec
import numpy as np
import pytest

from footwise.errors import DataError, ModelError
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.recipe import Recipe
from footwise.vision.model import ModelInfo, load_model
from footwise_tools.training.export.heads import FittedHead, PaperScaler, fit_head
from footwise_tools.training.export.model_file import build_model, network_of, save_model
from footwise_tools.training.export.network_features import feature_extractor, network_features

RECIPE = Recipe(features=("intensity", "row"))
INFO = ModelInfo(name="pale", card="A card.", foothold=RECIPE, boundary=RECIPE)
PICTURE = np.random.default_rng(0).integers(0, 60, (240, 320, 3), np.uint8)
PICTURE[120:, 96:224] += 150


@pytest.fixture(scope="module")
def head():
    table = PictureFeatures(PICTURE).table(RECIPE)
    return fit_head(table, table[:, 0] > 0.4, cost=10)


def with_heads(base, head, info=INFO):
    return build_model(info, {"foothold": head, "boundary": head}, network_of(base))


def test_the_scaler_is_equation_7():
    raw = np.random.default_rng(0).normal(5, 3, (200, 4)).astype(np.float32)
    unit = (raw - raw.min(axis=0)) / np.ptp(raw, axis=0)
    assert np.allclose(
        PaperScaler().fit_transform(raw), unit**2 / (unit.mean(axis=0) ** 2 + unit**2), atol=1e-5
    )


def test_a_saved_model_answers_as_scikit_learn_does(head, tmp_path):
    save_model(with_heads(load_model(), head, INFO), tmp_path / "pale.onnx")
    foothold = load_model(tmp_path / "pale.onnx").maps(PICTURE).foothold
    assert np.allclose(
        foothold.ravel(), head.probabilities(PictureFeatures(PICTURE).table(RECIPE)), atol=1e-4
    )
    assert (tmp_path / "pale.card.md").read_text() == "A card."


def test_an_export_that_differs_is_refused(head, monkeypatch):
    honest = FittedHead.probabilities
    monkeypatch.setattr(FittedHead, "probabilities", lambda self, table: honest(self, table) + 0.01)
    with pytest.raises(ModelError, match="foothold head differs"):
        with_heads(load_model(), head, INFO)


def test_new_priority_heads_leave_the_path_exactly_as_it_was(head):
    base = load_model()
    changed = with_heads(base, head, msgspec.structs.replace(INFO, gaze={"yaw_deg": 9.0}))
    before, after = base.maps(PICTURE), changed.maps(PICTURE)
    assert np.array_equal(before.classes, after.classes) and before.up == after.up
    assert after.foothold[10, 10] > 0.5 > after.foothold[0, 0] and changed.info.gaze == {"yaw_deg": 9.0}


def test_one_class_alone_cannot_be_learned():
    with pytest.raises(DataError, match="Too few examples"):
        fit_head(np.ones((50, 2)), np.ones(50))


@pytest.mark.parametrize("names", [("network70", "intensity", "network3"), ("network5",)])
def test_heads_read_the_networks_features_in_the_recipes_order(names):
    base, features = load_model(), PictureFeatures(PICTURE)
    recipe = Recipe(features=names, cell_px=4, on_network_grid=True)
    lent = network_features(feature_extractor(network_of(base)), features.stretched)
    table = np.column_stack(
        [features.table(recipe) if name == "intensity" else lent[:, int(name[7:])] for name in names]
    )
    head = fit_head(table, table[:, 0] > np.median(table[:, 0]), cost=10)
    model = with_heads(base, head, msgspec.structs.replace(INFO, foothold=recipe, boundary=recipe))
    assert np.allclose(model.maps(PICTURE).foothold.ravel(), head.probabilities(table), atol=1e-3)
