import numpy as np
import pytest

from footwise.motion.ground import GroundFinder
from footwise.motion.keyframes import Stereo

TRAVEL_M = np.array([0.0, 0.0, 1.3])


def plane(height_m):
    return np.array([0, 1 / height_m, 0])


def corners_on(ground):
    rng, count = np.random.default_rng(0), 60
    rays = np.array([rng.uniform(-0.15, 0.15, count), rng.uniform(0.2, 0.5, count), np.ones(count)])
    flags = np.ones(count, bool)
    return Stereo(
        None, None, None, None, rays, ground @ rays, np.full(count, 0.003), flags, flags, (0, 1), 0, 0
    )


@pytest.mark.parametrize(("height_m", "surveys"), [(1.0, range(1, 5)), (2.4, range(20, 60))])
def test_a_higher_plane_soon_replaces_a_trusted_one_but_the_foot_of_a_drop_does_not(height_m, surveys):
    finder = GroundFinder()
    for _ in range(30):
        assert finder.find(corners_on(plane(1.6)), plane(1.6), TRAVEL_M, 0.0) is not None
    found = [finder.find(corners_on(plane(height_m)), plane(1.6), TRAVEL_M, 0.0) for _ in range(60)]
    first = next(index for index, ground in enumerate(found) if ground is not None)
    assert first in surveys
    assert found[first] == pytest.approx(plane(height_m), abs=0.02)
