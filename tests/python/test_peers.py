"""With equal weights on all rows, each method is a well-known global one."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import localdr
from problems import assert_close, factor_data

GLOBAL = {"n_neighbors": None, "kernel": "uniform", "extrapolation": "linear"}


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("outputs", [None, 3])
def test_pls_is_scikit_learns(outputs, scale):
    X, y, queries = factor_data(outputs=outputs)
    peer = PLSRegression(4, scale=scale, tol=1e-24, max_iter=10_000).fit(X, y)
    ours = localdr.LWPLS(4, scale=scale, **GLOBAL).fit(X, y)
    assert_close(ours.predict(queries), peer.predict(queries), 1e-8)


def test_pcr_is_pca_then_least_squares():
    X, y, queries = factor_data()
    peer = make_pipeline(PCA(4), LinearRegression()).fit(X, y)
    model = localdr.fit_weighted(X, y, method="pcr", n_components=4)
    assert_close(model.predict(queries), peer.predict(queries), 1e-10)
    assert_close(model.transform(queries), peer[0].transform(queries), 1e-10)
    assert_close(model.components, peer[0].components_, 1e-10)
    assert_close(model.explained_variance_ratio, peer[0].explained_variance_ratio_, 1e-12)


def test_joint_pca_with_all_components_is_total_least_squares():
    X, y, queries = factor_data(p=5)
    Z = np.c_[X, y]
    normal = np.linalg.svd(Z - Z.mean(axis=0))[2][-1]
    expected = y.mean() - (queries - X.mean(axis=0)) @ normal[:-1] / normal[-1]
    assert_close(localdr.LWPCA(5, scale=False, **GLOBAL).fit(X, y).predict(queries), expected, 1e-9)


def test_factor_analysis_is_scikit_learns():
    X, y, _ = factor_data(n=500)
    Z = np.c_[X, y]
    peer = FactorAnalysis(2, tol=1e-11, svd_method="lapack", max_iter=10_000).fit(Z)
    covariance = peer.get_covariance()
    model = localdr.fit_weighted(X, y, method="fa", n_components=2)
    assert_close(model.coef, np.linalg.solve(covariance[:-1, :-1], covariance[:-1, -1]), 1e-5)
    assert_close(model.noise_variance, peer.noise_variance_, 1e-5)
    assert model.log_likelihood == pytest.approx(peer.score(Z), abs=1e-8)
    assert model.converged


def exact_least_squares(X, y):
    """The normal equations with an intercept, solved in rational arithmetic."""
    A = np.vectorize(Fraction)(np.c_[np.ones(len(X)), X, y])
    system = A[:, :-1].T @ A
    for i in range(len(system)):
        system[i] /= system[i, i]
        for j in set(range(len(system))) - {i}:
            system[j] -= system[j, i] * system[i]
    return system[:, -1].astype(float)


@pytest.mark.parametrize("estimator", [localdr.LWPLS, localdr.LWPCR])
def test_degree_ten_polynomial_keeps_six_digits(estimator):
    rng = np.random.default_rng(0)
    x = rng.uniform(-8.8, -3.1, 82)  # the range and size of NIST's Filip
    X = x[:, None] ** np.arange(1, 11)
    y = 0.85 + 0.06 * np.tanh(2 * (x + 6.3)) + 0.003 * rng.standard_normal(82)
    assert np.linalg.cond((X - X.mean(axis=0)) / X.std(axis=0)) > 1e9
    exact = exact_least_squares(X, y)
    fitted = estimator(10, **GLOBAL).fit(X, y)
    model = fitted.local_model(X[0])
    np.testing.assert_allclose(np.r_[model.intercept, model.coef], exact, rtol=1e-6)
    np.testing.assert_allclose(fitted.diagnose(X[:1]).coef[0], exact[1:], rtol=1e-6)
