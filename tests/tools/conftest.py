import shutil

import cv2
import numpy as np
import pytest

from footwise_tools.simulator import gait
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS, Renderer


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """Four outlined pictures of a simulated park."""
    folder = tmp_path_factory.mktemp("outlines") / "park"
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    course = Course("straight", 0)
    renderer = Renderer(course, CAMERAS[66])
    for (t_s, pose), at in zip(gait.open_loop(course, fps=1.7, swinging=True), range(4), strict=False):
        cv2.imwrite(str(folder / "images" / f"{at}.jpg"), renderer.render(pose, t_s))
        cv2.imwrite(str(folder / "masks" / f"{at}.png"), renderer.walkable(pose, t_s) * np.uint8(255))
    return folder


@pytest.fixture
def park(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "park")
