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


def test_rows_out_of_domain_are_labelled_by_their_index():
    rows = pd.DataFrame(X_NEW, [f"lot ${i}" for i in range(20)])
    outside = set(rows.index[~MODEL.diagnose(rows).in_domain].str.replace("$", r"\$"))
    for ax in (plot.predicted_vs_measured(MODEL, rows, Y_NEW), plot.domain(MODEL, rows)):
        labels = {text.get_text() for text in drawn(ax).texts}
        assert labels
        assert labels <= outside


def test_a_label_that_would_cover_another_is_left_out():
    rows = pd.DataFrame(X_NEW[[0, 0, 5]], ["first", "twin", "ordinary"])
    assert len(plot.domain(MODEL, rows).texts) == 1


def test_a_reference_that_is_too_high_has_a_positive_error_in_every_plot():
    y, later = Y[:, 0].copy(), Y_NEW[3:, 0].copy()
    y[7] += 1000
    later[2] += 1000
    with pytest.warns(localdr.DataWarning):
        model = LWPLS(3).fit(X, y)
    for ax in (plot.outliers(model), plot.validation(localdr.validate(model, X_NEW[3:], later))[1]):
        assert drawn(ax).texts[0].xy[1] == pytest.approx(1000, rel=0.01)
        assert "reference − " in ax.get_ylabel()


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
    assert plot.coefficients(stack, X_NEW).has_data()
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
    assert plot.coefficients(model, rows, output="water").get_ylabel().endswith("water")
    swapped = plot.predicted_vs_measured(model, rows, outputs[["water", "fat"]], output="fat")
    assert set(np.vstack([each.get_offsets() for each in swapped.collections])[:, 0]) == {
        *rows[:, 0]
    }
    with pytest.raises(TypeError, match="for a Pipeline"):
        plot.domain(make_pipeline(model), rows)
