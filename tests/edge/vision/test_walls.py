import numpy as np
import pytest

from footwise.vision.walls import may_be_a_wall

GRAVEL = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
PLASTER = np.full_like(GRAVEL, 150)


@pytest.mark.parametrize(
    ("picture", "rows", "is_suspect"),
    [(GRAVEL, 40, True), (GRAVEL, 25, False), (PLASTER, 25, True), (PLASTER, 10, False)],
    ids=["all of the view", "much of it, textured", "much of it, plain", "a little of it, plain"],
)
def test_a_surface_is_suspect_when_nothing_shows_that_it_lies_flat(picture, rows, is_suspect):
    cells = np.zeros((40, 64), bool)
    cells[-rows:] = True
    assert may_be_a_wall(cells, picture) == is_suspect
