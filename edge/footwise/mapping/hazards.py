"""The marks in memory as separate things, for what is said and drawn of those beside the way."""

import cv2
import numpy as np

from footwise.cues import Reason
from footwise.mapping.memory import CELL_M, GroundMemory, Layer
from footwise.pose import Pose
from footwise.records import Hazard

_LAYERS = {Reason.PERSON: Layer.PERSON, Reason.OBSTACLE: Layer.KNEE_HIGH, Reason.DROP: Layer.FALL}
_MARKED = 0.6  # lower finds thinner things, and more shadows
WITHIN_M = 6.0  # beyond this, a degree of error in the pitch is half a metre


def hazards_of(memory: GroundMemory, pose: Pose) -> tuple[Hazard, ...]:
    """Each connected patch, nearest first."""
    found = []
    for kind, layer in _LAYERS.items():
        marked = (memory.layers[layer] > _MARKED).view(np.uint8)
        for outline in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
            places_m = (outline[:, 0] + memory.corner) * CELL_M
            x_m, z_m = places_m[np.hypot(*(places_m - (pose.x_m, pose.z_m)).T).argmin()].tolist()
            if pose.distance_to_m(x_m, z_m) < WITHIN_M:
                found.append(Hazard(kind, x_m, z_m, (cv2.minEnclosingCircle(outline)[1] + 0.5) * CELL_M))
    return tuple(sorted(found, key=lambda hazard: pose.distance_to_m(hazard.x_m, hazard.z_m)))
