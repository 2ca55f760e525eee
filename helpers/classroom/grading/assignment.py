"""An assignment of a course folder: its masters, its folders, and what student code may not reach."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.folder import course_seed, who_handed_in
from helpers.classroom.runner import confine
from helpers.classroom.submissions.cells import is_code, is_demo, name
from helpers.classroom.submissions.files import SECRET, files_in
from helpers.classroom.submissions.master import Master
from helpers.course import CourseError, read_cells, unknown

DEFAULT_EXCHANGE = "/usr/local/share/nbgrader/exchange"
USES_REFERENCE = re.compile(r"helpers(?:\.| import (?:\([^)]*|.*))\b(?:reference|exercises|auditing)\b|\baudit\(")


@dataclass(frozen=True)
class Assignment:
    name: str
    coursedir: CourseDirectory
    masters: list[Master]
    other_masters: list[Master] = field(default_factory=list)
    seed: int = 0

    @classmethod
    def load(cls, assignment: str, coursedir: CourseDirectory, gradebook: Gradebook) -> "Assignment":
        def folder(step: str, name: str = assignment) -> Path:
            return Path(coursedir.format_path(step, ".", name))

        known = {entry.name: entry for entry in gradebook.assignments if entry.notebooks}
        if assignment not in known and not folder(coursedir.source_directory).is_dir():
            if not known:
                raise CourseError("The gradebook has no assignments. Run `scaling-course init .` first.")
            raise unknown("lesson", assignment, known)
        notebooks = sorted(known[assignment].notebooks if assignment in known else [], key=lambda entry: entry.name)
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
            for other in sorted(known.keys() - {assignment})
            for path in folder(coursedir.release_directory, other).glob("*.ipynb")
        ]
        return cls(assignment, coursedir, masters, others, course_seed(Path(coursedir.root)))

    def __deepcopy__(self, memo: Any) -> "Assignment":
        """A preprocessor may copy the resources that carry this, and none changes it."""
        return self

    def master(self, notebook: str) -> Master:
        return next(master for master in self.masters if master.name == notebook)

    def folder(self, step: str, student: str = ".") -> Path:
        return Path(self.coursedir.format_path(step, student, self.name))

    def students(self) -> list[str]:
        """Everyone to grade."""
        return sorted(who_handed_in(self.coursedir, self.name) - set(self.coursedir.student_id_exclude.split(",")))

    def warnings(self) -> list[str]:
        found, layout = [confine.warning()], self.coursedir
        for file in (f"{master.name}.ipynb" for master in self.masters):
            source, release = (self.folder(step) / file for step in (layout.source_directory, layout.release_directory))
            if source.exists() and source.stat().st_mtime > release.stat().st_mtime + 2:
                command = f"nbgrader generate_assignment {self.name} -f"
                found.append(f"{file} is newer than its release. Changes count only after `{command}`.")
        return [*filter(None, found)]

    def name_feedback_for_exchange(self, student: str) -> None:
        """The exchange gives a student the pages that are named after the notebooks that they submitted."""
        layout, names = self.coursedir, [master.name for master in self.masters]
        pages, submitted = (self.folder(s, student) for s in (layout.feedback_directory, layout.submitted_directory))
        if (pages / SECRET).exists():
            for stem in {path.stem for path in submitted.glob("*.ipynb")}:
                page = pages / f"{max(names, key=lambda name: SequenceMatcher(None, name, stem).ratio())}.html"
                with suppress(shutil.SameFileError):
                    shutil.copyfile(page, pages / f"{stem}.html")

    @cached_property
    def files(self) -> dict[str, Path]:
        """The instructor's files. Notebooks come from the release, as the source holds solutions."""
        layout = self.coursedir
        found = files_in(self.folder(layout.source_directory), [*layout.ignore, "*.ipynb"], links=True)
        shared = (f"{master.name}.ipynb" for master in self.masters if not master.provides)
        return found | {
            file: path for file in shared if (path := self.folder(layout.release_directory) / file).exists()
        }

    @cached_property
    def needs_reference(self) -> bool:
        """Whether the instructor's own code uses a part of `helpers` that knows answers."""
        code = [path.read_text("utf-8", "replace") for file, path in self.files.items() if file.endswith(".py")]
        for master in self.masters:
            cells = [cell for cell in master.cells if is_code(cell) and not is_demo(cell)]
            code += [*map(master.full_source, cells), *(master.solutions.get(name(cell), "") for cell in cells)]
        return any(map(USES_REFERENCE.search, code))

    @cached_property
    def private_paths(self) -> tuple[str, ...]:
        layout = self.coursedir
        steps = (layout.source_directory, layout.submitted_directory, layout.autograded_directory)
        return (
            layout.root,
            *(str(Path(layout.root, step)) for step in (*steps, layout.feedback_directory, layout.solution_directory)),
            str(Path(layout.root, layout.db_url.removeprefix("sqlite:///"))),
            layout.config.Exchange.get("root", DEFAULT_EXCHANGE),
        )
