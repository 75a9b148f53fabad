"""The findings as plain text in rows. The template escapes it."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import find_peaks

from localdr._lazy import Block
from localdr._report.findings import Findings
from localdr._validation import ClassValidation, Validation
from localdr._warnings import list_some
from localdr.plot._axes import written
from localdr.plot._panels import panels_of, used_columns

# The most columns that a sentence names.
_MOST_NAMED = 8
# Of the important wavelengths, at most one is named in each of this many parts of a spectrum.
_PARTS = 12
# A column with a smaller share of the greatest importance is not named.
_LEAST_IMPORTANT = 0.1
# A setting such as a list of splits could fill pages.
_LONGEST_SETTING = 200


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # The columns that hold numbers, which are aligned on the right.
    numeric: Sequence[int] = ()


def summary(found: Findings) -> list[tuple[str, str]]:
    """The few figures that head the page, each with its name."""
    figures = [("training rows", f"{len(found.training.X):,}")]
    if not found.outputs:
        figures.append(("held-out accuracy", _number(found.model.cv_accuracy_, ".1%")))
    elif len(found.outputs) == 1:
        figures.append(("held-out RMSE", _number(found.held_out_rmse(0), ".3g")))
    if isinstance(found.validation, ClassValidation):
        figures.append(("validation accuracy", f"{found.validation.accuracy:.1%}"))
    elif found.validation is not None and len(found.outputs) == 1:
        figures.append(("validation RMSEP", f"{np.ravel(found.validation.rmsep)[0]:.3g}"))
    figures.append(("set aside in training", f"{len(found.model.outliers_):,}"))
    if found.queries is not None:
        inside = found.queries.diagnosis.in_domain
        figures.append(("new rows out of domain", f"{(~inside).sum():,} of {len(inside):,}"))
    return figures


def training_facts(found: Findings) -> list[tuple[str, str]]:
    data, groups = found.training, found.model.groups_
    rows, samples = f"{len(data.X):,}", len(np.unique(groups[groups >= 0]))
    if samples < len(data.X):
        origin = "found as replicates" if data.groups is None else "as given"
        rows += f", in {samples:,} groups ({origin})"
    if np.ptp(data.sample_weight) > 0:
        rows += ", with sample weights"
    facts = [("Rows", rows), *map(_block, found.model.blocks_)]
    gaps = np.isnan(data.X[:, used_columns(found.model)])
    if gaps.any():
        facts.append(("Missing readings", f"{gaps.sum():,} of {gaps.size:,}"))
    return facts


def _block(block: Block) -> tuple[str, str]:
    labels = [written(label) for label in block.labels]
    if block.kind == "spectrum":
        return "Spectrum", f"{len(labels):,} columns, from {labels[0]} to {labels[-1]}"
    name = "Ignored columns" if block.kind == "ignored" else "Single columns"
    return name, list_some(labels, str, _MOST_NAMED, ", ")


def outputs(found: Findings) -> Table:
    rows = []
    for j, name in enumerate(found.outputs):
        values = found.sound_references(j)
        figures = [values.min(), values.max(), values.std()] if len(values) else [np.nan] * 3
        figures.append(found.held_out_rmse(j))
        rows.append([name, f"{len(values):,}", *map(_number, figures)])
    header = ["Output", "References", "Least", "Greatest", "SD", "Held-out RMSE"]
    return Table(header, rows, range(1, 6))


def classes(found: Findings) -> Table:
    counts, rows = found.held_out_confusion(), []
    for j, name in enumerate(found.model.classes_):
        tested = counts[j].sum()
        right = _number(counts[j, j] / tested if tested else np.nan, ".1%")
        rows.append([str(name), f"{(found.training.y == name).sum():,}", f"{tested:,}", right])
    return Table(["Class", "Rows", "Held out", "Classified rightly"], rows, range(1, 4))


def settings(found: Findings) -> list[tuple[str, str]]:
    model = found.model
    given = [
        f"{name}={_setting(value)}"
        for name, value in model.get_params(deep=False).items()
        if name not in ("n_jobs", "verbose")  # they change no result
    ]
    facts = [("Settings", ", ".join(given))]
    if not hasattr(model, "members_"):
        facts.append(("Preprocessing", ", ".join(map(repr, model.preprocess or ())) or "none"))
        facts.append(("Columns scaled", "yes" if model.scale_ else "no"))
        facts.append(("Components", str(model.n_components_ or "chosen at each query")))
    if hasattr(model, "global_weight_"):
        facts.append(("Global model's share", f"{model.global_weight_:.0%}"))
    if np.any(getattr(model, "bias_", 0)):
        facts.append(("Offset from later results", ", ".join(map(_number, np.ravel(model.bias_)))))
    return facts


def _setting(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    return textwrap.shorten(repr(value), _LONGEST_SETTING, placeholder=" …")


def members(found: Findings) -> Table:
    rows = [
        [
            *([found.outputs[each.output]] if len(found.outputs) > 1 else []),
            f"{each.weight:.1%}" if each.weight >= 0.001 else "< 0.1%",
            each.view,
            each.method,
            each.metric,
            "all" if each.n_neighbors is None else f"{each.n_neighbors:,}",
            str(each.n_components) if "PLS" in each.method else "",
        ]
        for each in getattr(found.model, "members_", [])
    ]
    header = ["Output"] * (len(found.outputs) > 1)
    first = len(header)
    header += ["Weight", "Preprocessing", "Method", "Metric", "Neighbours", "Components"]
    return Table(header, rows, [first, first + 4, first + 5])


def figures(validation: Validation | ClassValidation) -> Table:
    header, *rows = validation._table()
    return Table(header, rows, range(1, len(header)))


def set_aside(found: Findings) -> Table:
    model, rows = found.model, []
    for each, core in zip(model.outliers_, model._model.outliers, strict=True):
        if each.reason == "reference":
            reason, column = "wrong reference", found.outputs[core.column]
        else:
            reason = (
                "wrong as a whole, and most in this column" if core.whole_row else "wrong reading"
            )
            column = written(each.column)
        label = written(each.row if each.label is None else each.label)
        rows.append([label, reason, column, f"{each.value:.6g}", _number(each.expected)])
    return Table(["Sample", "Reason", "Column", "Value", "Expected"], rows, [3, 4])


def flagged(found: Findings) -> Table:
    """The given rows that are out of domain, resemble no class, or had a reading replaced."""
    rows = []
    if found.queries is not None:
        labels, diagnosis, is_repaired, has_no_class = found.queries
        for i in np.flatnonzero(~diagnosis.in_domain | is_repaired | has_no_class):
            reasons = [diagnosis.reason[i]] * (not diagnosis.in_domain[i])
            reasons += ["it resembles no class"] * bool(has_no_class[i])
            reasons += ["a wrong reading was replaced"] * bool(is_repaired[i])
            j = int(np.abs(diagnosis.contributions[i]).argmax())
            departure = diagnosis.contributions[i, j]
            rows.append(
                [
                    written(labels[i]),
                    "yes" if diagnosis.in_domain[i] else "no",
                    "; ".join(reasons),
                    f"{_column(found, j)}: {float(f'{departure:.3g}'):+,g} SD" if departure else "",
                ]
            )
    return Table(["Sample", "In domain", "Reason", "Most unusual column"], rows)


def errors(found: Findings) -> Table:
    """The validated samples whose error is an outlier, or whose class was mistaken."""
    if not isinstance(found.validation, Validation):
        mistakes = [
            [written(label), str(true), str(taken)] for label, true, taken in found.mistakes
        ]
        return Table(["Sample", "True class", "Predicted class"], mistakes)
    rows = []
    for output in found.validation._samples:
        for i in np.flatnonzero(output.is_outlier):
            reference, prediction = output.reference[i], output.prediction[i]
            values = map(_number, [reference, prediction, reference - prediction])
            rows.append([written(output.labels[i]), output.name, *values])
    header = ["Sample", "Output", "Reference", "Prediction", "Reference − prediction"]
    return Table(header, rows, [2, 3, 4])


def important_columns(found: Findings) -> Table:
    """The peaks of importance along each spectrum compete with the other columns."""
    rows = []
    for output, name in list(enumerate(found.outputs)) or [(0, "all classes")]:
        sizes = found.effects.importance(output if found.outputs else None)
        columns: list[int] = []
        for panel in panels_of(found.model, sizes):
            padded = np.pad(sizes[panel.columns], 1)  # so that an end can be a peak
            peaks = find_peaks(padded, distance=max(len(padded) // _PARTS, 1))[0] - 1
            columns += list(panel.columns[peaks] if panel.is_curve else panel.columns)
        least = _LEAST_IMPORTANT * sizes.max()
        ranked = sorted((j for j in columns if sizes[j] > least), key=lambda j: -sizes[j])
        rows.append([name, ", ".join(_column(found, j) for j in ranked[:_MOST_NAMED]) or "none"])
    return Table(["For", "The columns that matter most, in order"], rows)


def _column(found: Findings, position: int) -> str:
    labels = found.model._input_labels
    return written(labels[position] if labels else position)


def _number(value: float, style: str = ".4g") -> str:
    return "not known" if np.isnan(value) else format(value, style)
