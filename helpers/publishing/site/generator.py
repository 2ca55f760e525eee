"""Sphinx's settings and its run. This module is also the extension that writes MathML."""

import sys
from pathlib import Path
from typing import Any

from docutils.nodes import SkipNode
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from helpers.classroom.reports.formulas import formula
from helpers.publishing import live

STATIC = Path(__file__).with_name("static")
# Furo's own greys and link colours fall short of WCAG's contrast on its tinted panels.
LIGHT = {
    "color-brand-primary": "#005a8e",
    "color-brand-content": "#005a8e",
    "color-brand-visited": "#005a8e",
    "color-foreground-muted": "#595f6a",
}
DARK = {
    "color-brand-primary": "#7cc7f2",
    "color-brand-content": "#7cc7f2",
    "color-brand-visited": "#7cc7f2",
    "color-foreground-muted": "#a3a8b0",
}
SETTINGS = {
    "project": "Feature scaling",
    "extensions": ["myst_parser", __name__],
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_allow_digits": False,
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 4,
    "smartquotes": False,
    "highlight_language": "text",
    "pygments_style": "a11y-high-contrast-light",
    "pygments_dark_style": "a11y-high-contrast-dark",
    "html_title": "Feature scaling",
    "html_theme": "furo",
    "html_theme_options": {"light_css_variables": LIGHT, "dark_css_variables": DARK},
    "html_math_renderer": "mathml",
    "html_static_path": ["_static", str(STATIC)],
    "html_css_files": ["live.css", "site.css"],
    "html_js_files": ["live.js", "site.js"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_use_index": False,
    # A summary is fetched, which fails from disk, and it could quote a prediction's answer.
    "html_show_search_summary": False,
}


def generate(source: Path, output: Path) -> None:
    """Turn the MyST pages in `source` into HTML. Sphinx's warnings go to stderr."""
    (source / "_static").mkdir()
    (source / "_static/live.js").write_text(live.script(), "utf-8")
    (source / "_static/live.css").write_text(live.stylesheet(), "utf-8")
    # Furo reads its dark style for code only from a file.
    settings = "".join(f"{name} = {value!r}\n" for name, value in SETTINGS.items())
    (source / "conf.py").write_text(settings, "utf-8")
    with docutils_namespace():
        trees = source / "_doctrees"
        Sphinx(source, source, output, trees, "html", status=None, warning=sys.stderr).build()


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_inline_formula, None), (_block_formula, None))


def _inline_formula(writer: Any, node: Any) -> None:
    writer.body.append(formula(node.astext()))
    raise SkipNode


def _block_formula(writer: Any, node: Any) -> None:
    writer.body.append(f'<span class="site-formula">{formula(node.astext(), block=True)}</span>')
    raise SkipNode
