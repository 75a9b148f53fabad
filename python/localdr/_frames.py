"""The labels of data frames: their columns, their rows and their types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from localdr import _core

# pandas, polars and pyarrow all name their types for dates and durations like this.
_TEMPORAL = ("date", "time", "duration", "period")


def _is_xarray(values: Any) -> bool:
    return hasattr(type(values), "dims") and hasattr(type(values), "ndim")


def _columns(values: Any) -> Any:
    """A pyarrow table's `columns` are its data, and a frame's columns are also its attributes."""
    if _is_xarray(values):
        return values.indexes.get(values.dims[1], ()) if values.ndim == 2 else ()
    return getattr(
        values,
        "column_names"
        if hasattr(type(values), "schema") and hasattr(type(values), "column_names")
        else "columns",
        (),
    )


def has_columns(values: Any) -> bool:
    return len(_columns(values)) > 0


def column_labels(values: Any) -> list[Any]:
    """Empty for anything but a frame."""
    columns = _columns(values)
    return list(columns.tolist() if hasattr(columns, "tolist") else columns)


def column_types(values: Any) -> list[Any]:
    if _is_xarray(values):
        return [values.dtype] * values.shape[1]
    return list(values.dtypes if hasattr(type(values), "dtypes") else values.schema.types)


def is_pandas(values: Any) -> bool:
    return hasattr(type(values), "iloc")


def is_series(values: Any) -> bool:
    """Whether this is a pandas Series, which as one sample has its column labels in its index."""
    return is_pandas(values) and values.ndim == 1


def as_row(sample: Any) -> Any:
    """One sample as a table of one row, with its labels if it has any."""
    if _is_xarray(sample):
        sample = sample.to_series()
    return sample.to_frame().T if is_series(sample) else np.ma.atleast_2d(sample)


def is_temporal(dtype: Any) -> bool:
    return str(dtype).lower().startswith(_TEMPORAL)


def are_positions(labels: Sequence[Any]) -> bool:
    """Whether there are no labels, or only the 0 to p − 1 that a frame gets by default."""
    return all(str(label) in (f"{place}", f"{place}.0") for place, label in enumerate(labels))


def column_numbers(labels: Sequence[Any]) -> NDArray[np.float64] | None:
    """The labels as numbers, such as wavelengths, if they all are numbers or read as such."""
    if are_positions(labels):
        return None
    try:
        numbers = np.array([float(label) for label in labels])
    except (TypeError, ValueError):
        return None
    return numbers if np.isfinite(numbers).all() else None


def label_text(label: Any) -> str:
    """The levels of a MultiIndex are joined."""
    return " / ".join(map(str, label)) if isinstance(label, tuple) else str(label)


class FittedColumns:
    """The labels that a table had at `fit`. The library compares later ones with them."""

    def __init__(self, labels: Sequence[Any] = ()) -> None:
        self.labels = list(labels)
        self.texts = [label_text(label) for label in labels]
        # The last columns that were compared, and the result. A loop sends the same ones each time.
        self._last: tuple[Any, NDArray[np.intp] | None] = ([], None)

    def __reduce__(self) -> tuple[Any, ...]:
        return FittedColumns, (self.labels,)

    def aligned(self, name: str, frame: Any, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """A frame's `values` with their columns in the fitted order."""
        columns, (last, places) = _columns(frame), self._last
        if not self.texts or len(columns) == 0:
            return values
        is_index = hasattr(columns, "equals")
        if not (
            columns.equals(last) if is_index else isinstance(last, list) and list(columns) == last
        ):
            texts = [label_text(label) for label in column_labels(frame)]
            places = _core.match_columns(self.texts, texts, name)
            places = None if (places == np.arange(len(places))).all() else places
            self._last = (columns if is_index else list(columns)), places
        return values if places is None else values.take(places, axis=1)


def row_labels(values: Any) -> Any:
    """The index of a pandas or xarray object, or None."""
    if _is_xarray(values):
        return values.indexes.get(values.dims[0]) if values.ndim else None
    return values.index if is_pandas(values) else None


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
