"""The judge: it holds the cases, the seed and the verdict, and asks a student's process only for results."""

import ast
import hashlib
import platform
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec

from helpers import exercises, problems
from helpers.checking import CheckFailed, Exercise, Status, Verdict, judge_subject
from helpers.checking.display import as_html, as_text
from helpers.checking.paper import paper_for
from helpers.checking.protocol import Attempt, Facts, Request
from helpers.classroom.runner import messages
from helpers.classroom.runner.messages import CallAnswer, CallResults, Failure
from helpers.classroom.runner.session import Session, SessionEnded
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import is_code, is_test
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.statements import Statement
from helpers.course import Cell, CourseError

# Errors that say more about where the code ran than about the code.
ENVIRONMENT_ERRORS = {
    **dict.fromkeys(
        ("ModuleNotFoundError", "ImportError"), "needs a package that the grader lacks"
    ),
    **dict.fromkeys(
        ("FileNotFoundError", "PermissionError", "OSError", "URLError"),
        "needs a file or the network",
    ),
    **dict.fromkeys(
        ("SyntaxError", "IndentationError"), f"is not valid in Python {platform.python_version()}"
    ),
    **dict.fromkeys(("CheckError", "CheckSkipped"), "could not be judged"),
    "MemoryError": "ran out of memory",
    "EOFError": "waits for input",
    "Withheld": "reaches for the course's own answers",
}

# Judging redirects the standard streams, and off Linux the workers are threads.
_one_at_a_time = threading.Lock()
# Much of a class returns the very same results. A verdict that rests on those alone is reached once.
_remembered: dict[tuple[Any, ...], tuple[Verdict, Failure | None]] = {}
MOST_REMEMBERED = 2000


@dataclass(frozen=True)
class Check:
    """A call of `check` in a test cell. `exercise` is None where the cell works the name out as it runs."""

    exercise: str | None
    answer: str
    fresh: bool
    is_whole_statement: bool
    # A problem's, if it stands in the call as text.
    salt: str = ""


def names_of_check(master: Master) -> frozenset[str]:
    """What an assignment's own cells call this course's `check`. An instructor may have a `check` of their own."""
    names = {"helpers.check"}
    for statement in _statements(master, is_code):
        if statement.kind == "import" and statement.text.startswith(
            ("from helpers import", "from helpers.tutor ")
        ):
            (node,) = ast.parse(statement.text).body
            assert isinstance(node, ast.ImportFrom)
            names |= {
                alias.asname or "check" for alias in node.names if alias.name in ("check", "*")
            }
    return frozenset(names)


@cache
def checks_in(statement: Statement, names: frozenset[str]) -> list[Check]:
    try:
        (top,) = ast.parse(statement.text).body
    except statements.UNREADABLE:
        return []
    found = []
    for call in ast.walk(top):
        if isinstance(call, ast.Call) and ast.unparse(call.func) in names:
            given = dict(zip(("exercise_id", "answer"), map(ast.unparse, call.args), strict=False))
            given |= {str(keyword.arg): ast.unparse(keyword.value) for keyword in call.keywords}
            quoted, fresh = given.get("exercise_id", ""), given.get("fresh", "False")
            exercise = (
                quoted[1:-1]
                if quoted[:1] == "'" and quoted[1:-1].isidentifier() and "answer" in given
                else None
            )
            is_whole = (
                isinstance(top, ast.Expr) and top.value is call and fresh in ("True", "False")
            )
            salt = given["salt"][1:-1] if re.fullmatch(r"'\w+'", given.get("salt", "")) else ""
            found.append(
                Check(
                    exercise,
                    given.get("answer", ""),
                    fresh != "False",
                    is_whole and bool(exercise),
                    salt,
                )
            )
    return found


def _statements(master: Master, wanted: Callable[[Cell], bool]) -> list[Statement]:
    return [
        part
        for cell in filter(wanted, master.cells)
        for part in statements.split(master.full_source(cell))
    ]


def checks_of(master: Master) -> list[Check]:
    names = names_of_check(master)
    return [
        check for statement in _statements(master, is_test) for check in checks_in(statement, names)
    ]


def prepare(master: Master, seed: int) -> None:
    """StudentWork out the expected results once for the class, and stop if a check could not pass anybody."""
    for check in checks_of(master):
        if check.exercise:
            _try_solution(check.exercise, check.fresh, seed, check.salt, master.edition)


