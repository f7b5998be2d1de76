"""A made-up street for the real core. Only its senses are stood in for: the network, the tracker and the
matching of edges. They are told the truth, with noise, so a test can say exactly what there was to see."""

from dataclasses import dataclass
from types import SimpleNamespace
from unittest import mock

import cv2
import numpy as np

from footwise import Camera, Core, Frame
from footwise.cues import CueKind, Mode, Talk
from footwise.mapping import edges
from footwise.motion.keyframes import Labels
from footwise.pose import Pose
from footwise.records import KINDS_OF, Motion, Progress, SceneKind, Up
from footwise.settings import Settings
from footwise.settings.walking import WearerSettings
from footwise.vision.quality import PictureQuality

CAMERA = Camera.from_hfov(368, 208, 66)
SPEED_MPS, HEIGHT_M = 1.2, 1.6
GO = {CueKind.NONE, CueKind.CLEAR}
PIT = len(SceneKind)
"""Ground that looks like nothing in particular, and lies a metre down."""

_SHAPE = (40, 64)
_GRID = CAMERA.resized(*_SHAPE[::-1])
_PLANE = _GRID.to_plane(np.indices(_SHAPE)[::-1].reshape(2, -1).T)
_RAYS = np.vstack([_PLANE.T, np.ones(len(_PLANE))])
_SUNKEN = [SceneKind.STAIRS_DOWN, SceneKind.WATER, PIT]
_TO_CLASSES = np.array([[kind in kinds for kind in SceneKind] for kinds in KINDS_OF.values()], np.float32)
_NOISE = 3 * np.float32(
    [cv2.GaussianBlur(noise, (0, 0), 1.2) for noise in np.random.default_rng(0).normal(size=(200, *_SHAPE))]
)
_CORNERS, _EDGES = 120, 12  # that parallax places in one survey


@dataclass
class Thing:
    """A box, whose near face is at `z_m`."""

    x_m: float
    z_m: float
    width_m: float = 0.2
    height_m: float = 2.5
    kind: SceneKind = SceneKind.OTHER
    z_mps: float = 0.0
    bottom_m: float = 0.0
    depth_m: float = 0.1

    def reach(self, start_m, rays, t_s=0.0):
        """How many of each ray's lengths away it is, or infinity."""
        z_m, half_m = self.z_m + self.z_mps * t_s, self.width_m / 2
        corners_m = (
            (self.x_m - half_m, -self.height_m, z_m),
            (self.x_m + half_m, -self.bottom_m, z_m + self.depth_m),
        )
        slabs = (np.array(corners_m) - start_m)[..., None] / np.where(rays == 0, 1e-9, rays)
        enters, leaves = slabs.min(axis=0).max(axis=0), slabs.max(axis=0).min(axis=0)
        return np.where((enters > 0) & (enters < leaves), enters, np.inf)


def person(x_m, z_m, z_mps=0.0, width_m=0.5):
    return Thing(x_m, z_m, width_m, 1.75, SceneKind.PERSON, z_mps)


def wall(z_m, kind=SceneKind.WALL):
    return Thing(0, z_m, 60, kind=kind)


def sign(z_m, x_m=0.0, width_m=1.0):
    """It hangs at head height."""
    return Thing(x_m, z_m, width_m, 1.85, bottom_m=1.4)


def open_ground(x_m, z_m):
    return np.full(x_m.shape, SceneKind.FOOTWAY)


def pavement(half_width_m, beside=SceneKind.ROAD):
    return lambda x_m, z_m: np.where(np.abs(x_m) < half_width_m, SceneKind.FOOTWAY, beside)


def ending_at(end_m, beyond, before=open_ground):
    return lambda x_m, z_m: np.where(z_m < end_m, before(x_m, z_m), beyond)


def read_as(kind, **shares):
    """A `spoil` by which the network is torn over this kind, and shares it among those that are named."""

    def spoil(kinds):
        whole, kinds[kind] = kinds[kind].copy(), 0
        for name, share in shares.items():
            kinds[SceneKind[name.upper()]] += share * whole
        return kinds

    return spoil


