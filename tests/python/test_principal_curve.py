import shutil
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

from curve_cases import (
    CLOSED,
    SHAPES,
    crowded,
    distance_to_truth,
    genes,
    order_agreement,
    rotation,
    shape,
    skewed,
    tree,
)
from curve_peers import princurve
from localdr import BranchWarning, PrincipalCurve
from reference import polyline

pytestmark = pytest.mark.filterwarnings(
    "error::sklearn.exceptions.ConvergenceWarning", "error::localdr.BranchWarning"
)


@pytest.mark.parametrize("name", ["half circle", "S", "spiral", "helix", "circle"])
def test_defaults_recover_the_curve_on_every_seed(name):
    closed = name in CLOSED
    for seed in range(20):
        X, t = shape(name, seed)
        model = PrincipalCurve(closed=closed).fit(X)
        assert distance_to_truth(name, model.project(X)) <= (0.015 if closed else 0.025)
        assert closed or order_agreement(model.transform(X), t) >= 0.99


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(("rows", "noise"), [(800, 0.0), (400, 0.05), (6000, 0.1)])
def test_defaults_recover_other_shapes_sizes_and_noise(name, rows, noise):
    X, _ = shape(name, 1, rows, noise)
    model = PrincipalCurve(closed=name in CLOSED).fit(X)
    truth = SHAPES[name](np.linspace(0, 1, 2000))
    true_arcs = np.cumsum(np.linalg.norm(np.diff(truth, axis=0), axis=1))
    arcs = model.transform(truth[1:])[:, 0]
    assert distance_to_truth(name, model.project(X)) < 0.03
    assert model.length_ == pytest.approx(true_arcs[-1], rel=0.17)
    if name in CLOSED:
        # As angles, the two arc lengths differ by a constant, in one direction or the other.
        ours, true = np.exp(
            2j * np.pi * np.array([arcs / model.length_, true_arcs / true_arcs[-1]])
        )
        assert max(abs(np.mean(ours * true)), abs(np.mean(ours / true))) > 0.97
    else:
        assert order_agreement(arcs, true_arcs) > 0.97


def test_columns_of_noise_do_not_hide_a_spiral():
    X, t = shape("spiral", noise=0)
    X = X @ rotation(2, 60) + np.random.default_rng(1).normal(0, 0.1, (1000, 60))
    assert order_agreement(PrincipalCurve().fit_transform(X), t) > 0.99


def test_a_thick_band_is_not_filled_with_a_snake():
    X, t = shape("half circle", rows=1500, noise=0.03)
    ribbon = np.column_stack([X, np.random.default_rng(1).uniform(-0.4, 0.4, len(X))])
    model = PrincipalCurve().fit(ribbon)
    assert model.length_ < 1.2 * np.pi
    assert order_agreement(model.transform(ribbon), t) > 0.99


@pytest.mark.parametrize(
    ("name", "rows", "noise", "least"), [("S", 5000, 0.2, 0.98), ("half circle", 1000, 0.3, 0.93)]
)
def test_heavy_noise_does_not_make_the_curve_drift(name, rows, noise, least):
    for seed in range(3):
        X, t = shape(name, seed, rows, noise)
        for init in ("auto", SHAPES[name](np.linspace(0, 1, 30))):
            assert order_agreement(PrincipalCurve(init=init).fit_transform(X), t) > least


@pytest.mark.parametrize("widths", [[2, 1], [3, 2, 1, 1, 1]])
def test_a_blob_is_ordered_along_its_longest_axis(widths):
    rng = np.random.default_rng(0)
    for draw in (rng.uniform, rng.normal):
        X = draw(size=(1000, len(widths))) * widths
        assert order_agreement(PrincipalCurve().fit_transform(X), X[:, 0]) > 0.98


def test_a_thick_bent_cloud_is_not_followed_round_its_rim():
    for seed in range(8):
        X, t = shape("half circle", seed, rows=400, noise=0.4)
        assert order_agreement(PrincipalCurve().fit_transform(X), t) > 0.85


def test_columns_of_unequal_noise_do_not_hide_the_order():
    X, t = genes()
    assert order_agreement(PrincipalCurve().fit_transform(X), t) > 0.99


# The last turn of the spiral has so few rows that it is sometimes joined to the wrong end.
@pytest.mark.parametrize(("name", "allowed"), [("S", 0), ("spiral", 1)])
@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_a_curve_is_followed_where_its_rows_thin_out(name, allowed):
    samples = [skewed(name, seed) for seed in range(10)]
    found = np.array([order_agreement(PrincipalCurve().fit_transform(X), t) for X, t in samples])
    assert np.sum(found < 0.8) <= allowed


