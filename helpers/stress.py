"""Draw a question some hundreds of times, and name what would make it unfair or easy to guess."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from statistics import mean, median

from helpers import catalogue
from helpers.authoring import Draw, Lab, Question

DRAWS = 800
# How far above chance a blind rule may score. Luck alone moves a score by about 0.02.
MOST_ABOVE_CHANCE = 0.12
# The share of a question's draws that one typed number may pass.
MOST_FOR_ONE_NUMBER = 0.25
FEWEST_STEMS = 30
NUMBER = re.compile(r"[-−]?\d[\d,]*\.?\d*")
HEDGE = re.compile(
    r"\b(about|almost|can|could|depends|hardly|likely|little|may|might|mostly|nearly|often|perhaps|"
    r"probably|roughly|slightly|some|sometimes|unless|usually)\b",
    re.IGNORECASE,
)

# Scores a choice without understanding the question. The highest score is picked.
BlindRule = Callable[[str, Draw], float]


def question_faults(question: Question) -> Iterator[str]:
    draws = [question.draw("stress", str(number)) for number in range(DRAWS)]
    if _shown(question.draw("stress", "0")) != _shown(draws[0]):
        yield "One seed gives different draws. Take every random number from `rng`."
    if (different := len({*map(_shown, draws)})) < FEWEST_STEMS:
        yield f"It has only {different} different draws, and needs {FEWEST_STEMS}."
    yield from sorted({fault for draw in draws for fault in _draw_faults(draw)})
    named = {tempting.misconception.lab for draw in draws for tempting in draw.wrong} - {""}
    for lab in sorted(named - {lab.id for lab in catalogue.every(Lab)}):
        yield f"A misconception names the lab {lab}, and there is none. `assign --list` shows them."
    numbers = [draw for draw in draws if draw.tolerance]
    for guess in {draw.right for draw in numbers}:
        if (share := mean(draw.is_right(guess) for draw in numbers)) > MOST_FOR_ONE_NUMBER:
            yield f"Typing {guess:.4g} every time is right in {share:.0%} of the draws."
            break
    if with_choices := [draw for draw in draws if draw.choices and isinstance(draw.right, str)]:
        chance = mean(1 / len(draw.choices) for draw in with_choices)
        for name, score in blind_scores(with_choices).items():
            if score > chance + MOST_ABOVE_CHANCE:
                yield f"Picking {name} is right in {score:.0%} of draws. Chance is {chance:.0%}."


def _draw_faults(draw: Draw) -> Iterator[str]:
    if not draw.wrong or not draw.reason or not all(tempting.why for tempting in draw.wrong):
        yield "A draw needs a `reason`, and wrong answers that each say why they tempt."
    if draw.figure and not draw.alt:
        yield "A figure needs `alt`: what it shows, in words."
    if draw.tolerance is None and not all(isinstance(answer, str) for answer in draw.answers):
        yield "Choices are text. For an answer that is a number, give a `tolerance`."
    elif draw.tolerance is not None and not (draw.tolerance > 0 and draw.is_right(float(draw.key))):
        yield "The key, to four digits, is not within the `tolerance` of the right number."


def blind_scores(draws: list[Draw]) -> dict[str, float]:
    """How often each rule that ignores the question's meaning picks the right choice."""
    rules: dict[str, BlindRule] = {
        **{f"choice {letter} every time": _always(letter) for letter in draws[0].choices},
        "the longest choice": lambda text, _: len(text),
        "the shortest choice": lambda text, _: -len(text),
        "the most hedged choice": lambda text, _: len(HEDGE.findall(text)),
        "the largest value": lambda text, _: _value(text),
        "the smallest value": lambda text, _: -_value(text),
        "the middle value": lambda text, draw: _nearness_to_middle(text, draw),
        "a number from the question": lambda text, draw: _repeats_a_number(text, draw),
        "the choice most like the others": lambda text, draw: _words_shared(text, draw),
    }
    # A claim is a choice's wording, without its numbers. Half the draws teach it, and half test it.
    for name, claim in {"text": str, "claim": lambda text: NUMBER.sub("#", text)}.items():
        rules[f"the {name} that is usually right"] = _usually_right(draws[::2], claim)
    return {
        name: mean(_score(rule, draw) for draw in (draws[1::2] if "usually" in name else draws))
        for name, rule in rules.items()
    }


def _score(rule: BlindRule, draw: Draw) -> float:
    """The chance that the rule picks the right choice, with ties broken at random."""
    scores = {text: rule(text, draw) for text in draw.choices.values()}
    best = [text for text, score in scores.items() if score == max(scores.values())]
    return (draw.right in best) / len(best)


def _always(letter: str) -> BlindRule:
    return lambda text, draw: text == draw.choices.get(letter)


def _usually_right(seen: list[Draw], claim: Callable[[str], str]) -> BlindRule:
    right = Counter(claim(str(draw.right)) for draw in seen)
    offered = Counter(claim(text) for draw in seen for text in draw.choices.values())
    return lambda text, draw: (
        (right[claim(text)] + 1 / len(draw.choices)) / (offered[claim(text)] + 1)
    )


def _value(text: str) -> float:
    found = NUMBER.search(text)
    return float(found[0].replace("−", "-").replace(",", "")) if found else 0


def _nearness_to_middle(text: str, draw: Draw) -> float:
    values = sorted(map(_value, draw.choices.values()))
    return -abs(
        median(rank for rank, value in enumerate(values) if value == _value(text))
        - (len(values) - 1) / 2
    )


def _repeats_a_number(text: str, draw: Draw) -> bool:
    return _value(text) in map(_value, NUMBER.findall(f"{draw.stem} {draw.table} {draw.listing}"))


def _words_shared(text: str, draw: Draw) -> float:
    words = set(re.findall(r"[\w.]+", text))
    others = (set(re.findall(r"[\w.]+", other)) for other in draw.choices.values())
    return sum(len(words & other) / max(len(words | other), 1) for other in others)


def _shown(draw: Draw) -> str:
    return repr(
        (draw.stem, draw.table, draw.listing, draw.alt, draw.prompt, sorted(map(str, draw.answers)))
    )
