import numpy as np
import pytest

from footwise import Settings
from footwise.settings.walking import WearerSettings
from footwise_tools.simulator import walk as walking
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import CueSource, Light
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from footwise_tools.simulator.wearer.wearing import Wearing, draw_wearing

TOLD = WearerSettings(camera_height_m=1.4, camera_pitch_deg=-20)


def test_wearers_differ_widely_from_what_the_aid_is_told():
    drawn = [draw_wearing(np.random.default_rng(seed), TOLD) for seed in range(400)]
    values = [(w.height_m, w.pitch_deg, w.true_camera(CAMERAS[66]).hfov_deg, w.readout_s) for w in drawn]
    assert np.min(values, axis=0) == pytest.approx((1.12, -35, 52, 0), rel=0.02, abs=0.001)
    assert np.max(values, axis=0) == pytest.approx((1.68, -5, 82, 0.03), rel=0.05)
    assert 60 < sum(wearing.light is Light.DUSK for wearing in drawn) < 100


def test_as_told_leaves_only_the_light():
    assert draw_wearing(np.random.default_rng(0), TOLD, True, Light.DUSK) == Wearing(
        1.4, -20, light=Light.DUSK
    )


def test_the_picture_is_the_true_cameras_and_the_aid_is_given_the_nominal_one(monkeypatch):
    told, real_core = [], walking.Core
    monkeypatch.setattr(walking, "Core", lambda *given: told.append(given[:2]) or real_core(*given))
    course, settings = Course("straight", 1), Settings(wearer=TOLD)
    walk = walking.SimulatedWalk(course, CueSource.AIDED, lens_deg=66, settings=settings, light=Light.DUSK)
    next(iter(walk))
    wearing = walk.wearing
    assert told == [(CAMERAS[66], settings)] and abs(wearing.focal_ratio - 1) > 0.05
    assert (walk.pose.height_m, walk.pose.pitch_deg) == pytest.approx((wearing.height_m, wearing.pitch_deg))
    renderer = Renderer(course, wearing.true_camera(CAMERAS[66]), light=Light.DUSK)
    assert np.array_equal(walk.picture, renderer.render(walk.pose, 0.0))


def test_the_head_rises_and_falls_with_a_slope():
    walk = walking.SimulatedWalk(Course("slopes"), CueSource.PERFECT, fps=10)
    heights_m = [walk.pose.height_m - walk.wearing.height_m for _ in walk]
    assert max(heights_m, key=abs) == pytest.approx(walk.course.plan.terrain.elevations_m[1], abs=0.03)