def _cast(ground, things, pose, t_s):
    """For each ray: the kind that it meets, the depth at which it does, and which thing that is, or -1."""
    right, down, ahead = rays = pose.camera_to_world() @ _RAYS
    depth_m = pose.height_m / np.maximum(down, 1e-3)
    labels = np.where(
        down > 1e-3, ground(pose.x_m + right * depth_m, pose.z_m + ahead * depth_m), SceneKind.SKY
    )
    which = np.full(len(down), -1)
    for number, thing in enumerate(things):
        reach_m = thing.reach(pose.position_m(), rays, t_s)
        on_it = reach_m < depth_m
        labels[on_it], depth_m[on_it], which[on_it] = thing.kind, reach_m[on_it], number
    depth_m[np.isin(labels, _SUNKEN)] *= 1 + 1 / pose.height_m
    return np.where(labels == PIT, SceneKind.OTHER, labels), depth_m, which


def kinds_seen(ground, things, pose, t_s, rng):
    labels = _cast(ground, things, pose, t_s)[0].reshape(_SHAPE)
    logits = _NOISE[rng.choice(len(_NOISE), len(SceneKind), replace=False)]
    odds = np.exp(logits + np.float32(5.5) * (labels == np.arange(len(SceneKind))[:, None, None]))
    return odds / odds.sum(axis=0)


def classes_of(kinds):
    return np.tensordot(_TO_CLASSES, kinds, 1)


def classes_seen(ground, things, pose, t_s, rng):
    return classes_of(kinds_seen(ground, things, pose, t_s, rng))


class Stroll:
    """A walker at ten frames a second. Each attribute may be changed between calls to `go`."""

    def __init__(self, ground=open_ground, things=(), seed=0, width_m=0.6, **attributes):
        self.ground, self.things, self.width_m = ground, list(things), width_m
        self.x_m = self.z_m = self.t_s = self.bearing_deg = self.head_deg = self.roll_deg = 0.0
        self.pitch_deg, self.speed_mps = -15.0, 0.0
        self.mode, self.talk, self.goal = Mode.WALK, Talk.NORMAL, None
        self.problem, self.is_dim, self.has_parallax = None, False, True
        self.spoil = lambda kinds: kinds
        self.priority = self.foothold = np.ones((10, 16), np.float32)
        self.picture = np.full((CAMERA.height_px, CAMERA.width_px, 3), 120, np.uint8)
        assert attributes.keys() <= vars(self).keys()
        vars(self).update(attributes)
        self.rng = np.random.default_rng(seed)
        self.restart()

    @property
    def pose(self):
        return Pose(
            self.x_m, self.z_m, HEIGHT_M, self.bearing_deg + self.head_deg, self.pitch_deg, self.roll_deg
        )

    def restart(self):
        senses = self._senses = _Senses(self)
        parts = dict.fromkeys(("MotionTracker", "PictureMonitor", "Navigator"), lambda *_: senses)
        with mock.patch.multiple("footwise.core", **parts):
            self.core = Core(CAMERA, Settings(wearer=WearerSettings(width_m=self.width_m)), senses)

    def lose_track(self, right_m=0.0, ahead_m=0.0):
        """The tracker goes on from a guess that is this far out."""
        self._senses.epoch += 1
        self._senses.lost_s = self.t_s
        self._senses.slip_m += (right_m, ahead_m)

    def go(self, seconds, speed_mps=SPEED_MPS, heeds=False, **presses):
        """Each frame's result. One who `heeds` turns part of the way towards each steer."""
        results, self.speed_mps = [], speed_mps
        with mock.patch.object(edges, "place_edges", self._senses.place_edges):
            for _ in range(round(seconds * 10)):
                self.t_s += 0.1
                self.x_m, self.z_m = self.pose.place_m(self.bearing_deg, 0.0, 0.1 * speed_mps)
                frame = Frame(self.picture, self.t_s, mode=self.mode, talk=self.talk, **presses)
                results.append(self.core.step(frame))
                presses = {}
                if heeds and results[-1].cue.kind is CueKind.STEER:
                    self.bearing_deg += 0.2 * (results[-1].cue.direction_deg + self.head_deg)
        return results

    def to(self, z_m, speed_mps=SPEED_MPS, heeds=False):
        return self.go((z_m - self.z_m) / speed_mps, speed_mps, heeds)

    def stand(self, seconds, **presses):
        return self.go(seconds, 0.0, **presses)

    def ask(self):
        return self.go(0.1, self.speed_mps, asks=True)[0].answer


