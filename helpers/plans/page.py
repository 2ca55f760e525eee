"""The page that says what to post and which commands to run on each day of a plan."""

from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import ChoiceLoader, PackageLoader

from helpers.authoring.problem import EXAMPLE_ID
from helpers.classroom.authoring.item_cells import counted
from helpers.classroom.reports.pages import templates
from helpers.classroom.submissions.cells import marked_answers
from helpers.course import Cell
from helpers.plans import files
from helpers.plans.lab import total_points
from helpers.plans.plan import Day, Plan
from helpers.publishing.paper import key_path


@dataclass(frozen=True)
class Step:
    """One thing to do. In `text`, what stands between backticks is shown as code."""

    text: str
    commands: list[str] = field(default_factory=list)
    afterwards: str = ""


def plan_page(plan: Plan, sources: dict[str, list[Cell]]) -> str:
    """The page's HTML. `sources` has the cells of each notebook that the plan posts."""
    days = [(day, _steps(plan, day, sources)) for day in plan.days]
    loaders = [PackageLoader("helpers.plans"), PackageLoader("helpers.classroom.reports")]
    template = templates.overlay(loader=ChoiceLoader(loaders)).get_template("plan.html")
    return template.render(title=plan.title, days=days, example_id=EXAMPLE_ID)


def _steps(plan: Plan, day: Day, sources: dict[str, list[Cell]]) -> list[Step]:
    posted = files.posted_files(plan)
    graded = {name for each in plan.days for name in each.grade}
    steps = []
    for name in day.post:
        post = _code(posted[name])
        if name in plan.lectures:
            steps.append(Step(f"Lecture from {_code(files.full_deck(name))}. Then post {post}."))
        elif name in graded:
            worth = counted(total_points(sources[name]), "point")
            steps.append(Step(f"Post {post}, in an assignment called `{name}` with {worth}."))
        else:
            steps.append(Step(f"Post {post}."))
    steps += map(_exam_step, day.exams)
    for name in day.grade:
        steps.append(_grading_step(name, plan.markers if marked_answers(sources[name]) else 0))
    for name in day.hand_back:
        steps.append(_handing_back_step(name, has_sheets=bool(marked_answers(sources[name]))))
    return steps


def _exam_step(name: str) -> Step:
    paper = files.exam_paper(name)
    return Step(
        f"Print {_code(paper)}, and hold the exam with no computers. "
        f"Mark it from {_code(key_path(paper))}, and type the marks into your LMS."
    )


def _grading_step(name: str, markers: int) -> Step:
    download, gradebook = (files.DOWNLOADS / f"{name}.zip").as_posix(), _gradebook(name)
    commands = [f"scaling-course grade {name} --from {download} --roster {gradebook}"]
    afterwards = f"`reports/{name}.html` says what to teach again, and who needs help."
    if markers:
        commands.append(f"scaling-course mark {name} --markers {markers}")
        afterwards += f" The written answers wait for their marks in `marking/{name}/`."
    saving = f"Save the submissions as `{download}`, and the gradebook as `{gradebook}`."
    return Step(f"Grade `{name}`. {saving}", commands, afterwards)


def _handing_back_step(name: str, *, has_sheets: bool) -> Step:
    feedback = (files.UPLOADS / f"{name}_feedback.zip").as_posix()
    grades = (files.UPLOADS / f"{name}_grades.csv").as_posix()
    text = f"Hand back `{name}`. Save the gradebook afresh as `{_gradebook(name)}`."
    commands = [
        f"scaling-course export --lesson {name} --to {feedback}",
        f"scaling-course export --lesson {name} --into {_gradebook(name)} --to {grades}",
    ]
    if has_sheets:
        text += f" Put the filled sheets back in `marking/{name}/`."
        commands.insert(0, f"scaling-course mark {name} --from marking/{name}")
    return Step(text, commands, f"Upload `{feedback}` and `{grades}`.")


def _gradebook(name: str) -> str:
    """Named as the generated class names its own, so that a rehearsal takes the same commands."""
    return (files.DOWNLOADS / f"{name}_canvas.csv").as_posix()


def _code(path: Path) -> str:
    return f"`{path.as_posix()}`"
