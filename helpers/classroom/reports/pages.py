"""The templates of the feedback pages and the class report. Every value is escaped unless marked."""

from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from nbconvert.filters import markdown2html, strip_ansi
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from helpers.checking.display import with_code_spans

FORMATTER = HtmlFormatter()


@lru_cache(256)
def _markdown(source: str) -> Markup:
    """For the instructor's text only."""
    return Markup(markdown2html(source))


@lru_cache(256)
def _python(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), FORMATTER))


def _sentence(text: str) -> Markup:
    return Markup(with_code_spans(str(escape(text))))


templates = Environment(
    loader=PackageLoader("helpers.classroom.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals["code_style"] = Markup(FORMATTER.get_style_defs(".highlight"))
templates.filters.update(
    markdown=_markdown,
    python=_python,
    sentence=_sentence,
    plain=strip_ansi,
    points=lambda number: f"{round(number, 2):g}",
)
