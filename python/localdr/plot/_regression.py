"""Pictures of what local regression models do, and of the local dimension of data."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray
from sklearn.preprocessing import StandardScaler

from localdr import _arguments as check
from localdr import _diagnosis, _frames
from localdr._arguments import Floats
from localdr._local_estimator import LocalRegressor, QueryRegressor
from localdr._local_model import fit_weighted
from localdr.plot._axes import ALERT_COLOR, MAIN_COLOR, axes
from localdr.plot._columns import Output, input_axis, require_regressor
from localdr.plot._review import review, set_aside

# More lines hide one another, and make the figure slow.
_MOST_LINES = 100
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

    Without X and y it draws the training rows, each predicted without itself and its replicates.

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
        target, measured, predicted, in_domain = _held_out(model, output)
    else:
        _frames.require_aligned(X, y=y, predictions=predictions)
        found = _diagnose(model, X)
        target, in_domain = Output(model, output, found.prediction, y), found.in_domain
        measured = target.measured(y)
        given = found.prediction if predictions is None else predictions
        predicted = target.column("predictions", given)
    known = ~np.isnan(predicted + measured)
    if not known.any():
        raise ValueError("y or predictions holds only NaN")

    ax = axes(ax)
    measured, predicted = measured[known], predicted[known]
    ends = [measured.min(), measured.max()]
    ax.plot(ends, ends, color="0.4", linewidth=1, zorder=0)
    _scatter_by_domain(ax, measured, predicted, in_domain[known])
    ax.set(xlabel=f"measured {target.label}", ylabel=f"predicted {target.label}")
    kind = "held-out " if X is None else ""
    ax.legend(loc="best", title=f"{kind}RMSE {_rmse(predicted - measured):.3g}")
    return ax


def _held_out(
    model: QueryRegressor, output: int | str
) -> tuple[Output, Floats, Floats, NDArray[np.bool_]]:
    """The training rows' references and held-out predictions, with NaN for values set aside."""
    found = review(model)
    target = Output(model, output, found.errors)
    measured = found.references[:, target.index].copy()
    measured[np.isin(found.rows, list(set_aside(model, target)))] = np.nan
    return target, measured, measured + found.errors[:, target.index], found.distances <= 1


def coefficients(
    model: QueryRegressor,
    X: ArrayLike,
    *,
    wavelengths: ArrayLike | None = None,
    output: int | str = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the local coefficients at each row of X as a line, shaded by the row's prediction.

    Of a large X, 100 rows that span the predictions are drawn. The median is that of all rows.

    Parameters
    ----------
    model : LWPLS, LWPCR, LWPCA, LWFA or AutoLWPLS
        A fitted model.
    X : array-like of shape (n_samples, n_features)
    wavelengths : array-like of shape (n_features,), optional
        By default the model's ``wavelengths_``, or else the names of a frame's columns.
    output : int or str, default=0
        Which of several outputs to draw: its position, or its name if y was a frame.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot
    >>> meat = datasets.load_tecator()
    >>> model = LWPLS().fit(meat.X_train, meat.y_train)
    >>> plot.coefficients(model, meat.X_test, wavelengths=meat.wavelengths).get_xlabel()
    'wavelength'
    """
    found = _diagnose(model, X)
    target = Output(model, output, found.prediction)
    predicted = target.column("predictions", found.prediction)
    wavelengths = model.wavelengths_ if wavelengths is None else wavelengths
    columns = input_axis(X, model.n_features_in_, wavelengths)
    order = np.argsort(columns.positions)
    positions = columns.positions[order]
    slopes = found.coef.reshape(len(predicted), -1, len(order))[:, target.index, order]
    ranks = np.linspace(0, len(predicted) - 1, min(len(predicted), _MOST_LINES))
    rows = np.argsort(predicted)[ranks.round().astype(int)]

    ax = axes(ax)
    # A single column has no line to draw, so each row gets a short dash.
    along = positions if len(positions) > 1 else positions + np.array([-0.25, 0.25])
    lines = [np.column_stack(np.broadcast_arrays(along, slopes[row])) for row in rows]
    shaded = LineCollection(lines, array=predicted[rows], cmap="viridis", linewidths=0.7)
    ax.add_collection(shaded)
    ax.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    median = np.broadcast_to(np.median(slopes, axis=0), along.shape)
    ax.plot(along, median, color="black", linestyle="--", linewidth=1.6, label="median")
    ax.figure.colorbar(shaded, ax=ax, label=f"predicted {target.label}")
    columns.label(ax)
    ax.set_ylabel("local coefficient")
    ax.legend(loc="best")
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
    errors = [_rmse((target.column("predictions", step) - measured)[known]) for step in steps]
    best = int(np.argmin(errors))

    ax = axes(ax)
    ax.plot(range(1, len(errors) + 1), errors, marker="o", markersize=4, color=MAIN_COLOR)
    lowest = f"lowest: {errors[best]:.3g} with {best + 1}"
    ax.scatter(best + 1, errors[best], s=130, facecolors="none", edgecolors="black", label=lowest)
    ax.set(xlabel="components", ylabel=f"RMSE of {target.label}", ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.legend(loc="best")
    return ax


def domain(model: QueryRegressor, X: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw each row's T² and Q, with their limits.

    A cross within both limits is a row that fails another test of `diagnose`.

    Parameters
    ----------
    model : LWPLS, LWPCR, LWPCA, LWFA or AutoLWPLS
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
    found = _diagnose(model, X)
    limits = found.limits
    ax = axes(ax)
    ax.set_xscale("symlog", linthresh=_linear_below(limits.t2))
    ax.set_yscale("symlog", linthresh=_linear_below(limits.q_residual))
    ax.set(xlim=_decades(found.t2, limits.t2), ylim=_decades(found.q_residual, limits.q_residual))
    _scatter_by_domain(ax, found.t2, found.q_residual, found.in_domain)
    ax.axvline(limits.t2, color="0.3", linestyle="--", linewidth=1, label="limits")
    ax.axhline(limits.q_residual, color="0.3", linestyle="--", linewidth=1)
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


def _diagnose(model: QueryRegressor, X: ArrayLike) -> _diagnosis.Diagnosis:
    require_regressor(model)
    return model.diagnose(X)


def _linear_below(limit: float) -> float:
    return float(10 ** (np.floor(np.log10(limit or 1)) - _DECADES_BELOW_LIMIT))


def _decades(values: Floats, limit: float) -> tuple[float, float]:
    """A range of whole powers of ten, so that the axis has labels, or one from just below 0."""
    linear = _linear_below(limit)
    least, most = values.min(initial=limit), values.max(initial=limit or 1)
    low = 10 ** np.floor(np.log10(least) - 0.1) if least > 2 * linear else -0.3 * linear
    return low, 10 ** min(np.ceil(np.log10(most) + 0.1), _LARGEST_DECADE)


def _rmse(errors: Floats) -> float:
    return float(np.hypot.reduce(errors) / np.sqrt(len(errors)))


def _scatter_by_domain(ax: Axes, x: Floats, y: Floats, inside: NDArray[np.bool_]) -> None:
    groups = [
        (inside, "in domain", "o", MAIN_COLOR, 0.0),
        (~inside, "out of domain", "x", ALERT_COLOR, 1.6),
    ]
    for rows, name, marker, color, width in groups:
        label = f"{name} ({rows.sum():,})"
        ax.scatter(x[rows], y[rows], 28, color, marker=marker, linewidths=width, label=label)
