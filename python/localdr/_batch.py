"""Running a fitted model over any number of query rows."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import Estimator
from localdr._execution import execution
from localdr._warnings import DataWarning, ExtrapolationWarning, describe_value, list_some

# Input that needs converting to float64 is converted this many values at a time.
_VALUES_AT_ONCE = 2**22

# By the name of the count in a report.
_CAUSES = {
    "unfamiliar_rows": "resemble none of the classes",
    "far_rows": "are far outside the training data",
    "held_back_rows": "go further than the training data bears out and were held back",
    "uncertain_rows": "lack an input that matters and that the others do not predict",
}

Call = Callable[[Floats, _core.Execution, _core.Report], NDArray[Any]]


def _slices(estimator: Estimator, X: Any) -> dict[int, Any]:
    """By their first rows."""
    step = max(_VALUES_AT_ONCE // estimator.n_features_in_, 1)
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) != 2 or shape[0] <= step or estimator._is_ready(X):
        return {0: X}
    rows = getattr(X, "iloc", X)
    return {start: rows[start : start + step] for start in range(0, shape[0], step)}


def _describe_repairs(
    estimator: Estimator, X: ArrayLike, repairs: list[tuple[int, _core.Outlier]]
) -> str:
    index, columns = _frames.row_labels(X), estimator._input_labels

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


def predict_rows(
    estimator: Estimator, X: ArrayLike, call: Call, label: str, stacklevel: int = 3
) -> NDArray[Any]:
    """Apply `call` to X, and warn about repairs and about predictions that are guesses."""
    slices = _slices(estimator, X)
    sizes = [size for rows in slices.values() for size in getattr(rows, "shape", ())[:1]]
    parts, repairs = [], []
    counts: dict[str, int] = {}
    with execution(estimator.n_jobs, estimator.verbose, label, sizes) as run:
        for start, rows in slices.items():
            report = _core.Report()
            try:
                parts.append(call(estimator._inputs(rows), run, report))
            except ValueError as error:
                if start == 0:
                    raise
                raise ValueError(f"{error}, counting rows from row {start}") from None
            if report:
                repairs += [(start + each.row, each) for each in report.repairs]
                counts = {name: counts.get(name, 0) + getattr(report, name) for name in _CAUSES}
    result = np.concatenate(parts) if len(parts) > 1 else parts[0]
    if repairs:
        warnings.warn(_describe_repairs(estimator, X, repairs), DataWarning, stacklevel=stacklevel)
    if any(counts.values()):
        found = [f"{n} of {len(result)} rows {_CAUSES[name]}" for name, n in counts.items() if n]
        warnings.warn(
            f"{', and '.join(found)}, so their predictions are guesses. "
            "diagnose(X).in_domain marks unusual rows.",
            ExtrapolationWarning,
            stacklevel=stacklevel,
        )
    return result
