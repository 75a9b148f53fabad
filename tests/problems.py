"""Seeded data and comparisons that many tests share."""

import numpy as np

import localdr

ESTIMATORS = {"pls": localdr.LWPLS, "pcr": localdr.LWPCR, "pca": localdr.LWPCA, "fa": localdr.LWFA}
KERNELS = ["tricube", "gaussian", "kim", "lesnoff", "uniform"]


def factor_data(n=200, p=12, outputs=None, factors=2, queries=8, seed=0):
    """X, y and queries: a few factors with unequal noise, and a mildly curved y."""
    rng = np.random.default_rng(seed)
    v = rng.standard_normal((n + queries, factors))
    X = v @ rng.standard_normal((factors, p)) + rng.uniform(0.2, 0.5, p) * rng.standard_normal(
        (len(v), p)
    )
    Y = (v + 0.2 * v**2) @ rng.standard_normal((factors, outputs or 1))
    Y += 0.3 * rng.standard_normal(Y.shape)
    return X[:n], Y[:n] if outputs else Y[:n, 0], X[n:]


def sheet(seed, n=400, p=10, noise=0.1):
    """Three hidden inputs seen through p columns, and a curved y."""
    rng = np.random.default_rng(seed)
    hidden = rng.uniform(-1, 1, (n, 3))
    X = hidden @ rng.standard_normal((3, p)) + 0.05 * rng.standard_normal((n, p))
    y = np.sin(2 * hidden[:, 0]) + hidden[:, 1] * hidden[:, 2]
    return X, y + noise * rng.standard_normal(n)


def spectra(seed, n, p=80):
    """Absorbances of mixtures of four substances on a sloping baseline, and the first's amount."""
    rng = np.random.default_rng(seed)
    places = np.linspace(0, 1, p)
    bands = np.exp(-(((places - np.array([[0.4], [0.2], [0.55], [0.8]])) / 0.1) ** 2))
    amounts = rng.standard_normal((n, 4))
    baseline = 1 + 0.1 * rng.standard_normal((n, 2)) @ np.array([np.ones(p), places])
    X = baseline + 0.1 * amounts @ bands + 0.002 * rng.standard_normal((n, p))
    return X, amounts[:, 0] + 0.05 * rng.standard_normal(n)


def assert_close(actual, expected, tolerance, unit=1.0):
    """The same shape, and every difference within `tolerance` units."""
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(np.subtract(actual, expected) / unit, 0, rtol=0, atol=tolerance)


def rmse(predicted, measured):
    return np.sqrt(np.mean((predicted - measured) ** 2))
