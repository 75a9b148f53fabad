"""The incremental learner for control loops."""

from __future__ import annotations

from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import GrowingEstimator, Regressor
from localdr._execution import quiet_execution

Self = TypeVar("Self", bound="OnlineLWPLS")


class OnlineLWPLS(Regressor, GrowingEstimator):
    """Learn a smooth map from a stream, one sample at a time, in bounded memory and time.

    It keeps local linear models ("fields") at several scales. It takes up to 256
    inputs and 256 outputs, in any units.

    Parameters
    ----------
    max_fields : int, default=2048
        The most fields to keep, from 1 to 65,536. It bounds memory and time per sample. A full
        model gives up its least useful fields for new ones.
    half_life : float or None, default=None
        Turns forgetting on: a sample counts half after this many more. Choose it longer than the
        time between visits to a region. Time at rest is not counted.
    input_scale : array-like of shape (n_features,) or None, default=None
        The standard deviation that each input will have in use. None learns it from the stream.
        A scale that is wrong by a factor of 10 costs much accuracy.

    Attributes
    ----------
    n_fields_ : int
        The fields in use.
    n_samples_seen_ : int
        The samples given so far with a weight above 0.
    n_skipped_ : int
        Those of them that were taken for glitches, and not learned.
    n_changes_ : int
        How often the outputs have stopped following what was learned, as when an arm picks up a
        load or puts it down.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the first samples had column names.

    Examples
    --------
    >>> import numpy as np
    >>> from localdr import OnlineLWPLS
    >>> model = OnlineLWPLS()
    >>> for x in np.random.default_rng(0).uniform(-2, 2, (5000, 2)):
    ...     before = model.update(x, np.sin(x[0]) * x[1])
    >>> model.predict([[1.0, 1.0]]).round(1)
    array([0.8])
    >>> model.jacobian([1.0, 1.0]).shape
    (1, 2)
    """

    def __init__(
        self,
        max_fields: int = 2048,
        half_life: float | None = None,
        input_scale: ArrayLike | None = None,
    ) -> None:
        self.max_fields = max_fields
        self.half_life = half_life
        self.input_scale = input_scale

    @property
    def n_fields_(self) -> int:
        return int(self._fitted().n_fields)

    @property
    def n_samples_seen_(self) -> int:
        return int(self._fitted().n_samples_seen)

    @property
    def n_skipped_(self) -> int:
        return int(self._fitted().n_skipped)

    @property
    def n_changes_(self) -> int:
        return int(self._fitted().n_changes)

    def fit(self: Self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Start afresh, and learn the rows in order. `update` explains the weights."""
        _frames.require_aligned(X, y=y, sample_weight=sample_weight)
        with self._unchanged_on_error():
            self._start(X, y, sample_weight)
            if self.n_samples_seen_ == 0:
                raise ValueError("sample_weight is zero in every row")
        return self

    def partial_fit(
        self: Self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn the rows in order. How a stream is cut into batches changes nothing.

        A batch that is refused or interrupted leaves the model unchanged.
        """
        _frames.require_aligned(X, y=y, sample_weight=sample_weight)
        if not self.__sklearn_is_fitted__():
            self._start(X, y, sample_weight)
            return self
        self._require_fitted_options(self._options())
        weights = check.weights(sample_weight)
        self._model.partial_fit(self._inputs(X), self._targets(y), weights, quiet_execution())
        return self

    def update(self, x: ArrayLike, y: ArrayLike, sample_weight: float = 1.0) -> Floats | float:
        """Learn one sample, and return what `predict` gave for it beforehand (0 for the first).

        y is a number or has one value an output. The first y sets the shape of all predictions.
        x and y may be tables of one row. If they have names, they are matched by name.

        A sample of weight 2 counts as two in the fits, and one of weight 0 changes nothing. Keep
        ordinary samples near 1: the model grows, and fades in, as weight accumulates.
        """
        target = _one_target(y)
        weight = check.number("sample_weight", sample_weight)
        if not self.__sklearn_is_fitted__():
            self._start(_one_row(x), target[None], [weight])
            self._output_names = _names(y)
            return np.zeros_like(target)[()]
        self._require_fitted_options(self._options())
        if self._output_names and _names(y) not in ([], self._output_names):
            fitted = _frames.FittedColumns(self._output_names)
            target = fitted.aligned("y", _frames.as_row(y) if np.ndim(y) == 1 else y, target[None])
        return self._outputs(self._model.update(self._point(x), target.reshape(-1), weight))[()]

    def feedforward(self, x: ArrayLike) -> Floats | float:
        """Return the prediction at one point as a controller should apply it, in the shape of y.

        It fades in over the first 1,800 samples, stays near the range of the outputs seen, and
        in a continuous stream is corrected by the last few readings. Before the first sample it is
        the number 0.
        """
        if not self.__sklearn_is_fitted__():
            return 0.0
        return self._outputs(self._model.feedforward(self._point(x)))[()]

    @overload
    def predict(self, X: ArrayLike, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def predict(self, X: ArrayLike, return_std: Literal[True]) -> tuple[Floats, Floats]: ...
    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """Predict for each row of X: (n_samples,) for 1-D y, else (n_samples, n_outputs).

        With `return_std`, also return the standard deviation of the error, noise included. It
        grows away from the data, and is infinite until the second sample. This is the plain
        estimate: a controller should apply `feedforward`.
        """
        mean, std = map(self._outputs, self._fitted().predict(self._inputs(X), quiet_execution()))
        return (mean, std) if check.flag("return_std", return_std) else mean

    def jacobian(self, x: ArrayLike) -> Floats:
        """Return the derivative of `predict` at one point, as (n_outputs, n_features)."""
        jacobian: Floats = self._fitted().jacobian(self._point(x))
        return jacobian

    def _start(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> None:
        with self._unchanged_on_error():
            inputs = self._inputs(X, reset=True)
            options = self._options()
            outputs = self._targets(y, reset=True)
            weights = check.weights(sample_weight)
            self._model = _core.fit_online(inputs, outputs, weights, options, quiet_execution())

    def _point(self, x: ArrayLike) -> Floats:
        row = x[None] if type(x) is np.ndarray else x
        rows: Any = row if self._is_ready(row) else self._inputs(_one_row(x))
        return check.forward(rows[0])

    def _options(self) -> _core.OnlineOptions:
        scale = np.empty(0)
        if self.input_scale is not None:
            scale = _floats("input_scale", self.input_scale)
            if scale.ndim != 1 or scale.size == 0:
                raise ValueError(
                    f"input_scale must have one value an input, got shape {scale.shape}"
                )
            names, fitted = _names(self.input_scale), list(getattr(self, "feature_names_in_", ()))
            if names and fitted and names != fitted:
                raise ValueError(f"input_scale must have the names {fitted}, in order, got {names}")
        return _core.OnlineOptions(
            check.integer("max_fields", self.max_fields),
            check.optional_number("half_life", self.half_life),
            scale,
        )

    @classmethod
    def _parameters_of(cls, model: Any) -> dict[str, Any]:
        options = model.options
        return {
            "max_fields": options.max_fields,
            "half_life": options.half_life,
            "input_scale": options.input_scale.copy() if options.input_scale.size else None,
        }


def _floats(name: str, values: ArrayLike) -> Floats:
    """scikit-learn's checks take longer than an update, and plain numbers pass them."""
    if type(values) in (np.ndarray, list, tuple) or np.isscalar(values):
        array = np.asarray(values)
        if array.dtype.kind in "fiub":
            return check.forward(array.astype(np.float64, copy=False))
    return check.floats(name, np.ma.atleast_1d(values)).reshape(np.shape(values))


def _one_target(y: ArrayLike) -> Floats:
    target = _floats("y", y)
    if target.ndim == 2 and len(target) == 1:
        target = target[0]
    if target.ndim > 1:
        raise ValueError(f"y must be a number or 1-D, or one row, got shape {target.shape}")
    return target


def _names(values: Any) -> list[str]:
    """The columns of a frame, or the labels of a Series, unless they are positions or one row's."""
    if _frames.has_columns(values):
        return [_frames.label_text(name) for name in _frames.column_labels(values)]
    if _frames.is_series(values) and len(values) > 1:
        labels = list(values.index)
        return [] if _frames.are_positions(labels) else list(map(_frames.label_text, labels))
    return []


def _one_row(x: Any) -> Any:
    """One sample as a table of one row, with its column names if it has any."""
    if _frames.is_series(x):
        return _frames.as_row(x)
    row = x if _frames.has_columns(x) else np.atleast_2d(_floats("x", x))
    if len(row) != 1:
        raise ValueError(f"x must be one sample, (p,) or (1, p), got shape {np.shape(x)}")
    return row
