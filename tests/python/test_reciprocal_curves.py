import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn.cross_decomposition import PLSSVD
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score
from sklearn.preprocessing import StandardScaler

from curve_cases import order_agreement, pair, rotation, shape
from localdr import PrincipalCurve, ReciprocalCurves
from reference import polyline

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def gaussian_blocks(seed, rows=500, p=4, q=3):
    rng = np.random.default_rng(seed)
    both = rng.normal(size=(rows, p + q)) @ rng.normal(size=(p + q, p + q)) + 3
    return both[:, :p], both[:, p:]


@pytest.mark.parametrize(
    ("name", "whiten", "least_agreement", "least_r2"),
    [
        ("arc", False, 0.99, 0.92),
        ("helix", False, 0.995, 0.94),
        ("both bent", False, 0.995, 0.96),
        ("nuisance", True, 0.98, 0.90),
        ("nuisance", False, 0.99, 0.92),
        ("both wind", False, 0.995, 0.96),
    ],
)
def test_the_curves_are_recovered_on_every_seed(name, whiten, least_agreement, least_r2):
    for seed in range(20):
        X, Y, t = pair(name, seed)
        X_new, Y_new, _ = pair(name, 1000 + seed, rows=2000)
        model = ReciprocalCurves(whiten=whiten).fit(X, Y)
        assert order_agreement(model.transform(X), t) >= least_agreement
        assert r2_score(Y_new, model.predict(X_new), multioutput="variance_weighted") >= least_r2


def test_nuisance_in_any_direction_of_either_block_is_ignored():
    X, Y, t = pair("nuisance")
    X = X @ rotation(3, 3)
    Y = np.column_stack([Y, np.random.default_rng(1).normal(0, 20, (500, 2))]) @ rotation(4, 4)
    for scores in ReciprocalCurves().fit(X, Y).transform(X, Y):
        assert order_agreement(scores, t) > 0.98
    assert order_agreement(PrincipalCurve().fit_transform(X), t) < 0.5


def test_blocks_that_trace_the_same_curve_are_not_taken_for_linear():
    X, t = shape("S", noise=0)
    X, Y = X + np.random.default_rng(1).normal(0, 0.1, (2, *X.shape))
    assert order_agreement(ReciprocalCurves().fit_transform(X, Y), t) > 0.998


def test_thick_clustered_blocks_come_to_rest():
    rng = np.random.default_rng(0)
    sites = rng.uniform(-1, 1, (40, 2))[rng.integers(0, 40, 5000)] + rng.normal(0, 0.05, (5000, 2))
    X = np.sin(sites @ rng.normal(0, 1.5, (2, 20))) + rng.normal(0, 0.3, (5000, 20))
    model = ReciprocalCurves().fit(X, sites * [2, 0.7])
    assert model.converged_
    assert model.score(X, sites * [2, 0.7]) > 0.5


@pytest.mark.parametrize("max_iter", [3, 20])
def test_many_rows_that_never_rest_report_all_their_rounds(max_iter):
    X, Y, t = pair("helix", rows=5000)
    with pytest.warns(ConvergenceWarning, match=f"max_iter={max_iter}"):
        model = ReciprocalCurves(max_iter=max_iter, tol=0).fit(X, Y)
    assert (model.n_iter_, model.converged_) == (max_iter, False)
    assert order_agreement(model.transform(X), t) > 0.99


@pytest.mark.parametrize(("rows", "p", "q"), [(500, 4, 3), (30, 200, 150), (4000, 30, 1)])
@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_two_df_is_the_first_pls_pair(rows, p, q):
    X, Y = gaussian_blocks(0, rows, p, q)
    ours, pls = ReciprocalCurves(df=2).fit(X, Y), PLSSVD(1, scale=False).fit(X, Y)
    for blocks in [(X, Y), (3 * X, 3 * Y)]:
        actual, expected = np.hstack(ours.transform(*blocks)), np.hstack(pls.transform(*blocks))
        assert_allclose(actual * np.sign(actual[0, 0] * expected[0, 0]), expected, atol=1e-8)


