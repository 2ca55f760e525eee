"""Read an answer from a line of source such as `ask_moment = "0.74"`.

The line is read as text and never evaluated, by the notebook and the grader alike.
"""

import math
import re
import unicodedata
from collections.abc import Collection

from helpers.authoring import Draw
from helpers.course import CourseError

LONGEST_ANSWER = 60
LINE = re.compile(r"^([ \t]*+)(\w++)[ \t]*+=(.*)$", re.MULTILINE)
QUOTES = re.compile("[\"'`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb]")
MINUS = re.compile("[\u2212\u2010-\u2014]")
LETTER = re.compile(r"[(\[]? ?([A-Z])\b ?[)\]]? ?[.:]? ?(.*)")
ROUGHLY = re.compile(r"^(?:[≈~]|ABOUT) ?")
SPACED_SIGN = re.compile(r" ?([-+/.,%]) ?")
DECIMAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:E[-+]?\d+)?")
# The lookahead leaves out "50,000", whose one comma may be a decimal comma.
THOUSANDS = re.compile(r"[-+]?(?!\d+,\d+$)[1-9]\d{0,2}(?:[ ,]\d{3})+(?:\.\d*)?")
EITHER_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
ASKS_FOR_PERCENT = re.compile(r"\bper ?cent(?:age)?\b|\bin \\?%", re.IGNORECASE)

# A choice's letter, or a number.
Response = str | float


class Unreadable(CourseError):
    """An answer that is neither a choice nor a number. The message says what to type."""


def answer_line(question_id: str, answer: str = "") -> str:
    return f'{question_id} = "{answer}"'


def answers_in(source: str, question_ids: Collection[str]) -> dict[str, str]:
    """By question, the text of its last answer line, without quotes or comment."""
    return {line[2]: _text(line) for line in LINE.finditer(source) if line[2] in question_ids}


def as_python(source: str, question_ids: Collection[str]) -> str:
    """The source with each answer as a string, so that `ask_x = B` and `ask_x = 5%` can run."""

    def quoted(line: re.Match[str]) -> str:
        return f"{line[1]}{line[2]} = {_text(line)!r}" if line[2] in question_ids else line[0]

    return LINE.sub(quoted, source)


def _text(line: re.Match[str]) -> str:
    return QUOTES.sub(" ", line[3].partition("#")[0]).strip().removesuffix(";").strip()


def read(text: str, draw: Draw) -> Response:
    """The letter or number that the text means. Raises `Unreadable`, whatever the key is."""
    if len(text) > LONGEST_ANSWER:
        raise Unreadable(f"It has over {LONGEST_ANSWER} characters. {how_to_answer(draw)}")
    # NFKC would turn 10² into 102, and 1½ into 11/2.
    plain = "".join(
        sign if unicodedata.category(sign) == "No" else unicodedata.normalize("NFKC", sign)
        for sign in text
        if unicodedata.category(sign) != "Cf"
    )
    plain = " ".join(MINUS.sub("-", plain).upper().split())
    try:
        return _letter(plain, draw) if draw.choices else _number(plain, draw)
    except (ValueError, ZeroDivisionError):
        what = "one of the choices" if draw.choices else "a number"
        raise Unreadable(f"`{text}` is not {what}. {how_to_answer(draw)}") from None


def how_to_answer(draw: Draw) -> str:
    if draw.choices:
        return f"Type one letter from A to {max(draw.choices)}."
    return "Type one number, without units or a formula."


def as_text(response: Response) -> str:
    return response if isinstance(response, str) else f"{response:.12g}"


def key_text(draw: Draw) -> str:
    """The key as one would type it: 50000, and not 5e+04."""
    return as_text(read(draw.key, draw))


def _letter(text: str, draw: Draw) -> str:
    """The choice that is named by its letter, its text, or both."""
    texts = {letter: choice.upper() for letter, choice in draw.choices.items()}
    found = LETTER.fullmatch(text)
    if found and found[1] in texts and found[2] in ("", texts[found[1]]):
        return found[1]
    (letter,) = (letter for letter, choice in texts.items() if choice == text)  # Or a ValueError.
    return letter


def _number(text: str, draw: Draw) -> float:
    text = SPACED_SIGN.sub(r"\1", ROUGHLY.sub("", text))
    top, slash, bottom = text.removesuffix("%").partition("/")
    number = _decimal(top) / (_decimal(bottom) if slash else 1)
    if not math.isfinite(number):
        raise ValueError(text)
    is_share = text.endswith("%") and not ASKS_FOR_PERCENT.search(draw.prompt or draw.stem)
    return number / 100 if is_share else number


def _decimal(text: str) -> float:
    if EITHER_COMMA.fullmatch(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise Unreadable(f"`{text}` can be read in two ways. Type {whole} or {decimal}.")
    if THOUSANDS.fullmatch(text):
        return float(re.sub("[ ,]", "", text))
    if not DECIMAL.fullmatch(text):
        raise ValueError(text)
    return float(text.replace(",", "."))
