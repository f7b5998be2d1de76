"""Both witnesses, through the whole core, on rendered walks that heed no cue."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from footwise.cues import CueKind, Reason, State
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.edge.motion.footage import CAMERA, guided, texture, walk

GO = {CueKind.NONE, CueKind.CLEAR}
AT_M = 8.0


def last_seconds(results, seconds):
    return [result for result in results if result.t_s > results[-1].t_s - seconds]


def kinds(results):
    return {result.cue.kind for result in results}


@pytest.mark.parametrize("ending", ["kerb_down", "stairs_down", "platform_edge", "stairs_up", "dead_end"])
def test_the_end_of_a_path_is_stopped_for_in_time_and_remembered_out_of_view(ending):
    course = Course(ending, 0)
    end_m = course.plan.length_m
    results = guided(walk(course, end_m - 8, end_m - 0.6))
    assert CueKind.NONE in kinds(results)
    assert kinds(
        last_seconds(results, (1.7 if ending == "dead_end" else 2) - 0.6 / course.plan.pace_mps)
    ) == {CueKind.STOP}


@pytest.mark.parametrize("name", ["pole", "bollard", "bin", "overhang", "person"])
def test_there_is_no_go_near_an_obstacle_even_once_it_is_under_the_view(name):
    course, obstacle = next(
        (course, obstacle)
        for course in (Course("obstacles", seed) for seed in range(5))
        for obstacle in course.plan.obstacles
        if obstacle.name == name
    )
    results = guided(walk(course, obstacle.along_m - 7, obstacle.along_m - 0.8, across_m=obstacle.across_m))
    assert CueKind.NONE in kinds(results)
    assert not kinds(last_seconds(results, 1.0)) & GO
    assert results[-1].hazards


@pytest.fixture(scope="module", params=CAMERAS.values(), ids=map(str, CAMERAS))
def approach(request):
    return request.param, walk(Course("straight", 2), 1, AT_M - 1.2, camera=request.param)


def guided_with(outline_m, approach):
    return guided(drawn_with(outline_m, *approach), approach[0])


def drawn_with(outline_m, camera, frames):
    """With a dark shape drawn at these corners (x, up, z)."""
    drawn = []
    for t_s, pose, picture in frames:
        places = positions_of(np.array(outline_m) * (1, -1, 1), camera, pose)
        pixels = np.rint(16 * (places * (camera.width_px, camera.height_px) - 0.5)).astype(np.int32)
        drawn.append((t_s, cv2.fillConvexPoly(picture.copy(), pixels, (25, 25, 25), cv2.LINE_AA, 4)))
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
def test_a_plain_bar_across_the_way_is_announced_in_time_and_stopped_for(approach, heights_m, reason):
    results = guided_with(upright(9, *heights_m), approach)
    assert not kinds(last_seconds(results, 0.55)) & {*GO, CueKind.STEER}  # from about 1.5 s before contact
    assert kinds(last_seconds(results, 1.0)) & {CueKind.NOTICE, CueKind.STOP}
    if cv2.__version__ < "5" and approach[0] is CAMERAS[102] and reason is Reason.HEAD_HEIGHT:
        pytest.xfail("through a wide lens, OpenCV 4 only suspects a plain sign: a notice comes, but no stop")
    assert results[-1].cue.kind is CueKind.STOP
    assert reason in {hazard.kind for hazard in results[-1].hazards}


def test_a_sign_that_comes_into_view_close_by_is_not_walked_into():
    frames = walk(Course("straight", 2), 1, AT_M - 1.2)
    near = next(at for at, (_, pose, _) in enumerate(frames) if pose.z_m > AT_M - 3.1)
    drawn = drawn_with(upright(0.45, 1.4, 1.85), CAMERA, frames[near:])
    assert not kinds(last_seconds(guided(frames[:near] + drawn), 0.3)) & GO


def test_a_thin_pole_dead_ahead_is_not_walked_into(approach):
    assert not kinds(last_seconds(guided_with(upright(0.035, 0, 4), approach), 0.7)) & GO


def test_a_line_painted_across_the_ground_is_no_obstacle(approach):
    outline_m = [(-3, 0, AT_M), (3, 0, AT_M), (3, 0, AT_M + 0.4), (-3, 0, AT_M + 0.4)]
    assert CueKind.STOP not in kinds(guided_with(outline_m, approach))


@pytest.mark.xfail(reason="in any one picture, a dark line that runs ahead looks just like a pole")
def test_a_line_painted_along_the_ground_is_no_obstacle(approach):
    outline_m = [(-0.05, 0, 6), (0.05, 0, 6), (0.05, 0, 200), (-0.05, 0, 200)]
    assert CueKind.STOP not in kinds(guided_with(outline_m, approach))


@pytest.mark.parametrize("cover", ["shade", "passer-by"])
def test_a_bollard_is_not_cleared_by_looking_different(cover):
    course = Course("obstacles", 1)
    bollard = next(obstacle for obstacle in course.plan.obstacles if obstacle.name == "bollard")
    renderer, frames = Renderer(course, CAMERA), []
    dapples = 0.4 + 0.6 * (texture(4, (CAMERA.height_px, CAMERA.width_px)) > 128)[..., None]
    for index in range(150):
        along_m = min(bollard.along_m - 7 + index * 0.08, bollard.along_m - 2.3)
        x_m, z_m = course.plan.route.point_m(along_m, bollard.across_m)
        picture = renderer.render(Pose(x_m, z_m, 1.6, 0, -15), index / 15)
        if cover == "shade" and index > 80:
            picture = np.uint8(picture * dapples)
        elif 80 < index < 110:
            picture[:190, 150:220] = texture(5, (190, 70))[..., None]
        frames.append((index / 15, picture))
    results = guided(frames)[65:]
    assert not kinds(results) & GO
    assert all(result.hazards for result in results)


def test_stairs_in_poor_light_are_met_with_a_stop_or_unsure():
    course, rng = Course("stairs_down", 0), np.random.default_rng(0)
    frames = walk(course, course.plan.length_m - 8, course.plan.length_m - 0.3)
    dim = [(t_s, np.uint8(np.clip(rng.normal(picture * 0.35, 2), 0, 255))) for t_s, _, picture in frames]
    assert not kinds(last_seconds(guided(dim), 1.7)) & {*GO, CueKind.STEER}


def test_clothing_across_the_bottom_of_the_picture_is_named():
    frames = walk(Course("roadside", 0), 0, 4)
    for _, _, picture in frames:
        picture[-40:] = texture(6, (40, CAMERA.width_px))[..., None]
    results = guided(frames)
    assert not kinds(results) & {*GO, CueKind.STEER}
    assert results[-1].state is State.UNSURE
    assert [r.cue.reason for r in results if r.cue.kind is CueKind.UNSURE][-1] is Reason.COVERED


def test_a_camera_that_tips_down_says_so():
    course = Course("straight", 2)
    renderer, frames = Renderer(course, CAMERA), []
    for t_s, pose in list(open_loop(course, 15))[:75]:
        tipped = replace(pose, pitch_deg=pose.pitch_deg - 38 * min(max(t_s - 3, 0) / 0.6, 1))
        frames.append((t_s, renderer.render(tipped, t_s)))
    results = guided(frames)
    assert results[44].cue.kind is CueKind.NONE
    assert {(r.cue.kind, r.cue.reason) for r in results[56:]} == {(CueKind.UNSURE, Reason.TILTED)}


@pytest.mark.parametrize("roll_deg", [90, 180, -90])
@pytest.mark.parametrize("kind", ["roadside", "corridor"])
def test_it_never_guides_by_a_picture_that_is_upside_down_or_on_its_side(kind, roll_deg):
    course = Course(kind, 0)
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
    results = guided(walk(Course("straight", 2), 0, 3))
    guiding = [result for result in results if result.cue.kind in {*GO, CueKind.STEER}]
    assert guiding
    assert all(result.motion.ground_measured for result in guiding)
