"""The core: a frame in, a result out. It has no clock, thread or device of its own."""

import math
from dataclasses import dataclass, fields, replace

import cv2
import numpy as np

from footwise.attention.answer import answer
from footwise.attention.gaze import GazeGains, predict_gaze
from footwise.attention.mentions import Attention
from footwise.attention.priority import PriorityRefresh
from footwise.camera import Camera
from footwise.cues import Reason
from footwise.errors import ModelError, SourceError
from footwise.guidance.arbiter import Call
from footwise.guidance.guide import Guide
from footwise.guidance.risk import RiskModel, shipped_risk
from footwise.guidance.sight import DOUBTS, SightCheck
from footwise.guidance.ways import Lookout
from footwise.mapping.appearance import read_appearance
from footwise.mapping.edges import read_edges
from footwise.mapping.hazards import hazards_of
from footwise.mapping.levels import read_levels
from footwise.mapping.memory import GroundMemory
from footwise.motion.keyframes import Stereo
from footwise.motion.tracker import MotionTracker
from footwise.motion.walk import Walk
from footwise.pose import Pose, wrap_deg
from footwise.projection import bearing_of_deg, position_of
from footwise.records import Frame, Hazard, Motion, Picture, PosedScene, Result, Scene, SeenGround
from footwise.routes.navigator import Navigator
from footwise.schedule import Job, Schedule
from footwise.settings import Settings
from footwise.vision.blur import BlurGate
from footwise.vision.model import Model, load_model
from footwise.vision.quality import PictureMonitor, PictureQuality
from footwise.vision.scene import read_still

