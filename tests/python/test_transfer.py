"""transfer and training_data."""

import numpy as np
import pandas as pd
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS
from localdr.preprocess import Columns
from problems import rmse, sheet, spectra

pytestmark = pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
GRID = np.linspace(1000, 1500, 80)


def second_instrument(X, seed, grid=GRID):
    """Another gain and baseline, a shift in wavelength, and its own noise."""
    values = np.array([np.interp(grid + 2, GRID, row) for row in X])
    noise = np.random.default_rng(seed).normal(0, 0.002, values.shape)
    return pd.DataFrame(1.1 * values + 0.2 * np.sin(grid / 40) + noise, columns=grid)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("grid", [GRID, np.linspace(1030, 1560, 50)], ids=["same", "other"])
def test_ten_pairs_come_near_a_full_calibration(seed, grid):
    X, y = spectra(seed, 400)
    old, new = pd.DataFrame(X, columns=GRID), second_instrument(X, seed, grid)
    model = AutoLWPLS().fit(old[:100], y[:100])
    before = model.predict(old[100:])
    moved = model.transfer(new[:10], old[:10])
    full = AutoLWPLS().fit(new[:100], y[:100])
    figures = localdr.validate(moved, new[100:], y[100:])
    assert figures.rmsep < 1.5 * rmse(full.predict(new[100:]), y[100:])
    assert figures.coverage > 0.8
    assert figures.in_domain > 0.7
    assert (moved.diagnose(new[100:102]).coef[:, grid > 1500] == 0).all()
    assert (model.predict(old[100:]) == before).all()


@pytest.mark.parametrize("estimator", [LWPLS, localdr.LWPLSClassifier, localdr.AutoLWPLSClassifier])
def test_every_estimator_transfers_and_saves(estimator, tmp_path):
    X, y = spectra(0, 300)
    y = y if estimator is LWPLS else np.where(y > 0, "high", "low")
    new = second_instrument(X, 0).to_numpy()
    estimator().fit(X[:100], y[:100]).transfer(new[:10], X[:10]).save(tmp_path / "moved.ldr")
    assert localdr.load(tmp_path / "moved.ldr").score(new[100:], y[100:]) > 0.85


def test_a_covariate_is_not_part_of_the_instrument():
    X, y = spectra(0, 300)
    heat = np.random.default_rng(0).normal(20, 2, 300)
    old, y = pd.DataFrame(X, columns=GRID).assign(heat=heat), y + 0.5 * heat
    new = second_instrument(X, 0).assign(heat=heat)
    model = AutoLWPLS().fit(old[:100], y[:100])
    moved = model.transfer(new[:10].assign(heat=25.0), old[:10])
    assert rmse(moved.predict(new[100:]), y[100:]) < 0.1
    with pytest.raises(ValueError, match="lacks the column 'heat'"):
        model.transfer(new[:10].rename(columns={"heat": "Heat"}), old[:10])


def test_the_old_scans_can_supply_the_wavelengths():
    X, y = spectra(0, 300)
    old, new = pd.DataFrame(X, columns=GRID), second_instrument(X, 0).iloc[:, ::-2]
    moved = LWPLS().fit(X[:100], y[:100]).transfer(new[:10], old[:10])
    assert rmse(moved.predict(new[100:]), y[100:]) < 0.1
    with pytest.raises(ValueError, match="Columns chooses by position"):
        LWPLS(preprocess=[Columns(0, 30)]).fit(old, y).transfer(new[:10], old[:10])


def test_pairs_that_cannot_be_right_are_refused():
    X, y = spectra(0, 100)
    model, new = LWPLS().fit(X, y), second_instrument(X, 0).to_numpy()
    swapped = np.r_[y[:10].argmax(), y[:10].argmin()]
    order = np.arange(10)
    order[swapped] = swapped[::-1]
    blocked = new[:10].copy()
    blocked[9, 30:50] = 0
    for scans, old, message in [
        (new[:3], X[:3], "at least 5 samples"),
        (new[:10], X[:9], "same samples in the same order"),
        (new[10:30], X[:20], "do not vary together"),
        (new[order], X[:10], "same order"),
        (blocked, X[:10], "row 9 of X_new differs"),
        (new[:10, ::2], X[:10], "only if both have wavelengths"),
        (np.where(np.eye(10, 80), np.nan, new[:10]), X[:10], "missing values"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.transfer(scans, old)


@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
@pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS])
def test_rows_come_back_as_they_were_given(estimator, tmp_path):
    X, y = sheet(0, 200)
    y[60:] += 5  # the next tuning corrects the earlier references for this
    X[3, 4], X[9, 1], X[:, 7], y[12] = np.nan, -9999, np.nan, 777
    X[150, 7] = 1
    frame = pd.DataFrame(X, [f"S{i}" for i in range(200)])
    weights, lots = np.linspace(1, 2, 200), [f"lot {i // 2}" for i in range(200)]
    model = estimator()
    for rows in [slice(0, 60), *(slice(i, i + 7) for i in range(60, 200, 7))]:
        model.partial_fit(frame[rows], y[rows], weights[rows], lots[rows])
    model.save(tmp_path / "model.ldr")
    for each in model, localdr.load(tmp_path / "model.ldr"):
        for found, given in zip(
            each.training_data(), (X, y, weights, lots, frame.index), strict=True
        ):
            np.testing.assert_array_equal(found, given)


def test_a_window_gives_its_rows_their_numbers():
    X, y = sheet(0, 50)
    data = LWPLS(max_samples=20).fit(X[:40], y[:40]).partial_fit(X[40:], y[40:]).training_data()
    assert data.groups is None
    assert data.labels.tolist() == list(range(30, 50))
    assert (X[30:] == data.X).all()
