"""The core: a frame in, a result out. It has no clock, thread or device of its own."""

import math
from dataclasses import dataclass, fields, replace

import cv2
import numpy as np

from footwise.attention.ahead import Glimpse
from footwise.attention.answer import answer
from footwise.attention.gaze import GazeGains, predict_gaze
from footwise.attention.mentions import Attention
from footwise.attention.priority import PriorityRefresh
from footwise.attention.quieting import Quieting
from footwise.camera import Camera
from footwise.cues import Reason
from footwise.errors import ModelError, SourceError
from footwise.guidance.arbiter import Call
from footwise.guidance.decision import Phase
from footwise.guidance.guide import Guide
from footwise.guidance.sight import SightCheck
from footwise.mapping.mapper import Mapper
from footwise.motion.keyframes import Stereo
from footwise.motion.tracker import MotionTracker
from footwise.motion.walk import Walk
from footwise.pose import Pose, wrap_deg
from footwise.projection import bearing_of_deg, position_of
from footwise.records import Frame, Hazard, Motion, Picture, Result, Scene
from footwise.routes.navigator import Navigator
from footwise.routes.panorama import PosedScene
from footwise.schedule import Job, Schedule
from footwise.settings import Settings
from footwise.vision.blur import BlurGate
from footwise.vision.model import Model, load_model
from footwise.vision.quality import PictureMonitor, PictureQuality
from footwise.vision.scene import read_still


@dataclass(frozen=True, slots=True)
class Ablation:
    """Parts to leave out, to measure what each is worth. True leaves it out."""

    priority: bool = False
    gaze: bool = False
    parallax: bool = False
    difficulty: bool = False
    rotation: bool = False  # in following a line or a route


