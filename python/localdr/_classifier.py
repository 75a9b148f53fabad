"""Local PLS discriminant analysis."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._batch import predict_rows
from localdr._diagnosis import Diagnosis
from localdr._execution import execution
from localdr._local_estimator import FactorEstimator, LocalEstimator
from localdr._screening import group_numbers

# In bytes. A saved type that is wider comes from a damaged file.
_WIDEST_NUMBER = 16


def _labels(y: Any) -> NDArray[Any]:
    if y is None:
        raise ValueError("This method requires y to be passed, but the target y is None")
    if np.ma.is_masked(y):
        raise ValueError("y contains masked values; fill or drop them")
    labels: NDArray[Any] = column_or_1d(y, warn=True)
    if labels.dtype == object:
        kinds = {type(label).__name__ for label in labels}
        if len(kinds) > 1:
            raise ValueError(f"y has missing labels, or mixes types: {', '.join(sorted(kinds))}")
        labels = labels if kinds == {"str"} else np.array(labels.tolist())
    check_classification_targets(labels)
    return labels


class LWPLSClassifier(ClassifierMixin, LocalEstimator):  # type: ignore[misc]
    """Local PLS discriminant analysis. The parameters are those of `LWPLS`.

    Around each query it finds PLS components for the classes' indicators, and weighs the classes
    by a linear discriminant in them. How sharply is set on held-out rows, so that the probabilities
    mean what they say. A neighbourhood that holds one class gives that class. Screening looks at X
    alone.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted. There may be up to 1,000.
    n_components_, outliers_, groups_, n_features_in_, feature_names_in_
        As for `LWPLS`.

    Examples
    --------
    >>> from localdr import LWPLSClassifier
    >>> model = LWPLSClassifier().fit([[0], [1], [4], [5]], ["lean", "lean", "fat", "fat"])
    >>> model.predict([[0.5], [4.2]]).tolist()
    ['lean', 'fat']
    """

    _method = "pls"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> LWPLSClassifier:
        """Store a copy of the rows. The arguments are as for `LWPLS`."""
        _frames.require_aligned(X, y=y, sample_weight=sample_weight, groups=groups)
        with self._unchanged_on_error(), execution(self.n_jobs, self.verbose, "fit") as run:
            inputs = self._inputs(X, reset=True)
            model = _core.LocalClassifier(self._options())
            self.classes_, numbers = np.unique(_labels(y), return_inverse=True)
            self._model = model.fit(
                inputs, numbers, check.weights(sample_weight), run, group_numbers(groups)
            )
        self._note_rows(X, len(inputs), reset=True)
        return self

    def _regression(self) -> Any:
        return self._fitted().regressor

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return one column for each of ``classes_``. Each row lies in [0, 1] and sums to 1."""
        return predict_rows(self, X, self._fitted().predict_proba, "predict")

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable label for each row of X."""
        probabilities = predict_rows(self, X, self._fitted().predict_proba, "predict")
        labels: NDArray[Any] = self.classes_[probabilities.argmax(axis=1)]
        return labels

    def diagnose(self, X: ArrayLike) -> Diagnosis:
        """Return the `Diagnosis` of the indicators' regression: for two classes, the second's."""
        queries = self._inputs(X)
        with execution(self.n_jobs, self.verbose, "diagnose") as run:
            return Diagnosis._from_core(self._model.regressor.diagnose(queries, run), flat_y=False)

    def _saved_labels(self) -> list[str]:
        return [str(label) for label in self.classes_]

    def _saved_state(self) -> dict[str, Any]:
        dtype = self.classes_.dtype
        values = self.classes_.astype(np.int64) if dtype.kind in "mM" else self.classes_
        # Text takes its width from the labels, so that a file cannot ask for a huge one.
        return super()._saved_state() | {
            "classes": values.tolist(),
            "dtype": "U" if dtype.kind == "U" else dtype.str,
        }

    def _restore(self, state: dict[str, Any], labels: list[str]) -> None:
        super()._restore(state, labels)
        values = state.get("classes", labels or range(self._model.n_classes))
        dtype = np.dtype(state["dtype"]) if "dtype" in state else None
        too_wide = dtype is not None and dtype.itemsize > _WIDEST_NUMBER
        if len(values) != self._model.n_classes or too_wide:
            raise ValueError("its labels do not match its classes")
        self.classes_ = np.array(values, dtype)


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