def test_a_line_across_the_hollows_of_a_thick_s_does_not_win():
    assert min(PrincipalCurve().fit(shape("S", seed, 500, 0.3)[0]).df_ for seed in range(8)) > 5


def test_a_crowd_does_not_hide_the_rest_of_a_spiral():
    for seed in range(4):
        X, t = crowded(seed)
        assert order_agreement(PrincipalCurve().fit_transform(X)[: len(t)], t) > 0.99


@pytest.mark.parametrize("name", ["one fork", "three ways", "two forks"])
def test_data_that_forks_gives_a_warning_and_the_same_curve_from_any_start(name):
    X, _, _ = tree(name, rows=400)
    with pytest.warns(BranchWarning, match="PrincipalTree"):
        lengths = [PrincipalCurve(start=start).fit(X).length_ for start in (None, np.zeros(20))]
    assert lengths[0] == pytest.approx(lengths[1])


def test_rows_round_a_bend_choose_their_own_end():
    rng = np.random.default_rng(0)
    angle = rng.uniform(1, 12, 600)
    X = np.c_[angle * np.cos(angle), angle * np.sin(angle)] + rng.normal(0, 0.3, (600, 2))
    arcs = PrincipalCurve(start=X[angle > 8]).fit_transform(X)
    assert np.corrcoef(arcs[:, 0], angle)[0, 1] < -0.95


def test_several_rows_at_an_end_act_as_their_mean():
    X, t = shape("S", rows=200)
    for rows, sign in (t < 0.2, 1), (t > 0.8, -1):
        arcs = PrincipalCurve(start=X[rows]).fit_transform(X)
        assert_allclose(arcs, PrincipalCurve(start=X[rows].mean(axis=0)).fit_transform(X))
        assert sign * np.corrcoef(arcs[:, 0], t)[0, 1] > 0.99


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("seed", "columns"), [(24, 3), (25, 12), (26, 3), (27, 12)])
def test_leaving_out_two_of_few_rows_keeps_the_order(seed, columns):
    # A time course of 24 samples, in which genes switch on and off.
    rng = np.random.default_rng(seed)
    t = np.linspace(0, 1, 24)[:, None]
    X = np.tanh((t - rng.uniform(0, 1, 12)) * rng.uniform(3, 20, 12)) * rng.normal(size=12)
    X += 0.3 * np.sin(2 * np.pi * rng.uniform(0.5, 2, 12) * t + rng.uniform(0, 7, 12))
    X = (X + rng.normal(0, 0.15, X.shape))[:, :columns]
    whole = PrincipalCurve().fit_transform(X)[:, 0]
    for row in range(0, 24, 4):
        model = PrincipalCurve().fit(np.delete(X, [row, (5 * row + 7) % 24], axis=0))
        assert order_agreement(model.transform(X), whole) > 0.9


@pytest.mark.parametrize("name", ["S", "spiral", "corner", "crossing"])
def test_a_start_anywhere_on_an_unbranched_curve_changes_only_its_direction(name):
    X, _ = shape(name, rows=500)
    expected = PrincipalCurve().fit(X).length_
    for start in SHAPES[name](np.array([0, 0.3, 0.5])):
        assert PrincipalCurve(start=start).fit(X).length_ == pytest.approx(expected)


@pytest.mark.parametrize("scans", [2, 3, 6])
def test_replicates_give_the_curve_of_their_means(scans):
    rng = np.random.default_rng(scans)
    samples = shape("half circle", rows=40, noise=0)[0] @ rotation(2, 8)
    samples += rng.normal(0, 0.12, samples.shape)
    X = samples[:, None] + rng.normal(0, 0.005, (40, scans, 8))
    model, expected = PrincipalCurve().fit(np.vstack(X)), PrincipalCurve().fit(X.mean(axis=1))
    assert model.df_ == pytest.approx(expected.df_)
    assert model.curve_.distance(expected.vertices_).max() < 1e-6


@pytest.mark.parametrize(
    ("samples", "scans", "noise"),
    [(60, 11, 0.001), (210, 10, 0.001), (25, 100, 0.001), (100, 50, 0.015), (200, 100, 0.01)],
)
def test_many_scans_and_many_rows_do_not_add_df(samples, scans, noise):
    rng = np.random.default_rng(0)
    t = rng.uniform(0, np.pi, samples)
    means = np.c_[np.cos(t), np.sin(t), np.zeros((samples, 3))] + rng.normal(0, 0.15, (samples, 5))
    X = rng.permutation(means.repeat(scans, axis=0)) + rng.normal(0, noise, (samples * scans, 5))
    assert PrincipalCurve().fit(X).df_ == pytest.approx(PrincipalCurve().fit(means).df_, abs=0.5)


