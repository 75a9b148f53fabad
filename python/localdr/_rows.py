"""The user's names for a model's rows and groups, which the library knows by number."""

from __future__ import annotations

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from localdr import _core, _frames


def _group_number(label: Any) -> int:
    """The same label must give the same number in every call, and after loading."""
    if isinstance(label, Real) and 0 <= float(label) < 2**62 and label == int(float(label)):
        return int(float(label))
    return -1 - int.from_bytes(hashlib.blake2b(repr(label).encode(), digest_size=7).digest(), "big")


def group_labels(groups: Any) -> list[Any]:
    """One plain Python value a row, or none if there are no groups."""
    if groups is None:
        return []
    labels = np.asarray(groups)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.size == 0:
        raise ValueError(f"groups must be 1-D with one entry a row, got shape {labels.shape}")
    if labels.dtype.kind in "mM":  # in any unit, and as dates rather than counts of nanoseconds
        labels = labels.astype(f"{labels.dtype.char}8[us]")
    values: list[Any] = labels.tolist()
    # NaN differs from itself, and pandas' NA answers with neither True nor False.
    if np.ma.is_masked(groups) or any(
        each is None or not isinstance(same := each == each, bool | np.bool_) or not same
        for each in set(values)
    ):
        raise ValueError("groups has missing values; give each such row a group of its own")
    return values


def group_numbers(groups: Any) -> NDArray[np.intp]:
    """The library reads an empty array as no groups."""
    labels = group_labels(groups)
    numbers = {label: _group_number(label) for label in set(labels)}
    return np.array([numbers[label] for label in labels], np.intp)


def _plain(value: Any) -> Any:
    """What JSON cannot hold, such as a date, is saved as text."""
    return value if isinstance(value, str | int | float | None) else str(value)


def _array(values: list[Any]) -> NDArray[Any]:
    """Of objects, unless NumPy would keep every value as it is."""
    is_simple = set(map(type, values)) in ({int}, {float}, {str})
    return np.array(values) if is_simple else np.fromiter(values, object, len(values))


@dataclass(frozen=True)
class RowNames:
    """It never changes, so copies of a model share it."""

    # The first row and the labels of each frame that has stored rows.
    indexes: tuple[tuple[int, Any], ...] = ()
    # The groups whose numbers are not their labels.
    groups: Mapping[int, Any] = field(default_factory=dict)

    def extended(self, X: Any, groups: Any, first: int, oldest: int) -> RowNames:
        """With the rows of X from `first` on, and without the frames before the `oldest` row."""
        indexes = self.indexes
        if (index := _frames.row_labels(X)) is not None:
            indexes += ((first, index),)
        while indexes and indexes[0][0] + len(indexes[0][1]) <= oldest:
            indexes = indexes[1:]
        named = {_group_number(label): label for label in set(group_labels(groups))}
        new = {k: label for k, label in named.items() if k < 0 and k not in self.groups}
        return RowNames(indexes, {**self.groups, **new} if new else self.groups)

    def label(self, row: int) -> Any:
        """None for a row that came without an index."""
        place = bisect_right(self.indexes, row, key=lambda entry: entry[0])
        if place == 0:
            return None
        first, index = self.indexes[place - 1]
        return next(iter(index[row - first : row - first + 1]), None)

    def labels(self, rows: NDArray[np.intp]) -> NDArray[Any]:
        """A row that came without an index has its number."""
        known = {first + i: label for first, index in self.indexes for i, label in enumerate(index)}
        return _array([known.get(row, row) for row in rows.tolist()])

    def named_groups(self, numbers: NDArray[np.intp]) -> NDArray[Any]:
        """None for a row that was given no group."""
        names = {**self.groups, _core.NO_GROUP: None}
        return _array([names.get(number, number) for number in numbers.tolist()])

    def saved(self, stored_groups: Iterable[int]) -> dict[str, Any]:
        stored = sorted(self.groups.keys() & set(stored_groups))
        return {
            "indexes": [[first, list(map(_plain, index))] for first, index in self.indexes],
            "groups": [[number, _plain(self.groups[number])] for number in stored],
        }

    @staticmethod
    def restored(state: Mapping[str, Any]) -> RowNames:
        """Release 0.2 saved only the labels of the rows that it had set aside."""
        indexes = state.get("indexes", [(row, [label]) for row, label in state.get("outliers", [])])
        return RowNames(
            tuple((int(first), list(index)) for first, index in indexes),
            dict(state.get("groups", [])),
        )
