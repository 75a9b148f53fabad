"""LWPLSClassifier."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_wine, make_circles
from sklearn.model_selection import cross_val_score

from localdr import LWPLSClassifier
from problems import assert_close, factor_data
from reference.discriminant import class_logits

X, y, QUERIES = factor_data(n=150, p=6, queries=20)
CLASSES = np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))


@pytest.mark.parametrize("classes", [CLASSES, CLASSES // 2])
def test_log_odds_are_a_multiple_of_the_local_discriminant(classes):
    found = np.log(LWPLSClassifier(2).fit(X, classes).predict_proba(QUERIES))
    expected = class_logits(X, classes, QUERIES, 2)
    found, expected = (logits[:, 1:] - logits[:, :1] for logits in (found, expected))
    assert_close(found, expected * np.median(found / expected), 1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_grades_along_a_line(seed):
    rng = np.random.default_rng(seed)
    grade = np.arange(600) % 5
    rows = np.outer(grade + rng.normal(0, 0.05, 600), rng.normal(size=20))
    rows += rng.normal(0, 0.02, rows.shape)
    assert LWPLSClassifier().fit(rows[:100], grade[:100]).score(rows[100:], grade[100:]) > 0.99


@pytest.mark.parametrize("separation", [1, 3])
def test_probabilities_are_near_the_true_ones(separation):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 1600)
    rows = rng.normal(size=(1600, 5))
    rows[:, 0] += separation * (labels - 0.5)
    truth = 1 / (1 + np.exp(-separation * rows[600:, 0]))
    found = LWPLSClassifier().fit(rows[:600], labels[:600]).predict_proba(rows[600:])[:, 1]
    assert np.abs(found - truth).mean() < 0.1
    assert np.abs(found - 0.5).mean() == pytest.approx(np.abs(truth - 0.5).mean(), abs=0.05)


@pytest.mark.parametrize(
    "data", [load_wine(return_X_y=True), make_circles(600, noise=0.04, random_state=0)]
)
def test_accuracy_with_defaults(data):
    assert cross_val_score(LWPLSClassifier(), *data).mean() > 0.95


@pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")
@pytest.mark.parametrize("extrapolation", ["fallback", "linear"])
@pytest.mark.parametrize("distance", [1, 10, 1e300])
def test_rows_are_probabilities_at_any_distance(distance, extrapolation):
    model = LWPLSClassifier(n_neighbors=8, extrapolation=extrapolation).fit(X, CLASSES)
    probabilities = model.predict_proba(distance * QUERIES)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert_close(probabilities.sum(axis=1), np.ones(20), 1e-12)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_neighborhood_of_one_class_gives_that_class(count):
    rows = np.vstack([X + 30 * c for c in range(count)])
    model = LWPLSClassifier().fit(rows, np.repeat(range(count), 150))
    assert (model.predict_proba(QUERIES) == np.eye(count)[0]).all()


LABELS = {
    "text": np.array(["lean", "ägg", "$1"])[CLASSES],
    "negative": 10 * CLASSES - 7,
    "bool": CLASSES > 0,
    "whole floats": CLASSES.astype(float),
    "objects": CLASSES.astype(object),
    "dates": np.datetime64("2020-01-01") + CLASSES,
    "categorical": pd.Series(np.array(["c", "a", "b"])[CLASSES], dtype="category"),
    "polars": pl.Series(np.array(["c", "a", "b"])[CLASSES]),
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_any_label_type(labels):
    model = pickle.loads(pickle.dumps(LWPLSClassifier(2).fit(X, labels)))
    classes, numbers = np.unique(np.asarray(labels), return_inverse=True)
    assert (model.classes_ == classes).all()
    expected = classes[LWPLSClassifier(2).fit(X, numbers).predict(QUERIES)]
    assert (model.predict(QUERIES) == expected).all()


def test_constant_columns_units_and_threads_change_nothing():
    def disguised(rows):
        return np.c_[rows * np.logspace(-6, 6, 6), np.full(len(rows), 1.7e18)]

    expected = LWPLSClassifier(n_jobs=1).fit(X, CLASSES).predict_proba(QUERIES)
    model = LWPLSClassifier(n_jobs=3).fit(disguised(X), CLASSES)
    assert_close(model.predict_proba(disguised(QUERIES)), expected, 1e-9)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_refused_input_leaves_the_model_usable():
    model = LWPLSClassifier().fit(X, LABELS["text"])
    before = model.predict(QUERIES)
    for arguments, message in [
        ((X, y), "Unknown label type"),
        ((X, ["a", None] * 75), "missing labels"),
        ((X, np.r_[np.nan, CLASSES[1:]]), "NaN"),
        ((X, CLASSES[1:]), "same number of rows"),
        ((X * np.nan, CLASSES), "X has no values"),
        ((np.zeros((1001, 1)), np.arange(1001)), "at most 1000 classes"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)
        assert (model.predict(QUERIES) == before).all()


def test_diagnose_marks_unusual_rows():
    found = LWPLSClassifier().fit(X, CLASSES).diagnose([X.mean(axis=0), X.mean(axis=0) + 5])
    assert found.in_domain.tolist() == [True, False]
    assert found.coef.shape == (2, 3, 6)
