"""Plain poles and posts, which have upright edges but no corners.

Seen by a level camera, an upright edge is a column, so averaging rows keeps it and wipes out the ground's
texture. The profile across it is then compared with an earlier view's at every distance. Straight ahead
only its widening tells the distance; further to the side, its drift does too.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.cues import Reason
from footwise.motion.geometry import Floats
from footwise.motion.sighting import Outlook, Sighting
from footwise.motion.views import Cloud
from footwise.records import Picture

_HALF_FIELD = 0.3  # tangent of the angle either side of the walk
_TOP_DIP, _BAND_DIP = 0.03, 0.17  # tangents below the horizon
_BANDS = 2
_SLICES, _SLICE_ROWS = 4, 6  # an edge must run through every slice of its band
_MIN_SLOPE = 1.6  # grey levels a pixel
_GROUP = 0.1  # edges this close, as a tangent, are taken for one thing
_PAD_PX = 3
_MAX_GROUPS = 3
_NEARNESS = np.linspace(0.0, 0.85, 35)[:, None, None]  # 1/m
_SLIPS_PX = np.linspace(-1.2, 1.2, 7)[:, None]  # the error that the two views' turn may have
_SLIP_COST = 0.012 * _SLIPS_PX.ravel() ** 2
_MAX_MISFIT = 0.15  # one minus the correlation
_CLEARLY = 2.0  # times the misfit, for it to be far off or on the ground
_CLEARLY_BY = 0.012
_REACH_M = 5.0
_MARGIN_M = 0.02


def _slopes(picture: Picture, to_camera: Floats, outlook: Outlook) -> NDArray[np.float32]:
    """Sideways brightness slopes in the level view, as band x slice x column."""
    focal_px, rows = outlook.matrix[0, 0], _BANDS * _SLICES * _SLICE_ROWS
    half_px = int(_HALF_FIELD * focal_px)
    level = np.array(
        [[1 / focal_px, 0, -(half_px + 1) / focal_px], [0, _BANDS * _BAND_DIP / rows, _TOP_DIP], [0, 0, 1]]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (2 * half_px + 3, rows)
    view = cv2.warpPerspective(
        picture, outlook.matrix @ to_camera @ level, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    slices = cv2.resize(view.astype(np.float32), (size[0], _BANDS * _SLICES), interpolation=cv2.INTER_AREA)
    return np.asarray(0.5 * (slices[:, 2:] - slices[:, :-2]), np.float32).reshape(_BANDS, _SLICES, -1)


def _edge_groups(slopes: NDArray[np.float32], group_px: float) -> list[tuple[int, int, int]]:
    """The band and the first and last column of the strongest groups of upright edges."""
    ordered = np.sort(slopes, axis=1)
    # One slice in four may cross a band of paint or a background of the same shade.
    strength = np.maximum(
        np.minimum(ordered[:, 1], 4 * ordered[:, 0] + 4), np.minimum(-ordered[:, -2], 4 - 4 * ordered[:, -1])
    )
    inner = strength[:, _PAD_PX:-_PAD_PX]
    peaks = (
        (inner > _MIN_SLOPE)
        & (inner >= strength[:, _PAD_PX - 1 : -_PAD_PX - 1])
        & (inner > strength[:, _PAD_PX + 1 : 1 - _PAD_PX])
    )
    bands, columns = peaks.nonzero()
    groups: list[list[int]] = []
    for _, band, column in sorted(
        zip((-inner[peaks]).tolist(), bands.tolist(), (columns + _PAD_PX).tolist(), strict=True)
    ):
        group = next((g for g in groups if g[0] == band and g[2] - group_px < column < g[1] + group_px), None)
        if group is None:
            groups.append([band, column, column, 1])
        elif group[3] < 3:
            group[1:] = min(group[1], column), max(group[2], column), group[3] + 1
    return [(band, first, last) for band, first, last, _ in groups[:_MAX_GROUPS]]


def sight_uprights(cloud: Cloud, outlook: Outlook, known: Sequence[Sighting]) -> list[Sighting]:
    """Leaves out what is `known` from several corners, which place it better."""
    to_walk, focal_px = outlook.to_walk(), float(outlook.matrix[0, 0])
    now = _slopes(outlook.picture, to_walk.T, outlook)
    groups = _edge_groups(now, _GROUP * focal_px)
    right_m, _, ahead_m = (to_walk @ cloud.move.travel_m()).tolist()
    if not groups or ahead_m <= 0:
        return []
    then = _slopes(cloud.earlier.picture, cloud.move.rotation.T @ to_walk.T, outlook).sum(axis=1)
    columns_px = np.arange(now.shape[2]) - (now.shape[2] - 1) / 2
    sightings = []
    for band, first, last in groups:
        window = slice(first - _PAD_PX, last + _PAD_PX + 1)
        profile = now[band, :, window].sum(axis=0)
        earlier_px = (columns_px[window] + _NEARNESS * (right_m * focal_px)) / (1 + _NEARNESS * ahead_m)
        profiles = np.interp(earlier_px + _SLIPS_PX, columns_px, then[band])
        sizes = np.sqrt(np.einsum("nsc,nsc->ns", profiles, profiles) * float(profile @ profile)) + 1e-6
        misfits = (1 - profiles @ profile / sizes + _SLIP_COST).min(axis=1)
        best = int(misfits.argmin())
        nearness, dip = float(_NEARNESS[best, 0, 0]), _TOP_DIP + band * _BAND_DIP
        harmless = max(1.15 * (dip + _BAND_DIP / 2) / outlook.height_m, 0.45 * nearness)
        if nearness * _REACH_M < 1 or best == len(misfits) - 1 or misfits[best] > _MAX_MISFIT:
            continue
        if misfits[_NEARNESS.ravel() <= harmless].min() < _CLEARLY * misfits[best] + _CLEARLY_BY:
            continue
        range_m = 1 / nearness
        left_m, rightmost_m = (float(columns_px[column]) / focal_px * range_m for column in (first, last))
        if any(
            len(seen.ids) > 1 and seen.is_in_line_with((left_m + rightmost_m) / 2, range_m) for seen in known
        ):
            continue
        top_m = outlook.height_m - dip * range_m
        sightings.append(
            Sighting(
                Reason.OBSTACLE,
                (left_m + rightmost_m) / 2,
                range_m,
                (rightmost_m - left_m) / 2 + _MARGIN_M,
                top_m,
                top_m - _BAND_DIP * range_m,
                0.4,
            )
        )
    return sightings
