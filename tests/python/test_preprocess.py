"""Preprocessing steps inside the model, against SciPy outside it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

import localdr
from localdr import LWPLS, AutoLWPLS
from localdr.preprocess import SNV, Band, Columns, SavitzkyGolay
from problems import ESTIMATORS, assert_close

MEAT = localdr.datasets.load_tecator()
X, y, QUERIES = MEAT.X_train[:90], MEAT.y_train[:90], MEAT.X_test[:8]
STEPS = [SNV(), SavitzkyGolay(15, 3, derivative=2), Columns(10, -20)]
GLOBAL = {"n_neighbors": None, "kernel": "uniform", "extrapolation": "linear", "outliers": "keep"}


def by_scipy(rows):
    return savgol_filter(zscore(rows, axis=1), 15, 3, deriv=2)[:, 10:-20]


def slopes_by_differences(model, x):
    step = 1e-6 * np.eye(len(x))
    return (model.predict(x + step) - model.predict(x - step)) / 2e-6


@pytest.mark.parametrize("estimator", [*ESTIMATORS.values(), AutoLWPLS])
def test_steps_inside_equal_scipy_outside(estimator):
    options = {"outliers": "keep"} | ({} if estimator is AutoLWPLS else {"n_components": 3})
    inside = estimator(preprocess=STEPS, **options).fit(X, y)
    outside = estimator(preprocess=None, **options).fit(by_scipy(X), y)
    tolerance = 1e-3 if estimator is localdr.LWFA else 1e-6
    assert_close(inside.predict(QUERIES), outside.predict(by_scipy(QUERIES)), tolerance)
    assert (
        inside.kneighbors(QUERIES).indices == outside.kneighbors(by_scipy(QUERIES)).indices
    ).all()
    if estimator is AutoLWPLS:
        assert_close(
            inside.predict_interval(QUERIES), outside.predict_interval(by_scipy(QUERIES)), 1e-6
        )
    else:
        assert_close(
            inside.predict_path(QUERIES), outside.predict_path(by_scipy(QUERIES)), tolerance
        )


def test_the_classifier_takes_steps():
    inside = localdr.LWPLSClassifier(preprocess=STEPS).fit(X, y > 15)
    outside = localdr.LWPLSClassifier().fit(by_scipy(X), y > 15)
    assert_close(inside.predict_proba(QUERIES), outside.predict_proba(by_scipy(QUERIES)), 1e-7)


@pytest.mark.parametrize("seed", range(25))
def test_any_filter_and_its_slopes(seed):
    rng = np.random.default_rng(seed)
    columns = int(rng.integers(2, 40))
    window = int(rng.integers(2, columns + 1))
    order = int(rng.integers(0, min(window, 5)))
    derivative = int(rng.integers(0, order + 1))
    rows, values = rng.standard_normal((30, columns)), rng.standard_normal(30)
    filtered = savgol_filter(rows, window, order, derivative)
    inside = LWPLS(1, preprocess=[SavitzkyGolay(window, order, derivative)], **GLOBAL).fit(
        rows, values
    )
    assert_close(
        inside.predict(rows), LWPLS(1, **GLOBAL).fit(filtered, values).predict(filtered), 1e-7
    )
    assert_close(inside.diagnose(rows[:1]).coef[0], slopes_by_differences(inside, rows[0]), 1e-6)


@pytest.mark.parametrize("steps", [STEPS, STEPS[::-1]])
def test_the_local_model_is_on_the_raw_columns(steps):
    model = LWPLS(4, preprocess=steps, **GLOBAL).fit(X, y)
    local = model.local_model(QUERIES[0])
    expected = slopes_by_differences(model, QUERIES[0])
    assert_close(local.coef, expected, 1e-4, np.abs(expected).max())
    assert_close(local.predict(QUERIES[:1]), model.predict(QUERIES[:1]), 1e-6)
    assert_close(local.center, X.mean(axis=0), 1e-12)
    scores = local.transform(X)
    assert_close(local.loadings, np.linalg.lstsq(scores, X - local.center, rcond=None)[0], 1e-8)
    assert np.mean(local.vip**2) == pytest.approx(1)
    assert (np.flatnonzero(local.vip) == np.arange(10, 80)).all()


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)], ids=["rising", "falling"])
@pytest.mark.parametrize("kind", [float, str])
def test_a_band_includes_both_ends(kind, order):
    frame = pd.DataFrame(X, columns=[kind(850 + 2 * j) for j in range(100)]).iloc[:, order]
    model = LWPLS(5, preprocess=[Columns(2, -2), Band(900, 950)]).fit(frame, y)
    assert_close(model.predict(frame), LWPLS(5).fit(X[:, 25:51], y).predict(X[:, 25:51]), 1e-7)
    assert (model.wavelengths_ == (850 + 2 * np.arange(100))[order]).all()


def test_steps_and_wavelengths_are_saved_and_serve_added_rows(tmp_path):
    frame = pd.DataFrame(X, columns=MEAT.wavelengths)
    steps = [SNV(), SavitzkyGolay(7, 2, 1), Band(860, 1000), Columns(stop=-3)]
    model = LWPLS(5, preprocess=steps, scale=False, extrapolation="linear").fit(frame[:70], y[:70])
    model.save(tmp_path / "fat.ldr")
    whole = clone(model).fit(frame, y).predict(QUERIES)
    for copy in (localdr.load(tmp_path / "fat.ldr"), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        assert (copy.wavelengths_ == MEAT.wavelengths).all()
        assert (copy.predict(QUERIES) == model.predict(QUERIES)).all()
        assert_close(copy.partial_fit(frame[70:], y[70:]).predict(QUERIES), whole, 1e-7)


@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
@pytest.mark.parametrize("level", [0, 3.3, 1e308])
def test_a_flat_row_is_finite_and_out_of_domain(level):
    model = LWPLS(preprocess=STEPS).fit(X, y)
    found = model.diagnose(np.full((1, 100), level))
    assert np.isfinite(found.prediction).all()
    assert (found.coef == 0).all()
    assert not found.in_domain.any()


def test_flat_rows_are_all_alike_after_a_derivative():
    model = LWPLS(5, preprocess=[SavitzkyGolay(11, 2, 1), SNV()]).fit(X, y)
    assert np.ptp(model.diagnose(np.outer([0, 1, 3.3, 7.1], np.ones(100))).prediction) == 0


def test_a_fault_outside_the_band_is_out_of_domain():
    model = LWPLS(preprocess=[Columns(0, 50)]).fit(X, y)
    faulty = X[:5] + 0.01 * (np.arange(100) >= 80)
    assert (model.predict(faulty) == model.predict(X[:5])).all()
    assert not model.diagnose(faulty).in_domain.any()


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([Band(900, 950)], "Band needs wavelengths"),
        ([Columns(5, 5)], "keeps none of the 100 columns"),
        ([Columns(0, 9), SavitzkyGolay(11, 2)], "window of 11, but its rows have only 9"),
        ([SavitzkyGolay(5, 2, 3)], "derivative <= order < window"),
        ([SavitzkyGolay(5.0, 2)], "SavitzkyGolay's window must be an integer"),
        ([StandardScaler()], "put any other transformer in a Pipeline"),
        ([SNV], "preprocess must be a list of steps"),
        ("snv", "preprocess must be a list of steps"),
    ],
)
@pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS])
def test_bad_steps_are_named(estimator, steps, message):
    with pytest.raises(ValueError, match=message):
        estimator(preprocess=steps).fit(X, y)
