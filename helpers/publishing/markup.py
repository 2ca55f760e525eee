"""The one reading of an author's Markdown: as XHTML, with formulas as MathML.

An LMS shows that XHTML and the paper is set from it, so all formats agree on what is text.
"""

import inspect
import re
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import fromstring

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from helpers.classroom.reports.formulas import formula

# Any other sign, such as # or <, is text.
RULES = ["backticks", "emphasis", "escape", "fence", "list", "newline", "table"]
# XML can hold none of these.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# latex2mathml lets a formula through that lacks an operand, such as \frac{1}.
OPERANDS = dict.fromkeys(["mfrac", "mover", "mroot", "msub", "msup", "munder"], 2)
OPERANDS |= dict.fromkeys(["msubsup", "munderover"], 3)
# The first sign of a pair at which an LMS would start a formula or a file's address.
_LMS_OPENER = re.compile(r"\\(?=[(\[])|\$(?=\$)|@(?=@)")
# Moodle's formula filter would break this attribute, as it holds dollar signs.
_TEX_SOURCE = re.compile(r' alttext="[^"]*"')


def blocks(markdown: str) -> Markup:
    """Paragraphs, lists, tables and listings."""
    return Markup(_READER.render(inspect.cleandoc(markdown)))


def phrase(markdown: object) -> Markup:
    """A choice, a cell or a sentence. It starts no list, so "- 3" and "1. Fit" stay as typed."""
    text = inspect.cleandoc(str(markdown))
    return blocks(text) if "```" in text else Markup(_READER.renderInline(text))


def table(rows: Sequence[Sequence[object]]) -> Markup:
    """A table whose first row is its header. Short rows are filled with empty cells."""
    width = max(map(len, rows))

    def row(cells: Sequence[object], cell: str) -> Markup:
        filled = [*cells, *[""] * (width - len(cells))]
        return Markup("<tr>{}</tr>").format(
            Markup().join(Markup(cell).format(phrase(text)) for text in filled)
        )

    head = row(rows[0], '<th scope="col">{}</th>')
    body = Markup().join(row(cells, "<td>{}</td>") for cells in rows[1:])
    opening = Markup('<table border="1" cellpadding="6" style="border-collapse: collapse">')
    return opening + Markup("<thead>{}</thead><tbody>{}</tbody></table>").format(head, body)


def listing(code: str) -> Markup:
    return Markup("<pre><code>{}</code></pre>").format(code)


def _text(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return _as_text(tokens[index].content)


def _formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """MathML. What is no whole formula stays as typed."""
    token = tokens[index]
    mathml = str(formula(token.content, block=token.markup == "$$"))
    if mathml.startswith("<math") and not UNPRINTABLE.search(mathml):
        parts = fromstring(mathml).iter()
        if all(len(part) == OPERANDS.get(part.tag.partition("}")[2], len(part)) for part in parts):
            return _TEX_SOURCE.sub("", mathml)
    return _as_text(f"{token.markup}{token.content}{token.markup}")


def _as_text(text: str) -> str:
    return _LMS_OPENER.sub(r"<span>\g<0></span>", str(escape(text)))


def _reader() -> MarkdownIt:
    reader = MarkdownIt("zero", {"xhtmlOut": True}).enable(RULES)
    # No space inside the dollar signs and no digit outside them, so that "$5 and $6" stays text.
    reader.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        allow_labels=False,
        double_inline=True,
    )
    # The rule for a block would take any line that starts with $$. The inline rule reads those too.
    reader.disable("math_block")
    reader.add_render_rule("text", _text)
    reader.add_render_rule("math_inline", _formula)
    reader.add_render_rule("math_inline_double", _formula)
    return reader


_READER = _reader()