@pytest.mark.parametrize("clusters", [12, 20, 40])
def test_clusters_along_a_spiral_are_not_taken_for_replicates(clusters):
    angle = np.linspace(0.5, 4, clusters) * np.pi
    centers = np.c_[angle * np.cos(angle), angle * np.sin(angle)] / 4
    X = centers.repeat(40, axis=0) + np.random.default_rng(0).normal(0, 0.01, (40 * clusters, 2))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", BranchWarning)  # so few clusters fit a tree too
        assert PrincipalCurve().fit(X).curve_.distance(centers).max() < 0.03


def test_mirrored_data_gives_the_mirrored_curve():
    X, _ = shape("S", rows=300, noise=0.25)
    assert_allclose(
        PrincipalCurve().fit(-X).project(-X), -PrincipalCurve().fit(X).project(X), atol=1e-3
    )


def test_generous_df_still_find_the_spiral():
    X, t = shape("spiral")
    assert order_agreement(PrincipalCurve(df=50).fit_transform(X), t) > 0.99


def test_stray_points_do_not_spoil_the_order():
    X, t = shape("spiral")
    strays = np.random.default_rng(1).uniform(-3, 3, (25, 2))
    assert order_agreement(PrincipalCurve().fit(np.vstack([X, strays])).transform(X), t) > 0.99


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_textbook_setting_orders_as_princurve_does():
    X, _ = shape("half circle")
    result = princurve(X)
    if result is None:
        pytest.skip("needs R's princurve")
    ours = PrincipalCurve(init="pca", df=5).fit_transform(X)[:, 0]
    assert abs(np.corrcoef(ours, result.index)[0, 1]) > 0.9999


@pytest.mark.parametrize("closed", [False, True])
def test_one_round_is_a_weighted_p_spline(closed):
    X, _ = shape("circle" if closed else "S", rows=300)
    weights = np.random.default_rng(1).uniform(0.5, 2, 300)
    init = np.array([[2, 0], [0, 2], [-2, 0], [0, -2]] if closed else [[0, 9], [0, -9]], float)
    with pytest.warns(match="did not converge"):
        model = PrincipalCurve(9, init, closed, max_iter=1).fit(X, sample_weight=weights)

    index = polyline.project(X, np.vstack([init, init[:1]]) if closed else init)[0]
    index = index / (8 * np.sqrt(2)) if closed else (index - index.min()) / np.ptp(index)
    expected = polyline.smooth(X, index, weights, 9, 24, closed)(np.linspace(0, 1, 97))
    assert model.df_ == pytest.approx(9)
    assert model.curve_.distance(expected[8:-8]).max() < 1e-7


def test_the_curve_is_self_consistent():
    X, _ = shape("S", rows=20_000)
    model = PrincipalCurve().fit(X)
    groups = np.array_split(X[model.transform(X)[:, 0].argsort()], 60)
    assert model.curve_.distance([group.mean(axis=0) for group in groups]).max() < 0.025


@pytest.mark.parametrize("size", [(3000, 40), (50, 400)])
def test_two_df_is_the_first_principal_component(size):
    X = np.random.default_rng(0).normal(size=size) * np.linspace(1, 2, size[1])
    ours = PrincipalCurve(df=2).fit_transform(X)[:, 0]
    expected = PCA(1, svd_solver="full").fit_transform(X)[:, 0]
    assert_allclose(np.abs(ours - ours.mean()), np.abs(expected), atol=1e-8)


@pytest.mark.parametrize(("name", "columns"), [("spiral", 2), ("helix", 11), ("trefoil", 3)])
@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_projection_agrees_with_brute_force_in_any_batch(name, columns):
    X, _ = shape(name)
    model = PrincipalCurve(closed=name in CLOSED).fit(X @ rotation(X.shape[1], columns))
    queries = np.random.default_rng(1).normal(0, 2, (301, columns))
    arcs, feet, distances = polyline.project(queries, model.vertices_)
    assert_allclose(model.project(queries), feet, atol=1e-10)
    assert_allclose(model.inverse_transform(arcs), feet, atol=1e-10)
    assert_allclose(model.curve_.distance(queries), distances, atol=1e-10)
    assert model.score(queries) == pytest.approx(-np.mean(distances**2))
    assert model.score(queries, sample_weight=arcs) == pytest.approx(
        -np.average(distances**2, weights=arcs)
    )
    together = model.transform(queries)
    assert model.closed or np.abs(together[:, 0] - arcs).max() < 1e-10
    assert_array_equal(np.vstack([model.transform([row]) for row in queries]), together)


