"""The surface underfoot, carried from one scene pass to the next.

The camera never sees the feet, and a road looks as walkable as a pavement. So each pass leaves a marker on
the path, fixed in the world, and later passes take the path to be the surface that holds those markers.
"""

import math
from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.pose import Pose, wrap_deg
from footwise.projection import positions_of
from footwise.vision.network import Seed
from footwise.vision.path import Stretch

MARKERS = 15  # a spill onto the road must last for half this many passes to move the seed
MIN_MARKERS = 3  # fewer than this may be a passing mistake, and overrule nothing
MARKER_BEYOND_M = 1.6  # past the nearest ground in view, so that it stays in view for about a second
MAX_MARKER_M = 12.0
EDGE_CLEARANCE_CELLS = 4
TRAVEL_BASE_M = 0.8  # the walking line is measured over this much travel
DISAGREE_S = 0.35  # for which markers in view outweigh a path that holds none of them
TURNED_AWAY_S = 3.0  # for which markers out of view do; after it, the wearer means to go the new way
TURNED_AWAY_M = 1.5
FORGET_AFTER_M = 8.0  # walked with no path in view


class Underfoot:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._markers: deque[tuple[float, float, float]] = deque(maxlen=MARKERS)
        self._trail: deque[tuple[float, float]] = deque(maxlen=2)
        self._marked_s, self._marked_at = -math.inf, (0.0, 0.0)
        self._in_view = np.empty((0, 2))

    def look(self, pose: Pose) -> Seed | None:
        """Find the markers in this view, and return the middle one."""
        if math.dist(self._marked_at, (pose.x_m, pose.z_m)) > FORGET_AFTER_M:
            self._markers.clear()
        if not self._trail or math.dist(self._trail[-1], (pose.x_m, pose.z_m)) >= TRAVEL_BASE_M:
            self._trail.append((pose.x_m, pose.z_m))
        positions = positions_of(list(self._markers), self._camera, pose)
        self._in_view = positions[((positions >= 0) & (positions < 1)).all(axis=1)]
        if not len(self._in_view):
            return None
        x, y = self._in_view[np.argsort(self._in_view[:, 0])[len(self._in_view) // 2]].tolist()
        return x, y

    def known_cells(self, shape: tuple[int, ...]) -> NDArray[np.intp]:
        columns, rows = (self._in_view * shape[::-1]).astype(np.intp).T
        return np.asarray(rows * shape[1] + columns)

    def is_turned_away(self, t_s: float, pose: Pose) -> bool:
        """Whether the path was lately seen, and now lies outside the view to one side."""
        moved_m = math.dist(self._marked_at, (pose.x_m, pose.z_m))
        lately = t_s - self._marked_s < TURNED_AWAY_S and moved_m < TURNED_AWAY_M
        unseen = len(self._markers) >= MIN_MARKERS and not len(self._in_view)
        return lately and unseen and not self._faces_last_marker(pose)

    def disputes(self, stretch: Stretch, t_s: float, pose: Pose) -> bool:
        """Whether the stretch is some other surface than the one underfoot."""
        if stretch.is_known or len(self._markers) < MIN_MARKERS:
            return False
        if len(self._in_view):
            return t_s - self._marked_s < DISAGREE_S
        # The last of the path lies ahead but under the view, so what is in view lies beyond its end.
        return self._faces_last_marker(pose)

    def mark(self, stretch: Stretch, t_s: float, pose: Pose) -> None:
        """Leave a marker well inside the stretch, as near as may be to the line that the wearer walks."""
        clearance = cv2.distanceTransform(stretch.cells[::2, ::2].astype(np.uint8), cv2.DIST_L1, 3)
        rows, columns = np.nonzero(clearance >= max(min(clearance.max(), EDGE_CLEARANCE_CELLS / 2 + 1), 1))
        if not len(rows):
            return
        across, down = (2 * columns + 0.5) / stretch.cells.shape[1], (2 * rows + 0.5) / stretch.cells.shape[0]
        wanted_x, wanted_y = positions_of(self._ahead_m(pose), self._camera, pose)[0].clip(0, 1)
        best = np.argmin((across - wanted_x) ** 2 + 4 * (down - wanted_y) ** 2)
        pixel = (across[best] * self._camera.width_px, down[best] * self._camera.height_px)
        ray = pose.camera_to_world() @ np.append(self._camera.to_plane(pixel)[0], 1)
        if ray[1] * MAX_MARKER_M > pose.height_m:
            x_m, _, z_m = (pose.position_m() + ray * pose.height_m / ray[1]).tolist()
            self._markers.append((x_m, 0.0, z_m))
            self._marked_s, self._marked_at = t_s, (pose.x_m, pose.z_m)

    def _faces_last_marker(self, pose: Pose) -> bool:
        x_m, _, z_m = self._markers[-1]
        return abs(wrap_deg(pose.bearing_to_deg(x_m, z_m) - pose.yaw_deg)) < self._camera.hfov_deg / 2

    def _ahead_m(self, pose: Pose) -> tuple[float, float, float]:
        bearing_rad = math.radians(pose.yaw_deg)
        if len(self._trail) > 1:
            bearing_rad = math.atan2(pose.x_m - self._trail[0][0], pose.z_m - self._trail[0][1])
        lowest_rad = math.radians(min(max(self._camera.vfov_deg / 2 - pose.pitch_deg, 10), 90))
        distance_m = pose.height_m / math.tan(lowest_rad) + MARKER_BEYOND_M
        return (
            pose.x_m + distance_m * math.sin(bearing_rad),
            0.0,
            pose.z_m + distance_m * math.cos(bearing_rad),
        )
