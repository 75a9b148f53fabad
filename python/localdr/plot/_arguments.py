"""What a plot is given: the model, one of its outputs, and the labels of the rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from localdr import _arguments as check
from localdr import _frames
from localdr._arguments import Floats
from localdr._base import Estimator
from localdr._lazy import LazyEstimator
from localdr._local_estimator import QueryRegressor
from localdr.plot._axes import literal


def require_regressor(model: object) -> None:
    _require(model, QueryRegressor, "a local regressor")


def require_lazy(model: object) -> None:
    _require(model, LazyEstimator, "a local regressor or classifier")


def _require(model: object, kind: type, described: str) -> None:
    if not isinstance(model, kind):
        raise TypeError(
            f"model must be {described}, got {type(model).__name__}; "
            "for a Pipeline, pass pipeline[-1] and pipeline[:-1].transform(X)"
        )


def sample_labels(X: ArrayLike, count: int) -> list[Any]:
    """The index of a frame, or else the rows' positions."""
    index = _frames.row_labels(X)
    return list(range(count) if index is None else index)


def output_position(output: int | str, names: Sequence[str], count: int) -> int:
    if isinstance(output, str) and output in names:
        return names.index(output)
    if check.is_integer(output) and 0 <= int(output) < count:
        return int(output)
    named = f" or one of {list(names)}" if names else ""
    raise ValueError(f"output must be from 0 to {count - 1}{named}, got {output!r}")


class Output:
    """One of a model's outputs, chosen by position or by its name in the fitted or given frame."""

    def __init__(
        self, model: Estimator, output: int | str, predictions: Floats, y: ArrayLike | None = None
    ) -> None:
        self._shape = predictions.reshape(len(predictions), -1).shape
        count = self._shape[1]
        names = _frames.column_labels(y) or [getattr(y, "name", None)]
        self._model = model
        if _frames.has_columns(y):
            model._targets(y)  # refuses other columns than the fitted ones
        # A frame's columns are put in the fitted order, and a series may have no name.
        if len(names) != count or names in ([None], [""]) or (count > 1 and model._output_names):
            names = list(model._output_names)
        self.index = output_position(output, names, count)
        unnamed = "y" if count == 1 else f"output {self.index}"
        self.label = literal(names[self.index]) if names else unnamed

    def column(self, name: str, values: ArrayLike) -> Floats:
        """This output's column of `values`, which must have the shape of the predictions."""
        array = check.floats(name, values)
        table = array[:, None] if array.ndim == 1 else self._model._targets(values)
        if table.shape != self._shape:
            raise ValueError(
                f"{name} must have {self._shape[0]} rows, as X has, and {self._shape[1]} "
                f"column(s), as the model has outputs; got shape {array.shape}"
            )
        return table[:, self.index]

    def measured(self, y: ArrayLike) -> Floats:
        """NaN where the output was not measured."""
        values = self.column("y", check.unmasked(y))
        if np.isinf(values).any() or np.isnan(values).all():
            raise ValueError("y contains infinity, or only NaN")
        return values
