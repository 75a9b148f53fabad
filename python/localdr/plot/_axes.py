"""What the plots share."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

MAIN_COLOR, ALERT_COLOR = "#0072b2", "#d55e00"
# More labels on points would hide one another.
MOST_POINT_LABELS = 12


def axes(ax: Axes | None) -> Axes:
    """`ax`, or new axes of a size that reads well in a document."""
    return plt.subplots(figsize=(5.5, 4), layout="constrained")[1] if ax is None else ax


def literal(text: object) -> str:
    """A user's text, escaped so that matplotlib does not read it as a formula."""
    return str(text).replace("$", r"\$")


def label_point(ax: Axes, text: object, x: float, y: float) -> None:
    ax.annotate(literal(text), (x, y), (4, 4), textcoords="offset points", fontsize="small")
