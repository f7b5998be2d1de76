from dataclasses import replace

import numpy as np
import pytest

from footwise.attention.priority import PriorityRefresh
from footwise.cues import Reason
from footwise.pose import Pose
from footwise.records import Motion
from footwise.vision.model import load_model
from footwise.vision.scene import read_still
from tests.test_format_1 import MODEL

FIRST, SECOND = np.random.default_rng(0).integers(0, 256, (2, 240, 320, 3), np.uint8)
SCENE = read_still(load_model(), FIRST)


def passes_that_refresh(yaw_dps=0.0, scene=SCENE, epochs=(0,) * 10):
    refresh = PriorityRefresh()
    motions = (
        Motion(step / 10, Pose(0, 0, 1.6, 179 + yaw_dps * step / 10, 0), epoch, *[None] * 5, False)
        for step, epoch in enumerate(epochs)
    )
    return [step for step, motion in enumerate(motions) if refresh.reusable(scene, motion) is None]


def test_the_map_is_kept_until_it_is_old_or_the_head_has_turned():
    assert passes_that_refresh() == [0, 6]
    assert passes_that_refresh(yaw_dps=15) == [0, 2, 4, 6, 8]


def test_the_map_is_not_kept_from_a_fault_or_across_lost_tracking():
    assert passes_that_refresh(scene=replace(SCENE, problem=Reason.BAD_FEATURES)) == list(range(10))
    assert passes_that_refresh(epochs=(0, 0, 1, 1)) == [0, 2]


@pytest.mark.parametrize("path", [None, MODEL], ids=["shipped", "format 1"])
def test_keeping_the_map_changes_nothing_else(path):
    model = load_model(path)
    earlier = read_still(model, FIRST)
    kept, fresh = read_still(model, SECOND, kept=earlier), read_still(model, SECOND)
    assert np.array_equal(kept.priority, earlier.priority) and not np.allclose(
        fresh.priority, earlier.priority
    )
    assert np.array_equal(kept.classes, fresh.classes) and np.array_equal(kept.path, fresh.path)
