"""Judge an answer in the grader, which asks the student's process only for results."""

import ast
import hashlib
import platform
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec

from helpers import catalogue, content
from helpers.authoring import Problem, Question, Variant
from helpers.checking import CheckFailed, Exercise, Status, Verdict, judge_subject
from helpers.checking.cases import draw_cases
from helpers.checking.display import as_html, as_text
from helpers.checking.other_draws import on_other_draws
from helpers.checking.protocol import AnswerCode, Attempt, Request
from helpers.classroom.runner import messages
from helpers.classroom.runner.messages import CallAnswer, CallResults, Failure
from helpers.classroom.runner.session import Session, SessionEnded
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import is_code, is_test
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.statements import Statement
from helpers.course import Cell, CourseError

# Errors that say more about where the code ran than about the code.
_FILE_ERRORS = ("FileNotFoundError", "PermissionError", "OSError", "URLError")
_IMPORT_ERRORS = ("ModuleNotFoundError", "ImportError")
_THIS_PYTHON = f"Python {platform.python_version()}"
ENVIRONMENT_ERRORS = {
    **dict.fromkeys(_IMPORT_ERRORS, "needs a package that the grader lacks"),
    **dict.fromkeys(_FILE_ERRORS, "needs a file or the network"),
    **dict.fromkeys(("SyntaxError", "IndentationError"), f"is not valid in {_THIS_PYTHON}"),
    **dict.fromkeys(("CheckError", "CheckSkipped"), "could not be judged"),
    "MemoryError": "ran out of memory",
    "EOFError": "waits for input",
    "Withheld": "reaches for the course's own answers",
}

# Judging redirects the standard streams, and off Linux the workers are threads.
_one_at_a_time = threading.Lock()
# Much of a class gives the very same replies, so a verdict is cached under those that it rests on:
# the results, and for a diagnosis also the code. A verdict that took trials is not cached.
_verdict_cache: dict[tuple[Any, ...], tuple[Verdict, Failure | None]] = {}
# The keys of results whose cached verdicts rest on the code too.
_needs_code: set[tuple[Any, ...]] = set()
MOST_CACHED = 2000


@dataclass(frozen=True)
class CheckCall:
    """A call of `check` in a test cell. `exercise` is None if the cell works the id out."""

    exercise: str | None
    answer: str
    fresh: bool
    is_whole_statement: bool
    # A problem's, if it stands in the call as text.
    salt: str = ""


def names_of_check(master: Master) -> frozenset[str]:
    """The names under which the master imports our `check`. An instructor may have their own."""
    names = {"helpers.check"}
    for statement in _statements(master, is_code):
        if statement.kind == "import" and statement.text.startswith("from helpers"):
            match ast.parse(statement.text).body:
                case [ast.ImportFrom("helpers" | "helpers.tutor", aliases, 0)]:
                    names |= {a.asname or "check" for a in aliases if a.name in ("check", "*")}
    return frozenset(names)


@cache
def checks_in(statement: Statement, names: frozenset[str]) -> list[CheckCall]:
    """The calls of `check` in a statement, read from its text."""
    try:
        (top,) = ast.parse(statement.text).body
    except statements.UNREADABLE:
        return []
    found = []
    for call in ast.walk(top):
        if isinstance(call, ast.Call) and ast.unparse(call.func) in names:
            given = dict(zip(("exercise_id", "answer"), map(ast.unparse, call.args), strict=False))
            given |= {str(keyword.arg): ast.unparse(keyword.value) for keyword in call.keywords}
            exercise, salt = (_quoted_word(given.get(key, "")) for key in ("exercise_id", "salt"))
            known = exercise if exercise.isidentifier() and "answer" in given else None
            answer, fresh = given.get("answer", ""), given.get("fresh", "False")
            stands_alone = isinstance(top, ast.Expr) and top.value is call
            is_whole = stands_alone and bool(known) and fresh in ("True", "False")
            found.append(CheckCall(known, answer, fresh != "False", is_whole, salt))
    return found


def _quoted_word(code: str) -> str:
    return code[1:-1] if re.fullmatch(r"'\w+'", code) else ""


def _statements(master: Master, wanted: Callable[[Cell], bool]) -> list[Statement]:
    sources = map(master.full_source, filter(wanted, master.cells))
    return [statement for source in sources for statement in statements.split(source)]


def checks_of(master: Master) -> list[CheckCall]:
    names = names_of_check(master)
    return [check for part in _statements(master, is_test) for check in checks_in(part, names)]


def prepare(master: Master, seed: int) -> None:
    """Work out the expected results once for the class. Stops if a check could pass nobody."""
    for check in checks_of(master):
        if check.exercise:
            _try_solution(check.exercise, check.fresh, seed, check.salt, master.edition)


