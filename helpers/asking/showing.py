"""A draw, and the explanation of its key, as Markdown."""

import base64
import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from helpers.asking.reading import Response, as_text, key_text
from helpers.authoring import Draw, Misconception
from helpers.questions.refutation import Refutation, refutation

FIGURE_INCHES, FIGURE_DPI = (5, 2.2), 120


def statement(draw: Draw) -> dict[str, str]:
    """The MIME bundle of a question with its choices. It holds nothing of the key."""
    alt = re.sub(r"[][$`]", "", " ".join(draw.alt.split()))
    picture = f"![{alt}]({_data_url(draw.figure)})" if draw.figure else ""
    return {"text/markdown": _around(picture, draw), "text/plain": plain_statement(draw)}


def plain_statement(draw: Draw) -> str:
    """The question with its figure in words."""
    return _around(" ".join(draw.alt.split()), draw)


def _around(figure: str, draw: Draw) -> str:
    above = [draw.stem, _table(draw.table), draw.listing and f"```python\n{draw.listing}\n```"]
    below = [draw.prompt, *(f"**{letter}.** {text}" for letter, text in draw.choices.items())]
    return _paragraphs(*above, figure, *below)


def explanation(draw: Draw, response: Response | None, name: Callable[[Refutation], str]) -> str:
    """The key and its reason, after why the response tempts. `name` words where that is refuted."""
    parts = []
    if response is not None and (tempting := draw.tempted_by(response)):
        parts.append(f"**Why {as_text(response)} tempts.** {tempting.why}")
        parts.append(_refuted(tempting.misconception, name))
    if draw.choices:
        parts.append(f"**The answer is {draw.key}:** {draw.right}")
    else:
        parts.append(f"**The answer is {key_text(draw)}**, give or take {draw.tolerance:g}.")
    return _paragraphs(*parts, draw.reason)


def _refuted(misconception: Misconception, name: Callable[[Refutation], str]) -> str:
    belief = f"The false belief behind it: “{misconception.belief}”"
    place = refutation(misconception)
    return f"{belief} To see it fail, go to {name(place)}." if place else belief


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _table(rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    header, *body = ([str(cell).replace("|", r"\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, [":--"] * len(header), *body])


def _data_url(draw_on: Callable[[Any], None]) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=FIGURE_INCHES, layout="constrained")
    draw_on(figure)
    figure.savefig(png := io.BytesIO(), format="png", dpi=FIGURE_DPI, facecolor="white")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
