"""The camera's motion on every frame, and a survey of depths and the ground at the scene rate."""

import math
from dataclasses import replace

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.motion.geometry import Floats, length
from footwise.motion.ground import GroundFinder
from footwise.motion.keyframes import Keyframe, Keyframes, Labels, Pairing, Stereo, triangulate
from footwise.motion.odometry import Odometry
from footwise.motion.reckoning import Rates, Reckoning
from footwise.motion.search import better_reading
from footwise.motion.shutter import RollingShutter
from footwise.motion.trail import STRIDE_S, RecentPlaces
from footwise.motion.twoview import Fit
from footwise.pose import Pose, wrap_deg
from footwise.projection import undistorted
from footwise.records import Motion, Picture, Scene, SceneClass, Up
from footwise.settings.walking import WearerSettings

GROUND_HOLDS_M = 8.0  # walked without measuring the ground, after which its tilt and scale are unknown
_COAST_S = 0.6  # with no usable picture for longer than this, tracking is lost
_COAST_WITH_GYRO_S = 1.5
_KEY_EVERY_S = 0.24  # if no survey has asked for one
_SURVEY_AT_REST_S = 0.18
_REPLENISH_EVERY_S = 0.4
_REPLENISH_AT_REST_S = 0.75
_FOCUS_DEG = 13.0  # corners are dense this far either side of the way ahead
_GROUND_FAVOUR = np.array([2.5, 2.5, 1, 2.5, 1, 1], np.float32)  # the ground's share is split three ways
_UP_GAIN = 0.35  # for each scene; the network's up is a few degrees out, but never drifts
_GOOD_UP_DEG, _USELESS_UP_DEG = 4.0, 8.0  # its stated error, for the full gain and for none
_UP_AFTER_S = 1.5  # without a measured plane
_STEEPEST_PATH_DEG = 10.0
_OVERRULING_SCENES = 3  # in a row; fewer would let one odd picture tip the world over
_LEAN_GAIN = 0.15


