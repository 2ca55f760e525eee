"""What a student's process prints, displays and raises, cut short."""

import io
import linecache
import sys
import traceback
from base64 import b64encode
from typing import Any, Literal

from helpers.classroom.runner.messages import Failure, Output
from helpers.classroom.submissions import escaping

MOST_TEXT = 10_000
MOST_DISPLAYED = 2_000_000
MOST_OUTPUTS = 50
MOST_FRAMES = 8
CUT = "\n... output cut short ...\n"
DisplayKind = Literal["display_data", "execute_result"]


class Outputs:
    """The outputs since the last `take`, within the limits for one cell."""

    def __init__(self) -> None:
        self._kept: list[Output] = []
        self.start_cell()

    def start_cell(self) -> None:
        self._written = self._displayed = self._displays = 0

    def take(self) -> list[Output]:
        taken, self._kept = self._kept, []
        return taken

    def write(self, text: str, kind: Literal["stdout", "stderr"] = "stdout") -> None:
        room = max(MOST_TEXT - self._written, 0)
        # stderr decides a test's score, so a flood before it must not push it out.
        is_first_error = kind == "stderr" and all(output.kind != kind for output in self._kept)
        if text and (self._written <= MOST_TEXT or is_first_error):
            if not self._kept or self._kept[-1].kind != kind:
                self._kept.append(Output(kind, ""))
            self._kept[-1].text += _cut(text, room)
            self._written += len(text)

    def display(self, data: dict[str, Any], kind: DisplayKind = "display_data") -> None:
        text, pictures = escaping.text(data.get("text/plain", "")), {}
        for name in filter(data.__contains__, ("image/png", "image/jpeg")):
            is_raw = isinstance(data[name], bytes)
            pictures[name] = b64encode(data[name]).decode() if is_raw else escaping.text(data[name])
        self._displayed += min(len(text), MOST_TEXT) + sum(map(len, pictures.values()))
        self._displays += 1
        if self._displayed <= MOST_DISPLAYED and self._displays <= MOST_OUTPUTS:
            self._kept.append(Output(kind, _cut(text, MOST_TEXT), pictures))
        elif kind == "execute_result":
            self._kept.append(Output(kind, text[:100]))  # A test's partial credit.
        else:
            self.write(CUT)
            self._written = MOST_TEXT + 1


def _cut(text: str, room: int) -> str:
    return escaping.text(text[:room]) + (CUT if len(text) > room else "")


class Stream(io.TextIOBase):
    """stdout or stderr. Only what a test itself writes counts as stderr, which scores 0."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, is_stderr: bool) -> None:
        self._outputs, self._is_stderr = outputs, is_stderr

    def close(self) -> None:
        """Stay open for the next cell."""

    def write(self, text: str) -> int:
        self._outputs.write(text, "stderr" if self._is_stderr and _test_is_writing() else "stdout")
        return len(text)


def _test_is_writing() -> bool:
    frames = traceback.walk_stack(sys._getframe())
    roles = {frame.f_code.co_filename.partition(" ")[0] for frame, _ in frames}
    return "<test" in roles and "<student" not in roles


def describe(error: BaseException) -> Failure:
    """An error with only the notebook's own lines as its traceback."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(f.f_code, line) for f, line in frames if f.f_globals.get("__name__") == "__main__"]
    steps = []
    for code, line in own[-MOST_FRAMES:]:
        text = linecache.getline(code.co_filename, line or 0).strip()
        steps.append(f"line {line}, in {code.co_name}: {text[:200]}")
    if isinstance(error, SyntaxError):
        message, steps = error.msg, [f"line {error.lineno}: {(error.text or '').strip()[:200]}"]
    else:
        message = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    name, message = type(error).__name__, escaping.text(message)[:1000]
    return Failure(name, message, [*map(escaping.text, steps), f"{name}: {message}"])
