"""The findings as pictures, which the functions behind `localdr.plot` draw."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from localdr import plot
from localdr._report.findings import Findings
from localdr._validation import ClassValidation
from localdr.plot._inputs import (
    draw_coefficients,
    draw_contributions,
    draw_importance,
    most_unusual,
)
from localdr.plot._panels import panels_of
from localdr.plot._regression import draw_domain, draw_held_out
from localdr.plot._review import draw_outliers
from localdr.plot._validation import draw_confusion

# Each output takes four pictures. The tables cover all of them.
MOST_OUTPUTS_DRAWN = 4
# In inches: about the width of the text on the page.
_WIDTH, _HEIGHT = 8.4, 2.9
# More points than this take less room as pixels than as shapes.
_MOST_VECTOR_POINTS = 300
_STYLE: dict[str, Any] = {
    "font.size": 9,
    "legend.fontsize": "small",
    "legend.title_fontsize": "small",
    "axes.titlesize": "medium",
    # The browser sets the text, so that names in any script show.
    "svg.fonttype": "none",
    "svg.hashsalt": "localdr",
}


@contextmanager
def own_style() -> Iterator[None]:
    """A report looks the same whatever matplotlib settings the program has made."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def held_out(found: Findings) -> list[str]:
    if found.review is None:
        counts = found.held_out_confusion()
        return [_confusion(counts, found.model.classes_)] if counts.any() else []
    pictures = []
    for j in _drawn_outputs(found):
        if len(found.held_out_errors(j)) > 0:
            figure = _figure(height=1.1 * _HEIGHT)
            left, right = figure.subplots(1, 2)
            draw_held_out(found.model, found.review, j, left)
            left.legend(loc="best")  # without its own RMSE, which ignores any weights
            draw_outliers(found.model, found.review, j, right)
            pictures.append(_address(figure))
    return pictures


def validation(found: Findings) -> list[str]:
    if found.validation is None:
        return []
    if isinstance(found.validation, ClassValidation):
        return [_confusion(found.validation.confusion, found.validation.classes)]
    pictures = []
    for j in _drawn_outputs(found):
        figure = _figure()
        plot.validation(found.validation, output=j, ax=figure.subplots(1, 2))
        pictures.append(_address(figure))
    return pictures


def domain(found: Findings) -> list[str]:
    """All the given rows, beside the contributions of the most unusual one."""
    if found.queries is None:
        return []
    labels, diagnosis = found.queries.labels, found.queries.diagnosis
    row = most_unusual(diagnosis)[0]
    panels = panels_of(found.model, np.abs(diagnosis.contributions[row]))
    is_stacked = len(panels) > 1
    figure = _figure(height=(2.1 if is_stacked else 1.1) * _HEIGHT)
    first, second = figure.subplots(*((2, 1) if is_stacked else (1, 2)))
    draw_domain(diagnosis, labels, first)
    draw_contributions(diagnosis, row, labels[row], panels, second)
    return [_address(figure)]


def columns(found: Findings) -> list[str]:
    """Importance, and for a regressor the coefficients."""
    pictures = []
    for j in _drawn_outputs(found) or [None]:
        panels = panels_of(found.model, found.effects.importance(j))
        height = _HEIGHT * (0.8 if panels[-1].is_curve else 1.1)  # bars have names under them
        figure = _figure(height=height)
        draw_importance(found.effects, j, panels, figure.subplots())
        pictures.append(_address(figure))
        if j is not None:
            figure = _figure(height=height)
            draw_coefficients(found.effects, j, panels, figure.subplots())
            pictures.append(_address(figure))
    return pictures


def _drawn_outputs(found: Findings) -> range:
    return range(min(len(found.outputs), MOST_OUTPUTS_DRAWN))


def _confusion(counts: Any, classes: Any) -> str:
    side = float(np.clip(1.6 + 0.3 * len(counts), _HEIGHT, _WIDTH - 1))
    figure = _figure(side + 1, side)
    draw_confusion(counts, classes, figure.subplots())
    return _address(figure)


def _figure(width: float = _WIDTH, height: float = _HEIGHT) -> Figure:
    """pyplot does not know of it, so it opens no window and a notebook does not show it twice."""
    return Figure((width, height), layout="constrained")


def _address(figure: Figure) -> str:
    """The figure as SVG, within an address that an <img> can have as its source."""
    for points in figure.findobj(PathCollection):
        points.set_rasterized(np.shape(points.get_offsets())[0] > _MOST_VECTOR_POINTS)
    file = io.BytesIO()
    figure.savefig(file, format="svg", dpi=150, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
