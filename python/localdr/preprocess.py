"""Steps for the ``preprocess`` parameter of the regressors and the classifiers.

They only describe: the C++ library applies them to every row, and saves them with the model.
All but `Columns` act on each spectrum in the row, or on the whole row if it holds none.

Examples
--------
>>> from localdr import LWPLS, datasets
>>> from localdr.preprocess import SNV, SavitzkyGolay
>>> meat = datasets.load_tecator()
>>> model = LWPLS(preprocess=[SNV(), SavitzkyGolay(15, 3, derivative=2)])
>>> model.fit(meat.X_train, meat.y_train).score(meat.X_test, meat.y_test) > 0.99
True
"""

from dataclasses import dataclass, fields
from typing import Any

from localdr import _arguments as check
from localdr import _core

__all__ = ["SNV", "Band", "Columns", "Log", "SavitzkyGolay", "Step", "Stretch"]


@dataclass(frozen=True)
class SNV:
    """Each row less its mean, over its standard deviation. A flat row becomes zeros."""


@dataclass(frozen=True)
class Log:
    """The decimal logarithm, which turns transmittance into absorbance up to its sign."""


@dataclass(frozen=True)
class SavitzkyGolay:
    """A smoothed row or its derivative per column, as ``scipy.signal.savgol_filter`` gives them."""

    window: int
    order: int
    derivative: int = 0


@dataclass(frozen=True)
class Band:
    """The columns with wavelengths from ``start`` to ``stop``, both included.

    The wavelengths are the labels of the fitted frame's columns.
    """

    start: float
    stop: float


@dataclass(frozen=True)
class Columns:
    """The columns at the positions ``start:stop``, as a Python slice."""

    start: int | None = None
    stop: int | None = None


@dataclass(frozen=True)
class Stretch:
    """One of some equal ``parts`` of each spectrum, counted from 0."""

    part: int
    parts: int


Step = SNV | Log | SavitzkyGolay | Band | Columns | Stretch

# How each kind's fields are checked. The C++ classes have the same names.
_CHECKS: dict[type[Step], Any] = {
    SNV: None,
    Log: None,
    Stretch: check.integer,
    SavitzkyGolay: check.integer,
    Band: check.number,
    Columns: check.optional_integer,
}


def _to_core(steps: Any, allowed: str) -> list[Any]:
    steps = [] if steps is None else steps
    if not isinstance(steps, list | tuple) or any(type(step) not in _CHECKS for step in steps):
        raise ValueError(
            f"preprocess must be {allowed}, got {steps!r}. The steps are in localdr.preprocess; "
            "put any other transformer in a Pipeline."
        )
    converted = []
    for step in steps:
        kind = type(step)
        values = (_CHECKS[kind](f"{kind.__name__}'s {name}", v) for name, v in vars(step).items())
        converted.append(getattr(_core, kind.__name__)(*values))
    return converted


def _from_core(steps: list[Any]) -> list[Step] | None:
    kinds = {kind.__name__: kind for kind in _CHECKS}
    converted = []
    for step in steps:
        kind = kinds[type(step).__name__]
        converted.append(kind(*(getattr(step, field.name) for field in fields(kind))))
    return converted or None
