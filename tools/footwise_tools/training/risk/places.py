"""Leaving places out, so that a clip can be scored by a risk model that never learned from its place."""

import zlib
from importlib import resources

from footwise_tools.common.tables import read_table
from footwise_tools.trying.walks.clips import Clip

FOLDS = 3


def fold_of(clip: Clip) -> int:
    """The clips.csv above the clip's folder gives its place."""
    table = read_table(clip.path.parent.parent / "clips.csv", ["clip", "place"])
    places = dict(zip(table.text("clip"), table.text("place"), strict=True))
    return zlib.crc32(places[clip.path.stem].encode()) % FOLDS


def fold_path(fold: int) -> str:
    """In the models' folder."""
    return f"recipe/risk-without-fold-{fold}.onnx"


def risk_without(fold: int) -> bytes:
    return (resources.files("footwise_models") / fold_path(fold)).read_bytes()
