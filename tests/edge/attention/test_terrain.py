import cv2
import numpy as np
import pytest

from footwise.attention.terrain import ROUGH, difficulty_ahead
from footwise.cues import CueKind, Reason
from footwise.pose import Pose
from footwise.records import PosedScene, Scene, SceneClass
from tests.edge.guidance.ideal import CAMERA, Stroll, Thing, sounded

POSE = Pose(0, 0, 1.6, 0, -15)
_PIXELS = np.indices((CAMERA.height_px, CAMERA.width_px))[::-1].reshape(2, -1).T
_RAYS = POSE.camera_to_world() @ np.vstack([CAMERA.to_plane(_PIXELS).T, np.ones(len(_PIXELS))])
X_M, Z_M = (_RAYS[::2] * POSE.height_m / np.maximum(_RAYS[1], 0.05)).reshape(2, CAMERA.height_px, -1)
STONES = np.random.default_rng(0).uniform(0.5, 1.3, (512, 512))
NOISE = np.random.default_rng(1).normal(0, 2, X_M.shape)


def difficulty_of(shade, kind=SceneClass.FOOTWAY):
    classes = np.zeros((len(SceneClass), 40, 64), np.float32)
    classes[kind] = 1
    scene = Scene(0.0, *classes[:4], None, classes, classes)
    return difficulty_ahead(PosedScene(picture_of(shade), scene, CAMERA, POSE), 0.0)


def picture_of(shade):
    return cv2.cvtColor(
        cv2.GaussianBlur((140 * shade + NOISE).clip(0, 255), (0, 0), 0.6).astype(np.uint8), cv2.COLOR_GRAY2BGR
    )


def cobbles(walked_m=0.0):
    return STONES[((Z_M + walked_m) / 0.08).astype(int) % 512, (X_M / 0.06).astype(int) % 512]


@pytest.mark.parametrize(
    ("shade", "is_rough"),
    [
        (cobbles(), True),
        (0.4 * cobbles(), True),
        (1.0, False),
        (np.where((X_M + Z_M) % 1.2 < 0.5, 0.25, 1), False),
        (np.where(Z_M % 0.8 < 0.4, 1.7, 0.6), False),
        (np.where(X_M % 0.8 < 0.4, 1.7, 0.6), False),
    ],
    ids=["cobbles", "shaded cobbles", "plain", "slanting shadows", "bars across", "zebra stripes"],
)
def test_stones_are_rough_and_shadows_and_paint_are_not(shade, is_rough):
    assert (difficulty_of(shade) > ROUGH) == is_rough


@pytest.mark.parametrize("kind", [SceneClass.PERSON, SceneClass.OTHER, SceneClass.STAIRS])
def test_the_texture_of_what_is_not_ground_is_not_measured(kind):
    assert difficulty_of(cobbles(), kind) is None


def walk_over(rough_from_m, stroll, seconds):
    results = []
    for _ in range(round(seconds * 5)):
        stroll.picture = picture_of(np.where(Z_M + stroll.z_m > rough_from_m, cobbles(stroll.z_m), 1))
        results += stroll.go(0.2)
    return results


@pytest.mark.parametrize(("rough_from_m", "count"), [(9, 1), (9.6, 1), (0, 0), (99, 0)])
def test_there_is_one_notice_before_smooth_ground_turns_rough(rough_from_m, count):
    cues = sounded(walk_over(rough_from_m, Stroll(), 11), CueKind.NOTICE)
    assert [cue.reason for cue in cues] == [Reason.ROUGH] * count
    assert all(1.5 < rough_from_m - 1.2 * cue.t_s < 5 for cue in cues)


@pytest.mark.parametrize(("rough_from_m", "chooses"), [(0, True), (99, False)])
def test_only_on_rough_ground_does_foothold_priority_choose_the_way_round(rough_from_m, chooses):
    chosen = []
    for side in -1, 1:
        foothold = np.tile(side * np.linspace(-1, 1, 16) > 0, (10, 1)).astype(np.float32)
        results = walk_over(rough_from_m, Stroll(things=[Thing(0, 8)], foothold=foothold), 5.2)
        chosen.append(np.sign(sounded(results, CueKind.STEER)[0].direction_deg))
    assert (chosen == [-1, 1]) == chooses
