"""Find a plan's mistakes before anything is written. Each message names the place."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from helpers import catalogue, content
from helpers.authoring import Question, Written
from helpers.classroom.authoring.assign import GOOD_NAME
from helpers.course import LESSONS, REVIEW, CourseError, unknown
from helpers.plans.lab import lab_cells
from helpers.plans.plan import Day, Exam, Homework, LabSession, Plan
from helpers.publishing.markup import UNPRINTABLE
from helpers.publishing.quiz import FORMATS, LONGEST_NAME
from helpers.publishing.slides.folder import FOLDER, LECTURES

MOST_VERSIONS = FORMATS[".pdf"].most_versions


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` in front of any `CourseError`'s message."""
    try:
        yield
    except CourseError as error:
        raise CourseError(f"{place}: {error}") from error


def require_sound(plan: Plan, root: Path) -> None:
    """Raise `CourseError` at the plan's first mistake. It may name items and lectures of `root`."""
    content.use_course_folder(root)
    texts = [*LECTURES.glob("*.md"), *(root / FOLDER).glob("[!._]*.md")]
    lectures = [text.stem for text in texts]
    _require_good_names(plan, lectures)
    for homework in plan.assignments:
        with at(f'assignment "{homework.name}"'):
            catalogue.chosen(homework.items)
    for lab in plan.labs:
        with at(f'lab "{lab.name}"'):
            lab_cells(lab)
    for exam in plan.exams:
        with at(f'exam "{exam.name}"'):
            _require_printable(exam)
    _require_possible_days(plan, lectures)


def _require_good_names(plan: Plan, lectures: list[str]) -> None:
    reserved = (*LESSONS, REVIEW, *lectures, "all_students")
    taken = {name.casefold() for name in (*reserved, *(item.id for item in catalogue.every()))}
    named: list[Homework | LabSession | Exam] = [*plan.own_work, *plan.exams]
    for name in (each.name for each in named):
        if not GOOD_NAME.fullmatch(name):
            rule = "Use up to 50 of A to Z, digits, _ and -, and start with a letter or a digit."
            raise CourseError(f'name "{name}": {rule} `title` takes any text.')
        if name.casefold() in taken:
            raise CourseError(f'name "{name}": It is taken. Choose another.')
        taken.add(name.casefold())


def _require_printable(exam: Exam) -> None:
    title = " ".join(exam.title.split())
    if not 0 < len(title) <= LONGEST_NAME or UNPRINTABLE.search(title):
        raise CourseError(f"Give it a title of 1 to {LONGEST_NAME} printable characters.")
    if exam.versions > MOST_VERSIONS:
        raise CourseError(f"A paper has at most {MOST_VERSIONS} versions.")
    for item in catalogue.chosen(exam.items):
        if not (isinstance(item, Question) or (isinstance(item, Written) and item.statement)):
            raise CourseError(f"{item.id} needs a notebook, so it cannot be set on paper.")


def _require_possible_days(plan: Plan, lectures: list[str]) -> None:
    """Work is posted once, then graded, and then handed back. All that is defined has its day."""
    work = [each.name for each in plan.own_work]
    exams = [exam.name for exam in plan.exams]
    posted: list[str] = []
    graded: list[str] = []
    for day in plan.days:
        with at(_place(day, "post")):
            for name in day.post:
                _require_postable(name, [*work, *LESSONS, *lectures], exams, posted)
                posted.append(name)
        with at(_place(day, "exams")):
            for name in set(day.exams) - set(exams):
                raise CourseError(f'No [[exams]] table has the name "{name}".')
        with at(_place(day, "grade")):
            for name in day.grade:
                if name not in posted or name in lectures:
                    raise CourseError(f'No notebook called "{name}" has been posted by then.')
            graded += day.grade
        with at(_place(day, "hand_back")):
            for name in set(day.hand_back) - set(graded):
                raise CourseError(f'Nothing called "{name}" has been graded by then.')
    sat = [name for day in plan.days for name in day.exams]
    for name in (*work, *exams):
        if name not in (*posted, *sat):
            key = "exams" if name in exams else "post"
            raise CourseError(f'name "{name}": No day has it in `{key}`. Add it, or take it out.')


def _require_postable(name: str, known: list[str], exams: list[str], posted: list[str]) -> None:
    if name in exams:
        raise CourseError(f'"{name}" is an exam, which is not posted. List it under `exams`.')
    if name not in known:
        raise unknown("assignment, lab, lesson or lecture", name, known)
    if name in posted:
        raise CourseError(f'"{name}" has been posted already.')


def _place(day: Day, key: str) -> str:
    return f'day "{day.name}", {key}'
