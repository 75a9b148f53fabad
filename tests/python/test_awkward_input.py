"""Input that has made other tools crash or return a wrong number in silence."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import localdr
from problems import ESTIMATORS, KERNELS, assert_close, factor_data
from reference.local import local_fits

X, y, QUERIES = factor_data(n=60, p=18)
DISTANT = pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")


@pytest.fixture(params=ESTIMATORS.values())
def plain(request):
    return request.param


@pytest.fixture(params=[*ESTIMATORS.values(), localdr.AutoLWPLS])
def regressor(request):
    return request.param


def predictions(regressor, X=X, y=y, queries=QUERIES, **options):
    """From a local model, where the estimator has that setting, and with the automatic count."""
    if "n_neighbors" in regressor().get_params():
        options.setdefault("n_neighbors", 40)
    return regressor(**options).fit(X, y).predict(queries)


def rounding(regressor):
    """EM stops on a gain in likelihood, which fixes about half the parameters' digits."""
    return 1e-4 if regressor is localdr.LWFA else 1e-9


@pytest.mark.parametrize("value", [0.0, 0.1, 1.7e18, -1e250])
def test_constant_column_is_as_without_it(regressor, value):
    model = regressor().fit(np.insert(X, 2, value, axis=1), y)
    expected = regressor().fit(X, y).predict(QUERIES)
    for in_query in (value, 7.0):
        queries = np.insert(QUERIES, 2, in_query, axis=1)
        assert_close(model.predict(queries), expected, rounding(regressor))
    local = model.local_model(queries[0])
    assert local.coef[2] == 0
    assert local.coef.shape == local.center.shape == local.components[0].shape == (19,)
    assert local.center[2] == value


@pytest.mark.parametrize("metric", ["euclidean", "correlation", "pls", "pca"])
def test_constant_column_without_scaling(plain, metric):
    options = {"n_components": 2, "scale": False, "metric": metric}
    with_it = [np.insert(rows, 0, 1.7e18, axis=1) for rows in (X, QUERIES)]
    actual = predictions(plain, with_it[0], y, with_it[1], **options)
    assert_close(actual, predictions(plain, **options), rounding(plain))


@pytest.mark.parametrize("n_neighbors", [40, None])
@pytest.mark.parametrize("power", [15, 80, -20, -80])
def test_joint_pca_keeps_its_limit_however_far_the_units_differ(power, n_neighbors):
    options = {"n_components": 3, "n_neighbors": n_neighbors, "scale": False}
    near, far = (
        predictions(localdr.LWPCA, y=y * unit, **options) / unit
        for unit in (1e5 ** np.sign(power), 10.0**power)
    )
    assert_close(far, near, 1e-4)


def test_column_that_is_constant_to_rounding(plain):
    column = np.where(np.arange(60) % 2, 0.1 + 0.2, 0.3)
    actual = predictions(plain, np.c_[X, column], y, np.c_[QUERIES, column[:8]], n_components=2)
    assert_close(actual, predictions(plain, n_components=2), rounding(plain))


@pytest.mark.parametrize(("step", "scale"), [(1024, True), (1e9, False)])
def test_timestamp_column_does_not_hide_the_others(step, scale):
    ticks = np.random.default_rng(0).permutation(60) * step
    options = {"n_components": 6, "n_neighbors": None, "kernel": "uniform", "scale": scale}
    stamped, counted = np.c_[X, 1.7e18 + ticks], np.c_[X, ticks]
    expected = predictions(localdr.LWPLS, counted, y, counted[:5], **options)
    assert_close(predictions(localdr.LWPLS, stamped, y, stamped[:5], **options), expected, 1e-6)


def test_constant_y(regressor):
    assert (predictions(regressor, y=np.full(60, 0.1)) == 0.1).all()


def test_constant_output_leaves_the_others_alone(regressor):
    both = predictions(regressor, y=np.c_[np.full(60, 1e20), y])
    assert (both[:, 0] == 1e20).all()
    assert_close(both[:, 1], predictions(regressor), 10 * rounding(regressor))


