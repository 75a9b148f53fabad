"""What each column of X does to a model's predictions."""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from localdr._arguments import Floats
from localdr._classifier import Classifier
from localdr._diagnosis import Diagnosis
from localdr._lazy import LazyEstimator
from localdr.plot._arguments import output_position, require_lazy
from localdr.plot._axes import literal

# Enough training rows for a median and a band. Each costs a local fit.
_MOST_ROWS = 200
# More "spectra" in a row are usually lagged tags, and count as single columns.
_MOST_SPECTRA = 3
# A band reaches this share of its spectrum to either side, which is about one absorption band.
_HALF_BAND = 0.05
# A reading that departs from its row by this many standard deviations is a fault, not a signal.
_FAULTY_DEPARTURE = 20


class Effects(NamedTuple):
    """A model's local coefficients at some rows, and what follows from them."""

    coef: Floats  # of (rows, outputs, columns)
    importances: Floats  # of (outputs, columns)
    means: Floats  # of the training rows
    names: list[str]  # of the outputs, or none
    are_classes: bool

    def position(self, output: int | str) -> int:
        return output_position(output, self.names, self.coef.shape[1])

    def label(self, output: int | str) -> str:
        j = self.position(output)
        if self.names:
            return "class " * self.are_classes + literal(self.names[j])
        return "y" if self.coef.shape[1] == 1 else f"output {j}"

    def importance(self, output: int | str | None) -> Floats:
        """Without an output it is that of the first, or the average over the classes."""
        is_average = output is None and self.are_classes
        chosen = slice(None) if is_average else [self.position(0 if output is None else output)]
        sizes: Floats = self.importances[chosen].mean(axis=0)
        return sizes


def spectra_of(model: LazyEstimator) -> list[NDArray[np.intp]]:
    """The columns of each spectrum, in order of wavelength."""
    spectra = [block.columns for block in model.blocks_ if block.kind == "spectrum"]
    return spectra if len(spectra) <= _MOST_SPECTRA else []


def effects_of(model: LazyEstimator, X: ArrayLike | None = None) -> Effects:
    """At the rows of X, or else at some training rows, evenly spaced."""
    require_lazy(model)
    training = _sound_rows(model)
    means = np.ma.masked_invalid(training).mean(axis=0).filled(np.nan)
    if X is None:
        usable = training[~np.isnan(training).all(axis=1)]
        rows = usable[:: -(-len(usable) // _MOST_ROWS)]
        found = _diagnose_unlabelled(model, rows)
    else:
        rows, found = model._inputs(X), model.diagnose(X)
    coef = found.coef.reshape(len(rows), -1, len(means))
    deviations = np.where(np.abs(found.contributions) < _FAULTY_DEPARTURE, rows - means, np.nan)

    importances = np.empty(coef.shape[1:])
    spectra = [(columns, _bridged(deviations[:, columns])) for columns in spectra_of(model)]
    deviations = np.nan_to_num(deviations)
    for j, slopes in enumerate(coef.swapaxes(0, 1)):
        changes = slopes * deviations
        for columns, curves in spectra:
            changes[:, columns] = band_effects(slopes[:, columns], curves)
        importances[j] = np.abs(changes).mean(axis=0)
    return Effects(coef, importances, means, list(found._names), isinstance(model, Classifier))


def band_effects(slopes: Floats, curves: Floats) -> Floats:
    """What each row's prediction owes to the band around each column, beyond that band's chord.

    One channel never moves alone, and its coefficient largely cancels its neighbours'. So a single
    coefficient's size shows mostly noise and the ends of derivative filters.
    """
    places = np.arange(curves.shape[1])
    reach = int(_HALF_BAND * len(places)) + 1
    first, last = np.maximum(places - reach, 0), np.minimum(places + reach, places[-1])

    def band_sums(values: Floats) -> Floats:
        sums = np.pad(values.cumsum(axis=1), [(0, 0), (1, 0)])
        within: Floats = sums[:, last + 1] - sums[:, first]
        return within

    rise = (curves[:, last] - curves[:, first]) / (last - first)
    at_zero = curves[:, first] - rise * first
    of_chord = at_zero * band_sums(slopes) + rise * band_sums(slopes * places)
    effects: Floats = band_sums(slopes * curves) - of_chord
    return effects


def _bridged(curves: Floats) -> Floats:
    """Each gap is crossed by a straight line, so that it does not pass for a band."""
    places, result = np.arange(curves.shape[1]), np.zeros_like(curves)
    for bridged, curve in zip(result, curves, strict=True):
        if (known := ~np.isnan(curve)).any():
            bridged[:] = np.interp(places, places[known], curve[known])
    return result


def _sound_rows(model: LazyEstimator) -> Floats:
    """The stored rows, with NaN for the readings that were set aside."""
    with model._my_turn():
        data, outliers = model._fitted().training_data(), model._fitted().outliers
    rows = np.array(data.X)
    for each in outliers:
        if each.reason.name == "inputs":
            rows[data.labels == each.row, slice(None) if each.whole_row else each.column] = np.nan
    return rows


def _diagnose_unlabelled(model: LazyEstimator, rows: Floats) -> Diagnosis:
    """The rows are the model's own, so scikit-learn need not warn that they lack column names."""
    twin = copy.copy(model)
    twin.__dict__.pop("feature_names_in_", None)
    return twin.diagnose(rows)
