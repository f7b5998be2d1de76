"""Motion on every frame, and hazards at the scene rate."""

import math
from functools import partial

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.motion.geometry import Floats, length, rotation_about, rotation_vector_rad
from footwise.motion.ground import GroundFinder
from footwise.motion.memory import HazardMemory
from footwise.motion.movers import sight_movers
from footwise.motion.obstacles import sight_obstacles
from footwise.motion.odometry import Odometry
from footwise.motion.relief import measure_relief
from footwise.motion.sighting import Outlook, Sighting
from footwise.motion.steps import is_level_across, sight_steps
from footwise.motion.trail import STRIDE_S, Trail
from footwise.motion.twoview import STILL, Move
from footwise.motion.uprights import sight_uprights
from footwise.motion.views import Cloud, View, Views
from footwise.pose import Pose, wrap_deg
from footwise.records import Hazard, Motion, Picture
from footwise.settings.walking import WearerSettings

Rates = tuple[float, float, float]

_COAST_S = 0.6  # without a picture for longer than this, the world frame is given up
_COAST_WITH_GYRO_S = 1.5
_VELOCITY_OVER_S = 0.07
_TURN_FADES_S = 0.15
_KEY_EVERY_S = 0.098  # twice this when standing
_PLANT_EVERY_S = 0.25
_PLANT_AT_REST_S = 0.5
_RELIEF_EVERY_S = 0.18
_LOOMING_OVER_S = 0.4
_STIRRING_MPS = 0.2
_FOCUS_DEG = 13.0  # corners are dense this far either side of the way ahead
_GROUND_MEASURED_M = 8.0  # walked since the ground was last seen


