"""The baseline that the aid must beat: stop when the lane ahead is under half ground."""

import numpy as np

from footwise.camera import Camera
from footwise.cues import Cue, CueKind
from footwise.projection import positions_of
from footwise.records import Result, SceneClass

_AHEAD_S, _USUAL_MPS = 2.2, 1.3
_NEAREST_PART_M = 1.0
_AHEAD_M = np.repeat(np.arange(0.25, 12, 0.25), 5)
_ACROSS = np.resize(np.linspace(-0.5, 0.5, 5), len(_AHEAD_M))  # in widths of the wearer
_GROUND = [SceneClass.FOOTWAY, SceneClass.ROAD, SceneClass.SOFT_GROUND]


def plain_cue(result: Result, camera: Camera, width_m: float) -> Cue:
    """It reads the lane's next 2.2 s, or else its nearest visible part, in the aid's own classes and pose."""
    scene, pose, motion = result.scene, result.scene_pose, result.motion
    if scene is None or pose is None:
        return Cue(CueKind.UNSURE, result.t_s)
    bearing_deg = motion.pose.yaw_deg + (motion.heading_deg or 0.0)
    x_m, z_m = pose.place_m(bearing_deg, _ACROSS * width_m, _AHEAD_M)
    positions = positions_of(np.column_stack([x_m, np.zeros_like(x_m), z_m]), camera, pose)
    in_view = ((positions >= 0) & (positions < 1)).all(axis=1)
    if not in_view.any():
        return Cue(CueKind.UNSURE, result.t_s)  # the camera shows none of the lane
    reach_m = max(_AHEAD_S * (motion.speed_mps or _USUAL_MPS), _AHEAD_M[in_view][0] + _NEAREST_PART_M)
    columns, rows = (positions[in_view & (reach_m >= _AHEAD_M)] * scene.classes.shape[:0:-1]).astype(int).T
    ground = scene.classes[:, rows, columns][_GROUND].sum(axis=0).mean()
    return Cue(CueKind.STOP if ground < 0.5 else CueKind.NONE, result.t_s)
