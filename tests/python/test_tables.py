"""What needs no settings beyond spectra: curvature, few relevant columns, skewed references."""

import numpy as np
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS
from problems import assert_close, rmse, sheet


@pytest.fixture(scope="module")
def curved():
    X = np.random.default_rng(0).uniform(-1, 1, (900, 12))
    y = np.sin(4 * X[:, 3]) * np.cos(2 * X[:, 8])
    return AutoLWPLS().fit(X[:700], y[:700]), X[700:], y[700:]


def test_kernels_in_a_learnt_metric_follow_two_columns_among_many(curved):
    model, X, y = curved
    assert rmse(model.predict(X), y) < 0.05 * y.std()
    assert "kernel" in model.members_[0].method
    assert model.members_[0].metric in ("gradients", "relevance")


def test_their_coefficients_are_the_true_slopes(curved):
    model, X, _ = curved
    slopes = np.zeros_like(X)
    slopes[:, 3] = 4 * np.cos(4 * X[:, 3]) * np.cos(2 * X[:, 8])
    slopes[:, 8] = -2 * np.sin(4 * X[:, 3]) * np.sin(2 * X[:, 8])
    assert rmse(model.diagnose(X).coef, slopes) < 0.1 * slopes.std()


def test_they_give_the_same_alone_and_after_loading(curved, tmp_path):
    model, X, _ = curved
    model.save(tmp_path / "model.ldr")
    loaded = localdr.load(tmp_path / "model.ldr")
    assert [loaded.predict(row[None])[0] for row in X[:20]] == model.predict(X[:20]).tolist()


@pytest.mark.parametrize("seed", range(2))
def test_intervals_follow_a_skewed_reference(seed):
    X, signal = sheet(seed, 1900, noise=0)
    mean = np.exp(1.5 * signal)
    y = mean * np.random.default_rng(seed).lognormal(0, 0.4, 1900)
    model = AutoLWPLS().fit(X[:400], y[:400])
    (lower, upper), predicted = model.predict_interval(X[400:]), model.predict(X[400:])
    assert ((lower <= predicted) & (predicted <= upper)).all()
    assert (lower[predicted >= 0] >= 0).all()
    assert np.mean(upper - predicted) > np.mean(predicted - lower)
    inside = ((lower <= y[400:]) & (y[400:] <= upper))[mean[400:].argsort()]
    assert_close(inside.reshape(3, -1).mean(axis=1), [0.9] * 3, 0.09)


def test_intervals_stop_at_zero_until_a_reference_does_not():
    X, signal = sheet(0, 900, noise=0)
    y = np.random.default_rng(0).poisson(np.exp(1.5 * signal)).astype(float)
    model = AutoLWPLS().fit(X[:300], y[:300])
    lower, upper = model.predict_interval(X[500:])
    assert (lower >= np.minimum(model.predict(X[500:]), 0)).all()
    assert upper.max() < 3 * y.max()
    assert np.mean((lower <= y[500:]) & (y[500:] <= upper)) > 0.85
    lower, upper = model.partial_fit(X[300:420], y[300:420] - 3).predict_interval(X[500:])
    assert np.mean((lower <= y[500:] - 3) & (y[500:] - 3 <= upper)) > 0.8


def test_plain_defaults_lean_on_the_global_model_only_where_it_helps():
    X, y = sheet(0, 600)
    noise = np.random.default_rng(0).standard_normal(600)
    assert LWPLS().fit(X, y).global_weight_ == 0
    assert LWPLS(n_neighbors=20).fit(X, X[:, 0] + noise).global_weight_ >= 0.5
    assert LWPLS(2).fit(X, X[:, 0] + noise).global_weight_ == 0


def test_only_a_spectrum_is_left_unscaled():
    rng = np.random.default_rng(0)
    amounts = rng.uniform(0, 1, (60, 2))
    peaks = np.exp(-(((np.arange(300) - np.c_[[30, 50]]) / 15) ** 2))
    X = amounts @ peaks + rng.normal(0, 0.01, (60, 300))
    assert not LWPLS().fit(X, amounts[:, 0]).scale_
    assert LWPLS(extrapolation="linear").fit(X, amounts[:, 0]).scale_
    assert LWPLS().fit(*sheet(0)).scale_


@pytest.mark.parametrize("copies", [1, 10])
def test_wampler1_keeps_nine_digits(copies):
    X = np.tile(np.arange(21.0), copies)[:, None] ** np.arange(1, 6)
    model = LWPLS(5, n_neighbors=None, kernel="uniform").fit(X, 1 + X.sum(axis=1))
    np.testing.assert_allclose(model.local_model(X[10]).coef, 1, rtol=1e-9)
