import io
from itertools import islice

import pytest

from footwise.vision.model import load_model
from footwise_tools.route.footage import read_takes
from footwise_tools.route.moments import follow
from footwise_tools.simulator import gait
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.tools.walks.street import film


@pytest.fixture(scope="session")
def walk_frames():
    """Twelve seconds along a simulated path."""
    course = Course("straight", 0)
    renderer = Renderer(course, CAMERAS[66])
    return [(t_s, renderer.render(pose, t_s)) for t_s, pose in islice(gait.open_loop(course, fps=10), 120)]


@pytest.fixture(scope="session")
def walk_video(walk_frames, tmp_path_factory):
    return film(tmp_path_factory.mktemp("Quillon") / "Zephyrine.mp4", walk_frames)


@pytest.fixture(scope="session")
def moments(walk_video):
    return follow(read_takes([walk_video], None, io.BytesIO()), load_model())