def test_y_constant_in_the_neighborhood(plain):
    clusters, steps = np.r_[X, X + 50], np.r_[np.full(60, 0.1), y]
    outside = QUERIES - 10  # far enough for the fallback to take over, if y varied
    assert (predictions(plain, clusters, steps, outside, n_components=2) == 0.1).all()
    both = predictions(plain, clusters, np.c_[steps, np.r_[y, y]], outside, n_components=2)
    assert (both[:, 0] == 0.1).all()
    assert both[:, 1].std() > 0


@pytest.mark.parametrize("copies", [30, 1500])
@pytest.mark.parametrize("kernel", KERNELS)
def test_more_duplicates_than_neighbors(plain, kernel, copies):
    values = np.random.default_rng(0).standard_normal(copies)
    rows = np.r_[X, np.tile(QUERIES[0], (copies, 1))]
    options = {"n_components": 2, "n_neighbors": 10, "kernel": kernel, "extrapolation": "linear"}
    actual = predictions(plain, rows, np.r_[y, values], QUERIES[:1], **options)
    assert_close(actual, [values.mean()], 1e-12)


def test_ties_on_a_grid_all_count_in_any_units(plain):
    grid = np.stack(np.meshgrid(*[np.arange(9.0)] * 2), axis=-1).reshape(-1, 2)
    for rows in (grid, grid * [0.1, 7e5] + [1000, 0.3]):
        found = plain(1, n_neighbors=6).fit(rows, grid[:, 0] ** 2).kneighbors(rows[[40]])
        assert sorted(found.indices[0]) == [30, 31, 32, 39, 40, 41, 48, 49, 50]


@pytest.mark.parametrize("n_neighbors", [40, None])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_more_components_than_rank(plain, offset, n_neighbors):
    mixing = np.random.default_rng(0).standard_normal((3, 20))
    rows, queries = X[:, :3] @ mixing + offset, QUERIES[:, :3] @ mixing + offset
    at_rank, beyond = (
        predictions(plain, rows, y, queries, n_components=k, n_neighbors=n_neighbors)
        for k in (3, 10**12)
    )
    assert_close(beyond, at_rank, rounding(plain), np.abs(at_rank).max())
    assert plain(50).fit(rows, y).local_model(queries[0]).n_components == 3


@pytest.mark.parametrize(("rows", "columns", "rank"), [(5, 18, 4), (60, 2, 2)])
def test_more_components_than_rows_or_columns(plain, rows, columns, rank):
    data = X[:rows, :columns], y[:rows], X[:4, :columns] + 0.1
    at_rank = predictions(plain, *data, n_components=rank)
    assert_close(predictions(plain, *data, n_components=30), at_rank, rounding(plain))


@pytest.mark.parametrize("method", ESTIMATORS)
def test_more_columns_than_rows(method):
    wide, values, queries = factor_data(n=30, p=80, queries=3)
    actual = ESTIMATORS[method](2, extrapolation="linear").fit(wide, values).predict(queries)
    expected = local_fits(method, wide, values, queries, 2).prediction
    assert_close(actual, expected, 1e-3 if method == "fa" else 1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "correlation", "pls", "pca", np.eye(18)])
def test_one_training_row(plain, metric):
    assert (predictions(plain, X[:1], y[:1], metric=metric) == y[0]).all()


@pytest.mark.parametrize("distance", [1e3, 1e12, 1e200, 1.7e308])
def test_distant_query(regressor, distance):
    model = regressor().fit(X, y)
    far = np.resize([distance, -distance, distance], (2, 18))
    with pytest.warns(localdr.ExtrapolationWarning, match="2 of 10 rows") as caught:
        mixed = model.predict(np.r_[far, QUERIES])
    assert len(caught) == 1
    assert np.isfinite(mixed).all()
    assert (mixed[2:] == model.predict(QUERIES)).all()


@DISTANT
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("metric", ["euclidean", "correlation", "pls"])
def test_distant_query_without_the_fallback(plain, kernel, metric):
    far = np.array([1e15, -1.7e308])[:, None] * np.sign(QUERIES[:2])
    options = {"n_components": 2, "kernel": kernel, "metric": metric, "extrapolation": "linear"}
    assert np.isfinite(predictions(plain, X, 1e200 * y, far, **options)).all()


