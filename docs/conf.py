"""Sphinx's settings for the manual. tools/docs builds it."""

import sys
from pathlib import Path

import geodet

sys.path.append(str(Path(__file__).parents[1]))

project = "geodet"
release = geodet.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "tools.manual.headers"]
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
