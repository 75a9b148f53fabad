import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

import localdr
from localdr import LWPLS, plot
from problems import ESTIMATORS, factor_data, rmse

X, Y, _ = factor_data(n=120, p=6, outputs=2)
X_NEW, Y_NEW = X[100:].copy(), Y[100:]
X_NEW[:3] += [2, -2, 2, 2, -2, -2]
X, Y = X[:100], Y[:100]
MODEL = LWPLS(3).fit(X, Y)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def figures_without_a_screen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn(ax):
    ax.figure.canvas.draw()
    return ax


def assert_marked(ax, x, y, inside):
    dots, crosses = (points.get_offsets() for points in ax.collections)
    assert_allclose(dots, np.c_[x, y][inside])
    assert_allclose(crosses, np.c_[x, y][~inside])


@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_predictions_are_marked_by_domain(estimator):
    model = estimator(2).fit(X, Y[:, 0])
    ax = drawn(plot.predicted_vs_measured(model, X_NEW, Y_NEW[:, 0]))
    found = model.diagnose(X_NEW)
    assert 3 <= (~found.in_domain).sum() < 10
    assert_marked(ax, Y_NEW[:, 0], found.prediction, found.in_domain)
    title = ax.get_legend().get_title().get_text()
    assert title == f"RMSE {rmse(found.prediction, Y_NEW[:, 0]):.3g}"


def test_given_predictions_replace_the_models_and_may_have_gaps():
    given = Y + 1
    given[:30] = np.nan
    ax = plot.predicted_vs_measured(MODEL, X, Y, output=1, predictions=given)
    assert_marked(ax, Y[30:, 1], given[30:, 1], MODEL.diagnose(X[30:]).in_domain)
    assert (ax.get_legend().get_title().get_text(), ax.get_xlabel()) == (
        "RMSE 1",
        "measured output 1",
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_an_output_is_chosen_and_labelled_by_its_literal_name(frame):
    named = frame({"fat": Y_NEW[:, 0], "$a_{$": Y_NEW[:, 1]})
    ax = drawn(plot.component_errors(MODEL, X_NEW, named, output="$a_{$"))
    expected = [
        rmse(LWPLS(k, extrapolation="linear").fit(X, Y).predict(X_NEW)[:, 1], Y_NEW[:, 1])
        for k in (1, 2, 3)
    ]
    assert_allclose(ax.lines[0].get_xydata(), np.c_[[1, 2, 3], expected])
    assert_allclose(ax.collections[0].get_offsets(), [[np.argmin(expected) + 1, min(expected)]])
    assert ax.get_ylabel() == r"RMSE of \$a_{\$"
    single = LWPLS(2).fit(X, Y[:, 0])
    assert plot.predicted_vs_measured(single, X_NEW, named["fat"]).get_xlabel() == "measured fat"


def test_coefficients_follow_the_wavelengths_in_order():
    wavelengths = np.array([900, 800, 700, 650, 600, 500])
    ax = drawn(plot.coefficients(MODEL, X_NEW, wavelengths=wavelengths, output=1))
    found = MODEL.diagnose(X_NEW)
    by_prediction = np.argsort(found.prediction[:, 1])
    lines = np.array(ax.collections[0].get_segments())
    assert (lines[..., 0] == wavelengths[::-1]).all()
    assert_allclose(lines[..., 1], found.coef[by_prediction, 1, ::-1])
    assert_allclose(ax.collections[0].get_array(), found.prediction[by_prediction, 1])
    assert ax.get_ylim()[0] < lines[..., 1].min() < lines[..., 1].max() < ax.get_ylim()[1]


def test_many_rows_give_100_lines_and_the_median_of_all():
    rows = np.r_[X, X_NEW]
    ax = plot.coefficients(MODEL, rows)
    assert len(ax.collections[0].get_segments()) == 100
    assert_allclose(ax.lines[-1].get_ydata(), np.median(MODEL.diagnose(rows).coef[:, 0], axis=0))


@pytest.mark.parametrize(
    ("names", "title", "first"),
    [
        (range(6), "column", 0),
        (np.arange(850.5, 856), "wavelength", 850.5),
        ([str(nm) for nm in range(850, 862, 2)], "wavelength", 850),
        (["1", "2", "3", "4", "5", "nan"], "column", 0),
    ],
)
def test_column_names_that_are_numbers_are_wavelengths(names, title, first):
    frame = pd.DataFrame(X, columns=names)
    ax = plot.coefficients(LWPLS(2).fit(frame, Y), frame)
    assert (ax.get_xlabel(), ax.lines[-1].get_xdata()[0]) == (title, first)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_other_column_names_stay_text(frame):
    names = ["$a_{$", r"\$\x$", "_b", "10", "°C", "temperature of the top tray, sensor 12"]
    table = frame(dict(zip(names, X.T, strict=True)))
    ax = drawn(plot.coefficients(LWPLS(2).fit(table, Y), table))
    labels = [label.get_text().replace(r"\$", "$") for label in ax.get_xticklabels()]
    assert labels == [*names[:5], "temperatu…ensor 12"]


def test_one_column_is_drawn_as_dashes():
    model = LWPLS(1).fit(X[:, :1], 3 * X[:, 0])
    lines = drawn(plot.coefficients(model, X[:1, :1])).collections[0].get_segments()
    assert_allclose(lines, [[[-0.25, 3], [0.25, 3]]])


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (MODEL, X_NEW),
        (MODEL, np.r_[X_NEW, 1e200 * X_NEW[:1]]),
        (LWPLS(2).fit(X[:, :2], Y), X_NEW[:, :2]),
        (LWPLS(2).fit(X, np.ones(100)), X_NEW),
    ],
    ids=["ordinary", "distant", "no residual", "no components"],
)
def test_domain_shows_every_row_and_both_limits(model, rows):
    ax = drawn(plot.domain(model, rows))
    found = model.diagnose(rows)
    assert_marked(ax, found.t2, found.q_residual, found.in_domain)
    assert (ax.lines[0].get_xdata()[0], ax.lines[1].get_ydata()[0]) == found.limits[:2]
    for (low, high), values in [
        (ax.get_xlim(), [*found.t2, found.limits.t2]),
        (ax.get_ylim(), [*found.q_residual, found.limits.q_residual]),
    ]:
        assert low < min(values) <= max(values) < high


