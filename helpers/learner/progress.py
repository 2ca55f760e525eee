"""What is solved and what is next, read from the saved notebooks. Nothing is run."""

from dataclasses import dataclass, field
from pathlib import Path

from helpers.checking import Status
from helpers.checking.display import publish
from helpers.checking.verdict import verdicts_in
from helpers.course import BUNDLE, LESSONS, CourseError, answer_cells, notebook_path, read_cells


@dataclass
class LessonProgress:
    lesson: str
    exercises: dict[str, bool] = field(default_factory=dict)
    written: dict[str, bool] = field(default_factory=dict)
    problem: str = ""

    @property
    def to_do(self) -> list[str]:
        return [name for name, done in (self.exercises | self.written).items() if not done]

    def row(self) -> list[str]:
        upcoming = self.problem or (self.to_do[0] if self.to_do else "✓ done")
        return [self.lesson, f"{sum(self.exercises.values())} of {len(self.exercises)}", upcoming]


def read_lesson(folder: Path, lesson: str) -> LessonProgress:
    """An exercise is solved if its saved check passed; a question is answered once it has text."""
    state, path, cells = LessonProgress(lesson), notebook_path(folder, lesson), []
    try:
        cells = read_cells(path)
    except CourseError:
        state.problem = "cannot be read" if path.exists() else "not in this folder"
    # The lesson's own check cells come last, so they overrule a copy that the learner once ran elsewhere.
    ranked = sorted(cells, key=lambda cell: str(cell.get("id")).endswith("_check"))
    statuses = {v.exercise: v.status for cell in ranked for v in verdicts_in(cell["outputs"])}
    # Some editors drop nbgrader's metadata but keep the cell ids.
    texts = {name: cell["source"] for name, cell in ({c.get("id"): c for c in cells} | answer_cells(cells)).items()}
    for name, blank in answer_cells(read_cells(notebook_path(BUNDLE / "release", lesson))).items():
        if blank["cell_type"] == "code":
            state.exercises[name] = statuses.get(name) is Status.RIGHT
        else:
            state.written[name] = texts.get(name, "").strip() not in ("", blank["source"].strip())
    return state


def _find_folder(folder: Path | None) -> Path:
    here = Path.cwd()
    for candidate in [folder] if folder else [here / "work", here, here.parent]:
        if any(notebook_path(candidate, lesson).exists() for lesson in LESSONS):
            return candidate
    raise CourseError(f"There are no lessons in {folder or here}. `scaling-course start` makes a folder of them.")


def progress(folder: str | Path | None = None) -> None:
    """Show the table for `folder`: by default `work/`, or the folder of lessons that you are in."""
    root = _find_folder(Path(folder) if folder else None)
    lessons = [read_lesson(root, lesson) for lesson in LESSONS]
    solved = [done for state in lessons for done in state.exercises.values()]
    upcoming = next((f"{state.to_do[0]} in {state.lesson}" for state in lessons if state.to_do), None)
    closing = f"{sum(solved)} of {len(solved)} exercises solved. "
    closing += f"Next: {upcoming}." if upcoming else "You have finished the course."

    header = ["Lesson", "Solved", "Next"]
    rows = [state.row() for state in lessons]
    text = [f"{lesson:<16}{count:<8}{then}" for lesson, count, then in [header, *rows]]
    if root.resolve() == Path.cwd().resolve().parent:
        rows = [[f"[{lesson}](../{lesson}/{lesson}.ipynb)", *rest] for lesson, *rest in rows]
    table = [f"| {' | '.join(row)} |" for row in [header, [":--"] * len(header), *rows]]
    publish({"text/plain": "\n".join([*text, "", closing]), "text/markdown": "\n".join([*table, "", closing])})
