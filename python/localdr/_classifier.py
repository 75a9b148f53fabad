"""What the classifiers share, and local PLS discriminant analysis."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import column_or_1d

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._batch import Call, predict_rows
from localdr._diagnosis import Diagnosis
from localdr._lazy import LazyEstimator
from localdr._local_estimator import FactorEstimator, LocalEstimator
from localdr._rows import group_numbers

# In bytes. A saved type that is wider comes from a damaged file.
_WIDEST_NUMBER = 16

Self = TypeVar("Self", bound="Classifier")


def class_labels(y: Any) -> NDArray[Any]:
    check.require_target(y)
    if np.ma.is_masked(y) or (_frames.is_pandas(y) and y.isna().to_numpy().any()):
        raise ValueError("y has missing labels, such as NaN or masked values; fill or drop them")
    is_objects = (
        isinstance(y, list | tuple) and len(set(map(type, y))) > 1 and np.asarray(y).dtype == object
    )
    labels: NDArray[Any] = np.array(y, object) if is_objects else column_or_1d(y, warn=True)
    if labels.dtype == object:
        kinds = {type(label).__name__ for label in labels}
        if len(kinds) > 1:
            raise ValueError(f"y has missing labels, or mixes types: {', '.join(sorted(kinds))}")
        labels = labels if kinds == {"str"} else np.array(labels.tolist())
    check_classification_targets(labels)
    return labels


def numbered(labels: NDArray[Any], known: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each label's place among the `known` classes, and those with any new ones after them."""
    if len(labels) > 0:
        unique_labels(known, labels)  # refuses a mix of text and numbers
    classes = np.concatenate([known, np.setdiff1d(labels, known)])
    order = np.argsort(classes)
    return order[np.searchsorted(classes, labels, sorter=order)], classes


