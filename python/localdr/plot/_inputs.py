"""Pictures along the columns of X: coefficients, importance, and what made a row unusual."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from localdr import _frames
from localdr._arguments import Floats
from localdr._diagnosis import Diagnosis
from localdr._lazy import LazyEstimator
from localdr.plot._arguments import require_lazy, sample_labels
from localdr.plot._axes import ALERT_COLOR, MAIN_COLOR, literal, shortened
from localdr.plot._effects import Effects, effects_of
from localdr.plot._panels import Panel, panels_of, split

# Training rows seldom depart by more standard deviations than this.
_USUAL_DEPARTURE = 3
# A departure may be as large as a float, which no axis can show.
_FARTHEST = 1e100
_TITLE_WIDTH = 55
_BAND: dict[str, Any] = {"color": MAIN_COLOR, "alpha": 0.3, "lw": 0, "label": "80% of the rows"}


def coefficients(
    model: LazyEstimator,
    X: ArrayLike | None = None,
    *,
    wavelengths: ArrayLike | None = None,
    output: int | str = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw the median of the local coefficients, with a band that holds 80% of the rows'.

    A wide band shows where the local models differ. The training rows' mean spectrum lies behind.
    Each spectrum has its own panel, and the other columns share one as bars.

    Parameters
    ----------
    model : local regressor or classifier
        A fitted model.
    X : array-like of shape (n_samples, n_features), optional
        By default up to 200 training rows.
    wavelengths : array-like of shape (n_features,), optional
        By default the model's ``wavelengths_``. NaN marks a column that has none.
    output : int or str, default=0
        Which output or class to draw: its position, or its name.
    ax : matplotlib.axes.Axes, optional
        Further panels take their room from it.

    Returns
    -------
    matplotlib.axes.Axes
        That of the first panel.

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot
    >>> meat = datasets.load_tecator()
    >>> model = LWPLS().fit(meat.X_train, meat.y_train)
    >>> plot.coefficients(model, meat.X_test, wavelengths=meat.wavelengths).get_xlabel()
    'wavelength'
    """
    effects = effects_of(model, X)
    panels = panels_of(model, effects.importance(output), wavelengths)
    return draw_coefficients(effects, output, panels, ax)


def draw_coefficients(
    effects: Effects, output: int | str, panels: list[Panel], ax: Axes | None
) -> Axes:
    bands = np.quantile(effects.coef[:, effects.position(output)], [0.1, 0.5, 0.9], axis=0)
    all_axes = split(ax, panels)
    for each, panel in zip(all_axes, panels, strict=True):
        x, (low, median, high) = panel.positions, bands[:, panel.columns]
        each.axhline(0, color="0.5", linewidth=0.8)
        if panel.is_curve:
            each.fill_between(x, low, high, **_BAND)
            each.plot(x, median, color=MAIN_COLOR, linewidth=1.3, label="median")
            _draw_mean_behind(each, x, effects.means[panel.columns])
        else:
            each.use_sticky_edges = False
            each.bar(x, high - low, 0.7, low, **_BAND)
            each.hlines(median, x - 0.35, x + 0.35, color=MAIN_COLOR, label="median")
        each.margins(y=0.2)  # room for the legend
    all_axes[0].set_ylabel(f"coefficient for\n{effects.label(output)}")
    all_axes[0].legend(loc="upper left", ncols=2, frameon=False)
    return all_axes[0]


