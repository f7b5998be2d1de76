"""Dead reckoning: moves added up into a pose in a level world."""

import math

import numpy as np

from footwise.motion.geometry import Floats, rotation_about, rotation_vector_rad
from footwise.motion.twoview import Move
from footwise.pose import Pose

Rates = tuple[float, float, float]
"""Yaw, pitch and roll about the camera's own axes, in degrees a second."""

_VELOCITY_OVER_S = 0.07
_TURN_FADES_S = 0.15  # once the picture no longer shows it
_LONGEST_TURN_S = 0.2  # a head keeps its rate of turn for no longer
_LONGEST_TRAVEL_S = 0.6


class Reckoning:
    """`rotation`, `place_m` and `velocity_mps` are in their own frame, which levelling leaves alone."""

    def __init__(self, start: Pose) -> None:
        self.rotation, self.place_m, self.velocity_mps = np.eye(3), np.zeros(3), np.zeros(3)
        self.x_m, self.z_m, self.height_m = start.x_m, start.z_m, start.height_m
        self.since_ground_m = math.inf  # walked since the ground was last measured
        self._level = start.camera_to_world()
        self._turn_rps = np.zeros(3)

    def to_world(self) -> Floats:
        return self._level @ self.rotation

    def ground(self) -> Floats:
        """The plane as `footwise.motion.ground` defines it."""
        return np.asarray(self._level[1].dot(self.rotation) / self.height_m)

    def pose(self) -> Pose:
        return Pose.of(self.x_m, self.z_m, self.height_m, self.to_world())

    def expect(self, interval_s: float, gyro_dps: Rates | None) -> Move:
        if gyro_dps is None:
            turn_rad = self._turn_rps * min(interval_s, _LONGEST_TURN_S)
        else:
            turn_rad = np.radians([gyro_dps[1], gyro_dps[0], gyro_dps[2]]) * interval_s
        rotation = rotation_about(-turn_rad)
        travel_m = self.velocity_mps.dot(self.rotation) * min(interval_s, _LONGEST_TRAVEL_S)
        return Move(rotation, rotation.dot(-travel_m))

    def follow(self, move: Move, interval_s: float) -> Rates:
        """Takes a measured move."""
        travel_m = self.advance(move)
        surprise_m = travel_m - self.velocity_mps * interval_s
        self.velocity_mps = self.velocity_mps + surprise_m / max(interval_s, _VELOCITY_OVER_S)
        self._turn_rps = rotation_vector_rad(move.rotation) / -interval_s
        pitch_dps, yaw_dps, roll_dps = map(math.degrees, self._turn_rps.tolist())
        return yaw_dps, pitch_dps, roll_dps

    def coast(self, expected: Move, interval_s: float) -> None:
        self.advance(expected)
        self._turn_rps = self._turn_rps * math.exp(-interval_s / _TURN_FADES_S)

    def advance(self, move: Move) -> Floats:
        self.rotation = self.rotation.dot(move.rotation.T)
        travel_m: Floats = self.rotation.dot(move.travel_m())
        self.place_m = self.place_m + travel_m
        right_m, _, ahead_m = (self._level.dot(travel_m)).tolist()
        self.x_m, self.z_m = self.x_m + right_m, self.z_m + ahead_m
        self.since_ground_m += math.hypot(right_m, ahead_m)
        return travel_m

    def level_by(self, ground: Floats) -> None:
        """Turns the world the shortest way that makes this plane level."""
        x, y, z = (self.to_world().dot(ground)).tolist()
        lean = math.hypot(x, z) + 1e-12
        self._level = rotation_about(np.array([-z, 0, x]) * (math.atan2(lean, y) / lean)).dot(self._level)
