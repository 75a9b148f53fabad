"""Component counts, the fallback, and what a LocalModel holds."""

import numpy as np
import pytest

import localdr
from problems import ESTIMATORS, assert_close, factor_data, rmse
from reference import methods
from reference.local import local_fits

X, y, QUERIES = factor_data()
WEIGHTS = np.random.default_rng(1).uniform(0, 1, len(X))


@pytest.mark.parametrize("outputs", [None, 1, 3])
@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_local_model_predicts_as_the_estimator_does(estimator, outputs):
    X, y, queries = factor_data(p=30, outputs=outputs)
    queries = queries * np.linspace(1, 2.5, 8)[:, None]
    model = estimator(2, n_neighbors=30).fit(X, y)
    found = model.diagnose(queries)
    assert found.local_share.min() < 0.5 < found.local_share.max()
    for i, (x, expected) in enumerate(zip(queries, model.predict(queries), strict=True)):
        local = model.local_model(x)
        assert_close(local.predict(x)[0], expected, 1e-9)
        assert_close(local.coef @ x + local.intercept, expected, 1e-9)
        assert_close(found.coef[i], local.coef, 1e-9)
        assert_close(found.intercept[i], local.intercept, 1e-9)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_fit_weighted_fields(method):
    model = localdr.fit_weighted(X, y, WEIGHTS, method=method, n_components=2)
    center, _, Xc, Yc = methods.center(X, y[:, None], WEIGHTS)
    slopes, rotations, loadings = methods.METHODS[method](Xc, Yc, 2)
    assert_close(model.coef, slopes[:, 0], 1e-4)
    assert_close(model.center, center, 1e-12)
    assert_close(model.transform(QUERIES), (QUERIES - center) @ model.components.T, 1e-12)
    assert_close(model.components.T @ model.loadings, rotations @ loadings.T, 1e-4)
    assert model.effective_sample_size == pytest.approx(WEIGHTS.sum() ** 2 / (WEIGHTS @ WEIGHTS))
    assert 0.8 < model.explained_variance_ratio.sum() < 1
    assert hasattr(model, "vip") == (method == "pls")
    assert hasattr(model, "noise_variance") == (method == "fa")


@pytest.mark.parametrize("outputs", [1, 3])
def test_vip(outputs):
    X, Y, _ = factor_data(outputs=outputs)
    expected = methods.vip(*methods.center(X, Y, WEIGHTS)[2:], 3)
    assert_close(localdr.fit_weighted(X, Y, WEIGHTS, n_components=3).vip, expected, 1e-10)


def test_fit_weighted_refusals():
    with pytest.raises(ValueError, match="method must be one of 'pls', 'pcr', 'pca', 'fa'"):
        localdr.fit_weighted(X, y, method="ridge", n_components=1)
    with pytest.raises(ValueError, match="n_components must be a positive integer or a fraction"):
        localdr.fit_weighted(X, y, n_components="auto")
    with pytest.raises(ValueError, match=r"^weights must not be negative"):
        localdr.fit_weighted(X, y, -WEIGHTS, n_components=1)


@pytest.mark.parametrize("share", [0.5, 0.95, 0.999])
@pytest.mark.parametrize("method", ["pls", "pcr", "pca"])
def test_variance_share_takes_the_fewest_components(method, share):
    X, y, queries = factor_data(p=30)
    model = ESTIMATORS[method](share, extrapolation="linear").fit(X, y)
    local = model.local_model(queries[0])
    ratios = local.explained_variance_ratio
    assert ratios[:-1].sum() < share
    assert ratios.sum() >= share or method == "pls"  # which may converge first
    fixed = ESTIMATORS[method](local.n_components, extrapolation="linear").fit(X, y)
    assert_close(model.predict(queries[:1]), fixed.predict(queries[:1]), 1e-8)
    assert model.n_components_ is None
    with pytest.raises(ValueError, match="share of the variance"):
        model.predict_path(queries)


