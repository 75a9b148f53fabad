"""Principal curves."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._curve import Curve, CurveEstimator, one_column
from localdr._ordering import RandomState, given_start, require_columns, seed_from, start_rows
from localdr._warnings import BranchWarning

_INITS = {"auto": _core.CurveInit.auto, "pca": _core.CurveInit.pca}


class PrincipalCurve(CurveEstimator):
    """A smooth curve through the middle of the data, which orders the rows along it.

    Each point of the curve is the average of the rows that project onto it (Hastie and Stuetzle).
    Distances are Euclidean, so scale columns whose units differ. Unless `df=2`, isolated rows are
    left out of the fit, with a `DataWarning`; `strays_` marks them. Data that plainly forks gives
    a `BranchWarning`, and needs a `PrincipalTree`.

    Parameters
    ----------
    df : "auto" or float, default="auto"
        Degrees of freedom of each coordinate, from 2 (a straight line; 3 if closed) to 500.
    init : "auto", "pca" or array of shape (points, n_features), default="auto"
        Where the fit starts. "auto" tries several starts, and follows data that winds. "pca" is
        the first principal component, or for a closed curve the angle in the first two. An array
        is a polyline.
    closed : bool, default=False
        Fit a loop.
    start : array of shape (n_features,) or (rows, n_features), optional
        A point, or several rows. Arc length counts from the end nearer to the point, or nearer
        along the curve to the rows' median. On a loop it counts from the projection of their mean.
    max_iter : int, default=100
        The most rounds of smoothing and projecting.
    tol : float, default=1e-3
        The rounds end when the mean squared distance changes by less than this share.
    n_jobs : int or None, default=-1
        Threads; -1 is all cores. The result does not depend on it.

    Attributes
    ----------
    curve_ : Curve
        The fitted curve. It also gives each row's distance.
    vertices_ : ndarray of shape (vertices, n_features)
    length_ : float
    df_ : float
        The degrees of freedom that the curve has.
    strays_ : ndarray of bool, of shape (n_samples,)
        The training rows that were left out as isolated.
    n_iter_ : int
    converged_ : bool
        False, with a `ConvergenceWarning`, if the fit stopped at `max_iter`.

    Examples
    --------
    >>> import numpy as np
    >>> from localdr import PrincipalCurve
    >>> angle = np.linspace(0, np.pi, 200)
    >>> X = np.column_stack([np.cos(angle), np.sin(angle)])
    >>> model = PrincipalCurve(start=[1, 0]).fit(X)
    >>> round(model.length_, 2)
    3.14
    >>> model.transform([[0, 1.1], [-1.1, 0]]).round(1)
    array([[1.6],
           [3.1]])
    """

    def __init__(
        self,
        df: float | str = "auto",
        init: str | ArrayLike = "auto",
        closed: bool = False,
        start: ArrayLike | None = None,
        max_iter: int = 100,
        tol: float = 1e-3,
        n_jobs: int | None = -1,
    ) -> None:
        self.df = df
        self.init = init
        self.closed = closed
        self.start = start
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> PrincipalCurve:
        """Fit the curve to the rows of X. A weight counts as that many copies; `y` is ignored."""
        _frames.require_aligned(X, sample_weight=sample_weight)
        options = self._options()
        weights = check.weights(sample_weight)
        with self._unchanged_on_error():
            points = self._inputs(X, reset=True)
            require_columns("init", self.init, X)
            require_columns("start", self.start, X)
            options.start = start_rows(self.start, points.shape[1])
            model = _core.PrincipalCurve.fit(points, options, weights, self._execution())
            if model.data_forks:
                warnings.warn(
                    "The data forks. A curve visits one branch after the other, or runs between "
                    "them, so its order is not one of progress. Use PrincipalTree.",
                    BranchWarning,
                    stacklevel=2,
                )
            self._keep_model(model, model.converged)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return each row's arc length on the curve, from 0 to `length_`, as one column.

        Issues one `ExtrapolationWarning` if any rows are far from the curve.
        """
        points, report = self._inputs(X), _core.Report()
        arcs = self._core_curve.locate(points, self._execution(), report)
        self._warn_of_far_rows(report.far_rows, len(points), "curve_.is_far", stacklevel=4)
        return arcs[:, None]

    def inverse_transform(self, t: ArrayLike) -> Floats:
        """Return the points at the arc lengths `t`, which is 1-D or one column.

        An open curve stops at its ends, and a closed one wraps around.
        """
        return self._core_curve.evaluate(one_column("t", t))

    def project(self, X: ArrayLike) -> Floats:
        """Return the nearest point of the curve to each row."""
        return self._core_curve.project(self._inputs(X), self._execution())

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return minus the mean squared distance from the curve.

        A longer curve scores higher even on new rows, so this cannot choose `df`.
        """
        _frames.require_aligned(X, sample_weight=sample_weight)
        points = self._inputs(X)
        return float(self._model.score(points, check.weights(sample_weight), self._execution()))

    def resample(
        self,
        X: ArrayLike,
        n_resamples: int,
        random_state: RandomState = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Floats:
        """Return the ranks of the rows along curves fitted to bootstrap samples of them.

        The spread of a column shows how certain that row's place in the order is.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
            Usually the training rows.
        n_resamples : int
            The number of curves. Each is a whole fit, with the settings of this one.
        random_state : int, RandomState, Generator or None, default=None
        sample_weight : array of shape (n_samples,), optional
            A row keeps its weight each time that it is drawn.

        Returns
        -------
        ndarray of shape (n_resamples, n_samples)
            Ranks from 0 to 1, turned the same way as the fitted curve. Those of a loop also begin
            at the same place.

        Examples
        --------
        >>> import numpy as np
        >>> from localdr import PrincipalCurve
        >>> X = np.column_stack([np.arange(5), np.arange(5)])
        >>> PrincipalCurve().fit(X).resample(X, 2, random_state=0)
        array([[0.  , 0.25, 0.5 , 0.75, 1.  ],
               [0.  , 0.25, 0.5 , 0.75, 1.  ]])
        """
        _frames.require_aligned(X, sample_weight=sample_weight)
        points = self._inputs(X)
        count = check.integer("n_resamples", n_resamples)
        weights = check.weights(sample_weight)
        ranks: Floats = self._model.resample(
            points, count, seed_from(random_state), weights, self._execution()
        )
        return ranks

    @property
    def curve_(self) -> Curve:
        return self._curve("curve")

    @property
    def vertices_(self) -> Floats:
        return self._core_curve.vertices

    @property
    def length_(self) -> float:
        return self._core_curve.length

    @property
    def df_(self) -> float:
        return self._core_curve.df

    @property
    def _core_curve(self) -> _core.Curve:
        """`curve_` copies the estimator, which takes longer than a projection."""
        curve: _core.Curve = self._fitted().curve
        return curve

    def _options(self) -> _core.PrincipalCurveOptions:
        options = _core.PrincipalCurveOptions()
        self._set_shared_options(options)
        options.closed = check.flag("closed", self.closed)
        if isinstance(self.init, str) and self.init in _INITS:
            options.init = _INITS[self.init]
        elif np.ndim(self.init) == 0:
            raise ValueError(f"init must be 'auto', 'pca' or an array of points, got {self.init!r}")
        else:
            options.init = _core.CurveInit.polyline
            options.initial_curve = check.matrix("init", self.init)
        return options

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        options = model.options
        named = options.init.name in _INITS
        return super()._parameters_of(model) | {
            "init": options.init.name if named else options.initial_curve.copy(),
            "closed": options.closed,
            "start": given_start(options.start),
        }
