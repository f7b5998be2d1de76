"""Stairs, crossings and doors: things known by their look, wherever in the picture they lie."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import KINDS_OF, Map, SceneClass, SceneKind

# The least share of the picture that each must fill. A smaller patch is far off, or a mistake.
_LEAST_SHARES = {
    KINDS_OF[SceneClass.STAIRS]: 0.03,
    (SceneKind.CROSSING,): 0.02,
    (SceneKind.DOOR,): 0.03,
}
_IS = 0.5
# Shares of the stairs' probability. "Up" said of stairs down is the worse mistake.
_LEADS_DOWN, _LEADS_UP = 0.55, 0.85
_LANE_M, _ASIDE_COST = 0.2, 10.0  # a metre out of the line counts as ten along it
_FAR_M = 12.0  # what never meets the ground in view is put this far off


@dataclass(frozen=True, slots=True)
class Landmark:
    kind: SceneKind | None  # None for stairs that may lead either way
    right_m: float  # of its part that is nearest the line of the nose
    ahead_m: float
    is_nearer: bool  # it runs off the bottom of the picture


def landmarks(kinds: Map, pose: Pose, camera: Camera) -> Iterator[Landmark]:
    grid = camera.resized(*kinds.shape[:0:-1])
    level = Pose(0, 0, 0, 0, pose.pitch_deg, pose.roll_deg).camera_to_world()
    for some, least_share in _LEAST_SHARES.items():
        count, patches, sizes, _ = cv2.connectedComponentsWithStats(
            (kinds[list(some)].sum(axis=0) > _IS).view(np.uint8)
        )
        for patch in np.flatnonzero(sizes[1:count, cv2.CC_STAT_AREA] >= least_share * patches.size) + 1:
            rows, columns = np.nonzero(patches == patch)
            plane = grid.to_plane(np.column_stack([columns, rows]))
            right, down, ahead = level @ np.column_stack([plane, np.ones(len(plane))]).T
            ahead = np.maximum(ahead, 0.01)
            ahead_m = pose.height_m / np.maximum(down / ahead, pose.height_m / _FAR_M)
            right_m = ahead_m * right / ahead
            order = np.argsort(
                ahead_m + _ASIDE_COST * np.maximum(np.abs(right_m) - _LANE_M, 0), kind="stable"
            )
            first, near = order[0], order[: len(order) // 3 + 1]  # another flight may lie beyond or beside it
            kind = some[0] if len(some) == 1 else way_of_stairs(kinds[:, rows[near], columns[near]])
            yield Landmark(kind, right_m[first], ahead_m[first], bool(rows[first] == len(patches) - 1))


def way_of_stairs(cells: Map) -> SceneKind | None:
    """From a row for each SceneKind."""
    up, down = cells[[SceneKind.STAIRS_UP, SceneKind.STAIRS_DOWN]].sum(axis=1).tolist()
    if down > _LEADS_DOWN * (up + down):
        return SceneKind.STAIRS_DOWN
    return SceneKind.STAIRS_UP if up > _LEADS_UP * (up + down) else None