def test_pls_explained_variance_is_that_of_its_reconstruction():
    model = localdr.fit_weighted(X, y, n_components=3)
    residual = X - model.center - model.transform(X) @ model.loadings
    assert model.explained_variance_ratio.sum() == pytest.approx(
        1 - residual.var(0).sum() / X.var(0).sum()
    )


def test_factor_analysis_takes_the_principal_component_count_for_a_share():
    fa, pcr = (localdr.fit_weighted(X, y, method=m, n_components=0.97) for m in ("fa", "pcr"))
    assert fa.n_components == pcr.n_components > 2


def test_automatic_count_has_the_least_leave_one_out_error():
    X, y, _ = factor_data(n=50, p=8, factors=4)

    def error(k):
        held_out = [
            local_fits(
                "pls", np.delete(X, i, 0), np.delete(y, i), X[[i]], k, n_neighbors=30, scale=False
            )
            for i in range(50)
        ]
        return rmse(np.concatenate([fit.prediction for fit in held_out]), y)

    assert localdr.LWPLS(n_neighbors=30, scale=False, extrapolation="linear").fit(
        X, y
    ).n_components_ == min(range(1, 9), key=error)


def test_automatic_count_goes_on_while_the_error_falls():
    rows = np.random.default_rng(0).standard_normal((300, 45))
    assert localdr.LWPCR().fit(rows, rows.sum(axis=1)).n_components_ == 45


def test_fallback_blends_with_the_global_model():
    rng = np.random.default_rng(0)
    rows, queries = rng.standard_normal((400, 2)), 2.5 * rng.standard_normal((30, 2))
    values = rows @ [1, 2] + np.sin(2 * rows[:, 0]) + 0.1 * rows[:, 1] ** 2
    rows = rows @ [[1, 0.9], [0, 0.4]]
    local = local_fits("pls", rows, values, queries, 2, n_neighbors=20)
    line = np.linalg.lstsq(np.c_[rows, np.ones(400)], values, rcond=None)[0]
    g = np.minimum(1, 8 / local.t2) ** 2
    found = localdr.LWPLS(2, n_neighbors=20).fit(rows, values).diagnose(queries)
    assert_close(found.local_share, g, 1e-9)
    assert_close(
        found.prediction, g * local.prediction + (1 - g) * (queries @ line[:2] + line[2]), 1e-8
    )


def test_defaults_beat_global_pls_on_tecator():
    meat = localdr.datasets.load_tecator()
    errors = [
        rmse(model.fit(meat.X_train, meat.y_train).predict(meat.X_test), meat.y_test)
        for model in (localdr.LWPLS(), localdr.LWPLS(n_neighbors=None, kernel="uniform"))
    ]
    assert errors[0] < 0.9 * errors[1]


def test_likelihood_never_falls():
    fits = [
        localdr.fit_weighted(X, y, method="fa", n_components=4, max_iter=i) for i in range(1, 60)
    ]
    assert (np.diff([fit.log_likelihood for fit in fits]) >= 0).all()
    assert [fit.n_iter for fit in fits[:9]] == list(range(1, 10))
    assert not fits[0].converged


def test_factor_analysis_ignores_each_columns_units():
    units = np.logspace(-6, 6, 12)
    plain, scaled = (
        localdr.fit_weighted(X * u, y, method="fa", n_components=2) for u in (1, units)
    )
    np.testing.assert_allclose(scaled.coef * units, plain.coef, atol=1e-6)
    np.testing.assert_allclose(
        scaled.noise_variance[:-1] / units**2, plain.noise_variance[:-1], rtol=1e-5
    )


def test_factor_analysis_reports_columns_without_noise():
    model = localdr.fit_weighted(np.c_[X, 2 * X[:, 0]], y, method="fa", n_components=3)
    assert np.flatnonzero(model.at_noise_floor).tolist() == [0, 12]


def test_joint_pca_keeps_steep_slopes():
    model = localdr.fit_weighted(X[:, :2], X[:, :2] @ [3e9, 1e9], method="pca", n_components=2)
    np.testing.assert_allclose(model.coef, [3e9, 1e9], rtol=1e-5)
