"""Agreement with the plain NumPy reference. test_build.py repeats it for each instruction set."""

import numpy as np
import pytest

import localdr
from problems import ESTIMATORS, KERNELS, assert_close, factor_data
from reference.local import local_fits

METRICS = ["euclidean", "correlation", "pls", "pca", "matrix"]


def check(method, X, y, queries, k, sample_weight=None, **options):
    tolerance = 1e-3 if method == "fa" else 1e-6
    expected = local_fits(method, X, y, queries, k, sample_weight=sample_weight, **options)
    model = ESTIMATORS[method](k, extrapolation="linear", **options).fit(X, y, sample_weight)
    assert_close(model.predict(queries), expected.prediction, tolerance, y.std(axis=0))

    found = model.diagnose(queries)
    assert_close(found.coef, expected.coef, 10 * tolerance, np.abs(expected.coef).max())
    for name in ("t2", "q_residual", "neighbor_distance", "effective_sample_size"):
        values = getattr(expected, name)
        assert_close(
            getattr(found, name), values, 10 * tolerance, np.maximum(values, values.mean()) + 1e-9
        )


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("method", ESTIMATORS)
def test_every_kernel_and_metric(method, kernel, metric):
    X, y, queries = factor_data(p=20, queries=3)
    if metric == "matrix":
        root = np.random.default_rng(1).standard_normal((20, 15)) / 25
        metric = root @ root.T
    check(method, X, y, queries, 2, kernel=kernel, metric=metric, metric_components=4)


@pytest.mark.parametrize("outputs", [None, 3])
@pytest.mark.parametrize("n_neighbors", [40, None])
@pytest.mark.parametrize(("n", "p"), [(300, 7), (300, 40), (60, 90)])
@pytest.mark.parametrize("method", ESTIMATORS)
def test_every_shape_with_sample_weights(method, n, p, n_neighbors, outputs):
    if method == "fa" and p < 10:
        p = 15  # with fewer columns the optimum lies on a boundary that plain EM does not reach
    X, y, queries = factor_data(n, p, outputs, queries=3)
    weights = np.random.default_rng(2).uniform(0.2, 3, n)
    check(
        method,
        X,
        y,
        queries,
        2 if method == "fa" else 5,
        weights,
        n_neighbors=n_neighbors,
        scale=n > 100,
    )


@pytest.mark.parametrize(
    ("kernel", "bandwidth"), [("tricube", 0.8), ("gaussian", 3.0), ("kim", 0.3), ("lesnoff", 0.5)]
)
@pytest.mark.parametrize("scale", [True, False])
def test_bandwidth(kernel, bandwidth, scale):
    X, y, queries = factor_data(p=30)
    check("pls", 3 * X, y, 3 * queries, 4, kernel=kernel, bandwidth=bandwidth, scale=scale)


@pytest.mark.parametrize("n_neighbors", [100, None])
@pytest.mark.parametrize("kernel", ["tricube", "kim"])
@pytest.mark.parametrize("k", [6, 20])
@pytest.mark.parametrize("method", ["pls", "pcr", "pca"])
def test_ill_conditioned_spectra(method, k, kernel, n_neighbors):
    meat = localdr.datasets.load_tecator()
    check(
        method,
        meat.X_train,
        meat.y_train,
        meat.X_test[:12],
        k,
        kernel=kernel,
        n_neighbors=n_neighbors,
        scale=False,
    )


@pytest.mark.parametrize("method", ["pls", "pcr", "pca"])
@pytest.mark.parametrize(("p", "k"), [(70, 6), (250, 20)])
def test_more_rows_than_have_stored_products(method, p, k):
    X, y, queries = factor_data(2600, p, queries=3)
    check(method, X, y, queries, k)


@pytest.mark.parametrize("method", ["pcr", "pca"])
def test_a_repeated_eigenvalue_counts_each_time(method):
    # Four rows differ only in their category, and those three directions lead with one variance.
    X, y, queries = factor_data(90, 40, queries=3)
    X[:4], y[:4] = queries.mean(axis=0), y.mean()
    categories = 200 * np.eye(90, 4)
    X, queries = np.c_[X, categories], np.c_[queries, np.zeros((3, 4))]
    expected = local_fits(method, X, y, queries, 6, scale=False, n_neighbors=80).prediction
    model = ESTIMATORS[method](
        6, scale=False, n_neighbors=80, extrapolation="linear", outliers="keep"
    )
    assert_close(model.fit(X, y).predict(queries), expected, 1e-6, y.std())


@pytest.mark.parametrize("distance", [1e2, 1e4])
@pytest.mark.parametrize("method", ["pls", "pcr", "pca"])
def test_distant_clusters_cost_no_digits(method, distance):
    X, y, queries = factor_data(200, 120, queries=4)
    shift = distance * np.random.default_rng(3).standard_normal(120)
    X[::2] += shift
    queries[::2] += shift
    options = {"scale": False, "n_neighbors": 80}
    model = ESTIMATORS[method](14, extrapolation="linear", outliers="keep", **options).fit(X, y)
    expected = local_fits(method, X, y, queries, 14, **options).prediction
    assert_close(model.predict(queries), expected, 1e-8, y.std())


@pytest.mark.parametrize("p", [8, 200])
def test_narrow_kernel_on_all_rows(p):
    X, y, queries = factor_data(150, p)
    check("pls", X, y, queries, 3, kernel="kim", bandwidth=0.02, n_neighbors=None)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_path_holds_each_count(method):
    X, y, queries = factor_data(p=20, outputs=2)
    path = ESTIMATORS[method](3).fit(X, y).predict_path(queries)
    each = [
        ESTIMATORS[method](k, extrapolation="linear").fit(X, y).predict(queries) for k in (1, 2, 3)
    ]
    assert_close(path, np.stack(each, axis=1), 1e-3 if method == "fa" else 1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_random_settings(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(30, 400), rng.integers(6, 70)
    X, y, queries = factor_data(n, p, rng.choice([None, 2]), factors=4, seed=seed)
    check(
        rng.choice(["pls", "pls", "pcr", "pca"]),
        X * rng.uniform(0.5, 2),
        y,
        queries,
        rng.integers(1, 5),
        n_neighbors=rng.choice([None, 20, 75]),
        kernel=rng.choice(KERNELS),
        metric=rng.choice(METRICS[:4]),
        metric_components=3,
        scale=bool(rng.integers(2)),
    )
