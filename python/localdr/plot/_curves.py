"""Pictures of principal curves and trees, and of reciprocal curves."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, Literal

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike, NDArray
from sklearn.decomposition import PCA

from localdr import _arguments as check
from localdr import _frames
from localdr._arguments import Floats
from localdr._curve import Curve
from localdr._ordering import OrderingEstimator
from localdr._principal_curve import PrincipalCurve
from localdr._principal_tree import PrincipalTree
from localdr._reciprocal_curves import ReciprocalCurves
from localdr._warnings import ExtrapolationWarning
from localdr.plot._axes import axes, literal

# More rows hide one another, and make the figure slow.
_MOST_ROWS = 2000
_CURVE_COLOR = "crimson"
_FIRST_VERTEX: dict[str, Any] = {"marker": "o", "markevery": [0], "markerfacecolor": "white"}
_BRANCH_NUMBER: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "zorder": 7,
    "bbox": {"boxstyle": "round", "facecolor": "white", "edgecolor": _CURVE_COLOR},
}


def principal_curve(
    model: PrincipalCurve, X: ArrayLike, *, projections: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw a curve through its data, with the rows coloured by arc length.

    A ring marks arc length 0. Three columns are drawn in three dimensions. More are drawn on their
    first two principal components, and so are three if `ax` is flat. Of a large X, 2,000 rows are
    drawn. If X is the training data, crosses mark its `strays_`.

    Parameters
    ----------
    model : PrincipalCurve
        A fitted curve.
    X : array of shape (n_samples, n_features)
    projections : bool, default=True
        Join each row to its nearest point on the curve.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from localdr import PrincipalCurve, plot
    >>> X = [[0, 0], [1, 2], [2, 3], [3, 3], [4, 2]]
    >>> plot.principal_curve(PrincipalCurve().fit(X), X).get_xlabel()
    'x0'
    """
    curve = model.curve_
    arcs = curve.locate(X)
    ax = _axes_for(model, ax)
    _draw_block(ax, curve, X, "x", arcs, _strays_in(model, (curve, X)), projections)
    return ax


def principal_tree(
    model: PrincipalTree,
    X: ArrayLike,
    *,
    color: Literal["branch", "distance"] = "branch",
    projections: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree through its data, with each branch's number on it.

    A ring marks the root. Columns, many rows and strays are drawn as in `principal_curve`.

    Parameters
    ----------
    model : PrincipalTree
        A fitted tree.
    X : array of shape (n_samples, n_features)
    color : "branch" or "distance", default="branch"
        Colour the rows by their branch, or by their distance from the root along the tree.
    projections : bool, default=False
        Join each row to its nearest point on the tree.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from localdr import PrincipalTree, plot
    >>> X = [[k, abs(k)] for k in range(-20, 21)]
    >>> ax = plot.principal_tree(PrincipalTree(start=[0, 0]).fit(X), X)
    >>> [text.get_text() for text in ax.texts]
    ['0', '1']
    """
    if not isinstance(color, str) or color not in ("branch", "distance"):
        raise ValueError(f"color must be 'branch' or 'distance', got {color!r}")
    found = model._locate(X)
    ax = _axes_for(model, ax)
    colors = found.progress if color == "distance" else found.branch
    dots, lines = _draw_block(ax, model, X, "x", colors, _strays_in(model, (model, X)), projections)
    if color == "branch":
        hues = np.delete(np.arange(10), 3)  # red would hide the tree
        palette = plt.get_cmap("tab10")(np.resize(hues, model.n_branches_))
        dots.set(cmap=ListedColormap(palette), clim=(-0.5, model.n_branches_ - 0.5))
    else:
        ax.figure.colorbar(dots, ax=ax, label="distance from the root")
    for number, line in enumerate(lines):
        middle: list[Any] = [*(line[(len(line) - 1) // 2] + line[len(line) // 2]) / 2, str(number)]
        ax.text(*middle, **_BRANCH_NUMBER)
    return ax


def order_certainty(ranks: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw the range that holds 90% of each row's resampled ranks.

    The rows stand in the order of their median rank. A thin diagonal is a certain order, and rows
    whose ranges overlap could change places. Of many rows, 2,000 are drawn.

    Parameters
    ----------
    ranks : array of shape (n_resamples, n_samples)
        The result of `PrincipalCurve.resample`, or the `ranks` of `PrincipalTree.resample`.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from localdr import PrincipalCurve, plot
    >>> X = [[k, 2 * k] for k in range(10)]
    >>> ranks = PrincipalCurve().fit(X).resample(X, 20, random_state=0)
    >>> plot.order_certainty(ranks).get_title()
    'A typical rank is known to ± 0.00'
    """
    values = check.floats("ranks", ranks)
    if values.ndim != 2 or len(values) < 2 or values.size == 0:
        raise ValueError(
            f"ranks must have a row for each of 2 or more resamples, got shape {values.shape}"
        )
    if not np.all((values >= 0) & (values <= 1)):
        raise ValueError("ranks must be from 0 to 1, as PrincipalCurve.resample returns them")
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95], axis=0)
    places = _shown(np.arange(len(middle)))
    rows = middle.argsort(kind="stable")[places]

    ax = axes(ax)
    ax.vlines(places, low[rows], high[rows], color="0.65", label="90% of the resamples")
    ax.plot(places, middle[rows], color=_CURVE_COLOR, linewidth=1, label="median")
    title = f"A typical rank is known to ± {np.median(high - low) / 2:.2f}"
    ax.set(xlabel="rows, by median rank", ylabel="rank along the curve", title=title)
    ax.legend(loc="upper left")
    return ax


