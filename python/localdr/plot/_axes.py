"""What the plots share."""

import re
from collections.abc import Sequence
from datetime import datetime

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from localdr._arguments import Floats
from localdr._frames import label_text

MAIN_COLOR, ALERT_COLOR = "#0072b2", "#d55e00"
# More labels on points would hide the points.
_MOST_POINT_LABELS = 8
# A longer label would overlap others, or squeeze the axes out of the figure.
_LONGEST_LABEL = 18
# About the size of a small character, as shares of the axes' width and height.
_CHARACTER = np.array([0.02, 0.055])


def axes(ax: Axes | None, width: float = 5.5) -> Axes:
    """`ax`, or new axes of a size that reads well in a document."""
    return plt.subplots(figsize=(width, 4), layout="constrained")[1] if ax is None else ax


def literal(text: object) -> str:
    """A user's text, so that matplotlib does not read it as a formula and SVG can hold it."""
    return re.sub(r"[\x00-\x09\x0b-\x1f]", " ", str(text)).replace("$", r"\$")


def written(label: object) -> str:
    """A row's or a column's label, without a float's needless digits or a date's midnight."""
    if isinstance(label, float):
        return f"{label:.15g}"
    return label_text(label).removesuffix(" 00:00:00" * isinstance(label, datetime))


def shortened(label: object) -> str:
    """Both ends stay, since long names often differ only in their last characters."""
    text, half = written(label), _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def label_points(ax: Axes, labels: Sequence[object], x: Floats, y: Floats) -> None:
    """Labels the points in the given order, but for those whose text would cover an earlier one.

    The axes must already have their scales and their data.
    """
    ax.autoscale_view()
    places = (ax.transScale + ax.transLimits).transform(np.column_stack([x, y]))
    taken: list[tuple[Floats, Floats]] = []
    for label, point, place in zip(labels, zip(x, y, strict=True), places, strict=True):
        text = shortened(label)
        side = -1 if place[0] > 0.5 else 1  # towards the middle, to stay within the axes
        half = _CHARACTER * [len(text) + 1, 1] / 2
        middle = place + half * [side, 1]
        if any((abs(middle - other) < half + its_half).all() for other, its_half in taken):
            continue
        ax.annotate(
            literal(text),
            point,
            (4 * side, 4),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            fontsize="small",
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
        )
        taken.append((middle, half))
        if len(taken) == _MOST_POINT_LABELS:
            return