def test_start_chooses_the_end():
    X, _ = shape("half circle")
    for end in ([1, 0], [-1, 0]):
        assert_allclose(PrincipalCurve(start=end).fit(X).vertices_[0], end, atol=0.3)
    assert PrincipalCurve().fit(X).vertices_[0, 0] < 0


def test_a_loop_begins_at_start_runs_anticlockwise_and_wraps():
    model = PrincipalCurve(closed=True, start=[0, 5]).fit(shape("circle")[0])
    assert_array_equal(model.vertices_[0], model.vertices_[-1])
    quarters = model.length_ * np.array([0, 0.25, -0.25, 3.5])
    assert_allclose(model.inverse_transform(quarters), [[0, 1], [-1, 0], [1, 0], [0, -1]], atol=0.1)


def test_the_row_that_starts_a_loop_has_arc_length_zero():
    X, _ = shape("circle", rows=200)
    for row in X[:20]:
        assert PrincipalCurve(closed=True, start=row).fit(X).transform([row]) == 0


@pytest.mark.parametrize("columns", [["a", "b"], [0, 1]])
def test_labelled_start_and_init_must_have_the_columns_of_the_data(columns):
    X, t = shape("half circle", rows=100)
    frame = pd.DataFrame(X, columns=columns)
    sketch = frame.iloc[t.argsort()[::20]]
    expected = PrincipalCurve(init=sketch.to_numpy(), start=X[t.argmin()]).fit(X).vertices_
    for start in (sketch.iloc[0], sketch.iloc[:1], pd.Series(X[t.argmin()])):
        assert_array_equal(PrincipalCurve(init=sketch, start=start).fit(frame).vertices_, expected)
    swapped = sketch[columns[::-1]]
    for name, value in [("init", swapped), ("start", swapped.iloc[0]), ("start", swapped.iloc[:1])]:
        with pytest.raises(ValueError, match=f"{name} must have the columns"):
            PrincipalCurve(**{name: value}).fit(frame)


def test_an_open_curve_covers_its_data_and_stops_at_its_ends():
    X, _ = shape("S")
    model = PrincipalCurve().fit(X)
    arcs = model.transform(X)
    assert_allclose([arcs.min(), arcs.max()], [0, model.length_], atol=1e-9)
    assert_allclose(model.inverse_transform([-5, 1e9]), model.vertices_[[0, -1]])
    assert_allclose(model.inverse_transform(np.int64(0)), model.vertices_[:1])


def test_an_end_is_not_continued_into_another_stretch():
    rng = np.random.default_rng(0)
    t = rng.uniform(-2.7, 2.7, 3000)
    X = np.column_stack([np.cos(t), np.sin(t)]) + rng.normal(0, 0.2, (3000, 2))
    sketch = np.column_stack([np.cos(np.sort(t)), np.sin(np.sort(t))])[::100]
    assert order_agreement(PrincipalCurve(init=sketch).fit_transform(X), t) > 0.98


def test_a_polyline_is_the_only_start():
    X, t = shape("spiral")
    sketch = SHAPES["spiral"](np.linspace(0, 1, 20))
    assert order_agreement(PrincipalCurve(init=sketch).fit_transform(X), t) > 0.99
    assert order_agreement(PrincipalCurve(5, [[-2, 0], [2, 0]]).fit_transform(X), t) < 0.5


def test_rows_of_negligible_weight_do_not_steer_the_fit():
    X, t = shape("spiral")
    clutter = np.random.default_rng(1).uniform(-2, 2, (1000, 2))
    model = PrincipalCurve().fit(np.vstack([X, clutter]), sample_weight=np.repeat([1, 1e-9], 1000))
    assert order_agreement(model.transform(X), t) > 0.99


def test_one_column_is_ordered_by_its_values():
    x = np.random.default_rng(0).exponential(size=(50, 1))
    assert_allclose(PrincipalCurve().fit_transform(x), x - x.min(), atol=1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"df": 2.5, "closed": True}, "closed curve needs df of at least 3"),
        ({"closed": "yes"}, "closed must be True or False"),
        ({"init": "best"}, "'auto', 'pca' or an array of points"),
        ({"init": None}, "'auto', 'pca' or an array of points"),
        ({"init": [[0, 0]]}, "at least two distinct points"),
        ({"init": [[1, 1], [1, 1]]}, "at least two distinct points"),
        ({"init": np.eye(3)}, "init must have 2 columns"),
        ({"init": [[0, 0], [1, np.nan]]}, "init contains NaN"),
        ({"start": [0, 0, 0]}, "start must have 2 columns"),
        ({"start": [0, np.inf]}, "start contains infinity"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        PrincipalCurve(**options).fit(shape("S", rows=30)[0])
