"""What every estimator shares: checked input, fits that fail cleanly, and saving."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike, fspath
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from localdr import _core, _frames
from localdr._arguments import Floats, forward, table, targets, unmasked


class Estimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose whole fitted state is one C++ model, `_model`.

    Fitted attributes are properties that read `_model`, so that a loaded file is complete.
    """

    _model: Any
    # Whether y was one-dimensional, so that predictions are too.
    _flat_y: bool = True
    _output_names: Sequence[str] = ()
    _columns = _frames.FittedColumns()
    _allows_gaps: ClassVar[bool] = False

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Gives a pickle from an earlier release what it lacks, as `localdr.load` would."""
        super().__setstate__(state)
        # A user's subclass may have any constructor.
        kind: type[Estimator] = next(
            each for each in type(self).__mro__ if each.__module__.startswith("localdr.")
        )
        parameters, model = vars(kind()), state.get("_model")
        if model is not None and not parameters.keys() <= state.keys():
            parameters = vars(kind(**kind._parameters_of(model)))
        self.__dict__ = parameters | vars(self)
        labels = state.get("feature_names_in_", state.get("_column_numbers"))
        if labels is not None and "_columns" not in state:
            self._columns = _frames.FittedColumns(labels.tolist())

    def _fitted(self) -> Any:
        """The C++ model. NotFittedError is an AttributeError, so `hasattr` works on properties."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        return self._model

    @contextmanager
    def _unchanged_on_error(self) -> Iterator[None]:
        """scikit-learn records the columns of X before a fit has succeeded."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _inputs(self, X: ArrayLike, *, reset: bool = False) -> Floats:
        """X as a contiguous float64 matrix with the fitted columns. The library finds NaN."""
        if not reset:
            self._fitted()
            if self._is_ready(X):
                return forward(X)  # type: ignore[arg-type]
        values = table("X", X, self._allows_gaps)
        if reset:
            validate_data(self, values, skip_check_array=True)
            self._name_columns(_frames.column_labels(X))
        elif self._columns.texts and _frames.has_columns(X):
            values = self._columns.aligned("X", X, values)
        else:  # this warns if only one of the two has names
            validate_data(
                self, X if _frames.is_pandas(X) else values, reset=False, skip_check_array=True
            )
        return values

    def _name_columns(self, labels: list[Any]) -> None:
        self._columns = _frames.FittedColumns(labels)
        if labels and all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = np.array(labels, dtype=object)

    def _samples(self, X: ArrayLike) -> Floats:
        """Like `_inputs`, but one sample may be 1-D, such as a row taken from a frame."""
        return self._inputs(_frames.as_row(X) if np.ndim(X) == 1 else X)

    @property
    def _input_labels(self) -> list[Any]:
        """The fitted column labels, or none if they were only positions."""
        return [] if _frames.are_positions(self._columns.labels) else self._columns.labels

    def _is_ready(self, X: ArrayLike) -> bool:
        """scikit-learn's checks take longer than a prediction, and such an array passes them."""
        return (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.shape[1:] == (self.n_features_in_,)
            and X.flags.c_contiguous
            and not hasattr(self, "feature_names_in_")
        )

    def _targets(self, y: Any, *, reset: bool = False) -> Floats:
        """y with one column an output, in the fitted order."""
        values, flat = targets(unmasked(y) if self._allows_gaps else y)
        if reset:
            labels = _frames.column_labels(y)
            name = getattr(y, "name", None) if flat else None
            labels = labels if name in (None, "") else [name]
            self._flat_y, self._output_names = flat, [_frames.label_text(each) for each in labels]
        elif not flat and not self._flat_y:
            values = _frames.FittedColumns(self._output_names).aligned("y", y, values)
        return values

    def _outputs(self, values: Floats) -> Floats:
        """Drops the last axis, which runs over the outputs, if y was one-dimensional."""
        return values[..., 0] if self._flat_y else values

    def _per_output(self, values: Floats) -> float | Floats:
        """One value an output, as a number if y was one-dimensional."""
        return float(values[0]) if self._flat_y else values

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to a file that `localdr.load` and the C++ library open.

        An existing file is replaced atomically: if saving fails, it stays whole.
        """
        _core.write_model_file(fspath(path), self._to_bytes())

    def _to_bytes(self) -> bytes:
        model, labels = self._fitted(), self._columns.labels
        state = {"flat_y": self._flat_y, **self._saved_state()}
        if not hasattr(self, "feature_names_in_"):
            is_plain = all(isinstance(label, int | float | str) for label in labels)
            state["columns"] = labels if is_plain else None
        metadata = _core.Metadata(
            self._columns.texts, self._saved_labels(), json.dumps(state), self._output_names
        )
        data: bytes = model.to_bytes(metadata)
        return data

    def _saved_labels(self) -> list[str]:
        return []

    def _saved_state(self) -> dict[str, Any]:
        """What the C++ model does not hold, as JSON values."""
        return {}

    def _restore(self, state: dict[str, Any], labels: list[str]) -> None:
        """The reverse of the two above. Both are empty if a C++ program wrote the file."""

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        """The constructor arguments that `model` was fitted with."""
        raise NotImplementedError


class Regressor(MultiOutputMixin, RegressorMixin, Estimator):  # type: ignore[misc]
    """An estimator that predicts one output or several."""

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² of the predictions, averaged equally over the outputs."""
        _frames.require_aligned(X, y=y, sample_weight=sample_weight)
        return float(super().score(X, self._targets(y), sample_weight))


class GrowingEstimator(Estimator):
    """An estimator whose `partial_fit` changes its C++ model in place."""

    def __copy__(self) -> Any:
        """A copy cannot share a model that changes."""
        return copy.deepcopy(self)

    def _require_fitted_options(self, options: Any) -> None:
        if options != self._model.options:
            raise ValueError("parameters have changed since fit; call fit, or change them back")


class ColumnRecord(Estimator):
    """Lets a function or a `LocalModel` check later input by column name, as an estimator does."""

    _model = None
