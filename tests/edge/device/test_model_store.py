import pytest

from footwise.device.model_store import KEPT_MODELS, ModelStore
from footwise.errors import ModelError


@pytest.fixture
def store(tmp_path):
    store = ModelStore(tmp_path)
    for name in "abc":
        store.install(name.encode(), name)
    return store


def test_rollback_walks_back_to_the_shipped_model_and_then_refuses(store):
    used = []
    while path := store.active_path():
        used.append(path.read_text())
        store.roll_back()
    assert used == ["c", "b", "a"]
    with pytest.raises(ModelError, match="nothing to roll back"):
        store.roll_back()


def test_installing_twice_takes_one_rollback_to_undo(store):
    store.install(b"c", "c")
    store.roll_back()
    assert store.active_path().read_text() == "b"


def test_a_damaged_model_is_never_used_and_rollback_passes_over_one(store):
    for model in store.history()[:2]:
        (store.folder / f"{model.sha256}.onnx").write_text("rot")
    with pytest.raises(ModelError, match="damaged"):
        store.active_path()
    store.roll_back()
    assert store.active_path().read_text() == "a"


def test_only_old_copies_of_its_own_are_removed(store):
    (store.folder / "mine.onnx").touch()
    for number in range(9):
        store.install(bytes([number]), "x")
    assert len(list(store.folder.glob("*.onnx"))) == KEPT_MODELS + 1 and (store.folder / "mine.onnx").exists()


@pytest.mark.parametrize(
    "index", ["", '{"format": 2}', '{"format": 1, "models": [{"name": "", "sha256": "../x"}]}']
)
def test_an_unreadable_list_names_the_reset_that_cures_it(store, index):
    (store.folder / "installed.json").write_text(index)
    with pytest.raises(ModelError, match="footwise model reset"):
        store.active_path()
    store.reset()
    assert store.active_path() is None
