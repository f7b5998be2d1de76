"""The first witness: what the scene network sees, laid on the ground.

In each column of a level view, ground is free up to the foot of the first thing that stands on it, and what
that thing hides is unknown. This works standing still, on plain poles and on the first frame.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.mapping.grid import (
    CELL_M,
    KNOWN,
    SURE,
    SURFACES,
    Evidence,
    Grid,
    GroundMap,
    Mark,
    Mask,
    stamped,
    total,
)
from footwise.motion.geometry import Floats, Indices
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.projection import affine_grid, undistorted, visible_ground_m
from footwise.records import Scene, SceneClass

_COLUMNS, _ROWS = 88, 48
FARTHEST_M = 10.0
_STEEPEST_DIP = 1.6  # tangent below the horizon
_FULL_WEIGHT_DIP = 0.35  # a degree of error in the pitch moves farther ground by more than a step
_GROUND_SHARE = (0.55, 0.75)  # a pixel is no evidence of ground below the first, and full evidence above
_THING_SHARE = (0.35, 0.65)  # the same, for evidence against it
_STANDING_SHARE = 0.45
_BROAD_M = 0.35
_THIN_SHARE = (0.35, 0.85)  # at which a thinner thing counts for nothing, and in full
_LEAST_HEIGHT = 0.16  # of the camera's; anything lower is a leaf, a drain or a shadow
_SURFACE_GAIN = 0.35  # for each look
# Someone walking has left a cell before their marks add up; someone standing has not.
_FOOT_LOG_ODDS = {Mark.BLOCKED: 0.7, Mark.TALL: 0.7, Mark.PERSON: 0.4}
_CLEARING_LOG_ODDS = 0.5
_FOOT_DEPTH = (0.2, 0.06)  # a mark is this many metres deep, and this share of its range more
_PERSON_WIDTH_M = 0.45
_PRESUMED = 0.6  # confidence in ground that was never in view
_CROWDED_SHARE = 0.15
_LEADS_ON_M, _ONWARD_TANGENT = 20.0, 0.3  # further than a wide road is across
_DRIFT = np.ones((5, 5), np.uint8)  # a mark may be this many cells out, so all of them must be seen through
_CLEARED_FROM_DIP = 4  # times the dip at the picture's bottom; what is nearer still is too roughly placed
# Far off, a column is wider than a cell, so a foot is marked at several depths and to both sides.
_DEPTHS, _SIDES = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(0, 1, 8), (-0.25, 0.25)))
# Each row of _BODY averages the lowest part of whatever would stand at that row.
_ABOVE = np.arange(_ROWS)[:, None] - np.arange(_ROWS)
_BODY = (_ABOVE >= 0) & (np.maximum(np.arange(_ROWS)[:, None] * _LEAST_HEIGHT, 2) > _ABOVE)
_BODY = (_BODY / _BODY.sum(axis=1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True, slots=True)
class LevelView:
    """A scene as a level camera would have seen it, from the horizon down. Upright things are columns."""

    pose: Pose
    classes: Grid  # SceneClass x rows x columns; all 0 outside the picture
    tangents: Floats  # of each column, to the right
    dips: Floats  # tangents of each row, below the horizon
    lowest: Grid  # the classes at the bottom of each column

    @classmethod
    def of(cls, scene: Scene, pose: Pose, camera: Camera) -> "LevelView":
        across = 2.2 * math.tan(math.radians(camera.hfov_deg / 2)) / _COLUMNS
        down = (min(pose.height_m / visible_ground_m(camera, pose)[0], _STEEPEST_DIP) + 0.02) / _ROWS
        to_rays = np.array([[across, 0, across * (1 - _COLUMNS) / 2], [0, down, down / 2], [0, 0, 1]])
        level = Pose(0, 0, 0, 0, pose.pitch_deg, pose.roll_deg).camera_to_world()
        grid = camera.resized(*scene.classes.shape[:0:-1])
        x, y, depth = affine_grid(grid.matrix() @ level.T @ to_rays, (_ROWS, _COLUMNS))
        x, y = x / (depth := np.maximum(depth, 0.05)), y / depth
        in_view = (np.abs(x - (grid.width_px - 1) / 2) < grid.width_px / 2) & (
            np.abs(y - (grid.height_px - 1) / 2) < grid.height_px / 2
        )
        classes = np.empty((len(SceneClass), _ROWS, _COLUMNS), np.float32)
        for seen, layer in zip(scene.classes, classes, strict=True):
            cv2.remap(undistorted(seen, grid), x, y, cv2.INTER_LINEAR, layer, cv2.BORDER_REPLICATE)
        classes *= in_view
        columns, rows = np.arange(_COLUMNS), np.arange(_ROWS)
        lowest = classes[:, _ROWS - 1 - in_view[::-1].argmax(axis=0), columns]
        return cls(pose, classes, columns * across + to_rays[0, 2], (rows + 0.5) * down, lowest)

    @property
    def column_tangent(self) -> float:
        return float(self.tangents[1] - self.tangents[0])

    def columns_of(self, tangents: Grid) -> Grid:
        """Counted from 1, so that 0 and the one past the last are outside the view."""
        columns = (tangents - float(self.tangents[0])) / self.column_tangent + 1.5
        return np.minimum(np.maximum(columns, 0), _COLUMNS + 1)


@dataclass(frozen=True, slots=True)
class Appearance:
    evidence: Evidence
    seen_past: Mask  # the cells under the view behind which there is open ground
    people_m: Floats  # rows of x and z; with their feet out of view, the nearest that they could be


def read_appearance(view: LevelView, ground_map: GroundMap, looks: float) -> Appearance:
    """`looks` is the weight of this scene, which grows with the time since the last."""
    pose, dips = view.pose, view.dips
    ground = view.classes[:SURFACES]
    share = total(ground)
    weight = np.minimum(dips / _FULL_WEIGHT_DIP, 1) * (dips > pose.height_m / FARTHEST_M) * looks
    gain = (_SURFACE_GAIN * weight.astype(np.float32))[:, None]
    seen = ground * (_sureness(share, _GROUND_SHARE) * gain / np.maximum(share, 0.1))
    # People move on, and leave the ground as it was. Any other thing may be standing on it, or be a hole.
    not_ground = _sureness(view.classes[SceneClass.OTHER, None], _THING_SHARE) * gain
    is_open = total(view.lowest[:SURFACES]) > _GROUND_SHARE[1]
    is_person = view.lowest[SceneClass.PERSON] > _STANDING_SHARE
    layers, (before_open, before_person) = _on_the_map(
        view, ground_map, np.concatenate([seen, not_ground]), np.array([is_open, is_person])
    )
    # From afar a small thing passes for paving, so a far look clears a mark even less than it proves ground.
    cleared = total(layers[:SURFACES]) ** 2 * np.float32(-_CLEARING_LOG_ODDS / _SURFACE_GAIN**2 / looks)

    columns, rows, standing, marks = _feet(view, share)
    ahead_m = pose.height_m / dips[rows]
    depths_m = ahead_m + _DEPTHS * (_FOOT_DEPTH[0] + _FOOT_DEPTH[1] * ahead_m)
    places_m = np.array([depths_m * (view.tangents[columns] + _SIDES * view.column_tangent), depths_m])
    cells = ground_map.cells_of(pose, pose.yaw_deg, places_m)
    strength = _strength(standing, places_m[0, 0], ahead_m, ahead_m * view.column_tangent) * weight[rows]
    log_odds = {
        mark: stamped(cells[:, marks == mark], gain * strength[marks == mark], cleared)
        for mark, gain in _FOOT_LOG_ODDS.items()
    }

    # Ground under the view cannot be seen, but whatever stood tall on it would still fill its columns.
    seen_past = cv2.erode(before_open, _DRIFT)
    seen_through = seen_past * np.float32(_CLEARING_LOG_ODDS * looks / 2)
    log_odds[Mark.TALL] -= seen_through
    log_odds[Mark.PERSON] -= seen_through
    if is_person.any():
        is_still_there = before_person * (ground_map.log_odds[Mark.PERSON] > SURE)
        log_odds[Mark.PERSON] += is_still_there * np.float32(_FOOT_LOG_ODDS[Mark.PERSON] * looks)
    people_m = np.hstack([places_m[:, 0, marks == Mark.PERSON], _nearest_possible_m(view, is_person)])
    return Appearance(
        Evidence(log_odds, layers[:SURFACES], layers[SURFACES]),
        seen_past > 0,
        np.array(pose.place_m(pose.yaw_deg, *people_m)),
    )


def presume_near_ground(view: LevelView, ground_map: GroundMap, walk: Walk) -> Evidence:
    """Ground that was never in view, taken to be like the nearest ground in its lane, if that is sure."""
    pose = view.pose
    row = int(np.flatnonzero(view.classes[:, :, _COLUMNS // 2].sum(axis=0)).max(initial=1)) - 1
    nearest_m, ground = pose.height_m / float(view.dips[row]), view.classes[:SURFACES, row]
    share, sure = total(ground), np.zeros((SURFACES, _COLUMNS + 2), np.float32)
    sure[:, 1:-1] = ground * (share > _GROUND_SHARE[1]) * (_PRESUMED / np.maximum(share, 0.1))
    right_m, ahead_m = ground_map.in_frame_m(pose, pose.yaw_deg)
    slant = math.tan(math.radians(walk.bearing_deg - pose.yaw_deg))
    lanes = view.columns_of((right_m + slant * (nearest_m - ahead_m)) / nearest_m).astype(np.intp)
    unseen_m = 1.05 * nearest_m - walk.since_setting_off_m
    under_the_view = ((ahead_m > -3 * CELL_M) & (ahead_m < unseen_m)) * np.float32(_PRESUMED)
    confidence = total(ground_map.surfaces)
    lacking = np.maximum(under_the_view - confidence, 0) * (confidence < (KNOWN + _PRESUMED) / 2) / _PRESUMED
    return Evidence(surfaces=sure.take(lanes, axis=1) * lacking, level=under_the_view)


def lies_across_a_road(view: LevelView, bearing_deg: float) -> bool | None:
    """Whether the nearest ground on this bearing is a road that does not lead on, or None if in doubt."""
    onward = np.abs(view.tangents - math.tan(math.radians(bearing_deg - view.pose.yaw_deg))) < _ONWARD_TANGENT
    far_row = min(int(view.dips.searchsorted(view.pose.height_m / _LEADS_ON_M)), _ROWS - 1)
    near, far = view.lowest[:, onward], view.classes[:, far_row, onward]
    if not onward.any():
        return None
    near_road, far_road = near[SceneClass.ROAD].mean(), far[SceneClass.ROAD].max()
    if far_road > 0.5 or near[SceneClass.FOOTWAY].mean() > 0.5:
        return False
    is_crowded = far[SceneClass.PERSON].mean() > _CROWDED_SHARE  # people may hide how it leads on
    return True if near_road > _GROUND_SHARE[1] and far_road < _THING_SHARE[0] and not is_crowded else None


def _sureness(share: Grid, between: tuple[float, float]) -> Grid:
    return np.minimum(np.maximum((share - between[0]) / (between[1] - between[0]), 0), 1)


def _on_the_map(view: LevelView, ground_map: GroundMap, layers: Grid, by_column: Mask) -> tuple[Grid, Grid]:
    """The view's `layers` on the cells that it shows, and `by_column` on the cells under it."""
    table = np.zeros((len(layers) + len(by_column), _ROWS + 1, _COLUMNS + 2), np.float32)
    table[: len(layers), :-1, 1:-1], table[len(layers) :, -2:, 1:-1] = layers, by_column[:, None]
    right_m, ahead_m = ground_map.in_frame_m(view.pose, view.pose.yaw_deg)
    nearness = 1 / np.maximum(ahead_m, 0.01)
    rows = nearness * (view.pose.height_m / 2 / float(view.dips[0]))
    cells = np.floor(np.minimum(rows, _ROWS)) * (_COLUMNS + 2) + view.columns_of(right_m * nearness)
    cells *= rows < _CLEARED_FROM_DIP * _ROWS
    found = table.reshape(len(table), -1).take(cells.astype(np.intp), axis=1)
    return found[: len(layers)], found[len(layers) :]


