"""A few drawn seconds of walking, to time the core on this board and to try a model before it is installed.

The core does less for someone standing still, so the camera on a desk would flatter the board.
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.core import Core
from footwise.cues import State
from footwise.errors import ModelError
from footwise.pose import Pose
from footwise.records import Frame, Picture
from footwise.settings import Settings
from footwise.vision.model import Model

_DURATION_S, _WARM_UP_S = 4.0, 1.0
_SPEED_MPS, _STEPS_HZ = 1.2, 1.8
_TILE_M, _TILE_PX, _PATH_WIDTH_M = 16.0, 1024, 2.0
_PATH_BGR, _GRASS_BGR, _SKY_BGR = (150, 150, 155), (45, 110, 65), (225, 205, 185)
_FARTHEST_M = 25.0
_SPARE_SHARE = 0.3  # of a core, left for capture and for frames slower than the mean


@dataclass(frozen=True, slots=True)
class TrialTiming:
    frame_s: float  # the mean time in the core
    busy_share: float  # of one core, at the settings' rates
    states: frozenset[State]

    @property
    def held_fps(self) -> float:
        """With the scene pass on the same share of frames."""
        return (1 - _SPARE_SHARE) / self.frame_s

    @property
    def keeps_up(self) -> bool:
        return self.busy_share <= 1 - _SPARE_SHARE


def trial_walk(model: Model, settings: Settings) -> TrialTiming:
    camera = Camera.from_hfov(320, 240, 65)
    core, states, spent_s = Core(camera, settings, model), set(), []
    for frame in _frames(camera, settings):
        start_s = time.process_time()
        states.add(core.step(frame).state)
        if frame.t_s >= _WARM_UP_S:
            spent_s.append(time.process_time() - start_s)
    frame_s = sum(spent_s) / len(spent_s)
    return TrialTiming(frame_s, frame_s * settings.camera.fps, frozenset(states))


def check_model(model: Model, settings: Settings) -> None:
    """Raises unless the whole core runs with this model, and fast enough. It says nothing of accuracy."""
    trial = trial_walk(model, settings)
    if State.FAULT in trial.states:
        raise ModelError(f"The model {model.name} failed on a trial walk; train it again.")
    if trial.busy_share > 1:
        raise ModelError(
            f"With the model {model.name} this board holds {trial.held_fps:.0f} frames a second; "
            "lower camera.fps and device.scene_rate_hz, or use a lighter model."
        )


def _frames(camera: Camera, settings: Settings) -> Iterator[Frame]:
    tile, wearer, fps = _ground_tile(), settings.wearer, settings.camera.fps
    rows, columns = np.indices((camera.height_px, camera.width_px))
    plane = camera.to_plane(np.column_stack([columns.ravel(), rows.ravel()]))
    rays = np.column_stack([plane, np.ones(len(plane))]).reshape(*rows.shape, 3).astype(np.float32)
    for t_s in np.arange(0, _DURATION_S, 1 / fps).tolist():
        sway = math.sin(math.pi * _STEPS_HZ * t_s)
        height_m = wearer.camera_height_m + 0.03 * sway**2
        pose = Pose(0.03 * sway, _SPEED_MPS * t_s, height_m, 2 * sway, wearer.camera_pitch_deg + sway**2)
        right, down, ahead = cv2.split(cv2.transform(rays, pose.camera_to_world()))
        reach = height_m / np.maximum(down, height_m / _FARTHEST_M)
        x_px = ((pose.x_m + right * reach) / _TILE_M + 0.5) * _TILE_PX
        y_px = (pose.z_m + ahead * reach) / _TILE_M * _TILE_PX
        picture = np.asarray(cv2.remap(tile, x_px, y_px, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP), np.uint8)
        picture[down <= height_m / _FARTHEST_M] = _SKY_BGR
        yield Frame(picture, t_s, scene_interval_s=1 / settings.device.scene_rate_hz)


def _ground_tile() -> Picture:
    """A grey path between grass, with grain at several scales to track."""
    noise = np.random.default_rng(0)
    octaves = (noise.standard_normal((side, side), np.float32) for side in (64, 160, 400))
    grain = np.sum([cv2.resize(octave, (_TILE_PX, _TILE_PX)) for octave in octaves], axis=0)
    on_path = abs(np.linspace(-_TILE_M / 2, _TILE_M / 2, _TILE_PX)) < _PATH_WIDTH_M / 2
    colours = np.where(on_path[:, None], _PATH_BGR, _GRASS_BGR).astype(np.float32)
    shade = 1 + grain * np.where(on_path, 0.06, 0.18).astype(np.float32)
    return np.asarray((shade[..., None] * colours).clip(0, 255), np.uint8)
