"""The stack's weights, its fallback and its intervals, against plain NumPy."""

import numpy as np
import pytest

import localdr
from problems import assert_close, factor_data
from reference.intervals import half_widths
from reference.local import local_fits
from reference.stack import GLOBAL, LOCAL_MEMBERS, Stack

pytestmark = pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")

# A small set of spectra, which gets the PLS members alone.
RNG = np.random.default_rng(0)
AMOUNTS, y, NEAR = factor_data(n=40, p=4, queries=6)
SHAPES = np.cos(np.outer(np.arange(4), np.arange(16)) / 16)
X = AMOUNTS @ SHAPES + 0.1 * RNG.standard_normal((40, 16))
QUERIES = np.r_[NEAR, NEAR] @ SHAPES + np.repeat([0.1, 0.22], 6)[:, None] * RNG.standard_normal(
    (12, 16)
)


@pytest.fixture(scope="module")
def both():
    drifting = y + np.linspace(0, 4, len(y))
    expected = Stack(X, drifting, 4)
    assert expected.drift > 4.5
    return localdr.AutoLWPLS(4, scale=True, preprocess=None, outliers="keep").fit(
        X, drifting
    ), expected


def test_weights(both):
    model, expected = both
    kinds = [("euclidean", None, GLOBAL), *LOCAL_MEMBERS]
    found = np.zeros((len(kinds), 16))
    for member in model.members_:
        locality = {name: getattr(member, name) for name in GLOBAL}
        row = kinds.index((member.metric, member.metric_components, locality))
        found[row, : len(member.component_weights)] = member.component_weights
    assert_close(found.ravel(), expected.weights, 1e-7)
    assert_close(model.cv_predictions_, expected.cv_predictions, 1e-7)


def test_predictions_with_and_without_the_fallback(both):
    model, expected = both
    predictions, _, fell_back = expected.predict(QUERIES)
    assert fell_back.any()
    assert_close(model.predict(QUERIES), predictions, 1e-7)


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_intervals(both, coverage):
    model, expected = both
    steps = model.predict_interval(QUERIES, coverage) - model.predict(QUERIES)
    np.testing.assert_allclose(steps, half_widths(expected, QUERIES, coverage), 1e-6)


@pytest.mark.parametrize("bandwidth", [3.0, 0.4])
def test_the_plain_fallback(bandwidth):
    column = AMOUNTS[:, :1]  # so that the global count is 1
    queries = np.linspace(-2.2, 2.2, 15)[:, None] * np.abs(column).max()
    options = {"kernel": "gaussian", "bandwidth": bandwidth}
    local = local_fits("pls", column, y, queries, 1, **options)
    model = localdr.LWPLS(1, **options).fit(column, y)
    line = np.polyfit(column[:, 0], y, 1)
    near = model.kneighbors(queries)
    residual = np.sum(near.weights * (y - np.polyval(line, column[:, 0]))[near.indices], axis=1)
    pull = np.clip(2 - local.effective_sample_size / 2, 0, 1)
    share = np.minimum(1, 4 / local.t2) ** 2
    assert ((pull > 0) & (share < 1)).any() == (bandwidth < 1)
    wide = np.polyval(line, queries[:, 0]) + pull * residual
    assert_close(model.predict(queries), share * local.prediction + (1 - share) * wide, 1e-6)