@pytest.mark.parametrize("kernel", KERNELS[:4])
def test_vanishing_bandwidth_gives_the_nearest_row(plain, kernel):
    nearest = np.linalg.norm(X - QUERIES[:, None], axis=2).argmin(axis=1)
    model = plain(2, kernel=kernel, bandwidth=1e-300, scale=False).fit(X, y)
    assert_close(model.predict(QUERIES), y[nearest], 1e-12)


@pytest.mark.parametrize("kernel", ["gaussian", "kim", "lesnoff"])
@pytest.mark.parametrize("bandwidth", [1e-3, 1e-2])
def test_a_narrow_kernel_stays_near_the_data(kernel, bandwidth):
    rng = np.random.default_rng(0)
    rows, queries = np.linspace(0, 10, 200)[:, None], rng.uniform(0, 10, (500, 1))
    model = localdr.LWPLS(1, kernel=kernel, bandwidth=bandwidth)
    model.fit(rows, np.sin(rows[:, 0]) + rng.normal(0, 0.05, 200))
    assert_close(model.predict(queries), np.sin(queries[:, 0]), 0.3)


def test_outputs_of_pure_noise_leave_the_count_alone():
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((600, 12))
    values = np.c_[rows @ rng.standard_normal(12), rng.standard_normal((600, 3))]
    values[:, 0] += rng.normal(0, 0.05, 600)
    found = localdr.LWPLS().fit(rows[:400], values[:400]).predict(rows[400:])
    assert np.std(found[:, 0] - values[400:, 0]) < 0.08


def test_shuffled_rows(plain):
    many, values, queries = factor_data(n=450)  # more rows than are left out to choose the count
    order = np.random.default_rng(0).permutation(450)
    expected = predictions(plain, many, values, 2 * queries)
    assert_close(
        predictions(plain, many[order], values[order], 2 * queries), expected, rounding(plain)
    )


@pytest.mark.parametrize("n_neighbors", [20, None])
@pytest.mark.parametrize("p", [5, 18, 60])
def test_batching_and_threads_change_no_bit(plain, p, n_neighbors):
    rows, values, queries = factor_data(n=130 if p == 60 else 30, p=p, queries=50)
    one, three = (plain(3, n_neighbors=n_neighbors, n_jobs=n).fit(rows, values) for n in (1, 3))
    expected = one.predict(queries)
    assert (three.predict(queries) == expected).all()
    assert (
        np.concatenate([one.predict(part) for part in np.split(queries, [1, 3, 20])]) == expected
    ).all()


def test_a_query_among_many_equal_rows_changes_no_bit_of_its_batch():
    meat = localdr.datasets.load_tecator()
    rows = np.r_[np.arange(172), np.zeros(40, int)]
    model = localdr.LWPLS(metric="pls", n_neighbors=30).fit(meat.X_train[rows], meat.y_train[rows])
    beside = model.predict(np.vstack([meat.X_train[0], meat.X_test]))[1:]
    assert (beside == model.predict(meat.X_test)).all()


def test_threads_change_no_bit_of_the_fit(regressor):
    assert (predictions(regressor, n_jobs=1) == predictions(regressor, n_jobs=3)).all()


def test_large_offset(regressor):
    rows, queries = X + 1e9, QUERIES + 1e9
    expected = predictions(regressor, rows - 1e9, y, queries - 1e9)
    assert_close(predictions(regressor, rows, y, queries), expected, 100 * rounding(regressor))


@pytest.mark.parametrize(
    ("x_unit", "y_unit"), [(1e150, 1), (1e-150, 1), (1, 1e150), (1e150, 1e-150)]
)
def test_extreme_units(regressor, x_unit, y_unit):
    actual = predictions(regressor, X * x_unit, y * y_unit, QUERIES * x_unit) / y_unit
    assert_close(actual, predictions(regressor), rounding(regressor))


@pytest.mark.parametrize("unit", [1e150, 1e-150])
def test_extreme_units_without_scaling(plain, unit):
    options = {"n_components": 2, "scale": False}
    actual = predictions(plain, X * unit, y * unit, QUERIES * unit, **options) / unit
    assert_close(actual, predictions(plain, **options), rounding(plain))


def test_mixed_units(regressor):
    units = np.logspace(-6, 6, 18)
    actual = predictions(regressor, X * units, y, QUERIES * units)
    assert_close(actual, predictions(regressor), rounding(regressor))


