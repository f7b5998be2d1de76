"""Where the camera is.

Camera and world axes are both x right, y down, z forward. The world's y is gravity and the ground is y = 0.
A bearing is in degrees from the world's z towards its x, so right is positive.
"""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = TypeVar("Numbers", float, NDArray[np.float64])


def wrap_deg(angle_deg: Numbers) -> Numbers:
    return (angle_deg + 180.0) % 360.0 - 180.0


@dataclass(frozen=True, slots=True)
class Pose:
    x_m: float
    z_m: float
    height_m: float
    yaw_deg: float  # the bearing of the camera's axis
    pitch_deg: float  # up positive
    roll_deg: float = 0.0  # right ear down positive

    @classmethod
    def of(cls, x_m: float, z_m: float, height_m: float, camera_to_world: NDArray[np.float64]) -> "Pose":
        (_, _, right), (tip, upright, dip), (_, _, ahead) = camera_to_world.tolist()
        yaw, pitch = math.atan2(right, ahead), math.atan2(-dip, math.hypot(right, ahead))
        return cls(x_m, z_m, height_m, *map(math.degrees, (yaw, pitch, math.atan2(tip, upright))))

    @classmethod
    def hanging(cls, down: NDArray[np.float64]) -> "Pose":
        """The pose at the origin of a camera in whose axes a plumb line runs this way."""
        right, below, ahead = down.tolist()
        pitch, roll = math.atan2(-ahead, math.hypot(right, below)), math.atan2(right, below)
        return cls(0.0, 0.0, 0.0, 0.0, math.degrees(pitch), math.degrees(roll))

    def camera_to_world(self) -> NDArray[np.float64]:
        yaw, pitch, roll = map(math.radians, (self.yaw_deg, self.pitch_deg, self.roll_deg))
        cy, sy = math.cos(yaw), math.sin(yaw)
        cp, sp = math.cos(pitch), math.sin(pitch)
        cr, sr = math.cos(roll), math.sin(roll)
        return np.array(
            [
                [cy * cr + sy * sp * sr, sy * sp * cr - cy * sr, sy * cp],
                [cp * sr, cp * cr, -sp],
                [cy * sp * sr - sy * cr, sy * sr + cy * sp * cr, cy * cp],
            ]
        )

    def position_m(self) -> NDArray[np.float64]:
        return np.array([self.x_m, -self.height_m, self.z_m])

    def place_m(self, bearing_deg: float, right_m: Numbers, ahead_m: Numbers) -> tuple[Numbers, Numbers]:
        """The world's x and z of a spot given relative to a bearing from here."""
        sine, cosine = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
        return self.x_m + right_m * cosine + ahead_m * sine, self.z_m - right_m * sine + ahead_m * cosine

    def relative_m(self, bearing_deg: float, x_m: Numbers, z_m: Numbers) -> tuple[Numbers, Numbers]:
        """The inverse of `place_m`."""
        sine, cosine = math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))
        x_m, z_m = x_m - self.x_m, z_m - self.z_m
        return x_m * cosine - z_m * sine, x_m * sine + z_m * cosine

    def distance_to_m(self, x_m: float, z_m: float) -> float:
        return math.hypot(x_m - self.x_m, z_m - self.z_m)

    def bearing_to_deg(self, x_m: float, z_m: float) -> float:
        return math.degrees(math.atan2(x_m - self.x_m, z_m - self.z_m))
