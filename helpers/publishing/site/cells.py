"""A lesson's cells as MyST Markdown, with live widgets in place of the notebook's."""

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from helpers import catalogue
from helpers.authoring import Lab
from helpers.classroom.reports.formulas import markdown
from helpers.course import Cell, CourseError
from helpers.learner.predictions import CHOICE, MARK, Prediction, predictions
from helpers.publishing import markup
from helpers.publishing.live import questions
from helpers.publishing.live.frames import Reel
from helpers.publishing.live.player import lab_player
from helpers.publishing.site.notebooks import lab_shown, needs_learner, tags

NOTEBOOK_LINK = re.compile(r"\]\(\.\./(\w+)/\1\.ipynb\)")
# A prediction's section ends at the next heading or prediction.
SECTION_END = re.compile(rf"^#+ |{re.escape(MARK)}", re.MULTILINE)
# Paragraphs on how to work JupyterLab, which a page leaves out.
JUPYTER_ADVICE = re.compile(
    r"^\**(Double-click the cell|Click the cell|On Binder\?).*", re.MULTILINE
)
TUTOR_CALL = re.compile(r"(# )?(hint|solution)\(")
PROGRESS_SECTION = re.compile(r"^## Your progress\b.*", re.MULTILINE | re.DOTALL)
PICK_FIRST = Markup(
    '<p class="site-note" data-before-pick="{}">'
    "The rest of this section appears once you have picked a letter above.</p>"
)


def raw(html: str) -> str:
    """HTML that MyST passes on unread."""
    return fenced("{raw} html", html)


def fenced(kind: str, text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{kind}\n{text}\n{fence}"


def frames_folder(lab_id: str) -> str:
    return f"labs/{lab_id}"


def anchor(cell_id: str) -> str:
    return f"cell-{cell_id}"


def page_text(cells: Sequence[Cell], notebook: str) -> str:
    """The cells as MyST. `notebook` is the address at which a reader can get the notebook."""
    return "\n\n".join(filter(None, _Walk(cells, notebook).parts()))


class _Walk:
    """Goes through the cells, and hides what follows a prediction until it has a pick.

    A lab directly under the prediction stays in view, as its sliders start where nothing is given
    away. So does a demonstration's code, but not its output.
    """

    def __init__(self, cells: Sequence[Cell], notebook: str) -> None:
        self.cells = cells
        self.notebook = notebook
        found = predictions(cells)
        self.asked_in = {each.cell_id: each for each in found}
        self.picked_in = {each.pick_cell_id: each for each in found}
        self.just_asked: Prediction | None = None
        self.is_hiding = False

    def parts(self) -> Iterator[str]:
        for cell in self.cells:
            if cell["id"] in self.picked_in:
                self.just_asked = self.picked_in[cell["id"]]
            elif cell["cell_type"] == "markdown":
                yield from self._prose(cell)
            else:
                yield raw(Markup('<div id="{}"></div>').format(anchor(cell["id"])))
                yield self._code(cell)
                if self.just_asked:
                    yield self._start_hiding(self.just_asked)
                shown = (each for each in cell["outputs"] if each.get("name") != "stderr")
                yield from (raw(_output(each)) for each in shown)
        yield self._stop_hiding()

    def _start_hiding(self, prediction: Prediction) -> str:
        self.just_asked, self.is_hiding = None, True
        opening = str(questions.after_pick(prediction.name, Markup())).removesuffix("</div>")
        return raw(f"{PICK_FIRST.format(prediction.name)}{opening}")

    def _stop_hiding(self) -> str:
        was_hiding, self.is_hiding = self.is_hiding, False
        return raw("</div>") if was_hiding else ""

    def _prose(self, cell: Cell) -> Iterator[str]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            yield self._in_notebook("Write your answer")
            return
        text = JUPYTER_ADVICE.sub("", NOTEBOOK_LINK.sub(r"](\1.md)", cell["source"]))
        text = PROGRESS_SECTION.sub("", text)
        if self.is_hiding and (end := SECTION_END.search(text)):
            # A prediction's whole cell leads up to it.
            cut = 0 if end[0] == MARK else end.start()
            yield from (text[:cut], self._stop_hiding())
            text = text[cut:]
        if prediction := self.asked_in.get(cell["id"]):
            choices = list(CHOICE.finditer(text, text.index(MARK)))
            labels = {letter: markup.phrase(each) for letter, each in prediction.choices.items()}
            yield text[: choices[0].start()]
            yield raw(questions.prediction(prediction.name, labels))
            text = text[choices[-1].end() :]
        yield text

    def _code(self, cell: Cell) -> str:
        grading = cell["metadata"].get("nbgrader", {})
        listing = fenced("python", cell["source"])
        if lab_id := lab_shown(cell):
            return raw(lab_player(Reel(catalogue.find(lab_id, Lab)), frames_folder(lab_id)))
        if TUTOR_CALL.match(cell["source"]):
            return self._in_notebook("This cell works only")
        if "personal" in tags(cell) or grading.get("grade"):
            return ""
        if grading.get("solution"):
            return self._in_notebook("Write and check this exercise")
        if "lab" in tags(cell):
            return self._in_notebook("This lab draws your own function, so see it")
        if needs_learner(cell):
            note = self._in_notebook("This cell needs your own work, so run it")
            return f"{_fold('The cell', listing)}\n\n{note}"
        return _fold("Imports", listing) if cell["id"] == "setup" else listing

    def _in_notebook(self, what: str) -> str:
        note = Markup('<p class="site-note">{} in <a href="{}">the notebook</a>.</p>')
        return raw(note.format(what, self.notebook))


def _fold(summary: str, text: str) -> str:
    return f"<details><summary><b>{summary}</b></summary>\n\n{text}\n\n</details>"


def _output(output: Cell) -> Markup:
    """One output of a cell, in its richest form that needs no script."""
    data = output.get("data", {})
    if "image/png" in data:
        alt = output["metadata"].get("image/png", {}).get("alt") or data["text/plain"]
        picture = Markup('<img src="data:image/png;base64,{}" alt="{}">')
        html = picture.format(data["image/png"].strip(), alt)
    elif "text/markdown" in data:
        html = markdown(data["text/markdown"])
    elif "text/html" in data:
        html = Markup(data["text/html"])
    elif (text := output.get("text", data.get("text/plain"))) is not None:
        html = Markup("<pre>{}</pre>").format(text)
    else:
        raise CourseError(f"The site cannot show an output of the kind {', '.join(data)}.")
    return Markup('<div class="site-output">{}</div>').format(html)
