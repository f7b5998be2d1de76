"""The main witness: what the scene network sees, laid on the ground.

It works standing still, on plain poles and on the first frame. What a thing hides is not visible.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.mapping.memory import CELLS, Evidence, Grid, GroundMemory, Layer
from footwise.pose import Pose
from footwise.projection import affine_grid, undistorted
from footwise.records import PosedScene, SceneKind

_KINDS = {
    Layer.FOOTWAY: (SceneKind.FOOTWAY,),
    Layer.ROAD: (SceneKind.ROAD,),
    Layer.SOFT: (SceneKind.SOFT_GROUND,),
    Layer.CROSSING: (SceneKind.CROSSING,),
    Layer.KERB: (SceneKind.KERB,),
    Layer.STAIRS_UP: (SceneKind.STAIRS_UP,),
    Layer.FALL: (SceneKind.STAIRS_DOWN, SceneKind.WATER),
    Layer.FOOT: (SceneKind.VEHICLE, SceneKind.DOOR, SceneKind.WALL, SceneKind.SKY, SceneKind.OTHER),
    Layer.PERSON: (SceneKind.PERSON,),
}
_TO_LAYERS = np.array(
    [[kind in _KINDS.get(layer, ()) for kind in SceneKind] for layer in Layer if layer <= Layer.PERSON],
    np.float32,
)
_KNEE, _WAIST = 0.2, 0.65  # of the camera's height
_FORGETS_S = 0.35  # shorter follows a change sooner, and lets one odd picture make a mark
_MOST_GAIN = 0.5  # of one scene, however slow the scene rate
_SHARP_WITHIN_M = 9.0  # further off, a small thing passes for paving, so a look counts for less
_FOOT_ROWS = 3  # of the scene; the rest of a thing only hides the ground
SPREAD = np.ones((5, 5), np.uint8)  # cells over which an edge, or the foot of a thing, may be misplaced
_DRIFT = np.ones((1, 9), np.uint8)  # a mark may be this many columns out, so all must be seen through


def read_appearance(view: PosedScene, memory: GroundMemory, interval_s: float) -> list[Evidence]:
    """The weight of a scene grows with the `interval_s` between scenes."""
    scene, pose, camera = view.scene, view.pose, view.camera
    rows, columns = scene.kinds.shape[1:]
    grid = camera.resized(columns, rows)
    shares = np.tensordot(_TO_LAYERS, scene.kinds, 1)
    if any(camera.distortion):
        shares = np.array([undistorted(layer, grid) for layer in shares])
    standing = shares[Layer.FOOT] + shares[Layer.PERSON]
    beneath = np.vstack([standing[_FOOT_ROWS:], np.zeros((_FOOT_ROWS, columns), np.float32)])
    is_shown = np.clip((1 - np.minimum(standing, beneath)) * 4 - 1, 0, 1)

    (feet, in_view, depth_m), (knees, _, _), (waists, waist_in_view, _) = (
        cells_in_picture(memory, pose, grid, share * pose.height_m) for share in (0, _KNEE, _WAIST)
    )
    gain = min(-math.expm1(-interval_s / _FORGETS_S), _MOST_GAIN)
    weight = gain * np.minimum(_SHARP_WITHIN_M / depth_m, 1) ** 2
    hit = shares.reshape(len(shares), -1).take(feet, axis=1)
    covers = hit[[Layer.FOOT, Layer.PERSON]]
    hit[Layer.LEADS_ON] = np.minimum(hit[Layer.ROAD], shares[Layer.ROAD].take(waists) * waist_in_view)
    hit[Layer.KNEE_HIGH] = np.minimum(hit[Layer.FOOT], shares[Layer.FOOT].take(knees))
    hit[Layer.TALL] = np.minimum(hit[Layer.KNEE_HIGH], shares[Layer.FOOT].take(waists))
    visible = weight * in_view * is_shown.take(feet)
    # People move on, and leave the ground as it was.
    ground, person = hit[: Layer.PERSON], hit[Layer.PERSON :]
    free = np.maximum(1 - ground - person, 0)
    # Ground under the view cannot be seen, but whatever stood tall on it would still reach into the picture.
    seen_through = 1 - np.minimum(cv2.dilate(standing, _DRIFT).take(feet) * 2, 1)
    # Parallax is blind at rest, so its edges go when the thing that they belong to is seen to go.
    going = np.minimum(thing_shares(memory), memory.layers[Layer.CONFIRMED]) * free[Layer.KNEE_HIGH]
    return [
        Evidence(Layer.RAISED, np.zeros_like(person), going, visible),
        Evidence(Layer.FOOTWAY, ground, free, visible),
        Evidence(Layer.PERSON, person, 1 - person, visible),
        Evidence(Layer.TALL, np.zeros_like(covers), seen_through, weight * (waist_in_view & ~in_view)),
        Evidence(Layer.COVERED, covers, 1 - covers, weight * (waist_in_view | in_view)),
    ]


def thing_shares(memory: GroundMemory) -> Grid:
    return np.asarray(cv2.dilate(memory.layers[Layer.KNEE_HIGH], SPREAD), np.float32)


def cells_in_picture(
    memory: GroundMemory, pose: Pose, camera: Camera, height_m: float
) -> tuple[NDArray[np.intp], NDArray[np.bool_], Grid]:
    """For the point this far above each cell: the nearest pixel's flat index, whether it shows, its depth."""
    from_camera = memory.to_world(height_m) - np.outer(pose.position_m(), (0, 0, 1))
    x, y, depth_m = affine_grid(camera.matrix() @ pose.camera_to_world().T @ from_camera, (CELLS, CELLS))
    is_ahead, depth_m = depth_m > 0, np.maximum(depth_m, 0.01)
    x, y = np.rint(x / depth_m), np.rint(y / depth_m)
    column, row = x.clip(0, camera.width_px - 1), y.clip(0, camera.height_px - 1)
    return (row * camera.width_px + column).astype(np.intp), (x == column) & (y == row) & is_ahead, depth_m
