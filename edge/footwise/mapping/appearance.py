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
    CELLS,
    KNOWN,
    SURE,
    SURFACES,
    Evidence,
    Grid,
    GroundMap,
    Mark,
    Mask,
    total,
)
from footwise.motion.geometry import Floats, Indices
from footwise.pose import Pose
from footwise.projection import Warp, undistorted, visible_ground_m
from footwise.records import Scene, SceneClass

_COLUMNS, _ROWS = 112, 64
FARTHEST_M = 10.0
_STEEPEST_DIP = 1.6  # tangent below the horizon
_FULL_WEIGHT_DIP = 0.35  # a degree of error in the pitch moves farther ground by more than a step
_GROUND_SHARE = (0.55, 0.75)  # a pixel is no evidence of ground below the first, and full evidence above
_STANDING_SHARE = 0.45
_BROAD_M = 0.35
_THIN_SHARE = (0.35, 0.85)  # at which a thinner thing counts for nothing, and in full
_LEAST_HEIGHT = 0.16  # of the camera's; anything lower is a leaf, a drain or a shadow
_SURFACE_GAIN = 0.35  # for each look
# Someone walking has left a cell before their marks add up; someone standing has not.
_FOOT_LOG_ODDS = {Mark.BLOCKED: 0.7, Mark.TALL: 0.7, Mark.PERSON: 0.4}
_CLEARING_LOG_ODDS = 0.5
_FOOT_DEPTH = (0.2, 0.06)  # a mark is this many metres deep, and this share of its range more
_PRESUMED = 0.6  # confidence in ground that was never in view
_DRIFT = np.ones((5, 5), np.uint8)  # a mark may be this many cells out, so all of them must be seen through
_BODY_TOPS = np.minimum(np.arange(_ROWS) * (1 - _LEAST_HEIGHT), np.arange(_ROWS) - 2).clip(0).astype(np.intp)
_BODY_ROWS = np.maximum(np.arange(_ROWS) - _BODY_TOPS, 1).astype(np.float32)
_SAMPLES = np.linspace(0, 1, 9)[:, None]


@dataclass(frozen=True, slots=True)
class LevelView:
    """A scene as a level camera would have seen it, from the horizon down. Upright things are columns."""

    pose: Pose
    classes: Grid  # SceneClass x rows x columns; all 0 outside the picture
    to_view: Floats  # takes a column's tangent, a row's dip and 1 to that column and row

    @classmethod
    def of(cls, scene: Scene, pose: Pose, camera: Camera) -> "LevelView":
        across = 1.1 * math.tan(math.radians(camera.hfov_deg / 2))
        dip = min(pose.height_m / visible_ground_m(camera, pose)[0], _STEEPEST_DIP) + 0.02
        to_view = np.array(
            [[_COLUMNS / (2 * across), 0, (_COLUMNS - 1) / 2], [0, _ROWS / dip, -0.5], [0, 0, 1]]
        )
        level = Pose(0, 0, 0, 0, pose.pitch_deg, pose.roll_deg).camera_to_world()
        grid = camera.resized(*scene.classes.shape[:0:-1])
        warp = Warp(grid.matrix() @ level.T @ np.linalg.inv(to_view), (_ROWS, _COLUMNS))
        in_view = warp.nearest(np.ones(scene.classes.shape[1:], np.float32))
        layers = [warp.smooth(undistorted(layer, grid)) * in_view for layer in scene.classes]
        return cls(pose, np.array(layers), to_view)

    @property
    def tangents(self) -> Floats:
        return np.asarray((np.arange(_COLUMNS) - self.to_view[0, 2]) / self.to_view[0, 0])

    @property
    def dips(self) -> Floats:
        return np.asarray((np.arange(_ROWS) + 0.5) / self.to_view[1, 1])


@dataclass(frozen=True, slots=True)
class Appearance:
    evidence: Evidence
    seen_past: Mask  # the cells under the view behind which there is open ground
    people_m: Floats  # rows of x and z; for someone whose feet are out of view, a guess


