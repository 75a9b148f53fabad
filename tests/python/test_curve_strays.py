"""Isolated and weightless rows do not steer a curve, and rows that belong to it still do."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cross_decomposition import PLSSVD
from sklearn.decomposition import PCA

from curve_cases import pair, rotation, shape
from localdr import DataWarning, ExtrapolationWarning, PrincipalCurve, ReciprocalCurves, load
from reference import polyline

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize(
    ("name", "rows", "strays"),
    [
        ("half circle", 500, [[0, -3]]),
        ("half circle", 40, [[0, -5]]),
        ("half circle", 5000, [[0, -3], [4, 4]]),
        ("half circle", 500, [[9.97e36, 9.97e36]] * 3),
        ("spiral", 500, [[0, 20]]),
        ("spiral", 500, [[10, 0], [0, 10], [-6, 8], [-8, -6], [6, -8]]),
        ("wave", 500, [[3, 4]]),
        ("circle", 500, [[5, 0]]),
    ],
)
def test_stray_rows_leave_a_principal_curve_as_it_is_and_are_projected(name, rows, strays):
    for seed in range(2):
        X, _ = shape(name, seed, rows)
        model = PrincipalCurve(closed=name == "circle")
        expected = model.fit(X).curve_
        model.fit(np.vstack([X, strays]))
        assert_array_equal(model.strays_, np.arange(rows + len(strays)) >= rows)
        # The rows that are sampled for the start may differ.
        assert expected.distance(model.vertices_).max() < 0.03
        assert model.length_ == pytest.approx(expected.length, rel=0.01)
    if np.max(strays) < 100:
        feet = polyline.project(np.array(strays, float), model.vertices_)[1]
        assert_allclose(model.project(strays), feet, atol=1e-9)


@pytest.mark.parametrize(("block", "value"), [(0, 8), (1, 10), (1, -999)])
@pytest.mark.parametrize("outputs", [[0], [0, 1]])
def test_a_mistyped_value_leaves_predictions_as_they_are(block, value, outputs):
    X, Y, _ = pair("helix")
    blocks = [X.copy(), Y[:, outputs]]
    expected = ReciprocalCurves().fit(X[1:], Y[1:, outputs]).predict(X)
    blocks[block][0, -1] = value
    model = ReciprocalCurves().fit(*blocks)
    assert_allclose(model.predict(X), expected, atol=1e-6)
    assert np.flatnonzero(model.strays_).tolist() == [0]


@pytest.mark.parametrize("Model", [PrincipalCurve, ReciprocalCurves])
def test_the_mask_holds_every_copy_of_a_stray_with_weight_and_is_saved(Model, tmp_path):
    X, Y, _ = pair("arc", rows=300)
    X[[7, 90, 200]], Y[[7, 90, 200]] = 30, 0
    Model().fit(X, Y, sample_weight=np.arange(300) != 90).save(tmp_path / "model.ldr")
    assert_array_equal(load(tmp_path / "model.ldr").strays_, np.isin(np.arange(300), [7, 200]))


@pytest.mark.parametrize("name", ["principal_curve", "reciprocal_curves"])
def test_a_file_that_names_no_strays_says_so(name):
    model = load(Path(__file__).parents[1] / "models" / "v1" / f"{name}.ldr")
    with pytest.raises(AttributeError, match="fit it again"):
        _ = model.strays_


@pytest.mark.parametrize("option", ["scale", "whiten"])
def test_a_mistyped_value_is_found_in_a_column_of_small_units(option):
    X, Y, _ = pair("helix")
    X[0, 2] = 20
    X *= [1, 1, 1e-4]
    model = ReciprocalCurves(**{option: True})
    expected = model.fit(X[1:], Y[1:]).predict(X[1:])
    assert_allclose(model.fit(X, Y).predict(X[1:]), expected, atol=1e-6)


def test_straight_fits_use_every_row():
    X, Y, _ = pair("arc")
    X[0] = [9, 0, 9]
    scores = PrincipalCurve(df=2).fit_transform(X)
    assert_allclose(np.abs(scores - scores.mean()), np.abs(PCA(1).fit_transform(X)), atol=1e-8)
    expected = PLSSVD(1, scale=False).fit(X, Y).transform(X)
    assert_allclose(np.abs(ReciprocalCurves(df=2).fit_transform(X, Y)), np.abs(expected), atol=1e-8)


def test_a_distant_row_on_an_exact_line_is_kept():
    t = np.append(np.linspace(0, 1, 100), 50)[:, None]
    assert PrincipalCurve().fit(t * [3, 4]).length_ == pytest.approx(250)
    assert_allclose(ReciprocalCurves().fit(t * [3, 4], 2 * t).predict([[150, 200]]), 100)


def test_a_sparse_tail_is_kept():
    t = np.logspace(0, 3, 30)
    X = np.column_stack([t, 10 * np.sqrt(t)]) @ rotation(2, 3)
    assert PrincipalCurve().fit(X).curve_.distance(X).max() < 10


@pytest.mark.parametrize("draw", ["exponential", "lognormal"])
def test_a_long_tail_is_followed(draw):
    for rng in map(np.random.default_rng, range(10)):
        t = getattr(rng, draw)(size=200)
        X = np.column_stack([t, np.log1p(t)]) + rng.normal(0, 0.05, (200, 2))
        assert PrincipalCurve().fit(X).curve_.distance(X).max() < 0.5


def test_a_rare_group_beyond_a_gap_is_followed():
    rng = np.random.default_rng(0)
    t = np.concatenate([rng.uniform(0, 2, 7920), rng.uniform(2.8, 3.1, 80)])
    model = PrincipalCurve().fit(
        np.column_stack([np.cos(t), np.sin(t)]) + rng.normal(0, 0.04, (8000, 2))
    )
    assert not model.strays_.any()
    assert model.curve_.distance([[np.cos(3), np.sin(3)]])[0] < 0.05


@pytest.mark.parametrize(("rows", "weight"), [(25, 1), (1, 25)])
def test_a_distant_group_or_heavy_row_is_kept(rows, weight):
    X, _ = shape("half circle", rows=500)
    group = np.random.default_rng(1).normal([1, -4], 0.1, (rows, 2))
    weights = np.repeat([1, weight], [500, rows])
    model = PrincipalCurve().fit(np.vstack([X, group]), sample_weight=weights)
    assert model.curve_.distance([[1, -4]])[0] < 0.3


def test_a_rare_value_of_a_nearly_constant_output_is_kept():
    x = np.linspace(0, 1, 60)[:, None]
    assert ReciprocalCurves().fit(x, x[:, 0] > 0.98).predict([[1]])[0] > 0.5


@pytest.mark.parametrize("df", ["auto", 2])
@pytest.mark.parametrize(("rows", "weight"), [(1, 1e-30), (1, 1e-12), (5000, 1e-30)])
def test_weightless_rows_do_not_lengthen_a_curve(df, rows, weight):
    X, Y, _ = pair("arc", rows=300)
    far = np.random.default_rng(1).normal(100, 1, (rows, 3))
    more = np.vstack([X, far]), np.vstack([Y, far[:, :2]]), np.repeat([1, weight], [300, rows])
    expected = PrincipalCurve(df).fit(X).length_
    assert PrincipalCurve(df).fit(*more).length_ == pytest.approx(expected)
    model, plain = ReciprocalCurves(df).fit(*more), ReciprocalCurves(df).fit(X, Y)
    assert model.x_curve_.length == pytest.approx(plain.x_curve_.length)
    assert model.y_curve_.length == pytest.approx(plain.y_curve_.length)


@pytest.mark.parametrize("seed", range(3))
def test_a_group_that_is_left_out_is_not_predicted_silently(seed):
    rng = np.random.default_rng(seed)
    t = np.r_[rng.uniform(0, 1, 2000), rng.uniform(4.2, 4.5, 15)]
    X = np.c_[t, np.sin(t)] + rng.normal(0, 0.03, (2015, 2))
    with pytest.warns(DataWarning, match="15 of 2015 rows"):
        model = ReciprocalCurves().fit(X, t)
    for call in model.predict, model.transform:
        with pytest.warns(ExtrapolationWarning, match="15 of 2015 rows"):
            call(X)
    assert (model.x_curve_.is_far(X) == model.strays_).all()
    weights = np.where(model.strays_, 5, 1)  # as the warning advises
    assert model.fit(X, t, weights).predict(X[2000:]) == pytest.approx(t[2000:], abs=0.2)


@pytest.mark.parametrize("rows", [30, 1000])
def test_new_rows_are_far_only_if_they_are_unlike_the_training_rows(rows):
    X, _ = shape("half circle", rows=rows + 1000, noise=0.05)
    model = PrincipalCurve().fit(X[:rows])
    assert model.curve_.is_far(X[rows:]).mean() < 0.01
    with pytest.warns(ExtrapolationWarning, match="2 of 3 rows"):
        model.transform([[0, 1], [0, 0], [1, -1.5]])
