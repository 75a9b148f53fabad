"""What both curve estimators promise about awkward input. PrincipalCurve ignores Y."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from curve_cases import order_agreement, pair, rotation
from localdr import PrincipalCurve, ReciprocalCurves, load


@pytest.fixture(params=[PrincipalCurve, ReciprocalCurves])
def Model(request):
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        yield request.param


def curve_of(model):
    return model.curve_ if isinstance(model, PrincipalCurve) else model.x_curve_


@parametrize_with_checks([PrincipalCurve(), PrincipalCurve(closed=True), ReciprocalCurves()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rows", [200, 30_000])
def test_neither_row_order_nor_threads_change_a_bit(Model, rows):
    X, Y, _ = pair("helix", rows=rows)
    order = np.random.default_rng(0).permutation(rows)
    expected = Model(n_jobs=1).fit_transform(X, Y)
    assert_array_equal(Model(n_jobs=3).fit(X[order], Y[order]).transform(X), expected)


@pytest.mark.parametrize("df", ["auto", 8])
def test_repeated_rows_act_as_a_weight_of_any_unit(Model, df):
    X, Y, _ = pair("helix")
    counts = np.random.default_rng(0).integers(0, 4, len(X))
    expected = Model(df).fit(X.repeat(counts, axis=0), Y.repeat(counts, axis=0)).transform(X)
    for unit in (1, 1e-300, 1e307):
        weighted = Model(df).fit(X, Y, sample_weight=unit * counts)
        assert_allclose(weighted.transform(X), expected, atol=1e-6)


@pytest.mark.parametrize("df", ["auto", 2, 7])
def test_points_on_a_line_have_no_residual(Model, df):
    t = np.random.default_rng(0).normal(size=(100, 1))
    X = t * [1, -2, 2] + [5, 6, 7]
    curve = curve_of(Model(df).fit(X, t * [1, 1]))
    assert curve.distance(X).max() < 1e-12
    assert curve.length == pytest.approx(3 * np.ptp(t))


@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_identical_rows_give_a_point(Model):
    X = np.tile([0.1, 0.7], (10, 1))
    model = Model().fit(X, X)
    assert (curve_of(model).length, curve_of(model).df) == (0, 2)
    assert_array_equal(model.transform([[3, 4]]), 0)
    assert_array_equal(curve_of(model).project([[3, 4]]), X[:1])


@pytest.mark.parametrize(
    ("points", "length"), [([[0, 0], [3, 4]], 5), ([[0, 0], [3, 4], [3, 0]], 7)]
)
@pytest.mark.parametrize("copies", [1, 5])
def test_two_or_three_points_give_a_polyline_through_them(Model, points, length, copies):
    X = np.tile(points, (copies, 1))
    curve = curve_of(Model().fit(X, 2 * X))
    assert curve.length == pytest.approx(length)
    assert curve.distance(X).max() < 1e-12


def test_more_columns_than_rows_give_the_same_curve(Model):
    X, Y, t = pair("arc", rows=60)
    wide = Model().fit_transform(X @ rotation(3, 1000), Y)
    assert abs(np.corrcoef(wide[:, 0], Model().fit_transform(X, Y)[:, 0])[0, 1]) > 1 - 1e-9
    assert order_agreement(wide, t) > 0.98


@pytest.mark.parametrize(("factor", "offset"), [(1, 1e9), (1e150, 0), (1e-150, 0), (1e-300, 0)])
def test_offsets_and_units_give_the_equivalent_curve(Model, factor, offset):
    X, Y, _ = pair("helix")
    moved = X * factor + offset
    model, plain = Model().fit(moved, Y), Model().fit(X, Y)
    assert_allclose(model.transform(moved) / factor, plain.transform(X), atol=1e-4)
    assert_allclose(
        (curve_of(model).vertices - offset) / factor, curve_of(plain).vertices, atol=1e-4
    )


@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_small_and_degenerate_data_give_finite_curves(Model):
    rng = np.random.default_rng(0)
    for trial in range(150):
        rows, columns = rng.integers(2, 25), rng.integers(1, 7)
        draw = rng.standard_cauchy if trial % 2 else lambda size: rng.integers(0, 3, size)
        X, Y = draw((rows, columns)), draw((rows, 2))
        model = Model(["auto", 3, 40][trial % 3])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(
                X, Y, sample_weight=10.0 ** rng.uniform(-8, 8, rows) if trial % 5 == 0 else None
            )
        assert np.isfinite(model.transform(X)).all()
        assert np.isfinite(model.score(X, Y))
        assert curve_of(model).length <= 2 * rows * np.ptp(X, axis=0).sum()


@pytest.mark.parametrize(
    "convert",
    [np.float32, np.int64, np.asfortranarray, np.ndarray.tolist, pd.DataFrame, pl.DataFrame],
)
def test_variants_of_an_array_give_the_same_curve(Model, convert):
    X, Y = (np.round(100 * block) for block in pair("arc", rows=100)[:2])
    assert_array_equal(Model().fit_transform(convert(X), convert(Y)), Model().fit_transform(X, Y))


def test_bad_input_is_named_and_leaves_the_old_model(Model):
    X, Y, _ = pair("arc", rows=30)
    model = Model().fit(X, Y)
    before = model.transform(X)
    for call, message in [
        (lambda: model.fit(X[:, :2] * np.nan, Y), "X contains NaN at row 0"),
        (lambda: model.fit(X + np.inf, Y), "X contains infinity"),
        (lambda: model.fit(X[:1], Y[:1]), "at least 2 rows"),
        (lambda: model.fit(X, Y, sample_weight=-np.ones(30)), "must not be negative"),
        (lambda: model.transform(X * np.nan), "X contains NaN"),
        (lambda: model.transform(X * 1e200), "too far from the training data"),
        (lambda: curve_of(model).evaluate([np.nan]), "contains NaN"),
        (lambda: curve_of(model).evaluate(X), "1-D or a single column"),
        (lambda: Model(df=1.5).fit(X, Y), "df must be from 2 to 500"),
        (lambda: Model(df=np.nan).fit(X, Y), "df must be from 2 to 500"),
        (lambda: Model(df="best").fit(X, Y), "df must be 'auto' or a number"),
        (lambda: Model(max_iter=0).fit(X, Y), "max_iter must be at least 1"),
        (lambda: Model(tol=-1).fit(X, Y), "tol must be finite and not negative"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert_array_equal(model.transform(X), before)


def test_stopping_early_warns(Model):
    X, Y, _ = pair("helix")
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        model = Model(max_iter=1).fit(X, Y)
    assert (model.n_iter_, model.converged_) == (1, False)


@pytest.mark.parametrize(
    "model",
    [
        PrincipalCurve(),
        PrincipalCurve(12, np.eye(3), True, np.ones(3), 500, 0.01),
        ReciprocalCurves(),
        ReciprocalCurves(9, True, 2, 500, 0.1, n_components=2),
    ],
)
def test_pickles_and_files_keep_results_and_parameters(model, tmp_path):
    X, Y, _ = pair("helix")
    copy = pickle.loads(pickle.dumps(model.fit(X, Y)))
    assert_array_equal(copy.transform(X), model.transform(X))
    assert copy.score(X, Y) == model.score(X, Y)
    assert_array_equal(
        pickle.loads(pickle.dumps(curve_of(model))).project(X), curve_of(model).project(X)
    )
    model.save(tmp_path / "curve.ldr")
    loaded = load(tmp_path / "curve.ldr")
    assert_array_equal(loaded.transform(X), model.transform(X))
    assert loaded.score(X, Y) == model.score(X, Y)
    np.testing.assert_equal(loaded.get_params(), model.get_params())


def test_a_curve_outlives_a_new_fit(Model):
    X, Y, _ = pair("arc", rows=50)
    model = Model().fit(X, Y)
    curve = curve_of(model)
    before = curve.project(X)
    model.fit(X[:, :2], Y)
    assert_array_equal(curve.project(X), before)


def test_every_method_refuses_an_index_in_another_order():
    X, Y = map(pd.DataFrame, pair("arc", rows=50)[:2])
    weights = pd.Series(np.arange(1.0, 51))[::-1]
    principal, reciprocal = PrincipalCurve(df=2).fit(X), ReciprocalCurves(df=2).fit(X, Y)
    for call in (
        lambda: principal.score(X, sample_weight=weights),
        lambda: principal.resample(X, 2, sample_weight=weights),
        lambda: reciprocal.score(X, Y[::-1]),
        lambda: reciprocal.transform(X, Y[::-1]),
    ):
        with pytest.raises(ValueError, match="different orders"):
            call()


def test_a_start_is_checked_against_the_names_of_an_arrow_table():
    X = pa.table({"a": [0.0, 1, 2, 3], "b": [0.0, 2, 4, 6]})
    model = PrincipalCurve(start=pd.Series({"a": 3, "b": 6})).fit(X)
    assert_allclose(model.vertices_[0], [3, 6])
    with pytest.raises(ValueError, match=r"start must have the columns \['a', 'b'\]"):
        PrincipalCurve(start=pd.Series({"b": 6, "a": 3})).fit(X)