def reciprocal_curves(
    model: ReciprocalCurves,
    X: ArrayLike,
    y: ArrayLike,
    *,
    projections: bool = False,
    ax: Sequence[Axes] | None = None,
) -> tuple[Axes, Axes, Axes]:
    """Draw both blocks with their curves, beside the inner relation.

    Each block is coloured by the other's score, so colours that run along a curve show agreement.
    The third panel has one score against the other, with the score of the predicted y as a line.
    Blocks and strays are drawn as in `principal_curve`. Of several pairs, the first is drawn.

    Parameters
    ----------
    model : ReciprocalCurves
        Fitted curves.
    X : array of shape (n_samples, n_features)
    y : array of shape (n_samples,) or (n_samples, n_outputs)
    projections : bool, default=False
        Join each row to its nearest point on the curve.
    ax : sequence of three matplotlib.axes.Axes, optional

    Returns
    -------
    tuple of three matplotlib.axes.Axes
        Those of X, of y and of the inner relation.

    Examples
    --------
    >>> import numpy as np
    >>> from localdr import ReciprocalCurves, plot
    >>> t = np.linspace(-1, 1, 50)
    >>> X, Y = np.column_stack([np.sin(t), np.cos(t)]), np.column_stack([t, t**2])
    >>> panels = plot.reciprocal_curves(ReciprocalCurves().fit(X, Y), X, Y)
    >>> panels[2].get_title()
    'Inner relation, r = 1.00'
    """
    targets = check.targets(y)[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ExtrapolationWarning)  # the picture shows the far rows
        x_scores, y_scores = (np.asarray(scores)[:, 0] for scores in model.transform(X, y))
    if ax is None:
        figure = plt.figure(figsize=(12, 4), layout="constrained")
        grid_of_panels = figure.add_gridspec(1, 3, wspace=0.1)
        ax = [
            figure.add_subplot(grid_of_panels[k], projection="3d" if columns == 3 else None)
            for k, columns in enumerate([model.n_features_in_, targets.shape[1], 2])
        ]
    if np.shape(np.asarray(ax, dtype=object)) != (3,):
        raise ValueError("ax must be three axes: for X, for y and for the inner relation")
    x_ax, y_ax, inner_ax = ax
    strays = _strays_in(model, (model.x_curve_, X), (model.y_curve_, y))
    _draw_block(x_ax, model.x_curve_, X, "x", y_scores, strays, projections)
    _draw_block(y_ax, model.y_curve_, y, "y", x_scores, strays, projections)
    x_ax.set_title("X")
    y_ax.set_title("Y")

    scores = np.column_stack([x_scores, y_scores])
    rows = _shown(np.flatnonzero(~strays))
    inner_ax.scatter(x_scores[rows], y_scores[rows], s=8, color="0.55", linewidths=0)
    _mark_strays(inner_ax, scores[strays], scores[~strays])
    x_scores, y_scores = scores[~strays].T
    grid = np.linspace(x_scores.min(), x_scores.max(), 200)
    expected = model.y_curve_.locate(model.inner_relation(grid)) - model.y_origin_
    inner_ax.plot(grid, expected, color=_CURVE_COLOR)
    title = "Inner relation"
    if np.ptp(x_scores) > 0 and np.ptp(y_scores) > 0:
        title += f", r = {np.corrcoef(x_scores, y_scores)[0, 1]:.2f}"
    inner_ax.set(xlabel="score of X", ylabel="score of Y", title=title)
    return x_ax, y_ax, inner_ax


