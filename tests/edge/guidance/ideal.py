"""A made-up street, seen by a noisy scene network from a known pose. It drives the real map and guide."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.attention.mentions import Attention
from footwise.camera import Camera
from footwise.cues import CueKind, Mode
from footwise.guidance.decision import Phase
from footwise.guidance.guide import Guide
from footwise.mapping.grid import Evidence, stamped
from footwise.mapping.mapper import Mapper
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.records import Motion, Scene, SceneClass
from footwise.settings import Settings
from footwise.vision.older import kinds_of

CAMERA = Camera.from_hfov(368, 208, 66)
SPEED_MPS = 1.2
GO = (CueKind.NONE, CueKind.CLEAR)
_SHAPE = (40, 64)
_PLANE = CAMERA.resized(*_SHAPE[::-1]).to_plane(np.indices(_SHAPE)[::-1].reshape(2, -1).T)
_RAYS = np.vstack([_PLANE.T, np.ones(len(_PLANE))])


@dataclass
class Thing:
    """An upright face across the world's z."""

    x_m: float
    z_m: float
    width_m: float = 0.2
    height_m: float = 2.5
    kind: SceneClass = SceneClass.OTHER
    z_mps: float = 0.0


def open_ground(x_m, z_m):
    return np.full(x_m.shape, SceneClass.FOOTWAY)


def pavement(half_width_m, beside=SceneClass.ROAD):
    return lambda x_m, z_m: np.where(np.abs(x_m) < half_width_m, SceneClass.FOOTWAY, beside)


def ending_at(end_m, beyond):
    return lambda x_m, z_m: np.where(z_m < end_m, SceneClass.FOOTWAY, beyond)


def classes_seen(ground, things, pose, t_s, rng):
    right, down, ahead = pose.camera_to_world() @ _RAYS
    reach = np.where(down > 1e-3, pose.height_m / np.maximum(down, 1e-3), 1e6)
    labels = np.where(
        down > 1e-3, ground(pose.x_m + right * reach, pose.z_m + ahead * reach), SceneClass.OTHER
    )
    for thing in things:
        to_face = (thing.z_m + thing.z_mps * t_s - pose.z_m) / ahead
        on_it = (
            (to_face > 0)
            & (to_face < reach)
            & (np.abs(pose.x_m + right * to_face - thing.x_m) < thing.width_m / 2)
            & (pose.height_m - down * to_face < thing.height_m)
        )
        labels, reach = np.where(on_it, thing.kind, labels), np.where(on_it, to_face, reach)
    logits = 4.0 * np.eye(len(SceneClass))[labels].T.reshape(-1, *_SHAPE)
    logits += [3 * cv2.GaussianBlur(rng.normal(size=_SHAPE), (0, 0), 1.2) for _ in SceneClass]
    return (np.exp(logits) / np.exp(logits).sum(axis=0)).astype(np.float32)


class Stroll:
    """A walker at ten frames a second. Each attribute may be changed between calls to `go`."""

    def __init__(self, ground=open_ground, things=(), seed=0, mode=Mode.WALK, pitch_deg=-15.0, roll_deg=0.0):
        self.ground, self.things, self.mode = ground, list(things), mode
        self.pitch_deg, self.roll_deg = pitch_deg, roll_deg
        self.x_m = self.z_m = self.t_s = self.bearing_deg = self.head_deg = 0.0
        self.problem, self.is_dim, self.spoil = None, False, lambda classes: classes
        self.goal = None
        self.mapper, self.guide, self.attention = Mapper(), Guide(Settings()), Attention(0.3)
        self._rng = np.random.default_rng(seed)
        self.walk = Walk(0.0, Pose(0, 0, 1.6, 0, pitch_deg), 0.0)
        self.mapper.map.follow(0.0, self.walk.pose, 0.0)

    def mark(self, mark, xs_m, z_m):
        """A sure mark, as parallax would leave."""
        places_m = np.array([(x_m, z_m + dz_m) for x_m in xs_m for dz_m in (0, 0.1, 0.2)]).T
        cells = self.mapper.map.cells_of(Pose(0, 0, 0, 0, 0), 0.0, places_m)
        self.mapper.map.add(Evidence({mark: stamped(cells, 4.0)}))

    def go(self, seconds, speed_mps=SPEED_MPS, heeds=False):
        """Each frame's guidance. One who `heeds` turns part of the way towards each steer."""
        given = []
        for _ in range(round(seconds * 10)):
            self.t_s += 0.1
            self.x_m += 0.1 * speed_mps * math.sin(math.radians(self.bearing_deg))
            self.z_m += 0.1 * speed_mps * math.cos(math.radians(self.bearing_deg))
            given.append(self._consult(speed_mps))
            if heeds and given[-1].cue.kind is CueKind.STEER:
                self.bearing_deg += 0.2 * (given[-1].cue.direction_deg + self.head_deg)
        return given

    def _consult(self, speed_mps):
        t_s, mapper, guide = self.t_s, self.mapper, self.guide
        pose = Pose(self.x_m, self.z_m, 1.6, self.bearing_deg + self.head_deg, self.pitch_deg, self.roll_deg)
        motion = Motion(t_s, pose, 0, 0.0, 0.0, 0.0, -self.head_deg if speed_mps else None, speed_mps, True)
        walk = self.walk = self.walk.after(motion, guide.phase is Phase.STOPPED)
        mapper.map.follow(t_s, pose, walk.bearing_deg)
        if self.problem is None:
            classes = self.spoil(classes_seen(self.ground, self.things, pose, t_s, self._rng))
            blank = np.zeros(_SHAPE, np.float32)
            scene = Scene(t_s, blank, blank, blank, blank, None, classes, kinds_of(classes))
            mapper.see(scene, pose, CAMERA, walk, 0.12)
        self.attention.interest.note_gaze(t_s, pose.yaw_deg)
        guide.plan(mapper, walk, self.mode, goal=self.goal)
        mention = self.attention.mention(walk, self.mode, guide, mapper, mapper.map.hazards(t_s, pose))
        return guide.cue(walk, self.mode, self.problem, self.is_dim, mention, self.goal)


def kinds(given):
    return {guidance.cue.kind for guidance in given}


def sounded(given, kind):
    """The first frame of each cue of this kind."""
    return list({g.cue.serial: g.cue for g in reversed(given) if g.cue.kind is kind}.values())[::-1]
