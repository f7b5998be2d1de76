"""Stairs, crossings and doors: things known by their look, wherever in the picture they lie."""

from collections.abc import Iterator

import cv2
import numpy as np

from footwise.guidance.naming import WORDS, stairs_words
from footwise.records import PosedScene, SceneKind

_KINDS = ([SceneKind.STAIRS_UP, SceneKind.STAIRS_DOWN], [SceneKind.CROSSING], [SceneKind.DOOR])
_LEAST_SHARE = 0.025  # of the picture; a smaller patch is far off, or a mistake
_FAR_M = 8.0  # what never meets the ground in view is put this far off


def landmarks(view: PosedScene) -> Iterator[tuple[str, float, float]]:
    """Each one's name, and the x and z of its part that is nearest the line of the nose."""
    kinds, pose = view.scene.kinds, view.pose
    grid, to_world = view.camera.resized(*kinds.shape[:0:-1]), pose.camera_to_world()
    for some in _KINDS:
        count, patches, sizes, _ = cv2.connectedComponentsWithStats(
            (kinds[some].sum(axis=0) > 0.5).view(np.uint8)
        )
        for patch in np.flatnonzero(sizes[1:count, cv2.CC_STAT_AREA] >= _LEAST_SHARE * patches.size) + 1:
            rows, columns = np.nonzero(patches == patch)
            plane = grid.to_plane(np.column_stack([columns, rows]))
            x, down, z = to_world @ np.column_stack([plane, np.ones(len(plane))]).T
            reach_m = pose.height_m / np.maximum(down, np.hypot(x, z) * pose.height_m / _FAR_M)
            is_far = down * reach_m < 0.99 * pose.height_m
            x_m, z_m = pose.x_m + x * reach_m, pose.z_m + z * reach_m
            right_m, ahead_m = pose.relative_m(pose.yaw_deg, x_m, z_m)
            order = np.argsort(ahead_m + _FAR_M * (np.abs(right_m) + 2 * is_far), kind="stable")
            near = order[: len(order) // 3 + 1]  # another flight may lie beyond or beside it
            shares = kinds[:, rows[near], columns[near]][some].sum(axis=1).tolist()
            yield stairs_words(*shares) if len(some) > 1 else WORDS[some[0]], x_m[order[0]], z_m[order[0]]
