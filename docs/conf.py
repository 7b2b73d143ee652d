"""Sphinx's settings for the manual. tools/docs builds it."""

import sys
from pathlib import Path
from typing import Any

import geodet

sys.path.append(str(Path(__file__).parents[1]))

project = "geodet"
release = geodet.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "tools.manual.headers"]
html_theme = "furo"
html_show_copyright = False
smartquotes = False
myst_heading_anchors = 4
highlight_language = "text"
default_role = "literal"
autodoc_default_options = {"members": True, "imported-members": True, "undoc-members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
toc_object_entries_show_parents = "hide"


def _skip_tuple_fields(*event: Any) -> bool | None:
    """Their class describes them. Their own docstrings only give their numbers."""
    return (event[3].__doc__ or "").startswith("Alias for field") or None


def setup(app: Any) -> None:
    app.connect("autodoc-skip-member", _skip_tuple_fields)
