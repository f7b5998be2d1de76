"""Parallax above the ground, which is the only witness to an overhang. It is blind at rest.

The sharpest edges in the walking lane that level ground does not explain are matched along their epipolar
lines. That needs no corners, so a plain sign or barrier shows too.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.mapping.appearance import SPREAD, cells_in_picture, thing_shares
from footwise.mapping.memory import CELLS, Evidence, Grid, GroundMemory, Layer
from footwise.motion.geometry import Floats
from footwise.motion.keyframes import Stereo
from footwise.pose import Pose
from footwise.records import Picture, SceneClass

_CELL_PX, _MOST_EDGES = 8, 64
LANE = 0.3  # the tangent that is searched, to either side of the walk and above the horizon
_LANE_VIEW = Camera.from_hfov(CELLS, CELLS, 2 * np.degrees(np.arctan(LANE)))
_LEAST_CONTRAST = 5  # grey levels that the ground leaves unexplained
_PATCH_SIDE = 5
_PATCH_PX = 1.5 * (np.indices((_PATCH_SIDE, _PATCH_SIDE), np.float32).reshape(2, -1) - _PATCH_SIDE // 2)
_REACH_M = (1.6, 7.5)  # nearer, edges move too far to match; further, too little
_INVERSE_DEPTHS = np.linspace(0, 0.7, 26, dtype=np.float32)  # 1/m
_MOST_MISFIT = 0.15  # one minus the correlation
_SLIP_PX = 0.4  # the error that the two views' turn and bob may have
_PLACED_SD = 0.25  # of the inverse depth
_HEIGHTS = (0.35, 0.75, 1.2)  # of the camera's: above a kerb or a hill, a cane's reach, and the head
_PLAINLY = 0.75  # a thing; lower stops for fewer poles, and calls more overhangs mere obstacles
_EDGE_HIT, _MISSED_FREE = 0.18, 0.2  # an edge straight ahead barely moves, so one miss proves little


def read_edges(
    stereo: Stereo, pose: Pose, bearing_deg: float, camera: Camera, memory: GroundMemory
) -> Iterator[Evidence]:
    to_walk = Pose(0, 0, 0, pose.yaw_deg - bearing_deg, pose.pitch_deg, pose.roll_deg).camera_to_world()
    right_m, down_m, ahead_m = placed_m = place_edges(stereo, to_walk, pose.height_m, camera)
    cells = memory.cells_of(*pose.place_m(bearing_deg, right_m, ahead_m))
    in_view = [cells_in_picture(memory, pose, camera, share * pose.height_m)[1] for share in (0.5, 1)]
    # No overhang is made of paving, whose pattern can match far too near, of a thing that a cane would
    # find, or where no look could clear it.
    seen_px, is_thing = camera.matrix() @ to_walk.T @ placed_m, thing_shares(memory)[None] > _PLAINLY
    above = stereo.labels.at(seen_px[:2] / seen_px[2] - [[0], [_CELL_PX]])
    bands = np.digitize(1 - down_m / pose.height_m, _HEIGHTS)
    bands[(bands == 2) & ((above < SceneClass.PERSON) | (is_thing | ~in_view[1]).take(cells))] = 1
    hit = np.zeros((2, CELLS, CELLS), np.float32)
    for band, layer in enumerate(hit, 1):
        np.add.at(layer.ravel(), cells[(bands == band) & (cells >= 0)], _EDGE_HIT)
        cv2.boxFilter(layer, -1, SPREAD.shape, layer, normalize=False)
    hit = 1 - np.exp(-hit)
    facing = Pose(pose.x_m, pose.z_m, pose.height_m, bearing_deg, 0)
    _, in_lane, along_m = cells_in_picture(memory, facing, _LANE_VIEW, pose.height_m)
    is_searched = in_lane & (along_m > _REACH_M[0]) & (along_m < _REACH_M[1])
    visible = (is_searched & np.array(in_view)) | (hit > 0)
    yield Evidence(Layer.RAISED, hit, (hit == 0) * np.float32(_MISSED_FREE), visible.astype(np.float32))
    yield Evidence(Layer.CONFIRMED, things := is_thing.astype(np.float32), 1 - things, hit[0])


def place_edges(stereo: Stereo, to_walk: Floats, height_m: float, camera: Camera) -> Floats:
    """Rows of metres right, down and ahead. `to_walk` takes the later camera's axes to those of the walk."""
    to_rays, back = camera.inverse_matrix(), camera.matrix() @ stereo.move.rotation.T
    epipole, plane = back @ stereo.move.shift_m, to_walk[1] @ to_rays / height_m
    as_ground = _as_level_ground(stereo.before, back @ to_rays, epipole, plane)
    pixels = _unexplained_edges(stereo.after, as_ground, to_walk @ to_rays)
    outline = pixels[:, None] + _CELL_PX * np.array([[0, -1, 1, 0], [0, 0, 0, 1]])[..., None]
    pixels = pixels[:, (stereo.labels.at(outline) != SceneClass.PERSON).all(axis=0)]  # people move
    if not pixels.size:
        return np.empty((len(to_walk), 0))
    rays = to_rays[:, :2] @ pixels + to_rays[:, 2:]
    x, y, ratio = ((back @ rays)[..., None] - epipole[:, None, None] * _INVERSE_DEPTHS).astype(np.float32)
    shrink, here = 1 / np.maximum(ratio, 0.1), pixels.astype(np.float32)[..., None]
    x, y, unscaled = x * shrink, y * shrink, np.ones_like(here[0])
    now = _patches(stereo.after, here[0], here[1], unscaled)
    misfits = 1 - np.einsum("nkp,nip->nk", _patches(stereo.before, x, y, shrink), now)
    ground_misfit = 1 - np.einsum("nkp,nip->n", _patches(as_ground, here[0], here[1], unscaled), now)

    best = misfits.min(axis=1)
    belief = np.exp((best[:, None] - misfits) / (best[:, None] / 2 + 0.015))
    belief /= belief.sum(axis=1, keepdims=True)
    inverse_depth = belief @ _INVERSE_DEPTHS
    reach_px = _across_the_edge(now, x[:, -1] - x[:, 0], y[:, -1] - y[:, 0]) / _INVERSE_DEPTHS[-1]
    slip = max(_SLIP_PX, 3 * stereo.stray_px) / (reach_px + 1)
    variance = belief @ _INVERSE_DEPTHS**2 - inverse_depth**2 + slip**2
    rival = np.minimum(ground_misfit, misfits[:, 1 / _REACH_M[1] > _INVERSE_DEPTHS].min(axis=1))
    is_distinct = (best < _MOST_MISFIT) & (rival > 2 * best + _MOST_MISFIT / 2)
    placed = is_distinct & (variance < (_PLACED_SD * inverse_depth) ** 2) & (inverse_depth < 1 / _REACH_M[0])
    return np.asarray(to_walk @ rays[:, placed] / inverse_depth[placed])


