"""The text for a Moodle worksheet's "Feedback comments": a line for each item."""

import html
import re
from collections.abc import Iterator

from helpers.checking.display import with_code_spans
from helpers.checking.verdict import Status
from helpers.classroom.folder import read_graded
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import number
from helpers.classroom.marking.record import Record
from helpers.classroom.reports.results import MARKED, UNMARKED, Result, results

# Known by its words, as the tags may change on the way through Moodle.
_EARLIER = re.compile(r"(?:<p[^>]*>\s*)?Scores by item:.*End of scores\.(?:\s*</p>)?", re.DOTALL)


def with_item_lines(text: str, student: str, class_results: ClassResults) -> str:
    """The cell's HTML with the student's lines, in place of earlier ones. Other text stays."""
    if not (lines := [*_item_lines(student, class_results)]):
        return text
    total = class_results.totals[student]
    score = f"{number(total.score, 2)} of {number(class_results.max_score, 2)}"
    penalty = f", after a late penalty of {number(total.penalty, 2)}" if total.penalty else ""
    lines = ["Scores by item:", *lines, f"Total: {score}{penalty}. End of scores."]
    # Character references fit a worksheet in any encoding.
    block = "<br>\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()
    replaced, found = _EARLIER.subn(lambda _: f"<p>{block}</p>", text)
    return replaced if found else "\n".join(filter(None, [text, f"<p>{block}</p>"]))


def _item_lines(student: str, class_results: ClassResults) -> Iterator[str]:
    """The lines as HTML."""
    record = Record(class_results.folders.coursedir.root, class_results.lesson)
    for part in sorted(class_results.parts[student], key=lambda part: part.name):
        if notebook := read_graded(class_results.folders.autograded(student), part.name):
            comments = {comment.name: comment.manual_comment for comment in part.comments}
            lost = record.points_to_show(part, notebook.cells)
            for result in results(notebook, part):
                # On an exercise, a marker comments on the answer and not on its check.
                own = map(comments.get, dict.fromkeys([result.exercise, result.cell]))
                yield " ".join([with_code_spans(_as_html(_outcome(result))), *map(_as_html, filter(None, own))])
                for point in lost.get(result.cell, ()):
                    most = f" of {number(point.most, 2)}" if point.most else ""
                    yield _as_html(f"Mark scheme, {number(point.given, 2)}{most}: {point.line}")


def _as_html(text: str) -> str:
    return html.escape(text, quote=False).replace("\n", "<br>")


def _outcome(result: Result) -> str:
    """The score and its cause, saying no more than the table on the feedback page does."""
    if result.status == UNMARKED:
        return f"{result.exercise}: {UNMARKED}, out of {number(result.points, 2)}."
    line = f"{result.exercise}: {number(result.score, 2)} of {number(result.points, 2)}"
    line += "." if result.status == MARKED else f", {result.status}."
    if result.awaits_mark:
        line += " This mark is for an earlier version, and will be looked at again."
    if result.overridden is not None:
        line += " Your marker set these points by hand."
    if result.stopped:
        return f"{line} The test {result.stopped}."
    if result.verdict and result.status != Status.NOT_ATTEMPTED:
        return f"{line} {result.verdict.diagnosis or result.verdict.summary}"
    return line
