"""Choosing, placing and naming the columns of X and y in a plot."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from localdr import _arguments as check
from localdr import _frames
from localdr._arguments import Floats
from localdr._base import Estimator
from localdr._local_estimator import QueryRegressor
from localdr.plot._axes import literal

# More labels, or longer ones, would overlap or squeeze the axes out of the figure.
_MOST_LABELS = 20
_LONGEST_LABEL = 18


def require_regressor(model: object) -> None:
    if not isinstance(model, QueryRegressor):
        raise TypeError(
            f"model must be a local regressor, got {type(model).__name__}; "
            "for a Pipeline, pass pipeline[-1] and pipeline[:-1].transform(X)"
        )


class Output:
    """One of a model's outputs, chosen by position or by its name in the fitted or given frame."""

    def __init__(
        self, model: Estimator, output: int | str, predictions: Floats, y: ArrayLike | None = None
    ) -> None:
        self._shape = predictions.reshape(len(predictions), -1).shape
        count = self._shape[1]
        names = _frames.column_labels(y) or [getattr(y, "name", None)]
        self._model = model
        if _frames.has_columns(y):
            model._targets(y)  # refuses other columns than the fitted ones
        # A frame's columns are put in the fitted order, and a series may have no name.
        if len(names) != count or names in ([None], [""]) or (count > 1 and model._output_names):
            names = list(model._output_names)
        if isinstance(output, str) and output in names:
            self.index = names.index(output)
        elif check.is_integer(output) and 0 <= int(output) < count:
            self.index = int(output)
        else:
            named = f" or one of {names}" if names else ""
            raise ValueError(f"output must be from 0 to {count - 1}{named}, got {output!r}")
        unnamed = "y" if count == 1 else f"output {self.index}"
        self.label = literal(names[self.index]) if names else unnamed

    def column(self, name: str, values: ArrayLike) -> Floats:
        """This output's column of `values`, which must have the shape of the predictions."""
        array = check.floats(name, values)
        table = array[:, None] if array.ndim == 1 else self._model._targets(values)
        if table.shape != self._shape:
            raise ValueError(
                f"{name} must have {self._shape[0]} rows, as X has, and {self._shape[1]} "
                f"column(s), as the model has outputs; got shape {array.shape}"
            )
        return table[:, self.index]

    def measured(self, y: ArrayLike) -> Floats:
        """NaN where the output was not measured."""
        values = self.column("y", check.unmasked(y))
        if np.isinf(values).any() or np.isnan(values).all():
            raise ValueError("y contains infinity, or only NaN")
        return values


class InputAxis(NamedTuple):
    """Where each column of X goes along the horizontal axis."""

    positions: Floats
    title: str
    names: tuple[str, ...] = ()

    def label(self, ax: Axes) -> None:
        ax.set_xlabel(self.title)
        if self.names:
            step = -(-len(self.names) // _MOST_LABELS)
            labels = [literal(_shortened(name)) for name in self.names[::step]]
            ax.set_xticks(self.positions[::step], labels, rotation=90)
        elif self.title == "column":
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def input_axis(X: ArrayLike, count: int, wavelengths: ArrayLike | None) -> InputAxis:
    if wavelengths is not None:
        positions = check.floats("wavelengths", wavelengths)
        if positions.shape != (count,) or not np.isfinite(positions).all():
            raise ValueError(f"wavelengths must be {count} finite numbers, one for each column")
        return InputAxis(positions, "wavelength")
    labels = _frames.column_labels(X)
    if (numbers := _frames.column_numbers(labels)) is not None:
        return InputAxis(numbers, "wavelength")
    names = () if _frames.are_positions(labels) else tuple(map(str, labels))
    return InputAxis(np.arange(float(count)), "column", names)


def _shortened(name: str) -> str:
    """Both ends stay, since long names often differ only in their last characters."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[1 - half :]}"
