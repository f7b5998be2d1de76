"""A training picture and its targets, as a camera with another lens, shape, pitch and roll would see them.

A narrow photo has no room in it for a wide lens to turn. So the scene is also stretched, in depth, width and
height. That keeps uprights upright and the ground level, and so the true down direction is still known.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from footwise.camera import Camera
from footwise.motion.geometry import Floats
from footwise.pose import Pose
from footwise.records import SceneKind
from footwise.vision.network import INPUT_PX, OUTPUT_CELLS, UP_CELLS
from footwise_tools.training.network.student import FEATURE_CHANNELS
from footwise_tools.training.network.targets import TrainingTarget
from footwise_tools.training.network.things import Image

_ASPECTS, _ASPECT_ODDS = (16 / 9, 4 / 3, 1, 3 / 4, 9 / 16), (0.42, 0.3, 0.06, 0.14, 0.08)
_ANY_PITCH, _PITCHES_DEG = 0.25, (-52, 18)  # of views; the others point much as their photo does
_LEANING, _MOST_LEAN_DEG = 0.24, 36
_TURNED_OVER = 0.05  # on its side or upside down
_CLOSE_UPS = 0.08  # most then hold only a wall, a car or a person
_LEAST_AREA_PX, _LEAST_CLOSE_AREA_PX = 14_000, 4_000  # of the photo; less is a blur
_TRIES = 256
_OVERSAMPLED_PX = (320, 200)  # about the working size, from which the aid scales its pictures too
_CORNERS = np.array([(-1, 1, 1, -1), (-1, -1, 1, 1), (1, 1, 1, 1)], np.float64)


@dataclass(slots=True)
class AugmentedView:
    """Each map has the size at which the student takes it or gives it, and its channels last."""

    picture: Image  # BGR, 0 to 1
    kinds: Image
    features: Image  # zero where there are none
    drawn: Image  # the share of each cell that a drawn thing covers
    camera: Camera
    pose: Pose
    knows_pitch: bool


def random_view(target: TrainingTarget, rng: Generator) -> AugmentedView:
    aspect = rng.choice(_ASPECTS, p=_ASPECT_ODDS)
    half_side = math.tan(math.radians(rng.triangular(25, 33, 55)))
    halves = half_side * min(aspect, 1), half_side / max(aspect, 1)
    (width_px, height_px), (fx, fy) = INPUT_PX, np.divide(INPUT_PX, halves) / 2
    camera = Camera(width_px, height_px, fx, fy, (width_px - 1) / 2, (height_px - 1) / 2)
    roll_deg = rng.uniform(-1, 1) * _MOST_LEAN_DEG if rng.random() < _LEANING else rng.normal(0, 3)
    if rng.random() < _TURNED_OVER:
        roll_deg += rng.choice([90, 180, 180, 270])
    pose, to_source = _fitted(target, halves, roll_deg, rng)

    def seen(layer: np.typing.NDArray[np.generic], size: tuple[int, int]) -> Image:
        source = target.camera.resized(*layer.shape[1::-1])
        warp = source.matrix() @ to_source @ camera.resized(*size).inverse_matrix()
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(layer, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)  # type: ignore

    features = np.zeros((*UP_CELLS[::-1], FEATURE_CHANNELS), np.float32)
    if target.features is not None:
        features = seen(target.features * np.float32(1 / 127), UP_CELLS)
    picture = cv2.resize(seen(target.picture, _OVERSAMPLED_PX), INPUT_PX) * np.float32(1 / 255)
    kinds = seen(target.kinds, OUTPUT_CELLS) * np.float32(1 / 255)
    drawn = np.zeros_like(kinds[..., SceneKind.OTHER])
    return AugmentedView(picture, kinds, features, drawn, camera, pose, target.knows_pitch)


def _fitted(
    target: TrainingTarget, halves: tuple[float, float], roll_deg: float, rng: Generator
) -> tuple[Pose, Floats]:
    """Of many random views, the one that stays in the photo and is nearest a wanted pitch and size.

    Returns its pose, and the matrix from its rays to the photo's.
    """
    source, taken = target.camera, Pose.hanging(target.down)
    wanted_deg = (
        rng.uniform(*_PITCHES_DEG) if rng.random() < _ANY_PITCH else taken.pitch_deg + rng.normal(-7, 7)
    )
    zoom, least_px = 1 + 1.2 * rng.random() ** 2, _LEAST_AREA_PX
    if rng.random() < _CLOSE_UPS:
        zoom, least_px, wanted_deg = rng.uniform(2.5, 6), _LEAST_CLOSE_AREA_PX, rng.uniform(-15, 25)
    wanted_share = min(max(zoom**-2, least_px / (source.width_px * source.height_px)), 1)

    pitches = np.radians(wanted_deg + (taken.pitch_deg - wanted_deg) * rng.random(_TRIES) ** 3)
    pitches += rng.normal(0, 0.03, _TRIES)
    scales = np.exp(rng.uniform(-1.3, 0.4, _TRIES)) * math.sqrt(wanted_share)
    shifts = rng.uniform(-0.5, 0.5, _TRIES) * rng.random(_TRIES) * source.width_px / source.fx_px
    # A tall view of a wide photo would be a narrow strip of it, so its things may be somewhat thinner.
    widths = np.exp(rng.uniform(-0.25, 0.25) + rng.random() * 0.3 * (halves[0] < halves[1]))
    widths *= rng.choice([-1, 1])
    stretches, turns = np.zeros((2, _TRIES, 3, 3))
    stretches[:, 0, 0], stretches[:, 1, 1] = widths * scales, scales
    stretches[:, 0, 2], stretches[:, 2, 2] = shifts, 1
    turns[:, 0, 0], turns[:, 1, 2], turns[:, 2, 1] = 1, -np.sin(pitches), np.sin(pitches)
    turns[:, 1, 1] = turns[:, 2, 2] = np.cos(pitches)
    rolled = Pose(0, 0, 0, 0, 0, roll_deg).camera_to_world()
    to_source = taken.camera_to_world().T @ stretches @ turns @ rolled

    corners = to_source @ (_CORNERS * np.array([*halves, 1])[:, None])
    x, y = (corners[:, :2] / np.maximum(corners[:, 2:], 1e-3)).transpose(1, 0, 2)
    x, y = x * source.fx_px / source.width_px, y * source.fy_px / source.height_px
    outside = np.maximum(np.maximum(np.abs(x), np.abs(y)).max(axis=1) - 0.51, 0)
    shares = np.abs((x[:, 2] - x[:, 0]) * (y[:, 3] - y[:, 1]) - (x[:, 3] - x[:, 1]) * (y[:, 2] - y[:, 0])) / 2
    costs = ((np.degrees(pitches) - wanted_deg) / 7) ** 2 + (np.log(shares / wanted_share + 1e-9) / 0.5) ** 2
    best = int((costs + 300 * outside).argmin())
    return Pose(0, 0, rng.uniform(1.2, 1.9), 0, math.degrees(pitches[best]), roll_deg), to_source[best]