def test_an_outlier_costs_the_other_rows_no_digits():
    options = {"n_components": 3, "scale": False, "extrapolation": "linear"}
    actual = predictions(localdr.LWPLS, np.r_[np.full((1, 18), 3e38), X], np.r_[0, y], **options)
    assert_close(actual, predictions(localdr.LWPLS, **options), 1e-9)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


VARIANTS = {
    "integer": lambda a: a.astype(np.int32),
    "float32": lambda a: a.astype(np.float32),
    "big-endian": lambda a: a.astype(">f8"),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "read-only": read_only,
    "list": lambda a: a.tolist(),
    "pandas": lambda a: pd.DataFrame(a).add_prefix("c") if a.ndim == 2 else pd.Series(a),
    "nullable": lambda a: (pd.DataFrame(a) if a.ndim == 2 else pd.Series(a)).astype("Int64"),
    "polars": lambda a: pl.DataFrame(a) if a.ndim == 2 else pl.Series(a),
}


@pytest.mark.parametrize("convert", VARIANTS.values(), ids=VARIANTS)
def test_other_containers_equal_a_float64_copy(regressor, convert):
    rows, values, queries = ((100 * a).round() for a in (X[:20, :3], y[:20], X[:4, :3] + 0.1))
    expected = predictions(regressor, rows, values, queries)
    model = regressor().fit(convert(rows), convert(values))
    assert (model.predict(convert(queries)) == expected).all()
    assert model.predict(convert(queries[:1])) == expected[0]


def test_frame_with_other_columns(regressor):
    frame = pd.DataFrame(X[:, :3], columns=["a", "b", "c"])
    model = regressor().fit(frame, y)
    local = model.local_model(frame.iloc[0])
    for other in (frame.rename(columns={"c": "d"}), frame[["a", "b"]]):
        for call in (
            model.predict,
            model.diagnose,
            local.predict,
            lambda f: model.local_model(f.iloc[0]),
        ):
            with pytest.raises(ValueError, match="lacks the fitted column 'c'"):
                call(other)


def spoiled(array, value):
    array = array.copy()
    array.flat[7] = value
    return array


def test_infinity(regressor):
    model = regressor().fit(X[:20], y[:20])
    with pytest.raises(ValueError, match="X contains infinity at row 0, column 7"):
        model.predict(spoiled(QUERIES, -np.inf))
    with pytest.raises(ValueError, match="X contains infinity at row 0, column 7"):
        model.fit(spoiled(X, -np.inf), y)
    with pytest.raises(ValueError, match="y contains infinity at row 7"):
        model.fit(X, spoiled(y, np.inf))


BAD_FITS = [
    ((X[:0], y[:0]), "X must have at least one row"),
    ((X[:, :0], y), "0 feature"),
    ((X[:, :3], y[:-1]), "X and y must have the same number of rows, got 60 and 59"),
    ((X, np.empty((60, 0))), "y must have at least one row and one column"),
    ((X, y[:, None, None]), "y must be 1-D or 2-D"),
    ((X, ["a"] * 60), "y must hold real numbers"),
    ((X * np.nan, y), "X has no values"),
    ((X, y * np.nan), "column 0 of y has no values"),
    ((X, y, spoiled(np.ones(60), np.nan)), "sample_weight contains NaN at row 7"),
    ((X * 1e300, y), "largest magnitude allowed"),
    ((X, y, np.ones(3)), "sample_weight must have one entry for each of the 60 rows"),
    ((X, y, []), "sample_weight must be 1-D with one entry a row"),
    ((X, y, spoiled(np.ones(60), -1)), "sample_weight must not be negative"),
    ((X, y, np.zeros(60)), "sample_weight must not be all zero"),
]