def _try_solution(exercise_id: str, fresh: bool, seed: int, salt: str, edition: int) -> None:
    """Raise unless the check exists and passes its own solution."""
    kinds = (Problem, Question, Exercise) if salt else (Exercise, Problem, Question)
    try:
        item = catalogue.find(exercise_id, *kinds)
    except CourseError:
        raise CourseError(
            f'The assignment checks "{exercise_id}", which this version of the course does not '
            "have. If it is an instructor's own item, it needs its file in the course folder's "
            "content/. If not, install the version that it was written for. No score was changed."
        ) from None
    if isinstance(item, Problem | Question) and not salt:
        need = 'its salt written out, as in salt="1a2b"'
        raise CourseError(f"The check of {exercise_id} needs {need}. `assign` does so.")
    try:
        if isinstance(item, Question):
            item.for_student("anyone", salt)
            return
        exercise = item.for_student("anyone", salt) if isinstance(item, Problem) else item
        tests = draw_cases(exercise.in_edition(edition), fresh=fresh, seed=seed)
        for index in tests.indices:
            if fault := tests.fault(index, tests.attempt_of(exercise.solution, index)):
                raise fault
    except Exception as error:
        cause = content.explain(error) or repr(error)
        raise CourseError(
            f"The check of {exercise_id} fails its own solution ({cause}). No score was changed."
        ) from error


class _CacheHit(Exception):
    pass


class RemoteRunner:
    """Reaches one verdict on an answer that a test cell hands over in the student's process."""

    def __init__(self, session: Session, number: int) -> None:
        self._session, self._number = session, number
        self._code: AnswerCode | None = None
        # The check, followed by a digest of the results and then one of the code.
        self._key: tuple[Any, ...] = ()
        self._asked = 0
        # It tells whether the method or the grader's environment is to blame.
        self.first_error: Failure | None = None

    def verdict(
        self, exercise: Exercise, fresh: bool, seed: int, seconds: float, diagnose: bool = True
    ) -> Verdict:
        """Judge the answer within `seconds`, unless the same replies were judged before."""
        with _one_at_a_time:
            self._deadline = time.monotonic() + seconds
            # `cases` stands for the exercise, since an edit to its file makes a new function.
            self._key = (exercise.cases, exercise.edition, fresh, seed, diagnose)
            try:
                verdict = judge_subject(exercise, self, fresh=fresh, seed=seed, diagnose=diagnose)
            except _CacheHit:
                verdict, self.first_error = _verdict_cache[self._key]
            took_trials = self._asked > (2 if self._code else 1)
            # The same results may be right for one student's variant and wrong for another's.
            is_shared = not took_trials and not isinstance(exercise, Variant)
            if is_shared and len(_verdict_cache) < MOST_CACHED:
                _verdict_cache[self._key] = verdict, self.first_error
                if self._code:
                    _needs_code.add(self._key[:-1])
            return verdict

    def on_other_draws(self, exercise: Exercise, seed: int, seconds: float) -> Verdict:
        """The verdict to show if the answer fails on the hidden cases. It is never cached."""
        with _one_at_a_time:
            self._deadline, self._asked = time.monotonic() + seconds, 1
            return on_other_draws(exercise, self, seed)

    def run(self, request: Request) -> list[Attempt]:
        """Call the answer on the request's cases. The first call may end in a cached verdict."""
        is_first, packed = not self._asked, self._ask(request)
        if is_first:
            self._look_up(packed)
        with self._unpacking():
            found = messages.unpack(packed)[: len(request.calls)]
            attempts = [*map(Attempt.from_plain, found)]
        attempts = [
            replace(a, forbidden="helpers") if a.error == "Withheld" else a for a in attempts
        ]
        if is_first and (first := next((a for a in attempts if a.error or a.forbidden), None)):
            error = "Withheld" if first.forbidden == "helpers" else first.error
            self.first_error = Failure(error, first.message)
        return attempts

    def answer_code(self) -> AnswerCode:
        if not self._code:
            packed = self._ask(None)
            with self._unpacking():
                self._code = AnswerCode.from_plain(messages.unpack(packed))
                self._key += (_digest(packed),)
        return self._code

    def _look_up(self, packed_attempts: Any) -> None:
        """Raise `_CacheHit` if these results, with this code where it matters, were judged."""
        with self._unpacking():
            kind, *attempts = packed_attempts
            untimed = [[part for part in each if part[1] != "seconds"] for each in attempts]
            self._key += (_digest([kind, untimed]),)
        if self._key in _needs_code:
            with suppress(SessionEnded):  # That costs the diagnosis, and the verdict stands.
                self.answer_code()
        if self._key in _verdict_cache:
            raise _CacheHit

    def _ask(self, request: Request | None) -> Any:
        """Send a request, or None to ask for the code. Returns the packed reply."""
        self._asked += 1
        if self.first_error and self.first_error.name in ENVIRONMENT_ERRORS:
            raise LookupError("no slip to look for")  # The diagnosis ends, and the verdict stands.
        seconds = self._deadline - time.monotonic()
        return self._session.ask(CallAnswer(self._number, request), CallResults, seconds).packed

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        """A malformed reply ends the session."""
        try:
            yield
        except (TypeError, ValueError, LookupError, RecursionError):
            self._session.close()
            raise SessionEnded(timed_out=False) from None


def _digest(packed: Any) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(packed)).digest()


def as_outputs(verdict: Verdict) -> list[dict[str, Any]]:
    """What `check` leaves in a notebook."""
    data = {"text/html": as_html(verdict), "text/plain": as_text(verdict)}
    outputs = [{"output_type": "display_data", "data": data, "metadata": verdict.as_metadata()}]
    if verdict.status is not Status.RIGHT:
        failed = CheckFailed(verdict)
        outputs.append(escaping.error("CheckFailed", str(failed), failed._render_traceback_()))
    return outputs
