"""Between the estimators' parameters and the C++ library's options."""

from numbers import Real
from typing import Any

import numpy as np

from localdr import _arguments as check
from localdr import _core
from localdr.preprocess import _from_core, _to_core

_NAMED_METRICS = {
    name: metric for name, metric in _core.Metric.__members__.items() if name != "matrix"
}


def set_components(options: _core.ModelOptions, value: Any, *, allow_auto: bool) -> None:
    if check.is_integer(value):
        options.n_components = check.integer("n_components", value)
    elif isinstance(value, Real) and 0 < float(value) < 1:
        options.variance = float(value)
    elif not (allow_auto and check.is_auto(value)):
        allowed = "a positive integer or a fraction in (0, 1)" + ", or 'auto'" * allow_auto
        raise ValueError(f"n_components must be {allowed}, got {value!r}")


def _set_metric(options: _core.LocalOptions, value: Any) -> None:
    if isinstance(value, str) and value in _NAMED_METRICS:
        options.metric = _NAMED_METRICS[value]
    elif np.ndim(value) == 2 and np.size(value) > 0:
        options.metric = _core.Metric.__members__["matrix"]
        options.metric_matrix = check.matrix("metric", value)
    else:
        names = ", ".join(map(repr, _NAMED_METRICS))
        raise ValueError(f"metric must be one of {names} or a square matrix, got {value!r}")


def local_options(method: str, estimator: Any) -> _core.LocalOptions:
    options = _core.LocalOptions()
    options.method = _core.Method.__members__[method]
    set_components(options, estimator.n_components, allow_auto=True)
    options.n_neighbors = check.optional_integer("n_neighbors", estimator.n_neighbors)
    options.kernel = check.choice("kernel", estimator.kernel, _core.Kernel.__members__)
    options.bandwidth = check.optional_number("bandwidth", estimator.bandwidth)
    _set_metric(options, estimator.metric)
    options.metric_components = check.integer("metric_components", estimator.metric_components)
    if not check.is_auto(estimator.scale):
        options.scale = check.flag("scale", estimator.scale, "True, False or 'auto'")
    options.extrapolation = check.choice(
        "extrapolation", estimator.extrapolation, _core.Extrapolation.__members__
    )
    options.max_samples = check.optional_integer("max_samples", estimator.max_samples)
    options.half_life = check.optional_number("half_life", estimator.half_life)
    options.outliers = check.choice("outliers", estimator.outliers, _core.Outliers.__members__)
    options.preprocess = _to_core(estimator.preprocess, "a list of steps or None")
    options.wavelengths = estimator._wavelengths()
    if hasattr(estimator, "max_iter"):
        options.max_iter = check.integer("max_iter", estimator.max_iter)
        options.tol = check.number("tol", estimator.tol)
    return options


def local_parameters(options: _core.LocalOptions) -> dict[str, Any]:
    """The reverse of `local_options`."""
    metric = options.metric.name
    return {
        "n_components": options.n_components or options.variance or "auto",
        "n_neighbors": options.n_neighbors,
        "kernel": options.kernel.name,
        "bandwidth": options.bandwidth,
        "metric": options.metric_matrix.copy() if metric == "matrix" else metric,
        "metric_components": options.metric_components,
        "scale": "auto" if options.scale is None else options.scale,
        "extrapolation": options.extrapolation.name,
        "max_samples": options.max_samples,
        "half_life": options.half_life,
        "outliers": options.outliers.name,
        "preprocess": _from_core(options.preprocess),
        "max_iter": options.max_iter,
        "tol": options.tol,
    }
