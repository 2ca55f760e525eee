"""A generated class to try grading on: `scaling-course sample 03_distances --to sample.zip`.

In a course folder, it also takes the name of a homework.
"""

import argparse
import ast
import builtins
import csv
import inspect
import io
import json
import random
import sys
import textwrap
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from helpers import exercises, problems
from helpers.asking.reading import answer_line
from helpers.assessment.comparison import BEFORE
from helpers.assessment.simulation import GeneratedStudent, describe_planted
from helpers.checking import Exercise
from helpers.classroom.grading.concept_questions import draws_for
from helpers.classroom.grading.variants import drawn_for
from helpers.classroom.reports.questions import questions
from helpers.classroom.reports.sittings import stage_of
from helpers.classroom.sample_answers import attempt, in_own_words
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import ID_CELL, is_answer, is_code, is_locked, is_test, name, new_cell
from helpers.classroom.submissions.master import Master
from helpers.course import BUNDLE, LESSONS, Cell, CourseError, mark_scheme, notebook_path, read_cells, unknown
from helpers.whole_files import write_whole

FIRST_ID = 9001
WRITTEN = "This is a generated sample answer. Give it any mark."


def as_answer(exercise: Exercise, function: Callable[..., Any]) -> str:
    """One of an exercise's right or wrong methods, as a student would type it."""
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    if not isinstance(tree, ast.FunctionDef | ast.ClassDef):
        return ""
    tree.name, tree.decorator_list = exercise.id, []
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.unparse(tree)


def _picks(master: Master, student_id: str, root: Path) -> dict[str, str]:
    """The student's answer to each concept question. Only @before comes ahead of the teaching."""
    if not (draws := draws_for(master, student_id)):
        return {}
    is_taught = stage_of(root / "source" / master.name) != BEFORE
    student = GeneratedStudent(problems.normalized(student_id), is_taught)
    # Guesses and blanks differ between the sittings.
    rng = random.Random(f"{master.name}/{student.id}")
    return {key: student.answer(key, draw, rng) for key, draw in draws.items()}


def answered(lesson: str, ability: float, rng: random.Random, root: Path = BUNDLE, student_id: str = "") -> list[Cell]:
    """The released notebook, in which each exercise is right with probability `ability`."""
    released, source = notebook_path(root / "release", lesson), read_cells(notebook_path(root / "source", lesson))
    cells, solutions = read_cells(released), {name(cell): cell["source"] for cell in source}
    master = Master.read(released, lesson)
    own, asked = drawn_for(master, student_id), questions(source)
    picks = _picks(master, student_id, root)
    available = set(dir(builtins)).union(*(statements.bound(c["source"]) for c in cells if is_locked(c)))
    for cell in filter(is_answer, cells):
        if not is_code(cell):
            scheme = [point for above in asked[name(cell)] for point in mark_scheme(above)]
            cell["source"] = WRITTEN if lesson in LESSONS else in_own_words(scheme, ability, rng)
        elif name(cell) == ID_CELL:
            cell["source"] = f'student_id = "{student_id}"'
        elif name(cell) in picks:
            cell["source"] = answer_line(name(cell), picks[name(cell)])
        elif name(cell) in own:
            if (is_right := rng.random() < ability) or rng.random() < 0.8:
                cell["source"] = attempt(problems.find(name(cell)), own[name(cell)], is_right, rng)
        elif rng.random() < ability:
            lines = solutions[name(cell)].splitlines()
            cell["source"] = "\n".join(line for line in lines if not line.endswith(" SOLUTION"))
        elif rng.random() < 0.8 and any(name(cell) == exercise.id for exercise in exercises.every()):
            exercise = exercises.find(name(cell))
            typed = (as_answer(exercise, mistake.answer) for mistake in exercise.mistakes)
            wrong = [source for source in typed if source and statements.read(source) <= available]
            cell["source"] = rng.choice([*wrong, *wrong[:1]] or [cell["source"]])
    return [{key: value for key, value in cell.items() if key != "outputs" or is_code(cell)} for cell in cells]


