"""What the fake camera shows during a measurement: twice the working size, as from a Pi's camera."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from footwise.capture.sources import open_source
from footwise.records import Picture
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import Head
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.rig.wearable import rendered_walk

FRAMES = 450


def walking(video: Path | None = None) -> Iterable[Picture]:
    if video is None:
        return map(_doubled, rendered_walk(FRAMES, "obstacles"))
    with open_source(video) as source:
        return [_doubled(frame.picture) for frame in islice(source, FRAMES)]


def standing() -> Iterable[Picture]:
    """With the tremor and the listening turns of the simulated head."""
    course = Course("obstacles", seed=0)
    renderer, head = Renderer(course, CAMERAS[66]), Head(course.rng("head"))
    times_s = [index / 30 for index in range(FRAMES // 2)]
    there = [renderer.render(head.pose(t_s, 0, 0, 0, 0, 0), t_s) for t_s in times_s]
    return map(_doubled, there + there[-2:0:-1])  # and back, so that the loop has no cut


def _doubled(picture: Picture) -> Picture:
    return np.asarray(cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST), np.uint8)
