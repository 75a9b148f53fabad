"""The report that goes with a calibration: its errors on samples that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from localdr import _arguments as check
from localdr import _frames
from localdr._arguments import Floats
from localdr._base import Estimator
from localdr._screening import group_numbers

# The customary level of the tests, and the default coverage of `predict_interval`.
_LEVEL = 0.05
_COVERAGE = 0.9
# Normal errors lie further from the bias than this many SEP once in 370 samples.
OUTLIER_SEPS = 3
# More labels of outliers would make the table too wide.
_MOST_NAMED = 5


@dataclass(frozen=True)
class Samples:
    """The validated samples of one output, with replicates averaged."""

    name: str
    labels: list[Any]
    reference: Floats
    prediction: Floats
    is_outlier: NDArray[np.bool_]


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The result of `validate`. With several outputs each figure is an array.

    Errors are reference − prediction.

    Attributes
    ----------
    n, rmsep, r2
        The samples with a reference, their root mean squared error, and R².
    bias, sep
        The errors' mean, and their standard deviation (divisor n − 1).
    bias_limit, bias_significant
        t(0.975, n − 1) · SEP / √n, and whether the bias exceeds it.
    slope, intercept, slope_significant
        Of the reference regressed on the prediction, and whether the slope differs from 1 at the
        5% level.
    rpd, rpiq
        The reference's standard deviation, and its interquartile range, over SEP.
    coverage, in_domain
        The shares within the 90% interval, and in domain. None if the model has no such thing.
    outliers
        The positions of the rows whose error is more than 3 SEP from the bias. With several
        outputs, a list of such arrays.
    """

    n: Any
    rmsep: Any
    r2: Any
    bias: Any
    sep: Any
    bias_limit: Any
    bias_significant: Any
    slope: Any
    intercept: Any
    slope_significant: Any
    rpd: Any
    rpiq: Any
    coverage: Any
    in_domain: Any
    outliers: Any
    _samples: list[Samples] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        """Return every attribute by name."""
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    def _table(self) -> list[list[str]]:
        columns = [self._column(j) for j in range(len(self._samples))]
        return [[name, *(column[name] for column in columns)] for name in columns[0]]

    def _column(self, j: int) -> dict[str, str]:
        def figure(name: str) -> Any:
            return np.atleast_1d(getattr(self, name))[j]

        def verdict(name: str) -> str:
            return "yes" if figure(name) else "no"

        samples = self._samples[j]
        named = [str(samples.labels[i]) for i in np.flatnonzero(samples.is_outlier)]
        more = [f"{len(named) - _MOST_NAMED} more"] * (len(named) > _MOST_NAMED)
        shares = {"In the 90% interval": "coverage", "In domain": "in_domain"}
        return {
            "": samples.name,
            "Samples": f"{figure('n'):,}",
            "RMSEP": f"{figure('rmsep'):.4g}",
            "SEP": f"{figure('sep'):.4g}",
            "R²": f"{figure('r2'):.4f}",
            "Bias": f"{figure('bias'):.4g}",
            "Bias limit": f"{figure('bias_limit'):.4g}",
            "Bias exceeds its limit": verdict("bias_significant"),
            "Slope": f"{figure('slope'):.4f}",
            "Intercept": f"{figure('intercept'):.4g}",
            "Slope differs from 1": verdict("slope_significant"),
            "RPD": f"{figure('rpd'):.3g}",
            "RPIQ": f"{figure('rpiq'):.3g}",
            **{k: f"{figure(v):.0%}" for k, v in shares.items() if getattr(self, v) is not None},
            "Outliers": ", ".join(named[:_MOST_NAMED] + more) or "none",
        }

    def __repr__(self) -> str:
        table = self._table()
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in table
        )

    def _repr_html_(self) -> str:
        def line(name: str, cells: list[str], tag: str) -> str:
            values = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
            return f"<tr><th>{name}</th>{values}</tr>"

        lines = (line(name, cells, "td" if name else "th") for name, *cells in self._table())
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(lines)}</table>'


