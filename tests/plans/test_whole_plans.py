"""Each of the course's plans from `init` to exported grades, by the commands on its own page.

`make plan-test` runs these. SCALING_COURSE_PYTHON can name a Python that has the wheel installed.
"""

import base64
import csv
import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup

from helpers.classroom.submissions.handout_cell import PACKED
from helpers.course import answer_cells, read_cells
from helpers.publishing.slides.slide import read_slides
from tests.classroom.courses import Course

pytestmark = pytest.mark.whole_plan

PROGRAMS = Path(os.environ.get("SCALING_COURSE_PYTHON", sys.executable)).parent
STUDENTS = 8
GRADED = {"one_week": {"before", "lab", "homework", "after"}, "two_weeks": {"hw1", "hw2"}}


def run(folder, line):
    program, *words = shlex.split(line)
    done = subprocess.run([PROGRAMS / program, *words], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    print(f"$ {line}\n{done.stdout}")
    return done.stdout


@pytest.fixture(scope="module")
def set_up(tmp_path_factory):
    """Gives the course folder of a plan, which is made once."""
    home = tmp_path_factory.mktemp("plans")

    def folder_of(plan):
        if not (home / plan).exists():
            assert "Warning" not in run(home, f"scaling-course init {plan} --plan {plan}")
        return home / plan

    return folder_of


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [*csv.DictReader(file)]


def give_every_point(sheet):
    rows = read_rows(sheet)
    for row in rows:
        row |= {key: "1" for key, value in row.items() if key.startswith("Point") and not value}
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_the_weeks_files_are_in_the_order_of_posting(set_up):
    root = set_up("one_week")
    assert sorted(path.name for path in root.glob("to_post/*")) == [
        "01_before.ipynb",
        "02_lecture_1.html",
        "03_lecture_2.html",
        "04_lab.ipynb",
        "05_homework.ipynb",
        "06_after.ipynb",
    ]
    page = (root / "one_week.html").read_text("utf-8")
    named = re.findall(r"(?:to_post|private)/\w+\.\w+(?=</code>)", page)
    assert len(named) == 10 and all((root / path).is_file() for path in named)


@pytest.mark.parametrize("plan", GRADED)
def test_no_posted_notebook_holds_an_answer_or_the_seed(set_up, plan):
    root = set_up(plan)
    seed = (root / "course_seed.txt").read_bytes().strip()
    assert not [path for path in root.glob("to_post/*") if seed in path.read_bytes()]
    for path in root.glob("to_post/*.ipynb"):
        first, *cells = read_cells(path)
        with ZipFile(io.BytesIO(base64.b64decode(PACKED.search(first["source"])[0]))) as packed:
            assert not [name for name in packed.namelist() if seed in packed.read(name)]
        assert not any(cell["outputs"] for cell in cells)
        text = "\n".join(cell["source"] for cell in cells)
        assert not re.search("BEGIN SOLUTION|fresh=True|Mark scheme", text)
        blank = r'raise NotImplementedError\(\)|^\w+ = ""$|^YOUR ANSWER HERE$'
        assert all(re.search(blank, cell["source"]) for cell in answer_cells(cells).values())


@pytest.mark.parametrize("lecture", ["lecture_1", "lecture_2"])
def test_a_posted_deck_holds_no_note_and_no_answer_that_the_full_deck_has(set_up, lecture):
    root = set_up("one_week")
    (posted,) = root.glob(f"to_post/*_{lecture}.html")
    students = posted.read_text("utf-8")
    full = (root / f"private/{lecture}.html").read_text("utf-8")
    slides = read_slides(root / f"slides/{lecture}.md")
    notes = [slide.notes for slide in slides if slide.notes]
    answers = re.findall(r'<p class="right">.*?</p>', full, re.DOTALL)
    assert len(answers) >= 3 and len(notes) >= 10 and all(note in full for note in notes)
    assert [secret for secret in (*notes, *answers) if secret in students] == []


@pytest.mark.parametrize("plan", GRADED)
def test_the_pages_commands_lead_to_the_gradebooks_scores(set_up, plan):
    root = set_up(plan)
    page = BeautifulSoup((root / f"{plan}.html").read_text("utf-8"), "html.parser")
    *days, deadlines, key, rehearsal = (block.text for block in page.select("pre"))
    for name in GRADED[plan]:
        run(root, f"{rehearsal.replace('NAME', name)} --students {STUDENTS}")
        for line in deadlines.splitlines():
            run(root, line.replace("NAME", name))
        run(root, key.replace("NAME", name).replace("STUDENT_ID", "sample01"))
    for line in "\n".join(days).splitlines():
        run(root, line)
        if "--markers" in line:
            for sheet in root.glob(f"marking/{line.split()[2]}/*.csv"):
                give_every_point(sheet)

    with Course(root).gradebook() as gradebook:
        for name in GRADED[plan]:
            work = gradebook.assignment_submissions(name)
            assert not any(each.needs_manual_grade for each in work)
            rows = [row for row in read_rows(root / f"uploads/{name}_grades.csv") if row["ID"]]
            (column,) = (heading for heading in rows[0] if heading.startswith(name))
            exported = sorted(float(row[column]) for row in rows)
            assert exported == sorted(each.score for each in work)
            assert len(exported) == STUDENTS and len(set(exported)) > 1
            with ZipFile(root / f"uploads/{name}_feedback.zip") as feedback:
                assert len(feedback.namelist()) == STUDENTS

    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    assert "Warning" not in run(root, f"scaling-course init . --plan {plan}.toml")
    assert {path: path.read_bytes() for path in root.rglob("*") if path.is_file()} == before
