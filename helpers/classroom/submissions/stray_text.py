"""Find what may be a written answer outside its cell.

A false find costs the marker a glance, and a missed one costs the student the points.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import is_code, new_cell
from helpers.classroom.submissions.course_text import is_given
from helpers.course import Cell

# Thai, Japanese and Chinese have no spaces, so each of their characters is taken for a word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
# In code: a comment or a string of three words or more.
PROSE = re.compile(rf"""[#"'][^\w#"']*+(?:\w++(?:[^\w\n#"']++\w++){{2}}|[{UNSPACED}]{{6}})""")
COMMENTS = re.compile(r"^[ \t]*+#.*(?:\n[ \t\n]*+#.*)*|#.*", re.MULTILINE)
LONG_STRING = re.compile(r"(\"{3}|'{3})(.*?)\1", re.DOTALL)
TEXT_MAGIC = re.compile(r"\s*+%%(?:markdown|html|latex|script +false)\b", re.IGNORECASE)
HEADING = re.compile(r"^#.*", re.MULTILINE)
PICTURE = re.compile(r"!\[|<img")
SENDS = r"see(?! that| how)|refer|answer\w*|wrote|writ\w+|typed|explained|i did|i put|will find"
PLACE = r"above|below|previous|earlier|together|both|cell|question|the (?:end|top|bottom|next|other)"
POINTER = re.compile(
    rf"\b(?:{SENDS})\b.*\b(?:{PLACE})\b|^(?:(?:same )?(?:as )?(?:above|below)|ditto)$"
)
SHOWING = {"print", "display", "Markdown", "HTML", "Latex"}
# In words: more than a name or a title, and more than a comment on code.
SENTENCE, PARAGRAPH = 6, 20
# A text is about a question if it has so many of the question's words of so many letters.
TELLING_WORDS, TELLING_LETTERS = 3, 5


@lru_cache(256)
def words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.casefold()))


def telling_words(text: str) -> set[str]:
    return {word for word in words(text) if len(word) >= TELLING_LETTERS}


def is_about(text: str, topic: set[str]) -> bool:
    return len(telling_words(text) & topic) >= TELLING_WORDS


def points_elsewhere(text: str) -> bool:
    """Whether an answer may only say, in English, where the real one is."""
    own = words(text)
    return len(own) < 2 * PARAGRAPH and bool(POINTER.search(" ".join(own)))


def is_text(cell: Cell) -> bool:
    """Whether a cell holds only words: Markdown, or bare, in comments, strings or `print`."""
    if not is_code(cell) or TEXT_MAGIC.match(cell["source"]):
        return True
    source = cell["source"]
    code = [statement for statement in statements.split(source) if statement.kind != "unreadable"]
    acts = any(s.binds or s.reads - SHOWING or s.text.startswith(("%", "!")) for s in code)
    has_prose = bool(PROSE.search(source if code else f"#{source}"))
    return has_prose and not acts and not statements.defined(source)


def without_given(cell: Cell, given: set[str]) -> str:
    """A cell's lines, apart from the course's own."""
    return "\n".join(line for line in cell["source"].splitlines() if not is_given(line, given))


def says_something(text: str, topic: set[str]) -> bool:
    """Whether a text is more than a name or a title."""
    is_on_topic = bool(telling_words(HEADING.sub("", text)) & topic)
    return len(words(text)) >= SENTENCE or is_on_topic or bool(PICTURE.search(text))


def prose_in_code(cell: Cell, given: set[str], topic: set[str]) -> Iterator[Cell]:
    """As cells, the comments and strings among code that may be more than remarks on it."""
    own = "\n" + without_given(cell, given)
    for comment in COMMENTS.finditer(own):
        text = re.sub(r"(?m)^[ \t]*+#++ ?", "", comment[0])
        stands_alone = comment[0][0] == "#" and own[comment.start() - 1] == "\n"
        least = SENTENCE if stands_alone else PARAGRAPH
        if not statements.is_python(text) and (len(words(text)) >= least or is_about(text, topic)):
            yield new_cell("markdown", text, "", {})
    for part in statements.split(cell["source"]):
        is_idle = part.kind == "other" and not part.reads - SHOWING and PROSE.search(part.text)
        is_bare = part.kind == "unreadable" and not part.binds and "(" not in part.text[:20]
        has_string = '"' in part.text or "'" in part.text
        text = without_given({"source": part.text}, given) if is_bare or has_string else ""
        if (is_idle or is_bare) and len(words(text)) >= SENTENCE:
            yield new_cell("markdown", text, "", {})
        else:
            strings = (found[2] for found in LONG_STRING.finditer(text))
            yield from (new_cell("markdown", s, "", {}) for s in strings if is_about(s, topic))
