"""The regressors inside scikit-learn."""

import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import localdr
from problems import ESTIMATORS, factor_data

X, y, QUERIES = factor_data()


def expected_failures(estimator):
    reason = "neighbour counts, kernel widths and cross-validation count rows, not weight"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
@parametrize_with_checks(
    [
        make()
        for make in (
            *ESTIMATORS.values(),
            localdr.AutoLWPLS,
            localdr.LWPLSClassifier,
            localdr.AutoLWPLSClassifier,
        )
    ],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline_in_worker_processes():
    grid = {"lwpls__n_components": [1, 2], "lwpls__n_neighbors": [3, 80]}
    search = GridSearchCV(make_pipeline(StandardScaler(), localdr.LWPLS()), grid, n_jobs=2).fit(
        X, y
    )
    assert search.best_params_["lwpls__n_neighbors"] == 80
    assert search.best_score_ > cross_val_score(LinearRegression(), X, y).mean()


@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_integer_weights_equal_repeated_rows_without_a_kernel(estimator):
    counts = np.random.default_rng(0).integers(0, 4, len(X))
    model = estimator(2, n_neighbors=None, kernel="uniform", extrapolation="linear")
    weighted = model.fit(X, y, counts).predict(QUERIES)
    repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).predict(QUERIES)
    np.testing.assert_allclose(weighted, repeated, atol=1e-6)


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
@pytest.mark.parametrize("metric", ["euclidean", "correlation", "pls", np.eye(12)])
@pytest.mark.parametrize("estimator", ESTIMATORS.values())
def test_pickle_changes_no_bit(estimator, metric, protocol):
    model = estimator(2, metric=metric).fit(X, y)
    copy = pickle.loads(pickle.dumps(model, protocol))
    assert (copy.predict(2 * QUERIES) == model.predict(2 * QUERIES)).all()
    local = model.local_model(QUERIES[0])
    assert (pickle.loads(pickle.dumps(local, protocol)).predict(X) == local.predict(X)).all()


@pytest.mark.parametrize(
    "call", ["predict", "predict_path", "local_model", "diagnose", "kneighbors"]
)
def test_unfitted(call):
    with pytest.raises(NotFittedError):
        getattr(localdr.LWPLS(), call)(X[:1])
