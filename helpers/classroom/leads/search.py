"""Look for every kind of lead in a graded class."""

from functools import partial

from helpers.classroom.grading.execution import problems_solved
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.grading.variants import salts
from helpers.classroom.leads.borrowed import borrowed_answers
from helpers.classroom.leads.ids import foreign_ids, shared_ids
from helpers.classroom.leads.work import StudentWork
from helpers.classroom.leads.worked import worked_solutions
from helpers.classroom.leads.written import matching_texts
from helpers.classroom.lms.identities import group_copies
from helpers.classroom.preprocessors import ExecuteConfined
from helpers.classroom.reports.questions import questions
from helpers.classroom.reports.report import Lead
from helpers.classroom.submissions.cells import NotGraded
from helpers.course import read_cells
from helpers.problems import Variant


def find_leads(all_works: list[StudentWork], pipeline: Pipeline) -> list[Lead]:
    """The leads in typed ids, in answers to problems, and in written answers."""
    leads: list[Lead] = []
    copies = group_copies(pipeline.assignment)
    all_works = sorted((w for w in all_works if w.student not in copies), key=lambda w: w.student)
    for master in pipeline.assignment.masters:
        works = [work for work in all_works if work.notebook == master.name]
        leads += [*shared_ids(works), *foreign_ids(works, pipeline.own_ids)]
        leads += borrowed_answers(works, salts(master), partial(_solves, pipeline))
        leads += worked_solutions(works, salts(master))
        for question, above in questions(master.cells).items():
            answers = {w.student: w.written[question] for w in works if question in w.written}
            asked = " ".join(cell["source"] for cell in above)
            leads += matching_texts(question, asked, master.solutions.get(question, ""), answers)
    return leads


def _solves(pipeline: Pipeline, work: StudentWork, variants: dict[str, Variant]) -> set[str]:
    """Run a student's graded notebook on these variants, and say which it solves."""
    assignment, runner = pipeline.assignment, ExecuteConfined(parent=pipeline.converter)
    folder = assignment.autograded(work.student)
    cells = read_cells(folder / f"{work.notebook}.ipynb")
    settings = runner.run_settings(cells, assignment, assignment.master(work.notebook), folder)
    try:
        return problems_solved(cells, settings, variants) & variants.keys()
    except NotGraded:
        return set()