def read_appearance(view: LevelView, ground_map: GroundMap, looks: float) -> Appearance:
    """`looks` is how many scenes at the usual rate this one stands for."""
    pose, dips = view.pose, view.dips
    ground = view.classes[:SURFACES]
    share = total(ground)
    weight = np.minimum(dips / _FULL_WEIGHT_DIP, 1) * (dips > pose.height_m / FARTHEST_M) * looks
    sureness = np.clip((share - _GROUND_SHARE[0]) / (_GROUND_SHARE[1] - _GROUND_SHARE[0]), 0, 1)
    seen = sureness * (_SURFACE_GAIN * weight.astype(np.float32))[:, None] / np.maximum(share, 0.1)
    right, ahead, _ = ground_map.to_frame(pose, pose.yaw_deg)
    on_the_map = Warp(view.to_view @ np.array([right, [0, 0, pose.height_m], ahead]), (CELLS, CELLS)).nearest
    surfaces = [on_the_map(layer) for layer in ground * seen]
    clearing = total(surfaces) * np.float32(_CLEARING_LOG_ODDS / _SURFACE_GAIN)

    columns, rows, standing, marks = _feet(view, share)
    ahead_m = pose.height_m / dips[rows]
    depths_m = ahead_m + _SAMPLES * (_FOOT_DEPTH[0] + _FOOT_DEPTH[1] * ahead_m)
    places_m = np.array([depths_m * view.tangents[columns], depths_m])
    strength = _strength(standing, places_m[0, 0], ahead_m, ahead_m / view.to_view[0, 0])
    log_odds = {}
    for mark, gain in _FOOT_LOG_ODDS.items():
        each = np.tile((gain * strength * weight[rows])[marks == mark], len(_SAMPLES))
        feet = ground_map.stamp(pose, pose.yaw_deg, places_m[:, :, marks == mark].reshape(2, -1), each)
        log_odds[mark] = feet - clearing * (feet == 0)

    # Ground under the view cannot be seen, but whatever stood tall on it would still fill its columns.
    lowest = _lowest_in_view(view)
    is_open, is_person = (
        total(lowest[:SURFACES]) > _GROUND_SHARE[1],
        lowest[SceneClass.PERSON] > _STANDING_SHARE,
    )

    def under_the_view(in_columns: Mask) -> Grid:
        layer = np.zeros((4 * _ROWS, _COLUMNS), np.float32)
        layer[_ROWS - 2 :] = in_columns
        return on_the_map(layer)

    seen_past = cv2.erode(under_the_view(is_open), _DRIFT) > 0
    seen_through = seen_past * np.float32(_CLEARING_LOG_ODDS * looks / 2)
    log_odds[Mark.TALL] -= seen_through
    log_odds[Mark.PERSON] -= seen_through
    if is_person.any() and (was_there := ground_map.log_odds[Mark.PERSON] > SURE).any():
        log_odds[Mark.PERSON] += (
            under_the_view(is_person) * was_there * np.float32(_FOOT_LOG_ODDS[Mark.PERSON] * looks)
        )
    near_m = np.full(np.count_nonzero(is_person), 0.75 * pose.height_m / dips[-1])
    right_m = np.append(places_m[0, 0, marks == Mark.PERSON], near_m * view.tangents[is_person])
    people_m = pose.place_m(pose.yaw_deg, right_m, np.append(ahead_m[marks == Mark.PERSON], near_m))
    return Appearance(Evidence(log_odds, surfaces), seen_past, np.array(people_m))


def presume_near_ground(view: LevelView, ground_map: GroundMap, bearing_deg: float) -> Evidence:
    """Unknown ground under the view, taken to be like the nearest ground in its lane, if that is sure."""
    pose = view.pose
    row = int(np.flatnonzero(view.classes[:, :, _COLUMNS // 2].sum(axis=0)).max(initial=1)) - 1
    nearest_m, ground = pose.height_m / view.dips[row], view.classes[:SURFACES, row : row + 1]
    share = total(ground)
    sure = ground * (share > _GROUND_SHARE[1]) * (_PRESUMED / np.maximum(share, 0.1))
    right, ahead, one = ground_map.to_frame(pose, pose.yaw_deg)
    slant = math.tan(math.radians(bearing_deg - pose.yaw_deg))
    lane = (right + slant * (nearest_m * one - ahead)) / nearest_m
    to_row = Warp(np.array([view.to_view[0] @ [lane, 0 * one, one], 0 * one, one]), (CELLS, CELLS))
    ahead_m = ground_map.in_frame_m(pose, pose.yaw_deg)[1]
    confidence = total(ground_map.surfaces)
    lacking = (1 - confidence / _PRESUMED) * (confidence < (KNOWN + _PRESUMED) / 2)
    under_the_view = (ahead_m > -3 * CELL_M) & (ahead_m < 1.05 * nearest_m)
    lacking *= under_the_view
    return Evidence(
        surfaces=[to_row.nearest(layer) * lacking for layer in sure.astype(np.float32)],
        level=under_the_view * np.float32(_PRESUMED),
    )


def _feet(view: LevelView, ground_share: Grid) -> tuple[Indices, Indices, Floats, Indices]:
    """Where ground first gives way to something standing: column, row, its share and Mark."""
    person = view.classes[SceneClass.PERSON]
    standing = person + view.classes[SceneClass.OTHER]
    # Sums down each column give the mean over the lowest part of whatever would stand at each row.
    sums, person_sums = (cv2.integral(layer, sdepth=cv2.CV_32F) for layer in (standing, person))
    sums, person_sums = np.diff(sums[1:]), np.diff(person_sums[1:])
    body = (sums - sums[_BODY_TOPS]) / _BODY_ROWS[:, None]
    is_foot = (np.minimum(standing, body)[:-1] > _STANDING_SHARE) & (ground_share[1:] >= 1 - _STANDING_SHARE)
    is_foot[view.dips[:-1] < view.pose.height_m / FARTHEST_M] = False
    columns = is_foot.any(axis=0).nonzero()[0]
    rows = _ROWS - 2 - is_foot[::-1, columns].argmax(axis=0)
    body = body[rows, columns]
    person_body = (person_sums[rows, columns] - person_sums[_BODY_TOPS[rows], columns]) / _BODY_ROWS[rows]
    is_ground_behind = ((ground_share[:, columns] > 0.5) & (np.arange(_ROWS)[:, None] < rows)).any(axis=0)
    marks = np.where(
        person_body > 0.4 * body, Mark.PERSON, np.where(is_ground_behind, Mark.BLOCKED, Mark.TALL)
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


def _lowest_in_view(view: LevelView) -> Grid:
    """The classes at the bottom of each column."""
    rows = _ROWS - 1 - (view.classes.sum(axis=0) > 0)[::-1].argmax(axis=0)
    return view.classes[:, rows, np.arange(_COLUMNS)]
