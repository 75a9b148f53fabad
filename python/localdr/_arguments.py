"""Checks of the type and shape of arguments. The C++ library checks their values."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from localdr import _frames
from localdr._warnings import name_row

Floats = NDArray[np.float64]
T = TypeVar("T")

# Counts are capped by the data anyway; this keeps them within a C++ integer.
_LARGEST_COUNT = 2**31 - 1


def is_integer(value: object) -> bool:
    """The test of an abstract class is slow, so the usual type comes first."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def is_auto(value: object) -> bool:
    """An array would compare with "auto" element by element."""
    return isinstance(value, str) and value == "auto"


def integer(name: str, value: Any, allowed: str = "an integer") -> int:
    if not is_integer(value):
        raise ValueError(f"{name} must be {allowed}, got {value!r}")
    return max(-_LARGEST_COUNT, min(int(value), _LARGEST_COUNT))


def optional_integer(name: str, value: Any) -> int | None:
    return None if value is None else integer(name, value, "an integer or None")


def number(name: str, value: Any, allowed: str = "a number") -> float:
    if type(value) is not float and (not isinstance(value, Real) or isinstance(value, bool)):
        raise ValueError(f"{name} must be {allowed}, got {value!r}")
    return float(value)


def optional_number(name: str, value: Any) -> float | None:
    return None if value is None else number(name, value, "a number or None")


def flag(name: str, value: Any, allowed: str = "True or False") -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be {allowed}, got {value!r}")
    return bool(value)


def choice(name: str, value: Any, options: Mapping[str, T]) -> T:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}")
    return options[value]


def forward(array: Floats) -> Floats:
    """Eigen misreads the strides of a broadcast array, and refuses those of a reversed one."""
    return array.copy() if min(array.strides, default=1) <= 0 else array


def require_numbers(name: str, values: Any) -> None:
    """Refuses what NumPy would turn into wrong numbers, such as NaT, or fail on without a name."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} contains masked values; fill or drop them")
    if not (labels := _frames.column_labels(values)):
        if _frames.is_temporal(getattr(values, "dtype", getattr(values, "type", None))):
            raise ValueError(f"{name} holds dates or durations; convert them to numbers")
        return
    types = _frames.column_types(values)
    if any(map(_frames.is_temporal, set(types))):
        column = next(c for c, t in zip(labels, types, strict=True) if _frames.is_temporal(t))
        raise ValueError(
            f"column {column!r} of {name} holds dates or durations; convert them to numbers"
        )


def unmasked(values: Any) -> Any:
    """A masked cell is a missing value, as is pandas' NA among objects."""
    if hasattr(values, "infer_objects") and "object" in map(str, np.atleast_1d(values.dtypes)):
        return values.mask(values.isna(), np.nan)
    if not np.ma.is_masked(values) or values.dtype.kind not in "biuf":
        return values
    return values.astype(np.float64).filled(np.nan)


def _refuse_text(name: str, values: Any) -> None:
    """Names the first cell of text that is no number."""
    cells = np.asarray(values, dtype=object)
    index, columns = _frames.row_labels(values), _frames.column_labels(values)
    for place, cell in np.ndenumerate(cells):
        if not isinstance(cell, str):
            continue
        try:
            float(cell)
        except ValueError:
            row, *rest = place or (0,)
            label = None if index is None else next(iter(index[row : row + 1]))
            where = name_row(row, label)
            where += "".join(f", column {columns[j] if columns else j!r}" for j in rest)
            raise ValueError(
                f"{name} must hold real numbers, but has {cell!r} in {where}"
            ) from None


def table(name: str, values: Any, allows_gaps: bool) -> Floats:
    """A contiguous float64 matrix, with scikit-learn's messages for anything else."""
    if (
        _frames.is_pandas(values)
        and (array := values.to_numpy()).dtype.kind in "fiub"
        and array.ndim == 2
        and array.size
    ):
        return forward(np.ascontiguousarray(array, np.float64))
    values = unmasked(values) if allows_gaps else values
    require_numbers(name, values)
    try:
        array = check_array(
            values,
            dtype=np.float64,
            order="C",
            ensure_all_finite=False,
            ensure_min_samples=0,
            input_name=name,
        )
    except ValueError:
        _refuse_text(name, values)
        raise
    return forward(array)


def floats(name: str, values: ArrayLike) -> Floats:
    """A contiguous float64 array of any shape."""
    # scikit-learn's checks take longer than adding a row, and an array of numbers passes them.
    if type(values) is np.ndarray and values.ndim and values.dtype.kind in "fiub":
        return forward(np.ascontiguousarray(values, np.float64))
    require_numbers(name, values)
    try:
        array: Floats = check_array(
            values,
            dtype=np.float64,
            order="C",
            ensure_2d=False,
            allow_nd=True,
            ensure_all_finite=False,
            ensure_min_samples=0,
            ensure_min_features=0,
            input_name=name,
        )
    except (ValueError, TypeError) as error:
        _refuse_text(name, values)
        raise ValueError(f"{name} must hold real numbers: {error}") from error
    return forward(array)


def matrix(name: str, values: ArrayLike) -> Floats:
    array = floats(name, values)
    if array.ndim != 2:
        raise ValueError(f"{name} must be 2-D, one sample a row, got shape {array.shape}")
    return array


def point(name: str, values: ArrayLike) -> Floats:
    """One sample, given as (p,) or (1, p)."""
    array = floats(name, values)
    if array.ndim > 2 or (array.ndim == 2 and len(array) != 1):
        raise ValueError(f"{name} must be one sample, (p,) or (1, p), got shape {array.shape}")
    return array.reshape(-1)


def require_target(y: object) -> None:
    """scikit-learn's checks look for these words."""
    if y is None:
        raise ValueError("This method requires y to be passed, but the target y is None")


def targets(values: Any) -> tuple[Floats, bool]:
    """y as one column an output, and whether it was given as a 1-D array."""
    require_target(values)
    array = floats("y", values)
    if array.ndim not in (1, 2):
        raise ValueError(f"y must be 1-D or 2-D, got shape {array.shape}")
    return (array[:, None], True) if array.ndim == 1 else (array, False)


def weights(values: ArrayLike | None, name: str = "sample_weight") -> Floats:
    """One weight a row. The library reads an empty array as equal weights."""
    if values is None:
        return np.empty(0)
    array = floats(name, values)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be 1-D with one entry a row, got shape {array.shape}")
    return array
