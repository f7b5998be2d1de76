from dataclasses import replace

import cv2
import numpy as np
import pytest

from footwise.camera import Camera
from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.cues import Reason
from footwise.pose import Pose
from footwise.records import SceneClass
from footwise.vision import channels
from footwise.vision.model import Maps, load_model
from footwise.vision.network import horizon_of
from footwise.vision.path import path_map, reachable_stretch, walkable_map
from footwise.vision.scene import SceneReader, read_still
from footwise_tools.simulator import gait
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS, Renderer

CAMERA = Camera.from_hfov(320, 240, 66)
GRAVEL = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
START = Pose(0, 0, 1.6, 0, -15)


@pytest.fixture(scope="module")
def model():
    return load_model()


def classes_of(**layers):
    classes = np.zeros((len(SceneClass), 40, 64), np.float32)
    for name, layer in layers.items():
        classes[SceneClass[name.upper()]] = layer
    classes[SceneClass.OTHER] = 1 - classes.sum(axis=0)
    return classes


class Gullible:
    """Stands in for a model that sees kerbs but takes any road that it is not told of for a footway."""

    def __init__(self, is_kerb, is_road=lambda x_m, z_m: False):
        self.is_kerb, self.is_road, self.reader, self.t_s = is_kerb, is_road, SceneReader(self, CAMERA), 0.0

    def maps(self, picture):
        ground = np.where(self.is_kerb(self.x_m, self.z_m), 0.05, 0.95).astype(np.float32)
        road = ground * self.is_road(self.x_m, self.z_m)
        return Maps(ground, ground, ground, classes_of(footway=ground - road, road=road), None)

    def see(self, **pose):
        pose, self.t_s = replace(START, **pose), self.t_s + 0.1
        plane = CAMERA.resized(64, 40).to_plane(np.indices((40, 64))[::-1].reshape(2, -1).T)
        x, y, z = pose.camera_to_world() @ np.column_stack([plane, np.ones(len(plane))]).T
        reach = pose.height_m / np.maximum(y, 1e-3)
        self.x_m, self.z_m = (pose.x_m + x * reach).reshape(40, 64), (pose.z_m + z * reach).reshape(40, 64)
        return self.reader.read(GRAVEL, self.t_s, pose)


def beside_a_road():
    world = Gullible(lambda x_m, z_m: (abs(x_m - 1.1) < 0.2) | (x_m < -0.9) | (np.hypot(x_m, z_m) > 12))
    for step in range(10):
        assert world.see(z_m=step * 0.12).problem is None
    return world


def test_a_head_turned_to_the_road_keeps_the_pavement_as_the_path():
    world = beside_a_road()
    for yaw_deg in range(0, 36, 5):
        on_path = world.see(z_m=1.2, yaw_deg=yaw_deg).path >= 0.5
        assert on_path.any() and world.x_m[on_path].max() < 1
    alone = Gullible(world.is_kerb)
    on_path = alone.see(z_m=1.2, yaw_deg=35).path >= 0.5
    assert alone.x_m[on_path].min() > 1, "without the memory, this view is taken for the road"


def test_a_head_turned_right_away_is_unsure_and_recovers_at_once():
    world = beside_a_road()
    for _ in range(20):
        scene = world.see(z_m=1.2, yaw_deg=80)
        assert scene.problem is Reason.LOOKING_AWAY and scene.path.max() < 0.5
    assert world.see(z_m=1.2).problem is None


def test_a_wearer_who_turns_round_is_guided_again():
    world = beside_a_road()
    assert [world.see(z_m=1.2, yaw_deg=180).problem for _ in range(35)][-1] is None


def test_the_road_beyond_a_kerb_is_not_adopted_until_the_wearer_steps_onto_it():
    world = Gullible(lambda x_m, z_m: abs(z_m - 6.3) < 0.3)
    for z_m in [*np.arange(0, 5, 0.12), *[5.0] * 100]:
        on_path = world.see(z_m=z_m).path >= 0.5
        assert not (on_path & (world.z_m > 6.3)).any()
    assert [world.see(z_m=z_m).problem for z_m in np.arange(5, 8, 0.12)][-1] is None


def test_a_road_that_fills_the_view_is_not_the_path_of_someone_at_its_kerb():
    world = Gullible(lambda x_m, z_m: np.hypot(x_m, z_m) > 30, is_road=lambda x_m, z_m: z_m > 6)
    for z_m in [*np.arange(0, 5, 0.12), *[5.0] * 100]:
        assert not ((world.see(z_m=z_m).path >= 0.5) & (world.z_m > 6.1)).any()
    assert [world.see(z_m=z_m).problem for z_m in np.arange(5, 8, 0.12)][-1] is None


