"""Two lenses are compared through the narrower one, since features change with the size of things."""

import math
from dataclasses import replace

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.projection import undistorted
from footwise.records import Picture, PosedScene
from footwise.routes.file import TaughtRoute
from footwise.routes.shape import Floats
from footwise.vision.model import Model
from footwise.vision.network import INPUT_PX
from footwise.vision.scene import read_still

_ZOOM_STEP = 2**0.25  # lenses closer than this share their features, so a relearned lens needs no new ones
_ROUNDS_UP = 0.2  # of a step; a view that is cut too narrow loses more than one that is left too wide
_MUCH_WIDER = 1.3  # short of this, a second pass of the network gains too little


def taught_lens(route: TaughtRoute) -> Camera:
    last = route.views[-1]
    return _lens(*(math.tan(math.radians(fov_deg) / 2) for fov_deg in (last.hfov_deg, last.vfov_deg)))


def common_lens(route: TaughtRoute, camera: Camera) -> Camera:
    """The part of the route's pictures that this camera could see too."""
    taught = _half_spans(taught_lens(route))
    steps = np.maximum(np.floor(np.log(taught / _half_spans(camera)) / math.log(_ZOOM_STEP) + _ROUNDS_UP), 0)
    return _lens(*(taught / _ZOOM_STEP**steps).tolist()) if steps.any() else taught_lens(route)


def is_much_wider(camera: Camera, lens: Camera) -> bool:
    return bool((_half_spans(camera) > _MUCH_WIDER * _half_spans(lens)).any())


def aimed(lens: Camera, camera: Camera, pose: Pose, yaw_deg: float, pitch_deg: float) -> Pose:
    """The pose nearest to these angles at which the narrower lens stays inside the camera's picture."""
    aside_deg = max(camera.hfov_deg - lens.hfov_deg, 0) / 2
    up_deg = max(camera.vfov_deg - lens.vfov_deg, 0) / 2
    return replace(
        pose,
        yaw_deg=pose.yaw_deg + min(max(yaw_deg - pose.yaw_deg, -0.8 * aside_deg), 0.8 * aside_deg),
        pitch_deg=pose.pitch_deg + min(max(pitch_deg - pose.pitch_deg, -up_deg), up_deg),
    )


def seen_through(lens: Camera, aim: Pose, picture: Picture, camera: Camera, pose: Pose) -> Picture:
    warp, size = _warp(lens, aim, camera, pose), (lens.width_px, lens.height_px)
    return np.asarray(cv2.warpPerspective(picture, warp, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def narrowed(seen: PosedScene, lens: Camera, aim: Pose, model: Model) -> PosedScene:
    """Reads a part of the picture again, at the size that it has in the route's views."""
    picture = seen_through(lens, aim, undistorted(seen.picture, seen.camera), seen.camera, seen.pose)
    size = seen.scene.priority.shape[::-1]
    warp = _warp(lens.resized(*size), aim, seen.camera.resized(*size), seen.pose)
    priority = cv2.warpPerspective(seen.scene.priority, warp, size, borderMode=cv2.BORDER_REPLICATE)
    kept = replace(seen.scene, priority=np.asarray(priority, np.float32))
    return PosedScene(picture, read_still(model, picture, kept.t_s, kept), lens, aim)


def _warp(lens: Camera, aim: Pose, camera: Camera, pose: Pose) -> Floats:
    turn = aim.camera_to_world().T @ pose.camera_to_world()
    return np.asarray(lens.matrix() @ turn @ camera.inverse_matrix())


def _half_spans(camera: Camera) -> Floats:
    """The tangents of half the field of view, across and down."""
    return np.array([camera.width_px / camera.fx_px / 2, camera.height_px / camera.fy_px / 2])


def _lens(across: float, down: float) -> Camera:
    width_px, height_px = INPUT_PX
    centre_px = (width_px - 1) / 2, (height_px - 1) / 2
    return Camera(width_px, height_px, width_px / 2 / across, height_px / 2 / down, *centre_px)
