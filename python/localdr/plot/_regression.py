"""Pictures of what local regression models do, and of the local dimension of data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray
from sklearn.preprocessing import StandardScaler

from localdr import _arguments as check
from localdr import _core, _diagnosis, _frames
from localdr._arguments import Floats
from localdr._lazy import LazyEstimator
from localdr._local_estimator import LocalRegressor, QueryRegressor
from localdr._local_model import fit_weighted
from localdr.plot._arguments import Output, require_lazy, require_regressor, sample_labels
from localdr.plot._axes import ALERT_COLOR, MAIN_COLOR, axes, label_points
from localdr.plot._review import review, set_aside, training_labels

# The axes of T² and Q are logarithmic this far below the limit, and linear from there to 0.
_DECADES_BELOW_LIMIT = 4
_MOST_DECADES = 8  # labelled on those axes
_LARGEST_DECADE = 308  # of a float


def predicted_vs_measured(
    model: QueryRegressor,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    output: int | str = 0,
    predictions: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw predictions against measurements, with the rows that are out of domain as crosses.

    The crosses are labelled by the index of X. Without X and y it draws the training rows, each
    predicted without itself and its replicates.

    Parameters
    ----------
    model : LWPLS, LWPCR, LWPCA, LWFA or AutoLWPLS
        A fitted model.
    X : array-like of shape (n_samples, n_features), optional
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), optional
    output : int or str, default=0
        Which of several outputs to draw: its position, or its name if y is a frame.
    predictions : array-like of the shape of y, optional
        Drawn in place of the model's own. Rows that hold NaN are left out.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot
    >>> meat = datasets.load_tecator()
    >>> model = LWPLS().fit(meat.X_train, meat.y_train)
    >>> plot.predicted_vs_measured(model, meat.X_test, meat.y_test).get_xlabel()
    'measured y'
    """
    if (X is None) != (y is None) or (X is None and predictions is not None):
        raise ValueError("pass both X and y, or neither of them and no predictions")
    if X is None or y is None:
        return draw_held_out(model, review(model), output, ax)
    require_regressor(model)
    _frames.require_aligned(X, y=y, predictions=predictions)
    found = model.diagnose(X)
    target = Output(model, output, found.prediction, y)
    measured = target.measured(y)
    given = found.prediction if predictions is None else predictions
    predicted, labels = target.column("predictions", given), sample_labels(X, len(measured))
    return _draw_predictions(target, measured, predicted, found.in_domain, labels, "RMSE", ax)


def draw_held_out(
    model: QueryRegressor, found: _core.Review, output: int | str, ax: Axes | None
) -> Axes:
    """The training rows, without the values that were set aside."""
    target = Output(model, output, found.errors)
    measured = found.references[:, target.index].copy()
    measured[np.isin(found.rows, list(set_aside(model, target)))] = np.nan
    predicted, labels = measured + found.errors[:, target.index], training_labels(model, found)
    inside = found.distances <= 1
    return _draw_predictions(target, measured, predicted, inside, labels, "held-out RMSE", ax)


def _draw_predictions(
    target: Output,
    measured: Floats,
    predicted: Floats,
    inside: NDArray[np.bool_],
    labels: Sequence[Any],
    error_name: str,
    ax: Axes | None,
) -> Axes:
    errors = measured - predicted
    known = ~np.isnan(errors)
    if not known.any():
        raise ValueError("y or predictions holds only NaN")

    ax = axes(ax)
    ends = [measured[known].min(), measured[known].max()]
    ax.plot(ends, ends, color="0.4", linewidth=1, zorder=0)
    _scatter_by_domain(ax, measured[known], predicted[known], inside[known])
    ax.margins(0.08)
    _label_worst(ax, labels, measured, predicted, known & ~inside, np.abs(errors))
    ax.set(xlabel=f"measured {target.label}", ylabel=f"predicted {target.label}")
    ax.legend(loc="best", title=f"{error_name} {rmse(errors[known]):.3g}")
    return ax


