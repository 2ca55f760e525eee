"""The templates of the feedback pages and the class report. Values are escaped by default."""

from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from nbconvert.filters import strip_ansi

from helpers.checking.display import with_code_spans
from helpers.classroom.reports import highlighting
from helpers.classroom.reports.formulas import markdown, with_formulas
from helpers.classroom.reports.pictures import text_and_pictures
from helpers.classroom.reports.questions import is_statement, wording
from helpers.course import Cell


@lru_cache(256)
def _markdown(source: str, trusted: bool) -> Markup:
    return markdown(source, trusted=trusted)


def question_html(cell: Cell) -> Markup:
    """A question as HTML. A problem's statement is an output, so it is not trusted."""
    if cell.get("attachments"):
        return markdown(wording(cell), cell["attachments"])
    return _markdown(wording(cell), not is_statement(cell))


def _sentence(text: str) -> Markup:
    return Markup(with_code_spans(str(escape(text))))


def as_points(number: float) -> str:
    return f"{round(number, 2):g}"


templates = Environment(
    loader=PackageLoader("helpers.classroom.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals["code_style"] = highlighting.STYLE
templates.filters.update(
    question=question_html,
    markdown=lambda text: _markdown("".join(text), False),
    with_formulas=with_formulas,
    text_and_pictures=text_and_pictures,
    python=highlighting.python,
    sentence=_sentence,
    plain=strip_ansi,
    points=as_points,
    percent="{:.0%}".format,
    hundredths="{:z.2f}".format,
)


def render(template: str, title: str, **values: object) -> str:
    return templates.get_template(template).render(title=title, **values)
