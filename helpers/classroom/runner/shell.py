"""An IPython shell that runs one cell at a time and hands back its outputs."""

import ast
import builtins
import inspect
import io
import json
import linecache
import signal
import subprocess
import sys
import traceback
from base64 import b64encode
from contextlib import nullcontext
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from helpers.checking.verdict import METADATA_KEY, CheckFailed

MOST_TEXT = 10_000
MOST_DISPLAYED = 2_000_000
MOST_OUTPUTS = 50
CUT = "\n... output cut short ...\n"
ALIAS = "_course_"


class TimeLimit(KeyboardInterrupt):
    """An interrupt, so that `except Exception` does not swallow it."""


class Outputs(io.TextIOBase):
    """One cell's outputs, cut short. It is stderr too: nbgrader would score a mere warning as 0."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.kept: list[dict[str, Any]] = []
        self._written = self._displayed = 0

    def close(self) -> None:
        """Stay open for the next cell."""

    def write(self, text: str) -> int:
        if text and self._written <= MOST_TEXT:
            shown = text[: MOST_TEXT - self._written] + CUT * (self._written + len(text) > MOST_TEXT)
            self._written += len(text)
            if not self.kept or self.kept[-1]["output_type"] != "stream":
                self.kept.append({"output_type": "stream", "text": ""})
            self.kept[-1]["text"] += shown
        return len(text)

    def display(self, kind: str, data: dict[str, Any], metadata: dict[str, Any] | None) -> None:
        verdict = (metadata or {}).get(METADATA_KEY)
        text = str(data.get("text/plain", ""))
        shown = {"text/plain": text[:MOST_TEXT] + CUT * (len(text) > MOST_TEXT)}
        shown |= {name: data[name] for name in ("image/png", "image/jpeg") if name in data}
        self._displayed += sum(map(len, shown.values()))
        if self._displayed <= MOST_DISPLAYED and len(self.kept) < MOST_OUTPUTS:
            self.kept.append({"output_type": kind, "data": shown, "verdict": verdict})
        elif kind == "execute_result" or (verdict and len(self.kept) < 2 * MOST_OUTPUTS):
            # These decide the score, so a flood before them must not push them out.
            self.kept.append({"output_type": kind, "data": {"text/plain": text[:100]}, "verdict": verdict})
        else:
            self.write(CUT)
            self._written = MOST_TEXT + 1


OUTPUTS = Outputs()


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook shows no prompt."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        OUTPUTS.display("execute_result", format_dict, md_dict)


class _Displays(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **__: Any) -> None:
        OUTPUTS.display("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        """Keep everything: an earlier output may be a verdict."""


class _Aliases(ast.NodeTransformer):
    """Points a test at the course's objects, while the student's code keeps its own under the same names."""

    def __init__(self, names: set[str]) -> None:
        self.names = names

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if node.id in self.names:
            node.id = ALIAS + node.id
        return node


def _is_tool(value: Any) -> bool:
    return callable(value) or inspect.ismodule(value)


def _no_input(*_: Any) -> NoReturn:
    raise EOFError("input() gets no reply during grading")


class Shell(InteractiveShell):
    def __init__(self, **options: Any) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        super().__init__(config=config, displayhook_class=_Results, display_pub_class=_Displays, **options)
        builtins.input = _no_input
        # The functions, classes and modules that tests rely on, as the course's own cells left them.
        self._course_tools = {name: value for name, value in vars(builtins).items() if _is_tool(value)}
        self._answers: dict[str, Any] = {}
        self._error: BaseException | None = None
        self._timed_out = False

    def run(self, source: str, role: str, seconds: float, **request: Any) -> bytes:
        """Run a cell whose role is "course", "student" or "test". The reply is one line of JSON."""
        space, before = self.user_ns, dict(self.user_ns)
        tools = self._course_tools | self._answers
        rebound = {name for name in tools if name in space and not _is_tool(space[name])}
        replaced = self._shadowed(request["answers"]) & set(request["reads"]) if role == "test" else set()
        put_back = rebound if request["put_back"] else set()
        space |= {ALIAS + name: tools[name] for name in replaced} | {name: tools[name] for name in put_back}
        self.ast_transformers = [_Aliases(replaced)] if replaced else []

        self._run_timed(source, seconds)

        space |= {name: before[name] for name in put_back}
        for name, value in list(space.items()):
            if name in before and before[name] is value:
                continue
            if name in request["answers"]:
                if role == "student" and (inspect.isfunction(value) or inspect.isclass(value)):
                    self._answers[name] = value
            elif role != "student":
                self._course_tools.pop(name, None)
                self._course_tools |= {name: value} if _is_tool(value) else {}
        reply = {
            "outputs": OUTPUTS.kept,
            "error": self._error and _describe(self._error),
            "timed_out": self._timed_out,
            "replaced": sorted(replaced),
            "rebound": sorted(rebound),
        }
        return json.dumps(reply, default=_as_text).encode() + b"\n"

    def _shadowed(self, answers: list[str]) -> set[str]:
        space = self.user_ns
        course = {
            name
            for name, tool in self._course_tools.items()
            if name not in answers and space.get(name, vars(builtins).get(name)) is not tool
        }
        return course | {name for name in self._answers if not callable(space.get(name))}

    def _run_timed(self, source: str, seconds: float) -> None:
        OUTPUTS.reset()
        sys.stdout = sys.stderr = OUTPUTS
        self._error, self._timed_out = None, False
        self._set_alarm(seconds)
        try:
            result = self.run_cell(source, store_history=True)
            self._error = result.error_before_exec or result.error_in_exec or self._error
        except TimeLimit as error:
            self._error = error
        finally:
            self._set_alarm(0)

    def _set_alarm(self, seconds: float) -> None:
        # Windows has no alarm: there the grader ends the process, as it does when an alarm is ignored.
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._interrupt)
            signal.setitimer(signal.ITIMER_REAL, seconds)

    def _interrupt(self, *_: Any) -> NoReturn:
        self._timed_out = True
        raise TimeLimit

    def showtraceback(self, *_: Any, **__: Any) -> None:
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

    def _tee(self, channel: str) -> Any:
        """IPython would keep all that is printed, without limit."""
        return nullcontext()


def _as_text(value: Any) -> str:
    return b64encode(value).decode() if isinstance(value, bytes) else repr(value)[:MOST_TEXT]


def _describe(error: BaseException) -> dict[str, Any]:
    """An error with only the notebook's own lines as its traceback."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
    steps = [
        f"line {line}, in {code.co_name}: {linecache.getline(code.co_filename, line or 0).strip()[:200]}"
        for code, line in own[-8:]
    ]
    if isinstance(error, SyntaxError):
        message, steps = error.msg, [f"line {error.lineno}: {(error.text or '').strip()[:200]}"]
    else:
        message = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    name, message = type(error).__name__, str(message)[:1000]
    lines = error._render_traceback_() if isinstance(error, CheckFailed) else [*steps, f"{name}: {message}"]
    return {"ename": name, "evalue": message, "traceback": lines, "line": own[0][1] if own else None}
