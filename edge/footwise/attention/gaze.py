"""Where the wearer is probably looking: the head's rotation fused with the priority map (Yamada et al.)."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from footwise.camera import Camera
from footwise.records import Map

SATURATION_DPS = 100.0  # the eyes lead a faster turn no further
_PRIORITY_FLOOR = 1e-3  # nowhere is impossible, so a turn towards a blank wall still leads the eyes
_PEAK_SHARE = 0.8  # gaze is the centre of what lies above this share of the peak, so that it does not jump


@dataclass(frozen=True, slots=True)
class GazeGains:
    yaw_deg: float = 12.0  # how far the eyes lead a saturating turn
    pitch_deg: float = 8.0
    width_deg: float = 10.0  # standard deviations of gaze about that spot
    height_deg: float = 8.0
    priority_weight: float = 1.0  # the power of the priority map in the fusion; 0 leaves it out


def _lead_deg(rate_dps: float, gain_deg: float) -> float:
    """Eq. 1 and 2."""
    return gain_deg * max(-1.0, min(1.0, rate_dps / SATURATION_DPS))


@lru_cache(maxsize=8)
def _grid(shape: tuple[int, ...], camera: Camera) -> tuple[Map, Map, Map]:
    """Each column's and row's angle from the axis in degrees, and each cell's 1 and two tangents."""
    x, y = ((np.arange(cells, dtype=np.float32) + 0.5) / cells for cells in (shape[1], shape[0]))
    right = (x * camera.width_px - camera.cx_px - 0.5) / camera.fx_px
    up = (camera.cy_px + 0.5 - y * camera.height_px) / camera.fy_px
    moments = np.array([np.ones(shape), *np.meshgrid(right, up)], np.float32).reshape(3, -1)
    return np.degrees(np.arctan(right)), np.degrees(np.arctan(up))[:, None], moments


def gaze_map(
    priority: Map,
    yaw_dps: float,
    pitch_dps: float,
    camera: Camera,
    gains: GazeGains,
    turned_deg: tuple[float, float] = (0.0, 0.0),
) -> Map:
    """A Gaussian that is displaced towards the turn, times the priority map, with a peak of 1.

    The paper adds them (Section 2.3), which lets a bright spot far from the head's lead capture the gaze.
    """
    columns_deg, rows_deg, _ = _grid(priority.shape, camera)
    across = columns_deg - (_lead_deg(yaw_dps, gains.yaw_deg) + turned_deg[0])
    up = rows_deg - (_lead_deg(pitch_dps, gains.pitch_deg) + turned_deg[1])
    logs = across * across * (-0.5 / gains.width_deg**2) - up * up * (0.5 / gains.height_deg**2)
    logs += gains.priority_weight * np.log(priority + _PRIORITY_FLOOR)
    return np.asarray(np.exp(logs - logs.max()), np.float32)


def predict_gaze(
    priority: Map | None,
    yaw_dps: float | None,
    pitch_dps: float | None,
    camera: Camera,
    gains: GazeGains,
    turned_deg: tuple[float, float] = (0.0, 0.0),
) -> tuple[float, float] | None:
    """0 to 1 from the top left, or None when the head's rotation is unknown.

    The head has `turned_deg` right and up since the priority map was made.
    """
    if yaw_dps is None or pitch_dps is None:
        return None
    right_deg, up_deg = _lead_deg(yaw_dps, gains.yaw_deg), _lead_deg(pitch_dps, gains.pitch_deg)
    if priority is not None and 0 < priority.max() < math.inf:
        likely = gaze_map(priority, yaw_dps, pitch_dps, camera, gains, turned_deg)
        weights = np.maximum(likely.ravel() - _PEAK_SHARE, 0)
        total, right, up = (_grid(priority.shape, camera)[2] @ weights).tolist()
        right_deg = math.degrees(math.atan(right / total)) - turned_deg[0]
        up_deg = math.degrees(math.atan(up / total)) - turned_deg[1]
    right, up = (math.tan(math.radians(min(max(angle, -89), 89))) for angle in (right_deg, up_deg))
    x = (camera.cx_px + 0.5 + camera.fx_px * right) / camera.width_px
    y = (camera.cy_px + 0.5 - camera.fy_px * up) / camera.height_px
    return min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
