"""What the scene network is shown, and how its answers are read."""

import cv2
import numpy as np

from footwise.records import Horizon, Map, Picture

INPUT_PX = (256, 160)  # every picture is stretched to this, whatever its shape
OUTPUT_CELLS = (64, 40)
INPUT, CLASSES, ABOVE_HORIZON = "scene/picture", "scene/classes", "scene/above_horizon"

_EDGE_SHARE = 0.03  # a horizon this near the top or the bottom may really lie beyond it
_MAX_BLUR_SHARE = 0.08  # of the height; where above fades into below more slowly, the network is guessing
_ACROSS = (np.arange(OUTPUT_CELLS[0]) + 0.5) / OUTPUT_CELLS[0]
_LINE_FIT = np.array([[1, 0], [1, 1]]) @ np.linalg.pinv(np.vander(_ACROSS, 2, increasing=True))


def network_input(picture: Picture) -> Picture:
    """From a picture of about the working size. The scaling gives the same bytes on ARM and x86."""
    return np.asarray(cv2.resize(picture, INPUT_PX, interpolation=cv2.INTER_LINEAR_EXACT), np.uint8)


def horizon_of(above: Map) -> Horizon | None:
    """The straight line under the cells that lie `above` it, if it is sharp and in view."""
    left, right = _LINE_FIT.dot(above.mean(axis=0)).tolist()
    blur_share = float(np.vdot(above, 1 - above)) / above.size
    is_in_view = min(left, right) > _EDGE_SHARE and max(left, right) < 1 - _EDGE_SHARE
    return (left, right) if is_in_view and blur_share < _MAX_BLUR_SHARE else None
