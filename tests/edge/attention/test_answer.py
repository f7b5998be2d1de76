import re
from dataclasses import replace

import numpy as np
import pytest

from footwise import Camera, Core, Frame
from footwise.attention.ahead import Glimpse
from footwise.attention.answer import answer, answer_for_photo
from footwise.attention.terrain import TerrainWatch
from footwise.cues import Mode, Reason
from footwise.guidance.corridor import Corridor
from footwise.mapping.grid import Mark
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.projection import visible_ground_m
from footwise.records import KINDS_OF, Scene, SceneClass, SceneKind, Up
from footwise.settings.walking import WearerSettings
from footwise.vision.older import kinds_of
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import Renderer
from tests.edge.guidance.ideal import CAMERA, Stroll, Thing, classes_seen, ending_at, open_ground, pavement

PLAIN = np.full((CAMERA.height_px, CAMERA.width_px, 3), 120, np.uint8)
PLAIN[:, ::16] = PLAIN[:, 1::16] = PLAIN[:, 2::16] = 40  # joints, or it would pass for a covered lens
ACROSS_M = np.arange(-2, 2, 0.1)


def scene_at(pose, ground=open_ground, things=(), sd_deg=2.0):
    classes, flat = (
        classes_seen(ground, things, pose, 0.0, np.random.default_rng(0)),
        np.ones((10, 16), np.float32),
    )
    return Scene(
        0.0,
        flat,
        flat,
        flat,
        flat,
        None,
        classes,
        kinds_of(classes),
        Up(pose.pitch_deg, pose.roll_deg, sd_deg),
    )


def asked(stroll, problem=None, age_s=0.0):
    walk, pose = stroll.walk, stroll.walk.pose
    glimpse = Glimpse(
        PLAIN, replace(scene_at(pose, stroll.ground, stroll.things), t_s=walk.t_s - age_s), pose, CAMERA
    )
    corridor = stroll.guide.corridor_along(stroll.mapper, walk, pose.yaw_deg)
    return answer(
        glimpse, problem, walk, 0.3, stroll.mode, corridor, stroll.mapper.map.hazards(walk.t_s, pose)
    )


def standing(*street, **more):
    stroll = Stroll(*street, **more)
    stroll.go(1.5, speed_mps=0)
    return stroll


def road_on_the_left(x_m, z_m):
    return np.where(x_m > -1, SceneClass.FOOTWAY, SceneClass.ROAD)


def person(x_m, z_m):
    return Thing(x_m, z_m, 0.5, 1.7, SceneClass.PERSON)


@pytest.mark.parametrize(
    ("ground", "things", "words"),
    [
        (open_ground, [], "Path, seems clear for 6 metres."),
        (
            road_on_the_left,
            [person(1.2, 3)],
            "Path, seems clear for 6 metres. Person, 1 o'clock, 3 metres. Road left.",
        ),
        (
            open_ground,
            [Thing(0, 4.3, 0.6)],
            "Obstacle ahead, 4 metres.",
        ),
        (open_ground, [person(-1, 5)], "Path, seems clear for 6 metres. Person just left, 5 metres."),
        (open_ground, [person(0, 1.2)], "Person ahead, close."),
        (pavement(1), [], "Path, seems clear for 6 metres. Road both sides."),
        (
            ending_at(4.4, SceneClass.STAIRS),
            [],
            "Stairs ahead, 4 metres.",
        ),
        (ending_at(0, SceneClass.ROAD), [], "Road."),
    ],
)
def test_a_wearer_standing_still_and_a_photo_get_the_same_answer(ground, things, words):
    stroll = standing(ground, things)
    assert asked(stroll) == words
    assert (
        answer_for_photo(PLAIN, scene_at(stroll.walk.pose, ground, things), CAMERA, WearerSettings()) == words
    )


def of_photo(scene):
    return answer_for_photo(PLAIN, scene, CAMERA, WearerSettings())


def seen_as(scene, kind):
    """With all of this kind's broad class, below the horizon, taken for it."""
    broad = next(broad for broad, kinds in KINDS_OF.items() if kind in kinds)
    scene.kinds[list(KINDS_OF[broad]), 8:] = 0
    scene.kinds[kind, 8:] = scene.classes[broad, 8:]
    return scene


