"""Look for every kind of lead in a graded class."""

from functools import partial

from helpers.classroom.grading.execution import problems_solved
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.grading.variants import salts
from helpers.classroom.leads.borrowed import borrowed_answers
from helpers.classroom.leads.ids import foreign_ids, shared_ids
from helpers.classroom.leads.work import Work
from helpers.classroom.leads.written import matching_texts
from helpers.classroom.preprocessors import ExecuteConfined
from helpers.classroom.reports.questions import questions
from helpers.classroom.reports.report import Lead
from helpers.classroom.submissions.cells import NotGraded
from helpers.course import read_cells
from helpers.problems import Variant


def find_leads(everyones: list[Work], pipeline: Pipeline) -> list[Lead]:
    leads: list[Lead] = []
    for master in pipeline.assignment.masters:
        works = sorted((work for work in everyones if work.notebook == master.name), key=lambda work: work.student)
        leads += [*shared_ids(works), *foreign_ids(works, pipeline.own_ids)]
        leads += borrowed_answers(works, salts(master), partial(_solves, pipeline))
        for question, above in questions(master.cells).items():
            answers = {work.student: work.written[question] for work in works if question in work.written}
            asked = " ".join(cell["source"] for cell in above)
            leads += matching_texts(question, asked, master.solutions.get(question, ""), answers)
    return leads


def _solves(pipeline: Pipeline, work: Work, variants: dict[str, Variant]) -> set[str]:
    assignment = pipeline.assignment
    folder = assignment.folder(assignment.coursedir.autograded_directory, work.student)
    cells, master = read_cells(folder / f"{work.notebook}.ipynb"), assignment.master(work.notebook)
    conditions = ExecuteConfined(parent=pipeline.settings).conditions(cells, assignment, master, folder)
    try:
        return problems_solved(cells, conditions, variants) & variants.keys()
    except NotGraded:
        return set()