class MotionTracker:
    def __init__(self, camera: Camera, wearer: WearerSettings) -> None:
        self._camera, self._wearer = camera, wearer
        self._height_m = wearer.camera_height_m
        self._odometry = Odometry(camera)
        self._undistortion = None
        if any(camera.distortion):
            size, matrix = (camera.width_px, camera.height_px), camera.matrix()
            self._undistortion = cv2.initUndistortRectifyMap(
                matrix, np.array(camera.distortion), np.eye(3), matrix, size, cv2.CV_16SC2
            )
        self._motion: Motion | None = None
        self._epoch = -1
        self._x_m = self._z_m = 0.0
        self._tracked_s = -math.inf
        self._planted_s = self._key_s = self._relief_s = self._uprights_s = -math.inf
        self._key_every_s = _KEY_EVERY_S
        self._matrix = camera.matrix()
        self._start_epoch(0.0)

    def _start_epoch(self, yaw_deg: float) -> None:
        self._epoch += 1
        self._is_fresh = True
        self._rotation, self._place_m = np.eye(3), np.zeros(3)  # in the odometry's own frame
        self._level = Pose(0, 0, 0, yaw_deg, self._wearer.camera_pitch_deg).camera_to_world()
        self._turn_rps, self._velocity_mps = np.zeros(3), np.zeros(3)  # the latter in the odometry's frame
        self._trail, self._memory = Trail(), HazardMemory()
        self._views = Views(self._camera.fx_px)
        self._ground_finder = GroundFinder()
        self._since_ground_m = math.inf
        self.cloud = None

    def track(self, grey: Picture, t_s: float, gyro_dps: Rates | None = None) -> Motion:
        last = self._motion
        dt_s = max(t_s - last.t_s, 1e-3) if last else 1.0
        if gyro_dps is not None and not all(map(math.isfinite, gyro_dps)):
            gyro_dps = None
        guess = self._guess(dt_s, gyro_dps if last else None)
        move = self._odometry.step(grey, guess, self._ground(), as_key=t_s - self._key_s >= self._key_every_s)
        if self._odometry.at_key:
            self._key_s = t_s
        rates: tuple[float | None, ...] = gyro_dps or (None, None, None)
        if move is not None:
            self._tracked_s, self._is_fresh = t_s, False
            self._turn_rps = rotation_vector_rad(move.rotation) / -dt_s
            pitch_dps, yaw_dps, roll_dps = map(math.degrees, self._turn_rps.tolist())
            rates = yaw_dps, pitch_dps, roll_dps
        else:
            self._turn_rps = self._turn_rps * math.exp(-dt_s / _TURN_FADES_S)
        known = t_s - self._tracked_s <= (_COAST_WITH_GYRO_S if gyro_dps else _COAST_S)
        if not known and last and not self._is_fresh:
            self._start_epoch(last.pose.yaw_deg)
            guess = self._guess(dt_s, gyro_dps)
        before_m = self._place_m
        pose = self._advance(move or guess)
        self._velocity_mps = self._velocity_mps + (
            self._place_m - before_m - self._velocity_mps * dt_s
        ) / max(dt_s, _VELOCITY_OVER_S)
        if known:
            self._trail.add(t_s, pose.x_m, pose.z_m)
        bearing_deg = self._trail.bearing_deg
        self._motion = Motion(
            t_s,
            pose,
            self._epoch,
            rates[0],
            rates[1],
            rates[2],
            None if bearing_deg is None else wrap_deg(bearing_deg - pose.yaw_deg),
            self._trail.speed_mps,
            self._since_ground_m < _GROUND_MEASURED_M,
        )
        if self._odometry.at_key and self._odometry.corners.is_thinning():
            self._plant(self._motion)
        return self._motion

    def survey(self) -> tuple[Hazard, ...]:
        """The confirmed hazards, after a closer look at the frame last tracked."""
        motion, odometry = self._motion, self._odometry
        if motion is None or (self._views.recent and self._views.recent[-1].t_s == motion.t_s):
            return self._memory.confirmed()
        walking = motion.speed_mps != 0 or length(self._velocity_mps) > _STIRRING_MPS
        if not odometry.at_key:
            if not walking and motion.t_s - self._key_s < self._key_every_s - _KEY_EVERY_S / 2:
                return self._memory.confirmed()
            self._key_s = motion.t_s
            self._advance(odometry.make_key(self._ground()) or STILL)
        if motion.t_s - self._planted_s >= (_PLANT_EVERY_S if walking else _PLANT_AT_REST_S):
            self._plant(motion)
        picture = np.asarray(cv2.GaussianBlur(odometry.grey, (3, 3), 0), np.uint8)
        if self._undistortion:
            picture = np.asarray(cv2.remap(picture, *self._undistortion, cv2.INTER_LINEAR), np.uint8)
        corners = odometry.corners
        view = View(motion.t_s, self._rotation, self._place_m, corners.ids, corners.spots, picture)
        self._views.add(view)
        if walking and not self._ground_finder.is_following(motion.t_s) and self._views.has_only_turned():
            self._views.halt()
            corners.forget_depths(self._ground())
            self._velocity_mps, walking = np.zeros(3), False
        self.cloud = cloud = self._views.triangulate(corners.nearness) if walking else None
        if cloud is not None:
            self._measure_ground(cloud, motion.t_s)
        bearing_rad = math.radians(motion.pose.yaw_deg + (motion.heading_deg or 0.0))
        outlook = Outlook(
            motion.t_s,
            self._x_m,
            self._z_m,
            self._height_m,
            self._level @ self._rotation,
            bearing_rad,
            walking,
            picture,
            self._matrix,
        )
        sightings = []
        if cloud is not None:
            sightings = self._sight_in_passing(cloud, outlook)
        elif not walking:
            sightings = sight_movers(self._views.ago(_LOOMING_OVER_S), view, outlook)
        self._key_every_s = _KEY_EVERY_S * (1 if walking or sightings else 2)
        self._memory.add(sightings, outlook)
        self._memory.forget_departed(corners, outlook)
        return self._memory.confirmed()

    def _sight_in_passing(self, cloud: Cloud, outlook: Outlook) -> list[Sighting]:
        sightings = sight_obstacles(cloud, self._odometry.corners, outlook, self._since_ground_m)
        # Steps and poles take turns, which halves their cost and evens the load.
        relief = None
        if outlook.t_s - self._relief_s >= _RELIEF_EVERY_S and self._since_ground_m < _GROUND_MEASURED_M:
            relief = measure_relief(
                cloud.earlier.picture, outlook.picture, cloud.move, self._ground(), self._matrix
            )
        if relief is not None:
            self._relief_s = outlook.t_s
            self._memory.doubt_steps(partial(is_level_across, relief, outlook), outlook.t_s)
            sightings += sight_steps(relief, outlook, sightings)
        if relief is None or outlook.t_s - self._uprights_s >= _RELIEF_EVERY_S:
            self._uprights_s = outlook.t_s
            sightings += sight_uprights(cloud, outlook)
        return sightings

    def _ground(self) -> Floats:
        return self._level[1] @ self._rotation / self._height_m

    def _guess(self, dt_s: float, gyro_dps: Rates | None) -> Move:
        if gyro_dps is None:
            turn_rad = self._turn_rps * min(dt_s, 0.2)
        else:
            turn_rad = np.radians([gyro_dps[1], gyro_dps[0], gyro_dps[2]]) * dt_s
        rotation = rotation_about(-turn_rad)
        return Move(rotation, rotation @ (self._velocity_mps @ self._rotation) * -min(dt_s, _COAST_S))

    def _advance(self, move: Move) -> Pose:
        self._rotation = self._rotation @ move.rotation.T
        travel_m = self._rotation @ move.travel_m()
        self._place_m = self._place_m + travel_m
        right_m, _, ahead_m = (self._level @ travel_m).tolist()
        self._x_m, self._z_m = self._x_m + right_m, self._z_m + ahead_m
        self._since_ground_m += math.hypot(right_m, ahead_m)
        (_, _, east), (tip, upright, dip), (_, _, north) = (self._level @ self._rotation).tolist()
        yaw, pitch, roll = (
            math.atan2(east, north),
            math.atan2(-dip, math.hypot(east, north)),
            math.atan2(tip, upright),
        )
        return Pose(self._x_m, self._z_m, self._height_m, *map(math.degrees, (yaw, pitch, roll)))

    def _plant(self, motion: Motion) -> None:
        heading_deg, camera = min(max(motion.heading_deg or 0.0, -60), 60), self._camera
        left_px, right_px = (
            camera.cx_px + camera.fx_px * math.tan(math.radians(heading_deg + side * _FOCUS_DEG))
            for side in (-1, 1)
        )
        self._odometry.plant(self._ground(), (left_px, right_px))
        self._planted_s = motion.t_s

    def _measure_ground(self, cloud: Cloud, t_s: float) -> None:
        believed = self._ground()
        travel_m = self._views.ago(STRIDE_S).move_to(self._views.recent[-1]).travel_m()
        ground = self._ground_finder.find(cloud, believed, travel_m, t_s)
        if ground is None:
            ground = self._ground_finder.guess(cloud, believed, travel_m, length(self._velocity_mps), t_s)
        else:
            self._since_ground_m = 0.0
        self._tilt_to(ground)
        factor = length(ground) * self._height_m
        self._velocity_mps = self._velocity_mps * factor
        for scaled in (self._odometry, self._views, cloud):
            scaled.rescale(factor)

    def _tilt_to(self, ground: Floats) -> None:
        """Turns the world the shortest way that makes this its down direction."""
        x, y, z = (self._level @ (self._rotation @ ground)).tolist()
        lean = math.hypot(x, z) + 1e-12
        self._level = rotation_about(np.array([-z, 0, x]) * (math.atan2(lean, y) / lean)) @ self._level
