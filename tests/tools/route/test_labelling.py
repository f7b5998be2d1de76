from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.pose import Pose
from footwise.projection import position_of
from footwise.records import SceneClass
from footwise.vision.model import load_model
from footwise_tools.route.labelling import (
    LabelledPicture,
    classes_of,
    label_moments,
    with_hindsight,
    with_warnings_kept,
)
from footwise_tools.route.moments import walking
from footwise_tools.route.trodden import trodden_cells
from footwise_tools.simulator import gait
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import CAMERAS, Renderer

SHAPE = (40, 64)
chances = st.lists(st.floats(0.001, 1), min_size=6, max_size=6).map(
    lambda weights: (np.float32(weights) / sum(weights))[:, None, None]
)


def on_trail(moment, pose, *corners_m):
    trail_m = np.vstack([np.linspace(*leg, 20) for leg in pairwise(corners_m)])
    return replace(moment, pose=pose, trail_m=trail_m)


def is_trodden(moment, x_m, z_m):
    x, y = position_of(x_m, z_m, moment.camera, moment.pose)
    assert 0 < x < 1 and 0 < y < 1
    return trodden_cells(moment, (400, 640))[int(y * 400), int(x * 640)]


@given(st.floats(-180, 180), st.floats(-15, 15))
def test_the_strip_lies_where_the_filmer_went_and_not_where_they_looked(moments, bearing_deg, looks_deg):
    pose = Pose(3, -2, 1.6, bearing_deg + looks_deg, -15)
    moment = on_trail(moments[0], pose, (3, -2), pose.place_m(bearing_deg, 0, 6))
    assert is_trodden(moment, *pose.place_m(bearing_deg, 0.1, 4))
    assert not any(
        is_trodden(moment, *pose.place_m(bearing_deg, *at)) for at in ((0.4, 4), (-0.4, 4), (0, 7))
    )


def test_the_trail_round_a_corner_is_not_painted_on_the_wall_that_hides_it(moments):
    moment = on_trail(moments[0], Pose(0, 0, 1.6, 0, -15), (0, 0), (0, 5), (4, 5))
    assert is_trodden(moment, 0, 4) and not is_trodden(moment, 1.5, 5)


def test_standing_treads_nothing(moments):
    assert not trodden_cells(on_trail(moments[0], Pose(0, 0, 1.6, 0, -60), (0, 0), (0, 0)), SHAPE).any()


@given(chances, st.booleans(), st.floats(0, 1))
def test_hindsight_takes_nothing_from_road_stairs_or_people(classes, trodden, resemblance):
    known = with_hindsight(classes, np.full((1, 1), trodden), np.full((1, 1), resemblance, np.float32))
    kept = [SceneClass.ROAD, SceneClass.STAIRS, SceneClass.PERSON]
    assert (known[kept] >= classes[kept] - 1e-6).all() and known.sum() == pytest.approx(1)


def test_a_road_that_the_teacher_takes_for_footway_is_not_taught_as_one(moments):
    base, course = load_model(), Course("roadside", 0)
    picture = Renderer(course, CAMERAS[66]).render(*next(gait.open_loop(course))[::-1])
    all_footway = np.zeros((6, *SHAPE), np.float32)
    all_footway[SceneClass.FOOTWAY] = 1
    one = with_warnings_kept(LabelledPicture(moments[0], picture, all_footway, np.ones(SHAPE, bool)), base)
    believed, taught = classes_of(base, picture), one.classes.argmax(axis=0)
    for kind in (SceneClass.ROAD, SceneClass.FOOTWAY):
        assert set(taught[believed[kind] > 0.9]) == {kind}


@pytest.mark.parametrize(
    ("seen", "taught"), [(SceneClass.SOFT_GROUND, SceneClass.FOOTWAY), (SceneClass.ROAD, SceneClass.ROAD)]
)
def test_a_trodden_trail_becomes_path_but_its_verge_and_a_crossed_road_do_not(moments, seen, taught):
    classes, features = np.zeros((6, *SHAPE), np.float32), np.zeros((2, *SHAPE), np.float32)
    classes[SceneClass.OTHER, :10] = classes[seen, 10:] = features[0, :, 8:] = features[1, :, :8] = 1
    (one,) = label_moments(walking(moments, "walk")[5:6], lambda picture: (classes, features))
    likeliest = one.classes.argmax(axis=0)[10:]
    assert one.trodden.sum() > 20 and (likeliest[:, 8:] == taught).all() and (likeliest[:, :8] == seen).all()