def _across_the_edge(patches: Grid, right_px: Grid, down_px: Grid) -> Grid:
    """How much of each movement shows, since an edge that slides along itself looks the same."""
    squares = patches.reshape(-1, _PATCH_SIDE, _PATCH_SIDE)
    slope_x, slope_y = np.diff(squares, axis=1)[:, :, 1:], np.diff(squares, axis=2)[:, 1:]
    along = slope_x * right_px[:, None, None] + slope_y * down_px[:, None, None]
    return np.asarray(np.sqrt((along**2).sum((1, 2)) / ((slope_x**2 + slope_y**2).sum((1, 2)) + 1e-9)))


def _as_level_ground(before: Picture, turn: Floats, epipole: Floats, plane: Floats) -> Picture:
    """The earlier view as it would look now, were it all level ground under a distant sky."""
    (height, width), flags = before.shape, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    picture = cv2.warpPerspective(before, turn - np.outer(epipole, plane), (width, height), flags=flags)
    horizon = round(-(plane[0] * width / 2 + plane[2]) / plane[1]) if plane[1] > 0 else 0
    if (rows := min(horizon, height)) > 0:
        picture[:rows] = cv2.warpPerspective(before, turn, (width, rows), flags=flags)
    return np.asarray(picture, np.uint8)


def _unexplained_edges(after: Picture, as_ground: Picture, to_walk: Floats) -> NDArray[np.intp]:
    """Rows of x and y: the best pixel in each of the best cells, favouring those that are in the way."""
    score = cv2.min(cv2.morphologyEx(after, cv2.MORPH_GRADIENT, None), cv2.absdiff(after, as_ground))  # type: ignore[call-overload]
    score[cv2.erode(as_ground, np.ones((_CELL_PX + 1,) * 2, np.uint8)) == 0] = 0
    rows, columns = (side // _CELL_PX for side in score.shape)
    blocks = score[: rows * _CELL_PX, : columns * _CELL_PX].reshape(rows, _CELL_PX, columns, _CELL_PX)
    cells = blocks.swapaxes(1, 2).reshape(rows * columns, -1)
    index, best = np.arange(len(cells)), cells.argmax(axis=1)
    pixels = (np.array(np.divmod(index, columns)) * _CELL_PX + np.divmod(best, _CELL_PX))[::-1]
    right, down, ahead = to_walk[:, :2] @ pixels + to_walk[:, 2:]
    contrast = cells[index, best].astype(np.float32)
    wanted = np.flatnonzero((np.maximum(np.abs(right), -down) < LANE * ahead) & (contrast > _LEAST_CONTRAST))
    worth = np.sqrt(contrast[wanted]) / (LANE**4 + (right[wanted] / ahead[wanted]) ** 2)
    return np.asarray(pixels[:, wanted[(-worth).argsort(kind="stable")[:_MOST_EDGES]]])


def _patches(picture: Picture, x: Grid, y: Grid, scale: Grid) -> Grid:
    """Patches of mean 0 and length 1 about these places, as edge x hypothesis x sample."""
    map_x, map_y = (
        (centre[..., None] + scale[..., None] * offsets).reshape(len(x), -1)
        for centre, offsets in zip((x, y), _PATCH_PX, strict=True)
    )
    samples = cv2.remap(picture, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    patches = samples.astype(np.float32).reshape(*x.shape, -1)
    patches -= (patches @ np.full(patches.shape[2], 1 / patches.shape[2], np.float32))[..., None]
    patches /= np.sqrt(np.einsum("nkp,nkp->nk", patches, patches) + _LEAST_CONTRAST)[..., None]
    return patches
