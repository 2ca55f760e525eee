"""`scaling-course check`: run a notebook's visible checks as the grader would."""

from pathlib import Path

from helpers.checking.display import as_text
from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.grading.execution import Conditions, execute
from helpers.classroom.submissions.cells import (
    Notes,
    NotGraded,
    has_failed,
    is_answer,
    is_code,
    is_students,
    is_test,
    name,
)
from helpers.classroom.submissions.master import Master, recognise
from helpers.classroom.submissions.notebook_file import read_submitted
from helpers.classroom.submissions.rebuild import rebuild
from helpers.course import BUNDLE, CourseError


def check_notebook(path: Path) -> int:
    if not path.is_file():
        raise CourseError(f"There is no file {path}. Give the path of a saved notebook.")
    notes = Notes()
    try:
        submitted = read_submitted(path)
        releases = sorted(BUNDLE.glob("release/*/*.ipynb"))
        master = recognise(submitted, [Master.read(release, release.stem) for release in releases])
        if master is None:
            raise NotGraded("is not one of this course's lessons. For other assignments, use `nbgrader validate`")
    except NotGraded as cause:
        raise CourseError(f"{path} {cause}.") from None
    cells = rebuild(master, submitted, notes)
    modules = {module.name: module for module in path.parent.glob("*.py") if module.is_file()}
    try:
        execute(cells, master.name, Conditions(files=modules), notes)
    except NotGraded as cause:
        raise CourseError(str(cause)) from None

    for cell in filter(has_failed, cells):
        if is_students(cell) and cell["outputs"][-1]["ename"] != "NotImplementedError":
            where = f"The answer cell {name(cell)}" if is_answer(cell) else "A cell that you added"
            print(f"! {where} raised an error:", *cell["outputs"][-1]["traceback"], sep="\n  ")
    tests = [cell for cell in cells if is_test(cell)]
    for test in tests:
        verdicts = list(verdicts_in(test["outputs"]))
        if not has_failed(test):
            print(f"✓ {name(test).removesuffix('_check')}")
        elif verdicts and verdicts[-1].status is not Status.RIGHT:
            print(as_text(verdicts[-1]).replace("\n", "\n  "))
        else:
            print(f"! {name(test).removesuffix('_check')}: {test['outputs'][-1]['traceback'][-1]}")
    stubs = {name(cell): cell["source"] for cell in master.cells}
    for cell in cells:
        if is_answer(cell) and not is_code(cell) and cell["source"] == stubs[name(cell)]:
            print(f"○ {name(cell)}: this written answer is still blank")
    for kind, where in notes.repairs:
        print(f"Repaired for this run, as the grader would: {kind.lower()}{f' ({where})' if where else ''}")
    failed = sum(map(has_failed, tests))
    print(f"{master.name}: {len(tests) - failed} of {len(tests)} checks pass.")
    return 1 if failed else 0
