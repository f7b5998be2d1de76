"""Obstacles from parallax: corners that are nearer than the ground behind them would be."""

import numpy as np

from footwise.cues import Reason
from footwise.motion.corners import Corners
from footwise.motion.sighting import REACH_M, Outlook, Sighting
from footwise.motion.views import Cloud

_LOWEST_M = 0.3  # below the knee, so that a knee-high thing shows some corners
_HEADROOM_M = 0.35  # above the camera
_CLEAR_OF_GROUND_SD = 3.5
_PLACED_SD = 0.16  # of the range
_AGREEMENT = 0.3  # between the two-view depth and the running one; a corner that slipped breaks it
_STRONG = 12.0  # corner strength that earns full weight
_SPAN_M = 0.4
_MARGIN_M = 0.06
_SIDE_REACH_M = 2.5


def sight_obstacles(cloud: Cloud, corners: Corners, outlook: Outlook) -> list[Sighting]:
    nearness = np.maximum(cloud.nearness, 0.01)
    rays = outlook.to_walk() @ cloud.rays
    right_m, down_m, ahead_m = rays / nearness
    up_m = outlook.height_m - down_m
    upright = (
        cloud.static
        & (up_m > _LOWEST_M)
        & (down_m > -_HEADROOM_M)
        & (ahead_m < REACH_M)
        & (np.abs(right_m) < _SIDE_REACH_M)
        & (nearness - rays[1] / outlook.height_m > _CLEAR_OF_GROUND_SD * cloud.sd)
        & (cloud.sd < _PLACED_SD * nearness)
        & (np.abs(corners.nearness[cloud.index] - nearness) < _AGREEMENT * nearness)
    ).nonzero()[0]
    index = cloud.index[upright]
    weights = np.clip(corners.strength[index] / _STRONG, 0.3, 1.0) / (
        1 + (cloud.stray_px[upright] / 0.6) ** 2
    )
    columns = ahead_m[upright], right_m[upright], up_m[upright], weights, corners.ids[index]
    points = sorted(zip(*(column.tolist() for column in columns), strict=True))

    sightings = []
    while points:
        near_m, left_m = points[0][:2]
        far_m, rightmost_m = near_m + 0.1 * abs(near_m) + 0.3, left_m
        group, rest = [], []
        for point in points:
            if point[0] < far_m and rightmost_m - _SPAN_M < point[1] < left_m + _SPAN_M:
                group.append(point)
                left_m, rightmost_m = min(left_m, point[1]), max(rightmost_m, point[1])
            else:
                rest.append(point)
        points = rest
        aheads_m, _, ups_m, group_weights, ids = zip(*group, strict=True)
        radius_m = (rightmost_m - left_m) / 2 + _MARGIN_M
        weight = min(sum(group_weights) / 4, 0.5)
        middle_m = aheads_m[(len(group) - 1) // 2] + radius_m - _MARGIN_M
        sightings.append(
            Sighting(
                Reason.OBSTACLE,
                (left_m + rightmost_m) / 2,
                middle_m,
                radius_m,
                max(ups_m),
                min(ups_m),
                weight,
                frozenset(ids),
            )
        )
    return sightings