def _nearest_possible_m(view: LevelView, is_person: Mask) -> Floats:
    """Metres right and ahead of people whose feet are under the view: one person is the nearest case."""
    runs = np.cumsum(~is_person)[is_person]
    widths = np.bincount(runs)[runs] * view.column_tangent
    ahead_m = np.minimum(_PERSON_WIDTH_M / widths, view.pose.height_m / view.dips[-1])
    return np.array([ahead_m * view.tangents[is_person], ahead_m])


def _feet(view: LevelView, ground_share: Grid) -> tuple[Indices, Indices, Floats, Indices]:
    """Where ground first gives way to something standing: column, row, its share and Mark."""
    person = view.classes[SceneClass.PERSON]
    standing = person + view.classes[SceneClass.OTHER]
    body = _BODY.dot(standing)
    is_foot = (np.minimum(standing, body)[:-1] > _STANDING_SHARE) & (ground_share[1:] >= 1 - _STANDING_SHARE)
    is_foot[view.dips[:-1] < view.pose.height_m / FARTHEST_M] = False
    columns = is_foot.any(axis=0).nonzero()[0]
    rows = _ROWS - 2 - is_foot[::-1, columns].argmax(axis=0)
    body = body[rows, columns]
    is_ground_behind = ((ground_share[:, columns] > 0.5) & (_ABOVE[:, rows] < 0)).any(axis=0)
    marks = np.where(
        _BODY.dot(person)[rows, columns] > 0.4 * body,
        Mark.PERSON,
        np.where(is_ground_behind, Mark.BLOCKED, Mark.TALL),
    )
    return columns, rows, body.astype(np.float64), marks


def _strength(standing: Floats, right_m: Floats, ahead_m: Floats, column_m: Floats) -> Floats:
    """The network half takes many a joint in the paving for a post, so a thin thing must be surer."""
    is_beside = (np.abs(right_m - right_m[:, None]) < _BROAD_M) & (
        np.abs(ahead_m / ahead_m[:, None] - 1) < 0.15
    )
    is_broad = is_beside.sum(axis=1) * column_m > _BROAD_M
    return np.where(
        is_broad, np.minimum(standing / _GROUND_SHARE[1], 1), np.interp(standing, _THIN_SHARE, (0, 1))
    )
