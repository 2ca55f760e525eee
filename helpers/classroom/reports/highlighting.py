"""Python code in colour, for the feedback pages."""

import builtins
import keyword
from functools import lru_cache
from typing import ClassVar

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import inherit
from pygments.lexers import PythonLexer
from pygments.token import Operator, Text

FORMATTER = HtmlFormatter()
STYLE = Markup(FORMATTER.get_style_defs(".highlight"))
COLOURED_NAMES = "|".join([*keyword.kwlist, *keyword.softkwlist, *dir(builtins), "self", "cls"])
# Brackets, commas, spaces within a line, and ordinary names.
UNCOLOURED = rf"""(?:[][(),]|(?<=\S) +|(?!(?:{COLOURED_NAMES})\b)[A-Za-z]\w*+(?!["']))+"""


class QuickLexer(PythonLexer):
    """Pygments tries dozens of rules on each token, and the commonest last. Here they come first."""

    tokens: ClassVar = {"root": [(UNCOLOURED, Text), (r"[-+*/=<>]+", Operator), inherit]}


@lru_cache(256)
def python(source: str) -> Markup:
    return Markup(highlight(source, QuickLexer(), FORMATTER))
