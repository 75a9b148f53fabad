"""The package's own warnings, and their wording."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

# A warning that named more values would be too long to read.
_MOST_NAMED = 3

Item = TypeVar("Item")


class ExtrapolationWarning(UserWarning):
    """Some predictions are guesses: rows are far from the training data, or lack a key input."""


class BranchWarning(UserWarning):
    """The data forks, so the order along one curve is not an order of progress."""


class DataWarning(UserWarning):
    """Some values, in training rows or in queries, were wrong and are treated as missing."""


def describe_value(
    row: int, label: Any, column: Any, table: str, value: float, expected: float
) -> str:
    named = "" if label in (None, row) else f" ({label!r})"
    return (
        f"row {row}{named} has {value:.6g} in column {column!r} of {table}, "
        f"where {expected:.4g} was expected"
    )


def list_some(
    items: Sequence[Item],
    describe: Callable[[Item], str],
    most: int = _MOST_NAMED,
    joint: str = "; ",
) -> str:
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return joint.join([*map(describe, items[:most]), *more])