def test_a_photo_is_read_by_its_own_up():
    assert (
        of_photo(scene_at(Pose(0, 0, 1.6, 0, 0), things=[Thing(0, 5.3, 0.6)])) == "Obstacle ahead, 5 metres."
    )


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (SceneKind.STAIRS_DOWN, "Stairs down"),
        (SceneKind.STAIRS_UP, "Stairs up"),
        (SceneKind.CROSSING, "Crossing"),
        (SceneKind.KERB, "Kerb and road"),
        (SceneKind.DOOR, "Door"),
        (SceneKind.WALL, "Wall"),
        (SceneKind.VEHICLE, "Vehicle"),
        (SceneKind.WATER, "Water"),
    ],
)
def test_what_lies_across_the_way_is_named_once_by_its_kind(kind, words):
    broad = next(broad for broad, kinds in KINDS_OF.items() if kind in kinds)
    scene = seen_as(scene_at(Pose(0, 0, 1.6, 0, -15), ending_at(4.2, broad)), kind)
    assert of_photo(scene) == f"{words} ahead, 4 metres."


def drawn(ground, things=()):
    """A scene from exact kinds, where `ground` gives a SceneKind for each place."""
    pose = Pose(0, 0, 1.6, 0, -15)
    scene = scene_at(pose)
    for kind in SceneKind:
        broad = next(broad for broad, kinds in KINDS_OF.items() if kind in kinds)

        def only(x_m, z_m, kind=kind):
            return np.where(ground(x_m, z_m) == kind, SceneClass.ROAD, SceneClass.FOOTWAY)

        shares = scene_at(pose, only, things).classes
        scene.kinds[kind] = shares.argmax(axis=0) == SceneClass.ROAD
        scene.kinds[kind] += (shares.argmax(axis=0) == broad) * (kind in (SceneKind.PERSON, SceneKind.OTHER))
    scene.classes[:] = [scene.kinds[list(kinds)].sum(axis=0) for kinds in KINDS_OF.values()]
    return scene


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
    scene = drawn(lambda x_m, z_m: 0 * x_m, [Thing(0, 4.2, 0.3), Thing(1.1, 4.2, 0.9, 2.0)])
    scene.kinds[[SceneKind.DOOR, SceneKind.OTHER], :, 39:] = scene.kinds[
        [SceneKind.OTHER, SceneKind.DOOR], :, 39:
    ]
    assert of_photo(scene).startswith("Obstacle ahead, 4 metres. Door")


def test_a_crossing_further_on_does_not_hide_the_road_underfoot():
    words = of_photo(drawn(lambda x_m, z_m: np.where(z_m > 4, SceneKind.CROSSING, SceneKind.ROAD)))
    assert words == "Road. Crossing ahead, 4 metres."


def test_a_long_answer_loses_its_clear_and_keeps_its_road():
    assert (
        asked(standing(pavement(1), [person(1.2, 3)]))
        == "Path. Person, 1 o'clock, 3 metres. Road both sides."
    )


def test_stairs_at_the_top_of_a_picture_that_points_down_are_near():
    scene = scene_at(Pose(0, 0, 1.6, 0, -45), ending_at(2.0, SceneClass.STAIRS))
    assert of_photo(scene) == "Stairs ahead, 2 metres."


@pytest.mark.parametrize("seed", range(20))
def test_no_distance_is_given_that_the_picture_could_not_show(seed):
    pitch_deg, sd_deg = np.random.default_rng(seed).uniform((-60, 1), (5, 12))
    pose = Pose(0, 0, 1.6, 0, pitch_deg)
    nearest_m, farthest_m = visible_ground_m(CAMERA, pose)
    for metres in re.findall(r"clear for (\d)", of_photo(scene_at(pose, sd_deg=sd_deg))):
        assert nearest_m < 3 and int(metres) <= min(farthest_m, 1.6 / np.tan(np.radians(3 * sd_deg)))


def test_a_photo_says_where_its_view_begins_and_gives_no_distance_by_a_doubtful_pitch():
    assert of_photo(scene_at(Pose(0, 0, 1.6, 0, -2))) == "Path, seen from 4 metres."
    scene = scene_at(Pose(0, 0, 1.6, 0, -15), things=[Thing(0, 4.3, 0.6)])
    assert (
        of_photo(replace(scene, up=Up(-15, 0, 10))) == of_photo(replace(scene, up=None)) == "Obstacle ahead."
    )


