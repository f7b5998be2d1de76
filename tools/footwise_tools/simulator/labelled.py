"""Frames of development courses with their true classes: all that training takes from the simulator.

Reported courses are never used.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from joblib import Parallel, delayed

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import Picture
from footwise_tools.common.progress import progress
from footwise_tools.simulator.classes import ClassRenderer
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import Family, Kind
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from footwise_tools.simulator.world.plan import Ending, Plan, Surface

_FRAMES_A_COURSE = 8
_ROUND = {  # how many courses of each kind; those that the network finds hard come more often
    **dict.fromkeys((Kind.STRAIGHT, Kind.BENDS, Kind.FORK, Kind.COBBLES, Kind.FOLLOW, Kind.LOOK), 1),
    **dict.fromkeys((Kind.STAIRS_UP, Kind.CROSSING, Kind.DEAD_END, Kind.CORRIDOR, Kind.SQUARE), 2),
    **dict.fromkeys((Kind.KERB_DOWN, Kind.FLUSH_KERB, Kind.TACTILE, Kind.QUEUE), 2),
    **dict.fromkeys((Kind.STAIRS_DOWN, Kind.PLATFORM_EDGE, Kind.DRIVEWAYS), 3),
    **dict.fromkeys((Kind.ROADSIDE, Kind.OBSTACLES), 4),
}
# Buildings fill the view there, as in a close-up of a wall, and the network must still find the ground.
_NEAR_THE_END, _LAST_STRETCH_M = 0.25, 15.0
_AT_THE_FEET = 0.15  # of frames; few real photos point so far down
_FIRST_SEED = 1000  # lower seeds stay new to the model, for trying out guidance


@dataclass(frozen=True, slots=True)
class LabelledFrame:
    picture: Picture
    class_sets: np.typing.NDArray[np.uint16]  # for each pixel, a bit for each SceneKind that it may be
    camera: Camera
    pose: Pose


def labelled_frames(count: int, seed: int) -> list[LabelledFrame]:
    rng, courses = np.random.default_rng(seed), -(-count // _FRAMES_A_COURSE)
    kinds = islice(cycle(rng.permutation([kind.value for kind in Counter(_ROUND).elements()])), courses)
    jobs = [delayed(_views_of)(Kind(kind), _FIRST_SEED + int(rng.integers(10**6))) for kind in kinds]
    views = Parallel(-1 if courses > _FRAMES_A_COURSE else 1, return_as="generator")(jobs)
    frames = [frame for some in progress(views, "Drawing courses", courses) for frame in some]
    return frames[:count]


def _views_of(kind: Kind, seed: int) -> list[LabelledFrame]:
    course, rng = Course(kind, seed, Family.DEVELOPMENT), np.random.default_rng(seed)
    camera, plan = CAMERAS[66 if rng.random() < 0.6 else 102], course.plan
    renderer, truth = Renderer(course, camera), ClassRenderer(course, camera)
    frames: list[LabelledFrame] = []
    while len(frames) < _FRAMES_A_COURSE:
        t_s = rng.uniform(0, 40)
        along_m, across_m = _spot_m(plan, t_s, rng)
        if plan.surface(along_m, across_m) is Surface.PATH:
            yaw_deg = plan.route.bearing_deg(along_m) + rng.normal(0, rng.choice([10, 10, 28]))
            x_m, z_m = plan.route.point_m(along_m, across_m)
            pitch_deg = rng.uniform(-58, -25) if rng.random() < _AT_THE_FEET else rng.normal(-12, 9)
            pose = Pose(x_m, z_m, rng.uniform(1.2, 1.9), yaw_deg, pitch_deg, rng.normal(0, 3))
            frames.append(LabelledFrame(renderer.ideal(pose, t_s), truth.class_sets(pose, t_s), camera, pose))
    return frames


def _spot_m(plan: Plan, t_s: float, rng: np.random.Generator) -> tuple[float, float]:
    """Along and across the route: mostly just short of someone, something, a change of paving or the end."""
    sights_m = [obstacle.along_at_m(t_s) for obstacle in plan.obstacles]
    sights_m += [rng.uniform(*marking_m) for marking_m in plan.markings_m]
    if plan.ending is not Ending.OPEN:
        sights_m.append(plan.length_m)
    along_m = rng.uniform(0, plan.length_m - 1.2)
    if sights_m and rng.random() < 0.7:
        along_m = rng.choice(sights_m) - 0.7 - rng.exponential(2.8)
    if rng.random() < _NEAR_THE_END:
        along_m = plan.length_m - 0.7 - rng.uniform(0, _LAST_STRETCH_M)
    return along_m, rng.uniform(-0.48, 0.48) * min(plan.width_m, 6)
