"""What a sighted walker would look at, less what the wearer has looked at, is what is worth a sound."""

from collections import deque

import numpy as np

from footwise.pose import Pose, wrap_deg
from footwise.projection import positions_of
from footwise.records import PosedScene

COVERED_DEG = 10.0  # the radius of a typical remaining field
GAZE_MEMORY_S = 2.0
_LOOKED_AT = 0.7  # of a thing's interest is left: gaze is only predicted, and the wearer may not see
_HEIGHTS_M = (0, 0.5, 1)  # up a thing, at which its priority is read


class Interest:
    def __init__(self) -> None:
        self._gazes: deque[tuple[float, float]] = deque()  # time, bearing
        self.view: PosedScene | None = None

    def note_gaze(self, t_s: float, bearing_deg: float) -> None:
        self._gazes.append((t_s, bearing_deg))
        while self._gazes[0][0] < t_s - GAZE_MEMORY_S:
            self._gazes.popleft()

    def of(self, x_m: float, z_m: float, pose: Pose) -> float:
        """From 0.35 to 1, for a thing that stands here."""
        priority = priority_weight(x_m, z_m, self.view) if self.view else 1.0
        return priority * (_LOOKED_AT if self.was_looked_at(x_m, z_m, pose) else 1.0)

    def was_looked_at(self, x_m: float, z_m: float, pose: Pose) -> bool:
        bearing_deg = pose.bearing_to_deg(x_m, z_m)
        return any(abs(wrap_deg(bearing_deg - gaze_deg)) < COVERED_DEG for _, gaze_deg in self._gazes)


def priority_weight(x_m: float, z_m: float, view: PosedScene) -> float:
    """From 0.5 to 1, by the rank of a thing in the priority map. A rank means the same for every model."""
    priority = view.scene.priority
    positions = positions_of([(x_m, -height_m, z_m) for height_m in _HEIGHTS_M], view.camera, view.pose)
    columns, rows = (positions.clip(0, 1) * np.subtract(priority.shape[::-1], 0.5)).astype(np.intp).T
    return 0.5 + 0.5 * np.count_nonzero(priority <= priority[rows, columns].max()) / priority.size