@pytest.mark.parametrize("kerb_m", np.arange(0.5, 6, 0.9))
def test_the_way_is_never_clear_across_a_road(kerb_m):
    def ground(x_m, z_m):
        return np.where((z_m > kerb_m) & (z_m < kerb_m + 3), SceneClass.ROAD, SceneClass.FOOTWAY)

    words = asked(standing(ground))
    assert all(int(metres) <= kerb_m + 0.2 for metres in re.findall(r"clear for (\d)", words))
    assert "road" in words.lower()


def test_a_road_is_named_beyond_ground_that_cannot_be_named():
    scene = scene_at(Pose(0, 0, 1.6, 0, -15), ending_at(4.2, SceneClass.ROAD))
    scene.classes[[SceneClass.FOOTWAY, SceneClass.SOFT_GROUND]] = scene.classes[SceneClass.FOOTWAY] / 2
    words = answer_for_photo(PLAIN, scene, CAMERA, WearerSettings())
    assert words.startswith("No path seen. Road ahead, 4 metres.")


def test_crossing_mode_never_calls_the_way_clear():
    assert asked(standing(mode=Mode.CROSSING)) == "Path."


def test_a_drop_on_the_map_ends_the_way_and_is_told_even_in_the_dark():
    stroll = standing(things=[person(1, 3), person(-1, 3)])
    stroll.mark(Mark.DROP, ACROSS_M, 2.2)
    assert asked(stroll).startswith("Drop ahead, 2 metres.")
    assert asked(stroll, Reason.DARK) == "Cannot see. Drop ahead, 2 metres."


@pytest.mark.parametrize(
    ("problem", "age_s", "words"),
    [
        (Reason.TILTED, 0.1, "Unsure. Person, 1 o'clock, 3 metres."),
        (Reason.COVERED, 2.0, "Cannot see."),
        (Reason.NO_MOTION, 2.0, "Cannot see."),
    ],
)
def test_a_doubtful_or_stale_view_is_never_clear(problem, age_s, words):
    assert asked(standing(things=[person(1.2, 3)]), problem, age_s) == words


def test_the_road_beside_is_named_before_a_second_obstacle_beside():
    words = asked(standing(road_on_the_left, [Thing(0, 4.3, 0.4), Thing(1.1, 3, 0.4)]))
    assert words.endswith("Obstacle ahead, 4 metres. Road left.")


def test_ground_that_the_map_does_not_know_is_not_clear():
    stroll = standing()
    stroll.mapper.map.lose_track()
    assert asked(stroll, Reason.NO_MOTION) == "Path."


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
        classes = rng.dirichlet(rng.choice([0.05, 5], len(SceneClass)), (40, 64)).T.swapaxes(1, 2)
        priority = rng.random((10, 16), np.float32) * rng.integers(2)
        scene = Scene(
            0.0,
            priority,
            priority,
            priority,
            priority,
            None,
            classes := classes.astype(np.float32).copy(),
            kinds_of(classes)[rng.permutation(len(SceneKind))],
            Up(pitch_deg, roll_deg, rng.uniform(0.5, 30)),
        )
        picture = rng.integers(0, rng.choice([1, 256]), (*size_px[::-1], 3), np.uint8)
        terrain.is_rough = True
        terrain.see(picture, scene, pose, camera, Walk(step, pose, pose.yaw_deg + aside_deg, 1.0, step))
        assert np.isfinite(terrain.foothold_worth_m(pose.yaw_deg + np.arange(-50.0, 51))).all()
        corridor = Corridor(8.5, 0.0, None, None, np.empty(0))
        live = answer(
            Glimpse(picture, scene, pose, camera), None, Walk(0.0, pose, 0.0), 0.3, Mode.WALK, corridor, ()
        )
        for words in live, answer_for_photo(picture, scene, camera, WearerSettings()):
            assert 1 <= words.count(".") <= 3 and len(words.split()) <= 14


def test_the_core_answers_only_when_asked_and_needs_no_walking():
    renderer, core = Renderer(course := Course("straight", 0), CAMERA), Core(CAMERA)
    pose = next(open_loop(course, fps=30))[1]
    frames = (Frame(renderer.render(pose, step / 15), step / 15, asks=step in (0, 29)) for step in range(30))
    first, *between, last = (core.step(frame).answer for frame in frames)
    assert set(between) == {None}
    assert first == last == "Path, seems clear for 6 metres."
