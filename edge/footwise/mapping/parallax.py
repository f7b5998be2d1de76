"""The second witness: heights above and below the ground plane, from two views a step apart.

It finds drops, overhangs and a wall that looks like paving. It is blind at rest and on plain surfaces.
"""

import cv2
import numpy as np

from footwise.camera import Camera
from footwise.mapping.grid import CELLS, SURE, Evidence, Grid, GroundMap, Mark
from footwise.mapping.heights import place_edges
from footwise.mapping.relief import LANE_M, OFFSETS_M, Relief, measure_relief
from footwise.mapping.steps import find_steps, runs_level
from footwise.motion.geometry import Floats
from footwise.motion.keyframes import Stereo
from footwise.pose import Pose
from footwise.projection import visible_ground_m
from footwise.records import SceneClass

_REACH_M = 6.0  # further off, a stride's parallax places things too poorly
_LOWEST_M = 0.35  # above a tall kerb
_SLOPE = 0.12  # what looks like ground and rises no faster than this is a hill
_CANE_REACH = 0.8  # of the camera's height; a cane passes under anything higher
_HEADROOM_M = 0.3  # above the camera
_EDGE_LOG_ODDS = 0.2
_MOST_AT_ONCE = 0.9  # so that no one survey makes a mark
_UNSEEN_LOG_ODDS = 0.15  # taken off where a survey would have found the thing again
_CHECKED_FROM_M = 2.0  # nearer, a thing that was cleared in error could not be found again in time
_CHECKED_TANGENT = 0.25
_STEP_LOG_ODDS = {Mark.DROP: 0.8, Mark.RISE: 0.55}
_LEVEL_LOG_ODDS = 0.7
_BRINK_M = 4.0  # nearer, the level below a sure drop may by now have been taken for the ground
_ALONG_RAY = np.linspace(-1, 1, 5)[:, None]


def read_heights(
    stereo: Stereo, pose: Pose, bearing_deg: float, camera: Camera, ground_map: GroundMap
) -> Evidence:
    to_walk = Pose(0, 0, 0, pose.yaw_deg - bearing_deg, pose.pitch_deg, pose.roll_deg).camera_to_world()
    edges = place_edges(stereo, to_walk, pose.height_m, camera.matrix())
    right_m, down_m, ahead_m = edges.places_m
    up_m, labels = pose.height_m - down_m, stereo.labels_at(edges.pixels.T)
    lowest_m = _LOWEST_M + _SLOPE * ahead_m * np.where(labels < SceneClass.PERSON, 1.0, 0.3)
    in_reach = (ahead_m < _REACH_M) & (up_m > lowest_m) & (down_m > -_HEADROOM_M)
    is_person, is_high = labels == SceneClass.PERSON, up_m > _CANE_REACH * pose.height_m
    places_m = np.array([right_m, ahead_m])[:, None] * (1 + _ALONG_RAY * np.minimum(edges.relative_sd, 0.07))

    right_of_m, ahead_of_m = ground_map.in_frame_m(pose, bearing_deg)
    searched = (ahead_of_m > _CHECKED_FROM_M) & (np.abs(right_of_m) < _CHECKED_TANGENT * ahead_of_m)
    unseen = searched * np.float32(-_UNSEEN_LOG_ODDS)
    log_odds = {}
    for mark, chosen in (
        (Mark.RAISED, ~is_person & ~is_high),
        (Mark.OVERHANG, ~is_person & is_high),
        (Mark.PERSON, is_person),
    ):
        found = places_m[:, :, chosen & in_reach].reshape(2, -1)
        counts = cv2.boxFilter(ground_map.count(pose, bearing_deg, found), -1, (2, 2), normalize=False)
        marks = np.minimum(counts * np.float32(_EDGE_LOG_ODDS), _MOST_AT_ONCE)
        log_odds[mark] = marks if mark is Mark.PERSON else np.where(counts > 0.5, marks, unseen)
    return Evidence(log_odds)


def read_steps(stereo: Stereo, pose: Pose, camera: Camera, ground_map: GroundMap) -> Evidence:
    to_world = pose.camera_to_world()
    relief = measure_relief(
        stereo, to_world[1] / pose.height_m, camera.matrix(), visible_ground_m(camera, pose)[0]
    )
    if relief is None:
        return Evidence()
    right, _, ahead = to_world @ relief.ahead
    bearing_deg = float(np.degrees(np.arctan2(right, ahead)))
    to_lanes = ground_map.to_frame(pose, bearing_deg)
    level = _on_the_map(runs_level(relief).astype(np.float32), relief, to_lanes)
    searched = _on_the_map(np.ones_like(relief.match), relief, to_lanes)
    drops, rises = find_steps(relief)
    is_brink = (ground_map.log_odds[Mark.DROP] >= SURE) & (
        ground_map.in_frame_m(pose, bearing_deg)[1] < _BRINK_M
    )
    log_odds = {}
    for mark, steps, cleared in ((Mark.DROP, drops, level * ~is_brink), (Mark.RISE, rises, level)):
        marks = _on_the_map(steps.astype(np.float32), relief, to_lanes) * _STEP_LOG_ODDS[mark]
        unconfirmed = searched * (ground_map.log_odds[mark] < SURE)
        log_odds[mark] = np.where(
            marks > 0, marks, -_LEVEL_LOG_ODDS * cleared - _UNSEEN_LOG_ODDS * unconfirmed
        )
    return Evidence(log_odds, level=level)


def _on_the_map(patches: Grid, relief: Relief, to_lanes: Floats) -> Grid:
    first_m, pitch_m = relief.ranges_m[0], relief.ranges_m[1] - relief.ranges_m[0]
    to_patches = np.array([[1 / LANE_M, 0, -OFFSETS_M[0] / LANE_M], [0, 1 / pitch_m, -first_m / pitch_m]])
    return np.asarray(
        cv2.warpAffine(patches, to_patches @ to_lanes, (CELLS, CELLS), flags=cv2.WARP_INVERSE_MAP), np.float32
    )
