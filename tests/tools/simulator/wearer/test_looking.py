import numpy as np
import pytest

from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import CueSource
from footwise_tools.simulator.walk import SimulatedWalk
from footwise_tools.simulator.wearer.looking import Eyes


def gazes_deg(head_deg, things):
    eyes = Eyes(np.random.default_rng(0))
    return np.array([eyes.gaze_deg(t_s, head_deg, things) for t_s in np.arange(0, 300, 0.1)])


def test_the_eyes_fixate_about_the_heads_axis():
    gazes = gazes_deg(40, {})
    assert (gazes.mean(), gazes.std()) == pytest.approx((40, 7.7), abs=1)
    assert 0.7 < np.mean(np.diff(gazes) == 0) < 0.9


def test_only_a_thing_near_the_gaze_draws_it():
    assert np.mean(gazes_deg(0, {0: 5.0}) == 5) > 0.3
    assert not np.any(gazes_deg(0, {0: 45.0}) == 45)


def test_the_scored_gaze_owes_nothing_to_the_aid():
    aided, unaided = (
        [
            moment.gaze_deg
            for moment, _ in zip(SimulatedWalk(Course("look"), guide, fps=10), range(10), strict=False)
        ]
        for guide in (CueSource.AIDED, CueSource.UNAIDED)
    )
    assert aided == unaided and len(set(aided)) > 1