def component_errors(
    model: LocalRegressor,
    X: ArrayLike,
    y: ArrayLike,
    *,
    output: int | str = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the RMSE of the bare local models with 1 to ``n_components_`` components.

    Fit the model with more components than you expect to need, and pass rows it was not fitted on.

    Parameters
    ----------
    model : LWPLS, LWPCR, LWPCA or LWFA
        Fitted with a count of components, or with "auto".
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
    output : int or str, default=0
        Which of several outputs to draw: its position, or its name if y is a frame.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot
    >>> meat = datasets.load_tecator()
    >>> model = LWPLS(20).fit(meat.X_train, meat.y_train)
    >>> plot.component_errors(model, meat.X_test, meat.y_test).get_ylabel()
    'RMSE of y'
    """
    if not hasattr(model, "predict_path"):
        raise TypeError(
            f"{type(model).__name__} has no single component count to vary; "
            "pass an LWPLS, LWPCR, LWPCA or LWFA"
        )
    _frames.require_aligned(X, y=y)
    path = model.predict_path(X)
    target = Output(model, output, path[:, 0], y)
    measured = target.measured(y)
    known = ~np.isnan(measured)
    steps = path.swapaxes(0, 1)
    errors = [rmse((target.column("predictions", step) - measured)[known]) for step in steps]
    best = int(np.argmin(errors))

    ax = axes(ax)
    ax.plot(range(1, len(errors) + 1), errors, marker="o", markersize=4, color=MAIN_COLOR)
    lowest = f"lowest: {errors[best]:.3g} with {best + 1}"
    ax.scatter(best + 1, errors[best], s=130, facecolors="none", edgecolors="black", label=lowest)
    ax.set(xlabel="components", ylabel=f"RMSE of {target.label}", ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.legend(loc="best")
    return ax


def domain(model: LazyEstimator, X: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw each row's T² and Q, with their limits.

    Rows that are out of domain are crosses, labelled by the index of X. One within both limits
    fails another test of `diagnose`.

    Parameters
    ----------
    model : local regressor or classifier
        A fitted model.
    X : array-like of shape (n_samples, n_features)
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot
    >>> meat = datasets.load_tecator()
    >>> plot.domain(LWPLS().fit(meat.X_train, meat.y_train), meat.X_test).get_xlabel()
    'T²: distance within the local components'
    """
    require_lazy(model)
    found = model.diagnose(X)
    return draw_domain(found, sample_labels(X, len(found.t2)), axes(ax))


def draw_domain(found: _diagnosis.Diagnosis, labels: Sequence[Any], ax: Axes) -> Axes:
    limits = found.limits
    ax.set_xscale("symlog", linthresh=_linear_below(limits.t2))
    ax.set_yscale("symlog", linthresh=_linear_below(limits.q_residual))
    ax.set(xlim=_decades(found.t2, limits.t2), ylim=_decades(found.q_residual, limits.q_residual))
    _scatter_by_domain(ax, found.t2, found.q_residual, found.in_domain)
    ax.axvline(limits.t2, color="0.3", linestyle="--", linewidth=1, label="limits")
    ax.axhline(limits.q_residual, color="0.3", linestyle="--", linewidth=1)
    _label_worst(ax, labels, found.t2, found.q_residual, ~found.in_domain, found.q_residual)
    ax.locator_params(numticks=_MOST_DECADES)
    ax.set_xlabel("T²: distance within the local components")
    ax.set_ylabel("Q: distance from the local components")
    ax.legend(loc="best")
    return ax


def local_dimension(
    X: ArrayLike,
    queries: ArrayLike | None = None,
    variance: float = 0.9,
    n_neighbors: int | None = 100,
    *,
    scale: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a histogram of `localdr.local_dimension`, beside the count that all of X needs.

    Parameters
    ----------
    X, queries, variance, n_neighbors, scale
        As for `localdr.local_dimension`.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import numpy as np
    >>> from localdr import plot
    >>> t = np.linspace(0, 6, 1000)
    >>> plot.local_dimension(np.c_[np.cos(t), np.sin(t), t / 3]).get_xlabel()
    'components for 90% of the variance'
    """
    local = _diagnosis.local_dimension(X, queries, variance, n_neighbors, scale=scale)
    rows = check.matrix("X", X)
    rows = StandardScaler().fit_transform(rows) if scale else rows
    whole = fit_weighted(rows, np.zeros(len(rows)), method="pcr", n_components=variance)
    overall = whole.n_components

    ax = axes(ax)
    ax.bar(*np.unique(local, return_counts=True), color=MAIN_COLOR, label="around each row")
    ax.axvline(overall, color="black", linestyle="--", label=f"all rows together: {overall}")
    ax.set(xlabel=f"components for {100 * variance:g}% of the variance", ylabel="rows")
    ax.set_xlim(local.min(initial=overall) - 0.8, local.max(initial=overall) + 0.8)
    ax.margins(y=0.25)  # room for the legend
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.legend(loc="best")
    return ax


def _linear_below(limit: float) -> float:
    return float(10 ** (np.floor(np.log10(limit or 1)) - _DECADES_BELOW_LIMIT))


def _decades(values: Floats, limit: float) -> tuple[float, float]:
    """A range of whole powers of ten, so that the axis has labels, or one from just below 0."""
    linear = _linear_below(limit)
    least, most = values.min(initial=limit), values.max(initial=limit or 1)
    low = 10 ** np.floor(np.log10(least) - 0.1) if least > 2 * linear else -0.3 * linear
    return low, 10 ** min(np.ceil(np.log10(most) + 0.1), _LARGEST_DECADE)


def rmse(errors: Floats) -> float:
    return float(np.hypot.reduce(errors) / np.sqrt(len(errors)))


def _label_worst(
    ax: Axes, labels: Sequence[Any], x: Floats, y: Floats, marked: NDArray[np.bool_], sizes: Floats
) -> None:
    rows = np.flatnonzero(marked)[np.argsort(-sizes[marked])]
    label_points(ax, [labels[i] for i in rows], x[rows], y[rows])


def _scatter_by_domain(ax: Axes, x: Floats, y: Floats, inside: NDArray[np.bool_]) -> None:
    groups = [
        (inside, "in domain", "o", MAIN_COLOR, 0.0),
        (~inside, "out of domain", "x", ALERT_COLOR, 1.6),
    ]
    for rows, name, marker, color, width in groups:
        label = f"{name} ({rows.sum():,})"
        ax.scatter(x[rows], y[rows], 28, color, marker=marker, linewidths=width, label=label)
