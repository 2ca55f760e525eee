"""An assignment of a course folder: its masters, its folders, and what student code may not reach."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.folder import course_seed, who_handed_in
from helpers.classroom.submissions.cells import name
from helpers.classroom.submissions.master import Master
from helpers.course import CourseError, read_cells, unknown

DEFAULT_EXCHANGE = "/usr/local/share/nbgrader/exchange"


@dataclass(frozen=True)
class Assignment:
    name: str
    coursedir: CourseDirectory
    masters: list[Master]
    other_masters: list[Master]
    seed: int

    @classmethod
    def load(cls, assignment: str, coursedir: CourseDirectory, gradebook: Gradebook) -> "Assignment":
        def folder(step: str, name: str = assignment) -> Path:
            return Path(coursedir.format_path(step, ".", name))

        known = {entry.name: entry for entry in gradebook.assignments if entry.notebooks}
        if assignment not in known and not folder(coursedir.source_directory).is_dir():
            if not known:
                raise CourseError("The gradebook has no assignments. Run `scaling-course init .` first.")
            raise unknown("lesson", assignment, known)
        notebooks = known[assignment].notebooks if assignment in known else []
        released = [folder(coursedir.release_directory) / f"{notebook.name}.ipynb" for notebook in notebooks]
        if not released or not all(path.is_file() for path in released):
            raise CourseError(f"{assignment} has no release. Run `nbgrader generate_assignment {assignment} -f`.")

        masters = [Master.read(path, assignment) for path in released]
        for master, notebook in zip(masters, notebooks, strict=True):
            master.recorded = {c.name: {"source": c.source, "checksum": c.checksum} for c in notebook.source_cells}
            source = folder(coursedir.source_directory) / f"{master.name}.ipynb"
            master.solutions = {name(c): c["source"] for c in read_cells(source)} if source.is_file() else {}
        others = [
            Master.read(path, other)
            for other in known.keys() - {assignment}
            for path in folder(coursedir.release_directory, other).glob("*.ipynb")
        ]
        masters.sort(key=lambda master: master.name)
        return cls(assignment, coursedir, masters, others, course_seed(Path(coursedir.root)))

    def __deepcopy__(self, memo: Any) -> "Assignment":
        """nbconvert copies the resources that carry this to the preprocessors, and none changes it."""
        return self

    def master(self, notebook: str) -> Master:
        return next(master for master in self.masters if master.name == notebook)

    def folder(self, step: str, student: str = ".") -> Path:
        return Path(self.coursedir.format_path(step, student, self.name))

    def students(self) -> list[str]:
        """Everyone to grade."""
        return sorted(who_handed_in(self.coursedir, self.name) - set(self.coursedir.student_id_exclude.split(",")))

    def private_paths(self) -> tuple[str, ...]:
        layout = self.coursedir
        steps = (layout.source_directory, layout.submitted_directory, layout.autograded_directory)
        return (
            layout.root,
            *(str(Path(layout.root, step)) for step in (*steps, layout.feedback_directory)),
            str(Path(layout.root, layout.db_url.removeprefix("sqlite:///"))),
            layout.config.Exchange.get("root", DEFAULT_EXCHANGE),
        )
