import cv2
import numpy as np
import pytest
import pywt
from scipy import stats

from footwise.camera import Camera
from footwise_tools.training.gaze.learning.method import BOUNDARY, FOOTHOLD
from footwise_tools.training.gaze.reference import dual_tree, texture
from footwise_tools.training.gaze.reference.method import ReferenceMethod
from footwise_tools.training.gaze.reference.segmentation import junctions


@pytest.mark.parametrize("level", range(dual_tree.LEVELS))
def test_each_level_tells_six_orientations_apart(level):
    down, across = np.mgrid[:64, :64]
    for band, slope_deg in enumerate(dual_tree.ORIENTATIONS_DEG):
        slope, period_px = np.radians(slope_deg), 3 * 2**level / (1.3 if abs(slope_deg) == 45 else 1)
        stripes = np.sin((across * np.sin(slope) + down * np.cos(slope)) * 2 * np.pi / period_px)
        energies = dual_tree.magnitudes(stripes.astype(np.float32))[level, :, 24:40, 24:40].mean(axis=(1, 2))
        assert energies.argmax() == band
        assert energies[-1 - band] < 0.7 * energies[band]  # a real transform confuses these mirror images


def test_magnitudes_move_with_the_picture():
    noise = np.random.default_rng(0).random((160, 163), np.float32)
    here, shifted = dual_tree.magnitudes(noise[:, :160]), dual_tree.magnitudes(noise[:, 3:])
    np.testing.assert_allclose(here[..., 60:100, 63:103], shifted[..., 60:100, 60:100], atol=1e-3)


def test_magnitudes_of_stripes_do_not_ripple_as_a_real_transforms_do():
    stripes = np.tile(np.sin(np.arange(192) * 2 * np.pi / 12), (16, 1)).astype(np.float32)
    complex_row = dual_tree.magnitudes(stripes)[2, 2, 8, 64:128]
    real_row = np.abs(pywt.swt(stripes[0], "db4", 3)[0][1])
    assert complex_row.std() / complex_row.mean() < 0.1 < 0.4 < real_row.std() / real_row.mean()


def test_the_120_features_match_direct_statistics():
    luma = np.random.default_rng(1).gamma(2, 25, (48, 64)).clip(0, 255).astype(np.uint8)
    left = np.indices(luma.shape)[1] < 20
    row = texture.WaveletTexture(luma).features(texture.regions_as_members((~left).astype(np.intp)))[0]
    found, values = dict(zip(texture.FEATURES, row, strict=True)), luma[left] / 255
    bands = dual_tree.magnitudes(np.float32(luma / 255))[..., left]
    expected = {
        "intensity_mean": values.mean(),
        "intensity_variance": values.var(),
        "intensity_skewness": stats.skew(values),
        "intensity_kurtosis": stats.kurtosis(values, fisher=False),
        "intensity_entropy": stats.entropy(np.bincount(luma[left]), base=2),
        "level3_mean": bands[2].mean(),
        "level2_variance": bands[1].var(),
        "level1_-45deg_variance": bands[0, 4].var(),
    }
    assert len(found) == 120
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-3)
    assert row[-59:].sum() == pytest.approx(1)


def test_local_binary_patterns_have_59_codes_and_ignore_brightness():
    noise = np.random.default_rng(0).integers(0, 200, (200, 200), np.uint8)
    codes = texture.uniform_patterns(noise)
    assert set(codes.ravel()) == set(range(59))
    assert (codes == texture.uniform_patterns(noise + 50)).mean() > 0.999
    assert (texture.uniform_patterns(np.full((5, 5), 77, np.uint8)) == 57).all()


def test_a_ring_is_cut_off_at_the_pictures_edge():
    sizes = texture.rings_as_members(np.array([[50, 50], [0, 50]]), (100, 100), 10, 30).sum(axis=1)
    assert sizes == pytest.approx([np.pi * 800, np.pi * 400], rel=0.03)


def test_junctions_are_where_three_regions_meet():
    assert junctions(np.array([[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 2, 2]])).tolist() == [[1, 1]]


def test_a_change_of_texture_at_equal_brightness_is_a_boundary():
    luma = np.full((96, 128), 128, np.uint8)
    luma[:, 64:] = 128 + 60 * np.sin(np.arange(96) * np.pi / 2)[:, None]
    description = ReferenceMethod().describe(
        cv2.cvtColor(luma, cv2.COLOR_GRAY2BGR), Camera.from_hfov(128, 96, 28)
    )
    across = np.column_stack([(np.arange(128) + 0.5) / 128, np.full(128, 0.5)])
    assert np.flatnonzero(description.on_boundary(across))[:4] == pytest.approx([63.5] * 4, abs=4)
    differences = description.features(BOUNDARY, across[[20, 58]])[:, 125:133].sum(axis=1)
    assert differences[1] > 10 * differences[0]
    assert np.array_equal(*description.features(FOOTHOLD, across[[10, 40]]))
