"""The columns of X along a horizontal axis: a panel for each spectrum, and one for the rest."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.gridspec import GridSpec
from numpy.typing import ArrayLike, NDArray

from localdr import _arguments as check
from localdr._arguments import Floats
from localdr._frames import label_text
from localdr._lazy import LazyEstimator
from localdr.plot._axes import axes, literal, shortened
from localdr.plot._effects import spectra_of

# The names of more bars would overlap.
_MOST_BARS = 20
# A spectrum's panel is as wide as this many bars.
_SPECTRUM_WIDTH = 16
_AXIS_OF_UNIT = {
    r"nm": "wavelength (nm)",
    r"[uµμ]m": "wavelength (µm)",
    r"cm\^?[-−]1|cm⁻¹|1?/cm": "wavenumber (cm⁻¹)",
}


class Panel(NamedTuple):
    """Some columns, and where they go. A curve is drawn as a line, and the others as bars."""

    columns: NDArray[np.intp]
    positions: Floats
    title: str
    is_curve: bool
    names: tuple[str, ...] = ()


def panels_of(
    model: LazyEstimator, sizes: Floats, wavelengths: ArrayLike | None = None
) -> list[Panel]:
    """Of too many bars, those with the largest `sizes` stay. Ignored columns are left out."""
    count, labels = model.n_features_in_, model._input_labels
    columns = used_columns(model)
    if wavelengths is None:
        places = np.full(count, np.nan) if model.wavelengths_ is None else model.wavelengths_
        curves = spectra_of(model)
    else:
        places, curves = _checked(wavelengths, count), []

    # Columns that are too few or too rough to count as a spectrum may still have wavelengths.
    placed = columns[np.isfinite(places[columns])]
    is_short = all(block.kind != "spectrum" for block in model.blocks_)
    if (is_short or wavelengths is not None) and len(placed) > 1:
        curves = [placed[np.argsort(places[placed])]]

    named = labels if wavelengths is None else []
    panels = [_curve(each, places[each], [named[j] for j in each if named]) for each in curves]
    rest = np.setdiff1d(columns, np.concatenate([columns[:0], *curves]))
    if len(rest) > 0 or not panels:
        panels.append(_bars(rest, sizes, labels or list(range(count)), "other " * bool(panels)))
    return panels


def used_columns(model: LazyEstimator) -> NDArray[np.intp]:
    used = [j for block in model.blocks_ if block.kind != "ignored" for j in block.columns]
    return np.array(sorted(used), np.intp)


def split(ax: Axes | None, panels: list[Panel]) -> list[Axes]:
    """Labelled axes for each panel. The first is `ax`, which makes room as for a colorbar."""
    ax = axes(ax, 6.5 if len(panels) == 1 else 9.5)
    all_axes = [ax]
    if len(panels) > 1:
        left, bottom, right, top = ax.get_position().extents
        place = ax.get_subplotspec() or GridSpec(1, 1, None, left, bottom, right, top)[0]
        widths = [_SPECTRUM_WIDTH if each.is_curve else 2 + len(each.columns) for each in panels]
        grid = place.subgridspec(1, len(panels), width_ratios=widths)
        ax.set_subplotspec(grid[0])
        all_axes += [ax.figure.add_subplot(grid[k]) for k in range(1, len(panels))]
    for each, panel in zip(all_axes, panels, strict=True):
        each.set_xlabel(panel.title)
        if panel.is_curve:
            each.margins(x=0)
        else:
            is_long = max(map(len, panel.names), default=0) > 2
            slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
            each.set_xticks(panel.positions, panel.names, **(slant if is_long else {}))
            each.set_xlim(-0.8, len(panel.columns) - 0.2)
    return all_axes


def _checked(wavelengths: ArrayLike, count: int) -> Floats:
    places = check.floats("wavelengths", wavelengths)
    if places.shape != (count,) or np.isinf(places).any():
        raise ValueError(f"wavelengths must be {count} numbers, with NaN for a column without one")
    return places


def _curve(columns: NDArray[np.intp], places: Floats, labels: list[Any]) -> Panel:
    ends = [literal(shortened(label)) for label in labels[:1] + labels[-1:]]
    if not np.isfinite(places).all():
        title = "column" + (", from {} to {}".format(*ends) if labels else "")
        return Panel(columns, columns.astype(float), title, is_curve=True)
    text = label_text(labels[0]) if labels else ""
    for unit, title in _AXIS_OF_UNIT.items():
        if re.search(rf"\d[ _(\[]*({unit})[)\]]?\s*$", text):
            return Panel(columns, places, title, is_curve=True)
    # The number in a label such as "lag 3" need not be a wavelength.
    is_number = re.fullmatch(r"[\d\s.,e+-]*", text)
    title = "wavelength" if is_number else "columns {} to {}".format(*ends)
    return Panel(columns, places, title, is_curve=True)


def _bars(columns: NDArray[np.intp], sizes: Floats, labels: list[Any], which: str) -> Panel:
    title = f"{which}column"
    if len(columns) > _MOST_BARS:
        title = f"the largest {_MOST_BARS} of {len(columns):,} {which}columns"
        columns = np.sort(columns[np.argsort(-sizes[columns], kind="stable")[:_MOST_BARS]])
    names = tuple(literal(shortened(labels[j])) for j in columns)
    return Panel(columns, np.arange(float(len(columns))), title, is_curve=False, names=names)
