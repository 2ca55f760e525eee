"""A cell as its top-level statements, with the names that each binds and reads. Nothing is run."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

# Stands for the names that `%run` or `import *` may bind.
ANY_NAME = "*"
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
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


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    kind: Kind
    # Equal for two statements that differ only in comments and layout.
    form: str
    binds: frozenset[str]
    reads: frozenset[str] = frozenset()

    @property
    def only_defines(self) -> bool:
        return self.kind in ("import", "definition")


@lru_cache(4096)
def split(source: str) -> tuple[Statement, ...]:
    """In a cell with a syntax error, only the statement that holds it is unreadable."""
    source = IDLE_CELL_MAGIC.sub(r"\1# ", source)
    if source.lstrip().startswith("%%"):
        return (Statement(source.lstrip(), 1, "other", source, frozenset()),)
    lines = (PROMPT.sub("", source) if source.lstrip().startswith(">>>") else source).split("\n")
    if first := next((line for line in lines if line.strip()), ""):
        indent = first[: len(first) - len(first.lstrip())]
        lines = [line.removeprefix(indent) for line in lines]  # As IPython does.
    if (whole := _read(lines, 0)) is not None:
        return tuple(whole)
    starts = [
        n
        for n in range(1, len(lines))
        if STARTS_STATEMENT.match(lines[n]) and not GOES_ON.search(lines[n - 1])
    ]
    found = []
    for start, end in pairwise([0, *starts, len(lines)]):
        text, part = "\n".join(lines[start:end]), _read(lines[start:end], start)
        names = defined(text) | {
            *re.findall(r"\A(\w++) *=", text),
            *(ANY_NAME for _ in BINDS_ANY.findall(text)),
        }
        found += [Statement(text, start + 1, "unreadable", text, names)] if part is None else part
    return tuple(found)


def _read(lines: list[str], offset: int) -> list[Statement] | None:
    for python in (lines, map(_without_magic, lines)):
        python = list(python)
        try:
            with warnings.catch_warnings(action="ignore"):
                body = ast.parse("\n".join(python)).body
                return [
                    statement
                    for node in body
                    for statement in _statements(node, lines, python, offset)
                ]
        except UNREADABLE:
            continue
    return None


def _without_magic(line: str) -> str:
    for pattern, python in MAGICS:
        line = pattern.sub(python, line)
    return line


def _statements(
    node: ast.stmt, lines: list[str], python: list[str], offset: int
) -> Iterator[Statement]:
    first, last = (
        min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))),
        node.end_lineno,
    )
    typed, code = lines[first - 1 : last], python[first - 1 : last]
    is_magic = typed != code
    if not is_magic:  # Another statement may share its first or last line.
        code[-1] = code[-1].encode()[: node.end_col_offset].decode()
        code[0] = code[0].encode()[node.col_offset :].decode()
        typed = code
    if isinstance(node, ast.Import) and len(node.names) > 1:
        for alias in node.names:
            yield from _read([f"import {ast.unparse(alias)}"], offset + first - 1) or ()
        return
    text = "\n".join(typed)
    kind: Kind = "import" if isinstance(node, ast.Import | ast.ImportFrom) else "other"
    kind = (
        "definition"
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        else kind
    )
    scopes = _scopes(symtable.symtable("\n".join(code), "cell", "exec"))
    symbols = [symbol for scope in scopes for symbol in scope.get_symbols() if symbol.is_global()]
    binds = {
        symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()
    }
    reads = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}.union(
        UPDATED.findall(text)
    )
    binds |= {ANY_NAME} if BINDS_ANY.search(text) else set()
    yield Statement(
        text,
        offset + first,
        kind,
        text if is_magic else ast.dump(node),
        frozenset(binds),
        frozenset(reads),
    )


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def bound(source: str) -> frozenset[str]:
    return frozenset().union(*(statement.binds for statement in split(source)))


def read(source: str) -> frozenset[str]:
    """The global names that the code uses, also inside its functions."""
    return frozenset().union(*(statement.reads for statement in split(source)))


def defined(source: str) -> frozenset[str]:
    """The top-level functions and classes, even of text that is not Python."""
    return frozenset(DEFINITION.findall(source))


def is_python(source: str) -> bool:
    return all(statement.kind != "unreadable" for statement in split(source))
