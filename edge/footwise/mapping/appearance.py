"""The first witness: what the scene network sees, laid on the ground.

In each column of a level view, ground is free up to the foot of the first thing that stands on it, and what
that thing hides is unknown. This works standing still, on plain poles and on the first frame.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.mapping.grid import (
    CELL_M,
    CELLS,
    SURFACES,
    SUSPECTED,
    Evidence,
    Grid,
    GroundMap,
    Mark,
    total,
)
from footwise.pose import Pose
from footwise.projection import undistorted, visible_ground_m
from footwise.records import Scene, SceneClass

_COLUMNS, _ROWS = 112, 64
FARTHEST_M = 10.0
_STEEPEST_DIP = 1.6  # tangent below the horizon
_FULL_WEIGHT_DIP = 0.35  # a degree of error in the pitch moves farther ground by more than a step
_GROUND_SHARE = (0.55, 0.85)  # a pixel is no evidence of ground below the first, and full evidence above
_STANDING_SHARE = 0.45
_LEAST_HEIGHT = 0.16  # of the camera's; anything lower is a leaf, a drain or a shadow
_SURFACE_GAIN = 0.35  # for each look
_FOOT_LOG_ODDS = 0.7
_PERSON_LOG_ODDS = 0.4  # someone walking has left a cell before this adds up; someone standing has not
_CLEARING_LOG_ODDS = 0.5
_FOOT_DEPTH = (0.2, 0.06)  # a mark is this many metres deep, and this share of its range more
_PRESUMED = 0.6  # confidence in ground that was never in view
_SAMPLES = np.linspace(0, 1, 9)[:, None]


@dataclass(frozen=True, slots=True)
class LevelView:
    """A scene as a level camera would have seen it, from the horizon down. Upright things are columns."""

    pose: Pose
    classes: Grid  # SceneClass x rows x columns; all 0 outside the picture
    to_view: NDArray[np.float64]  # takes a column's tangent, a row's dip and 1 to that column and row

    @classmethod
    def of(cls, scene: Scene, pose: Pose, camera: Camera) -> "LevelView":
        across = 1.1 * math.tan(math.radians(camera.hfov_deg / 2))
        dip = min(pose.height_m / visible_ground_m(camera, pose)[0], _STEEPEST_DIP) + 0.02
        to_view = np.array(
            [[_COLUMNS / (2 * across), 0, (_COLUMNS - 1) / 2], [0, _ROWS / dip, -0.5], [0, 0, 1]]
        )
        level = Pose(0, 0, 0, 0, pose.pitch_deg, pose.roll_deg).camera_to_world()
        grid = camera.resized(*scene.classes.shape[:0:-1])
        warp, size = grid.matrix() @ level.T @ np.linalg.inv(to_view), (_COLUMNS, _ROWS)
        whole = np.ones(scene.classes.shape[1:], np.float32)
        in_view = cv2.warpPerspective(whole, warp, size, flags=cv2.WARP_INVERSE_MAP)
        flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        layers = [
            cv2.warpPerspective(undistorted(layer, grid), warp, size, flags=flags, borderMode=border)
            * in_view
            for layer in scene.classes
        ]
        return cls(pose, np.array(layers), to_view)

    @property
    def tangents(self) -> NDArray[np.float64]:
        return np.asarray((np.arange(_COLUMNS) - self.to_view[0, 2]) / self.to_view[0, 0])

    @property
    def dips(self) -> NDArray[np.float64]:
        return np.asarray((np.arange(_ROWS) + 0.5) / self.to_view[1, 1])


@dataclass(frozen=True, slots=True)
class Appearance:
    evidence: Evidence
    people_m: NDArray[
        np.float64
    ]  # rows of x and z; someone whose feet are out of view is no farther than this


def read_appearance(view: LevelView, ground_map: GroundMap, looks: float) -> Appearance:
    """`looks` is how many scenes at the usual rate this one stands for."""
    pose, dips = view.pose, view.dips
    ground = view.classes[:SURFACES]
    share = total(ground)
    weight = np.minimum(dips / _FULL_WEIGHT_DIP, 1) * (dips > pose.height_m / FARTHEST_M) * looks
    sureness = np.clip((share - _GROUND_SHARE[0]) / (_GROUND_SHARE[1] - _GROUND_SHARE[0]), 0, 1)
    seen = sureness * (_SURFACE_GAIN * weight.astype(np.float32))[:, None] / np.maximum(share, 0.1)
    to_ground = ground_map.to_frame(pose, pose.yaw_deg)
    to_view = view.to_view @ np.array([to_ground[0], [0, 0, pose.height_m], to_ground[1]])
    surfaces = [_on_the_map(layer, to_view) for layer in ground * seen]
    clearing = total(surfaces) * np.float32(_CLEARING_LOG_ODDS / _SURFACE_GAIN)

    columns, rows, strength, is_person = _feet(view, share)
    ahead_m = pose.height_m / dips[rows]
    depths_m = ahead_m + _SAMPLES * (_FOOT_DEPTH[0] + _FOOT_DEPTH[1] * ahead_m)
    places_m = np.array([depths_m * view.tangents[columns], depths_m])

    def feet(chosen: NDArray[np.bool_], log_odds: float) -> Grid:
        each = np.tile((log_odds * strength * weight[rows])[chosen], len(_SAMPLES))
        marks = ground_map.stamp(pose, pose.yaw_deg, places_m[:, :, chosen].reshape(2, -1), each)
        return marks - clearing * (marks == 0)

    log_odds = {
        Mark.BLOCKED: feet(~is_person, _FOOT_LOG_ODDS),
        Mark.PERSON: feet(is_person, _PERSON_LOG_ODDS),
    }
    close = _people_without_feet(view)
    if close.any() and (was_there := ground_map.log_odds[Mark.PERSON] > SUSPECTED).any():
        # Someone whose feet have passed under the view is still where they stood.
        in_line = _on_the_map(np.tile(close.astype(np.float32), (2, 1)), to_view * [[1], [0], [1]])
        log_odds[Mark.PERSON] += (_PERSON_LOG_ODDS * looks) * in_line * (was_there & (clearing == 0))
    near_m = min(0.7 * pose.height_m / dips[-1], 3.0)
    right_m = np.append(places_m[0, 0, is_person], near_m * view.tangents[close])
    ahead_m = np.append(ahead_m[is_person], np.full(np.count_nonzero(close), near_m))
    return Appearance(Evidence(log_odds, surfaces), np.array(pose.place_m(pose.yaw_deg, right_m, ahead_m)))


def presume_near_ground(view: LevelView, ground_map: GroundMap, bearing_deg: float) -> Evidence:
    """Unknown ground under the view, taken to be like the nearest ground in its lane, if that is sure."""
    pose = view.pose
    row = int(view.classes[:, :, _COLUMNS // 2].any(axis=0).nonzero()[0].max(initial=1)) - 1
    nearest_m, ground = pose.height_m / view.dips[row], view.classes[:SURFACES, row : row + 1]
    share = total(ground)
    sure = ground * (share > sum(_GROUND_SHARE) / 2) * (_PRESUMED / np.maximum(share, 0.1))
    right, ahead, one = ground_map.to_frame(pose, pose.yaw_deg)
    slant = math.tan(math.radians(min(max(math.remainder(bearing_deg - pose.yaw_deg, 360), -60), 60)))
    lane = (right + slant * (nearest_m * one - ahead)) / nearest_m
    to_row = np.array([view.to_view[0] @ [lane, 0 * one, one], 0 * one, one])
    ahead_m = ground_map.in_frame_m(pose, pose.yaw_deg)[1]
    lacking = np.maximum(1 - total(ground_map.surfaces) / _PRESUMED, 0)
    lacking *= (ahead_m > -3 * CELL_M) & (ahead_m < 1.05 * nearest_m)
    return Evidence(surfaces=[_on_the_map(layer, to_row) * lacking for layer in sure.astype(np.float32)])


def _feet(
    view: LevelView, ground_share: Grid
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64], NDArray[np.bool_]]:
    """Where ground first gives way to something standing: column, row, strength, and whether a person."""
    person = view.classes[SceneClass.PERSON]
    standing = person + view.classes[SceneClass.OTHER]
    # Sums down each column give the mean over the lowest part of whatever would stand at each row.
    rows = np.arange(_ROWS)
    tops = np.maximum(np.minimum((rows * (1 - _LEAST_HEIGHT)).astype(np.intp), rows - 2), 0)
    sums = np.cumsum([standing, person], axis=1)
    body, person_body = (sums - sums[:, tops]) / np.maximum(rows - tops, 1)[:, None]
    is_foot = (np.minimum(standing, body)[:-1] > _STANDING_SHARE) & (ground_share[1:] >= 1 - _STANDING_SHARE)
    is_foot[view.dips[:-1] < view.pose.height_m / FARTHEST_M] = False
    columns = is_foot.any(axis=0).nonzero()[0]
    feet = _ROWS - 2 - is_foot[::-1, columns].argmax(axis=0)
    body, person_body = body[feet, columns], person_body[feet, columns]
    return columns, feet, np.minimum(body / _GROUND_SHARE[1], 1), person_body > 0.4 * body


def _people_without_feet(view: LevelView) -> NDArray[np.bool_]:
    """The columns in which a person reaches the bottom of the picture."""
    person = view.classes[SceneClass.PERSON]
    in_view = view.classes.any(axis=0)
    bottoms = _ROWS - 1 - in_view[::-1].argmax(axis=0)
    columns = np.arange(_COLUMNS)
    return np.asarray(np.minimum(person[bottoms, columns], person[bottoms // 2, columns]) > _STANDING_SHARE)


def _on_the_map(layer: Grid, to_view: NDArray[np.float64]) -> Grid:
    return np.asarray(
        cv2.warpPerspective(layer, to_view, (CELLS, CELLS), flags=cv2.WARP_INVERSE_MAP), np.float32
    )
