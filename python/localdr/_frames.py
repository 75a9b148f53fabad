"""The labels of data frames: their columns, their rows and their types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# pandas, polars and pyarrow all name their types for dates and durations like this.
_TEMPORAL = ("date", "time", "duration", "period")
# Two numeric labels are the same within this share of the smallest step between columns.
_SHARE_OF_STEP = 0.01
# A single column has no step. This share of its label allows for single precision.
_SHARE_OF_LABEL = 1e-6


def column_labels(values: Any) -> list[Any]:
    """Empty for anything but a frame. A pyarrow table's `columns` are its data."""
    name = "column_names" if hasattr(values, "column_names") else "columns"
    return list(getattr(values, name, ()))


def column_types(values: Any) -> list[Any]:
    return list(values.schema.types if hasattr(values, "column_names") else values.dtypes)


def is_series(values: Any) -> bool:
    """Whether this is a pandas Series, which as one sample has its column labels in its index."""
    return hasattr(values, "to_frame") and hasattr(values, "index")


def is_temporal(dtype: Any) -> bool:
    return str(dtype).lower().startswith(_TEMPORAL)


def are_positions(labels: list[Any]) -> bool:
    """Whether there are no labels, or only the 0 to p − 1 that a frame gets by default."""
    return all(str(label) in (f"{place}", f"{place}.0") for place, label in enumerate(labels))


def column_numbers(labels: list[Any]) -> NDArray[np.float64] | None:
    """The labels as numbers, such as wavelengths, if they all are numbers or read as such."""
    if are_positions(labels):
        return None
    try:
        numbers = np.array([float(label) for label in labels])
    except (TypeError, ValueError):
        return None
    return numbers if np.isfinite(numbers).all() else None


def require_column_numbers(labels: list[Any], fitted: NDArray[np.float64]) -> None:
    """Refuses labels that differ from the fitted ones by more than rounding."""
    if len(labels) != len(fitted):
        raise ValueError(f"X has {len(labels)} columns, but {len(fitted)} were fitted")
    numbers = column_numbers(labels)
    if numbers is None:
        raise ValueError(
            f"X was fitted with numbers as column labels, from {fitted[0]:g} on, "
            f"but now has others, from {labels[0]!r} on"
        )
    steps = np.diff(np.unique(fitted))
    tolerance = _SHARE_OF_STEP * steps.min() if steps.size else _SHARE_OF_LABEL * abs(fitted[0])
    wrong = np.flatnonzero(np.abs(numbers - fitted) > tolerance)
    if wrong.size:
        first = wrong[0]
        raise ValueError(
            f"column {first} of X is labelled {numbers[first]:.10g}, but was fitted as "
            f"{fitted[first]:.10g}; the columns must be the same, and in the same order"
        )


def row_labels(values: Any) -> Any:
    """A pandas object's index, or None."""
    index = getattr(values, "index", None)
    return index if hasattr(index, "equals") else None


def require_aligned(X: Any, **others: Any) -> None:
    """Rows are paired by position, so the same labels in another order would pair wrong rows."""
    labels = row_labels(X)
    for name, values in others.items():
        index = row_labels(values)
        if labels is None or index is None or len(index) != len(labels) or index.equals(labels):
            continue
        if (
            index.nlevels == labels.nlevels
            and index.isin(labels).all()
            and labels.isin(index).all()
        ):
            raise ValueError(
                f"X and {name} have the same index labels in different orders; pass "
                f"{name}.loc[X.index] to pair them by label, or {name}.to_numpy() by position"
            )
