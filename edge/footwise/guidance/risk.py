"""One fitted risk: at each step along a way, the chance that each kind of trouble lies there."""

from functools import cache
from importlib import resources

import cv2
import numpy as np

from footwise.cues import Reason
from footwise.mapping.memory import Grid, Layer
from footwise.vision.model import open_session

TROUBLES = (Reason.DROP, Reason.ROAD, Reason.HEAD_HEIGHT, Reason.RISE, Reason.OBSTACLE, Reason.PATH_ENDS)
"""The gravest first. The model's first class is no trouble, and these follow."""

_SPREAD = np.ones((1, 13), np.uint8)  # steps; parallax and appearance place one thing this far apart


def features(layers: Grid, underfoot: Grid, is_dim: bool, looks_down: bool) -> dict[str, Grid]:
    """From Layer x place across the wearer x way x step. Each is from 0 to 1, and more is never safer."""
    mean, most = layers.mean(axis=1), layers.max(axis=1)

    def nearby(shares: Grid, steps_before: int = 2) -> Grid:
        """The most from before each step to beyond it, where the foot of a drop shows."""
        return np.asarray(cv2.dilate(shares, _SPREAD, anchor=(steps_before, 0)), np.float32)

    def onward(shares: Grid, steps: int) -> Grid:
        return np.asarray(cv2.blur(shares, (steps, 1), anchor=(0, 0)), np.float32)

    raised, overhang = nearby(most[Layer.RAISED]), (most[Layer.OVERHANG] + mean[Layer.OVERHANG]) / 2
    hanging = overhang * (1 - np.maximum(raised, nearby(most[[Layer.TALL, Layer.BEHIND_PERSON]].max(axis=0))))
    no_ground, level = np.maximum(1 - mean[: Layer.LEADS_ON].sum(axis=0), 0), mean[Layer.LEVEL]
    # Some pavements read half as road, and a road must stand out from those too.
    road = np.clip((mean[Layer.ROAD] - underfoot[0]) / np.maximum(1 - underfoot[0], 0.5), 0, 1)
    return {
        "thing": most[Layer.KNEE_HIGH],
        "thing still in view": most[Layer.KNEE_HIGH] * most[Layer.COVERED],
        "person still in view": most[Layer.PERSON] * mean[Layer.BEHIND_PERSON],
        "low patch that is not ground": mean[Layer.FOOT] * (1 - nearby(most[Layer.TALL])),
        "stairs down or water": mean[Layer.FALL] * (1 - onward(level, 7) / 2),
        "stairs up": mean[Layer.STAIRS_UP],
        "more road than underfoot": road,
        "the same, just after footway": road * nearby(mean[Layer.FOOTWAY], _SPREAD.size - 1),
        "softer than underfoot": np.maximum(mean[Layer.SOFT] - underfoot[1], 0),
        "crossing": mean[Layer.CROSSING],
        "kerb": nearby(mean[Layer.KERB]),
        "dim and not measured level": (1 - level) * is_dim,
        "low edges": most[Layer.RAISED],
        "high edges": overhang,
        "high edges with nothing under them": hanging,
        "the same, now out of view": np.minimum(3 * hanging, 1) * looks_down,  # no later look can add to it
        "sunken ground": onward(most[Layer.SUNKEN], 17) * (1 - onward(level, 17)),
        "no ground, and sunken ground beyond": no_ground * nearby(mean[Layer.SUNKEN]) * (1 - raised),
    }


class RiskModel:
    def __init__(self, content: bytes) -> None:
        self._session = open_session(content, "The risk model")

    def chances(self, table: Grid) -> Grid:
        """From features along the last axis, the chance of each of TROUBLES along it."""
        rows = {"X": table.reshape(-1, table.shape[-1])}
        return np.asarray(self._session.run(None, rows)[0][:, 1:].reshape(*table.shape[:-1], -1))


@cache
def shipped_risk() -> RiskModel:
    return RiskModel((resources.files("footwise_models") / "risk.onnx").read_bytes())