def _axes_for(model: OrderingEstimator, ax: Axes | None) -> Axes:
    if ax is None and model.n_features_in_ == 3:
        ax = plt.figure(figsize=(5.5, 5)).add_subplot(projection="3d")
    return axes(ax)


def _shown(rows: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_ROWS])


def _strays_in(
    model: OrderingEstimator, *blocks: tuple[Curve | PrincipalTree, ArrayLike]
) -> NDArray[np.bool_]:
    """`strays_` if these can be the training rows: as many, and the marked ones lie far out."""
    distances = np.array([curve.distance(block) for curve, block in blocks])
    usual = np.quantile(distances, 0.9, axis=1, keepdims=True)
    is_far = np.asarray((distances > usual).any(axis=0))
    none = np.zeros_like(is_far)
    strays = getattr(model, "strays_", none)
    return strays if strays.shape == is_far.shape and is_far[strays].all() else none


def _mark_strays(ax: Axes, strays: Floats, others: Floats) -> None:
    """A stray so far out that it would shrink the other rows to a dot is drawn nearer."""
    margin = np.ptp(others, axis=0).max()
    drawn = strays.clip(others.min(axis=0) - margin, others.max(axis=0) + margin)
    moved = (drawn != strays).any(axis=1)
    for rows, marker, label in (~moved, "x", "left out"), (moved, "+", "left out, off the scale"):
        if rows.any():
            style: dict[str, Any] = {"color": "black", "marker": marker, "label": label}
            ax.scatter(*drawn[rows].T, **style)
            ax.legend(fontsize="small")


def _draw_block(
    ax: Axes,
    shape: Curve | PrincipalTree,
    block: ArrayLike,
    prefix: str,
    colors: NDArray[Any],
    is_stray: NDArray[np.bool_],
    projections: bool,
) -> tuple[PathCollection, list[Floats]]:
    """Returns the dots of the rows, and the lines in the coordinates of the picture."""
    lines = [shape.vertices] if isinstance(shape, Curve) else shape.vertices_
    rows = _shown(np.flatnonzero(~is_stray))
    values = check.targets(block)[0]
    points = values[rows]
    layers = [points, shape.project(block)[rows], values[is_stray], *lines]
    columns = points.shape[1]
    labels = [literal(name) for name in _frames.column_labels(block)]
    labels = labels or [f"{prefix}{j}" for j in range(columns)]
    dimensions = 3 if ax.name == "3d" else 2
    if columns > dimensions:
        view = PCA(dimensions, random_state=0).fit(np.vstack([points, lines[0][[0, -1]]]))
        layers = [(layer - view.mean_) @ view.components_.T for layer in layers]
        labels = [f"principal component {k + 1}" for k in range(dimensions)]
    elif columns < dimensions:
        layers = [np.pad(layer, ((0, 0), (0, dimensions - columns))) for layer in layers]
    points, feet, strays, *lines = layers

    if projections:
        # One line with gaps draws far faster than a line a row.
        joins = np.stack([points, feet, np.full_like(points, np.nan)], axis=1)
        ax.plot(*joins.reshape(-1, dimensions).T, color="0.75", linewidth=0.5, zorder=0)
    style: dict[str, Any] = {"c": colors[rows], "s": 8, "linewidths": 0}
    dots = ax.scatter(*points.T, **style)
    ax.plot(*lines[0].T, color=_CURVE_COLOR, linewidth=2, zorder=6, **_FIRST_VERTEX)
    for line in lines[1:]:
        ax.plot(*line.T, color=_CURVE_COLOR, linewidth=2, zorder=5)
    _mark_strays(ax, strays, points)
    ax.set(**dict(zip(["xlabel", "ylabel", "zlabel"], labels, strict=False)))
    # Projections look perpendicular only at equal scales, which would flatten a long, thin cloud.
    spans = np.ptp(points, axis=0)
    if dimensions == 2 and 0 < spans.max() < 5 * spans.min():
        ax.set_aspect("equal", adjustable="datalim")
    return dots, lines
