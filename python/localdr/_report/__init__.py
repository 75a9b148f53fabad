"""One page about a model, to hand to a colleague or an auditor."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from localdr._lazy import LazyEstimator
from localdr._validation import ClassValidation, Validation


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The result of `report`. It shows itself in a notebook.

    Attributes
    ----------
    html : str
        The whole page.
    checksum : str
        The SHA-256 of the file that the model's ``save`` would have written at the time.
    validation : Validation, ClassValidation or None
        The figures on the page, if it was given X and y.
    """

    html: str
    checksum: str
    validation: Validation | ClassValidation | None
    _body: str

    def save(self, path: str | PathLike[str]) -> None:
        """Write one HTML file, which holds its pictures and loads nothing from elsewhere."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        return self._body

    def __repr__(self) -> str:
        return f"<Report on the model {self.checksum[:12]}; save(path) writes it as HTML>"


def report(
    model: LazyEstimator,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> Report:
    """Describe a fitted model on one page. It needs matplotlib, from the ``plot`` extra.

    The page says what the model was trained on, what it chose and how it did on held-out rows,
    which samples it set aside and why, and which columns matter.

    Parameters
    ----------
    model : local regressor or classifier
        A fitted model.
    X : array-like of shape (n_samples, n_features), optional
        Samples that it was not fitted on. Those that are out of domain are listed, with reasons.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), optional
        Their references or classes, for the figures and plots of `validate`.
    groups : array-like of shape (n_samples,), optional
        As for `validate`.

    Returns
    -------
    Report

    Examples
    --------
    >>> from localdr import LWPLS, datasets, report
    >>> meat = datasets.load_tecator()
    >>> model = LWPLS().fit(meat.X_train, meat.y_train)
    >>> report(model, meat.X_test, meat.y_test).save("fat.html")
    """
    # Imported here, since the rest of the package does without matplotlib.
    from localdr._report.findings import gather
    from localdr._report.page import render

    findings = gather(model, X, y, groups)
    html, body = render(findings)
    return Report(html, findings.checksum, findings.validation, body)
