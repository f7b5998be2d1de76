"""Where the wearer is probably looking: the head's rotation fused with the priority map (Yamada et al.)."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from footwise.camera import Camera
from footwise.records import Map

SATURATION_DPS = 100.0  # the eyes lead a faster turn no further
_PEAK_SHARE = 0.8  # gaze is the centre of what lies above this share of the peak, so that it does not jump


@dataclass(frozen=True, slots=True)
class GazeGains:
    yaw_deg: float = 12.0  # how far the eyes lead a saturating turn
    pitch_deg: float = 8.0
    width_deg: float = 10.0  # standard deviations of gaze about that spot
    height_deg: float = 8.0


def _lead_deg(rate_dps: float, gain_deg: float) -> float:
    """Eq. 1 and 2."""
    return gain_deg * max(-1.0, min(1.0, rate_dps / SATURATION_DPS))


@lru_cache(maxsize=8)
def _grid(shape: tuple[int, ...], camera: Camera) -> tuple[Map, Map, Map]:
    """Each column's and row's angle from the axis in degrees, and each cell's 1, x and y."""
    x, y = ((np.arange(cells, dtype=np.float32) + 0.5) / cells for cells in (shape[1], shape[0]))
    right_deg = np.degrees(np.arctan((x * camera.width_px - camera.cx_px - 0.5) / camera.fx_px))
    up_deg = np.degrees(np.arctan((camera.cy_px + 0.5 - y * camera.height_px) / camera.fy_px))
    moments = np.array([np.ones(shape), *np.meshgrid(x, y)], np.float32).reshape(3, -1)
    return right_deg, up_deg[:, None], moments


def rotation_map(
    shape: tuple[int, ...], yaw_dps: float, pitch_dps: float, camera: Camera, gains: GazeGains
) -> Map:
    """A Gaussian of height 1, displaced towards the turn, on a grid of `shape` that spans the picture."""
    right_deg, up_deg, _ = _grid(shape, camera)
    across, up = right_deg - _lead_deg(yaw_dps, gains.yaw_deg), up_deg - _lead_deg(pitch_dps, gains.pitch_deg)
    exponent = across * across * (-0.5 / gains.width_deg**2) - up * up * (0.5 / gains.height_deg**2)
    return np.asarray(np.exp(exponent), np.float32)


def attention_map(priority: Map, yaw_dps: float, pitch_dps: float, camera: Camera, gains: GazeGains) -> Map:
    """Section 2.3: the two maps, each with a peak of 1, summed with equal weights."""
    attention = rotation_map(priority.shape, yaw_dps, pitch_dps, camera, gains)
    peak = float(priority.max())
    if 0 < peak < math.inf:
        attention += priority / peak
    return attention


def predict_gaze(
    priority: Map | None, yaw_dps: float | None, pitch_dps: float | None, camera: Camera, gains: GazeGains
) -> tuple[float, float] | None:
    """0 to 1 from the top left, or None when the head's rotation is unknown."""
    if yaw_dps is None or pitch_dps is None:
        return None
    if priority is None:
        right = math.tan(math.radians(_lead_deg(yaw_dps, gains.yaw_deg)))
        up = math.tan(math.radians(_lead_deg(pitch_dps, gains.pitch_deg)))
        x = (camera.cx_px + 0.5 + camera.fx_px * right) / camera.width_px
        y = (camera.cy_px + 0.5 - camera.fy_px * up) / camera.height_px
        return min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
    attention = attention_map(priority, yaw_dps, pitch_dps, camera, gains).ravel()
    weights = np.maximum(attention - _PEAK_SHARE * attention[attention.argmax()], 0)
    total, x, y = (_grid(priority.shape, camera)[2] @ weights).tolist()
    return (x / total, y / total) if total > 0 else None
