"""Plots of fitted models. They need matplotlib, which the ``plot`` extra installs."""

from localdr.plot._curves import order_certainty, principal_curve, principal_tree, reciprocal_curves
from localdr.plot._regression import (
    coefficients,
    component_errors,
    domain,
    local_dimension,
    predicted_vs_measured,
)
from localdr.plot._review import outliers
from localdr.plot._validation import validation

__all__ = [
    "coefficients",
    "component_errors",
    "domain",
    "local_dimension",
    "order_certainty",
    "outliers",
    "predicted_vs_measured",
    "principal_curve",
    "principal_tree",
    "reciprocal_curves",
    "validation",
]
