"""The second witness: heights above and below the ground plane, from two views a step apart.

It finds drops, overhangs and a wall that looks like paving. It is blind at rest and on plain surfaces.
"""

import math

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.mapping.grid import (
    CELL_M,
    CELLS,
    SURE,
    SUSPECTED,
    Evidence,
    Grid,
    GroundMap,
    Mark,
    Mask,
    stamped,
)
from footwise.mapping.heights import place_edges
from footwise.mapping.relief import LANE_M, OFFSETS_M, Relief, measure_relief
from footwise.mapping.steps import find_hollow, find_kerbs, find_steps, is_faintly_level, runs_level
from footwise.motion.geometry import Floats
from footwise.motion.keyframes import Stereo
from footwise.pose import Pose
from footwise.projection import visible_ground_m
from footwise.records import SceneClass

_SUDDEN_M, _SUDDEN_EDGES = 2.6, 6
_REACH_M = (1.6, 7.5)  # further off, parallax places it too poorly
_LOWEST_M = 0.35  # above a tall kerb
_SLOPE = 0.12  # what looks like ground and rises no faster than this is a hill
_CANE_REACH = 0.75  # of the camera's height; a cane passes under anything higher
_HEADROOM_M = 0.3  # above the camera
_EDGE_LOG_ODDS = 0.45
_MOST_AT_ONCE = 1.2  # many edges that agree may withhold "go" at once, but no one survey stops the wearer
_UNSEEN_LOG_ODDS = 0.25  # taken off where a survey would have found the thing again
_CHECKED_FROM_M = 2.0  # nearer, a thing that was cleared in error could not be found again in time
_CHECKED_TANGENT = 0.25
_STEP_LOG_ODDS = {Mark.DROP: 0.8, Mark.STEP_DOWN: 0.8, Mark.RISE: 0.55, Mark.KERB: 0.6}
_LEVEL_LOG_ODDS = 0.7
_UNCONFIRMED_LOG_ODDS = 0.15
_KNEES_IN_VIEW = 0.7  # of the distance to the nearest ground in view
_OUTLINE_PX = np.array([[0, -8, 8, 0], [0, 0, 0, 10]])[..., None]  # a person's edges lie at their class's rim
_FOOT_REACH = np.ones((5, 5), np.uint8)  # cells; the two witnesses place one thing this far apart
_BRINK_M = 4.0  # nearer, the level below a sure drop may by now have been taken for the ground
_ALONG_RAY = np.linspace(0.92, 1.08, 5)[:, None]  # of its range; an edge is placed no better


def read_heights(
    stereo: Stereo, pose: Pose, bearing_deg: float, camera: Camera, ground_map: GroundMap
) -> Evidence:
    edges = place_edges(stereo, _to_walk(pose, bearing_deg), pose.height_m, camera)
    right_m, down_m, ahead_m = edges.places_m
    up_m = pose.height_m - down_m
    labels = stereo.labels.at(edges.pixels[:, None] + _OUTLINE_PX)
    on_ground, is_person = labels[0] < SceneClass.PERSON, (labels == SceneClass.PERSON).any(axis=0)
    lowest_m = _LOWEST_M + _SLOPE * ahead_m * np.where(on_ground, 1.0, 0.3)
    in_reach = (ahead_m > _REACH_M[0]) & (ahead_m < _REACH_M[1]) & (up_m > lowest_m) & (down_m > -_HEADROOM_M)
    in_reach &= ~is_person  # people move, which falsifies their parallax
    places_m = np.array([right_m, ahead_m])[:, None] * _ALONG_RAY
    feet = cv2.dilate(
        np.maximum(ground_map.log_odds[Mark.TALL], ground_map.log_odds[Mark.BLOCKED]), _FOOT_REACH
    )
    cells = ground_map.cells_of(pose, bearing_deg, places_m)
    has_a_foot = feet.take(cells, mode="clip").max(axis=0) >= SUSPECTED  # then a cane would find it
    # A false match near by could not be disproved in time. A real thing there shows many edges, or was
    # sighted on its way in.
    was_sighted = np.maximum(ground_map.log_odds[Mark.RAISED], ground_map.log_odds[Mark.OVERHANG]) > 0
    is_sudden = in_reach & (ahead_m < _SUDDEN_M) & ~was_sighted.take(cells, mode="clip").any(axis=0)
    if np.count_nonzero(is_sudden) < _SUDDEN_EDGES:
        in_reach &= ~is_sudden
    marks = np.where((up_m > _CANE_REACH * pose.height_m) & ~has_a_foot, Mark.OVERHANG, Mark.RAISED)
    shares = np.minimum(ahead_m * np.ptp(_ALONG_RAY[:2]) / (2 * CELL_M), 1)  # so that an edge counts once

    right_of_m, ahead_of_m = ground_map.in_frame_m(pose, bearing_deg)
    searched = (ahead_of_m > _CHECKED_FROM_M) & (np.abs(right_of_m) < _CHECKED_TANGENT * ahead_of_m)
    knees_in_view = ahead_of_m > _KNEES_IN_VIEW * visible_ground_m(camera, pose)[0]
    would_be_seen = {
        Mark.RAISED: searched & (knees_in_view | (ground_map.log_odds[Mark.RAISED] < SURE)),
        Mark.OVERHANG: searched,
    }
    log_odds = {}
    for mark, unseen in would_be_seen.items():
        log_odds[mark] = unseen * np.float32(-_UNSEEN_LOG_ODDS)
        if (chosen := in_reach & (marks == mark)).any():
            found = cells[:, chosen].ravel()
            sums = np.bincount(found, np.tile(shares[chosen], len(cells)))
            counts = cv2.boxFilter(stamped(found, sums[found]), -1, (2, 2), normalize=False)
            np.minimum(
                counts * np.float32(_EDGE_LOG_ODDS), _MOST_AT_ONCE, out=log_odds[mark], where=counts > 0.1
            )
    return Evidence(log_odds)


