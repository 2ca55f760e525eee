"""Show verdicts and notes in a notebook, or as text anywhere else."""

import html
import re
import sys
from typing import Any

from helpers.checking.verdict import Status, Verdict

# A sign and a word carry each verdict; the colour only repeats them.
LOOKS = {
    Status.RIGHT: ("✓", "Right", "#009E73"),
    Status.WRONG: ("✗", "Not right yet", "#D55E00"),
    Status.CRASHED: ("!", "Your code raised an error", "#CC79A7"),
    Status.NOT_ATTEMPTED: ("○", "Not attempted yet", "#8C8C8C"),
}


def publish(bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    """Display a MIME bundle under IPython; print its plain text otherwise."""
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        from IPython.display import display

        display(bundle, metadata=metadata, raw=True)
    else:
        print(bundle["text/plain"])


def show_markdown(text: str) -> None:
    publish({"text/markdown": text, "text/plain": text})


def _sentences(verdict: Verdict) -> list[str]:
    cause = verdict.diagnosis and f"Likely cause: {verdict.diagnosis}"
    return [sentence for sentence in (verdict.summary, cause, verdict.remark) if sentence]


def as_text(verdict: Verdict) -> str:
    sign, heading, _ = LOOKS[verdict.status]
    details = [f"{label}:\n{text}" for label, text in verdict.shown_details.items()]
    return "\n".join([f"{sign} {verdict.exercise}: {heading}", *_sentences(verdict), *details])


def with_code_spans(escaped: str) -> str:
    """A message's backticks as HTML."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped)


def _paragraph(sentence: str) -> str:
    marked = with_code_spans(html.escape(sentence))
    return (
        f'<p style="margin:0.4em 0">{marked.replace("Likely cause:", "<b>Likely cause:</b>")}</p>'
    )


def as_html(verdict: Verdict) -> str:
    sign, heading, colour = LOOKS[verdict.status]
    parts = [
        f"<b>{sign} {html.escape(verdict.exercise)}: {heading}</b>",
        *map(_paragraph, _sentences(verdict)),
    ]
    parts += [
        '<div style="display:flex;margin:0.3em 0">'
        f'<i style="min-width:7.5em">{html.escape(label)}</i>'
        '<pre style="margin:0;padding:0;white-space:pre-wrap;background:none">'
        f"{html.escape(text)}</pre></div>"
        for label, text in verdict.shown_details.items()
    ]
    if verdict.status is not Status.RIGHT and not verdict.fresh:
        parts.append(_paragraph(f'For a nudge, run `hint("{verdict.exercise}")` in a new cell.'))
    style = f"border-left:5px solid {colour};padding:0.4em 0.9em;margin:0.3em 0"
    return f'<div class="scaling-verdict" role="status" style="{style}">{"".join(parts)}</div>'
