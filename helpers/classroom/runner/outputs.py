"""What a student's process prints, displays and raises, cut short."""

import io
import linecache
import sys
import traceback
from base64 import b64encode
from typing import Any, Literal

from helpers.classroom.runner.messages import Failure, Output, as_utf8

MOST_TEXT = 10_000
MOST_DISPLAYED = 2_000_000
MOST_OUTPUTS = 50
MOST_FRAMES = 8
CUT = "\n... output cut short ...\n"


class Outputs:
    def __init__(self) -> None:
        self._kept: list[Output] = []
        self.start_cell()

    def start_cell(self) -> None:
        self._written = self._displayed = self._displays = 0

    def take(self) -> list[Output]:
        taken, self._kept = self._kept, []
        return taken

    def write(self, text: str, kind: Literal["stdout", "stderr"] = "stdout") -> None:
        # stderr decides a test's score, so a flood before it must not push it out.
        room = max(MOST_TEXT - self._written, 0)
        if text and (
            self._written <= MOST_TEXT
            or (kind == "stderr" and not any(o.kind == kind for o in self._kept))
        ):
            if not self._kept or self._kept[-1].kind != kind:
                self._kept.append(Output(kind, ""))
            self._kept[-1].text += as_utf8(text[:room]) + CUT * (len(text) > room)
            self._written += len(text)

    def display(
        self, data: dict[str, Any], kind: Literal["display_data", "execute_result"] = "display_data"
    ) -> None:
        text = as_utf8(data.get("text/plain", ""))
        found: dict[str, Any] = {
            name: data[name] for name in ("image/png", "image/jpeg") if name in data
        }
        pictures = {
            name: b64encode(p).decode() if isinstance(p, bytes) else as_utf8(p)
            for name, p in found.items()
        }
        self._displayed += min(len(text), MOST_TEXT) + sum(map(len, pictures.values()))
        self._displays += 1
        if self._displayed <= MOST_DISPLAYED and self._displays <= MOST_OUTPUTS:
            self._kept.append(
                Output(kind, text[:MOST_TEXT] + CUT * (len(text) > MOST_TEXT), pictures)
            )
        elif kind == "execute_result":
            self._kept.append(Output(kind, text[:100]))  # A test's partial credit.
        else:
            self.write(CUT)
            self._written = MOST_TEXT + 1


class Stream(io.TextIOBase):
    """stdout or stderr. nbgrader scores a test 0 for any stderr, so only what the test itself writes counts as that."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, is_stderr: bool) -> None:
        self._outputs, self._is_stderr = outputs, is_stderr

    def close(self) -> None:
        """Stay open for the next cell."""

    def write(self, text: str) -> int:
        self._outputs.write(text, "stderr" if self._is_stderr and _test_is_writing() else "stdout")
        return len(text)


def _test_is_writing() -> bool:
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())]
    return any(file.startswith("<test ") for file in files) and not any(
        file.startswith("<student ") for file in files
    )


def describe(error: BaseException) -> Failure:
    """An error with only the notebook's own lines as its traceback."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [
        (frame.f_code, line)
        for frame, line in frames
        if frame.f_globals.get("__name__") == "__main__"
    ]
    steps = [
        f"line {line}, in {code.co_name}: {linecache.getline(code.co_filename, line or 0).strip()[:200]}"
        for code, line in own[-MOST_FRAMES:]
    ]
    if isinstance(error, SyntaxError):
        message, steps = error.msg, [f"line {error.lineno}: {(error.text or '').strip()[:200]}"]
    else:
        message = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    name, message = type(error).__name__, as_utf8(message)[:1000]
    return Failure(name, message, [*map(as_utf8, steps), f"{name}: {message}"])
