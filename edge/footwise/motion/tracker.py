"""Motion on every frame, and hazards at the scene rate."""

import math

import numpy as np

from footwise.camera import Camera
from footwise.motion.geometry import rotation_about, rotation_vector_rad
from footwise.motion.odometry import STILL, Odometry
from footwise.motion.twoview import Move
from footwise.pose import Pose, wrap_deg
from footwise.records import Hazard, Motion, Picture
from footwise.settings.walking import WearerSettings


class MotionTracker:
    def __init__(self, camera: Camera, wearer: WearerSettings) -> None:
        self._odometry = Odometry(camera)
        self._wearer = wearer
        self._to_world = Pose(0, 0, 0, 0, wearer.camera_pitch_deg).camera_to_world()
        self._trail = [np.zeros(3)]
        self._t_s: float | None = None
        self._move = STILL

    def track(self, grey: Picture, t_s: float, gyro_dps: tuple[float, float, float] | None = None) -> Motion:
        dt_s = max(t_s - self._t_s, 1e-3) if self._t_s is not None else 1.0
        self._t_s = t_s
        ground = self._to_world[1] / self._wearer.camera_height_m
        move = self._odometry.step(grey, self._move, ground)
        rates = gyro_dps or (None, None, None)
        self._move = move or Move(rotation_about(np.zeros(3)), self._move.shift_m)
        if move:
            pitch, yaw, roll = (-np.degrees(rotation_vector_rad(move.rotation)) / dt_s).tolist()
            rates = (yaw, pitch, roll)
        self._to_world = r = self._to_world @ self._move.rotation.T
        self._trail = [*self._trail[-30:], self._trail[-1] + r @ self._move.travel_m()]
        if self._odometry.is_thinning():
            self._odometry.plant(ground, None)
        x, _, z = self._trail[-1].tolist()
        dx, _, dz = (self._trail[-1] - self._trail[0]).tolist()
        yaw = math.degrees(math.atan2(r[0, 2], r[2, 2]))
        pose = Pose(x, z, self._wearer.camera_height_m, yaw, -math.degrees(math.asin(r[1, 2])))
        speed = math.hypot(dx, dz) / (len(self._trail) - 1) / dt_s
        heading = wrap_deg(math.degrees(math.atan2(dx, dz)) - yaw) if speed > 0.2 else None
        return Motion(t_s, pose, 0, *rates, heading, speed if speed > 0.2 else 0.0, False)

    def survey(self) -> tuple[Hazard, ...]:
        return ()