class MotionTracker:
    def __init__(self, camera: Camera, wearer: WearerSettings, lens_is_fixed: bool = False) -> None:
        self._wearer = wearer
        self._odometry = Odometry(camera, lens_is_fixed)
        self._shutter = RollingShutter()
        self._motion: Motion | None = None
        self._scene: tuple[Scene, Pose] | None = None
        self._replenished_s = self._key_s = self._surveyed_s = -math.inf
        self._epoch = -1
        self._start_epoch(0.0, 0.0, 0.0)

    def _start_epoch(self, x_m: float, z_m: float, yaw_deg: float) -> None:
        self._epoch += 1
        self._tracked_s: float | None = None
        start = Pose(x_m, z_m, self._wearer.camera_height_m, yaw_deg, self._wearer.camera_pitch_deg)
        self._reckoning, self._trail = Reckoning(start), RecentPlaces()
        self._keyframes, self._finder = Keyframes(), GroundFinder()
        self._ground_s, self._lean, self._objections = -math.inf, 0.0, 0
        self._has_up = self._sees_up = False  # in any scene so far, and in the last

    @property
    def camera(self) -> Camera:
        """The camera model, with the focal length that head turns have shown."""
        return self._odometry.camera

    @property
    def lens_is_learned(self) -> bool:
        return self._odometry.focal_length.is_learned

    @property
    def knows_pitch(self) -> bool:
        """Whether up or the ground has been measured, so that the mounting angle is not trusted."""
        return self._has_up or self._ground_s > -math.inf

    @property
    def had_to_search(self) -> bool:
        """Whether the last frame had moved so far from what was expected that it took much longer."""
        return self._odometry.had_to_search

    def pose(self) -> Pose:
        """At the last frame, with any correction since."""
        return self._reckoning.pose()

    def track(
        self, grey: Picture, t_s: float, gyro_dps: Rates | None = None, surveys_next: bool = False
    ) -> Motion:
        """`surveys_next` spares a glance at a frame that a survey would follow in full anyway."""
        last = self._motion
        interval_s = max(t_s - last.t_s, 1e-3) if last else 0.0
        rates_dps = gyro_dps if gyro_dps and all(map(math.isfinite, gyro_dps)) else None
        expected = self._reckoning.expect(interval_s, rates_dps)
        grey = self._shutter.straightened(grey, (last and last.yaw_dps) or 0.0, self.camera)
        as_key = t_s - self._key_s > _KEY_EVERY_S or (surveys_next and self._is_survey_due(t_s))
        move = self._odometry.step(grey, expected, self._reckoning.ground(), as_key)
        if move is not None:
            self._tracked_s, rates_dps = t_s, self._reckoning.follow(move, interval_s)
        else:
            self._reckoning.coast(expected, interval_s)
            coast_s = _COAST_WITH_GYRO_S if rates_dps else _COAST_S
            if self._tracked_s is not None and t_s - self._tracked_s > coast_s:
                lost = self.pose()
                self._start_epoch(lost.x_m, lost.z_m, lost.yaw_deg)

        pose = self.pose()
        if self._tracked_s is not None:
            self._trail.add(t_s, pose.x_m, pose.z_m)
        bearing_deg = self._trail.bearing_deg
        yaw_dps, pitch_dps, roll_dps = rates_dps or (None, None, None)
        self._motion = Motion(
            t_s,
            pose,
            self._epoch,
            yaw_dps,
            pitch_dps,
            roll_dps,
            heading_deg=None if bearing_deg is None else wrap_deg(bearing_deg - pose.yaw_deg),
            speed_mps=self._trail.speed_mps,
            ground_measured=self._is_ground_measured(),
            tracked=move is not None,
        )
        if self._odometry.at_key:
            self._key_s = t_s
            if self._odometry.corners.is_thinning():
                self._replenish(self._motion)
        return self._motion

    def see(self, scene: Scene, pose: Pose) -> Pose:
        """Takes a scene read at `pose`, and returns that pose as the scene's up corrects it."""
        self._sees_up = scene.up is not None and scene.up.sd_deg < _USELESS_UP_DEG
        if scene.up is not None:
            pose = self._level(scene.up, pose, scene.t_s)
        self._scene = scene, pose
        if self._has_up and not self._finder.has_plane:
            # Travel to one side looks like travel to the other with near and far swapped, but for this.
            corners = self._odometry.corners
            corners.labels = self._labels().at(corners.pixels.T)
            self._odometry.fuse_ground(self._reckoning.ground())
        return pose

    def _level(self, up: Up, pose: Pose, t_s: float) -> Pose:
        """A measured plane is finer, and follows hills, so it stands unless no path could be so steep."""
        seen = Pose(0, 0, 0, 0, up.pitch_deg, up.roll_deg).camera_to_world()[1]
        then, before = pose.camera_to_world(), self._reckoning.to_world()
        trust = min(_GOOD_UP_DEG / up.sd_deg, 1) ** 2
        # Even a vague answer can rule out what is believed, as when the camera is upside down.
        agrees = seen @ then[1] > math.cos(math.radians(_STEEPEST_PATH_DEG + 2 * up.sd_deg))
        self._objections = 0 if agrees else self._objections + 1
        if not agrees or (self._sees_up and t_s - self._ground_s > _UP_AFTER_S):
            gain = _UP_GAIN * trust if self.knows_pitch and self._objections < _OVERRULING_SCENES else 1.0
            self._reckoning.level_by(before.T @ (then @ seen * gain + (0, 1 - gain, 0)))
            pose = Pose.of(pose.x_m, pose.z_m, pose.height_m, self._reckoning.to_world() @ before.T @ then)
            if not self.knows_pitch:
                self._odometry.forget_depths(self._reckoning.ground())
        if self._sees_up:
            self._lean += (_LEAN_GAIN * trust if self._has_up else 1) * (float(seen[0]) - self._lean)
            self._has_up = True
        return pose

    def survey(self) -> Stereo | None:
        """Measures the ground from the frame last tracked, and returns its depths if travel gives any."""
        motion, odometry, reckoning = self._motion, self._odometry, self._reckoning
        if motion is None or not motion.tracked or not self._is_survey_due(motion.t_s):
            return None
        t_s = self._surveyed_s = motion.t_s
        if not odometry.at_key:
            self._key_s = t_s
            if correction := odometry.make_key(reckoning.ground()):
                reckoning.advance(correction)
        if t_s - self._replenished_s > (
            _REPLENISH_AT_REST_S if motion.speed_mps == 0 else _REPLENISH_EVERY_S
        ):
            self._replenish(motion)
        picture = undistorted(np.asarray(cv2.GaussianBlur(odometry.grey, (3, 3), 0), np.uint8), self.camera)
        corners, labels = odometry.corners, self._labels()
        corners.labels = labels.at(corners.pixels.T)
        now = Keyframe(
            t_s,
            motion.yaw_dps or 0.0,
            reckoning.rotation,
            reckoning.place_m,
            corners.ids,
            corners.pixels,
            picture,
            labels,
        )
        self._keyframes.add(now)
        if not self._finder.is_following and self._keyframes.has_only_turned(self.camera):
            self._keyframes.rescale(0.0)
            reckoning.velocity_mps = np.zeros(3)
        pairing = self._keyframes.pair(corners, self.camera)
        if pairing and not self._finder.has_plane and (rival := better_reading(pairing.matches, pairing.fit)):
            pairing = self._reread(pairing, rival)
        stereo = triangulate(pairing, corners) if pairing else None
        if stereo is not None:
            self._shutter.learn(stereo.shear, stereo.yaw_change_dps, self.camera)
            self._measure_ground(stereo, self._keyframes.ago(STRIDE_S).move_to(now).travel_m(), t_s)
        elif motion.speed_mps == 0:
            odometry.forget_depths(reckoning.ground())  # at rest they wander, and would set a wrong scale
        return stereo

    def _reread(self, pairing: Pairing, fit: Fit) -> Pairing:
        """Takes this fit of the last step in place of the odometry's own."""
        earlier, now, reckoning = pairing.earlier, pairing.now, self._reckoning
        reckoning.advance(fit.move.since(earlier.move_to(now)))
        reckoning.velocity_mps = (reckoning.place_m - earlier.place_m) / (now.t_s - earlier.t_s)
        now.rotation, now.place_m = reckoning.rotation, reckoning.place_m
        self._odometry.forget_depths(reckoning.ground())
        self._odometry.corners.place(pairing.index, fit.inverse_depth, fit.variance)
        self._keyframes, self._trail = Keyframes(), RecentPlaces()
        self._keyframes.add(earlier)
        self._keyframes.add(now)
        return replace(pairing, fit=fit)

    def _is_ground_measured(self) -> bool:
        """A camera that points at the feet can pass for a level one, by its travel and a passing plane."""
        is_confirmed = self._has_up or self._finder.has_plane
        return is_confirmed and self._finder.is_level and self._reckoning.since_ground_m < GROUND_HOLDS_M

    def _is_survey_due(self, t_s: float) -> bool:
        return self._trail.speed_mps != 0 or t_s - self._surveyed_s > _SURVEY_AT_REST_S

    def _measure_ground(self, stereo: Stereo, travel_m: Floats, t_s: float) -> None:
        reckoning, believed = self._reckoning, self._reckoning.ground()
        ground = self._finder.find(stereo, believed, travel_m, self._lean)
        if ground is None:
            ground = self._finder.guess(believed, travel_m, length(reckoning.velocity_mps))
            if self._finder.is_level and self._sees_up:
                reckoning.since_ground_m = 0.0
        else:
            reckoning.since_ground_m, self._ground_s = 0.0, t_s
        reckoning.level_by(ground)
        stereo.has_plane = self._finder.has_plane
        factor = length(ground) * reckoning.height_m
        reckoning.velocity_mps = reckoning.velocity_mps * factor
        for scaled in (self._odometry, self._keyframes, stereo):
            scaled.rescale(factor)

    def _labels(self) -> Labels:
        if self._scene is None:
            return Labels(np.zeros((1, 1), np.intp), np.eye(3))
        scene, pose = self._scene
        cells = (cv2.merge(list(scene.classes)) * _GROUND_FAVOUR).argmax(axis=2)
        to_rays = pose.camera_to_world().T @ self._reckoning.to_world() @ self.camera.inverse_matrix()
        return Labels(cells, self.camera.resized(*cells.shape[::-1]).matrix() @ to_rays)

    def _replenish(self, motion: Motion) -> None:
        camera, heading_deg = self.camera, motion.heading_deg or 0.0
        if abs(heading_deg) > camera.hfov_deg / 2:
            heading_deg = 0.0
        left_px, right_px = (
            camera.cx_px + camera.fx_px * math.tan(math.radians(min(max(edge_deg, -89), 89)))
            for edge_deg in (heading_deg - _FOCUS_DEG, heading_deg + _FOCUS_DEG)
        )
        corners = self._odometry.corners
        is_person = self._labels().at(corners.cells_px) == SceneClass.PERSON
        self._odometry.replenish(self._reckoning.ground(), corners.cells_ahead(left_px, right_px, is_person))
        self._replenished_s = motion.t_s