@pytest.mark.parametrize("footway_columns", [20, 32, 50])
def test_road_beside_a_footway_is_not_walkable_wherever_the_feet_are(footway_columns):
    footway = np.arange(64) < footway_columns
    assert ((walkable_map(classes_of(footway=footway, road=~footway)) > 0.5) == footway).all()


def test_a_square_that_looks_half_like_road_is_walkable_but_a_plain_road_beyond_it_is_not():
    road = np.where(np.arange(40)[:, None] < 20, 1.0, 0.5)
    walkable = walkable_map(classes_of(footway=1 - road, road=road))
    assert walkable[20:].min() > 0.7 and walkable[:20].max() <= 0.5


@pytest.mark.parametrize("name", ["stairs", "soft_ground", "person"])
def test_no_other_class_is_ever_walkable(name):
    assert not walkable_map(classes_of(**{name: 1})).any()


@pytest.mark.parametrize("ends", [(0.5, 0.5), (0.2, 0.4), (0.9, 0.1)])
def test_the_horizon_is_the_line_under_what_lies_above_it(ends):
    heights = np.interp(np.arange(64) + 0.5, (0, 64), ends) * 40
    above = (heights - np.arange(40)[:, None]).clip(0, 1).astype(np.float32)
    assert horizon_of(above) == pytest.approx(ends, abs=1e-3)


@pytest.mark.parametrize("level", [0, 0.5, 1])
def test_a_horizon_that_is_out_of_view_or_a_guess_is_unknown(level):
    assert horizon_of(np.full((40, 64), level, np.float32)) is None


def test_nothing_far_above_the_horizon_is_path():
    on_path = Gullible(lambda x_m, z_m: x_m > 1e9).see(pitch_deg=0).path >= 0.5
    assert on_path[20:].all() and not on_path[:17].any()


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
        (np.s_[30:, 20:30], 0.75, False),
        (np.s_[30:, :30], 0.95, False),
        (np.s_[30:50, 20:30], 0.95, False),
    ],
    ids=["beyond a pole", "doubtful", "as wide as a road", "not at the feet"],
)
def test_a_path_split_by_something_close_keeps_its_other_side(other, belief, joins):
    walkable = np.zeros((64, 80), np.float32)
    walkable[30:, 36:60], walkable[other] = 0.95, belief
    cells = reachable_stretch(walkable, [50 * 80 + 40]).cells
    assert cells[30:, 36:60].all() and cells[other].any() == joins and not cells[:, 30:36].any()


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_has_no_path(model, level):
    scene = read_still(model, np.full((240, 320, 3), level, np.uint8))
    assert scene.problem is Reason.NO_PATH and scene.path.max() < 0.5


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_features_that_are_not_finite_are_a_fault(model, monkeypatch, value):
    monkeypatch.setattr(channels, "_ENERGY_FLOOR", value)
    scene = SceneReader(model, CAMERA).read(np.full((240, 320, 3), 90, np.uint8), 0.0, START)
    assert scene.problem is Reason.BAD_FEATURES and not scene.path.any()


@pytest.mark.parametrize("kind", ["roadside", "tactile", "corridor", "cobbles"])
def test_the_path_of_a_simulated_walk_is_found(model, kind):
    course, camera = Course(kind, 0), CAMERAS[66]
    renderer, reader = Renderer(course, camera), SceneReader(model, camera)
    for (t_s, pose), _ in zip(gait.open_loop(course, fps=2, start_m=6), range(8), strict=False):
        found = reader.read(renderer.render(pose, t_s), t_s, pose).path >= 0.5
        truth = cv2.resize(renderer.walkable(pose, t_s).view(np.uint8), found.shape[::-1]) > 0
        assert (found & truth).sum() > 0.8 * (found | truth).sum()


@pytest.mark.parametrize("step", [1, -1], ids=["as filmed", "mirrored"])
def test_the_road_beside_a_real_kerb_is_never_path(model, real_data, step):
    found = []
    with open_source(real_data / "walks" / "kerb-and-pole.mp4") as source:
        core = Core(source.camera, model=model)
        for frame in source:
            scene = core.step(replace(frame, picture=frame.picture[:, ::step].copy())).scene
            on_path = scene.path[:, ::step] >= 0.5
            assert not on_path[20:, :23].any()  # the kerb never comes this far left
            found.append(on_path.any())
    assert np.mean(found) > 0.4


def test_a_plain_wall_under_a_slanting_rail_is_not_a_floor(model):
    wall = np.full((240, 320, 3), (150, 148, 160), np.uint8)
    cv2.fillPoly(wall, [np.array([(0, 0), (320, 0), (320, 130), (0, 10)])], (185, 192, 188))
    assert read_still(model, wall).problem is Reason.NO_PATH