_TICKS_PER_S, _TICK_PHASE = 10_000, 0.45  # no usual frame rate puts a frame on the boundary of two ticks
_NEW_VIEW_M = 0.18  # parallax's false matches recur until the wearer has moved on this far
_AIM_M = 2.4
_FRESH_S = 0.75  # an older scene is no ground for an answer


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
        risk: RiskModel | None = None,
    ) -> None:
        cv2.setNumThreads(1)  # on pictures this small, OpenCV's threads burn more CPU than they save
        settings, self._model = settings or Settings(), model or load_model()
        self._without = ablation or Ablation()
        self._monitor, self._blur_gate = PictureMonitor(camera), BlurGate()
        self._sight = SightCheck()
        self._tracker = MotionTracker(camera, settings.wearer)
        self._gaze_gains, self._priority_refresh = _gaze_gains_of(self._model), PriorityRefresh()
        self._schedule, self._memory = Schedule(), GroundMemory()
        self._lookout = Lookout(self._memory, risk or shipped_risk(), settings.wearer.width_m)
        self.guide, self._attention = Guide(self._lookout, settings.guidance), Attention()
        self._navigator = Navigator(not self._without.priority, not self._without.rotation)
        self._t_s = self._surveyed_m = -math.inf
        self._zero_s = math.nan
        self._epoch = 0
        self._walk: Walk | None = None
        self._sharp: tuple[Picture, Motion, float] | None = None  # with the caller's time
        self._scene: Scene | None = None
        self._unmapped: PosedScene | None = None
        self._surveyed: tuple[Stereo, Pose] | None = None
        self._hazards: tuple[Hazard, ...] = ()
        self._ground: SeenGround | None = None
        self._shown: tuple[Scene, Pose] | tuple[None, None] = None, None
        self._seen: PosedScene | None = None
        self.sighting: PosedScene | None = None
        """The latest scene with its picture, which is what teaching a route needs."""

    @property
    def camera(self) -> Camera:
        """The camera model, with the focal length that head turns have shown."""
        return self._tracker.camera

    @property
    def lens_is_learned(self) -> bool:
        return self._tracker.lens_is_learned

    def step(self, given: Frame) -> Result:
        self._check(given)
        frame = replace(given, t_s=self._own_time_s(given.t_s), mode=self._navigator.mode(given))
        grey = np.asarray(cv2.cvtColor(frame.picture, cv2.COLOR_BGR2GRAY), np.uint8)
        quality = self._monitor.check(grey, frame.t_s)
        motion = self._tracker.track(grey, frame.t_s, frame.gyro_dps, self._schedule.begin(frame))
        walk = self._follow(motion)
        gaze = self._predict_gaze(motion)
        self._lookout.mode, self._lookout.is_dim = frame.mode, quality.is_dim
        self._lookout.looks_down = motion.pose.pitch_deg < -self.camera.vfov_deg / 2
        mention = self._run_jobs(frame, quality, motion, walk)
        problem = self._sight.problem(motion, walk, self._scene, self.camera)
        problem = quality.problem or problem
        self._navigator.step(frame, motion, self._seen)
        guidance = self.guide.cue(walk, problem, mention, self._navigator.goal, frame.acknowledges)
        pose, way_deg = motion.pose, guidance.way_deg
        return Result(
            given.t_s,
            guidance.state,
            replace(guidance.cue, t_s=given.t_s),
            None if way_deg is None else wrap_deg(way_deg - pose.yaw_deg),
            None if way_deg is None else position_of(*pose.place_m(way_deg, 0.0, _AIM_M), self.camera, pose),
            gaze,
            replace(motion, t_s=given.t_s),
            self._shown[0],
            self._shown[1],
            self._hazards,
            self._answer(frame, walk, problem) if frame.asks else None,
            self._navigator.progress(guidance.cue, motion),
            self._ground,
        )

    def _own_time_s(self, t_s: float) -> float:
        """Whole ticks since the first frame, so that the clock's origin can tip no comparison of times."""
        self._zero_s = t_s if math.isnan(self._zero_s) else self._zero_s
        ticks = math.floor((t_s - self._zero_s) * _TICKS_PER_S + _TICK_PHASE)
        return max(ticks / _TICKS_PER_S, self._walk.t_s + 0.5 / _TICKS_PER_S if self._walk else 0.0)

    def _run_jobs(self, frame: Frame, quality: PictureQuality, motion: Motion, walk: Walk) -> Call | None:
        """This frame's share of the work at the scene rate. Returns anything that is worth a mention."""
        can_see = quality.problem is None  # a useless picture is no evidence that a hazard has gone
        if self._blur_gate.admit(quality.sharpness, frame.t_s) and can_see:
            self._sharp = frame.picture.copy(), motion, self._t_s  # the caller may reuse its buffer
        mention = None
        for job in self._schedule.jobs(motion, self._tracker.had_to_search):
            if can_see and job is Job.SCENE:
                self._read_scene(*(self._sharp or (frame.picture.copy(), motion, self._t_s)))
            elif job is Job.SURVEY:
                self._map_scene(walk, frame.scene_interval_s)
                self._surveyed = self._survey(motion, walk) if can_see else None
            elif job is Job.PLAN:
                mention = self._plan(walk, frame) or mention
        return mention

    def _answer(self, frame: Frame, walk: Walk, problem: Reason | None) -> str:
        self._map_scene(walk, frame.scene_interval_s)
        is_fresh = self._seen is not None and walk.t_s - self._seen.scene.t_s < _FRESH_S
        return answer(self._lookout, walk.pose, is_fresh, problem in (None, *DOUBTS))

    def _follow(self, motion: Motion) -> Walk:
        walk = self._walk = (self._walk or Walk(motion.t_s, motion.pose, motion.pose.yaw_deg)).after(motion)
        if motion.epoch != self._epoch:
            self._epoch = motion.epoch
            self._sharp = self._unmapped = self._surveyed = None
            self._memory.blur()
        return walk

    def _read_scene(self, picture: Picture, motion: Motion, given_s: float) -> None:
        kept = self._priority_refresh.reusable(self._scene, motion)
        scene = self._scene = read_still(self._model, picture, motion.t_s, kept, self.camera)
        is_readable = scene.problem is not Reason.BAD_FEATURES
        pose = self._tracker.see(scene, motion.pose) if is_readable else motion.pose
        self._sharp, self._shown = None, (shown := replace(scene, t_s=given_s), pose)
        if is_readable:
            self._seen = self._unmapped = PosedScene(picture, scene, self.camera, pose)
            self.sighting = replace(self._seen, scene=shown)

    def _map_scene(self, walk: Walk, interval_s: float) -> None:
        if (view := self._unmapped) is None:
            return
        self._lookout.view, self._unmapped = view, None
        self._memory.follow(walk.pose)
        for evidence in read_appearance(view, self._memory, interval_s):
            self._memory.add(evidence)
        if not self._without.priority:
            self._attention.interest.view = view
        if not self._without.difficulty:
            self._attention.terrain.see(view, walk)

    def _survey(self, motion: Motion, walk: Walk) -> tuple[Stereo, Pose] | None:
        stereo = self._tracker.survey()
        if stereo is not None and stereo.is_screened():
            self._sight.screened_s = walk.t_s
        is_new = walk.is_walking and walk.walked_m - self._surveyed_m >= _NEW_VIEW_M
        if stereo is None or not (motion.ground_measured and is_new) or self._without.parallax:
            return None
        self._surveyed_m, pose = walk.walked_m, self._tracker.pose()
        if stereo.has_plane:  # with a guessed scale, a whole floor may seem sunken
            self._memory.add(read_levels(stereo, pose, self.camera, self._memory))
        return stereo, pose

    def _plan(self, walk: Walk, frame: Frame) -> Call | None:
        if self._surveyed is not None:
            for evidence in read_edges(*self._surveyed, walk.bearing_deg, self.camera, self._memory):
                self._memory.add(evidence)
        self.guide.look(walk, self._navigator.goal, self._attention.terrain.foothold_worth_m)
        self._hazards, self._ground = hazards_of(self._memory, walk.pose), self._lookout.seen_ground()
        return self._attention.mention(walk, self.guide, self._hazards, frame.talk)

    def _predict_gaze(self, motion: Motion) -> tuple[float, float] | None:
        if self._without.gaze:
            return None
        priority = self._scene.priority if self._scene and not self._without.priority else None
        now, then = motion.pose, self._shown[1] or motion.pose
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
