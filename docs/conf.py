"""Sphinx's settings for the site."""

import re

import localdr

project = "localdr"
release = version = localdr.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
# index.rst includes README.md, which keeps that name so that the folder shows it on GitHub.
exclude_patterns = ["README.md", "api/templates"]
templates_path = ["api/templates"]

# The pages are written as GitHub reads them.
myst_heading_anchors = 4
myst_fence_as_directive = ["math"]

default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types in plainer words
# Several parameters or attributes often share one entry, which only plain lists can show.
napoleon_use_param = napoleon_use_rtype = False
napoleon_custom_sections = [("Attributes", "params_style")]

html_theme = "furo"
html_title = f"localdr {release}"
html_show_copyright = False
html_show_sourcelink = False


def escape_fitted_names(app, kind, name, obj, options, lines):
    """reStructuredText would read a name that ends in an underscore, such as df_, as a link."""
    for i, line in enumerate(lines):
        if not line.lstrip().startswith((">>>", "...")):
            lines[i] = re.sub(r"(`+[^`]*`+)|(?<=[a-z])_\b", lambda found: found[1] or r"\_", line)


def setup(app):
    app.connect("autodoc-process-docstring", escape_fitted_names, priority=900)  # after napoleon
