"""Edits of stale values: overwritten too early, or left over from an earlier call or `fit`."""

import ast
from collections.abc import Iterator
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.calls import CONTAINERS, REDUCTIONS, operand_of
from helpers.checking.diagnosis.edits.edit import Edit, before, certain, rewrite, splice, telling
from helpers.checking.diagnosis.program import Source, called, defaults

COPY = "__import__('copy').deepcopy"
LEFT_OVER = "left over"
GROWING = ("append", "extend", "setdefault")


def _written(statement: ast.AST) -> list[str]:
    """The names that an assignment replaces or stores into."""
    names = []
    for part in ast.walk(statement):
        if isinstance(getattr(part, "ctx", None), ast.Store):
            names.append(getattr(getattr(part, "value", part), "id", ""))
    return sorted(set(names) - {"", "self"})


def overwritten(source: Source, node: ast.Assign | ast.AugAssign) -> Iterator[Edit]:
    """Let a name be read as it was before an assignment, or before the loop around that."""
    if called(node.value) in {*CONTAINERS, "astype"}:
        return
    if any(getattr(part, "value", None) == 100 for part in ast.walk(node)):
        return  # A percentage that is converted has a cause of its own.
    loops = [outer for outer in source.around(node) if isinstance(outer, ast.For | ast.While)]
    written = _written(node)
    for place in (node, *loops):
        known = source.set_before(place)
        if not (names := [name for name in written if name in known]):
            continue
        keep = before(source, place, "; ".join(f"_old_{name} = {COPY}({name})" for name in names))
        end = source.span(loops[0])[1] if loops else len(source.text)
        first, last = (source.span(node)[1], end) if place is node else source.span(place)
        for use in source.nodes:
            if source.is_read(use) and use.id in names and first < source.span(use)[0] < last:
                call = next(
                    (outer for outer in source.around(use) if isinstance(outer, ast.Call)), None
                )
                # The means and spreads of all overwritten names tend to be needed together.
                family = f"old {called(call) in REDUCTIONS} {place is node}"
                words = (
                    f"`{use.id}` needs its old values here, "
                    f"but {source.quote(node)} has overwritten them"
                )
                slip = (telling if loops else certain)(Kind.VARIABLE, words, family)
                yield splice(source, use, slip, keep, (*source.span(use), f"_old_{use.id}"))


def left_over(source: Source, node: ast.FunctionDef) -> Iterator[Edit]:
    """Reset what outlives a call: a default list, a notebook variable, or a scaler's attributes."""
    start = next((line for line in node.body if not isinstance(line, ast.Global)), node.body[-1])

    def reset(code: str, words: str) -> Edit:
        return splice(
            source, node, certain(Kind.STATE, words, LEFT_OVER), before(source, start, code)
        )

    for argument, default in defaults(node):
        if isinstance(default, ast.List | ast.Dict | ast.Call):
            words = (
                f"the default of `{argument}` is made only once, "
                "so it keeps what an earlier call put in it"
            )
            yield reset(f"{argument} = {source.of(default)}", words)
    calls: list[Any] = [call for call in ast.walk(node) if called(call) in GROWING]
    grown = (call.func.value for call in calls)
    changed = {*_written(node), *(getattr(owner, "id", "") for owner in grown)}
    if names := sorted(name for name in changed if source.outside.get(name) == "data"):
        words = (
            f"`{names[0]}` lives outside your function, so it keeps what an earlier call put in it"
        )
        for empty in ("type({})()", "None", "0"):
            resets = (f"globals()[{name!r}] = {empty.format(name)}" for name in names)
            yield reset("; ".join(resets), words)
    if node.name == "fit" and isinstance(owner := source.parent[node], ast.ClassDef):
        shared = "".join(
            f"; self.{source.of(line)}" for line in owner.body if isinstance(line, ast.Assign)
        )
        words = "`fit` keeps something from an earlier `fit`. Each one has to start afresh"
        forget = "; ".join(f"vars(self).pop({name!r}, None)" for name in source.stored_attributes)
        yield reset(f"{forget}; self.__init__(){shared}", words)


def shared_object(source: Source, node: Any) -> Iterator[Edit]:
    """Copy an estimator that is changed twice, or move an attribute from the class to `self`."""
    if called(node) in ("fit", "set_params") and isinstance(
        owner := operand_of(source, node), ast.Name
    ):
        calls = (
            other for other in source.nodes if called(other) == called(node) and other is not node
        )
        if (called(node) == "set_params" and source.loop_around(node)) or any(
            source.of(other).startswith(f"{owner.id}.") for other in calls
        ):
            again = "fitted again" if called(node) == "fit" else "changed again"
            words = (
                f"`{owner.id}` is one object, which is {again} while you still need it as it was"
            )
            yield rewrite(source, owner, f"{COPY}({owner.id})", certain(Kind.STATE, words))
    is_attribute = isinstance(node, ast.Attribute) and source.function is None
    if is_attribute and source.of(node.value) in (source.name, "type(self)", "self.__class__"):
        words = (
            f"{source.quote(node)} belongs to the class, "
            "so all scalers share it. Store it on `self`"
        )
        yield rewrite(source, node.value, "self", certain(Kind.STATE, words, "on the class"))


FINDERS = (left_over, shared_object, overwritten)
