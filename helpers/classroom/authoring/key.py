"""`scaling-course key`: the released notebook as one student would have it, solved."""

import json
import sys
import textwrap
from difflib import get_close_matches
from pathlib import Path

import nbformat

from helpers import problems
from helpers.asking.reading import answer_line, key_text
from helpers.authoring import Draw, Problem, Question
from helpers.authoring.problem import EXAMPLE_ID
from helpers.classroom.authoring.build import SOLUTION_MARKER
from helpers.classroom.authoring.handout import NAME_A_NOTEBOOK, find_notebook
from helpers.classroom.folder import open_course, read_graded, step_holding
from helpers.classroom.grading import concept_questions, variants
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.preprocessors import new_notebook
from helpers.classroom.reports.questions import questions, scheme_text
from helpers.classroom.submissions.cells import ID_CELL, is_answer, name, new_cell, notes_of
from helpers.classroom.submissions.master import Master
from helpers.course import Cell, CourseError, read_cells
from helpers.whole_files import write_whole

# In a key's metadata. Only a file that has it is written over.
IS_KEY = "scaling_course_key"


def solved(master: Master, student_id: str) -> list[Cell]:
    """The released cells with this student's statements shown, and each answer filled in."""
    own, cells = variants.drawn_for(master, student_id), [dict(cell) for cell in master.cells]
    answers = {
        cell: SOLUTION_MARKER.sub("", source).rstrip() for cell, source in master.solutions.items()
    }
    answers |= {
        problem: problems.find(problem).as_code(variant.worked) for problem, variant in own.items()
    }
    draws = concept_questions.draws_for(master, student_id)
    answers |= {question: _key_line(question, draw) for question, draw in draws.items()}
    answers[ID_CELL] = f"student_id = {json.dumps(student_id, ensure_ascii=False)}"
    for cell in filter(is_answer, cells):
        if name(cell) not in answers:
            fault = f"The source of {master.assignment} has no answer cell {name(cell)}."
            raise CourseError(f"{fault} Put it back.")
        cell["source"] = answers[name(cell)]
    variants.show_statements(cells, {**own, **draws})
    return cells


def _with_mark_schemes(cells: list[Cell], source: Path) -> list[Cell]:
    """The cells, with each mark scheme of the source below the answer that it is for."""
    asked, shown = questions(read_cells(source)) if source.is_file() else {}, []
    for number, cell in enumerate(cells):
        shown.append(cell)
        if scheme := "\n\n".join(filter(None, map(scheme_text, asked.get(name(cell), [])))):
            heading = "" if "mark scheme" in scheme[:30].lower() else "**Mark scheme**\n\n"
            shown.append(new_cell("markdown", heading + scheme, f"mark-scheme-{number}", {}))
    return shown


def _key_line(question_id: str, draw: Draw) -> str:
    """The right answer, below its reason as a comment."""
    reason = textwrap.wrap(draw.reason, initial_indent="# ", subsequent_indent="# ", width=90)
    return "\n".join([*reason, answer_line(question_id, key_text(draw))])


def write_key(wanted: str, student_id: str, to: Path) -> int:
    """Write one student's copy of an assignment, or of one of its notebooks, with its answers."""
    coursedir = open_course(Path.cwd())
    if not student_id.strip():
        raise CourseError("Give the id that the student typed into their notebook.")
    if to.suffix.lower() != ".ipynb" or to.is_dir():
        raise CourseError(f"A key is a notebook, so {NAME_A_NOTEBOOK}")
    if step := step_holding(coursedir, to, "source", "release"):
        advice = f"Write it elsewhere, such as {to.name}."
        raise CourseError(f"A key in {step}/ could reach the students. {advice}")
    if to.exists() and IS_KEY.encode() not in to.read_bytes():
        advice = "Delete it, or give another name."
        raise CourseError(f"{to} is already there, and is not a key. {advice}")
    assignment, master = find_notebook(wanted, coursedir)
    source = assignment.source / f"{master.name}.ipynb"
    cells = _with_mark_schemes(solved(master, student_id), source)
    key = new_notebook(cells, {**master.metadata, IS_KEY: True})
    to.parent.mkdir(parents=True, exist_ok=True)
    for file, path in assignment.data_files.items():
        if not (copy := to.parent / file).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_whole(copy, path.read_bytes())
    write_whole(to, nbformat.writes(key) + "\n")

    what = f"{assignment.name}, solved for the id {student_id.strip()}"
    print(f"Wrote {to}: {what}. Keep it from the students.")
    if warning := _doubt_about(student_id, assignment, master):
        print(f"Warning: {warning}", file=sys.stderr)
    return 0


def _doubt_about(student_id: str, assignment: Assignment, master: Master) -> str:
    """Why this may not be the key that was meant, or ""."""
    wanted = problems.normalized(student_id)
    if wanted == EXAMPLE_ID or not variants.salts(master, Problem | Question):
        return ""
    typed, used = {}, set()
    for student in (students := assignment.students()):
        if notebook := read_graded(assignment.autograded(student), master.name):
            notes = notes_of(notebook)
            typed[student] = notes.student_id or variants.typed_id(notebook.cells)
            used |= {typed[student], *notes.other_ids.values()}
    for student, own in typed.items():
        if student.casefold() == student_id.strip().casefold() and own not in ("", wanted):
            advice = "For the problems that they saw, give that id."
            return f"The student called {student} typed the id {own}. {advice}"
    if wanted in used:
        return ""
    warning = f"Nobody used the id {wanted} in the graded work for {assignment.name}."
    if near := get_close_matches(wanted, sorted(used), n=1):
        return f"{warning} Did you mean {near[0]}?"
    if waiting := len(students) - len(typed):
        return f"{warning} Handed in but not graded: {waiting}."
    return warning if students else f"{warning} Nothing is handed in yet."
