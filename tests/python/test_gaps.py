"""Missing readings and missing references."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import r2_score

import localdr
from localdr import LWPLS, AutoLWPLS
from problems import assert_close, rmse, sheet

SEEDS = pytest.mark.parametrize("seed", range(3))
BOTH = pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS])


def with_gaps(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


@SEEDS
@BOTH
@pytest.mark.parametrize("columns", [12, 250])
def test_gaps_cost_little(estimator, columns, seed):
    X, y = sheet(seed, 450, columns)
    gappy = with_gaps(X, 0.05, seed)
    found = estimator().fit(gappy[:250], y[:250]).diagnose(gappy[250:])
    complete = estimator().fit(X[:250], y[:250]).predict(X[250:])
    assert rmse(found.prediction, y[250:]) < 1.15 * rmse(complete, y[250:])
    assert (found.n_missing == np.isnan(gappy[250:]).sum(axis=1)).all()
    assert found.in_domain.mean() > 0.85


def test_a_gap_is_filled_with_its_conditional_mean():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((3000, 4)) @ rng.standard_normal((4, 4))
    model = LWPLS(4, n_neighbors=None, kernel="uniform").fit(X, X[:, 0])
    design = np.c_[np.ones(3000), X[:, 1:]]
    expected = design[:20] @ np.linalg.lstsq(design, X[:, 0], rcond=None)[0]
    assert_close(model.diagnose(np.c_[np.full(20, np.nan), X[:20, 1:]]).prediction, expected, 1e-6)


@BOTH
def test_each_output_uses_the_rows_that_it_has(estimator):
    X, y = sheet(0, 250)
    outputs = with_gaps(np.c_[y, X[:, 0] ** 2], 0.3)
    together = estimator(scale=False).fit(X, outputs).predict(X)
    for j, known in enumerate(~np.isnan(outputs.T)):
        alone = estimator(scale=False).fit(X[known], outputs[known, j]).predict(X)
        assert_close(together[:, j], alone, 1e-6)


@SEEDS
def test_a_dead_sensor_widens_the_interval_if_it_matters(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((700, 5))
    y = 3 * X[:, 0] + 0.1 * rng.standard_normal(700)
    model = AutoLWPLS().fit(X[:300], y[:300])
    decisive, idle = (np.where(np.arange(5) == j, np.nan, X[300:]) for j in (0, 4))
    assert model.diagnose(idle).in_domain.mean() > 0.9
    assert not model.diagnose(decisive).in_domain.any()
    with pytest.warns(localdr.ExtrapolationWarning, match="400 of 400 rows lack an input"):
        lower, upper = model.predict_interval(decisive)
    assert np.mean((lower <= y[300:]) & (y[300:] <= upper)) == pytest.approx(0.9, abs=0.08)


def test_a_row_without_any_reading_does_not_fail_the_batch():
    X, y = sheet(0, 200)
    model = LWPLS().fit(X, y)
    with pytest.warns(localdr.ExtrapolationWarning, match="1 of 3 rows"):
        found = model.predict(np.r_[X[:2], np.full((1, 10), np.nan)])
    assert (found[:2] == model.predict(X[:2])).all()
    assert y.min() < found[2] < y.max()


@pytest.mark.parametrize(
    "form",
    [
        np.ma.masked_invalid,
        lambda X: pd.DataFrame(X).astype("Float64"),
        lambda X: pd.DataFrame(X).astype("Float64").astype(object),
        lambda X: pl.DataFrame(X, orient="row").fill_nan(None),
    ],
    ids=["masked", "pandas", "objects", "polars"],
)
def test_masked_and_null_cells_are_gaps(form):
    X, y = sheet(0, 150)
    X = with_gaps(X, 0.03)
    expected = LWPLS().fit(X, y).diagnose(X).prediction
    assert (LWPLS().fit(form(X), y).diagnose(form(X)).prediction == expected).all()


def test_score_leaves_out_missing_references():
    X, y = sheet(0, 100)
    model, known = LWPLS().fit(X, y), np.arange(100) % 3 > 0
    assert model.score(X, np.where(known, y, np.nan)) == pytest.approx(
        r2_score(y[known], model.predict(X[known]))
    )


def test_a_window_outlasts_a_dead_sensor():
    X, y = sheet(0, 450)
    model = LWPLS(max_samples=100).fit(X[:100], y[:100])
    X[:, 0] = np.nan
    for start in range(100, 400, 10):
        model.partial_fit(X[start : start + 10], y[start : start + 10])
    expected = LWPLS().fit(X[300:400, 1:], y[300:400]).predict(X[400:, 1:])
    assert rmse(model.predict(X[400:]), y[400:]) < 1.1 * rmse(expected, y[400:])


def test_added_rows_and_files_keep_their_gaps(tmp_path):
    X, y = sheet(0, 500)
    gappy, values = with_gaps(X, 0.05), with_gaps(y, 0.2)
    model = LWPLS().fit(gappy[:150], values[:150]).partial_fit(gappy[150:200], values[150:200])
    model.save(tmp_path / "model.ldr")
    results = [
        each.partial_fit(gappy[200:320], values[200:320]).predict(X[320:])
        for each in (model, localdr.load(tmp_path / "model.ldr"))
    ]
    assert (results[0] == results[1]).all()
    at_once = LWPLS().fit(gappy[:320], values[:320]).predict(X[320:])
    assert_close(results[0], at_once, 1e-9)


@pytest.mark.parametrize("estimator", [localdr.PrincipalCurve, localdr.OnlineLWPLS])
def test_the_curves_and_the_online_learner_refuse_gaps(estimator):
    X, y = sheet(0, 50)
    with pytest.raises(ValueError, match="NaN"):
        estimator().fit(with_gaps(X, 0.05), y)
