import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from curve_cases import pair, rotation, shape, tree
from localdr import PrincipalCurve, PrincipalTree, ReciprocalCurves, plot


@pytest.fixture(autouse=True)
def figures_without_a_screen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_the_curve_and_its_projections_are_drawn_under_literal_names():
    X = pd.DataFrame(shape("S", rows=100)[0], columns=["$a_{$", "b"])
    model = PrincipalCurve().fit(X)
    ax = plot.principal_curve(model, X)
    ax.figure.canvas.draw()
    joins, curve = (line.get_xydata() for line in ax.lines)
    assert_allclose(curve, model.vertices_)
    assert (ax.lines[1].get_marker(), ax.lines[1].get_markevery()) == ("o", [0])
    assert_allclose(joins[0::3], X)
    assert_allclose(joins[1::3], model.project(X))
    assert ax.get_xlabel() == r"\$a_{\$"


@pytest.mark.parametrize(
    ("columns", "kind", "label"),
    [(1, "rectilinear", "x0"), (3, "3d", "x0"), (6, "rectilinear", "principal component 1")],
)
def test_the_view_suits_the_columns(columns, kind, label):
    X = np.random.default_rng(0).normal(size=(3000, columns))
    ax = plot.principal_curve(PrincipalCurve(df=2).fit(X), X, projections=False)
    ax.figure.canvas.draw()
    assert (ax.name, ax.get_xlabel(), len(ax.lines)) == (kind, label, 1)
    assert len(ax.collections[0].get_array()) == 2000


@pytest.mark.parametrize("outputs", [0, slice(None)])
def test_the_inner_relation_runs_through_the_scores(outputs):
    X, Y, _ = pair("arc")
    y = Y[:, outputs]
    model = ReciprocalCurves().fit(X, y)
    *_, inner = plot.reciprocal_curves(model, X, y)
    inner.figure.canvas.draw()
    scores = inner.collections[0].get_offsets()
    assert_allclose(scores, np.hstack(model.transform(X, y)))
    residuals = scores[:, 1] - np.interp(scores[:, 0], *inner.lines[0].get_data())
    assert abs(residuals.mean()) < 0.02


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_frames_as_output_do_not_change_the_picture(output):
    X, Y, _ = pair("arc", rows=50)
    model = ReciprocalCurves().fit(X, Y)
    expected = np.hstack(model.transform(X, Y))
    *_, inner = plot.reciprocal_curves(model.set_output(transform=output), X, Y)
    assert_allclose(inner.collections[0].get_offsets(), expected)


def marked(ax):
    return {c.get_label(): c.get_offsets() for c in ax.collections if "left out" in c.get_label()}


def test_strays_of_the_training_rows_are_marked_without_shrinking_the_rest():
    X, _ = shape("half circle", rows=300)
    X[:2] = [[0, -2], [-9999, 0]]
    model = PrincipalCurve().fit(X)
    ax = plot.principal_curve(model, X)
    assert_allclose(marked(ax)["left out"], X[:1])
    assert len(marked(ax)["left out, off the scale"]) == 1
    assert ax.get_xlim()[0] > -10
    assert not marked(plot.principal_curve(model, shape("half circle", 1, rows=300)[0]))


def test_a_stray_is_marked_in_all_three_panels_and_does_not_lower_r():
    X, Y, _ = pair("arc", rows=200)
    X, Y[0] = X @ rotation(3, 5), 50
    model = ReciprocalCurves(n_components=2).fit(X, Y)
    panels = plot.reciprocal_curves(model, X, Y)
    assert [len(marked(ax)) for ax in panels] == [1, 1, 1]
    assert panels[2].get_title().endswith(f"{model.correlation_:.2f}")


def test_the_range_of_each_rank_is_drawn_in_the_order_of_the_medians():
    ranks = np.linspace([0.6, 0, 0.5], [1, 0.2, 0.5], 21)
    ax = plot.order_certainty(ranks)
    ends = np.array(ax.collections[0].get_segments())[:, :, 1]
    assert_allclose(ends, [[0.01, 0.19], [0.5, 0.5], [0.62, 0.98]])
    assert ax.get_title().endswith("± 0.09")
    for bad, message in (ranks[0], "2 or more resamples"), (ranks * np.nan, "from 0 to 1"):
        with pytest.raises(ValueError, match=message):
            plot.order_certainty(bad)


def test_given_axes_are_used():
    X, Y, _ = pair("arc", rows=50)
    model = ReciprocalCurves().fit(X, Y)
    panels = plt.subplots(1, 3)[1]
    assert plot.reciprocal_curves(model, X, Y, ax=panels) == tuple(panels)
    with pytest.raises(ValueError, match="three axes"):
        plot.reciprocal_curves(model, X, Y, ax=panels[0])


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_frames_as_the_global_output_do_not_change_the_picture(output):
    X = shape("helix", rows=100)[0] @ rotation(3, 6)
    expected = plot.principal_curve(PrincipalCurve().fit(X), X).lines[1].get_xydata()
    with sklearn.config_context(transform_output=output):
        ax = plot.principal_curve(PrincipalCurve().fit(X), X)
        panels = plot.reciprocal_curves(ReciprocalCurves().fit(X, X), X, X)
    assert_allclose(ax.lines[1].get_xydata(), expected)
    assert panels[2].get_title() == "Inner relation, r = 1.00"


def test_an_arrow_table_names_the_axes():
    X = pa.table({"a": [0.0, 1, 2, 3], "b": [0.0, 2, 3, 3]})
    ax = plot.principal_curve(PrincipalCurve().fit(X), X)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "b")


@pytest.mark.parametrize("columns", [2, 3, 6])
def test_a_tree_is_drawn_with_its_rows_in_the_colours_of_their_branches(columns):
    X = tree("one fork", rows=300, noise=0.05, columns=6)[0]
    X = PCA(columns).fit_transform(X)
    X = pd.DataFrame(X, columns=["$a_{$", *"bcdef"][:columns])
    model = PrincipalTree().fit(X)
    ax = plot.principal_tree(model, X)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.texts] == ["0", "1", "2"]
    assert [line.get_marker() for line in ax.lines] == ["o", "None", "None"]
    assert (ax.collections[0].get_array() == model.predict(X)).all()
    if columns == 2:
        for line, vertices in zip(ax.lines, model.vertices_, strict=True):
            assert_allclose(line.get_xydata(), vertices)
    by_distance = plot.principal_tree(model, X, color="distance").collections[0].get_array()
    assert_allclose(by_distance, model.transform(X)[:, 0])
    with pytest.raises(ValueError, match="color must be 'branch' or 'distance'"):
        plot.principal_tree(model, X, color="red")