def as_file(lesson: str, cells: list[Cell], root: Path = BUNDLE) -> bytes:
    notebook = json.loads(notebook_path(root / "release", lesson).read_bytes())
    return json.dumps({**notebook, "cells": cells}, indent=1).encode()


def _with_mishap(number: int, lesson: str, cells: list[Cell], root: Path) -> tuple[str, bytes]:
    """A few students hand in what real classes do."""
    answer = next(cell for cell in cells if is_answer(cell))
    if number == 3 and any(map(is_test, cells)):
        cells.remove(next(filter(is_test, cells)))
    elif number == 5:
        cells.insert(cells.index(answer), {**answer, "id": "copy"})
    elif number == 7:
        cells.append(new_cell("code", "import os\nos._exit(0)", "own", {}))
    content = as_file(lesson, cells, root)
    return f"{lesson} (1).ipynb" if number == 4 else f"{lesson}.ipynb", content[:2000] if number == 9 else content


def write_class(lesson: str, students: int, download: Path, root: Path = BUNDLE) -> Path:
    """Write a Canvas bulk download, and beside it the matching Canvas gradebook, whose path is returned."""
    rng, gradebook = random.Random(0), download.with_name(f"{download.stem}_canvas.csv")
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"],
        ["    Points Possible", "", "", "", ""],
    ]
    for path in filter(Path.exists, (download, gradebook)):
        raise FileExistsError(f"{path} is already there. Delete it, or give another name.")
    packed, table = io.BytesIO(), io.StringIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(1, students + 1):
            user, label = FIRST_ID + number - 1, f"{number:02}"
            typed = f" SAMPLE{label} " if number % 6 == 0 else f"sample{label}"
            cells = answered(lesson, rng.uniform(0.4, 1), rng, root, typed)
            file, content = _with_mishap(number, lesson, cells, root)
            archive.writestr(f"samplestudent{label}_{user}_{70000 + number}_{file}", content)
            rows.append([f"Sample Student {label}", str(user), "", f"sample{label}", "Generated sample"])
    csv.writer(table).writerows(rows)
    download.parent.mkdir(parents=True, exist_ok=True)
    write_whole(download, packed.getvalue())
    write_whole(gradebook, table.getvalue().encode())
    return gradebook


def write_sample(lesson: str, students: int, download: Path) -> int:
    """`scaling-course sample`: write a generated class for a lesson, or for this folder's homework."""
    lesson = Path(lesson).name  # Tab completion gives "source/hw1/".
    root = BUNDLE if lesson in LESSONS else Path.cwd()
    if not all(notebook_path(root / step, lesson).is_file() for step in ("source", "release")):
        here = (path.name for path in root.glob("release/*/") if path.name != lesson)
        raise unknown("lesson or assignment", lesson, {*LESSONS, *here})
    gradebook = write_class(lesson, students, download, root)
    print(f"Wrote {download} and {gradebook}: {students} generated students, none of them real.")
    if stage_of(root / "source" / lesson):
        print(describe_planted())
    return 0


def main() -> None:
    """The same command, as `python -m helpers.classroom.sample`."""
    parser = argparse.ArgumentParser(prog="python -m helpers.classroom.sample", description=__doc__)
    parser.add_argument("lesson", metavar="LESSON", help="a lesson, or an assignment of this course folder")
    parser.add_argument("--students", type=int, default=30, metavar="N", help="default: 30")
    parser.add_argument("--to", type=Path, default=Path("sample.zip"), metavar="ZIP", help="default: sample.zip")
    options = parser.parse_args()
    if options.students < 1:
        parser.error("--students must be 1 or more")
    try:
        write_sample(options.lesson, options.students, options.to)
    except CourseError as error:
        parser.error(str(error))
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
