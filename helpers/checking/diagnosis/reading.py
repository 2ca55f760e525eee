"""Faults that show in the text of an answer, once it is known to fail."""

import ast
import difflib
import dis
import inspect
import re
from types import FunctionType

from helpers.checking.cases import draw_cases
from helpers.checking.diagnosis.cause import Cause, Kind, listed
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.program import Source, number, parameters
from helpers.checking.exercise import Exercise

EVERYDAY_NUMBERS = {0, 0.25, 0.5, 0.75, 1, 2, 3, 4, 25, 50, 75, 100}


def _needed(exercise: Exercise) -> set[int]:
    """The positions of the arguments that every right method reads."""
    methods = [
        m for m in (exercise.solution, *exercise.other_methods) if isinstance(m, FunctionType)
    ]
    return set.intersection(*map(_positions_read, methods)) if methods else set()


def _positions_read(method: FunctionType) -> set[int]:
    values = [step.argval for step in dis.get_instructions(method) if "LOAD_FAST" in step.opname]
    names = {name for value in values for name in (value if isinstance(value, tuple) else [value])}
    names.update(method.__code__.co_cellvars)
    return {i for i, name in enumerate(inspect.signature(method).parameters) if name in names}


def _is_ignored(source: Source, name: str) -> bool:
    """Whether an argument is never read, or is replaced before it is."""
    body = getattr(source.function, "body", None)
    for statement in body if isinstance(body, list) else []:
        uses = [
            node for node in ast.walk(statement) if isinstance(node, ast.Name) and node.id == name
        ]
        if uses:
            return isinstance(statement, ast.Assign) and all(
                isinstance(use.ctx, ast.Store) for use in uses
            )
    return not source.reads(name)


def unused_argument(failed: FailedAnswer) -> Cause | None:
    source = failed.sources[0] if failed.sources else None
    if not source or not source.function or source.reads("locals") or failed.first.error:
        return None
    needed = _needed(failed.exercise)
    names = (name for i, name in enumerate(parameters(source.function)) if i in needed)
    unused = [f"`{name}`" for name in names if _is_ignored(source, name)]
    if not unused:
        return None
    them = "them" if unused[1:] else "it"
    text = f"Your function never uses {listed(unused)}, and the right result depends on {them}."
    if any(source.reads(name.strip("`")) for name in unused):
        text += " What was passed in is overwritten before it is read."
    return Cause(Kind.UNUSED, text)


def unused_number(failed: FailedAnswer) -> Cause | None:
    """Find a number that the problem states and needs, and that is nowhere in the code."""
    stated, worked = (
        _numbers_in(getattr(failed.exercise, part, "")) for part in ("statement", "worked")
    )
    typed = {
        abs(number(node) or 0) for source in failed.sources for node in source.nodes
    } - EVERYDAY_NUMBERS
    forms = {n: {n, round(n / 100, 9), round(1 - n / 100, 9)} for n in stated}
    # A number of the learner's own making may hold the one that seems to be missing.
    if not failed.sources or failed.first.error or typed.difference(*forms.values()):
        return None
    unused = [
        f"{n:g}"
        for n in sorted(stated - EVERYDAY_NUMBERS)
        if forms[n] & worked and not forms[n] & typed
    ]
    if not unused:
        return None
    return Cause(
        Kind.UNUSED,
        f"Your code never uses the problem's {listed(unused)}, on which the result depends.",
    )


def _numbers_in(text: str) -> set[float]:
    return set(map(float, re.findall(r"\d+(?:\.\d+)?", text)))


def misspelt_word(failed: FailedAnswer) -> Cause | None:
    """Find a word in the code that is nearly one of the exercise's, and stands in for it."""
    inputs = (value for case in failed.tests.cases for value in case.values())
    words = {value for value in [*failed.tests.expected, *inputs] if isinstance(value, str)}
    for source in failed.sources:
        constants = (node for node in source.nodes if isinstance(node, ast.Constant))
        written = [node for node in constants if isinstance(node.value, str)]
        own = {node.value for node in written}
        for node in written:
            meant = difflib.get_close_matches(str(node.value).lower(), sorted(words - own), 1, 0.7)
            if meant and node.value not in words:
                slip = (
                    f"{source.quote(node)} is not spelt as in the exercise, "
                    f'which has `"{meant[0]}"`'
                )
                return Cause(Kind.PYTHON, source.say(node.lineno, slip))
    return None


def typed_in_result(failed: FailedAnswer) -> Cause | None:
    """Find a number in the code that is one of the right results, to a few places."""
    # Only the visible results can have been copied. A match with a fresh one would give it away.
    results = [each for each in draw_cases(failed.exercise).expected[:2] if isinstance(each, float)]
    for source in failed.sources:
        for node in source.nodes:
            value = node.value if isinstance(node, ast.Constant) else None
            if not isinstance(value, float) or round(value, 1) == value:
                continue
            if any(abs(value - result) < result / 200 for result in results):
                words = f"{source.quote(node)} is typed in, and suits one input only"
                return Cause(Kind.NUMBER, source.say(node.lineno, words))
    return None


def return_in_loop(failed: FailedAnswer) -> Cause | None:
    for source in failed.sources:
        for node in source.nodes:
            loop = source.loop_around(node) if isinstance(node, ast.Return) else None
            if not loop or node not in loop.body:
                continue
            if not any(isinstance(part, ast.Continue | ast.Break) for part in ast.walk(loop)):
                words = (
                    "the `return` is inside the loop, "
                    "so the function ends in the loop's first round"
                )
                return Cause(Kind.FLOW, source.say(node.lineno, words))
    return None


def nothing_returned(failed: FailedAnswer) -> Cause | None:
    if failed.first.error or failed.first.result is not None or not failed.sources:
        return None
    source = failed.sources[0]
    returns = [
        n
        for n in source.nodes
        if isinstance(n, ast.Return) and len(source.functions_around(n)) == 1
    ]
    if not any(node.value for node in returns):
        printing = " `print` only shows a value." * bool(failed.first.printed)
        return Cause(
            Kind.FLOW, f"Your function has no `return` with a value, so it gives `None`.{printing}"
        )
    if source.function and not isinstance(getattr(source.function, "body", [None])[-1], ast.Return):
        words = (
            "For some inputs your function reaches no `return`, "
            "so it gives `None`. Each outcome needs its own."
        )
        return Cause(Kind.FLOW, words)
    return None
