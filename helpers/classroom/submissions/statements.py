"""What a cell's code binds and reads, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from functools import lru_cache

MAGIC = re.compile(r"^([ \t]*)[%!].*", re.MULTILINE)
DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (*IMPORTS, ast.FunctionDef, ast.ClassDef)
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@lru_cache(256)
def parse(source: str) -> ast.Module | None:
    """The cell's syntax tree, leaving out IPython's magic lines. None if it is not Python."""
    for text in (source, MAGIC.sub(r"\1pass", source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
            ast.unparse(tree)  # Raises here, and not later, if the tree is too deep to walk.
            return tree
        except UNREADABLE:
            continue
    return None


def statements(source: str, kinds: tuple[type[ast.stmt], ...] = (ast.stmt,)) -> list[str]:
    """The top-level statements of these kinds, without comments or layout."""
    tree = parse(source)
    return [ast.unparse(node) for node in tree.body if isinstance(node, kinds)] if tree else []


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


@lru_cache(256)
def _globals(source: str) -> tuple[frozenset[str], frozenset[str]]:
    try:
        top = symtable.symtable("\n".join(statements(source)), "cell", "exec")
    except UNREADABLE:
        return frozenset(), frozenset()
    symbols = [symbol for scope in _scopes(top) for symbol in scope.get_symbols() if symbol.is_global()]
    # `x += 1` reads x, though the symbol table lists it only as assigned.
    updated = re.findall(r"^\s*(\w+) *[-+*/@|&]+=", source, re.MULTILINE)
    return (
        frozenset(symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()),
        frozenset([*(symbol.get_name() for symbol in symbols if symbol.is_referenced()), *updated]),
    )


def bound(source: str) -> frozenset[str]:
    return _globals(source)[0]


def read(source: str) -> frozenset[str]:
    """The global names that the code uses, also inside its functions."""
    return _globals(source)[1]


def defined(source: str) -> frozenset[str]:
    """The top-level functions and classes, even of a cell with a syntax error."""
    return frozenset(DEFINITION.findall(source))
