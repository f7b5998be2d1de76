"""The answer to "What is ahead?", for a wearer and for a photo."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from footwise.attention.ahead import Glimpse, look_ahead
from footwise.attention.sentence import Ahead, NearGround, sentence
from footwise.camera import Camera
from footwise.cues import Mode, Reason
from footwise.guidance.corridor import Corridor
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.records import Hazard, Picture, Scene, Up
from footwise.settings.walking import WearerSettings
from footwise.vision.quality import PictureMonitor

_MOTION_PROBLEMS = (Reason.STARTING, Reason.NO_MOTION, Reason.LOOKING_AWAY)
"""These leave the picture itself readable, as it must be for someone standing still."""
_VIEW_PROBLEMS = (Reason.TILTED, Reason.COVERED)
"""Stairs, or someone just ahead, can cause these. A fresh scene then still shows what stands there."""
_FRESH_S = 0.75
_GUESSED_SD_DEG, _TURNED_OVER_DEG = 15.0, 60.0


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
    """If the model cannot say which way is up, the camera may point as on the wearable, or may not."""
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
    if PictureMonitor(camera).check(grey, scene.t_s).problem is not None:
        return sentence(Ahead(NearGround.UNSEEN))
    up = scene.up or Up(wearer.camera_pitch_deg, 0.0, _GUESSED_SD_DEG)
    pose = Pose(0.0, 0.0, wearer.camera_height_m, 0.0, up.pitch_deg, up.roll_deg)
    ahead = look_ahead(Glimpse(picture, replace(scene, up=up), pose, camera), pose, wearer.width_m / 2)
    return sentence(Ahead(NearGround.UNSURE) if abs(up.roll_deg) > _TURNED_OVER_DEG else ahead)
