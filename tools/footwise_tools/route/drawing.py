"""Props drawn onto a route's own ground, since its film may show none."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.projection import visible_ground_m
from footwise.records import Picture, SceneClass
from footwise.vision.network import OUTPUT_CELLS
from footwise_tools.route.labelling import LabelledPicture
from footwise_tools.walks.props import PROPS, paint

PROP_NAMES = {"pole": "poles", "box": "boxes", "stairwell": "stairwells"}
_TAUGHT_PROPS = ("box", "stairwell")  # every random view may already get a pole
_BEYOND_M = (0.3, 2.5)  # the nearest ground in view
_ASIDE_M, _FARTHEST_M = 0.3, 10.0
_SHOWS_THROUGH = 64  # of 255
_NOT_GROUND = np.eye(len(SceneClass), dtype=np.float32)[SceneClass.OTHER, :, None, None]


def with_prop(one: LabelledPicture, kind: str, rng: np.random.Generator) -> tuple[Picture, NDArray[np.bool_]]:
    """The picture with a prop just ahead, and the cells that it hides."""
    camera, pose = one.moment.camera, replace(one.moment.pose, yaw_deg=0.0)
    ahead_m = min(visible_ground_m(camera, pose)[0], _FARTHEST_M) + rng.uniform(*_BEYOND_M)
    position_m = np.array([rng.uniform(-_ASIDE_M, _ASIDE_M), -pose.height_m, -ahead_m])
    prop, stripes = PROPS[kind](rng, pose.height_m), np.zeros_like(one.picture)
    stripes[::2] = 255
    # A prop is lit by the mean colour, so on opposite stripes it is the only part that looks the same.
    drawn, *striped = (
        paint(canvas, prop, camera, pose.camera_to_world(), position_m)
        for canvas in (one.picture, stripes, ~stripes)
    )
    showing = cv2.resize(cv2.absdiff(*striped)[..., 0], OUTPUT_CELLS, interpolation=cv2.INTER_AREA)
    return drawn, np.asarray(showing < _SHOWS_THROUGH)


def with_props(pictures: Sequence[LabelledPicture], seed: int) -> list[LabelledPicture]:
    """Copies with a prop in each. Without them, a route teaches that whatever lies on its floor is floor."""
    rng, copies = np.random.default_rng(seed), []
    for one, kind in zip(pictures, cycle(_TAUGHT_PROPS)):
        picture, hidden = with_prop(one, kind, rng)
        classes = np.where(hidden, _NOT_GROUND, one.classes)
        copies.append(LabelledPicture(one.moment, picture, classes, one.trodden & ~hidden))
    return copies
