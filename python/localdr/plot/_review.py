"""The training rows as the model sees them."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, NullLocator, StrMethodFormatter

from localdr import _core
from localdr._arguments import Floats
from localdr._execution import execution
from localdr._lazy import Outlier
from localdr._local_estimator import QueryRegressor
from localdr.plot._arguments import Output, require_regressor
from localdr.plot._axes import ALERT_COLOR, MAIN_COLOR, axes, label_points

# A distance may be infinite, which no axis can show.
_FARTHEST = 1e100
# The axis of errors is linear up to this many times their median size, and logarithmic beyond.
_LINEAR_ERRORS = 6
_MOST_DECADES = 3  # labelled on each side of it


def review(model: QueryRegressor) -> _core.Review:
    require_regressor(model)
    with execution(model.n_jobs, model.verbose, "review") as run:
        found: _core.Review = model._fitted().review(run)
    return found


def set_aside(model: QueryRegressor, target: Output) -> dict[int, Outlier]:
    """What was set aside for one output, by row."""
    return {
        core.row: shown
        for core, shown in zip(model._fitted().outliers, model.outliers_, strict=True)
        if shown.reason == "inputs" or core.column == target.index
    }


def training_labels(model: QueryRegressor, found: _core.Review) -> list[Any]:
    return list(model._names.labels(found.rows))


def outliers(model: QueryRegressor, *, output: int | str = 0, ax: Axes | None = None) -> Axes:
    """Draw the training rows' held-out errors against their distances, and label those set aside.

    An error is reference − prediction. The distance is the largest of a row's held-out distances,
    as a multiple of its limit in the domain. A wrong reference lies far up or down, and a bad scan
    far to the right.

    Parameters
    ----------
    model : LWPLS, LWPCR, LWPCA, LWFA or AutoLWPLS
        A fitted model. Up to 5,000 of its rows are drawn, and all that were set aside.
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
    >>> plot.outliers(LWPLS().fit(meat.X_train, meat.y_train)).get_xlabel()
    'distance, as a multiple of its limit'
    """
    return draw_outliers(model, review(model), output, ax)


def draw_outliers(
    model: QueryRegressor, found: _core.Review, output: int | str, ax: Axes | None
) -> Axes:
    target = Output(model, output, found.errors)
    errors = -found.errors[:, target.index]  # the library's are prediction − reference
    distances = np.minimum(found.distances, _FARTHEST)
    aside = set_aside(model, target)
    reasons = np.array([aside[row].reason if row in aside else "" for row in found.rows])
    errors = np.where((reasons == "inputs") & np.isnan(errors), 0, errors)

    ax = axes(ax)
    ax.set_xscale("symlog", linthresh=1, linscale=2)
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    _scale_errors(ax, np.abs(errors[np.isfinite(errors)]))
    ax.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    ax.axvline(1, color="0.3", linestyle="--", linewidth=1, label="edge of the domain")
    for reason, name, marker, color in [
        ("", "kept", ".", MAIN_COLOR),
        ("reference", "wrong reference", "x", ALERT_COLOR),
        ("inputs", "wrong inputs", "+", "black"),
    ]:
        if (rows := (reasons == reason) & ~np.isnan(errors)).any():
            label = f"{name} ({rows.sum():,})"
            ax.scatter(distances[rows], errors[rows], 40, color, marker=marker, label=label)
    ax.margins(0.08)
    ax.set(xlabel="distance, as a multiple of its limit", xlim=(0, None))
    ax.set_ylabel(f"{target.label}:\nreference − held-out prediction")
    marked = np.flatnonzero((reasons != "") & ~np.isnan(errors))
    marked = marked[np.argsort(-np.abs(errors[marked]))]
    labels = training_labels(model, found)
    label_points(ax, [labels[i] for i in marked], distances[marked], errors[marked])
    # Within the axes it could hide the very points that matter.
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderaxespad=0)
    return ax


def _scale_errors(ax: Axes, sizes: Floats) -> None:
    """The ordinary errors get a linear stretch that stays readable however large the others are."""
    usual = np.median(sizes) if sizes.size else 0
    linear = float(f"{_LINEAR_ERRORS * usual:.0e}") or 1
    decades = np.log10(sizes.max(initial=linear)) - np.log10(linear)
    ax.set_yscale("symlog", linthresh=linear, linscale=max(decades / 2, 1))
    powers = np.arange(0, decades + 1, np.ceil(max(decades, 1) / _MOST_DECADES))
    ticks = linear * np.r_[0.5, 10**powers]
    ax.yaxis.set_major_locator(FixedLocator([*-ticks, 0, *ticks]))
    ax.yaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
