"""Short rendered walks that follow a script and heed no cue, for the whole core."""

from dataclasses import replace

import numpy as np

from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import Head
from footwise_tools.simulator.renderer import Renderer
from tests.edge.motion.footage import CAMERA

FPS, PACE_MPS = 15, 1.2


def course_with(name, seeds=range(200, 300)):
    """The courses whose first obstacle is of this name, each with that obstacle."""
    for seed in seeds:
        course = Course("obstacles", seed)
        if (obstacle := course.plan.obstacles[0]).name == name:
            yield course, obstacle


class Film:
    """`frames` holds times, true poses and pictures."""

    def __init__(self, course, z_m, x_m=0.0, bearing_deg=0.0, camera=CAMERA):
        self._renderer, self._head = Renderer(course, camera), Head(course.rng("head"))
        self.x_m, self.z_m, self.bearing_deg, self.dip_deg = x_m, z_m, bearing_deg, 0.0
        self._walked_m = self._speed_mps = self._dipped_deg = 0.0
        self.frames = []

    @property
    def t_s(self):
        return len(self.frames) / FPS

    def go(self, seconds, speed_mps=PACE_MPS, turn_deg=0.0):
        for _ in range(count := round(seconds * FPS)):
            self._speed_mps += (speed_mps - self._speed_mps) * (0.4 if self.frames else 1)
            self._dipped_deg += np.clip(self.dip_deg - self._dipped_deg, -4, 4)
            self.bearing_deg += turn_deg / count
            step_m, bearing_rad = self._speed_mps / FPS, np.radians(self.bearing_deg)
            self.x_m += step_m * float(np.sin(bearing_rad))
            self.z_m += step_m * float(np.cos(bearing_rad))
            self._walked_m += step_m
            pose = self._head.pose(
                self.t_s, self.x_m, self.z_m, self.bearing_deg, self._walked_m, self._speed_mps
            )
            pose = replace(pose, pitch_deg=pose.pitch_deg - float(self._dipped_deg))
            self.frames.append((self.t_s, pose, self._renderer.render(pose, self.t_s)))
        return self

    def to(self, z_m):
        return self.go((z_m - self.z_m) / PACE_MPS)

    def stand(self, seconds, turn_deg=0.0):
        return self.go(seconds, 0.0, turn_deg)

    def since(self, results, z_m):
        """The results from when the walker passed this place."""
        return results[next(number for number, (_, pose, _) in enumerate(self.frames) if pose.z_m >= z_m) :]
