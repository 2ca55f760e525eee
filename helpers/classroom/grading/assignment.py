"""An assignment of a course folder: its masters, its files, and what student code may not read."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers import catalogue, content
from helpers.classroom.folder import AssignmentFolders, course_seed
from helpers.classroom.runner import confine
from helpers.classroom.submissions.cells import is_code, is_demo, name
from helpers.classroom.submissions.files import files_in
from helpers.classroom.submissions.master import Master
from helpers.course import CourseError, read_cells, unknown
from helpers.layout import mentions_answers

DEFAULT_EXCHANGE = "/usr/local/share/nbgrader/exchange"


@dataclass(frozen=True)
class Assignment(AssignmentFolders):
    """`masters` are its notebooks as handed out, and `other_masters` the rest of the course's."""

    masters: list[Master]
    other_masters: list[Master] = field(default_factory=list)
    seed: int = 0
    # False for `check`, which a student can run. A question then passes with any readable answer.
    reveals_keys: bool = True

    def __post_init__(self) -> None:
        content.use_course_folder(Path(self.coursedir.root))

    @classmethod
    def load(cls, title: str, coursedir: CourseDirectory, gradebook: Gradebook) -> "Assignment":
        """Read the release, the source, and the gradebook's copy of the hidden tests."""
        folders = AssignmentFolders(title, coursedir)
        known = {entry.name: entry.notebooks for entry in gradebook.assignments if entry.notebooks}
        if title not in known and not folders.source.is_dir():
            if not known:
                advice = "Run `scaling-course init .` first."
                raise CourseError(f"The gradebook has no assignments. {advice}")
            raise unknown("lesson", title, known)
        notebooks = sorted(known.pop(title, []), key=lambda entry: entry.name)
        released = [folders.release / f"{notebook.name}.ipynb" for notebook in notebooks]
        if not released or not all(path.is_file() for path in released):
            command = f"nbgrader generate_assignment {title} -f"
            raise CourseError(f"{title} has no release. Run `{command}`.")

        masters = [Master.read(path, title) for path in released]
        for master, notebook in zip(masters, notebooks, strict=True):
            for cell in notebook.source_cells:
                master.recorded[cell.name] = {"source": cell.source, "checksum": cell.checksum}
            if (source := folders.source / f"{master.name}.ipynb").is_file():
                master.solutions = {name(cell): cell["source"] for cell in read_cells(source)}
        others = [
            Master.read(path, other)
            for other in sorted(known)
            for path in AssignmentFolders(other, coursedir).release.glob("*.ipynb")
        ]
        return cls(title, coursedir, masters, others, course_seed(Path(coursedir.root)))

    def __deepcopy__(self, memo: Any) -> "Assignment":
        """Stay the same object when a preprocessor copies its resources."""
        return self

    def master(self, notebook: str) -> Master:
        return next(master for master in self.masters if master.name == notebook)

    def students(self) -> list[str]:
        """Everyone to grade."""
        return sorted(self.handed_in() - self.excluded)

    def warnings(self) -> list[str]:
        """What to tell the instructor before grading: gaps in confinement, and a stale release."""
        found = [confine.warning()]
        advice = f"Changes count only after `nbgrader generate_assignment {self.name} -f`."
        for file in (f"{master.name}.ipynb" for master in self.masters):
            source, release = self.source / file, self.release / file
            if source.exists() and source.stat().st_mtime > release.stat().st_mtime + 2:
                found.append(f"{file} is newer than its release. {advice}")
        return [*filter(None, found)]

    @cached_property
    def own_items(self) -> dict[str, content.OwnItem]:
        """By id, the items of content/ that the notebooks ask for or call by name."""
        cells = [(master, cell) for master in self.masters for cell in master.cells]
        code = "\n".join(master.full_source(cell) for master, cell in cells if is_code(cell))
        named = {name(cell) for _, cell in cells} | {*re.findall(r"""["'](\w+)["']""", code)}
        return {key: own for key, own in catalogue.own_items().items() if key in named}

    @cached_property
    def data_files(self) -> dict[str, Path]:
        """The files that those items put beside the notebook."""
        return {
            file: path for own in self.own_items.values() for file, path in own.data_files.items()
        }

    @cached_property
    def files(self) -> dict[str, Path]:
        """The instructor's files. Notebooks come from the release, as the source is solved."""
        found = files_in(self.source, [*self.coursedir.ignore, "*.ipynb"], links=True)
        found |= self.data_files
        shared = (f"{master.name}.ipynb" for master in self.masters if not master.provides)
        return found | {file: path for file in shared if (path := self.release / file).exists()}

    @cached_property
    def needs_reference(self) -> bool:
        """Whether the instructor's own code uses a part of `helpers` that knows answers."""
        scripts = (path for file, path in self.files.items() if file.endswith(".py"))
        code = [path.read_text("utf-8", "replace") for path in scripts]
        for master in self.masters:
            for cell in master.cells:
                if is_code(cell) and not is_demo(cell):
                    code += [master.full_source(cell), master.solutions.get(name(cell), "")]
        return any(mentions_answers(text) or "audit(" in text for text in code)

    @cached_property
    def private_paths(self) -> tuple[str, ...]:
        """What student code may not read. Settings can put any of it outside the course folder."""
        coursedir = self.coursedir
        steps = ("source", "submitted", "autograded", "feedback", "solution")
        names = [getattr(coursedir, f"{step}_directory") for step in steps]
        names.append(coursedir.db_url.removeprefix("sqlite:///"))
        exchange = coursedir.config.Exchange.get("root", DEFAULT_EXCHANGE)
        return (coursedir.root, *(str(Path(coursedir.root, name)) for name in names), exchange)
