"""Loading a route to follow. An installed one keeps its features, since a long one takes a while to read."""

import hashlib
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from footwise.camera import Camera
from footwise.errors import FootwiseError
from footwise.files import replacing
from footwise.routes.file import TaughtRoute, private, read_route
from footwise.routes.landmarks import Encoded, Landmarks, encode_route, prepare_route
from footwise.routes.lenses import common_lens
from footwise.routes.store import RouteStore
from footwise.vision.model import Model, load_model

_ENCODING = 1  # raise it whenever `encode_route` changes, so that kept features are made again
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error)


def load_route(
    path: Path | str, camera: Camera, model: Model | None = None, store: RouteStore | None = None
) -> Landmarks:
    """A route, ready for `Frame.route` in a core that has this camera and model."""
    path = Path(path)
    route, model = read_route(path), model or load_model()
    if store is None or path.resolve().parent != store.folder.resolve():
        return prepare_route(route, model, camera)
    kept = _features_path(route, model, camera, path)
    with suppress(*_UNREADABLE), np.load(kept) as arrays:
        return Landmarks(route, model, camera, Encoded(*(arrays[name] for name in Encoded._fields)))
    encoded = encode_route(route, model, camera)
    keep_features(encoded, route, model, camera, path, store)
    return Landmarks(route, model, camera, encoded)


def keep_features(
    encoded: Encoded, route: TaughtRoute, model: Model, camera: Camera, path: Path, store: RouteStore
) -> None:
    kept = _features_path(route, model, camera, path)
    with suppress(OSError, FootwiseError):  # a full disk only makes the next start slow
        for stale in store.feature_paths(path):
            stale.unlink()
        with replacing(kept) as scratch, open(scratch, "wb", opener=private) as file:
            np.savez_compressed(file, **encoded._asdict())
        store.give_to_the_aid(kept)


def _features_path(route: TaughtRoute, model: Model, camera: Camera, path: Path) -> Path:
    made_from = _ENCODING, route.digest(), model.sha256, common_lens(route, camera)
    return path.with_name(f".{path.stem}.{hashlib.sha256(repr(made_from).encode()).hexdigest()[:16]}.npz")
