from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.pose import Pose
from footwise.projection import positions_of
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.kinds import Family, Kind, Light
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from footwise_tools.simulator.world.plan import Surface
from footwise_tools.simulator.world.route import Route

CAMERA = CAMERAS[66]


@pytest.fixture(scope="module")
def world():
    """Builds each course once for this module."""

    @cache
    def build(kind, lens_deg=66):
        course = Course(kind)
        return course.plan, Renderer(course, CAMERAS[lens_deg])

    yield build
    build.cache_clear()


def pixels_of(points_m, pose, camera=CAMERA):
    return positions_of(points_m, camera, pose) * (camera.width_px, camera.height_px) - 0.5


def sample(image, points_m, pose, camera=CAMERA):
    at = pixels_of(points_m, pose, camera).astype(np.float32)
    assert (at >= 0).all() and (at <= (camera.width_px - 1, camera.height_px - 1)).all()
    return cv2.remap(
        image.astype(np.float32), at[None, :, 0].copy(), at[None, :, 1].copy(), cv2.INTER_LINEAR
    )[0]


def test_the_cameras_have_the_stated_fields_of_view():
    views = [(round(camera.hfov_deg), round(camera.vfov_deg)) for camera in CAMERAS.values()]
    assert views == [(66, 41), (102, 67)]


