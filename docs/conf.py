"""The manual as a site: `pip install '.[docs]'`, and then `sphinx-build docs build/site`."""

from sofai import __version__

# No page may be called search.md or genindex.md: Sphinx makes pages of those names itself.
project = "sofai"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
html_static_path = ["_static"]
html_css_files = ["wrap.css"]

# Links to headings work as they do in the repository.
myst_heading_anchors = 4

# Docstrings mark code with single backticks, as the pages do.
default_role = "code"
autodoc_default_options = {"members": True, "undoc-members": True, "member-order": "bysource"}
autodoc_preserve_defaults = True
napoleon_use_ivar = True  # an "Attributes:" section would otherwise declare each field twice
python_maximum_signature_line_length = 88

# Some examples are outlines, which no lexer accepts. They are shown without colour.
suppress_warnings = ["misc.highlighting_failure"]
