"""Gross errors are set aside and named, and what is rare but real stays."""

import pickle

import numpy as np
import pandas as pd
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS, DataWarning
from problems import ESTIMATORS, assert_close, rmse, sheet

SEEDS = pytest.mark.parametrize("seed", range(3))
BOTH = pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS])


def named(model):
    return {(each.row, each.reason) for each in model.outliers_}


@SEEDS
@pytest.mark.parametrize("estimator", [LWPLS, localdr.LWPCR, AutoLWPLS])
def test_mistyped_references_are_as_if_deleted(estimator, seed):
    X, y = sheet(seed, 600)
    y += 10
    rows = np.random.default_rng(seed).choice(300, 9, replace=False)
    typed = y[:300].copy()
    typed[rows] = np.r_[10 * y[rows[:3]], y[rows[3:6]] / 10, [-999] * 3]
    with pytest.warns(DataWarning, match="Set aside 9 values.*and 6 more") as caught:
        model = estimator().fit(X[:300], typed)
    assert len(caught) == 1
    assert named(model) == {(row, "reference") for row in rows}
    assert all(abs(each.expected - y[each.row]) < 1 for each in model.outliers_)
    deleted = estimator().fit(np.delete(X[:300], rows, 0), np.delete(typed, rows))
    assert rmse(model.predict(X[300:]), y[300:]) < 1.08 * rmse(deleted.predict(X[300:]), y[300:])


@SEEDS
@BOTH
@pytest.mark.parametrize("share", [0.01, 0.3])
def test_a_code_in_the_inputs_is_a_gap(estimator, seed, share):
    X, y = sheet(seed)
    rows = np.random.default_rng(seed).permutation(300)[: int(300 * share)]
    X[rows, 4] = np.nan
    with pytest.warns(DataWarning, match=f"row {rows.min()} has -9999 in column 4 of X"):
        model = estimator().fit(np.nan_to_num(X[:300], nan=-9999), y[:300])
    assert named(model) == {(row, "inputs") for row in rows}
    assert_close(model.predict(X[300:]), estimator().fit(X[:300], y[:300]).predict(X[300:]), 1e-9)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_row_that_is_wrong_as_a_whole_goes(streamed):
    X, y = sheet(0)
    X[250] = -9999
    model = LWPLS().fit(X[:240], y[:240])
    learn, rows = (model.partial_fit, slice(240, 300)) if streamed else (model.fit, slice(300))
    with pytest.warns(DataWarning, match="1 value.*row 250 .* is wrong as a whole"):
        learn(X[rows], y[rows])
    assert 250 not in model.kneighbors(X[:250]).indices


@SEEDS
def test_slipped_points_in_a_sensor_are_found(seed):
    X, y = sheet(seed, 600)
    X += 3
    rows = np.random.default_rng(seed).permutation(600)[:15]
    right = X[rows, 2].copy()
    X[rows, 2] *= 10
    with pytest.warns(DataWarning):
        model = LWPLS().fit(X, y)
    assert named(model) == {(row, "inputs") for row in rows}
    assert_close([each.expected for each in model.outliers_], right[rows.argsort()], 0.4)


@SEEDS
def test_unequal_levels_and_a_machine_that_is_sometimes_off_are_right(seed):
    rng = np.random.default_rng(seed)
    X, y = sheet(seed, 600)
    shares = 1 / np.arange(1, 21) ** 1.5
    levels = np.eye(20)[rng.choice(20, 600, p=shares / shares.sum())]
    assert LWPLS().fit(np.c_[X, levels], y + levels[:, 0]).outliers_ == []
    off = rng.random(600) < 0.04
    X += 100
    X[off, :3] = rng.normal(0, 0.01, (off.sum(), 3))
    model = LWPLS().fit(X, np.where(off, 0, 50 + y))
    assert model.outliers_ == []
    assert_close(model.predict(X[off]), np.zeros(off.sum()), 1)


