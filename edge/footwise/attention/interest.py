"""What a sighted walker would look at, less what the wearer has looked at, is what is worth a sound."""

from collections import deque

import numpy as np

from footwise.camera import Camera
from footwise.pose import Pose, wrap_deg
from footwise.projection import positions_of
from footwise.records import Scene

COVERED_DEG = 10.0  # the radius of a typical remaining field
GAZE_MEMORY_S = 2.0
_LOOKED_AT = 0.7  # of a thing's interest is left: gaze is only predicted, and the wearer may not see
_HEIGHTS_M = (0.2, 0.7, 1.2)  # up a thing, at which its priority is read


class Interest:
    def __init__(self) -> None:
        self._gazes: deque[tuple[float, float]] = deque()  # time, bearing
        self._view: tuple[Scene, Pose, Camera] | None = None

    def note_gaze(self, t_s: float, bearing_deg: float) -> None:
        self._gazes.append((t_s, bearing_deg))
        while self._gazes[0][0] < t_s - GAZE_MEMORY_S:
            self._gazes.popleft()

    def note_scene(self, scene: Scene, pose: Pose, camera: Camera) -> None:
        self._view = scene, pose, camera

    def of(self, x_m: float, z_m: float, pose: Pose) -> float:
        """From 0.35 to 1, for a thing that stands here."""
        return self.priority_of(x_m, z_m) * (_LOOKED_AT if self.was_looked_at(x_m, z_m, pose) else 1.0)

    def priority_of(self, x_m: float, z_m: float) -> float:
        return priority_weight(x_m, z_m, *self._view) if self._view else 1.0

    def was_looked_at(self, x_m: float, z_m: float, pose: Pose) -> bool:
        bearing_deg = pose.bearing_to_deg(x_m, z_m)
        return any(abs(wrap_deg(bearing_deg - gaze_deg)) < COVERED_DEG for _, gaze_deg in self._gazes)


def priority_weight(x_m: float, z_m: float, scene: Scene, pose: Pose, camera: Camera) -> float:
    """From 0.5 to 1, by the rank of a thing in the priority map. A rank means the same for every model."""
    priority = scene.priority
    positions = positions_of([(x_m, -height_m, z_m) for height_m in _HEIGHTS_M], camera, pose)
    columns, rows = (positions.clip(0, 0.999) * priority.shape[::-1]).astype(np.intp).T
    return 0.5 + 0.5 * np.count_nonzero(priority <= priority[rows, columns].max()) / priority.size