def test_straight_curves_minimise_the_loss_of_proposition_1():
    X, Y = (block - block.mean(axis=0) for block in gaussian_blocks(1))

    def loss(directions):
        alpha, beta = (part / np.linalg.norm(part) for part in np.split(directions, [4]))
        u, v = X @ alpha, Y @ beta
        outer = np.sum((X - np.outer(u, alpha)) ** 2) + np.sum((Y - np.outer(v, beta)) ** 2)
        return (outer + np.sum((u - v) ** 2)) / len(X)

    model = ReciprocalCurves(df=2).fit(X, Y)
    chords = [curve.vertices[-1] - curve.vertices[0] for curve in (model.x_curve_, model.y_curve_)]
    least = min(minimize(loss, start).fun for start in np.random.default_rng(0).normal(size=(5, 7)))
    assert loss(np.concatenate(chords)) == pytest.approx(least, rel=1e-9)


@pytest.mark.parametrize("name", ["arc", "helix", "both bent"])
def test_the_curves_are_co_consistent(name):
    X, Y, _ = pair(name, rows=20_000)
    model = ReciprocalCurves().fit(X, Y)
    u, v = model.transform(X, Y)
    for block, other_score, curve in [(X, v, model.x_curve_), (Y, u, model.y_curve_)]:
        groups = np.array_split(block[other_score[:, 0].argsort()], 40)
        averages = [group.mean(axis=0) for group in groups]
        # The noise is 0.1, and an average of 500 rows is known to 0.005.
        assert curve.distance(averages).mean() < 0.01
        assert curve.distance(averages).max() < 0.03


def test_gaussian_blocks_give_the_pls_scores():
    for seed in range(20):
        X, Y = gaussian_blocks(seed)
        ours = ReciprocalCurves().fit(X, Y).transform(X, Y)
        for a, b in zip(ours, PLSSVD(1, scale=False).fit(X, Y).transform(X, Y), strict=True):
            assert abs(np.corrcoef(a[:, 0], b[:, 0])[0, 1]) >= 0.999


def test_scores_are_centred_arc_lengths_of_the_nearest_points():
    X, Y, _ = pair("both bent")
    model = ReciprocalCurves().fit(X, Y)
    u, v = model.transform(X, Y)
    for block, scores, curve in [(X, u, model.x_curve_), (Y, v, model.y_curve_)]:
        arcs, feet, _ = polyline.project(block, curve.vertices)
        assert_allclose(scores[:, 0], arcs - arcs.mean(), atol=1e-9)
        assert_allclose(curve.project(block), feet, atol=1e-9)
        assert_allclose(curve.evaluate(curve.locate(block)), feet, atol=1e-9)
    assert model.correlation_ == pytest.approx(np.corrcoef(u[:, 0], v[:, 0])[0, 1])
    assert_array_equal(ReciprocalCurves().fit_transform(X, Y), u)
    assert_allclose(model.inner_relation(u), model.predict(X), atol=1e-9)
    assert_allclose(model.inner_relation([-1e9, 1e9]), model.inner_relation([u.min(), u.max()]))


def test_scaling_is_a_fit_to_standardised_blocks_in_the_original_units():
    X, Y, _ = pair("helix")
    X, Y = X * [1e-9, 1, 1e12] + [0, 5, 0], Y * [1000, 0.01]
    x_scaler, y_scaler = StandardScaler().fit(X), StandardScaler().fit(Y)
    plain = ReciprocalCurves().fit(x_scaler.transform(X), y_scaler.transform(Y))
    model = ReciprocalCurves(scale=True).fit(X, Y)
    assert_allclose(model.transform(X), plain.transform(x_scaler.transform(X)), atol=1e-6)
    assert_allclose(x_scaler.transform(model.x_curve_.vertices), plain.x_curve_.vertices, atol=1e-6)
    assert_allclose(
        y_scaler.transform(model.predict(X)), plain.predict(x_scaler.transform(X)), atol=1e-6
    )


def test_whitening_undoes_any_mixing_and_repeating_of_columns():
    X, Y, _ = pair("helix")
    mixed = X @ np.random.default_rng(1).normal(size=(3, 7)) * np.logspace(-6, 6, 7)
    model = ReciprocalCurves(whiten=True).fit(mixed, Y)
    assert_allclose(
        model.transform(mixed), ReciprocalCurves(whiten=True).fit_transform(X, Y), atol=1e-5
    )
    on_curve = model.x_curve_.project(mixed)
    assert_allclose(model.x_curve_.distance(on_curve), 0, atol=1e-8)


