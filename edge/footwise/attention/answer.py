"""The answer to "What is ahead?", for a wearer and for a photo."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from footwise.attention.ahead import Glimpse, look_ahead
from footwise.attention.sentence import Ahead, NearGround, sentence
from footwise.camera import Camera
from footwise.cues import Mode, Reason
from footwise.guidance.corridor import Corridor
from footwise.motion.ground import down_from_horizon
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.records import Hazard, Picture, Scene
from footwise.settings.walking import WearerSettings
from footwise.vision.quality import PictureMonitor

_MOTION_PROBLEMS = (Reason.STARTING, Reason.NO_MOTION, Reason.LOOKING_AWAY)
"""These leave the picture itself readable, as it must be for someone standing still."""
_VIEW_PROBLEMS = (Reason.TILTED, Reason.COVERED)
"""Stairs, or someone just ahead, can cause these. A fresh scene then still shows what stands there."""
_FRESH_S = 0.75


def answer(
    glimpse: Glimpse | None,
    problem: Reason | None,
    walk: Walk,
    half_width_m: float,
    mode: Mode,
    corridor: Corridor,
    hazards: Sequence[Hazard],
) -> str:
    """`problem` is why the aid is unsure. What the map holds is told even when nothing can be seen."""
    is_fresh = glimpse is not None and walk.t_s - glimpse.scene.t_s < _FRESH_S
    can_see = is_fresh and problem in (None, *_MOTION_PROBLEMS, *_VIEW_PROBLEMS)
    ahead = look_ahead(glimpse if can_see else None, walk.pose, half_width_m, corridor, hazards)
    if can_see and problem in _VIEW_PROBLEMS:
        ahead = Ahead(NearGround.UNSURE, things=ahead.things)
    return sentence(ahead, mode is Mode.CROSSING)


def answer_for_photo(picture: Picture, scene: Scene, camera: Camera, wearer: WearerSettings) -> str:
    """The horizon gives the camera's pitch and roll. Without one, it is taken to point as on the wearable."""
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
    if PictureMonitor(camera).check(grey, scene.t_s).problem is not None:
        return sentence(Ahead(NearGround.UNSEEN))
    pitch_deg, roll_deg = wearer.camera_pitch_deg, 0.0
    if scene.horizon is not None:
        right, down, ahead = down_from_horizon(scene.horizon, camera).tolist()
        pitch_deg, roll_deg = -math.degrees(math.asin(ahead)), math.degrees(math.atan2(right, down))
    pose = Pose(0.0, 0.0, wearer.camera_height_m, 0.0, pitch_deg, roll_deg)
    return sentence(look_ahead(Glimpse(picture, scene, pose, camera), pose, wearer.width_m / 2))
