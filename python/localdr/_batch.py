"""Running a fitted model over any number of query rows."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import Estimator
from localdr._execution import execution
from localdr._warnings import DataWarning, ExtrapolationWarning, describe_value, list_some

# Input that needs converting to float64 is converted this many values at a time.
_VALUES_AT_ONCE = 2**22

Call = Callable[[Floats, _core.Execution, _core.Report], Floats]


def _slices(estimator: Estimator, X: Any) -> Iterator[tuple[int, Any]]:
    step = max(_VALUES_AT_ONCE // estimator.n_features_in_, 1)
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) != 2 or shape[0] <= step or estimator._is_ready(X):
        yield 0, X
        return
    rows = getattr(X, "iloc", X)
    for start in range(0, shape[0], step):
        yield start, rows[start : start + step]


def _describe_repairs(
    estimator: Estimator, X: ArrayLike, repairs: list[tuple[int, _core.Outlier]]
) -> str:
    index, columns = _frames.row_labels(X), estimator._input_labels()

    def describe(repair: tuple[int, _core.Outlier]) -> str:
        row, each = repair
        label = None if index is None else index[row : row + 1].tolist()[0]
        column = columns[each.column] if columns else each.column
        return describe_value(row, label, column, "X", each.value, each.expected)

    count = "1 wrong reading" if len(repairs) == 1 else f"{len(repairs)} wrong readings"
    return (
        f"Repaired {count} from the rest of the row: {list_some(repairs, describe)}. "
        "diagnose(X).n_missing counts them; a model with outliers='keep' leaves them."
    )


def predict_rows(estimator: Estimator, X: ArrayLike, call: Call, label: str) -> Floats:
    """Apply `call` to X, and warn about repairs and about predictions that are guesses."""
    total = next(iter(getattr(X, "shape", ())), None)
    far_rows = held_back_rows = uncertain_rows = 0
    repairs: list[tuple[int, _core.Outlier]] = []
    with execution(estimator.n_jobs, estimator.verbose, label, total) as run:
        for start, rows in _slices(estimator, X):
            report = _core.Report()
            try:
                part = call(estimator._inputs(rows), run, report)
            except ValueError as error:
                if start == 0:
                    raise
                raise ValueError(f"{error}, counting rows from row {start}") from None
            far_rows += report.far_rows
            held_back_rows += report.held_back_rows
            uncertain_rows += report.uncertain_rows
            repairs += [(start + each.row, each) for each in report.repairs]
            if start == 0:
                result = part if rows is X else np.empty((np.shape(X)[0], part.shape[1]))
            if rows is not X:
                result[start : start + len(part)] = part
    if repairs:
        warnings.warn(_describe_repairs(estimator, X, repairs), DataWarning, stacklevel=3)
    causes = {
        "are far outside the training data": far_rows,
        "go further than the training data bears out and were held back": held_back_rows,
        "lack an input that matters and that the others do not predict": uncertain_rows,
    }
    if found := [
        f"{count} of {len(result)} rows {cause}" for cause, count in causes.items() if count
    ]:
        warnings.warn(
            f"{', and '.join(found)}, so their predictions are guesses. "
            "diagnose(X).in_domain marks unusual rows.",
            ExtrapolationWarning,
            stacklevel=3,
        )
    return result
