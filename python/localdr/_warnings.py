"""The package's own warnings, and their wording."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, TypeVar

# A warning that named more values would be too long to read.
_MOST_NAMED = 3

Item = TypeVar("Item")


class ExtrapolationWarning(UserWarning):
    """Some results are guesses.

    Their rows are far from the training data, were held back, lack a decisive input, or resemble no
    class.
    """


class BranchWarning(UserWarning):
    """The data forks, so the order along one curve is not an order of progress."""


class DataWarning(UserWarning):
    """Some wrong values are treated as missing, or a curve or tree left isolated rows out."""


def name_row(row: int, label: Any) -> str:
    """With its label, unless that is its position. Only numbers are compared: pandas' NA raises."""
    is_plain = label is None or (isinstance(label, Real) and float(label) == row)
    return f"row {row}" if is_plain else f"row {row} ({label!r})"


def describe_value(
    row: int, label: Any, column: Any, table: str, value: float, expected: float
) -> str:
    return (
        f"{name_row(row, label)} has {value:.6g} in column {column!r} of {table}, "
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
