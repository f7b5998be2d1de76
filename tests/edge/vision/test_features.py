import cv2
import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

from footwise.camera import working_size_px
from footwise.vision import priority
from footwise.vision.features import regions
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.features.recipe import (
    COLOUR_CHANNELS,
    LBP_CHANNELS,
    Recipe,
    wavelet_channels,
)

CONTEXTS = ("", "region", "neighbours", "underfoot", "centre2", "surround4", "excess4")
CHANNELS = (*COLOUR_CHANNELS, *LBP_CHANNELS, *wavelet_channels(3), "contrast", "row")


def grids(grey, *names, **recipe):
    recipe = Recipe(features=names, **recipe)
    features = PictureFeatures(cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2BGR))
    return features.table(recipe).T.reshape(len(names), *features.cells(recipe).shape)


def test_wavelet_energy_is_that_of_pywavelets():
    grey = np.random.default_rng(0).integers(0, 256, (120, 160))
    _, bands = pywt.dwt2(grey, "haar")
    expected = [np.log(1 + np.abs(band / 2).reshape(15, 4, 20, 4).mean(axis=(1, 3))) for band in bands]
    assert np.allclose(grids(grey, *wavelet_channels(1), wavelet="haar"), expected, atol=1e-3)


def test_level_stripes_show_in_the_horizontal_band_alone():
    stripes = np.indices((120, 160))[0] % 2 * 100
    level, upright = grids(stripes, "wavelet_h1", "wavelet_v1")
    assert level.min() > 3 and upright.max() < 0.01


def test_every_pixel_has_one_kind_of_binary_pattern():
    shares = grids(np.random.default_rng(1).integers(0, 256, (120, 160)), *LBP_CHANNELS)
    assert np.allclose(shares.sum(axis=0), 1, atol=1e-4)
    assert np.allclose(grids(np.full((120, 160), 90), "lbp_flat"), 1)


def test_a_lone_patch_stands_out_from_its_surround():
    grey = np.full((120, 160), 60)
    grey[32:40, 104:112] = 220
    (difference,) = grids(grey, "intensity:surround4")
    assert np.unravel_index(difference.argmax(), difference.shape) == (4, 13)


@given(st.integers(1, 4000), st.integers(1, 4000), st.sampled_from([0, 255, None]))
def test_any_shape_of_picture_gives_finite_features(width, height, level):
    width, height = (min(side, 2000) for side in working_size_px(width, height))
    picture = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    if level is not None:
        picture[:] = level
    names = tuple(f"{channel}:{context}".rstrip(":") for context in CONTEXTS for channel in CHANNELS)
    recipe = Recipe(features=names, width_px=80, cell_px=4)
    assert np.isfinite(PictureFeatures(picture).table(recipe)).all()


@pytest.mark.parametrize("name", ["glitter", "intensity:sideways", "wavelet_h4", "intensity:surround0"])
def test_an_unknown_feature_is_refused_by_name(name):
    with pytest.raises(ValueError, match=name):
        Recipe(features=(name,))


def test_the_watershed_parts_two_basins_at_their_ridge():
    gradient = np.tile(np.float32([0, 0, 1, 2, 5, 3, 1, 0, 0, 0]), (6, 1))
    labels = regions.watershed(gradient)
    assert labels.tolist() == [[0] * 5 + [1] * 5] * 6
    assert np.flatnonzero(regions.boundaries(labels)[0]).tolist() == [4, 5]


@given(st.integers(0, 1000))
def test_regions_are_connected_and_numbered_without_gaps(seed):
    labels = regions.watershed(np.random.default_rng(seed).random((15, 20), np.float32))
    for label in range(labels.max() + 1):
        assert cv2.connectedComponents((labels == label).view(np.uint8), connectivity=4)[0] == 2


def test_only_touching_regions_are_neighbours():
    means = regions.neighbour_means(np.array([[0, 1, 2]]), np.float32([[1], [10], [3]]))
    assert means.ravel().tolist() == [10, 2, 10]


def test_maps_blend_only_where_both_are_set():
    merged = priority.merge(np.float32([0.8, 0, 0.8]), np.float32([0, 0.4, 0.4]), 0.25)
    assert np.allclose(merged, [0.8, 0.4, 0.7])


def test_rough_ground_moves_the_weight_to_boundaries():
    difficulty = priority.Difficulty.fit(np.linspace(0, 100, 1001))
    assert [difficulty.boundary_weight(value) for value in (5, 50, 95)] == pytest.approx([0.1, 0.5, 0.9])
