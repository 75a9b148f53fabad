"""The searches and shortcuts for large or ill-conditioned data stay exact."""

import numpy as np
import pytest

import localdr
from localdr import LWPLS
from problems import assert_close
from reference.local import local_fits

BARE = {"scale": False, "extrapolation": "linear", "outliers": "keep"}
pytestmark = pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")


def library(kind, rows=6000, columns=41):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, columns))
    if kind != "no structure":
        X = X[:, :4] @ rng.standard_normal((4, columns)) + 0.02 * X
    if kind == "ties":
        X[: rows // 3] = X[rng.integers(0, 40, rows // 3)]
    if kind == "far clusters":
        X += 1e5 * rng.integers(0, 2, (rows, 1))
    noise = rng.standard_normal((24, columns)) * np.logspace(-9, 3, 24)[:, None]
    return X, X[:, 0] - X[:, 1] ** 2, np.r_[X[:6], X[-24:] + noise]


def assert_exact(found, X, queries, count, first=0):
    for query, distances, rows in zip(queries, found.distances, found.indices, strict=True):
        exact = np.linalg.norm(X - query, axis=1)
        np.testing.assert_allclose(distances[:count], np.sort(exact[first:])[:count], 1e-9, 1e-10)
        np.testing.assert_allclose(distances[:count], exact[rows[:count]], 1e-9, 1e-10)


@pytest.mark.parametrize("kind", ["few dimensions", "no structure", "ties", "far clusters"])
def test_neighbors_are_exact_in_any_batch(kind):
    X, y, queries = library(kind)
    model = LWPLS(2, n_neighbors=30, **BARE).fit(X[:5000], y[:5000]).partial_fit(X[5000:], y[5000:])
    assert_exact(model.kneighbors(queries), X, queries, 30)
    queries = np.r_[queries, np.full((1, 41), 1e300)]
    singly = [model.predict(query[None])[0] for query in queries]
    assert (model.predict(queries) == singly).all()


@pytest.mark.parametrize("kind", ["few dimensions", "no structure"])
def test_a_library_that_is_not_copied(kind):
    X, y, queries = library(kind, 11_000, 440)
    model = LWPLS(2, n_neighbors=20, max_samples=10_000, **BARE).fit(X[:10_000], y[:10_000])
    model.partial_fit(X[10_000:], y[10_000:])
    assert_exact(model.kneighbors(queries[::3]), X, queries[::3], 20, first=1000)


def test_all_rows_of_a_large_library():
    X, y, queries = library("few dimensions", 31_000, 200)
    expected = local_fits("pls", X, y, queries[5:8], 3, n_neighbors=None, scale=False).prediction
    assert_close(LWPLS(3, n_neighbors=None, **BARE).fit(X, y).predict(queries[5:8]), expected, 1e-7)


def test_forgetting_in_a_large_library():
    X, y, queries = library("few dimensions")
    options = {"n_neighbors": 30, "half_life": 40, **BARE}
    long = LWPLS(2, **options).fit(X, y).kneighbors(queries[:20]).indices
    assert (np.ptp(long, axis=1) <= 500).all()


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize(("n_neighbors", "grown"), [(60, False), (None, False), (60, True)])
def test_twenty_components_of_raw_spectra(n_neighbors, grown, outputs):
    """From stored inner products, and in a grown model from those among the neighbours."""
    meat = localdr.datasets.load_tecator()
    X, queries = meat.X_train, meat.X_test[::4]
    y = np.c_[meat.y_train, 5 * np.sqrt(meat.y_train), 3 * X[:, 5] * X[:, 90]][:, :outputs]
    if outputs > 1:
        X, queries = np.tile(X, 4), np.tile(queries, 4)
    model = LWPLS(20, n_neighbors=n_neighbors, **BARE).fit(
        X[: -1 if grown else None], y[: -1 if grown else None]
    )
    found = (model.partial_fit(X[-1:], y[-1:]) if grown else model).diagnose(queries)
    expected = local_fits("pls", X, y, queries, 20, n_neighbors=n_neighbors, scale=False)
    assert_close(found.prediction, expected.prediction, 1e-8, y.std())
    assert_close(found.coef, expected.coef, 1e-7, np.abs(expected.coef).max())
    np.testing.assert_allclose(found.t2, expected.t2, 1e-6, 1e-9)
    np.testing.assert_allclose(found.q_residual, expected.q_residual, 1e-5, 1e-16)


@pytest.mark.parametrize("rows", [300, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_inner_products_stop_at_the_rank_and_leave_a_constant_output(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows + 5, 5)) @ rng.standard_normal((5, 200)) + 1e3
    slopes = rng.standard_normal(200)
    y = np.c_[X @ slopes, np.full(len(X), 7.0)]
    found = LWPLS(20, n_neighbors=50, **BARE).fit(X[5:], y[5:]).diagnose(X[:5])
    assert (found.n_components <= 5).all()
    assert_close(found.prediction[:, 0], y[:5, 0], 1e-7)
    assert (found.prediction[:, 1] == 7).all()


def test_one_block_of_ties_does_not_widen_every_list():
    X, y, _ = library("no structure", 3000, 3)
    X[:2000] = 0
    found = LWPLS(2, n_neighbors=10, **BARE).fit(X, y).kneighbors([[0, 0, 0], [3, 3, 3]])
    assert (found.indices[0] == np.arange(20)).all()
    assert_close(found.weights.sum(axis=1), [20 / 2000, 1], 1e-12)


def test_many_classes():
    rng = np.random.default_rng(0)
    labels = np.arange(1500) % 150
    X = (
        rng.standard_normal((150, 8))[labels] + 0.1 * rng.standard_normal((1500, 8))
    ) @ rng.standard_normal((8, 20))
    assert (
        localdr.LWPLSClassifier().fit(X[:1200], labels[:1200]).score(X[1200:], labels[1200:]) > 0.99
    )
