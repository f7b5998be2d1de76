import re
from dataclasses import replace

import numpy as np
import pytest

from footwise import Camera, Core, Frame
from footwise.attention.answer import answer_for_photo
from footwise.attention.terrain import TerrainWatch
from footwise.cues import CueKind, Mode, Reason
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.projection import visible_ground_m
from footwise.records import PosedScene, Scene, SceneKind, Up
from footwise.settings.walking import WearerSettings
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import Renderer
from tests.edge.guidance.ideal import (
    CAMERA,
    PIT,
    Stroll,
    Thing,
    classes_of,
    ending_at,
    kinds_seen,
    open_ground,
    pavement,
    person,
    read_as,
    sign,
    sounded,
    wall,
)

PLAIN = np.full((CAMERA.height_px, CAMERA.width_px, 3), 120, np.uint8)
PLAIN[:, ::16] = PLAIN[:, 1::16] = PLAIN[:, 2::16] = 40  # joints, or it would pass for a covered lens
POSE = Pose(0, 0, 1.6, 0, -15)


def scene_of(kinds, up):
    flat = np.ones((10, 16), np.float32)
    return Scene(0.0, flat, flat, flat, flat, None, classes_of(kinds), kinds, up)


def scene_at(pose, ground=open_ground, things=(), sd_deg=2.0):
    kinds = kinds_seen(ground, things, pose, 0.0, np.random.default_rng(0))
    return scene_of(kinds, Up(pose.pitch_deg, pose.roll_deg, sd_deg))


def of_photo(scene):
    return answer_for_photo(PLAIN, scene, CAMERA, WearerSettings())


def standing(*street, **more):
    stroll = Stroll(*street, picture=PLAIN, **more)
    stroll.stand(2.5)
    return stroll


def road_on_the_left(x_m, z_m):
    return np.where(x_m > -1, SceneKind.FOOTWAY, SceneKind.ROAD)


@pytest.mark.parametrize(
    ("ground", "things", "words"),
    [
        (open_ground, [], "Path, seen from 2 to 6 metres."),
        (road_on_the_left, [person(1.2, 3)], "Path. Person, 1 o'clock, 3 metres. Road left."),
        (open_ground, [Thing(0, 4.2, 0.6)], "Obstacle ahead, 4 metres."),
        (open_ground, [person(-1, 5)], "Path, seen from 2 to 6 metres. Person just left, 5 metres."),
        (open_ground, [person(0, 1.2)], "Person ahead."),
        (pavement(1), [], "Path, seen from 2 to 6 metres. Road both sides."),
        (ending_at(0, SceneKind.ROAD), [], "Road."),
        (ending_at(4.2, SceneKind.STAIRS_DOWN), [], "Stairs down ahead, 4 metres."),
        (ending_at(4.2, SceneKind.STAIRS_UP), [], "Stairs up ahead, 4 metres."),
        (ending_at(4.2, SceneKind.CROSSING), [], "Crossing ahead, 4 metres."),
        (ending_at(4.2, SceneKind.WATER), [], "Water ahead, 4 metres."),
        (open_ground, [Thing(0, 4.2, 0.9, 2, SceneKind.DOOR)], "Door ahead, 4 metres."),
        (open_ground, [wall(4.2)], "Wall ahead, 4 metres."),
        (open_ground, [Thing(0, 4.2, 1.8, 1.5, SceneKind.VEHICLE)], "Vehicle ahead, 4 metres."),
    ],
)
def test_a_wearer_standing_still_and_a_photo_get_the_same_answer(ground, things, words):
    assert standing(ground, things).ask() == words
    assert of_photo(scene_at(POSE, ground, things)) == words


@pytest.mark.parametrize(
    ("street", "word"),
    [
        ({"ground": ending_at(10, SceneKind.STAIRS_DOWN)}, "Stairs down"),
        ({"ground": ending_at(10, PIT)}, "Drop"),
        ({"ground": ending_at(10, SceneKind.CROSSING)}, "Crossing"),
        ({"things": [sign(10)]}, "Head height"),
        ({"things": [Thing(0, 10, 0.4, 0.6)]}, "Obstacle"),
    ],
)
def test_the_answer_names_what_guidance_warned_of_even_once_it_is_out_of_view(street, word):
    stroll = Stroll(**street)
    first = sounded(stroll.to(8.2), CueKind.NOTICE, CueKind.EDGE)[0]
    stroll.pitch_deg = -35.0 if word == "Head height" else 0.0
    stroll.stand(2)
    assert first.words.startswith(word)
    assert stroll.ask().startswith(f"{word} ahead, 2 metres.")


