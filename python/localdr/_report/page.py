"""Puts the tables and the pictures into the template."""

from __future__ import annotations

import datetime

import jinja2

from localdr._build import build_config
from localdr._report import pictures, tables
from localdr._report.findings import Findings

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("localdr._report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(found: Findings) -> tuple[str, str]:
    """The whole page, and its body alone for a notebook."""
    with pictures.own_style():
        drawn = {
            "held_out": pictures.held_out(found),
            "validation": pictures.validation(found),
            "domain": pictures.domain(found),
            "columns": pictures.columns(found),
        }
    validation = found.validation
    contents = {
        "estimator": type(found.model).__name__,
        "outputs": found.outputs,
        "most_outputs_drawn": pictures.MOST_OUTPUTS_DRAWN,
        "version": build_config()["version"],
        "date": datetime.date.today(),
        "checksum": found.checksum,
        "summary": tables.summary(found),
        "training_facts": tables.training_facts(found),
        "references": tables.outputs(found) if found.outputs else tables.classes(found),
        "leans_on_global_model": getattr(found.model, "global_weight_", 0) > 0,
        "set_aside": tables.set_aside(found),
        "is_screened": found.model.outliers != "keep",
        "figures": validation and tables.figures(validation),
        "notes": validation._notes() if validation else [],
        "errors": tables.errors(found),
        "has_queries": found.queries is not None,
        "flagged": tables.flagged(found),
        "important_columns": tables.important_columns(found),
        "settings": tables.settings(found),
        "members": tables.members(found),
        "pictures": drawn,
    }
    page, body = (_TEMPLATES.get_template(name) for name in ("page.html", "body.html"))
    return page.render(contents), body.render(contents)
