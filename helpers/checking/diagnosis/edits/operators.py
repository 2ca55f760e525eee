"""Edits of operators, comparisons and brackets."""

import ast
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.edit import (
    Edit,
    Rank,
    Slip,
    exchange,
    rewrite,
    telling,
    usual,
)
from helpers.checking.diagnosis.program import Source, called
from helpers.checking.protocol import NUMPY

SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
SIGNS |= {ast.FloorDiv: "//", ast.Mod: "%", ast.MatMult: "@"}
SIGNS |= {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
SIGNS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
TELLING_SWAPS = {
    ("^", "**"): "`^` is not a power in Python",
    ("//", "/"): "`//` rounds the quotient down, and the fraction is needed",
    ("/", "//"): "`/` gives a float where a whole number is needed",
    ("*", "@"): "`*` multiplies entry by entry, where a matrix product is needed",
    ("@", "*"): "`@` is a matrix product, which sums, and here each entry needs its own product",
    ("&", "|"): "`&` demands both conditions at once, where either is enough",
    ("|", "&"): "`|` accepts either condition, where both are needed",
}
USUAL_SWAPS = {("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("*", "**"), ("**", "*")}
VERBS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "**": "raise to a power"}
STEP_WORDS = VERBS | {"*": "multiply by", "/": "divide by", "**": "raise to the power"}
BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
OPPOSITES = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "!=", "!=": "=="}
TINY = 1e-3


def sign_of(node: Any) -> str:
    """The operator of a binary operation, such as "+". Empty for any other node."""
    return SIGNS.get(type(node.op), "") if isinstance(node, ast.BinOp) else ""


def swaps(sign: str, code: str) -> Iterator[tuple[str, Slip]]:
    """Yield each operator that may have been meant in place of `sign`, with its slip."""
    for other in ("+", "-", "*", "/", "**", "@", "//", "&", "|"):
        family = f"{sign} for {other}"
        if (sign, other) in TELLING_SWAPS:
            yield other, telling(Kind.OPERATOR, TELLING_SWAPS[sign, other], family)
        elif (sign, other) in USUAL_SWAPS or (other != sign and other in "+-*/" and sign in "+-*/"):
            rank = Rank.USUAL if (sign, other) in USUAL_SWAPS else Rank.LOOSE
            yield other, Slip(rank, Kind.OPERATOR, f"{code} should {VERBS[other]}", family)


def arithmetic(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    """Change an operator, exchange its sides, or drop one of them."""
    if not (sign := sign_of(node)):
        return
    left, right, code = source.of(node.left), source.of(node.right), source.quote(node)
    for other, slip in swaps(sign, code):
        yield rewrite(source, node, f"({left}) {other} ({right})", slip)
    if sign in ("-", "/", "//", "**", "@"):
        words = f"the two sides of the `{sign}` in {code} are the wrong way round"
        yield exchange(source, node.left, node.right, usual(Kind.ORDER, words, f"sides of {sign}"))
    if sign == "-" and called(source.parent[node]) in ("sum", "mean", "nanmean"):
        words = f"{code} lacks an absolute value, so differences of opposite sign cancel"
        yield rewrite(source, node, f"abs({source.of(node)})", telling(Kind.MISSING, words))
    if sign == "+":
        yield rewrite(source, node, on_the_diagonal(left, right), diagonal_slip(code))
    yield rewrite(source, node, left, _not_belonging(source, node, sign, node.right))
    if sign in "+-*":
        yield rewrite(source, node, right, _not_belonging(source, node, sign, node.left))


def on_the_diagonal(matrix: str, term: str) -> str:
    return f"({matrix}) + ({term}) * {NUMPY}.eye(len({matrix}))"


def diagonal_slip(code: str) -> Slip:
    return usual(Kind.SHAPE, f"{code} adds to every entry, and should add to the diagonal only")


def _not_belonging(source: Source, node: ast.BinOp, sign: str, dropped: ast.expr) -> Slip:
    """The slip to report if the code passes without one side of an operation."""
    value, code, whole = getattr(dropped, "value", None), source.quote(dropped), source.quote(node)
    outer = source.parent[node]
    if sign == "+" and isinstance(value, float) and 0 < value < TINY:
        words = f"adding {code} changes every result a little. Treat a true zero on its own"
        return telling(Kind.EXTRA, words, "epsilon")
    if sign == "-" and value == 1 and sign_of(outer) == "/" and outer.right is node:
        return telling(Kind.NUMBER, "you divide by n − 1. This course divides by n", "n - 1")
    if sign == "-" and value == 1 and dropped is node.left:
        words = f"in {whole}, {source.quote(node.right)} should not be taken from 1"
        return usual(Kind.EXTRA, words, "complement")
    if sign in "+-" and value == 1:
        return usual(Kind.NUMBER, f"{whole} is off by one", "off by one")
    if sign in "*/" and value == 100:
        words = f"{whole} mixes up a percentage and a fraction: the 100 does not belong"
        return telling(Kind.NUMBER, words, "100")
    step = STEP_WORDS.get(sign, "use") if dropped is node.right or sign != "-" else "start from"
    words = f"{whole} should not {step} {code}"
    # No run can tell a step too many from one that should have been undone.
    if isinstance(outer, ast.Assign):
        words += ", unless a later line undoes that"
    return usual(Kind.EXTRA, words, f"extra {sign}{code}")


def brackets(source: Source, node: Any) -> Iterator[Edit]:
    """Do two neighbouring operations in another order."""
    if isinstance(getattr(node, "op", None), ast.USub) and sign_of(power := node.operand) == "**":
        words = f"{source.quote(node)} needs brackets: the power comes before the minus sign"
        new = f"(-({source.of(power.left)})) ** ({source.of(power.right)})"
        yield rewrite(source, node, new, telling(Kind.ORDER, words))
    if not (outer := sign_of(node)):
        return
    left, right, code = source.of(node.left), source.of(node.right), source.quote(node)
    for inner in filter(sign_of, (node.left, node.right)):
        sign, first, second = sign_of(inner), source.of(inner.left), source.of(inner.right)
        words = f"{code} works out {source.quote(inner)} first. Check the brackets"
        if inner is node.left and sign + outer in ("/*", "-+"):
            words += f", and the `{outer}`"
        slip = telling(Kind.ORDER, words, f"brackets {sign} {outer}")
        if inner is node.right:
            yield rewrite(source, node, f"(({left}) {outer} ({first})) {sign} ({second})", slip)
            continue
        yield rewrite(source, node, f"({first}) {sign} (({second}) {outer} ({right}))", slip)
        slip = usual(
            Kind.ORDER, f"the `{sign}` and the `{outer}` in {code} are done in the wrong order"
        )
        yield rewrite(source, node, f"(({first}) {outer} ({right})) {sign} ({second})", slip)
        if outer == "**" and sign in "+-":
            words = f"{code} should take the power of each term, not of the whole"
            new = f"({first}) ** ({right}) {sign} ({second}) ** ({right})"
            yield rewrite(source, node, new, usual(Kind.ORDER, words, "power of the whole"))
    if outer in "+-" and sign_of(node.left) == sign_of(node.right) == "**":
        bases = f"({source.of(node.left.left)}) {outer} ({source.of(node.right.left)})"
        words = f"{code} should take the power of the whole, not of each term"
        slip = usual(Kind.ORDER, words, "power of each")
        yield rewrite(source, node, f"({bases}) ** ({source.of(node.left.right)})", slip)


def _chain(source: Source, node: Any, *, top: bool = False) -> list[str]:
    """The terms and operators of an expression in turn, as far as it has no brackets."""
    start, end = source.span(node)
    before, after = source.text[:start].rstrip(), source.text[end:].lstrip()
    if not sign_of(node) or (before.endswith("(") and after.startswith(")") and not top):
        return [source.of(node)]
    return [*_chain(source, node.left), sign_of(node), *_chain(source, node.right)]


def brackets_in_a_chain(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    """Put one or two pairs of brackets into a long expression."""
    chain = _chain(source, node, top=True)
    if not 4 <= (terms := len(chain[::2])) <= 7:
        return
    stretches = list(combinations(range(terms), 2))
    pairs = [(a, b) for a, b in combinations(stretches, 2) if a[1] < b[0]]
    slip = usual(Kind.ORDER, f"brackets are missing in {source.quote(node)}")
    for chosen in [*zip(stretches), *pairs]:
        parts = [part if position % 2 else f"({part})" for position, part in enumerate(chain)]
        for first, last in chosen:
            parts[2 * first], parts[2 * last] = "(" + parts[2 * first], parts[2 * last] + ")"
        yield rewrite(source, node, " ".join(parts), slip)


def signs(source: Source, node: ast.UnaryOp) -> Iterator[Edit]:
    """Drop a minus sign, a `~` or a `not`."""
    if not isinstance(node.op, ast.UAdd):
        is_minus = isinstance(node.op, ast.USub)
        wrong = "has the wrong sign" if is_minus else "picks the opposite of what is needed"
        slip = usual(Kind.OPERATOR, f"{source.quote(node)} {wrong}")
        yield rewrite(source, node, source.of(node.operand), slip)


def comparisons(source: Source, node: ast.Compare) -> Iterator[Edit]:
    if any(type(op) not in SIGNS for op in node.ops):
        return
    terms = [f"({source.of(term)})" for term in (node.left, *node.comparators)]
    used, code = [SIGNS[type(op)] for op in node.ops], source.quote(node)

    def with_signs(new: list[str], slip: Slip) -> Edit:
        rest = "".join(sign + term for sign, term in zip(new, terms[1:], strict=True))
        return rewrite(source, node, terms[0] + rest, slip)

    if used[0] in BOUNDARIES:
        words = f"{code} is wrong when the two sides are equal"
        if isinstance(source.parent[node], ast.While):
            words = f"{code} ends the loop one round too {'late' if '=' in used[0] else 'early'}"
        slip = telling(Kind.NUMBER, words, "equal")
        yield with_signs([BOUNDARIES.get(sign, sign) for sign in used], slip)
    words = f"the comparison {code} is the wrong way round"
    yield with_signs([OPPOSITES[sign] for sign in used], usual(Kind.OPERATOR, words, "comparison"))
    if len(used) > 1:
        return
    rank = (
        Rank.USUAL if used[0] == "==" and isinstance(node.comparators[0], ast.Name) else Rank.LOOSE
    )
    for other in sorted(set(OPPOSITES) - {used[0], OPPOSITES[used[0]], BOUNDARIES.get(used[0])}):
        words = f"{code} is the wrong comparison"
        yield with_signs([other], Slip(rank, Kind.OPERATOR, words, f"{used[0]} for {other}"))
    if used[0] in ("==", "!="):
        negation = "~" * (used[0] == "!=")
        if "nan" in terms[1].lower():
            words = f"{code} never finds a NaN, which does not even equal itself"
            slip = telling(Kind.PYTHON, words, "nan")
            yield rewrite(source, node, f"{negation}{NUMPY}.isnan{terms[0]}", slip)
        elif not isinstance(getattr(node.comparators[0], "value", None), str):
            words = f"{code} should allow for rounding error"
            new = f"{negation}{NUMPY}.isclose({terms[0]}, {terms[1]}, rtol=1e-11, atol=1e-13)"
            yield rewrite(source, node, new, telling(Kind.ROUNDING, words, "exact"))


def logic(source: Source, node: ast.BoolOp) -> Iterator[Edit]:
    """Change an `and` or an `or`, or drop one of its conditions."""
    terms, either = [f"({source.of(value)})" for value in node.values], isinstance(node.op, ast.Or)
    word, other, sign = ("or", "and", "|") if either else ("and", "or", "&")
    needed = "both conditions" if either else "only one of the conditions"
    words = f"{source.quote(node)} should need {needed}"
    yield rewrite(source, node, f" {other} ".join(terms), usual(Kind.OPERATOR, words))
    words = f"`{word}` does not combine arrays entry by entry, as `{sign}` does"
    slip = telling(Kind.PYTHON, words, "and on arrays")
    yield rewrite(source, node, f" {sign} ".join(terms), slip)
    for position, value in enumerate(node.values):
        slip = usual(Kind.EXTRA, f"the condition {source.quote(value)} does not belong")
        if isinstance(value, ast.Constant) and value.value:
            words = f"{source.quote(value)} is compared with nothing, so it always counts as true"
            slip = telling(Kind.PYTHON, words, "always true")
        others = terms[:position] + terms[position + 1 :]
        yield rewrite(source, node, f" {word} ".join(others), slip)


def conditions(source: Source, node: Any) -> Iterator[Edit]:
    """Negate the test of a branch or a loop, or make it always true or false."""
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        test = node.test
    elif called(node) == "where" and node.args:
        test = node.args[0]
    else:
        return
    the_test = f"the test {source.quote(test)}"
    slip = usual(Kind.FLOW, f"{the_test} sends each case down the wrong branch")
    yield rewrite(source, test, f"{NUMPY}.logical_not({source.of(test)})", slip)
    slip = usual(Kind.FLOW, f"{the_test} makes a special case where there is none")
    for always in ("True", "False") if not isinstance(node, ast.While) else ():
        yield rewrite(source, test, always, slip)


FINDERS = (signs, arithmetic, brackets, brackets_in_a_chain, comparisons, logic, conditions)
