import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.motion.geometry import rays_of, rotation_about, rotation_vector_rad
from footwise.motion.search import fit_unknown_move
from footwise.motion.trail import RecentPlaces
from footwise.motion.twoview import STILL, Matches, Move

GROUND = np.array([0.0, 1 / 1.6, 0.0])
turns_rad = st.tuples(*[st.floats(-0.08, 0.08)] * 3).map(np.array)


@given(turns_rad, st.floats(-np.pi, np.pi), st.sampled_from([0.0, 0.1, 0.3]))
def test_any_level_move_is_recovered_despite_wrong_depths_and_stray_matches(turn_rad, bearing_rad, travel_m):
    rng = np.random.default_rng(0)
    before = rng.uniform(-0.6, 0.6, 120) + 1j * rng.uniform(-0.35, 0.35, 120)
    true = Move(rotation_about(turn_rad), travel_m * np.array([np.sin(bearing_rad), 0, np.cos(bearing_rad)]))
    after = true.carry(rays_of(before), rng.uniform(0.02, 0.6, 120))
    after[:12] += rng.normal(0, 0.03, 12) + 1j * rng.normal(0, 0.03, 12)
    fit = fit_unknown_move(Matches(before, after, np.full(120, 0.3), np.full(120, 0.16), 1e-3), STILL, GROUND)
    assert np.degrees(rotation_vector_rad(fit.move.since(true).rotation)) == pytest.approx(
        np.zeros(3), abs=0.25
    )
    found_m = np.linalg.norm(fit.move.shift_m)
    assert fit.move.shift_m @ true.shift_m > 0.995 * found_m * travel_m if travel_m else found_m < 0.015


@given(turns_rad, turns_rad)
def test_since_undoes_then(first_rad, second_rad):
    first, second = Move(rotation_about(first_rad), second_rad), Move(rotation_about(second_rad), first_rad)
    rest = first.then(second).since(first)
    assert np.allclose(rest.rotation, second.rotation)
    assert np.allclose(rest.shift_m, second.shift_m)


@given(st.floats(0.9, 1.4))
def test_step_sway_is_removed_from_the_bearing(stride_s):
    trail = RecentPlaces()
    for t_s in np.arange(0, 4, 1 / 30):
        trail.add(t_s, 0.025 * np.sin(2 * np.pi * t_s / stride_s), 1.2 * t_s)
        assert t_s < 1.2 or abs(trail.bearing_deg) < 1.5


def test_the_bearing_follows_a_corner_within_a_step_and_is_unknown_at_rest():
    trail = RecentPlaces()
    for t_s in np.arange(0, 2.55, 1 / 30):
        trail.add(t_s, 1.2 * max(t_s - 2, 0), 1.2 * min(t_s, 2))
    assert trail.bearing_deg == pytest.approx(90, abs=8)
    for t_s in np.arange(2.6, 3.3, 1 / 30):
        trail.add(t_s, 0.65, 2.4)
    assert (trail.bearing_deg, trail.speed_mps) == (None, 0.0)
