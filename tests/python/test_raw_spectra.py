"""AutoLWPLS builds its own views of spectra."""

import numpy as np
import pandas as pd
import pytest

import localdr
from localdr import AutoLWPLS
from problems import assert_close, rmse, sheet

MEAT = localdr.datasets.load_tecator()
AXIS = np.linspace(0, 1, 80)


def spectra(seed, n=260):
    """One narrow peak tells y. Baselines, gain and many other peaks hide it."""
    rng = np.random.default_rng(seed)
    y = rng.uniform(0, 1, n)
    places = np.r_[0.3, rng.uniform(0.5, 1, 30)]
    peaks = np.exp(-(((AXIS - places[:, None]) / 0.03) ** 2))
    X = np.c_[0.3 * y, rng.uniform(0, 1, (n, 30))] @ peaks
    X += rng.normal(size=(n, 1)) + rng.normal(size=(n, 1)) * AXIS
    return X + 0.003 * rng.standard_normal(X.shape), y


@pytest.fixture(scope="module")
def model():
    return AutoLWPLS().fit(pd.DataFrame(MEAT.X_train, columns=MEAT.wavelengths), MEAT.y_train)


def test_it_beats_the_raw_view_and_says_how(model):
    raw = AutoLWPLS(preprocess=None).fit(MEAT.X_train, MEAT.y_train)
    assert rmse(model.predict(MEAT.X_test), MEAT.y_test) < 0.8 * rmse(
        raw.predict(MEAT.X_test), MEAT.y_test
    )
    assert {member.view for member in raw.members_} == {"raw"}
    assert any("derivative" in member.view for member in model.members_)
    assert sum(member.weight for member in model.members_) == pytest.approx(1)


def test_the_file_holds_the_raw_rows_once(model, tmp_path):
    model.save(tmp_path / "fat.ldr")
    loaded = localdr.load(tmp_path / "fat.ldr")
    assert loaded.preprocess == "auto"
    assert np.array_equal(loaded.predict_interval(MEAT.X_test), model.predict_interval(MEAT.X_test))
    assert (tmp_path / "fat.ldr").stat().st_size < 4 * MEAT.X_train.nbytes


def test_slopes_are_in_raw_units(model):
    found = model.diagnose(MEAT.X_test)
    assert_close(
        (found.coef * MEAT.X_test).sum(axis=1) + found.intercept, model.predict(MEAT.X_test), 1e-6
    )
    # Over a much shorter step, the change would mostly be that of one neighbour for another.
    steps = 0.3 * (MEAT.X_train[model.kneighbors(MEAT.X_test).indices[:, 3]] - MEAT.X_test)
    changes = model.predict(MEAT.X_test + steps) - found.prediction
    assert np.corrcoef(changes, (found.coef * steps).sum(axis=1))[0, 1] > 0.95


@pytest.mark.parametrize("column", [0, 30, 99])
def test_a_spike_anywhere_is_repaired(model, column):
    assert model.diagnose(MEAT.X_test).in_domain.mean() > 0.85
    found = model.diagnose(MEAT.X_test + 0.02 * (np.arange(100) == column))
    assert (found.n_missing == 1).all()
    assert rmse(found.prediction, model.predict(MEAT.X_test)) < model.cv_rmse_ / 2


@pytest.mark.parametrize("seed", range(2))
def test_it_finds_the_band_that_matters(seed):
    X, y = spectra(seed)
    fitted = AutoLWPLS().fit(X[:40], y[:40])
    raw = AutoLWPLS(preprocess=None).fit(X[:40], y[:40])
    assert rmse(fitted.predict(X[40:]), y[40:]) < 0.9 * rmse(raw.predict(X[40:]), y[40:])
    assert abs(AXIS[fitted.local_model(X[40]).vip.argmax()] - 0.3) < 0.06


def test_held_out_errors_are_honest_on_noise():
    ratios = []
    for seed in range(4):
        X, y = spectra(seed, 60)
        y = np.random.default_rng(seed).permutation(y)
        ratios.append(AutoLWPLS().fit(X, y).cv_rmse_ / y.std())
    assert np.mean(ratios) > 0.95


def test_a_table_is_left_alone():
    X, y = sheet(0, 100, 40)
    assert (
        AutoLWPLS().fit(X, y).predict(X) == AutoLWPLS(preprocess=None).fit(X, y).predict(X)
    ).all()


def test_a_spectrum_that_is_mostly_noise_is_still_one():
    X, y = spectra(0, 40)
    X = np.c_[X, 3 * np.random.default_rng(0).standard_normal((40, 160))]
    assert any("weights" in m.view or "columns" in m.view for m in AutoLWPLS().fit(X, y).members_)


@pytest.mark.parametrize(
    "columns",
    [np.arange(100)[::-1], np.r_[0:30, 36:70, 85:100], np.arange(30, 47), np.arange(35, 45)],
    ids=["descending", "gaps", "short", "very short"],
)
def test_any_grid(columns):
    frame = pd.DataFrame(MEAT.X_train, columns=MEAT.wavelengths).iloc[:, columns]
    fitted = AutoLWPLS().fit(frame, MEAT.y_train)
    assert fitted.score(MEAT.X_test[:, columns], MEAT.y_test) > 0.97


def test_dirt_is_screened_through_the_views():
    X, y = MEAT.X_train.copy(), MEAT.y_train.copy()
    y[20] += 25
    X[40, 55], X[60, 7] = X[40, 55] + 0.05, np.nan
    with pytest.warns(localdr.DataWarning):
        fitted = AutoLWPLS().fit(X, y)
    assert {each.row for each in fitted.outliers_} == {20, 40}
    assert rmse(fitted.predict(MEAT.X_test), MEAT.y_test) < 0.6


def test_threads_and_other_outputs_change_nothing():
    X, y = spectra(1, 50)
    alone = AutoLWPLS(4, n_jobs=1).fit(X, y).predict(X)
    assert (AutoLWPLS(4, n_jobs=3).fit(X, y).predict(X) == alone).all()
    assert_close(AutoLWPLS(4).fit(X, np.c_[X[:, 60] ** 2, y]).predict(X)[:, 1], alone, 1e-9)