def validate(model: Any, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Validation:
    """Report how a calibration does on samples that it was not fitted on.

    Parameters
    ----------
    model : fitted regressor, or a pipeline that ends in one
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The references. NaN is left out.
    groups : array-like of shape (n_samples,), optional
        The predictions, bounds and references of rows with equal groups are averaged first.

    Examples
    --------
    >>> from localdr import LWPLS, datasets, validate
    >>> meat = datasets.load_tecator()
    >>> validate(LWPLS().fit(meat.X_train, meat.y_train), meat.X_test, meat.y_test).n
    43
    """
    if is_classifier(model):
        raise ValueError(f"model must be a regressor, got {type(model).__name__}")
    _frames.require_aligned(X, y=y, groups=groups)
    model, rows = _last_step(model, X)
    predictions = check.targets(model.predict(rows))[0]
    if isinstance(model, Estimator):
        model._targets(check.unmasked(y))  # refuses other columns than the fitted ones
    references, flat = check.targets(check.unmasked(y))
    if references.shape != predictions.shape:
        raise ValueError(
            f"y must have {len(predictions)} rows, as X has, and {predictions.shape[1]} "
            f"column(s), as the model has outputs; got shape {np.shape(y)}"
        )
    if np.isinf(references).any() or not np.isfinite(predictions).all():
        raise ValueError("y contains infinity, or the predictions are not finite")
    by_row = {"reference": references, "prediction": predictions}
    if hasattr(model, "predict_interval") and isinstance(model, Estimator):
        bounds = (np.reshape(b, references.shape) for b in model.predict_interval(rows, _COVERAGE))
        by_row |= dict(zip(("lower", "upper"), bounds, strict=True))
    if hasattr(model, "diagnose") and isinstance(model, Estimator):
        inside = model.diagnose(rows).in_domain[:, None]
        by_row["in_domain"] = np.broadcast_to(inside, references.shape)

    numbers, labels = _samples_of(X, groups, len(references))
    results = [
        _one_output(name, {key: values[:, j] for key, values in by_row.items()}, numbers, labels)
        for j, name in enumerate(_output_names(model, y, references.shape[1]))
    ]
    figures = {name: [each[name] for each, _ in results] for name in results[0][0]}
    for name, values in figures.items():
        if flat or values[0] is None:
            figures[name] = values[0]
        elif name != "outliers":
            figures[name] = np.array(values)  # type: ignore[assignment]
    return Validation(**figures, _samples=[samples for _, samples in results])


def _last_step(model: Any, X: Any) -> tuple[Any, Any]:
    """A search or a pipeline passes on only `predict`."""
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, Pipeline):
        return model, X
    for _, step in model.steps[:-1]:
        X = X if step in (None, "passthrough") else step.transform(X)
    return _last_step(model[-1], X)


def _output_names(model: Any, y: Any, count: int) -> list[str]:
    series = getattr(y, "name", None)
    for names in (
        _frames.column_labels(y),
        [] if series in (None, "") else [series],
        getattr(model, "_output_names", []),
    ):
        if len(names) == count:
            return [str(name) for name in names]
    return ["y"] if count == 1 else [f"output {j}" for j in range(count)]


def _samples_of(X: Any, groups: Any, rows: int) -> tuple[NDArray[np.intp], list[Any]]:
    """Each row's sample, named by its first row; and a label for each row."""
    if groups is None:
        index = _frames.row_labels(X)
        return np.arange(rows), list(range(rows)) if index is None else index.tolist()
    numbers = group_numbers(groups)
    if len(numbers) != rows:
        raise ValueError(f"groups must have one entry for each of the {rows} rows")
    _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    return first[inverse], np.asarray(groups).ravel().tolist()


def _one_output(
    name: str, by_row: dict[str, Floats], numbers: NDArray[np.intp], labels: list[Any]
) -> tuple[dict[str, Any], Samples]:
    # A sample's reference may stand beside only one of its scans.
    firsts = np.unique(numbers[~np.isnan(by_row["reference"])])
    if (n := len(firsts)) < 3:
        raise ValueError(f"validation needs at least 3 samples with a reference of {name}, got {n}")

    def averaged(values: Floats) -> Floats:
        known = ~np.isnan(values)
        sums, counts = (np.bincount(numbers[known], w)[firsts] for w in (values[known], None))
        return np.asarray(sums / counts)

    means = {key: averaged(values.astype(float)) for key, values in by_row.items()}
    reference, prediction = means["reference"], means["prediction"]
    figures = _statistics(reference, prediction)
    is_outlier = np.abs(reference - prediction - figures["bias"]) > OUTLIER_SEPS * figures["sep"]
    figures["coverage"] = figures["in_domain"] = None
    if "lower" in means:
        figures["coverage"] = float(
            np.mean((means["lower"] <= reference) & (reference <= means["upper"]))
        )
    if "in_domain" in means:
        figures["in_domain"] = float(means["in_domain"].mean())
    figures["outliers"] = np.flatnonzero(np.isin(numbers, firsts[is_outlier]))
    return figures, Samples(name, [labels[i] for i in firsts], reference, prediction, is_outlier)


@np.errstate(divide="ignore", invalid="ignore")
def _statistics(reference: Floats, prediction: Floats) -> dict[str, Any]:
    n, errors = len(reference), reference - prediction
    sep, centered = errors.std(ddof=1), prediction - prediction.mean()
    bias_limit = stats.t.ppf(1 - _LEVEL / 2, n - 1) * sep / np.sqrt(n)
    tilt = centered @ errors / (centered @ centered)
    residuals = errors - errors.mean() - tilt * centered
    tilt_error = np.sqrt(residuals @ residuals / (n - 2) / (centered @ centered))
    figures = {
        "rmsep": np.sqrt(np.mean(errors**2)),
        "r2": 1 - np.mean(errors**2) / reference.var(),
        "bias": errors.mean(),
        "sep": sep,
        "bias_limit": bias_limit,
        "bias_significant": abs(errors.mean()) > bias_limit,
        "slope": 1 + tilt,
        "intercept": errors.mean() - tilt * prediction.mean(),
        "slope_significant": abs(tilt) > stats.t.ppf(1 - _LEVEL / 2, n - 2) * tilt_error,
        "rpd": reference.std(ddof=1) / sep,
        "rpiq": stats.iqr(reference) / sep,
    }
    return {"n": n} | {name: value.item() for name, value in figures.items()}