def test_an_integer_whitens_that_many_components_of_wide_data():
    X, Y, t = pair("helix", rows=80)
    wide = X @ rotation(3, 500) + np.random.default_rng(1).normal(0, 0.02, (80, 500))
    scores = ReciprocalCurves(whiten=3).fit_transform(wide, Y)
    components = PCA(3, svd_solver="full").fit_transform(wide)
    expected = ReciprocalCurves().fit_transform(components / components.std(axis=0), Y)
    assert_allclose(scores, expected, atol=1e-6)
    assert order_agreement(scores, t) > 0.99


def test_the_noise_of_many_columns_does_not_hide_a_bend():
    rng = np.random.default_rng(0)
    t = rng.uniform(0, 1.5 * np.pi, 400)
    X = np.column_stack([np.cos(t), np.sin(t)]) @ rotation(2, 2000)
    X += rng.normal(0, 0.03, X.shape)
    assert ReciprocalCurves().fit(X[:100], t[:100]).score(X[100:], t[100:]) > 0.99


@pytest.mark.parametrize("scale", [False, True])
def test_origins_turn_scores_back_into_points(scale):
    X, Y, _ = pair("both bent")
    X, Y = 100 * X, Y / 100
    model = ReciprocalCurves(scale=scale).fit(X, Y)
    u, v = model.transform(X, Y)
    assert_allclose(model.x_curve_.evaluate(u + model.x_origin_), model.x_curve_.project(X))
    assert_allclose(model.y_curve_.evaluate(v + model.y_origin_), model.y_curve_.project(Y))