@pytest.mark.parametrize(("has_parallax", "word"), [(True, "clear"), (False, "seems clear")])
def test_the_way_is_clear_only_where_guidance_says_go_and_parallax_found_it_level(has_parallax, word):
    stroll = Stroll(has_parallax=has_parallax)
    assert stroll.go(1)[-1].cue.reason is Reason.UNSEEN and "clear" not in stroll.ask()
    assert stroll.go(5)[-1].cue.kind is CueKind.NONE and stroll.ask() == f"Path, {word} for 6 metres."


def test_a_photo_is_read_by_its_own_up():
    assert (
        of_photo(scene_at(Pose(0, 0, 1.6, 0, 0), things=[Thing(0, 5.0, 0.6)])) == "Obstacle ahead, 5 metres."
    )


def drawn(ground, things=()):
    return scene_at(POSE, ground, things)


@pytest.mark.parametrize(
    "where", [lambda x, z: (x > 1) & (z > 3), lambda x, z: z > 4.6], ids=["beside", "beyond"]
)
def test_stairs_down_in_the_way_are_not_named_after_a_flight_up(where):
    def ground(x_m, z_m):
        down = (np.abs(x_m) < 0.8) & (z_m > 3)
        return np.select(
            [where(x_m, z_m), down], [SceneKind.STAIRS_UP, SceneKind.STAIRS_DOWN], SceneKind.FOOTWAY
        )

    assert of_photo(drawn(ground)).startswith("Stairs down ahead, 3 metres.")


@pytest.mark.parametrize("kind", [SceneKind.WATER, SceneKind.STAIRS_DOWN, SceneKind.CROSSING])
def test_what_runs_beside_the_way_is_not_ahead_and_hides_nothing_that_is(kind):
    def ground(x_m, z_m):
        return np.where(x_m > 0.9, kind, SceneKind.FOOTWAY)

    assert "ahead" not in of_photo(drawn(ground))
    assert "Obstacle ahead, 3 metres." in of_photo(drawn(ground, [Thing(0, 3.2, 0.3)]))


def test_a_door_beside_a_post_does_not_name_it():
    scene = drawn(open_ground, [Thing(0, 4.2, 0.3), Thing(1.1, 4.2, 0.9, 2.0, SceneKind.DOOR)])
    assert of_photo(scene).startswith("Obstacle ahead, 4 metres. Door")


def test_a_crossing_further_on_does_not_hide_the_road_underfoot():
    words = of_photo(drawn(lambda x_m, z_m: np.where(z_m > 4, SceneKind.CROSSING, SceneKind.ROAD)))
    assert words == "Road. Crossing ahead, 4 metres."


def test_a_long_answer_loses_its_clear_and_keeps_its_road():
    assert (
        standing(pavement(1), [person(1.2, 3)]).ask() == "Path. Person, 1 o'clock, 3 metres. Road both sides."
    )


def test_stairs_at_the_top_of_a_picture_that_points_down_are_near():
    scene = scene_at(Pose(0, 0, 1.6, 0, -45), ending_at(2.0, SceneKind.STAIRS_DOWN))
    assert of_photo(scene) == "Stairs down ahead, 2 metres."


@pytest.mark.parametrize("seed", range(20))
def test_no_distance_is_given_that_the_picture_could_not_show(seed):
    pitch_deg, sd_deg = np.random.default_rng(seed).uniform((-60, 1), (5, 12))
    pose = Pose(0, 0, 1.6, 0, pitch_deg)
    nearest_m, farthest_m = visible_ground_m(CAMERA, pose)
    words = of_photo(scene_at(pose, sd_deg=sd_deg))
    assert words.startswith("Path") and "clear" not in words
    for from_m, to_m in re.findall(r"seen from (\d) to (\d)", words):
        assert int(from_m) > nearest_m - 0.6
        assert int(to_m) <= min(farthest_m, 1.6 / np.radians(3 * sd_deg))


def test_a_photo_says_where_its_view_begins_and_gives_no_distance_by_a_doubtful_pitch():
    assert of_photo(scene_at(Pose(0, 0, 1.6, 0, -2))) == "Path, seen from 4 to 6 metres."
    scene = scene_at(Pose(0, 0, 1.6, 0, -15), things=[Thing(0, 4.3, 0.6)])
    assert (
        of_photo(replace(scene, up=Up(-15, 0, 10))) == of_photo(replace(scene, up=None)) == "Obstacle ahead."
    )


@pytest.mark.parametrize("kerb_m", np.arange(0.5, 6, 0.9))
def test_the_way_is_never_clear_across_a_road(kerb_m):
    def ground(x_m, z_m):
        return np.where((z_m > kerb_m) & (z_m < kerb_m + 3), SceneKind.ROAD, SceneKind.FOOTWAY)

    stroll = Stroll(ground, z_m=-6.0)
    stroll.to(0)
    words = stroll.ask()
    assert all(int(metres) <= kerb_m + 0.2 for metres in re.findall(r"clear for (\d)", words))
    assert "road" in words.lower()


