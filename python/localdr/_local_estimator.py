"""What the estimators that fit a model at each query share."""

from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin

from localdr import _arguments as check
from localdr import _core
from localdr._arguments import Floats
from localdr._base import Estimator, GrowingEstimator
from localdr._batch import predict_rows
from localdr._diagnosis import Diagnosis, Neighbors
from localdr._execution import execution
from localdr._local_model import LocalModel
from localdr._options import local_options, local_parameters

Self = TypeVar("Self", bound="LocalRegressor")


class QueryRegressor(MultiOutputMixin, RegressorMixin, Estimator):  # type: ignore[misc]
    """A regressor that can show its linear model at any query."""

    def predict(self, X: ArrayLike) -> Floats:
        """Predict for each row of X: (n_samples,) for 1-D y, else (n_samples, n_outputs).

        Issues one `ExtrapolationWarning` if any rows are far outside the training data.
        """
        return self._outputs(predict_rows(self, X, self._fitted().predict, "predict"))

    def local_model(self, x: ArrayLike) -> LocalModel:
        """Return the `LocalModel` at one query. Its ``predict`` at x equals this estimator's."""
        point = check.point("x", self._samples(x))
        with execution(self.n_jobs) as run:
            return LocalModel(self._model.local_model(point, run), self)

    def diagnose(self, X: ArrayLike) -> Diagnosis:
        """Return a `Diagnosis`: what the local model did at each row, and whether to trust it."""
        queries = self._inputs(X)
        with execution(self.n_jobs, self.verbose, "diagnose") as run:
            return Diagnosis._from_core(self._model.diagnose(queries, run), self._flat_y)


class LocalEstimator(Estimator):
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
        scale: bool = True,
        extrapolation: str = "fallback",
        max_samples: int | None = None,
        half_life: float | None = None,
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
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def n_components_(self) -> int | None:
        """The given or chosen count. None under a share of the variance."""
        count: int | None = self._fitted().n_components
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
        scale: bool = True,
        extrapolation: str = "fallback",
        max_samples: int | None = None,
        half_life: float | None = None,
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
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.max_iter = max_iter
        self.tol = tol

    @property
    def n_iter_(self) -> int:
        return max(int(self._fitted().n_iter), 1)


class LocalRegressor(QueryRegressor, LocalEstimator, GrowingEstimator):
    """The base of `LWPLS`, `LWPCR`, `LWPCA` and `LWFA`."""

    @property
    def n_samples_fit_(self) -> int:
        """The training rows that are stored now."""
        return int(self._fitted().n_samples)

    def fit(self: Self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Store a copy of the rows, and derive the scaling, metric, count and fallback.

        A sample weight multiplies the kernel weight. A row of weight 0 is absent.
        """
        with self._unchanged_on_error(), execution(self.n_jobs, self.verbose, "fit") as run:
            model = _core.LocalRegressor(self._options())
            inputs = self._inputs(X, reset=True)
            outputs = self._targets(y, reset=True)
            self._model = model.fit(inputs, outputs, check.weights(sample_weight), run)
        return self

    def partial_fit(
        self: Self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Add rows, in amortised time proportional to their number. If unfitted, this is `fit`.

        What `fit` derives is derived again once as many rows have arrived as it came from.
        A refused batch leaves the model unchanged.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight)
        self._require_fitted_options(self._options())
        rows = self._inputs(X), self._targets(y), check.weights(sample_weight)
        if not self._model.try_append(*rows):
            with execution(self.n_jobs, self.verbose, "partial_fit") as run:
                self._model = self._model.copy().partial_fit(*rows, run)
        return self

    def predict_path(self, X: ArrayLike) -> Floats:
        """Return the bare local predictions for 1 to ``n_components_`` components.

        The shape is (n_samples, n_components_), with a last axis for the outputs if y was 2-D.
        """
        path = predict_rows(self, X, self._fitted().predict_path, "predict_path")
        return self._outputs(np.reshape(path, (len(path), -1, self._model.n_outputs)))

    def kneighbors(self, X: ArrayLike) -> Neighbors:
        """Return the distances, training row numbers and weights of each row's neighbours."""
        queries = self._inputs(X)
        with execution(self.n_jobs, self.verbose, "kneighbors") as run:
            found = self._model.kneighbors(queries, run)
        return Neighbors(found.distances, found.indices, found.weights)