def test_the_columns_of_y_are_checked_against_the_fit_that_made_the_curve():
    X, Y, _ = pair("arc", rows=50)
    Y = pd.DataFrame(Y, columns=["p", "q"])
    swapped = Y[["q", "p"]]
    model = ReciprocalCurves().fit(X, Y)
    curve = model.y_curve_
    expected = curve.locate(Y)
    model.fit(X, swapped)
    assert_array_equal(curve.locate(Y), expected)
    assert_array_equal(curve.locate(swapped), expected)
    assert model.score(X, Y) == model.score(X, swapped)
    for call, message in [
        (lambda: curve.locate(Y.rename(columns={"q": "r"})), "y lacks the fitted column"),
        (lambda: curve.project(X), "y must have 2 columns"),
        (lambda: pickle.loads(pickle.dumps(curve)).distance(Y * np.nan), "y contains NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_single_columns_are_their_own_scores():
    x = np.linspace(-1, 1, 101)[:, None]
    model = ReciprocalCurves().fit(x, x[:, 0] ** 2)
    assert_allclose(np.abs(model.transform(x)), np.abs(x), atol=1e-12)
    assert_allclose(model.predict(x), x[:, 0] ** 2, atol=1e-3)


@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
def test_a_constant_block_predicts_the_mean():
    X, Y, _ = pair("arc", rows=50)
    assert_allclose(ReciprocalCurves().fit(0 * X, Y).predict(X), np.tile(Y.mean(axis=0), (50, 1)))
    assert_array_equal(ReciprocalCurves().fit(X, np.full(50, 0.1)).predict(X), 0.1)


def two_gradients(seed, rows):
    """A strong and a weak hidden quantity, each on a bent path in columns of its own."""
    (X, Y, t), (X_weak, Y_weak, s) = pair("both bent", seed, rows), pair("arc", 100 + seed, rows)
    return np.hstack([3 * X, X_weak]), np.hstack([3 * Y, Y_weak]), t, s


def test_a_second_pair_finds_a_second_gradient():
    X, Y, t, s = two_gradients(0, 600)
    X_new, Y_new, *_ = two_gradients(1, 1000)
    model = ReciprocalCurves(n_components=2).fit(X, Y)
    for scores in model.transform(X, Y):
        assert order_agreement(scores[:, 0], t) > 0.99
        assert order_agreement(scores[:, 1], s) > 0.9
    assert model.score(X_new, Y_new) > 0.85
    assert len(model.get_feature_names_out()) == 2


def test_each_pair_is_a_fit_to_what_the_one_before_leaves():
    X, Y, *_ = two_gradients(0, 300)
    X, Y = 1000 * X, Y / 1000
    first = ReciprocalCurves().fit(X, Y)
    left = X - first.x_curve_.project(X), Y - first.predict(X)
    second = ReciprocalCurves().fit(*left)
    model = ReciprocalCurves(n_components=2).fit(X, Y)
    expected = np.concatenate([first.transform(X, Y), second.transform(*left)], axis=2)
    assert_allclose(model.transform(X, Y), expected, rtol=1e-4)
    assert_allclose(model.predict(X), first.predict(X) + second.predict(left[0]), atol=1e-8)
    assert_array_equal(model.x_curve_.vertices, first.x_curve_.vertices)
    assert (model.correlation_, model.cv_correlation_) == (
        first.correlation_,
        first.cv_correlation_,
    )


def test_pairs_that_find_nothing_left_add_nothing():
    t = np.linspace(0, 1, 40)[:, None]
    model = ReciprocalCurves(n_components=3).fit(t * [1, 2, 3], t * [2, 1])
    assert_allclose(model.predict(t * [1, 2, 3]), t * [2, 1], atol=1e-9)
    assert_allclose(model.transform(t * [1, 2, 3])[:, 1:], 0, atol=1e-9)


@pytest.mark.parametrize("scans", [1, 3])
def test_the_held_out_correlation_is_not_flattered_by_wide_noise(scans):
    found = []
    for rng in map(np.random.default_rng, range(6)):
        both = rng.normal(size=(50, 260)).repeat(scans, axis=0)
        both += rng.normal(0, 0.01, both.shape)
        model = ReciprocalCurves().fit(both[:, :200], both[:, 200:])
        assert model.correlation_ > 0.8
        found.append(model.cv_correlation_)
    assert abs(np.mean(found)) < 0.2


@pytest.mark.parametrize(("samples", "scans"), [(60, 11), (210, 10), (100, 100), (80, range(80))])
def test_many_scans_and_many_rows_are_held_out_together(samples, scans):
    rng = np.random.default_rng(0)
    both = rng.permutation(rng.normal(size=(samples, 100)).repeat(scans, axis=0))
    both += rng.normal(0, 0.05, both.shape)
    assert abs(ReciprocalCurves().fit(both[:, :50], both[:, 50:]).cv_correlation_) < 0.3


@pytest.mark.parametrize("rows", [150, 3000])
def test_the_held_out_correlation_is_that_of_new_rows(rows):
    X, Y, _ = pair("both bent", rows=rows + 3000, noise=0.3)
    model = ReciprocalCurves().fit(X[:rows], Y[:rows])
    u, v = model.transform(X[rows:], Y[rows:])
    assert model.cv_correlation_ == pytest.approx(np.corrcoef(u.T, v.T)[0, 1], abs=0.05)


def test_the_scans_of_a_few_samples_are_held_out_together():
    found = []
    for rng in map(np.random.default_rng, range(10)):
        both = rng.normal(size=(8, 120)).repeat(3, axis=0) + rng.normal(0, 0.01, (24, 120))
        found.append(ReciprocalCurves().fit(both[:, :100], both[:, 100:]).cv_correlation_)
    assert np.mean(found) < 0.3


def test_four_rows_have_no_held_out_correlation():
    assert np.isnan(ReciprocalCurves().fit(*pair("arc", rows=4)[:2]).cv_correlation_)


def test_few_rows_still_show_a_gentle_bend():
    gains = []
    for seed in range(10):
        X, Y, _ = pair("arc", seed, rows=1025, noise=0.2)
        bent, straight = (ReciprocalCurves(df).fit(X[:25], Y[:25]) for df in ("auto", 2))
        gains.append(bent.score(X[25:], Y[25:]) - straight.score(X[25:], Y[25:]))
    assert np.mean(gains) > 0


def test_bad_blocks_and_options_are_named():
    X, Y, _ = pair("arc", rows=30)
    model = ReciprocalCurves().fit(X, Y)
    for call, message in [
        (lambda: model.fit(X, Y[1:]), "same number of rows"),
        (lambda: model.fit(X, Y * np.nan), "y contains NaN"),
        (lambda: model.transform(X, Y[1:]), "same number of rows"),
        (lambda: model.transform(X, X), "y must have 2 columns"),
        (lambda: model.inner_relation([np.nan]), "NaN"),
        (lambda: ReciprocalCurves(n_components=0).fit(X, Y), "n_components must be at least 1"),
        (lambda: ReciprocalCurves(n_components=4).fit(X, Y), "must not exceed the rows or"),
        (lambda: ReciprocalCurves(whiten=0).fit(X, Y), "at least 1 component"),
        (lambda: ReciprocalCurves(whiten=0.5).fit(X, Y), "True, False or an integer"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
