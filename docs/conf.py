"""Sphinx settings for the manual."""

project = "sklearn_lsa"
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
html_theme = "furo"
html_title = project
html_show_copyright = False
myst_heading_anchors = 3
autodoc_typehints = "none"
numpydoc_show_class_members = False
