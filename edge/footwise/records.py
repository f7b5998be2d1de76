"""What flows through the core: Frame -> Motion, Scene, Hazard -> Result.

Angles are right and up positive. Unknown is None, never 0. `footwise.pose` defines the axes.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.cues import Cue, Mode, Reason, State, Talk
from footwise.pose import Pose
from footwise.settings.device import SCENE_RATE_HZ

if TYPE_CHECKING:
    from footwise.routes.landmarks import Landmarks

Picture = NDArray[np.uint8]
Map = NDArray[np.float32]
"""Values from 0 to 1 on a grid that spans the whole picture."""

SCENE_INTERVAL_S = 1 / SCENE_RATE_HZ


class SceneClass(IntEnum):
    """The broad classes that guidance works with. Each joins one or more of SceneKind."""

    FOOTWAY = 0
    ROAD = 1
    STAIRS = 2
    SOFT_GROUND = 3
    PERSON = 4
    OTHER = 5  # whatever is neither ground nor a person


class SceneKind(IntEnum):
    """What the scene network takes a cell of the picture for."""

    FOOTWAY = 0  # or a floor, a square, or a trail of earth or gravel
    ROAD = 1
    CROSSING = 2  # a road's painted stripes
    KERB = 3
    STAIRS_UP = 4
    STAIRS_DOWN = 5
    SOFT_GROUND = 6  # grass, soil, sand, snow and any other ground that is not a path
    PERSON = 7
    VEHICLE = 8
    DOOR = 9
    WALL = 10  # or the front of a building
    WATER = 11
    SKY = 12
    OTHER = 13  # whatever else stands, and ceilings


KINDS_OF = {
    SceneClass.FOOTWAY: (SceneKind.FOOTWAY,),
    SceneClass.ROAD: (SceneKind.ROAD, SceneKind.CROSSING, SceneKind.KERB),
    SceneClass.STAIRS: (SceneKind.STAIRS_UP, SceneKind.STAIRS_DOWN),
    SceneClass.SOFT_GROUND: (SceneKind.SOFT_GROUND,),
    SceneClass.PERSON: (SceneKind.PERSON,),
    SceneClass.OTHER: tuple(kind for kind in SceneKind if kind > SceneKind.PERSON),
}


@dataclass(frozen=True, slots=True)
class Frame:
    """The core's whole input, so that a log of frames replays exactly."""

    picture: Picture  # BGR, at the camera model's working size
    t_s: float  # capture time
    gyro_dps: tuple[float, float, float] | None = None  # yaw, pitch, roll
    mode: Mode = Mode.WALK
    scene_interval_s: float = SCENE_INTERVAL_S
    talk: Talk = Talk.NORMAL
    acknowledges: bool = False  # the wearer has just pressed to quiet a stop
    asks: bool = False  # the wearer has just asked what is ahead
    route: "Landmarks | None" = None  # the one to follow; a pass lasts while it is the same object


@dataclass(frozen=True, slots=True)
class Motion:
    t_s: float
    pose: Pose  # dead-reckoned, and always the best guess: it drifts, but slowly
    epoch: int  # changes when tracking was lost; the pose then goes on from a guess
    yaw_dps: float | None
    pitch_dps: float | None
    roll_dps: float | None
    heading_deg: float | None  # the way the wearer is walking, from the head's axis, step sway removed
    speed_mps: float | None  # 0 is standing still
    ground_measured: bool  # whether pitch and roll come from motion, not from the mounting angle
    tracked: bool = True  # False when the picture could not be followed, even if a gyro gave the rates


@dataclass(frozen=True, slots=True)
class Up:
    """Which way is up in one picture, as the pitch and roll of the camera that took it."""

    pitch_deg: float
    roll_deg: float
    sd_deg: float  # how far out that usually is, in pictures like this one


@dataclass(frozen=True, slots=True)
class Scene:
    t_s: float
    priority: Map
    foothold: Map
    boundary: Map
    path: Map  # 0.5 and over is ground that can be reached from the feet
    problem: Reason | None  # why these maps must not be steered by
    classes: Map  # a map for each SceneClass; in every cell they sum to 1
    kinds: Map  # the same for each SceneKind
    up: Up | None = None  # an older model may give none
    encoded: tuple[NDArray[np.float32], NDArray[np.float32]] | None = None
    """The encoder's maps at 1/8 and 1/16 of the network's input. A format 1 model has none."""


@dataclass(frozen=True, slots=True)
class PosedScene:
    """A scene, with the picture that it was read from and the camera's pose then."""

    picture: Picture
    scene: Scene
    camera: Camera
    pose: Pose


@dataclass(frozen=True, slots=True)
class Hazard:
    """The part of something in memory that is nearest the wearer, as a disc in the world's frame."""

    kind: Reason  # OBSTACLE, PERSON or DROP
    x_m: float
    z_m: float
    radius_m: float


@dataclass(frozen=True, slots=True)
class SeenGround:
    """The ground that guidance holds to have been seen."""

    cells: NDArray[np.bool_]
    to_world: NDArray[np.float64]  # takes a cell's column, row and 1 to the world's x, y and z


@dataclass(frozen=True, slots=True)
class Goal:
    """Where a held line or a taught route leads."""

    bearing_deg: float | None  # in the world; None while it is lost
    is_turning: bool = False


@dataclass(frozen=True, slots=True)
class Announcement:
    """Words about a line or a route, to be spoken once."""

    words: str
    number: int | None = None  # of a route's note or turn, which one pass must never repeat


@dataclass(frozen=True, slots=True)
class Progress:
    """How the wearer is getting on along a line or a route."""

    goal_deg: float | None = None  # the way to the line or along the route, from the camera's axis
    route_s: float | None = None  # the time in the taught film that matches this place
    announcements: tuple[Announcement, ...] = ()
    line_is_over: bool = False  # crossing mode has ended by itself
    has_arrived: bool = False

    @property
    def words(self) -> list[str]:
        return [announcement.words for announcement in self.announcements]


@dataclass(frozen=True, slots=True)
class Result:
    t_s: float
    state: State
    cue: Cue
    steer_deg: float | None  # the way to walk, from the head's axis; None unless guiding
    aim: tuple[float, float] | None  # the spot on the ground steered at, 0 to 1 from the top left
    gaze: tuple[float, float] | None  # 0 to 1 from the top left
    motion: Motion
    scene: Scene | None  # the latest pass: the same object until the next one
    scene_pose: Pose | None  # where the camera was for that pass
    hazards: tuple[Hazard, ...]
    answer: str | None = None  # what is ahead, in words, on a frame that asks
    progress: Progress = Progress()
    ground: SeenGround | None = None
