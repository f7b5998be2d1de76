"""One rendered walk, for tests and benchmarks that are given no footage."""

from collections.abc import Iterator
from itertools import islice

from footwise.camera import Camera
from footwise.records import Frame
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.kinds import Kind
from footwise_tools.simulator.renderer import Renderer

CAMERA = Camera.from_hfov(320, 240, 62.0)
COURSE = (Kind.BENDS, 977)  # a seed that nothing was tuned on


def rendered_walk(seconds: float, fps: float = 30.0, camera: Camera = CAMERA) -> Iterator[Frame]:
    course = Course(*COURSE)
    renderer = Renderer(course, camera)
    for t_s, pose in islice(open_loop(course, fps), round(seconds * fps)):
        yield Frame(renderer.render(pose, t_s), t_s)