def test_refused_data_leaves_the_model_usable(regressor):
    model = regressor().fit(X[:20], y[:20])
    before = model.predict(X[:3])
    for arguments, message in BAD_FITS:
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)
        assert (model.predict(X[:3]) == before).all()
    with pytest.raises(ValueError, match="X must have at least one row"):
        model.predict(X[:0])
    with pytest.raises(ValueError, match="X has 3 features"):
        model.predict(X[:, :3])


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("n_components", 0, "at least 1"),
        ("n_components", 1.0, "fraction in"),
        ("n_components", True, "positive integer"),
        ("n_components", "all", "'auto'"),
        ("n_neighbors", 0, "at least 1"),
        ("n_neighbors", 2.5, "integer or None"),
        ("kernel", "box", "'tricube', 'gaussian'"),
        ("bandwidth", np.nan, "positive and finite"),
        ("metric", "cosine", "'euclidean'.* or a square matrix"),
        ("metric", np.eye(3), "18 by 18"),
        ("metric", -np.eye(18), "positive semi-definite"),
        ("metric", 1.5 * np.eye(18) - 0.5, "positive semi-definite"),
        ("metric", np.tri(18), "symmetric"),
        ("metric", spoiled(np.eye(18), np.nan), "NaN"),
        ("metric_components", 0, "at least 1"),
        ("scale", "no", "True, False or 'auto'"),
        ("extrapolation", None, "'fallback', 'linear'"),
        ("max_samples", 0, "at least 1"),
        ("half_life", -1, "positive"),
        ("n_jobs", 0, "-1 for all cores"),
    ],
)
def test_refused_option_leaves_the_model_usable(plain, name, value, message):
    model = plain(2, extrapolation="linear").fit(X[:20], y[:20])
    before = model.predict(X[:3])
    with pytest.raises(ValueError, match=f"{name} .*{message}"):
        model.set_params(**{name: value}).fit(X, y)
    assert (model.set_params(n_jobs=1).predict(X[:3]) == before).all()


def test_changing_the_arrays_after_fit_has_no_effect(regressor):
    rows, values = X.copy(), y.copy()
    model = regressor().fit(rows, values)
    before = model.predict(QUERIES)
    rows[:], values[:] = 0, 0
    assert (model.predict(QUERIES) == before).all()


def test_rows_of_weight_zero_are_absent(plain):
    weights = np.r_[np.zeros(10), np.ones(60)]
    model = plain(n_neighbors=40).fit(np.r_[1e6 * X[:10], X], np.r_[y[:10], y], 1e300 * weights)
    assert (model.predict(QUERIES) == predictions(plain)).all()
    assert model.kneighbors(X[:1]).indices[0, 0] == 10


def test_ordinary_rows_issue_no_warning(regressor):
    meat = localdr.datasets.load_tecator()
    model = regressor().fit(meat.X_train[:, ::10], meat.y_train)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(meat.X_test[:, ::10])
    assert not caught


@pytest.mark.parametrize("estimator", [localdr.LWPLS, localdr.LWPCR, localdr.AutoLWPLS])
def test_a_set_point_that_the_neighbors_share_still_has_its_effect(estimator):
    rng = np.random.default_rng(0)
    rows = np.c_[np.repeat([0, 10, 20], 400), rng.uniform(-1, 1, 1200)]
    model = estimator().fit(rows, rows @ [2, 1] + rng.normal(0, 0.05, 1200))
    queries = np.array([[3, 0.0], [10, 0.5], [26, 0.0]])
    assert_close(model.predict(queries), queries @ [2, 1], 0.05)
    assert_close(model.diagnose(queries).coef, np.tile([2, 1], (3, 1)), 0.2)
    assert_close(
        model.local_model(queries[0]).predict(queries[0]), model.predict(queries[:1]), 1e-9
    )


def test_dates_and_text_are_named(regressor):
    frame = pd.DataFrame({"flow": X[:, 0]})
    waits = pd.Series(pd.to_timedelta([None, *range(59)], unit="h"))
    for arguments, message in [
        ((frame, waits), "y holds dates or durations"),
        ((frame.assign(wait=waits), y), "column 'wait' of X holds dates or durations"),
        ((frame.assign(at=pd.Timestamp("2020-01-01", tz="UTC")), y), "column 'at' of X"),
        ((frame.assign(id="s1"), y), "has 's1' in row 0, column 'id'"),
    ]:
        with pytest.raises(ValueError, match=message):
            regressor().fit(*arguments)


def test_a_broadcast_sample_is_read_as_its_values():
    model = localdr.OnlineLWPLS()
    for row in X:
        model.update(row, np.broadcast_to(np.array([2.0, 10, -5])[:1], 3))
    assert_close(model.predict(X[:1]), [[2, 2, 2]], 1e-12)