def read_steps(stereo: Stereo, pose: Pose, camera: Camera, ground_map: GroundMap) -> Evidence:
    to_world = pose.camera_to_world()
    relief = measure_relief(
        stereo, to_world[1] / pose.height_m, camera.matrix(), visible_ground_m(camera, pose)[0]
    )
    if relief is None:
        return Evidence()
    right, _, ahead = to_world @ relief.ahead
    bearing_deg = math.degrees(math.atan2(right, ahead))
    to_lanes = ground_map.to_frame(pose, bearing_deg)
    is_level = runs_level(relief)
    found = find_steps(relief) | {Mark.KERB: find_kerbs(relief)}
    if stereo.has_plane and not found[Mark.DROP].any():
        found[Mark.DROP] = find_hollow(relief, is_level, stereo, _to_walk(pose, bearing_deg), pose.height_m)
    evidence = Evidence(level=_on_the_map(is_level | is_faintly_level(relief)[:, None], relief, to_lanes))
    if not (changing := [mark for mark in found if found[mark].any() or ground_map.log_odds[mark].max() > 0]):
        return evidence
    level, ahead_m = _on_the_map(is_level, relief, to_lanes), ground_map.in_frame_m(pose, bearing_deg)[1]
    for mark in changing:
        is_sure = ground_map.log_odds[mark] >= SURE
        doubt = (~is_sure & (ahead_m > _BRINK_M / 2)) * np.float32(_UNCONFIRMED_LOG_ODDS)
        if mark is not Mark.KERB:  # level ground runs alongside every kerb
            is_brink = is_sure & (ahead_m < _BRINK_M) & (mark is not Mark.RISE)
            doubt += level * ~is_brink * np.float32(_LEVEL_LOG_ODDS)
        marks = _on_the_map(found[mark], relief, to_lanes) * np.float32(_STEP_LOG_ODDS[mark])
        evidence.log_odds[mark] = np.where(marks > 0, marks, -doubt)
    return evidence


def _to_walk(pose: Pose, bearing_deg: float) -> Floats:
    """Takes the camera's axes to right, down and ahead of the walk."""
    return Pose(0, 0, 0, pose.yaw_deg - bearing_deg, pose.pitch_deg, pose.roll_deg).camera_to_world()


def _on_the_map(patches: Mask, relief: Relief, to_lanes: Floats) -> Grid:
    first_m, pitch_m = relief.ranges_m[0], relief.ranges_m[1] - relief.ranges_m[0]
    to_patches = np.array([[1 / LANE_M, 0, -OFFSETS_M[0] / LANE_M], [0, 1 / pitch_m, -first_m / pitch_m]])
    return np.asarray(
        cv2.warpAffine(
            patches.astype(np.float32), to_patches @ to_lanes, (CELLS, CELLS), flags=cv2.WARP_INVERSE_MAP
        ),
        np.float32,
    )
