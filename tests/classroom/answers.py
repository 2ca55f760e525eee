"""Right and wrong answers to one exercise, and ways to read what a batch made of them."""

import numpy as np
from bs4 import BeautifulSoup

from helpers import exercises
from helpers.checking.cases import draw_cases
from helpers.classroom.sample import as_answer
from tests.classroom.courses import LESSON, Notebook

FILE = f"{LESSON}.ipynb"
ANSWER, TEST, WRITTEN = "flip_divisor", "flip_divisor_check", "explain_distances"
EXERCISE = exercises.find(ANSWER)
MISTAKE = EXERCISE.mistakes[0]
solved, blank = Notebook.solved, Notebook.blank
RIGHT, STUB, WRONG = (
    solved()[ANSWER]["source"],
    blank()[ANSWER]["source"],
    as_answer(EXERCISE, MISTAKE.answer),
)
HELPER = RIGHT.replace(f"def {ANSWER}", "def my_helper")
VISIBLE = draw_cases(EXERCISE)
TYPED_IN = {
    float(np.sum(call)): float(VISIBLE.attempt_of(EXERCISE.solution, index).result)
    for index, call in enumerate(VISIBLE.request(range(len(VISIBLE.cases))).calls)
}


def answering(*lines):
    return solved().write(ANSWER, "\n    ".join([f"def {ANSWER}(near, far, query):", *lines]))


def right_after(*lines):
    return answering(*lines, "return my_helper(near, far, query)").add(HELPER, before=ANSWER)


def wrong():
    return solved().write(ANSWER, WRONG)


def rows(page, table):
    return [[cell.get_text().strip() for cell in row("td")] for row in page.find(id=table)("tr")[1:]]


def attention(batch, student):
    return " ".join(why for who, why in rows(batch.report, "attention") if who == student)


def verdict(batch, student):
    page = BeautifulSoup(batch.course.feedback(student), "html.parser")
    return next(" ".join(row) for row in rows(page, "verdicts") if row[0] == ANSWER)
