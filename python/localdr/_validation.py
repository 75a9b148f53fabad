"""How a model does on samples that it has not seen. The library computes the figures."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from localdr import _arguments as check
from localdr import _core, _frames
from localdr._arguments import Floats
from localdr._base import Estimator
from localdr._classifier import Classifier, class_labels, numbered
from localdr._rows import group_labels, group_numbers

# More labels of samples would make the table too wide.
_MOST_NAMED = 5
# With fewer samples, an error's size is known to no better than a third.
_FEWEST_FOR_CERTAINTY = 20


@dataclass(frozen=True)
class Samples:
    """The validated samples of one output, with replicates averaged."""

    name: str
    labels: list[Any]
    reference: Floats
    prediction: Floats
    is_outlier: NDArray[np.bool_]


def _some(labels: list[Any]) -> str:
    more = [f"{len(labels) - _MOST_NAMED} more"] * (len(labels) > _MOST_NAMED)
    return ", ".join([*map(str, labels[:_MOST_NAMED]), *more]) or "none"


@dataclass(frozen=True, eq=False, repr=False)
class _Figures:
    """Prints as a table, also in a notebook."""

    n: Any

    def as_dict(self) -> dict[str, Any]:
        """Return every attribute by name."""
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    def _table(self) -> list[list[str]]:
        raise NotImplementedError

    def _notes(self) -> list[str]:
        if np.min(self.n) >= _FEWEST_FOR_CERTAINTY:
            return []
        return [f"With fewer than {_FEWEST_FOR_CERTAINTY} samples, these figures are uncertain."]

    def __repr__(self) -> str:
        table = self._table()
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = (
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for name, *cells in table
        )
        return "\n".join([*lines, *self._notes()])

    def _repr_html_(self) -> str:
        def line(name: str, cells: list[str], tag: str) -> str:
            values = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells)
            return f"<tr><th>{escape(name)}</th>{values}</tr>"

        lines = (line(name, cells, "td" if name else "th") for name, *cells in self._table())
        notes = "".join(f"<p>{escape(note)}</p>" for note in self._notes())
        table = f"<table>{''.join(lines)}</table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{notes}</div>'


@dataclass(frozen=True, eq=False, repr=False)
class Validation(_Figures):
    """The result of `validate`. With several outputs each figure is an array.

    Errors are reference − prediction.

    Attributes
    ----------
    n, rmsep
        The samples with a reference, and their root mean squared error.
    r2, rsq
        One less the mean squared error over the references' variance, and the squared correlation.
        Instrument software reports the second, which no bias or wrong slope lowers.
    bias, sep
        The errors' mean, and their standard deviation (divisor n − 1).
    bias_limit, bias_significant
        t(0.975, n − 1) · SEP / √n, and whether the bias exceeds it.
    slope, intercept, slope_significant
        Of the reference regressed on the prediction, and whether the slope differs from 1 at the
        5% level.
    rpd, rpiq
        The reference's standard deviation, and its interquartile range, over SEP.
    coverage, in_domain
        The shares within the 90% interval, and in domain. None if the model has no such thing.
    outliers
        The positions of the rows whose error is far from the median error, by a scale that gross
        errors cannot inflate. With several outputs, a list of such arrays.
    """

    rmsep: Any
    r2: Any
    rsq: Any
    bias: Any
    sep: Any
    bias_limit: Any
    bias_significant: Any
    slope: Any
    intercept: Any
    slope_significant: Any
    rpd: Any
    rpiq: Any
    coverage: Any
    in_domain: Any
    outliers: Any
    _samples: list[Samples] = field(default_factory=list)

    def _table(self) -> list[list[str]]:
        columns = [self._column(j) for j in range(len(self._samples))]
        return [[name, *(column[name] for column in columns)] for name in columns[0]]

    def _notes(self) -> list[str]:
        return ["Errors are reference − prediction.", *super()._notes()]

    def _column(self, j: int) -> dict[str, str]:
        def figure(name: str) -> Any:
            return np.atleast_1d(getattr(self, name))[j]

        def verdict(name: str) -> str:
            return "yes" if figure(name) else "no"

        samples = self._samples[j]
        shares = {"In the 90% interval": "coverage", "In domain": "in_domain"}
        return {
            "": samples.name,
            "Samples": f"{figure('n'):,}",
            "RMSEP": f"{figure('rmsep'):.4g}",
            "SEP": f"{figure('sep'):.4g}",
            "R²": f"{figure('r2'):.4f}",
            "RSQ": f"{figure('rsq'):.4f}",
            "Bias": f"{figure('bias'):.4g}",
            "Bias limit": f"{figure('bias_limit'):.4g}",
            "Bias exceeds its limit": verdict("bias_significant"),
            "Slope": f"{figure('slope'):.4f}",
            "Intercept": f"{figure('intercept'):.4g}",
            "Slope differs from 1": verdict("slope_significant"),
            "RPD": f"{figure('rpd'):.3g}",
            "RPIQ": f"{figure('rpiq'):.3g}",
            **{k: f"{figure(v):.0%}" for k, v in shares.items() if getattr(self, v) is not None},
            "Outliers": _some([samples.labels[i] for i in np.flatnonzero(samples.is_outlier)]),
        }


@dataclass(frozen=True, eq=False, repr=False)
class ClassValidation(_Figures):
    """The result of `validate` for a classifier.

    Attributes
    ----------
    n, accuracy
        The samples, and the share that were classified rightly.
    classes
        The model's, and then any that only y has.
    confusion
        The samples of each true class, in rows, that were taken for each class, in columns.
    sensitivity, specificity
        For each class, the share of its samples that were taken for it, and the share of the others
        that were not. NaN where there are none.
    coverage, empty_sets, set_size
        The shares of the 90% sets that hold the true class and that are empty, and their mean size.
        None if the model has no sets.
    mistakes
        The positions of the rows whose sample was taken for another class.
    """

    accuracy: float
    classes: NDArray[Any]
    confusion: NDArray[np.intp]
    sensitivity: Floats
    specificity: Floats
    coverage: float | None
    empty_sets: float | None
    set_size: float | None
    mistakes: NDArray[np.intp]
    _mistaken: list[Any] = field(default_factory=list)

    def _table(self) -> list[list[str]]:
        def share(value: float) -> str:
            return "" if np.isnan(value) else f"{value:.1%}"

        figures = zip(
            self.classes,
            self.confusion.sum(axis=1),
            self.sensitivity,
            self.specificity,
            strict=True,
        )
        lines = [
            [str(name), f"{n:,}", share(found), share(spared)] for name, n, found, spared in figures
        ]
        return [["", "Samples", "Sensitivity", "Specificity"], *lines]

    def _notes(self) -> list[str]:
        notes = [
            f"Accuracy {self.accuracy:.1%} on {self.n:,} samples. "
            f"Mistakes: {_some(self._mistaken)}."
        ]
        if self.coverage is not None:
            notes.append(
                f"The 90% sets hold the true class for {self.coverage:.0%}, are empty for "
                f"{self.empty_sets:.0%}, and have {self.set_size:.2f} classes on average."
            )
        return notes + super()._notes()


def validate(model: Any, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Any:
    """Report how a model does on samples that it was not fitted on.

    Parameters
    ----------
    model : fitted regressor or classifier, or a pipeline that ends in one
    X : array-like of shape (n_samples, n_features)
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The references or the classes. A reference that is NaN is left out.
    groups : array-like of shape (n_samples,), optional
        The predictions, bounds and references of rows with equal groups are averaged first.

    Returns
    -------
    Validation or ClassValidation

    Examples
    --------
    >>> from localdr import LWPLS, datasets, validate
    >>> meat = datasets.load_tecator()
    >>> validate(LWPLS().fit(meat.X_train, meat.y_train), meat.X_test, meat.y_test).n
    43
    """
    _frames.require_aligned(X, y=y, groups=groups)
    model, rows = _last_step(model, X)
    index = _frames.row_labels(X)
    labels = group_labels(groups) or list(range(len(np.asarray(y))) if index is None else index)
    of_kind = _of_classes if is_classifier(model) else _of_quantities
    return of_kind(model, rows, y, group_numbers(groups), labels)


def _of_quantities(
    model: Any, X: Any, y: Any, groups: NDArray[np.intp], labels: list[Any]
) -> Validation:
    is_ours = isinstance(model, Estimator)
    diagnosis = model.diagnose(X) if is_ours and hasattr(model, "diagnose") else None
    has_intervals = is_ours and hasattr(model, "predict_interval")
    # Either `predict` or `predict_interval` warns of doubtful rows.
    predictions = check.targets(
        diagnosis.prediction if diagnosis and has_intervals else model.predict(X)
    )[0]
    references, flat = check.targets(check.unmasked(y))
    references = model._targets(check.unmasked(y)) if is_ours else references
    if references.shape != predictions.shape:
        raise ValueError(
            f"y must have {len(predictions)} rows, as X has, and {predictions.shape[1]} "
            f"column(s), as the model has outputs; got shape {np.shape(y)}"
        )
    lower = upper = predictions[:0]
    if has_intervals:
        bounds = model.predict_interval(X, _core.VALIDATED_COVERAGE)
        lower, upper = (np.reshape(side, references.shape) for side in bounds)
    inside = diagnosis.in_domain if diagnosis else np.empty(0, bool)

    results, samples = [], []
    for j, name in enumerate(_output_names(model, y, references.shape[1])):
        predicted = _core.Predicted(predictions[:, j], lower[:, j], upper[:, j], inside)
        try:
            found = _core.validate_quantity(predicted, references[:, j].copy(), groups)
        except ValueError as error:
            raise ValueError(f"{error}, for {name}") from None
        results.append(found)
        names = [labels[i] for i in found.rows]
        samples.append(Samples(name, names, found.references, found.predictions, found.is_outlier))

    def figure(name: str) -> Any:
        values = [len(each.rows) if name == "n" else getattr(each, name) for each in results]
        if flat or values[0] is None:
            return values[0]
        return values if name == "outliers" else np.array(values)

    return Validation(**{f.name: figure(f.name) for f in fields(Validation)[:-1]}, _samples=samples)


def _of_classes(
    model: Any, X: Any, y: Any, groups: NDArray[np.intp], labels: list[Any]
) -> ClassValidation:
    check_is_fitted(model)
    known = np.asarray(model.classes_)
    numbers, classes = numbered(class_labels(y), known)
    if hasattr(model, "predict_proba"):
        probabilities = check.matrix("probabilities", model.predict_proba(X))
    else:
        probabilities = (np.asarray(model.predict(X))[:, None] == known).astype(float)
    has_sets = isinstance(model, Classifier) and model._model.has_sets
    sets = model.predict_set(X, _core.VALIDATED_COVERAGE) if has_sets else np.empty((0, 0), bool)
    found = _core.validate_classes(probabilities, sets, numbers, groups)
    shared = {
        f.name: getattr(found, f.name) for f in fields(ClassValidation) if hasattr(found, f.name)
    }
    mistaken = list(dict.fromkeys(labels[i] for i in found.mistakes))
    return ClassValidation(
        int(found.confusion.sum()), classes=classes, _mistaken=mistaken, **shared
    )


def _last_step(model: Any, X: Any) -> tuple[Any, Any]:
    """A search or a pipeline passes on only `predict`."""
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, Pipeline):
        return model, X
    for _, step in model.steps[:-1]:
        X = X if step in (None, "passthrough") else step.transform(X)
    return _last_step(model[-1], X)


def _output_names(model: Any, y: Any, count: int) -> list[str]:
    series = getattr(y, "name", None)
    for names in (
        [] if series in (None, "") else [series],
        getattr(model, "_output_names", []),
        _frames.column_labels(y),
    ):
        if len(names) == count:
            return [str(name) for name in names]
    return ["y"] if count == 1 else [f"output {j}" for j in range(count)]
