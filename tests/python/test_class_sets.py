"""AutoLWPLSClassifier, and what both classifiers share: sets, strangers and added classes."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import metrics
from sklearn.svm import SVC

import localdr
import saved_models
from localdr import AutoLWPLSClassifier, LWPLSClassifier, plot
from problems import assert_close, spectra

BOTH = pytest.mark.parametrize("estimator", [AutoLWPLSClassifier, LWPLSClassifier])
SEEDS = pytest.mark.parametrize("seed", range(2))
pytestmark = pytest.mark.filterwarnings("ignore::localdr.ExtrapolationWarning")


def blobs(seed, n, shares=(0.45, 0.45, 0.1), gap=2.5):
    """Normal classes, and each row's true probabilities."""
    rng = np.random.default_rng(seed)
    means = gap * np.eye(len(shares), 6) / np.sqrt(2)
    y = rng.choice(len(shares), n, p=shares)
    X = means[y] + rng.normal(size=(n, 6))
    return X, y, softmax(X @ means.T + np.log(shares), axis=1)


@SEEDS
def test_probabilities_come_near_the_true_ones(seed):
    X, y, truth = blobs(seed, 2600)
    model = AutoLWPLSClassifier().fit(X[:600], y[:600])
    assert np.abs(model.predict_proba(X[600:]) - truth[600:]).mean() < 0.04
    assert_close(model.cv_accuracy_, model.score(X[600:], y[600:]), 0.05)
    assert model.cv_accuracy_ == pytest.approx(np.mean(model.cv_predictions_ == y[:600]))
    assert sum(member.weight for member in model.members_) == pytest.approx(1)


def test_it_follows_a_curved_border_and_a_faint_band():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (900, 4))
    y = X[:, 0] * X[:, 1] > 0
    assert AutoLWPLSClassifier().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.9
    X, y = spectra(0, 400)[0], np.arange(400) % 3
    X += 0.01 * y[:, None] * np.exp(-(((np.arange(80) - 33) / 1.5) ** 2))
    assert SVC().fit(X[:100], y[:100]).score(X[100:], y[100:]) < 0.5
    assert AutoLWPLSClassifier().fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.95


@BOTH
@SEEDS
def test_sets_cover_every_class(estimator, seed):
    X, y, _ = blobs(seed, 5000)
    model = estimator().fit(X[:1000], y[:1000])
    sets = model.predict_set(X[1000:], 0.9)
    covered = sets[np.arange(4000), y[1000:]]
    assert min(covered[y[1000:] == each].mean() for each in range(3)) > 0.8
    assert covered.mean() > 0.87
    assert sets.sum(axis=1).mean() < 1.7
    assert (~sets.any(axis=1)).mean() < 0.05
    surer = model.predict_set(X[1000:], 0.99)
    assert surer[np.arange(4000), y[1000:]].mean() > 0.98


@BOTH
def test_strangers_get_an_empty_set_and_a_warning(estimator):
    X, y, _ = blobs(0, 700, (0.25,) * 4, gap=14)
    known = np.flatnonzero(y < 3)
    model = estimator().fit(X[known[:400]], y[known[:400]])
    assert (~model.predict_set(X[y == 3]).any(axis=1)).mean() > 0.95
    for call in model.predict, model.predict_proba:
        with pytest.warns(localdr.ExtrapolationWarning, match="resemble none of the classes"):
            call(X[y == 3])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model.predict(X[known[400:]])


@BOTH
def test_new_classes_arrive_row_by_row(estimator, tmp_path):
    X, y, _ = blobs(0, 500, (0.25,) * 4, gap=8)
    y = np.array(["m", "z", "a", "long name"])[y]
    first = np.flatnonzero(np.isin(y[:200], ["m", "z"]))
    model = estimator().partial_fit(X[first], y[first], classes=["m", "z", "never"])
    for row in range(200, 280):
        model.partial_fit(X[[row]], y[[row]])
    model.save(tmp_path / "model.ldr")
    for each in model, localdr.load(tmp_path / "model.ldr"), pickle.loads(pickle.dumps(model)):
        assert each.classes_.tolist() == ["a", "long name", "m", "never", "z"]
        assert each.score(X[280:], y[280:]) > 0.97
        assert (each.predict_proba(X[:9]) == model.predict_proba(X[:9])).all()
        assert not each.predict_set(X[:50])[:, 3].any()
        assert (each.training_data().y == y[np.r_[first, 200:280]]).all()
    with pytest.raises(ValueError, match="string and number"):
        model.partial_fit(X[:1], [3])
    with pytest.raises(ValueError, match="string and number"):
        model.partial_fit(X[:1], ["m"], classes=[1, 2])
    assert (len(model.classes_), model.n_samples_fit_) == (5, len(first) + 80)


def test_a_file_does_not_grow_with_classes_times_rows():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 200
    X = rng.normal(size=(200, 10))[y] + rng.normal(0, 0.1, (2000, 10))
    assert len(pickle.dumps(LWPLSClassifier(3).fit(X, y))) < 4 * X.nbytes


def test_validation_agrees_with_scikit_learn():
    X, y, _ = blobs(0, 500)
    y = np.array(["b", "a", "<c>"])[y]
    model = AutoLWPLSClassifier().fit(X[:300], y[:300])
    truth, predicted = np.r_[y[300:-2], ["new", "new"]], model.predict(X[300:])
    found = localdr.validate(model, X[300:], truth)
    assert found.classes.tolist() == ["<c>", "a", "b", "new"]
    assert (found.confusion == metrics.confusion_matrix(truth, predicted)).all()
    assert found.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert_close(found.sensitivity, metrics.recall_score(truth, predicted, average=None), 1e-12)
    spared = [np.mean(predicted[truth != each] != each) for each in found.classes]
    assert_close(found.specificity, spared, 1e-12)
    sets = model.predict_set(X[300:])
    assert found.coverage == pytest.approx(
        (sets & (truth[:, None] == model.classes_)).any(1).mean()
    )
    assert (found.mistakes == np.flatnonzero(truth != predicted)).all()
    assert "&lt;c&gt;" in found._repr_html_()
    assert plot.validation(found).get_ylabel() == "true class"
    twice = np.repeat(np.arange(200), 2)
    assert (
        localdr.validate(model, X[300:][twice], truth[twice], twice).confusion == found.confusion
    ).all()


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_an_older_file_gets_sets_when_it_tunes_again(version):
    model = localdr.load(saved_models.FOLDER / version / "classifier.ldr")
    X, y = model.training_data()[:2]
    X = pd.DataFrame(X, columns=saved_models.COLUMNS)
    with pytest.raises(ValueError, match="fit it again"):
        model.predict_set(X)
    assert model.partial_fit(X + 0.01, y).predict_set(X).shape == (24, 3)


@BOTH
def test_missing_labels_and_misplaced_rows_are_refused(estimator):
    X, y, _ = blobs(0, 40)
    with pytest.raises(ValueError, match="missing labels"):
        estimator().fit(X, pd.Series(["a", "b"] * 19 + ["a", pd.NA], dtype="string"))
    with pytest.raises(ValueError, match="different orders"):
        estimator().fit(X, y).score(pd.DataFrame(X), pd.Series(y)[::-1])
