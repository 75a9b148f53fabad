"""Whatever calls a model has been through, what it saves opens again as the same model."""

import copy
import pickle
from functools import partial

import numpy as np
import pytest

import localdr
from localdr import LWPLS, AutoLWPLS
from problems import sheet

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MAKERS = {
    "LWPLS": LWPLS,
    "LWPLS-window": partial(LWPLS, max_samples=25, half_life=10),
    "LWPCR": partial(localdr.LWPCR, metric="pls"),
    "LWPCA": partial(localdr.LWPCA, 2, outliers="keep"),
    "LWFA": partial(localdr.LWFA, 1, max_iter=10),
    "AutoLWPLS": partial(AutoLWPLS, 3),
    "AutoLWPLS-window": partial(AutoLWPLS, 3, max_samples=25),
    "LWPLSClassifier": localdr.LWPLSClassifier,
    "OnlineLWPLS": localdr.OnlineLWPLS,
    "PrincipalCurve": localdr.PrincipalCurve,
    "PrincipalTree": localdr.PrincipalTree,
    "ReciprocalCurves": localdr.ReciprocalCurves,
}


def faulty_rows(rng, count, gaps):
    """Two outputs, with typos, codes, a shift, a stuck sensor and perhaps gaps."""
    X, y = sheet(rng, count, 5)
    Y = np.c_[y, X[:, 0] - y]
    Y[rng.random(Y.shape) < 0.04] += 50
    Y[rng.integers(count) :] += rng.choice([0, 5])
    X[rng.random(X.shape) < 0.01] = -9999
    stuck = rng.integers(count)
    X[stuck : stuck + 12, 1] = rng.choice([0, 300])
    for values in (X, Y) if gaps else ():
        values[rng.random(values.shape) < 0.05] = np.nan
    return X, Y, rng.choice([0, 0.5, 1, 1, 1, 3], count)


def answers(model, X):
    calls = "predict", "predict_interval", "predict_proba", "transform"
    found = [getattr(model, call)(X) for call in calls if hasattr(model, call)]
    return found, getattr(model, "outliers_", None)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", MAKERS)
def test_every_save_opens_as_it_was(name, seed, tmp_path):
    rng = np.random.default_rng(seed)
    model = MAKERS[name]()
    X, Y, weights = faulty_rows(rng, 400, hasattr(type(model), "outliers_"))
    if hasattr(model, "predict_proba"):
        Y = np.digitize(np.nan_to_num(Y[:, 0]), [-0.5, 0.5])
    grows, end = hasattr(model, "partial_fit"), 0
    for step in range(70 if grows else 4):
        refits = step == 0 or not grows or rng.random() < 0.02
        rows = slice(end, end + (30 if refits else rng.choice([1, 1, 1, 2, 9])))
        end = rows.stop
        call = model.fit if refits else model.partial_fit
        try:
            call(X[rows], Y[rows], sample_weight=weights[rows])
        except ValueError:
            assert step > 0  # a refused batch leaves the model as it was
        model.save(tmp_path / "model.ldr")
        twins = [localdr.load(tmp_path / "model.ldr"), pickle.loads(pickle.dumps(model))]
        for twin in [*twins, copy.copy(model)]:
            np.testing.assert_equal(answers(twin, X[:3]), answers(model, X[:3]))
        model = [model, *twins][rng.integers(3)]


@pytest.mark.parametrize("estimator", [LWPLS, AutoLWPLS])
def test_a_model_that_is_late_to_tune_opens(estimator):
    X, y = sheet(0, 70)
    y[57] += 50
    model = estimator().fit(X[:30], y[:30])
    for row in range(30, 70):
        model.partial_fit(X[[row]], y[[row]])
        assert (pickle.loads(pickle.dumps(model)).predict(X[:3]) == model.predict(X[:3])).all()
