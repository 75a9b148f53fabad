"""What every estimator that stores its rows says about them: groups, and what it set aside."""

from __future__ import annotations

import hashlib
import warnings
from bisect import bisect_right
from collections.abc import Mapping
from numbers import Real
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from localdr import _frames
from localdr._base import Estimator
from localdr._warnings import DataWarning, describe_value, list_some


class Outlier(NamedTuple):
    """A training value that was set aside. ``pandas.DataFrame(model.outliers_)`` is their table.

    ``row`` counts all rows ever given, and ``label`` is a frame's index there, or None. ``reason``
    is "reference" or "inputs". ``column`` is the output or the input: its label if it has one, and
    else its position. A row that is wrong as a whole has one entry, for the input furthest off.
    """

    row: int
    label: Any
    reason: str
    column: Any
    value: float
    expected: float


def _group_number(label: Any) -> int:
    """The same label must give the same number in every call, and after loading."""
    if isinstance(label, Real) and 0 <= float(label) < 2**62 and label == int(float(label)):
        return int(float(label))
    return -1 - int.from_bytes(hashlib.blake2b(repr(label).encode(), digest_size=7).digest(), "big")


def group_numbers(groups: Any) -> NDArray[np.intp]:
    """The library reads an empty array as no groups."""
    if groups is None:
        return np.empty(0, np.intp)
    labels = np.asarray(groups)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.size == 0:
        raise ValueError(f"groups must be 1-D with one entry a row, got shape {labels.shape}")
    distinct = set(labels.tolist())
    # NaN differs from itself, and pandas' NA answers with neither True nor False.
    if np.ma.is_masked(groups) or any(
        each is None or (each == each) is not True for each in distinct
    ):
        raise ValueError("groups has missing values; give each such row a group of its own")
    numbers = {label: _group_number(label) for label in distinct}
    return np.array([numbers[label] for label in labels.tolist()], np.intp)


class ScreeningEstimator(Estimator):
    """An estimator that fills gaps, finds replicates and sets gross errors aside."""

    _allows_gaps = True
    # The first row and the index of each frame that has stored rows, to name later outliers.
    _indexes: tuple[tuple[int, Any], ...] = ()
    _outlier_labels: Mapping[int, Any] = MappingProxyType({})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _regression(self) -> Any:
        """The C++ regressor that stores the rows."""
        return self._fitted()

    @property
    def outliers_(self) -> list[Outlier]:
        """The stored values that were set aside, by row."""
        names = {"inputs": self._input_labels(), "reference": self._output_names}
        return [
            Outlier(
                each.row,
                self._outlier_labels.get(each.row),
                each.reason.name,
                columns[each.column] if (columns := names[each.reason.name]) else each.column,
                each.value,
                each.expected,
            )
            for each in self._regression().outliers
        ]

    @property
    def wavelengths_(self) -> NDArray[np.float64] | None:
        """The fitted column labels as numbers, or None if they are not numbers."""
        self._fitted()
        return None if self._column_numbers is None else self._column_numbers.copy()

    def _wavelengths(self) -> NDArray[np.float64]:
        """The library reads an empty array as none."""
        return np.empty(0) if self._column_numbers is None else self._column_numbers

    @property
    def groups_(self) -> NDArray[np.intp]:
        """A group number for each row ever given: given or found, and -1 if it is not stored."""
        return np.asarray(self._regression().groups)

    def _note_rows(self, X: Any, count: int, *, reset: bool = False) -> None:
        """Keeps the labels of the `count` rows just learnt, and warns about any new outliers."""
        if reset:
            self._indexes, self._outlier_labels = (), {}
        model = self._regression()
        if (index := _frames.row_labels(X)) is not None:
            self._indexes += ((model.n_samples_seen - count, index),)
        while self._indexes and self._indexes[0][0] + len(self._indexes[0][1]) <= model.oldest_row:
            self._indexes = self._indexes[1:]

        known = self._outlier_labels
        rows = {each.row for each in model.outliers}
        self._outlier_labels = {
            row: known[row] if row in known else self._label(row) for row in rows
        }
        if rows - known.keys():
            both = zip(self.outliers_, model.outliers, strict=True)
            new = [(each, core.whole_row) for each, core in both if each.row not in known]
            warnings.warn(_describe(new), DataWarning, stacklevel=3)

    def _label(self, row: int) -> Any:
        place = bisect_right(self._indexes, row, key=lambda entry: entry[0])
        if place == 0:
            return None
        first, index = self._indexes[place - 1]
        return next(iter(index[row - first : row - first + 1].tolist()), None)

    def _saved_state(self) -> dict[str, Any]:
        """Labels that JSON cannot hold, such as dates, are saved as text."""
        plain = (str, int, float, type(None))
        labels = sorted(self._outlier_labels.items())
        return {"outliers": [[row, v if isinstance(v, plain) else str(v)] for row, v in labels]}

    def _restore(self, state: dict[str, Any], labels: list[str]) -> None:
        saved = dict(state.get("outliers", []))
        if (wavelengths := self._model.options.wavelengths).size:
            self._column_numbers = wavelengths.copy()
        self._indexes = ()
        self._outlier_labels = {
            each.row: saved.get(each.row) for each in self._regression().outliers
        }


def _describe(outliers: list[tuple[Outlier, bool]]) -> str:
    def describe(entry: tuple[Outlier, bool]) -> str:
        (row, label, reason, column, value, expected), whole_row = entry
        text = describe_value(
            row, label, column, "X" if reason == "inputs" else "y", value, expected
        )
        return f"{text}, and is wrong as a whole" if whole_row else text

    count = (
        "1 value as a gross error"
        if len(outliers) == 1
        else f"{len(outliers)} values as gross errors"
    )
    return (
        f"Set aside {count}: {list_some(outliers, describe)}. "
        "See outliers_, or pass outliers='keep'."
    )