def test_a_road_is_named_beyond_ground_that_cannot_be_named():
    scene = scene_at(POSE, ending_at(4.2, SceneKind.ROAD))
    kinds = read_as(SceneKind.FOOTWAY, footway=0.5, soft_ground=0.5)(scene.kinds)
    words = of_photo(scene_of(kinds, scene.up))
    assert "Road" in words and "Path" not in words


def test_crossing_mode_never_calls_the_way_clear():
    stroll = Stroll(mode=Mode.CROSSING)
    stroll.go(5)
    assert stroll.ask() == "Path."


def test_a_fall_comes_first_and_is_told_even_in_the_dark():
    stroll = Stroll(ending_at(10, PIT), [person(1, 9.5), person(-1, 9.5)])
    stroll.to(7)
    stroll.stand(0.5)
    assert stroll.ask().startswith("Drop ahead, 3 metres.")
    stroll.problem = Reason.DARK
    stroll.stand(2)
    assert stroll.ask().startswith("Cannot see. Drop ahead, 3 metres.")


@pytest.mark.parametrize(
    ("change", "words"), [({"roll_deg": 35.0}, "Unsure."), ({"problem": Reason.COVERED}, "Cannot see.")]
)
def test_a_doubtful_or_stale_view_is_never_clear(change, words):
    stroll = Stroll()
    stroll.go(5)
    assert "clear" in stroll.ask()
    vars(stroll).update(change)
    stroll.stand(2)
    assert stroll.ask() == words


def test_the_road_beside_is_named_before_a_second_obstacle_beside():
    words = standing(road_on_the_left, [Thing(0, 4.2, 0.4), Thing(1.1, 3, 0.4)]).ask()
    assert words.endswith("Obstacle ahead, 4 metres. Road left.")


def test_ground_whose_place_was_lost_is_not_clear():
    stroll = Stroll()
    stroll.go(5)
    assert "clear" in stroll.ask()
    stroll.lose_track()
    stroll.stand(1)
    assert "clear" not in stroll.ask()


@pytest.mark.parametrize("seed", range(4))
def test_no_pose_camera_or_scene_breaks_the_answer_or_the_terrain(seed):
    rng, terrain = np.random.default_rng(seed), TerrainWatch()
    for step in range(40):
        size_px = [(320, 240), (368, 208), (208, 368), (784, 96), (96, 784)][rng.integers(5)]
        camera = Camera.from_hfov(*size_px, rng.choice([1.5, 20, 66, 66, 110, 160]))
        camera = replace(camera, distortion=(-0.3, 0.1, 0, 0, 0)) if rng.random() < 0.3 else camera
        pitch_deg, roll_deg, aside_deg = rng.uniform(-1, 1, 3) * (90, 180, 180) * rng.choice([0.1, 0.3, 1], 3)
        pose = Pose(
            *rng.normal(0, 500, 2), rng.uniform(0.5, 2.3), rng.uniform(-180, 180), pitch_deg, roll_deg
        )
        kinds = rng.dirichlet(rng.choice([0.05, 5], len(SceneKind)), (40, 64)).transpose(2, 0, 1)
        priority = rng.random((10, 16), np.float32) * rng.integers(2)
        scene = scene_of(kinds.astype(np.float32, order="C"), Up(pitch_deg, roll_deg, rng.uniform(0.5, 30)))
        scene = replace(scene, priority=priority, foothold=priority)
        picture = rng.integers(0, rng.choice([1, 256]), (*size_px[::-1], 3), np.uint8)
        terrain.is_rough = True
        terrain.see(
            PosedScene(picture, scene, camera, pose), Walk(step, pose, pose.yaw_deg + aside_deg, 1.0, step)
        )
        assert np.isfinite(terrain.foothold_worth_m(pose.yaw_deg + np.arange(-50.0, 51))).all()
        words = answer_for_photo(picture, scene, camera, WearerSettings())
        assert 1 <= words.count(".") <= 3 and len(words.split()) <= 14


def test_the_core_answers_only_when_asked_and_needs_no_walking():
    renderer, core = Renderer(course := Course("straight", 200), CAMERA), Core(CAMERA)
    pose = next(open_loop(course, fps=30))[1]
    frames = (Frame(renderer.render(pose, step / 15), step / 15, asks=step in (0, 29)) for step in range(30))
    first, *between, last = (core.step(frame).answer for frame in frames)
    assert set(between) == {None}
    assert first.startswith("Path") and re.fullmatch(r"Path, seen from 2 to [56] metres.", last)
