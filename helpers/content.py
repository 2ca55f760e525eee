"""Load an instructor's own items from the files `content/*.py` of a course folder."""

import ast
import builtins
import inspect
import keyword
import re
import sys
import traceback
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType

import helpers
from helpers.authoring import Exercise, Lab, Problem, Question, Variant, Written
from helpers.course import CONFIG_FILE, PACKAGE, SEED_FILE, CourseError

FOLDER = "content"
# Below `helpers`, so that an answer which calls an item's own code is caught like any other.
MODULE_PREFIX = f"{__name__}."
# It names a function and, with a suffix, notebook cells, whose ids have at most 64 characters.
GOOD_ID = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,49}")
IN_EVERY_HOMEWORK = ("np", "setup", "student_id", "assignment_title")

AnyItem = Exercise | Problem | Question | Written | type[Lab]

_course_folder: Path | None = None


@dataclass(frozen=True)
class OwnItem:
    """An instructor's item, with the file that defines it."""

    item: AnyItem
    file: Path

    @property
    def data_files(self) -> dict[str, Path]:
        return {name: self.file.with_name(name) for name in self.item.data}

    def digest(self) -> str:
        """SHA-256 of the item's file and its data files."""
        files = (self.file, *self.data_files.values())
        return sha256(b"".join(sha256(path.read_bytes()).digest() for path in files)).hexdigest()


def use_course_folder(root: Path | None) -> None:
    """Take own items from this course folder, or else from the one that we are in."""
    global _course_folder
    _course_folder = root and root.resolve()


def own_items() -> dict[str, OwnItem]:
    """By id, the items that this handout carries, or else those of the course folder."""
    if (PACKAGE / "bundled" / FOLDER).is_dir():
        return load(PACKAGE / "bundled" / FOLDER)
    root = _course_folder or _enclosing_course_folder()
    return load(root / FOLDER) if root else {}


def edited_since(digests: dict[str, str]) -> set[str]:
    """The ids of the items whose files no longer have these digests."""
    now = own_items() if digests else {}
    return {key for key in digests if key not in now or now[key].digest() != digests[key]}


def _enclosing_course_folder() -> Path | None:
    # The outermost, since a submission lies inside the real one and may pose as a course folder.
    for folder in (*reversed(Path.cwd().parents), Path.cwd()):
        if (folder / CONFIG_FILE).is_file() and (folder / SEED_FILE).is_file():
            return folder
    return None


def load(folder: Path) -> dict[str, OwnItem]:
    """The items of a folder's files, by id. They load again once any file there has changed."""
    files = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    return _load(tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in files))


@lru_cache(maxsize=4)
def _load(files: tuple[tuple[Path, int, int], ...]) -> dict[str, OwnItem]:
    found: dict[str, OwnItem] = {}
    for file in (path for path, _, _ in files if path.suffix == ".py"):
        for item in items_in(_run(file)):
            own = OwnItem(item, file)
            _require_well_formed(own)
            if item.id in found:
                raise refusal(own, f"The id {item.id} is already taken by {place(found[item.id])}.")
            found[item.id] = own
    return found


def _run(file: Path) -> ModuleType:
    module = sys.modules[MODULE_PREFIX + file.stem] = ModuleType(MODULE_PREFIX + file.stem)
    module.__file__ = str(file)
    try:
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    except SyntaxError as error:
        raise CourseError(f"{_shown(file)}, line {error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        raise CourseError(explain(error) or f"{_shown(file)}: {error}") from None
    return module


def items_in(module: ModuleType) -> list[AnyItem]:
    """The items that a module of content defines, in order. One that it imports is not its own."""
    values = {id(value): value for value in vars(module).values()}.values()
    return [value for value in values if _module_of(value) in (module.__name__, "")]


def _module_of(value: object) -> str | None:
    """Where an item was defined, "" if that cannot be told, and None for what is no item."""
    match value:
        case Variant():
            return None
        case Exercise():
            return value.cases.__module__
        case Problem():
            return value.draw.__module__
        case Question():
            return value.make.__module__
        case Written():
            return ""
    return value.__module__ if isinstance(value, type) and issubclass(value, Lab) else None


def _require_well_formed(own: OwnItem) -> None:
    item = own.item
    if fault := id_fault(str(item.id)):
        raise refusal(own, fault)
    if not _only_imports(item.imports):
        raise refusal(own, f"The `imports` of {item.id} must be import statements, in one string.")
    for name in ("data", "hints", "mark_scheme", "rules_out", "sets"):
        if isinstance(getattr(item, name, ()), str):
            raise refusal(own, f'Give `{name}` as a list, as in {name}=["..."].')
    if not (item.points is None or (isinstance(item.points, int | float) and item.points >= 0)):
        raise refusal(own, f"The `points` of {item.id} must be a number of 0 or more.")
    for name in item.data:
        if Path(name).name != name or not own.file.with_name(name).is_file():
            raise refusal(own, f"{item.id} names the data file {name}, which is not beside it.")


def id_fault(item_id: str) -> str | None:
    """Why this cannot be an item's id, if it cannot."""
    if not GOOD_ID.fullmatch(item_id):
        return f"{item_id!r} cannot be an id. Use up to 50 of A to Z, digits and _, a letter first."
    if keyword.iskeyword(item_id) or item_id in {
        *dir(builtins),
        *helpers.__all__,
        *IN_EVERY_HOMEWORK,
    }:
        return f"{item_id} already has a meaning in a homework. Choose another id."
    return None


def _only_imports(code: str) -> bool:
    try:
        body = ast.parse(inspect.cleandoc(code)).body
    except (SyntaxError, AttributeError):
        return False
    return all(isinstance(node, ast.Import | ast.ImportFrom) for node in body)


def refusal(own: OwnItem, reason: str) -> CourseError:
    """The error for a fault of this item, which names its file and line."""
    return CourseError(f"{place(own)}: {reason}")


def place(own: OwnItem) -> str:
    """An item's file and the line that defines it."""
    definition = re.compile(rf"""(def |class |["']){re.escape(str(own.item.id))}\b""")
    lines = own.file.read_text("utf-8", "replace").splitlines()
    line = next((number for number, text in enumerate(lines, 1) if definition.search(text)), 1)
    return f"{_shown(own.file)}, line {line}"


def explain(error: BaseException) -> str | None:
    """An error with the last line of a content file that led to it, or None if none did."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [
        pair for pair in frames if pair[0].f_globals.get("__name__", "").startswith(MODULE_PREFIX)
    ]
    if not own:
        return None
    frame, line = own[-1]
    return f"{_shown(Path(frame.f_code.co_filename))}, line {line}: {type(error).__name__}: {error}"


def _shown(file: Path) -> str:
    return f"{FOLDER}/{file.name}"
