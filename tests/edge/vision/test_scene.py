import cv2
import numpy as np
import pytest

from footwise.cues import Reason
from footwise.records import SceneClass
from footwise.vision.features import channels
from footwise.vision.model import load_model
from footwise.vision.path import path_map, reachable_stretch, walkable_map
from footwise.vision.scene import read_still
from footwise_tools.simulator import gait
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS, Renderer


@pytest.fixture(scope="module")
def model():
    return load_model()


def classes_of(**layers):
    classes = np.zeros((len(SceneClass), 40, 64), np.float32)
    for name, layer in layers.items():
        classes[SceneClass[name.upper()]] = layer
    classes[SceneClass.OTHER] = 1 - classes.sum(axis=0)
    return classes


@pytest.mark.parametrize("footway_columns", [20, 32, 50])
def test_road_beside_a_footway_is_not_walkable_wherever_the_feet_are(footway_columns):
    footway = np.arange(64) < footway_columns
    assert ((walkable_map(classes_of(footway=footway, road=~footway)) > 0.5) == footway).all()


def test_a_square_that_looks_half_like_road_is_walkable_but_a_plain_road_beyond_it_is_not():
    road = np.where(np.arange(40)[:, None] < 20, 1.0, 0.5)
    walkable = walkable_map(classes_of(footway=1 - road, road=road))
    assert walkable[20:].min() > 0.65 and walkable[:20].max() <= 0.5


@pytest.mark.parametrize("name", ["stairs", "soft_ground", "person"])
def test_no_other_class_is_ever_walkable(name):
    assert not walkable_map(classes_of(**{name: 1})).any()


def test_only_the_stretch_at_the_feet_is_path():
    walkable = np.zeros((64, 80), np.float32)
    walkable[30:, 30:50] = walkable[30:60, 55:] = walkable[:20] = 0.9
    path = path_map(walkable, reachable_stretch(walkable))
    assert (path[30:, 30:50] >= 0.5).all() and np.count_nonzero(path >= 0.5) == 34 * 20
    walkable[30:] = 0
    assert reachable_stretch(walkable) is None


@pytest.mark.parametrize(
    ("other", "belief", "joins"),
    [
        (np.s_[30:, 20:30], 0.95, True),
        (np.s_[30:, 20:30], 0.6, False),
        (np.s_[30:50, 20:30], 0.95, False),
    ],
    ids=["beyond a pole", "doubtful", "not at the feet"],
)
def test_a_path_split_by_something_close_keeps_its_other_side(other, belief, joins):
    walkable = np.zeros((64, 80), np.float32)
    walkable[30:, 36:60], walkable[other] = 0.95, belief
    cells = reachable_stretch(walkable)
    assert cells[30:, 36:60].all() and cells[other].any() == joins and not cells[:, 30:36].any()


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_has_no_path(model, level):
    scene = read_still(model, np.full((240, 320, 3), level, np.uint8))
    assert scene.problem is Reason.NO_PATH and scene.path.max() < 0.5


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_features_that_are_not_finite_are_a_fault(model, monkeypatch, value):
    monkeypatch.setattr(channels, "_ENERGY_FLOOR", value)
    scene = read_still(model, np.full((240, 320, 3), 90, np.uint8))
    assert scene.problem is Reason.BAD_FEATURES and not scene.path.any()


@pytest.mark.parametrize("kind", ["roadside", "tactile", "corridor", "cobbles"])
def test_the_path_of_a_simulated_walk_is_found(model, kind):
    course, camera = Course(kind, 0), CAMERAS[66]
    renderer = Renderer(course, camera)
    for (t_s, pose), _ in zip(gait.open_loop(course, fps=2, start_m=6), range(8), strict=False):
        found = read_still(model, renderer.render(pose, t_s)).path >= 0.5
        truth = cv2.resize(renderer.walkable(pose, t_s).view(np.uint8), found.shape[::-1]) > 0
        assert (found & truth).sum() > 0.8 * (found | truth).sum()


def test_a_plain_wall_under_a_slanting_rail_is_not_a_floor(model):
    wall = np.full((240, 320, 3), (150, 148, 160), np.uint8)
    cv2.fillPoly(wall, [np.array([(0, 0), (320, 0), (320, 130), (0, 10)])], (185, 192, 188))
    assert read_still(model, wall).problem is Reason.NO_PATH
