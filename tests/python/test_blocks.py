"""Spectra among other columns, in any order and any units."""

import numpy as np
import pandas as pd
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS
from localdr.preprocess import SNV, Band, Columns, Log, SavitzkyGolay
from problems import assert_close, rmse, sheet, spectra

pytestmark = pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
SEEDS = pytest.mark.parametrize("seed", range(3))
GRID = np.arange(900.0, 1060, 2)
BARE = {"n_components": 4, "extrapolation": "linear", "outliers": "keep"}


def shape_of(model):
    return [(block.kind, len(block.columns)) for block in model.blocks_]


def error(X, y, n=100, **options):
    return rmse(AutoLWPLS(**options).fit(X[:n], y[:n]).predict(X[n:]), y[n:])


@SEEDS
def test_the_data_shows_where_each_spectrum_lies(seed):
    X, y = spectra(seed, 100)
    rng = np.random.default_rng(seed)
    flags = np.eye(3)[rng.integers(0, 3, 100)]
    table = np.c_[
        np.arange(100), X, flags, 300 * spectra(seed + 9, 100, 40)[0], rng.normal(20, 2, 100)
    ]
    table[5, 30], table[rng.random(table.shape) < 0.02] = -9999, np.nan
    found = shape_of(LWPLS(**BARE).fit(table, y))
    assert found == [("other", 1), ("spectrum", 80), ("other", 3), ("spectrum", 40), ("other", 1)]


@SEEDS
def test_a_sharp_peak_a_dead_channel_and_a_splice_cut_nothing(seed):
    X, y = spectra(seed, 100)
    X[:, 20] += 5 + y
    X[:, 40] = 0
    X[:, 60:] += 3
    assert shape_of(LWPLS(**BARE).fit(X, y)) == [("spectrum", 80)]


@SEEDS
def test_a_covariate_is_used_and_a_sample_number_is_not(seed):
    X, y = spectra(seed, 400)
    heat = np.random.default_rng(seed).normal(0, 1, 400)
    table, measured = np.c_[np.arange(400), X, heat], y + 0.3 * heat
    model = AutoLWPLS().fit(table[:100], measured[:100])
    found = model.diagnose(table[100:])
    assert shape_of(model) == [("spectrum", 80), ("other", 1), ("ignored", 1)]
    assert rmse(found.prediction, measured[100:]) < 1.25 * error(X, y)
    assert (found.coef[:, 0] == 0).all()
    assert_close(found.coef[:, -1].mean(), 0.3, 0.05)
    assert found.in_domain.mean() > 0.85


def test_a_covariate_that_no_plane_can_use_is_kept():
    X, y = spectra(0, 300)
    heat = np.random.default_rng(0).normal(0, 1, 300)
    assert shape_of(AutoLWPLS().fit(np.c_[X, heat], y + 0.3 * heat**2))[-1] == ("other", 1)


def test_lagged_tags_lose_nothing_by_looking_like_spectra():
    rng = np.random.default_rng(0)
    tags = np.cumsum(rng.normal(size=(2, 2400, 20)), axis=2) * 0.1 + rng.normal(size=(2, 2400, 1))
    y = np.sin(2 * tags[0, :, 3]) * tags[1, :, 10] + rng.normal(0, 0.1, 2400)
    X = np.c_[tags[0], 50 + 10 * tags[1]]
    assert shape_of(LWPLS(**BARE).fit(X, y)) == [("spectrum", 20)] * 2
    assert error(X, y, 400) < 1.1 * error(X[:, rng.permutation(40)], y, 400)


@pytest.mark.parametrize("form", ["{:g}", "X{:g}", "{:.1f} nm", "NIR1_{:g}", "{:g} cm-1"])
def test_labels_give_the_order_and_results_keep_the_users(form):
    X, y = spectra(0, 90)
    X[7, 50] += 5
    labels = [form.format(nm) for nm in GRID]
    frame = pd.DataFrame(X, columns=labels).assign(heat=np.cos(np.arange(90)))
    order = np.random.default_rng(0).permutation(81)
    steps = [SNV(), SavitzkyGolay(7, 2, 1), Band(920, 1040)]
    with pytest.warns(localdr.DataWarning, match=labels[50]):
        tidy, mixed = (LWPLS(4, preprocess=steps).fit(t, y) for t in (frame, frame.iloc[:, order]))
    np.testing.assert_array_equal(mixed.wavelengths_, np.r_[GRID, np.nan][order])
    assert [each.column for each in mixed.outliers_] == [labels[50]]
    for name in "coef", "contributions":
        expected = getattr(tidy.diagnose(frame[:9]), name)[:, order]
        assert_close(
            getattr(mixed.diagnose(frame[:9]), name), expected, 1e-4, np.abs(expected).max()
        )
    assert_close(
        mixed.local_model(frame.iloc[0]).vip, tidy.local_model(frame.iloc[0]).vip[order], 1e-6
    )


