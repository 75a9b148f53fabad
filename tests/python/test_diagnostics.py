"""diagnose, kneighbors and local_dimension. test_reference.py checks T² and Q."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

import localdr
from localdr import _execution
from problems import ESTIMATORS, assert_close, factor_data
from reference import methods
from reference.local import kernel_weights, local_fits

X, y, QUERIES = factor_data()


@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_training_spectra_are_in_domain_and_noisy_ones_are_not(estimator):
    meat = localdr.datasets.load_tecator()
    rows = meat.X_train[:, ::4]
    noise = 3 * rows.std(axis=0) * np.random.default_rng(0).standard_normal(rows.shape)
    model = estimator(5).fit(rows, meat.y_train)
    assert model.diagnose(rows).in_domain.mean() >= 0.9
    assert not model.diagnose(rows + noise).in_domain.any()


def test_limits_are_the_99th_percentiles_of_leave_one_out_values():
    options = {"n_neighbors": 30, "scale": False}
    fits = [
        local_fits("pls", np.delete(X, i, 0), np.delete(y, i), X[[i]], 2, **options)
        for i in range(200)
    ]
    limits = localdr.LWPLS(2, **options).fit(X, y).diagnose(QUERIES).limits
    for name in ("t2", "q_residual", "neighbor_distance"):
        expected = sorted(getattr(fit, name)[0] for fit in fits)[197]
        assert getattr(limits, name) == pytest.approx(expected)


def test_rounding_in_q_puts_no_row_out_of_domain():
    found = localdr.LWPLS(3).fit(X[:, :3], y).diagnose(X[:, :3])
    assert (found.q_residual <= found.limits.q_residual).all()


@pytest.mark.parametrize(
    ("outputs", "first"),
    [(None, ["prediction", "intercept"]), (2, ["prediction_0", "prediction_1"])],
)
def test_as_dict_makes_a_frame(outputs, first):
    X, y, queries = factor_data(outputs=outputs)
    model = localdr.LWPLS(2).fit(X, y)
    found = model.diagnose(queries)
    frame = pd.DataFrame(found.as_dict())
    assert list(frame.columns[:2]) == first
    assert (frame["in_domain"].dtype, len(frame)) == (bool, 8)
    assert (found.prediction == model.predict(queries)).all()


# The last two shapes are searched with a tree.
@pytest.mark.parametrize(
    ("n", "p", "k"), [(50, 3, 50), (700, 40, 1), (3000, 9, 100), (9003, 1, 7), (20_000, 5, 100)]
)
def test_search_is_exact(n, p, k):
    rng = np.random.default_rng(n)
    rows = np.cumsum(rng.standard_normal((n, p)), axis=0) if p % 2 else rng.standard_normal((n, p))
    queries = rows[rng.integers(n, size=40)] + np.logspace(-6, 1, 40)[
        :, None
    ] * rng.standard_normal((40, p))
    found = localdr.LWPLS(1, n_neighbors=k, scale=False).fit(rows, rows[:, 0]).kneighbors(queries)
    distances, indices = (
        NearestNeighbors(n_neighbors=k, algorithm="ball_tree").fit(rows).kneighbors(queries)
    )
    assert (found.indices == indices).all()
    np.testing.assert_allclose(found.distances, distances, rtol=1e-10, atol=1e-12)


def test_neighbor_weights_give_the_prediction():
    own = np.random.default_rng(0).uniform(0.5, 2, len(X))
    model = localdr.LWPLS(2, scale=False, extrapolation="linear").fit(X, y, own)
    distances, rows, weights = (part[0] for part in model.kneighbors(QUERIES))
    expected = kernel_weights("tricube", distances, None) * own[rows]
    assert_close(weights, expected / expected.sum(), 1e-14)
    by_hand = localdr.fit_weighted(X[rows], y[rows], weights, n_components=2)
    assert_close(by_hand.predict(QUERIES[:1]), model.predict(QUERIES[:1]), 1e-12)


def test_ties_widen_the_neighbor_lists():
    found = (
        localdr.LWPLS(1, n_neighbors=2)
        .fit([[0], [1], [2], [9]], [0, 1, 2, 3])
        .kneighbors([[1], [9]])
    )
    assert found.indices.tolist() == [[1, 0, 2], [3, 2, -1]]
    assert (found.distances[1, 2], found.weights[1, 2]) == (np.inf, 0)


def test_curved_sheet_in_twelve_dimensions_has_dimension_two():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-2, 2, (2, 3000))
    sheet = np.c_[np.sin(a), np.cos(a), np.sin(b), np.cos(b), a * b / 4, (a + b) / 2]
    rows = sheet @ np.linalg.qr(rng.standard_normal((12, 6)))[0].T + 0.003 * rng.standard_normal(
        (3000, 12)
    )
    assert (localdr.local_dimension(rows) == 2).all()
    assert localdr.local_dimension(rows, rows[:1], n_neighbors=None)[0] > 2


@pytest.mark.parametrize("scale", [False, True])
def test_local_dimension_matches_numpy(scale):
    units = X.std(axis=0) if scale else 1
    expected = []
    for query in QUERIES:
        d = np.linalg.norm((X - query) / units, axis=1)
        rows = np.argsort(d)[:30]
        values = np.linalg.eigvalsh(
            np.cov((X / units)[rows].T, aweights=kernel_weights("tricube", d[rows], None))
        )
        expected.append(1 + np.searchsorted(np.cumsum(values[::-1]) / values.sum(), 0.8))
    assert localdr.local_dimension(X, QUERIES, 0.8, 30, scale=scale).tolist() == expected


def test_local_dimension_of_one_point_and_refusals():
    assert localdr.local_dimension(np.ones((5, 3))).tolist() == [0] * 5
    with pytest.raises(ValueError, match="variance must be a share between 0 and 1"):
        localdr.local_dimension(X, variance=90)


def test_local_dimension_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(_execution, "_BAR_DELAY_SECONDS", 0)
    localdr.local_dimension(X, verbose=True)
    assert "local_dimension: 100%" in capsys.readouterr().err


def test_vip_of_a_scaled_local_model_matches_numpy():
    units = np.logspace(-3, 3, X.shape[1])
    model = localdr.LWPLS(2, n_neighbors=40).fit(X * units, y)
    _, rows, weights = (part[0] for part in model.kneighbors(QUERIES * units))
    block = methods.center((X / X.std(axis=0))[rows], y[rows, None], weights)[2:]
    assert_close(model.local_model(QUERIES[0] * units).vip, methods.vip(*block, 2), 1e-10)


def test_a_model_accepts_its_spectra_and_flags_one_faulty_channel():
    meat = localdr.datasets.load_tecator()
    model = localdr.LWPLS().fit(meat.X_train, meat.y_train)
    assert model.diagnose(meat.X_train).in_domain.mean() >= 0.9
    assert model.diagnose(meat.X_test).in_domain.mean() >= 0.9
    meat.X_test[:, 40] += 0.1
    faulty = model.set_params(outliers="keep").fit(meat.X_train, meat.y_train).diagnose(meat.X_test)
    assert (faulty.q_residual > faulty.limits.q_residual).all()
    assert not faulty.in_domain.any()