@SEEDS
@pytest.mark.parametrize("spread", [10, 700])
def test_a_response_that_is_mostly_zero_keeps_its_mean(seed, spread):
    rng = np.random.default_rng(seed)
    X = sheet(seed, 800)[0]
    y = (rng.random(800) < 0.1) * np.abs(rng.normal(1000, spread, 800))
    assert LWPLS().fit(X, y).outliers_ == []


@SEEDS
def test_a_regime_that_one_of_many_inputs_marks_stays(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((1000, 15))
    y = X[:, 1] + 30 * (X[:, 0] > 1.8) + 0.1 * rng.standard_normal(1000)
    assert LWPLS().fit(X, y).outliers_ == []


def test_a_code_that_fills_a_stretch_of_a_slow_series_goes():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((600, 5)).cumsum(axis=0)
    y = X[:, 0] / 20 + 0.1 * rng.standard_normal(600)
    y[200:290] = X[400:480, 3] = -99999
    with pytest.warns(DataWarning):
        assert {each.row for each in LWPLS().fit(X, y).outliers_} == {
            *range(200, 290),
            *range(400, 480),
        }


@pytest.mark.parametrize("as_output", [False, True])
def test_a_saturated_value_that_matters_stays(as_output):
    X, y = sheet(0, 300)
    is_open = X[:, 0] > 0.3
    valve = np.where(is_open, 100, np.random.default_rng(0).normal(0, 0.02, 300))
    rows = (X, valve) if as_output else (np.c_[X[:, 1:], valve], y + 3 * is_open)
    assert LWPLS().fit(*rows).outliers_ == []


@pytest.mark.parametrize("code", [-99, -9999])
def test_rows_that_are_filled_with_a_code_are_no_company_for_each_other(code):
    meat = localdr.datasets.load_tecator()
    rows = np.random.default_rng(0).permutation(172)[:10]
    meat.X_train[rows] = code
    with pytest.warns(DataWarning):
        model = LWPLS(5).fit(meat.X_train, meat.y_train)
    assert sorted(each.row for each in model.outliers_) == sorted(rows)
    with pytest.warns(DataWarning, match="wrong as a whole"):
        model.partial_fit(meat.X_train[rows[:1]], meat.y_train[:1])


@pytest.mark.parametrize("scans", [3, 10])
def test_the_scans_of_a_mistyped_sample_are_no_company_for_each_other(scans):
    X, y = sheet(0, 301)
    model = LWPLS().fit(X[:300], y[:300] + 10)
    with pytest.warns(DataWarning, match=f"{scans} values"):
        model.partial_fit(X[300] + 0.01 * sheet(1, scans)[0], np.full(scans, 10 * y[300] + 100))


def test_a_code_among_a_few_references_goes():
    X, y = sheet(0, 8, 2)
    with pytest.warns(DataWarning):
        assert named(LWPLS().fit(X, np.r_[-9999, y[1:]])) == {(0, "reference")}


@pytest.mark.parametrize("estimator", [*ESTIMATORS.values(), AutoLWPLS])
def test_clean_data_gives_the_same_as_plain_least_squares(estimator):
    X, y = sheet(0, 150, 6)
    screened, kept = (estimator(outliers=mode).fit(X, y) for mode in ("auto", "keep"))
    assert screened.outliers_ == []
    assert (screened.predict(X[:9]) == kept.predict(X[:9])).all()


@SEEDS
@pytest.mark.parametrize(
    "response",
    [
        lambda X, noise: np.exp(1.5 * X[:, 0]) + noise,
        lambda X, noise: X[:, 1] + 30 * (X[:, 0] > 2) + noise,
        lambda X, noise: np.maximum(X[:, 0] - 1.5, 0),
        lambda X, noise: np.abs(X[:, 0]) + X[:, 1],
    ],
    ids=["long tail", "rare regime", "mostly zeros", "no noise"],
)
@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
def test_what_is_rare_but_real_stays(response, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((3000, 3))
    y = response(X, 0.05 * rng.standard_normal(3000))
    assert len(LWPLS().fit(X, y).outliers_) <= 2
    screened, kept = (
        rmse(LWPLS(outliers=mode).fit(X[:1500], y[:1500]).predict(X[1500:]), y[1500:])
        for mode in ("auto", "keep")
    )
    assert screened < 1.1 * kept


@SEEDS
def test_large_values_may_have_large_errors(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((600, 6))
    y = np.maximum(X[:, 0] - 1, 0) ** 2 * rng.uniform(0.7, 1.3, 600) + 0.01 * rng.standard_normal(
        600
    )
    assert LWPLS().fit(X, y).outliers_ == []


@BOTH
def test_a_wrong_reference_goes_for_its_output_alone(estimator, tmp_path):
    X, y = sheet(1, 200)
    index = [f"lot {i}" for i in range(200)]
    outputs = pd.DataFrame({"fat": y, "water": X[:, 0] - y}, index)
    outputs.loc["lot 5", "water"] = 700
    with pytest.warns(DataWarning, match=r"row 5 \('lot 5'\) has 700 in column 'water' of y"):
        model = estimator().fit(pd.DataFrame(X, index), outputs)
    assert [each[:5] for each in model.outliers_] == [(5, "lot 5", "reference", "water", 700)]
    assert_close(model.predict(X)[:, 0], estimator().fit(X, y).predict(X), 1e-7)
    model.save(tmp_path / "model.ldr")
    for copy in (localdr.load(tmp_path / "model.ldr"), pickle.loads(pickle.dumps(model))):
        assert copy.outliers_ == model.outliers_
        assert (copy.predict(X) == model.predict(X)).all()


def test_an_outlier_may_have_a_missing_label():
    X, y = sheet(1, 200)
    y[5] = 700
    index = pd.Index([pd.NA if i == 5 else f"lot {i}" for i in range(200)], dtype="string")
    with pytest.warns(DataWarning, match="row 5 .*has 700"):
        LWPLS().fit(pd.DataFrame(X, index), y)


@SEEDS
def test_equal_spikes_do_not_hide_each_other(seed):
    meat = localdr.datasets.load_tecator()
    X, rows = meat.X_train.copy(), np.random.default_rng(seed).choice(172, 2, replace=False)
    X[rows, 40] += 0.05
    with pytest.warns(DataWarning):
        model = LWPLS().fit(X, meat.y_train)
    assert {(each.row, each.column) for each in model.outliers_} == {(row, 40) for row in rows}
    assert model.diagnose(meat.X_test + 0.05 * (np.arange(100) == 40)).n_missing.all()


@SEEDS
def test_scans_with_the_same_ripple_do_not_hide_each_other(seed):
    meat = localdr.datasets.load_tecator()
    X, rows = meat.X_train.copy(), np.random.default_rng(seed).choice(172, 4, replace=False)
    X[rows] += 0.02 * np.sin(np.arange(100))
    with pytest.warns(DataWarning, match="wrong as a whole"):
        assert named(LWPLS(5).fit(X, meat.y_train)) == {(row, "inputs") for row in rows}


def test_a_few_large_groups_do_not_stop_the_screening():
    X, y = sheet(0, 300)
    y[5] = -9999
    with pytest.warns(DataWarning):
        assert named(LWPLS().fit(X, y, groups=np.arange(300) // 30)) == {(5, "reference")}


@SEEDS
def test_codes_in_a_third_of_the_rows(seed):
    X, y = sheet(seed, 300, 20)
    struck = np.random.default_rng(seed).random(X.shape) < 0.02
    with pytest.warns(DataWarning):
        model = LWPLS().fit(np.where(struck, -9999, X), y)
    assert named(model) == {(row, "inputs") for row in np.flatnonzero(struck.any(axis=1))}


def test_a_code_in_a_rare_flag():
    X, y = sheet(0, 300)
    X[:, 0] = np.arange(300) % 14 == 0
    X[7, 0] = -9999
    with pytest.warns(DataWarning):
        assert named(LWPLS().fit(X, y)) == {(7, "inputs")}


@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(("value", "shift"), [(-9999, 0), (120, 10)])
def test_a_set_point_shifts_y_and_a_code_does_not(value, shift, streamed):
    X, y = sheet(0, 420)
    X[:, 0] = 80 + 0.1 * np.random.default_rng(0).standard_normal(420)
    y += X[:, 0] - 80
    X[400:, 0], y[400:] = value, y[400:] + shift
    model = LWPLS().fit(X[: 400 if streamed else 420], y[: 400 if streamed else 420])
    for row in range(model.n_samples_fit_, 420):
        model.partial_fit(X[[row]], y[[row]])
    assert len(model.outliers_) == pytest.approx(0 if shift else 20, abs=1)


@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
def test_a_shift_is_learnt_in_an_output_that_is_seldom_measured():
    X, y = sheet(0, 400)
    outputs = np.c_[X[:, 0], np.where(np.arange(400) % 8 == 0, y + 10, np.nan)]
    outputs[:300, 1] = y[:300]
    outputs[0, 1] = np.nan
    model = LWPLS().fit(X[:300], outputs[:300])
    for row in range(300, 400):
        model.partial_fit(X[[row]], outputs[[row]])
    assert model.outliers_ == []


def test_the_classifier_keeps_a_rare_class_that_stands_apart():
    X, y = sheet(0, 200)
    X[:2, 0] += 30
    labels = np.r_[2, 2, y[2:] > 0]
    assert localdr.LWPLSClassifier().fit(X, labels).predict(X[:2]).tolist() == [2, 2]


def test_the_classifier_screens_its_inputs():
    X, y = sheet(0, 300)
    X[3, 2] = 1e5
    with pytest.warns(DataWarning):
        assert named(localdr.LWPLSClassifier().fit(X, y > 0)) == {(3, "inputs")}


@SEEDS
@pytest.mark.parametrize("batch", [1, 25])
def test_partial_fit_names_a_typo_once(seed, batch):
    X, y = sheet(seed, 500)
    typed = y.copy()
    typed[260] = -999
    model = LWPLS().fit(X[:200], y[:200])

    def stream():
        for start in range(200, 425, batch):  # far enough to derive everything again
            model.partial_fit(X[start : start + batch], typed[start : start + batch])

    with pytest.warns(DataWarning, match="row 260") as caught:
        stream()
    assert len(caught) == 1
    assert named(model) == {(260, "reference")}
    clean = LWPLS().fit(X[:425], y[:425])
    assert rmse(model.predict(X[425:]), y[425:]) < 1.05 * rmse(clean.predict(X[425:]), y[425:])


@SEEDS
@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
def test_partial_fit_learns_a_lasting_shift(seed):
    X, y = sheet(seed, 700)
    y[300:] += 20
    model = LWPLS(half_life=30).fit(X[:300], y[:300])
    for row in range(300, 650):
        model.partial_fit(X[[row]], y[[row]])
    assert model.outliers_ == []
    assert rmse(model.predict(X[650:]), y[650:]) < 0.7


@BOTH
def test_a_constant_column_that_moves_is_out_of_domain(estimator):
    X, y = sheet(0)
    stored = np.where(np.arange(300) % 2, 0.1, float(np.float32(0.1)))
    model = estimator().fit(np.c_[X[:300], stored], y[:300])
    same, moved = (model.diagnose(np.c_[X[300:], np.full(100, v)]) for v in (0.1, 0.11))
    assert same.in_domain.mean() > 0.85
    assert not moved.in_domain.any()
    assert (same.prediction == moved.prediction).all()


def test_the_plot_labels_what_was_set_aside():
    from localdr import plot

    X, y = sheet(0, 200)
    y[8], X[30, 1] = 90, -500
    with pytest.warns(DataWarning):
        model = LWPLS().fit(pd.DataFrame(X, [f"${i}$" for i in range(200)]), y)
    ax = plot.outliers(model)
    assert {text.get_text() for text in ax.texts} == {r"\$8\$", r"\$30\$"}
    assert [len(points.get_offsets()) for points in ax.collections] == [198, 1, 1]
    assert ax.collections[1].get_offsets()[0, 1] == pytest.approx(90, abs=2)


@SEEDS
@pytest.mark.parametrize("share", [0.15, 0.3, 0.6])
def test_a_frequent_code_among_the_references_goes(share, seed):
    X, y = sheet(seed, 700)
    rows = np.random.default_rng(seed).permutation(400)[: int(400 * share)]
    typed = y[:400].copy()
    typed[rows] = -9999
    with pytest.warns(DataWarning):
        model = LWPLS().fit(X[:400], typed)
    assert named(model) == {(row, "reference") for row in rows}
    deleted = LWPLS().fit(np.delete(X[:400], rows, 0), np.delete(typed, rows))
    assert rmse(model.predict(X[400:]), y[400:]) < 1.08 * rmse(deleted.predict(X[400:]), y[400:])


@pytest.mark.parametrize("levels", [2, 5, 8])
def test_a_frequent_code_among_a_few_grades_goes(levels):
    X, y = sheet(levels, 300)
    grades = 1.0 + np.digitize(y, np.quantile(y, np.arange(1, levels) / levels))
    rows = np.random.default_rng(0).permutation(300)[:60]
    grades[rows] = -9999
    with pytest.warns(DataWarning):
        assert named(LWPLS(5).fit(X, grades)) == {(row, "reference") for row in rows}


@pytest.mark.parametrize("seed", range(3))
def test_chance_does_not_make_a_code_real_in_few_spectra(seed):
    meat = localdr.datasets.load_tecator()
    coded = np.random.default_rng(seed).permutation(60) < 27
    with pytest.warns(DataWarning):
        model = LWPLS(5).fit(meat.X_train[:60], np.where(coded, -9999, meat.y_train[:60]))
    assert named(model) >= {(row, "reference") for row in np.flatnonzero(coded)}


@SEEDS
@pytest.mark.parametrize("share", [0.15, 0.5])
def test_a_frequent_far_value_that_the_inputs_foretell_stays(share, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((400, 10))
    y = np.where(X[:, 0] < np.quantile(X[:, 0], share), 0, 1450 + X[:, 1])
    assert len(LWPLS().fit(X, y).outliers_) <= 4


@BOTH
@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
@pytest.mark.parametrize(("run", "batch"), [(3, 1), (6, 1), (4, 5), (4, 30)])
def test_a_run_of_typos_is_set_aside(estimator, run, batch):
    X, y = sheet(run, 630)
    y += 10
    typed = y.copy()
    typed[303 : 303 + run] *= 10
    model = estimator().fit(X[:300], y[:300])
    before = rmse(model.predict(X[330:]), y[330:])
    for first in range(300, 330, batch):
        model.partial_fit(X[first : first + batch], typed[first : first + batch])
    assert named(model) == {(row, "reference") for row in range(303, 303 + run)}
    assert rmse(model.predict(X[330:]), y[330:]) < 1.1 * before


@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
@pytest.mark.parametrize(("max_samples", "tuning"), [(None, 200), (100, 150)])
@pytest.mark.parametrize("early", [3])
def test_a_run_of_typos_is_set_aside_when_a_tuning_is_due(max_samples, tuning, early):
    X, y = sheet(0, 400)
    y += 10
    run = range(tuning - early, tuning - early + 5)
    typed = np.where(np.isin(np.arange(400), run), 10 * y, y)
    model = AutoLWPLS(max_samples=max_samples).fit(X[:100], y[:100])
    before = rmse(model.predict(X[300:]), y[300:])
    for row in range(100, tuning + 25):
        model.partial_fit(X[[row]], typed[[row]])
    assert named(model) == {(row, "reference") for row in run}
    assert rmse(model.predict(X[300:]), y[300:]) < 1.5 * before


@pytest.mark.filterwarnings("ignore::localdr.DataWarning")
def test_typos_in_one_output_leave_the_drift_of_another():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 6))
    y = 20 + X @ rng.standard_normal((6, 2)) + 0.1 * rng.standard_normal((400, 2))
    y[200:, 1] += 2
    y[260:264, 0] *= 10
    model = AutoLWPLS().fit(X[:200], y[:200])
    for row in range(200, 275):
        model.partial_fit(X[[row]], y[[row]])
        assert row < 250 or rmse(model.predict(X[300:])[:, 1], y[300:, 1]) < 0.2
    assert named(model) == {(row, "reference") for row in range(260, 264)}
