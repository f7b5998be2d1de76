"""The migration from model format 2, whose network tells only the broad classes."""

import numpy as np

from footwise.records import KINDS_OF, Map, SceneClass, SceneKind

ENCODED = ("scene/add", "scene/add_3")
_SHARES = np.zeros((len(SceneKind), len(SceneClass)), np.float32)
_SHARES[
    [SceneKind[broad.name] for broad in SceneClass if broad is not SceneClass.STAIRS], [0, 1, 3, 4, 5]
] = 1
_SHARES[KINDS_OF[SceneClass.STAIRS], SceneClass.STAIRS] = 0.5


def kinds_of(classes: Map) -> Map:
    """Stairs are as likely to lead up as down, and nothing is taken for one of the newer kinds."""
    return np.asarray(np.tensordot(_SHARES, classes, 1), np.float32)


def with_encoder_outputs(content: bytes) -> bytes:
    """Protocol buffers that follow one another are merged, so outputs can be added without parsing."""
    if not all(_field(2, name.encode()) in content for name in ENCODED):  # as a node's output
        return content
    return content + _field(7, b"".join(_field(12, _field(1, name.encode())) for name in ENCODED))


def _field(number: int, value: bytes) -> bytes:
    return bytes([number << 3 | 2, len(value)]) + value