class Core:
    def __init__(
        self,
        camera: Camera,
        settings: Settings | None = None,
        model: Model | None = None,
        ablation: Ablation | None = None,
    ) -> None:
        cv2.setNumThreads(1)  # on pictures this small, OpenCV's threads burn more CPU than they save
        settings, self._model = settings or Settings(), model or load_model()
        self._without = ablation or Ablation()
        self._monitor, self._blur_gate = PictureMonitor(camera), BlurGate()
        self._sight = SightCheck()
        self._tracker = MotionTracker(camera, settings.wearer)
        self._gaze_gains, self._priority_refresh = _gaze_gains_of(self._model), PriorityRefresh()
        self._schedule, self._mapper = Schedule(), Mapper()
        self._guide, self._attention = Guide(settings), Attention(settings.wearer.width_m / 2)
        self._quieting, self._half_width_m = Quieting(), settings.wearer.width_m / 2
        self._navigator = Navigator(not self._without.priority, not self._without.rotation)
        self._t_s = -math.inf
        self._epoch = 0
        self._walk: Walk | None = None
        self._sharp: tuple[Picture, Motion] | None = None
        self._scene: Scene | None = None
        self._scene_pose: Pose | None = None
        self._unmapped: tuple[Glimpse, bool] | None = None  # and whether its pitch had been measured
        self._surveyed: tuple[Stereo, Pose] | None = None
        self._hazards: tuple[Hazard, ...] = ()
        self.sighting: PosedScene | None = None
        """The latest scene with its picture, which is what teaching a route needs."""

    @property
    def camera(self) -> Camera:
        """The camera model, with the focal length that head turns have shown."""
        return self._tracker.camera

    @property
    def lens_is_learned(self) -> bool:
        return self._tracker.lens_is_learned

    def step(self, frame: Frame) -> Result:
        self._check(frame)
        if (mode := self._navigator.mode(frame)) is not frame.mode:
            frame = replace(frame, mode=mode)
        grey = np.asarray(cv2.cvtColor(frame.picture, cv2.COLOR_BGR2GRAY), np.uint8)
        quality = self._monitor.check(grey, frame.t_s)
        motion = self._tracker.track(grey, frame.t_s, frame.gyro_dps, self._schedule.begin(frame))
        walk = self._follow(motion)
        gaze = self._predict_gaze(motion)
        mention = self._run_jobs(frame, quality, motion, walk)
        problem = self._sight.problem(motion, walk, self._scene, self.camera)
        problem = quality.problem or problem
        self._navigator.step(frame, motion, self.sighting)
        guidance = self._guide.cue(walk, frame.mode, problem, quality.is_dim, mention, self._navigator.goal)
        cue = self._quieting.apply(guidance.cue, frame.acknowledges, walk, self._guide.corridor.hit)
        aim = guidance.aim_m and position_of(*guidance.aim_m, self.camera, motion.pose)
        return Result(
            frame.t_s,
            guidance.state,
            cue,
            guidance.steer_deg,
            aim,
            gaze,
            motion,
            self._scene,
            self._scene_pose,
            self._hazards,
            self._answer(frame, walk, problem) if frame.asks else None,
            self._navigator.progress(cue, motion),
        )

    def _run_jobs(self, frame: Frame, quality: PictureQuality, motion: Motion, walk: Walk) -> Call | None:
        """This frame's share of the work at the scene rate. Returns anything that is worth a mention."""
        can_see = quality.problem is None  # a useless picture is no evidence that a hazard has gone
        if self._blur_gate.admit(quality.sharpness, frame.t_s) and can_see:
            self._sharp = frame.picture.copy(), motion  # the caller may reuse its buffer
        mention = None
        for job in self._schedule.jobs(motion, self._tracker.had_to_search):
            if can_see and job is Job.SCENE:
                self._read_scene(*(self._sharp or (frame.picture.copy(), motion)))
            elif job is Job.SURVEY:
                self._map_scene(walk, frame.scene_interval_s)
                self._surveyed = self._survey(motion, walk) if can_see else None
            elif job is Job.PLAN:
                mention = self._plan(walk, frame) or mention
        return mention

    def _answer(self, frame: Frame, walk: Walk, problem: Reason | None) -> str:
        self._map_scene(walk, frame.scene_interval_s)
        scene, pose = self._scene, self._scene_pose
        glimpse = Glimpse(frame.picture, scene, pose, self.camera) if scene and pose else None
        corridor = self._guide.corridor_along(self._mapper, walk, walk.pose.yaw_deg)
        return answer(glimpse, problem, walk, self._half_width_m, frame.mode, corridor, self._hazards)

    def _follow(self, motion: Motion) -> Walk:
        last = self._walk or Walk(motion.t_s, motion.pose, motion.pose.yaw_deg)
        walk = self._walk = last.after(motion, self._guide.phase is Phase.STOPPED)
        if motion.epoch != self._epoch:
            self._epoch = motion.epoch
            self._sharp = self._unmapped = self._surveyed = None
            self._mapper.map.lose_track()
        return walk

    def _read_scene(self, picture: Picture, motion: Motion) -> None:
        kept = self._priority_refresh.reusable(self._scene, motion)
        scene = self._scene = read_still(self._model, picture, motion.t_s, kept, self.camera)
        self._sharp, self._scene_pose = None, motion.pose
        if scene.problem is Reason.BAD_FEATURES:
            return
        pose = self._scene_pose = self._tracker.see(scene, motion.pose)
        self.sighting = PosedScene(picture, scene, self.camera, pose)
        self._unmapped = Glimpse(picture, scene, pose, self.camera), self._tracker.knows_pitch

    def _map_scene(self, walk: Walk, interval_s: float) -> None:
        if self._unmapped is None:
            return
        (glimpse, knows_pitch), self._unmapped = self._unmapped, None
        picture, scene, pose = glimpse.picture, glimpse.scene, glimpse.pose
        self._mapper.see(scene, pose, self.camera, walk, interval_s, knows_pitch)
        if not self._without.priority:
            self._attention.interest.note_scene(scene, pose, self.camera)
        if not self._without.difficulty:
            self._attention.terrain.see(picture, scene, pose, self.camera, walk)

    def _survey(self, motion: Motion, walk: Walk) -> tuple[Stereo, Pose] | None:
        stereo = self._tracker.survey()
        if stereo is not None and stereo.is_screened():
            self._sight.note_screen(walk.t_s)
        if stereo is not None and motion.ground_measured and walk.is_walking and not self._without.parallax:
            return stereo, self._tracker.pose()
        return None

    def _plan(self, walk: Walk, frame: Frame) -> Call | None:
        if self._surveyed is not None:
            self._mapper.survey(*self._surveyed, self.camera, walk)
        self._mapper.map.follow(walk.t_s, walk.pose, walk.bearing_deg)
        worth_m = self._attention.terrain.foothold_worth_m
        self._guide.plan(self._mapper, walk, frame.mode, worth_m, self._navigator.goal)
        self._hazards = self._mapper.map.hazards(walk.t_s, walk.pose)
        return self._attention.mention(walk, frame.mode, self._guide, self._mapper, self._hazards, frame.talk)

    def _predict_gaze(self, motion: Motion) -> tuple[float, float] | None:
        if self._without.gaze:
            return None
        priority = self._scene.priority if self._scene and not self._without.priority else None
        now, then = motion.pose, self._scene_pose or motion.pose
        turned_deg = wrap_deg(now.yaw_deg - then.yaw_deg), now.pitch_deg - then.pitch_deg
        rates_dps = motion.yaw_dps, motion.pitch_dps
        if gaze := predict_gaze(priority, *rates_dps, self.camera, self._gaze_gains, turned_deg):
            self._attention.interest.note_gaze(motion.t_s, now.yaw_deg + bearing_of_deg(gaze, self.camera))
        return gaze

    def _check(self, frame: Frame) -> None:
        shape = (self.camera.height_px, self.camera.width_px, 3)
        if frame.picture.shape != shape or frame.picture.dtype != np.uint8:
            raise SourceError(
                f"The picture is {frame.picture.dtype} of shape {frame.picture.shape}; "
                f"give BGR uint8 of shape {shape}, as the camera model says."
            )
        if not self._t_s < frame.t_s < math.inf:
            raise SourceError(f"A frame at {frame.t_s} s follows one at {self._t_s} s; times must increase.")
        self._t_s = frame.t_s


def _gaze_gains_of(model: Model) -> GazeGains:
    if unknown := sorted(model.info.gaze.keys() - {field.name for field in fields(GazeGains)}):
        raise ModelError(
            f"The model {model.name} has an unknown gaze setting, {unknown[0]}; update Footwise."
        )
    return GazeGains(**model.info.gaze)
