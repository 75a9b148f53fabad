"""Everything that a report asks of the model, asked once."""

from __future__ import annotations

import copy
import hashlib
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from localdr import _core
from localdr._arguments import Floats
from localdr._classifier import Classifier, class_labels
from localdr._diagnosis import Diagnosis
from localdr._lazy import LazyEstimator, TrainingData
from localdr._validation import ClassValidation, Validation, _output_names, validate
from localdr._warnings import DataWarning, ExtrapolationWarning
from localdr.plot._arguments import Output, require_lazy, sample_labels
from localdr.plot._effects import Effects, effects_of
from localdr.plot._panels import used_columns
from localdr.plot._regression import rmse
from localdr.plot._review import review, set_aside


class Queries(NamedTuple):
    """The rows of the X that the report was given. Each mask has an entry for each row."""

    labels: list[Any]
    diagnosis: Diagnosis
    is_repaired: NDArray[np.bool_]
    has_no_class: NDArray[np.bool_]


class Mistake(NamedTuple):
    label: Any
    true: Any
    predicted: Any


@dataclass(frozen=True)
class Findings:
    model: Any
    checksum: str
    training: TrainingData
    effects: Effects
    # A classifier has neither outputs nor a review, and a regressor no mistakes.
    outputs: list[str]
    review: _core.Review | None
    mistakes: list[Mistake]
    queries: Queries | None
    validation: Validation | ClassValidation | None

    def held_out_rmse(self, output: int) -> float:
        """NaN if no row could be held out."""
        if hasattr(self.model, "cv_rmse_"):
            return float(np.atleast_1d(self.model.cv_rmse_)[output])
        errors = self.held_out_errors(output)
        return rmse(errors) if len(errors) else np.nan

    def held_out_errors(self, output: int) -> Floats:
        assert self.review is not None
        errors = self.review.errors[:, output]
        return errors[~np.isnan(errors) & ~np.isin(self.review.rows, self._set_aside(output))]

    def sound_references(self, output: int) -> Floats:
        """The stored references of an output, without gaps and rows that were set aside."""
        values = self.training.y.reshape(len(self.training.X), -1)[:, output]
        is_aside = np.isin(self.model._model.training_data().labels, self._set_aside(output))
        sound: Floats = values[~np.isnan(values) & ~is_aside]
        return sound

    def held_out_confusion(self) -> NDArray[np.intp]:
        """The tested training rows of each class, by the class that they were taken for."""
        classes = self.model.classes_
        taken = self.model.cv_predictions_[self.model._model.training_data().labels]
        tested = ~np.ma.getmaskarray(taken)
        pairs = self.training.y[tested], np.asarray(taken)[tested]
        counts = np.zeros((len(classes), len(classes)), np.intp)
        np.add.at(counts, tuple(np.searchsorted(classes, each) for each in pairs), 1)
        return counts

    def _set_aside(self, output: int) -> list[int]:
        assert self.review is not None
        return list(set_aside(self.model, Output(self.model, output, self.review.errors)))


def gather(
    given: LazyEstimator, X: ArrayLike | None, y: ArrayLike | None, groups: ArrayLike | None
) -> Findings:
    require_lazy(given)
    if (X is None and y is not None) or (y is None and groups is not None):
        raise ValueError("y needs X, and groups needs y")
    given._fitted()
    with given._my_turn():
        model: Any = copy.copy(given)  # another thread may add rows meanwhile

    with warnings.catch_warnings():
        # The page names every row that these would warn of.
        warnings.simplefilter("ignore", ExtrapolationWarning)
        warnings.simplefilter("ignore", DataWarning)
        answers: Any = None if X is None else _with_answers(model, X)
        validation = None if X is None or y is None else validate(answers, X, y, groups)
        queries = None if X is None else _queries(answers, X)
        mistakes = []
        if isinstance(validation, ClassValidation) and queries is not None:
            true, predicted = class_labels(y), answers.predict(X)
            mistakes = [
                Mistake(queries.labels[i], true[i], predicted[i])
                for i in validation.mistakes
                if true[i] != predicted[i]  # one scan of a mistaken sample may be right
            ]

    is_classifier = isinstance(model, Classifier)
    return Findings(
        model=model,
        checksum=hashlib.sha256(model._to_bytes()).hexdigest(),
        training=model.training_data(),
        effects=effects_of(model),
        outputs=[] if is_classifier else _output_names(model, None, model._model.n_outputs),
        review=None if is_classifier else review(model),
        mistakes=mistakes,
        queries=queries,
        validation=validation,
    )


def _with_answers(model: LazyEstimator, X: ArrayLike) -> Any:
    """A copy that repeats its answers for X, since each pass over X fits every member again."""
    twin: Any = copy.copy(model)
    diagnosis = model.diagnose(X)
    twin.diagnose = lambda _: diagnosis
    if isinstance(model, Classifier):
        probabilities = model.predict_proba(X)
        twin.predict_proba = lambda _: probabilities
        twin.predict = lambda _: model.classes_[probabilities.argmax(axis=1)]
        if model._model.has_sets:
            sets = model.predict_set(X, _core.VALIDATED_COVERAGE)
            twin.predict_set = lambda *_: sets
    else:
        twin.predict = lambda _: diagnosis.prediction
    return twin


def _queries(model: LazyEstimator, X: ArrayLike) -> Queries:
    found = model.diagnose(X)
    count = len(found.in_domain)
    gaps = np.isnan(model._inputs(X)[:, used_columns(model)]).sum(axis=1)
    has_no_class: Any = np.zeros(count, bool)
    if isinstance(model, Classifier) and model._model.has_sets:
        has_no_class = ~model.predict_set(X).any(axis=1)
    return Queries(sample_labels(X, count), found, found.n_missing > gaps, has_no_class)