class Classifier(ClassifierMixin, LazyEstimator):  # type: ignore[misc]
    """The base of `LWPLSClassifier` and `AutoLWPLSClassifier`."""

    # The labels in the library's order, which is that of their arrival.
    _numbered: NDArray[Any]
    classes_: NDArray[Any]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "classes_" in state and "_numbered" not in state:  # from a release before 0.3
            self._numbered = self.classes_

    def fit(
        self: Self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Store and screen the rows, and tune. The arguments are as for `LWPLS`."""
        self._fit(X, y, sample_weight, groups)
        return self

    def partial_fit(
        self: Self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Add rows, of known classes or new ones. If unfitted, this is `fit`.

        It tunes again when the rows, or those of any class, have doubled. ``classes`` need not be
        given. They join ``classes_`` at once, and have no probability until they have rows.
        """
        awaited = None if classes is None else class_labels(classes)
        if awaited is not None:
            numbered(class_labels(y), awaited)  # refuses labels of another type, before any change
        with self._my_turn():
            if self.__sklearn_is_fitted__():
                self._add_rows(X, y, sample_weight, groups)
            else:
                self._fit(X, y, sample_weight, groups)
            if awaited is not None:
                self.classes_ = np.union1d(self.classes_, awaited)
        return self

    def _first_references(self, y: Any) -> NDArray[np.intp]:
        self.classes_, numbers = np.unique(class_labels(y), return_inverse=True)
        self._numbered = self.classes_
        return numbers

    def _references(self, y: Any) -> NDArray[Any]:
        numbers, known = numbered(class_labels(y), self._numbered)
        self.classes_ = np.union1d(self.classes_, known)
        self._numbered = known
        return numbers

    def _given_references(self, values: Floats) -> NDArray[Any]:
        return self._numbered[values[:, 0].astype(np.intp)]

    def _by_class(self, X: ArrayLike, call: Call, label: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """The result of `call` with a column for each of the classes, and those classes."""
        found = predict_rows(self, X, call, label, stacklevel=4)
        known, classes = self._numbered[: found.shape[1]], self.classes_
        if known is classes or np.array_equal(known, classes):
            return found, classes
        result = np.zeros((len(found), len(classes)), found.dtype)
        result[:, np.searchsorted(classes, known)] = found
        return result, classes

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return one column for each of ``classes_``. Each row lies in [0, 1] and sums to 1.

        Issues one `ExtrapolationWarning` if more rows resemble no class than chance explains, or if
        one is far from all classes. `predict_set` marks every such row.
        """
        return self._by_class(X, self._fitted().predict_proba, "predict")[0]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable label for each row of X. It warns as `predict_proba` does."""
        probabilities, classes = self._by_class(X, self._fitted().predict_proba, "predict")
        labels: NDArray[Any] = classes[probabilities.argmax(axis=1)]
        return labels

    def predict_set(self, X: ArrayLike, coverage: float = 0.9) -> NDArray[np.bool_]:
        """Return the classes that each row may belong to, as booleans with a column for each.

        The sets of held-out rows held their true class with the share ``coverage``, in each class.
        A set is empty only for a row that resembles no class, which gets no warning here.
        """
        model, share = self._fitted(), check.number("coverage", coverage)
        sets, _ = self._by_class(
            X, lambda rows, *rest: model.predict_set(rows, share, *rest), "predict_set"
        )
        return sets

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of the rows that `predict` gets right."""
        _frames.require_aligned(X, y=y, sample_weight=sample_weight)
        return float(super().score(X, y, sample_weight))

    def diagnose(self, X: ArrayLike) -> Diagnosis:
        """Return the `Diagnosis` of a local regression on the classes' indicators.

        Its outputs are the classes that have rows, in sorted order. With two classes,
        `LWPLSClassifier` has only the indicator of the one that it met second.
        """
        found = self._query("diagnose", X)
        classes = self._numbered[: self._model.n_classes][-found.prediction.shape[1] :]
        order = np.argsort(classes)
        return Diagnosis._from_core(found, False, [str(each) for each in classes[order]], order)

    @property
    def cv_accuracy_(self) -> float:
        """The share of the held-out rows that were classified rightly."""
        return float(self._fitted().cv_accuracy)

    @property
    def cv_predictions_(self) -> NDArray[Any]:
        """Each row's label, as predicted without it. It is masked for a row that was not tested."""
        numbers = self._fitted().cv_predictions
        labels: NDArray[Any] = self._numbered[numbers]
        return labels if numbers.min() >= 0 else np.ma.array(labels, mask=numbers < 0)

    def _saved_labels(self) -> list[str]:
        return [str(label) for label in self._numbered[: self._model.n_classes]]

    def _saved_state(self) -> dict[str, Any]:
        known = self._numbered[: self._model.n_classes]
        classes = np.concatenate([known, np.setdiff1d(self.classes_, known)])
        dtype = classes.dtype
        values = (classes.astype(np.int64) if dtype.kind in "mM" else classes).tolist()
        # Text takes its width from the labels, so that a file cannot ask for a huge one.
        return super()._saved_state() | {
            "classes": values[: len(known)],
            "awaited": values[len(known) :],
            "dtype": "U" if dtype.kind == "U" else dtype.str,
        }

    def _restore(self, state: dict[str, Any], labels: list[str]) -> None:
        super()._restore(state, labels)
        count = self._model.n_classes
        # A C++ program may have added classes since Python described them.
        if len(labels) == count > len(state.get("classes", labels)):
            state = {}
        values = list(state.get("classes", labels or range(count)))
        dtype = np.dtype(state["dtype"]) if "dtype" in state else None
        if len(values) != count or (dtype is not None and dtype.itemsize > _WIDEST_NUMBER):
            raise ValueError("its labels do not match its classes")
        classes = np.array(values + list(state.get("awaited", [])), dtype)
        self._numbered, self.classes_ = classes[:count], np.sort(classes)


class LWPLSClassifier(Classifier, LocalEstimator):
    """Local PLS discriminant analysis. The parameters are those of `LWPLS`.

    Around each query it finds PLS components for the classes' indicators, and weighs the classes
    by a linear discriminant in them. How sharply is set on held-out rows, so that the probabilities
    mean what they say. A neighbourhood that holds one class gives that class. Screening looks at X
    alone.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. There may be up to 1,000.
    cv_accuracy_, cv_predictions_
        As for `AutoLWPLSClassifier`, from up to 800 rows.
    n_components_, blocks_, outliers_, groups_, n_features_in_, feature_names_in_
        As for `LWPLS`.

    Examples
    --------
    >>> from localdr import LWPLSClassifier
    >>> model = LWPLSClassifier().fit([[0], [1], [4], [5]], ["lean", "lean", "fat", "fat"])
    >>> model.predict([[0.5], [4.2]]).tolist()
    ['lean', 'fat']
    """

    _method = "pls"

    def _fit_model(self, X: Floats, y: Any, weights: Floats, groups: Any, run: Any) -> Any:
        model = _core.LocalClassifier(self._labelled_options())
        return model.fit(X, self._first_references(y), weights, run, group_numbers(groups))

    def _regression(self) -> Any:
        return self._fitted().regressor


# A C++ `LocalClassifier` may use any method, and `localdr.load` returns one of these for it.


class LWPCRClassifier(LWPLSClassifier):
    """`LWPLSClassifier` on principal components."""

    _method = "pcr"


class LWPCAClassifier(LWPLSClassifier):
    """`LWPLSClassifier` on joint principal components."""

    _method = "pca"


class LWFAClassifier(FactorEstimator, LWPLSClassifier):
    """`LWPLSClassifier` on factors."""

    _method = "fa"
