"""What the generated students of a homework write: their own variant's answer, a slip in it, and their own words."""

import ast
import random
import re

from helpers.classroom.sample_styles import in_own_style
from helpers.problems import Problem, Variant

SLIPS = (
    (" + ", " - "),
    (" - ", " + "),
    (" / ", " * "),
    (" * ", " / "),
    (", axis=0", ""),
    ("(axis=0)", "()"),
    (".std(", ".var("),
    ("np.sqrt", ""),
    ("return ", ""),
)
SHORT_LINES = 4
OPENINGS = ("I think", "As I see it,", "In short,", "From the lesson,", "My guess:", "Also,", "Note that", "So", "")
ASIDES = ("really", "basically", "probably", "here", "(I believe)", "in practice", "then", "of course", "mostly")


def attempt(problem: Problem, variant: Variant, is_right: bool, rng: random.Random) -> str:
    """An answer to a variant, in the student's own style, and with one slip unless `is_right`."""
    # Nobody arrives at a long worked solution without seeing it, and that raises a lead.
    is_long = len(variant.worked.strip().splitlines()) > SHORT_LINES
    other = variant.another_way or variant.worked
    body = other if is_long else rng.choice([variant.worked, other])
    code = ast.unparse(ast.parse(problem.as_code(body)))
    if not is_right:
        right, slip = rng.choice([pair for pair in SLIPS if pair[0] in code])
        place = rng.choice([found.start() for found in re.finditer(re.escape(right), code)])
        code = code[:place] + slip + code[place + len(right) :]
    return in_own_style(code, rng)


def in_own_words(scheme: list[str], ability: float, rng: random.Random) -> str:
    """Some points of the mark scheme, as hurried notes. The shortest are alike, as a real class's are."""
    points = [point for point in scheme if rng.random() < ability]
    if len(points) <= 1:
        return " ".join(points[0].split()[:15]) if points else "I am not sure about this one."
    sentences = []
    for point in rng.sample(points, len(points)):
        words = [rng.choice(OPENINGS)]
        for word in point.rstrip(".").split():
            words += rng.choices([[word], [], [word, rng.choice(ASIDES)]], [4, 1, 1])[0]
        sentences.append(" ".join(words).strip() + ".")
    return " ".join(sentences)
