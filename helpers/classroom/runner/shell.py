"""An IPython shell that runs one statement at a time."""

import ast
import asyncio
import builtins
import inspect
import linecache
import subprocess
import sys
from itertools import count
from typing import Any, NoReturn

from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from helpers.classroom.runner import stand_ins
from helpers.classroom.runner.messages import Run, RunResult
from helpers.classroom.runner.outputs import Outputs, Stream, describe

ALIAS = "_course_"
OUTPUTS = Outputs()
STREAMS = Stream(OUTPUTS, is_stderr=False), Stream(OUTPUTS, is_stderr=True)


class _Displays(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        OUTPUTS.display(data)

    def clear_output(self, wait: bool = False) -> None:
        """Keep everything."""


def _is_definition(value: Any) -> bool:
    """Whether the value is a function, a class or a module."""
    return callable(value) or inspect.ismodule(value)


def _no_input(*_: Any) -> NoReturn:
    raise EOFError("input() gets no reply during grading")


class Shell(InteractiveShell):
    def __init__(self, **options: Any) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        options |= {"config": config, "display_pub_class": _Displays, "display_page": True}
        super().__init__(**options)
        builtins.input = _no_input
        self.compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.answer_names: tuple[str, ...] = ()
        # Definitions as the course's own cells left them, and the student's latest answers.
        self._course_definitions = {k: v for k, v in vars(builtins).items() if _is_definition(v)}
        self._answers: dict[str, Any] = {}
        self._error: BaseException | None = None
        self._numbers = count()

    def run(self, order: Run) -> RunResult:
        """Run one statement. A test sees the course's definitions, even shadowed ones."""
        namespace = self.user_ns
        before = {} if order.role == "student" else dict(namespace)
        shadowed = {name for name in order.reads if self._is_shadowed(name)}
        namespace |= {ALIAS + name: self._course_definitions[name] for name in shadowed}
        if order.starts_cell:
            OUTPUTS.start_cell()
            sys.stdout, sys.stderr = STREAMS
        stand_ins.checks.clear()
        self._error = None
        with self.builtin_trap:
            try:
                value = self._evaluate(order, shadowed)
                if order.value == "judge":
                    stand_ins.checks.append(("", False, value))
                elif order.value == "show" and value is not None and self.display_formatter:
                    OUTPUTS.display(self.display_formatter.format(value)[0], "execute_result")
                    namespace["_"] = value
            except BaseException as error:
                self._error = error
            if order.ends_cell:
                self.events.trigger("post_execute")  # Draws the figures.

        if order.role == "student":
            answers = (name for name in self.answer_names if callable(namespace.get(name)))
            self._answers |= {name: namespace[name] for name in answers}
        else:
            for name, value in [*namespace.items()]:
                if name not in before or before[name] is not value:
                    self._course_definitions.pop(name, None)
                    if _is_definition(value) and name not in self.answer_names:
                        self._course_definitions[name] = value
        asked = [check[:2] for check in stand_ins.checks] if order.role == "test" else []
        outputs, failure = OUTPUTS.take(), None if self._error is None else describe(self._error)
        return RunResult(outputs, failure, sorted(shadowed), asked)

    def restore(self) -> RunResult:
        """Give definitions their names back, where those were reused for a value."""
        known = {k: v for k, v in self._course_definitions.items() if k not in self.answer_names}
        known |= self._answers
        lost = {name: known[name] for name in known if not _is_definition(self._value_of(name))}
        self.user_ns |= lost
        return RunResult(restored=sorted(lost))

    def _value_of(self, name: str) -> Any:
        return self.user_ns.get(name, vars(builtins).get(name))

    def _is_shadowed(self, name: str) -> bool:
        is_course_name = name in self._course_definitions and name not in self.answer_names
        return is_course_name and self._value_of(name) is not self._course_definitions[name]

    def _evaluate(self, order: Run, shadowed: set[str]) -> Any:
        """Compile and run a statement. Returns its value, if it is an expression."""
        filename, above = f"<{order.role} {next(self._numbers)}>", "\n" * (order.line - 1)
        text = above + order.text
        lines = f"{text}\n".splitlines(keepends=True)
        linecache.cache[filename] = len(text), None, lines, filename
        try:
            tree = self.compile.ast_parse(text, filename)
        except SyntaxError:
            tree = self.compile.ast_parse(above + self.transform_cell(order.text), filename)
        # A test gets the course's objects by an alias, so the student's code keeps its own.
        for node in ast.walk(tree) if shadowed else ():
            if isinstance(node, ast.Name) and node.id in shadowed:
                node.id = ALIAS + node.id
        if len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr):
            code = self.compile(ast.Expression(tree.body[0].value), filename, "eval")
        else:
            code = self.compile(tree, filename, "exec")
        value = eval(code, self.user_ns)
        return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Keep the error that a magic such as `%run` shows in place of raising it."""
        self._error = sys.exception()

    showsyntaxerror = showindentationerror = showtraceback

    def ask_exit(self) -> NoReturn:
        raise SystemExit("exit() was called")

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` needs no event loop."""

    def system(self, cmd: str) -> None:
        """Run a `!command` without the terminal that IPython would open for it."""
        done = subprocess.run(self.var_expand(cmd, depth=1), shell=True, capture_output=True)
        OUTPUTS.write((done.stdout + done.stderr).decode(errors="replace"))
