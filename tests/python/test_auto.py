"""AutoLWPLS and its intervals."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1, make_friedman2
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    ShuffleSplit,
    TimeSeriesSplit,
)

import localdr
from localdr import AutoLWPLS
from problems import assert_close, factor_data, rmse
from reference.stack import slope_metric

X, y, QUERIES = factor_data(n=143, p=8, queries=20)
MEAT = localdr.datasets.load_tecator()
DISTANT = pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")


@pytest.fixture(scope="module")
def model():
    return AutoLWPLS().fit(X, y)


def test_beats_global_pls_and_plain_lwpls_on_spectra():
    errors = [
        rmse(each.fit(MEAT.X_train, MEAT.y_train).predict(MEAT.X_test), MEAT.y_test)
        for each in (
            AutoLWPLS(),
            localdr.LWPLS(),
            localdr.LWPLS(n_neighbors=None, kernel="uniform"),
        )
    ]
    assert errors[0] < min(errors[1:]) / 2


@pytest.mark.parametrize(("make", "noise"), [(make_friedman1, 0.5), (make_friedman2, 10)])
def test_no_worse_than_lwpls_in_mixed_units(make, noise):
    rows, values = make(700, noise=noise, random_state=1)
    rows *= np.logspace(-3, 3, rows.shape[1])
    auto, plain = (
        rmse(each.fit(rows[:400], values[:400]).predict(rows[400:]), values[400:])
        for each in (AutoLWPLS(), localdr.LWPLS())
    )
    assert auto <= plain


def test_only_curves_in_one_unit_stay_unscaled():
    def scales(rows, **options):
        return AutoLWPLS(3, preprocess=None, **options).fit(rows, MEAT.y_train).scale_

    spectra = MEAT.X_train
    assert not scales(spectra)
    assert scales(spectra, scale=True)
    assert scales(spectra * np.logspace(-6, 6, 100))
    assert scales(np.c_[spectra, 1000 * np.arange(172)])


@DISTANT
def test_falls_back_when_the_process_drifts():
    # Slow inputs make each neighbourhood a short, thin piece of the trajectory.
    bare, auto = [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        rows = rng.standard_normal((1800, 8)).cumsum(axis=0) / 30
        values = rows.sum(axis=1) + np.convolve(rng.standard_normal(1800), np.ones(60) / 8, "same")
        errors = [
            rmse(each.fit(rows[:1500], values[:1500]).predict(rows[1500:]), values[1500:])
            for each in (
                AutoLWPLS(),
                localdr.LWPLS(extrapolation="linear"),
                localdr.LWPLS(n_neighbors=None, kernel="uniform"),
            )
        ]
        auto.append(errors[0] / errors[2])
        bare.append(errors[1] / errors[2])
    assert np.mean(auto) < 1.2 < np.mean(bare)


def test_tries_more_components_while_they_help():
    rng = np.random.default_rng(0)
    sources = rng.standard_normal((150, 30))
    rows = sources * np.logspace(0, -4, 30) @ rng.standard_normal((30, 30))
    fitted = AutoLWPLS(3).fit(rows[:130], sources[:130].sum(axis=1))
    assert_close(fitted.predict(rows[130:]), sources[130:].sum(axis=1), 1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_y_cannot_be_predicted(seed):
    rng = np.random.default_rng(seed)
    values = rng.permutation(y)
    assert AutoLWPLS().fit(rng.standard_normal((143, 150)), values).cv_rmse_ > 0.95 * values.std()


def test_groups_keep_replicates_from_flattering(model):
    rng = np.random.default_rng(0)
    sample = rng.permutation(np.tile(np.arange(143), 3))
    rows, values = X[sample] + 1e-3 * rng.standard_normal((429, 8)), y[sample]
    assert AutoLWPLS().fit(rows, values, groups=range(429)).cv_rmse_ < 0.7 * model.cv_rmse_
    for cv in (10, GroupKFold(5)):
        grouped = AutoLWPLS(cv).fit(rows, values, groups=[f"lot {i}" for i in sample])
        assert grouped.cv_rmse_ == pytest.approx(model.cv_rmse_, rel=0.15)


def test_fewer_groups_than_folds_leave_one_group_out():
    groups = np.repeat([0, 1, 2], [133, 5, 5])
    pairs = [(groups != g, groups == g) for g in range(3)]
    expected = AutoLWPLS(pairs).fit(X, y).cv_predictions_
    assert (AutoLWPLS().fit(X, y, groups=groups).cv_predictions_ == expected).all()


def test_a_count_means_contiguous_folds(model):
    for cv in (KFold(10), list(KFold(10).split(X))):
        assert (AutoLWPLS(cv).fit(X, y).cv_predictions_ == model.cv_predictions_).all()
    assert model.cv_rmse_ == pytest.approx(rmse(model.cv_predictions_, y))


@pytest.mark.parametrize(
    "cv",
    [
        TimeSeriesSplit(4),
        ShuffleSplit(1, random_state=0),
        RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        LeaveOneOut(),
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_untested_rows_are_nan(cv):
    fitted = AutoLWPLS(cv).fit(X, y)
    tested = np.unique(np.concatenate([test for _, test in cv.split(X)]))
    assert np.flatnonzero(~np.isnan(fitted.cv_predictions_)).tolist() == tested.tolist()
    assert fitted.cv_rmse_ == pytest.approx(rmse(fitted.cv_predictions_[tested], y[tested]))
    assert fitted.cv_rmse_ == pytest.approx(0.3, rel=0.25)  # the noise in y


@pytest.mark.parametrize(
    ("options", "groups", "message"),
    [
        ({"cv": 1}, None, "cv must be at least 2"),
        ({"cv": 200}, None, "as many rows as folds"),
        ({"cv": 2.5}, None, "cv must be a count"),
        ({"cv": []}, None, "no splits"),
        ({"cv": [([0, 1, 2], [2, 3])]}, None, "both trains and tests on row 2"),
        ({"cv": [([0, 1], [500, 3])]}, None, "row indices of X"),
        ({"cv": [([0, 1], [3])]}, None, "at least 2 rows"),
        ({"cv": [([0, 1], [2, 3])]}, np.arange(143), "only one of them"),
        ({"cv": KFold}, None, "cv must be a count"),
        ({"scale": "yes"}, None, "True, False or 'auto'"),
        ({}, [1, 2, 3], "one entry for each of the 143 rows"),
        ({}, np.zeros(143), "at least 2 groups"),
        ({}, np.r_[np.nan, np.arange(142)], "missing"),
        ({}, pd.Series([None, *"ab" * 71], dtype="string"), "missing"),
    ],
)
def test_refused_cross_validation(options, groups, message):
    with pytest.raises(ValueError, match=message):
        AutoLWPLS(**options).fit(X, y, groups=groups)


def test_rows_of_weight_zero_are_absent(model):
    rows, values = np.r_[1e6 * X[:10], X], np.r_[y[:10], y]
    fitted = AutoLWPLS().fit(rows, values, np.r_[np.zeros(10), np.full(143, 7.0)])
    assert (fitted.predict(QUERIES) == model.predict(QUERIES)).all()
    np.testing.assert_array_equal(
        fitted.cv_predictions_, np.r_[[np.nan] * 10, model.cv_predictions_]
    )


def test_light_rows_barely_count(model):
    wrong = np.where(np.arange(143) % 10 == 0, 50, y)
    fitted = AutoLWPLS().fit(X, wrong, np.where(wrong == 50, 1e-12, 1))
    assert rmse(fitted.predict(QUERIES), model.predict(QUERIES)) < 0.2 * y.std()
    widths = [np.diff(each.predict_interval(QUERIES), axis=0).mean() for each in (fitted, model)]
    assert widths[0] == pytest.approx(widths[1], rel=0.25)


def test_rows_that_take_turns_are_all_tested():
    rng = np.random.default_rng(0)
    shift = np.tile([1, 0], 600)
    rows = np.c_[rng.standard_normal((1200, 2)), shift]
    fitted = AutoLWPLS().fit(rows, rows[:, 0] + shift * rng.standard_normal(1200))
    assert fitted.cv_rmse_ == pytest.approx(np.sqrt(0.5), rel=0.15)


def test_replicates_in_groups_leave_new_samples_in_domain():
    sample = np.arange(172).repeat(2)
    scans = MEAT.X_train[sample] + np.random.default_rng(0).normal(0, 1e-5, (344, 100))
    fitted = AutoLWPLS().fit(scans, MEAT.y_train[sample], groups=sample)
    assert fitted.diagnose(MEAT.X_test).in_domain.mean() > 0.9
    noise = np.random.default_rng(0).normal(0, 3 * scans.std(axis=0), (43, 100))
    assert not fitted.diagnose(MEAT.X_test + noise).in_domain.any()


@DISTANT
def test_ten_rows_are_enough():
    fitted = AutoLWPLS().fit(X[:10, :3], X[:10, :3] @ [1, 2, 3])
    assert_close(fitted.predict(QUERIES[:, :3]), QUERIES[:, :3] @ [1, 2, 3], 1e-8)


def test_each_output_has_its_own_stack(model):
    both = AutoLWPLS().fit(X, np.c_[1e9 * X[:, 0] ** 2, y])
    assert (both.predict(QUERIES)[:, 1] == model.predict(QUERIES)).all()
    assert (both.predict_interval(QUERIES)[0][:, 1] == model.predict_interval(QUERIES)[0]).all()
    assert both.cv_rmse_[1] == model.cv_rmse_
    assert pd.DataFrame(both.members_).groupby("output").weight.sum().round(9).tolist() == [1, 1]


@pytest.mark.parametrize("values", [y, np.c_[X[:, 0] ** 2, y]])
def test_coefficients_give_the_stacks_prediction(values):
    fitted = AutoLWPLS().fit(X, values)
    queries = 2 * QUERIES
    found = fitted.diagnose(queries)
    assert_close(found.prediction, fitted.predict(queries), 1e-12)
    from_coef = np.einsum("i...j,ij->i...", found.coef, queries) + found.intercept
    assert_close(from_coef, found.prediction, 1e-9)
    local = fitted.local_model(queries[3])
    assert_close(local.coef, found.coef[3], 1e-12)
    assert_close(local.predict(queries[3])[0], found.prediction[3], 1e-9)


def test_slopes_of_a_plane_are_recovered():
    slopes = np.arange(8.0)
    found = AutoLWPLS().fit(X, X @ slopes).diagnose(QUERIES)
    assert_close(found.coef, np.tile(slopes, (20, 1)), 1e-7)


def test_other_fields_describe_the_heaviest_local_member():
    rows, values = X[:120], y[:120]
    model = AutoLWPLS().fit(rows, values)
    lead = next(member for member in model.members_ if member.n_neighbors)
    unit = rows.std(axis=0)
    slopes = slope_metric(rows / unit, values) / np.outer(unit, unit)
    alone = localdr.LWPLS(
        lead.n_components,
        metric=slopes if lead.metric == "slopes" else lead.metric,
        metric_components=lead.metric_components or 1,
        n_neighbors=lead.n_neighbors,
        kernel=lead.kernel,
        bandwidth=lead.bandwidth,
    ).fit(rows, values)
    found, expected = model.diagnose(2 * QUERIES), alone.diagnose(2 * QUERIES)
    for field in ("t2", "q_residual", "effective_sample_size"):
        np.testing.assert_allclose(getattr(found, field), getattr(expected, field), 1e-7, 1e-9)


@pytest.fixture(scope="module")
def uneven_noise():
    rng = np.random.default_rng(0)
    rows = rng.uniform(-1, 1, (2500, 3))
    values = np.sin(2 * rows[:, 1]) + np.where(rows[:, 0] > 0, 0.5, 0.1) * rng.standard_normal(2500)
    return AutoLWPLS().fit(rows[:500], values[:500]), rows[500:], values[500:]


@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.99])
def test_intervals_cover_their_share(uneven_noise, coverage):
    fitted, rows, values = uneven_noise
    lower, upper = fitted.predict_interval(rows, coverage)
    standard_error = np.sqrt(coverage * (1 - coverage) * (1 / 500 + 1 / 2000))
    covered = np.mean((lower <= values) & (values <= upper))
    assert covered == pytest.approx(coverage, abs=3 * standard_error)
    assert ((lower < fitted.predict(rows)) & (fitted.predict(rows) < upper)).all()


@DISTANT
def test_intervals_widen_with_noise_and_distance(uneven_noise):
    fitted, rows, _ = uneven_noise

    def width(queries, coverage=0.9):
        return np.diff(fitted.predict_interval(queries, coverage), axis=0).mean()

    assert width(rows[rows[:, 0] > 0.4]) > 1.5 * width(rows[rows[:, 0] < -0.4])
    assert width(rows[:50] + 5) > 5 * width(rows[:50])
    assert width(rows[:5], 0.99) < width(rows[:5], 0.9999) < width(rows[:5], 0.999999)
    assert np.isfinite(fitted.predict_interval(np.full((1, 3), 1e300))).all()


@pytest.mark.parametrize("coverage", [0, 1, 90, np.nan, "high"])
def test_refused_coverage(model, coverage):
    with pytest.raises(ValueError, match="coverage must be"):
        model.predict_interval(QUERIES, coverage)


def test_pickle_and_batching_change_no_bit(model):
    copy = pickle.loads(pickle.dumps(model))
    parts = [copy.predict_interval(part) for part in np.split(QUERIES, [1, 7])]
    assert (np.hstack(parts) == model.predict_interval(QUERIES)).all()
    assert (copy.cv_predictions_ == model.cv_predictions_).all()
