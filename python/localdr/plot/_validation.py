"""The picture that goes with a validation report."""

from __future__ import annotations

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from localdr._validation import ClassValidation, Validation
from localdr.plot._arguments import output_position
from localdr.plot._axes import ALERT_COLOR, MAIN_COLOR, axes, label_points, literal, shortened

# Names and counts of more classes would overlap.
_MOST_CLASSES_NAMED = 25


def validation(
    report: Validation | ClassValidation, *, output: int | str = 0, ax: Any = None
) -> Any:
    """Draw the references, and the errors, against the predictions. Outliers are labelled.

    An error is reference − prediction. For a classifier it draws the confusion matrix, on one
    axes, and returns that.

    Parameters
    ----------
    report : Validation or ClassValidation
        From `localdr.validate`.
    output : int or str, default=0
        Which of several outputs to draw: its position, or its name.
    ax : two matplotlib.axes.Axes, optional

    Returns
    -------
    The two axes.

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot, validate
    >>> meat = datasets.load_tecator()
    >>> model = LWPLS().fit(meat.X_train, meat.y_train)
    >>> plot.validation(validate(model, meat.X_test, meat.y_test))[0].get_ylabel()
    'reference y'
    """
    if isinstance(report, ClassValidation):
        return draw_confusion(report.confusion, report.classes, axes(ax))
    if not isinstance(report, Validation):
        raise TypeError(f"report must come from localdr.validate, got {type(report).__name__}")
    names = [samples.name for samples in report._samples]
    j = output_position(output, names, len(names))
    if ax is not None and np.array(ax).size != 2:
        raise ValueError("ax must be two axes: for the references, and for the errors")
    samples = report._samples[j]
    rmsep, bias, sep, slope, intercept = (
        np.atleast_1d(getattr(report, name))[j]
        for name in ("rmsep", "bias", "sep", "slope", "intercept")
    )

    left, right = (
        plt.subplots(1, 2, figsize=(9.5, 4), layout="constrained")[1] if ax is None else ax
    )
    x, marked = samples.prediction, samples.is_outlier
    errors = samples.reference - x
    ends = np.array([x.min(), x.max()])
    left.plot(ends, ends, color="0.4", linewidth=1, zorder=0, label="equal")
    left.plot(
        ends, intercept + slope * ends, "--", color="black", linewidth=1, label=f"slope {slope:.3f}"
    )
    right.axhline(0, color="0.4", linewidth=1, zorder=0)
    right.axhline(bias, color="black", linestyle="--", linewidth=1, label=f"bias {bias:.3g}")
    right.axhspan(bias - 2 * sep, bias + 2 * sep, color="0.93", zorder=-1, label="within 2 SEP")
    worst = np.flatnonzero(marked)[np.argsort(-np.abs(errors[marked]))]
    name = literal(samples.name)
    for panel, heights in ((left, samples.reference), (right, errors)):
        panel.scatter(x[~marked], heights[~marked], 16, MAIN_COLOR)
        panel.scatter(x[marked], heights[marked], 36, ALERT_COLOR, marker="x")
        panel.margins(0.08)
        label_points(panel, [samples.labels[i] for i in worst], x[worst], heights[worst])
        panel.set_xlabel(f"predicted {name}")
    left.set_ylabel(f"reference {name}")
    right.set_ylabel(f"{name}:\nreference − prediction")
    left.legend(loc="best", title=f"RMSEP {rmsep:.3g}")
    right.legend(loc="best", title=f"SEP {sep:.3g}")
    return left, right


def draw_confusion(counts: NDArray[np.intp], classes: NDArray[Any], ax: Axes) -> Axes:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="share of the true class")
    if len(counts) <= _MOST_CLASSES_NAMED:
        names = [literal(shortened(name)) for name in classes]
        ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(range(len(names)), names)
        for i, j in np.argwhere(counts):
            color = "white" if shares[i, j] > 0.5 else "black"
            ax.text(
                j, i, f"{counts[i, j]}", ha="center", va="center", color=color, fontsize="small"
            )
    accuracy = np.trace(counts) / counts.sum()
    ax.set(xlabel="predicted class", ylabel="true class", title=f"accuracy {accuracy:.1%}")
    return ax
