"""Reciprocal curves."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import Regressor
from localdr._curve import Curve, CurveEstimator, one_column


class ReciprocalCurves(Regressor, CurveEstimator):
    """A curve through each of two blocks, along which they vary together.

    Each curve is the average of its block given the other block's place on the other curve. This
    bends the first pair of PLS components. The idea is Hinkle and Rayens'; the algorithm is our
    reconstruction from the introduction of their paper. Unless `df=2`, a row that is isolated in
    either block is left out of the fit with a `DataWarning`, and marked in `strays_`. `transform`
    and `predict` issue one `ExtrapolationWarning` if any rows of X are far from their curve.

    Parameters
    ----------
    df : "auto" or float, default="auto"
        Degrees of freedom of each coordinate of both curves, from 2 (the first PLS pair) to 500.
    scale : bool, default=False
        Standardise the columns of both blocks. Use it when their units differ.
    whiten : bool or int, default=False
        True decorrelates X, up to its numerical rank. An integer keeps at most that many
        principal components, which is what data with more columns than rows needs.
    max_iter : int, default=200
        The most rounds of smoothing and projecting.
    tol : float, default=1e-2
        The rounds end when neither index moves by more than this share of the gap between the two:
        the root mean square of their difference, with both standardised.
    n_jobs : int or None, default=-1
        Threads; -1 is all cores. The result does not depend on it.
    n_components : int, default=1
        Pairs of curves. Each further pair is fitted to what the earlier ones leave: X less its
        projections, and y less its predictions. `transform` and `predict` use all pairs; the
        attributes and `inner_relation` describe the first.

    Attributes
    ----------
    x_curve_, y_curve_ : Curve
        The fitted curves, which run in the same direction.
    x_origin_, y_origin_ : float
        The arc length at which a score is 0, so that `x_curve_.evaluate(scores + x_origin_)` gives
        the points at these scores.
    correlation_ : float
        Of the two scores on the training rows. It flatters when there are many columns for the
        rows.
    cv_correlation_ : float
        The same on rows that were held out: near 0 if the blocks are unrelated. NaN with fewer
        than five distinct rows, where the replicates of a sample count as one.
    strays_ : ndarray of bool, of shape (n_samples,)
        The training rows that were left out as isolated.
    n_iter_ : int
    converged_ : bool
        False, with a `ConvergenceWarning`, if the fit stopped at `max_iter`. It then kept the
        round with the highest correlation.

    Examples
    --------
    >>> import numpy as np
    >>> from localdr import ReciprocalCurves
    >>> t = np.linspace(-1, 1, 200)
    >>> X = np.column_stack([np.cos(4 * t), np.sin(4 * t), t])
    >>> Y = np.column_stack([t, t**2])
    >>> model = ReciprocalCurves().fit(X, Y)
    >>> model.predict([[np.cos(2), np.sin(2), 0.5]]).round(2)
    array([[0.5 , 0.25]])
    """

    def __init__(
        self,
        df: float | str = "auto",
        scale: bool = False,
        whiten: bool | int = False,
        max_iter: int = 200,
        tol: float = 1e-2,
        n_jobs: int | None = -1,
        *,
        n_components: int = 1,
    ) -> None:
        self.df = df
        self.scale = scale
        self.whiten = whiten
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.n_components = n_components

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> ReciprocalCurves:
        """Fit both curves and the inner relation. A weight counts as that many copies of a row."""
        _frames.require_aligned(X, y=y, sample_weight=sample_weight)
        options = self._options()
        weights = check.weights(sample_weight)
        with self._unchanged_on_error():
            points = self._inputs(X, reset=True)
            targets = self._targets(y, reset=True)
            model = _core.ReciprocalCurves.fit(points, targets, options, weights, self._execution())
            self._keep_model(model, model.all_converged)
        return self

    def transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats | tuple[Floats, Floats]:
        """Return the scores of X, one column a pair of curves, or with `y` those of both blocks.

        A score is the arc length on the block's curve, less its training mean. Beyond an end of
        the curve it continues along the tangent.
        """
        _frames.require_aligned(X, y=y)
        points, report = self._inputs(X), _core.Report()
        model: _core.ReciprocalCurves = self._model
        scores = (
            model.transform(points, self._execution(), report)
            if y is None
            else model.transform_both(points, self._targets(y), self._execution(), report)
        )
        self._warn_of_far_rows(report.far_rows, len(points), "x_curve_.is_far", stacklevel=4)
        return scores

    def predict(self, X: ArrayLike) -> Floats:
        """Return the sum of all pairs' inner relations at the scores of X."""
        points, report = self._inputs(X), _core.Report()
        predictions = self._model.predict(points, self._execution(), report)
        self._warn_of_far_rows(report.far_rows, len(points), "x_curve_.is_far")
        return self._outputs(predictions)

    def inner_relation(self, scores: ArrayLike) -> Floats:
        """Return the average y at each score of X, which is first clipped to its training range."""
        return self._outputs(self._fitted().inner_relation(one_column("scores", scores)))

    @property
    def x_curve_(self) -> Curve:
        return self._curve("x_curve")

    @property
    def y_curve_(self) -> Curve:
        return self._curve("y_curve")

    @property
    def x_origin_(self) -> float:
        return float(self._fitted().x_origin)

    @property
    def y_origin_(self) -> float:
        return float(self._fitted().y_origin)

    @property
    def correlation_(self) -> float:
        return float(self._fitted().correlation)

    @property
    def cv_correlation_(self) -> float:
        held_out = self._fitted().cv_correlation
        return np.nan if held_out is None else float(held_out)

    @property
    def _n_features_out(self) -> int:
        return int(self._fitted().options.n_components)

    def _options(self) -> _core.ReciprocalCurvesOptions:
        options = _core.ReciprocalCurvesOptions()
        self._set_shared_options(options)
        options.n_components = check.integer("n_components", self.n_components)
        options.scale = check.flag("scale", self.scale)
        if check.is_integer(self.whiten):
            options.whiten = True
            options.whiten_components = check.integer("whiten", self.whiten)
        else:
            options.whiten = check.flag("whiten", self.whiten, "True, False or an integer")
        return options

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        options = model.options
        return super()._parameters_of(model) | {
            "n_components": options.n_components,
            "scale": options.scale,
            "whiten": options.whiten_components or options.whiten,
        }
