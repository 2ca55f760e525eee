"""The code of a learner's answer: where it is, whether it is written, and its digest."""

import ast
import linecache
import re
import warnings
from collections.abc import Callable
from typing import Any

from helpers.course import Cell, answer_cells
from helpers.learner.record import digest

BLANK_CODE = "raise NotImplementedError()"


def code_digest(source: str) -> str:
    """A digest of a cell's code, which comments, blank lines and layout do not change."""
    return digest(_normalized(source) or source)


def _normalized(source: str) -> str | None:
    """The cell as Python with no comments and a standard layout, or None if it does not parse."""
    if code := _unparsed(source):
        return code
    # Slow to import, and needed only for magics such as %time.
    from IPython.core.inputtransformer2 import TransformerManager

    return _unparsed(source, TransformerManager().transform_cell)


def _unparsed(source: str, transform: Callable[[str], str] = str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(transform(source)))
    except (SyntaxError, ValueError, RecursionError):
        return None


def defines(source: str, name: str) -> bool:
    """Whether a line of the cell defines, assigns or imports `name`."""
    name = re.escape(name)
    return bool(re.search(rf"^[ \t]*(?:(?:def|class) +{name}\b|{name} *=|from .* import .*\b{name}\b)", source, re.M))


def is_written(answer: str) -> bool:
    """Whether no function still stops at the blank's `raise`. One left below a `return` does no harm."""
    code = re.sub(r"#.*", "", answer)
    before_blanks = [body.partition(BLANK_CODE)[0] for body in re.split(r"\bdef ", code) if BLANK_CODE in body]
    return bool(code.strip()) and all(re.search(r"^\s*return\b", body, re.MULTILINE) for body in before_blanks)


def saved_answers(cells: list[Cell]) -> dict[str, str]:
    """The text of each cell, by its exercise, question or cell id."""
    # Some editors drop nbgrader's metadata but keep the cell ids.
    return {name: c["source"] for name, c in ({str(c.get("id")): c for c in cells} | answer_cells(cells)).items()}


def saved_code(cells: list[Cell], name: str) -> str:
    """The exercise's own cell or, while that is blank, the last other cell that answers it."""
    own = saved_answers(cells).get(name, "")
    others = (c["source"] for c in reversed(cells) if c.get("cell_type") == "code" and defines(c["source"], name))
    return own if is_written(own) else next(filter(is_written, others), own)


def running_code(shell: Any, name: str) -> str | None:
    """The cell that gave `name` its value in this kernel, if that can be found."""
    cells = ("".join(linecache.getlines(code.co_filename)) for code in _code_objects(shell.user_ns[name]))
    if cell := next((cell for cell in cells if defines(cell, name)), None):
        return cell
    # An answer such as a `partial` has no code of its own.
    history = reversed(shell.history_manager.input_hist_raw)
    return next((cell for cell in history if defines(cell, name) and _normalized(cell)), None)


def _code_objects(answer: Any) -> list[Any]:
    """The compiled code of a function, or of a class's methods."""
    functions = vars(answer).values() if isinstance(answer, type) else [answer]
    return [function.__code__ for function in functions if hasattr(function, "__code__")]
