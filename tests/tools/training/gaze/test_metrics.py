import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, spatial, stats
from sklearn.metrics import roc_auc_score

from footwise_tools.training.gaze.evaluation import gbvs, metrics
from footwise_tools.training.gaze.evaluation.baselines import BASELINES

SEEDS = st.integers(0, 10**6)


def random_case(seed):
    rng = np.random.default_rng(seed)
    fixations = rng.poisson(0.2, (6, 8)).astype(float)
    fixations[0, 0], fixations[1, 1] = 2, 0
    return rng.integers(0, 12, (6, 8)).astype(float), fixations, rng.random((6, 8))


@given(SEEDS)
def test_aucs_agree_with_scikit_learn_even_with_ties(seed):
    values, fixations, negatives = random_case(seed)
    labels, scores = np.repeat([1, 0], values.size), np.tile(values.ravel(), 2)
    for ours, against in (
        (metrics.auc_shuffled(values, fixations, negatives), negatives),
        (metrics.auc_borji(values, fixations), np.ones_like(values)),
    ):
        assert ours == pytest.approx(
            roc_auc_score(labels, scores, sample_weight=np.append(fixations, against))
        )


@given(SEEDS)
def test_auc_judd_agrees_with_its_published_loop(seed):
    _, fixations, values = random_case(seed)
    thresholds = np.sort(values[fixations > 0])[::-1]
    true = [0, *((rank + 1) / len(thresholds) for rank in range(len(thresholds))), 1]
    false = [
        0,
        *(
            ((values >= t).sum() - rank - 1) / (values.size - len(thresholds))
            for rank, t in enumerate(thresholds)
        ),
        1,
    ]
    expected = sum((false[i + 1] - false[i]) * (true[i + 1] + true[i]) / 2 for i in range(len(true) - 1))
    assert metrics.auc_judd(values, np.minimum(fixations, 1)) == pytest.approx(expected)


@given(SEEDS)
def test_nss_cc_and_sim_agree_with_scipy(seed):
    values, fixations, density = random_case(seed)
    assert metrics.nss(values, fixations) == pytest.approx(
        np.average(stats.zscore(values, axis=None), weights=fixations)
    )
    assert metrics.cc(values, density) == pytest.approx(stats.pearsonr(values.ravel(), density.ravel())[0])
    first, second = ((grid - grid.min()).ravel() / (grid - grid.min()).sum() for grid in (values, density))
    assert metrics.sim(values, density) == pytest.approx(1 - spatial.distance.cityblock(first, second) / 2)


def test_emd_agrees_with_a_linear_programme_and_with_a_plain_shift():
    values, density, _ = random_case(3)
    first, second = ((grid - grid.min()).ravel() / (grid - grid.min()).sum() for grid in (values, density))
    places, eye, ones = 2 * np.indices((6, 8)).reshape(2, -1).T, np.eye(48), np.ones(48)
    costs, sums = (
        spatial.distance.cdist(places, places).ravel(),
        np.vstack([np.kron(eye, ones), np.kron(ones, eye)]),
    )
    best = optimize.linprog(costs, A_eq=sums, b_eq=np.append(first, second)).fun
    assert metrics.emd(values, density, (16, 12)) == pytest.approx(best, rel=1e-3)
    here, there = np.zeros((2, 60, 80))
    here[10, 10] = there[25, 30] = 1
    assert metrics.emd(here, there, (80, 60)) == pytest.approx(25)


def test_a_flat_map_scores_at_chance():
    _, fixations, density = random_case(0)
    flat = np.full(fixations.shape, 0.3, np.float32)
    aucs = (
        metrics.auc_judd(flat, fixations),
        metrics.auc_borji(flat, fixations),
        metrics.auc_shuffled(flat, fixations, density),
    )
    assert aucs == (0.5, 0.5, 0.5)
    assert metrics.nss(flat, fixations) == metrics.cc(flat, density) == 0
    assert metrics.emd(flat, flat, (1, 1)) == 0


def equilibrium(weights):
    steps, shares = weights / weights.sum(axis=1, keepdims=True), np.full(len(weights), 1 / len(weights))
    for _ in range(3000):
        shares = (shares + shares @ steps) / 2
    return shares


def test_gbvs_closed_forms_agree_with_power_iteration():
    feature = np.random.default_rng(0).uniform(0.1, 1, (9, 12)).astype(np.float32)
    places = np.indices(feature.shape).reshape(2, -1).T
    wide, narrow = (
        np.exp(-spatial.distance.cdist(places, places, "sqeuclidean") / (2 * (share * 10.5) ** 2))
        for share in (gbvs.ACTIVATION_SIGMA, gbvs.NORMALISATION_SIGMA)
    )
    activated = gbvs.activation(feature)
    ratios = feature.reshape(-1, 1) / feature.ravel()
    np.testing.assert_allclose(activated.ravel(), equilibrium(np.abs(np.log(ratios)) * wide), rtol=1e-3)
    np.testing.assert_allclose(
        gbvs.normalised(activated).ravel(), equilibrium(activated.ravel() * narrow), rtol=1e-3
    )


@pytest.mark.parametrize("name", BASELINES)
def test_each_baseline_finds_a_lone_spot_and_survives_a_blank_picture(name):
    picture = np.random.default_rng(0).integers(118, 122, (240, 320, 3), np.uint8)
    picture[55:70, 230:245] = (20, 20, 250)
    saliency = BASELINES[name](picture)
    peak = (np.array(np.unravel_index(saliency.argmax(), saliency.shape)) + 0.5) / saliency.shape
    assert peak == pytest.approx((62 / 240, 237 / 320), abs=0.05)
    assert np.isfinite(BASELINES[name](np.zeros((240, 320, 3), np.uint8))).all()
