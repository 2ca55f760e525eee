"""A cell as its top-level statements, with the names that each binds and reads."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

# Stands for the names that `%run` or `import *` may bind.
ANY_NAME = "*"
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
COMMENT = re.compile(r"#.*")
DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
BINDS_ANY = re.compile(r"^[ \t]*+(?:%?run |from \S+ import \*)", re.MULTILINE)
# `x += 1` reads x, though the symbol table lists it only as assigned.
UPDATED = re.compile(r"^[ \t]*+(\w++) *[-+*/@|&]++=", re.MULTILINE)
# IPython's own syntax, and the Python that stands in for it while a cell is analysed.
MAGICS = (
    (re.compile(r"^([ \t]*+)%time(?:it)? +(?!-)"), r"\1"),
    (re.compile(r"^([ \t]*+)(?:%%?\w.*|!(?!=).*|\?.*|[\w.]++\?\??\s*$)"), r"\1pass"),
    (re.compile(r"^([ \t]*+\w++ *= *)[%!].*"), r"\1None"),
)
PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)
IDLE_CELL_MAGIC = re.compile(r"\A(\s*+)(?=%%(?:time|capture) *\n)")
STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
GOES_ON = re.compile(r"^@|[(\[{,\\]$")

Kind = Literal["import", "definition", "other", "unreadable"]
KINDS: dict[type, Kind] = dict.fromkeys((ast.Import, ast.ImportFrom), "import")
KINDS |= dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), "definition")
Lines = list[str]


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    kind: Kind
    is_plain_python: bool
    binds: frozenset[str]
    reads: frozenset[str] = frozenset()

    @cached_property
    def form(self) -> str:
        """Equal for two statements that differ only in comments and layout."""
        if self.is_plain_python:
            with suppress(*UNREADABLE), warnings.catch_warnings(action="ignore"):
                return "".join(map(ast.dump, ast.parse(self.text).body))
        return self.text

    @property
    def only_defines(self) -> bool:
        return self.kind in ("import", "definition")


@lru_cache(4096)
def split(source: str) -> tuple[Statement, ...]:
    """A cell's statements. With a syntax error, only the statement that holds it is unreadable."""
    source = IDLE_CELL_MAGIC.sub(r"\1# ", re.sub(r"\r\n?", "\n", source))  # Python ends a line at any of these.
    if source.lstrip().startswith("%%"):
        return (Statement(source.lstrip(), 1, "other", False, frozenset()),)
    lines = (PROMPT.sub("", source) if source.lstrip().startswith(">>>") else source).split("\n")
    if first := next((line for line in lines if line.strip()), ""):
        indent = first[: len(first) - len(first.lstrip())]
        lines = [line.removeprefix(indent) for line in lines]  # As IPython does.
    if (whole := _read(lines, 0)) is not None:
        return tuple(whole)
    breaks = (n for n in range(1, len(lines)) if not GOES_ON.search(lines[n - 1]))
    starts = [n for n in breaks if STARTS_STATEMENT.match(lines[n])]
    found = []
    for start, end in pairwise([0, *starts, len(lines)]):
        text, part = "\n".join(lines[start:end]), _read(lines[start:end], start)
        names = defined(text).union(re.findall(r"\A(\w++) *=", text), _binds_any(text))
        found += [Statement(text, start + 1, "unreadable", False, names)] if part is None else part
    return tuple(found)


def _binds_any(text: str) -> set[str]:
    return {ANY_NAME} if BINDS_ANY.search(text) else set()


def _read(lines: list[str], offset: int) -> list[Statement] | None:
    """The statements in these lines, or None if they are neither Python nor IPython."""
    for python in map(list, (lines, map(_without_magic, lines))):
        with suppress(*UNREADABLE), warnings.catch_warnings(action="ignore"):
            body = ast.parse("\n".join(python)).body
            return [each for node in body for each in _statements(node, lines, python, offset)]
    return None


def _without_magic(line: str) -> str:
    for pattern, python in MAGICS:
        line = pattern.sub(python, line)
    return line


def _statements(node: ast.stmt, lines: Lines, python: Lines, offset: int) -> list[Statement]:
    """A node's statement, or several for `import a, b`. `python` is `lines` without magics."""
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    if isinstance(node, ast.Import) and len(node.names) > 1:
        imports = ([f"import {ast.unparse(alias)}"] for alias in node.names)
        return [each for line in imports for each in _read(line, offset + first - 1) or ()]
    typed, code = lines[first - 1 : node.end_lineno], python[first - 1 : node.end_lineno]
    is_magic = typed != code
    if not is_magic:  # Another statement may share its first or last line.
        code[-1] = code[-1].encode()[: node.end_col_offset].decode()
        code[0] = code[0].encode()[node.col_offset :].decode()
    text = "\n".join(typed if is_magic else code)
    scopes = _scopes(symtable.symtable("\n".join(code), "cell", "exec"))
    symbols = [symbol for scope in scopes for symbol in scope.get_symbols() if symbol.is_global()]
    binds = frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
    reads = frozenset(s.get_name() for s in symbols if s.is_referenced())
    binds, reads = binds | _binds_any(text), reads.union(UPDATED.findall(text))
    kind = KINDS.get(type(node), "other")
    return [Statement(text, offset + first, kind, not is_magic, binds, reads)]


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def is_python(source: str) -> bool:
    return all(part.kind != "unreadable" for part in split(source))


def bound(*sources: str) -> frozenset[str]:
    """The global names that the code assigns, defines or imports."""
    return frozenset().union(*(part.binds for source in sources for part in split(source)))


def read(*sources: str) -> frozenset[str]:
    """The global names that the code uses, also inside its functions."""
    return frozenset().union(*(part.reads for source in sources for part in split(source)))


def defined(*sources: str) -> frozenset[str]:
    """The top-level functions and classes, even of text that is not Python."""
    return frozenset().union(*map(_defined_in, sources))


@lru_cache(1024)
def _defined_in(source: str) -> frozenset[str]:
    return frozenset(DEFINITION.findall(source))
