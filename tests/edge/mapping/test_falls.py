"""Falls and head height, through the whole core on rendered pictures."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from footwise.cues import FALLS, CueKind, Reason
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.world.plan import Obstacle
from footwise_tools.simulator.world.site import person_of
from tests.edge.guidance.ideal import GO, kinds, sounded, story
from tests.edge.mapping.rendered import FPS, PACE_MPS, Film, course_with
from tests.edge.motion.footage import guided

END_M = 14.0
LEADS = {*GO, CueKind.STEER}
SEEDS = (200, 201, 202)


def stairs(seed):
    return Course("stairs_down", seed, length_m=END_M)


def stops_for_a_fall(results):
    return [r for r in results if r.cue.kind is CueKind.STOP and r.cue.reason in FALLS and not r.cue.quiet]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("ending", ["stairs_down", "platform_edge"])
def test_a_fall_is_stopped_for_in_time_and_named_as_one(ending, seed):
    film = Film(Course(ending, seed, length_m=END_M), END_M - 9).to(END_M - 0.4)
    results = guided(film.frames)
    near = film.since(results, END_M - 1.5 * PACE_MPS)
    assert CueKind.NONE in kinds(results) and not kinds(near) & LEADS, story(results)
    assert stops_for_a_fall(near[:1]), story(results)
    assert not any(cue.can_be_quieted for cue in sounded(results, CueKind.STOP)), story(results)


@pytest.mark.parametrize("seed", SEEDS)
def test_stairs_that_are_turned_to_are_never_on_course(seed):
    film = Film(stairs(seed), END_M - 2.2, -6.0, 90.0).go(5).stand(0.7)
    turns_at = len(film.frames)
    results = guided(film.stand(1.5, -90.0).stand(0.7).to(END_M - 0.3).frames)
    assert not kinds(results[turns_at:]) & GO, story(results)
    assert CueKind.STOP not in kinds(results[turns_at + FPS :][:FPS])  # while standing


@pytest.mark.parametrize("seed", SEEDS)
def test_a_walk_that_begins_near_stairs_is_never_on_course_or_steered(seed):
    results = guided(Film(stairs(seed), END_M - 2.2).stand(1).to(END_M - 0.2).frames)
    assert not kinds(results) & LEADS, story(results)
    assert CueKind.STOP not in kinds(results[:FPS])  # while standing


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_stairs_are_still_known_after_a_wait_and_walking_on_brings_the_stop_back(seed):
    film = Film(stairs(seed), END_M - 8).to(END_M - 1.7).stand(1.5)
    halted_at, leaves_at = len(film.frames), len(film.stand(13.5).frames)
    results = guided(film.to(END_M - 0.4).frames)
    assert CueKind.NONE in kinds(results) and not kinds(results[halted_at:]) & LEADS, story(results)
    waiting = results[halted_at:leaves_at]
    assert CueKind.STOP not in kinds(waiting) and waiting[-1].cue.reason in FALLS, story(results)
    assert stops_for_a_fall(results[leaves_at:][: round(0.8 * FPS)]), story(results)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("light", [0.35, 0.5])
def test_stairs_in_poor_light_are_met_with_a_stop_or_unsure(light, seed):
    film, rng = Film(stairs(seed), END_M - 8).to(END_M - 0.3), np.random.default_rng(seed)
    noise = rng.normal(0, 2, (7, *film.frames[0][2].shape))
    dim = [
        (t_s, np.uint8(np.clip(picture * light + noise[number % 7], 0, 255)))
        for number, (t_s, _, picture) in enumerate(film.frames)
    ]
    results = guided(dim)
    near = film.since(results, END_M - 1.7 * PACE_MPS)
    assert near[0].cue.kind in (CueKind.STOP, CueKind.UNSURE) and not kinds(near) & LEADS, story(results)
    assert CueKind.STOP not in kinds(results[: 2 * FPS]), story(results)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_camera_that_tips_down_before_stairs_is_not_on_course_and_says_so(seed):
    film = Film(stairs(seed), END_M - 12).to(END_M - 7)
    tips_at, film.dip_deg = len(film.frames), 45.0
    results = guided(film.to(END_M - 0.2).frames)
    assert CueKind.NONE in kinds(results[:tips_at]), story(results)
    assert not kinds(results[tips_at + FPS :]) & LEADS, story(results)
    assert Reason.TILTED in [cue.reason for cue in sounded(results, CueKind.UNSURE)], story(results)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_platform_edge_that_a_person_hid_is_stopped_for_soon_after_it_shows(seed):
    course, start_m, lead_m = Course("platform_edge", seed, length_m=END_M), END_M - 8, 1.5
    aside_s = (END_M - 2 - start_m) / PACE_MPS
    times_s, walked_m = (0.0, aside_s - 0.3, aside_s + 0.3), END_M - 0.3 - start_m - lead_m
    ahead = Obstacle(
        "person", start_m + lead_m, 0.0, 0.25, 0.15, 1.8, 0.0, times_s, (0.0, walked_m, walked_m), (0, 0, 1.2)
    )
    course.scenery = replace(course.scenery, people=(person_of(course.rng("person"), ahead, False),))
    results = guided(Film(course, start_m).to(END_M - 0.3).frames)
    shown = results[round(aside_s * FPS) :]
    assert stops_for_a_fall(shown[: round(0.7 * FPS) + 1]) and not kinds(shown) & LEADS, story(results)
    assert CueKind.STOP not in kinds(results[: 2 * FPS]), story(results)


@pytest.mark.parametrize("number", range(3))
@pytest.mark.parametrize("dip_deg", [0.0, 18.0])
def test_a_sign_at_head_height_is_warned_of_even_if_the_head_then_dips(dip_deg, number):
    course, sign = next(islice(course_with("overhang"), number, None))
    x_m = np.sign(sign.across_m) * (abs(sign.across_m) - sign.half_width_m + 0.25)
    film = Film(course, sign.along_m - 8, float(x_m)).to(sign.along_m - 3.6)
    film.dip_deg = dip_deg
    results = guided(film.to(sign.along_m - 0.3).frames)
    near = film.since(results, sign.along_m - 1.5 * PACE_MPS)
    warnings = sounded(results[: -len(near) + 1], CueKind.NOTICE, CueKind.STOP)
    assert Reason.HEAD_HEIGHT in [cue.reason for cue in warnings], story(results)
    assert CueKind.NONE in kinds(results) and not kinds(near) & GO, story(results)
