"""What the estimators that fit a model at each query share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import r2_score

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import Regressor
from localdr._batch import predict_rows
from localdr._execution import execution
from localdr._lazy import LazyEstimator
from localdr._local_model import LocalModel
from localdr._options import local_options, local_parameters
from localdr._rows import group_numbers
from localdr.preprocess import Step

Self = TypeVar("Self", bound="QueryRegressor")


class QueryRegressor(Regressor, LazyEstimator):
    """A regressor that can take more rows, and show its linear model at any query."""

    def partial_fit(
        self: Self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Add rows, and screen them as they come. If unfitted, this is `fit`.

        The model tunes itself again once as many rows have arrived as it was last tuned on.
        `AutoLWPLS` also predicts a batch before it learns it, and from those errors tracks offsets
        and the width of its intervals. A refused batch leaves the model unchanged. Threads that add
        rows take turns.
        """
        with self._my_turn():
            if self.__sklearn_is_fitted__():
                self._add_rows(X, y, sample_weight, groups)
            else:
                self.fit(X, y, sample_weight, groups)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Predict for each row of X: (n_samples,) for 1-D y, else (n_samples, n_outputs).

        Issues one `ExtrapolationWarning` if any rows are far outside the training data, were held
        back, or lack a decisive input. Other missing inputs are filled in. So are wrong readings,
        which one `DataWarning` names.
        """
        return self._outputs(predict_rows(self, X, self._fitted().predict, "predict"))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R², averaged over the outputs. Each is judged on the rows that have its value."""
        _frames.require_aligned(X, y=y, sample_weight=sample_weight)
        predicted, measured = check.targets(self.predict(X))[0], self._targets(y)
        weights = np.ones(len(measured)) if sample_weight is None else check.weights(sample_weight)
        if measured.shape != predicted.shape or len(weights) != len(measured):
            raise ValueError(f"y must have the shape {predicted.shape}, and any weights its rows")
        scores = [
            r2_score(measured[known, j], predicted[known, j], sample_weight=weights[known])
            for j, known in enumerate(~np.isnan(measured.T))
            if known.any()
        ]
        if not scores:
            raise ValueError("y holds only NaN")
        return float(np.mean(scores))

    def local_model(self, x: ArrayLike) -> LocalModel:
        """Return the `LocalModel` at one query. It predicts a complete x as this model does."""
        point = check.point("x", self._samples(x))
        with execution(self.n_jobs) as run:
            return LocalModel(self._model.local_model(point, run), self)


class LocalEstimator(LazyEstimator):
    """The parameters of a local fit. `LWPLS` documents them."""

    _method: ClassVar[str]

    def __init__(
        self,
        n_components: int | float | str = "auto",
        *,
        n_neighbors: int | None = 100,
        kernel: str = "tricube",
        bandwidth: float | None = None,
        metric: str | ArrayLike = "euclidean",
        metric_components: int = 10,
        scale: bool | str = "auto",
        extrapolation: str = "fallback",
        max_samples: int | None = None,
        half_life: float | None = None,
        outliers: str = "auto",
        preprocess: Sequence[Step] | None = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.metric = metric
        self.metric_components = metric_components
        self.scale = scale
        self.extrapolation = extrapolation
        self.max_samples = max_samples
        self.half_life = half_life
        self.outliers = outliers
        self.preprocess = preprocess
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _regression(self) -> Any:
        """The C++ regressor, which for a classifier is that of the indicators."""
        return self._fitted()

    @property
    def n_components_(self) -> int | None:
        """The given or chosen count. None under a share of the variance."""
        count: int | None = self._regression().n_components
        return count

    def _options(self) -> _core.LocalOptions:
        return local_options(self._method, self)

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        values = local_parameters(model.options)
        return {name: values[name] for name in cls._get_param_names() if name in values}


class FactorEstimator(LocalEstimator):
    """Adds the parameters of EM. `LWFA` documents them."""

    def __init__(
        self,
        n_components: int | float | str = "auto",
        *,
        n_neighbors: int | None = 100,
        kernel: str = "tricube",
        bandwidth: float | None = None,
        metric: str | ArrayLike = "euclidean",
        metric_components: int = 10,
        scale: bool | str = "auto",
        extrapolation: str = "fallback",
        max_samples: int | None = None,
        half_life: float | None = None,
        outliers: str = "auto",
        preprocess: Sequence[Step] | None = None,
        max_iter: int = 1000,
        tol: float = 1e-10,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            n_components,
            n_neighbors=n_neighbors,
            kernel=kernel,
            bandwidth=bandwidth,
            metric=metric,
            metric_components=metric_components,
            scale=scale,
            extrapolation=extrapolation,
            max_samples=max_samples,
            half_life=half_life,
            outliers=outliers,
            preprocess=preprocess,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.max_iter = max_iter
        self.tol = tol

    @property
    def n_iter_(self) -> int:
        return max(int(self._regression().n_iter), 1)


class LocalRegressor(QueryRegressor, LocalEstimator):
    """The base of `LWPLS`, `LWPCR`, `LWPCA` and `LWFA`."""

    def fit(
        self: Self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Store and screen the rows, and derive the scaling, metric, count and fallback.

        A sample weight multiplies the kernel weight. A row of weight 0 is absent, and NaN is a
        missing value. Rows with equal ``groups``, such as scans of one sample, are held out
        together; without it, replicates are found.
        """
        self._fit(X, y, sample_weight, groups)
        return self

    def _fit_model(self, X: Floats, y: Any, weights: Floats, groups: Any, run: Any) -> Any:
        model = _core.LocalRegressor(self._labelled_options())
        return model.fit(X, self._targets(y, reset=True), weights, run, group_numbers(groups))

    @property
    def global_weight_(self) -> float:
        """The share of each prediction that comes from the global model."""
        return float(self._fitted().global_weight)

    def predict_path(self, X: ArrayLike) -> Floats:
        """Return the bare local predictions for 1 to ``n_components_`` components.

        The shape is (n_samples, n_components_), with a last axis for the outputs if y was 2-D.
        """
        path = predict_rows(self, X, self._fitted().predict_path, "predict_path")
        return self._outputs(np.reshape(path, (len(path), -1, self._model.n_outputs)))
