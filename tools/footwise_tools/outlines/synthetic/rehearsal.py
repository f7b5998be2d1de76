"""Outlined frames of the simulator's development courses. The courses that are reported on are never used."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from footwise.capture.resize import to_size
from footwise.pose import Pose
from footwise.vision.network import INPUT_PX
from footwise_tools.outlines.dataset import Outlined
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import Family, Kind
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from footwise_tools.simulator.world import Ending, Surface

_FRAMES_A_COURSE = 10
_ROUND = {  # how many courses of each kind; those that the network finds hard come more often
    **dict.fromkeys((Kind.STRAIGHT, Kind.BENDS, Kind.FORK, Kind.TACTILE, Kind.CORRIDOR, Kind.COBBLES), 1),
    **dict.fromkeys((Kind.FOLLOW, Kind.STAIRS_DOWN, Kind.STAIRS_UP, Kind.PLATFORM_EDGE, Kind.CROSSING), 1),
    **dict.fromkeys((Kind.DRIVEWAYS, Kind.SQUARE, Kind.OBSTACLES, Kind.DEAD_END), 2),
    **dict.fromkeys((Kind.KERB_DOWN, Kind.FLUSH_KERB), 2),
    Kind.ROADSIDE: 6,
}
_FIRST_SEED = 1000  # lower seeds stay new to the model, for trying out guidance


def simulated_frames(rng: np.random.Generator) -> Iterator[Outlined]:
    """Endless views from the path, of each kind of course in turn."""
    while True:
        for kind in Counter(_ROUND).elements():
            course = Course(kind, _FIRST_SEED + int(rng.integers(10**6)), Family.DEVELOPMENT)
            renderer = Renderer(course, CAMERAS[66 if rng.random() < 0.65 else 102])
            plan = course.plan
            near_end_share = 0.0 if plan.ending is Ending.OPEN else 0.9
            for _ in range(_FRAMES_A_COURSE):
                to_go_m = rng.uniform(1.2, 8 if rng.random() < near_end_share else plan.length_m)
                along_m, across_m = plan.length_m - to_go_m, rng.uniform(-0.48, 0.48) * min(plan.width_m, 6)
                if plan.surface(along_m, across_m) is not Surface.PATH:
                    continue
                yaw_deg = plan.route.bearing_deg(along_m) + rng.normal(0, rng.choice([10, 10, 28]))
                x_m, z_m = plan.route.point_m(along_m, across_m)
                pose = Pose(x_m, z_m, rng.uniform(1.3, 1.8), yaw_deg, rng.normal(-16, 6), rng.normal(0, 2))
                mask = renderer.walkable(pose).astype(np.uint8) * np.uint8(255)
                yield Outlined(to_size(renderer.ideal(pose), *INPUT_PX), to_size(mask, *INPUT_PX))
