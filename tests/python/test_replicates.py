"""Replicates and the order of the rows must not flatter held-out errors."""

import warnings

import numpy as np
import pytest
import sklearn
from scipy.signal import lfilter
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold

from localdr import LWPLS, AutoLWPLS, LWPLSClassifier
from problems import assert_close, sheet

SEEDS = pytest.mark.parametrize("seed", range(3))


def scans(seed, noise=0.002):
    """Three shuffled scans of each of 100 samples, and 400 new samples."""
    X, y = sheet(seed, 500)
    rng = np.random.default_rng(seed)
    sample = rng.permutation(np.arange(300) % 100)
    return X[sample] + noise * rng.standard_normal((300, 10)), y[sample], sample, X[100:], y[100:]


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@SEEDS
@pytest.mark.parametrize("noise", [0, 0.002, 0.05])
def test_replicates_are_found(seed, noise):
    X, y, sample, queries, truth = scans(seed, noise)
    model = AutoLWPLS().fit(X, y)
    assert len(set(zip(model.groups_, sample, strict=True))) == 100  # no sample is split
    assert len(set(model.groups_)) > 90
    assert model.cv_rmse_ == pytest.approx(AutoLWPLS().fit(X, y, groups=sample).cv_rmse_, rel=0.1)
    lower, upper = model.predict_interval(queries)
    assert np.mean((lower <= truth) & (truth <= upper)) > 0.8
    assert LWPLS().fit(X, y).diagnose(queries).in_domain.mean() > 0.8


@SEEDS
def test_rounded_values_and_classes_are_no_replicates(seed):
    X, y = sheet(seed)
    for model in (LWPLS().fit(X, y.round()), LWPLSClassifier().fit(X, y > 0)):
        assert len(set(model.groups_)) > 390


@pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS, LWPLSClassifier])
def test_given_groups_are_kept(estimator):
    X, y = sheet(0, 120)
    lots = [f"lot {i % 30}" for i in range(120)]
    assert same_partition(estimator().fit(X, y > 0, groups=lots).groups_, lots)
    assert (
        estimator().fit(X, y > 0, groups=np.arange(120) // 3).groups_ == np.arange(120) // 3
    ).all()


def test_found_groups_never_make_a_valid_cv_fail():
    X, y = sheet(0, 3)
    for cv in (10, KFold(10, shuffle=True, random_state=0)):
        assert np.isfinite(AutoLWPLS(cv).fit(X.repeat(10, 0), y.repeat(10)).cv_rmse_)


@SEEDS
def test_rows_sorted_by_y_are_no_extrapolation(seed):
    X, y = sheet(seed, 200)
    order = y.argsort()
    assert AutoLWPLS().fit(X[order], y[order]).cv_rmse_ < 1.2 * AutoLWPLS().fit(X, y).cv_rmse_


@SEEDS
def test_sorted_replicates_of_two_products_are_no_time_series(seed):
    X, y = sheet(seed, 100)
    X = X + 3 * (y > 0.3)[:, None]
    noise = np.random.default_rng(seed).normal(0, 1e-3, (300, X.shape[1]))
    sorted_, mixed = (
        AutoLWPLS().fit(X[rows].repeat(3, 0) + noise, y[rows].repeat(3)).cv_rmse_
        for rows in (y.argsort(), np.arange(100))
    )
    assert sorted_ < 1.3 * mixed


@SEEDS
def test_many_products_sorted_by_y_are_no_time_series(seed):
    rng = np.random.default_rng(seed)
    product = np.arange(450) % 15
    X = rng.normal(0, 3, (15, 10))[product] + rng.normal(0, 0.3, (450, 10))
    y = product + rng.normal(0, 0.1, 450)
    order = y.argsort()
    assert AutoLWPLS().fit(X[order], y[order]).cv_rmse_ < 1.3 * AutoLWPLS().fit(X, y).cv_rmse_


@SEEDS
@pytest.mark.parametrize(("idle", "groups"), [(0, None), (5, None), (0, np.arange(600) // 20)])
def test_a_life_that_only_runs_down_is_a_time_series(seed, idle, groups):
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(8, 20))

    def machine(memory):
        age = np.linspace(0, 1, 600)
        weather = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(600, 6)), axis=0)
        sensors = np.c_[3 * age, np.sin(3 * age), weather] @ mixing + rng.normal(0, 0.2, (600, 20))
        return np.c_[sensors, rng.normal(size=(600, idle))], 100 * (1 - age)

    X, life = machine(0.98)
    others, truth = machine(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        lower, upper = AutoLWPLS().fit(X, life, groups=groups).predict_interval(others)
    assert np.mean((lower <= truth) & (truth <= upper)) > 0.75


@SEEDS
def test_independent_rows_give_the_same_in_any_order(seed):
    X, y = sheet(seed, 700)
    order = np.random.default_rng(seed).permutation(600)
    one, other = (
        LWPLS().fit(X[rows], y[rows]).diagnose(X[600:]) for rows in (order, np.arange(600))
    )
    assert_close(one.prediction, other.prediction, 1e-9)
    assert one.limits == pytest.approx(other.limits)


@SEEDS
def test_later_rows_of_a_slow_series_are_in_domain(seed):
    rng = np.random.default_rng(seed)
    state = lfilter([1], [1, -1.8, 0.81], rng.standard_normal((3000, 6)), axis=0)[200:]
    X = state @ rng.standard_normal((6, 12)) + 0.2 * rng.standard_normal((2800, 12))
    model = LWPLS().fit(X[:2000], X[:2000, 0] + rng.standard_normal(2000))
    assert model.diagnose(X[2000:]).in_domain.mean() > 0.8


def test_groups_reach_fit_through_metadata_routing():
    X, y, sample, *_ = scans(0)
    with sklearn.config_context(enable_metadata_routing=True):
        model = LWPLS().set_fit_request(groups=True)
        search = GridSearchCV(model, {"n_neighbors": [50]}, cv=GroupKFold(2))
        search.fit(X, y, groups=sample // 2)
    assert (search.best_estimator_.groups_ == sample // 2).all()


@pytest.mark.parametrize("rows", [6, 10])
@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_intervals_cover_on_few_rows(rows):
    covered = []
    for X, y in (sheet(seed, rows + 40) for seed in range(40)):
        lower, upper = AutoLWPLS(rows).fit(X[:rows], y[:rows]).predict_interval(X[rows:])
        covered.append((lower <= y[rows:]) & (y[rows:] <= upper))
    assert np.mean(covered) > 0.85


def test_one_heavy_row_does_not_set_the_intervals():
    X, y = sheet(0, 600)
    model = AutoLWPLS().fit(X[:200], y[:200], np.where(np.arange(200) == 5, 1e6, 1))
    lower, upper = model.predict_interval(X[200:])
    assert np.mean((lower <= y[200:]) & (y[200:] <= upper)) > 0.8
