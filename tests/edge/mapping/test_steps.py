from types import SimpleNamespace

import numpy as np
import pytest

from footwise.mapping.relief import OFFSETS_M
from footwise.mapping.steps import find_hollow

HEIGHT_M, LIP_M, FAR_WALL_M = 1.6, 3.5, 6.0
RANGES_M = 2.5 + 0.09 * np.arange(48)


def hollow_ranges_m(half_width_m, seed):
    """Corners on level ground, but for those seen through a pit, which lie on its far wall."""
    rng = np.random.default_rng(seed)
    right_m, ahead_m = rng.uniform(-1, 1, 60), rng.uniform(2.6, 6.7, 60)
    in_pit = (np.abs(right_m) < half_width_m) & (ahead_m > LIP_M) & (ahead_m < FAR_WALL_M)
    stereo = SimpleNamespace(
        rays=np.array([right_m, np.full(60, HEIGHT_M), ahead_m]) / ahead_m,
        inverse_depth=1 / np.where(in_pit, FAR_WALL_M, ahead_m) + rng.normal(0, 0.003, 60),
        sd=np.full(60, 0.003),
        static=np.ones(60, bool),
        on_ground=np.ones(60, bool),
    )
    is_level = (np.abs(OFFSETS_M) > half_width_m) | (np.abs(RANGES_M - 4.75) > 1.25)[:, None]
    relief = SimpleNamespace(ranges_m=RANGES_M, match=is_level)
    return RANGES_M[find_hollow(relief, is_level, stereo, np.eye(3), HEIGHT_M).any(axis=1)]


@pytest.mark.parametrize("seed", range(4))
def test_a_stairwell_is_found_though_level_ground_runs_beside_it(seed):
    marked_m = hollow_ranges_m(0.7, seed)
    assert marked_m.min() == pytest.approx(LIP_M, abs=0.5)
    assert marked_m.max() > LIP_M + 0.6
    assert not hollow_ranges_m(0.0, seed).size
