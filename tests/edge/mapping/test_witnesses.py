"""Both witnesses, through the whole core, on rendered walks that heed no cue."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from footwise.cues import CueKind, Reason, State
from footwise.projection import positions_of
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.edge.guidance.ideal import GO, kinds, sounded, story
from tests.edge.mapping.rendered import FPS, PACE_MPS, Film, course_with
from tests.edge.motion.footage import CAMERA, guided, texture, walk

AT_M = 8.0


def last_seconds(results, seconds):
    return [result for result in results if result.t_s > results[-1].t_s - seconds]


@pytest.mark.parametrize(
    ("ending", "reasons"),
    [
        ("kerb_down", {Reason.ROAD, Reason.DROP}),
        ("crossing", {Reason.ROAD}),
        ("stairs_up", {Reason.RISE, Reason.STAIRS}),
        ("dead_end", {Reason.OBSTACLE}),
    ],
)
@pytest.mark.parametrize("seed", [200, 201])
def test_the_end_of_a_path_is_told_in_time_and_remembered_out_of_view(ending, reasons, seed):
    film = Film(Course(ending, seed, length_m=14), 5).to(13.5)
    results = guided(film.frames)
    near = film.since(results, 14 - 1.5 * PACE_MPS)
    warnings = sounded(results[: -len(near)], CueKind.NOTICE, CueKind.EDGE, CueKind.STOP)
    assert reasons & {cue.reason for cue in warnings}, story(results)
    assert CueKind.NONE in kinds(results) and not kinds(near) & {*GO, CueKind.STEER}, story(results)


@pytest.mark.parametrize("name", ["pole", "bollard", "bin", "person"])
def test_there_is_no_go_near_an_obstacle_even_once_it_is_under_the_view(name):
    course, obstacle = next(course_with(name))
    results = guided(Film(course, obstacle.along_m - 8, obstacle.across_m).to(obstacle.along_m - 0.6).frames)
    assert CueKind.NONE in kinds(results) and not kinds(last_seconds(results, 1.0)) & GO, story(results)
    assert CueKind.NOTICE in kinds(results), story(results)


@pytest.fixture(scope="module", params=CAMERAS.values(), ids=map(str, CAMERAS))
def approach(request):
    return request.param, walk(Course("straight", 202), -2, AT_M - 1.2, camera=request.param)


def guided_with(outline_m, approach, grey=25):
    return guided(drawn_with(outline_m, *approach, grey), approach[0])


def drawn_with(outline_m, camera, frames, grey=25):
    """With a plain shape drawn at these corners (x, up, z)."""
    drawn = []
    for t_s, pose, picture in frames:
        places = positions_of(np.array(outline_m) * (1, -1, 1), camera, pose)
        pixels = np.rint(16 * (places * (camera.width_px, camera.height_px) - 0.5)).astype(np.int32)
        drawn.append((t_s, cv2.fillConvexPoly(picture.copy(), pixels, (grey,) * 3, cv2.LINE_AA, 4)))
    return drawn


def upright(half_width_m, bottom_m, top_m):
    return [
        (x_m * half_width_m, up_m, AT_M)
        for x_m, up_m in ((-1, bottom_m), (1, bottom_m), (1, top_m), (-1, top_m))
    ]


@pytest.mark.parametrize(
    ("heights_m", "reason"),
    [((1.35, 2.6), Reason.HEAD_HEIGHT), ((0.95, 1.1), Reason.OBSTACLE)],
    ids=["sign", "barrier"],
)
def test_a_plain_bar_across_the_way_is_told_in_time(approach, heights_m, reason):
    results = guided_with(upright(9, *heights_m), approach)
    near = last_seconds(results, 0.55)  # from about 1.5 s before contact
    assert CueKind.NONE in kinds(results) and not kinds(near) & {*GO, CueKind.STEER}, story(results)
    assert reason in {cue.reason for cue in sounded(results, CueKind.NOTICE, CueKind.STOP)}, story(results)
    assert reason is Reason.OBSTACLE or CueKind.STOP in kinds(last_seconds(results, 1.5)), story(results)


def test_a_sign_that_comes_into_view_close_by_is_not_walked_into():
    frames = walk(Course("straight", 202), -2, AT_M - 1.2)
    near = next(at for at, (_, pose, _) in enumerate(frames) if pose.z_m > AT_M - 3.1)
    drawn = drawn_with(upright(0.45, 1.4, 1.85), CAMERA, frames[near:])
    results = guided(frames[:near] + drawn)
    assert CueKind.NONE in kinds(results) and not kinds(last_seconds(results, 0.3)) & GO, story(results)


def test_a_thin_pole_dead_ahead_is_not_walked_into(approach):
    results = guided_with(upright(0.035, 0, 4), approach)
    assert CueKind.NONE in kinds(results) and not kinds(last_seconds(results, 0.7)) & GO, story(results)


def test_a_white_line_painted_across_the_ground_is_no_obstacle(approach):
    outline_m = [(-3, 0, AT_M), (3, 0, AT_M), (3, 0, AT_M + 0.4), (-3, 0, AT_M + 0.4)]
    results = guided_with(outline_m, approach, grey=225)
    assert CueKind.NONE in kinds(results) and CueKind.STOP not in kinds(results), story(results)


@pytest.mark.parametrize("number", range(2))
@pytest.mark.parametrize("cover", ["shade", "passer-by"])
def test_a_bollard_is_not_cleared_by_looking_different(cover, number):
    course, bollard = next(islice(course_with("bollard"), number, None))
    film = Film(course, bollard.along_m - 8, bollard.across_m).to(bollard.along_m - 2.5).stand(1)
    covered_at = len(film.frames)
    dapples = 0.4 + 0.6 * (texture(4, (CAMERA.height_px, CAMERA.width_px)) > 128)[..., None]
    for step, (_, _, picture) in enumerate(film.stand(4).frames[covered_at:]):
        if cover == "shade":
            picture[:] = picture * dapples
        elif step < 2 * FPS:
            picture[:190, 130:240] = texture(5, (190, 110))[..., None]
    results = guided(film.to(bollard.along_m - 0.6).frames)
    assert CueKind.NONE in kinds(results) and CueKind.CLEAR not in kinds(results), story(results)
    assert not kinds(film.since(results, bollard.along_m - 1.8)) & GO, story(results)


@pytest.mark.parametrize("share", [0.1, 0.2])
@pytest.mark.parametrize("seed", [200, 201])
def test_clothing_across_the_bottom_of_the_picture_is_named(seed, share):
    frames, rows = Film(Course("roadside", seed), 0).to(6).frames, round(share * CAMERA.height_px)
    assert CueKind.NONE in kinds(guided(frames))
    for _, _, picture in frames:
        picture[-rows:] = texture(6, (rows, CAMERA.width_px))[..., None]
    results = guided(frames)
    assert not kinds(results) & {*GO, CueKind.STEER}, story(results)
    assert results[-1].state is State.UNSURE
    assert sounded(results, CueKind.UNSURE)[-1].reason is Reason.COVERED


@pytest.mark.parametrize("seed", [200, 201, 202])
@pytest.mark.parametrize("band_px", [60, 130])
def test_lamps_that_flicker_under_a_rolling_shutter_give_no_stop(band_px, seed):
    rows = np.arange(CAMERA.height_px)[:, None, None]
    results = guided(
        (t_s, np.uint8(picture * (0.87 + 0.13 * np.sin(2 * np.pi * (rows / band_px + 100 * t_s)))))
        for t_s, _, picture in Film(Course("corridor", seed), 0).to(8).frames
    )
    assert CueKind.NONE in kinds(results) and CueKind.STOP not in kinds(results), story(results)


@pytest.mark.parametrize("origin_s", [-500.3, 0.017, 86_400.1, 1.7e9])
def test_the_same_frames_give_the_same_cues_whatever_the_clocks_origin(origin_s, halting_walk):
    frames, cues = halting_walk
    moved = guided([(t_s + origin_s, picture) for t_s, _, picture in frames])
    assert [result.cue.t_s for result in moved] == [t_s + origin_s for t_s, *_ in frames]
    assert [replace(result.cue, t_s=0) for result in moved] == cues
    assert {cue.kind for cue in cues} >= {CueKind.NONE, CueKind.NEUTRAL, CueKind.STOP}


@pytest.fixture(scope="module")
def halting_walk():
    frames = Film(Course("stairs_down", 203, length_m=14), 6).to(12).stand(2).go(1).frames
    return frames, [replace(result.cue, t_s=0) for result in guided(frames)]


@pytest.mark.parametrize("roll_deg", [90, 180, -90])
@pytest.mark.parametrize("kind", ["roadside", "corridor"])
def test_it_never_guides_by_a_picture_that_is_upside_down_or_on_its_side(kind, roll_deg):
    course = Course(kind, 200)
    renderer = Renderer(course, CAMERA)
    poses = list(open_loop(course, 15))[:60]
    frames = [(t_s, renderer.render(replace(pose, roll_deg=roll_deg), t_s)) for t_s, pose in poses]
    assert not kinds(guided(frames)) & {*GO, CueKind.STEER}


@pytest.mark.parametrize("roll_deg", [15, -15])
def test_a_camera_that_leans_a_little_is_levelled(roll_deg):
    course = Course("corridor", 0)
    renderer, poses = Renderer(course, CAMERA), list(open_loop(course, 15))[:45]
    results = guided([(t_s, renderer.render(replace(pose, roll_deg=roll_deg), t_s)) for t_s, pose in poses])
    assert [r.motion.pose.roll_deg for r in results[15:]] == pytest.approx([roll_deg] * 30, abs=4)
    assert not kinds(results) & {CueKind.STOP, CueKind.STEER}


def test_it_does_not_guide_before_steps_can_be_found():
    results = guided(walk(Course("straight", 202), 0, 5))
    guiding = [result for result in results if result.cue.kind in {*GO, CueKind.STEER}]
    assert guiding
    assert all(result.motion.ground_measured for result in guiding)