class _Senses:
    """Stands in for the core's model, tracker, picture monitor and navigator."""

    camera, info, had_to_search = CAMERA, SimpleNamespace(gaze={}), False

    def __init__(self, stroll):
        self._stroll, self.epoch, self.lost_s, self.slip_m = stroll, 0, -np.inf, np.zeros(2)

    def check(self, grey, t_s):
        return PictureQuality(10.0, self._stroll.problem, self._stroll.is_dim)

    def maps(self, *_):
        stroll = self._stroll
        kinds = stroll.spoil(kinds_seen(stroll.ground, stroll.things, stroll.pose, stroll.t_s, stroll.rng))
        maps = {"priority": stroll.priority, "foothold": stroll.foothold, "boundary": stroll.priority}
        up = Up(stroll.pitch_deg, stroll.roll_deg, 2.0)
        return SimpleNamespace(kinds=kinds, classes=classes_of(kinds), up=up, encoded=None, **maps)

    def pose(self):
        true = self._stroll.pose
        x_m, z_m = (self.slip_m + np.array([true.x_m, true.z_m])).tolist()
        return Pose(x_m, z_m, true.height_m, true.yaw_deg, true.pitch_deg, true.roll_deg)

    def track(self, grey, t_s, *_):
        stroll = self._stroll
        if stroll.t_s - self.lost_s < 0.45:
            return Motion(t_s, self.pose(), self.epoch, None, None, None, None, None, False, False)
        heading_deg = -stroll.head_deg if stroll.speed_mps else None
        return Motion(t_s, self.pose(), self.epoch, 0.0, 0.0, 0.0, heading_deg, stroll.speed_mps, True)

    def see(self, scene, pose):
        return pose

    def survey(self):
        stroll = self._stroll
        if not (stroll.has_parallax and stroll.speed_mps):
            return None
        labels, depth_m, which = _cast(stroll.ground, stroll.things, stroll.pose, stroll.t_s)
        corners = stroll.rng.choice(np.flatnonzero(depth_m < 30), _CORNERS) if depth_m.min() < 30 else []
        outline = cv2.morphologyEx(np.float32(which).reshape(_SHAPE), cv2.MORPH_GRADIENT, None).ravel() > 0
        classes = _TO_CLASSES.argmax(axis=0)[labels].reshape(_SHAPE)
        return SimpleNamespace(
            rays=_RAYS[:, corners],
            inverse_depth=stroll.rng.normal(1 / depth_m[corners], 0.005),
            sd=np.full(len(corners), 0.005),
            static=np.ones(len(corners), bool),
            labels=Labels(classes, _GRID.matrix() @ CAMERA.inverse_matrix()),
            edges_m=(_RAYS * depth_m)[:, outline & (which >= 0) & (labels != SceneKind.PERSON)],
            has_plane=True,
            is_screened=lambda: False,
        )

    def place_edges(self, stereo, to_walk, *_):
        right_m, _, ahead_m = placed_m = to_walk @ stereo.edges_m
        in_lane = np.flatnonzero((np.abs(right_m) < 0.3 * ahead_m) & (ahead_m > 1.6) & (ahead_m < 7.5))
        return placed_m[:, self._stroll.rng.permutation(in_lane)[:_EDGES]]

    @property
    def goal(self):
        return self._stroll.goal

    def mode(self, frame):
        return frame.mode

    def step(self, *_):
        pass

    def progress(self, *_):
        return Progress()


def kinds(results):
    return {result.cue.kind for result in results}


def sounded(results, *wanted):
    """The first frame of each cue of these kinds."""
    return list({r.cue.serial: r.cue for r in reversed(results) if r.cue.kind in wanted}.values())[::-1]


def story(results):
    """For the message of a failed test: each change of cue, and how far along z it came."""
    told = [(r.cue.kind.value, r.cue.words or (r.cue.reason and r.cue.reason.value)) for r in results]
    return ", ".join(
        f"{result.motion.pose.z_m:.1f} m {kind}" + (f" ({why})" if why else "")
        for result, (kind, why), last in zip(results, told, [None, *told], strict=False)
        if (kind, why) != last
    )
