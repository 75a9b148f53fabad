"""The ranks of the rows along curves that are fitted to bootstrap samples."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

from curve_cases import shape
from localdr import PrincipalCurve


def unit_ranks(values):
    return (rankdata(values, axis=-1) - 1) / (np.shape(values)[-1] - 1)


@pytest.mark.parametrize("start", [None, [0.5, 0], [2, 0]])
def test_a_clear_order_is_found_again_and_runs_the_same_way(start):
    X, _ = shape("spiral", rows=300, noise=0.05)
    model = PrincipalCurve(start=start).fit(X)
    assert np.abs(model.resample(X, 4, 0) - unit_ranks(model.transform(X)[:, 0])).max() < 0.02


def test_the_ranks_of_a_loop_begin_at_the_same_place():
    X, _ = shape("circle", rows=200)
    model = PrincipalCurve(closed=True).fit(X)
    shifts = model.resample(X, 4, 0) - unit_ranks(model.transform(X)[:, 0])
    assert np.abs(shifts - shifts.round()).max() < 0.03


def test_the_spread_of_a_line_is_that_of_a_bootstrap_in_numpy():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 3)) * [1.5, 1, 1]
    ranks = PrincipalCurve(df=2).fit(X).resample(X, 400, 0)
    axes = np.array([np.linalg.eigh(np.cov(rng.choice(X, 100).T))[1][:, -1] for _ in range(400)])
    axes *= np.sign(axes @ np.linalg.eigh(np.cov(X.T))[1][:, -1:])
    expected = unit_ranks(axes @ X.T)
    assert_allclose(ranks, unit_ranks(ranks), atol=1e-12)
    assert ranks.std(axis=0).mean() == pytest.approx(expected.std(axis=0).mean(), rel=0.15)


def test_only_the_seed_decides_the_draws():
    X, _ = shape("S", rows=60, noise=0.3)
    ranks = PrincipalCurve(n_jobs=1).fit(X).resample(X, 3, 5)
    model = PrincipalCurve(n_jobs=3).fit(X)
    assert_array_equal(model.resample(X, 3, np.random.RandomState(5)), ranks)
    assert not np.array_equal(model.resample(X, 3, np.random.default_rng(5)), ranks)


def test_rows_without_weight_are_ranked_but_never_drawn():
    X, _ = shape("half circle", rows=100)
    clutter = np.random.default_rng(1).normal(size=(100, 2))
    model = PrincipalCurve().fit(X)
    ranks = model.resample(np.vstack([X, clutter]), 3, 0, sample_weight=np.repeat([1, 0], 100))
    assert_allclose(unit_ranks(ranks[:, :100]), model.resample(X, 3, 0))


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("X", [[[0, 0], [1, 1]], [[1, 2]] * 4, [[0, 0], [0, 1], [3, 0]]])
def test_a_few_rows_give_ranks_with_ties_shared(X, closed):
    ranks = PrincipalCurve(closed=closed).fit(X).resample(X, 10, 0)
    assert_allclose(ranks, unit_ranks(ranks))


def test_bad_arguments_are_named():
    X, _ = shape("S", rows=30)
    model = PrincipalCurve().fit(X)
    for arguments, message in [
        ((X, 0), "n_resamples must be at least 1"),
        ((X, 2.5), "n_resamples must be"),
        ((X[:1], 2), "at least 2 rows"),
        ((X[:, :1], 2), "features"),
        ((X * np.nan, 2), "X contains NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.resample(*arguments)
