"""Compile code once, so that any of its expressions can be replaced while it runs.

Compiling takes most of a trial's time, and a search tries a thousand edits of one function.
Mutation testing calls this a mutant schema.
"""

import ast
import sys
from functools import lru_cache
from itertools import accumulate
from types import CodeType, FrameType
from typing import Any

from helpers.checking.protocol import Splice
from helpers.checking.trials.guards import CALLED_DIRECTLY, FILL, guarded

REPLACED = "_replaced_"
# In new text, this stands for the value of the old, so that one step is compiled once.
OLD_VALUE = "_old_value_"
# No call can stand in these, or in their parts.
CLOSED = ast.JoinedStr | ast.pattern | ast.arg
NOT_A_VALUE = ast.Starred | ast.Slice | ast.GeneratorExp
# New text with these words would mean something else outside its function.
NEEDS_ITS_SCOPE = (":=", "yield", "await", ".__", *(f"{name}(" for name in CALLED_DIRECTLY))

Span = tuple[int, int]


class NameOutOfReach(BaseException):
    """New text uses a name that cannot be seen from its hole. The edit has to be compiled."""


class WithHoles:
    """A source in which each expression `e` has become `_fill_(n, n in _replaced_ or e)`."""

    def __init__(self, text: str, filename: str) -> None:
        self._text, self._lines = text, text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._numbers: dict[Span, int] = {}
        self._tuples: set[Span] = set()
        self.code = compile(guarded(self._opened(ast.parse(text))), filename, "exec")

    def _opened(self, node: Any) -> Any:
        is_direct = getattr(node, "id", None) in CALLED_DIRECTLY
        if isinstance(node, CLOSED) or is_direct:
            return node
        for name in node._fields:
            child = getattr(node, name, None)
            if type(child) is list:
                child[:] = [self._opened(p) if isinstance(p, ast.AST) else p for p in child]
            elif isinstance(child, ast.AST) and child._fields:
                setattr(node, name, self._opened(child))
        return self._hole(node) if _is_a_value(node) else node

    def _hole(self, node: Any) -> ast.Call:
        span = (
            self._offset(node.lineno, node.col_offset),
            self._offset(node.end_lineno, node.end_col_offset),
        )
        if isinstance(node, ast.Tuple):
            self._tuples.add(span)
        at = {"lineno": node.lineno, "col_offset": 0}
        number = ast.Constant(self._numbers.setdefault(span, len(self._numbers)), **at)
        is_replaced = ast.Compare(number, [ast.In()], [ast.Name(REPLACED, ast.Load(), **at)], **at)
        old = ast.BoolOp(ast.Or(), [is_replaced, node], **at)
        return ast.Call(ast.Name(FILL, ast.Load(), **at), [number, old], [], **at)

    def _offset(self, line: int, column: int) -> int:
        # `ast` counts columns in bytes.
        return self._starts[line - 1] + len(self._lines[line - 1].encode()[:column].decode())

    def names_for(self, splices: tuple[Splice, ...]) -> dict[str, Any] | None:
        """The globals with which `code` runs as if edited. None if a splice fits no hole."""
        fillings: dict[int, CodeType] = {}
        replaced = set()
        for start, end, new in splices:
            if (number := self._numbers.get((start, end))) is None:
                return None
            if (start, end) not in self._tuples and "for" not in new and "lambda" not in new:
                new = new.replace(f"({self._text[start:end]})", f"({OLD_VALUE})")
            if not (filling := _compiled(new)):
                return None
            fillings[number] = filling
            if OLD_VALUE not in new:
                replaced.add(number)

        def fill(number: int, old: Any) -> Any:
            return _evaluated(fillings[number], old) if number in fillings else old

        return {FILL: fill, REPLACED: replaced}


def _is_a_value(node: Any) -> bool:
    is_sliced = isinstance(node, ast.Tuple) and any(isinstance(p, ast.Slice) for p in node.elts)
    is_read = type(getattr(node, "ctx", ast.Load())) is ast.Load
    is_value = isinstance(node, ast.expr) and not isinstance(node, NOT_A_VALUE)
    return is_value and is_read and not is_sliced


@lru_cache(maxsize=2000)
def _compiled(new: str) -> CodeType | None:
    """Compile new text, if it is one name, call or bracket, which mean the same in any place."""
    if any(word in new for word in NEEDS_ITS_SCOPE):
        return None
    try:
        tree = ast.parse(new, mode="eval")
    except SyntaxError:
        return None
    is_bracketed = new.startswith("(") and (tree.body.col_offset or tree.body.lineno > 1)
    if not is_bracketed and not isinstance(tree.body, ast.Name | ast.Attribute | ast.Call):
        return None
    return compile(guarded(tree), "<filling>", "eval")


def _evaluated(filling: CodeType, old: Any) -> Any:
    """The value of new text, among the variables of the function that holds its hole."""
    frame: FrameType | None = sys._getframe(2)
    assert frame
    own, names = frame.f_globals, {OLD_VALUE: old}
    while frame:
        if frame.f_globals is own:
            names = {**frame.f_locals, **names}
            # A comprehension or a lambda has only those of its function's variables that it uses.
            if not frame.f_code.co_name.startswith("<"):
                break
        frame = frame.f_back
    try:
        return eval(filling, own | names)
    except NameError:
        raise NameOutOfReach from None
