"""The surface underfoot, carried from one scene pass to the next.

The camera never sees the feet, and a lane is a path only to someone on it. So each pass leaves a marker on
the path, fixed in the world, and later passes take the path to be the surface that holds those markers.
"""

import math
from collections import deque

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.pose import Pose, wrap_deg
from footwise.projection import positions_of
from footwise.vision.network import OUTPUT_CELLS
from footwise.vision.path import Stretch

MARKERS = 15  # a spill onto the road must last for half this many passes to outvote the path
MIN_MARKERS = 3  # fewer than this may be a passing mistake, and overrule nothing
MARKER_BEYOND_M = 1.6  # past the nearest ground in view, so that it stays in view for about a second
MAX_MARKER_M = 12.0
EDGE_CLEARANCE_CELLS = 3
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
        self._in_view: list[tuple[float, float]] = []
        self._wanted = (0.5, 1.0)  # where in this view the next marker should go
        columns, rows = OUTPUT_CELLS
        self._across = (np.arange(0, columns, 2, dtype=np.float32) + 0.5) / columns
        self._down = (np.arange(0, rows, 2, dtype=np.float32)[:, None] + 0.5) / rows
        pixels = np.dstack(np.broadcast_arrays(self._across * camera.width_px, self._down * camera.height_px))
        self._rays = np.insert(camera.to_plane(pixels), 2, 1, axis=1).reshape(*pixels.shape[:2], 3)

    def look(self, pose: Pose) -> list[int]:
        """The flat indices of the cells that hold a marker in this view."""
        if math.dist(self._marked_at, (pose.x_m, pose.z_m)) > FORGET_AFTER_M:
            self._markers.clear()
        if not self._trail or math.dist(self._trail[-1], (pose.x_m, pose.z_m)) >= TRAVEL_BASE_M:
            self._trail.append((pose.x_m, pose.z_m))
        (x, y), *positions = positions_of([self._ahead_m(pose), *self._markers], self._camera, pose).tolist()
        self._wanted = min(max(x, 0), 1), min(max(y, 0), 1)
        self._in_view = sorted((x, y) for x, y in positions if 0 <= x < 1 and 0 <= y < 1)
        columns, rows = OUTPUT_CELLS
        return [int(y * rows) * columns + int(x * columns) for x, y in self._in_view]

    def is_turned_away(self, t_s: float, pose: Pose) -> bool:
        """Whether the path was lately seen, and now lies outside the view to one side."""
        moved_m = math.dist(self._marked_at, (pose.x_m, pose.z_m))
        lately = t_s - self._marked_s < TURNED_AWAY_S and moved_m < TURNED_AWAY_M
        unseen = len(self._markers) >= MIN_MARKERS and not self._in_view
        return lately and unseen and not self._faces_last_marker(pose)

    def disputes(self, stretch: Stretch, t_s: float, pose: Pose) -> bool:
        """Whether the stretch is some other surface than the one underfoot."""
        if stretch.is_known or len(self._markers) < MIN_MARKERS:
            return False
        if self._in_view:
            return t_s - self._marked_s < DISAGREE_S
        # The last of the path lies ahead but under the view, so what is in view lies beyond its end.
        return self._faces_last_marker(pose)

    def mark(self, stretch: Stretch, t_s: float, pose: Pose) -> None:
        """Leave a marker well inside the stretch, as near as may be to the line that the wearer walks."""
        clearance = cv2.distanceTransform(stretch.cells[::2, ::2].astype(np.uint8), cv2.DIST_L1, 3)
        most = cv2.minMaxLoc(clearance)[1]
        if most < 1:
            return
        is_clear = clearance >= min(most, EDGE_CLEARANCE_CELLS / 2 + 1)
        offsets = (self._across - self._wanted[0]) ** 2 + 4 * (self._down - self._wanted[1]) ** 2
        column, row = cv2.minMaxLoc(offsets, is_clear.view(np.uint8))[2]
        right, down, forward = pose.camera_to_world().dot(self._rays[row, column]).tolist()
        if down * MAX_MARKER_M > pose.height_m:
            x_m, z_m = pose.x_m + right * pose.height_m / down, pose.z_m + forward * pose.height_m / down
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
