"""A drop or a rise is a line, so a short gap in what was found of it is no way through."""

import math
from collections.abc import Sequence
from dataclasses import replace

from footwise.cues import Reason
from footwise.records import Hazard

_WIDEST_GAP_M = 1.3


def with_gaps_closed(hazards: Sequence[Hazard], bearing_deg: float) -> list[Hazard]:
    sine, cosine = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
    steps = [hazard for hazard in hazards if hazard.kind is not Reason.OBSTACLE]
    steps.sort(key=lambda step: step.x_m * cosine - step.z_m * sine)
    closed = list(hazards)
    for index, left in enumerate(steps[:-1]):
        right = min(steps[index + 1 :], key=lambda step: _apart_m(left, step))
        gap_m = _apart_m(left, right) - left.radius_m - right.radius_m
        if 0 < gap_m < _WIDEST_GAP_M:
            x_m, z_m = (left.x_m + right.x_m) / 2, (left.z_m + right.z_m) / 2
            closed.append(replace(left, x_m=x_m, z_m=z_m, radius_m=gap_m / 2))
    return closed


def _apart_m(one: Hazard, other: Hazard) -> float:
    return math.hypot(one.x_m - other.x_m, one.z_m - other.z_m)
