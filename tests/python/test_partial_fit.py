"""Growing and forgetting training rows."""

import copy
import pickle

import numpy as np
import pytest

import localdr
from problems import ESTIMATORS, assert_close, factor_data, rmse

X, y, QUERIES = factor_data(p=30)
BARE = {"n_neighbors": 40, "scale": False, "extrapolation": "linear", "outliers": "keep"}


def in_chunks(model, X, y, seed=0, weights=None):
    cuts = np.unique(np.r_[1, np.random.default_rng(seed).integers(1, len(X), 25), len(X) - 1])
    for rows in np.split(np.arange(len(X)), cuts):
        model.partial_fit(X[rows], y[rows], None if weights is None else weights[rows])
    return model


@pytest.mark.parametrize(
    "memory", [{}, {"max_samples": 70}, {"half_life": 30}, {"n_neighbors": None, "max_samples": 70}]
)
@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_any_chunks_equal_one_fit(estimator, memory):
    weights = np.random.default_rng(1).uniform(0.5, 2, len(X))
    whole = estimator(2, **BARE | memory).fit(X, y, weights)
    for seed in range(2):
        grown = in_chunks(estimator(2, **BARE | memory), X, y, seed, weights)
        assert_close(
            grown.predict(QUERIES),
            whole.predict(QUERIES),
            1e-4 if estimator is localdr.LWFA else 1e-9,
        )
        assert (grown.kneighbors(QUERIES).indices == whole.kneighbors(QUERIES).indices).all()


def test_a_column_or_output_that_starts_to_vary_is_used():
    rows, values = X.copy(), y.copy()
    rows[:190, 3], values[:180] = 5, 1
    grown = in_chunks(localdr.LWPLS(3, **BARE), rows, values)
    assert_close(
        grown.predict(rows[-9:]),
        localdr.LWPLS(3, **BARE).fit(rows, values).predict(rows[-9:]),
        1e-9,
    )


def test_window_over_a_tree_keeps_only_the_newest_rows():
    rows = np.random.default_rng(0).standard_normal((12_000, 2))
    values = np.sin(3 * rows).sum(axis=1)
    model = localdr.LWPLS(2, max_samples=9001, **BARE).fit(rows[:9500], values[:9500])
    model.partial_fit(rows[9500:], values[9500:])
    newest = localdr.LWPLS(2, **BARE).fit(rows[-9001:], values[-9001:])
    assert model.n_samples_fit_ == 9001
    assert_close(model.predict(rows[::50]), newest.predict(rows[::50]), 1e-9)


def test_half_life_is_a_sample_weight():
    weights = 0.5 ** (np.arange(len(X))[::-1] / 25)
    expected = localdr.LWPLS(2, **BARE).fit(X, y, weights).predict(QUERIES)
    assert_close(localdr.LWPLS(2, half_life=25, **BARE).fit(X, y).predict(QUERIES), expected, 1e-10)


def test_a_short_half_life_gives_the_newest_neighbor():
    model = localdr.LWPLS(2, half_life=1e-3, n_neighbors=5).fit(X, y)
    assert (model.predict(QUERIES) == y[model.kneighbors(QUERIES).indices.max(axis=1)]).all()


def test_a_model_started_on_one_row_derives_everything_again():
    model = localdr.LWPLS(metric="pls")
    for i in range(128):
        model.partial_fit(X[[i]], y[[i]])
    assert (
        model.predict(QUERIES) == localdr.LWPLS(metric="pls").fit(X[:128], y[:128]).predict(QUERIES)
    ).all()


def test_forgetting_follows_a_change():
    flipped = np.r_[y[:100], -y[100:]]
    errors = [
        rmse(in_chunks(localdr.LWPLS(2, half_life=h), X, flipped).predict(X[:100]), -y[:100])
        for h in (None, 15)
    ]
    assert errors[1] < 0.6 * errors[0]


def test_forgotten_rows_do_not_crowd_out_the_neighbors():
    rows, values, queries = factor_data(n=6000, p=4, queries=300)
    long, windowed = (
        localdr.LWPLS(2, half_life=50, max_samples=kept).fit(rows, values).diagnose(queries)
        for kept in (None, 500)
    )
    assert np.median(long.effective_sample_size / windowed.effective_sample_size) > 0.8


def test_a_region_last_visited_long_ago_is_remembered():
    later, values, _ = factor_data(n=3000, p=30, seed=1)
    model = localdr.LWPLS(2, half_life=50, **BARE).fit(np.r_[X, later + 50], np.r_[y, values])
    expected = localdr.LWPLS(2, half_life=50, **BARE).fit(X, y).predict(QUERIES)
    assert_close(model.predict(QUERIES), expected, 1e-9)


def test_retired_rows_leave_the_range_of_ordinary_queries():
    drift = np.maximum(40 - np.arange(200), 0)[:, None]
    model = localdr.LWPLS(2, max_samples=150).fit(X[:150] + drift[:150], y[:150])
    model.predict(X[:1] + 40)
    model.partial_fit(X[150:], y[150:])
    for each in (model, pickle.loads(pickle.dumps(model))):
        with pytest.warns(localdr.ExtrapolationWarning):
            each.predict(X[:1] + 40)


def test_added_rows_of_weight_zero_are_counted_but_absent():
    model = localdr.LWPLS().fit(X[:100], y[:100])
    before = model.predict(QUERIES)
    model.partial_fit(X[100:103], y[100:103], np.zeros(3))
    assert (model.predict(QUERIES) == before).all()
    assert model.partial_fit(X[[103]], y[[103]]).kneighbors(X[[103]]).indices[0, 0] == 103


def test_pickle_keeps_the_place_in_the_schedule():
    model = localdr.LWPLS(max_samples=90).fit(X[:60], y[:60]).partial_fit(X[60:110], y[60:110])
    copy = pickle.loads(pickle.dumps(model))
    for rows in (slice(110, 115), slice(115, 125)):
        results = [m.partial_fit(X[rows], y[rows]).predict(QUERIES) for m in (model, copy)]
        assert_close(*results, 1e-12)


def test_a_refused_batch_changes_nothing():
    model = localdr.LWPLS(2).fit(X[:100], y[:100])
    before = pickle.dumps(model)
    bad = X[100:110].copy()
    bad[9, 0] = np.inf
    for arguments, message in [
        ((bad, y[:10]), "infinity at row 9"),
        ((X[:10, :3], y[:10]), "3 features"),
        ((X[:10], X[:10, :2]), "y must have 1 columns"),
        ((X, X[:, :2]), "y must have 1 columns"),
        ((X[:10], y[:10], -np.ones(10)), "negative"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(*arguments)
        assert pickle.dumps(model) == before
    with pytest.raises(ValueError, match="parameters have changed"):
        model.set_params(half_life=5).partial_fit(X, y)


def test_a_shallow_copy_does_not_see_added_rows():
    model = localdr.LWPLS(2).fit(X, y)
    other = copy.copy(model)
    model.partial_fit(X[:5], y[:5])
    assert (other.n_samples_fit_, model.n_samples_fit_) == (len(X), len(X) + 5)
