"""The site's own pages as MyST: the first page, the lessons and the review."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from helpers import catalogue
from helpers.authoring import Question
from helpers.course import LESSONS, REVIEW, Cell
from helpers.learner.predictions import predictions
from helpers.publishing.live import questions
from helpers.publishing.site.cells import anchor, page_text, raw
from helpers.publishing.site.notebooks import lab_shown, released_cells
from helpers.publishing.site.repository import Repository
from helpers.questions.refutation import Refutation

QUESTIONS_PER_LESSON = 3
# The first page shows this lesson's first prediction, with its lab.
OPENING_LESSON = "03_distances"
NOTEBOOK_BOX = Markup("""\
<div class="site-notebook" id="notebook">
<p>This page is the lesson's notebook with its cells already run. Its labs and questions work here,
and what it says of running cells applies only to the notebook.
To write the exercises and have them checked, open the notebook in Colab or any Jupyter.</p>
<p><a class="site-button" href="{handout}" download>Download the notebook</a> {binder}</p></div>""")
REVIEW_BOX = Markup("""\
<div class="site-notebook" id="notebook">
<p>This page has a question for each lesson, and the glossary. The notebook sets fresh problems
and questions for as long as you like. It comes with
<a href="manual/learner/learning.html">the installed course</a>.</p>{binder}</div>""")


def handout_address(lesson: str) -> str:
    return f"handouts/{lesson}.ipynb"


def first_page(manual_pages: Sequence[str], repository: Repository | None) -> str:
    start = {cell["id"]: cell for cell in released_cells(LESSONS[0])}
    opening = released_cells(OPENING_LESSON)
    first = [cell["id"] for cell in opening].index(predictions(opening)[0].cell_id)
    return Template(Path(__file__).with_name("index.md.jinja").read_text("utf-8")).render(
        about=_paragraphs(start["title"])[1:4],
        lab=page_text(opening[first : first + 4], f"{OPENING_LESSON}.html#notebook"),
        lessons_table=page_text([start["lessons"]], ""),
        lessons=[*LESSONS, REVIEW],
        manual_pages=manual_pages,
        repository=repository,
    )


def lesson_page(lesson: str, cells: Sequence[Cell], repository: Repository | None) -> str:
    # The theme has its own link to the next page.
    title, *body = cells[:-1] if cells[-1]["id"] == "closing" else cells
    box = NOTEBOOK_BOX.format(handout=handout_address(lesson), binder=_binder(lesson, repository))
    parts = [page_text([title], ""), raw(box), page_text(body, "#notebook")]
    parts.append("## Practice questions")
    if not (families := _families(lesson)):
        parts.append("These look ahead to the next lesson, so a guess will do.")
        families = _families(LESSONS[LESSONS.index(lesson) + 1])
    return "\n\n".join([*parts, *_practice(families[:QUESTIONS_PER_LESSON], lesson)])


def review_page(repository: Repository | None) -> str:
    cells = {cell["id"]: cell for cell in released_cells(REVIEW)}
    families = [found[0] for found in map(_families, LESSONS) if found]
    parts = _paragraphs(cells["title"])[:2]
    parts += [raw(REVIEW_BOX.format(binder=_binder(REVIEW, repository))), "## Practice questions"]
    return "\n\n".join([*parts, *_practice(families, REVIEW), page_text([cells["glossary"]], "")])


def _paragraphs(cell: Cell) -> list[str]:
    return re.split(r"\n\n+", cell["source"])


def _binder(lesson: str, repository: Repository | None) -> Markup:
    link = Markup('<a class="site-button" href="{}">Run it on Binder</a>')
    return link.format(repository.binder_link(lesson)) if repository else Markup()


def _families(lesson: str) -> list[Question]:
    """A lesson's questions, with those that a test or the exam also asks last."""
    return sorted(catalogue.of_lesson(lesson, Question), key=lambda family: len(family.sets))


def _practice(families: Iterable[Question], page: str) -> list[str]:
    widgets = (questions.question(family.draw("site", page), _address) for family in families)
    return [f"### Question {number}\n\n{raw(html)}" for number, html in enumerate(widgets, 1)]


def _address(place: Refutation) -> str:
    cell_id = place.cell
    if place.is_lab:
        showing = (cell for cell in released_cells(place.lesson) if lab_shown(cell) == place.cell)
        cell_id = next((cell["id"] for cell in showing), "")
    return f"{place.lesson}.html" + (f"#{anchor(cell_id)}" if cell_id else "")