@pytest.mark.parametrize("scale", [False, True])
def test_local_dimension_beside_the_global_one(scale):
    rows = X * [100, 1, 1, 1, 1, 1]
    ax = drawn(plot.local_dimension(rows, None, 0.95, 20, scale=scale))
    bars = [(bar.get_center()[0], bar.get_height()) for bar in ax.patches]
    counts = localdr.local_dimension(rows, None, 0.95, 20, scale=scale)
    assert_allclose(bars, np.transpose(np.unique(counts, return_counts=True)))
    variances = np.linalg.eigvalsh((np.corrcoef if scale else np.cov)(rows.T))[::-1]
    assert ax.lines[0].get_xdata()[0] == 1 + (variances.cumsum() < 0.95 * variances.sum()).sum()


def test_each_plot_draws_on_the_given_axes():
    figure, panels = plt.subplots(5)
    returned = [
        plot.predicted_vs_measured(MODEL, X, Y, ax=panels[0]),
        plot.coefficients(MODEL, X, ax=panels[1]),
        plot.component_errors(MODEL, X, Y, ax=panels[2]),
        plot.domain(MODEL, X, ax=panels[3]),
        plot.local_dimension(X, ax=panels[4]),
    ]
    assert returned == list(panels)
    assert all(ax.get_xlabel() and ax.get_ylabel() for ax in panels)
    assert plt.get_fignums() == [figure.number]


def test_a_model_without_a_path_suits_all_but_component_errors():
    stack = localdr.AutoLWPLS().fit(X, Y)
    assert len(plot.coefficients(stack, X_NEW).collections[0].get_segments()) == 20
    assert plot.domain(stack, X_NEW).has_data()
    assert plot.predicted_vs_measured(stack, X_NEW, Y_NEW).has_data()
    with pytest.raises(TypeError, match="AutoLWPLS has no single component count"):
        plot.component_errors(stack, X_NEW, Y_NEW)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.predicted_vs_measured(MODEL, X, Y[:5]), "y must have 100 rows"),
        (lambda: plot.predicted_vs_measured(MODEL, X, Y[:, 0]), r"and 2 column\(s\)"),
        (lambda: plot.predicted_vs_measured(MODEL, X, Y * np.nan), "only NaN"),
        (lambda: plot.predicted_vs_measured(MODEL, X, Y, predictions=Y * np.nan), "only NaN"),
        (lambda: plot.component_errors(MODEL, X, Y, output="fat"), "output must be from 0 to 1"),
        (lambda: plot.component_errors(LWPLS(0.9).fit(X, Y), X, Y), "variance"),
        (lambda: plot.coefficients(MODEL, X, output=2), "output must be from 0 to 1"),
        (lambda: plot.coefficients(MODEL, X, wavelengths=[1, 2]), "wavelengths must be 6"),
        (lambda: plot.coefficients(MODEL, X[:0]), "at least one row"),
        (lambda: plot.domain(LWPLS(), X), "not fitted"),
    ],
)
def test_a_refusal_names_its_cause_and_opens_no_figure(call, message):
    with pytest.raises(ValueError, match=message):
        call()
    assert plt.get_fignums() == []


def test_the_fitted_frame_names_the_outputs():
    rows = np.random.default_rng(0).standard_normal((30, 3))
    outputs = pd.DataFrame({"fat": rows[:, 0], "water": rows[:, 1]})
    model = localdr.AutoLWPLS().fit(rows, outputs)
    colorbar = plot.coefficients(model, rows, output="water").figure.axes[-1]
    assert colorbar.get_ylabel() == "predicted water"
    with pytest.raises(ValueError, match="y must have the columns"):
        plot.predicted_vs_measured(model, rows, outputs[["water", "fat"]])
    with pytest.raises(TypeError, match="for a Pipeline"):
        plot.domain(make_pipeline(model), rows)