def importance(
    model: LazyEstimator,
    X: ArrayLike | None = None,
    *,
    wavelengths: ArrayLike | None = None,
    output: int | str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how far the predictions would move, on average, without each column's information.

    A single column is put at its training mean. In a spectrum, the band around each wavelength, a
    tenth of the spectrum wide, is given the shape that it has in the mean spectrum. The local
    coefficients turn that into a change of y, so columns in different units can be compared.

    Parameters
    ----------
    model, X, wavelengths, ax
        As for `coefficients`.
    output : int or str, optional
        Which output or class to draw. By default the first output, or the average over the classes.

    Returns
    -------
    matplotlib.axes.Axes
        That of the first panel.

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot
    >>> meat = datasets.load_tecator()
    >>> plot.importance(LWPLS().fit(meat.X_train, meat.y_train)).get_xlabel()
    'column'
    """
    effects = effects_of(model, X)
    panels = panels_of(model, effects.importance(output), wavelengths)
    return draw_importance(effects, output, panels, ax)


def draw_importance(
    effects: Effects, output: int | str | None, panels: list[Panel], ax: Axes | None
) -> Axes:
    sizes = effects.importance(output)
    all_axes = split(ax, panels)
    for each, panel in zip(all_axes, panels, strict=True):
        _draw_heights(each, panel, sizes, MAIN_COLOR)
        if panel.is_curve:
            _draw_mean_behind(each, panel.positions, effects.means[panel.columns])
        each.set_ylim(0, 1.08 * sizes.max() or 1)
    is_average = output is None and effects.are_classes
    moved = "the classes" if is_average else effects.label(output or 0)
    all_axes[0].set_ylabel(f"mean effect on\n{moved}")
    return all_axes[0]


def contributions(
    model: LazyEstimator,
    x: ArrayLike,
    *,
    wavelengths: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw which readings make a row unusual, under the reason that it is out of domain.

    Each is the reading less what the rest of its row predicts, in the standard deviations that
    training rows show there. They are the row's `Diagnosis.contributions`.

    Parameters
    ----------
    model, wavelengths, ax
        As for `coefficients`.
    x : array-like of shape (n_features,) or (n_samples, n_features)
        One row, such as ``X.loc[label]``. Of a table it draws the row with the largest
        contribution, among those out of domain if there are any.

    Returns
    -------
    matplotlib.axes.Axes
        That of the first panel.

    Examples
    --------
    >>> from localdr import LWPLS, datasets, plot
    >>> meat = datasets.load_tecator()
    >>> model = LWPLS().fit(meat.X_train, meat.y_train)
    >>> plot.contributions(model, meat.X_train[5]).get_title()
    'In domain'
    """
    require_lazy(model)
    X = _frames.as_row(x) if np.ndim(x) == 1 else x
    found = model.diagnose(X)
    row, count = most_unusual(found)[0], len(found.in_domain)
    has_label = count > 1 or _frames.row_labels(X) is not None
    panels = panels_of(model, np.abs(found.contributions[row]), wavelengths)
    label = sample_labels(X, count)[row] if has_label else None
    return draw_contributions(found, row, label, panels, ax)


def most_unusual(found: Diagnosis) -> list[int]:
    """The rows out of domain and then the others, each by their largest contribution."""
    largest = np.abs(found.contributions).max(axis=1)
    rows: list[int] = np.lexsort([-largest, found.in_domain]).tolist()
    return rows


def draw_contributions(
    found: Diagnosis, row: int, label: object, panels: list[Panel], ax: Axes | None
) -> Axes:
    departures = found.contributions[row].clip(-_FARTHEST, _FARTHEST)
    reach = 1.2 * max(np.abs(departures).max(), _USUAL_DEPARTURE)
    all_axes = split(ax, panels)
    for each, panel in zip(all_axes, panels, strict=True):
        each.axhspan(-_USUAL_DEPARTURE, _USUAL_DEPARTURE, color="0.92", zorder=0)
        each.axhline(0, color="0.5", linewidth=0.8)
        _draw_heights(each, panel, departures, MAIN_COLOR if found.in_domain[row] else ALERT_COLOR)
        each.set_ylim(-reach, reach)
    verdict = found.reason[row] or "in domain"
    title = verdict[0].upper() + verdict[1:] if label is None else f"{shortened(label)}: {verdict}"
    all_axes[0].set_title(literal(textwrap.fill(title, _TITLE_WIDTH)), fontsize="medium")
    all_axes[0].set_ylabel("reading − expected (SD)")
    return all_axes[0]


def _draw_heights(ax: Axes, panel: Panel, values: Floats, color: str) -> None:
    x, heights = panel.positions, values[panel.columns]
    if panel.is_curve:
        ax.fill_between(x, heights, color=color, alpha=0.3, linewidth=0)
        ax.plot(x, heights, color=color, linewidth=1.3)
    else:
        ax.bar(x, heights, 0.7, color=color)


def _draw_mean_behind(ax: Axes, x: Floats, means: Floats) -> None:
    behind = ax.twinx()
    behind.plot(x, means, color="0.75", linewidth=2.5)
    behind.margins(x=0)
    behind.set_ylabel("mean spectrum", color="0.45")
    behind.tick_params(axis="y", colors="0.45")
    ax.set_zorder(behind.get_zorder() + 1)
    ax.patch.set_visible(False)
