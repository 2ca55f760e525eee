"""`scaling-course init --plan`: add what the plan needs, and change nothing that is there."""

import io
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.coursedir import CourseDirectory

from helpers import catalogue
from helpers.authoring import Lab
from helpers.authoring.problem import EXAMPLE_ID
from helpers.classroom.authoring.assign import assign
from helpers.classroom.authoring.handout import KERNEL, write_handout
from helpers.classroom.authoring.init import generate_release, init_course
from helpers.classroom.authoring.key import write_key
from helpers.classroom.folder import AssignmentFolders, locked, open_course, open_gradebook
from helpers.classroom.submissions.cells import ID_CELL
from helpers.course import CONFIG_FILE, CourseError, answer_cells, read_cells
from helpers.plans import files
from helpers.plans.lab import lab_cells
from helpers.plans.mistakes import at, require_sound
from helpers.plans.page import plan_page
from helpers.plans.plan import Homework, LabSession, Plan, find_plan, read_plan
from helpers.publishing.paper import key_path
from helpers.publishing.quiz import write_quiz
from helpers.publishing.slides.decks import write_decks
from helpers.publishing.slides.folder import copy_text
from helpers.whole_files import write_whole


def init_with_plan(root: Path, wanted: str) -> int:
    """Make `root` a course folder, with the work and the files of this plan."""
    plan_file = find_plan(wanted).resolve()
    plan = read_plan(plan_file)
    with at(str(plan_file)):
        require_sound(plan, root)
    if (root / CONFIG_FILE).is_file():
        _require_room(plan, root)

    init_course(root, with_advice=False)
    copy_text(root)
    print(f"Setting up {plan_file.name}.", flush=True)
    copy, page = Path(f"{plan_file.stem}.toml"), Path(f"{plan_file.stem}.html")
    with chdir(root):
        layout = open_course(Path.cwd())
        for folder in (files.TO_POST, files.PRIVATE, files.DOWNLOADS):
            folder.mkdir(exist_ok=True)
        if not copy.exists():
            write_whole(copy, plan_file.read_bytes())
        with _only_warnings():
            for work in plan.own_work:
                _add_assignment(work, layout)
            _add_notebook_files(plan)
            _add_exams(plan)
            _add_decks(plan)
        _add_page(plan, page, layout)
    print(f"Open {root / page}: it says what to post and what to run on each day.")
    print(f"Students get the files in {root / files.TO_POST}. Keep the rest to yourself.")
    return 0


def _require_room(plan: Plan, root: Path) -> None:
    """Refuse where new files would not fit with those that the course folder has."""
    layout, posted = open_course(root), files.posted_files(plan)
    for name, path in posted.items():
        for other in (root / files.TO_POST).glob(f"[0-9][0-9]_{name}{path.suffix}"):
            if other.name != path.name:
                advice = f"Rename it, or move {files.TO_POST}/ away to have it filled afresh."
                raise CourseError(f"In this plan, {other} would be {path.name}. {advice}")
    sources = {path.name for path in Path(layout.root, layout.source_directory).glob("*/")}
    with open_gradebook(layout) as gradebook:
        graded = {entry.name for entry in gradebook.assignments if entry.num_submissions}
    for name in (work.name for work in plan.own_work):
        source = _source_of(name, layout)
        if source.exists():
            continue
        advice = "Give it another name in the plan."
        if name in graded or AssignmentFolders(name, layout).handed_in():
            raise CourseError(f"Students have handed in {name}, whose source is gone. {advice}")
        for taken in sources:
            if taken.casefold() == name.casefold() and any(source.parents[1].glob(f"{taken}/*")):
                raise CourseError(f"The course folder has other work called {taken}. {advice}")
        for earlier in filter(Path.exists, (root / posted[name], root / files.solved_copy(name))):
            fault = f"{earlier} is from an earlier {name}, whose source is gone."
            raise CourseError(f"{fault} Delete it to have both written afresh.")


@contextmanager
def _only_warnings() -> Iterator[None]:
    """Hold back what other commands print: the plan's page takes the place of their advice."""
    with redirect_stdout(printed := io.StringIO()):
        yield
    for line in dict.fromkeys(printed.getvalue().splitlines()):
        if line.startswith("Warning:"):
            print(line)


def _source_of(name: str, layout: CourseDirectory) -> Path:
    return AssignmentFolders(name, layout).source / f"{name}.ipynb"


def _add_assignment(work: Homework | LabSession, layout: CourseDirectory) -> None:
    source = _source_of(work.name, layout)
    if source.exists():
        if _planned_answers(work) != [*filter(ID_CELL.__ne__, answer_cells(read_cells(source)))]:
            print(f"Warning: {work.name} was kept as it is, with other items than the plan has.")
    elif isinstance(work, Homework):
        assign(work.name, work.items, work.title)
    else:
        cells = [*map(nbformat.from_dict, lab_cells(work))]
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        with locked(layout.root):
            source.parent.mkdir(parents=True, exist_ok=True)
            notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
            write_whole(source, nbformat.writes(notebook) + "\n")
            generate_release(layout, work.name)
    if not AssignmentFolders(work.name, layout).release.exists():
        with locked(layout.root):
            generate_release(layout, work.name)


def _planned_answers(work: Homework | LabSession) -> list[str]:
    if isinstance(work, LabSession):
        return [*answer_cells(lab_cells(work))]
    return [item.id for item in catalogue.chosen(work.items) if item.kind != Lab.kind]


def _add_notebook_files(plan: Plan) -> None:
    """Write each notebook's handout, and a solved copy of the plan's own assignments."""
    for name, path in files.posted_files(plan).items():
        if name in plan.notebooks and not path.exists():
            write_handout(name, path)
    for work in plan.own_work:
        if not files.solved_copy(work.name).exists():
            write_key(work.name, EXAMPLE_ID, files.solved_copy(work.name))


def _add_exams(plan: Plan) -> None:
    for exam in plan.exams:
        paper = files.exam_paper(exam.name)
        if not (paper.exists() and key_path(paper).exists()):
            write_quiz(exam.title, exam.items, paper, exam.versions)


def _add_decks(plan: Plan) -> None:
    """Write each lecture's two decks: one to lecture from, and one for the students."""
    posted = files.posted_files(plan)
    for for_students in (False, True):
        paths = {
            name: posted[name] if for_students else files.full_deck(name) for name in plan.lectures
        }
        missing = {name: path for name, path in paths.items() if not path.exists()}
        if not missing:
            continue
        with TemporaryDirectory() as scratch:
            for deck in write_decks(Path(scratch), for_students=for_students):
                if deck.stem in missing:
                    write_whole(missing[deck.stem], deck.read_bytes())


def _add_page(plan: Plan, page: Path, layout: CourseDirectory) -> None:
    html = plan_page(plan, {name: read_cells(_source_of(name, layout)) for name in plan.notebooks})
    if not page.exists():
        write_whole(page, html)
    elif page.read_text("utf-8", "replace") != html:
        advice = "Delete it to have it written afresh."
        print(f"Warning: {page} was kept as it is, and differs from the plan. {advice}")
