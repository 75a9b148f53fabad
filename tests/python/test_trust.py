"""Predictions far from the data are held back, unless the data bears them out."""

import pickle

import numpy as np
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS, ExtrapolationWarning
from problems import ESTIMATORS, assert_close, rmse, sheet
from saved_models import FOLDER, queries

BOTH = pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS])


def slow_then_fast(seed):
    """Four columns that hardly part in training, and then do."""
    rng = np.random.default_rng(seed)
    angle = rng.uniform(-1, 1, 400)
    parting = rng.standard_normal((400, 4)) * np.repeat([1e-4, 0.5], [300, 100])[:, None]
    return angle[:, None] + parting, np.sin(2 * angle) + 0.1 * rng.standard_normal(400)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("estimator", [*ESTIMATORS.values(), AutoLWPLS])
def test_a_direction_that_hardly_varied_is_not_followed(estimator, seed):
    X, y = slow_then_fast(seed)
    model = estimator(3).fit(X[:300], y[:300])
    with pytest.warns(ExtrapolationWarning, match="100 of 100 rows go further"):
        predicted = model.predict(X[300:])
    assert rmse(predicted, y[300:]) < 0.6 * y.std()
    found = model.diagnose(X[300:])
    assert not found.in_domain.any()
    assert_close((found.coef * X[300:]).sum(axis=1) + found.intercept, predicted, 1e-9)


def test_the_bare_model_is_not_held_back():
    X, y = slow_then_fast(0)
    model = LWPLS(4, extrapolation="linear").fit(X[:300], y[:300])
    assert rmse(model.diagnose(X[300:]).prediction, y[300:]) > 10


@BOTH
def test_a_well_measured_law_is_followed_far_beyond_its_range(estimator):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (220, 3)) * np.where(np.arange(220)[:, None] < 200, 1, [10, 1, 1])
    y = X @ [2, 1, -1]
    model = estimator().fit(X[:200], y[:200] + 0.002 * rng.standard_normal(200))
    assert rmse(model.diagnose(X[200:]).prediction, y[200:]) < 0.05


@BOTH
def test_an_idle_column_that_moves_does_not_spoil_the_rest(estimator):
    X, y = sheet(0)
    X = np.c_[X, np.random.default_rng(1).normal(50, 1e-3, 400)]
    model = estimator().fit(X[:300], y[:300])
    before = rmse(model.predict(X[300:]), y[300:])
    X[300:, -1] += 0.1
    with pytest.warns(ExtrapolationWarning, match="held back"):
        assert rmse(model.predict(X[300:]), y[300:]) < 1.3 * before


@pytest.mark.parametrize(("rows", "columns"), [(50, 20), (100, 10)])
def test_a_law_in_few_rows_with_long_tails_is_followed(rows, columns):
    X = np.random.default_rng(0).lognormal(0, 1, (rows + 300, columns))
    X[-1] *= 10
    model = LWPLS().fit(X[:rows], X[:rows].sum(axis=1))
    assert_close(model.diagnose(X[rows:]).prediction / X[rows:].sum(axis=1), np.ones(300), 0.01)


def test_each_output_has_its_own_limits():
    X, y = slow_then_fast(0)
    outputs = np.c_[y, X[:, 1] - X[:, 0]]
    predicted = LWPLS(4).fit(X[:300], outputs[:300]).diagnose(X[300:]).prediction
    assert rmse(predicted[:, 0], y[300:]) < 0.6 * y.std()
    assert_close(predicted[:, 1], outputs[300:, 1], 1e-6)


def test_added_rows_widen_the_limits():
    X, y = slow_then_fast(0)
    model = LWPLS(2, outliers="keep").fit(X[:300], y[:300]).partial_fit(X[300:390], y[300:390])
    assert rmse(pickle.loads(pickle.dumps(model)).predict(X[390:]), y[390:]) < 0.6 * y.std()


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_an_old_file_holds_a_wild_prediction_back(version):
    model = localdr.load(FOLDER / version / "auto.ldr")
    with pytest.warns(ExtrapolationWarning, match="held back"):
        assert np.abs(model.predict(queries().iloc[:1] * 0 + [30, -30, 30])).max() < 4


@pytest.mark.parametrize("scans", [3, 6, 10])
@pytest.mark.parametrize("estimator", [localdr.LWPLS, localdr.AutoLWPLS])
def test_close_replicates_do_not_narrow_the_limits(estimator, scans):
    rng = np.random.default_rng(scans)
    amounts = rng.standard_normal((125, 4))
    X = amounts @ rng.standard_normal((4, 200)) + rng.normal(0, 0.3, (125, 200))
    y = 3 * amounts[:, 0] + rng.normal(0, 0.1, 125)
    repeated = X[:25].repeat(scans, axis=0) + rng.normal(0, 0.003, (25 * scans, 200))
    model = estimator().fit(repeated, y[:25].repeat(scans))
    assert np.std(model.predict(X[25:]) - y[25:]) < 0.1 * y.std()
