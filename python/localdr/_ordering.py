"""What the estimators that order rows along curves and trees share."""

from __future__ import annotations

import warnings
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import Estimator
from localdr._execution import quiet_execution, thread_count
from localdr._warnings import DataWarning, ExtrapolationWarning, list_some

RandomState: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"


def require_columns(name: str, values: Any, X: ArrayLike) -> None:
    """Refuses a frame, or a row of one, whose labels contradict the columns of X."""
    given = values.index if _frames.is_series(values) else _frames.column_labels(values)
    labels = [str(label) for label in given]
    columns = [str(column) for column in _frames.column_labels(X)]
    # pandas numbers what has no names.
    named = not (_frames.are_positions(labels) or _frames.are_positions(columns))
    if labels != columns and (named or sorted(labels) == sorted(columns)):
        raise ValueError(f"{name} must have the columns {columns}, got {labels}")


def start_rows(start: ArrayLike | None, columns: int) -> Floats | None:
    """A point or several rows, as a matrix."""
    if start is None:
        return None
    rows = check.matrix("start", np.atleast_2d(start))
    if rows.shape[1] != columns:
        raise ValueError(f"start must have {columns} columns, got {rows.shape[1]}")
    return rows


def given_start(rows: Floats | None) -> Floats | None:
    """The reverse of `start_rows`."""
    if rows is None:
        return None
    return np.array(rows[0] if len(rows) == 1 else rows)


def seed_from(random_state: RandomState) -> int:
    is_generator = isinstance(random_state, np.random.Generator)
    random: Any = random_state if is_generator else check_random_state(random_state)
    return int.from_bytes(random.bytes(8), "little")


class OrderingEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """A transformer to lengths along a shape, which is fitted without the isolated rows."""

    n_jobs: int | None

    @property
    def strays_(self) -> NDArray[np.bool_]:
        model = self._fitted()
        if model.n_samples == 0:
            raise AttributeError("a model saved by localdr 0.1 has no strays_: fit it again")
        mask = np.zeros(model.n_samples, dtype=bool)
        mask[model.strays] = True
        return mask

    @property
    def _n_features_out(self) -> int:
        self._fitted()
        return 1

    def _execution(self) -> _core.Execution:
        return quiet_execution(thread_count(self.n_jobs))

    def _warn_of_strays(self, strays: list[int], rows: int, stacklevel: int) -> None:
        if not strays:
            return
        named = list_some(strays, "row {}".format)
        warnings.warn(
            f"{len(strays)} of {rows} rows lie apart from the others, and were left out of the fit "
            f"({named}). strays_ marks them. If they are a real group, give them more "
            "sample_weight.",
            DataWarning,
            stacklevel=stacklevel,
        )

    def _warn_of_far_rows(self, far: int, rows: int, method: str, stacklevel: int = 3) -> None:
        """scikit-learn wraps `transform`, which adds a level to the stack."""
        if far:
            warnings.warn(
                f"{far} of {rows} rows are far outside the data that {type(self).__name__} was "
                f"fitted to, so their results are guesses. {method}(X) marks them.",
                ExtrapolationWarning,
                stacklevel=stacklevel,
            )
