"""Leads in a generated class of 200. Its answers are judged in this process, which is quicker than grading them."""

import ast
import random
import re
from dataclasses import replace
from itertools import combinations

import pytest

from helpers import catalogue, problems
from helpers.authoring import Written
from helpers.checking import Status, judge_subject
from helpers.checking.local import LocalRunner
from helpers.classroom.authoring.item_cells import item_cells
from helpers.classroom.leads.borrowed import borrowed_answers
from helpers.classroom.leads.ids import foreign_ids
from helpers.classroom.leads.work import StudentWork
from helpers.classroom.leads.worked import copied_from
from helpers.classroom.leads.written import matching_texts
from helpers.classroom.sample_answers import attempt, in_own_words
from helpers.course import mark_scheme
from tests.answers import read_answers
from tests.support.lessons import as_learner

STUDENTS, SALT = [f"s{number:03}" for number in range(200)], "0123456789ab"


def solves(work, variants):
    def passes(problem):
        answer = as_learner(f"import numpy as np\n{work.code[problem]}")[problem]
        return judge_subject(variants[problem], LocalRunner(answer), diagnose=False).status is Status.RIGHT

    return set(filter(passes, variants))


def work_of(student, problem, answer):
    work = StudentWork(student, "hw", student, {}, {problem.id: answer}, set(), set())
    return replace(work, passed=solves(work, {problem.id: problem.for_student(student, SALT)}))


@pytest.mark.parametrize("problem", [*problems.every()], ids=lambda problem: problem.id)
def test_only_the_copiers_answers_solve_a_classmates_variant(problem):
    rng, works, tried = random.Random(0), [], []
    for student in STUDENTS:
        is_right = rng.random() < 0.7
        answer = attempt(problem, problem.for_student(student, SALT), is_right, rng)
        works.append(
            StudentWork(student, "hw", student, {}, {problem.id: answer}, {problem.id} if is_right else set(), set())
        )
    sources = [work for work in works if work.passed][:3]
    copiers = [work_of(f"copier{n}", problem, f"{work.code[problem.id]}  # mine") for n, work in enumerate(sources)]

    leads = borrowed_answers([*works, *copiers], {problem.id: SALT}, lambda *job: tried.append(job) or solves(*job))
    assert {lead.students[0] for lead in leads} == {work.student for work in copiers if not work.passed} != set()
    assert len(tried) < 20


def test_one_foreign_number_is_a_lead_unless_it_is_a_near_miss():
    problem = problems.find("my_tail")
    by_method = {}
    for student in STUDENTS:
        worked = problem.for_student(student, SALT).worked
        if found := re.search(r"percentile\(x, (\d+)\)", worked):
            by_method.setdefault(worked.replace(found[0], ""), []).append((int(found[1]), student, worked))
    pairs = [pair for group in by_method.values() for pair in combinations(sorted(group), 2)]
    for gaps, is_lead in (((1,), False), ((10, 20, 30), True)):
        (_, student, _), (_, classmate, worked) = next(pair for pair in pairs if pair[1][0] - pair[0][0] in gaps)
        answer = problem.as_code(worked)
        works = [work_of(student, problem, answer.replace("top", "upper")), work_of(classmate, problem, answer)]
        assert any(borrowed_answers(works, {problem.id: SALT}, solves)) == is_lead


@pytest.mark.parametrize("item", [*catalogue.every(Written)], ids=lambda item: item.id)
def test_only_copied_written_answers_match(item):
    question, model = item_cells(item, 1, "")
    rng, asked = random.Random(0), question["source"].partition("<!--")[0]
    answers = {student: in_own_words(mark_scheme(question), rng.uniform(0.4, 1), rng) for student in STUDENTS}
    answers |= {"quoter1": f"{asked} No idea.", "quoter2": f"{asked} No idea."}

    def leads(planted):
        return {lead.students for lead in matching_texts(item.id, asked, model["source"], answers | planted)}

    assert leads({}) == set()
    source = max(STUDENTS, key=lambda student: len(answers[student]))
    touched_up = " ".join("thus" if n % 12 == 5 else word for n, word in enumerate(model["source"].split()))
    assert leads({"a": touched_up, "b": f"In my view {answers[source].upper()}"}) == {("a",), (source, "b")}
    ring = {f"ring{n}": answers[source] for n in range(30)}
    assert leads(ring) == {(source, *ring)}


def test_an_unknown_id_is_a_lead_only_if_the_class_typed_ids_that_the_lms_knows():
    def suspects(**typed):
        works = [StudentWork(student, "hw", student_id, {}, {}, set(), set()) for student, student_id in typed.items()]
        return [lead.students[0] for lead in foreign_ids(works, {student: [student] for student in "abcd"})]

    assert suspects(a="a", b="b", c="x") == ["c"]
    assert suspects(a="1", b="2", c="3") == []
    assert suspects(a="1", b="2", c="d") == ["c"]


def test_text_without_spaces_is_compared_too():
    short = "收入的数值比身高大得多，所以距离几乎只由收入决定。"
    long = f"{short}平移不会改变任何差值，只有除以各自的标准差才能让两个特征有同样的分量。"
    answers = {"a": long, "b": f"我认为{long}", "c": short, "d": short}
    (lead,) = matching_texts("why", "Why?", "", answers)
    assert lead.students == ("a", "b") and short in lead.evidence


# Their statements give nearly all of the code, to be copied and mended.
MENDED = ("my_leak", "my_repair")


@pytest.mark.parametrize("problem", [*problems.every()], ids=lambda problem: problem.id)
def test_a_worked_solution_is_a_lead_by_its_comments_or_its_length(problem):
    variant = problem.for_student("ann", SALT)
    copy = problem.as_code(variant.worked)
    tree = ast.parse(copy)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    assigned = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    for node in names:
        node.id += "_mine" * (node.id in assigned)
    lines = [line for line in re.sub("#.*", "", variant.worked).splitlines() if line.strip()]
    is_long = len(lines) >= 5 and problem.id not in MENDED
    assert bool(copied_from(copy, variant)) == (is_long or "#" in copy)
    assert bool(copied_from(ast.unparse(tree), variant)) == is_long


@pytest.mark.parametrize("problem", [*problems.every()], ids=lambda problem: problem.id)
def test_no_generated_answer_is_like_the_worked_solution(problem):
    rng = random.Random(0)
    for student in STUDENTS[:40]:
        variant = problem.for_student(student, SALT)
        assert not copied_from(attempt(problem, variant, rng.random() < 0.7, rng), variant)


def test_no_stored_answer_is_like_the_worked_solution():
    stored = [answer for answer in read_answers() if "variant" in answer]
    assert sum(answer["kind"] == "right" for answer in stored) >= 30
    for answer in stored:
        variant = problems.find(answer["exercise"]).for_practice(answer["variant"])
        assert not copied_from(answer["source"], variant), answer["source"]