def _try_solution(exercise_id: str, fresh: bool, seed: int, salt: str, edition: int) -> None:
    if exercise_id.startswith(problems.PREFIX) and not salt:
        raise CourseError(
            f'The check of {exercise_id} needs its salt written out, as in salt="1a2b". `assign` does so.'
        )
    try:
        exercise = (
            problems.find(exercise_id).for_student("anyone", salt)
            if salt
            else exercises.find(exercise_id)
        )
    except CourseError:
        raise CourseError(
            f'The assignment checks "{exercise_id}", which this version of the course does not have. '
            "Install the version that it was written for. No score was changed."
        ) from None
    try:
        paper = paper_for(exercise.in_edition(edition), fresh=fresh, seed=seed)
        for index in range(len(paper.cases)):
            if fault := paper.fault(index, paper.attempt_of(exercise.solution, index)):
                raise fault
    except Exception as error:
        raise CourseError(
            f"The check of {exercise_id} fails its own solution ({error!r}). No score was changed."
        ) from error


class _JudgedBefore(Exception):
    pass


class RemoteAnswer:
    """An answer that a test cell has handed over in the student's process."""

    def __init__(self, session: Session, number: int) -> None:
        self._session, self._number = session, number
        self._key: tuple[Any, ...] = ()
        # Its first error, which tells whether the method or the grader's surroundings are to blame.
        self.first_error: Failure | None = None

    def verdict(
        self, exercise: Exercise, fresh: bool, seed: int, seconds: float, diagnose: bool = True
    ) -> Verdict:
        with _one_at_a_time:
            self._deadline, self._asked = time.monotonic() + seconds, 0
            self._key = (exercise.id, exercise.edition, fresh, seed)
            try:
                verdict = judge_subject(exercise, self, fresh=fresh, seed=seed, diagnose=diagnose)
            except _JudgedBefore:
                verdict, self.first_error = _remembered[self._key]
            # The same results may be right for one student's variant and wrong for another's.
            is_shared = diagnose and not isinstance(exercise, problems.Variant)
            if is_shared and self._asked == 1 and len(_remembered) < MOST_REMEMBERED:
                _remembered[self._key] = verdict, self.first_error
            return verdict

    def run(self, request: Request) -> list[Attempt]:
        attempts = self._ask(
            request, lambda found: [*map(Attempt.from_plain, found[: len(request.calls)])]
        )
        attempts = [
            replace(tried, breach="helpers") if tried.error == "Withheld" else tried
            for tried in attempts
        ]
        if self._asked == 1 and (tried := next((a for a in attempts if a.error or a.breach), None)):
            self.first_error = Failure(
                "Withheld" if tried.breach == "helpers" else tried.error, tried.message
            )
        return attempts

    def facts(self) -> Facts:
        return self._ask(None, Facts.from_plain)

    def _ask(self, request: Request | None, rebuild: Callable[[Any], Any]) -> Any:
        self._asked += 1
        if self.first_error and self.first_error.name in ENVIRONMENT_ERRORS:
            raise LookupError(
                "no slip to look for"
            )  # This ends the diagnosis, and the verdict stands.
        reply = self._session.ask(
            CallAnswer(self._number, request), CallResults, self._deadline - time.monotonic()
        )
        try:
            if self._asked == 1:
                untimed = [
                    [part for part in attempt if part[1] != "seconds"]
                    for attempt in reply.packed[1:]
                ]
                self._key += (
                    hashlib.sha256(msgspec.msgpack.encode([reply.packed[0], untimed])).digest(),
                )
                if self._key in _remembered:
                    raise _JudgedBefore
            return rebuild(messages.unpack(reply.packed))
        except (TypeError, ValueError, LookupError, RecursionError):
            self._session.close()
            raise SessionEnded(timed_out=False) from None


def as_outputs(verdict: Verdict) -> list[dict[str, Any]]:
    """What `check` leaves in a notebook."""
    data = {"text/html": as_html(verdict), "text/plain": as_text(verdict)}
    outputs = [{"output_type": "display_data", "data": data, "metadata": verdict.as_metadata()}]
    if verdict.status is not Status.RIGHT:
        failed = CheckFailed(verdict)
        outputs.append(escaping.error("CheckFailed", str(failed), failed._render_traceback_()))
    return outputs
