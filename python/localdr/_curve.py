"""A fitted curve, and what the two curve estimators share."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from localdr import _arguments as check
from localdr import _core
from localdr._arguments import Floats
from localdr._execution import quiet_execution, thread_count
from localdr._ordering import OrderingEstimator


def one_column(name: str, values: ArrayLike) -> Floats:
    """A number, a 1-D array or a single column, as a 1-D array."""
    array = check.floats(name, np.reshape(values, 1) if np.ndim(values) == 0 else values)
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be 1-D or a single column, got shape {array.shape}")
    return array.reshape(-1)


class Curve:
    """A fitted polyline, parametrised by arc length from 0 to `length`.

    Estimators make these: see `PrincipalCurve.curve_` and `ReciprocalCurves.x_curve_`. Points are
    in the units of the data. Lengths and distances are measured after any scaling or whitening.

    Examples
    --------
    >>> from localdr import PrincipalCurve
    >>> curve = PrincipalCurve().fit([[0, 0], [3, 4]]).curve_
    >>> curve.length
    5.0
    >>> curve.evaluate([2.5])
    array([[1.5, 2. ]])
    """

    def __init__(
        self, model: Any, part: str, checked: Callable[[ArrayLike], Floats], n_jobs: int | None
    ) -> None:
        # The model is what pickles, so the curve is looked up in it.
        self._model = model
        self._part = part
        self._checked = checked
        self._n_jobs = n_jobs

    @property
    def _curve(self) -> _core.Curve:
        curve: _core.Curve = getattr(self._model, self._part)
        return curve

    def _execution(self) -> _core.Execution:
        return quiet_execution(thread_count(self._n_jobs))

    def __repr__(self) -> str:
        return f"Curve(length={self.length:.4g}, df={self.df:.3g}, closed={self.closed})"

    @property
    def vertices(self) -> Floats:
        """The corners, one a row. A closed curve ends on its first vertex."""
        return self._curve.vertices

    @property
    def length(self) -> float:
        """The arc length from the first vertex to the last."""
        return self._curve.length

    @property
    def closed(self) -> bool:
        """Whether the curve is a loop."""
        return self._curve.closed

    @property
    def df(self) -> float:
        """The degrees of freedom of each coordinate: 2 for a straight line."""
        return self._curve.df

    def locate(self, X: ArrayLike) -> Floats:
        """Return the arc length at which the curve comes nearest to each row, as a 1-D array."""
        return self._curve.locate(self._checked(X), self._execution(), None)

    def project(self, X: ArrayLike) -> Floats:
        """Return the nearest point of the curve to each row."""
        return self._curve.project(self._checked(X), self._execution())

    def distance(self, X: ArrayLike) -> Floats:
        """Return the distance of each row from the curve, as a 1-D array."""
        return self._curve.distance(self._checked(X), self._execution())

    def is_far(self, X: ArrayLike) -> NDArray[np.bool_]:
        """Return whether each row lies much farther from the curve than the training rows."""
        return self._curve.is_far(self._checked(X), self._execution())

    def evaluate(self, t: ArrayLike) -> Floats:
        """Return the points at the arc lengths `t`, one a row.

        An open curve stops at its ends, and a closed one wraps around.
        """
        return self._curve.evaluate(one_column("t", t))


class CurveEstimator(OrderingEstimator):
    """A transformer to arc lengths, fitted in rounds."""

    df: float | str
    max_iter: int
    tol: float

    @property
    def n_iter_(self) -> int:
        return int(self._fitted().n_iter)

    @property
    def converged_(self) -> bool:
        return bool(self._fitted().converged)

    def _curve(self, part: str) -> Curve:
        # The copy keeps this fit's column names, even if the estimator is fitted again.
        fitted = copy.copy(self)
        checked = fitted._targets if part == "y_curve" else fitted._inputs
        return Curve(self._fitted(), part, checked, self.n_jobs)

    def _set_shared_options(
        self, options: _core.PrincipalCurveOptions | _core.ReciprocalCurvesOptions
    ) -> None:
        if not check.is_auto(self.df):
            options.df = check.number("df", self.df, "'auto' or a number")
        options.max_iter = check.integer("max_iter", self.max_iter)
        options.tol = check.number("tol", self.tol)

    def _keep_model(
        self, model: _core.PrincipalCurve | _core.ReciprocalCurves, converged: bool
    ) -> None:
        if not converged:
            warnings.warn(
                f"{type(self).__name__} did not converge in max_iter={self.max_iter} rounds. "
                "Raise max_iter or tol, or make the curve stiffer with a lower df.",
                ConvergenceWarning,
                stacklevel=3,
            )
        self._warn_of_strays(model.strays, model.n_samples, stacklevel=4)
        self._model = model

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        options = model.options
        df = "auto" if options.df is None else options.df
        return {"df": df, "max_iter": options.max_iter, "tol": options.tol}
