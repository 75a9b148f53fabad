"""One linear model, and fitting one for given weights."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from localdr import _arguments as check
from localdr import _core
from localdr._arguments import Floats
from localdr._base import ColumnRecord, Estimator
from localdr._execution import execution
from localdr._options import set_components


class LocalModel:
    """One weighted linear model, in the original units.

    It comes from `fit_weighted` or from an estimator's ``local_model``.

    Attributes
    ----------
    coef : ndarray of shape (n_features,) or (n_outputs, n_features)
    intercept : float or ndarray of shape (n_outputs,)
    center : ndarray of shape (n_features,)
        The weighted mean of the inputs.
    components : ndarray of shape (n_components, n_features)
        ``transform(X)`` is ``(X - center) @ components.T``.
    loadings : ndarray of shape (n_components, n_features)
        ``center + transform(X) @ loadings`` approximates X.
    n_components : int
    explained_variance_ratio : ndarray of shape (n_components,)
        Each component's share of the weighted input variance, after any scaling.
    effective_sample_size : float
    vip : ndarray of shape (n_features,)
        PLS only: variable importance in projection. Its mean square over the columns that vary
        is 1.
    noise_variance, at_noise_floor : ndarray of shape (n_features + n_outputs,)
        Factor analysis only, as are ``log_likelihood``, ``n_iter`` and ``converged``.
    """

    def __init__(self, model: _core.LocalModel, fitted: Estimator) -> None:
        self._model = model
        self._fitted = ColumnRecord()
        self._fitted._flat_y = fitted._flat_y
        self._fitted.n_features_in_ = model.n_features
        self._fitted._name_columns(fitted._columns.labels)

    def __repr__(self) -> str:
        return (
            f"<LocalModel {self._model.method.name}: {self.n_components} components, "
            f"{self._model.n_features} inputs, {self.effective_sample_size:.1f} effective rows>"
        )

    def predict(self, X: ArrayLike) -> Floats:
        """Predict for each row of X. A single sample may be 1-D."""
        return self._fitted._outputs(self._model.predict(self._fitted._samples(X)))

    def transform(self, X: ArrayLike) -> Floats:
        """Return the local scores of each row of X, (n_samples, n_components)."""
        return self._model.transform(self._fitted._samples(X))

    @property
    def coef(self) -> Floats:
        return self._model.coef[0] if self._fitted._flat_y else self._model.coef

    @property
    def intercept(self) -> float | Floats:
        return self._fitted._per_output(self._model.intercept)

    @property
    def center(self) -> Floats:
        return self._model.center

    @property
    def components(self) -> Floats:
        return self._model.components

    @property
    def loadings(self) -> Floats:
        return self._model.loadings

    @property
    def n_components(self) -> int:
        return len(self._model.components)

    @property
    def explained_variance_ratio(self) -> Floats:
        return self._model.explained_variance_ratio

    @property
    def effective_sample_size(self) -> float:
        return self._model.effective_sample_size

    @property
    def vip(self) -> Floats:
        if self._model.method.name != "pls":
            raise AttributeError("only a PLS model has vip")
        return self._model.vip

    def _factors(self) -> _core.FactorSummary:
        if self._model.factors is None:
            raise AttributeError("only a factor analysis model has this attribute")
        return self._model.factors

    @property
    def noise_variance(self) -> Floats:
        return self._factors().noise_variance

    @property
    def at_noise_floor(self) -> NDArray[np.bool_]:
        return self._factors().at_noise_floor

    @property
    def log_likelihood(self) -> float:
        return self._factors().log_likelihood

    @property
    def n_iter(self) -> int:
        return self._factors().n_iter

    @property
    def converged(self) -> bool:
        return self._factors().converged


def fit_weighted(
    X: ArrayLike,
    y: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    method: str = "pls",
    n_components: int | float,
    max_iter: int = 1000,
    tol: float = 1e-10,
) -> LocalModel:
    """Fit one model for the given row weights, without scaling.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
    weights : array-like of shape (n_samples,), optional
        Not negative. Equal by default.
    method : {"pls", "pcr", "pca", "fa"}
    n_components : int or float
        A count, capped at the numerical rank, or a share of the input variance in (0, 1).
    max_iter, tol
        When factor analysis stops; see `LWFA`.

    Examples
    --------
    >>> from localdr import fit_weighted
    >>> model = fit_weighted([[0, 1], [1, 0], [2, 2]], [1, 2, 6], [1, 2, 1], n_components=2)
    >>> model.coef.round(6)
    array([2., 1.])
    """
    options = _core.ModelOptions()
    options.method = check.choice("method", method, _core.Method.__members__)
    set_components(options, n_components, allow_auto=False)
    options.max_iter = check.integer("max_iter", max_iter)
    options.tol = check.number("tol", tol)
    columns = ColumnRecord()
    inputs = columns._inputs(X, reset=True)
    outputs, columns._flat_y = check.targets(y)
    with execution(1) as run:
        model = _core.fit_weighted(inputs, outputs, check.weights(weights, "weights"), options, run)
    return LocalModel(model, columns)