@given(along_m=st.floats(0, 60), across_m=st.floats(-2, 2))
def test_route_coordinates_survive_a_round_trip_through_bends(along_m, across_m):
    route = Route([(5, 7, 50), (20, 7, -75)])
    assert route.locate_m(*route.point_m(along_m, across_m)) == pytest.approx((along_m, across_m), abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_a_corner_shows_its_far_wall_and_then_the_floor_round_it(seed):
    course, camera = Course("corner", seed), CAMERAS[102]
    plan, renderer, (start_m, turn_deg) = course.plan, Renderer(course, camera), course.route.corner
    pose = Pose(0, start_m - 2, 1.6, 0, -15)
    beyond_m = [(0, 0, start_m + plan.width_m + out_m) for out_m in (-1, 0.5)]
    assert sample(renderer.walkable(pose), beyond_m, pose, camera).tolist() == [True, False]
    pose = Pose(*plan.route.point_m(start_m + 3), 1.6, turn_deg, -15)
    spots_m = [plan.route.point_m(start_m + 8, across_m) for across_m in (0, plan.width_m, -plan.width_m)]
    floor = sample(renderer.walkable(pose), [(x_m, 0, z_m) for x_m, z_m in spots_m], pose, camera)
    assert floor.tolist() == [True, False, False]


@pytest.mark.parametrize("kind", Kind)
def test_every_course_is_long_and_of_a_usual_width_with_path_all_along_its_middle(kind):
    plan = Course(kind, 3).plan
    assert plan.length_m >= 24 and 1.2 <= plan.width_m <= 3
    assert {plan.surface(along_m, 0) for along_m in np.arange(0, plan.length_m - 0.1, 0.5)} == {Surface.PATH}


@pytest.mark.parametrize(("kind", "lens_deg"), [("bends", 66), ("straight", 102)])
def test_picture_and_mask_show_the_path_where_the_plan_puts_it(world, kind, lens_deg):
    plan, renderer = world(kind, lens_deg)
    x_m, z_m = plan.route.point_m(20)
    pose = Pose(x_m, z_m, 1.6, plan.route.bearing_deg(22) + 4, -17, 3)
    blue, green, _ = cv2.split(renderer.ideal(pose).astype(np.float32))
    for out_m, is_path in ((-0.15, True), (0.25, False)):
        edges_m = [side * (plan.width_m / 2 + out_m) for side in (-1, 1)]
        spots = [
            plan.route.point_m(along_m, edge_m) for along_m in np.arange(24, 26, 0.1) for edge_m in edges_m
        ]
        points_m = [(x, 0, z) for x, z in spots]
        assert (sample(renderer.walkable(pose), points_m, pose, CAMERAS[lens_deg]) == is_path).all()
        is_grass = np.median(sample(green / blue, points_m, pose, CAMERAS[lens_deg])) > 1.25
        assert is_grass != is_path


@pytest.mark.parametrize(
    ("kind", "beyond_m", "depth_m"),
    [
        ("kerb_down", -1.0, 0.0),
        ("kerb_down", 0.6, 0.12),
        ("flush_kerb", 0.6, 0.0),
        ("platform_edge", 2.6, 0.9),
    ],
)
def test_parallax_between_two_pictures_measures_the_true_drop(world, kind, beyond_m, depth_m):
    plan, renderer = world(kind)
    before = Pose(-0.2, plan.length_m - 3.4, 1.6, 2, -27)
    after = Pose(0.2, plan.length_m - 3.0, 1.62, -2, -28)
    pictures = [cv2.GaussianBlur(renderer.ideal(pose)[..., 1], (0, 0), 0.8) for pose in (before, after)]
    x_m, z_m = np.mgrid[-0.4:0.4:0.02, 0:0.6:0.02].reshape(2, -1)

    def likeness(guess_m):
        points_m = np.column_stack([x_m, np.full_like(x_m, guess_m), z_m + plan.length_m + beyond_m])
        return np.corrcoef(sample(pictures[0], points_m, before), sample(pictures[1], points_m, after))[0, 1]

    assert max(depth_m + np.arange(-0.2, 0.2, 0.01), key=likeness) == pytest.approx(depth_m, abs=0.02)


def test_a_pole_hides_the_path_behind_it_and_no_more(world):
    plan, renderer = world("pole_start")
    (pole,) = plan.obstacles
    pose = Pose(pole.across_m, 0, 1.6, 0, -15)
    offsets_m = (
        -pole.half_width_m - 0.03,
        -pole.half_width_m + 0.02,
        pole.half_width_m - 0.02,
        pole.half_width_m + 0.03,
    )
    points_m = [(pole.across_m + offset_m, -0.4, pole.along_m) for offset_m in offsets_m]
    assert sample(renderer.walkable(pose), points_m, pose).tolist() == [1, 0, 0, 1]


def test_a_walking_person_is_drawn_where_the_timetable_puts_them(world):
    plan, renderer = world("follow")
    (person,) = plan.obstacles
    along_m = person.along_at_m(10)
    pose = Pose(0, along_m - 4, 1.6, 0, -15)
    waist_m = [(0, -1.0, along_m)]
    assert sample(renderer.walkable(pose, 10), waist_m, pose) == 0
    assert sample(renderer.walkable(pose, 0), waist_m, pose) == 1


def test_distant_ground_does_not_shimmer(world):
    _, renderer = world("straight")
    pose = Pose(0, 5, 1.6, 0, -15)
    first, second = (renderer.ideal(replace(pose, z_m=z_m)).astype(float) for z_m in (5, 5.02))
    far = slice(*(round(pixels_of([(0, 0, z_m)], pose)[0, 1]) for z_m in (35, 17)))
    assert abs(first - second)[far].mean() < 0.15 * abs(np.diff(first[far], axis=0)).mean()


def test_a_fast_turn_blurs_the_picture_sideways(world):
    _, renderer = world("straight")
    pose = Pose(0, 5, 1.6, 0, -15)
    still = renderer.render(pose, 0.0).astype(float)
    renderer.render(replace(pose, yaw_deg=-6), 1.0)
    turning = renderer.render(pose, 1 + 1 / 30).astype(float)
    detail = [abs(picture[:, 2:] - picture[:, :-2]).mean() / picture.mean() for picture in (still, turning)]
    assert detail[1] < 0.75 * detail[0]


def test_a_passer_by_is_drawn_as_they_cross(world):
    plan, renderer = world("passers_by")
    person = plan.obstacles[0]
    t_s, pose = person.times_s[1] - 0.7, Pose(0, person.along_m - 3, 1.6, 0, -15)
    waist_m = [(person.across_at_m(t_s), -1.0, person.along_m)]
    there, gone = (sample(renderer.ideal(pose, at_s), waist_m, pose) for at_s in (t_s, t_s + 1))
    assert abs(there - gone).max() > 20
    assert (
        sample(renderer.walkable(pose, t_s + 1), [(person.across_at_m(t_s + 1), -1.0, person.along_m)], pose)
        == 0
    )


@pytest.mark.parametrize("knot", range(4))
def test_parallax_measures_the_elevation_on_both_sides_of_a_change_of_grade(world, knot):
    plan, renderer = world("slopes")
    elevation_m, knot_m = plan.terrain.elevation_m, plan.terrain.knots_m[knot]
    poses = [Pose(x_m, knot_m - 3, 1.6 + elevation_m(knot_m - 3), 0, -25) for x_m in (-0.3, 0.3)]
    pictures = [cv2.GaussianBlur(renderer.ideal(pose)[..., 1], (0, 0), 0.8) for pose in poses]
    for beyond_m in -0.6, 1.5:
        spots_m = np.mgrid[-0.4:0.4:0.02, 0:0.5:0.02].reshape(2, -1).T + np.array([0, knot_m + beyond_m])

        def correlation(error_m, spots_m=spots_m):
            points_m = [(x_m, error_m - elevation_m(z_m), z_m) for x_m, z_m in spots_m]
            return np.corrcoef(*map(sample, pictures, [points_m] * 2, poses))[0, 1]

        assert max(np.arange(-0.2, 0.2, 0.02), key=correlation) == pytest.approx(0, abs=0.021)


@pytest.mark.parametrize("turn", [{"yaw_deg": -2}, {"pitch_deg": -16.5}, {"roll_deg": -3}])
def test_a_rolling_shutter_takes_each_row_at_its_own_time(turn):
    course, now = Course("cobbles"), Pose(0, 5, 1.6, 0, -15)
    before, row = replace(now, **turn), 190
    lateness = (row - CAMERA.cy_px) / CAMERA.height_px
    then = replace(
        now, **{key: getattr(now, key) + lateness * (getattr(now, key) - turn[key]) for key in turn}
    )
    renderer = Renderer(course, CAMERA, readout_s=0.2)  # as long as the gap, which leaves little blur
    renderer.render(before, 0.0)
    taken = renderer.render(now, 0.2)[row, 20:-20, 1]
    on_time, late = (np.corrcoef(taken, renderer.ideal(pose)[row, 20:-20, 1])[0, 1] for pose in (now, then))
    assert late > 0.85 > on_time


def test_dusk_is_darker_and_grainier():
    course, pose, levels = Course("straight"), Pose(0, 5, 1.6, 0, -15), []
    for light in Light.DAY, Light.DUSK:
        renderer = Renderer(course, CAMERA, light=light)
        first, second = (renderer.render(pose, 0.0).astype(float) for _ in range(2))
        levels.append((first.mean(), (first - second).std()))
    brightness, grain = np.divide(levels[1], levels[0])
    assert 0.3 <= brightness <= 0.55 and grain > 1.3


def test_a_seed_repeats_exactly_and_the_families_differ():
    def first_picture(family):
        course = Course("corridor", 9999, family)
        t_s, pose = next(open_loop(course))
        return Renderer(course, CAMERA).render(pose, t_s)

    development = first_picture(Family.DEVELOPMENT)
    assert np.array_equal(development, first_picture(Family.DEVELOPMENT))
    assert np.mean(development == first_picture(Family.REPORTED)) < 0.1
