"""Markdown and TeX as HTML that needs no script and no network."""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from bs4 import BeautifulSoup
from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

LONGEST_FORMULA = 2000
# No space inside the dollar signs and no digit after them, so that "$5, not $6" stays text.
_FORMULA = re.compile(r"(\$\$[^$]+\$\$|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d))")
_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def\b|Declare)")
_STARTS_FORMULA = re.compile(r"([$\\])")


@lru_cache(1024)
def formula(tex: str, *, block: bool = False) -> str:
    """MathML, which browsers draw themselves. What cannot be converted stays as typed."""
    typed = f"$${tex}$$" if block else f"${tex}$"
    if len(tex) > LONGEST_FORMULA or _MACRO.search(tex):
        return escape(typed)
    try:
        display = "block" if block else "inline"
        math = convert_to_element(tex.replace("{aligned}", "{align*}"), display=display)
    except Exception:  # The library's errors have no base class of their own.
        return escape(typed)
    for element in math.iter():
        element.text = html.unescape(element.text or "")
        for key in ("href", "style", "class"):
            element.attrib.pop(key, None)
    math.set("alttext", typed)
    return Markup(tostring(math, encoding="unicode"))


def with_formulas(text: str) -> Markup:
    """Text as typed, apart from its formulas."""
    parts = _FORMULA.split(text)
    parts[1::2] = (formula(part.strip("$"), block=part.startswith("$$")) for part in parts[1::2])
    return Markup().join(parts)


class _Renderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return str(formula(body))

    def block_math(self, body: str) -> str:
        return str(formula(body, block=True))

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        """Only a picture that is inside the notebook can be shown."""
        is_inside = url.startswith("data:") or url.removeprefix("attachment:") in self.attachments
        return super().image(text, url, title) if is_inside else f"[Picture: {text}]"


def markdown(source: str, attachments: Any = None, *, trusted: bool = True) -> Markup:
    """Markdown as HTML. HTML in `source` is kept only if it is trusted."""
    renderer = _Renderer(not trusted, trusted, exclude_anchor_links=True, attachments=attachments)
    return Markup(MarkdownWithMath(renderer).render(source))


def for_jupyter(page: str) -> str:
    """A page's body as a Markdown cell, for a viewer that drops style sheets and MathML."""
    body = BeautifulSoup(page.partition("<body>")[2].rpartition("</body>")[0], "html.parser")
    for cell in body.select(".cell"):
        cell["style"] = "border: 1px solid #ccc; padding: 0.5em; margin: 0.8em 0"
    for written in body.select(".written"):
        written["style"] = "white-space: pre-wrap"
        for text in written.find_all(string=re.compile("\n")):
            first, *rest = str(text).split("\n")
            text.replace_with(first, *(p for line in rest for p in (body.new_tag("br"), line)))
    # MathJax looks for a formula within one run of text, so a sign in its own element starts none.
    for text in body.find_all(string=_STARTS_FORMULA):
        pieces: list[Any] = _STARTS_FORMULA.split(str(text))
        pieces[1::2] = (body.new_tag("span", string=sign) for sign in pieces[1::2])
        text.replace_with(*pieces)
    formulas = []
    for math in body.select("math"):
        formulas.append(" ".join(str(math["alttext"]).split()))
        math.replace_with(body.new_tag("math"))
    # A blank line would end the HTML, and the other signs would start mathematics or code.
    entities = {ord(sign): f"&#{ord(sign)};" for sign in "\n\r$\\`"}
    parts = str(body).strip().translate(entities).split("<math></math>")
    typeset = (part + tex for part, tex in zip(parts, [*formulas, ""], strict=True))
    return f"<div>{''.join(typeset)}</div>"