def test_numbered_tags_are_no_wavelengths():
    X, y = sheet(0, 60, 20)
    model = LWPLS().fit(pd.DataFrame(X, columns=[f"TI{100 + 3 * j}" for j in range(20)]), y)
    assert (model.wavelengths_, shape_of(model)) == (None, [("other", 20)])


def test_columns_counts_the_users_positions():
    X, y = spectra(0, 60)
    frame = pd.DataFrame(X, columns=GRID).iloc[:, ::-1].copy()
    frame.iloc[:, 2] = np.nan
    coef = LWPLS(**BARE, preprocess=[Columns(10, 30)]).fit(frame, y).diagnose(frame[:1]).coef[0]
    assert np.flatnonzero(coef).tolist() == list(range(10, 30))


def test_steps_act_on_each_spectrum_and_slopes_follow_them():
    (A, y), B = spectra(0, 80), 100 * spectra(5, 80, 30)[0]
    heat = np.random.default_rng(0).normal(50, 9, (80, 1))
    X, options = (
        np.c_[10**-A, heat, 1000 + B],
        BARE | {"n_neighbors": None, "kernel": "uniform", "scale": True},
    )
    model = LWPLS(**options, preprocess=[Log(), SNV()]).fit(X, y)

    def by_hand(values):
        logs = np.log10(values)
        return (logs - logs.mean(1, keepdims=True)) / logs.std(1, keepdims=True)

    prepared = np.c_[by_hand(X[:, :80]), heat, by_hand(X[:, 81:])]
    assert_close(model.predict(X), LWPLS(**options).fit(prepared, y).predict(prepared), 1e-8)
    steps = np.diag(1e-6 * X[0])
    slopes = (model.predict(X[0] + steps) - model.predict(X[0] - steps)) / 2e-6
    assert_close(model.diagnose(X[:1]).coef[0] * X[0], slopes, 1e-5, np.abs(slopes).max())
    with pytest.raises(ValueError, match="Log needs positive values"):
        LWPLS(preprocess=[SNV(), Log()]).fit(X, y)


@SEEDS
def test_transmittance_does_as_well_as_absorbance(seed):
    X, y = spectra(seed, 400)
    assert error(100 * 10**-X, y) < 1.1 * error(X, y)


@pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS])
def test_empty_columns_are_as_good_as_deleted(estimator):
    X, y = spectra(0, 90)
    holed, cut = X.copy(), np.delete(X, range(30, 36), 1)
    holed[:, 30:36] = np.nan
    found = estimator().fit(holed[:80], y[:80]).diagnose(X[80:])
    assert_close(found.prediction, estimator().fit(cut[:80], y[:80]).predict(cut[80:]), 1e-9)
    assert (found.coef[:, 30:36] == 0).all()


def test_automatic_views_follow_the_given_steps(tmp_path):
    X, y = spectra(0, 120)
    frame = pd.DataFrame(X, columns=GRID)
    AutoLWPLS(preprocess=[Band(940, 1030), "auto"]).fit(frame[:90], y[:90]).save(tmp_path / "m.ldr")
    model = localdr.load(tmp_path / "m.ldr")
    cut = frame.loc[:, 940:1030]
    assert model.preprocess == [Band(940, 1030), "auto"]
    assert_close(
        model.predict(frame[90:]), AutoLWPLS().fit(cut[:90], y[:90]).predict(cut[90:]), 1e-3
    )
    with pytest.raises(ValueError, match="may end in 'auto'"):
        AutoLWPLS(preprocess=["auto", SNV()]).fit(X, y)


def test_a_constant_flag_that_moves_marks_a_new_product():
    X, y = spectra(0, 300)
    table = np.c_[X, np.zeros(300)]
    model = AutoLWPLS().fit(table[:100], y[:100])
    flagged = np.c_[X[100:120], np.ones(20)]
    assert not model.diagnose(flagged).in_domain.any()
    model.partial_fit(flagged, y[100:120] + 1)
    assert rmse(model.predict(table[120:]), y[120:]) < 0.1
