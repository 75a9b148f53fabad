"""What each column of X does to a model's predictions."""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from localdr._arguments import Floats
from localdr._classifier import Classifier
from localdr._diagnosis import Diagnosis
from localdr._lazy import LazyEstimator
from localdr.plot._arguments import output_position, require_lazy
from localdr.plot._axes import literal

# Enough training rows for a median and a band. Each costs a local fit.
_MOST_ROWS = 200


class Effects(NamedTuple):
    """The local coefficients at some rows, and the training rows' means and standard deviations."""

    coef: Floats  # of (rows, outputs, columns)
    names: list[str]  # of the outputs, or none
    are_classes: bool
    means: Floats
    deviations: Floats

    def position(self, output: int | str) -> int:
        return output_position(output, self.names, self.coef.shape[1])

    def label(self, output: int | str) -> str:
        j = self.position(output)
        if self.names:
            return "class " * self.are_classes + literal(self.names[j])
        return "y" if self.coef.shape[1] == 1 else f"output {j}"

    def importance(self, output: int | str | None) -> Floats:
        """Without an output it is that of the first, or the average over the classes."""
        by_output: Floats = np.abs(self.coef).mean(axis=0) * self.deviations
        is_average = output is None and self.are_classes
        sizes: Floats = (
            by_output.mean(axis=0) if is_average else by_output[self.position(output or 0)]
        )
        return sizes


def effects_of(model: LazyEstimator, X: ArrayLike | None = None) -> Effects:
    """At the rows of X, or else at some training rows, evenly spaced."""
    require_lazy(model)
    rows = _sound_rows(model)
    if X is None:
        usable = rows[~np.isnan(rows).all(axis=1)]
        found = _diagnose_unlabelled(model, usable[:: -(-len(usable) // _MOST_ROWS)])
    else:
        found = model.diagnose(X)
    readings = np.ma.masked_invalid(rows)
    return Effects(
        found.coef.reshape(len(found.coef), -1, rows.shape[1]),
        list(found._names),
        isinstance(model, Classifier),
        readings.mean(axis=0).filled(np.nan),
        readings.std(axis=0).filled(0),
    )


def _sound_rows(model: LazyEstimator) -> Floats:
    """The stored rows, with NaN for the readings that were set aside."""
    with model._my_turn():
        data, outliers = model._fitted().training_data(), model._fitted().outliers
    rows = np.array(data.X)
    for each in outliers:
        if each.reason.name == "inputs":
            rows[data.labels == each.row, slice(None) if each.whole_row else each.column] = np.nan
    return rows


def _diagnose_unlabelled(model: LazyEstimator, rows: Floats) -> Diagnosis:
    """The rows are the model's own, so scikit-learn need not warn that they lack column names."""
    twin = copy.copy(model)
    vars(twin).pop("feature_names_in_", None)
    return twin.diagnose(rows)
