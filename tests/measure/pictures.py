"""What the fake camera shows during a measurement: twice the working size, as from a Pi's camera."""

from itertools import islice

import cv2

from footwise.capture.sources import open_source
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import Head
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.rig.wearable import rendered_walk

FRAMES = 450


def walking(video=None):
    if video is None:
        return map(_doubled, rendered_walk(FRAMES, "obstacles"))
    with open_source(video) as source:
        return [_doubled(frame.picture) for frame in islice(source, FRAMES)]


def standing():
    """With the tremor and the listening turns of the simulated head."""
    course = Course("obstacles", seed=0)
    renderer, head = Renderer(course, CAMERAS[66]), Head(course.rng("head"))
    times_s = [index / 30 for index in range(FRAMES // 2)]
    there = [renderer.render(head.pose(t_s, 0, 0, 0, 0, 0), t_s) for t_s in times_s]
    return map(_doubled, there + there[-2:0:-1])  # and back, so that the loop has no cut


def _doubled(picture):
    return cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
