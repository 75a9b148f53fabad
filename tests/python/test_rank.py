"""No method finds more components than the inputs have dimensions.

Exact copies are the hard case: they repeat each other's rounding error, which then looks like data.
"""

import numpy as np
import pytest

import localdr
from problems import ESTIMATORS

# The rows, the columns and the neighbours. Between them, PLS works on the rows themselves, on their
# moments in both ways, and on their inner products for one query at a time and for many.
SHAPES = [(120, 4, 30), (120, 4, None), (120, 40, None), (120, 40, 30), (40, 40, None)]


def copied_columns(rng, rows, columns, rank):
    factors = rng.standard_normal((rows, rank))
    # Powers of two keep the copies exact.
    multiples = rng.choice([1, 2, -1, 0.25], columns)
    return factors, factors[:, np.arange(columns) % rank] * multiples


def copied_rows(rng, rows, columns, rank):
    corners = np.arange(rows) % (rank + 1)
    return np.eye(rank + 1)[corners, :rank], rng.standard_normal((rank + 1, columns))[corners]


@pytest.mark.parametrize("copies", [copied_columns, copied_rows])
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("rank", [1, 2])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_exact_copies_add_no_component(name, rank, scale, copies):
    rng = np.random.default_rng(rank)
    for rows, columns, neighbors in SHAPES:
        factors, X = copies(rng, rows, columns, rank)
        exact = factors @ rng.standard_normal(rank)
        noisy = exact + rng.normal(0, 0.1, rows)
        for y in (exact, noisy, np.c_[exact, noisy]):
            model = ESTIMATORS[name](rank + 2, n_neighbors=neighbors, scale=scale).fit(X, y)
            assert model.diagnose(X).n_components.max() <= rank, (rows, columns, neighbors, y.ndim)
            if y is exact:
                np.testing.assert_allclose(model.predict(X), y, atol=1e-6)


@pytest.mark.parametrize("estimator", [localdr.LWPLS, localdr.LWPCR])
def test_a_copy_changes_no_full_rank_fit(estimator):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 2))
    y = np.sin(X[:, 0]) + X[:, 1] + rng.normal(0, 0.1, 200)
    twice = np.c_[X, 2 * X]
    expected = estimator(2).fit(X, y).predict(X)
    np.testing.assert_allclose(estimator(4).fit(twice, y).predict(twice), expected, atol=1e-10)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_the_rounding_of_long_sums_adds_no_component(name):
    rng = np.random.default_rng(0)
    x, X = copied_columns(rng, 300_000, 3, 1)
    y = x[:, 0] + rng.standard_normal(len(x))
    assert localdr.fit_weighted(X, y, method=name, n_components=3).n_components == 1
