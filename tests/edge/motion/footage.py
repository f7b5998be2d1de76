"""Pictures with known motion, and a way to run the tracker over them."""

import math
from functools import cache
from itertools import islice

import cv2
import numpy as np

from footwise import Core, Frame, load_model
from footwise.camera import Camera
from footwise.motion.geometry import points_of, rays_of, rotation_about
from footwise.motion.tracker import MotionTracker
from footwise.settings.walking import WearerSettings
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer

CAMERA = CAMERAS[66]


def texture(seed, shape):
    rng = np.random.default_rng(seed)
    layers = [cv2.GaussianBlur(rng.normal(size=shape), (0, 0), sigma) * sigma for sigma in (2, 5, 12)]
    return np.clip(128 + 70 * sum(layers), 1, 255).astype(np.uint8)


PANORAMA = texture(0, (700, 1400))


def turned(camera, yaw_deg, pitch_deg=0.0):
    """The panorama after a turn about one fixed axis."""
    pixels = np.mgrid[: camera.height_px, : camera.width_px][::-1].reshape(2, -1).T.astype(np.float32)
    x, y, z = rotation_about(np.radians([pitch_deg, yaw_deg, 0.0])) @ rays_of(points_of(camera, pixels))
    maps = np.float32([700 + 350 * np.arctan2(x, z), 350 + 350 * np.arctan2(y, np.hypot(x, z))])
    return cv2.remap(PANORAMA, *maps.reshape(2, camera.height_px, -1), cv2.INTER_LINEAR)


def with_figure(picture, right_m, ahead_m, camera: Camera = CAMERA, pitch_deg=-15.0):
    """Pastes a patterned figure, 0.5 m by 1.7 m, that stands on the ground."""
    feet = [(right_m + x, 1.6 - up, ahead_m) for x, up in ((-0.25, 1.7), (0.25, 1.7), (0.25, 0), (-0.25, 0))]
    seen = feet @ rotation_about(np.array([math.radians(pitch_deg), 0, 0])) @ camera.matrix().T
    outline = np.float32([(0, 0), (80, 0), (80, 272), (0, 272)])
    warp = cv2.getPerspectiveTransform(outline, np.float32(seen[:, :2] / seen[:, 2:]))
    size, figure = picture.shape[::-1], texture(1, (272, 80))
    return cv2.warpPerspective(figure, warp, size, dst=picture.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def walk(course, start_m, end_m, fps=15, camera=CAMERA, readout_s=0.0, **manner):
    """Times, true poses and pictures."""
    renderer, frames = (
        Renderer(course, camera, readout_s),
        int((end_m - start_m) / course.plan.pace_mps * fps),
    )
    return [
        (t_s, pose, renderer.render(pose, t_s))
        for t_s, pose in islice(open_loop(course, fps, start_m, **manner), frames)
    ]


def track(timed_pictures, camera=CAMERA, gyro_dps=None, **wearer):
    """The tracker, and each frame's motion, surveying ten times a second as the core does."""
    tracker, due_s, motions = MotionTracker(camera, WearerSettings(**wearer)), 0.0, []
    for t_s, *_, picture in timed_pictures:
        grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        motions.append(tracker.track(grey, t_s, gyro_dps))
        if t_s >= due_s - 1e-6:
            tracker.survey()
            due_s = max(due_s + 0.1, t_s)
    return tracker, motions


def run(*args, **kwargs):
    return track(*args, **kwargs)[1]


def guided(timed_pictures, camera=CAMERA, **options):
    """The whole core's result for each frame."""
    core = Core(camera, model=_model(), **options)
    return [core.step(Frame(picture, t_s)) for t_s, *_, picture in timed_pictures]


_model = cache(load_model)
