"""The ground that the filmer went on to walk over, as it lies in a picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.projection import positions_of
from footwise_tools.route.moments import Moment

_HALF_WIDTH_M = 0.2  # of the strip; narrower than the body, to allow for errors in the trail
_BODY_HALF_WIDTH_M = 0.3
_NEAREST_M, _FARTHEST_M = 0.5, 10.0
_SUBPIXEL_BITS = 4


def straight_trail_m(moment: Moment) -> NDArray[np.float64]:
    """The trail as far as the line of sight to it stays where the body passed, so nothing fixed hides it."""
    offsets_m = moment.trail_m - moment.trail_m[0]
    ranges_m = np.linalg.norm(offsets_m, axis=1)
    for end in range(1, len(offsets_m)):
        aside_m = np.abs(offsets_m[:end] @ (offsets_m[end, ::-1] * (1, -1))) / max(ranges_m[end], 1e-6)
        if aside_m.max() > _BODY_HALF_WIDTH_M or ranges_m[end] > _FARTHEST_M:
            return moment.trail_m[:end]
    return moment.trail_m


def trodden_cells(moment: Moment, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """On a grid of this shape that spans the picture."""
    cells, pose, trail_m = np.zeros(shape, np.uint8), moment.pose, straight_trail_m(moment)
    bearing_deg = pose.bearing_to_deg(*trail_m[-1])
    right_m, ahead_m = pose.relative_m(bearing_deg, *trail_m.T)
    right_m, ahead_m = right_m[ahead_m > _NEAREST_M], ahead_m[ahead_m > _NEAREST_M]
    if len(ahead_m) > 1:
        outline_right_m = np.append(right_m - _HALF_WIDTH_M, right_m[::-1] + _HALF_WIDTH_M)
        x_m, z_m = pose.place_m(bearing_deg, outline_right_m, np.append(ahead_m, ahead_m[::-1]))
        corners = positions_of(np.column_stack([x_m, 0 * x_m, z_m]), moment.camera, pose) * shape[::-1] - 0.5
        cv2.fillPoly(
            cells, [(corners * 2**_SUBPIXEL_BITS).round().astype(np.int32)], (1,), shift=_SUBPIXEL_BITS
        )
    return cells > 0
